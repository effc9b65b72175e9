"""The case that fuzzes one step of a user's pipeline, with the step's own parameters."""

from dataclasses import replace

from parity.cases import CASES, Case
from parity.cases.heuristics import duplicate_ngrams, top_ngrams
from parity.divergences import DIVERGENCES
from parity.reference.stages import Stage

_NGRAMS = {
    "RepeatingTopNGramsFilter": top_ngrams,
    "RepeatingDuplicateNGramsFilter": duplicate_ngrams,
}


def case_of(stage: Stage, has_corpus: bool) -> Case:
    """The case for a stage that holds one of NeMo's own classes.

    With a corpus, the user's documents decide whether a divergence of the release matters. Without
    one, it counts as a mismatch wherever it shows.
    """
    kind, params = stage.subject.kind, stage.subject.params
    cases = [case for case in CASES if case.kind == kind]
    if split := [case for case in cases if case.part == str(params.get("lang")).lower()]:
        case = split[0]
    else:
        case = _NGRAMS[kind](params.get("n", 2)) if kind in _NGRAMS else cases[0]
    values = [v for each in params.values() for v in (each if isinstance(each, list) else [each])]
    unexcused = [
        divergence.name
        for divergence in DIVERGENCES
        if divergence.remedy and (stage.stores or not divergence.in_score_field_only)
    ]
    return replace(
        case,
        name=stage.name,
        subject=stage.subject,
        pieces=[*case.pieces, *(value for value in values if isinstance(value, str) and value)],
        sweeps=[replace(sweep, assigned_only=True) for sweep in case.sweeps],
        drawn={},
        function_name=None,
        unexcused=() if has_corpus else unexcused,
    )

"""The interfaces through which one of our filters or modifiers is called.

Each is held as source code, so the snippet in a report is the very code that was run.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from types import CodeType
from typing import Any, Final, Literal

from nemo_sklearn import filters, functional, modifiers
from parity.outcomes import Raised, Subject, attempt
from parity.reference import Seed

NOT_REACHED: Final = ...
"""The outcome for a document that a cascade rejects before the filter sees it."""

HAS_ARROW = find_spec("pyarrow") is not None
_ENGLISH = "[f for f in presets.english() if f.name != ours.name]"


@dataclass(frozen=True)
class Interface:
    name: str
    gives: Literal["value", "number", "keep", "reason"]
    """NeMo's own value, a score in an array, a keep decision, or who rejected the document."""
    call: str
    """An expression over ``text``, or over ``texts`` if it takes a batch."""
    setup: str = ""
    beside: bool = False
    """Run in NeMo's own process, whose hash seed it is to follow."""

    @property
    def batched(self) -> bool:
        return "texts" in self.call


def our_class(kind: str) -> type:
    found: type = getattr(filters, kind, None) or getattr(modifiers, kind)
    return found


def is_filter(kind: str) -> bool:
    return hasattr(filters, kind)


def interfaces(subject: Subject, function: str | None, seed: Seed | None) -> list[Interface]:
    """Every interface of `subject`. `seed` is NeMo's hash seed, if results depend on it."""
    if not is_filter(subject.kind):
        found = [
            Interface("modify_document", "value", "ours.modify_document(text)"),
            Interface("estimator", "value", "step.transform(texts)", _fit("Modifier", "[ours]")),
        ]
        return found + _functions(subject, function, beside=False)
    beside = seed is not None
    keep = "ours.keep_document(ours.score_document(text))"
    found = [
        Interface("score_document", "value", "ours.score_document(text)", beside=beside),
        Interface("keep_document", "keep", keep, beside=beside),
        *_functions(subject, function, beside),
    ]
    if seed != "random":
        found += _estimators(f"hash_seed={seed or 0}", beside=False)
    if beside:
        found += _estimators("hash_seed='process'", beside=True)
    return found


def observe(
    subject: Subject, ways: Sequence[Interface], texts: Sequence[str], alone: Sequence[int]
) -> list[list[Any]]:
    """Our outcome for each text, through each of `ways`.

    One error ends a batch, so the texts at the rows `alone` are each given a batch of their own.
    """
    ours = attempt(subject.build, our_class(subject.kind))
    observed = []
    for way in ways:
        run = ours if isinstance(ours, Raised) else attempt(_prepared, way, ours)
        if isinstance(run, Raised):
            observed.append([run] * len(texts))
        elif way.batched:
            observed.append(_in_batches(run, texts, alone))
        else:
            observed.append([attempt(run, text) for text in texts])
    return observed


def _estimators(options: str, beside: bool) -> list[Interface]:
    strict = f"[ours], {options}, errors='raise'"
    among = f"[*{_ENGLISH}, ('ours', ours)], {options}"
    scores, mask = "step.transform(texts)[:, -1]", "step.mask(texts)"
    imports = "from nemo_sklearn import presets\n"
    return [
        Interface("estimator", "number", scores, _fit("ScoreTransformer", strict), beside),
        Interface("keep mask", "keep", mask, _fit("FilterSelector", strict), beside),
        Interface(
            "default mask", "keep", mask, _fit("FilterSelector", f"[ours], {options}"), beside
        ),
        Interface(
            "fused plan", "number", scores, imports + _fit("ScoreTransformer", among), beside
        ),
        Interface(
            "cascade",
            "reason",
            "step.reasons(texts)",
            imports + _fit("FilterSelector", among),
            beside,
        ),
    ]


def _fit(estimator: str, arguments: str) -> str:
    return f"from nemo_sklearn import {estimator}\nstep = {estimator}({arguments}).fit(['a'])"


def _functions(subject: Subject, function: str | None, beside: bool) -> list[Interface]:
    if function is None:
        return []
    accepted = inspect.signature(getattr(functional, function)).parameters
    options = "".join(f", {name}=ours.{name}" for name in subject.params if name in accepted)
    setup, model = "from nemo_sklearn import functional", ""
    if "model" in accepted:
        setup += "\nfrom nemo_sklearn.fasttext import Model\nmodel = Model(ours.model_path)"
        model = "model, "
    one = many = f"functional.{function}({model}{{}}{options})"
    gives: Literal["value", "number"] = "number" if is_filter(subject.kind) else "value"
    if function == "fasttext_lang_id":  # NeMo's score is the pair as text
        one, many, gives = f"str(list({one}))", f"functional.lang_id_strings(*{many})", "value"
    found = [
        Interface("string", "value", one.format("text"), setup, beside),
        Interface("list", gives, many.format("texts"), setup, beside),
    ]
    if HAS_ARROW:
        call = many.format("pyarrow.array(texts, 'string')")
        found.append(Interface("Arrow", gives, call, f"import pyarrow\n{setup}", beside))
    return found


@lru_cache(maxsize=1024)
def _compiled(way: Interface) -> CodeType:
    argument = "texts" if way.batched else "text"
    return compile(f"{way.setup}\nrun = lambda {argument}: {way.call}", way.name, "exec")


def _prepared(way: Interface, ours: Any) -> Callable[[Any], Any]:
    names = {"ours": ours}
    exec(_compiled(way), names)
    run: Callable[[Any], Any] = names["run"]
    if not way.batched:
        return run

    def outcomes(texts: list[str]) -> list[Any]:
        result = run(texts)
        items = result.to_pylist() if hasattr(result, "to_pylist") else result
        items = items.tolist() if hasattr(items, "tolist") else list(items)
        if len(items) != len(texts):
            raise AssertionError(f"{len(items)} results for {len(texts)} documents")
        if way.gives == "reason":
            return [{None: True, "ours": False}.get(reason, NOT_REACHED) for reason in items]
        return [float(item) for item in items] if way.gives == "number" else items

    return outcomes


def _in_batches(run: Callable[[Any], Any], texts: Sequence[str], alone: Sequence[int]) -> list[Any]:
    outcomes: list[Any] = [None] * len(texts)
    apart = set(alone)
    batches = [[row] for row in alone] + [[r for r in range(len(texts)) if r not in apart]]
    for rows in filter(None, batches):
        result = attempt(run, [texts[row] for row in rows])
        if not isinstance(result, Raised):
            for row, outcome in zip(rows, result, strict=True):
                outcomes[row] = outcome
            continue
        singles = [attempt(run, [texts[row]]) for row in rows] if len(rows) > 1 else [result]
        # An error that no document raises by itself is the batch's, and must not be lost.
        if not any(isinstance(single, Raised) for single in singles):
            singles[0] = result
        for row, single in zip(rows, singles, strict=True):
            outcomes[row] = single if isinstance(single, Raised) else single[0]
    return outcomes

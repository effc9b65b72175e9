"""Describe a mismatch: both outcomes, and commands that reproduce them."""

import re
from collections.abc import Sequence
from typing import Any

from parity.certificate import Mismatch
from parity.compare import Difference, brief
from parity.interfaces import is_filter
from parity.outcomes import Built, Subject
from parity.reference import Seed


def of_difference(found: Difference, module: str, seed: Seed, hooks: Sequence[str]) -> Mismatch:
    subject, way = found.trial.subject, found.way
    built = [value for value in subject.params.values() if isinstance(value, Built | re.Pattern)]
    imports = sorted({value.module if isinstance(value, Built) else "re" for value in built})
    call = (
        "theirs.score_document(text)" if is_filter(subject.kind) else "theirs.modify_document(text)"
    )
    if way.gives in ("keep", "reason"):
        call = f"theirs.keep_document({call})"
    ours = way.call if way.batched else f"[{way.call} for text in texts]"
    lines = [
        *(f"import {name}" for name in imports),
        *(["from math import inf"] if re.search(r"=-?inf\b", str(subject)) else []),
        f"texts = {list(found.trial.texts)!a}",
        f"theirs = nemo.{subject}",
        f"ours = {_home(subject.kind)}.{subject}",
        *(f"theirs.{hook}()" for hook in hooks),
        *way.setup.splitlines(),
        # If one side raises, the other's result must still be printed.
        f"try: print('NeMo', [{call} for text in texts])",
        f"finally: print('ours', {ours})",
    ]
    return Mismatch(
        f"{subject} through {way.name}, on {brief(found.text)}",
        brief(found.theirs),
        brief(found.ours),
        _script(subject.kind, module, lines, seed),
    )


def of_parameters(kind: str, module: str, theirs: dict[str, Any], ours: dict[str, Any]) -> Mismatch:
    lines = [
        "from inspect import signature",
        f"print('NeMo', signature(nemo.{kind}))",
        f"print('ours', signature({_home(kind)}.{kind}))",
    ]
    nemo, own = (", ".join(f"{k}={v}" for k, v in side.items()) for side in (theirs, ours))
    return Mismatch(f"the parameters of {kind}", nemo, own, _script(kind, module, lines, 0))


def of_stale_entry(name: str, subject: Subject, text: str | None) -> Mismatch:
    place = f"{subject} on {text!a}" if text is not None else subject.kind
    summary = f"the known divergence {name!r} no longer occurs: {place}"
    return Mismatch(summary, "does not differ as listed", "is listed as differing", "")


def _home(kind: str) -> str:
    return "filters" if is_filter(kind) else "modifiers"


def _script(kind: str, module: str, lines: Sequence[str], seed: Seed) -> str:
    head = [f"import {module} as nemo", f"from nemo_sklearn import {_home(kind)}"]
    return "\n".join([f"PYTHONHASHSEED={seed} python - <<'END'", *head, *lines, "END"])

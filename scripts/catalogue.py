"""Print docs/filters.md: the table of filters and modifiers, from their lists."""

import inspect
from math import inf
from types import SimpleNamespace
from typing import Any

from nemo_sklearn.plan.classes import FILTER_NAMES, MODIFIER_NAMES, class_named
from nemo_sklearn.presets import PRESETS

INTRODUCTION = """\
<!-- Written by scripts/catalogue.py. -->

# Filters and modifiers

A class that NeMo has keeps NeMo's name, parameters and defaults. Those that NeMo 1.4 lacks are
marked with a dagger (†). The [API reference](api.md) lists every parameter. The *name* is that of
the column, the reason and the nested parameters (`word_count__min_words`). A range of scores
includes its ends. *Runs* says whether the Rust core does the work, or which library does.
"""


def page() -> str:
    """The Markdown of the page."""
    lines = [INTRODUCTION, "## Filters\n"]
    lines += ["| class, name | score | keeps | runs | presets |", "|---|---|---|---|---|"]
    for kind in map(class_named, FILTER_NAMES):
        presets = [name for name, make in PRESETS.items() if kind in map(type, make())]
        lines.append(_row(kind, _rule(kind), _runs(kind), ", ".join(presets)))
    lines += ["\n## Modifiers\n", "| class, name | does | runs |", "|---|---|---|"]
    lines += [_row(kind, _runs(kind)) for kind in map(class_named, MODIFIER_NAMES)]
    return "\n".join(lines)


def _row(kind: type, *cells: str) -> str:
    blank: Any = object.__new__(kind)
    blank.n = "N"
    summary = (kind.__doc__ or "").splitlines()[0].replace("``", "`")
    mark = "" if blank.nemo_path else " †"
    return f"| `{kind.__name__}`{mark}<br>`{blank.name}` | {summary} | {' | '.join(cells)} |"


def _rule(kind: Any) -> str:
    """The rule, made with the name and default of each parameter in place of its value."""
    params = inspect.signature(kind).parameters.values()
    shown = {p.name: f"`{p.name}` ({p.default})" for p in params}
    rule = kind.rule(SimpleNamespace(thresholds=kind.thresholds, **shown))
    if rule.low == rule.high:
        return f"all but {rule.low}" if rule.outside else str(rule.low)
    ends = [f"≥ {rule.low}"] * (rule.low != -inf) + [f"≤ {rule.high}"] * (rule.high != inf)
    return " and ".join([*ends, *RULE_NOTES.get(kind.__name__, [])])


def _runs(kind: type) -> str:
    return LIBRARIES.get(kind.__name__, "natively")


RULE_NOTES = {
    "FastTextLangId": ["the language is `lang`, if given"],
    "FastTextQualityFilter": ["by a Pareto draw"],
}
LIBRARIES = {
    "GeneralCommentToCodeFilter": "comment_parser",
    "HTMLBoilerplateFilter": "BeautifulSoup",
    "PiiModifier": "natively; spaCy for names, places and dates",
    "PythonCommentToCodeFilter": "natively, with Python's parser",
    "RangeFilter": "in Python",
    "TokenCountFilter": "natively, or by transformers",
    "TokenizerFertilityFilter": "SentencePiece",
    "UnicodeReformatter": "ftfy, behind a native screen",
}

if __name__ == "__main__":
    print(page())

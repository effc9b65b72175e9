"""Counts by script, to tell when one of NeMo's cascades rejects a script that it cannot read."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn import presets
from nemo_sklearn._native import Texts, scripts
from nemo_sklearn.language.by_script import ByScript
from nemo_sklearn.plan.batch import KEPT

if TYPE_CHECKING:
    from nemo_sklearn.plan.run import Plan

_SAMPLE: Final = 500
"""The most documents of one batch that are counted by default."""
_PREFIX: Final = 200
"""How many characters of each document are read."""
_SUITS_NON_ENGLISH: Final = ("latin", "cyrillic", "greek", "georgian", "hebrew")
"""The scripts that have spaces, words of a usual length, and the Latin full stop."""
_MOST_KEPT: Final = 0.2
_FEWEST_DOCUMENTS: Final = 10
_MOST_NAMED: Final = 5
_TITLES: Final = {
    "han": "Chinese",
    "kana": "Japanese",
    "hangul": "Korean",
    "myanmar": "Burmese",
    "southeast_asian": "another Southeast Asian",
    "other": "another",
}


@dataclass(frozen=True)
class ScriptTally:
    """How many sampled documents a cascade judged and kept, by script. Tallies add with ``+``.

    Scripts that the cascade can handle are counted together, under ``""``.
    """

    documents: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(
        cls, plan: "Plan", texts: Texts, rejected_by: NDArray[np.integer[Any]], most: int = _SAMPLE
    ) -> Self:
        """The tally of one batch. It is empty if `plan` has neither of NeMo's two cascades.

        A document that another step rejects, such as a language filter, is not counted.
        """
        english, non_english = _cascades()
        kinds = {place.name: type(place.step.operator) for place in plan.places}
        present = set(kinds.values())
        if ByScript in present or 2 * len(present & non_english) < len(non_english):
            return cls()
        reasons = [n for n, reason in enumerate(plan.reasons) if kinds.get(reason) in english]
        suited = ("latin",) if present & (english - non_english) else _SUITS_NON_ENGLISH
        sample = np.zeros(len(texts), bool)
        sample[np.linspace(0, len(texts) - 1, min(len(texts), most)).round().astype(int)] = True
        found = scripts.main_scripts(texts.only(sample), 1, _PREFIX)[sample]
        rejected_by = rejected_by[sample]
        tally = cls()
        for counts, rows in (
            (tally.documents, np.isin(rejected_by, [KEPT, *reasons], kind="table")),
            (tally.kept, rejected_by == KEPT),
        ):
            for name, count in zip(scripts.NAMES, np.bincount(found[rows]).tolist(), strict=False):
                if count:
                    counts["" if name in suited else name] += count
        return tally

    def __add__(self, other: Self) -> Self:
        return type(self)(self.documents + other.documents, self.kept + other.kept)

    def advice(self, corpus: int = 0) -> str | None:
        """What to tell the user, if nearly every document of some script was rejected.

        `corpus` is the number of all documents, if only some batches were counted.
        """
        # A few documents say little, unless they are most of the input.
        fewest = min(_FEWEST_DOCUMENTS, max(corpus, self.documents.total()) / 2)
        losses = [
            f"{count - self.kept[name]:,} of {count:,} in {_TITLES.get(name, name.title())} script"
            for name, count in sorted(self.documents.items(), key=lambda item: (-item[1], item[0]))
            if name and count >= fewest and self.kept[name] <= _MOST_KEPT * count
        ]
        if not losses:
            return None
        more = ", and others" if len(losses) > _MOST_NAMED else ""
        return (
            "These filters reject nearly every document in scripts that they were not made for. "
            f"Of those counted, they rejected {', '.join(losses[:_MOST_NAMED])}{more}. To keep "
            "the good text in every script, use the preset multilingual."
        )


@cache
def _cascades() -> tuple[set[type], set[type]]:
    """The classes of the presets ``english`` and ``non_english``."""
    return set(map(type, presets.english())), set(map(type, presets.non_english()))

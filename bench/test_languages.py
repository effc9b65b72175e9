"""The multilingual preset against the non-English one, and `LanguageFilter`'s modes."""

import pytest

from nemo_sklearn import FilterSelector
from nemo_sklearn.language import LanguageFilter

MODES = {
    "ours, fast": {},
    "ours, without Lingua": {"use_lingua_fallback": False},
    "Lingua in full": {"lingua_mode": "full"},
}


def time_mask(race, job, contender, steps, corpus, rounds):
    selector = FilterSelector(steps, threads=1).fit()
    race(
        job,
        contender,
        selector.mask,
        corpus.fresh,
        text=corpus.name,
        megabytes=corpus.megabytes,
        rounds=rounds,
    )


@pytest.mark.parametrize(("contender", "preset"), [("ours", "multilingual"), ("non_english",) * 2])
def test_multilingual_mask(race, corpus, contender, preset):
    time_mask(race, "multilingual keep mask", contender, preset, corpus, rounds=15)


@pytest.mark.parametrize("contender", MODES)
def test_language_filter(race, corpus, lid_path, contender):
    steps = [LanguageFilter("en", lid_path, **MODES[contender])]
    time_mask(race, "LanguageFilter", contender, steps, corpus, rounds=3)

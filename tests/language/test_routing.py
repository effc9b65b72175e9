import pickle

import pytest

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.filters import FastTextLangId, WordCountFilter
from nemo_sklearn.language import ByLanguage

TEXTS = [
    "The harbour is quiet in the morning.",
    "Der Hafen ist am\u00a0Morgen still.",
    "Le port est calme le matin.",
    None,
]


def test_documents_are_routed_and_scored_by_fasttexts_best_language(lid_path):
    step = ByLanguage({"en": WordCountFilter(9), "DE": []}, lid_path)
    reasons = ["language.en.word_count", None, "language", "missing_text"]
    assert pickle.loads(pickle.dumps(FilterSelector(step).fit())).reasons(TEXTS).tolist() == reasons
    scorer = ScoreTransformer([step, FastTextLangId(lid_path)])
    assert scorer.get_feature_names_out()[0] == "language_probability"
    ours, _, plain = scorer.transform(TEXTS[:3]).T
    assert ours.tolist() == plain.tolist()


def test_text_in_capitals_takes_its_own_languages_route_unchanged(lid_path):
    shouted = [text.upper() for text in TEXTS[:3]]
    for code, text in zip(["en", "de", "fr"], shouted, strict=True):
        assert FilterSelector(ByLanguage({code: []}, lid_path)).transform(shouted) == [text]


def test_a_code_that_the_model_lacks_is_refused(lid_path):
    with pytest.raises(ValueError, match=r"'eng' is not a label .* did you mean 'en'"):
        FilterSelector(ByLanguage({"eng": []}, lid_path)).fit()

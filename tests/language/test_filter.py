import pickle
import shutil
from pathlib import Path

import fasttext
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn._native import Texts
from nemo_sklearn.language import LanguageFilter, prepare_for_langid
from nemo_sklearn.language.lingua import fast_opinions, full_opinions, lingua_code
from nemo_sklearn.plan.batch import OneField
from nemo_sklearn.plan.layout import with_scores
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps

ENGLISH = "The river rose during the night, and by morning the whole village had moved uphill."
GERMAN = "Der Fluss stieg in der Nacht, und am Morgen war das ganze Dorf auf den Hügel gezogen."
RUSSIAN = "Ночью река поднялась, и к утру вся деревня перебралась на холм."
TEXTS = [ENGLISH, GERMAN, RUSSIAN, "Click here", "ok", ""]


@pytest.mark.parametrize(("language", "text"), [("en", ENGLISH), ("de", GERMAN), ("ru", RUSSIAN)])
def test_text_in_capitals_is_kept(lid_path, language, text):
    ours = LanguageFilter(language, lid_path, use_lingua_fallback=False)
    assert ours.score_document(text.upper()) == ours.score_document(text.lower()) >= 0.9


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"aÉДд茶1  \n\x1c\x00\x85\xa0\u2003\u3000…\ud83d", "some words", "Z" * 33])
    )
)
def test_preparing_collapses_white_space_and_folds_mostly_capitals(pieces):
    text = " ".join("".join(pieces).split())
    is_capitals = 2 * sum(map(str.isupper, text)) > sum(map(str.isalpha, text))
    assert prepare_for_langid("".join(pieces)) == (text.lower() if is_capitals else text)


def test_a_list_keeps_what_any_of_its_languages_would(lid_path):
    def mask(target):
        return FilterSelector([LanguageFilter(target, lid_path)]).mask(TEXTS)

    assert mask(["en", "ru"]).tolist() == (mask("en") | mask("ru")).tolist()
    assert mask(["en", "ru"])[:3].tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"target_language": ["en", "ger"]}, "'ger' is not a label"),
        ({"target_language": []}, "is empty"),
        ({"lingua_mode": "quick"}, '"fast" or "full"'),
    ],
)
def test_wrong_parameters_are_refused(lid_path, params, message):
    with pytest.raises(ValueError, match=message):
        FilterSelector([LanguageFilter(model_path=lid_path, **params)]).fit()


@pytest.mark.parametrize("threshold", [0, 0.3, 0.9])
def test_the_score_is_a_probability_that_decides_alone(lid_path, threshold):
    ours = LanguageFilter("en", lid_path, min_probability=threshold, use_lingua_fallback=False)
    scores = ScoreTransformer([ours]).transform(TEXTS)[:, 0]
    [[expected]] = fasttext.load_model(str(lid_path)).predict([ENGLISH])[1]
    np.testing.assert_array_equal(scores[[0, 1, 2, 4]], [expected, 0, 0, np.nan])
    mask = FilterSelector([ours]).mask(TEXTS).tolist()
    assert [ours.keep_document(ours.score_document(text)) for text in TEXTS] == mask
    assert mask[:3] == [True, False, False]


def test_the_language_is_a_field_of_its_own(lid_path):
    steps = resolve_steps([LanguageFilter("en", lid_path, use_lingua_fallback=False)])
    added = Plan(with_scores(steps, reject=False)).run(OneField(Texts(TEXTS[:3]))).added
    assert added["language_code"].tolist() == ["en", "de", "ru"]


def test_a_released_pickle_keeps_what_it_kept(lid_path, tmp_path, monkeypatch):
    saved = (Path(__file__).parent / "language_filter_0.1.0.pickle").read_bytes()
    monkeypatch.chdir(Path(shutil.copy(lid_path, tmp_path)).parent)
    selector, texts, mask = pickle.loads(saved)
    assert selector.mask(texts).tolist() == mask
    assert selector.get_params()["language__lingua_mode"] == "full"


def test_fast_opinions_name_the_languages_that_full_ones_do():
    texts, expected = [ENGLISH, GERMAN, "12 34", f"{GERMAN} " * 20], ["en", "en", "en", "de"]
    fast, full = fast_opinions(texts, expected, 0.8, 1), full_opinions(texts, 1)
    assert [language for language, _ in fast] == [language for language, _ in full]


@pytest.mark.parametrize(("expected", "min_confidence"), [("nl", 0.8), ("de", 1.01)])
def test_a_long_text_is_read_whole_if_no_sample_confirms_it(expected, min_confidence):
    text = f"{GERMAN} {ENGLISH} {GERMAN} " * 5
    assert fast_opinions([text], [expected], min_confidence, 1) == full_opinions([text], 1)


def test_lingua_confirms_individual_languages_as_their_macrolanguage():
    labels = "arb_Arab cmn_Hani pes_Arab swh_Latn zsm_Latn lvs_Latn als_Latn fil_Latn ary_Arab"
    assert " ".join(map(lingua_code, labels.split())) == "ar zh fa sw ms lv sq tl ar"
    # Indonesian and Nynorsk belong to macrolanguages, but Lingua has them.
    assert [lingua_code(label) for label in ("ind_Latn", "nno_Latn")] == ["id", "nn"]
    # lid.176's Alemannic and Egyptian Arabic, and a label that is no language.
    assert [lingua_code(label) for label in ("als", "arz", "high quality")] == [None] * 3

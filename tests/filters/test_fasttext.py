import pickle
from itertools import product

import numpy as np
import pytest
from nemo_curator.stages.text.filters import fasttext as nemo
from sklearn.base import clone

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn._native import Texts
from nemo_sklearn.filters import FastTextLangId, FastTextProbabilityFilter, FastTextQualityFilter
from nemo_sklearn.text.operators import Settings

TEXTS = [
    "This is a sentence.",
    "Das ist ein Satz.",
    "Ang adlaw init kaayo karon sa",
    "ok",
    "",
    "\n",
]


@pytest.mark.parametrize("lang", [None, "", "en", "DE"])
def test_language_id_scores_and_keeps_as_nemo(lid_path, lang):
    theirs = nemo.FastTextLangId(str(lid_path), 0.7, lang)
    theirs.load_model()
    scores = [theirs.score_document(text) for text in TEXTS]
    keeps = [theirs.keep_document(score) for score in scores]
    ours = FastTextLangId(lid_path, 0.7, lang)
    assert [ours.score_document(text) for text in TEXTS] == scores
    assert ours.judge_batch(Texts(TEXTS), Settings()).columns()[""].tolist() == scores
    for step in (ours, theirs, clone(ours), pickle.loads(pickle.dumps(ours))):
        assert FilterSelector([step]).mask(TEXTS).tolist() == keeps


def test_languages_and_scripts_match_as_in_nemo_with_no_model_loaded():
    codes = ["eng", "ENG_latn", "eng_Cyrl", "en", "_", "_x", "a,b'", "ß", "SS"]
    for lang, found, chance in product(codes, codes, [0.29, 0.3]):
        score = str([chance, found])
        expected = nemo.FastTextLangId("absent", lang=lang).keep_document(score)
        assert FastTextLangId("absent", lang=lang).keep_document(score) is expected


def test_a_stored_score_is_never_run_as_code(tmp_path):
    keep = FastTextLangId("absent").keep_document
    for score in [f"[0.9, open({str(tmp_path / 'ran')!r}, 'w').name]", "[0.9]", "[0.9, 1]", ""]:
        with pytest.raises(ValueError, match="expected a score"):
            keep(score)
    assert not list(tmp_path.iterdir())
    with pytest.raises(TypeError):
        keep(0.9)


@pytest.mark.parametrize("kind", [FastTextLangId, FastTextQualityFilter])
def test_a_missing_model_is_an_error_as_in_nemo(kind):
    with pytest.raises(ValueError, match="valid path"):
        kind()
    with pytest.raises(FileNotFoundError, match=r"absent\.bin not found"):
        kind("absent.bin").model_check_or_download()


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        (FastTextLangId, {"lang": "eng"}, "did you mean 'en'"),
        (FastTextLangId, {"lang": False}, "Norwegian"),
        (FastTextLangId, {"min_langid_score": "high"}, "not a number"),
        (FastTextQualityFilter, {}, "'__label__hq' is not a label"),
        (FastTextQualityFilter, {"label": "__label__en", "alpha": 0}, "alpha"),
        (FastTextQualityFilter, {"label": "__label__en", "seed": None}, "seed"),
    ],
)
def test_estimators_refuse_wrong_parameters(lid_path, kind, params, message):
    with pytest.raises(ValueError, match=message):
        FilterSelector([kind(lid_path, **params)]).fit(TEXTS)


def test_a_lone_surrogate_is_replaced_unless_errors_are_raised(lid_path):
    theirs = nemo.FastTextLangId(str(lid_path))
    theirs.load_model()
    with pytest.raises(TypeError):
        theirs.score_document("한 \ud83d")
    with pytest.raises(TypeError):
        ScoreTransformer([theirs], errors="raise").transform(["한 \ud83d"])
    cut, replaced, null = ScoreTransformer([theirs]).transform(["한 \ud83d", "한 \ufffd", None])
    assert cut == replaced
    assert np.isnan(null)


def test_keep_document_draws_nemos_sequence_from_its_own_generator():
    scores = np.linspace(0, 1, 200)
    theirs = nemo.FastTextQualityFilter("absent", alpha=2, seed=7)
    expected = [theirs.keep_document(score) for score in scores]
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    ours = FastTextQualityFilter("absent", alpha=2, seed=7)
    assert [ours.keep_document(score) for score in scores] == expected
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_an_estimators_draw_belongs_to_the_seed_and_text_and_follows_pareto(lid_path):
    texts = [f"Das ist Satz Nummer {number}, schön." for number in range(10_000)]
    quality = FastTextQualityFilter(lid_path, "__label__en", alpha=2)
    mask = FilterSelector([quality]).mask(texts)
    draws = np.random.default_rng(0).pareto(2, (20, len(texts)))
    expected = (draws > 1 - ScoreTransformer([quality]).transform(texts)[:, 0]).mean()
    assert mask.mean() == pytest.approx(expected, abs=0.02)  # over four standard deviations
    assert (FilterSelector([quality], threads=1).mask(texts[::-3]) == mask[::-3]).all()
    assert (FilterSelector([quality.set_params(seed=1)]).mask(texts) != mask).any()


def test_nemos_quality_filter_is_adopted_with_the_default_seed(lid_path):
    theirs = nemo.FastTextQualityFilter(str(lid_path), "__label__en", alpha=5, seed=1)
    assert FastTextQualityFilter.from_nemo(theirs) == FastTextQualityFilter(
        str(lid_path), "__label__en", 5
    )


def test_a_percentage_is_refused_as_a_probability(lid_path):
    with pytest.raises(ValueError, match="from 0 to 1, not 80"):
        FilterSelector([FastTextProbabilityFilter(lid_path, "__label__en", 80)]).fit()

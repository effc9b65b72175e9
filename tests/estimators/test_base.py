"""Nested parameters, and the plan that is kept between calls."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone

from nemo_sklearn import FilterSelector, Modifier, ScoreTransformer, Step
from nemo_sklearn.filters import NumbersFilter, WordCountFilter
from nemo_sklearn.modifiers import Slicer

TWO_WORDS = ["two words"]


@pytest.fixture
def pipeline_file(tmp_path):
    FilterSelector([WordCountFilter()]).to_yaml(path := tmp_path / "length.yaml")
    return path


@pytest.fixture(params=["preset", "file", "list", "pair", "lone filter"])
def filters(request, pipeline_file):
    return {
        "preset": "non_english",
        "file": pipeline_file,
        "list": [WordCountFilter()],
        "pair": [("word_count", WordCountFilter())],
        "lone filter": WordCountFilter(),
    }[request.param]


@pytest.mark.parametrize("copy", [clone, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_nested_parameter_survives_copying_and_leaves_the_original_filters(filters, copy):
    selector = copy(FilterSelector(filters).set_params(word_count__min_words=2))
    assert selector.get_params()["word_count__min_words"] == 2
    assert selector.reasons(["Two words."])[0] != "word_count"
    assert FilterSelector(filters).reasons(["Two words."])[0] == "word_count"


def test_setting_what_is_already_set_changes_nothing(filters):
    selector = FilterSelector(filters)
    assert selector.set_params(**selector.get_params()).filters is filters


def test_new_filters_and_their_parameters_can_be_set_in_one_call():
    selector = FilterSelector([]).set_params(word_count__min_words=2, filters=[WordCountFilter()])
    assert selector.mask(TWO_WORDS).all()


def test_a_modifiers_parameters_are_nested_too():
    modifier = Modifier([Slicer(left=1)]).set_params(slice_text__left=4)
    assert clone(modifier).transform(TWO_WORDS) == ["words"]


@pytest.mark.parametrize("fit", [False, True], ids=["unfitted", "fitted"])
@pytest.mark.parametrize(
    "change",
    [
        lambda selector: selector.set_params(word_count__min_words=2),
        lambda selector: selector.set_params(word_count__invert=True),
        lambda selector: setattr(selector, "filters", [NumbersFilter()]),
        lambda selector: selector.filters[0].set_params(min_words=2),
        lambda selector: selector.filters.clear(),
        lambda selector: selector.filters.__setitem__(0, NumbersFilter()),
    ],
    ids=["nested", "invert", "attribute", "own filter", "own list", "own list's item"],
)
def test_a_change_after_use_takes_effect_at_once(change, fit):
    selector = FilterSelector([WordCountFilter()])
    assert not (selector.fit(TWO_WORDS) if fit else selector).mask(TWO_WORDS).any()
    change(selector)
    assert selector.mask(TWO_WORDS).all()


def test_the_hash_order_is_settled_at_fit_until_hash_seed_is_set(monkeypatch):
    ties = [f"a b extraordinarily{'x' * extra} long" for extra in range(24)]
    seven, eight = (ScoreTransformer(hash_seed=seed).transform(ties).tolist() for seed in (7, 8))
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    scorer = ScoreTransformer().fit(ties)
    monkeypatch.setenv("PYTHONHASHSEED", "8")
    assert scorer.set_params(threads=1).transform(ties).tolist() == seven != eight
    assert scorer.set_params(hash_seed=8).transform(ties).tolist() == eight


def test_a_fitted_selector_no_longer_needs_its_file_and_fit_reads_it_again(pipeline_file):
    selector = FilterSelector(pipeline_file).fit()
    saved = pickle.dumps(selector)
    FilterSelector([NumbersFilter()]).to_yaml(pipeline_file)
    assert selector.fit().mask(TWO_WORDS).all()
    pipeline_file.unlink()
    assert pickle.loads(saved).reasons(TWO_WORDS).tolist() == ["word_count"]


@pytest.mark.parametrize(
    ("estimator", "error", "message"),
    [
        (FilterSelector("englsh"), ValueError, "'englsh' is neither a preset"),
        (FilterSelector("absent.yaml"), (OSError, ValueError), "absent.yaml"),
        (FilterSelector([WordCountFilter]), TypeError, r"write WordCountFilter\(\)"),
        (FilterSelector([WordCountFilter("many")]), ValueError, "'many', not a number"),
        (ScoreTransformer(errors="ignore"), ValueError, "errors must be"),
        (ScoreTransformer(threads=0), ValueError, "threads must be"),
        (ScoreTransformer(hash_seed=-1), ValueError, "hash_seed must be"),
        (Modifier([Step(WordCountFilter())]), ValueError, "word_count is a filter"),
    ],
)
def test_a_bad_parameter_is_named_by_fit_and_not_before(estimator, error, message):
    assert type(estimator).__name__ in repr(clone(estimator))
    assert "threads" in estimator.get_params()
    with pytest.raises(error, match=message):
        estimator.fit(TWO_WORDS)
    with pytest.raises(error, match=message):
        estimator.transform(TWO_WORDS)


@pytest.mark.parametrize("key", ["word_count__least", "words__min_words", "thread"])
def test_an_unknown_parameter_is_named(key):
    with pytest.raises(ValueError, match=key.removeprefix("word_count__")):
        FilterSelector().set_params(**{key: 1})


def test_threads_can_share_an_estimator_from_its_first_call(pages):
    batches = [pages[start:] * 20 for start in range(len(pages))] * 3
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(ScoreTransformer().transform, batches))
    for batch, result in zip(batches, results, strict=True):
        np.testing.assert_array_equal(result, ScoreTransformer(threads=1).transform(batch))

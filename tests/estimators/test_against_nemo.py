"""The estimators' rules, with live NeMo for every expected value."""

import json
import pickle

import numpy as np
import pytest
from nemo_curator.stages.text import filters as nemo_filters
from nemo_curator.stages.text import modifiers as nemo_modifiers
from nemo_curator.stages.text.filters import heuristic as nemo
from nemo_curator.stages.text.filters.heuristic import repetition as nemo_repetition
from nemo_curator.stages.text.modifiers import string as nemo_string
from sklearn.base import clone

from nemo_sklearn import FilterSelector, InputError, Modifier, ScoreTransformer, Step, presets
from nemo_sklearn import filters as f
from nemo_sklearn.modifiers import UrlRemover

BLANKS = ["", "\n\n", " \t"]
CUT = "An emoji was cut \ud83d in the middle of the page."
# Every bigram occurs once, so the set order alone decides the score, and the decision.
TIES = [f"a{n} b{n} extraordinarily{n} long{n}" for n in range(24)]


def theirs(ours):
    name = type(ours).__name__
    return (getattr(nemo, name, None) or getattr(nemo_repetition, name))(**ours.get_params())


CASCADE = {each.name: theirs(each) for each in presets.english()}


def nemo_score(each, text):
    try:
        return each.score_document(text)
    except (ZeroDivisionError, ValueError):
        return np.nan


def nemo_reason(text):
    for name, each in CASCADE.items():
        if np.isnan(score := nemo_score(each, text)) or not each.keep_document(score):
            return name
    return None


@pytest.mark.parametrize("filters", ["english", list(CASCADE.values())], ids=["preset", "NeMo's"])
def test_scores_and_reasons_are_nemos_with_nan_where_a_blank_crashes_it(filters, pages):
    texts = [*pages, *BLANKS, CUT, *TIES]
    scorer = ScoreTransformer(filters, hash_seed="process")
    expected = [[nemo_score(each, text) for each in CASCADE.values()] for text in texts]
    np.testing.assert_array_equal(scorer.fit_transform(texts), np.array(expected), strict=True)
    assert scorer.get_feature_names_out().tolist() == list(CASCADE)
    reasons = FilterSelector(filters, hash_seed="process").reasons(texts).tolist()
    assert reasons == list(map(nemo_reason, texts))
    assert None in reasons


@pytest.mark.parametrize("ours", presets.english(), ids=lambda each: each.name)
@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_that_crashes_nemo_is_rejected_inverted_or_not_or_raises_on_request(ours, blank):
    strict = ScoreTransformer([ours], errors="raise")
    masks = [FilterSelector([Step(ours, invert=i)]).mask([blank])[0] for i in (False, True)]
    try:
        score = theirs(ours).score_document(blank)
    except (ZeroDivisionError, ValueError) as error:
        kind = type(error)
    else:
        keep = theirs(ours).keep_document(score)
        assert masks == [keep, not keep]
        assert strict.transform([blank]).item() == score
        return
    assert masks == [False, False]
    with pytest.raises(kind, match="row 1"):
        strict.transform(["fine", blank])


def test_a_null_is_missing_text_inverted_or_not_or_raises_on_request():
    inverted = [Step(f.WordCountFilter(), invert=True)]
    assert FilterSelector(inverted).reasons(["a", None]).tolist() == [None, "missing_text"]
    assert np.isnan(ScoreTransformer().transform([None])).all()
    with pytest.raises(InputError, match="row 1"):
        FilterSelector(errors="raise").mask(["a", None])


class Questions(nemo_filters.DocumentFilter):
    def __init__(self, most=0):
        super().__init__()
        self._most = most
        self.seen = []

    def score_document(self, text):
        self.seen.append(text)
        return text.count("?") / len(text)

    def keep_document(self, score):
        return score <= self._most


class EvenWords(nemo.WordCountFilter):
    def keep_document(self, score):
        return score % 2 == 0


class OurEvenWords(f.WordCountFilter):
    def keep_document(self, score):
        return score % 2 == 0


class OurLetterCount(f.WordCountFilter):
    def score_document(self, text):
        return len(text)


class Asker(nemo_modifiers.DocumentModifier):
    def modify_document(self, text):
        return text.replace("!", "?")


@pytest.mark.parametrize(
    ("own", "name", "mask"),
    [
        (EvenWords(), "word_count", [False, True]),
        (OurEvenWords(), "our_even_words", [False, True]),
        (OurLetterCount(min_words=4), "our_letter_count", [True, False]),
    ],
)
def test_a_subclass_of_a_stock_filter_runs_its_own_python(own, name, mask):
    selector = clone(FilterSelector([own]))
    assert selector.mask(["single", "a b"]).tolist() == mask
    assert set(selector.reasons(["single", "a b"])) == {name, None}


def test_a_users_steps_run_in_their_place_on_the_rows_that_come_through():
    questions = Questions()
    steps = [
        f.WordCountFilter(2),
        Asker(),
        questions,
        UrlRemover(),
        ("again", f.WordCountFilter(2)),
    ]
    texts = ["short", "stop now!", "see http://a.b", "this stays http://a.b", None]
    selector = FilterSelector(steps)
    reasons = selector.reasons(texts).tolist()
    assert reasons == ["word_count", "questions", "again", None, "missing_text"]
    assert questions.seen == ["stop now?", *texts[2:4]]
    assert selector.transform(texts) == [nemo_string.UrlRemover().modify_document(texts[3])]
    assert ScoreTransformer(steps).transform(texts[1:3]).tolist() == [[2, 1 / 9, 2], [2, 0, 1]]


def test_an_error_in_a_users_filter_propagates_with_its_row():
    with pytest.raises(ZeroDivisionError, match="row 2"):
        FilterSelector([Questions()]).mask(["a", None, ""])


def test_nemos_own_modifiers_change_text_as_in_nemo(pages):
    modifiers = [nemo_string.UrlRemover(), Asker(), nemo_string.NewlineNormalizer()]
    expected = texts = [*pages, "Go!\n\n\n\nhttp://a.b", CUT, ""]
    for each in modifiers:
        expected = list(map(each.modify_document, expected))
    assert Modifier(modifiers).fit_transform(texts) == expected != texts


def test_nemos_own_objects_are_tuned_and_pickled_without_nemo():
    own = nemo.WordCountFilter(min_words=3)
    selector = FilterSelector([("length", own)])
    assert selector.get_params()["length__min_words"] == 3
    saved = pickle.dumps(clone(selector).fit(["a"]))
    assert b"nemo_curator" not in saved
    assert pickle.loads(saved).reasons(["a b", "a b c"]).tolist() == ["length", None]
    assert selector.set_params(length__min_words=1).mask(["a b"]).all()
    assert not own.keep_document(2)


# NeMo's leaf modules alone: its packages take seconds to import.
IN_NEMO = """
import importlib.util, json, sys, types
root = importlib.util.find_spec("nemo_curator").submodule_search_locations[0]
name = "nemo_curator"
for part in ["", ".stages", ".text", ".filters", ".heuristic", ".repetition"]:
    name += part
    sys.modules[name] = package = types.ModuleType(name)
    package.__path__ = [root + name.removeprefix("nemo_curator").replace(".", "/")]
top = importlib.import_module(name + ".repetition").RepeatingTopNGramsFilter(2, 0.5)
scores = list(map(top.score_document, json.loads(sys.argv[1])))
print(json.dumps([scores, list(map(top.keep_document, scores))]))
"""


def test_a_seed_breaks_ties_as_nemo_does_under_that_seed(in_child, monkeypatch):
    top = [f.RepeatingTopNGramsFilter(2, 0.5)]
    masks = set()
    for seed in (0, 1, 7, 12345, 2**32 - 1):
        scores, keeps = in_child(IN_NEMO, json.dumps(TIES), hash_seed=seed)
        monkeypatch.setenv("PYTHONHASHSEED", "99")
        assert ScoreTransformer(top, hash_seed=seed).transform(TIES).ravel().tolist() == scores
        assert FilterSelector(top, hash_seed=seed).mask(TIES).tolist() == keeps
        monkeypatch.setenv("PYTHONHASHSEED", str(seed) if seed else "random")
        assert ScoreTransformer(top).transform(TIES).ravel().tolist() == scores
        masks.add(tuple(keeps))
    assert len(masks) == 5

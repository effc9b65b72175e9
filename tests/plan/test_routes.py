"""A routed recipe, checked against its routes run one at a time."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from nemo_sklearn import FilterSelector, ScoreTransformer, Step, tune_thresholds
from nemo_sklearn import filters as f
from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers import Slicer, UrlRemover
from nemo_sklearn.pipelines import configured_steps, steps_of
from nemo_sklearn.plan.batch import OneField
from nemo_sklearn.plan.layout import with_scores
from nemo_sklearn.plan.routes import NO_ROUTE, Router, Routing
from nemo_sklearn.plan.run import Plan
from tests.plan.test_run import STEPS


@dataclass
class ByInitial(Router):
    routes: dict

    name = "initial"

    def route_batch(self, texts, settings):
        keys = list(self.routes)
        initials = np.array([(text or "")[:1] for text in texts.to_list()], dtype=object)
        other = keys.index("*") if "*" in keys else NO_ROUTE
        routes = [keys.index(each) if each in keys else other for each in initials]
        return Routing(np.array(routes, dtype=int), lambda: {"": initials})


WORDS = st.sampled_from(["a ", "b ", "c ", "42 ", "\n", "http://a.b "])
DOCUMENTS = st.lists(st.none() | st.lists(WORDS, max_size=20).map("".join), max_size=8)


@settings(max_examples=60)
@given(STEPS, st.dictionaries(st.sampled_from("ab*"), STEPS, min_size=1), STEPS, DOCUMENTS)
def test_a_document_fares_as_under_its_own_route_alone(before, routes, after, documents):
    plan = Plan(steps_of([*before, ByInitial(routes), *after]))
    selection = plan.select(Texts(documents))
    for row, document in enumerate(documents):
        [routed] = FilterSelector(before).transform([document]) or [None]
        route = None if routed is None else routes.get(routed[:1], routes.get("*"))
        expected = [] if route is None else FilterSelector([*route, *after]).transform([routed])
        assert [selection.texts[row]][: int(selection.kept[row])] == expected
    scoring = Plan(with_scores(plan.steps), score_rejected=True)
    for other in (
        plan.evaluate(Texts(documents)).selection,
        scoring.run(OneField(Texts(documents))),
    ):
        np.testing.assert_array_equal(other.rejected_by, selection.rejected_by)


TEXTS = ["a 1", "a b c", "b", "b 22 33", "c d", None]
ROUTER = ByInitial(
    {"a": [f.WordCountFilter(3), Slicer(left=2)], "b": [f.NumbersFilter(), f.WordCountFilter(1)]}
)


def test_reasons_name_the_route():
    assert FilterSelector(ROUTER).reasons(TEXTS).tolist() == [
        "initial.a.word_count",
        None,
        None,
        "initial.b.numbers",
        "initial",
        "missing_text",
    ]
    assert pickle.loads(pickle.dumps(FilterSelector(ROUTER).fit())).transform(TEXTS) == ["b c", "b"]


def test_steps_of_one_name_share_a_column_across_routes_but_not_with_a_step_outside():
    scorer = ScoreTransformer([f.NumbersFilter(), ROUTER])
    assert scorer.get_feature_names_out().tolist() == ["numbers", "word_count", "initial_numbers"]
    np.testing.assert_array_equal(
        scorer.transform(TEXTS)[:, 1:].T,
        [[2, 3, 1, 3, np.nan, np.nan], [np.nan, np.nan, 0, 4 / 7, np.nan, np.nan]],
    )


@pytest.mark.parametrize("reject", [False, True])
def test_scores_and_counts_are_given_through_routes(reject):
    plan = Plan(with_scores(steps_of(ROUTER), reject), score_rejected=True)
    outcome = plan.run(OneField(Texts(TEXTS)))
    assert {name: column.tolist() for name, column in outcome.added.items()} == {
        "initial": ["a", "a", "b", "b", "c", None],
        "word_count": [2, 3, 1, 3, None, None],
        "numbers": [None, None, 0, 4 / 7, None, None],
    }
    assert outcome.kept.sum() == (2 if reject else 6)
    assert {name: rows.sum() for name, rows in outcome.routed.items()} == {
        "initial.a": 2,
        "initial.b": 2,
    }
    assert outcome.changed == {"initial.a.slice_text": 1 if reject else 2}
    assert plan.run(OneField(Texts(["c"]))).added["word_count"].tolist() == [None]


def test_parameters_reach_one_route_or_all_and_leave_the_users_router_alone():
    selector = FilterSelector(ROUTER).set_params(initial__a__word_count__min_words=2)
    assert clone(selector).mask(TEXTS).tolist() == [True, True, True, False, False, False]
    selector.set_params(word_count__min_words=3, initial__b__numbers="drop")
    assert selector.mask(TEXTS).tolist() == [False, True, False, True, False, False]
    assert selector.get_params()["initial__b__word_count__min_words"] == 3
    assert ROUTER.routes["a"][0].min_words == 3
    with pytest.raises(ValueError, match="the routes are a, b"):
        selector.set_params(initial__z__word_count__min_words=3)


def test_thresholds_are_tuned_for_each_route():
    router = ByInitial({"a": f.WordCountFilter(1), "*": f.WordCountFilter(1)})
    texts = [" ".join([initial] * count) for initial in "ab" for count in range(1, 9)]
    labels = [len(text.split()) >= (3 if text[0] == "a" else 6) for text in texts]
    tuned = tune_thresholds(FilterSelector(router), texts, labels)
    assert tuned.mask(texts).tolist() == labels
    assert tuned.get_params()["initial__other__word_count__min_words"] == 6


def test_the_report_counts_each_route():
    report = FilterSelector(ROUTER).report(TEXTS)
    assert {name: (r.total.documents, r.kept.documents) for name, r in report.routes.items()} == {
        "initial.a": (2, 1),
        "initial.b": (2, 1),
    }
    losses = {name: lost.documents for name, lost, _ in report.funnel() if lost.documents}
    assert losses == dict.fromkeys(set(FilterSelector(ROUTER).reasons(TEXTS)) - {None}, 1)
    assert report.filters["initial.b.numbers"].documents == 2
    assert "initial.b.numbers" in report.to_html()


def test_routes_go_through_a_pipeline_file(tmp_path):
    inner = ByInitial({"b": [Step(f.NumbersFilter(), "digits", invert=True)], "*": [UrlRemover()]})
    selector = FilterSelector(ByInitial({"a": "english", "*": inner}))
    selector.to_yaml(path := tmp_path / "routes.yaml")
    assert steps_of(path) == steps_of(selector)
    [step] = configured_steps([str(path)], [("initial.a.word_count.min_words", "7")])
    assert step.routes["a"][11].operator.min_words == 7


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (ByInitial({}), "routes must be a dict"),
        (ByInitial({False: []}), 'Norwegian is "no"'),
        (ByInitial({"*": [], "other": []}), "named 'other'"),
        (ByInitial({"a": "englsh"}), "neither a preset"),
        (Step(ROUTER, invert=True), "does not apply"),
    ],
)
def test_bad_routes_are_refused(spec, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FilterSelector(spec).fit()

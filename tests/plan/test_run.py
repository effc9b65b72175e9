import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nemo_sklearn import Step
from nemo_sklearn import filters as f
from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers import UrlRemover
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps


class Short(f.DocumentFilter):
    def score_document(self, text):
        return len(text)

    def keep_document(self, score):
        return score < 120


PIECES = st.sampled_from(["a ", "b ", "ab ", "the ", "café ", "\n", "\n\n", "http://a.b ", "42 "])
DOCUMENTS = st.lists(st.none() | st.lists(PIECES, max_size=60).map("".join), max_size=8)
RATIOS = st.floats(0, 1)
FILTERS = st.one_of(
    st.builds(f.RepeatingTopNGramsFilter, st.integers(1, 5), RATIOS),
    st.builds(f.RepeatingDuplicateNGramsFilter, st.integers(1, 8), RATIOS),
    st.builds(f.WordCountFilter, st.integers(0, 20)),
    st.builds(f.RepeatedLinesFilter, RATIOS),
    st.builds(Short),
)
STEPS = st.lists(st.builds(Step, FILTERS, invert=st.booleans()) | st.just(UrlRemover()), max_size=6)


@given(STEPS, DOCUMENTS)
def test_the_cascade_with_its_shortcuts_selects_as_the_full_scores_do(steps, documents):
    plan, texts = Plan(resolve_steps(steps)), Texts(documents)
    everything = plan.evaluate(texts)
    np.testing.assert_array_equal(plan.select(texts).rejected_by, everything.selection.rejected_by)
    np.testing.assert_array_equal(plan.scores(texts), everything.scores)


@given(st.lists(FILTERS, min_size=1, max_size=6), DOCUMENTS)
def test_a_filter_scores_the_same_alone_and_after_any_others(filters, documents):
    alone = [Plan(resolve_steps(each)).scores(Texts(documents)) for each in filters]
    together = Plan(resolve_steps(filters)).scores(Texts(documents))
    np.testing.assert_array_equal(together, np.hstack(alone))

"""Users' subclasses of our concrete classes."""

import functools

import numpy as np
import pytest

from nemo_sklearn import FilterSelector, Modifier, ScoreTransformer, filters, modifiers

ROUGH = ["x = 1  # one", "", None, "cut \ud83d"]


def test_a_decision_of_ones_own_leaves_the_scores_of_blank_and_cut_text(lid_path):
    for kind, arguments in [
        (filters.MeanWordLengthFilter, ()),
        (filters.PythonCommentToCodeFilter, ()),
        (filters.FastTextLangId, (lid_path,)),
    ]:
        seen = []

        class Lenient(kind):
            def keep_document(self, score, seen=seen):
                seen.append(score)
                return True

        stock, own = kind(*arguments), Lenient(*arguments)
        scores = ScoreTransformer([stock, own]).transform(ROUGH)
        np.testing.assert_array_equal(scores[:, 0], scores[:, 1])
        np.testing.assert_array_equal(FilterSelector(own).mask(ROUGH), ~np.isnan(scores[:, 0]))
        assert repr(seen[0]) == repr(stock.score_document(ROUGH[0]))


def test_an_override_runs_however_it_is_written():
    class Constant(filters.WordCountFilter):
        @functools.wraps(filters.WordCountFilter.score_document)
        def score_document(self, text):
            return 99

    class Shouter(modifiers.UrlRemover):
        modify_document = staticmethod(str.upper)

    assert ScoreTransformer(Constant()).transform(["a"]).tolist() == [[99]]
    assert Modifier(Shouter()).transform(["a"]) == ["A"]


def test_a_subclass_with_its_own_constructor_keeps_its_settings():
    class Straight(modifiers.UnicodeReformatter):
        def __init__(self):
            super().__init__(uncurl_quotes=True)

    class NoMail(modifiers.PiiModifier):
        def __init__(self, stand_in):
            super().__init__("en", ["EMAIL_ADDRESS"], "replace", new_value=stand_in)

    assert Modifier([Straight(), NoMail("@")]).transform(["“ada@example.org”"]) == ['"@"']


@pytest.mark.parametrize("kind", [filters.RepeatingTopNGramsFilter, modifiers.UrlRemover])
def test_a_subclass_goes_by_its_own_name(kind):
    class Mine(kind):
        pass

    renamed = Mine()
    renamed._name = "not__mine"
    steps = FilterSelector([Mine(), renamed]).fit().steps_
    assert [step.name for step in steps] == ["mine", "not_mine"]


def test_a_threshold_set_under_nemos_private_name_is_refused():
    class FewNumbers(filters.NumbersFilter):
        def __init__(self):
            super().__init__()
            self._cutoff = 0.01

    with pytest.raises(ValueError, match=r"_cutoff, .* Set max_number_to_text_ratio"):
        FilterSelector(FewNumbers()).fit()

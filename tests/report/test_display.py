import matplotlib.pyplot as plt
import pytest

from nemo_sklearn import FilterSelector
from nemo_sklearn.filters import MeanWordLengthFilter, WordCountFilter
from nemo_sklearn.report import ReportDisplay

FILTERS = [WordCountFilter(2, 4), MeanWordLengthFilter()]
TEXTS = ["one", "a b", "one two", "one two six", ""]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_the_funnel_has_a_bar_for_each_filter():
    display = ReportDisplay.from_estimator(FilterSelector(FILTERS), TEXTS)
    assert display.passed_.datavalues.tolist() == [3, 2]
    assert display.rejected_.datavalues.tolist() == [2, 1]
    labels = [label.get_text() for label in display.ax_.get_yticklabels()]
    assert labels == ["word_count", "mean_word_length"]


def test_a_filters_scores_are_drawn_with_its_thresholds_on_the_given_axes(report_of):
    figure, ax = plt.subplots()
    display = ReportDisplay(report_of(FILTERS, TEXTS)).plot("word_count", ax=ax)
    assert (display.ax_, display.figure_) == (ax, figure)
    assert display.rejected_.datavalues.tolist() == [1, 1, 0, 0, 0]
    assert display.passed_.datavalues.tolist() == [0, 0, 2, 1, 0]
    assert [line.get_xdata()[0] for line in display.lines_] == [1.5, 4.5]


@pytest.mark.parametrize(
    ("name", "message"), [("words", "use word_count, mean"), ("mean_word_length", "no document")]
)
def test_a_filter_that_cannot_be_drawn_is_an_error_and_leaves_no_figure(report_of, name, message):
    with pytest.raises(ValueError, match=message):
        ReportDisplay(report_of(FILTERS, [""])).plot(name)
    assert not plt.get_fignums()

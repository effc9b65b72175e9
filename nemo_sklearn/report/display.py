"""The report as matplotlib plots."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nemo_sklearn.errors import import_extra
from nemo_sklearn.report.histogram import Histogram
from nemo_sklearn.report.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ReportDisplay:
    """A cascade's funnel, or the distribution of one filter's scores, drawn with matplotlib.

    As with scikit-learn's displays, `from_estimator` computes and draws, and `plot` draws again.

    Parameters
    ----------
    report : Report

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    passed_, rejected_ : matplotlib BarContainer
        The bars of the documents that pass, and of those that are rejected.
    lines_ : list of matplotlib Line2D
        The thresholds.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> display = ReportDisplay.from_estimator(FilterSelector(), ["Too short."], "word_count")
    >>> display.ax_.get_xlabel()
    'word_count'
    """

    def __init__(self, report: Report) -> None:
        self.report = report

    @classmethod
    def from_estimator(
        cls, selector: Any, X: Any, name: str | None = None, *, ax: "Axes | None" = None
    ) -> Self:
        """Run a `FilterSelector` on the documents `X`, and draw as `plot` does."""
        return cls(selector.report(X)).plot(name, ax=ax)

    def plot(self, name: str | None = None, *, ax: "Axes | None" = None) -> Self:
        """Draw the funnel, or one filter's scores.

        Parameters
        ----------
        name : str, optional
            The filter to draw. By default, the funnel.
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        ReportDisplay
            This display.
        """
        self.report.require_documents()
        histogram = None if name is None else self._histogram(name)
        if ax is None:
            _, ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")
        self.ax_, self.figure_ = ax, ax.figure
        if histogram:
            self._plot_scores(histogram)
            ax.set(xlabel=name, ylabel="documents")
        else:
            self._plot_funnel()
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False)
        return self

    def _histogram(self, name: str) -> Histogram:
        if name not in self.report.filters:
            raise ValueError(f"no filter is named {name!r}; use {', '.join(self.report.filters)}")
        if not (histogram := self.report.filters[name].histogram()):
            raise ValueError(f"{name} gave no document a number for a score")
        return histogram

    def _plot_funnel(self) -> None:
        funnel = self.report.funnel()
        names = [name for name, _, _ in funnel]
        lost = [amount.documents for _, amount, _ in funnel]
        left = [amount.documents for _, _, amount in funnel]
        self.passed_ = self.ax_.barh(names, left, color="C0", label="left")
        self.rejected_ = self.ax_.barh(names, lost, left=left, color="C1", label="rejected here")
        self.lines_: list[Any] = []
        self.ax_.set(xlabel="documents", ylim=(len(funnel), -1))
        self.ax_.tick_params(axis="y", labelsize="small")

    def _plot_scores(self, histogram: Histogram) -> None:
        ax, rejected = self.ax_, histogram.rejected
        bins: dict[str, Any] = {
            "x": histogram.edges[:-1],
            "width": np.diff(histogram.edges),
            "align": "edge",
        }
        self.passed_ = ax.bar(
            **bins, height=histogram.passed, bottom=rejected, color="C0", label="passes"
        )
        self.rejected_ = ax.bar(**bins, height=rejected, color="C1", label="rejected")
        self.lines_ = [ax.axvline(at, color="0.4", linestyle="--") for _, at in histogram.lines]
        for line in self.lines_[:1]:
            line.set_label("threshold")
        if histogram.scale == "log":
            ax.set_xscale("symlog", linthresh=1)
            ax.set_xlim(*histogram.edges[[0, -1]])
        if histogram.scale == "whole":
            ax.locator_params(axis="x", integer=True)
        # Rejected documents are often a thin tail, which a linear scale would hide.
        ax.set(yscale="log", ylim=(0.5, 2 * (histogram.passed + rejected).max()))

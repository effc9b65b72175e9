"""A cascade's effect on a corpus, gathered a batch at a time."""

import html
import os
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Any, Self

import numpy as np

from nemo_sklearn._native import Texts
from nemo_sklearn.filters import CommonEnglishWordsFilter
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.report.tally import Amount, Batch, FilterTally


class Report:
    """What a cascade does to a corpus. `FilterSelector.report` makes one.

    Memory does not grow with the corpus, and the result does not depend on how it is cut into
    batches. In a notebook, a report shows itself as its HTML page.

    Parameters
    ----------
    plan : Plan
        The cascade.

    Attributes
    ----------
    total, kept, missing : Amount
        All documents, those that pass every filter, and the nulls. Bytes are the input's.
    output_bytes : int
        The size of the kept documents after the cascade's modifiers.
    filters : dict of str to FilterTally
        Each filter's counts, in the cascade's order.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> texts = ["Too short.", "This one is long enough.", None]
    >>> report = FilterSelector([WordCountFilter(min_words=3)]).report(texts)
    >>> report
    <Report: keeps 1 of 3 documents>
    >>> report.filters["word_count"].first
    Amount(documents=1, bytes=10)
    """

    def __init__(self, plan: Plan) -> None:
        self._cascade = plan
        self._plan = plan.with_steps([_for_report(step) for step in plan.steps])
        self.filters = {step.name: FilterTally(step) for step in plan.steps if step.is_filter}
        self.modifiers = [step.name for step in plan.steps if not step.is_filter]
        self.total = self.kept = self.missing = Amount()
        self.output_bytes = 0

    def add(self, texts: Texts) -> Self:
        """Count the next batch of the corpus."""
        evaluation = self._plan.evaluate(texts)
        operators = (step.operator for step in self._plan.steps)
        if any(isinstance(each, _AnyScore) and each.has_raised for each in operators):
            self._cascade.select(texts)  # raises only for a document that does reach the filter
        sizes, present, kept = texts.sizes(self._plan.threads), texts.present(), evaluation.kept
        batch = Batch(evaluation, present, sizes, first_row=self.total.documents)
        for column, tally in enumerate(self.filters.values()):
            tally.add(batch, column)
        self.total += Amount.of(sizes)
        self.kept += Amount.of(sizes[kept])
        self.missing += Amount.of(sizes[~present])
        output = evaluation.texts.sizes(self._plan.threads) if self.modifiers else sizes
        self.output_bytes += int(output[kept].sum())
        return self

    def funnel(self) -> list[tuple[str, Amount, Amount]]:
        """Each reason for rejection in order, with what it removes and what is left after it."""
        losses = {self._plan.reasons[-1]: self.missing} if self.missing.documents else {}
        losses |= {name: tally.first for name, tally in self.filters.items()}
        left = self.require_documents().total
        return [(name, lost, left := left - lost) for name, lost in losses.items()]

    def require_documents(self) -> Self:
        """Raise if the corpus is empty."""
        if not self.total.documents:
            raise ValueError("the corpus is empty, and a report needs at least one document")
        return self

    def to_html(self) -> str:
        """The report as one page, which needs no network and runs no script."""
        return self._page(framed=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to `path`. It quotes the start of a few documents for each filter."""
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles from the page, and the page's from the notebook.
        return (
            '<iframe title="Corpus report" sandbox style="width: 100%; height: 48rem; border: 0" '
            f'srcdoc="{html.escape(self._page(framed=True))}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Report: keeps {self.kept.documents:,} of {self.total.documents:,} documents>"

    def _page(self, framed: bool) -> str:
        from nemo_sklearn.report.page import render  # loads Jinja

        return render(self.require_documents(), framed)


def _for_report(step: Step) -> Step:
    """A step that decides as `step` does, and whose scores can be drawn."""
    own = step.operator
    if type(own) is CommonEnglishWordsFilter:
        # By default it stops counting at its threshold, which hides the rest of the distribution.
        return replace(step, operator=replace(own, stop_at_false=False))
    if step.is_filter and not isinstance(own, BatchFilter):
        return replace(step, operator=_AnyScore(own))
    return step


class _AnyScore:
    """A user's filter, whose score may be a label or a tuple. That counts as no score.

    It also meets documents that an earlier filter would keep from it, so an error only rejects.
    """

    class _Boxed(float):
        keep: Any = False

    def __init__(self, own: Any) -> None:
        self._own = own
        self.has_raised = False

    def score_document(self, text: str) -> float:
        try:
            score = self._own.score_document(text)
            keep = self._own.keep_document(score)
        except Exception:
            self.has_raised = True
            return self._Boxed(nan)
        boxed = self._Boxed(score if hasattr(score, "__float__") and not np.ndim(score) else nan)
        boxed.keep = keep
        return boxed

    def keep_document(self, boxed: _Boxed) -> Any:
        return boxed.keep

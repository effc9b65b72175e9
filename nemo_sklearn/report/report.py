"""A cascade's effect on a corpus, gathered a batch at a time."""

import html
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters import CommonEnglishWordsFilter
from nemo_sklearn.language.script_tally import ScriptTally
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.plan.batch import Fields
from nemo_sklearn.plan.parameters import with_params
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import MISSING_TEXT
from nemo_sklearn.report.tally import Amount, Batch, FilterTally, RouteTally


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
    routes : dict of str to RouteTally
        What takes each route, and what is kept of it.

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
        # This filter stops counting at its threshold, which would hide the rest of its scores.
        counted_in_full = {
            "__".join([*place.path, "stop_at_false"]): False
            for place in plan.filters
            if type(place.step.operator) is CommonEnglishWordsFilter and not place.outputs
        }
        self._plan = plan = plan.with_steps(with_params(plan.steps, counted_in_full))
        # A router that has a route for every document is no filter to the reader.
        self._columns = {
            place.name: column
            for column, place in enumerate(plan.filters)
            if place.is_reason or not place.routes
        }
        self.filters = {
            name: FilterTally(plan.filters[column], plan.reasons, _quoted_field(plan, column))
            for name, column in self._columns.items()
        }
        self.routes = {name: RouteTally() for name in plan.routes}
        self.modifiers = plan.modifiers
        self.total = self.kept = self.missing = Amount()
        self.output_bytes = 0
        self.scripts = ScriptTally()

    def add(
        self,
        records: Texts | Fields,
        ids: Sequence[Any] | None = None,
        invalid: dict[int, str] | None = None,
    ) -> Self:
        """Count the next batch of the corpus, less its `invalid` rows.

        `invalid` also receives the rows that a step cannot judge, as in `Plan.run`.
        The `ids` of records with fields are by default their field ``id``.
        """
        plan, evaluation = self._plan, self._plan.evaluate(records, invalid)
        valid = np.ones(len(records), dtype=bool)
        valid[list(invalid or ())] = False
        if isinstance(records, Texts):
            sizes = records.sizes(plan.threads)
        else:
            sizes = self._sizes(records.texts, len(records))
        numbers = self.total.documents + np.cumsum(valid) - 1
        batch = Batch(evaluation, valid, sizes, numbers, _id_reader(records, ids), plan.threads)
        for name, tally in self.filters.items():
            tally.add(batch, self._columns[name])
        rejected_by, texts = evaluation.selection
        kept = evaluation.selection.kept & valid
        for name, route in self.routes.items():
            route.total += Amount.of(sizes[evaluation.routed[name] & valid])
            route.kept += Amount.of(sizes[evaluation.routed[name] & kept])
        self.total += Amount.of(sizes[valid])
        self.kept += Amount.of(sizes[kept])
        self.missing += Amount.of(sizes[valid & (rejected_by == len(plan.reasons) - 1)])
        self.scripts += ScriptTally.of(plan, texts, rejected_by, len(records))
        if plan.modified:
            sizes = self._sizes(evaluation.fields.__getitem__, len(records))
        self.output_bytes += int(sizes[kept].sum())
        return self

    def funnel(self) -> list[tuple[str, Amount, Amount]]:
        """Each reason for rejection in order, with what it removes and what is left after it.

        The filters of a route that no document took are left out.
        """
        losses = {MISSING_TEXT: self.missing} if self.missing.documents else {}
        losses |= {name: tally.first for name, tally in self.shown().items() if tally.can_reject}
        left = self.require_documents().total
        return [(name, lost, left := left - lost) for name, lost in losses.items()]

    def shown(self) -> dict[str, FilterTally]:
        """`filters`, less those on a route that no document took."""
        return {
            name: each for name, each in self.filters.items() if each.documents or not each.route
        }

    def require_documents(self) -> Self:
        """Raise if the corpus is empty."""
        if not self.total.documents:
            raise ValueError("the corpus is empty, and a report needs at least one document")
        return self

    def to_html(self) -> str:
        """The report as one page, which needs no network and runs no script."""
        return self._page(framed=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to `path`. It quotes parts of a few documents for each filter."""
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles from the page, and the page's from the notebook.
        return (
            '<iframe title="Corpus report" sandbox style="width: 100%; height: 48rem; border: 0" '
            f'srcdoc="{html.escape(self._page(framed=True))}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Report: keeps {self.kept.documents:,} of {self.total.documents:,} documents>"

    def _sizes(self, texts_of: Callable[[str], Texts], count: int) -> NDArray[np.int64]:
        """The bytes in each record's fields of text."""
        each = (texts_of(field).sizes(self._plan.threads) for field in self._plan.text_fields)
        return sum(each, np.zeros(count, dtype=np.int64))

    def _page(self, framed: bool) -> str:
        from nemo_sklearn.report.page import render  # loads Jinja

        return render(self.require_documents(), framed)


def _quoted_field(plan: Plan, column: int) -> str | None:
    """The field to quote for a filter: the one that it reads, with personal data removed."""
    step = plan.filters[column].step
    field = step.field if step.reads_text else next(iter(plan.text_fields), None)
    for place in plan.places:
        if isinstance(place.step.operator, PiiModifier) and place.step.field == field:
            field = place.outputs.get("", field)
    return field


def _id_reader(records: Texts | Fields, ids: Sequence[Any] | None) -> Callable[[int], Any]:
    """Looks up the id of a row. Most batches give no example, so ids are read only when asked."""
    if ids is not None or isinstance(records, Texts):
        return lambda row: None if ids is None else ids[row]
    values = cache(lambda: records.values("id"))
    return lambda row: values()[row]

"""The state of one batch of records on its way through a plan."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.errors import InputError, at_row
from nemo_sklearn.text.operators import each_row

KEPT: Final = -1

Mask: TypeAlias = NDArray[np.bool_]
Column: TypeAlias = "np.ma.MaskedArray[Any, Any]"


class Fields(Protocol):
    """A batch of records, read a field at a time."""

    def __len__(self) -> int: ...

    def texts(self, field: str) -> Texts:
        """A text field: null where it is absent or null."""

    def values(self, field: str) -> list[Any]:
        """Any field, as Python values: `None` where it is absent or null."""


class OneField:
    """A column of documents as `Fields`, whatever the steps call it."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def texts(self, field: str) -> Texts:
        return self._texts

    def values(self, field: str) -> list[Any]:
        return self._texts.to_list()


class Wanted(NamedTuple):
    """What a caller wants of a batch. Stages skip the work for anything else."""

    decisions: bool = True
    fields: bool = False
    """The fields that the steps add."""
    scores: bool = False
    """Each filter's scores, in `Batch.results`."""
    rejected_rows: bool = False
    """Later steps still run on a row that has been rejected."""
    changes: bool = False
    """How many documents each modifier changes."""


class Batch:
    """Records, with what the stages so far have rejected, changed and added."""

    def __init__(
        self, fields: Fields, wanted: Wanted, missing: int, faults: dict[int, str] | None = None
    ) -> None:
        self.wanted = wanted
        self.rejected_by = np.empty(len(fields), dtype=np.int32)
        self.rejected_by.fill(KEPT)  # `np.full` takes a tenth as long as scoring a page
        self.route: Mask | None = None
        """The rows of the route that is running; `None` outside all routes."""
        self.read: dict[str, Texts] = {}
        self.added: dict[str, Column] = {}
        self.changed: dict[str, int] = {}
        self.routed: dict[str, Mask] = {}
        self.results: list[Any] = []
        self._fields = fields
        self._missing = missing
        self._faults = faults
        self._required: set[str] = set()
        self._has_rejected = False

    def __len__(self) -> int:
        return len(self.rejected_by)

    def alive(self) -> Mask:
        """The rows on this route that nothing has rejected."""
        kept: Mask = self.rejected_by == KEPT
        return kept if self.route is None else kept & self.route

    def texts(self, field: str) -> Texts:
        """A field of text, null in the rows that the next step is not to see."""
        rows = self._visible()
        texts = self.whole(field)
        return texts if rows is None else texts.only(rows)

    def whole(self, field: str) -> Texts:
        """A field of text as it now stands, on every route."""
        if field not in self.read:
            added = self.added.get(field)
            self.read[field] = self._fields.texts(field) if added is None else Texts(added.tolist())
        return self.read[field]

    def values(self, field: str) -> tuple[list[Any], Mask]:
        """Any field, and the rows that have a value for the next step to see."""
        if field in self.added:
            column = self.added[field]
            values, present = column.data.tolist(), ~np.ma.getmaskarray(column)
        else:
            values = (
                self.read[field].to_list() if field in self.read else self._fields.values(field)
            )
            present = np.array([value is not None for value in values], dtype=bool)
        rows = self._visible()
        return values, present if rows is None else present & rows

    def require_text(self, field: str) -> None:
        """Reject the rows in which `field` is null."""
        if field not in self._required:
            self.reject(~self.whole(field).present(), self._missing)
            if self.route is None:
                self._required.add(field)

    def reject(self, rows: Mask, reason: int | NDArray[np.int32]) -> None:
        """Give `reason` to those of `rows` that have none yet."""
        if np.count_nonzero(rows):
            if self._has_rejected or self.route is not None:
                rows = rows & self.alive()
            np.copyto(self.rejected_by, reason, where=rows)
            self._has_rejected = True

    def refuse(self, row: int, fault: str) -> None:
        """Report a row that a step cannot judge, unless it is rejected already."""
        if self.rejected_by[row] == KEPT:
            if self._faults is None:
                raise at_row(InputError(fault), row)
            self._faults.setdefault(row, fault)

    def change(self, field: str, texts: Texts) -> None:
        """Replace the text of a field, in the rows of this route."""
        self.read[field] = texts if self.route is None else self.whole(field).overlaid(texts)
        if field in self.added:
            self.added[field] = strings(self.read[field])

    def add(self, field: str, column: Column) -> None:
        """Add a field, or replace it, in the rows of this route."""
        if self.route is not None and field in self.added:
            old, rows = self.added[field], self.route
            nulls = np.where(rows, np.ma.getmaskarray(column), np.ma.getmaskarray(old))
            column = np.ma.array(np.where(rows, column.data, old.data), mask=nulls)
        self.added[field] = column
        self.read.pop(field, None)
        self._required.discard(field)

    def each(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """`each_row` for a user's code, which may count on the filters before it.

        An error in a row that is rejected already gives `None`, as if the code had not been run.
        """
        if not self.wanted.rejected_rows:
            return each_row(function, items)
        alive = self.alive().tolist()

        def call(row: int) -> Any:
            try:
                return function(items[row])
            except Exception:
                if alive[row]:
                    raise
                return None

        return each_row(call, (None if item is None else row for row, item in enumerate(items)))

    @contextmanager
    def on_route(self, name: str, rows: Mask) -> Iterator[None]:
        """Let the stages that run inside see only `rows`."""
        outer, self.route = self.route, rows
        self.routed[name] = self.alive()
        yield
        self.route = outer

    def _visible(self) -> Mask | None:
        """The rows that the next step sees; `None` for all."""
        return self.alive() if self._has_rejected and not self.wanted.rejected_rows else self.route


def strings(texts: Texts) -> Column:
    """Text as an added field."""
    column: Column = np.ma.array(np.array(texts.to_list(), dtype=object), mask=~texts.present())
    return column

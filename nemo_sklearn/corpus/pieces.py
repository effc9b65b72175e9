"""A batch cut into pieces of plain data for worker processes, and their verdicts put together."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.batch import Column, Fields, Mask
from nemo_sklearn.plan.run import Plan

# A step spends about as long on a record as on this much more text.
_RECORD_BYTES: Final = 100


class StepError(Exception):
    """A step's error as plain data, because the error itself may not pickle."""

    def __init__(self, cause: str, row: int | None, fault: str | None) -> None:
        super().__init__(cause, row, fault)
        self.cause, self.row = cause, row
        self.fault = fault
        """If the record is merely too much for the step, the reason for which it is invalid."""


class Verdict(NamedTuple):
    """What a recipe made of some records. In a piece's verdict, each `Texts` is a list instead,
    with `None` where the text is unchanged."""

    rejected_by: NDArray[np.int32]
    added: Mapping[str, Column]
    modified: Mapping[str, Any]
    routed: Mapping[str, Mask]
    changed: Mapping[str, int]
    faults: Mapping[int, str]
    """The rows of the whole batch that brought a step a value that it cannot judge, and why."""
    rejects_added: Mapping[str, Column]
    """The added fields that the rejects get in a cleaned form."""
    rejects_modified: Mapping[str, Any]
    """The records' own fields that the rejects get in a cleaned form."""

    def portable(self) -> "Verdict":
        """This verdict as a piece's."""

        def changes(fields: Mapping[str, Texts]) -> dict[str, list[str | None]]:
            return {name: texts.only(texts.changed()).to_list() for name, texts in fields.items()}

        return self._replace(
            modified=changes(self.modified), rejects_modified=changes(self.rejects_modified)
        )


@dataclass(frozen=True)
class Piece:
    """Consecutive records of a batch, from row `first`, as `Fields`."""

    columns: Mapping[str, list[Any]]
    rows: int
    first: int = 0
    weight: int = 0
    """Roughly the bytes of text."""

    @classmethod
    def of(cls, records: Fields, plan: Plan) -> "Piece":
        """The fields that `plan` reads, for every record."""
        columns = {
            name: records.texts(name).to_list()
            if name in plan.text_fields
            else records.values(name)
            for name in plan.inputs
        }
        return cls(columns, len(records))

    def __len__(self) -> int:
        return self.rows

    def texts(self, field: str) -> Texts:
        return Texts(self.columns[field])

    def values(self, field: str) -> list[Any]:
        return self.columns[field]


def split(records: Fields, plan: Plan, size: Callable[[], int]) -> Iterator[Piece]:
    """Yield at least one piece. `size` is asked for the weight of each when it is cut."""
    columns = Piece.of(records, plan).columns
    weights = np.full(len(records), _RECORD_BYTES)
    for name in plan.text_fields:
        weights += records.texts(name).sizes(1)
    ends = np.cumsum([0, *weights.tolist()])
    first = 0
    while True:
        end = min(int(np.searchsorted(ends, ends[first] + size())), len(records))
        own = {name: values[first:end] for name, values in columns.items()}
        yield Piece(own, end - first, first, int(ends[end] - ends[first]))
        if (first := end) == len(records):
            return


def join(records: Fields, verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict on `records`, from the verdicts on its pieces."""

    def joined(part: str, combine: Callable[[str, list[Any]], Any]) -> dict[str, Any]:
        parts = [getattr(verdict, part) for verdict in verdicts]
        return {name: combine(name, [each[name] for each in parts]) for name in parts[0]}

    def texts(name: str, lists: list[list[str | None]]) -> Texts:
        return records.texts(name).replace([text for each in lists for text in each])

    return Verdict(
        np.concatenate([verdict.rejected_by for verdict in verdicts]),
        joined("added", _column),
        joined("modified", texts),
        joined("routed", lambda name, masks: np.concatenate(masks)),
        sum((Counter(verdict.changed) for verdict in verdicts), Counter()),
        {row: fault for verdict in verdicts for row, fault in verdict.faults.items()},
        joined("rejects_added", _column),
        joined("rejects_modified", texts),
    )


def _column(name: str, columns: list[Column]) -> Column:
    # The type of a user's scores follows from their values, so a piece with none has no say.
    kinds = [column.dtype for column in columns if column.count()] or [columns[0].dtype]
    data = np.concatenate([c.data for c in columns], dtype=np.result_type(*kinds), casting="unsafe")
    joined: Column = np.ma.array(data, mask=np.concatenate([*map(np.ma.getmaskarray, columns)]))
    return joined

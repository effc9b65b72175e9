from collections.abc import Sequence
from typing import Literal, final

import numpy as np
from numpy.typing import NDArray

from . import Texts

class FieldTaken(ValueError):
    """A record already has a field that was to be added."""

def count_lines(data: bytes) -> int: ...

@final
class Records:
    """Whole lines of JSON. A row is a line that is not blank; an invalid one has no fields."""

    def __new__(cls, data: bytes) -> Records: ...
    def __len__(self) -> int: ...
    def line(self, row: int) -> int:
        """How many lines come before the row."""
    def raw(self, row: int) -> bytes:
        """The row as it was read."""
    def faults(self) -> dict[int, str]:
        """The rows that are not JSON objects, and why."""
    def keys(self, limit: int) -> list[str]:
        """The first distinct keys at the top of the records, for messages."""
    def initials(self, field: str) -> NDArray[np.uint8]:
        """The first byte of the field's JSON, which tells its type; 0 where it is absent."""
    def values(self, field: str) -> list[bytes | None]:
        """The field's JSON."""
    def texts(self, field: str) -> Texts:
        """The field where it is a string, else null."""
    def write(
        self,
        rows: NDArray[np.bool_],
        columns: Sequence[
            tuple[
                str,
                Literal["edit", "label", "text", "json", "float", "int"],
                Texts | NDArray[np.float64],
            ]
        ],
        only: Sequence[str] | None,
        instead: dict[int, bytes],
    ) -> NDArray[np.uint8]:
        """The `rows`, with `only` those of their own fields, or the line given `instead`.

        An "edit" replaces a field's text where it is not null, and drops earlier members with the
        same key. A "label" replaces a string or null, or else is added, as the other columns are.
        """

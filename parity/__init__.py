"""Certify nemo-sklearn against live NeMo Curator, and compare NeMo's releases."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parity.ports import assert_same

__all__ = ["assert_same"]


def __getattr__(name: str) -> Any:
    # NeMo's processes import this package too, and do not need the generators.
    if name == "assert_same":
        from parity.ports import assert_same

        return assert_same
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""NeMo's modifiers, under NeMo's names."""

from nemo_sklearn.modifiers.base import BatchModifier, DocumentModifier

__all__ = [
    "DocumentModifier",
]
"""The one list: pipeline files, NeMo's objects, the docs' table and parity all go by it."""

MODIFIERS: tuple[type[BatchModifier], ...] = tuple(
    globals()[name] for name in __all__ if name != "DocumentModifier"
)

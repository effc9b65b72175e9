"""The built-in filters and modifiers, by the names of their classes."""

from typing import Final

from nemo_sklearn import filters, modifiers
from nemo_sklearn.text.operators import Operator

FILTER_NAMES: Final = [name for name in filters.__all__ if name != "DocumentFilter"]
MODIFIER_NAMES: Final = [name for name in modifiers.__all__ if name != "DocumentModifier"]
CLASS_NAMES: Final = [*FILTER_NAMES, *MODIFIER_NAMES]


def class_named(name: str) -> type[Operator]:
    """The class of one of `CLASS_NAMES`. Only now is its module imported."""
    if name not in CLASS_NAMES:
        raise KeyError(name)
    kind: type[Operator] = getattr(filters if name in FILTER_NAMES else modifiers, name)
    return kind

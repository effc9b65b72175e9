"""NeMo Curator's text-quality filters and modifiers as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Final

from nemo_sklearn._native import INSTRUCTION_SET, VERSION, instruction_sets
from nemo_sklearn.errors import InputError
from nemo_sklearn.plan.steps import Step

if TYPE_CHECKING:
    from nemo_sklearn.estimators import (
        ClassifierFilter,
        FilteredEstimator,
        FilterSampler,
        FilterSelector,
        Modifier,
        QualityClassifier,
        ScoreTransformer,
        tune_thresholds,
    )

__all__ = [
    "INSTRUCTION_SET",
    "NEMO_CURATOR_VERSION",
    "ClassifierFilter",
    "FilterSampler",
    "FilterSelector",
    "FilteredEstimator",
    "InputError",
    "Modifier",
    "QualityClassifier",
    "ScoreTransformer",
    "Step",
    "instruction_sets",
    "tune_thresholds",
]
__version__: Final = VERSION

NEMO_CURATOR_VERSION: Final = "1.4.0"
"""The release of NeMo Curator whose results this package gives."""


def __getattr__(name: str) -> Any:
    # The estimators load scikit-learn, which the functions and the command do without.
    if name in __all__:
        return getattr(import_module("nemo_sklearn.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

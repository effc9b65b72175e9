"""NeMo Curator's text-quality filters and modifiers as scikit-learn estimators."""

from typing import TYPE_CHECKING, Final

from nemo_sklearn._native import INSTRUCTION_SET, VERSION, instruction_sets
from nemo_sklearn.errors import InputError
from nemo_sklearn.lazy import on_first_use

if TYPE_CHECKING:
    from nemo_sklearn.corpus.failures import Unfinished, UsageError
    from nemo_sklearn.corpus.files import filter_files, score_files
    from nemo_sklearn.estimators import (
        ClassifierFilter,
        FilteredEstimator,
        FilterSampler,
        FilterSelector,
        Modifier,
        QualityClassifier,
        QualityRegressor,
        RegressorFilter,
        ScoreTransformer,
        load_model,
        tune_thresholds,
    )
    from nemo_sklearn.plan.steps import Step
else:
    # The estimators load scikit-learn, which the functions and the command do without. `Step` loads
    # NumPy, which the command sets up first.
    __getattr__, __dir__ = on_first_use(
        __name__,
        ["estimators"],
        Step="plan.steps",
        Unfinished="corpus.failures",
        UsageError="corpus.failures",
        filter_files="corpus.files",
        score_files="corpus.files",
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
    "QualityRegressor",
    "RegressorFilter",
    "ScoreTransformer",
    "Step",
    "Unfinished",
    "UsageError",
    "filter_files",
    "instruction_sets",
    "load_model",
    "score_files",
    "tune_thresholds",
]
__version__: Final = VERSION

NEMO_CURATOR_VERSION: Final = "1.4.0"
"""The release of NeMo Curator whose results this package gives."""

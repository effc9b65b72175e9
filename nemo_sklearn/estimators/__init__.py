"""The scikit-learn estimators, one module each."""

from nemo_sklearn.estimators.classifier_filter import ClassifierFilter
from nemo_sklearn.estimators.filter_sampler import FilterSampler
from nemo_sklearn.estimators.filter_selector import FilterSelector
from nemo_sklearn.estimators.filtered_estimator import FilteredEstimator
from nemo_sklearn.estimators.modifier import Modifier
from nemo_sklearn.estimators.quality_classifier import QualityClassifier
from nemo_sklearn.estimators.quality_file import load_model
from nemo_sklearn.estimators.quality_regressor import QualityRegressor
from nemo_sklearn.estimators.regressor_filter import RegressorFilter
from nemo_sklearn.estimators.score_transformer import ScoreTransformer
from nemo_sklearn.estimators.tuning import tune_thresholds

__all__ = [
    "ClassifierFilter",
    "FilterSampler",
    "FilterSelector",
    "FilteredEstimator",
    "Modifier",
    "QualityClassifier",
    "QualityRegressor",
    "RegressorFilter",
    "ScoreTransformer",
    "load_model",
    "tune_thresholds",
]

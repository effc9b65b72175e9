"""The scikit-learn estimators, one module each."""

from nemo_sklearn.estimators.filter_selector import FilterSelector
from nemo_sklearn.estimators.modifier import Modifier
from nemo_sklearn.estimators.score_transformer import ScoreTransformer

__all__ = ["FilterSelector", "Modifier", "ScoreTransformer"]

"""What the filters that hold a trained model share."""

import os
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from nemo_sklearn._native import Texts
from nemo_sklearn.estimators.quality_file import load_model
from nemo_sklearn.estimators.quality_model import QualityModel
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.text.containers import take_rows
from nemo_sklearn.text.operators import Settings, default_name, derived, is_stock


class TrainedFilter(BatchFilter):
    """A filter whose score comes from a fitted model of raw text, or from the file of one."""

    _parameter: ClassVar[str]
    """The parameter that holds the model."""
    _method: ClassVar[str]
    """The model's method that gives the scores."""

    @property
    def holds_gil(self) -> bool:
        """Whether the time goes to Python code, so that only processes can share it."""
        if not self._is_ours():
            return True
        operators = (step.operator for step in self._model.scorer_.steps_)
        return any(
            getattr(each, "holds_gil", not is_stock(type(each), "__init__")) for each in operators
        )

    def check(self) -> None:
        super().check()
        check_is_fitted(self._model, msg="Fit this %(name)s before you use it as a filter.")

    def score_document(self, text: str) -> float:
        return float(self.score_batch(Texts([text]), Settings())[0])

    @derived
    def _model(self) -> Any:
        given = getattr(self, self._parameter)
        return load_model(given) if _is_path(given) else given

    def _model_name(self) -> str:
        given = getattr(self, self._parameter)
        return f"quality_{self._parameter}" if _is_path(given) else default_name(given)

    def _is_ours(self) -> bool:
        """Whether the model reads `Texts` in place, and gives NaN for a blank document."""
        return isinstance(self._model, QualityModel) and is_stock(type(self._model), self._method)

    def _foreign_output(self, texts: Texts, columns: int) -> NDArray[np.float64]:
        """What another library's model gives, with NaN for a null document."""
        output = np.full((len(texts), columns), np.nan)
        if (present := texts.present()).any():
            documents = take_rows(texts.to_list(), present)
            values = getattr(self._model, self._method)(documents)
            output[present] = np.reshape(values, (len(documents), columns))
        return output


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)

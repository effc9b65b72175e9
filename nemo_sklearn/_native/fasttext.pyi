from os import PathLike
from typing import Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from . import Texts

_Task: TypeAlias = Literal["language", "quality", "probability"]

@final
class Predictor:
    """A loaded model. `task` names the filter whose way of preparing the text is used."""

    def __new__(cls, path: str | PathLike[str]) -> Predictor: ...
    def labels(self) -> list[bytes]: ...
    def predict(
        self, texts: Texts, task: _Task, label: int | None, strict: bool, threads: int | None
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Each row's probability and label, by default the best; NaN and -1 where there is none."""
    def predict_one(self, text: str, task: _Task, label: int | None) -> tuple[float, int]: ...
    def bounds(self) -> Bounds | None:
        """Read all the weights. `None` unless the model is a softmax over two labels."""

@final
class Bounds:
    def of(
        self, texts: Texts, task: _Task, threads: int | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A range for the first label's probability; NaN for a row that needs a prediction."""

def uniform_draws(texts: Texts, seed: int, threads: int | None) -> NDArray[np.float64]:
    """One number in [0, 1) per row, which depends only on its text and `seed`."""

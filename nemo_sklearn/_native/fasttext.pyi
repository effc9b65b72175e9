from os import PathLike
from typing import final

import numpy as np
from numpy.typing import NDArray

from . import Texts

@final
class Predictor:
    """A loaded model. `quality` prepares text as the quality filter does, else as language id."""

    def __new__(cls, path: str | PathLike[str]) -> Predictor: ...
    def labels(self) -> list[bytes]: ...
    def predict(
        self, texts: Texts, quality: bool, strict: bool, threads: int | None
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Each row's best probability and label; NaN and -1 where there is none."""
    def predict_one(self, text: str, quality: bool) -> tuple[float, int]: ...

def uniform_draws(texts: Texts, seed: int, threads: int | None) -> NDArray[np.float64]:
    """A number in [0, 1) a row, which only its text and `seed` decide."""

"""Supervised fastText models, run natively with the results of fastText 0.9.3."""

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.fasttext import Bounds, Predictor
from nemo_sklearn.text.operators import Settings

__all__ = ["Model"]

_FORMAT_VERSION: Final = 1

Task: TypeAlias = Literal["language", "quality", "probability"]
"""Selects how the text is prepared, by the name of the `Model` method that does so."""


class Model:
    """A supervised fastText model, dense (``.bin``) or quantized (``.ftz``).

    Threads may share one. Dense weights are memory-mapped, so processes share them too. A pickle
    holds the file's path and checksum, and refuses to load if the file has changed.

    Parameters
    ----------
    path : str or path-like

    Attributes
    ----------
    path : pathlib.Path
        The file, as an absolute path.
    labels : tuple of str
        The labels, as ``"__label__en"``.
    languages : tuple of str
        The labels without that prefix.

    Raises
    ------
    FileNotFoundError
        There is no such file.
    ValueError
        The file is not a supervised fastText model, or is damaged.

    Examples
    --------
    >>> Model("lid.176.ftz").languages[:3]
    ('en', 'ru', 'de')
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._stamp = _stamp(self.path)
        self._predictor = Predictor(self.path)
        stored = self._predictor.labels()
        self.labels = tuple(label.decode(errors="surrogateescape") for label in stored)
        self.languages = tuple(label.removeprefix("__label__") for label in self.labels)
        # The index -1 stands for no prediction.
        self._language_table = np.array([*self.languages, None], dtype=object)

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    def is_current(self) -> bool:
        """Whether the file is still the one that was loaded."""
        return self.path.exists() and _stamp(self.path) == self._stamp

    @cached_property
    def sha256(self) -> str:
        """The checksum of the file that was loaded."""
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if not self.is_current():
            raise RuntimeError(f"{self.path} has changed since the model was loaded; load it again")
        return digest

    def require_sha256(self, saved: str) -> None:
        """Raise unless this is the model whose checksum was `saved`."""
        if self.sha256 != saved:
            raise ValueError(
                f"{self.path} is not the model that this object was saved with (SHA-256 {saved}). "
                "Put that file back, or create the object again."
            )

    def language(self, text: str) -> tuple[float, str]:
        """The probability and language of one document, as NeMo's language filter finds them."""
        probability, label = self._predictor.predict_one(text, "language", None)
        return probability, self.languages[label]

    def quality(self, text: str, label: str) -> float:
        """The score that NeMo's quality filter gives one document."""
        probability, best = self._predictor.predict_one(text, "quality", None)
        return probability if self.labels[best] == label else 1 - probability

    def probability(self, text: str, label: str) -> float:
        """What fastText's ``predict(k=-1)`` gives for `label`, with line feeds read as spaces.

        It is 0 where fastText leaves the label out, as a hierarchical loss does below 0.00001.
        """
        return self._predictor.predict_one(text, "probability", self._index(label))[0]

    def language_batch(
        self, texts: Texts, settings: Settings
    ) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
        """`language` for each row: NaN and `None` where there is no prediction."""
        scores, best = self._predict(texts, "language", None, settings)
        return scores, self._language_table[best]

    def quality_batch(self, texts: Texts, label: str, settings: Settings) -> NDArray[np.float64]:
        """`quality` for each row: NaN where there is no prediction."""
        scores, best = self._predict(texts, "quality", None, settings)
        if label not in self.labels:
            return 1 - scores
        return np.where(best == self.labels.index(label), scores, 1 - scores)

    def probability_batch(
        self, texts: Texts, label: str, settings: Settings
    ) -> NDArray[np.float64]:
        """`probability` for each row: NaN for a null."""
        return self._predict(texts, "probability", self._index(label), settings)[0]

    @cached_property
    def bounds(self) -> Bounds | None:
        """The table behind `bound_batch`, if the model can have one. It reads the whole file."""
        return self._predictor.bounds()

    def bound_batch(
        self, texts: Texts, task: Task, label: str, settings: Settings
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A lower and an upper bound on `quality` or `probability`; NaN where there is none."""
        if self.bounds is None:
            return np.full(len(texts), np.nan), np.full(len(texts), np.nan)
        low, high = self.bounds.of(texts, task, settings.threads)
        return (low, high) if self._index(label) == 0 else (1 - high, 1 - low)

    def _predict(
        self, texts: Texts, task: Task, label: int | None, settings: Settings
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        return self._predictor.predict(texts, task, label, settings.strict, settings.threads)

    def _index(self, label: str) -> int:
        if label not in self.labels:
            raise ValueError(f"{label!r} is not a label of {self.path}; see Model.labels")
        return self.labels.index(label)

    def __getstate__(self) -> dict[str, Any]:
        return {"format_version": _FORMAT_VERSION, "path": str(self.path), "sha256": self.sha256}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        Model.__init__(self, state["path"])
        self.require_sha256(state["sha256"])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # nothing in it changes


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns

from typing import final

import numpy as np
from numpy.typing import NDArray

from . import Texts

@final
class Counter:
    """Counts tokens without those that the post-processor adds, and never pads or truncates.

    Raises `ValueError` for a ``tokenizer.json`` that the crate cannot load. `unigram`
    replaces its model: the tokens with their scores, ``unk_id`` and ``byte_fallback``.
    """

    def __new__(
        cls,
        json: str,
        unigram: tuple[list[tuple[str, float]], int | None, bool] | None,
        split_special_tokens: bool,
        additive: bool,
        tokens_per_byte: int | None,
    ) -> Counter: ...
    def count(
        self, texts: Texts, wanted: tuple[int, int] | None, threads: int | None
    ) -> NDArray[np.float64]:
        """NaN for a null, and for a document that transformers must count.

        With `wanted`, a count is only right about whether it lies in that closed range.
        """
    def count_one(self, text: str) -> int | None: ...

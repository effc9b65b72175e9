"""fastText scores as functions."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn.fasttext import Model
from nemo_sklearn.filters.fasttext import as_nemo_strings
from nemo_sklearn.functional.batches import valid_texts
from nemo_sklearn.text.operators import Settings, check_threads

__all__ = ["fasttext_lang_id", "fasttext_quality", "lang_id_strings"]

_Scores = NDArray[np.float64]


@overload
def fasttext_lang_id(
    model: Model, texts: str, /, *, threads: int | None = None
) -> tuple[float, str]: ...
@overload
def fasttext_lang_id(
    model: Model, texts: Any, /, *, threads: int | None = None
) -> tuple[_Scores, list[str]]: ...
def fasttext_lang_id(model: Model, texts: Any, /, *, threads: int | None = None) -> Any:
    """The most probable language of each document, as `FastTextLangId` finds it.

    Returns
    -------
    score : float, or a float64 array for a batch
    lang : str, or a list of them

    Raises
    ------
    IndexError
        The model knows no token of a document.
    RuntimeError
        The model's weights give NaN.

    Examples
    --------
    >>> scores, langs = fasttext_lang_id(Model("lid.176.ftz"), ["Good morning", "Guten Morgen"])
    >>> langs
    ['en', 'de']
    """
    if _is_one(model, texts, threads):
        return model.language(texts)
    scores, langs = model.language_batch(valid_texts(texts), Settings(strict=True, threads=threads))
    return scores, langs.tolist()


@overload
def fasttext_quality(
    model: Model, texts: str, /, label: str = ..., *, threads: int | None = None
) -> float: ...
@overload
def fasttext_quality(
    model: Model, texts: Any, /, label: str = ..., *, threads: int | None = None
) -> _Scores: ...
def fasttext_quality(
    model: Model, texts: Any, /, label: str = "__label__hq", *, threads: int | None = None
) -> Any:
    """The score of `FastTextQualityFilter`: p if the best label is `label`, else 1 - p.

    As in NeMo, a `label` that the model lacks gives 1 - p for every document. The errors are those
    of `fasttext_lang_id`.

    Examples
    --------
    >>> fasttext_quality(Model("lid.176.ftz"), "Das ist ein Satz.", label="__label__de") > 0.9
    True
    """
    if _is_one(model, texts, threads):
        return model.quality(texts, label)
    return model.quality_batch(valid_texts(texts), label, Settings(strict=True, threads=threads))


def lang_id_strings(
    scores: Sequence[float] | NDArray[np.floating[Any]], langs: Sequence[str]
) -> list[str]:
    """The results of `fasttext_lang_id` as the strings that NeMo stores.

    Examples
    --------
    >>> lang_id_strings([0.98], ["en"])
    ["[0.98, 'en']"]
    """
    if len(scores) != len(langs):
        raise ValueError(f"{len(scores)} scores for {len(langs)} languages")
    # This refuses what is not a str, and avoids a subclass's own repr, such as NumPy's.
    return as_nemo_strings(scores, map(str.__str__, langs))


def _is_one(model: Model, texts: Any, threads: int | None) -> bool:
    """Whether `texts` is one valid document. Raises for a wrong `model` too."""
    if not isinstance(model, Model):
        kind = type(model).__name__
        raise TypeError(
            f"the first argument must be nemo_sklearn.fasttext.Model(path), not a {kind}"
        )
    if not isinstance(texts, str):
        return False
    if threads is not None:
        check_threads(threads)
    if not texts.isascii():
        texts.encode()
    return True

"""Language detection for a column of texts, with fastText and with Lingua."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from nemo_sklearn._native import Texts, scripts
from nemo_sklearn.errors import InputError
from nemo_sklearn.fasttext import Model
from nemo_sklearn.language.lingua import full_opinions
from nemo_sklearn.text.containers import is_table
from nemo_sklearn.text.operators import Settings
from nemo_sklearn.text.progress import batches
from nemo_sklearn.text.surrogates import replace_surrogates

Detections = tuple[list[str | None], list[float | None]]
"""A language and its probability for each text; `None` where a detector has none."""

logger = logging.getLogger("nemo_sklearn.language")


def prepare_for_langid(text: object) -> str:
    """`text` with its white space collapsed, and in lower case if most letters are capitals.

    fastText does not recognise text in capitals. A null becomes the empty string.

    Examples
    --------
    >>> prepare_for_langid(" Two\\n\\twords "), prepare_for_langid("STOP"), prepare_for_langid(None)
    ('Two words', 'stop', '')
    """
    return _prepared([text])[0]


def fasttext_predict_batch(
    texts: Iterable[object],
    model: Any,
    *,
    batch_size: int = 50_000,
    show_progress: bool = True,
    verbose: bool = True,
) -> Detections:
    """fastText's best language for each prepared text, and its probability.

    Parameters
    ----------
    texts : pandas.Series, or any column of texts
    model : nemo_sklearn.fasttext.Model, or a model of the fasttext package
    batch_size : int, default=50_000
        The number of texts between two updates of the progress bar.
    show_progress : bool, default=True
        Draw a bar, on a terminal or in a notebook.
    verbose : bool, default=True
        Log a summary to ``nemo_sklearn.language``, at the level INFO.

    Examples
    --------
    >>> fasttext_predict_batch(["Das ist ein Satz."], Model("lid.176.ftz"))[0]
    ['de']
    """
    found = _ask_fasttext(_prepared(texts), model, batch_size, show_progress)
    if verbose:
        logger.info("fastText read %d texts", len(found[0]))
    return found


def lingua_detect_batch(
    texts: Iterable[object],
    *,
    batch_size: int = 10_000,
    show_progress: bool = True,
    verbose: bool = True,
) -> Detections:
    """Lingua's best language for each prepared text, as an ISO 639-1 code, and its confidence.

    Lingua chooses among all its languages. The parameters are those of `fasttext_predict_batch`.

    Examples
    --------
    >>> lingua_detect_batch(["Καλημέρα σε όλους", "12345"])
    (['el', None], [1.0, None])
    """
    parts = batches(_prepared(texts), batch_size, "Lingua" if show_progress else None)
    found = [opinion for part in parts for opinion in full_opinions(part, None)]
    if verbose:
        logger.info("Lingua read %d texts", len(found))
    return [language for language, _ in found], [confidence for _, confidence in found]


def prepare_batch(texts: Texts, settings: Settings) -> Texts:
    """`prepare_for_langid` of each row. A null stays null."""
    return scripts.prepared(texts, settings.threads)


def as_texts(column: Any) -> Texts:
    """A column of any values as text, in which a null is the empty string."""
    if isinstance(column, str | bytes) or is_table(column):
        raise InputError(f"expected a column of texts, not a {type(column).__name__}")
    if hasattr(column, "to_pylist"):  # Arrow iterates over scalars of its own
        column = column.to_pylist()
    return Texts([v if isinstance(v, str) else "" if _is_null(v) else str(v) for v in column])


def _ask_fasttext(
    texts: Sequence[str], model: Any, batch_size: int, show_progress: bool
) -> Detections:
    """`fasttext_predict_batch` of texts that are prepared."""
    languages: list[str | None] = []
    chances: list[float | None] = []
    for batch in batches(texts, batch_size, "fastText" if show_progress else None):
        if isinstance(model, Model):
            scores, found = model.language_batch(Texts(list(batch)), Settings())
            languages += found.tolist()
            chances += np.where(np.isnan(scores), np.array(None), scores).tolist()
        else:
            labels, tops = model.predict(list(map(replace_surrogates, batch)))
            languages += [top[0].removeprefix("__label__") if top else None for top in labels]
            chances += [float(top[0]) if len(top) else None for top in tops]
    return languages, chances


def _prepared(column: Any) -> list[str]:
    return [text or "" for text in prepare_batch(as_texts(column), Settings()).to_list()]


def _is_null(value: object) -> bool:
    if pandas := sys.modules.get("pandas"):
        return pandas.isna(value) is True
    return value is None or (isinstance(value, float | np.floating) and bool(np.isnan(value)))

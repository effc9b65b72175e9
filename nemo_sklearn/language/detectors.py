"""What fastText and Lingua each make of a column of texts."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from nemo_sklearn._native import Texts, default_threads
from nemo_sklearn.errors import InputError, import_extra
from nemo_sklearn.fasttext import Model
from nemo_sklearn.text.containers import is_table
from nemo_sklearn.text.operators import Settings
from nemo_sklearn.text.progress import batches
from nemo_sklearn.text.surrogates import replace_surrogates

Detections = tuple[list[str | None], list[float | None]]
"""A language and its probability for each text; `None` where a detector has none."""

logger = logging.getLogger("nemo_sklearn.language")


def prepare_for_langid(text: object) -> str:
    """`text` with each run of white space as one space. A null becomes the empty string.

    Examples
    --------
    >>> prepare_for_langid(" two\\n\\twords "), prepare_for_langid(None)
    ('two words', '')
    """
    if not isinstance(text, str):
        text = "" if _is_null(text) else str(text)
    return " ".join(text.split())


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
        The texts between two steps of the progress bar.
    show_progress : bool, default=True
        Draw a bar, on a terminal or in a notebook.
    verbose : bool, default=True
        Log a summary to ``nemo_sklearn.language``, at the level INFO.

    Examples
    --------
    >>> fasttext_predict_batch(["Das ist ein Satz."], Model("lid.176.ftz"))[0]
    ['de']
    """
    found = ask_fasttext(prepared(texts), model, Settings(), batch_size, show_progress)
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
    found = ask_lingua(prepared(texts), Settings(), batch_size, show_progress)
    if verbose:
        logger.info("Lingua read %d texts", len(found[0]))
    return found


def prepared(texts: Any) -> list[str]:
    """`prepare_for_langid` of each text in a column."""
    if isinstance(texts, str | bytes) or is_table(texts):
        raise InputError(f"expected a column of texts, not a {type(texts).__name__}")
    if hasattr(texts, "to_pylist"):  # Arrow iterates over scalars of its own
        texts = texts.to_pylist()
    return list(map(prepare_for_langid, texts))


def ask_fasttext(
    texts: Sequence[str], model: Any, settings: Settings, batch_size: int, show_progress: bool
) -> Detections:
    """`fasttext_predict_batch` of texts that are prepared."""
    languages: list[str | None] = []
    chances: list[float | None] = []
    for batch in batches(texts, batch_size, "fastText" if show_progress else None):
        if isinstance(model, Model):
            scores, found = model.language_batch(Texts(list(batch)), settings)
            languages += found.tolist()
            chances += np.where(np.isnan(scores), np.array(None), scores).tolist()
        else:
            labels, tops = model.predict(list(map(replace_surrogates, batch)))
            languages += [top[0].removeprefix("__label__") if top else None for top in labels]
            chances += [float(top[0]) if len(top) else None for top in tops]
    return languages, chances


def ask_lingua(
    texts: Sequence[str], settings: Settings, batch_size: int, show_progress: bool
) -> Detections:
    """`lingua_detect_batch` of texts that are prepared."""
    detector, owner = lingua_detector()
    # Lingua's threads take every core, and a forked process would wait for them for ever.
    parallel = owner == os.getpid() and (settings.threads or default_threads()) >= (
        os.cpu_count() or 1
    )
    languages: list[str | None] = []
    confidences: list[float | None] = []
    for batch in batches(texts, batch_size, "Lingua" if show_progress else None):
        valid = list(map(replace_surrogates, batch))
        if parallel:
            rankings = detector.compute_language_confidence_values_in_parallel(valid)
        else:
            rankings = map(detector.compute_language_confidence_values, valid)
        for best, second, *_ in rankings:
            # Lingua adds in another order each time, which shows in the last digits.
            confidence = round(best.value, 10)
            decided = confidence > round(second.value, 10)
            languages.append(best.language.iso_code_639_1.name.lower() if decided else None)
            confidences.append(confidence if decided else None)
    return languages, confidences


@cache
def lingua_detector() -> tuple[Any, int]:
    """Lingua's detector, and the process that made it."""
    lingua = import_extra("lingua", "language")
    return lingua.LanguageDetectorBuilder.from_all_languages().build(), os.getpid()


def lingua_code(label: str) -> str | None:
    """Lingua's code for a fastText label such as ``en`` or ``eng_Latn``, if it knows it."""
    code = label.partition("_")[0].upper()
    # lid.176 follows Wikipedia, whose "no" is Bokmål.
    code = "NB" if code == "NO" else code
    for language in import_extra("lingua", "language").Language.all():
        if code in (language.iso_code_639_1.name, language.iso_code_639_3.name):
            return str(language.iso_code_639_1.name.lower())
    return None


def _is_null(value: object) -> bool:
    if pandas := sys.modules.get("pandas"):
        return pandas.isna(value) is True
    return value is None or (isinstance(value, float | np.floating) and bool(np.isnan(value)))

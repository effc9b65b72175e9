"""Languages as columns of a pandas frame."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np

from nemo_sklearn.errors import InputError, import_extra
from nemo_sklearn.language.detectors import as_texts, fasttext_predict_batch, logger
from nemo_sklearn.language.filter import Findings, LanguageFilter
from nemo_sklearn.text.operators import Settings
from nemo_sklearn.text.progress import batches

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class LanguageFilterConfig:
    """The settings of `filter_by_language`. The thresholds are as in `LanguageFilter`.

    Parameters
    ----------
    text_col : str, default="text"
    fasttext_batch_size, lingua_batch_size : int
        The number of texts per call of each detector. The progress bar follows the first.
    prediction_col, probability_col, lingua_prediction_col, lingua_confidence_col : str
        The names of the added columns.
    keep_probability : bool, default=True
        Add fastText's probability, besides its language.
    keep_diagnostics : bool, default=False
        Add Lingua's two columns, which are null where it was not asked.
    show_progress, verbose : bool, default=True
        As in `fasttext_predict_batch`.
    lingua_mode : {"fast", "full"}, default="full"
        The default is PyEvoc's rule, with Lingua's own confidences.
    """

    text_col: str = "text"
    target_language: str | Sequence[str] = "en"
    min_probability: float = 0.9
    ambiguous_min_probability: float = 0.5
    ambiguous_max_probability: float = 0.9
    use_lingua_fallback: bool = True
    lingua_min_confidence: float = 0.8
    min_text_length: int = 3
    fasttext_batch_size: int = 50_000
    lingua_batch_size: int = 10_000
    prediction_col: str = "language"
    probability_col: str = "language_probability"
    lingua_prediction_col: str = "language_lingua"
    lingua_confidence_col: str = "language_lingua_confidence"
    keep_probability: bool = True
    keep_diagnostics: bool = False
    show_progress: bool = True
    verbose: bool = True
    lingua_mode: Literal["fast", "full"] = "full"


def predict_language_fasttext(
    texts: Iterable[object],
    model_path: str | os.PathLike[str] | None = None,
    *,
    batch_size: int = 50_000,
    show_progress: bool = True,
    verbose: bool = True,
) -> "DataFrame":
    """`fasttext_predict_batch` as the columns ``language`` and ``language_probability``.

    A series keeps its index. With no `model_path`, the downloaded model is used.

    Examples
    --------
    >>> predict_language_fasttext(["Das ist ein Satz."], "lid.176.ftz")["language"].tolist()
    ['de']
    """
    pd = import_extra("pandas", "language")
    model = LanguageFilter(model_path=model_path).model
    languages, chances = fasttext_predict_batch(
        texts, model, batch_size=batch_size, show_progress=show_progress, verbose=verbose
    )
    columns = {"language": languages, "language_probability": np.array(chances, np.float64)}
    frame: DataFrame = pd.DataFrame(columns, texts.index if isinstance(texts, pd.Series) else None)
    return frame


def filter_by_language(
    df: "DataFrame",
    config: LanguageFilterConfig = LanguageFilterConfig(),
    model_path: str | os.PathLike[str] | None = None,
) -> "DataFrame":
    """The rows of `df` that `LanguageFilter` keeps, with their index, and columns of languages.

    Parameters
    ----------
    df : pandas.DataFrame
    config : LanguageFilterConfig, optional
    model_path : str or path-like, optional
        By default, the model that `download_fasttext_lid_model` has fetched.

    Raises
    ------
    ValueError
        The model does not know the target, `df` has no text column, or it already has a column
        that would be added.

    Examples
    --------
    >>> import pandas as pd
    >>> df = pd.DataFrame({"text": ["Das ist ein Satz.", "This is an English sentence."]})
    >>> filter_by_language(df, model_path="lid.176.ftz")["language"].to_dict()
    {1: 'en'}
    """
    if not isinstance(df, import_extra("pandas", "language").DataFrame):
        raise InputError(
            f"expected a pandas DataFrame, not a {type(df).__name__}; "
            "FilterSelector([LanguageFilter()]) takes other containers"
        )
    if list(df.columns).count(config.text_col) != 1:
        raise InputError(f"text_col={config.text_col!r} must name one of the columns {list(df)}")
    added = _added_columns(config, df.columns)
    shared = {field.name for field in fields(LanguageFilter)} & vars(config).keys()
    rule = LanguageFilter(model_path=model_path, **{name: vars(config)[name] for name in shared})
    rule.check()

    values, title = df[config.text_col].tolist(), "Languages" if config.show_progress else None
    # The empty part gives an empty frame its columns.
    parts = [
        rule.examine(as_texts(part), Settings(), config.keep_diagnostics, config.lingua_batch_size)
        for part in chain([[]], batches(values, config.fasttext_batch_size, title))
    ]
    found = Findings(*map(np.concatenate, zip(*parts, strict=True)))
    keeps = rule.rule().keeps(found.score)
    kept: DataFrame = df.loc[keeps].copy()
    for column, finding in added.items():
        kept[column] = getattr(found, finding)[keeps]
    if config.verbose:
        logger.info("kept %d of %d rows as %r", len(kept), len(df), config.target_language)
    return kept


def _added_columns(config: LanguageFilterConfig, taken: Iterable[object]) -> dict[str, str]:
    """Each column to add, with its field of `Findings`."""
    added: dict[str, str] = {}
    for setting, finding, wanted in (
        ("prediction_col", "language", True),
        ("probability_col", "probability", config.keep_probability),
        ("lingua_prediction_col", "lingua_language", config.keep_diagnostics),
        ("lingua_confidence_col", "lingua_confidence", config.keep_diagnostics),
    ):
        if wanted:
            if (column := getattr(config, setting)) in (*taken, *added):
                raise ValueError(f"there is a column {column!r} already; set another {setting}")
            added[column] = finding
    return added

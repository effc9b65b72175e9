"""The modifiers as functions. Each returns a `str` or a batch, of the type that it was given."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, TypeVar

from nemo_sklearn import modifiers
from nemo_sklearn._native.edits import Edit
from nemo_sklearn.functional.batches import valid_texts
from nemo_sklearn.modifiers.base import NativeModifier
from nemo_sklearn.text.containers import write_texts
from nemo_sklearn.text.operators import check_threads

__all__ = [
    "fasttext_label",
    "normalize_newlines",
    "remove_boilerplate_strings",
    "remove_lines",
    "remove_markdown",
    "remove_quotation",
    "remove_urls",
    "slice_text",
]

_X = TypeVar("_X")


@lru_cache(maxsize=256, typed=True)
def _edit(kind: type[NativeModifier], *params: Any) -> Edit:
    return kind(*params).edit()


_MARKDOWN = _edit(modifiers.MarkdownRemover)
_NEWLINES = _edit(modifiers.NewlineNormalizer)
_QUOTATION = _edit(modifiers.QuotationRemover)
_URLS = _edit(modifiers.UrlRemover)


def _apply(edit: Edit, x: _X, threads: int | None) -> _X:
    if threads is not None:
        check_threads(threads)
    if (edited := edit.direct(x, False)) is not None:
        return edited
    if isinstance(x, str):
        x.encode()  # Raises for a lone surrogate.
        edit.one(x)  # Raises for a string that is too long.
    changed: _X = write_texts(x, edit.batch(valid_texts(x), threads))
    return changed


def remove_boilerplate_strings(
    x: _X, /, *, remove_if_at_top_or_bottom: bool = True, threads: int | None = None
) -> _X:
    """Drop policy paragraphs from the top or bottom, as `BoilerPlateStringModifier` does."""
    edit = _edit(modifiers.BoilerPlateStringModifier, remove_if_at_top_or_bottom)
    return _apply(edit, x, threads)


def remove_markdown(x: _X, /, *, threads: int | None = None) -> _X:
    """Remove Markdown emphasis and links, as `MarkdownRemover` does."""
    return _apply(_MARKDOWN, x, threads)


def normalize_newlines(x: _X, /, *, threads: int | None = None) -> _X:
    """Shorten runs of newlines to two, as `NewlineNormalizer` does."""
    return _apply(_NEWLINES, x, threads)


def remove_quotation(x: _X, /, *, threads: int | None = None) -> _X:
    """Remove the quotes around a quoted document, as `QuotationRemover` does."""
    return _apply(_QUOTATION, x, threads)


def remove_urls(x: _X, /, *, threads: int | None = None) -> _X:
    """Delete URLs, as `UrlRemover` does.

    Examples
    --------
    >>> remove_urls(("See https://example.com", "No link"))
    ('See ', 'No link')
    """
    return _apply(_URLS, x, threads)


def remove_lines(x: _X, /, patterns: Collection[str], *, threads: int | None = None) -> _X:
    """Drop the lines that equal one of `patterns`, as `LineRemover` does."""
    key: Any = tuple(patterns) if isinstance(patterns, list) else patterns
    try:
        edit = _edit(modifiers.LineRemover, key)
    except TypeError:  # It cannot be a key of the cache.
        edit = modifiers.LineRemover(patterns).edit()
    return _apply(edit, x, threads)


def slice_text(
    x: _X,
    /,
    left: int | str | None = 0,
    right: int | str | None = None,
    include_left: bool = True,
    include_right: bool = True,
    strip: bool = True,
    *,
    threads: int | None = None,
) -> _X:
    """Keep the text between two indices or marker strings, as `Slicer` does."""
    edit = _edit(modifiers.Slicer, left, right, include_left, include_right, strip)
    return _apply(edit, x, threads)


def fasttext_label(x: _X, /, label: object, *, threads: int | None = None) -> _X:
    """Make each document a line with `label` in front, as `FastTextLabelModifier` does."""
    return _apply(_edit(modifiers.FastTextLabelModifier, f"{label}"), x, threads)

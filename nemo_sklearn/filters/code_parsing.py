"""Filters that parse source code, to measure its comments or its markup."""

import io
import tokenize
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from nemo_sklearn.errors import import_extra
from nemo_sklearn.filters.library import LibraryFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import derived
from nemo_sklearn.text.python_comments import CommentCounter
from nemo_sklearn.text.surrogates import replace_surrogates

_UNPARSED = 9999
_MOST_UNCLOSED_QUOTES = 1000


class _CommentFilter(LibraryFilter):
    min_comment_to_code_ratio: float
    max_comment_to_code_ratio: float

    nemo_attributes: ClassVar[dict[str, str]] = {
        "language": "_lang",
        "min_comment_to_code_ratio": "_min_threshold",
        "max_comment_to_code_ratio": "_max_threshold",
    }

    holds_gil = True
    thresholds = Thresholds(low="min_comment_to_code_ratio", high="max_comment_to_code_ratio")


@dataclass
class PythonCommentToCodeFilter(_CommentFilter, nemo="filters.heuristic.code"):
    """The share of characters in Python comments and docstrings; 0 if the code does not parse.

    Examples
    --------
    >>> PythonCommentToCodeFilter().score_document("x = 1  # metres!")
    0.5625
    """

    min_comment_to_code_ratio: float = 0.01
    max_comment_to_code_ratio: float = 0.85

    def score_document(self, source: str) -> float:
        chars = self._counter.count(source)
        return 0 if chars is None else chars / len(source)

    @derived
    def _counter(self) -> CommentCounter:
        return CommentCounter()


@dataclass
class GeneralCommentToCodeFilter(_CommentFilter, nemo="filters.heuristic.code"):
    """The share of characters in comments, without delimiters; 9999 if the code does not parse.

    Parameters
    ----------
    language : str
        A MIME type that ``comment_parser`` knows, such as ``"text/x-c++"``.
    min_comment_to_code_ratio, max_comment_to_code_ratio : float

    Examples
    --------
    >>> GeneralCommentToCodeFilter("text/x-c").score_document("int n; // counts")
    0.4375
    """

    language: str
    min_comment_to_code_ratio: float = 0.01
    max_comment_to_code_ratio: float = 0.85

    def check(self) -> None:
        super().check()
        # NeMo takes an unknown language for a parse error, and so rejects every document.
        is_guessed = not self.language and self._parser.has_magic
        if not is_guessed and self.language not in self._parser.MIME_MAP:
            raise ValueError(
                f"language must be one of {', '.join(self._parser.MIME_MAP)}, not {self.language!r}"
            )

    def score_document(self, source: str) -> float:
        extract = self._parser.extract_comments_from_str
        try:
            comments = " ".join(comment.text() for comment in extract(source, self.language))
        except Exception:
            return _UNPARSED
        return len(comments) / len(source)

    def _score_leniently(self, text: str) -> Any:
        if self.language == "text/x-python" and _has_many_unclosed_quotes(text):
            return None
        return super()._score_leniently(text)

    @derived
    def _parser(self) -> Any:
        return import_extra("comment_parser.comment_parser", "code")


@dataclass
class HTMLBoilerplateFilter(LibraryFilter, nemo="filters.heuristic.code"):
    """The share of an HTML page's characters that are text; 0 if the text is too short.

    Examples
    --------
    >>> HTMLBoilerplateFilter(min_lang_content_num_chars=5).score_document("<p>Welcome</p>")
    0.5
    """

    min_lang_content_ratio: float = 0.2
    min_lang_content_num_chars: int = 100

    holds_gil = True
    thresholds = Thresholds(low="min_lang_content_ratio")

    def check(self) -> None:
        super().check()
        import_extra("bs4", "code")

    def score_document(self, source: str) -> float | None:
        return self._score(source, is_limited=False)

    def _score_leniently(self, text: str) -> float | None:
        try:
            return self._score(replace_surrogates(text), is_limited=True)
        except (ImportError, MemoryError):
            raise
        except Exception:  # The parsers refuse markup with errors of many kinds.
            return None

    def _score(self, source: str, is_limited: bool) -> float | None:
        count_text = import_extra("nemo_sklearn.text.html_text", "code").count_text
        try:
            chars: int = count_text(source, is_limited)
        except (TypeError, UnboundLocalError):
            return None
        share = chars / len(source)
        return 0 if chars < self.min_lang_content_num_chars else share


def _has_many_unclosed_quotes(source: str) -> bool:
    """For each unclosed quote, Python 3.11's `tokenize` scans the rest of the line again."""
    if source.count('\\"') + source.count("\\'") <= _MOST_UNCLOSED_QUOTES:
        return False
    unclosed = 0
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            unclosed += token.type == tokenize.ERRORTOKEN and token.string in ("'", '"')
            if unclosed > _MOST_UNCLOSED_QUOTES:
                return True
    return False

"""Filters that parse source code, to weigh its comments or its markup."""

import ast
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from typing import Any, ClassVar

from nemo_sklearn.errors import import_extra
from nemo_sklearn.filters.library import LibraryFilter
from nemo_sklearn.filters.rules import Thresholds
from nemo_sklearn.text.operators import derived

_UNPARSED = 9999
_DOCUMENT = "<nemo_sklearn document>"
# A document's bad escapes are not the user's. `catch_warnings` would not be safe among threads.
warnings.filterwarnings("ignore", module=_DOCUMENT)


class _CommentFilter(LibraryFilter):
    min_comment_to_code_ratio: float
    max_comment_to_code_ratio: float

    nemo_attributes: ClassVar[dict[str, str]] = {
        "language": "_lang",
        "min_comment_to_code_ratio": "_min_threshold",
        "max_comment_to_code_ratio": "_max_threshold",
    }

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
        try:
            docstrings = "\n".join(_docstrings(ast.parse(source, _DOCUMENT)))
            tokens = tokenize.generate_tokens(StringIO(source).readline)
            comments = sum(len(token.string) for token in tokens if token.type == tokenize.COMMENT)
        except Exception:
            return 0
        return (comments + len(docstrings)) / len(source)


@dataclass
class GeneralCommentToCodeFilter(_CommentFilter, nemo="filters.heuristic.code"):
    """The share of characters in comments, less their marks; 9999 if the code does not parse.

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

    thresholds = Thresholds(low="min_lang_content_ratio")

    def check(self) -> None:
        super().check()
        import_extra("bs4", "code")

    def score_document(self, source: str) -> float | None:
        parse = import_extra("bs4", "code").BeautifulSoup
        try:
            page = parse(source, "html.parser")
        except (TypeError, UnboundLocalError):
            return None
        # `strings` passes over scripts and styles. NeMo cuts each one out, in quadratic time.
        chars = sum(map(len, page.strings))
        share = chars / len(source)
        return 0 if chars < self.min_lang_content_num_chars else share


def _docstrings(module: ast.Module) -> Iterator[str]:
    """The docstrings that NeMo counts: not those of an ``async def``."""
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and (
            docstring := ast.get_docstring(node)
        ):
            yield docstring
        # A definition is a statement, so expressions, which are most of a tree, hold none.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, block, ())

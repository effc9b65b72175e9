"""How much of a Python file is comments and docstrings, by the grammar of the running Python."""

import ast
import inspect
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from io import StringIO
from typing import Any

from nemo_sklearn._native import outline_python

_DOCUMENT = "<nemo_sklearn document>"
# A document's bad escapes are not the user's. `catch_warnings` would not be safe among threads.
warnings.filterwarnings("ignore", module=_DOCUMENT)

# The compiler stops at this right after parsing, which takes a third of the time of `ast.parse`.
_STOP = "from __future__ import nothing_further\n"
# The shapes that are remembered take at most about 50 MB.
_MOST_SHAPES = 200_000
_LONGEST_SHAPE = 160
_LONG_DOCSTRING = 10_000


class CommentCounter:
    """Counts natively, and has CPython parse each shape of statement that it has not yet seen."""

    def __init__(self) -> None:
        self._parsed: set[str] = set()

    def count(self, source: str) -> int | None:
        """The characters that NeMo counts, or `None` if `source` does not parse."""
        outline = outline_python(source) if isinstance(source, str) else None
        if outline is None or not self._all_parse(outline[3]):
            return _count_with_cpython(source)
        comments, docstrings, literals, _ = outline
        if literals:
            tree: Any = ast.parse(",".join([*literals, ""]), _DOCUMENT, "eval")
            docstrings += (constant.value for constant in tree.body.elts)
        return comments + _joined_length(docstrings)

    def _all_parse(self, shapes: str) -> bool:
        if not (new := set(shapes.split("\0")) - self._parsed):
            return True
        try:
            # With `pass` between them, no statement can complete another.
            compile("pass\n".join([_STOP, *new, ""]), _DOCUMENT, "exec", dont_inherit=True)
        except SyntaxError as error:
            if error.lineno != 1 or "nothing_further" not in error.msg:
                return False
        except (ValueError, RecursionError, MemoryError):
            return False
        if len(self._parsed) > _MOST_SHAPES:
            self._parsed = set()
        self._parsed.update(shape for shape in new if len(shape) <= _LONGEST_SHAPE)
        return True


def _count_with_cpython(source: str) -> int | None:
    try:
        docstrings = _joined_length(_docstrings(ast.parse(source, _DOCUMENT)))
        tokens = tokenize.generate_tokens(StringIO(source).readline)
        return docstrings + sum(
            len(each.string) for each in tokens if each.type == tokenize.COMMENT
        )
    except Exception:
        return None


def _joined_length(docstrings: Iterable[str]) -> int:
    """The length of the non-blank docstrings, without their indentation and joined by newlines."""
    return len("\n".join(filter(None, map(_cleaned, docstrings))))


def _cleaned(docstring: str) -> str:
    if len(docstring) < _LONG_DOCSTRING:
        return inspect.cleandoc(docstring)
    # `cleandoc` drops leading blank lines in quadratic time, so they are removed first.
    first, _, rest = docstring.partition("\n")
    return (inspect.cleandoc(first) + inspect.cleandoc(f"x\n{rest}")[1:]).lstrip("\n")


def _docstrings(module: ast.Module) -> Iterator[str]:
    """The docstrings that NeMo counts: not those of an ``async def``."""
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            yield ast.get_docstring(node, clean=False) or ""
        # A definition is a statement, so expressions, which are most of a tree, hold none.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, block, ())

"""The native outline of Python source, against NeMo, which has CPython read the whole file."""

import random
import re
import sysconfig
from pathlib import Path

import pytest
from nemo_curator.stages.text.utils.text_utils import get_comments_and_docstring

from nemo_sklearn.text import python_comments
from nemo_sklearn.text.python_comments import CommentCounter

pytestmark = pytest.mark.filterwarnings("ignore")

STATEMENTS = [
    '"""Module é.\n\n\tTabbed.\n  """  # after\n',
    "@mark(1)\nclass A(B, c=1):\n    'a' \\\n  'b\\n'\n    def m(s, a, a, /, *b):\n     r'\\n'\n",
    "async def f():\n\t'not counted'\n\tasync with a as b, c: await d(e)(f).g.h.i\n",
    "def f(): 'inline'\ndef g():\n ('in parentheses')\ndef h():\n 'used'.join(a)\n",
    "try:\n a = [1, 1, 1, # one\n  2.5e-3, 0x1e-1]\nexcept* A:\n pass\nelse: b\nfinally: c\n",
    "match a(b):\n case A(b, b, c=1) | {'d': _, **e} if f:\n  pass\n case [*a, 1, 1]: pass\n",
    "if a:\n b = f'{c!r:>{d}} {{#}} {e[\"#\"]}' 'g'\nelif lambda a, a, a: a: (yield a, a, a)\n",
    "x = {a: b, a: b, **c}, b'\\x41', '\\N{EN DASH}', [a for a, a, a in b], é.ü\n",
    "from . import (a, a, a as b)\nfor a in b: del c[1:2, ...], d.e\nwhile 1 if 1else 0: a -= -1\n",
]
PIECES = [
    *"()[]{},:;.*/=@#\\'\"-_0é \t\n\r\f\0",
    *["\\\n", '"""', "f", "b", " a", "a,a,", "*a,*a,", "1e", " if ", "else:", " for a in "],
    *["lambda a,a:", "yield ", "(a)", "\\x", "\n    ", "# c\n", "case ", "match ", "\ufeff"],
]


def nemo(source):
    docstrings, comments = get_comments_and_docstring(source)
    return None if docstrings is None or comments is None else len(docstrings) + len(comments)


def test_the_standard_library_is_counted_without_a_syntax_tree(monkeypatch):
    monkeypatch.delattr(python_comments, "_count_with_cpython")
    counter, folder = CommentCounter(), Path(sysconfig.get_path("stdlib"))
    for module in ["textwrap", "selectors", "json/decoder", "asyncio/tasks"]:
        source = (folder / f"{module}.py").read_text(encoding="utf-8")
        assert counter.count(source) == nemo(source) > 0
        assert counter.count(source.replace("\n", "\r\n")) == nemo(source.replace("\n", "\r\n"))


def test_code_that_is_slightly_changed_parses_only_if_it_does_for_nemo():
    counter, draw, parsed = CommentCounter(), random.Random(0), 0
    assert all(nemo(statement) is not None for statement in STATEMENTS)
    for _ in range(5000):
        tokens = re.findall(r"(?s)\w+|.", "".join(draw.sample(STATEMENTS, draw.randint(1, 2))))
        at = draw.randrange(len(tokens))
        again = tokens[at : at + draw.randint(1, 6)] * 2
        tokens[at : at + draw.randint(0, 2)] = draw.choice([[], [draw.choice(PIECES)], again])
        source = "".join(tokens)
        expected = nemo(source)
        assert counter.count(source) == expected, source
        parsed += expected is not None
    assert 500 < parsed < 4500


@pytest.mark.parametrize(
    "code",
    [
        "a" + ".a" * 20_000,
        "a" + "(a)" * 20_000,
        "(" * 300 + ")" * 300,
        "lambda a, a: " * 5000 + "a",
        "if a: a\n" + "elif a: a\n" * 5000,
        "".join(f"{' ' * depth}if a:\n" for depth in range(120)) + " " * 120 + "a",
        "1" * 5000,
        "if a:\n\tb\n        c",
        "from __future__ import barry_as_FLUFL\na != b",
        "from __future__ import nothing_further\nnonlocal a",
        '"""' + " \n" * 6000 + '  a"""',
    ],
    ids=lambda code: code[:12],
)
def test_cpythons_limits_and_oddities_hold(code):
    assert CommentCounter().count(f"# c\n{code}\n") == nemo(f"# c\n{code}\n")

"""Cases for the code filters."""

import re
from pathlib import Path
from random import Random

from hypothesis import strategies as st

from parity import models
from parity.cases.case import Case
from parity.outcomes import Params
from parity.sweeps import IN_A_ROW, Sweep

_PYTHON = (
    *('"""Module."""\n', "# comment é\n", "x = 1  # why\n", "y = '# no'\n", "\n", "#\n"),
    'def f():\n    """Function.\n\n        More.\n    """\n',
    'def g():\n    "Another."\n    def f(): "Inner."\n',
    'async def h():\n    """Not counted."""\n',
    'class C:\n    """Class."""\n    def m(self):\n        ""\n',
    "def bare(): pass\n",
)
_COMMENTS = (
    *("// line\n", "/* block\n é */", "/*", "*/", '"// no"', "'", "# hash\n", "<!-- note -->"),
    *("<!--", "`", "\\", "=begin\n", "x = 1;\n"),
)
_MARKUP = (
    *("<script>a()</script>", "<style>b{}</style>", "<!-- c -->", "<![CDATA[d]]>", "<![x", "&amp;"),
    *("&#x41;", "<br/>", "<", "<!DOCTYPE html>", "<template>e</template>", "<pre> \n </pre>"),
    *("<noscript>f</noscript>", "<title>g</title>", "t" * 99, "t" * 100),
)
_MIME_TYPES = (
    *("text/x-c++", "application/javascript", "text/x-go", "text/x-python", "text/x-ruby"),
    *("text/x-shellscript", "text/html", "text/unknown"),
)
_RULES = """\
language,extension,Include,Long_line_threshold,Alphanum_threshold,Alpha filter
python,py,1,1000,0.25,0.25
python,short,1,4,,
python,long,1,1000,,
python,alnum,1,,0.5,
python,alpha,1,,,0.5
python,zero,1,0,0,0
python,,1,4,,
python,out,0,,,
python,vague,yes,,,
c-sharp,cs,1,4,,
visual basic,vb,1,4,,
maß,m,1,4,,
Python,py,1,,,
C#,cs,1,,,
"""


def _programs(random: Random) -> list[str]:
    return ["".join(random.choices(_PYTHON, k=random.randint(1, 7))) for _ in range(60)]


def _extensions(folder: Path) -> list[Params]:
    file = folder / "code_meta.csv"
    file.write_text(_RULES)
    extensions = ("py", "short", "long", "alnum", "alpha", "zero", None, "out", "vague", "absent")
    pairs = [
        *(("python", extension) for extension in extensions),
        *(("C#", "cs"), ("c-sharp", "cs"), ("Python", "py"), ("cobol", "cob")),
        *(("visual basic", "vb"), ("maß", "m")),
    ]
    return [{"lang": lang, "extension": ext, "metadata_file": str(file)} for lang, ext in pairs]


def _at_the_limits(_: Random) -> list[str]:
    """Line lengths and shares on each side of a limit, or exactly at it for many divisors."""
    lengths = [(99,), (101,), (100, 101), (99, 101), *((n, *[1] * 20) for n in (1000, 1001))]
    lengths += [(100,) * lines for lines in range(1, 120)]
    texts = ["\n".join("a" * n for n in each) for each in lengths]
    return [*texts, *("a+" * n for n in range(1, 120)), "a\n" * 500_000 + "a" * 1001]


CASES = [
    Case(
        "python_comment_to_code",
        "PythonCommentToCodeFilter",
        ("#", "a", "\n", '"', " "),
        (*_PYTHON, "(", "\\", "\t", "\f", "f'{1 # c\n}'"),
        [Sweep("@", "#@\n", assigned_only=True)],
        documents=_programs,
        slow=True,
        function_name=None,
    ),
    Case(
        "general_comment_to_code",
        "GeneralCommentToCodeFilter",
        ("/", "*", "a", "\n", '"'),
        _COMMENTS,
        [Sweep("@", "//@\n", assigned_only=True)],
        [{"language": language} for language in _MIME_TYPES],
        needs=["comment_parser"],
        slow=True,
        function_name=None,
    ),
    Case(
        "number_of_lines_of_code",
        "NumberOfLinesOfCodeFilter",
        ("\n", "a", "\r"),
        (),
        [IN_A_ROW],
        function_name=None,
    ),
    Case(
        "tokenizer_fertility",
        "TokenizerFertilityFilter",
        ("the", " ", "é", "\n"),
        models.WORDS,
        [Sweep("@", assigned_only=True)],
        lambda folder: [{"path_to_tokenizer": models.sentencepiece(folder)}, {}],
        needs=["sentencepiece"],
        slow=True,
        function_name=None,
    ),
    Case(
        "xml_header",
        "XMLHeaderFilter",
        ("<?xml version=", "é", "a" * 43, "<"),
        ("<?xml", "<?XML VERSION=", *(f"{c * n}<?xml version=" for c in "a🍵" for n in (86, 87))),
        [Sweep("<?xml@version=", assigned_only=True)],
        [{}, *({"char_prefix_search_length": n} for n in (0, 13, 14, 15, -1, 10**6))],
        {"char_prefix_search_length": st.integers(-20, 130)},
        function_name=None,
    ),
    Case(
        "alpha",
        "AlphaFilter",
        ("a", "1", "é"),
        ("\u0345", "Ⅷ", "_"),
        [IN_A_ROW],
        function_name=None,
    ),
    Case(
        "html_boilerplate",
        "HTMLBoilerplateFilter",
        ("<p>", "</p>", "a", "<script>", " "),
        _MARKUP,
        [Sweep("@", "<p>@</p>", assigned_only=True)],
        [{"min_lang_content_num_chars": 2}, {}],
        {"min_lang_content_num_chars": st.integers(0, 9)},
        thresholds=["min_lang_content_ratio"],
        needs=["bs4"],
        slow=True,
        suits=re.compile("<[a-z!/]|&#?\\w+;").search,
        function_name=None,
    ),
    Case(
        "per_extension",
        "PerExtensionFilter",
        ("a", "1", "+", "\n"),
        ("é", "Ⅷ", "\u0345", "a" * 100),
        [IN_A_ROW],
        _extensions,
        documents=_at_the_limits,
        function_name=None,
    ),
]

"""Lines that ftfy would pass over thousands of times, against ftfy itself."""

import ftfy
import pytest

from nemo_sklearn import Modifier
from nemo_sklearn.errors import LimitError
from nemo_sklearn.modifiers import UnicodeReformatter

CONFIG = ftfy.TextFixerConfig()
RUN = "&" + "amp;" * 1010


@pytest.mark.parametrize(
    "text",
    [
        f"CafÃ© {RUN}Atilde;&amp;copy; \x1b[1m",
        f"{RUN}lt;\n<b>{RUN}\n{RUN}",
        "a; " * 2000 + "&amp;amp;lt;",
    ],
    ids=["mojibake", "markup", "many semicolons"],
)
def test_skipping_passes_changes_no_text(text):
    assert UnicodeReformatter(CONFIG).modify_document(text) == ftfy.fix_text(text, CONFIG)


def test_a_run_of_escaped_ampersands_may_be_any_length():
    assert UnicodeReformatter().modify_document("a &" + "amp;" * 200_000 + "lt; b") == "a < b"


@pytest.mark.parametrize("line", ["&" + "#38;" * 1100, "\x1b" * 1100 + "[m" * 1100], ids=len)
def test_other_deep_nesting_is_refused_with_its_row(line):
    with pytest.raises(LimitError, match=r"row 1: .* nested over 1000 deep"):
        Modifier([UnicodeReformatter(remove_control_chars=False)]).fit_transform(["fine", line])

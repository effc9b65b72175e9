"""Text with a lone surrogate, such as half of a truncated emoji."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def replace_surrogates(text: str) -> str:
    """`text` with U+FFFD for each surrogate, so that a library that reads UTF-8 takes it."""
    return _SURROGATE.sub("\ufffd", text)

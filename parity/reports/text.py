"""Escape documents, ids and names for a terminal, for XML and for Markdown."""

import re
from dataclasses import fields, is_dataclass
from typing import Any

FORMAT_VERSION = 1


def printable(text: str) -> str:
    """Escape what a terminal would act on, and what XML and UTF-8 cannot hold."""
    return re.sub("[^\n -~]", lambda m: m[0] if m[0].isprintable() else ascii(m[0])[1:-1], text)


def one_line(value: Any) -> str:
    """A user's id or name, which must not start a line of its own."""
    return printable(str(value)).replace("\n", "\\n")


def code(value: Any) -> str:
    """A Markdown code span that is safe inside a table."""
    text = one_line(value).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def block(lines: list[str]) -> list[str]:
    """A Markdown code block. It is indented, because a document could close a fence."""
    return ["", *(f"    {line}" for line in "\n".join(lines).split("\n")), ""]


def fields_of(value: Any) -> dict[str, Any]:
    """A dataclass as a JSON object."""
    if not is_dataclass(value):
        raise TypeError(f"a report holds a {type(value).__name__}")
    return {field.name: getattr(value, field.name) for field in fields(value)}

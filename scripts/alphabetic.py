"""Print native/core/src/alphabetic.rs: what ``[[:alpha:]]`` matches in the installed `regex`."""

import sys
import textwrap
from importlib.metadata import version

import regex


def table() -> str:
    """The source of the table."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    runs = regex.finditer("[[:alpha:]]+", everything)
    ranges = " ".join(f"0x{run.start():X}..0x{run.end():X}," for run in runs)
    body = textwrap.fill(ranges, 100, initial_indent="    ", subsequent_indent="    ")
    return (
        f"//! `[[:alpha:]]` in regex {version('regex')}. Written by scripts/alphabetic.py.\n\n"
        f"#[rustfmt::skip]\npub const RANGES: &[std::ops::Range<u32>] = &[\n{body}\n];\n"
    )


if __name__ == "__main__":
    print(table(), end="")

"""Rewrite the generated parts of the manual's pages on parity.

Usage: python scripts/parity_page.py [REPORT], where REPORT is the Markdown report of a
certification of every release. Without it, the tables of releases stay as they are.
"""

import re
import sys
from pathlib import Path

from parity.divergences import DIVERGENCES, OLD_PARAMETERS, STATED, Divergence
from parity.reference.releases import Release

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "docs/parity.md", ROOT / "docs/parity-releases.md"]


def page(file: Path, report: str | None = None) -> str:
    """One page, brought up to date."""
    workflow = (ROOT / ".github/workflows/parity.yml").read_text(encoding="utf-8")
    parts = {"divergences": _divergences(), "workflow": f"```yaml\n{workflow}```"}
    if report:
        # The causes are in the list of divergences, so the names are enough here.
        causes = re.compile(r"(?:^- Known divergence, [^:]+: .*\n)+", re.MULTILINE)
        parts["releases"] = causes.sub(_names_only, report).strip()
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda m: f"{m[1]}\n{parts[m[2]]}\n\n{m[3]}" if m[2] in parts else m[0],
        file.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )


def _names_only(lines: re.Match[str]) -> str:
    names = re.findall(r"^- Known divergence, ([^:]+):", lines[0], re.MULTILINE)
    return f"- Known divergences: {', '.join(names)}\n"


def _divergences() -> str:
    lines = ["| name | releases | cause | example |", "|---|---|---|---|"]
    for each in DIVERGENCES:
        lines.append(f"| {each.name} | {_releases(each.up_to)} | {each.cause} | {_example(each)} |")
    for old in OLD_PARAMETERS:
        changes = [f"`{p}` is {default or 'absent'}" for p, default in old.defaults.items()]
        kinds = ", ".join(f"`{kind}`" for kind in old.kinds)
        lines.append(
            f"| old parameters | {_releases(old.up_to)} | {', '.join(changes)}. | {kinds} |"
        )
    lines += ["", "These are stated, and not checked by a certification:", ""]
    return "\n".join([*lines, *(f"- {statement}" for statement in STATED)])


def _releases(up_to: Release | None) -> str:
    return f"up to {up_to[0]}.{up_to[1]}" if up_to else "all"


def _example(divergence: Divergence) -> str:
    if not (example := divergence.example):
        return ""
    text = f"`{example.text!r}`" if isinstance(example.text, str) else "the first such code point"
    params = "".join(f", `{name}={value!r}`" for name, value in example.params.items())
    return f"`{example.case}` on {text}{params}"


if __name__ == "__main__":
    report = Path(sys.argv[1]).read_text(encoding="utf-8") if sys.argv[1:] else None
    for file in PAGES:
        file.write_text(page(file, report), encoding="utf-8")

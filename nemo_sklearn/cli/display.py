"""The table that the command prints at the end."""

import time
from collections.abc import Mapping
from typing import Any

from nemo_sklearn.corpus.monitor import Monitor


def closing_table(summary: Mapping[str, Any], monitor: Monitor, output: str | None) -> str:
    """What each filter rejected, each modifier changed and each route took."""
    changed = summary["changed_by"] or {}
    routes = {name: each["documents"] for name, each in summary["routes"].items()}
    rows = [
        ("documents", summary["documents"]),
        ("kept", summary["kept"]),
        ("rejected", summary["rejected"]),
        *((f"  {name}", count) for name, count in summary["rejected_by"].items()),
        ("invalid", summary["invalid"]),
        *((f"changed by {name}", count) for name, count in changed.items() if count),
        *((f"on route {name}", count) for name, count in routes.items() if count),
    ]
    total = summary["documents"]
    width, digits = max(len(name) for name, _ in rows), len(f"{total:,}")
    lines = [
        f"{name:{width}}  {count:{digits},}  {count / max(total, 1):6.1%}" for name, count in rows
    ]
    if troubled := len({problem["file"] for problem in summary["problems"]}):
        lines.append(f"Not read in full: {troubled:,} of {summary['files']:,} files.")
    if "shard" in summary:
        lines.append("These are the counts of shard {}/{}.".format(*summary["shard"]))
    seconds = time.monotonic() - monitor.began
    written = "Nothing was written." if output is None else f"The output is in {output}"
    lines.append(f"Read {monitor.bytes_read / 1e6:,.1f} MB of files in {seconds:,.2f} s. {written}")
    return "\n".join(lines)

"""The summary of a job."""

from collections.abc import Mapping
from typing import Any

from nemo_sklearn import __version__
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.plan.run import Plan


def summarize(
    tallies: Mapping[Source, Tally], plan: Plan, hash_seed: int, skipped: Mapping[str, str]
) -> dict[str, Any]:
    """The summary as JSON data. It holds no times, so a resumed run's equals an unbroken run's."""
    total = Tally.total(tallies.values())
    of_text = {
        "text_bytes_read": total.text_bytes_read,
        "text_bytes_kept": total.text_bytes_kept,
        "changed_by": {name: total.changed_by[name] for name in plan.modifiers},
    }
    return {
        "format_version": 1,
        "version": __version__,
        "documents": total.documents,
        "kept": total.kept,
        "rejected": total.rejected,
        "invalid": total.invalid,
        "hash_seed": hash_seed,
        "rejected_by": {name: count for name in plan.reasons if (count := total.rejected_by[name])},
        **(of_text if total.counts_text else dict.fromkeys(of_text)),
        "routes": {
            name: {"documents": total.routed[name], "kept": total.routed_kept[name]}
            for name in plan.routes
        },
        "files": len(tallies),
        "problems": [
            {"file": str(source.location), "line": line, "problem": problem}
            for source, tally in tallies.items()
            for line, problem in tally.problems()
        ],
        "skipped": [{"file": file, "reason": why} for file, why in skipped.items()],
    }

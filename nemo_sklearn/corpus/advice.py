"""Notices when NeMo's cascades reject nearly all the text in a script that they cannot handle."""

from typing import TYPE_CHECKING, Final

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.batch import KEPT
from nemo_sklearn.plan.run import Plan

if TYPE_CHECKING:
    from nemo_sklearn.language.script_tally import ScriptTally

_GLANCED_AT: Final = 16


def script_tally(plan: Plan, texts: Texts, rejected_by: NDArray[np.int32]) -> "ScriptTally | None":
    """The scripts of a batch, or `None` if a glance at its rejects finds only mostly ASCII text.

    So a corpus in the Latin script pays neither for the count nor for the import.
    """
    rejected = np.flatnonzero(rejected_by != KEPT)
    for row in rejected[:: len(rejected) // _GLANCED_AT + 1].tolist():
        start = (texts[row] or "")[:200]
        if 2 * len(start.encode("ascii", "ignore")) < len(start):
            from nemo_sklearn.language.script_tally import ScriptTally

            return ScriptTally.of(plan, texts, rejected_by)
    return None

"""NeMo's own object for one of our heuristic filters."""

from nemo_curator.stages.text.filters import heuristic
from nemo_curator.stages.text.filters.heuristic import repetition


def nemo_twin(ours):
    name = type(ours).__name__
    return getattr(repetition if name.startswith("Repeat") else heuristic, name)(
        **ours.get_params()
    )

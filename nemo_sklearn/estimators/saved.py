"""What a saved estimator holds."""

from typing import Any, Final

from sklearn.base import BaseEstimator

FORMAT_VERSION: Final = 2


class SavedEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose pickled state says which format it is in."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("format_version")) > FORMAT_VERSION:
            raise ValueError(
                f"this {type(self).__name__} was saved in format {version}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade nemo-sklearn."
            )
        super().__setstate__(self._from_format_1(state) if version == 1 else state)

    def _from_format_1(self, state: dict[str, Any]) -> dict[str, Any]:
        """The state that gives the results which `state` gave in format 1."""
        return state

"""The base of a step that sends each row to one of several lists of steps."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import Columns, DocumentFilter
from nemo_sklearn.text.hash_order import process_key
from nemo_sklearn.text.operators import Settings, derived

if TYPE_CHECKING:
    from nemo_sklearn.plan.run import Plan

OTHERS: Final = "*"
"""The key of the route for the documents that no other route takes."""
NO_ROUTE: Final = -1

_REJECTED: Final = ": rejected by "


class Routing(NamedTuple):
    """Where the rows of a batch go."""

    routes: NDArray[np.integer[Any]]
    """For each row, the position of its route in `Router.routes`, or `NO_ROUTE`."""
    columns: Callable[[], Columns]
    """Computes the values of `Router.columns`. Those of null rows are ignored."""


class Router(DocumentFilter):
    """A step that sends each document to one of several lists of steps.

    A document with no route is rejected under the router's name. The steps of a route are named
    ``router.route.step``, and the route ``"*"`` is named ``other``.
    """

    routes: Mapping[str, Any]
    """For each route, anything that a `FilterSelector` takes."""

    @property
    def columns(self) -> Mapping[str, type]:
        """The type of each column, by its suffix. ``""`` is what the document was routed by."""
        return {"": str}

    @abstractmethod
    def route_batch(self, texts: Texts, settings: Settings) -> Routing:
        """Choose a route for each row."""

    def score_document(self, text: str) -> str:
        """What the document is routed by and, if it is rejected, the reason.

        With `keep_document`, this lets a router run in NeMo's own ``ScoreFilter``.
        """
        texts = Texts([text])
        [label] = self.route_batch(texts, Settings()).columns()[""]
        [reason] = self._plan.select(texts).rejected_by
        return str(label) if reason < 0 else f"{label}{_REJECTED}{self._plan.reasons[reason]}"

    def keep_document(self, score: Any) -> bool:
        return _REJECTED not in score

    @derived
    def _plan(self) -> "Plan":
        # Presets hold routers, so the modules that run them cannot be imported with this one.
        from nemo_sklearn.pipelines import steps_of
        from nemo_sklearn.plan.run import Plan

        plan = Plan(steps_of(self), process_key())
        if plan.modified:
            raise ValueError(
                f"the routes of {self.name} change text, which NeMo's ScoreFilter cannot do. "
                "Use the stage nemo_sklearn.nemo.RoutingStage."
            )
        return plan


def route_name(key: str) -> str:
    """The name of a route in reasons and nested parameters."""
    return "other" if key == OTHERS else key

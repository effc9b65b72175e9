"""The step that routes each document by the script that it is written in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts, scripts
from nemo_sklearn.plan.routes import NO_ROUTE, OTHERS, Router, Routing
from nemo_sklearn.text.operators import Settings, derived

_GROUPS: Final = {
    "indic": "devanagari bengali gurmukhi gujarati oriya tamil telugu kannada malayalam sinhala",
    "southeast_asian": "thai lao khmer myanmar",
}
_GROUP_OF: Final = {script: group for group, names in _GROUPS.items() for script in names.split()}
_KEYS: Final = [*(name for name in scripts.NAMES if name != "other"), "indic", OTHERS]
_NAMES: Final = np.array(scripts.NAMES, dtype=object)


@dataclass
class ByScript(Router):
    """Send each document to the steps for its main script. It needs no model.

    The main script is the one with the most letters, where a Latin letter counts once, a Chinese,
    Japanese or Korean character three times, and any other letter twice. A document with no
    letters counts as Latin. A document with no route is rejected as ``script``.

    Parameters
    ----------
    routes : dict
        For each script, anything that a `FilterSelector` takes. The keys are ``latin``,
        ``cyrillic``, ``greek``, ``armenian``, ``georgian``, ``hebrew``, ``arabic``, ``ethiopic``,
        ``tibetan``, ``han`` (Chinese), ``kana`` (Japanese), ``hangul`` (Korean); ``indic``, or
        one of ``devanagari``, ``bengali``, ``gurmukhi``, ``gujarati``, ``oriya``, ``tamil``,
        ``telugu``, ``kannada``, ``malayalam`` and ``sinhala``; ``southeast_asian``, or one of
        ``thai``, ``lao``, ``khmer`` and ``myanmar``; and ``"*"`` for all others.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> asian = FilterSelector([ByScript({"han": [], "kana": []})])
    >>> asian.fit_transform(["green tea", "绿茶", "iPhoneで撮る"])
    ['绿茶', 'iPhoneで撮る']
    """

    routes: Mapping[str, Any]

    name = "script"

    def check(self) -> None:
        super().check()
        if unknown := [key for key in self.routes if key not in _KEYS]:
            raise ValueError(
                f"{unknown[0]!r} is not a script. The keys of routes are {', '.join(_KEYS)}."
            )

    def route_batch(self, texts: Texts, settings: Settings) -> Routing:
        found = scripts.main_scripts(texts, settings.threads)
        return Routing(self._route_of[found], lambda: {"": _NAMES[found]})

    @derived
    def _route_of(self) -> NDArray[np.intp]:
        """For each script, the index of its own route, else of its group's, else of ``"*"``."""
        positions = {key: position for position, key in enumerate(self.routes)}
        choices = ((name, _GROUP_OF.get(name), OTHERS) for name in scripts.NAMES)
        return np.array(
            [next((positions[k] for k in keys if k in positions), NO_ROUTE) for keys in choices]
        )

"""The step that gives each language its own filters."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nemo_sklearn._native import Texts, scripts
from nemo_sklearn.filters.fasttext import WithModel
from nemo_sklearn.language.download import downloaded_model
from nemo_sklearn.plan.routes import NO_ROUTE, OTHERS, Router, Routing
from nemo_sklearn.text.operators import Settings


@dataclass
class ByLanguage(WithModel, Router):
    """Send each document to the steps for its language, as fastText identifies it.

    A document with no route is rejected as ``language``. With scores, the fields ``language`` and
    ``language_probability`` are added.

    Parameters
    ----------
    routes : dict
        From a fastText language code to anything that a `FilterSelector` takes. ``"*"`` stands for
        all other languages. With a model whose labels name a script, ``"eng"`` also takes
        ``eng_Latn``.
    model_path : str or path-like, optional
        By default, the model that `download_fasttext_lid_model` has fetched.

    Examples
    --------
    >>> from nemo_sklearn import FilterSelector
    >>> from nemo_sklearn.filters import WordCountFilter
    >>> step = ByLanguage({"en": WordCountFilter(min_words=9), "de": []}, "lid.176.ftz")
    >>> texts = ["This one is too short.", "Das ist ein deutscher Satz.", "Ceci est une phrase."]
    >>> FilterSelector(step).reasons(texts).tolist()
    ['language.en.word_count', None, 'language']
    """

    routes: Mapping[str, Any]
    model_path: str | os.PathLike[str] | None = None

    name = "language"

    @property
    def columns(self) -> Mapping[str, type]:
        return {"": str, "probability": float}

    def model_file(self) -> Path:
        return downloaded_model() if self.model_path is None else super().model_file()

    def check(self) -> None:
        super().check()
        languages = self.model.languages
        known = {form for language in languages for form in _forms(language)}
        for code in self.routes.keys() - {OTHERS}:
            if code.casefold() not in known:
                raise self._unknown("routes", languages, code)

    def route_batch(self, texts: Texts, settings: Settings) -> Routing:
        # fastText does not recognise text in capitals.
        folded = scripts.folded(texts, settings.threads)
        probabilities, languages = self.model.language_batch(folded, settings)
        found = languages.tolist()
        route_of = {language: self._route(language) for language in set(found)}
        routes = np.fromiter(map(route_of.__getitem__, found), np.intp, len(found))
        return Routing(routes, lambda: {"": languages, "probability": probabilities})

    def _route(self, language: str | None) -> int:
        positions = {code.casefold(): position for position, code in enumerate(self.routes)}
        codes = [*(_forms(language) if language else ()), OTHERS]
        return next((positions[code] for code in codes if code in positions), NO_ROUTE)


def _forms(language: str) -> tuple[str, str]:
    """The codes that stand for one of a model's labels, the more exact first."""
    return language.casefold(), language.casefold().partition("_")[0]

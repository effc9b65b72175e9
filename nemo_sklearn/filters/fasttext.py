"""Filters that run a fastText model."""

import ast
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn._native import Texts
from nemo_sklearn._native.fasttext import uniform_draws
from nemo_sklearn.fasttext import Model, Task
from nemo_sklearn.filters.base import BatchFilter, Judgement
from nemo_sklearn.filters.rules import Between, Thresholds, check_min_probability
from nemo_sklearn.text.containers import read_texts
from nemo_sklearn.text.operators import Operator, Settings, copy_whole, derived

_Decisions = Callable[[NDArray[np.float64]], NDArray[np.bool_]]


class WithModel(Operator):
    """A step that loads a fastText model when it first needs it.

    If it is pickled after that, it records the model's checksum and accepts only that model.
    """

    model_path: str | os.PathLike[str] | None
    _loaded: tuple[object, Model] | None = None
    """The path and its model. Unlike a `derived` value, it survives a change of threshold."""
    _saved_with: tuple[str, str] | None = None
    """The path and checksum, if the filter was unpickled."""

    def model_file(self) -> Path:
        """The path of the model file."""
        if self.model_path is None:
            raise ValueError("Must provide a valid path to a FastText model as model_path")
        return Path(self.model_path)

    @property
    def model(self) -> Model:
        """The loaded model."""
        if self._loaded and self._loaded[0] == self.model_path:
            return self._loaded[1]
        self.model_check_or_download()
        model = Model(self.model_file())
        if self._saved_with and self._saved_with[0] == str(self.model_path):
            model.require_sha256(self._saved_with[1])
        # Loading does not change a parameter, so it bypasses `__setattr__`.
        vars(self)["_loaded"] = (self.model_path, model)
        return model

    def model_check_or_download(self) -> None:
        """Raise if the model's file is missing. Nothing is downloaded, as in NeMo."""
        if not (file := self.model_file()).exists():
            raise FileNotFoundError(
                f"Model file {file} not found. Set model_path to a fastText model; "
                "nemo_sklearn.language.download_fasttext_lid_model() fetches one for languages."
            )

    def load_model(self) -> None:
        """Load the model now, or again if its file has changed."""
        if not self.model.is_current():
            del self._loaded
            WithModel.load_model(self)

    def check(self) -> None:
        super().check()
        WithModel.load_model(self)  # without what a subclass prepares for a run

    def _unknown(self, parameter: str, known: Sequence[str], value: Any = None) -> ValueError:
        value = getattr(self, parameter) if value is None else value
        if value is False:
            return ValueError(f'{parameter} is False. In YAML, Norwegian is "no", with quotes.')
        prefixed = f"__label__{value}"
        close = [prefixed] if prefixed in known else get_close_matches(str(value).lower(), known, 1)
        return ValueError(
            f"{parameter}={value!r} is not a label of {self.model_file()}"
            + (f"; did you mean {close[0]!r}? " if close else ". ")
            + f"It has {', '.join(sorted(known)[:200])}{', ...' * (len(known) > 200)}"
        )

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if loaded := state.pop("_loaded", None):
            state["_saved_with"] = (str(loaded[0]), loaded[1].sha256)
        return state

    __deepcopy__ = copy_whole  # a clone is free to use a model that was trained again


class ModelFilter(WithModel, BatchFilter):
    """A filter that runs a fastText model."""


@dataclass
class FastTextLangId(ModelFilter, nemo="filters.fasttext"):
    """The probability of a document's most probable language.

    ``lang="eng"`` matches ``eng`` in any script, ``lang="eng_Latn"`` in that one; case does not
    matter. `score_document` gives NeMo's string. As a feature the score is the probability, and
    `languages` gives the language.

    Examples
    --------
    >>> german = FastTextLangId("lid.176.ftz", lang="de")
    >>> german.keep_document(german.score_document("Das ist ein deutscher Satz."))
    True
    >>> german.languages(["Das ist ein deutscher Satz.", None, "Ceci est une phrase."])
    ['de', None, 'fr']
    """

    model_path: str | os.PathLike[str] | None = None
    min_langid_score: float = 0.3
    lang: str | None = None

    name = "fasttext_lang_id"
    score_type = str
    nemo_attributes: ClassVar[dict[str, str]] = {"lang": "_lang_code"}
    thresholds = Thresholds(low="min_langid_score")

    def __post_init__(self) -> None:
        self.model_file()  # NeMo refuses a missing path at once

    def check(self) -> None:
        super().check()
        if not isinstance(self.lang, str | None) or not self._wanted():
            raise self._unknown("lang", self.model.languages)

    def score_document(self, text: str) -> str:
        return str(list(self.model.language(text)))

    def keep_document(self, score: Any) -> bool:
        if not isinstance(score, str):
            raise TypeError(f"score must be a string from score_document, not {score!r}")
        try:
            probability, language = score.strip().removeprefix("[").removesuffix("]").split(",", 1)
            return self._matches(_unquoted(language)) & (
                float(probability) >= self.min_langid_score
            )
        except (ValueError, SyntaxError):
            raise ValueError(f"expected a score such as \"[0.9, 'en']\", not {score!r}") from None

    def languages(self, X: Any, *, threads: int | None = None) -> list[str | None]:
        """The most probable language of each document of a column; `None` for a null."""
        return list(self.model.language_batch(read_texts(X), Settings(threads=threads))[1])

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        return self.model.language_batch(texts, settings)[0]

    def judge_batch(self, texts: Texts, settings: Settings) -> Judgement:
        scores, languages = self.model.language_batch(texts, settings)
        keeps = self._rule.keeps(scores)
        if self.lang:
            keeps &= np.fromiter(map(self._wanted().__contains__, languages), bool, len(texts))
        return Judgement(
            scores, keeps, lambda: {"": np.array(as_nemo_strings(scores, languages), dtype=object)}
        )

    def _matches(self, language: str) -> bool:
        if not self.lang:
            return True
        language = language.casefold()
        return self.lang.casefold() in (language, language.partition("_")[0])

    def _wanted(self) -> set[str]:
        return set(filter(self._matches, self.model.languages))


class LabelFilter(ModelFilter):
    """A filter on one label's score. If it keeps a document, it would at any higher score too."""

    label: str
    _task: ClassVar[Task]

    def check(self) -> None:
        super().check()
        if self.label not in self.model.labels:
            raise self._unknown("label", self.model.labels)

    def load_model(self) -> None:
        super().load_model()
        _ = self.model.bounds

    def judge_batch(self, texts: Texts, settings: Settings) -> Judgement:
        keeps = self._decisions(texts, settings)
        if settings.exact:
            scores = self.score_batch(texts, settings)
        else:
            scores, high = self.model.bound_batch(texts, self._task, self.label, settings)
            unsettled = np.isnan(scores) | (keeps(scores) != keeps(high))
            scores[unsettled] = self.score_batch(texts.only(unsettled), settings)[unsettled]
        return Judgement(scores, keeps(scores))

    def _decisions(self, texts: Texts, settings: Settings) -> _Decisions:
        """The function that decides which of these documents to keep, given their scores."""
        return self._rule.keeps


@dataclass
class FastTextProbabilityFilter(LabelFilter):
    """The probability of one label of a fastText model.

    The score is what fastText's ``predict(text, k=-1)`` gives for `label`, whether or not that is
    the most probable one. Line feeds are read as spaces. DCLM filters by such a threshold.

    Parameters
    ----------
    model_path : path
    label : str
        With its prefix, as in ``"__label__hq"``.
    min_probability : float, default=0.5

    Examples
    --------
    >>> english = FastTextProbabilityFilter("lid.176.ftz", "__label__en", min_probability=0.65)
    >>> english.keep_document(english.score_document("This is an English sentence."))
    True
    >>> english.score_document("Das ist ein deutscher Satz.") < 0.01
    True
    """

    model_path: str | os.PathLike[str]
    label: str
    min_probability: float = 0.5

    name = "fasttext_probability"
    thresholds = Thresholds(low="min_probability")
    _task = "probability"

    def check(self) -> None:
        super().check()
        check_min_probability(self.min_probability)

    def score_document(self, text: str) -> float:
        return self.model.probability(text, self.label)

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        return self.model.probability_batch(texts, self.label, settings)


@dataclass
class FastTextQualityFilter(LabelFilter, nemo="filters.fasttext"):
    """The probability that a document has the model's `label`.

    A document is kept if a draw from a Pareto distribution of shape `alpha` exceeds ``1 - score``.
    `keep_document` draws the sequence that NeMo draws for `seed`, from a generator of its own.
    The estimators and the command derive each draw from `seed` and the text, so that batching,
    order and the number of workers change nothing.

    Examples
    --------
    >>> english = FastTextQualityFilter("lid.176.ftz", label="__label__en")
    >>> english.score_document("This is an English sentence.") > 0.9
    True
    """

    model_path: str | os.PathLike[str] | None = None
    label: str = "__label__hq"
    alpha: float = 3
    seed: int = 42

    name = "fasttext_quality"
    decides_by_score = False  # the draw comes from the text
    _task = "quality"

    def __post_init__(self) -> None:
        self.model_file()  # NeMo refuses a missing path at once

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        # NeMo's object hands its seed to NumPy, and keeps `None`.
        return super().from_nemo(theirs, **{"seed": cls.seed} | known)

    def rule(self) -> Between:
        return Between()  # no score is too low for a lucky draw

    def check(self) -> None:
        super().check()
        if not isinstance(self.alpha, Real) or not self.alpha > 0:
            raise ValueError(f"alpha must be a number above 0, not {self.alpha!r}")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise ValueError(f"seed must be an integer from 0 to 2**32 - 1, not {self.seed!r}")

    def score_document(self, text: str) -> float:
        return self.model.quality(text, self.label)

    def keep_document(self, score: Any) -> bool:
        return bool(self._generator.pareto(self.alpha) > 1 - score)

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        return self.model.quality_batch(texts, self.label, settings)

    def _decisions(self, texts: Texts, settings: Settings) -> _Decisions:
        draws = uniform_draws(texts, self.seed, settings.threads)
        # The chance that a Pareto draw exceeds x is (1 + x) ** -alpha.
        return lambda scores: draws < np.maximum(2 - scores, 1) ** -float(self.alpha)

    @derived
    def _generator(self) -> "np.random.RandomState":
        return np.random.RandomState(self.seed)


def as_nemo_strings(scores: Any, languages: Iterable[str]) -> list[str]:
    """``str([score, language])`` for each pair."""
    floats = np.asarray(scores, dtype=np.float64).tolist()
    return [f"[{score!r}, {lang!r}]" for score, lang in zip(floats, languages, strict=True)]


@lru_cache(maxsize=4096)
def _unquoted(literal: str) -> str:
    if not isinstance(text := ast.literal_eval(literal), str):
        raise ValueError(literal)
    return text

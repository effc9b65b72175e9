"""Base classes for a user's own filters, for batch filters and for native filters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from math import inf, isnan
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nemo_sklearn import _native
from nemo_sklearn._native import Kernel, Splitter, Texts
from nemo_sklearn.filters.rules import Between, Thresholds
from nemo_sklearn.text.hash_order import process_key, set_order
from nemo_sklearn.text.operators import Operator, Settings, derived, runs_stock
from nemo_sklearn.text.splitters import check_lang, splitter

Columns: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays of numbers, or of strings as objects, by the suffix of their name."""


class Judgement(NamedTuple):
    """A filter's results for a batch. Every array has one item per row."""

    scores: NDArray[np.float64]
    """The number that the thresholds apply to. A row with NaN has no score, and is rejected."""
    keeps: NDArray[np.bool_]
    columns: Callable[[], Columns] = dict
    """Computes `BatchFilter.columns`, and under ``""`` the score to store if it is no number."""


class DocumentFilter(Operator, ABC):
    """The base class for your own filters, as in NeMo.

    Examples
    --------
    >>> class QuestionFilter(DocumentFilter):
    ...     def score_document(self, text):
    ...         return text.count("?")
    ...
    ...     def keep_document(self, score):
    ...         return score < 3
    >>> QuestionFilter().name
    'question'
    """

    _nemo_base = ("nemo_curator.stages.text.filters.doc_filter", "DocumentFilter")
    # NeMo's base has these, always empty, and filters modelled on NeMo's own look at them.
    sentences = paragraphs = ngrams = _sentences = _paragraphs = _ngrams = None

    @abstractmethod
    def score_document(self, text: str) -> Any:
        """The score of one document."""

    @abstractmethod
    def keep_document(self, score: Any) -> bool:
        """Whether a document with this score is kept."""


class BatchFilter(DocumentFilter):
    """A filter that scores a whole batch at once, and applies a threshold rule to the scores."""

    reads_text: ClassVar[bool] = True
    """If false, the value of the field is the score."""
    decides_by_score: ClassVar[bool] = True
    """Whether a stored score is enough for the decision, as NeMo's ``Filter`` stage needs."""
    thresholds: ClassVar[Thresholds] = Thresholds()
    """The parameters that `rule` reads, and that `tune_thresholds` may move."""

    @property
    def score_type(self) -> type:
        """The type of what `score_document` gives."""
        return float

    @property
    def columns(self) -> Mapping[str, type]:
        """The type of each column that the filter gives beside its score, by a suffix.

        The column ``"code"`` of a step named ``language`` becomes the field ``language_code``.
        """
        return {}

    def rule(self) -> Between:
        """The scores to keep."""
        low, high = self.thresholds
        return Between(getattr(self, low) if low else -inf, getattr(self, high) if high else inf)

    @abstractmethod
    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        """One score per row: NaN for a null and, unless strict, where NeMo fails on blanks."""

    def judge_batch(self, texts: Texts, settings: Settings) -> Judgement:
        """The scores, the decisions and any further columns."""
        scores = self.score_batch(texts, settings)
        return Judgement(scores, self._rule.keeps(scores))

    def keep_document(self, score: Any) -> bool:
        return bool(self._rule.keeps(score))

    def check(self) -> None:
        for threshold in (self._rule.low, self._rule.high):
            if not isinstance(threshold, (float, int, Real)) or isnan(threshold):
                raise ValueError(f"a threshold of {self!r} is {threshold!r}, not a number")
        # A subclass written for NeMo may set a private attribute that nothing here would read.
        params = getattr(self, "__dataclass_fields__", ())
        if others := vars(self).keys() - {*params, "_rule"}:
            for param in params:
                for place in others.intersection(self._nemo_places(param)):
                    self._refuse_unread(place, param)

    def _refuse_unread(self, place: str, param: str) -> None:
        is_unread = runs_stock(self, "score_document") and runs_stock(self, "keep_document")
        if is_unread and vars(self)[place] != getattr(self, param):
            raise ValueError(
                f"{type(self).__name__} sets NeMo's private {place}, which has no effect here. "
                f"Set {param}."
            )

    @classmethod
    def _nemo_places(cls, param: str) -> list[str]:
        # Most of NeMo's filters with a single threshold store it under this name.
        is_threshold = param.startswith(("min_", "max_"))
        return super()._nemo_places(param) + ["_cutoff"] * is_threshold

    @derived
    def _rule(self) -> Between:
        return self.rule()


class NativeFilter(BatchFilter):
    """A filter whose score is a native kernel. Adjacent ones in a plan share one pass."""

    @abstractmethod
    def kernel(self) -> Kernel:
        """The native kernel that computes the score."""

    @property
    def score_type(self) -> type:
        return int if self.kernel().counts else float

    def score_document(self, text: str) -> Any:
        return self._score_one(text)

    def score_batch(self, texts: Texts, settings: Settings) -> NDArray[np.float64]:
        plan = _native.Plan([self.kernel()], set_order(settings.hash_key), settings.strict)
        return plan.scores(texts, settings.threads)[:, 0]

    def plan_beside_nemo(self) -> _native.Plan:
        """A plan of this filter alone, with the ties and errors that NeMo has in this process."""
        return _native.Plan([self.kernel()], set_order(process_key()), strict=True)

    @derived
    def _score_one(self) -> Callable[[str], float]:
        return self.plan_beside_nemo().score_one


class WordFilter(NativeFilter):
    """A native filter that reads words, split as its `lang` says."""

    lang: str

    def splitter(self) -> Splitter:
        """The word splitter for this filter's language."""
        return splitter(self.lang)

    def check(self) -> None:
        super().check()
        check_lang(self.lang)

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        # NeMo keeps the splitter, not the code that chose it.
        langs = {"jieba_splitter": "zh", "mecab_splitter": "ja", "default_splitter": "en"}
        return super().from_nemo(theirs, lang=langs[theirs._word_splitter.__name__], **known)

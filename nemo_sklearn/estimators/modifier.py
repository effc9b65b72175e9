"""Documents to changed documents."""

from collections.abc import Sequence
from typing import Any

from nemo_sklearn.estimators.base import SameContainerMixin, StepEstimator
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.containers import read_texts, write_texts


class Modifier(SameContainerMixin, StepEstimator):
    """Change documents with one modifier after another, as NeMo's ``Modify`` does.

    It learns nothing, so `transform` also works without `fit`.

    Parameters
    ----------
    modifiers : modifier, list or path
        A modifier, a list of modifiers and ``(name, modifier)`` pairs, or a NeMo pipeline file that
        has only modifiers.
    text_column : str or int, optional
        The column to change when `X` is a table; by default its only column of text.
    threads : int, optional
        The most threads to use; by default every core, or ``OMP_NUM_THREADS`` if that is fewer.

    Attributes
    ----------
    steps_ : list of Step
        The named steps that `modifiers` stood for at `fit`.

    Examples
    --------
    >>> from nemo_sklearn.modifiers import DocumentModifier
    >>> class Shouter(DocumentModifier):
    ...     def modify_document(self, text):
    ...         return text.upper()
    >>> Modifier([Shouter()]).fit_transform(["hello", None])
    ['HELLO', None]
    """

    _steps_param = "modifiers"

    def __init__(
        self, modifiers: Any, *, text_column: str | int | None = None, threads: int | None = None
    ) -> None:
        self.modifiers = modifiers
        self.text_column = text_column
        self.threads = threads

    def transform(self, X: Any) -> Any:
        """A copy of `X`, in its own container, with the text changed. Nulls pass through."""
        plan = self._plan()
        # On short rows, keeping track of a batch takes longer than NeMo's whole job.
        only = plan.lone_modifier if type(X) is list else None
        if only is not None and (changed := only.edit().direct(X, True)) is not None:
            return changed
        texts = plan.modify(read_texts(X, self._column_in(X)))
        return write_texts(X, texts, self._column_in(X))

    def _build_plan(self, steps: Sequence[Step]) -> Plan:
        if filters := [step.name for step in steps if step.is_filter]:
            raise ValueError(
                f"{filters[0]} is a filter, and Modifier never drops a row. FilterSelector takes "
                "filters and modifiers together."
            )
        return Plan(steps, threads=self.threads)

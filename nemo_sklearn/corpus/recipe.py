"""A job's steps, ready to run in this process or to be sent to another."""

import copy
import pickle
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Final

from nemo_sklearn.corpus.failures import NO_MEMORY, describe_step_error
from nemo_sklearn.corpus.identity import is_built_in, step_digest
from nemo_sklearn.corpus.pieces import Piece, StepError, Verdict, join, split
from nemo_sklearn.corpus.privacy import Cleaner
from nemo_sklearn.errors import LimitError
from nemo_sklearn.filters.base import BatchFilter
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.plan.batch import Fields
from nemo_sklearn.plan.layout import flattened, lay_out
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.hash_order import hash_key

_SPACY_PIECE_BYTES: Final = 16 << 10
_MODEL_PIECE_BYTES: Final = 256 << 10

# A user's code may change its own globals as it runs, as a cache or a counter does. That makes no
# new job, so this maps a step's digest after a run to the digest that the run had.
_DIGESTS_BEFORE: Final[dict[str, str]] = {}


class Recipe:
    """The steps of a job as one `Plan`. Threads may share it, and it pickles."""

    def __init__(
        self,
        steps: Sequence[Step],
        hash_seed: int,
        *,
        score_rejected: bool,
        has_rejects: bool,
        identify: bool = True,
    ) -> None:
        self.hash_seed = hash_seed
        self._options = {"score_rejected": score_rejected, "has_rejects": has_rejects}
        # These stay as the user gave them: no model is loaded into them, so they still pickle.
        self._steps = [step for step in steps if not step.is_dropped]
        self._packed: list[bytes] | None = None
        digests = {step.name: step_digest(step) for step in self._steps if identify}
        self.digests = {name: _DIGESTS_BEFORE.get(each, each) for name, each in digests.items()}
        """A digest of each step, by its name. A worker's recipe has none."""
        places = flattened(lay_out(self._steps))
        slow = [place.step.operator for place in places if _holds_gil(place.step)]
        self.loads_spacy = any(isinstance(operator, PiiModifier) for operator in slow)
        self.has_own_steps = any(map(_is_users, self._steps))
        self.holds_gil = bool(slow)
        self.piece_bytes = min(filter(None, map(_piece_bytes, slow)), default=None)
        """A model's rounding may depend on its batch. A recipe with one is always run on pieces of
        this size, so that the output does not depend on the number of workers."""

    @cached_property
    def plan(self) -> Plan:
        """The first use checks the steps and loads their models."""
        running = [_working_copy(step) for step in self._steps]
        key, score_rejected = hash_key(self.hash_seed), self._options["score_rejected"]
        # The job's own threads take one chunk each.
        return Plan(running, key, threads=1, score_rejected=score_rejected)

    @property
    def is_private(self) -> bool:
        """Whether the recipe removes personal data, so that no other output may show any."""
        return bool(self._cleaner)

    @cached_property
    def _cleaner(self) -> Cleaner:
        return Cleaner(self.plan)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self.packed(), self.hash_seed, self._options)

    def packed(self) -> list[bytes]:
        """The steps for a worker. If one cannot be sent, `pickle.PicklingError` names it."""
        from nemo_sklearn.corpus.packing import pack  # loads cloudpickle

        if self._packed is None:
            self._packed = pack(self._steps)
        return self._packed

    def keep_digests(self) -> None:
        """Let the steps keep their digests, whatever they have changed as they ran."""
        for step in filter(_is_users, self._steps):
            _DIGESTS_BEFORE[step_digest(step)] = self.digests[step.name]

    def judge(self, records: Fields) -> Verdict:
        """Run the steps here. Any error of theirs is raised as `StepError`."""
        if (size := self.piece_bytes) is None:
            return self._judge(records, 0)
        pieces = split(records, self.plan, lambda: size)
        return join(records, [self.judge_piece(piece) for piece in pieces])

    def judge_piece(self, piece: Piece) -> Verdict:
        return self._judge(piece, piece.first).portable()

    def _judge(self, records: Fields, first_row: int) -> Verdict:
        faults: dict[int, str] = {}
        try:
            outcome = self.plan.run(records, faults)
            cleaned: tuple[dict[str, Any], dict[str, Any]] = {}, {}
            if self.is_private and self._options["has_rejects"]:
                cleaned = self._cleaner.clean(records, outcome.added, ~outcome.kept)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # also a panic in native code, or a filter's `sys.exit`
            row = vars(error).get("row")
            place = first_row + row if isinstance(row, int) else None
            failure = StepError(describe_step_error(error, self.is_private), place, _fault(error))
            raise failure from (None if self.is_private else error)
        return Verdict(
            outcome.rejected_by,
            outcome.added,
            outcome.modified,
            outcome.routed,
            outcome.changed,
            {first_row + row: fault for row, fault in faults.items()},
            rejects_modified=cleaned[0],
            rejects_added=cleaned[1],
        )


def _fault(error: BaseException) -> str | None:
    if isinstance(error, LimitError):
        return re.sub(r"^row \d+: ", "", str(error))
    return NO_MEMORY if isinstance(error, MemoryError) else None


def _unpacked(packed: list[bytes], hash_seed: int, options: dict[str, bool]) -> Recipe:
    recipe = Recipe([pickle.loads(step) for step in packed], hash_seed, identify=False, **options)
    _ = recipe.plan
    return recipe


def _is_users(step: Step) -> bool:
    """Whether the step, or one on its routes, is a user's own."""
    return not all(is_built_in(place.step.operator) for place in flattened(lay_out([step])))


def _working_copy(step: Step) -> Step:
    if _is_users(step):
        with suppress(Exception):  # such as one that holds a lock or a connection
            return replace(step, operator=copy.deepcopy(step.operator))
    return step


def _holds_gil(step: Step) -> bool:
    if not is_built_in(step.operator):
        return True
    # Judging a stored score runs none of a filter's slow code.
    return step.stage != "Filter" and getattr(step.operator, "holds_gil", False)


def _piece_bytes(operator: object) -> int | None:
    if isinstance(operator, PiiModifier):
        return _SPACY_PIECE_BYTES
    has_model = hasattr(operator, "classifier") or hasattr(operator, "regressor")
    takes_batches = isinstance(operator, BatchFilter | BatchModifier) and not is_built_in(operator)
    return _MODEL_PIECE_BYTES if has_model or takes_batches else None

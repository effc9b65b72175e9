"""One case, put to one NeMo process."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from parity import snippets
from parity.cases import Case
from parity.certificate import Mismatch, Result
from parity.compare import Comparer, Comparison, Difference, Trial
from parity.divergences import DIVERGENCES, OLD_PARAMETERS, Divergence
from parity.interfaces import HAS_ARROW, our_class
from parity.outcomes import CannotCompare, Raised, Subject
from parity.reference import Reference, child
from parity.reference.child import Installation
from parity.reference.releases import release_of
from parity.shrink import shrink
from parity.trials import Trials


@dataclass(frozen=True)
class Effort:
    """How much is compared."""

    examples: int = 100
    seed: int = 0
    hash_seeds: int = 5
    corpus: Sequence[str] = ()
    whole_corpus: bool = False
    """Give the slow cases all of the corpus, and not a sample."""


class Examination:
    def __init__(
        self, case: Case, nemo: Installation, reference: Reference, effort: Effort
    ) -> None:
        if case.kind not in nemo.modules:
            raise CannotCompare(f"NeMo {nemo.version} has no {case.kind}")
        self.case = case
        self.nemo = nemo
        self.effort = effort
        self.reference = reference
        self.result = Result(case.name)
        self.answered = False
        self.comparer = Comparer(reference, case.function, case.seeded, self._explanation)
        self.known = [d for d in DIVERGENCES if d.applies(case.kind, nemo, reference)]

    def run(self, scratch: Path, first: bool) -> Result:
        """Compare until the documents run out, or some kind of them shows a mismatch.

        What does not depend on the hash seed is left to the `first` examination of a case.
        """
        case, effort = self.case, self.effort
        if missing := next((module for module in case.needs if not find_spec(module)), None):
            return self._left_out(f"{missing} is not installed")
        imported = self.reference.start(child.missing_library, case.kind)
        for module in (*case.needs, "nemo_sklearn.estimators"):
            import_module(module)  # takes seconds, and so is done while NeMo's process imports
        if missing := imported():
            return self._left_out(f"{missing} is not installed")
        parameters, constants = self.reference.call(child.describe, case.kind)
        self._compare_parameters(parameters)
        if self.result.mismatches:
            return self.result
        seed = effort.seed if first else f"{effort.seed} {self.reference.seed}"
        trials = Trials.of(case, parameters, constants, effort.examples, seed, scratch)
        if preventing := next((each for each in self.known if each.prevents), None):
            self._confirm(preventing, trials.subjects[0])
            return self._left_out(preventing.cause)
        for divergence in self.known:
            self._confirm(divergence, trials.subjects[0])
        if case.function and not HAS_ARROW:
            self.result.not_compared.append("Arrow input: pyarrow is not installed")
        for source, batch in itertools.chain(
            trials.generated() if first else trials.for_another_seed(),
            trials.of_corpus(effort.corpus, effort.whole_corpus, first),
        ):
            if self.result.mismatches:
                break
            self._compare(trials.at_thresholds(self._compare(batch)))
            if source == "corpus":
                self.result.corpus_documents += len(batch[0].texts)
        if not (self.answered or self.result.mismatches):
            raise CannotCompare(f"{case.label}: NeMo raised an error on every document")
        return self.result

    def _compare(self, trials: Sequence[Trial]) -> list[Comparison]:
        results = self.comparer.run(trials)
        unexplained = []
        for result in results:
            self.result.compared += result.compared
            self.answered |= not all(isinstance(value, Raised) for value in result.values)
            for difference in result.differences:
                if divergence := self._explanation(difference):
                    self.result.divergences[divergence.name] += 1
                else:
                    unexplained.append(difference)
        if unexplained and not self.result.examples:
            self.result.examples.append(self._shrunk(min(unexplained, key=lambda d: len(d.text))))
        self.result.mismatches += len(unexplained)
        return results

    def _explanation(self, difference: Difference) -> Divergence | None:
        return next((d for d in self.known if d.explains(difference, self.comparer)), None)

    def _shrunk(self, difference: Difference) -> Mismatch:
        def unexplained(trial: Trial) -> list[Difference]:
            (result,) = self.comparer.run([trial])
            return [d for d in result.differences if not self._explanation(d)]

        kind = self.case.kind
        hooks = self.reference.call(child.loading_hooks, kind)
        smallest = shrink(difference, unexplained)
        return snippets.of_difference(smallest, self.nemo.modules[kind], self.reference.seed, hooks)

    def _compare_parameters(self, theirs: dict[str, str]) -> None:
        kind = self.case.kind
        ours: dict[str, str | None] = {**child.parameters(our_class(kind))}
        for old in OLD_PARAMETERS:
            if kind in old.kinds and release_of(self.nemo.version) <= old.up_to:
                ours |= old.defaults
                self.result.divergences["old parameters"] += len(old.defaults)
        ours = {name: default for name, default in ours.items() if default is not None}
        if list(theirs.items()) != list(ours.items()):
            self._fail(snippets.of_parameters(kind, self.nemo.modules[kind], theirs, ours))

    def _confirm(self, divergence: Divergence, subject: Subject) -> None:
        """Fail if the example of a known divergence, being this case's, no longer shows it."""
        example = divergence.example
        if example.case != self.case.label:
            return
        text = example.text if isinstance(example.text, str) else example.text(self.reference)
        subject = subject.changed(**example.params)
        trial = Trial(subject, [text] * example.times)
        (result,) = self.comparer.run([trial]) if divergence.prevents else self._compare([trial])
        if not any(divergence.explains(each, self.comparer) for each in result.differences):
            self._fail(snippets.of_stale_entry(divergence.name, subject, text))

    def _fail(self, mismatch: Mismatch) -> None:
        self.result.compared += 1
        self.result.mismatches += 1
        self.result.examples.append(mismatch)

    def _left_out(self, reason: str) -> Result:
        self.result.not_compared.append(
            f"lang={self.case.part}: {reason}" if self.case.part else reason
        )
        return self.result

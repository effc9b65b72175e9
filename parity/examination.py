"""Compare one case with one NeMo process."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from parity.reference.loader import LIBRARIES
from parity.reference.releases import MATCHED, release_of
from parity.shrink import shrink
from parity.trials import Trials
from parity.workers import cores

NOT_INSTALLED = "is not installed"


@dataclass(frozen=True)
class Effort:
    """How much is compared."""

    examples: int = 100
    seed: int = 0
    hash_seeds: int = 5
    corpus: Sequence[str] = ()
    whole_corpus: bool = False
    """Give the slow cases all of the corpus, and not a sample."""
    jobs: int = field(default_factory=cores)


class Examination:
    def __init__(
        self, case: Case, nemo: Installation, reference: Reference, effort: Effort
    ) -> None:
        self.case = case
        self.nemo = nemo
        self.effort = effort
        self.reference = reference
        self.module = nemo.modules.get(case.kind, LIBRARIES)
        self.result = Result(case.name, library=case.library)
        self.answered = False
        self.comparer = Comparer(reference, case.function, case.seeded, self._explanation)
        self.known = [d for d in DIVERGENCES if d.applies(case.kind, nemo, reference)]

    def run(self, scratch: Path, first: bool) -> Result:
        """Compare until the documents run out, or some kind of them shows a mismatch.

        What does not depend on the hash seed is left to the `first` examination of a case.
        """
        case, effort = self.case, self.effort
        if case.kind not in self.nemo.modules and not case.library:
            absent = f"NeMo {self.nemo.version} has no {case.kind}"
            if release_of(self.nemo.version) >= MATCHED:
                raise CannotCompare(absent)
            return self._left_out(absent)
        if missing := next((module for module in case.needs if not find_spec(module)), None):
            return self._left_out(f"{missing} {NOT_INSTALLED}")
        imported = self.reference.start(child.missing_library, case.kind)
        for module in (*case.needs, "nemo_sklearn.estimators"):
            import_module(module)  # takes seconds, and so is done while NeMo's process imports
        if missing := imported():
            return self._left_out(f"{missing} {NOT_INSTALLED}")
        parameters, constants = self.reference.call(child.describe, case.kind)
        self._compare_parameters(parameters)
        if self.result.mismatches:
            return self.result
        seed = effort.seed if first else f"{effort.seed} {self.reference.seed}"
        trials = Trials.of(case, parameters, constants, effort.examples, seed, scratch)
        if not trials.subjects:
            raise CannotCompare(f"{case.kind} has required parameters: give it a parity case")
        if preventing := next((each for each in self.known if each.prevents), None):
            self._confirm(preventing, trials.subjects[0])
            return self._left_out(preventing.cause)
        for divergence in self.known:
            self._confirm(divergence, trials.subjects[0])
        if case.function and not HAS_ARROW:
            self.result.not_compared.append(f"Arrow input: pyarrow {NOT_INSTALLED}")
        for source, batch in itertools.chain(
            trials.generated() if first else trials.for_another_seed(),
            trials.of_corpus(effort.corpus, effort.whole_corpus, first),
        ):
            if self.result.mismatches:
                break
            results = self._compare(batch, in_corpus=source == "corpus")
            self._compare(trials.at_thresholds(results))
            if source == "corpus":
                self.result.corpus_documents += len(batch[0].texts)
        if not (self.answered or self.result.mismatches):
            raise CannotCompare(f"{case.label}: NeMo raised an error on every document")
        return self.result

    def _compare(self, trials: Sequence[Trial], in_corpus: bool = False) -> list[Comparison]:
        results = self.comparer.run(trials)
        unexplained = []
        for result in results:
            self.result.compared += result.compared
            self.answered |= not all(isinstance(value, Raised) for value in result.values)
            from_release = {}
            for difference in result.differences:
                if divergence := self._excuse(difference):
                    self.result.divergences[divergence.name] += 1
                    if in_corpus and divergence.remedy:
                        from_release[difference.row] = divergence.name
                else:
                    unexplained.append(difference)
            self.result.corpus_divergences += Counter(from_release.values())
        if unexplained and not self.result.examples:
            self.result.examples.append(self._shrunk(min(unexplained, key=lambda d: len(d.text))))
        self.result.mismatches += len(unexplained)
        return results

    def _explanation(self, difference: Difference) -> Divergence | None:
        return next((d for d in self.known if d.explains(difference, self.comparer)), None)

    def _excuse(self, difference: Difference) -> Divergence | None:
        found = self._explanation(difference)
        return None if found is None or found.name in self.case.unexcused else found

    def explain(self, texts: Sequence[str], through: Sequence[str]) -> list[Divergence | None]:
        """For a pipeline's step: the known divergence behind all differences on each text."""
        assert self.case.subject
        (result,) = self.comparer.run([Trial(self.case.subject, texts, through)])
        found: list[list[Divergence | None]] = [[] for _ in texts]
        for difference in result.differences:
            found[difference.row].append(self._explanation(difference))
        return [each[0] if each and all(each) else None for each in found]

    def _shrunk(self, difference: Difference) -> Mismatch:
        def unexplained(trial: Trial) -> list[Difference]:
            (result,) = self.comparer.run([trial])
            return [d for d in result.differences if not self._excuse(d)]

        kind = self.case.kind
        hooks = self.reference.call(child.loading_hooks, kind)
        smallest = shrink(difference, unexplained)
        shown = snippets.of_difference(smallest, self.module, self.reference.seed, hooks)
        known = self._explanation(smallest)
        return replace(shown, cause=known.advice(self.case.name)) if known else shown

    def _compare_parameters(self, theirs: dict[str, str]) -> None:
        kind = self.case.kind
        ours: dict[str, str | None] = {**child.parameters(our_class(kind))}
        if subject := self.case.subject:
            # A pipeline depends on just the defaults that it does not override.
            unset = [name for name in theirs if name in ours and name not in subject.params]
            theirs, ours = {n: theirs[n] for n in unset}, {n: ours[n] for n in unset}
        for old in () if subject else OLD_PARAMETERS:
            if kind in old.kinds and release_of(self.nemo.version) <= old.up_to:
                ours |= old.defaults
                self.result.divergences["old parameters"] += len(old.defaults)
        ours = {name: default for name, default in ours.items() if default is not None}
        if list(theirs.items()) != list(ours.items()):
            self._fail(snippets.of_parameters(kind, self.module, theirs, ours))

    def _confirm(self, divergence: Divergence, subject: Subject) -> None:
        """Fail if a known divergence of this case no longer occurs."""
        example = divergence.example
        if self.case.subject:  # the examples are for the default parameters
            return
        if not divergence.holds(self.reference, subject):
            self._fail(snippets.of_stale_entry(divergence.name, subject, None))
        if not example or example.case != self.case.label:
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
        self.result.not_compared.append(f"{self.case.part}: {reason}" if self.case.part else reason)
        return self.result

"""``certify --config``: run a pipeline over a corpus on both sides, and fuzz its steps."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from parity.certificate import Certificate, Finding, Mismatch, PipelineResult, Result
from parity.certify import certify
from parity.corpus import Corpus
from parity.divergences import BY_NAME
from parity.examination import Effort
from parity.outcomes import CannotCompare
from parity.pipeline.comparison import RANDOM, Comparison, Findings
from parity.pipeline.recipe import Pair, Recipe
from parity.pipeline.sharing import over_corpus
from parity.pipeline.steps import case_of
from parity.pipeline.trace import Answered, Nemo, Ours, Table, obstacle
from parity.reference import Reference, child
from parity.reference.child import Installation
from parity.reference.sources import Source, title
from parity.workers import Progress

_EXAMPLES = 3


def certify_pipeline(
    recipe: Recipe,
    corpus: Corpus,
    source: Source,
    effort: Effort,
    scratch: Path,
    hash_seed: int,
    progress: Callable[[str], Progress] = lambda _: lambda *_: None,
) -> Certificate:
    """Certify `recipe`, whose plan must break ties as `hash_seed` does."""
    with Reference(hash_seed, source.path) as reference:
        nemo = reference.call(child.installation)
        source.require(nemo.version)
        name = title(nemo.version, source.origin)
        recipe = replace(recipe, pairs=[_usable(pair, nemo, reference) for pair in recipe.pairs])
        recipe.require_a_stage()
        ours = Ours(recipe)
        if not corpus.documents:
            Nemo(reference, recipe, name, ours).wait_until_ready()

    answered = Answered()

    def start(references: list[Reference]) -> Callable[[Table], Findings]:
        comparison = Comparison(recipe, nemo, Nemo(references[0], recipe, name, ours), ours)
        comparison.nemo.wait_until_ready()

        def compare(table: Table) -> Findings:
            findings, theirs = comparison.run(table)
            answered.add(theirs)
            return findings

        return compare

    found = Findings()
    if corpus.documents:
        bar = progress("Running the pipeline")
        for each in over_corpus(
            corpus.documents, [source.path], hash_seed, effort.jobs, start, bar
        ):
            found.pipeline.add(each.pipeline)
            found.reached.update(each.reached)
        answered.require(name)
        if not found.reached.total() and not found.pipeline.differences:
            raise CannotCompare("NeMo raised an error on every document, so none was compared")

    fuzzed = [pair.stage for pair in recipe.pairs if pair.stage and not _not_fuzzed(pair)]
    cases = [case_of(stage, has_corpus=bool(corpus.documents)) for stage in fuzzed]
    certificate = certify(cases, source.path, effort, scratch, corpus.files, progress("Fuzzing"))
    results = {result.name: result for result in certificate.cases}
    return replace(
        certificate,
        cases=[_result(pair, results.get(pair.name), found) for pair in recipe.pairs],
        not_covered=[],
        only_ours=[],
        pipeline=found.pipeline,
    )


def _usable(pair: Pair, nemo: Installation, reference: Reference) -> Pair:
    reason = obstacle(pair, nemo, reference, releases_only=False)
    return Pair(pair.step, None, reason) if reason else pair


def _not_fuzzed(pair: Pair) -> str:
    """Why a step that NeMo can run is compared on the corpus alone."""
    assert pair.stage
    if pair.stage.module:
        return "generated documents: your own class runs in NeMo's stage on the corpus only"
    if pair.stage.kind == "Filter":
        return "generated documents: a Filter stage reads a stored score, not a document"
    return ""


def _result(pair: Pair, fuzzed: Result | None, found: Findings) -> Result:
    """A step's results on generated documents and on the corpus."""
    result = fuzzed or Result(pair.name, not_compared=[pair.reason or _not_fuzzed(pair)])
    if pair.stage and pair.stage.subject.kind == RANDOM:
        result.not_compared.append(f"decisions: {BY_NAME['quality draws'].cause}")
    differing = _at(pair, found.pipeline)
    result.corpus_documents = found.reached[pair.name]
    result.compared += max(found.reached[pair.name], len(differing))
    result.mismatches += len(differing)
    result.corpus_divergences.update(finding.cause for finding in differing if finding.cause)
    result.examples += map(_mismatch, differing[:_EXAMPLES])
    return result


def _at(pair: Pair, pipeline: PipelineResult) -> list[Finding]:
    return [f for f in (*pipeline.differences, *pipeline.step_differences) if f.step == pair.name]


def _mismatch(finding: Finding) -> Mismatch:
    summary = f"{finding.step} on your document {finding.id} ({finding.file}:{finding.line})"
    cause = BY_NAME[finding.cause].advice(finding.step) if finding.cause else ""
    return Mismatch(summary, finding.nemo, finding.ours, "", cause)

"""From arguments to a job, and its run."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Final

from nemo_sklearn.cli.display import Display
from nemo_sklearn.cli.page import Page
from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.corpus.formats import Conversion
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.run import run_job
from nemo_sklearn.corpus.scan import scan_texts
from nemo_sklearn.corpus.sources import STATE, Search
from nemo_sklearn.corpus.storage import STDIN, Location
from nemo_sklearn.corpus.summary import Summary
from nemo_sklearn.corpus.tally import Tally
from nemo_sklearn.pipelines import configured_steps, read_pipeline
from nemo_sklearn.plan.layout import with_scores, with_text_field
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import Step
from nemo_sklearn.text.hash_order import hash_key, settle_seed

_FIELD_OPTION: Final = "--text-field "


def _filter_or_score(arguments: Namespace, display: Display) -> Summary:
    with _checking():
        seed = int(settle_seed(arguments.hash_seed))
        steps = _steps(arguments)
        if scores := arguments.command == "score" or arguments.scores:
            steps = with_scores(steps, reject=arguments.command == "filter")
        # The command's own threads take a chunk each.
        program = Plan(steps, hash_key(seed), threads=1, score_rejected=scores)
        out, rejects = _folder(arguments.output), _rejects(arguments)
        job = Job(program, seed, out, rejects, field_option=_FIELD_OPTION)
        search = Search(arguments.inputs, job.folders)
    return _run(job, search, arguments, display, arguments.overwrite)


def _pipeline(arguments: Namespace, display: Display) -> Summary:
    with _checking():
        seed = int(settle_seed(arguments.hash_seed))
        file = read_pipeline(arguments.pipeline, arguments.overrides)
        reader, writer = file.reader, file.writer
        job = Job(
            Plan(file.steps, hash_key(seed), threads=1),
            seed,
            _folder(writer.path, writer.storage_options),
            _rejects(arguments),
            file.fields,
            Conversion(writer.format, writer.compression, writer.extension),
            "text_field=",
        )
        search = Search(
            reader.paths, job.folders, reader.format, reader.extensions, reader.storage_options
        )
        if writer.mode == "error" and job.out.entry() and not (job.out / STATE).entry():
            raise UsageError(f"{job.out} is there already, and the writer's mode is 'error'")
    arguments.output = str(job.out)
    return _run(job, search, arguments, display, arguments.overwrite or writer.mode == "overwrite")


def _report(arguments: Namespace, display: Display) -> Summary:
    from nemo_sklearn.report import Report

    with _checking():
        seed = int(settle_seed(arguments.hash_seed))
        steps = _steps(arguments)
        report = Report(Plan(steps, hash_key(seed), threads=arguments.threads))
        field = steps[0].field if steps else arguments.text_field or "text"
        search = Search(arguments.inputs)
        page = Page(arguments.output, search.sources, arguments.overwrite)
    display.list_skipped(search.skipped)
    display.begin(search.sources)
    tallies = {}
    for source in search.sources:
        tallies[source] = scan_texts(source, field, _FIELD_OPTION, report.add, display.advance)
        display.finish(source, tallies[source])
    losses = Counter[str]()
    if report.total.documents:
        losses.update({name: lost.documents for name, lost, _ in report.funnel()})
        page.write(report.to_html())
    summary = Summary(tallies, list(losses), seed, search.skipped)
    summary.total.add(Tally(kept=report.kept.documents, rejected_by=losses))
    if not report.total.documents:
        if not summary.troubled_files:
            raise UsageError("the input has no records, and a report needs at least one")
        arguments.output = None
    return summary


COMMANDS: Final[Mapping[str, Callable[[Namespace, Display], Summary]]] = {
    "filter": _filter_or_score,
    "score": _filter_or_score,
    "report": _report,
    "run": _pipeline,
}


def _run(
    job: Job, search: Search, arguments: Namespace, display: Display, overwrite: bool
) -> Summary:
    display.list_skipped(search.avoided | search.skipped)
    if arguments.ray is not None:
        with _checking():
            import_module("nemo_sklearn.corpus.cluster")  # names the extra if Ray is missing
    return run_job(
        job,
        search,
        display,
        overwrite=overwrite,
        threads=arguments.threads,
        ray_address=arguments.ray,
    )


def _steps(arguments: Namespace) -> list[Step]:
    steps = configured_steps([arguments.config], arguments.assignments)
    return with_text_field(steps, arguments.text_field) if arguments.text_field else steps


def _folder(text: str, options: Mapping[str, object] | None = None) -> Location:
    if text == STDIN:
        raise UsageError("output goes to a folder, not to standard output")
    return Location.parse(text, options)


def _rejects(arguments: Namespace) -> Location | None:
    return None if arguments.rejects is None else _folder(arguments.rejects)


@contextmanager
def _checking() -> Iterator[None]:
    """Whatever fails before work starts is a wrong call: a parameter, a model, a store's login."""
    try:
        yield
    except Exception as error:
        raise UsageError("\n".join([str(error), *getattr(error, "__notes__", ())])) from error

"""Turns the arguments of each command into a call, and shows the result."""

import json
import sys
from argparse import Namespace
from contextlib import nullcontext, redirect_stdout
from typing import Any, Final, TextIO

from nemo_sklearn.cli.display import closing_table
from nemo_sklearn.cli.files import SingleFile
from nemo_sklearn.corpus.failures import UsageError, redact, usage_errors
from nemo_sklearn.corpus.files import run_steps, seed_of
from nemo_sklearn.corpus.monitor import Monitor
from nemo_sklearn.corpus.run import interrupted_by_sigterm
from nemo_sklearn.corpus.search import Search
from nemo_sklearn.corpus.storage import STANDARD_STREAM, StandardOutput
from nemo_sklearn.pipelines import configured_steps, import_modules
from nemo_sklearn.plan.layout import with_text_field
from nemo_sklearn.plan.steps import Step

_FIELD_OPTION: Final = "--text-field "
_JOB_OPTIONS: Final = ("rejects", "shard", "hash_seed", "threads", "ray", "overwrite")


def run_command(arguments: Namespace, stdout: TextIO | None) -> dict[str, Any]:
    """Run the command, print its table, and return its summary. `stdout` is for ``-o -``."""
    is_piped = getattr(arguments, "output", None) == STANDARD_STREAM
    with interrupted_by_sigterm(), redirect_stdout(sys.stderr) if is_piped else nullcontext():
        with usage_errors():
            copy = None
            if arguments.summary is not None:
                copy = SingleFile(arguments.summary, "summary", arguments.overwrite)
        with Monitor() as monitor:
            if arguments.command == "report":
                summary, output = _report(arguments, monitor, copy)
            else:
                options = {name: getattr(arguments, name) for name in _JOB_OPTIONS}
                options["check"] = copy and copy.require_apart
                if arguments.command == "run":
                    summary, output = _pipeline(arguments, monitor, **options)
                else:
                    summary, output = _filter_or_score(arguments, monitor, stdout, **options)
        if copy:
            copy.write(json.dumps(summary, indent=2) + "\n")
        print(closing_table(summary, monitor, output and redact(output)))
    return summary


def _filter_or_score(
    arguments: Namespace, monitor: Monitor, stdout: TextIO | None, **options: Any
) -> tuple[dict[str, Any], str]:
    output = arguments.output
    with usage_errors():
        steps = _steps(arguments)
        if output == STANDARD_STREAM:
            output = StandardOutput.of(stdout)
    summary = run_steps(
        steps,
        monitor,
        inputs=arguments.inputs,
        output=output,
        text_field=None,
        field_option=_FIELD_OPTION,
        scores=getattr(arguments, "scores", True),
        reject=arguments.command == "filter",
        **options,
    )
    return summary, str(output)


def _pipeline(arguments: Namespace, monitor: Monitor, **options: Any) -> tuple[dict[str, Any], str]:
    from nemo_sklearn.corpus.pipeline import run_pipeline
    from nemo_sklearn.pipelines import read_pipeline

    with usage_errors():
        import_modules(arguments.imports)
        file = read_pipeline(arguments.pipeline, arguments.overrides)
    return run_pipeline(file, monitor, **options), file.writer.path


def _report(
    arguments: Namespace, monitor: Monitor, copy: SingleFile | None
) -> tuple[dict[str, Any], str | None]:
    from nemo_sklearn.corpus.reporting import report_files

    with usage_errors():
        steps, seed = _steps(arguments), seed_of(arguments.hash_seed)
        search = Search(arguments.inputs)
        page = SingleFile(arguments.output, "report", arguments.overwrite)
        page.require_apart(search.sources)
        if copy:
            copy.require_apart(search.sources)
            if copy.location.identity() == page.location.identity():
                raise UsageError("the summary needs a file other than the report's")
    report, summary = report_files(steps, search, monitor, seed, arguments.threads, _FIELD_OPTION)
    if report.total.documents:
        page.write(report.to_html())
        return summary, arguments.output
    if not summary["problems"]:
        raise UsageError("the input has no records, and a report needs at least one")
    return summary, None


def _steps(arguments: Namespace) -> list[Step]:
    configs = arguments.configs or ["english"]
    steps = configured_steps(configs, arguments.assignments, arguments.imports)
    return steps if arguments.text_field is None else with_text_field(steps, arguments.text_field)

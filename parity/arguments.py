"""The options of ``python -m parity``."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from nemo_sklearn.cli.arguments import assignment
from nemo_sklearn.presets import PRESETS
from parity.examination import Effort
from parity.workers import cores

_NEMO = "a release such as 1.4.0, latest, installed, a folder, or a git URL with an optional @ref"


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="python -m parity")
    commands = top.add_subparsers(dest="command", required=True, metavar="{certify,diff}")
    _certify(
        commands.add_parser(
            "certify",
            help="compare nemo-sklearn with NeMo Curator, bit for bit",
            description="Compare every filter and modifier, or your pipeline on your corpus, with "
            "NeMo Curator, bit for bit.",
            epilog="Exit status: 0 all agree; 1 there is a mismatch; 2 there is no verdict.",
        )
    )
    _diff(
        commands.add_parser(
            "diff",
            help="show what a NeMo upgrade changes for your pipeline on your corpus",
            description="Run your pipeline over your corpus with two versions of NeMo Curator, and "
            "show what changes.",
            epilog="Exit status: 0 both keep the same documents; 1 a document is kept by only one; "
            "2 there is no verdict.",
        )
    )
    return top


def _certify(command: ArgumentParser) -> None:
    add = command.add_argument
    _add_list(command, "--nemo", "NEMO", f"{_NEMO} (default: installed)")
    _add_list(command, "--only", "NAME", "the filters and modifiers to compare (default: all)")
    _add_pipeline(command, required=False)
    for flag, parse, default, about in (
        ("--hash-seeds", _whole(1, 32), Effort.hash_seeds, "how many hash seeds to fuzz under"),
        ("--examples", _whole(1, 100_000), Effort.examples, "Hypothesis examples per case"),
    ):
        add(flag, type=parse, default=default, metavar="N", help=f"{about} (default: {default})")
    add("--require-all", action="store_true", help="exit 2 if a missing library leaves a case out")
    _add_reports(command, "json", "junit", "markdown")


def _diff(command: ArgumentParser) -> None:
    command.add_argument("old", metavar="OLD", help=_NEMO)
    command.add_argument("new", metavar="NEW", help="the same, for the other side")
    _add_pipeline(command, required=True)
    command.add_argument(
        "--hash-seed",
        type=_whole(0, 2**32 - 1),
        metavar="N",
        help="the PYTHONHASHSEED of both sides (default: that variable, else 0)",
    )
    _add_reports(command, "json", "markdown")


def _add_pipeline(command: ArgumentParser, required: bool) -> None:
    add = command.add_argument
    add(
        "--config",
        action="append",
        default=[],
        required=required,
        metavar="PRESET|FILE.yaml",
        help=f"your pipeline: {', '.join(PRESETS)} or a NeMo pipeline file; "
        "repeat it to join several",
    )
    add(
        "--set",
        action="append",
        default=[],
        type=assignment,
        dest="assignments",
        metavar="STEP.PARAMETER=VALUE",
        help="set a parameter, as in word_count.min_words=80, or leave a step out with STEP=drop",
    )
    add(
        "--import",
        action="append",
        default=[],
        dest="imports",
        metavar="FILE.py|MODULE",
        help="let the pipeline file name this module's classes",
    )
    about = "your documents: any files, folders, globs or URLs that nemo-sklearn reads"
    _add_list(command, "--corpus", "FILE", about, required)
    add("--text-field", metavar="FIELD", help="the field that holds the text (default: text)")
    add(
        "--id-field",
        default="id",
        metavar="FIELD",
        help="the field that names a record (default: id)",
    )
    add("--sample", type=_whole(1, 10**12), metavar="N", help="use N documents, drawn at random")
    about = "the seed of the sample and of the generated documents (default: %(default)s)"
    add("--seed", type=int, default=Effort.seed, metavar="N", help=about)
    about = "how many NeMo processes work at once (default: one per core)"
    add("--jobs", type=_whole(1, 4096), default=cores(), metavar="N", help=about)


def _add_list(
    command: ArgumentParser, flag: str, metavar: str, about: str, required: bool = False
) -> None:
    command.add_argument(
        flag, nargs="+", action="extend", default=[], required=required, metavar=metavar, help=about
    )


def _add_reports(command: ArgumentParser, *kinds: str) -> None:
    for kind in kinds:
        command.add_argument(f"--{kind}", type=Path, metavar="FILE", help=f"write a {kind} report")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return parse

"""The command line's grammar."""

import os
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Callable, Sequence
from functools import partial

from nemo_sklearn import NEMO_CURATOR_VERSION, __version__
from nemo_sklearn.presets import PRESETS

_STATUS = (
    "Exit status: 0 done; 1 done, but some input could not be read; 2 wrong call, nothing written; "
    "3 unfinished, and the same command does what is left."
)
_PURPOSES = {
    "filter": "write the records that a cascade keeps, byte for byte",
    "score": "write every record, with a field a filter",
    "report": "show what a cascade would do to a corpus, as one HTML page",
    "run": "run a NeMo pipeline file, with NeMo's own overrides",
}
_USAGES = {"report": "INPUT... -o FILE.html", "run": "FILE.yaml KEY=VALUE..."}


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments. A wrong call ends the process with status 2."""
    if argv and argv[0] in _PURPOSES:  # inputs and overrides may stand among the options
        return _command(argv[0], ArgumentParser).parse_intermixed_args(argv[1:])
    parser = ArgumentParser(
        prog="nemo-sklearn",
        description="NeMo Curator's text filters and modifiers, over JSONL and Parquet files.",
        epilog=_STATUS,
    )
    version = f"nemo-sklearn {__version__}, with the results of NeMo Curator {NEMO_CURATOR_VERSION}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in _PURPOSES.items():
        _command(name, partial(commands.add_parser, name, help=purpose))
    return parser.parse_args(argv)


def _command(name: str, make: Callable[..., ArgumentParser]) -> ArgumentParser:
    purpose = _PURPOSES[name]
    # Left to argparse, the usage and the width would be worked out on every run, which is slow.
    command = make(
        prog=f"nemo-sklearn {name}",
        usage=f"%(prog)s {_USAGES.get(name, 'INPUT... -o OUT')} [options]",
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=_STATUS,
        formatter_class=partial(HelpFormatter, width=80),
        allow_abbrev=False,
    )
    command.set_defaults(command=name)
    _add_arguments(command, name)
    return command


def _add_arguments(command: ArgumentParser, name: str) -> None:
    add = command.add_argument
    if name == "run":
        add("pipeline", metavar="FILE.yaml")
        add("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="as input_path=pages")
    else:
        add(
            "inputs",
            nargs="+",
            metavar="INPUT",
            help="a file, folder, glob or URL of JSONL (plain, .gz, .zst) or Parquet; - is stdin",
        )
        metavar, what = ("FILE.html", "the page") if name == "report" else ("OUT", "the folder")
        add("-o", "--output", required=True, metavar=metavar, help=f"{what} to write")
        add(
            "--config",
            default="english",
            metavar="PRESET|FILE.yaml",
            help=f"{', '.join(PRESETS)} or a NeMo pipeline file (default: %(default)s)",
        )
        add(
            "--set",
            action="append",
            default=[],
            type=_assignment,
            dest="assignments",
            metavar="FILTER.PARAMETER=VALUE",
            help="as word_count.min_words=80, or lang=zh for every filter that splits words",
        )
        add("--text-field", metavar="FIELD", help="a.b is b within a (default: text)")
    if name == "filter":
        add("--scores", action="store_true", help="add each filter's score to the records")
    add(
        "--hash-seed",
        type=int,
        metavar="N",
        help="break ties as NeMo does under PYTHONHASHSEED=N (default: that variable, else 0)",
    )
    add("--threads", type=_positive, metavar="N", help="default: every core")
    add("--overwrite", action="store_true", help="replace what is in the way of the output")
    if name != "report":
        add("--rejects", metavar="DIR", help="write the other records here, each with its reason")
        add(
            "--ray",
            nargs="?",
            const=os.environ.get("RAY_ADDRESS") or "local",
            metavar="ADDRESS",
            help="run on Ray: at ADDRESS or RAY_ADDRESS, else on a new local cluster",
        )


def _positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 4096:
        raise ArgumentTypeError(f"must be a whole number from 1 to 4096, not {text!r}")
    return int(text)


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"must look like word_count.min_words=80, not {text!r}")
    return key, value

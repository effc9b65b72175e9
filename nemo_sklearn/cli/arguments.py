"""The command's arguments and its help."""

import re
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from nemo_sklearn import NEMO_CURATOR_VERSION, __version__
from nemo_sklearn.corpus.failures import redact
from nemo_sklearn.presets import PRESETS

_STATUS = (
    "Exit status: 0 done; 1 done, but some input could not be read; 2 usage error, and nothing was "
    "written; 3 unfinished; 130 interrupted. After 3 or 130, the same command resumes the job."
)
_PURPOSES = {
    "filter": "write the records that the filters keep",
    "score": "write every record, with one field per filter for its score",
    "report": "write an HTML page on what the filters would do to a corpus",
    "run": "run a NeMo pipeline file, with Hydra overrides as in NeMo",
}
_USAGES = {"report": "INPUT... -o FILE.html", "run": "FILE.yaml KEY=VALUE..."}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The message may quote a URL with a login, or a misplaced key.
        super().error(redact(re.sub(r"(?i)(key|token)=\S+", r"\1=***", message)))


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments. A usage error ends the process with status 2."""
    if argv and argv[0] in _PURPOSES:  # inputs and overrides may stand among the options
        return _command(argv[0], _Parser).parse_intermixed_args(argv[1:])
    parser = _Parser(
        prog="nemo-sklearn",
        description="Run NeMo Curator's text filters and modifiers over files.",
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
        add("pipeline", metavar="FILE.yaml", help="a pipeline file with a reader and a writer")
        add(
            "overrides",
            nargs="*",
            default=[],
            metavar="KEY=VALUE",
            help="an override, such as input_path=pages",
        )
    else:
        _add_recipe_arguments(command, name)
    add(
        "--import",
        action="append",
        default=[],
        dest="imports",
        metavar="FILE.py|MODULE",
        help="import this, so that a pipeline file may name its classes; may be repeated",
    )
    add(
        "--hash-seed",
        type=int,
        metavar="N",
        help="break ties as NeMo does under PYTHONHASHSEED=N (default: that variable, else 0)",
    )
    add("--threads", type=_positive, metavar="N", help="how many cores to use (default: all)")
    add("--summary", metavar="FILE", help="also write the summary, as JSON, to this file")
    add(
        "--overwrite",
        action="store_true",
        help="replace a different job's output, and files that are in the way",
    )
    if name == "report":
        return
    add("--rejects", metavar="DIR", help="write the other records here, each with its reason")
    add(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="do share I, counted from 0, of the input files; all N may run at once",
    )
    add(
        "--ray",
        nargs="?",
        const=True,
        metavar="ADDRESS",
        help="run on the Ray cluster at ADDRESS or RAY_ADDRESS, or else on a new local one",
    )


def _add_recipe_arguments(command: ArgumentParser, name: str) -> None:
    add = command.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a file, folder, glob or URL of JSONL, Parquet, Arrow or WET; - for standard input",
    )
    if name == "report":
        add("-o", "--output", required=True, metavar="FILE.html", help="the page to write")
    else:
        add(
            "-o",
            "--output",
            required=True,
            metavar="OUT",
            help="the folder to write, or - for JSONL on standard output",
        )
    add(
        "--config",
        action="append",
        dest="configs",
        metavar="PRESET|FILE.yaml",
        help=f"the steps: {', '.join(PRESETS)} or a NeMo pipeline file; repeat it to run several "
        "in order (default: english)",
    )
    add(
        "--set",
        action="append",
        default=[],
        type=assignment,
        dest="assignments",
        metavar="STEP.PARAMETER=VALUE",
        help="set a parameter (word_count.min_words=80), leave a step out (word_count=drop), set "
        "the language of every filter that splits words (lang=zh), or set a pipeline file's key",
    )
    add(
        "--text-field",
        metavar="FIELD",
        help="the field that holds the text; a.b is b inside a (default: text)",
    )
    if name == "filter":
        add("--scores", action="store_true", help="add each filter's score to the records")


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or int(match[1]) >= int(match[2]):
        raise ArgumentTypeError(f"must be I/N with I from 0 to N - 1, such as 0/8, not {text!r}")
    return int(match[1]), int(match[2])


def _positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 4096:
        raise ArgumentTypeError(f"must be a whole number from 1 to 4096, not {text!r}")
    return int(text)


def assignment(text: str) -> tuple[str, str]:
    """The key and the value of a ``--set``."""
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"must look like word_count.min_words=80, not {text!r}")
    return key, value

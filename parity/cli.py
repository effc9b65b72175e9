"""``python -m parity certify``."""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Sequence
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir
from rich.console import Console
from rich.progress import Progress

from parity import report
from parity.cases import CASES, Case, select
from parity.certificate import Certificate
from parity.certify import certify
from parity.corpus import read_corpus
from parity.divergences import DIVERGENCES
from parity.examination import Effort
from parity.outcomes import CannotCompare
from parity.reference.releases import import_path, require_release, resolved

_WRITERS = {"json": report.as_json, "junit": report.as_junit, "markdown": report.as_markdown}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The status is 0 if all agree, 1 for a mismatch, and 2 for no verdict."""
    args = _parser().parse_args(argv)
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    warnings.simplefilter("ignore")  # the libraries warn about the odd documents
    scratch = Path(tempfile.mkdtemp(prefix="parity-"))
    set_hypothesis_home_dir(scratch / "hypothesis")
    status = 2
    try:
        status = _certify(args, scratch)
    except (CannotCompare, OSError) as error:
        print(f"parity: cannot compare: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        status = 130
    except Exception:  # Python's own status for this, 1, would read as a mismatch
        traceback.print_exc()
    # The snippet for a mismatch may name one of the models.
    if status != 1 or not any(scratch.glob("tmp*")):
        shutil.rmtree(scratch, ignore_errors=True)
    return status


def _certify(args: argparse.Namespace, scratch: Path) -> int:
    files = {file: write for name, write in _WRITERS.items() if (file := getattr(args, name))}
    if inputs := {file.resolve() for file in files} & {file.resolve() for file in args.corpus}:
        raise CannotCompare(f"{inputs.pop()} is part of the corpus; write the report elsewhere")
    for file in files:
        # Fail before the work, and leave no earlier verdict to be taken for this run's.
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_file():
            file.unlink()
    cases = select(args.only) if args.only else CASES
    corpus = [text for file in args.corpus for text in read_corpus(file)]
    effort = Effort(args.examples, args.seed, args.hash_seeds, corpus, whole_corpus=bool(args.only))
    certificates = []
    paths = {version: import_path(version) for version in map(resolved, args.nemo)}
    for version, path in (paths or {"": sys.path}).items():
        certificates.append(_with_progress(cases, path, effort, scratch, args.corpus))
        if version:
            require_release(version, certificates[-1].nemo)
        report.show(certificates[-1], Console())
    if not (failed := any(certificate.mismatches for certificate in certificates)):
        for certificate in certificates:
            _require_comparisons(certificate, args.only)
            if args.require_all:
                _require_all(certificate)
    for file, write in files.items():
        file.write_text(write(certificates), encoding="utf-8")
    return int(failed)


def _with_progress(
    cases: Sequence[Case], path: Sequence[str], effort: Effort, scratch: Path, files: list[Path]
) -> Certificate:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Comparing", total=None)
        return certify(
            cases,
            path,
            effort,
            scratch,
            [file.name for file in files],
            lambda done, total: bar.update(task, completed=done, total=total),
        )


def _require_comparisons(certificate: Certificate, asked: Sequence[str]) -> None:
    for case in certificate.cases:
        if not case.compared and (asked or not certificate.compared):
            raise CannotCompare(f"{case.name}: {'; '.join(case.not_compared)}")


def _require_all(certificate: Certificate) -> None:
    prevented = {divergence.cause for divergence in DIVERGENCES if divergence.prevents}
    gaps = [
        f"{case.name}: {reason}"
        for case in certificate.cases
        for reason in case.not_compared
        if reason not in prevented
    ]
    if gaps:
        raise CannotCompare("\n".join(["--require-all was given, and these were left out:", *gaps]))


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 100_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 100000")
    return int(text)


def _hash_seed_count(text: str) -> int:
    if (count := _positive(text)) > 32:
        raise argparse.ArgumentTypeError("each takes a process, and the limit is 32")
    return count


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m parity")
    command = parser.add_subparsers(required=True, metavar="certify").add_parser(
        "certify",
        help="compare every filter and modifier with NeMo Curator, bit for bit",
        description="Compare every filter and modifier with NeMo Curator, bit for bit.",
        epilog="Exit status: 0 all agree; 1 a mismatch; 2 it could not compare.",
    )
    for flag, metavar, kind, about in (
        ("--nemo", "VERSION", str, "releases to install, or latest (default: the importable one)"),
        ("--corpus", "FILE", Path, 'JSON Lines files, with the field "text", to compare as well'),
        ("--only", "NAME", str, "filters and modifiers to compare (default: all)"),
    ):
        command.add_argument(
            flag, nargs="+", action="extend", default=[], type=kind, metavar=metavar, help=about
        )
    for flag, parse, default, about in (
        ("--hash-seeds", _hash_seed_count, Effort.hash_seeds, "hash seeds to run NeMo under"),
        ("--examples", _positive, Effort.examples, "Hypothesis examples a case; the rest scales"),
        ("--seed", int, Effort.seed, "the seed of the generated documents"),
    ):
        command.add_argument(
            flag, type=parse, default=default, metavar="N", help=f"{about} (default: {default})"
        )
    command.add_argument(
        "--require-all", action="store_true", help="exit 2 if a missing library leaves anything out"
    )
    for name in _WRITERS:
        command.add_argument(f"--{name}", type=Path, metavar="FILE", help="write a report")
    return parser

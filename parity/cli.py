"""``python -m parity certify`` and ``python -m parity diff``."""

import os
import shutil
import sys
import tempfile
import traceback
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from hypothesis.configuration import set_hypothesis_home_dir
from rich.console import Console

from nemo_sklearn.corpus.formats import FileFormat
from nemo_sklearn.text.hash_order import hash_key, settle_seed
from nemo_sklearn.text.progress import progress_bar
from parity.arguments import parser
from parity.cases import CASES, ON_REQUEST, select
from parity.certificate import Certificate
from parity.certify import certify
from parity.corpus import Corpus, Request, read_corpus
from parity.examination import NOT_INSTALLED, Effort
from parity.outcomes import CannotCompare
from parity.pipeline.certify import certify_pipeline
from parity.pipeline.diff import diff
from parity.pipeline.recipe import Recipe, read_recipe
from parity.reference.sources import INSTALLED, Source, locate
from parity.reports import certificates, diffs
from parity.reports.text import printable
from parity.workers import Progress

_Writers = Mapping[Path, Callable[[Any], str]]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The status is 0 for agreement, 1 for a difference, and 2 for no verdict."""
    args = parser().parse_args(argv)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    warnings.simplefilter("ignore")  # the libraries warn about the odd documents
    scratch = Path(tempfile.mkdtemp(prefix="parity-"))
    set_hypothesis_home_dir(scratch / "hypothesis")
    status = 2
    try:
        status = (_certify if args.command == "certify" else _diff)(args, scratch)
    except (CannotCompare, OSError) as error:
        print(printable(f"parity: cannot compare: {error}"), file=sys.stderr)
    except KeyboardInterrupt:
        status = 130
    except Exception:  # Python's own status for this, 1, would read as a mismatch
        traceback.print_exc()
    # The snippet for a mismatch may name one of the models.
    if status != 1 or not any(scratch.glob("tmp*")):
        shutil.rmtree(scratch, ignore_errors=True)
    return status


def _certify(args: Namespace, scratch: Path) -> int:
    reports = _reports(args, certificates)
    if args.config and args.only:
        raise CannotCompare("--only and --config do not go together. Use --set STEP=drop.")
    if (args.assignments or args.imports) and not args.config:
        raise CannotCompare("--set and --import need a pipeline. Add --config.")
    if (args.sample or (args.text_field and not args.config)) and not args.corpus:
        raise CannotCompare("--sample and --text-field need documents. Add --corpus.")
    cases = select(args.only) if args.only else CASES
    # A user's pipeline may download its tokenizer, as it does in the command.
    if not args.config and not any(case in ON_REQUEST for case in cases):
        os.environ["HF_HUB_OFFLINE"] = "1"
    effort = Effort(args.examples, args.seed, args.hash_seeds, jobs=args.jobs)
    hash_seed = int(settle_seed(None))
    recipe = _recipe(args, hash_seed) if args.config else None
    corpus = _corpus(args, recipe) if args.corpus else Corpus()
    names = dict.fromkeys(args.nemo or [INSTALLED])
    sources = [locate(name, scratch, stages=bool(recipe)) for name in names]

    def certificate_for(source: Source) -> Certificate:
        with _progress() as bar:
            if recipe:
                return certify_pipeline(recipe, corpus, source, effort, scratch, hash_seed, bar)
            texts = corpus.texts(args.text_field or "text")
            own = replace(effort, corpus=texts, whole_corpus=bool(args.only))
            return certify(cases, source.path, own, scratch, corpus.files, bar("Comparing"))

    found = []
    for source in sources:
        certificate = certificate_for(source)
        source.require(certificate.nemo)
        certificate = replace(certificate, only_ours=[]) if args.only else certificate
        found.append(replace(certificate, source=source.origin, corpus_notes=corpus.notes))
        certificates.show(found[-1], Console())
    if not (failed := any(certificate.mismatches for certificate in found)):
        for certificate in found:
            _require_comparisons(certificate, args.only)
            if args.require_all:
                _require_all(certificate)
    _write(reports, found)
    return int(failed)


def _diff(args: Namespace, scratch: Path) -> int:
    reports = _reports(args, diffs)
    hash_seed = int(settle_seed(args.hash_seed))
    recipe = _recipe(args, hash_seed)
    corpus = _corpus(args, recipe)
    sources = [locate(name, scratch, stages=True) for name in (args.old, args.new)]
    with _progress() as bar:
        found = diff(recipe, corpus, sources, hash_seed, args.jobs, bar("Running both releases"))
    diffs.show(found, Console())
    _write(reports, found)
    return int(bool(found.changes.flipped))


def _recipe(args: Namespace, hash_seed: int) -> Recipe:
    options = args.assignments, args.imports, args.text_field
    return read_recipe(args.config, *options, hash_key(hash_seed))


def _corpus(args: Namespace, recipe: Recipe | None) -> Corpus:
    texts = recipe.plan.text_fields if recipe else [args.text_field or "text"]
    others = recipe.other_fields if recipe else []
    return read_corpus(Request(args.corpus, texts, others, args.id_field, args.sample, args.seed))


def _reports(args: Namespace, module: Any) -> _Writers:
    """The files to write. Each is removed now, so that no earlier verdict outlives this run."""
    kinds = [kind for kind in ("json", "junit", "markdown") if vars(args).get(kind)]
    files = {getattr(args, kind): getattr(module, f"as_{kind}") for kind in kinds}
    for file in files:
        if _is_input(file.resolve(), args):
            raise CannotCompare(f"{file} is part of the input. Write the report elsewhere.")
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_file():
            file.unlink()
    return files


def _is_input(file: Path, args: Namespace) -> bool:
    """Whether `file` is named as an input, or would be read through a folder or a glob."""
    if file in (Path(name).resolve() for name in (*args.corpus, *args.config, *args.imports)):
        return True
    patterns = [str(Path(name.removeprefix("file://")).resolve()) for name in args.corpus]
    is_matched = any(
        str(place) == pattern or fnmatch(str(place), pattern.replace("**/", "*"))
        for place in (file, *file.parents)
        for pattern in patterns
    )
    return is_matched and FileFormat.of(file.name) is not None


def _write(reports: _Writers, found: Any) -> None:
    for file, write in reports.items():
        file.write_text(write(found), encoding="utf-8")


@contextmanager
def _progress() -> Iterator[Callable[[str], Progress]]:
    """Gives a function that adds a progress bar with a title."""
    with progress_bar() as bars:
        bars.live.transient = True

        def add(title: str) -> Progress:
            task = bars.add_task(title, total=None)
            return lambda done, total: bars.update(task, completed=done, total=total)

        yield add


def _require_comparisons(certificate: Certificate, asked: Sequence[str]) -> None:
    for case in certificate.cases:
        if not case.compared and (asked or not certificate.compared):
            raise CannotCompare(f"{case.name}: {'; '.join(case.not_compared)}")


def _require_all(certificate: Certificate) -> None:
    gaps = [
        f"{case.name}: {reason}"
        for case in certificate.cases
        for reason in case.not_compared
        if reason.endswith(NOT_INSTALLED)
    ]
    if gaps:
        raise CannotCompare("\n".join(["--require-all was given, and these were left out:", *gaps]))

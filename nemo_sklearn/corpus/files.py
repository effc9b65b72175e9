"""`filter_files` and `score_files`, and the job that their arguments describe."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Final, TypeAlias

from nemo_sklearn.corpus.failures import Unfinished, UsageError, usage_errors
from nemo_sklearn.corpus.formats import Conversion, FileFormat
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.monitor import Monitor
from nemo_sklearn.corpus.recipe import Recipe
from nemo_sklearn.corpus.run import Execution, run_job
from nemo_sklearn.corpus.search import Search
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import Shard
from nemo_sklearn.corpus.storage import STANDARD_STREAM, Location, StandardOutput, locate
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.plan.layout import with_scores, with_text_field
from nemo_sklearn.text.hash_order import hash_key, settle_seed
from nemo_sklearn.text.operators import check_threads

Path: TypeAlias = str | os.PathLike[str]
Check: TypeAlias = Callable[[Sequence[Source], Job], None]
"""A caller's own check of a job, which raises before anything is written."""

_STREAMED: Final = Conversion("jsonl", "none")
"""What goes to standard output."""

# Messages are worded for the command. These are the same options in Python.
_IN_PYTHON: Final = {
    "--overwrite": "overwrite=True",
    "--shard I/N": "shard=(i, n)",
    "--threads": "threads",
}


class _Default(str):
    """A default that can be told from the same string given as an argument."""


_UNSET_FIELD: Final = _Default("text")


def filter_files(
    steps: Any,
    inputs: Path | Iterable[Path],
    output: Path,
    *,
    rejects: Path | None = None,
    text_field: str = _UNSET_FIELD,
    scores: bool = False,
    shard: tuple[int, int] | None = None,
    hash_seed: int | None = None,
    threads: int | None = None,
    ray: str | bool | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write the records of some files that a recipe keeps.

    The files are streamed. If the call is interrupted, the same call does what is left. Input that
    cannot be read is named on standard error and in the summary's ``"problems"``.

    Parameters
    ----------
    steps : FilterSelector, or anything that one takes
        Your own filters, modifiers and fitted models may be among them. A `FilterSelector` also
        supplies the defaults of `text_field`, `hash_seed` and `threads`.
    inputs : path, URL or glob, or a list of them
        Files or folders.
    output : path or URL
        The folder to write, or ``"-"`` for JSONL on standard output.
    rejects : path or URL, optional
        A folder for all other records, each with the field ``rejected_by``.
    text_field : str, default="text"
        The field that the steps read. By default a pipeline file keeps its own fields.
    scores : bool, default=False
        Add each filter's score to the records.
    shard : (int, int), optional
        With ``(i, n)``, do share `i`, from 0, of the input files. All `n` shares may run at once.
    hash_seed : int, optional
        Break top-n-gram ties as NeMo does under ``PYTHONHASHSEED=hash_seed``. By default a numeric
        ``PYTHONHASHSEED`` if that is set, else 0.
    threads : int, optional
        How many cores to use; by default all.
    ray : str or bool, optional
        The address of a Ray cluster to run on. ``"local"`` starts one on this machine, and so does
        `True` unless ``RAY_ADDRESS`` is set. A cluster that this process has joined comes first.
    overwrite : bool, default=False
        Replace a different job's output, and files that are in the way.

    Returns
    -------
    summary : dict
        As in ``output/.nemo-sklearn/summary``. With `shard`, it covers this share only.

    Raises
    ------
    UsageError
        A `ValueError`, if the job cannot start. Nothing has been written.
    Unfinished
        If the job had to stop, as after a full disk or an error in a filter.

    Examples
    --------
    >>> from importlib.resources import files
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as kept:
    ...     summary = filter_files("english", files("nemo_sklearn") / "sample.jsonl", kept)
    >>> summary["documents"]
    12
    """
    return _from_python(**locals(), reject=True)


def score_files(
    steps: Any,
    inputs: Path | Iterable[Path],
    output: Path,
    *,
    rejects: Path | None = None,
    text_field: str = _UNSET_FIELD,
    scores: bool = True,
    shard: tuple[int, int] | None = None,
    hash_seed: int | None = None,
    threads: int | None = None,
    ray: str | bool | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write every record of some files, with one more field for each filter's score.

    The parameters, the result and the errors are those of `filter_files`. Modifiers are applied,
    scores are always added, and `rejects` gets only the invalid records.
    """
    return _from_python(**locals(), reject=False)


def _from_python(
    steps: Any, text_field: str, hash_seed: Any, threads: Any, **options: Any
) -> dict[str, Any]:
    field = None if text_field is _UNSET_FIELD else text_field
    if not isinstance(field, str | None):
        raise UsageError(f"text_field must be the name of a field, not {field!r}")
    if hasattr(steps, "_steps"):  # an estimator, whose own settings are the defaults
        field = _field_of(steps) if field is None else field
        hash_seed = _fitted_seed(steps) if hash_seed is None else hash_seed
        threads = steps.threads if threads is None else threads
    try:
        with Monitor() as monitor:
            return run_steps(
                steps,
                monitor,
                text_field=field,
                field_option="text_field=",
                hash_seed=hash_seed,
                threads=threads,
                **options,
            )
    except (UsageError, Unfinished) as error:
        for flag, parameter in _IN_PYTHON.items():
            error.args = (str(error).replace(flag, parameter),)
        raise


def _field_of(estimator: Any) -> str | None:
    """The name of the column that the estimator was given, or that `fit` found."""
    column = estimator.text_column
    if column is None:
        column = estimator.text_column_
        return column if isinstance(column, str) else None
    if isinstance(column, str):
        return column
    if not hasattr(estimator, "feature_names_in_"):
        raise UsageError(
            f"text_column={column!r} is a position, but the fields of a record have names. "
            "Pass text_field."
        )
    return str(estimator.feature_names_in_[column])


def _fitted_seed(estimator: Any) -> Any:
    """The estimator's seed. If it has none, `fit` settled one, perhaps in another process."""
    seed = getattr(estimator, "hash_seed", None)
    if seed is not None or not hasattr(estimator, "hash_key_"):
        return seed
    for seed in (None, 0):
        if hash_key(seed) == estimator.hash_key_:
            return seed
    raise UsageError(
        "the estimator was fitted under another PYTHONHASHSEED, and breaks ties by that one. "
        "Pass its value as hash_seed."
    )


def run_steps(
    steps: Any,
    monitor: Monitor,
    *,
    inputs: Path | Iterable[Path],
    output: Path | StandardOutput,
    rejects: Path | None,
    text_field: str | None,
    field_option: str,
    scores: bool,
    reject: bool,
    hash_seed: int | None,
    check: Check | None = None,
    **how: Any,
) -> dict[str, Any]:
    """`filter_files`, or without `reject` `score_files`, for Python and for the command."""
    with usage_errors():
        execution, seed = execution_of(**how), seed_of(hash_seed)
        steps = steps_of(steps)
        if text_field is not None:
            steps = with_text_field(steps, text_field)
        if scores := scores or not reject:
            steps = with_scores(steps, reject)
        out = output_of(output)
        paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        others = rejects_of(rejects)
        search = Search([os.fspath(path) for path in paths], [out, others])
        recipe = Recipe(steps, seed, score_rejected=scores, has_rejects=rejects is not None)
        conversion = _STREAMED if isinstance(out, StandardOutput) else Conversion()
        job = Job(recipe, out, others, conversion=conversion, field_option=field_option)
        if check:
            check(search.sources, job)
    return run_job(job, search, execution, monitor)


def execution_of(
    shard: Sequence[int] | None, threads: int | None, ray: str | bool | None, overwrite: bool
) -> Execution:
    index, count = shard if isinstance(shard, Sequence) and len(shard) == 2 else (None, None)
    if shard is None:
        index, count = 0, 1
    if not (isinstance(index, Integral) and isinstance(count, Integral) and 0 <= index < count):
        raise UsageError(f"shard must be two integers (i, n) with 0 <= i < n, not {shard!r}")
    address = (os.environ.get("RAY_ADDRESS") or "local") if ray is True else ray or None
    return Execution(Shard(int(index), int(count)), check_threads(threads), address, overwrite)


def seed_of(hash_seed: Any) -> int:
    if (seed := settle_seed(hash_seed)) == "process":
        raise UsageError(
            'a job with hash_seed="process" could not be resumed. Give hash_seed an integer.'
        )
    return seed


def output_of(path: Path | StandardOutput, options: Mapping[str, Any] | None = None) -> Location:
    if isinstance(path, StandardOutput):
        return path
    if path == STANDARD_STREAM:
        return StandardOutput.of(sys.stdout)
    folder = locate(path, options)
    folder.require_writable()
    if FileFormat.of(folder.name) and folder.entry() is None:
        raise UsageError(
            f"{folder} is named like a file, but the output is a folder with one file per input. "
            "Name a folder or, for one file of JSONL, redirect standard output, as in "
            "`-o - | gzip > out.jsonl.gz`."
        )
    return folder


def rejects_of(path: Path | None) -> Location | None:
    if path == STANDARD_STREAM:
        raise UsageError("the rejects go to a folder, not to standard output")
    return None if path is None else output_of(path)

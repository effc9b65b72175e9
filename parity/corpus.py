"""The user's own documents, read by the code that the ``nemo-sklearn`` command uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from nemo_sklearn.corpus import failures
from nemo_sklearn.corpus.formats import Batch, FieldSurvey
from nemo_sklearn.corpus.search import Search
from nemo_sklearn.corpus.sources import Source
from parity.outcomes import CannotCompare


class Document(NamedTuple):
    id: Any
    """The record's id, or else ``file:line``."""
    file: str
    line: int
    """The line or row in its file, from 1."""
    fields: dict[str, Any]


@dataclass(frozen=True)
class Request:
    """What to read."""

    inputs: Sequence[str]
    text_fields: Sequence[str] = ("text",)
    other_fields: Sequence[str] = ()
    id_field: str = "id"
    sample: int | None = None
    seed: int = 0


@dataclass
class Corpus:
    documents: list[Document] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out."""

    def texts(self, name: str) -> list[str]:
        """The strings in a text field."""
        return [text for each in self.documents if (text := each.fields[name]) is not None]


def read_corpus(request: Request) -> Corpus:
    """The valid records, or a sample of them, in the order of their files."""
    try:
        with failures.usage_errors():
            search = Search(request.inputs)
    except failures.UsageError as error:
        raise CannotCompare(str(error)) from None
    corpus = Corpus(files=[source.name for source in search.sources])
    corpus.notes += [f"Skipped {path}: {why}" for path, why in list(search.skipped.items())[:10]]
    if len(search.skipped) > 10:
        corpus.notes.append(f"Skipped {len(search.skipped) - 10:,} more files")
    documents = (each for source in search.sources for each in _read(source, request, corpus.notes))
    corpus.documents, total = _sampled(documents, request)
    if not corpus.documents:
        problem = f"the corpus has no valid record: {', '.join(corpus.files[:10])}"
        raise CannotCompare("\n".join([problem, *corpus.notes]))
    for name in request.text_fields:
        if not corpus.texts(name):
            raise CannotCompare(f'no record of the corpus has a string in the field "{name}"')
    if len(corpus.documents) < total:
        sampled = f"{len(corpus.documents):,} of {total:,} documents"
        corpus.notes.append(f"Compared a sample of {sampled}, drawn with --seed {request.seed}")
    return corpus


def _read(source: Source, request: Request, notes: list[str]) -> Iterator[Document]:
    file, wanted = str(source.location), [*request.text_fields, *request.other_fields]
    survey, invalid, first = FieldSurvey(), 0, ""
    try:
        for chunk in source.chunks(lambda _: None):
            batch = chunk.parse(request.text_fields)
            survey.add(FieldSurvey.of(batch, wanted))
            yield from _documents(batch, file, request)
            if batch.faults and not invalid:
                row = min(batch.faults)
                first = f"{batch.unit} {batch.place(row)}: {batch.faults[row]}"
            invalid += len(batch.faults)
        option = "--text-field " if len(request.text_fields) == 1 else None
        survey.check(wanted, request.text_fields, option)
    except (failures.Damaged, failures.ReadFailed, failures.Unreadable) as error:
        raise CannotCompare(f"{file}: {error}") from None
    if invalid:
        notes.append(f"Invalid records left out of {file}: {invalid:,}. The first is {first}")


def _documents(batch: Batch, file: str, request: Request) -> Iterator[Document]:
    columns: dict[str, list[Any]] = {n: batch.texts(n).to_list() for n in request.text_fields}
    columns |= {name: batch.values(name) for name in request.other_fields}
    ids = batch.values(request.id_field) if batch.has(request.id_field) else [None] * len(batch)
    for row, own in enumerate(ids):
        if row not in batch.faults:
            line = batch.place(row)
            name = f"{file}:{line}" if own is None else own if type(own) is int else str(own)
            yield Document(name, file, line, {n: column[row] for n, column in columns.items()})


def _sampled(documents: Iterator[Document], request: Request) -> tuple[list[Document], int]:
    """A reservoir sample, so that only the sample is ever in memory, and the number read."""
    random, size = Random(request.seed), request.sample
    chosen: list[tuple[int, Document]] = []
    total = 0
    for total, document in enumerate(documents, 1):
        if size is None or total <= size:
            chosen.append((total, document))
        elif (slot := random.randrange(total)) < size:
            chosen[slot] = total, document
    return [document for _, document in sorted(chosen)], total

"""Runs a whole NeMo pipeline file, with its own reader and writer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, Self

from nemo_sklearn.corpus.failures import UsageError, usage_errors
from nemo_sklearn.corpus.files import Check, Path, execution_of, output_of, rejects_of, seed_of
from nemo_sklearn.corpus.formats import Conversion, FileFormat, Kind
from nemo_sklearn.corpus.job import Job
from nemo_sklearn.corpus.monitor import Monitor
from nemo_sklearn.corpus.recipe import Recipe
from nemo_sklearn.corpus.run import run_job
from nemo_sklearn.corpus.search import COMPRESSED, Search
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.state import STATE
from nemo_sklearn.corpus.storage import STANDARD_STREAM
from nemo_sklearn.pipelines import PipelineFile

_NEMO_EXTENSIONS: Final = {"jsonl": (".jsonl", ".json"), "parquet": (".parquet",)}


@dataclass(frozen=True)
class NemoRules:
    """How the reader in a NeMo pipeline file picks its files: by extension, hidden or not."""

    format: Kind
    extensions: Sequence[str]
    recursive: bool
    storage_options: Mapping[str, Any] = field(repr=False)

    def takes(self, name: str) -> bool:
        """As in NeMo, except that a compression suffix may follow the extension."""
        endings = tuple(f".{extension.lower().lstrip('.')}" for extension in self.extensions)
        return any(each.lower().endswith(endings) for each in (name, COMPRESSED.sub("", name)))


def run_pipeline(
    file: PipelineFile,
    monitor: Monitor,
    *,
    rejects: Path | None,
    hash_seed: int | None,
    check: Check | None,
    **how: Any,
) -> dict[str, Any]:
    """Run a whole pipeline file, choosing and naming its files as NeMo's reader and writer do."""
    reader, writer = file.reader, file.writer
    with usage_errors():
        how["overwrite"] |= writer.mode == "overwrite"
        execution, seed = execution_of(**how), seed_of(hash_seed)
        if writer.path == STANDARD_STREAM:
            raise UsageError("a pipeline's writer needs a folder. `filter --config` takes `-o -`.")
        out, others = output_of(writer.path, writer.storage_options), rejects_of(rejects)
        if writer.mode == "error" and out.entry() and not (out / STATE).entry():
            raise UsageError(f"{out} is there already, and the writer's mode is 'error'")
        extensions = reader.extensions or _NEMO_EXTENSIONS[reader.format]
        rules = NemoRules(reader.format, extensions, reader.recursive, reader.storage_options)
        search = Search(reader.paths, [out, others], rules)
        recipe = Recipe(file.steps, seed, score_rejected=False, has_rejects=rejects is not None)
        conversion = _NemoConversion(writer.format, writer.compression, writer.extension)
        conversion = conversion.without_clashes(search.sources)
        job = Job(recipe, out, others, file.fields, conversion, "text_field=")
        if check:
            check(search.sources, job)
    return run_job(job, search, execution, monitor)


@dataclass(frozen=True)
class _NemoConversion(Conversion):
    """NeMo's writer takes the extension and the compression from its own settings alone."""

    clashing: frozenset[str] = frozenset()
    """Inputs such as ``a.json`` beside ``a.jsonl``, whose outputs keep the whole name as stem."""

    def without_clashes(self, sources: Sequence[Source]) -> Self:
        outputs = {source.name: self.apply(source.name, source.format)[0] for source in sources}
        uses = Counter(outputs.values())
        return replace(
            self, clashing=frozenset(name for name in outputs if uses[outputs[name]] > 1)
        )

    def apply(self, name: str, source: FileFormat) -> tuple[str, FileFormat]:
        if name in self.clashing:
            name += f".{source.kind}"
        if self.format != "jsonl":
            return super().apply(name, source)
        extension = self.extension or "jsonl"
        named = FileFormat.of(f"a.{extension}", "jsonl")
        compression = self.compression or (named.compression if named else None)
        return Conversion("jsonl", compression, extension).apply(name, source)

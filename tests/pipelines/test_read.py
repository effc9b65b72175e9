import sys
from importlib.resources import files

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from nemo_sklearn import FilterSelector
from nemo_sklearn.filters import SubstringFilter, WordCountFilter
from nemo_sklearn.language import LanguageFilter
from nemo_sklearn.pipelines import PipelineError, read_pipeline, read_steps, steps_of
from nemo_sklearn.plan.parameters import with_params
from nemo_sklearn.plan.steps import Step, adopt, resolve_steps
from tests.pipelines.nodes import TEXT, fasttext, heuristic, modifier, stage

STOCK = files("nemo_curator") / "config" / "text"
ENGLISH = STOCK / "heuristic_filter_english_pipeline.yaml"
PATHS = ["input_path=in", "output_path=out"]
WORDS = heuristic("WordCountFilter")
PLAIN = stage("ScoreFilter", WORDS)


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory, pages):
    import sentencepiece

    prefix = tmp_path_factory.mktemp("tokenizer") / "tiny"
    texts = iter(page["text"] for page in pages)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=texts, model_prefix=prefix, model_type="char", minloglevel=2
    )
    return f"{prefix}.model"


@pytest.mark.parametrize("preset", ["english", "non_english"])
def test_a_preset_is_nemos_stock_file(preset, nemo_stages):
    path = STOCK / f"heuristic_filter_{preset}_pipeline.yaml"
    theirs = resolve_steps([stage.filter_obj[0] for stage in nemo_stages(path)])
    assert resolve_steps(preset) == steps_of(path) == theirs


def test_the_code_preset_is_nemos_stock_file(tokenizer):
    file = read_pipeline(
        STOCK / "code_filter_pipeline.yaml", [*PATHS, f"path_to_tokenizer={tokenizer}"]
    )
    ours = with_params(resolve_steps("code"), {"tokenizer_fertility__path_to_tokenizer": tokenizer})
    assert file.steps == ours


def test_the_stock_fasttext_file_is_read_as_nemo_reads_it(lid_path, nemo_stages):
    path = STOCK / "fasttext_filter_pipeline.yaml"
    models = {f"fasttext_{each}_model_path": str(lid_path) for each in ("langid", "quality")}
    steps = read_steps(path, [f"{key}={value}" for key, value in models.items()])
    theirs = [adopt(stage.filter_obj[0]) for stage in nemo_stages(path, **models)]
    assert [step.operator for step in steps] == theirs


@pytest.mark.parametrize(
    ("stages", "filters"),
    [
        ("modules", "filters.heuristic_filter"),
        ("modules.score_filter", "filters"),
        ("filters.score_filter", "filters.heuristic.string"),
    ],
)
def test_the_module_paths_of_any_release_are_known(stages, filters, save):
    operator = {"_target_": f"{TEXT}.{filters}.WordCountFilter", "_args_": [7]}
    path = save({"_target_": f"{TEXT}.{stages}.ScoreFilter", "filter_obj": operator})
    assert steps_of(path) == [Step(WordCountFilter(7), "word_count")]


def test_a_target_is_never_imported(save, tmp_path, monkeypatch):
    (tmp_path / "own_filters.py").write_text("class WordCountFilter: ...")
    monkeypatch.syspath_prepend(tmp_path)
    path = save(stage("ScoreFilter", {"_target_": "own_filters.WordCountFilter"}))
    with pytest.raises(PipelineError, match=r"stages\.1: unknown _target_ own_filters"):
        steps_of(path)
    assert "own_filters" not in sys.modules


def test_overrides_set_add_and_delete():
    file = read_pipeline(
        ENGLISH,
        [
            "input_path=[a,b]",
            "output_path=${text_field}/kept",
            "text_field=body",
            "stages.12.filter_obj.min_words=20",
            "+stages.12.invert=true",
            "~stages.1",
            "hydra.run.dir=logs",
        ],
    )
    assert (file.reader.paths, file.writer.path) == (["a", "b"], "body/kept")
    assert {step.field for step in file.steps} == {"body"}
    assert file.steps[10] == Step(WordCountFilter(20), "word_count", invert=True, field="body")


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "010",
        "12:30",
        "1e-3",
        "1_000",
        "-inf",
        "True",
        "null",
        "'7'",
        "[a, 1]",
        "s3://b/*.gz",
        "a b",
        "",
    ],
)
def test_an_overrides_value_is_hydras(text, save):
    override = f"+stages.1.modifier_fn.label={text}"
    (step,) = read_steps(save(stage("Modify", modifier("FastTextLabelModifier"))), [override])
    theirs = OverridesParser.create().parse_override(override).value()
    assert repr(step.operator.label) == repr(theirs)


@pytest.mark.parametrize(
    "path",
    ["data/lang=en/*.jsonl", "données (2)", "part-[0-3].jsonl", "2024", "007", "1.10", "2024_01"],
)
def test_a_path_needs_no_quotes(path):
    assert read_pipeline(ENGLISH, [*PATHS, f"input_path={path}"]).reader.paths == [path]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "stages.0: input_path has no value.*input_path=VALUE"),
        (["input=x"], "the override input: the file has no key 'input'; it has .*input_path"),
        (["input_path"], "expected KEY=VALUE"),
        (["stages.99.invert=true"], "stages.99"),
        ([*PATHS, "+stages.12.filter_obj.min_word=2"], "stages.12: .*no parameter 'min_word'"),
        ([*PATHS, "stages.12.filter_obj.min_words=few"], "stages.12: .*'few', not a number"),
        ([*PATHS, "text_field=${absent}"], "stages.1: .*'absent' not found"),
    ],
)
def test_a_bad_override_is_named(overrides, message):
    with pytest.raises(PipelineError, match=message):
        read_pipeline(ENGLISH, overrides)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (stage("ScoreFilter", heuristic("WordcountFilter")), "Did you mean WordCountFilter"),
        ({"_target_": f"{TEXT}.modules.AddId"}, "unknown _target_"),
        ({"filter_obj": WORDS}, "a `_target_`"),
        ("ScoreFilter", "a `_target_`"),
        (None, "a `_target_`"),
        (stage("ScoreFilter", WORDS, inverted=True), "ScoreFilter has no parameter 'inverted'"),
        (stage("ScoreFilter", WORDS, invert="no"), "invert must be true or false"),
        (stage("ScoreFilter", modifier("UrlRemover")), "filter_obj must be a filter"),
        (stage("ScoreFilter", [WORDS] * 2, score_field="n"), "score_field must list 2"),
        (stage("ScoreFilter", heuristic("SubstringFilter")), "missing .* 'substring'"),
        (stage("ScoreFilter", heuristic("UrlsFilter", url_regex="(")), "UrlsFilter: missing \\)"),
        (stage("ScoreFilter", fasttext("FastTextLangId", model_path="absent")), "absent not found"),
        (stage("Score", WORDS), "missing .* 'score_field'"),
        (stage("Modify", modifier("UrlRemover"), input_fields=[["a", "b"]]), "one field"),
        (
            stage("Filter", fasttext("FastTextQualityFilter", model_path="m"), filter_field="q"),
            "Use a ScoreFilter",
        ),
        ({"_target_": f"{TEXT}.io.writer.JsonlWriter", "path": "x"}, "in the middle"),
    ],
)
def test_a_bad_stage_is_named(bad, message, save):
    with pytest.raises(PipelineError, match=rf"pipeline\.yaml: stages\.2: .*{message}"):
        read_pipeline(save(PLAIN, bad))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reader": {"read_kwargs": {"nrows": 5}}}, "read_kwargs.nrows=5 is not supported"),
        ({"reader": {"_generate_ids": True}}, "id generator"),
        ({"reader": {"fields": ["id"]}}, "word_count needs the field 'text'"),
        ({"reader": {"fields": ["text"]}, "writer": {"fields": ["id"]}}, "writer needs the field"),
        ({"writer": {"write_kwargs": {"partition_cols": ["id"]}}}, "partition_cols"),
        ({"writer": {"mode": "append"}}, "mode must be"),
        ({"defaults": ["base"]}, "only one file is read"),
    ],
)
def test_an_option_that_would_change_the_result_is_not_ignored(options, message, save):
    with pytest.raises(PipelineError, match=message):
        read_pipeline(save(PLAIN, **options))


def test_the_readers_and_writers_options_are_passed_on(save):
    secret = {"storage_options": {"secret": "hunter2"}}
    file = read_pipeline(
        save(
            stage("ScoreFilter", WORDS, score_field="n", resources={"cpus": 2}, verbose=True),
            reader={"fields": ["text", "id"], "blocksize": "1GB", "read_kwargs": secret},
            writer={
                "_target_": f"{TEXT}.io.writer.parquet.ParquetWriter",
                "mode": "Overwrite",
                "write_kwargs": {"compression": "zstd", "index": False},
            },
        )
    )
    assert file.fields == ["text", "id", "n"]
    assert file.reader.storage_options == {"secret": "hunter2"}
    assert "hunter2" not in repr(file)
    writer = file.writer
    assert (writer.format, writer.mode, writer.compression) == ("parquet", "overwrite", "zstd")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (stage("Filter", WORDS, filter_field="n"), "read 'text' and 'n'"),
        (stage("ScoreFilter", WORDS, text_field="title"), "read 'text' and 'title'"),
        (stage("Modify", modifier("UrlRemover"), output_fields="clean"), "writes to 'clean'"),
    ],
)
def test_steps_are_refused_where_one_column_cannot_express_the_file(second, message, save):
    with pytest.raises(ValueError, match=message):
        FilterSelector(save(PLAIN, second)).fit()


def test_a_reason_is_the_filters_plain_name(save):
    steps = steps_of(
        save(
            stage("Score", WORDS, score_field="n"),
            stage("Filter", WORDS, filter_field="n"),
            stage("ScoreFilter", WORDS, name="length"),
        )
    )
    assert [step.name for step in steps if step.rejects] == ["word_count", "length"]


def test_an_escape_is_undone_as_often_as_nemo_undoes_it(save, nemo_stages):
    escaped = heuristic("SubstringFilter", substring="\\" * 7 + "${x}", position="any")
    path = save(stage("ScoreFilter", escaped))
    theirs = adopt(nemo_stages(path)[0].filter_obj[0])
    assert read_steps(path)[0].operator == theirs == SubstringFilter("${x}", "any")


def test_an_alias_repeats_a_stage(save):
    path = save(PLAIN, PLAIN)
    assert "*id" in path.read_text()
    assert [step.name for step in steps_of(path)] == ["word_count", "word_count_2"]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "PIPELINE.YML"
    path.write_text(ENGLISH.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert steps_of(path) == resolve_steps("english")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stages: []".encode("utf-16"), "Save it as UTF-8"),
        (b"stages:\n\t- a", "line 2"),
        (b"stages: []\nstages: []", "duplicate key"),
        (b"stages: &again [*again]", "once its aliases are written out"),
        (b"#" * 10_000_001, "Is it a pipeline file"),
        (b"", "a list under `stages`"),
        (b"- a", "a list under `stages`"),
        (b"stages: []", "the first stage must be a JsonlReader"),
        ((STOCK / "exact_deduplication_pipeline.yaml").read_bytes(), "needs NeMo itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_pipeline_is_refused_with_the_cause(content, message, tmp_path):
    (path := tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(PipelineError, match=rf"(?s)bad\.yaml: .*{message}"):
        read_pipeline(path)


def test_a_file_can_name_the_language_filter(save, lid_path):
    options = {"target_language": "de", "model_path": str(lid_path), "use_lingua_fallback": False}
    node = {"_target_": "nemo_sklearn.language.LanguageFilter", **options}
    [step] = read_pipeline(save(stage("ScoreFilter", node))).steps
    assert step == Step(LanguageFilter(**options), "language")

"""Each command's results, against live NeMo's."""

import gzip
import json
import os
import pty
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from nemo_curator.config.run import create_pipeline_from_yaml
from nemo_curator.tasks import DocumentBatch
from omegaconf import OmegaConf

from nemo_sklearn._native import Texts
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.report import Report
from tests.corpus.files import (
    COMMAND,
    GOOD,
    PAGES,
    SAMPLE,
    SHORT,
    counts,
    jsonl,
    numbered,
    put,
    records,
    summary,
    tree,
    zstd,
)
from tests.pipelines.nodes import TEXT, fasttext, heuristic, modifier, stage

STOCK = files("nemo_curator") / "config" / "text"
ENGLISH = STOCK / "heuristic_filter_english_pipeline.yaml"
NAMES = [step.name for step in resolve_steps("english")]


@pytest.fixture(autouse=True)
def pages(command):
    put("in/pages.jsonl", SAMPLE)


def nemo_stages(path, **values):
    values = {"input_path": "in", "output_path": "nemo", **values}
    config = OmegaConf.merge(OmegaConf.load(path), values)
    return create_pipeline_from_yaml(config, log_config=False).stages[1:-1]


def through_nemo(stages, pages=PAGES):
    batch = DocumentBatch(dataset_name="pages", data=pd.DataFrame(pages))
    for each in stages:
        each.setup()
        batch = each.process(batch)
    return batch.to_pandas().to_dict("records")


def save(*stages, reader="Jsonl", writer="Jsonl", reading=(), **writing):
    first = {"_target_": f"{TEXT}.io.reader.{reader}Reader", "file_paths": "in", **dict(reading)}
    last = {"_target_": f"{TEXT}.io.writer.{writer}Writer", "path": "out", **writing}
    Path("p.yaml").write_text(yaml.safe_dump({"stages": [first, *stages, last]}))


def test_filter_keeps_what_nemo_keeps_and_gives_its_first_reason(command):
    filters = [each.filter_obj[0] for each in nemo_stages(ENGLISH)]

    def reason(text):
        keeps = (each.keep_document(each.score_document(text)) for each in filters)
        return next((name for name, keep in zip(NAMES, keeps, strict=True) if not keep), None)

    reasons = [reason(page["text"]) for page in PAGES]
    ended = command("filter in -o out --rejects rejects")
    judged = list(zip(PAGES, reasons, strict=True))
    assert records("out/pages.jsonl") == [page for page, why in judged if not why]
    assert records("rejects/pages.jsonl") == [p | {"rejected_by": why} for p, why in judged if why]
    assert summary()["rejected_by"] == Counter(filter(None, reasons))
    table = dict(line.split()[:2] for line in ended.out.splitlines())
    assert all(table[name] == str(count) for name, count in summary()["rejected_by"].items())


def test_score_writes_every_record_with_nemos_scores(command):
    put("in/pages.jsonl", SAMPLE + jsonl({"text": ""}, {"text": None}))
    assert command("score in -o out").status == 0
    *scored, blank, null = records("out/pages.jsonl")
    for name, each in zip(NAMES, nemo_stages(ENGLISH), strict=True):
        if "top" not in name:  # these depend on this process's hash seed
            theirs = [each.filter_obj[0].score_document(page["text"]) for page in PAGES]
            assert repr([record[name] for record in scored]) == repr(theirs)
    assert (blank["word_count"], blank["mean_word_length"]) == (0, None)
    assert null == dict.fromkeys(["text", *NAMES])
    assert counts() == (len(PAGES) + 2, len(PAGES) + 2, 0, 0)


def test_the_hash_seed_decides_ties_as_it_does_in_nemo(command, monkeypatch):
    texts = [f"a{n} b extraordinarily long{n}" for n in range(40)]
    put("in/pages.jsonl", jsonl(*({"text": text} for text in texts)))
    top = heuristic("repetition.RepeatingTopNGramsFilter", n=2, max_repeating_ngram_ratio=0.5)
    save(stage("ScoreFilter", top))
    code = (
        "import json, sys\n"
        "from nemo_curator.stages.text.filters.heuristic.repetition import *\n"
        "top = RepeatingTopNGramsFilter(2, 0.5)\n"
        "print(json.dumps([t for t in sys.argv[1:] if top.keep_document(top.score_document(t))]))"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    theirs = json.loads(subprocess.check_output([sys.executable, "-c", code, *texts]))
    command("filter in -o inherited --config p.yaml")
    monkeypatch.delenv("PYTHONHASHSEED")
    command("filter in -o given --config p.yaml --hash-seed 7")
    command("filter in -o default --config p.yaml")
    assert [record["text"] for record in records("given/pages.jsonl")] == theirs
    assert tree("inherited") == tree("given")
    assert records("default/pages.jsonl") != records("given/pages.jsonl")
    assert (summary("given")["hash_seed"], summary("default")["hash_seed"]) == (7, 0)


@pytest.mark.parametrize("config", ["english", ENGLISH])
def test_set_and_text_field_reach_a_preset_and_a_file(command, config):
    put("in/pages.jsonl", jsonl({"body": GOOD}))
    options = "--text-field body --set word_count.min_words=1000"
    command(f"filter in -o out --config {config} {options}")
    assert summary()["rejected_by"] == {"word_count": 1}
    command(f"filter --set word_count.invert=true in -o inverse --config {config} {options}")
    assert counts("inverse") == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--config englsh", "neither a preset"),
        ("--config missing.yaml", "missing.yaml"),
        ("--set word_count.min_word=1", "no parameter 'min_word'"),
        ("--set words.min_words=1", "the steps are"),
        ("--set word_count.min_words=many", "needs a number"),
        ("--set word_count.invert=no", "needs true or false"),
        ("--set word_count", "must look like"),
        ("--hash-seed -1", "hash_seed must be"),
        ("--threads 0", "--threads"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(command, options, cause):
    ended = command(f"filter in -o out {options}")
    assert (ended.status, cause in ended.err) == (2, True), ended.err
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["english", "non_english"])
def test_run_takes_a_stock_pipeline_with_overrides(command, name):
    path = STOCK / f"heuristic_filter_{name}_pipeline.yaml"
    stages = nemo_stages(path)
    place = next(n for n, each in enumerate(stages) if each.name == "word_count")
    stages[place].filter_obj[0]._min_words = 65
    override = f"stages.{place + 1}.filter_obj.min_words=65"
    assert command(f"run {path} input_path=in --threads 1 output_path=out {override}").status == 0
    assert records("out/pages.jsonl") == through_nemo(stages)


def test_run_takes_the_stock_code_and_fasttext_pipelines(command, lid_path):
    import sentencepiece

    code = "# Add up the numbers\n" + "".join(f"total = total + number * {n}\n" for n in range(9))
    pages = [{"text": code}, {"text": "x = 1"}, {"text": GOOD}]
    put("in/pages.jsonl", jsonl(*pages))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*code.splitlines(), GOOD]),
        model_prefix="pieces",
        model_type="bpe",
        vocab_size=200,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    path = STOCK / "code_filter_pipeline.yaml"
    assert not command(f"run {path} input_path=in output_path=out path_to_tokenizer=pieces.model")[
        0
    ]
    theirs = through_nemo(nemo_stages(path, path_to_tokenizer="pieces.model"), pages)
    assert records("out/pages.jsonl") == theirs == pages[:1]

    models = f"fasttext_langid_model_path={lid_path} fasttext_quality_model_path={lid_path}"
    options = f"{models} stages.2.filter_obj.label=__label__en stages.2.filter_obj.alpha=0.0001"
    path = STOCK / "fasttext_filter_pipeline.yaml"
    assert command(f"run {path} input_path=in output_path=fast {options}").status == 0
    assert pages[2] in records("fast/pages.jsonl")


def test_run_scores_filters_and_modifies_as_nemo_does(command, lid_path):
    pages = [page | {"title": f"**{page['id']}** é", "size": page["id"] * 10} for page in PAGES]
    put("in/pages.jsonl", jsonl(*pages))
    save(
        stage("Modify", modifier("MarkdownRemover"), input_fields="title"),
        stage("Modify", modifier("Slicer", left=0, right=20), output_fields="start"),
        stage("Score", heuristic("WordCountFilter"), score_field="words"),
        stage("Filter", heuristic("WordCountFilter", min_words=10), filter_field="words"),
        stage("Filter", heuristic("WordCountFilter", min_words=30), filter_field="size"),
        stage("ScoreFilter", fasttext("FastTextLangId", model_path=str(lid_path)), score_field="l"),
    )
    assert command("run p.yaml").status == 0
    assert records("out/pages.jsonl") == through_nemo(nemo_stages("p.yaml"), pages) != []


def test_a_changed_model_makes_a_different_job(command, lid_path):
    shutil.copy(lid_path, "model.ftz")
    save(stage("ScoreFilter", fasttext("FastTextLangId", model_path="model.ftz")))
    command("run p.yaml")
    put("model.ftz", lid_path.read_bytes()[:-4] + b"\0\0\x80\x3f")
    assert "a different job" in command("run p.yaml").err


def test_an_error_in_a_filter_stops_the_job_and_names_the_line(command):
    put("in/pages.jsonl", jsonl({"size": 70}, {"size": "large"}))
    put(
        "own_sizes.py",
        b"class Large:\n"
        b"    def score_document(self, text): return len(text)\n"
        b"    def keep_document(self, score): return score > 50\n",
    )
    save(stage("Filter", {"_target_": "own_sizes.Large"}, filter_field="size"))
    ended = command("run p.yaml --import own_sizes.py")
    assert (ended.status, tree("out")) == (3, {})
    assert "in/pages.jsonl: line 2: TypeError" in ended.err


def test_an_unknown_target_is_refused_before_any_work(command):
    save({"_target_": "os.mkdir", "path": "made"})
    ended = command("run p.yaml")
    assert (ended.status, "unknown _target_ os.mkdir" in ended.err) == (2, True)
    assert sorted(path.name for path in Path().iterdir()) == ["in", "p.yaml"]


def test_the_writers_fields_keep_their_bytes(command):
    put("in/pages.jsonl", b'{"secret":1, "price" : 1.50,"text":"**a**","more":{}}\n')
    words = stage("Score", heuristic("WordCountFilter"), score_field="words")
    save(stage("Modify", modifier("MarkdownRemover")), words, fields=["price", "text", "words"])
    command("run p.yaml")
    assert tree("out")["pages.jsonl"] == b'{"price" : 1.50,"text":"a","words":1}\n'


@pytest.mark.parametrize(
    ("options", "name", "unpack"),
    [
        ({"write_kwargs": {"compression": "zstd"}}, "pages.jsonl.zst", zstd.decompress),
        ({"file_extension": "json.gz"}, "pages.json.gz", gzip.decompress),
        ({"file_extension": "ndjson"}, "pages.ndjson", bytes),
    ],
)
def test_the_writer_may_choose_name_and_compression(command, options, name, unpack):
    save(**options)
    command("run p.yaml")
    assert unpack(tree("out")[name]) == SAMPLE


@pytest.mark.usefixtures("small_chunks")
def test_jsonl_becomes_parquet_and_back(command):
    pages = [page | {"day": "2024-03-05", "size": 1} for page in numbered(60)]
    pages.append({"id": 2**62 + 1, "text": SHORT, "day": None, "size": 0.5, "late": [{"a": 1}]})
    put("in/pages.jsonl", jsonl(*pages))
    save(writer="Parquet")
    assert command("run p.yaml").status == 0
    expected = [{"late": None} | page for page in pages]
    assert pq.read_table("out/pages.parquet").to_pylist() == expected
    save(reader="Parquet", reading={"file_paths": "out"}, path="back")
    assert command("run p.yaml").status == 0
    assert records("back/pages.jsonl") == expected


def test_records_that_fit_no_one_schema_are_named(command):
    put("in/pages.jsonl", jsonl({"id": 1}, {"id": "two"}))
    save(writer="Parquet")
    ended = command("run p.yaml")
    assert (ended.status, "does not fit one Parquet schema" in ended.err) == (1, True)


@pytest.mark.parametrize("ids", [[2**64 - 1], [0.5, 2**60 + 1], [{"all": [0.5, -(10**17) - 1]}]])
def test_an_integer_is_never_rounded_on_its_way_to_parquet(command, ids):
    put("in/rounded.jsonl", jsonl(*({"id": id} for id in ids)))
    put("in/exact.jsonl", jsonl({"id": 2**60 + 1, "size": 1e30}, {"id": None, "size": 2**63}))
    save(writer="Parquet")
    ended = command("run p.yaml")
    assert (ended.status, "rounded.jsonl: has the integer" in ended.err) == (1, True)
    assert set(tree("out")) == {"exact.parquet", "pages.parquet"}


def test_a_reader_takes_only_its_own_format_and_lists_the_rest(command):
    pq.write_table(pa.Table.from_pylist(PAGES), "in/more.parquet")
    save()
    assert "in/more.parquet: not read" in command("run p.yaml").err
    assert summary()["files"] == 1


@pytest.mark.parametrize(("mode", "status"), [("ignore", 2), ("error", 2), ("overwrite", 0)])
def test_no_writers_mode_deletes_other_files(command, mode, status):
    put("out/pages.jsonl", b"old")
    put("out/notes.txt", b"mine")
    save(mode=mode)
    assert command("run p.yaml").status == status
    assert tree("out")["notes.txt"] == b"mine"


def test_report_counts_as_filter_does_and_writes_the_page_of_the_valid_records(command):
    put("in/pages.jsonl", SAMPLE + b"bad\n" + jsonl({"text": None}))
    put("in/wrong.jsonl", jsonl({"body": GOOD}))
    filtered, reported = command("filter in -o out"), command("report in -o pages/report.html")
    assert reported.status == 1
    assert sorted(reported.err.splitlines()) == sorted(filtered.err.splitlines())
    assert sorted(reported.out.splitlines()[:-1]) == sorted(filtered.out.splitlines()[:-1])
    expected = (
        Report(Plan(resolve_steps("english")))
        .add(Texts([*(p["text"] for p in PAGES), None]), ids=[*(p["id"] for p in PAGES), None])
        .to_html()
    )
    assert tree("pages") == {"report.html": expected.encode()}


def test_report_replaces_only_an_earlier_report(command):
    put("notes.html", b"mine")
    assert [command("report in -o report.html").status for _ in range(2)] == [0, 0]
    assert command("report in -o notes.html").status == 2
    assert command("report in -o in/pages.jsonl --overwrite").status == 2
    assert (Path("notes.html").read_bytes(), tree("in")) == (b"mine", {"pages.jsonl": SAMPLE})


@pytest.mark.parametrize(("path", "needed"), [("in", set()), ("a.parquet", {"pyarrow"})])
def test_the_command_loads_no_heavy_library(command, path, needed):
    pq.write_table(pa.Table.from_pylist(PAGES), "a.parquet")
    code = "import sys; from nemo_sklearn.cli import main; main(); print(*sys.modules)"
    arguments = ["filter", path, "-o", "out", "--scores", "--rejects", "rejects"]
    loaded = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split()
    heavy = {
        "loky",
        "requests",
        "sklearn",
        "pandas",
        "nemo_curator",
        "pyarrow",
        "fsspec",
        "rich",
        "omegaconf",
        "ray",
        "nemo_sklearn.filters.tokens",
        "nemo_sklearn.modifiers.unicode",
        "nemo_sklearn.pipelines.read",
    }
    assert (heavy & set(loaded), counts()[0]) == (needed, len(PAGES))


def test_only_a_terminal_gets_a_progress_bar(command):
    put("in/pages.jsonl", jsonl(*numbered(5000)))
    assert command("filter in -o plain").err == ""
    screen, terminal = pty.openpty()
    arguments, environment = ["filter", "in", "-o", "out"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *arguments], stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux ends a closed terminal with an error
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    size = f"{Path('in/pages.jsonl').stat().st_size / 1e6:.1f}"
    assert f"{size}/{size} MB" in shown.decode()


@pytest.mark.parametrize(
    ("config", "is_told"), [("english", True), ("non_english", True), ("multilingual", False)]
)
def test_a_script_that_the_filters_cannot_handle_leads_to_multilingual(command, config, is_told):
    put("in/zh.jsonl", jsonl(*[{"text": "今天天气很好，我们去公园散步。" * 20}] * 20))
    assert (
        "the preset multilingual" in command(f"filter in -o out --config {config}").err
    ) == is_told


def test_one_stray_document_among_many_files_leads_to_no_advice(command):
    for number in range(4):
        put(f"in/{number}.jsonl", jsonl(*numbered(5)))
    put("in/zh.jsonl", jsonl({"text": "今天天气很好，我们去公园散步。" * 20}))
    assert command("filter in -o out").err == ""


def test_configs_run_in_order_and_a_step_may_be_dropped_or_filled_in(command):
    put("in/pages.jsonl", jsonl({"text": f"**{GOOD}**"}, {"text": SHORT}))
    save(
        stage("ScoreFilter", heuristic("SubstringFilter", substring="${start}", position="prefix"))
    )
    Path("q.yaml").write_text(Path("p.yaml").read_text() + "start: ???\n")
    save(stage("Modify", modifier("MarkdownRemover")))
    line = "filter in -o out --config p.yaml --config q.yaml --config english"
    assert "--set start=VALUE" in command(line).err
    command(f"{line} --set start={GOOD.split()[0]} --set word_count=drop --scores")
    (record,) = records("out/pages.jsonl")
    assert (record["text"], "word_count" in record, "urls" in record) == (GOOD, False, True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import absent", "cannot import own.py"), ("class Step: pass", "own.Step is not a filter")],
)
def test_a_bad_import_is_a_usage_error(source, cause):
    put("own.py", source.encode())
    save(stage("ScoreFilter", {"_target_": "own.Step"}))
    ended = subprocess.run([*COMMAND, "run", "p.yaml", "--import", "own.py"], capture_output=True)
    assert (ended.returncode, cause.encode() in ended.stderr) == (2, True)
    assert not Path("out").exists()

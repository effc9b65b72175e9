"""The command beside datatrove, dolma and datamap-rs: JSONL to JSONL, on one core. Linux only.

    pytest bench/test_peers.py --corpus pages.jsonl.gz --peers PYTHON --datamap BINARY

PYTHON has datatrove 0.10.1 (with spacy, regex and orjson) and dolma 1.2.1. Their pins conflict, so
override them with ``numpy<2``, and any ``fsspec``, ``s3fs`` and ``tokenizers``.

Each peer runs those of NeMo's English rules that it has, at NeMo's thresholds, and we run all 28.
No peer has the five ratios of characters: non-alphanumeric, digits, URLs, spaces and parentheses.
Their definitions differ, so the share that each keeps is printed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.resources import files

import pytest

LARGE_MEGABYTES = 200
# Keeps the peers from asking for models or credentials. They have no network in any case.
OFFLINE = {"HF_HUB_OFFLINE": "1", "AWS_EC2_METADATA_DISABLED": "true", "AWS_REGION": "us-east-1"}
KEPT = {
    "datamap-rs": "out/step_final/pages.jsonl",
    "datatrove": "out/00000.jsonl",
    "dolma": "out/documents/pages.jsonl",
}

# Each script defines run(), which filters documents/ into out/ and counts the records read.
OURS = """
import json
from nemo_sklearn.cli import main

def run():
    assert main(["filter", "documents", "-o", "out", "--threads", "1"]) == 0
    return json.load(open("out/.nemo-sklearn/summary"))["documents"]
"""
# The C4 rules that NeMo lacks are off. Most of the others drop lines, where NeMo drops documents.
DATATROVE = """
from os.path import abspath
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import C4QualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

def run():
    c4 = C4QualityFilter(
        remove_citations=False,
        min_num_sentences=-1,
        min_words_per_line=-1,
        filter_javascript=False,
        filter_curly_bracket=False,
    )
    rules = [GopherQualityFilter(), GopherRepetitionFilter(), c4]
    reader = JsonlReader(abspath("documents"))
    writer = JsonlWriter(abspath("out"), compression=None)
    stats = LocalPipelineExecutor([reader, *rules, writer], logging_dir=abspath("logs")).run()
    return stats.stats[1]["total"].total
"""
# dolma tags, then its Rust mixer filters on the tags. It has no rules on repeated paragraphs.
DOLMA = """
import os, nltk

# On import dolma downloads punkt, which neither tagger uses.
nltk.download = lambda name: None

import dolma
from dolma.core.runtime import create_and_run_tagger

def gopher(name):
    return f".attributes.tags__gopher_v2__{name}[0][2]"

def c4(name):
    return f".attributes.tags__c4_v2__{name}"

TOP = {2: 0.2, 3: 0.18, 4: 0.16}
DUPLICATE = {5: 0.15, 6: 0.14, 7: 0.13, 8: 0.12, 9: 0.11, 10: 0.1}
MINIMA = {
    "word_count": 50,
    "median_word_length": 3,
    "fraction_of_words_with_alpha_character": 0.8,
    "required_word_count": 2,
}
MAXIMA = {
    "word_count": 100_000,
    "median_word_length": 10,
    "symbol_to_word_ratio": 0.1,
    "fraction_of_lines_starting_with_bullet_point": 0.9,
    "fraction_of_lines_ending_with_ellipsis": 0.3,
    "fraction_of_duplicate_lines": 0.3,
    "fraction_of_characters_in_duplicate_lines": 0.2,
    **{f"fraction_of_characters_in_most_common_{n}grams": TOP[n] for n in TOP},
    **{f"fraction_of_characters_in_duplicate_{n}grams": DUPLICATE[n] for n in DUPLICATE},
}
EXCLUDE = [
    *(f"{gopher(name)} < {limit}" for name, limit in MINIMA.items()),
    *(f"{gopher(name)} > {limit}" for name, limit in MAXIMA.items()),
    f"{c4('has_lorem_ipsum')} != null",
    f"({c4('lines_with_no_ending_punctuation')} | length) > 0.85 * {c4('line_count')}[0][2]",
]

def run():
    documents = [os.path.abspath("documents/pages.jsonl")]
    # All that debug does is to tag in this process, which spares dolma the start of a worker.
    create_and_run_tagger(
        documents, ["gopher_v2", "c4_v2"], experiment="tags", metadata="logs", debug=True
    )
    stream = {
        "name": "kept",
        "documents": documents,
        "attributes": ["tags"],
        # One expression, because the mixer copies the record for each.
        "filter": {"include": [], "exclude": [" or ".join(EXCLUDE)], "syntax": "jq"},
        "output": {"path": "out", "max_size_in_bytes": 2**40, "discard_fields": ["attributes"]},
        "compression": {"input": None, "output": None},
    }
    folders = {"input": "work", "output": "work"}
    dolma.mixer({"streams": [stream], "work_dir": folders, "processes": 1, "shuffle": False})
    return sum(1 for _ in open("attributes/tags/pages.jsonl", "rb"))
"""
# The first run, on other text, loads whatever is loaded lazily. Only the second is timed.
WARM_THEN_RUN = """
import os
os.chdir("warm")
run()
os.chdir("..")
print("ready", flush=True)
input()
print("read", run(), flush=True)
input()
"""
# Cheap rules first. It has none on end marks, long words or boilerplate other than lorem ipsum.
DATAMAP_RULES = {
    "stop_word_filter": {"min_stop_word": 2},
    "regex_text_filter": {"regex_string": "(?i-u)lorem ipsum"},
    "bullet_filter": {"max_bullet_ratio": 0.9},
    "ellipsis_line_ratio_filter": {"max_ratio": 0.3},
    "word_len_filter": {"lower_bound": 3, "upper_bound": 10},
    "alphabetic_word_ratio_filter": {"max_ratio": 0.2},
    "symbol_ratio_filter": {"max_symbol_to_word_ratio": 0.1},
    "page_len_filter": {"length_type": "word", "lower_bound": 50, "upper_bound": 100_000},
    "massive_web_repetition_filter": {},
}


def given(config, option):
    if path := config.getoption(option):
        # Not resolve(): a virtual environment's Python is a link.
        return path.absolute()
    return pytest.skip(f"this peer needs {option}")


def confined(*command):
    """The command, on one core and with no network."""
    return ["unshare", "-n", "taskset", "-c", str(max(os.sched_getaffinity(0))), *command]


def write_documents(folder, lines, copies=1):
    """Write the one file that all read, in dolma's layout. Gives the number of records."""
    records = (
        {"id": str(number), "source": "bench", "text": json.loads(line)["text"]}
        for number, line in enumerate(lines)
    )
    data = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    (folder / "documents").mkdir(parents=True)
    (folder / "documents" / "pages.jsonl").write_bytes(data * copies)
    return len(lines) * copies


class Heat:
    """One contender on one file, with the check that it did the whole job."""

    def __init__(self, race, corpus, folder, job, copies):
        self.race, self.corpus, self.folder, self.job = race, corpus, folder, job
        self.records = write_documents(folder, corpus.lines, copies)
        self.figures = {"text": corpus.name, "megabytes": corpus.megabytes * copies, "rounds": 3}

    def clear(self):
        for path in self.folder.iterdir():
            if path.is_dir() and path.name != "documents":
                shutil.rmtree(path)

    def time_command(self, contender, *command):
        """Time a process from start to exit. Gives what it printed."""

        def run(_):
            return subprocess.check_output(confined(*command), cwd=self.folder, text=True)

        return self.race(self.job, contender, run, self.clear, **self.figures)

    def time_script(self, contender, python, script):
        """Time a script's run() in a process that is warm, but has not seen this text."""
        sample = (files("nemo_sklearn") / "sample.jsonl").read_bytes().splitlines()

        def start():
            children.close()
            self.clear()
            write_documents(self.folder / "warm", sample)
            child = subprocess.Popen(
                confined(python, "-c", script + WARM_THEN_RUN),
                cwd=self.folder,
                env=os.environ | OFFLINE,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            children.callback(child.communicate, "\n")
            assert "ready\n" in child.stdout
            return child

        def run(child):
            print(file=child.stdin, flush=True)
            return next(int(line.split()[1]) for line in child.stdout if line.startswith("read "))

        with ExitStack() as children:
            return self.race(self.job, contender, run, start, **self.figures)

    def time_datamap(self, binary):
        """Its start takes milliseconds. It always writes the rejected records too."""
        steps = [{"name": name, "kwargs": each} for name, each in DATAMAP_RULES.items()]
        (self.folder / "rules.json").write_text(json.dumps({"pipeline": steps}))
        paths = ["--input-dir", "documents", "--output-dir", "out", "--config", "rules.json"]
        printed = self.time_command("datamap-rs", binary, "--threads", "1", "map", *paths)
        return int(re.search(r"Processed (\d+) total", printed)[1])

    def check(self, contender, read, capsys):
        with (self.folder / KEPT.get(contender, "out/pages.jsonl")).open("rb") as file:
            kept = sum("text" in json.loads(line) for line in file)
        assert read == self.records
        assert 0 < kept < read
        with capsys.disabled():
            print(
                f"\n{self.corpus.name}: {contender} kept {kept:,} of {read:,} ({kept / read:.0%})"
            )


@pytest.fixture
def scratch(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("contender", ["ours", "datamap-rs", "dolma", "datatrove"])
def test_each_document_once(race, corpus, scratch, pytestconfig, capsys, contender):
    """No document repeats, so no cache is flattered. No Python's start is timed."""
    heat = Heat(race, corpus, scratch, "peers, each document once, warm", copies=1)
    if contender == "ours":
        read = heat.time_script(contender, sys.executable, OURS)
    elif contender == "datamap-rs":
        read = heat.time_datamap(given(pytestconfig, "--datamap"))
    else:
        script = DOLMA if contender == "dolma" else DATATROVE
        read = heat.time_script(contender, given(pytestconfig, "--peers"), script)
    heat.check(contender, read, capsys)


@pytest.mark.parametrize("contender", ["ours", "ours, with rejects", "datamap-rs"])
def test_a_large_file(race, corpus, scratch, pytestconfig, capsys, contender):
    """The corpus, repeated until the start of a process counts for little."""
    copies = max(1, round(LARGE_MEGABYTES / corpus.megabytes))
    heat = Heat(race, corpus, scratch, f"peers, {LARGE_MEGABYTES} MB, start to exit", copies)
    if contender == "datamap-rs":
        read = heat.time_datamap(given(pytestconfig, "--datamap"))
    else:
        rejects = [] if contender == "ours" else ["--rejects", "rejects"]
        arguments = ["filter", "documents", "-o", "out", "--threads", "1", *rejects]
        heat.time_command(contender, sys.executable, "-m", "nemo_sklearn", *arguments)
        read = json.loads((scratch / "out/.nemo-sklearn/summary").read_text())["documents"]
    heat.check(contender, read, capsys)

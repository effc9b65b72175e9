"""A whole recipe against NeMo's own classes, on one core, in CPU time.

    PYTHONHASHSEED=0 NEMO_SKLEARN_SIMD=avx2 pytest bench/test_recipe.py -s --corpus pages.jsonl.gz

The recipe is Unicode repair, language identification, the English cascade, a fastText quality model
and a GPT-2 token count. Each step sees only what the steps before it keep. Every round loads its
models anew, untimed, so no cache has seen a word of the corpus.
"""

import json
import resource
import subprocess
import sys
import time

import fasttext
import pytest

from bench.twins import nemo_twin
from nemo_sklearn import FilterSelector, filter_files, filters, presets
from nemo_sklearn.modifiers import UnicodeReformatter

ROUNDS = 3
LABEL = "__label__hq"


@pytest.fixture(scope="session")
def quality_model(corpus, tmp_path_factory):
    """DCLM's settings: fastText's defaults with word bigrams, which make 800 MB of weights.

    Like DCLM's model, it knows nearly every word that it meets. Its task is made up.
    """
    folder = tmp_path_factory.mktemp("quality")
    lines, path = folder / "lines.txt", folder / "model.bin"
    texts = (" ".join(text.split()) for text in corpus.fresh()[:5000])
    labelled = (f"{'__label__cc' if ' your ' in text else LABEL} {text}\n" for text in texts)
    lines.write_text("".join(labelled), "utf-8", "replace")
    # With under ten threads, fastText leaves part of its matrix uninitialized.
    model = fasttext.train_supervised(str(lines), wordNgrams=2, lr=1, thread=11, verbose=0)
    model.save_model(str(path))
    del model
    yield str(path)
    path.unlink()


@pytest.fixture(scope="session")
def recipe(lid_path, quality_model):
    return lambda: {
        "Unicode repair": [UnicodeReformatter()],
        "language": [filters.FastTextLangId(str(lid_path), 0.65, "en")],
        "English cascade": presets.english(),
        "quality model": [filters.FastTextProbabilityFilter(quality_model, LABEL)],
        "token count": [
            filters.TokenCountFilter(
                hf_model_name="openai-community/gpt2", min_tokens=128, max_tokens=8192
            )
        ],
    }


def loaded(step):
    for hook in ("load_model", "load_tokenizer"):
        getattr(step, hook, lambda: None)()
    return step


def all_steps(recipe):
    return [loaded(step) for steps in recipe().values() for step in steps]


def timed(run, *args, **options):
    start = time.process_time()
    result = run(*args, **options)
    return time.process_time() - start, result


def fresh(texts):
    return json.loads(json.dumps(texts))


def in_nemo(step):
    """What NeMo's class does to a list of documents."""
    if isinstance(step, UnicodeReformatter):
        modify = nemo_twin(step).modify_document
        return lambda texts: list(map(modify, texts))
    keep = None
    if isinstance(step, filters.FastTextProbabilityFilter):
        # NeMo's quality filter gives the score, but decides by a random draw.
        step, keep = filters.FastTextQualityFilter(step.model_path, step.label), step.keep_document
    theirs = loaded(nemo_twin(step))
    keep = keep or theirs.keep_document
    return lambda texts: [text for text in texts if keep(theirs.score_document(text))]


@pytest.fixture(scope="session")
def nemo(corpus, recipe):
    """For each step: the documents that reach it, and NeMo's seconds. Then those that it keeps."""
    texts, steps = corpus.fresh(), {}
    for name, operators in recipe().items():
        reaching, texts, total = texts, fresh(texts), 0
        for operator in operators:
            loaded(operator)  # NeMo does not download a tokenizer
            seconds, texts = timed(in_nemo(operator), texts)
            total += seconds
        steps[name] = reaching, total
    return steps, texts


@pytest.fixture
def enter(report, corpus, nemo):
    def enter(how, seconds):
        nemo_seconds = sum(seconds for _, seconds in nemo[0].values())
        report("recipe", corpus.name, "NeMo", corpus.megabytes / nemo_seconds)
        report("recipe", corpus.name, f"ours, {how}", corpus.megabytes / seconds)

    return enter


def test_estimator(corpus, recipe, nemo, enter):
    rounds = []
    for _ in range(ROUNDS):
        selector = FilterSelector(all_steps(recipe), threads=1).fit()
        seconds, kept = timed(selector.transform, corpus.fresh())
        assert kept == nemo[1]
        rounds.append(seconds)
    enter("FilterSelector", min(rounds))


def test_each_step(corpus, recipe, nemo):
    ours = {name: [] for name in recipe()}
    for _ in range(ROUNDS):
        for name, steps in recipe().items():
            selector = FilterSelector(steps, threads=1).fit()
            ours[name].append(timed(selector.transform, fresh(nemo[0][name][0]))[0])
    best = {name: min(rounds) for name, rounds in ours.items()}
    nemo_total = sum(seconds for _, seconds in nemo[0].values())
    print(f"\n{corpus.name}: {len(nemo[1])} of {len(corpus.lines)} documents are kept\n")
    print("| step | documents | MB/s | share of our time | of NeMo's | times NeMo |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (texts, theirs) in nemo[0].items():
        megabytes = sum(len(text.encode(errors="surrogatepass")) for text in texts) / 1e6
        print(
            f"| {name} | {len(texts)} | {megabytes / best[name]:.0f} "
            f"| {best[name] / sum(best.values()):.0%} | {theirs / nemo_total:.0%} "
            f"| {theirs / best[name]:.0f} |"
        )


def write_lines(path, lines):
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    return path


def texts_in(path):
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("scores", [False, True])
def test_files(corpus, recipe, nemo, enter, tmp_path, scores):
    """JSONL to JSONL, less the time of an empty job. With `scores`, all are exact and written."""
    empty = write_lines(tmp_path / "empty.jsonl", [b'{"text": ""}'])
    whole = write_lines(tmp_path / "whole.jsonl", corpus.lines)
    rounds = {empty: [], whole: []}
    for number in range(ROUNDS):
        steps = all_steps(recipe)
        for source, seconds in rounds.items():
            output = tmp_path / f"{source.stem}-{number}"
            seconds.append(timed(filter_files, steps, source, output, scores=scores, threads=1)[0])
        assert texts_in(output / whole.name) == nemo[1]
    enter("filter_files" + " with every score" * scores, min(rounds[whole]) - min(rounds[empty]))


def test_command(corpus, recipe, nemo, enter, tmp_path):
    """From start to exit, so it needs a large corpus to show more than the start-up."""
    FilterSelector(all_steps(recipe)).to_yaml(config := tmp_path / "recipe.yaml")

    def seconds(name, lines):
        source = write_lines(tmp_path / f"{name}.jsonl", lines)
        options = ["-o", tmp_path / name, "--config", config, "--threads", "1"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "nemo_sklearn", "filter", source, *options]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    start_up = seconds("one", corpus.lines[:1])
    enter(f"the command, with {start_up:.1f} s of start-up", seconds("all", corpus.lines))
    assert texts_in(tmp_path / "all" / "all.jsonl") == nemo[1]

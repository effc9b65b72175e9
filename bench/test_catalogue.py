"""The code, token and histogram filters against NeMo's.

Code is the standard library's source, and markup is pydoc's pages of it. Tokenizers are trained on
the corpus, so nothing is downloaded.
"""

import importlib
import inspect
import json
import pydoc
from collections import Counter
from pathlib import Path

import nemo_curator
import pytest
import sentencepiece
from nemo_curator.stages.text.filters.heuristic import code as nemo
from nemo_curator.stages.text.filters.histogram import HistogramFilter

from nemo_sklearn import ScoreTransformer

MODULES = "argparse calendar csv difflib ftplib gzip inspect pickle shutil smtplib tarfile textwrap"
TABLE = str(Path(nemo_curator.__file__).parent / "utils" / "code_meta.csv")
CODE_FILTERS = {
    "alpha": nemo.AlphaFilter(),
    "general_comment_to_code": nemo.GeneralCommentToCodeFilter("text/x-python"),
    "html_boilerplate": nemo.HTMLBoilerplateFilter(),
    "number_of_lines_of_code": nemo.NumberOfLinesOfCodeFilter(),
    "per_extension": nemo.PerExtensionFilter("python", "py", TABLE),
    "xml_header": nemo.XMLHeaderFilter(),
}
contenders = pytest.mark.parametrize("contender", ["ours", "NeMo"])


def time_filter(race, job, contender, theirs, documents, text):
    ours = ScoreTransformer([theirs], threads=1).fit(documents)
    runs = {"ours": ours.transform, "NeMo": lambda texts: list(map(theirs.score_document, texts))}
    dumped, size = json.dumps(documents), len("".join(documents).encode()) / 1e6
    race(job, contender, runs[contender], lambda: json.loads(dumped), text=text, megabytes=size)
    assert list(ours.transform(documents)[:, 0]) == runs["NeMo"](documents)


@contenders
@pytest.mark.parametrize("job", CODE_FILTERS)
def test_code(race, job, contender):
    modules = map(importlib.import_module, MODULES.split())
    if job == "html_boilerplate":
        documents, text = list(map(pydoc.html.document, modules)), "pydoc pages"
    else:
        documents, text = [inspect.getsource(module) for module in modules], "standard library"
        if job in ("number_of_lines_of_code", "xml_header"):
            documents *= 100  # too quick to time otherwise
    time_filter(race, job, contender, CODE_FILTERS[job], documents, text)


def fertility(documents, folder):
    lines = (line for document in documents for line in document.splitlines())
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_prefix=folder / "pieces",
        model_type="bpe",
        hard_vocab_limit=False,
        minloglevel=2,
    )
    return nemo.TokenizerFertilityFilter(str(folder / "pieces.model"))


def histogram(documents, folder):
    file = folder / "histograms/checkpoint/edunov/cc60_multilingual/clean_hists/en"
    file.parent.mkdir(parents=True)
    commonest = Counter("".join(documents).replace("]", "")).most_common(60)
    file.write_text("".join(f"{char} {count}\n" for char, count in commonest), "utf-8")
    return HistogramFilter(cache_dir=str(folder))


@contenders
@pytest.mark.parametrize("train", [fertility, histogram])
def test_trained(race, corpus, tmp_path, train, contender):
    documents = [text for text in corpus.fresh()[:300] if text]
    time_filter(race, train.__name__, contender, train(documents, tmp_path), documents, corpus.name)

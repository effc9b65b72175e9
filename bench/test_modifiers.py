"""Each modifier against NeMo's: on pages, on a million sentences and on one 50 MB document."""

from itertools import cycle, islice

import pytest
from nemo_curator.stages.text.modifiers import string as nemo
from nemo_curator.stages.text.modifiers.fasttext import FastTextLabelModifier
from nemo_curator.stages.text.modifiers.unicode import UnicodeReformatter

from nemo_sklearn import Modifier, functional, modifiers

JOBS = {
    "remove_boilerplate_strings": nemo.BoilerPlateStringModifier(),
    "remove_lines": nemo.LineRemover(["Home", "Share", "Advertisement"]),
    "remove_markdown": nemo.MarkdownRemover(),
    "remove_quotation": nemo.QuotationRemover(),
    "remove_urls": nemo.UrlRemover(),
    "normalize_newlines": nemo.NewlineNormalizer(),
    "slice_text by index": nemo.Slicer(10, 1000),
    "slice_text by marker": nemo.Slicer("Abstract", "References"),
    "fasttext_label": FastTextLabelModifier("__label__hq"),
}


def sentences(pages):
    lines = (line for page in pages for line in page.replace("。", ". ").split("\n"))
    parts = (part[:200] for line in lines for part in line.split(". ") if part)
    return list(islice(cycle(parts), 1_000_000))


def one_document(pages):
    # With lorem ipsum in it, NeMo's boilerplate modifier would stop reading there.
    text = "\n\n".join(page for page in pages if "lorem ipsum" not in page.lower())
    return [text * max(1, round(50e6 / len(text.encode())))]


SHAPES = {"pages": list, "sentences": sentences, "one document": one_document}


@pytest.fixture(scope="session", params=SHAPES)
def text(request, corpus):
    """What `race` needs to know of the corpus in one shape."""
    encoded = [each.encode() for each in SHAPES[request.param](corpus.fresh())]
    return {
        "make_input": lambda: [each.decode() for each in encoded],
        "text": f"{corpus.name} {request.param}",
        "megabytes": sum(map(len, encoded)) / 1e6,
        "rounds": 7 if request.param == "pages" else 2,
    }


def one_by_one(modify):
    return lambda texts: [modify(each) for each in texts]


def contenders(theirs):
    ours = getattr(modifiers, type(theirs).__name__).from_nemo(theirs)
    params = ours.get_params()
    return {
        "NeMo": one_by_one(theirs.modify_document),
        "ours, modify_document": one_by_one(ours.modify_document),
        "ours, estimator": Modifier([ours], threads=1).fit([""]).transform,
        "ours, function": lambda x: getattr(functional, ours.name)(x, threads=1, **params),
    }


@pytest.mark.parametrize(
    "who", ["NeMo", "ours, modify_document", "ours, estimator", "ours, function"]
)
@pytest.mark.parametrize("job", JOBS)
def test_string_modifier(race, text, job, who):
    race(job, who, contenders(JOBS[job])[who], **text)


@pytest.mark.parametrize("who", ["NeMo", "plsfix", "ours, modify_document", "ours, estimator"])
def test_unicode_repair(race, corpus, who):
    if who == "plsfix":
        run = one_by_one(pytest.importorskip("plsfix").fix_text)
    else:
        run = contenders(UnicodeReformatter())[who]
    sizes = {"text": corpus.name, "megabytes": corpus.megabytes, "rounds": 3}
    race("unicode_reformatter", who, run, corpus.fresh, **sizes)

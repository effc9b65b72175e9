"""What runs in the process that holds NeMo. Each request is a function and its arguments."""

import inspect
import os
import pickle
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module, metadata
from typing import Any

from parity.outcomes import LOADING_HOOKS, CannotCompare, Raised, Subject, attempt
from parity.reference import loader
from parity.reference.constants import Constants, constants

_LIBRARIES = ("regex", "ftfy", "fasttext", "numpy", "jieba", "mecab-python3", "transformers")
# Only some of NeMo's classes import these.
_OPTIONAL = (
    *("bs4", "comment_parser", "fasttext", "ftfy", "huggingface_hub", "platformdirs"),
    *("requests", "sentencepiece", "transformers"),
)


@dataclass(frozen=True)
class Installation:
    """A NeMo, and what its results depend on."""

    version: str
    libraries: dict[str, str | None]
    modules: dict[str, str]
    """The module of each filter and modifier class."""


@dataclass(frozen=True)
class Answers:
    """NeMo's outcome for each document."""

    values: list[Any]
    """Scores, or changed texts."""
    keeps: list[Any]


def installation() -> Installation:
    try:
        import_module(loader.PACKAGE)
    except ImportError as error:
        raise CannotCompare(
            f"NeMo Curator cannot be imported ({error}). Install nemo-curator, or name a release "
            "with --nemo 1.4.0."
        ) from None
    if not loader.modules():
        places = ", ".join(sys.modules[loader.PACKAGE].__path__)
        raise CannotCompare(f"the nemo_curator in {places} has no filters or modifiers")
    # A copy on PYTHONPATH has no metadata of its own, so the package's own word comes first.
    version = attempt(lambda: import_module(f"{loader.PACKAGE}.package_info").__version__)
    if isinstance(version, Raised):
        version = metadata.version(loader.PACKAGE)
    return Installation(version, {name: _version(name) for name in _LIBRARIES}, loader.modules())


def missing_library(kind: str) -> str | None:
    """The optional library without which this class cannot be imported."""
    try:
        loader.load(kind)
    except ModuleNotFoundError as error:
        if error.name not in _OPTIONAL:
            raise
        return error.name
    return None


def describe(kind: str) -> tuple[dict[str, Any], Constants]:
    return parameters(loader.load(kind)), constants(loader.load(kind))


def parameters(kind: type) -> dict[str, Any]:
    """Each parameter's default, in order."""
    found = inspect.signature(kind).parameters.values()
    return {p.name: "required" if p.default is p.empty else repr(p.default) for p in found}


def loading_hooks(kind: str) -> list[str]:
    return [hook for hook in LOADING_HOOKS if hasattr(loader.load(kind), hook)]


def answer(questions: Sequence[tuple[Subject, Sequence[str]]]) -> list[Answers]:
    return [_answer(subject, texts) for subject, texts in questions]


def with_blank_words_filled(subject: Subject, text: str) -> tuple[Any, Any]:
    """NeMo's score and decision, were each blank word that its splitter gives a letter."""
    theirs = subject.build(loader.load(subject.kind))
    split = theirs._word_splitter
    theirs._word_splitter = lambda text: [word if word.strip() else "a" for word in split(text)]
    score = attempt(theirs.score_document, text)
    return score, attempt(theirs.keep_document, score)


def alphabetic() -> set[str]:
    """What the `regex` package beside NeMo takes for a letter."""
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    return set(import_module("regex").findall("[[:alpha:]]", every))


def repaired(text: str, config: Any) -> Any:
    """What this process's ftfy makes of `text`."""
    return attempt(lambda: import_module("ftfy").fix_text(text, config=config))


def _answer(subject: Subject, texts: Sequence[str]) -> Answers:
    theirs = attempt(subject.build, loader.load(subject.kind))
    if isinstance(theirs, Raised):
        return Answers([theirs] * len(texts), [theirs] * len(texts))
    if hasattr(theirs, "modify_document"):
        return Answers([_plain(attempt(theirs.modify_document, text)) for text in texts], [])
    scores = [attempt(theirs.score_document, text) for text in texts]
    keeps = [s if isinstance(s, Raised) else attempt(theirs.keep_document, s) for s in scores]
    return Answers(list(map(_plain, scores)), list(map(_plain, keeps)))


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's own; anything that the parent might not unpickle, as text."""
    if value is None or type(value) in (float, int, bool, str, Raised):
        return value
    return value.item() if getattr(value, "shape", None) == () else f"<{type(value).__name__}>"


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def serve() -> None:
    """Answer requests until the parent closes the pipe. An unforeseen error ends the process."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some of NeMo's filters print
    warnings.simplefilter("ignore")
    loader.install()
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        function, args = pickle.load(requests)
        try:
            reply = function(*args)
        except CannotCompare as error:
            reply = error
        pickle.dump(reply, replies)
        replies.flush()

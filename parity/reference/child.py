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

from parity.outcomes import LOADING_HOOKS, CannotCompare, Raised, Subject, attempt, plain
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
    """The outcome for each document."""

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
    # A folder has no metadata of its own, and the metadata on the path may be another NeMo's.
    version = attempt(lambda: import_module(f"{loader.PACKAGE}.package_info").__version__)
    if isinstance(version, Raised):
        raise CannotCompare(f"NeMo's package_info.py does not give its version ({version})")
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
    return parameters(loader.load(kind)), constants([loader.load(kind)], [loader.PACKAGE])


def parameters(kind: type) -> dict[str, Any]:
    """Each parameter's default, in order."""
    found = inspect.signature(kind).parameters.values()
    return {p.name: "required" if p.default is p.empty else repr(p.default) for p in found}


def loading_hooks(kind: str) -> list[str]:
    return [hook for hook in LOADING_HOOKS if hasattr(loader.load(kind), hook)]


def answer(questions: Sequence[tuple[Subject, Sequence[str]]]) -> list[Answers]:
    return [
        answer_of_class(loader.load(subject.kind), subject, texts) for subject, texts in questions
    ]


def with_blank_words_filled(subject: Subject, text: str) -> tuple[Any, Any]:
    """NeMo's score and decision, with each blank word from its splitter replaced by a letter."""
    theirs = subject.build(loader.load(subject.kind))
    split = theirs._word_splitter
    theirs._word_splitter = lambda text: [word if word.strip() else "a" for word in split(text)]
    score = attempt(theirs.score_document, text)
    return score, attempt(theirs.keep_document, score)


def alphabetic() -> set[str]:
    """The characters that the `regex` package in NeMo's process counts as letters."""
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    return set(import_module("regex").findall("[[:alpha:]]", every))


def repaired(text: str, config: Any) -> Any:
    """`text` as this process's ftfy repairs it."""
    return attempt(lambda: import_module("ftfy").fix_text(text, config=config))


def loads_only_local_files(subject: Subject) -> bool:
    """Whether NeMo forbids transformers to download when it loads a tokenizer by name."""
    from unittest import mock

    auto = import_module("transformers").AutoTokenizer
    with mock.patch.object(auto, "from_pretrained") as load:
        subject.changed(tokenizer=None, hf_model_name="any").build(loader.load(subject.kind))
    return load.called and load.call_args.kwargs.get("local_files_only") is True


def answer_of_class(kind: type, subject: Subject, texts: Sequence[str]) -> Answers:
    theirs = attempt(subject.build, kind)
    if isinstance(theirs, Raised):
        return Answers([theirs] * len(texts), [theirs] * len(texts))
    answers = answers_of(theirs, texts)
    return Answers(list(map(sendable, answers.values)), list(map(sendable, answers.keeps)))


def answers_of(operator: Any, texts: Sequence[str]) -> Answers:
    """What the methods of a filter or modifier return or raise for each document."""
    if hasattr(operator, "modify_document"):
        return Answers([attempt(operator.modify_document, text) for text in texts], [])
    scores = [attempt(operator.score_document, text) for text in texts]
    keeps = [s if isinstance(s, Raised) else attempt(operator.keep_document, s) for s in scores]
    return Answers(scores, keeps)


def sendable(value: Any) -> Any:
    """`value` as plain data. An object that the parent might not unpickle becomes its type."""
    if value is None or type(value) in (float, int, bool, str, Raised):
        return value
    value = plain(value)
    return value if type(value).__module__ == "builtins" else f"<{type(value).__name__}>"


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

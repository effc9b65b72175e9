"""Names, places and dates, as a spaCy pipeline finds them."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from threading import Lock
from typing import Final

import spacy
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from thinc.api import Model, NumpyOps, prefer_gpu, require_cpu
from threadpoolctl import ThreadpoolController

from nemo_sklearn.modifiers.pii.spans import Span

KIND_OF_LABEL: Final = {
    **dict.fromkeys(["PERSON", "PER"], "PERSON"),
    **dict.fromkeys(["GPE", "LOC", "FAC"], "LOCATION"),
    **dict.fromkeys(["DATE", "TIME"], "DATE_TIME"),
}
WINDOW: Final = 4000
"""The most characters that the model reads at a time, which bounds its memory."""
_OVERLAP: Final = 200
_BATCH_CHARS: Final = 10_000  # larger batches are slower, since their arrays leave the cache
_CACHED_WORDS: Final = 50_000
_SCORE: Final = 0.45  # below a telling pattern's, since the model calls many a number a date
_UNUSED: Final = ("attribute_ruler", "lemmatizer", "morphologizer", "parser", "senter", "tagger")
# U+FFFD would join the name beside it, and spaCy's tokenizer is quadratic in a run of marks.
_NOISE: Final = re.compile(r"(?:[^\w\s]|_){16,}|\ufffd")

# Modifiers share a loaded pipeline, and only one thread may be in its memory zone.
_IN_USE: Final = Lock()


class LanguageModel:
    """A spaCy pipeline that is known to label each of `kinds`."""

    def __init__(
        self, name: str | os.PathLike[str], language: str, kinds: Collection[str], device: str
    ) -> None:
        self._nlp = _load(os.fspath(name), device)
        if self._nlp.lang not in (language, "xx"):
            raise ValueError(f"{name} does not read {language!r}; set model to one that does.")
        self._blas = ThreadpoolController().select(user_api="blas")
        labels = {label for own in self._nlp.pipe_labels.values() for label in own}
        if missing := sorted(set(kinds) - {KIND_OF_LABEL.get(label) for label in labels}):
            raise ValueError(
                f"{name} cannot find {', '.join(missing)}; change model or supported_entities."
            )

    def find(self, texts: Sequence[str], batch_size: int) -> list[list[Span]]:
        """What each text holds. Something near the edge of a window may be found twice."""
        found: list[list[Span]] = [[] for _ in texts]
        pieces = (
            (_NOISE.sub(lambda noise: " " * len(noise[0]), text[start:end]), (row, start))
            for row, text in enumerate(texts)
            for start, end in windows(text)
        )
        for batch in minibatch_by_words(pieces, _BATCH_CHARS, get_length=lambda p: len(p[0])):
            # More threads gain little on matrices this small, and would compete with other workers.
            with _IN_USE, self._blas.limit(limits=1), self._bounded_memory():
                for doc, (row, at) in self._nlp.pipe(batch, as_tuples=True, batch_size=batch_size):
                    found[row] += (
                        (at + span.start_char, at + span.end_char, kind, _SCORE)
                        for span in doc.ents
                        if (kind := KIND_OF_LABEL.get(span.label_))
                    )
        return found

    def _bounded_memory(self) -> AbstractContextManager[object]:
        """A memory zone, once the vocabulary has the common words.

        In a zone spaCy caches nothing, and so analyses "the" anew in each batch. Outside one, it
        would keep every word that it ever saw.
        """
        return self._nlp.memory_zone() if len(self._nlp.vocab) > _CACHED_WORDS else nullcontext()


def windows(text: str) -> Iterator[tuple[int, int]]:
    """Ranges that cover `text` and overlap, so that any name lies whole in one of them."""
    start = 0
    while len(text) - start > WINDOW:
        end = _boundary(text, start + WINDOW)
        yield start, end
        start = _boundary(text, end - _OVERLAP)
    if text:
        yield start, len(text)


def _boundary(text: str, limit: int) -> int:
    """The best place for a cut, at or a little before `limit`."""
    for mark in ("\n", ". ", " "):
        if (at := text.rfind(mark, limit - _OVERLAP, limit)) >= 0:
            return at + len(mark)
    return limit


@lru_cache(maxsize=2)
def _load(name: str, device: str) -> Language:
    if device == "gpu":
        prefer_gpu()
    else:
        require_cpu()
    try:
        nlp = spacy.load(name, exclude=_UNUSED)
    except OSError as error:
        raise OSError(
            f"The spaCy model {name} is not installed. Install it with `python -m spacy download "
            f"{name}`, or set model to another name or folder."
        ) from error
    # In spaCy's own pipelines, this costly step feeds only the components that are left out.
    if getattr(dict(nlp.pipeline).get("tok2vec"), "listening_components", None) == []:
        nlp.remove_pipe("tok2vec")
    _multiply_with_numpy(nlp)
    return nlp


def _multiply_with_numpy(nlp: Language) -> None:
    """Use NumPy's BLAS on the CPU, which is faster than the BLIS that thinc comes with."""
    ops = NumpyOps(use_blis=False)
    for _, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops

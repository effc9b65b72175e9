"""Japanese words, from the MeCab library and dictionary that NeMo would use.

MeCab's Python binding holds the GIL while it parses. Its C interface, called through ctypes, lets
every thread parse at once.
"""

import ctypes
import os
import re
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path

from nemo_sklearn.errors import import_extra
from nemo_sklearn.text.surrogates import replace_surrogates

# Writing out each word's grammar, which NeMo discards, takes longer than finding the words.
_WORDS_ONLY = ["-O", "", "-F", r"%m\n", "-U", r"%m\n", "-B", "", "-E", ""]
# A tagger holds on to the memory of its longest text, hundreds of bytes per character.
_KEPT_BYTES = 1 << 17
# From each character of a run of one kind, MeCab reads to the end of the run.
_LONGEST_RUN = 10_000
_UNBROKEN = re.compile(rf"(?<![^ \n])[^ \n]{{{_LONGEST_RUN + 1}}}")
_RARER = r"\x80-\u3040\u30a0-\u4dff\ua000-\U0010ffff"
# Each class covers some of MeCab's character types. Common kanji form no runs, except numerals.
_KINDS = [
    f"A-Za-z{_RARER}",
    f"0-9{_RARER}",
    rf"\x00-\x08\x0c-\x1f!-/:-@\[-`{{-\x7f{_RARER}",
    r"\u3041-\u309f\u30fc",
    "\u3007一二三四五六七八九十百千万億兆",
]


class Taggers:
    """One dictionary, and a tagger for each thread that is parsing."""

    def __init__(self) -> None:
        binding = import_extra("MeCab", "ja")
        # The binding has loaded the library. Windows finds it by name, others through the binding.
        library = ctypes.CDLL("libmecab.dll" if os.name == "nt" else binding._MeCab.__file__)
        new_model = ctypes.CFUNCTYPE(c_void_p, c_int, c_void_p)(("mecab_model_new", library))
        self._new = ctypes.CFUNCTYPE(c_void_p, c_void_p)(("mecab_model_new_tagger", library))
        self._destroy = ctypes.CFUNCTYPE(None, c_void_p)(("mecab_destroy", library))
        self._parse = ctypes.CFUNCTYPE(c_char_p, c_void_p, c_char_p)(
            ("mecab_sparse_tostr", library)
        )

        arguments = ["mecab", *_WORDS_ONLY]
        if folder := binding.try_import_unidic():
            arguments += ["-r", str(Path(folder, "mecabrc")), "-d", folder]
        argv = (c_char_p * len(arguments))(*map(os.fsencode, arguments))
        self._model = new_model(len(argv), argv)
        if not self._model:
            raise RuntimeError(
                "MeCab found no dictionary that it can load. "
                "One comes with the extra nemo-sklearn[ja]."
            )
        self._idle: list[int] = []

    def tag(self, text: str, strict: bool) -> tuple[bytes, bytes] | None:
        """The UTF-8 that MeCab read, and its words, one per line.

        If `strict`, fail as NeMo does. If not, give `None` for a text that takes quadratic time.
        """
        return None if not strict and _has_long_run(text) else self._tag(text, strict)

    def _tag(self, text: str, strict: bool) -> tuple[bytes, bytes]:
        try:
            utf8 = text.encode()
        except UnicodeEncodeError as error:
            if strict:
                raise TypeError("MeCab cannot read a lone surrogate") from error
            return self._tag(replace_surrogates(text), strict)
        if (words := self._words(utf8)) is not None:
            return utf8, words
        if strict:  # NeMo calls a method of the None that it gets.
            raise AttributeError("the document is too long for MeCab; split it")
        # The cost of the best parse has overflowed 32 bits, so parse each half.
        text = text.partition("\0")[0]  # MeCab stops there
        middle = len(text) // 2
        middle = text.rfind("\n", middle // 2, middle) + 1 or middle
        return utf8, b"".join(self._tag(half, strict)[1] for half in (text[:middle], text[middle:]))

    def _words(self, utf8: bytes) -> bytes | None:
        try:
            tagger = self._idle.pop()
        except IndexError:
            tagger = self._new(self._model)
        words: bytes | None = self._parse(tagger, utf8)
        if len(utf8) <= _KEPT_BYTES:
            self._idle.append(tagger)
        else:
            self._destroy(tagger)
        return words


def _has_long_run(text: str) -> bool:
    if len(text) <= _LONGEST_RUN or not _UNBROKEN.search(text):
        return False
    return any(re.search(f"(?<![{kind}])[{kind}]{{{_LONGEST_RUN + 1}}}", text) for kind in _KINDS)

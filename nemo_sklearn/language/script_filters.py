"""NeMo's heuristics, adapted to scripts other than Latin. NeMo has none of these classes."""

from dataclasses import dataclass, field
from numbers import Real

from nemo_sklearn import filters
from nemo_sklearn._native import Kernel, scripts
from nemo_sklearn.filters.base import WordFilter


@dataclass
class UnicodeNumbersFilter(filters.NumbersFilter):
    """The share of characters that are decimal digits, in any script.

    Examples
    --------
    >>> UnicodeNumbersFilter().score_document("ปี๒๕")
    0.5
    """

    def kernel(self) -> Kernel:
        return scripts.numbers()


@dataclass
class UnicodePunctuationFilter(filters.PunctuationFilter):
    """The share of lines that do not end with an end mark of any script.

    The end marks are Unicode's ``Sentence_Terminal`` characters and, as in NeMo, the straight
    quotes. Closing quotes and brackets may follow one.

    Parameters
    ----------
    max_num_sentences_without_endmark_ratio : float, default=0.85
    extra_marks : str, default=""
        More characters that end a sentence.
    long_line : int, default=300
        A line of at least this many characters may have its end mark anywhere, so that a text
        on one line is not judged by its last character.
    marks_optional : bool, default=False
        A long line needs no end mark at all, as in Thai.

    Examples
    --------
    >>> UnicodePunctuationFilter().score_document("首页\\n他说：“下雨了。”")
    0.5
    """

    extra_marks: str = ""
    long_line: int = 300
    marks_optional: bool = False

    def check(self) -> None:
        super().check()
        for name, kind, description in (
            ("extra_marks", str, "a string"),
            ("long_line", Real, "a number"),
            ("marks_optional", bool, "True or False"),
        ):
            if not isinstance(value := getattr(self, name), kind):
                raise ValueError(f"{name} must be {description}, not {value!r}")

    def kernel(self) -> Kernel:
        return scripts.punctuation(self.extra_marks, self.long_line, self.marks_optional)


@dataclass
class _Spaced(WordFilter):
    """Makes a filter read the document with a space between its syllables."""

    # The words are then those between white space, so there is no language to choose.
    lang: str = field(default="en", init=False, repr=False)

    def kernel(self) -> Kernel:
        return scripts.spaced(super().kernel())  # type: ignore[safe-super]


@dataclass
class SpacedWordCountFilter(_Spaced, filters.WordCountFilter):
    """`WordCountFilter`, with each syllable of a script that has no spaces as a word.

    Like the other ``Spaced`` filters, it gives NeMo's score for a copy of the text that has a
    space between those syllables.

    Examples
    --------
    >>> SpacedWordCountFilter().score_document("绿茶 green tea"), SpacedWordCountFilter().name
    (4, 'spaced_word_count')
    """


@dataclass
class SpacedMeanWordLengthFilter(_Spaced, filters.MeanWordLengthFilter):
    """`MeanWordLengthFilter`, with each syllable of a script that has no spaces as a word."""


@dataclass
class SpacedLongWordFilter(_Spaced, filters.LongWordFilter):
    """`LongWordFilter`, with each syllable of a script that has no spaces as a word."""


@dataclass
class SpacedSymbolsToWordsFilter(_Spaced, filters.SymbolsToWordsFilter):
    """`SymbolsToWordsFilter`, with each syllable of a script that has no spaces as a word."""


@dataclass
class SpacedTopNGramsFilter(_Spaced, filters.RepeatingTopNGramsFilter):
    """`RepeatingTopNGramsFilter`, with each syllable of a script that has no spaces as a word."""


@dataclass
class SpacedDuplicateNGramsFilter(_Spaced, filters.RepeatingDuplicateNGramsFilter):
    """`RepeatingDuplicateNGramsFilter`, with each syllable of such a script as a word."""

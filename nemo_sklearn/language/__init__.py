"""Steps that keep or route documents by their language or their script.

`LanguageFilter` and `ByLanguage` run a fastText model. `ByScript` and the other filters need no
model, and make up the preset ``multilingual``. The functions take the arguments of PyEvoc's
``language_filtering``, and work on pandas frames.
"""

from nemo_sklearn.language.by_script import ByScript
from nemo_sklearn.language.detectors import (
    fasttext_predict_batch,
    lingua_detect_batch,
    prepare_for_langid,
)
from nemo_sklearn.language.download import download_fasttext_lid_model
from nemo_sklearn.language.filter import LanguageFilter
from nemo_sklearn.language.frames import (
    LanguageFilterConfig,
    filter_by_language,
    predict_language_fasttext,
)
from nemo_sklearn.language.routing import ByLanguage
from nemo_sklearn.language.script_filters import (
    SpacedDuplicateNGramsFilter,
    SpacedLongWordFilter,
    SpacedMeanWordLengthFilter,
    SpacedSymbolsToWordsFilter,
    SpacedTopNGramsFilter,
    SpacedWordCountFilter,
    UnicodeNumbersFilter,
    UnicodePunctuationFilter,
)

__all__ = [
    "ByLanguage",
    "ByScript",
    "LanguageFilter",
    "LanguageFilterConfig",
    "SpacedDuplicateNGramsFilter",
    "SpacedLongWordFilter",
    "SpacedMeanWordLengthFilter",
    "SpacedSymbolsToWordsFilter",
    "SpacedTopNGramsFilter",
    "SpacedWordCountFilter",
    "UnicodeNumbersFilter",
    "UnicodePunctuationFilter",
    "download_fasttext_lid_model",
    "fasttext_predict_batch",
    "filter_by_language",
    "lingua_detect_batch",
    "predict_language_fasttext",
    "prepare_for_langid",
]

"""Keep the documents in one language: fastText decides, and Lingua settles its doubts.

The functions take the arguments of PyEvoc's ``language_filtering``, and work on pandas frames.
`LanguageFilter` is the same rule for `FilterSelector`.
"""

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

__all__ = [
    "ByLanguage",
    "LanguageFilter",
    "LanguageFilterConfig",
    "download_fasttext_lid_model",
    "fasttext_predict_batch",
    "filter_by_language",
    "lingua_detect_batch",
    "predict_language_fasttext",
    "prepare_for_langid",
]

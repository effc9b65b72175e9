"""Cases for the filters that read a model."""

from pathlib import Path

from hypothesis import strategies as st

from parity import models
from parity.cases.case import Case
from parity.outcomes import Params
from parity.sweeps import IN_A_ROW, IN_A_WORD, Sweep

_FASTTEXT_ATOMS = ("the", " ", "\n", "__label__", "é")
_FASTTEXT_PIECES = (*models.WORDS, "</s>", "__label__hq", "__label__en", "\0", "\x0b", "\f", "\r")
_LANGUAGES = ("en", "ceb", "eng_Latn", "zho_Hans", "zho_Hant_TW", "DE")


def _language_models(folder: Path) -> list[Params]:
    files = models.fasttext(folder, _LANGUAGES)
    codes = ("en", "EN", "eng", "zho", "zho_hans", "zho_Hant", "de", "fr", "")
    return [
        *({"model_path": file} for file in (*models.lid_176(), *files)),
        *({"model_path": files[0], "lang": code, "min_langid_score": 0.2} for code in codes),
        {},
    ]


def _quality_models(folder: Path) -> list[Params]:
    files = models.fasttext(folder, ("hq", "cc"))
    return [
        *({"model_path": file} for file in files),
        *({"model_path": files[0], "label": label} for label in ("__label__cc", "hq")),
        {},
    ]


def _label_models(folder: Path) -> list[Params]:
    (two := folder / "two").mkdir()
    return [
        *(
            {"model_path": file, "label": "__label__cc"}
            for file in models.fasttext(two, ("hq", "cc"))
        ),
        *(
            {"model_path": file, "label": "__label__DE"}
            for file in models.fasttext(folder, _LANGUAGES)
        ),
        *({"model_path": file, "label": "__label__en"} for file in models.lid_176()),
    ]


def _histograms(folder: Path) -> list[Params]:
    cache = {"cache_dir": models.histograms(folder)}
    others = ({"lang": "zh"}, {"lang": "absent"}, {"threshold_char": "b"}, {"threshold": 0.6})
    return [cache, *(cache | other for other in others)]


CASES = [
    Case(
        "fasttext_lang_id",
        "FastTextLangId",
        _FASTTEXT_ATOMS,
        _FASTTEXT_PIECES,
        [Sweep("@", assigned_only=True)],
        _language_models,
        needs=["fasttext"],
        slow=True,
        whole_corpus=True,
    ),
    Case(
        "fasttext_quality",
        "FastTextQualityFilter",
        _FASTTEXT_ATOMS,
        _FASTTEXT_PIECES,
        [Sweep("@", assigned_only=True)],
        _quality_models,
        {"alpha": st.floats(0.5, 9), "seed": st.integers(0, 2**32 - 1)},
        needs=["fasttext"],
        slow=True,
    ),
    Case(
        "histogram",
        "HistogramFilter",
        ("a", "z", " ", "é"),
        ("]", "b", "茶", "🍵", "aaazz"),
        [IN_A_ROW, IN_A_WORD],
        _histograms,
        {"threshold": st.sampled_from((0, 0.25, 1 / 3, 0.5, 0.75, 1))},
        # Shares exactly at the default threshold, and one that only a document's end brings down.
        documents=lambda _: [*("aaaaz" * n for n in range(1, 120)), "a" * 10**6 + "z" * 10**6],
        function_name=None,
    ),
]

AGAINST_LIBRARIES = [
    Case(
        "fasttext_probability",
        "FastTextProbabilityFilter",
        _FASTTEXT_ATOMS,
        _FASTTEXT_PIECES,
        [Sweep("@", assigned_only=True)],
        _label_models,
        needs=["fasttext"],
        slow=True,
        function_name=None,
    ),
]
"""NeMo lacks these classes. Their references are in `parity.reference.libraries`."""

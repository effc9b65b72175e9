"""How a `lang` splits text into words."""

import pickle
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from nemo_sklearn._native import Splitter, splitters
from nemo_sklearn.errors import import_extra
from nemo_sklearn.text.mecab import Taggers

# What people write for the two languages that NeMo knows only by their ISO 639-1 codes.
_SPELLINGS = {
    "zh": ("zh", "zho", "chi", "cmn", "yue", "cn", "chinese", "mandarin", "cantonese"),
    "ja": ("ja", "jpn", "jp", "japanese"),
}
# Words that ask for the language to be found, which NeMo would not do.
_NO_LANGUAGE = "auto automatic detect all any mixed multi multilingual mul und xx unknown"
# The scripts that have no spaces between words, and English names of their languages.
_UNSPACED_SCRIPTS = (
    "Hani Hans Hant Jpan Hira Kana Hrkt Yiii Thai Laoo Khmr Mymr Tibt Lana Talu Java"
)
_UNSPACED_NAMES = "thai laotian khmer cambodian burmese myanmar shan tibetan dzongkha"


def splitter(lang: str) -> Splitter:
    """NeMo's splitter for `lang`. There is one per language, so a plan splits a document once."""
    return {"zh": _chinese, "ja": _japanese}.get(lang.lower(), Splitter.white_space)()


def check_lang(lang: str) -> None:
    """Refuse a `lang` that NeMo would silently take for another."""
    if not isinstance(lang, str):
        raise TypeError(f"lang must be a str, not {lang!r}")
    if lang.lower() in ("en", *_SPELLINGS):
        return
    language = re.split("[^a-z]", lang.lower().strip())[0]
    for code, spellings in _SPELLINGS.items():
        if language in spellings:
            raise ValueError(
                f"lang={lang!r} would split words on white space, as NeMo does for any code "
                f"but 'zh' and 'ja'. Use lang={code!r}, or the preset multilingual."
            )
    if language in _NO_LANGUAGE.split() or re.search("[*,;|+]", lang):
        raise ValueError(
            f"lang={lang!r} would split every document on white space, since lang names one "
            "language and detects none. Use the preset multilingual, which needs no lang."
        )
    if language in _UNSPACED_NAMES.split() or _usual_script(lang) in _UNSPACED_SCRIPTS.split():
        raise ValueError(
            f"lang={lang!r} would split words on white space, which this language does not put "
            "between them. Use the preset multilingual, which needs no lang."
        )


@cache
def _usual_script(lang: str) -> str | None:
    """The script that a tag such as ``th``, ``tha_Thai`` or ``th_TH.UTF-8`` names or implies."""
    import langcodes  # slow to import

    try:
        return langcodes.Language.get(lang.strip().partition(".")[0]).maximize().script
    except ValueError:  # not a tag
        return None


@cache
def _chinese() -> Splitter:
    # Importing jieba takes ten times as long as reading its files, so do it only for the error.
    spec = find_spec("jieba") or import_extra("jieba", "zh").__spec__
    package = Path(str(spec.origin)).parent
    start, transitions, emissions = (
        pickle.loads((package / "finalseg" / f"prob_{table}.p").read_bytes())
        for table in ("start", "trans", "emit")
    )
    return splitters.from_tables((package / "dict.txt").read_bytes(), start, transitions, emissions)


@cache
def _japanese() -> Splitter:
    return splitters.from_tagger(Taggers().tag)

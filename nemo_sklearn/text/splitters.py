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


def splitter(lang: str) -> Splitter:
    """NeMo's splitter for `lang`. One object a language, so that a plan splits a document once."""
    return {"zh": _chinese, "ja": _japanese}.get(lang.lower(), Splitter.white_space)()


def check_lang(lang: str) -> None:
    """Refuse a `lang` that NeMo would silently take for another."""
    if not isinstance(lang, str):
        raise TypeError(f"lang must be a str, not {lang!r}")
    language = re.split("[^a-z]", lang.lower().strip())[0]
    for code, spellings in _SPELLINGS.items():
        if language in spellings and lang.lower() != code:
            raise ValueError(
                f"lang={lang!r} would split words on white space, as NeMo does for any code "
                f"but 'zh' and 'ja'. Use lang={code!r}."
            )


@cache
def _chinese() -> Splitter:
    # Importing jieba takes ten times as long as reading its files, so it only serves to fail.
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

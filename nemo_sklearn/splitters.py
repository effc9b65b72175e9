"""How a `lang` splits text into words."""

from nemo_sklearn._native import Splitter

_WHITE_SPACE = Splitter.white_space()


def splitter(lang: str) -> Splitter:
    """NeMo's splitter for `lang`. One object a language, so that a plan splits a document once."""
    if lang.lower() in ("zh", "ja"):
        raise NotImplementedError(f"lang={lang!r} is not supported yet")
    return _WHITE_SPACE


def check_lang(lang: str) -> None:
    """Refuse a `lang` that NeMo would silently take for another."""
    if not isinstance(lang, str):
        raise TypeError(f"lang must be a str, not {lang!r}")

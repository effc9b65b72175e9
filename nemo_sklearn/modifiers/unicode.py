"""The modifier that repairs broken Unicode."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, Self

from nemo_sklearn._native import Texts
from nemo_sklearn._native.edits import Screen
from nemo_sklearn.errors import at_row
from nemo_sklearn.modifiers.base import BatchModifier
from nemo_sklearn.text.operators import Settings, derived

if TYPE_CHECKING:
    from ftfy import TextFixerConfig


@dataclass
class UnicodeReformatter(BatchModifier, nemo="modifiers.unicode"):
    """Repair mojibake, HTML entities and stray control characters with ftfy.

    A native screen hands ftfy only the lines that it could change. The parameters are the fields
    of ftfy's `TextFixerConfig`, with NeMo's defaults, which change less than ftfy's own.

    Parameters
    ----------
    config : ftfy.TextFixerConfig, optional
        If given, the other parameters are ignored.
    unescape_html : bool or "auto"
        Decode entities such as ``&amp;``. "auto" stops at the first line that has a ``<``.
    remove_terminal_escapes : bool
        Remove ANSI colour codes and the like.
    fix_encoding : bool
        Decode mojibake.
    restore_byte_a0, replace_lossy_sequences, decode_inconsistent_utf8 : bool
        Also decode mojibake that has lost a no-break space, has lost bytes, or is mixed with
        correct text.
    fix_c1_controls : bool
        Read U+0080 to U+009F as Windows-1252.
    fix_latin_ligatures, fix_character_width, uncurl_quotes, fix_line_breaks : bool
        Replace ligatures, full- and half-width forms, curly quotes, and other line breaks.
    fix_surrogates : bool
        Join surrogate pairs, and replace a lone surrogate with U+FFFD.
    remove_control_chars : bool
        Remove invisible control characters.
    normalization : {"NFC", "NFD", "NFKC", "NFKD"}, optional
        The normal form to put the text in.
    max_decode_length : int
        A longer line is repaired in pieces of this length.
    explain : bool
        If false, ftfy decodes mojibake with its own defaults for the options that refine that.

    Examples
    --------
    >>> UnicodeReformatter().modify_document("CafÃ© &amp; bar")
    'Café & bar'
    """

    config: "TextFixerConfig | None" = None
    unescape_html: str | bool = "auto"
    remove_terminal_escapes: bool = True
    fix_encoding: bool = True
    restore_byte_a0: bool = True
    replace_lossy_sequences: bool = True
    decode_inconsistent_utf8: bool = True
    fix_c1_controls: bool = True
    fix_latin_ligatures: bool = False
    fix_character_width: bool = False
    uncurl_quotes: bool = False
    fix_line_breaks: bool = False
    fix_surrogates: bool = True
    remove_control_chars: bool = True
    normalization: Literal["NFC", "NFD", "NFKC", "NFKD"] | None = None
    max_decode_length: int = 1_000_000
    explain: bool = True

    def modify_document(self, text: str) -> str:
        spans = self._screen.one(text) if self._screen else [(0, len(text))]
        return self._repair(text, spans) if spans else text

    def modify_batch(self, texts: Texts, settings: Settings) -> Texts:
        if self._screen:
            suspects = self._screen.batch(texts, settings.threads)
        else:
            suspects = [(row, [(0, sys.maxsize)]) for row in range(len(texts))]
        changes: list[str | None] = [None] * len(texts)
        for row, spans in suspects:
            try:
                if (text := texts[row]) and (repaired := self._repair(text, spans)) != text:
                    changes[row] = repaired
            except Exception as error:
                at_row(error, row)
                raise
        return texts.replace(changes)

    def check(self) -> None:
        self.modify_document("")

    @classmethod
    def from_nemo(cls, theirs: Any, **known: Any) -> Self:
        # NeMo keeps only the config. As separate parameters, its options work with `set_params`.
        return cls(**theirs.config._asdict() | known)

    @derived
    def _config(self) -> "TextFixerConfig":
        from ftfy import TextFixerConfig

        config: object = self.config
        if config is None:
            # Not `get_params`: a subclass's constructor may take other parameters.
            names = (field.name for field in fields(UnicodeReformatter) if field.name != "config")
            config = TextFixerConfig(**{name: getattr(self, name) for name in names})
        if not isinstance(config, TextFixerConfig):
            raise TypeError(f"config must be an ftfy.TextFixerConfig, not {type(config).__name__}")
        if config.normalization not in (None, "NFC", "NFD", "NFKC", "NFKD"):
            raise ValueError(
                f"normalization must be NFC, NFD, NFKC, NFKD or None, not {config.normalization!r}"
            )
        if config.max_decode_length < 1:  # ftfy would never return.
            raise ValueError(f"max_decode_length must be positive, not {config.max_decode_length}")
        return config

    @derived
    def _screen(self) -> Screen | None:
        from nemo_sklearn.modifiers.screen import screen_for

        return screen_for(self._config)

    @derived
    def _repair(self) -> Callable[[str, list[tuple[int, int]]], str]:
        from ftfy import fix_text

        from nemo_sklearn.modifiers.nesting import flattened, may_be_deep, segments

        config = in_markup = self._config
        if config.unescape_html == "auto":
            in_markup = config._replace(unescape_html=False)

        def fix(text: str, options: "TextFixerConfig") -> str:
            if not may_be_deep(text):
                return fix_text(text, options)
            pieces = []
            for start, end in segments(text, options):
                options = in_markup if "<" in text[start:end] else options
                pieces.append(fix_text(flattened(text[start:end], options), options))
            return "".join(pieces)

        def repair(text: str, spans: list[tuple[int, int]]) -> str:
            # ftfy remembers a "<" in any earlier line, including one that the screen skips.
            markup = text.find("<")
            pieces: list[str] = []
            done = 0
            for start, end in spans:
                fixed = fix(text[start:end], in_markup if 0 <= markup < start else config)
                pieces += text[done:start], fixed
                done = end
            return "".join([*pieces, text[done:]])

        return repair

"""The native counter against the tokenizers library, on small tokenizers of every design."""

import random
import string
import sys
import textwrap
from math import inf

import numpy as np
import pytest
from tokenizers import AddedToken, Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

from nemo_sklearn._native import Texts
from nemo_sklearn.text.token_counts import TokenCounter

PROSE = textwrap.TextWrapper.__doc__
PIECES = [
    *("the", "The", "lines", "'s", "12345", "<s>", "<x>", "two words", "^", "`", "▁", ".", "-"),
    *("  ", "\n", "\t", "\0", "\u00a0", "\u0301", "\u200b", "é", "¨", "茶", "a" * 24, *[" "] * 15),
]
RANDOM = random.Random(0)
DOCUMENTS = [
    *("", " ", PROSE),
    *("".join(RANDOM.choices(PIECES, k=RANDOM.choice([3, 50, 300]))) for _ in range(60)),
]
LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
BYTES = pre.ByteLevel(add_prefix_space=False)


def split_then_bytes(pattern):
    bytes_only = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    return pre.Sequence([pre.Split(Regex(pattern), "isolated"), bytes_only])


def trained(kind, normalizer, pre_tokenizer, training_split=None):
    model, trainer = {
        "bpe": (models.BPE(unk_token="?", fuse_unk=True), trainers.BpeTrainer),
        "wordpiece": (models.WordPiece(unk_token="?"), trainers.WordPieceTrainer),
        "unigram": (models.Unigram(), trainers.UnigramTrainer),
    }[kind]
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, training_split or pre_tokenizer
    options = {"unk_token": "?"} if kind == "unigram" else {}
    tokenizer.train_from_iterator(
        DOCUMENTS[:12],
        trainer(vocab_size=400, special_tokens=["?", "<s>"], show_progress=False, **options),
    )
    tokenizer.pre_tokenizer = pre_tokenizer
    return tokenizer


DESIGNS = {
    "GPT-2": ("bpe", None, BYTES),
    "RoBERTa with a prefix space": ("bpe", None, pre.ByteLevel(add_prefix_space=True)),
    "StarCoder": ("bpe", None, pre.Sequence([pre.Digits(individual_digits=True), BYTES])),
    "Llama 3": ("bpe", norm.NFC(), split_then_bytes(LLAMA_3)),
    "Llama 2": ("bpe", None, pre.Metaspace("▁", "first", split=False), pre.Metaspace()),
    "Llama 2, legacy": ("bpe", norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")]), None),
    "merges across spaces": ("bpe", None, pre.Metaspace(split=False)),
    "BERT": ("wordpiece", norm.BertNormalizer(), pre.BertPreTokenizer()),
    "words": ("wordpiece", norm.Sequence([norm.NFD(), norm.StripAccents()]), pre.Whitespace()),
    "T5": ("unigram", norm.NFKC(), pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()])),
    "stripped right": ("unigram", norm.Strip(left=False), pre.Metaspace()),
    "stripped left": ("bpe", norm.Strip(right=False), BYTES),
}
ADDED = [
    [],
    [AddedToken("<x>", lstrip=True), AddedToken("  ", normalized=False), AddedToken("The")],
    [AddedToken("<x>", rstrip=True, normalized=False)],
    [AddedToken("two words"), AddedToken(" the")],
]


def counts(tokenizer, texts):
    return [len(encoding) for encoding in tokenizer.encode_batch(texts)]


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_counts_as_the_library_does(design):
    saved = trained(*DESIGNS[design]).to_str()
    for added in ADDED:
        tokenizer = Tokenizer.from_str(saved)
        tokenizer.add_tokens(added)
        counter, expected = TokenCounter.of(tokenizer), counts(tokenizer, DOCUMENTS)
        for _ in range(2):  # the second time from the cache
            assert counter.count(Texts(DOCUMENTS), 1).tolist() == expected, added


@pytest.mark.parametrize("design", ["GPT-2", "Llama 3", "BERT", "merges across spaces"])
def test_a_count_that_stops_early_is_on_the_same_side_of_the_limits(design):
    tokenizer = trained(*DESIGNS[design])
    counter, exact = TokenCounter.of(tokenizer), np.array(counts(tokenizer, DOCUMENTS))
    edges = [-inf, -1, 0, 1, 2.5, 100, *exact[2:5], *(exact[2:5] + 1), 5000, 1e30, inf]
    for low in edges:
        for high in edges:
            found = counter.count(Texts(DOCUMENTS), 1, (low, high))
            assert ((low <= found) & (found <= high) == (low <= exact) & (exact <= high)).all()


def test_counting_stops_once_the_limits_are_settled():
    tokenizer, text = trained(*DESIGNS["GPT-2"]), PROSE * 50
    counter = TokenCounter.of(tokenizer)
    for limits in [(50, inf), (50, len(text)), (0, 100), (0, inf)]:
        assert counter.count(Texts([text]), 1, limits)[0] < counter.count_one(text) / 20


def test_a_tie_between_unigram_scores_goes_as_in_the_library():
    """These scores are too long for JSON readers that take a shortcut."""
    scores = np.random.default_rng(0).uniform(-7, -4, 26).astype(np.float32).tolist()
    letters = list(zip(string.ascii_lowercase, scores, strict=True))
    pairs = [(a + b, x + y) for a, x in letters for b, y in letters]
    tokenizer = Tokenizer(models.Unigram([("?", 0.0), *letters, *pairs], 0))
    texts = [pair for pair, _ in pairs]
    assert TokenCounter.of(tokenizer).count(Texts(texts), 1).tolist() == counts(tokenizer, texts)


@pytest.mark.parametrize(
    ("normalizer", "pre_tokenizer"),
    [
        (None, BYTES),
        (None, pre.BertPreTokenizer()),
        (None, pre.Sequence([pre.Digits(), pre.Whitespace()])),
        (norm.Sequence([norm.BertNormalizer(), norm.NFKC()]), None),
        (norm.Sequence([norm.NFKD(), norm.StripAccents()]), None),
    ],
)
def test_a_character_is_counted_alike_or_left_to_the_library(normalizer, pre_tokenizer):
    """Each pre-token is one unknown word. Without pre-tokens, each byte is one token."""
    alphabet = {f"<0x{byte:02X}>": byte for byte in range(256)}
    model = models.BPE(alphabet, [], byte_fallback=True)
    if pre_tokenizer is BYTES:  # which needs BPE: merges show where pre-tokens end
        symbols = pre.ByteLevel.alphabet()
        merges = [(first, symbol) for first in "a1" for symbol in symbols]
        tokens = [*symbols, *map("".join, merges)]
        model = models.BPE({token: index for index, token in enumerate(tokens)}, merges)
    elif pre_tokenizer:
        model = models.WordLevel({"?": 0}, "?")
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    counter = TokenCounter.of(tokenizer)
    points = [*range(0x3400), *range(0x9FC0, 0xAC10), *range(0xF900, 0x20010), sys.maxunicode]
    found = counter.count(Texts(texts := [f"a{chr(p)}1{chr(p)}" for p in points]), 1)
    native = [text for text, count in zip(texts, found, strict=True) if not np.isnan(count)]
    assert len(native) > 30_000
    expected = [len(encoding) for encoding in tokenizer.encode_batch_fast(native)]
    assert [
        t for t, *n in zip(native, found[~np.isnan(found)], expected, strict=True) if n[0] != n[1]
    ] == []


class Halves:
    def pre_tokenize(self, pieces):
        pieces.split(lambda _, piece: [piece[:1], piece[1:]])


@pytest.mark.parametrize(
    "edit",
    [
        lambda t: t.add_tokens([AddedToken(" a", rstrip=True)]),
        lambda t: t.add_tokens([AddedToken(word, single_word=True) for word in ("<x>", "x>")]),
        lambda t: t.enable_truncation(1000),
        lambda t: t.enable_padding(pad_to_multiple_of=8),
        lambda t: setattr(t.model, "dropout", 0.5),
        lambda t: setattr(t, "pre_tokenizer", pre.PreTokenizer.custom(Halves())),
        lambda t: setattr(t, "pre_tokenizer", split_then_bytes(r"\w+ \w+")),
        lambda t: setattr(t, "pre_tokenizer", split_then_bytes(LLAMA_3.replace("{1,3}", "+"))),
    ],
)
def test_what_the_crate_would_count_differently_is_left_to_the_library(edit):
    tokenizer = trained(*DESIGNS["GPT-2"])
    edit(tokenizer)
    assert TokenCounter.of(tokenizer) is None

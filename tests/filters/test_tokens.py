"""The token filters against live NeMo, on real tokenizers and on tiny ones trained here."""

import copy
import json
import pickle
import random
import textwrap
import traceback
from pathlib import Path

import nemo_curator
import numpy as np
import pytest
import sentencepiece
import tokenizers
import transformers
from nemo_curator.stages.text.filters.heuristic import code as nemo_code
from nemo_curator.stages.text.filters.token import TokenCountFilter as NemoTokenCount
from omegaconf import OmegaConf

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.filters import TokenCountFilter, TokenizerFertilityFilter, library
from nemo_sklearn.plan.steps import adopt
from nemo_sklearn.presets import code
from parity.cases.tokens import REAL_TOKENIZERS, spaced_documents

LINES = textwrap.__doc__.splitlines() + textwrap.TextWrapper.__doc__.splitlines()
DOCUMENTS = ["", " \n", "未知の文字 😀😀", "a\0b <s> [CLS]", "\n".join(LINES), *LINES[:9]]
TOKEN = "hf_madeUpForThisTest"


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("pieces") / "tiny"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_prefix=prefix, vocab_size=120, minloglevel=2
    )
    return f"{prefix}.model"


@pytest.fixture
def tokenizer():
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="?"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=150, special_tokens=["[CLS]", "?"])
    backend.train_from_iterator(LINES, trainer)
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "[CLS] $A", special_tokens=[("[CLS]", 0)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="?")


@pytest.fixture(params=["fertility", "count"])
def theirs(request, pieces, tokenizer):
    if request.param == "fertility":
        return nemo_code.TokenizerFertilityFilter(pieces, 1.5)
    return NemoTokenCount(tokenizer, min_tokens=2, max_tokens=30)


def scores(own, documents, **options):
    return ScoreTransformer([own], **options).fit_transform(documents)[:, 0]


def test_scores_and_decisions_are_nemos(theirs):
    ours = pickle.loads(pickle.dumps(adopt(theirs)))
    for document in DOCUMENTS:
        score = theirs.score_document(document)
        assert repr(ours.score_document(document)) == repr(score)
        assert ours.keep_document(score) is theirs.keep_document(score)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_scores_as_nemo_does_and_a_cut_emoji_as_its_stand_in(theirs, threads, monkeypatch):
    monkeypatch.setattr(library, "_CHUNK_CHARS", 50)
    expected = [np.nan, *map(theirs.score_document, [*DOCUMENTS, "cut \ufffd"])]
    actual = scores(theirs, [None, *DOCUMENTS, "cut \ud83d"], threads=threads)
    np.testing.assert_array_equal(actual, expected)


def test_a_strict_batch_raises_nemos_error_for_a_cut_emoji_with_the_row(theirs, monkeypatch):
    monkeypatch.setattr(library, "_CHUNK_CHARS", 50)
    with pytest.raises((TypeError, RuntimeError, UnicodeError)) as expected:
        theirs.score_document("cut \ud83d")
    with pytest.raises(expected.type) as raised:
        scores(theirs, [*DOCUMENTS, "cut \ud83d"], errors="raise")
    assert raised.value.row == len(DOCUMENTS)


def test_padding_and_truncation_from_an_earlier_call_change_no_count(tokenizer):
    expected = [len(tokenizer.encode(document)) for document in DOCUMENTS]
    tokenizer("text", padding="max_length", truncation=True, max_length=4)
    assert TokenCountFilter(tokenizer).score_many(DOCUMENTS, 2) == expected


def test_a_tokenizer_with_its_own_encode_is_not_bypassed(tokenizer):
    class Doubling(transformers.PreTrainedTokenizerFast):
        def encode(self, text):
            return super().encode(text) * 2

    doubling = Doubling(tokenizer_object=tokenizer.backend_tokenizer)
    assert scores(TokenCountFilter(doubling), ["the text"]) == [len(doubling.encode("the text"))]


def test_a_named_model_loads_as_in_nemo(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    options = {"split_special_tokens": True}
    theirs = NemoTokenCount(hf_model_name=str(tmp_path), transformers_init_kwargs=options)
    theirs.load_tokenizer()
    assert list(scores(theirs, DOCUMENTS)) == list(map(theirs.score_document, DOCUMENTS))


@pytest.mark.parametrize(
    "edit",
    [
        lambda t: t.add_tokens(["wrapping and"]),
        lambda t: setattr(t, "split_special_tokens", True),
        lambda t: setattr(t.backend_tokenizer, "normalizer", tokenizers.normalizers.Lowercase()),
        lambda t: setattr(t.backend_tokenizer, "post_processor", None),
        lambda t: setattr(t.backend_tokenizer.model, "fuse_unk", True),
        lambda t: setattr(t, "encode", str.split),
    ],
)
def test_a_tokenizer_that_is_edited_after_use_counts_as_edited(tokenizer, edit):
    ours, text = TokenCountFilter(tokenizer), " ".join(DOCUMENTS)
    before = ours.score_document(text)
    assert not ours.holds_gil
    edit(tokenizer)
    assert before != ours.score_document(text) == NemoTokenCount(tokenizer).score_document(text)


def test_truncation_and_padding_in_the_file_count_only_without_transformers(tokenizer, tmp_path):
    bare = tokenizers.Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    bare.enable_truncation(9)
    bare.enable_padding(pad_to_multiple_of=4)
    bare.save(file := str(tmp_path / "tokenizer.json"))
    for given in (bare, transformers.PreTrainedTokenizerFast(tokenizer_file=file)):
        actual = scores(TokenCountFilter(given), DOCUMENTS)
        assert list(actual) == list(map(NemoTokenCount(given).score_document, DOCUMENTS))


@pytest.mark.parametrize("name", REAL_TOKENIZERS.values())
def test_real_tokenizers_count_natively_as_in_nemo(name):
    ours = TokenCountFilter(hf_model_name=name)
    assert not ours.holds_gil
    theirs = NemoTokenCount(hf_model_name=name)
    theirs.load_tokenizer()
    texts = [*DOCUMENTS, *spaced_documents(random.Random(0)), "Unicode 15: \U0001fae8\U00011f04"]
    expected = np.array(list(map(theirs.score_document, texts)))
    assert list(map(ours.score_document, texts)) == list(scores(ours, texts)) == list(expected)
    for low, high in [(0, 100), (expected[20], np.inf), (expected[30] + 1, 2000)]:
        kept = FilterSelector([ours.set_params(min_tokens=low, max_tokens=high)]).mask(texts)
        assert list(kept) == list((low <= expected) & (expected <= high))


@pytest.mark.parametrize("given", [{}, {"tokenizer": "a", "hf_model_name": "b"}])
def test_exactly_one_tokenizer_is_needed(given):
    with pytest.raises(ValueError, match="either tokenizer or hf_model_name"):
        TokenCountFilter(**given)


def test_a_token_is_neither_shown_nor_saved():
    own = TokenCountFilter(None, "model", TOKEN, transformers_init_kwargs={"token": TOKEN})
    selector = FilterSelector([own]).set_params(token_count__hf_token=TOKEN)
    shown = [own, json.dumps(own.get_params()), selector, selector.get_params()]
    assert TOKEN not in repr(shown) + selector._repr_html_()
    assert TOKEN.encode() not in pickle.dumps(selector)


def test_a_token_reaches_the_hub_client_but_not_its_error(monkeypatch):
    received = []

    def refuse(name, token):
        received.append(token)
        raise ValueError(f"Illegal header value {token!r}")

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", refuse)
    own = copy.deepcopy(TokenCountFilter(hf_model_name="model", hf_token=TOKEN + "\n"))
    with pytest.raises(OSError, match="check hf_token") as raised:
        TokenCountFilter(**own.get_params()).load_tokenizer()
    assert received == [TOKEN + "\n"]
    assert TOKEN not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("path", [None, "no-such.model", __file__])
def test_an_unusable_sentencepiece_model_is_refused_as_in_nemo(path):
    with pytest.raises((ValueError, OSError, RuntimeError)) as expected:
        nemo_code.TokenizerFertilityFilter(path)
    with pytest.raises(expected.type):
        TokenizerFertilityFilter(path)


def test_the_code_preset_is_nemos_pipeline(pieces):
    (path,) = Path(nemo_curator.__file__).parent.rglob("code_filter_pipeline.yaml")
    config = OmegaConf.merge(OmegaConf.load(path), {"path_to_tokenizer": pieces})
    stock = [dict(stage.filter_obj) for stage in config.stages[1:-1]]
    for ours, params in zip(code(pieces), stock, strict=True):
        assert type(ours).__name__ == params.pop("_target_").rpartition(".")[2]
        assert ours.get_params() == params


def test_the_code_preset_asks_for_its_tokenizer_at_fit(pieces):
    selector = FilterSelector("code")
    with pytest.raises(ValueError, match="tokenizer_fertility__path_to_tokenizer"):
        selector.fit(["x"])
    selector.set_params(tokenizer_fertility__path_to_tokenizer=Path(pieces))
    assert list(selector.fit(["x"]).reasons(["x = 1  # short"])) == ["number_of_lines_of_code"]

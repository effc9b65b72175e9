"""Chinese and Japanese words. A corpus counts as one or the other by its script."""

import re

import jieba
import MeCab
import pytest
import rjieba
from nemo_curator.stages.text.filters.heuristic import WordCountFilter

from nemo_sklearn import functional


def share(corpus, script):
    text = "".join(corpus.fresh())
    return len(re.findall(script, text)) / len(text)


@pytest.fixture(scope="session")
def lang(corpus):
    if share(corpus, "[ぁ-ヿ]") > 0.1:
        return "ja"
    return "zh" if share(corpus, "[一-鿿]") > 0.3 else None


def each(function):
    return lambda texts: [function(text) for text in texts]


def ours(lang):
    return lambda texts: functional.word_count(texts, lang=lang, threads=1)


CONTENDERS = {
    ("zh", "ours"): lambda: ours("zh"),
    ("zh", "rjieba"): lambda: each(lambda text: len(rjieba.cut(text))),
    ("zh", "jieba"): lambda: each(lambda text: len(jieba.lcut(text))),
    ("ja", "ours"): lambda: ours("ja"),
    ("ja", "MeCab"): lambda: each(MeCab.Tagger().parse),
    ("ja", "MeCab -Owakati"): lambda: each(MeCab.Tagger("-Owakati").parse),
    ("ja", "NeMo"): lambda: each(WordCountFilter(lang="ja").score_document),
}


@pytest.mark.parametrize(("wanted", "contender"), CONTENDERS)
def test_word_count(race, corpus, lang, wanted, contender):
    if lang != wanted:
        pytest.skip(f"the corpus is not {wanted}")
    run = CONTENDERS[lang, contender]()
    run(["茶"])  # loads the dictionary
    race(
        f"word count, {lang}",
        contender,
        run,
        corpus.fresh,
        text=corpus.name,
        megabytes=corpus.megabytes,
        rounds=3 if contender in ("jieba", "NeMo") else 7,
    )

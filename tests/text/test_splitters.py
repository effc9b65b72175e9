import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jieba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nemo_curator.stages.text.filters import heuristic
from nemo_curator.stages.text.filters.heuristic import repetition

from nemo_sklearn import FilterSelector, filters, presets
from nemo_sklearn._native import Texts
from nemo_sklearn.filters.base import WordFilter
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.text.hash_order import process_key

PROSE = {
    "zh": "他在2020-10-13用e-mail告诉我，杭研大厦的绿茶涨了3.5%。\r\n"
    "小明穿着T恤学C++…  茶很好，茶很好。",
    "ja": "昨日は駅前の喫茶店で抹茶を飲みました。\r\n"
    "値段は３５０円…… e-mail で知らせます。お茶、お茶。",
}
HARD = [
    "",
    " \n\u3000",
    "EOS",
    "EOS\nEOS\tEOS",
    "\0",
    "茶\0茶 茶",
    "茶 \0",
    "茶\u3000\0",
    "茶\r\n\r\r\n\n茶\x0b茶\x0c茶\x1c茶\x85茶\xa0茶\u2028茶",
    "茶\ud83c茶",
    "㐀鿕鿖𠀀🍵",
    "a.1.2%%b.-c+#&_1.x ... ## #",
    "丂丄丅丏丒丗丟丠両丣",
]
PIECES = [
    *"的了是中国人大学生丂鿕鿖のはをカナーａ１aT1.%-+#& \t\n\r\0。…🍵",
    "EOS",
    "C++",
    "研究生命",
]


def word_filters(lang):
    return [each for each in presets.english(lang) if isinstance(each, WordFilter)]


def nemo_twin(ours):
    name = type(ours).__name__
    return (getattr(heuristic, name, None) or getattr(repetition, name))(**ours.get_params())


def outcome(score, text):
    try:
        return score(text)
    except Exception as error:
        return type(error)


def assert_agree(ours, texts):
    for each in ours:
        theirs = nemo_twin(each)
        for text in texts:
            expected = outcome(theirs.score_document, text)
            assert outcome(each.score_document, text) == expected, (each, text[:200])


def plan_of(ours, **options):
    return Plan(resolve_steps(ours), process_key(), **options)


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_every_word_filter_scores_or_fails_as_nemo_does(lang):
    assert_agree(word_filters(lang), [*PROSE.values(), *HARD])


@pytest.mark.parametrize("lang", ["zh", "ja"])
@settings(max_examples=150)
@given(text=st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_mixed_scripts_marks_and_white_space_split_as_in_nemo(lang, text):
    assert_agree(word_filters(lang)[:8], [text])


def test_words_from_all_over_jiebas_dictionary_split_as_in_nemo():
    lines = Path(jieba.__file__).with_name("dict.txt").read_text("utf-8").splitlines()
    draw = random.Random(0)
    # Cut words leave characters for the hidden Markov model.
    words = [line.split()[0][: draw.randint(1, 6)] for line in draw.sample(lines, 12_000)]
    texts = ["".join(words[start : start + 12]) for start in range(0, len(words), 12)]
    texts += ["，".join(texts[:300]), "".join(texts[:300])]
    assert_agree([filters.WordCountFilter(lang="zh")], texts)
    assert_agree([filters.RepeatingTopNGramsFilter(lang="zh")], texts)


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_a_cascade_keeps_what_nemo_keeps(lang):
    draw = random.Random(0)
    prose = "".join(PROSE[lang].split())
    texts = ["".join(draw.sample(prose, 40)) + prose[:n] * (n % 4) for n in range(40)]
    ours = [each for each in word_filters(lang) if "grams" in each.name]
    twins = [nemo_twin(each) for each in ours]
    expected = [all(t.keep_document(t.score_document(text)) for t in twins) for text in texts]
    assert 0 < sum(expected) < len(texts)
    assert plan_of(ours).select(Texts(texts)).kept.tolist() == expected


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_threads_split_as_one_does(lang):
    texts = Texts([PROSE[lang] * (row % 40) + "茶" for row in range(120)])
    alone = plan_of(word_filters(lang), threads=1).scores(texts)
    shared = plan_of(word_filters(lang), threads=3)
    with ThreadPoolExecutor(2) as pool:
        for scores in pool.map(shared.scores, [texts, texts]):
            np.testing.assert_array_equal(scores, alone)


def test_by_default_mecab_reads_a_lone_surrogate_as_a_replacement_character():
    ours = word_filters("ja")[:5]
    expected = [nemo_twin(each).score_document("お茶\ufffdです") for each in ours]
    assert plan_of(ours).scores(Texts(["お茶\ud83cです"])).tolist() == [expected]


def test_a_document_too_long_for_mecab_fails_as_in_nemo_or_by_default_is_halved():
    line, count = "x☃" * 50 + "\n", filters.WordCountFilter(lang="ja")
    text = line * 4000
    assert outcome(nemo_twin(count).score_document, text) is AttributeError
    with pytest.raises(AttributeError, match="too long for MeCab"):
        count.score_document(text)
    assert plan_of(count).scores(Texts([text]))[0, 0] == 4000 * count.score_document(line)


@pytest.mark.parametrize("spaces", [65_000, 70_000])
def test_a_huge_gap_is_crossed_or_not_as_in_nemo(spaces):
    assert_agree(word_filters("ja"), ["あ" + " " * spaces + "いうえお"])


def test_a_gap_at_which_mecab_cuts_a_character_apart_is_still_scored():
    texts = Texts(["あ" + " " * spaces + "いうえお" * 9 for spaces in range(65_531, 65_537)])
    assert np.isfinite(plan_of(word_filters("ja")).scores(texts)).all()


@pytest.mark.parametrize(
    ("lang", "code"),
    [("zh-cn", "zh"), ("zh_Hant", "zh"), ("Chinese", "zh"), ("ja_JP", "ja"), ("jp", "ja")],
)
def test_a_near_miss_is_refused_in_a_plan_and_split_on_spaces_beside_nemo(lang, code):
    count = filters.WordCountFilter(lang=lang)
    with pytest.raises(ValueError, match=f"Use lang='{code}'"):
        plan_of(count)
    assert_agree([count], PROSE.values())


@pytest.mark.parametrize("lang", ["ZH", "Ja", "jav", "zha", "en-US", ""])
def test_other_codes_are_taken_as_nemo_takes_them(lang):
    count = filters.WordCountFilter(lang=lang)
    expected = nemo_twin(count).score_document(PROSE["zh"])
    assert plan_of(count).scores(Texts([PROSE["zh"]]))[0, 0] == expected


def run(setup, lang):
    code = f"""import sys; {setup}
from nemo_sklearn.filters import WordCountFilter
WordCountFilter(lang={lang!r}).score_document("茶")
print("jieba" in sys.modules)"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_chinese_is_split_without_importing_jieba():
    assert run("pass", "zh").stdout == "False\n"


@pytest.mark.parametrize(("lang", "module"), [("zh", "jieba"), ("ja", "MeCab")])
def test_a_missing_library_names_its_extra(lang, module):
    assert f"nemo-sklearn[{lang}]" in run(f"sys.modules[{module!r}] = None", lang).stderr


@pytest.mark.parametrize(
    "lang",
    [
        "th",
        "TH",
        "tha_Thai",
        "th_TH.UTF-8",
        "Thai",
        "lo",
        "khm",
        "my",
        "bo",
        "wuu",
        "auto",
        "en,th",
    ],
)
def test_a_lang_that_would_split_wrongly_is_refused_and_multilingual_is_named(lang):
    with pytest.raises(ValueError, match="multilingual"):
        FilterSelector([filters.WordCountFilter(lang=lang)]).fit()


@pytest.mark.parametrize(
    "lang", ["de", "en-TH", "ko", "vi", "hin_Deva", "english", "en_US.UTF-8", ""]
)
def test_a_lang_that_has_spaces_is_accepted(lang):
    assert FilterSelector([filters.WordCountFilter(2, lang=lang)]).mask(["a b", "a"]).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("run", [".", "a", "ア", "😀한"])
def test_japanese_with_a_run_that_takes_mecab_quadratic_time_is_rejected(run):
    texts = ["お茶" + run * 10_001, "お茶" + "aB3/" * 3000]
    steps = [
        filters.RepeatingDuplicateNGramsFilter(5, 2, "ja"),
        filters.WordCountFilter(1, lang="ja"),
    ]
    assert list(FilterSelector(steps).fit().mask(texts)) == [False, True]

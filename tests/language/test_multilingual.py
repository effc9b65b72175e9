import pickle

import numpy as np
import pyarrow as pa
import pytest
from sklearn.base import clone

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.language import ByScript
from tests.language.prose import WRITINGS, documents, sentences, table

EVERYTHING = [
    text for script in WRITINGS for text in (*documents(script, 2), *sentences(script, 1))
]


@pytest.fixture(scope="module")
def selector():
    return FilterSelector("multilingual").fit()


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize("script", WRITINGS)
def test_prose_is_kept_and_junk_is_rejected_in_every_script(selector, script, separator):
    lines = sentences(script, 10)
    texts = [lines, lines[:1], lines[:1] * 20, lines[:6] * 2, table(script)]
    repeated = "repeated_lines" if separator == "\n" else "repeating_"
    kept, *reasons = selector.reasons([separator.join(text) for text in texts])
    assert kept is None
    for reason, step in zip(reasons, ["word_count", repeated, repeated, "numbers"], strict=True):
        assert reason.startswith(f"script.{WRITINGS[script].route}.{step}")


@pytest.mark.parametrize("script", WRITINGS)
def test_a_menu_is_rejected_in_every_script(selector, script):
    menu = "\n".join(line[:14].strip(" ፡") for line in sentences(script, 60))
    assert selector.reasons([menu])[0].endswith(".punctuation")


def test_latin_text_is_judged_and_scored_as_by_non_english(selector):
    lines = sentences("latin", 10)
    texts = ["", " ", "12 34", "\n".join(lines), " ".join(lines) + "”", " ".join(lines * 2), None]
    reasons = [
        reason and reason.removeprefix("script.latin.") for reason in selector.reasons(texts)
    ]
    assert reasons == FilterSelector("non_english").reasons(texts).tolist()
    ours, nemos = (ScoreTransformer(preset).fit() for preset in ("multilingual", "non_english"))
    assert ours.get_feature_names_out().tolist() == nemos.get_feature_names_out().tolist()
    np.testing.assert_array_equal(ours.transform(texts), nemos.transform(texts))


def test_every_script_fills_every_column():
    scores = ScoreTransformer("multilingual").fit_transform(EVERYTHING)
    assert scores.shape == (len(EVERYTHING), 25)
    assert not np.isnan(scores).any()


def test_the_preset_survives_a_pickle_a_clone_and_a_file(selector, tmp_path):
    selector.to_yaml(tmp_path / "steps.yaml")
    expected = selector.reasons(EVERYTHING).tolist()
    read = FilterSelector(tmp_path / "steps.yaml")
    for twin in (pickle.loads(pickle.dumps(selector)), clone(selector), read):
        assert twin.reasons(EVERYTHING).tolist() == expected


def test_a_parameter_of_one_route_leaves_the_others_alone():
    changed = FilterSelector("multilingual").set_params(script__han__word_count__min_words=999)
    assert changed.mask([*documents("han", 1), *documents("kana", 1)]).tolist() == [False, True]


MAIN_SCRIPTS = {
    "": "latin",
    "2024 🍵": "latin",
    "Tiếng Việt có dấu": "latin",
    "The word 茶 means tea.": "latin",
    "2024年3月15日，GDP增长5.2%": "han",
    "我的小店叫茶の屋，欢迎大家常来坐坐": "han",
    "新型iPhoneをAppleが発表": "kana",
    "大韓民國은 民主共和國이다": "hangul",
    "𠊛𣎏 \ud83d": "han",
    "ติดตั้ง Windows ใหม่": "thai",
    "Установка Windows": "cyrillic",
    "ꦱꦧꦼꦤ": "southeast_asian",
    "ᐃᓄᒃᑎᑐᑦ": "other",
}


@pytest.mark.parametrize(("text", "script"), MAIN_SCRIPTS.items(), ids=ascii)
def test_the_main_script_of_mixed_text(text, script):
    assert ByScript({"*": []}).score_document(text) == script


def test_arrow_and_strings_take_the_same_routes(selector):
    assert selector.reasons(pa.array(EVERYTHING)).tolist() == selector.reasons(EVERYTHING).tolist()


def test_a_script_takes_its_own_route_before_its_groups():
    step = ByScript({"southeast_asian": [], "thai": "non_english"})
    texts = [sentences(script, 1)[0] for script in ("lao", "thai", "han")]
    expected = [None, "script.thai.word_count", "script"]
    assert FilterSelector([step]).reasons(texts).tolist() == expected


def test_an_unknown_script_is_refused():
    with pytest.raises(ValueError, match=r"'chinese' is not a script.*han"):
        FilterSelector([ByScript({"chinese": []})]).fit()

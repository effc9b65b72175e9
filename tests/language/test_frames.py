import multiprocessing
from dataclasses import replace

import fasttext
import lingua
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from nemo_sklearn import FilterSelector, InputError, ScoreTransformer
from nemo_sklearn.fasttext import Model
from nemo_sklearn.language import (
    LanguageFilter,
    LanguageFilterConfig,
    fasttext_predict_batch,
    filter_by_language,
    lingua_detect_batch,
    predict_language_fasttext,
    prepare_for_langid,
)
from nemo_sklearn.language.lingua import lingua_code

TEXTS = [
    "Det er en lang vei til byen, og vi må gå hele veien hjem igjen etterpå.",
    "Hun kjøpte noen bøker og leste dem hjemme i går kveld.",
    "Jeg har en bil.",
    "This is an\u00a0English sentence,\r\nand a plain one.",
    "Click here",
    "Hotel Restaurant menu online",
    "Shipping throughout Deutschland nearly always weekly",
    "Das ist ein deutscher Satz.",
    "the",
    " a \n ",
    "",
]
FRAME = pd.DataFrame({"text": TEXTS, "row": range(len(TEXTS))}, index=["same"] * len(TEXTS))


@pytest.fixture(scope="module")
def reference(lid_path):
    """What fastText and Lingua themselves say of each text."""
    clean = [" ".join(text.split()) for text in TEXTS]
    labels, chances = fasttext.load_model(str(lid_path)).predict(clean)
    detector = lingua.LanguageDetectorBuilder.from_all_languages().build()
    seconds = [detector.compute_language_confidence_values(text)[0] for text in clean]
    return pd.DataFrame(
        {
            "length": map(len, clean),
            "language": [label[0].removeprefix("__label__") for label in labels],
            "p": [float(chance[0]) for chance in chances],
            "second": [best.language.iso_code_639_1.name.lower() for best in seconds],
            "confidence": [best.value for best in seconds],
        }
    )


@pytest.mark.parametrize(("target", "second"), [("en", "en"), ("no", "nb"), ("de", "de")])
@pytest.mark.parametrize("fallback", [True, False])
def test_frames_and_the_selector_follow_the_rule(lid_path, reference, target, second, fallback):
    rule = {
        "target_language": target,
        "use_lingua_fallback": fallback,
        "lingua_min_confidence": 0.3,
    }
    confirmed = f"{fallback} and 0.5 <= p and second == '{second}' and confidence >= 0.3"
    expected = reference.query(
        f"length >= 3 and language == '{target}' and (p >= 0.9 or {confirmed})"
    )
    config = LanguageFilterConfig(**rule, fasttext_batch_size=4, lingua_batch_size=1)
    kept = filter_by_language(FRAME, config, lid_path)
    assert kept["row"].tolist() == expected.index.tolist()
    assert kept["language_probability"].tolist() == expected["p"].tolist()
    ours = LanguageFilter(model_path=lid_path, **rule)
    assert FilterSelector([ours]).transform(FRAME).equals(kept[["text", "row"]])
    assert [t for t in TEXTS if ours.keep_document(ours.score_document(t))] == kept["text"].tolist()


def test_the_ambiguous_interval_has_only_its_lower_end(lid_path, reference):
    row = reference.iloc[1]

    def kept(**rule):
        config = LanguageFilterConfig("text", "no", lingua_min_confidence=0, **rule)
        return filter_by_language(FRAME.iloc[[1]], replace(config, keep_diagnostics=True), lid_path)

    asked = kept(min_probability=1, ambiguous_min_probability=row.p, ambiguous_max_probability=1)
    assert asked["language_lingua"].tolist() == ["nb"]
    assert asked["language_lingua_confidence"].tolist() == [pytest.approx(row.confidence)]
    assert kept(min_probability=1, ambiguous_max_probability=row.p).empty
    sure = kept(min_probability=row.p, ambiguous_max_probability=row.p)
    assert sure["language_lingua"].isna().tolist() == [True]


def test_no_threshold_keeps_another_language_or_a_short_text(lid_path):
    ours = LanguageFilter("en", lid_path, min_probability=0, use_lingua_fallback=False)
    texts = ["the", " a \n", None, "Das ist ein Satz.", "the \ud83d"]
    assert FilterSelector([ours]).mask(texts).tolist() == [True, False, False, False, True]
    assert np.isnan(ScoreTransformer([ours]).transform(texts)[1:3]).all()


@pytest.mark.parametrize("rows", [slice(None), slice(0)])
def test_columns_are_added_as_configured_to_a_copy(lid_path, rows):
    frame = FRAME.iloc[rows].rename(columns={"text": "body"})
    config = LanguageFilterConfig("body", prediction_col="code", keep_probability=False)
    assert list(filter_by_language(frame, config, lid_path)) == ["body", "row", "code"]
    assert list(frame) == ["body", "row"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target_language": "EN"}, "did you mean 'en'"),
        ({"text_col": "body"}, "'text', 'row'"),
        ({"prediction_col": "row"}, "another prediction_col"),
        ({"probability_col": "language"}, "another probability_col"),
        ({"min_probability": 90}, "from 0 to 1"),
        ({"ambiguous_min_probability": 0.95}, "is above"),
        ({"fasttext_batch_size": 0}, "batch size"),
    ],
)
def test_wrong_settings_are_refused(lid_path, settings, message):
    with pytest.raises(ValueError, match=message):
        filter_by_language(FRAME, LanguageFilterConfig(**settings), lid_path)


def test_nulls_become_empty_and_other_values_text():
    values = [None, np.nan, pd.NA, pd.NaT, np.float32("nan"), 12, " a\x1c\u2003b\n"]
    assert list(map(prepare_for_langid, values)) == ["", "", "", "", "", "12", "a b"]


def test_predictions_are_fasttexts_and_keep_the_index(lid_path, reference):
    expected = reference["language"].tolist(), reference["p"].tolist()
    for model in (Model(lid_path), fasttext.load_model(str(lid_path))):
        for texts in (FRAME["text"], pa.array([*TEXTS[:-1], None])):
            assert fasttext_predict_batch(texts, model, batch_size=3) == expected
    frame = predict_language_fasttext(FRAME["text"], lid_path)
    assert frame.index.equals(FRAME.index)
    assert (frame["language"].tolist(), frame["language_probability"].tolist()) == expected
    with pytest.raises(InputError, match="column"):
        predict_language_fasttext("one text", lid_path)


def test_lingua_gives_one_answer_a_text_and_always_the_same():
    languages, confidences = lingua_detect_batch([None, "123", *[TEXTS[7] + "\ud83d"] * 20])
    assert languages == [None, None, *["de"] * 20]
    assert confidences == [None, None, *[confidences[2]] * 20]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_lingua_works_in_a_forked_process():
    expected = lingua_detect_batch(TEXTS)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(lingua_detect_batch, (TEXTS,)).get(timeout=60) == expected


def test_lingua_knows_labels_with_three_letters_and_a_script():
    assert list(map(lingua_code, ["de", "deu_Latn", "no", "ceb"])) == ["de", "de", "nb", None]

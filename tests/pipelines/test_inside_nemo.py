"""Our classes in NeMo's own stages, and the files that `to_yaml` writes for them."""

import subprocess
import sys

import pandas as pd
import pytest
from nemo_curator.stages.text.filters import Filter, Score, ScoreFilter
from nemo_curator.stages.text.modifiers import Modify
from nemo_curator.tasks import DocumentBatch

from nemo_sklearn import FilterSelector, Step, filters, modifiers
from nemo_sklearn.language import ByLanguage, LanguageFilter
from nemo_sklearn.pipelines import steps_of, write_pipeline
from nemo_sklearn.plan.run import Plan
from tests.pipelines.test_fields import kept_records

TEXTS = [
    "Write to ada@example.org about the harbour, and she will answer within a week.",
    "Das ist ein deutscher Satz über den Hafen.",
    "Ceci est une phrase sur le port.",
    "This one is short.",
]


def through(stages, records):
    batch = DocumentBatch(dataset_name="pages", data=pd.DataFrame(records))
    for stage in stages:
        stage.setup_on_node(None, None)
        stage.setup()
        batch = stage.process(batch)
    return batch.to_pandas().to_dict("records")


@pytest.mark.parametrize("order", [1, -1], ids=["ours first", "NeMo first"])
def test_our_classes_count_as_nemos_whichever_is_imported_first(order):
    ours = (
        "from nemo_sklearn import filters, modifiers\n"
        "made = filters.WordCountFilter(), modifiers.UrlRemover()\n"
    )
    nemos = (
        "from nemo_curator.stages.text.filters import ScoreFilter\n"
        "from nemo_curator.stages.text.modifiers import Modify\n"
    )
    alone = "import sys; assert 'nemo_curator' not in sys.modules\n"
    code = "".join([ours, alone, nemos] if order == 1 else [nemos, ours])
    code += "print(ScoreFilter(made[0]).name, Modify(made[1]).name)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["word_count", "remove_urls"]


def recipes(lid_path):
    mail = modifiers.PiiModifier(supported_entities=["EMAIL_ADDRESS"])
    words = filters.WordCountFilter(5)
    return {
        "classes that NeMo lacks": [
            mail,
            LanguageFilter("en", lid_path, use_lingua_fallback=False),
        ],
        "routes": [ByLanguage({"en": words, "de": []}, lid_path)],
        "routes that change text": [ByLanguage({"en": [words, mail], "*": []}, lid_path)],
        "a preset of routes": [ByLanguage({"de": "non_english", "*": words}, lid_path)],
    }


@pytest.mark.parametrize("name", list(recipes("model")))
def test_nemo_runs_the_written_file_with_the_same_result(name, lid_path, tmp_path, nemo_records):
    selector = FilterSelector(recipes(lid_path)[name])
    selector.to_yaml(path := tmp_path / "written.yaml")
    theirs = [record["text"] for record in nemo_records(path, [{"text": text} for text in TEXTS])]
    assert [] != theirs != TEXTS
    assert theirs == selector.transform(TEXTS) == FilterSelector(path).transform(TEXTS)


def test_steps_on_any_fields_are_written(tmp_path, nemo_records):
    steps = steps_of(
        [
            Step(filters.RangeFilter(2, 4), field="stars", stage="Filter"),
            Step(filters.RangeFilter(max_value=2), field="stars", invert=True, output_field="copy"),
            Step(modifiers.Slicer(left=1), output_field="rest"),
            Step(filters.WordCountFilter(), field="rest", output_field="n", stage="Score"),
        ]
    )
    write_pipeline(steps, path := tmp_path / "written.yaml")
    records = [{"text": text, "stars": row + 1.0} for row, text in enumerate(TEXTS)]
    assert steps_of(path) == steps
    assert [record["stars"] for record in nemo_records(path, records)] == [3, 4]
    assert kept_records(Plan(steps), records) == nemo_records(path, records)


@pytest.mark.parametrize("value", [None, float("nan")])
@pytest.mark.parametrize("invert", [False, True])
def test_a_range_rejects_a_record_with_no_number(value, invert):
    plan = Plan(steps_of(Step(filters.RangeFilter(), field="stars", invert=invert)))
    assert kept_records(plan, [{"stars": value}]) == []


@pytest.mark.parametrize("dtype", [object, "float64", "Int64", "int64[pyarrow]"])
def test_a_range_rejects_a_null_in_nemos_stage_too(dtype):
    frame = pd.DataFrame({"stars": pd.Series([3, None, 1], dtype=dtype)})
    assert [*through([Filter(filters.RangeFilter(2), "stars")], frame)] == [{"stars": 3}]


def test_a_range_names_a_value_that_is_no_number():
    plan = Plan(steps_of(Step(filters.RangeFilter(), field="stars")))
    with pytest.raises(TypeError, match='row 1: the field "stars" is a string, not a number'):
        kept_records(plan, [{"stars": 3}, {"stars": "3"}])


class Unsure(filters.DocumentFilter):
    def score_document(self, text):
        return float("nan") if "Satz" in text else float(len(text))

    def keep_document(self, score):
        return score > 20


@pytest.mark.parametrize("invert", [False, True])
def test_a_users_nan_is_judged_as_in_nemo_in_one_stage_and_in_two(invert):
    records = [{"text": text} for text in TEXTS]
    one = [ScoreFilter(Unsure(), invert=invert)]
    two = [Score(Unsure(), "n"), Filter(Unsure(), "n", invert=invert)]
    theirs = [record["text"] for record in through(one, records)]
    assert (TEXTS[1] in theirs) == invert
    for stages in (one, two):
        assert [record["text"] for record in through(stages, records)] == theirs
        assert [
            record["text"] for record in kept_records(Plan(steps_of(stages)), records)
        ] == theirs
        assert FilterSelector(stages).transform(TEXTS) == theirs


def test_a_router_that_changes_text_is_refused_by_a_stage_that_cannot(lid_path):
    router = ByLanguage({"*": modifiers.UrlRemover()}, lid_path)
    with pytest.raises(ValueError, match="RoutingStage"):
        through([ScoreFilter(router)], [{"text": "a"}])


def test_modify_takes_a_list_of_ours():
    stage = Modify([modifiers.UrlRemover(), modifiers.MarkdownRemover()])
    assert through([stage], [{"text": "**a** http://b.c"}]) == [{"text": "a "}]

import pickle
import subprocess
import sys
from dataclasses import dataclass

import pytest

from nemo_sklearn import Step
from nemo_sklearn._native import Texts
from nemo_sklearn.filters import NumbersFilter, WordCountFilter
from nemo_sklearn.modifiers import MarkdownRemover
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.plan.layout import with_scores
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.text.hash_order import process_key
from tests.pipelines.nodes import fasttext, heuristic, modifier, stage

WORDS = heuristic("WordCountFilter", min_words=20)
NUMBERS = heuristic("NumbersFilter", max_number_to_text_ratio=0.01)
TIES = heuristic("repetition.RepeatingTopNGramsFilter", n=3, max_repeating_ngram_ratio=0.06)
MARKDOWN = modifier("MarkdownRemover")
SLICER = modifier("Slicer", left=2, right=200)


@dataclass
class Records:
    rows: list

    def __len__(self):
        return len(self.rows)

    def texts(self, field):
        return Texts(self.values(field))

    def values(self, field):
        return [row.get(field) for row in self.rows]


def kept_records(plan, rows):
    outcome = plan.run(Records(rows))
    written = {field: texts.to_list() for field, texts in outcome.modified.items()}
    written |= {field: column.tolist() for field, column in outcome.added.items()}
    return [
        row | {field: values[number] for field, values in written.items()}
        for number, row in enumerate(rows)
        if outcome.kept[number]
    ]


def reasons(plan, rows):
    return [[*plan.reasons, None][each] for each in plan.run(Records(rows)).rejected_by]


PIPELINES = {
    "lists": [stage("ScoreFilter", [WORDS, NUMBERS, TIES], invert=[False, False, True])],
    "stored scores": [
        stage("ScoreFilter", [WORDS, TIES, NUMBERS], score_field=["words", "top", None]),
        stage("Score", NUMBERS, score_field="digits", text_field="title"),
    ],
    "one field per filter": [stage("ScoreFilter", [WORDS, NUMBERS], text_field=["text", "title"])],
    "score, then filter": [
        stage("Score", [WORDS, NUMBERS], score_field=["words", "digits"]),
        stage("Filter", [WORDS, NUMBERS], filter_field=["words", "digits"], invert=[True, False]),
    ],
    "filter on an input": [
        stage("Filter", heuristic("WordCountFilter", min_words=9), filter_field="id")
    ],
    "modifiers between filters": [
        stage("ScoreFilter", NUMBERS),
        stage("Modify", SLICER),
        stage("ScoreFilter", WORDS, score_field="words"),
        stage("Modify", [MARKDOWN, SLICER], input_fields=["title", "text"]),
        stage("ScoreFilter", TIES, invert=True),
    ],
    "new text fields": [
        stage(
            "Modify",
            [SLICER, MARKDOWN],
            input_fields=[["text"], ["title"]],
            output_fields=["a", "b"],
        ),
        stage("Modify", SLICER, input_fields="a"),
        stage("ScoreFilter", WORDS, text_field="a"),
    ],
    "a field written twice": [
        stage("Modify", [SLICER, MARKDOWN], output_fields="a"),
        stage("Score", WORDS, text_field="a", score_field="a"),
    ],
}


@pytest.mark.parametrize("stages", PIPELINES.values(), ids=PIPELINES)
def test_records_come_out_as_from_nemo(stages, save, pages, nemo_records):
    path = save(*stages)
    plan = pickle.loads(pickle.dumps(Plan(steps_of(path), process_key())))
    theirs = nemo_records(path, pages)
    assert theirs
    assert theirs != pages
    # The repr tells 3 from 3.0, and shows the order of the fields.
    assert repr(kept_records(plan, pages)) == repr(theirs)


def test_a_language_score_is_stored_as_nemos_string(save, pages, nemo_records, lid_path):
    english = fasttext("FastTextLangId", model_path=str(lid_path), lang="en")
    sure = fasttext("FastTextLangId", model_path="never-opened.bin", min_langid_score=0.95)
    path = save(
        stage("ScoreFilter", english, score_field="language"),
        stage("Filter", sure, filter_field="language"),
    )
    plan = Plan(steps_of(path))
    assert plan.added == {"language": str}
    assert [] != kept_records(plan, pages) == nemo_records(path, pages)


def test_a_plan_declares_its_fields(save):
    plan = Plan(steps_of(save(*PIPELINES["modifiers between filters"])))
    assert plan.inputs == plan.modified == ["text", "title"]
    assert plan.added == {"words": int}
    assert plan.reasons == ["numbers", "word_count", "repeating_top_3grams", "missing_text"]


STEPS = resolve_steps([NumbersFilter(), MarkdownRemover(), Step(WordCountFilter(2), "long")])
ROWS = [{"text": "**two** words"}, {"text": "1 2 3"}, {"text": "one"}, {"text": None}, {}]


@pytest.mark.parametrize("scores", [False, True])
def test_the_first_filter_to_reject_is_the_reason(scores):
    plan = Plan(with_scores(STEPS) if scores else STEPS, score_rejected=scores)
    assert reasons(plan, ROWS) == [None, "numbers", "long", "missing_text", "missing_text"]
    modified = plan.run(Records(ROWS)).modified["text"]
    assert (modified[0], modified.changed()[0]) == ("two words", True)


@pytest.mark.parametrize("reject", [False, True])
def test_with_scores_every_text_gets_every_score(reject):
    outcome = Plan(with_scores(STEPS, reject), score_rejected=True).run(Records(ROWS))
    assert outcome.added["numbers"].tolist() == [0.0, 0.6, 0.0, None, None]
    assert outcome.added["long"].tolist() == [2, 3, 1, None, None]
    assert outcome.kept.all() != reject


def test_a_null_passes_a_modifier(save):
    plan = Plan(steps_of(save(stage("Modify", MARKDOWN, input_fields="title"))))
    assert kept_records(plan, [{"title": None}]) == [{"title": None}]


@pytest.mark.parametrize("invert", [False, True])
def test_a_filter_rejects_a_null_score_inverted_or_not(save, invert):
    plan = Plan(steps_of(save(stage("Filter", WORDS, filter_field="n", invert=invert))))
    assert reasons(plan, [{}, {"n": float("nan")}]) == ["word_count"] * 2


def test_a_stored_score_of_the_wrong_type_is_named_with_its_row(save):
    plan = Plan(steps_of(save(stage("Filter", WORDS, filter_field="n"))))
    with pytest.raises(TypeError, match='row 1: the field "n" is a string, not a number'):
        plan.run(Records([{"n": 30}, {"n": "30"}]))


def test_a_score_is_not_read_as_text(save):
    path = save(stage("Score", WORDS, score_field="n"), stage("ScoreFilter", WORDS, text_field="n"))
    with pytest.raises(ValueError, match="'n', which holds a score"):
        Plan(steps_of(path))


@pytest.mark.parametrize("stages", PIPELINES.values(), ids=PIPELINES)
def test_an_empty_batch_gives_empty_fields(stages, save):
    assert kept_records(Plan(steps_of(save(*stages))), []) == []


def test_a_preset_runs_without_the_heavy_libraries():
    code = """
import sys
from nemo_sklearn.pipelines import configured_steps
from nemo_sklearn.plan.run import Plan
Plan(configured_steps(["english"], [("word_count.min_words", "3")]))
print({"omegaconf", "yaml", "pandas", "pyarrow", "sklearn", "nemo_curator"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

"""An excerpt shows what caused the score, which a generator has planted behind a long menu."""

import pandas as pd
import pytest

from nemo_sklearn import FilterSelector, Step
from nemo_sklearn import filters as f
from nemo_sklearn._native import Texts
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.pipelines import steps_of
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.report import Report

MENU = "".join(f"menu{'abcdefghij'[i // 10]}{'abcdefghij'[i % 10]}.\n" for i in range(100))


def example_of(operator, planted):
    [tally] = FilterSelector(operator).report([f"{MENU}{planted}\nend."]).filters.values()
    [example] = tally.examples(False) + tally.examples(True)
    return example


@pytest.mark.parametrize(
    ("operator", "planted", "cause"),
    [
        (f.BoilerPlateStringFilter(), "See our Privacy Policy now", "Privacy Policy"),
        (f.LongWordFilter(), "a donaudampfschiff sails", "donaudampfschiff"),
        (f.RepeatingTopNGramsFilter(2), "buy now a buy now b buy now", "buy now"),
        (f.RepeatingDuplicateNGramsFilter(2), "a b c d x a b y a b c d z", "a b c d"),
        (f.RepeatedLinesFilter(), "again\nonce\nagain", "again"),
        (f.RepeatedParagraphsFilter(), "\nagain\nand\n\nonce\n\nagain\nand\n", "again\nand"),
        (f.UrlsFilter(), "at https://example.org/a?b=c today", "https://example.org/a?b=c"),
        (f.PornographicUrlsFilter(), "http://a.b or http://porn.example c", "http://porn.example"),
        (f.SubstringFilter("<b>", "any"), "a <b> c", "<b>"),
        (f.EllipsisFilter(), "and so on...", "and so on..."),
        (f.PunctuationFilter(), "no end mark", "no end mark"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_cause_is_marked(operator, planted, cause):
    assert example_of(operator, planted).parts[1] == cause


@pytest.mark.parametrize(
    ("operator", "planted"),
    [(f.NumbersFilter(), "1234567890 " * 9), (f.WordCountFilter(), "The page's own long line.")],
)
def test_a_score_with_no_single_cause_shows_the_telling_passage(operator, planted):
    assert planted in example_of(operator, planted).text


def test_the_page_shows_the_id_and_the_cause_as_text():
    pages = pd.DataFrame({"id": ["<i>7</i>"], "text": ["a <script>long</script> word"]})
    page = FilterSelector(f.LongWordFilter(5)).report(pages).to_html()
    assert "id <bdi>&lt;i&gt;7&lt;/i&gt;</bdi>" in page
    assert "<mark>&lt;script&gt;long&lt;/script&gt;</mark>" in page


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_the_page_says_when_paragraphs_are_whole_documents(separator):
    text = separator.join(["News.", "More news.", "Sport.", "Read our privacy policy."])
    page = FilterSelector(f.BoilerPlateStringFilter()).report([text]).to_html()
    assert ("acts on whole documents" in page) == (separator == "\n")


@pytest.mark.parametrize("preset", ["english", "non_english", "multilingual"])
def test_the_page_leads_to_the_preset_for_other_scripts(preset):
    page = (
        FilterSelector(preset)
        .report(["白鹭站在盐沼的浅水里，一动不动地等着潮水退去。"] * 20)
        .to_html()
    )
    assert ("use the preset multilingual" in page) == (preset != "multilingual")


class Records(list):
    def values(self, field):
        return [record.get(field) for record in self]

    def texts(self, field):
        return Texts(self.values(field))


def test_a_recipe_on_several_fields_is_reported_with_no_personal_data():
    steps = [
        Step(f.WordCountFilter(2), "title", field="title"),
        Step(f.WordCountFilter(), "words", output_field="n", stage="Score"),
        Step(f.RangeFilter(3), field="n", stage="Filter"),
        Step(PiiModifier(supported_entities=["EMAIL_ADDRESS"]), output_field="clean"),
    ]
    records = [
        {"id": "x", "title": "a b", "text": "mail ada@example.org now"},
        {},
        {"title": "a", "text": "c d e"},
        {"title": "a b", "text": "c"},
        {"text": "c d e"},
    ]
    report = Report(Plan(steps_of(steps))).add(Records(records), invalid={1: "not JSON"})
    losses = [(name, lost.documents) for name, lost, _ in report.funnel()]
    assert losses == [("missing_text", 1), ("title", 1), ("range", 1)]
    assert (report.total.documents, report.kept.documents) == (4, 1)
    page = report.to_html()
    assert "id <bdi>x</bdi>" in page
    assert "ada@" not in page

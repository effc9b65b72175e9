import pytest

from nemo_sklearn import presets
from nemo_sklearn._native import Texts
from nemo_sklearn.filters import SubstringFilter, WordCountFilter
from nemo_sklearn.language.script_tally import ScriptTally
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from tests.language.prose import documents, sentences


def tally(spec, texts):
    plan, texts = Plan(resolve_steps(spec)), Texts(texts)
    return ScriptTally.of(plan, texts, plan.select(texts).rejected_by)


@pytest.mark.parametrize("spec", ["english", "non_english", presets.non_english()[3:]])
def test_the_advice_names_each_lost_script_and_the_preset(spec):
    first = tally(spec, [*documents("han", 6), *documents("latin", 30), None])
    advice = (first + tally(spec, documents("han", 6) + documents("devanagari", 10))).advice()
    assert first.advice() is None
    assert "12 of 12 in Chinese script, 10 of 10 in Devanagari script" in advice
    assert "multilingual" in advice


def test_cyrillic_is_beyond_the_english_cascade_only():
    fragments = sentences("cyrillic", 3)
    assert "3 of 3 in Cyrillic" in tally("english", fragments).advice()
    assert tally("non_english", fragments).advice() is None


@pytest.mark.parametrize(
    ("spec", "texts"),
    [
        ("english", sentences("latin", 20)),
        (
            "non_english",
            [text + end for text in documents("devanagari", 20) for end in ("", "\n.\n!")],
        ),
        ("multilingual", sentences("han", 20)),
        ([WordCountFilter()], documents("han", 20)),
        ([SubstringFilter("a", "any"), "english"], documents("han", 20)),
        ("english", []),
    ],
    ids=["latin", "half kept", "multilingual", "no cascade", "rejected on purpose", "empty"],
)
def test_there_is_no_advice_when_the_script_is_not_the_cause(spec, texts):
    assert tally(spec, texts).advice() is None

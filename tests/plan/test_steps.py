import pytest

from nemo_sklearn import Step
from nemo_sklearn.filters import SubstringFilter, WordCountFilter
from nemo_sklearn.modifiers import UrlRemover
from nemo_sklearn.plan.parameters import step_params, with_params
from nemo_sklearn.plan.steps import resolve_steps


def test_a_repeated_filter_is_numbered_around_the_names_that_were_given():
    twin = SubstringFilter("a", "any")
    steps = resolve_steps([twin, twin, ("substring_2", WordCountFilter())])
    assert [step.name for step in steps] == ["substring", "substring_3", "substring_2"]


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        ("englsh", ValueError, "'englsh' is neither a preset"),
        ([WordCountFilter], TypeError, r"write WordCountFilter\(\)"),
        (("english", WordCountFilter()), ValueError, "the preset or a step's name"),
        ([[UrlRemover()]], TypeError, "unpack it"),
        ([len], TypeError, "expected a filter or a modifier"),
        ([("a", WordCountFilter()), ("a", WordCountFilter())], ValueError, "unique"),
        ([("missing_text", WordCountFilter())], ValueError, "unique"),
        ([Step(UrlRemover(), invert=True)], ValueError, "does not apply"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(spec, error, message):
    with pytest.raises(error, match=message):
        resolve_steps(spec)


def test_one_setting_gives_every_word_filter_its_language():
    steps = with_params(resolve_steps("non_english"), {"lang": "zh", "long_word__lang": "en"})
    langs = {key: lang for key, lang in step_params(steps).items() if key.endswith("__lang")}
    assert langs.pop("long_word__lang") == "en"
    assert list(langs.values()) == ["zh"] * 12


def test_setting_a_parameter_leaves_the_users_object_alone():
    own = WordCountFilter()
    [step] = with_params(resolve_steps([own]), {"word_count__min_words": 1})
    assert (step.operator.min_words, own.min_words) == (1, 50)


def test_a_preset_in_a_list_stands_for_its_filters():
    stock = resolve_steps("english")
    assert resolve_steps(["english", UrlRemover()])[:-1] == stock
    assert resolve_steps([UrlRemover(), "english"])[1:] == stock


def test_a_misspelt_step_is_answered_with_the_nearest():
    with pytest.raises(ValueError, match="did you mean the step word_count"):
        with_params(resolve_steps("english"), {"wordcount__min_words": 3})


def test_a_name_that_the_user_gives_wins_over_a_presets():
    own = WordCountFilter(min_words=3)
    steps = {step.name: step.operator for step in resolve_steps(["english", ("word_count", own)])}
    assert steps["word_count"] is own
    assert steps["word_count_2"] == WordCountFilter()

import inspect
import re
from math import inf

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import get_class
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from nemo_sklearn import Step, filters, modifiers
from nemo_sklearn._native import Texts
from nemo_sklearn.pipelines import PipelineError, steps_of, write_pipeline
from nemo_sklearn.plan.classes import CLASS_NAMES, class_named
from nemo_sklearn.plan.layout import with_text_field
from nemo_sklearn.plan.run import Plan
from nemo_sklearn.plan.steps import resolve_steps
from nemo_sklearn.text.hash_order import process_key


@pytest.fixture
def path(tmp_path):
    return tmp_path / "written.yaml"


@pytest.mark.parametrize(
    "spec",
    [
        "english",
        [
            filters.WordCountFilter(np.int64(5), inf),
            modifiers.LineRemover({"???", "${HOME}", "", "no"}),
            modifiers.Slicer(3),
            filters.NumbersFilter(np.float32(0.02)),
            Step(filters.SubstringFilter("${", "any"), "template", invert=True),
            filters.UrlsFilter(1e-05, re.compile(r"HTTP\S+", re.IGNORECASE)),
            modifiers.FastTextLabelModifier(np.str_("1e3")),
        ],
    ],
    ids=["preset", "awkward values"],
)
def test_nemo_keeps_the_same_documents_with_the_written_file(spec, path, pages, nemo_records):
    texts = [page["text"] for page in pages]
    texts += [f"{texts[0]}\n???\n${{HOME}}\nno", f"{texts[0]} ${{x}}"]
    steps = resolve_steps(spec)
    write_pipeline(with_text_field(steps, "body"), path)
    theirs = [row["body"] for row in nemo_records(path, [{"body": text} for text in texts])]
    assert 0 < len(theirs) < len(texts)
    for each in (steps, steps_of(path)):
        selection = Plan(each, process_key()).select(Texts(texts))
        assert [selection.texts[row] for row in np.flatnonzero(selection.kept)] == theirs


def test_hydra_composes_the_written_file(path):
    write_pipeline(resolve_steps(filters.WordCountFilter()), path, hash_seed=7)
    with initialize_config_dir(str(path.parent), version_base=None):
        config = compose(path.stem, ["input_path=in", "stages.1.filter_obj.min_words=3"])
    assert (config.stages[0].file_paths, config.stages[1].filter_obj.min_words) == ("in", 3)
    assert "PYTHONHASHSEED=7" in path.read_text()


@pytest.mark.parametrize("name", [name for name in CLASS_NAMES if class_named(name).nemo_path])
def test_every_class_is_written_where_nemo_has_it_with_nemos_parameters(name):
    theirs = get_class(class_named(name).nemo_path)
    assert set(inspect.signature(class_named(name)).parameters) == set(
        inspect.signature(theirs).parameters
    )


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("${}\\?%'\" \n\r\t:#-01eé\x00\x85\u2028"), max_size=8))
@example("???")
@example("\\${a}")
@example("1_0")
@example("null")
def test_any_string_reaches_nemo_and_reads_back(path, nemo_stages, text):
    steps = [Step(filters.SubstringFilter(text, "any"), "own_name", invert=True)]
    write_pipeline(steps, path)
    assert nemo_stages(path)[0].filter_obj[0]._substring == text
    assert steps_of(path) == steps


def test_a_token_is_not_written(path):
    counter = filters.TokenCountFilter(
        hf_model_name="gated", hf_token="hf_one", transformers_init_kwargs={"token": "hf_two"}
    )
    write_pipeline(steps_of(counter), path)
    assert not re.search(r"hf_one|hf_two|\*\*\*", path.read_text())


class Own(filters.WordCountFilter):
    def keep_document(self, score):
        return score % 2 == 0


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        (type("Local", (Own,), {})(), "step local.*a module of its own"),
        (filters.TokenCountFilter(tokenizer=object()), "tokenizer: a file cannot hold"),
        (filters.WordCountFilter(min_words="few"), "not a number"),
    ],
)
def test_a_step_that_nemo_cannot_run_is_refused_and_nothing_is_written(operator, message, path):
    with pytest.raises(PipelineError, match=message):
        write_pipeline(steps_of(operator), path)
    assert not path.exists()

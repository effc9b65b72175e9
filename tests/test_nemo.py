import hmac
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from nemo_curator.pipeline import Pipeline
from nemo_curator.stages.resources import Resources
from nemo_curator.stages.text.filters import DocumentFilter, Filter, Score, ScoreFilter, heuristic
from nemo_curator.stages.text.filters.fasttext import FastTextLangId
from nemo_curator.stages.text.filters.heuristic.repetition import RepeatingTopNGramsFilter
from nemo_curator.stages.text.modifiers import MarkdownRemover, Modify, Slicer
from nemo_curator.tasks import DocumentBatch
from ray import cloudpickle

from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.filters import RepeatingTopNGramsFilter as OurTopNGrams
from nemo_sklearn.modifiers import PiiModifier
from nemo_sklearn.nemo import accelerate
from tests.network import LOOPBACK_ONLY

SAMPLE = files("nemo_sklearn") / "sample.jsonl"
ALL_TEXTS = [json.loads(line)["text"] for line in SAMPLE.read_bytes().splitlines()]
TEXTS = [text for text in ALL_TEXTS if text.strip()]
TABLE = pa.table({"id": range(len(TEXTS)), "text": TEXTS})


class Lengths(DocumentFilter):
    """A user's filter, with a score that is no number, and a model to load."""

    def load_model(self):
        self.least = 3

    def score_document(self, text):
        return [len(line) for line in text.splitlines()]

    def keep_document(self, score):
        return max(score) >= self.least


def words(least=10):
    return heuristic.WordCountFilter(min_words=least)


def fast(*stages, **options):
    return accelerate(Pipeline("test", stages=list(stages)), **options).stages


def run(stages, data):
    batch = DocumentBatch(dataset_name="pages", data=data, _metadata={"source_files": ["a"]})
    for stage in stages:
        stage.setup_on_node()
        stage.setup()
        (batch,) = stage.process_batch([batch])
    assert batch._metadata == {"source_files": ["a"]}
    return batch.to_pandas()


BATCHES = {
    "arrow": lambda: TABLE,
    "arrow dtypes": lambda: TABLE.to_pandas(types_mapper=pd.ArrowDtype),
    "objects": lambda: TABLE.to_pandas().astype({"text": object}).set_axis([7] * len(TEXTS)),
    "nullable strings": lambda: TABLE.to_pandas().astype({"text": "string"}),
}


@pytest.mark.parametrize("batch", BATCHES.values(), ids=BATCHES)
def test_a_run_of_stages_becomes_one_that_gives_the_same_frame(batch, lid_path):
    stages = [
        Modify(MarkdownRemover()),
        ScoreFilter([words(), heuristic.NumbersFilter()], score_field=["words", None]),
        ScoreFilter(heuristic.SubstringFilter("http", "any"), invert=True),
        Score(RepeatingTopNGramsFilter(n=3), "top"),
        Modify([Slicer(0, 40), str.upper], output_fields=["start", "loud"]),
        ScoreFilter([Lengths(), words(2)], text_field="start", score_field=["lines", "id"]),
        ScoreFilter(FastTextLangId(str(lid_path), lang="en"), score_field="language"),
        Modify(lambda start, words: f"{words} {start}", [["start", "words"]], "both"),
    ]
    (stage,) = pickle.loads(cloudpickle.dumps(fast(*stages)))
    assert stage.inputs() == (["data"], ["text"])
    assert stage.ray_stage_spec()["is_actor_stage"]
    theirs = run(stages, batch())
    assert 0 < len(theirs) < len(TEXTS)
    pd.testing.assert_frame_equal(run([stage], batch()), theirs, check_exact=True)


def test_nemos_own_scoring_no_longer_runs():
    theirs = words()
    (stage,) = fast(ScoreFilter(theirs))
    theirs._word_splitter = None
    assert len(run([stage], TABLE)) == sum(len(text.split()) >= 10 for text in TEXTS)


def test_other_stages_and_the_pipeline_itself_are_left_alone():
    class Own(ScoreFilter):
        pass

    others = [Filter(words(), "n"), Own(words())]
    stages = [Score(words(), "n"), Modify(Slicer()), *others, ScoreFilter(words())]
    pipeline = Pipeline("name", "about", list(stages), {"key": 1})
    result = accelerate(pipeline)
    assert pipeline.stages == stages
    assert (result.name, result.description, result.config) == ("name", "about", {"key": 1})
    assert len(result.stages) == 4
    assert result.stages[1:3] == others
    assert accelerate(result).stages == result.stages


def test_stages_join_only_where_they_ask_for_the_same_resources():
    wide = {"resources": Resources(cpus=2), "num_workers": 3}
    first, second = fast(
        ScoreFilter(words()), ScoreFilter(words()).with_(**wide), Modify(Slicer()).with_(**wide)
    )
    assert (first.resources.cpus, first.num_workers()) == (1, None)
    assert (second.resources.cpus, second.num_workers()) == (2, 3)


def test_a_hash_seed_breaks_ties_as_it_does_in_the_estimators():
    def scores(seed):
        return run(fast(Score(RepeatingTopNGramsFilter(), "top"), hash_seed=seed), TABLE)["top"]

    expected = ScoreTransformer([OurTopNGrams()], hash_seed=7).fit_transform(TEXTS)[:, 0]
    assert list(scores(7)) == list(expected) != list(scores(8))


def test_documents_on_which_nemo_raises_do_not_end_the_run():
    frame = pd.DataFrame({"text": ["**cut** \ud83d", "", None, "no title"]}, dtype=object)
    frame["title"] = ["two words", "a", "b", None]
    stages = fast(
        Modify(MarkdownRemover()),
        ScoreFilter(heuristic.MeanWordLengthFilter(1)),
        Score(words(), "words", "title"),
    )
    result = run(stages, frame)
    assert list(result["text"]) == ["cut \ud83d", "no title"]
    assert list(result["words"].fillna(-1)) == [2, -1]
    assert frame["text"][0] == "**cut** \ud83d"


def test_a_batch_may_lose_every_row_midway():
    stages = [ScoreFilter(words(10**6), score_field="n"), Modify(str.upper), ScoreFilter(words())]
    assert run(fast(*stages), TABLE).empty


ON_RAY = """
import os
import sys

from ray.cluster_utils import Cluster

cluster = Cluster(True, head_node_args={"num_cpus": 2, "include_dashboard": False})
os.environ["RAY_ADDRESS"] = cluster.address
try:
    for block in sys.argv[1:]:
        exec(block)
finally:
    import ray

    ray.shutdown()
    cluster.shutdown()
"""

BOTH_WAYS = """
from nemo_curator.backends.ray_data import RayDataExecutor
from nemo_curator.pipeline import Pipeline
from nemo_curator.stages.text.filters import Score, ScoreFilter, heuristic
from nemo_curator.stages.text.filters.heuristic.repetition import RepeatingTopNGramsFilter
from nemo_curator.stages.text.io.reader import JsonlReader
from nemo_curator.stages.text.io.writer import JsonlWriter
from nemo_curator.stages.text.modifiers import MarkdownRemover, Modify
from nemo_sklearn.nemo import accelerate

for folder, prepare in [("theirs", lambda pipeline: pipeline), ("ours", accelerate)]:
    stages = [
        JsonlReader("pages.jsonl"),
        Modify(MarkdownRemover()),
        ScoreFilter(heuristic.WordCountFilter(min_words=10), score_field="words"),
        Score(RepeatingTopNGramsFilter(n=3), "top"),
        ScoreFilter(RepeatingTopNGramsFilter(n=2, max_repeating_ngram_ratio=0.08)),
        JsonlWriter(folder),
    ]
    prepare(Pipeline(folder, stages=stages)).run(RayDataExecutor())
"""

KEYED = """
from nemo_sklearn.modifiers import PiiModifier

with open("mail.jsonl", "w") as file:
    print('{"text": "ada@example.org"}', file=file)
for folder, prepare in [("keyed", lambda pipeline: pipeline), ("keyed-native", accelerate)]:
    hasher = PiiModifier("en", ["EMAIL_ADDRESS"], "hash", hash_key="a secret")
    stages = [JsonlReader("mail.jsonl"), Modify(hasher), JsonlWriter(folder)]
    prepare(Pipeline(folder, stages=stages)).run(RayDataExecutor())
"""


@pytest.fixture(scope="module")
def after_ray(tmp_path_factory):
    """A folder in which the programs above and the manual's Ray examples have run."""
    folder = tmp_path_factory.mktemp("ray")
    shutil.copy(SAMPLE, folder / "pages.jsonl")
    root = Path(__file__).parents[1]
    pages = [(root / "docs" / f"{name}.md").read_text() for name in ("moving-from-nemo", "recipes")]
    examples = re.findall(r'```python title="ray"\n(.*?)```', "".join(pages), re.DOTALL)
    done = subprocess.run(
        [*LOOPBACK_ONLY, sys.executable, "-c", ON_RAY, BOTH_WAYS, KEYED, *examples],
        cwd=folder,
        env=os.environ
        | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
        | {"PYTHONHASHSEED": "5", "HOME": str(folder)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-5000:]
    return folder


def test_a_real_run_writes_the_same_bytes(after_ray):
    (ours,), (theirs,) = ((after_ray / side).iterdir() for side in ("ours", "theirs"))
    assert 0 < len(theirs.read_bytes().splitlines()) < len(TEXTS)
    assert ours.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize("folder", ["keyed", "keyed-native"])
def test_nemos_workers_get_the_hash_key(after_ray, folder):
    (written,) = (after_ray / folder).iterdir()
    digest = hmac.digest(b"a secret", b"ada@example.org", "sha256").hex()
    assert json.loads(written.read_bytes())["text"] == digest


def test_saving_with_rays_pickler_still_drops_the_hash_key():
    hasher = PiiModifier("en", ["EMAIL_ADDRESS"], "hash", hash_key="a secret")
    assert b"a secret" not in cloudpickle.dumps(Modify(hasher))


def test_the_ray_data_recipe_keeps_what_the_selector_keeps(after_ray):
    expected = FilterSelector(hash_seed=5).fit_transform(ALL_TEXTS)
    assert sorted(pd.read_parquet(after_ray / "kept")["text"]) == sorted(expected)


def test_a_stage_that_cannot_be_resumed_stays_so():
    stages = [ScoreFilter(heuristic.WordCountFilter()), ScoreFilter(heuristic.UrlsFilter())]
    assert accelerate(Pipeline("clean", stages=stages)).stages[0].is_resumable
    stages[1].is_resumable = False
    assert not accelerate(Pipeline("clean", stages=stages)).stages[0].is_resumable

"""NeMo's stock English stages over one batch, as they are and accelerated, without Ray."""

from importlib.resources import files

import pyarrow as pa
import pytest
from nemo_curator.config.run import create_pipeline_from_yaml
from nemo_curator.tasks import DocumentBatch
from omegaconf import OmegaConf

from nemo_sklearn.nemo import accelerate


@pytest.mark.parametrize("contender", ["NeMo", "ours, accelerate"])
@pytest.mark.parametrize("job", ["English stages", "English stages with score fields"])
def test_stages(race, corpus, job, contender):
    stock = files("nemo_curator") / "config" / "text" / "heuristic_filter_english_pipeline.yaml"
    config = OmegaConf.load(stock)
    del config.stages[-1], config.stages[0]
    for position, stage in enumerate(config.stages if "score" in job else ()):
        stage.score_field = f"score_{position}"
    pipeline = create_pipeline_from_yaml(config, log_config=False)
    stages = (pipeline if contender == "NeMo" else accelerate(pipeline)).stages
    table = pa.table({"text": [text for text in corpus.fresh() if text.strip()]})

    def run(batch):
        for stage in stages:
            batch = stage.process(batch)
        return batch

    kept = race(
        job,
        contender,
        run,
        lambda: DocumentBatch(dataset_name=corpus.name, data=table),
        text=corpus.name,
        megabytes=corpus.megabytes,
        rounds=2 if contender == "NeMo" else 7,
    )
    assert 0 < kept.num_items < len(table)

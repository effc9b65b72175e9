import json
from importlib.resources import files

import pandas as pd
import pytest
import yaml
from nemo_curator.config.run import create_pipeline_from_yaml
from nemo_curator.tasks import DocumentBatch
from omegaconf import OmegaConf


@pytest.fixture(scope="session")
def pages():
    """The sample's records, less those on which NeMo raises."""
    lines = (files("nemo_sklearn") / "sample.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [text for line in lines if (text := json.loads(line)["text"]).strip()]
    return [
        {"id": row, "text": text, "title": f"**{text.strip()[: row + 1]}**"}
        for row, text in enumerate(texts)
    ]


@pytest.fixture
def save(tmp_path):
    """Write stages between a reader and a writer, with the options given for those."""

    def write(*stages, reader=(), writer=(), **top):
        io = "nemo_curator.stages.text.io"
        first = {"_target_": f"{io}.reader.JsonlReader", "file_paths": "in", **dict(reader)}
        last = {"_target_": f"{io}.writer.JsonlWriter", "path": "out", **dict(writer)}
        path = tmp_path / "pipeline.yaml"
        path.write_text(yaml.safe_dump({**top, "stages": [first, *stages, last]}))
        return path

    return write


@pytest.fixture
def nemo_stages(tmp_path, monkeypatch):
    """The stages between a file's reader and writer, from NeMo's own loader."""
    monkeypatch.chdir(tmp_path)  # NeMo's writer makes its folder at once

    def load(path, **values):
        config = OmegaConf.merge(
            OmegaConf.load(path), {"input_path": "in", "output_path": "out"}, values
        )
        return create_pipeline_from_yaml(config, log_config=False).stages[1:-1]

    return load


@pytest.fixture
def nemo_records(nemo_stages):
    """What NeMo makes of records with a pipeline file."""

    def run(path, records, **values):
        batch = DocumentBatch(dataset_name="pages", data=pd.DataFrame(records))
        for stage in nemo_stages(path, **values):
            stage.setup()
            batch = stage.process(batch)
        return batch.to_pandas().to_dict("records")

    return run

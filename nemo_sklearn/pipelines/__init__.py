"""NeMo's pipelines: its files, and its stages run over the named fields of a batch."""

from nemo_sklearn.pipelines.actions import Action
from nemo_sklearn.pipelines.config import PipelineError
from nemo_sklearn.pipelines.endpoints import Reader, Writer
from nemo_sklearn.pipelines.objects import expand_stages
from nemo_sklearn.pipelines.program import Fields, Outcome, Program
from nemo_sklearn.pipelines.read import PipelineFile, read_actions, read_pipeline, read_steps
from nemo_sklearn.pipelines.write import write_pipeline

__all__ = [
    "Action",
    "Fields",
    "Outcome",
    "PipelineError",
    "PipelineFile",
    "Program",
    "Reader",
    "Writer",
    "expand_stages",
    "read_actions",
    "read_pipeline",
    "read_steps",
    "write_pipeline",
]

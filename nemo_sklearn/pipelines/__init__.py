"""NeMo's pipeline files and stage objects, turned into steps and back. Nothing here runs them."""

from typing import TYPE_CHECKING

from nemo_sklearn.lazy import on_first_use

if TYPE_CHECKING:
    from nemo_sklearn.pipelines.config import PipelineError
    from nemo_sklearn.pipelines.endpoints import Reader, Writer
    from nemo_sklearn.pipelines.read import PipelineFile, read_pipeline, read_steps
    from nemo_sklearn.pipelines.recipes import configured_steps, steps_of
    from nemo_sklearn.pipelines.targets import import_modules
    from nemo_sklearn.pipelines.write import write_pipeline
else:
    __getattr__, __dir__ = on_first_use(
        __name__, ["recipes", "config", "targets", "endpoints", "read", "write"]
    )

__all__ = [
    "PipelineError",
    "PipelineFile",
    "Reader",
    "Writer",
    "configured_steps",
    "import_modules",
    "read_pipeline",
    "read_steps",
    "steps_of",
    "write_pipeline",
]

"""The file formats: how each is recognised, read and written.

`catalog` lists the formats, and each has a module of its own name. A file is read as chunks, a
chunk is parsed into a batch of records, and the parts of a batch are written to sinks (`batches`).
A batch holds either lines of JSON (`records`) or an Arrow table (`tables`).
"""

from nemo_sklearn.corpus.formats.batches import (
    CHUNK_BYTES,
    REJECTED_BY,
    Batch,
    Changes,
    Chunk,
    FieldSurvey,
    Sink,
)
from nemo_sklearn.corpus.formats.catalog import (
    Conversion,
    FileFormat,
    Kind,
    side_files,
    why_not_read,
)
from nemo_sklearn.corpus.formats.streams import Progress, open_sink, read_chunks

__all__ = [
    "CHUNK_BYTES",
    "REJECTED_BY",
    "Batch",
    "Changes",
    "Chunk",
    "Conversion",
    "FieldSurvey",
    "FileFormat",
    "Kind",
    "Progress",
    "Sink",
    "open_sink",
    "read_chunks",
    "side_files",
    "why_not_read",
]

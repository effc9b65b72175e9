"""The same records in each format, and ways to run the formats without the command."""

import bz2
import gzip
import io
import lzma

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nemo_sklearn.corpus.formats import Changes, Conversion, FileFormat, open_sink, read_chunks
from tests.corpus.files import jsonl, zstd

COMPRESS = {".gz": gzip.compress, ".zst": zstd.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def warc_record(body, kind="conversion", **headers):
    lines = ["WARC/1.0", f"WARC-Type: {kind}", f"Content-Length: {len(body)}"]
    lines += [f"WARC-{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + body + b"\r\n\r\n"


def parquet_bytes(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def arrow_bytes(table, new=pa.ipc.new_stream, rows=None):
    with new(file := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, rows)
    return file.getvalue()


def in_every_format(pages):
    """File contents by name. Each file has several members, row groups or batches."""
    third = len(pages) // 3
    table = pa.Table.from_pylist(pages)
    pieces = [jsonl(*pages[at : at + third]) for at in range(0, len(pages), third)]
    wet = [warc_record(page["text"].encode()) for page in pages]
    return {
        "a.jsonl": jsonl(*pages),
        **{f"a.jsonl{end}": b"".join(map(pack, pieces)) for end, pack in COMPRESS.items()},
        "a.wet": b"".join(wet),
        "a.warc.wet.gz": b"".join(map(gzip.compress, wet)),
        "a.parquet": parquet_bytes(table, row_group_size=third),
        "a.arrow": arrow_bytes(table, rows=third),
        "a.feather": arrow_bytes(table, pa.ipc.new_file, third),
    }


def batches(name, file):
    for chunk in read_chunks(file, FileFormat.of(name)):
        yield chunk.parse(["text"])


def texts(name, file):
    return [text for batch in batches(name, file) for text in batch.texts("text").to_list()]


def convert(name, data, to=None, keep=lambda text: True, changes=lambda batch: Changes()):
    """The output file for the valid records whose text `keep` accepts."""
    _, format = Conversion(to).apply(name, FileFormat.of(name))
    sink = open_sink(output := io.BytesIO(), format)
    try:
        for batch in batches(name, io.BytesIO(data)):
            rows = np.array([keep(text) for text in batch.texts("text").to_list()], bool)
            rows[list(batch.faults)] = False
            sink.write(batch.part(rows, changes(batch), format))
        sink.close()
    except Exception:
        sink.discard()
        raise
    return output.getvalue()

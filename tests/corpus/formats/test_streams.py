"""What holds for every format."""

import errno
import gzip
import io
import pickle
import random
import zlib
from contextlib import suppress

import pyarrow as pa
import pytest

from nemo_sklearn import filter_files
from nemo_sklearn.corpus.failures import Damaged, Unreadable
from nemo_sklearn.corpus.formats import CHUNK_BYTES, FileFormat, read_chunks
from nemo_sklearn.filters import WordCountFilter
from nemo_sklearn.modifiers import PiiModifier, Slicer
from tests.corpus.files import GOOD, SHORT, jsonl, put, tree
from tests.corpus.formats.samples import batches, convert, in_every_format, parquet_bytes, texts

NOISE = random.Random(0)
PAGES = [{"id": id, "text": NOISE.randbytes(40).hex(), "tags": [{"a": "b"}]} for id in range(9)]
TEXTS = [page["text"] for page in PAGES]
FILES = in_every_format(PAGES)


class Failing(io.BytesIO):
    """Fails once, at its call number `calls`."""

    def __init__(self, data, calls, error):
        super().__init__(data)
        self.calls, self.error = calls, error

    def count(self):
        self.calls -= 1
        if self.calls == -1:
            raise self.error

    def read(self, size=-1):
        self.count()
        return super().read(size)

    def seek(self, *place):
        self.count()
        return super().seek(*place)


class Pipe(io.BytesIO):
    def seekable(self):
        return False

    def seek(self, *place):
        raise io.UnsupportedOperation

    tell = seek


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("file", [io.BytesIO, Pipe])
def test_every_record_is_read_from_a_file_or_a_stream(name, file):
    assert texts(name, file(FILES[name])) == TEXTS


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("to", ["jsonl", "parquet", "arrow"])
@pytest.mark.parametrize("kept", [TEXTS[2:7], []], ids=["some", "none"])
def test_every_format_converts_to_every_other(name, to, kept):
    written = convert(name, FILES[name], to, kept.__contains__)
    suffix = "".join(end for end in (".gz", ".zst", ".bz2", ".xz") if name.endswith(end))
    assert texts(f"a.{to}{suffix * (to == 'jsonl')}", io.BytesIO(written)) == kept


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "error",
    [OSError("ExpiredToken"), OSError(errno.EIO, "disk"), EOFError(), ValueError(), RuntimeError()],
    ids=repr,
)
def test_a_storage_error_at_any_moment_is_never_taken_for_damage(name, error):
    texts(name, healthy := Failing(FILES[name], 1000, error))
    assert healthy.calls < 1000
    for calls in range(1000 - healthy.calls):
        with pytest.raises(type(error)) as raised:
            texts(name, Failing(FILES[name], calls, error))
        assert raised.value is error


@pytest.mark.parametrize("name", FILES)
def test_a_lack_of_memory_is_never_taken_for_damage(name):
    texts(name, healthy := Failing(FILES[name], 1000, None))
    for calls in range(1000 - healthy.calls):
        with pytest.raises(Unreadable, match="needs more memory"):
            texts(name, Failing(FILES[name], calls, MemoryError()))


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_gives_only_whole_records_and_a_mutated_one_no_traceback(name):
    data, noise = FILES[name], random.Random(1)
    for end in range(0, len(data), len(data) // 40):
        with suppress(Damaged, Unreadable):
            found = [text for text in texts(name, io.BytesIO(data[:end])) if text is not None]
            assert found == TEXTS[: len(found)]
        mutated = bytearray(data)
        mutated[noise.randrange(len(data))] = noise.randrange(256)
        with suppress(Damaged, Unreadable):
            convert(name, bytes(mutated))


@pytest.mark.parametrize("name", ["a.jsonl", "a.wet", "a.parquet", "a.arrow"])
def test_a_large_record_is_a_chunk_of_its_own_that_can_be_marked_invalid(name):
    pages = [*PAGES[:4], PAGES[4] | {"text": "a" * (2 * CHUNK_BYTES + 1)}, *PAGES[5:]]
    chunks = list(read_chunks(io.BytesIO(in_every_format(pages)[name]), FileFormat.of(name)))
    (large,) = (chunk for chunk in chunks if len(pickle.dumps(chunk)) > CHUNK_BYTES)
    batch = large.as_invalid("too large").parse(["text"])
    assert (len(batch), batch.faults, batch.place(0)) == (1, {0: "too large"}, 5)
    assert chunks[-1].as_invalid("too large") is None


@pytest.mark.parametrize("name", ["a.jsonl", "a.wet", "a.parquet", "a.feather"])
def test_personal_data_is_written_nowhere(command, name):
    secret = "jo@example.org"
    pages = [{"text": f"{text} Write to {secret} now."} for text in (GOOD, SHORT, GOOD)]
    data = in_every_format(pages)[name]
    if name == "a.jsonl":
        lines = ['{"text":"%s","text":"No address."}', '{"text":"%s","text":null}', '{"text":"%s']
        data += "\n".join(line % secret for line in lines).encode()
    if name == "a.parquet":
        text = pa.array([page["text"] for page in pages]).dictionary_encode()
        data = parquet_bytes(pa.table({"text": text}), compression="none")
    put(name, data)
    steps = [WordCountFilter(), PiiModifier(supported_entities=["EMAIL_ADDRESS"])]
    summary = filter_files(steps, name, "out", rejects="rejects")
    written = b"".join([*tree("out", hidden=True).values(), *tree("rejects").values()])
    assert (summary["kept"], SHORT.encode() in written) == (2, True)
    assert secret.encode() not in written


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.arrow"])
def test_rejects_with_scores_can_be_filtered_again_with_scores(command, name):
    pages = [{"id": count, "text": "word " * count} for count in (1, 2, 3)]
    put(name, in_every_format(pages)[name])
    filter_files([WordCountFilter(9)], name, "out", rejects="first", scores=True)
    steps = [Slicer(0, 10), WordCountFilter(2)]
    filter_files(steps, "first", "saved", rejects="second", scores=True)
    for folder, counts in {"saved": [2, 2], "second": [1]}.items():
        found = list(batches(name, io.BytesIO(tree(folder)[name])))
        assert [count for batch in found for count in batch.values("word_count")] == counts
        assert found[0].field_sizes().keys() == {"id", "text", "word_count", "rejected_by"}


@pytest.mark.parametrize("file", [io.BytesIO, Pipe])
def test_a_truncated_gzip_stream_gives_every_record_before_the_cut(file):
    cut = gzip.compress(jsonl(*PAGES * 500))[:-100]
    found = []
    with pytest.raises(Damaged, match="is truncated"):
        found.extend(len(each) - len(each.faults) for each in batches("a.jsonl.gz", file(cut)))
    assert sum(found) == zlib.decompressobj(31).decompress(cut).count(b"\n")


def test_a_float_that_json_lacks_is_written_as_null():
    row = {"text": "NaN", "a": float("nan"), "b": [float("-inf"), 1.5]}
    written = convert("a.parquet", parquet_bytes(pa.Table.from_pylist([row])), "jsonl")
    assert written == b'{"text":"NaN","a":null,"b":[null,1.5]}\n'

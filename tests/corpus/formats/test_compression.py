import bz2
import gzip
import io
import lzma
import random
import zlib
from pathlib import Path

import pandas as pd
import pytest

from nemo_sklearn.corpus.failures import Damaged
from tests.corpus.files import jsonl, numbered, put
from tests.corpus.formats.samples import COMPRESS, texts


@pytest.mark.parametrize(("suffix", "unpack"), [(".bz2", bz2.decompress), (".xz", lzma.decompress)])
@pytest.mark.usefixtures("small_chunks")
def test_bz2_and_xz_keep_their_compression(command, suffix, unpack):
    put(f"in/a.jsonl{suffix}", COMPRESS[suffix](jsonl(*numbered(30))))
    assert command("filter in -o out").status == 0
    kept = [page for page in numbered(30) if page["id"] % 3]
    assert unpack(Path(f"out/a.jsonl{suffix}").read_bytes()) == jsonl(*kept)
    assert pd.read_json(f"out/a.jsonl{suffix}", lines=True).to_dict("records") == kept


@pytest.mark.parametrize("suffix", COMPRESS)
def test_a_member_with_a_damaged_start_is_reported_and_padding_is_not(suffix):
    member = COMPRESS[suffix](jsonl({"text": "a"}))
    assert texts(f"a.jsonl{suffix}", io.BytesIO(member + bytes(8) + member)) == ["a", "a"]
    with pytest.raises(Damaged, match="the records before line 2 were read"):
        texts(f"a.jsonl{suffix}", io.BytesIO(member + b"?" + member[1:]))


@pytest.mark.parametrize("boundary", [64 << 10, 512 << 10])
def test_a_gzip_header_may_straddle_any_read(boundary):
    line = jsonl({"text": "last"})
    # The flags announce an extra field, a name, a comment and the header's checksum.
    header = b"\x1f\x8b\x08\x1e\0\0\0\0\0\xff\x04\0ab\0\0name.jsonl\0a comment\0"
    header += zlib.crc32(header).to_bytes(4, "little")[:2]
    last = header + gzip.compress(line)[10:]
    text = random.Random(0).randbytes(boundary // 2).hex()
    overhead = len(gzip.compress(jsonl({"text": text[:-100]}), 0)) - len(text[:-100])
    for inside in range(0, len(header) + 1, 2):
        first = gzip.compress(jsonl({"text": text[: boundary - overhead - inside]}), 0)
        assert texts("a.jsonl.gz", io.BytesIO(first + last))[1:] == ["last"]

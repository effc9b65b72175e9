"""JSONL through the command: what is kept of a record, and what happens to one that is bad."""

import gzip
import io
import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from nemo_sklearn.corpus.formats import Changes, FileFormat
from tests.corpus.files import (
    COMMAND,
    COMPRESS,
    DECOMPRESS,
    GOOD,
    SHORT,
    counts,
    jsonl,
    numbered,
    put,
    records,
    summary,
    tree,
)
from tests.corpus.formats.samples import batches

TEXT = json.dumps(GOOD).encode()
FRAGILE = [
    b'{"id":18446744073709551617,"text":%s,"day":"2024-03-05T10:00:00+02:00"}\n' % TEXT,
    b'{"text":%s,"price":1.50,"tiny":1E-30,"url":"a\\/b","odd":NaN}\r\n' % TEXT,
    b'  { "meta" : {"text":"no"} , "te\\u0078t" : %s }  \n' % TEXT,
    b'{"text":"first","cut":"\\ud83d \xc3\xa9\xe2\x80\xa8","text":%s}\n' % TEXT,
]
INVALID = [b'{"text":"cut', b'{"text":42}', b"[7]", b'{"text":"caf\xe9"}', b'{"text":"a"} {}']


def test_kept_lines_come_out_byte_for_byte(command):
    put("a.jsonl", jsonl({"text": SHORT}).join(FRAGILE))
    assert command("filter a.jsonl -o out").status == 0
    assert Path("out/a.jsonl").read_bytes() == b"".join(FRAGILE)
    assert summary()["rejected_by"] == {"word_count": 3}


def test_added_scores_leave_every_other_byte(command):
    put("a.jsonl", b"".join(FRAGILE))
    command("filter a.jsonl -o out --scores")
    written = Path("out/a.jsonl").read_bytes().splitlines(keepends=True)
    for before, after in zip(FRAGILE, written, strict=True):
        end = len(before.rstrip()[:-1].rstrip())
        assert after.startswith(before[:end] + b',"non_alpha_numeric":')
        assert after.endswith(before[end:])
        assert json.loads(after)["word_count"] == len(GOOD.split())


def test_invalid_lines_are_named_and_can_be_had_back_from_the_rejects(command):
    no_text = jsonl({"id": 1}, {"text": None})
    put("a.jsonl", FRAGILE[0] + b"\n" + b"\n".join(INVALID) + b"\n" + no_text + FRAGILE[1])
    ended = command("filter a.jsonl -o out --rejects rejects")
    assert (ended.status, counts()) == (1, (9, 2, 2, 5))
    assert [line.split(":")[2] for line in ended.err.splitlines()] == list("34567")
    *invalid, absent, null = records("rejects/a.jsonl")
    assert [each["raw"].encode(errors="surrogateescape") for each in invalid] == INVALID
    assert {each["rejected_by"] for each in invalid} == {"invalid"}
    assert absent == {"id": 1, "rejected_by": "missing_text"}
    assert null == {"text": None, "rejected_by": "missing_text"}


@pytest.mark.usefixtures("small_chunks")
def test_line_numbers_hold_across_chunks_and_a_flood_of_bad_lines_is_counted(command):
    put("a.jsonl", jsonl(*numbered(900)) + b"bad\n" * 150)
    ended = command("filter a.jsonl -o out --threads 3")
    assert "a.jsonl:901: not a JSON object" in ended.err
    assert "has 50 more invalid lines" in ended.err


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jsonl", lambda data: b"\xef\xbb\xbf" + data),
        ("a.jsonl", lambda data: b"\n \n" + data.replace(b"\n", b"\n\r\n")),
        ("a.jsonl", lambda data: data.rstrip()),
        ("A.JSONL", bytes),
        ("a.ndjson", bytes),
    ],
    ids=["BOM", "blank lines", "no final newline", "upper case", "ndjson"],
)
def test_a_file_as_people_save_it_gives_the_clean_file(command, name, save):
    put(f"in/{name}", save(jsonl(*numbered(3))))
    assert command("filter in -o out").status == 0
    assert Path("out", name).read_bytes() == jsonl(*numbered(3)[1:])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(numbered(3)).encode(), "JSON array"),
        (json.dumps(numbered(3), indent=2).encode(), "JSON array"),
        (json.dumps(numbered(1)[0], indent=2).encode(), "indented JSON"),
        (jsonl(*numbered(3)).decode().encode("utf-16"), "UTF-16"),
        (jsonl(*numbered(3)).decode().encode("utf-16-be"), "UTF-16"),
        (jsonl(*numbered(3)).replace(b"\n", b"\r"), "CR alone"),
        (gzip.compress(jsonl(*numbered(3)), mtime=0), "gzip data"),
        (
            jsonl({"id": "a", "content": GOOD}),
            'they have "id", "content". Use --text-field content',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause_and_the_rest_go_on(
    command, data, cause
):
    put("in/bad.json", data)
    put("in/good.jsonl", FRAGILE[0])
    ended = command("filter in -o out --rejects rejects")
    assert (ended.status, counts()) == (1, (1, 1, 0, 0))
    assert "in/bad.json: " in ended.err
    assert cause in ended.err
    assert set(tree("out")) == {"good.jsonl"}


def test_an_array_on_the_first_line_is_only_one_bad_line(command):
    put("a.jsonl", b"[7]\n" + b"".join(FRAGILE))
    command("filter a.jsonl -o out")
    assert counts() == (5, 4, 0, 1)


@pytest.mark.usefixtures("small_chunks")
def test_a_field_that_turns_up_late_makes_the_earlier_records_missing_text(command):
    put("a.jsonl", jsonl({"other": "x" * 1000}) * 30 + FRAGILE[0])
    assert command("filter a.jsonl -o out").status == 0
    assert summary()["rejected_by"] == {"missing_text": 30}


@pytest.mark.parametrize("field", ["word_count", "rejected_by"])
def test_a_field_that_a_record_has_is_never_overwritten(command, field):
    put("a.jsonl", jsonl({"text": GOOD}, {"text": SHORT, field: 7}))
    ended = command("filter a.jsonl -o out --scores --rejects rejects")
    assert ended.status == 1
    assert f'a.jsonl: line 2: the record already has the field "{field}"' in ended.err
    assert not Path("out/a.jsonl").exists()


def test_a_nested_field_is_read_unless_a_key_has_that_very_name(command):
    kept = [{"page": {"body": GOOD}}, {"page": {"body": SHORT}, "page.body": GOOD}]
    put("a.jsonl", jsonl(*kept, {"page": {"body": SHORT}}, {"page": "flat"}))
    command("filter a.jsonl -o out --text-field page.body")
    assert records("out/a.jsonl") == kept
    assert summary()["rejected_by"] == {"word_count": 1, "missing_text": 1}


@pytest.mark.parametrize("suffix", COMPRESS)
@pytest.mark.usefixtures("small_chunks")
def test_archives_of_many_members_keep_their_form_and_order_with_any_threads(command, suffix):
    data, pages = jsonl(*numbered(3000)), numbered(3000)
    members = (COMPRESS[suffix](data[at : at + 70_001]) for at in range(0, len(data), 70_001))
    put(f"in/deep/a.json{suffix}", b"".join(members) + b"\0" * 512 * (suffix == ".gz"))
    for threads in (1, 4):
        assert command(f"filter in -o out{threads} --threads {threads}").status == 0
    assert tree("out1") == tree("out4")
    written = DECOMPRESS[suffix](tree("out1")[f"deep/a.json{suffix}"])
    assert written == jsonl(*(page for page in pages if page["id"] % 3))


@pytest.mark.parametrize("suffix", COMPRESS)
def test_an_empty_file_gives_an_empty_file(command, suffix):
    put(f"a.jsonl{suffix}", COMPRESS[suffix](b""))
    assert command(f"filter a.jsonl{suffix} -o out").status == 0
    assert DECOMPRESS[suffix](tree("out")[f"a.jsonl{suffix}"]) == b""


@pytest.mark.usefixtures("small_chunks")
def test_a_truncated_gzip_gives_up_every_record_before_the_cut(command):
    cut = gzip.compress(jsonl(*numbered(5000)))[:-1000]
    put("in/cut.jsonl.gz", cut)
    put("in/whole.jsonl", FRAGILE[0])
    ended = command("filter in -o out")
    assert ended.status == 1
    assert "in/cut.jsonl.gz: is truncated" in ended.err
    *whole, _ = zlib.decompressobj(31).decompress(cut).splitlines(keepends=True)
    kept = [line for line in whole if SHORT.encode() not in line]
    assert gzip.decompress(tree("out")["cut.jsonl.gz"]) == b"".join(kept)
    assert tree("out")["whole.jsonl"] == FRAGILE[0]


@pytest.mark.parametrize("suffix", [".gz", ".zst"])
@pytest.mark.parametrize(("end", "cause"), [(20, "is truncated"), (None, "is damaged")])
def test_damage_after_a_member_loses_nothing_before_it(command, suffix, end, cause):
    member = COMPRESS[suffix](FRAGILE[0])
    put(f"a.jsonl{suffix}", member + (member[:end] if end else b"not an archive at all"))
    ended = command(f"filter a.jsonl{suffix} -o out")
    assert (ended.status, cause in ended.err) == (1, True)
    assert DECOMPRESS[suffix](tree("out")[f"a.jsonl{suffix}"]) == FRAGILE[0]


@pytest.mark.parametrize("count", [3, 3000])
def test_a_record_that_fails_its_archives_checksum_is_not_written(command, count):
    stored = gzip.compress(jsonl(*numbered(count)), compresslevel=0)
    put("a.jsonl.gz", stored.replace(b'"id": 1,', b'"id": 7,'))
    ended = command("filter a.jsonl.gz -o out")
    assert (ended.status, "is damaged" in ended.err) == (1, True)
    assert set(tree("out")) == set()


def test_log_lines_around_the_records_do_not_pass_for_an_array(command):
    put("a.jsonl", b"[INFO] start\n" + jsonl({"text": GOOD}) + b"[INFO] end\n")
    assert (command("filter a.jsonl -o out").status, counts()) == (1, (3, 1, 0, 2))


def test_plain_text_named_as_an_archive_is_told_so(command):
    put("a.jsonl.gz", FRAGILE[0])
    assert "a.jsonl.gz: is not the gzip data that" in command("filter a.jsonl.gz -o out").err


@pytest.mark.parametrize("size", [4096, 8191, 8192, 8193, 100_000])
@pytest.mark.usefixtures("small_chunks")
def test_a_line_as_long_as_chunks_is_one_record(command, size):
    long = jsonl({"text": GOOD, "image": "A" * (size - len(jsonl({"text": GOOD, "image": ""})))})
    put("a.jsonl", long + FRAGILE[0] + long + b"bad\n" + long.rstrip())
    assert "a.jsonl:4:" in command("filter a.jsonl -o out").err
    assert Path("out/a.jsonl").read_bytes() == long + FRAGILE[0] + long + long


def test_a_record_over_the_limit_is_invalid_and_never_in_memory_whole(command):
    filler = gzip.compress(b"a" * (1 << 20)) * 256
    start, end = gzip.compress(FRAGILE[0] + b'{"text":"'), gzip.compress(b'"}\nbad\n' + FRAGILE[1])
    put("a.jsonl.gz", start + filler + end)
    # A child of this large process would start with its peak, so a small one stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    arguments = ["filter", "a.jsonl.gz", "-o", "out", "--rejects", "rejects", "--threads", "2"]
    ended = subprocess.run(
        [sys.executable, "-c", measure, *COMMAND, *arguments], capture_output=True, text=True
    )
    assert int(ended.stdout) * (1 if sys.platform == "darwin" else 1024) < 150 << 20
    assert "a.jsonl.gz:2: the record is over the limit of 256 MiB" in ended.stderr
    assert "a.jsonl.gz:3: not a JSON object" in ended.stderr
    assert counts() == (4, 2, 0, 2)
    with gzip.open("rejects/a.jsonl.gz") as rejects:
        problem = "the record is over the limit of 256 MiB"
        assert json.loads(rejects.readline()) == {
            "rejected_by": "invalid",
            "line": 2,
            "problem": problem,
        }


def test_an_invalid_line_can_be_recorded_by_its_number_only():
    (batch,) = batches("a.jsonl", io.BytesIO(b'{"text":["secret"]}\n\n{"secret\n'))
    part = batch.part(np.ones(2, bool), Changes(hide_invalid=True), FileFormat.of("a.jsonl"))
    assert [json.loads(line)["line"] for line in bytes(part).splitlines()] == [1, 3]
    assert b"secret" not in bytes(part)


def test_standard_input_is_read_and_its_output_is_not_replaced_in_silence(command):
    def pipe(data):
        return subprocess.run([*COMMAND, "filter", "-", "-o", "out"], input=data).returncode

    assert (pipe(FRAGILE[0]), pipe(FRAGILE[1])) == (0, 2)
    assert tree("out")["stdin.jsonl"] == FRAGILE[0]

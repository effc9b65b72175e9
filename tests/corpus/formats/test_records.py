"""The native scanner, against Python's `json`."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import FieldTaken, Records

PIECES = ["\\n", "\\\\", '\\"', "\\/", "\\b\\f\\r\\t", "\\u00E9", "\\ud83d", "\\uDE00", "\\u0000"]
strings = st.lists(
    st.sampled_from([*PIECES, "é", "한", "🍵", "\x7f"]) | st.integers(0, 70).map("a".__mul__),
    max_size=8,
).map(lambda pieces: f'"{"".join(pieces)}"')
keys = st.sampled_from(['"text"', '"te\\u0078t"', '"meta"', '"meta.text"', '""']) | strings
spaces = st.sampled_from(["", "", " ", "\t\r "])
WORDS = ["0", "-0", "12", "1.50", "-1e-30", "2E+5", "null", "true", "false", "NaN", "-Infinity"]


def objects_of(values):
    members = st.tuples(spaces, keys, spaces, st.just(":"), spaces, values, spaces).map("".join)
    return st.lists(members, max_size=4).map(lambda members: f"{{{','.join(members)}}}")


objects = objects_of(
    st.recursive(
        strings | st.sampled_from(WORDS),
        lambda values: (
            objects_of(values) | st.lists(values, max_size=3).map(lambda v: f"[{' ,'.join(v)}]")
        ),
        max_leaves=6,
    )
).map(str.encode)


def parsed(line):
    try:
        record = json.loads(line.decode())
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def text_of(record, field):
    if field not in record and "." in field and isinstance(record.get("meta"), dict):
        return text_of(record["meta"], "text")
    return record[field] if isinstance(record.get(field), str) else None


def assert_read_as_by_json(lines):
    records = Records(b"\n".join(lines))
    expected = [parsed(line) for line in lines if line.strip(b" \t\r")]
    assert sorted(records.faults()) == [row for row, each in enumerate(expected) if each is None]
    for field in ("text", "meta.text"):
        assert records.texts(field).to_list() == [text_of(each or {}, field) for each in expected]


@settings(max_examples=150)
@given(st.lists(objects, max_size=3))
def test_records_are_read_as_json_reads_them(lines):
    assert_read_as_by_json(lines)


@settings(max_examples=25)
@given(objects)
@example(b'{"text":"a\\u00e9\\n","n":[-0.5e+1,10,{"a":null}],"b":[true,false,NaN,-Infinity]}')
def test_each_small_damage_is_judged_as_json_judges_it(line):
    marks = [b"", *(bytes([byte]) for byte in b'"\\,:{}[]0-+.eu \x0b\x00\xff\xc3')]
    places = range(0, len(line) + 1, len(line) // 100 + 1)
    assert_read_as_by_json(
        [line[:at] + mark + line[at + cut :] for at in places for mark in marks for cut in (0, 1)]
        + [line[:at] for at in places]
    )


@pytest.mark.parametrize("raw", [b"\xed\xa0\xbd", b"\xc0\xaf", b"\xf4\x90\x80\x80"])
def test_bytes_that_only_look_like_utf8_are_invalid(raw):
    assert Records(b'{"text":"%s"}' % raw).faults() == {0: "not UTF-8"}


def test_a_million_nested_arrays_are_a_valid_record():
    records = Records(b'{"a":%s%s,"text":"x"}' % (b"[" * 10**6, b"]" * 10**6))
    assert records.texts("text").to_list() == ["x"]


@settings(max_examples=100)
@given(objects, strings.map(json.loads), st.floats())
def test_writing_changes_the_given_fields_and_no_others(line, text, number):
    columns = [
        ("text", "edit", Texts([text])),
        ('new "text"', "text", Texts([text])),
        ("score", "float", np.array([number])),
    ]
    written = bytes(Records(line).write(np.array([True]), columns, None, {}))
    expected = json.loads(line)
    expected |= {"text": text} if "text" in expected else {}
    expected |= {'new "text"': text, "score": None if math.isnan(number) else number}
    assert repr(sorted(json.loads(written.decode()).items())) == repr(sorted(expected.items()))


def test_a_field_under_an_escaped_key_counts_as_taken():
    with pytest.raises(FieldTaken, match='"score"'):
        Records(b'{"sc\\u006fre":1}').write(
            np.ones(1, bool), [("score", "int", np.ones(1))], None, {}
        )


def without_overridden(pairs, path):
    """An object, as its list of members, with only the last one for each key along `path`."""
    key, *rest = [path] if path in dict(pairs) else path.split(".", 1)
    last = max((at for at, pair in enumerate(pairs) if pair[0] == key), default=None)
    return tuple(
        (
            name,
            without_overridden(value, *rest)
            if name == key and rest and isinstance(value, tuple)
            else value,
        )
        for at, (name, value) in enumerate(pairs)
        if name != key or at == last
    )


@settings(max_examples=100)
@given(objects, st.sampled_from(["text", "meta.text"]), st.sampled_from([None, ["meta", "text"]]))
@example(b'{"te\\u0078t":"old" , "text":"old","id":1,"id":2,"text":null}', "text", ["meta", "text"])
@example(b'{"meta":{"text":"old"},"meta":{"text":"old","te\\u0078t":"new"}}', "meta.text", None)
@example(b'{"meta":{"text":"old"},"meta":7}', "meta.text", ["meta", "text"])
def test_an_edit_drops_overridden_copies_even_if_it_changes_nothing(line, field, only):
    written = Records(line).write(np.ones(1, bool), [(field, "edit", Texts([None]))], only, {})
    before, after = (json.loads(bytes(each), object_pairs_hook=tuple) for each in (line, written))
    expected = [pair for pair in without_overridden(before, field) if not only or pair[0] in only]
    assert repr(list(after)) == repr(expected)


LIMITED = """
import resource, numpy as np
from nemo_sklearn._native import Texts
from nemo_sklearn._native.records import Records

size = 40 << 20
long, wide = Records(b'{"text":"%s"}' % (b"a" * size)), b'{%s"a":1}' % (b'"a":1,' * (size // 6))
short, rows, escapes = Records(b'{"text":""}'), np.ones(1, bool), Texts(["\\0" * size])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + size // 2,) * 2)
for work in (
    lambda: Records(wide),
    lambda: long.texts("text"),
    lambda: long.values("text"),
    lambda: long.raw(0),
    lambda: long.write(rows, [], None, {}),
    lambda: short.write(rows, [("text", "edit", escapes)], None, {}),
):
    try:
        work()
    except MemoryError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_refused_allocation_is_a_memory_error():
    ended = subprocess.run([sys.executable, "-c", LIMITED], capture_output=True, text=True)
    assert (ended.stdout.split(), ended.stderr) == (["refused"] * 6, "")

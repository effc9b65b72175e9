"""Which files are read, and under what names they are written."""

from pathlib import Path

import pytest

from tests.corpus.files import COMPRESS, GOOD, jsonl, put, summary, tree

PAGE = jsonl({"text": GOOD})


@pytest.mark.parametrize(
    ("inputs", "written"),
    [
        ("in", {"a.jsonl", "x/b.jsonl", "x/y/c[1].json"}),
        ("in/x/b.jsonl in/a.jsonl in/a.jsonl", {"a.jsonl", "b.jsonl"}),
        ("in/*/*.jsonl", {"x/b.jsonl"}),
        ("in/x/**", {"b.jsonl", "y/c[1].json"}),
        ("i?/a.*", {"in/a.jsonl"}),
        ("in/x/y/c[1].json", {"c[1].json"}),
    ],
)
def test_an_output_has_its_inputs_path_below_the_input_folder(command, inputs, written):
    for name in ("a.jsonl", "x/b.jsonl", "x/y/c[1].json"):
        put(f"in/{name}", PAGE)
    assert command(f"filter {inputs} -o out").status == 0
    assert set(tree("out")) == written


def test_files_that_are_not_read_are_listed(command):
    skipped = ["in/._a.jsonl", "in/README.md", "in/_temporary", "in/b.jsonl.7z", "in/loop"]
    for name in ("a.jsonl", "._a.jsonl", "README.md", "_temporary/c.jsonl", "b.jsonl.7z"):
        put(f"in/{name}", PAGE)
    Path("in/loop").symlink_to(".")
    ended = command("filter in -o out")
    assert (ended.status, summary()["documents"]) == (0, 1)
    assert [each["file"] for each in summary()["skipped"]] == skipped
    assert all(f"{name}: not read" in ended.err for name in skipped)


def test_linked_folders_are_read_and_a_broken_link_is_named(command):
    put("elsewhere/a.jsonl", PAGE)
    Path("in").mkdir()
    Path("in/more").symlink_to("../elsewhere")
    Path("in/gone.jsonl").symlink_to("nowhere")
    ended = command("filter in -o out")
    assert (ended.status, tree("out")["more/a.jsonl"]) == (1, PAGE)
    assert "in/gone.jsonl: cannot be read: No such file" in ended.err


def test_output_folders_within_the_input_are_not_read(command):
    put("in/a.jsonl", PAGE)
    for _ in range(2):
        assert command("filter in -o in/out --rejects in/rejects").status == 0
        assert summary("in/out")["files"] == 1


def test_files_that_lie_in_an_output_folder_are_not_passed_over_in_silence(command):
    put("in/a.jsonl", PAGE)
    put("in/2024/b.jsonl", PAGE)
    Path("in/c.jsonl").symlink_to("2024/b.jsonl")
    told = command("filter in -o in/2024").err
    assert "in/2024: not read, as it is an output folder" in told
    assert "in/c.jsonl: not read, as it links to the output folder in/2024" in told


def test_one_jobs_output_is_anothers_input(command):
    put("a.jsonl", PAGE)
    command("filter a.jsonl -o first")
    assert command("filter first -o out")[::2] == (0, "")
    assert summary()["files"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in/a.jsonl missing.jsonl -o out", "missing.jsonl: no such file"),
        ("in/*.zst -o out", "no file matches"),
        ("notes -o out", "notes/README.md: it is not named as JSONL"),
        ("in/a.jsonl in/x/a.jsonl -o out", "would both be written to out/a.jsonl"),
        ("in -o in --overwrite", "within the output folder"),
        ("in/a.jsonl -o link --overwrite", "within the output folder"),
        ("in -o out --rejects in --overwrite", "within the output folder"),
        ("in -o notes --overwrite", "notes/x/a.jsonl is an input"),
        ("in -o out --rejects out/", "the rejects need a folder other"),
        ("in -o out --rejects out/rejects", "other tools will read the rejects too"),
        ("in -o notes/README.md", "is not a folder"),
        ("in/*.jsonl -o in", "in: it is an output folder"),
        ("in/a.jsonl parts -o out", "where parts/a.jsonl/0.jsonl needs a folder"),
        ("in -o new/out --rejects dangling/rejects", "dangling"),
        ("in -o out --rejects -", "not to standard output"),
        ("in/a.jsonl -o out.jsonl.gz", "is named like a file"),
        ("in -o nowhere://out", "nowhere"),
    ],
)
def test_a_bad_path_is_refused_and_nothing_is_written(command, arguments, cause):
    for name in ("in/a.jsonl", "in/x/a.jsonl", "notes/README.md", "parts/a.jsonl/0.jsonl"):
        put(name, PAGE)
    Path("dangling").symlink_to("nowhere")
    Path("link").symlink_to("in")
    if "-o notes " in arguments:
        Path("notes/x").symlink_to("../in/x")
    before = tree(".", hidden=True), sorted(Path().iterdir())
    ended = command(f"filter {arguments}")
    assert (ended.status, cause in ended.err) == (2, True), ended.err
    assert (tree(".", hidden=True), sorted(Path().iterdir())) == before


def test_a_files_name_cannot_command_the_terminal(command):
    put("in/a.jsonl", PAGE)
    put("in/\x1b[2J.txt", b"")
    assert "in/\\x1b[2J.txt: not read" in command("filter in -o out").err


@pytest.mark.parametrize("inputs", ["in", "in/**/*.jsonl", "in/*", "in in/2026"])
def test_a_file_with_several_names_is_read_once_under_its_real_name(command, inputs):
    put("in/2026/b.jsonl", PAGE)
    Path("in/1-latest").symlink_to("2026")
    Path("in/2026/a.jsonl").symlink_to("b.jsonl")
    Path("in/2026/c.jsonl").hardlink_to("in/2026/b.jsonl")
    for name in "xy":
        Path(f"in/2026/{name}").symlink_to("..")
    ended = command(f"filter {inputs} -o out")
    assert (ended.status, tree("out")) == (0, {"2026/b.jsonl": PAGE})
    assert all(f"in/{name}: not read" in ended.err for name in ("1-latest", "2026/a.jsonl"))


def test_a_compressed_copy_is_skipped_but_other_records_are_not(command):
    for name, data in {
        "a.jsonl": PAGE,
        "b.jsonl": PAGE,
        "a.jsonl.zst": COMPRESS[".zst"](PAGE),
    }.items():
        put(f"in/{name}", data)
    put("in/a.jsonl.gz", COMPRESS[".gz"](PAGE))
    put("in/b.jsonl.gz", COMPRESS[".gz"](PAGE * 2))
    ended = command("filter in -o out")
    assert set(tree("out")) == {"a.jsonl", "b.jsonl", "b.jsonl.gz"}
    assert "in/a.jsonl.gz: not read, as it is a compressed copy of in/a.jsonl" in ended.err


@pytest.mark.parametrize("inputs", ["in", "in/**/*.jsonl", "in/a.jsonl in/kept in/rejects"])
def test_an_earlier_jobs_output_is_not_read_beside_its_input(command, inputs):
    put("in/a.jsonl", PAGE + jsonl({"text": "short"}))
    command("filter in -o in/kept --rejects in/rejects")
    ended = command(f"filter {inputs} -o out")
    assert (ended.status, summary()["documents"], len(summary()["skipped"])) == (0, 2, 2)


@pytest.mark.parametrize("inputs", ["runs/1/rejects", "runs/*/rejects"])
def test_rejects_are_read_when_they_are_named(command, inputs):
    put("a.jsonl", jsonl({"text": "short"}))
    command("filter a.jsonl -o runs/1/kept --rejects runs/1/rejects")
    assert command(f"filter {inputs} -o out --rejects again").status == 0
    assert summary()["documents"] == 1

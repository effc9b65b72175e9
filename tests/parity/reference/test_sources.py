import subprocess

import pytest

from parity.outcomes import CannotCompare, Subject
from parity.reference import Reference, child
from parity.reference.git import Revision
from parity.reference.sources import locate

PLANT = ("string.py", "return len(regex_digit", "return 7 + len(regex_digit")


def score(source):
    with Reference(0, source.path) as reference:
        return reference.call(child.answer, [(Subject("NumbersFilter"), ["a"])])[0].values[0]


@pytest.fixture
def repository(nemo):
    """A repository whose main branch is NeMo, and whose branch fix/digits changes a score."""

    def git(*args):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *who, *args], cwd=nemo.folder, text=True).strip()

    git("init", "--quiet", "--initial-branch=main")
    git("commit", "--quiet", "--allow-empty", "--message=Start")
    git("tag", "empty")
    git("add", ".")
    git("commit", "--quiet", "--message=Add NeMo")
    git("switch", "--quiet", "--create", "fix/digits")
    nemo.change(*PLANT)
    git("commit", "--quiet", "--all", "--message=Change a score")
    commit = git("rev-parse", "--short=10", "HEAD")
    git("commit", "--quiet", "--allow-empty", "--message=Move on")
    git("switch", "--quiet", "main")
    return nemo.folder.as_uri(), commit


def test_a_git_url_gives_its_default_branch_or_the_ref(repository, nemo, tmp_path):
    url, commit = repository
    assert score(locate(url, tmp_path)) == 0
    assert score(locate(f"git+{url}@fix/digits", tmp_path)) == 7
    source = locate(f"{nemo.folder}@{commit[:7]}", tmp_path)
    assert score(source) == 7
    assert source.origin.endswith(f", commit {commit}")


def test_a_ref_that_is_unknown_or_has_no_nemo_is_refused(repository, tmp_path):
    for ref, cause in (("mian", "mian"), ("abc123", "could not fetch"), ("empty", "no package")):
        with pytest.raises(CannotCompare, match=cause):
            locate(f"{repository[0]}@{ref}", tmp_path)


@pytest.mark.parametrize(
    ("name", "url", "ref"),
    [
        ("https://example.com/a/b", "https://example.com/a/b", None),
        ("git+https://example.com/a/b.git@v1.2", "https://example.com/a/b.git", "v1.2"),
        ("ssh://git@example.com/a/b", "ssh://git@example.com/a/b", None),
        ("git@example.com:a/b.git@refs/pull/7/head", "git@example.com:a/b.git", "refs/pull/7/head"),
    ],
)
def test_the_ref_is_told_apart_from_a_user_name(name, url, ref):
    assert Revision.parse(name) == Revision(url, ref)


def test_a_token_in_a_url_is_not_shown():
    assert str(Revision.parse("https://me:token@example.com/a@b")) == "https://example.com/a@b"


def test_a_folder_gives_just_its_nemo_as_it_is_now_and_is_left_as_it_was(nemo, tmp_path):
    (nemo.folder / "regex.py").write_text("raise RuntimeError('not the library')")
    before = set(nemo.folder.rglob("*"))
    source = locate(str(nemo.folder), tmp_path)
    nemo.change(*PLANT)
    assert score(source) == 7
    assert set(nemo.folder.rglob("*")) == before


def test_a_changed_init_runs_without_the_libraries_that_are_missing(nemo, tmp_path):
    patch = "from .stages.text.filters.heuristic.string import NumbersFilter as N\n"
    (nemo.package / "__init__.py").write_text(
        f"from absent_library import LIMIT\nx = LIMIT\n{patch}N.score_document = lambda *_: 3\n"
    )
    assert score(locate(str(nemo.folder), tmp_path)) == 3


def test_a_folder_without_nemo_does_not_fall_back_to_the_installed_one(nemo, tmp_path):
    (tmp_path / "bare/nemo_curator").mkdir(parents=True)
    for name, cause in (
        (tmp_path / "bare", "holds no package nemo_curator/"),
        (nemo.package, "the folder above it"),
        (tmp_path / "absent", "not a release of NeMo, a folder or a git URL"),
    ):
        with pytest.raises(CannotCompare, match=cause):
            locate(str(name), tmp_path)

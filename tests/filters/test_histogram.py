"""HistogramFilter against live NeMo, and its download from a server on loopback."""

import io
import tarfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nemo_curator.stages.text.filters.histogram import HistogramFilter as NemoHistogram

from nemo_sklearn.filters import HistogramFilter, histogram_download
from nemo_sklearn.plan.steps import adopt

ENGLISH = "checkpoint/edunov/cc60_multilingual/clean_hists/en"
COUNTS = "  90\ne 80\né 70\n😀 60\n\n] 5\nz 1\n".encode()


def archive(*names, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(COUNTS)
            tar.addfile(member, io.BytesIO(COUNTS))
        if link:
            member = tarfile.TarInfo("link")
            member.type, member.linkname = tarfile.SYMTYPE, link
            tar.addfile(member)
    return buffer.getvalue()


@pytest.fixture(autouse=True)
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, archive(ENGLISH)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            histogram_download, "URL", f"http://127.0.0.1:{server.server_port}/h.tar.gz"
        )
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache(tmp_path):
    """A cache that is already filled, since NeMo would download into an empty one."""
    (file := tmp_path / "histograms" / ENGLISH).parent.mkdir(parents=True)
    file.write_bytes(COUNTS)
    return str(tmp_path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from("eé😀z] \n\x1c\ud83d"), min_size=1).map("".join),
    st.sampled_from([0, 0.25, 0.5, 0.8]),
    st.sampled_from(["]", "é", None]),
)
def test_scores_and_decisions_are_nemos(cache, text, threshold, cut):
    theirs = NemoHistogram("en", threshold, cache, cut)
    ours, score = adopt(theirs), theirs.score_document(text)
    assert repr(ours.score_document(text)) == repr(score)
    assert ours.keep_document(score) is theirs.keep_document(score)


@pytest.mark.parametrize("kind", [NemoHistogram, HistogramFilter])
def test_errors_are_nemos(cache, kind):
    with pytest.raises(ZeroDivisionError):
        kind(cache_dir=cache).score_document("")
    with pytest.raises(FileNotFoundError, match="xx"):
        kind("xx", cache_dir=cache)


def test_the_download_happens_once_at_first_use(server, tmp_path):
    own = HistogramFilter(cache_dir=tmp_path / "new")
    assert server.requests == 0
    assert own.score_document("eee") == 1
    assert HistogramFilter(cache_dir=tmp_path / "new").score_document("zzz") == 0
    assert server.requests == 1
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["histograms"]


def test_workers_may_download_at_the_same_time(tmp_path):
    filters = [HistogramFilter(cache_dir=tmp_path) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda own: own.score_document("e"), filters)) == [1] * 4


BAD_ARCHIVES = {
    "not gzip": b"<html>Sign in</html>",
    "cut short": archive(ENGLISH)[:-4],
    "wrong checksum": archive(ENGLISH)[:-8] + bytes(4) + archive(ENGLISH)[-4:],
    "path outside": archive(ENGLISH, "../../outside"),
    "link outside": archive(ENGLISH, link="../.."),
    "no histograms": archive("README"),
    "too large": archive(ENGLISH, *map(str, range(99))),
}


@pytest.mark.parametrize("fault", BAD_ARCHIVES)
def test_a_bad_archive_leaves_nothing_behind(server, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(histogram_download, "MAX_UNPACKED_BYTES", 20_000)
    own = HistogramFilter(cache_dir=tmp_path)
    server.body = BAD_ARCHIVES[fault]
    with pytest.raises(OSError, match="damaged or unsafe"):
        own.score_document("e")
    assert not any(tmp_path.iterdir())
    server.body = archive(ENGLISH)
    assert own.score_document("e") == 1


def test_a_failed_download_says_how_to_do_without(server, tmp_path):
    server.status = 404
    with pytest.raises(OSError, match="some other way and unpack it into"):
        HistogramFilter(cache_dir=tmp_path).score_document("e")
    assert not any(tmp_path.iterdir())

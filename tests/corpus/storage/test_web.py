"""Input from an HTTP server on loopback."""

import gzip
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.corpus.files import counts, jsonl, numbered, put, tree

DATA = jsonl(*numbered(300))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        event = server.events.pop(0) if server.events else None
        if isinstance(event, dict):
            server.headers |= event
        data = server.files.get(self.path.partition("?")[0])
        if isinstance(event, int) or data is None:
            return self.send_error(event or 404)
        wanted = self.headers.get("Range") if "Accept-Ranges" in server.headers else None
        start = int(wanted[6:-1]) if wanted else 0
        self.send_response(206 if wanted else 200)
        ranged = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"} if wanted else {}
        for header in (server.headers | ranged | {"Content-Length": len(data) - start}).items():
            self.send_header(*header)
        self.end_headers()
        return self.wfile.write(data[start : start + 5000 if event == "break" else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web(monkeypatch):
    """A server whose `events` say how it answers the next requests."""
    monkeypatch.setattr("nemo_sklearn.corpus.storage.web.RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.events = {"/a.jsonl": DATA}, []
        server.headers = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *arguments: None  # a client may hang up
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("headers", [{}, {"Accept-Ranges": "bytes"}])
def test_a_url_gives_a_local_files_output_despite_failures(command, web, headers):
    pq.write_table(pa.Table.from_pylist(numbered(9000)), table := io.BytesIO(), compression="none")
    web.headers |= headers
    for name, data in {"a.jsonl": DATA, "b.parquet": table.getvalue()}.items():
        put(f"in/{name}", web.files.setdefault(f"/{name}", data))
        web.events = [503, None, 429, "break", 500, "break"]
        assert command(f"filter {web.url}/{name} -o {name[0]}").status == 0
        command(f"filter in/{name} -o local/{name[0]}")
        assert tree(name[0]) == tree(f"local/{name[0]}") != {}


@pytest.mark.parametrize("events", [[], [403], [None, 403], [None, *[503] * 4]])
def test_no_credential_is_written_or_shown(command, web, events):
    web.events = list(events)
    web.files["/a%20b.jsonl.gz"] = gzip.compress(DATA + b"bad\n")
    url = f"{web.url}/a%20b.jsonl.gz?X-Amz-Signature=secret/1".replace("//", "//me:secret@")
    first = command(f"filter {url} -o out --rejects rejects")
    again = command(f"filter {url}2 -o out --rejects rejects")
    assert ("done already" in again.err, list(tree("out"))) == (not events, ["a b.jsonl.gz"])
    typo = command(f"filter in -o out --wrong={url}")
    assert "secret" not in repr([first, again, typo, tree(".", hidden=True)])


@pytest.mark.parametrize(
    ("events", "status", "cause"),
    [
        ([403], 2, "answered 403 Forbidden"),
        ([404], 2, "answered 404 Not Found"),
        ([None, *[503] * 4], 3, "answered 503 Service Unavailable"),
        ([None, "break", {"Last-Modified": "later"}], 3, "changed while it was being read"),
    ],
)
def test_a_failure_is_named_and_the_next_run_reads_the_file(command, web, events, status, cause):
    web.events = list(events)
    ended = command(f"filter {web.url}/a.jsonl -o out")
    assert (ended.status, cause in ended.err, tree("out")) == (status, True, {})
    assert (command(f"filter {web.url}/a.jsonl -o out").status, counts()[0]) == (0, 300)


@pytest.mark.parametrize("headers", [{"Last-Modified": "later"}, {}])
def test_a_changed_file_of_the_same_size_is_read_again(command, web, headers):
    web.headers = web.headers if headers else {}
    command(f"filter {web.url}/a.jsonl -o out")
    web.files["/a.jsonl"], web.headers = DATA.replace(b"Part", b"Page"), headers
    command(f"filter {web.url}/a.jsonl -o out")
    assert b"Page" in tree("out")["a.jsonl"]


def test_urls_that_differ_in_their_query_are_different_files(command, web):
    assert command(f"filter {web.url}/a.jsonl?part=1 {web.url}/a.jsonl?part=2 -o out").status == 2
    assert [command(f"filter {web.url}/a.jsonl?part={n} -o out").status for n in (1, 2)] == [0, 2]


def test_a_server_may_compress_on_the_way_and_an_index_page_serves_a_glob(command, web):
    web.files["/"] = b'<a href="../">up</a> <a href="a.jsonl">a</a> <a href="..%2Fb.jsonl">b</a>'
    assert (command(f"filter {web.url}/*.jsonl -o listed").status, counts("listed")[0]) == (0, 300)
    web.files["/a.jsonl"], web.headers["Content-Encoding"] = gzip.compress(DATA), "gzip"
    assert (command(f"filter {web.url}/a.jsonl -o out").status, tree("out")) == (0, tree("listed"))


def test_a_server_that_is_down_or_named_as_output_gives_one_line(command, web):
    put("a.jsonl", DATA)
    assert command(f"filter a.jsonl -o {web.url}/out").status == 2
    web.shutdown()
    web.server_close()
    ended = command(f"filter {web.url}/a.jsonl?sig=secret -o out")
    assert ended[::2] == (2, f"nemo-sklearn: {web.url}/a.jsonl: Connection refused\n")

import hashlib
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from nemo_sklearn.language import LanguageFilter, download, download_fasttext_lid_model


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        status, length, body = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(lid_path, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        model = lid_path.read_bytes()
        server.paths, server.answer = [], (200, len(model), model)
        monkeypatch.setattr(download, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache" / name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_model_is_fetched_once_and_then_is_the_default(server, lid_path):
    with pytest.raises(FileNotFoundError, match="download_fasttext_lid_model"):
        LanguageFilter().check()
    path = download_fasttext_lid_model(compact=True)
    assert path.read_bytes() == lid_path.read_bytes()
    assert download_fasttext_lid_model(compact=True) == path == LanguageFilter().model.path
    assert server.paths == ["/lid.176.ftz"]


def test_the_larger_model_is_preferred(server, monkeypatch):
    monkeypatch.setitem(
        download.SHA256, "lid.176.bin", hashlib.sha256(server.answer[2]).hexdigest()
    )
    download_fasttext_lid_model(compact=True)
    assert download_fasttext_lid_model() == LanguageFilter().model.path
    assert server.paths[-1] == "/lid.176.bin"


def test_a_damaged_copy_is_fetched_again(server, lid_path):
    download_fasttext_lid_model(compact=True).write_text("damaged")
    assert download_fasttext_lid_model(compact=True).read_bytes() == lid_path.read_bytes()


@pytest.mark.parametrize("answer", [(404, 0, b""), (200, 938_013, b"cut"), (200, 5, b"other")])
def test_a_failed_download_leaves_the_folder_as_it_was(server, lid_path, answer):
    path = download_fasttext_lid_model(compact=True)
    server.answer = answer
    for compact in (True, False):
        with pytest.raises(OSError, match="Could not download"):
            download_fasttext_lid_model(compact, overwrite=True)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == lid_path.read_bytes()


def test_progress_shows_on_a_terminal(server, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    download_fasttext_lid_model(compact=True)
    assert "100%" in capsys.readouterr().err

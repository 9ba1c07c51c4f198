"""Published voices by name, from a mock of the hub on the loopback interface."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import pytest
from huggingface_hub import constants, file_download

import synthetic
from mcu_gen import McuGenError
from mcu_gen.voices import catalogue, hub, load_voice, voice_config

ROOT = "/ampixa/sanoTTS/resolve/c532a5d21c078a16cb633718e9182bfd71a5b760/gguf"
NANO_FILE = f"{ROOT}/heart-nano-f32.gguf"
VOICES = {"heart-nano": synthetic.nano_voice(), "amy": synthetic.piperlite_voice()}


class Handler(BaseHTTPRequestHandler):
    """Like the hub, it serves a config itself and redirects to a store for the weights."""

    def do_HEAD(self):
        mock, path = self.server, self.path.removeprefix("/store")
        mock.requests.append((self.command, path))
        status = mock.statuses.get(path, 200 if path in mock.files else 404)
        if "Authorization" in self.headers:
            status = 401
        data = mock.files[path] if status == 200 else b""
        commit = "1" * 40 if "/main/" in path else catalogue.REVISION
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(data).hexdigest()}
        if status == 200 and self.path.endswith(".gguf") and self.path == path:
            headers |= {"Location": f"{mock.url}/store{path}", "X-Linked-Size": len(data)}
            status, data = 302, b""
        if path.endswith(".gguf"):
            headers |= {"X-Xet-Hash": "a" * 64, "X-Xet-Refresh-Route": f"{mock.url}/xet"}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            if path == NANO_FILE and mock.interruptions:
                mock.interruptions -= 1
                data = data[: len(data) // 2]
            self.wfile.write(data)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


def point_at(monkeypatch, port):
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    return url


@pytest.fixture(autouse=True)
def mock(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.statuses, server.requests, server.interruptions = {}, {}, [], 0
    server.url = point_at(monkeypatch, server.server_port)
    for name, voice in VOICES.items():
        path = synthetic.save_gguf(voice, tmp_path / name)
        synthetic.edit_json(path.with_name("config.json"), {"voice": name})
        weights, config = path.read_bytes(), path.with_name("config.json").read_bytes()
        folder = ROOT if name == "heart-nano" else f"{ROOT}/{name}"
        server.files |= {f"{folder}/{name}-f32.gguf": weights, f"{folder}/config.json": config}
        pins = [catalogue.Pin(len(x), hashlib.sha256(x).hexdigest()) for x in (weights, config)]
        monkeypatch.setitem(catalogue.PUBLISHED, name, catalogue.Pins(*pins))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "stale")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(file_download, "xet_get", lambda **_: pytest.fail("it used Xet"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(file_download.time, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def failure():
    with pytest.raises(McuGenError) as caught:
        load_voice("heart-nano")
    message = str(caught.value)
    assert "--voice starter" in message
    assert "--voice PATH" in message
    assert "\n" not in message
    return message


def assert_loads(name="heart-nano"):
    voice = load_voice(name)
    assert (voice.name, voice.licence, voice.digest) == (name, "GPL-3.0", VOICES[name].digest)


@pytest.mark.parametrize("name", VOICES)
def test_downloads_once(name, mock):
    assert_loads(name)
    mock.requests.clear()
    assert_loads(name)
    assert mock.requests == []


def test_an_account_that_cannot_make_links_gets_no_warning(monkeypatch, recwarn):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_SYMLINKS_WARNING", False)
    monkeypatch.setattr("os.symlink", Mock(side_effect=OSError("not permitted")))
    assert_loads()
    assert not recwarn.list


def test_a_config_needs_no_weights(mock):
    assert voice_config("heart")["dim"] == 192
    assert mock.requests == []
    assert voice_config("amy") == VOICES["amy"].config
    assert {path for _, path in mock.requests} == {f"{ROOT}/amy/config.json"}


@pytest.mark.parametrize("status", [401, 403, 404, 429, 503])
def test_a_refusal_is_reported_at_once_and_not_remembered(status, mock):
    mock.statuses[NANO_FILE] = status
    assert f"the server answered {status}" in failure()
    assert mock.requests.count(("HEAD", NANO_FILE)) == 1
    mock.statuses.clear()
    assert_loads()


@pytest.mark.parametrize("config_was_cached", [False, True])
def test_main_stands_in_for_a_revision_that_is_gone(mock, config_was_cached):
    if config_was_cached:
        hub.fetch_config("amy")
    mock.files = {path.replace(catalogue.REVISION, "main"): x for path, x in mock.files.items()}
    assert_loads("amy")
    mock.requests.clear()
    assert_loads("amy")
    assert mock.requests == []
    latest = NANO_FILE.replace(catalogue.REVISION, "main")
    mock.files[latest] = mock.files[latest][::-1]
    assert "SHA-256" in failure()


def test_a_wrong_hash_is_never_used(mock):
    right = mock.files[NANO_FILE]
    mock.files[NANO_FILE] = right[:-40] + bytes([right[-40] ^ 1]) + right[-39:]
    for _ in range(2):
        assert "SHA-256" in failure()
    mock.files[NANO_FILE] = right
    assert_loads()


def test_a_wrong_size_is_not_downloaded(mock):
    mock.files[NANO_FILE] += b"more"
    assert "pinned size" in failure()
    assert ("GET", NANO_FILE) not in mock.requests


def test_one_interruption_is_overcome(mock):
    mock.interruptions = 1
    assert_loads()
    assert mock.interruptions == 0


def test_a_download_that_keeps_breaking_can_be_tried_again(mock, tmp_path):
    mock.interruptions = 100
    assert "complete message body" in failure()
    assert not list((tmp_path / "cache").rglob("*.gguf"))
    mock.interruptions = 0
    assert_loads()


@pytest.mark.parametrize("pattern", ["*.gguf", "config.json"])
def test_a_damaged_cache_is_mended(pattern, tmp_path):
    assert_loads()
    (cached,) = (tmp_path / "cache").rglob(pattern)
    cached.write_bytes(bytes(cached.stat().st_size))
    assert_loads()


def test_offline_mode(mock, monkeypatch):
    assert_loads("amy")
    mock.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert_loads("amy")
    assert "HF_HUB_OFFLINE" in failure()
    assert mock.requests == []


@pytest.mark.parametrize(("listens", "cause"), [(False, "Connect"), (True, "Timeout")])
def test_an_unreachable_hub(listens, cause, monkeypatch):
    monkeypatch.setattr(hub, "TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(file_download.time, "sleep", lambda seconds: pytest.fail("it retried"))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        point_at(monkeypatch, silent.getsockname()[1])
        assert cause in failure()

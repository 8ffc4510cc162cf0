import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Barrier, Thread

import pytest

from stilltrue.adapters.models import Lazy, Model, built_once
from stilltrue.adapters.screens import embedding
from stilltrue.domain.errors import ModelError

REVISION = "a" * 40
MODEL = Model(
    repository="some/model",
    revision=REVISION,
    files=("first", "inner/second"),
    megabytes=1,
    variable="STILLTRUE_SOME_MODEL",
)
FETCH = f"""
from stilltrue.adapters.models import Model
print(({MODEL!r}.folder() / "inner/second").read_text())
"""


class Hub(BaseHTTPRequestHandler):
    """Serves each file's own path as its content."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STILLTRUE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status = [], 200
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(hub, script=FETCH, **variables):
    """Ask for the model in a new process, as the hub's client reads its address on import."""
    address = f"http://127.0.0.1:{hub.server_port}"
    env = os.environ | {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=env | variables, capture_output=True, text=True)


@pytest.fixture
def telemetry_on(tmp_path):
    """The variables of a user who has not opted out, and has a PyTorch for the client to report."""
    (tmp_path / "torch-9.9.dist-info").mkdir()
    (tmp_path / "torch-9.9.dist-info/METADATA").write_text("Name: torch\nVersion: 9.9\n")
    opt_outs = dict.fromkeys(["HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK"], "")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    return opt_outs | {"PYTHONPATH": path, "HF_HOME": str(tmp_path / "home"), "AI_AGENT": "some"}


@pytest.mark.subprocess
def test_a_download_asks_only_for_the_files_and_reports_no_library_or_agent(hub, telemetry_on):
    assert fetch(hub, **telemetry_on).returncode == 0
    paths, agents = zip(*hub.requests, strict=True)
    assert set(paths) == {f"/some/model/resolve/{REVISION}/{name}" for name in MODEL.files}
    assert not [agent for agent in agents if "torch" in agent or "agent/" in agent]


@pytest.mark.subprocess
def test_the_users_own_downloads_keep_their_telemetry(hub, telemetry_on):
    own = f"""
import os, huggingface_hub
assert not os.environ["HF_HUB_DISABLE_TELEMETRY"]
huggingface_hub.hf_hub_download("their/model", "file", revision="{REVISION}")"""
    assert fetch(hub, FETCH + own, **telemetry_on).returncode == 0
    assert {"torch/9.9" in agent for path, agent in hub.requests if "their" in path} == {True}


@pytest.mark.subprocess
def test_a_client_that_the_program_put_offline_downloads_nothing(hub):
    offline = "from huggingface_hub import constants; constants.HF_HUB_OFFLINE = True"
    assert "could not download" in fetch(hub, offline + FETCH).stderr
    assert hub.requests == []


@pytest.mark.subprocess
def test_a_bundled_program_is_not_started_again_to_download(hub):
    error = fetch(hub, "import sys; sys.frozen = True" + FETCH).stderr
    assert "no Python interpreter" in error
    assert "set STILLTRUE_SOME_MODEL" in error


@pytest.mark.subprocess
def test_the_pinned_revision_is_downloaded_once_with_a_word_on_stderr(hub):
    first = fetch(hub)
    assert first.stdout == f"/some/model/resolve/{REVISION}/inner/second\n"
    assert "Downloading some/model (1 MB)" in first.stderr
    hub.requests.clear()
    again = fetch(hub)
    assert (again.stdout, again.stderr, hub.requests) == (first.stdout, "", [])


@pytest.mark.subprocess
def test_a_failed_download_says_how_to_do_without_one(hub):
    hub.status = 404
    error = fetch(hub).stderr
    assert "ModelError: could not download some/model" in error
    assert "set STILLTRUE_SOME_MODEL" in error


def test_a_named_folder_is_used_once_it_has_every_file(monkeypatch, tmp_path):
    monkeypatch.setenv(MODEL.variable, str(tmp_path))
    (tmp_path / "first").touch()
    with pytest.raises(ModelError, match="lacks inner/second"):
        MODEL.folder()
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/second").touch()
    assert MODEL.folder() == tmp_path


def test_racing_builders_get_the_same_whole_folder(cache):
    both_building = Barrier(2, timeout=30)

    def build(folder):
        (folder / "part").write_text("whole")
        both_building.wait()

    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(lambda _: built_once("graph", build), range(2)))
    assert [(folder / "part").read_text() for folder in folders] == ["whole", "whole"]
    assert list(cache.iterdir()) == [cache / "graph"]


def test_a_build_that_fills_the_disk_leaves_nothing_and_names_the_fix(cache):
    def build(folder):
        (folder / "part").write_text("half")
        raise OSError(28, "No space left on device")

    with pytest.raises(ModelError, match=r"(?s)No space left.*STILLTRUE_CACHE"):
        built_once("graph", build)
    assert list(cache.iterdir()) == []


def test_a_finished_build_is_not_repeated():
    builds = []
    for _ in range(2):
        built_once("graph", builds.append)
    assert len(builds) == 1


@pytest.mark.parametrize("damage", [lambda part: part.write_text("whale"), Path.unlink])
def test_a_changed_byte_or_a_lost_file_is_noticed_and_built_again(cache, damage):
    def build(folder):
        (folder / "tensors").write_text("whole")

    damage(built_once("graph", build) / "tensors")
    assert (built_once("graph", build) / "tensors").read_text() == "whole"
    assert list(cache.iterdir()) == [cache / "graph"]


@pytest.mark.model
@pytest.mark.subprocess
def test_running_a_model_leaves_no_device_id(monkeypatch, tmp_path):
    monkeypatch.delenv("STILLTRUE_CACHE")
    env = {embedding.MODEL.variable: str(embedding.MODEL.folder()), "HOME": str(tmp_path)}
    script = f"from {embedding.__name__} import EmbeddingScreen; EmbeddingScreen().embed(['Hi.'])"
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert list(tmp_path.rglob("*")) == []


@pytest.mark.model  # The model is a fake, but an unmarked test may not use the loader at all.
def test_a_failed_load_is_tried_again_and_a_good_one_is_kept():
    answers = [ModelError("no network"), "model"]

    def load():
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    lazy = Lazy(MODEL, load)
    with pytest.raises(ModelError, match="no network"), lazy.use():
        pass
    with lazy.use() as first, lazy.use() as second:
        assert first == second == "model"

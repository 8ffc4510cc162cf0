import os

import pytest

from stilltrue.adapters.entrypoints.cli import common
from stilltrue.testing import WordScreen
from tests.adapters.hosts.repos import git
from tests.adapters.storage.support import postgres_url  # noqa: F401
from tests.world import FlakyJudge, open_world, read


class Embedder:
    calls_left = 10**6

    def embed(self, text, memory_action=None):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise TimeoutError("the embedder is down")
        return WordScreen().embed([text])[0]


@pytest.fixture
def mem0_on(monkeypatch, tmp_path):
    """Makes Mem0 itself, on one of its vector stores and with no telemetry."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    from mem0.memory import main, telemetry

    assert not telemetry.MEM0_TELEMETRY
    monkeypatch.setattr(main.LlmFactory, "create", lambda *_: None)
    monkeypatch.setattr(main.EmbedderFactory, "create", lambda *_: Embedder())

    def make(provider, url=None):
        config = {
            "qdrant": {"path": ":memory:", "embedding_model_dims": 128},
            "chroma": {"path": str(tmp_path / "chroma")},
            "supabase": {"connection_string": url, "embedding_model_dims": 128},
        }[provider]
        vectors = {"provider": provider, "config": config}
        return main.Memory.from_config({"history_db_path": ":memory:", "vector_store": vectors})

    return make


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty git repository as the current folder, with none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "STILLTRUE_DB"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    git("init", "-b", "main")


@pytest.fixture
def judge(repository, monkeypatch):
    """The judge that `stilltrue check` will use in that repository."""
    judge = FlakyJudge(read)
    monkeypatch.setattr(
        common, "open_store", lambda db, name, *_, **__: open_world(db, judge, namespace=name)
    )
    return judge

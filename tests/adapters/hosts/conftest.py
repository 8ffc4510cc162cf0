import pytest

from stilltrue.testing import WordScreen
from tests.adapters.storage.support import postgres_url  # noqa: F401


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

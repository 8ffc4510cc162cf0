import pytest

from stilltrue.testing import WordScreen


class Embedder:
    calls_left = 10**6

    def embed(self, text, memory_action=None):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise TimeoutError("the embedder is down")
        return WordScreen().embed([text])[0]


@pytest.fixture
def host(monkeypatch, tmp_path):
    """Mem0 itself, with its local vector store and no telemetry."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    from mem0.memory import main, telemetry

    assert not telemetry.MEM0_TELEMETRY
    monkeypatch.setattr(main.LlmFactory, "create", lambda *_: None)
    monkeypatch.setattr(main.EmbedderFactory, "create", lambda *_: Embedder())
    vectors = {"provider": "qdrant", "config": {"path": ":memory:", "embedding_model_dims": 128}}
    return main.Memory.from_config({"history_db_path": ":memory:", "vector_store": vectors})

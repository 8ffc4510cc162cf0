import numpy as np
import pytest

from stilltrue.adapters.screens.embedding import EmbeddingScreen
from stilltrue.domain.errors import ModelError

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def screen():
    return EmbeddingScreen()


def test_a_change_is_nearer_to_its_memory_than_to_another(screen):
    texts = ["Deploys moved to 18:00.", "We deploy at 14:00 UTC.", "Maya keeps bees."]
    change, related, other = np.array(screen.embed(texts))
    assert change @ related > change @ other + 0.3


def test_every_text_gets_a_unit_vector(screen):
    vectors = np.array(screen.embed(["", "🎉", "我搬到上海了", "word " * 2000]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 4, abs=1e-5)


def test_a_vector_does_not_depend_on_its_batch(screen):
    texts = ["The cat sleeps.", "A much longer text about deploys. " * 9, "The dog barks."]
    alone = [screen.embed([text])[0] for text in texts]
    assert np.allclose(screen.embed(texts), alone, atol=1e-5)


def test_the_end_of_a_long_text_counts(screen):
    start = "The quarterly figures were discussed at length. " * 40
    texts = ["beekeeping", start + "Maya keeps bees and sells honey. " * 9, start]
    query, with_end, without = np.array(screen.embed(texts))
    assert query @ with_end > query @ without + 0.05


def test_the_model_is_not_needed_until_a_text_is_embedded(monkeypatch, tmp_path):
    monkeypatch.setenv("STILLTRUE_SCREEN_MODEL", str(tmp_path))
    screen = EmbeddingScreen()
    assert "MiniLM" in screen.name
    assert screen.embed([]) == []
    with pytest.raises(ModelError, match=r"STILLTRUE_SCREEN_MODEL.*lacks tokenizer\.json"):
        screen.embed(["text"])


def test_a_damaged_model_is_named(monkeypatch, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / name).write_text("not a model")
    monkeypatch.setenv("STILLTRUE_SCREEN_MODEL", str(tmp_path))
    with pytest.raises(ModelError, match="damaged") as raised:
        EmbeddingScreen().embed(["text"])
    assert str(tmp_path) in str(raised.value)

"""The screen for other languages than English: a sentence model that knows about fifty."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from stilltrue.adapters.models import Lazy, Model, built_once
from stilltrue.adapters.screens.embedding import Embedder, Framing, embed_with
from stilltrue.adapters.screens.overviews import Overviews

FAMILY = "paraphrase-multilingual-MiniLM-L12-v2"
MODEL = Model(
    repository=f"sentence-transformers/{FAMILY}",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files=("tokenizer.json", "model.safetensors"),
    megabytes=480,
    variable="STILLTRUE_MULTILINGUAL_MODEL",
)
FLOOR = 0.1
"""The cosine that a memory needs to be recalled, if it shares no word with the question."""
_FRAMING = Framing(start=0, end=2, longest=128)


class MultilingualScreen:
    """Puts a text near its translations. It has no reranker or topics, which know only English."""

    @property
    def name(self) -> str:
        """The model and its revision."""
        return f"{FAMILY}@{MODEL.revision[:8]}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text."""
        return embed_with(_EMBEDDER, texts)

    def floor(self, question: str, vector: Sequence[float]) -> float:
        """Return `FLOOR`, or no minimum for a question such as "What do you remember?"."""
        return float("-inf") if _OVERVIEWS.include(vector) else FLOOR


def _load() -> Embedder:
    weights = MODEL.folder() / "model.safetensors"
    name = f"screen-multilingual-{MODEL.revision[:8]}-{weights.stat().st_size}"
    folder = built_once(name, partial(_build, weights))
    return Embedder(folder / "graph.onnx", MODEL, _FRAMING)


def _build(weights: Path, folder: Path) -> None:
    from stilltrue.adapters.screens import bert_graph

    bert_graph.build(weights, folder, layers=12, heads=12)


_EMBEDDER = Lazy(MODEL, _load)
_OVERVIEWS = Overviews(_EMBEDDER)

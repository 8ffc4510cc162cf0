"""The embedding screen: a small sentence model that ranks memories for judging and for recall."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stilltrue.adapters.models import Lazy, Model, cores, open_session, open_tokenizer

GRAPH = "onnx/model.onnx"
MODEL = Model(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=("tokenizer.json", GRAPH),
    megabytes=91,
    variable="STILLTRUE_SCREEN_MODEL",
)
_BATCH_TOKENS = 1024


class Framing(NamedTuple):
    """The tokens that open and close an input, and the most that a model was trained on."""

    start: int
    end: int
    longest: int


FRAMING = Framing(start=101, end=102, longest=256)


class EmbeddingScreen:
    """Embeds text as unit vectors of 384 numbers. The model is loaded once, on first use."""

    @property
    def name(self) -> str:
        """The model and its revision."""
        return f"all-MiniLM-L6-v2@{MODEL.revision[:8]}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text. A long text is read in windows, and all of it counts."""
        return embed_with(_EMBEDDER, texts)


class Embedder:
    """Runs a sentence model's graph, with that model's tokenizer."""

    def __init__(self, graph: Path, model: Model = MODEL, framing: Framing = FRAMING) -> None:
        self._tokenize, self._framing = open_tokenizer(model.folder()), framing
        self._session = open_session(graph, threads=cores())
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One unit vector for each text."""
        import numpy as np

        first, last, room = self._framing.start, self._framing.end, self._framing.longest - 2
        by_length: dict[int, list[tuple[int, list[int]]]] = {}  # So that nothing is padded.
        for owner, text in enumerate(texts):
            words = self._tokenize(text)
            for start in range(0, len(words) or 1, room):
                window = [first, *words[start : start + room], last]
                by_length.setdefault(len(window), []).append((owner, window))
        sums = np.zeros((len(texts), 384), np.float32)
        for length, windows in by_length.items():
            size = _BATCH_TOKENS // length
            for start in range(0, len(windows), size):
                owners, rows = zip(*windows[start : start + size], strict=True)
                tokens = np.array(rows, np.int64)
                inputs = {
                    "input_ids": tokens,
                    "attention_mask": np.ones_like(tokens),
                    "token_type_ids": np.zeros_like(tokens),
                }
                outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
                np.add.at(sums, list(owners), outputs[0].sum(1))
        vectors: list[list[float]] = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).tolist()
        return vectors


def embed_with(embedder: Lazy[Embedder], texts: Sequence[str]) -> list[list[float]]:
    """One unit vector for each text. With no text, the model isn't loaded."""
    if not texts:
        return []
    with embedder.use() as loaded:
        return loaded.embed(texts)


_EMBEDDER = Lazy(MODEL, lambda: Embedder(MODEL.folder() / GRAPH))

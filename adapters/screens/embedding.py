"""The embedding screen: a small sentence model that ranks memories for judging and for recall."""

from collections.abc import Sequence
from pathlib import Path

from stilltrue.adapters.models import Lazy, Model, cores, open_session, open_tokenizer

GRAPH = "onnx/model.onnx"
MODEL = Model(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=("tokenizer.json", GRAPH),
    megabytes=91,
    variable="STILLTRUE_SCREEN_MODEL",
)
_WINDOW = 254  # The model was trained on 256 tokens, two of which mark the start and the end.
_START, _END = 101, 102
_BATCH_TOKENS = 1024


class EmbeddingScreen:
    """Embeds text as unit vectors of 384 numbers. The model is loaded once, on first use."""

    @property
    def name(self) -> str:
        """The model and its revision."""
        return f"all-MiniLM-L6-v2@{MODEL.revision[:8]}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text. A long text is read in windows, and all of it counts."""
        if not texts:
            return []
        with _EMBEDDER.use() as embedder:
            return embedder.embed(texts)


class Embedder:
    """Runs the model's graph, or a tuned copy of it."""

    def __init__(self, graph: Path) -> None:
        self._tokenize = open_tokenizer(MODEL.folder())
        self._session = open_session(graph, threads=cores())

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One unit vector for each text."""
        import numpy as np

        by_length: dict[int, list[tuple[int, list[int]]]] = {}  # So that nothing is padded.
        for owner, text in enumerate(texts):
            words = self._tokenize(text)
            for start in range(0, len(words) or 1, _WINDOW):
                window = [_START, *words[start : start + _WINDOW], _END]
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
                np.add.at(sums, list(owners), self._session.run(None, inputs)[0].sum(1))
        vectors: list[list[float]] = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).tolist()
        return vectors


_EMBEDDER = Lazy(MODEL, lambda: Embedder(MODEL.folder() / GRAPH))

"""Runs an encoder's graph on ONNX Runtime, building it on first use."""

import hashlib
import json
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from threading import Semaphore

import numpy as np
from numpy.typing import NDArray

from stilltrue.adapters.models import built_once, cores, open_session
from stilltrue.adapters.readers.local.models import base
from stilltrue.adapters.readers.local.models.files import Encoder

# Only two sequences of more tokens than this run at once, since memory grows with the square of the
# length.
_LONG = 192
_WORDS = "deberta.embeddings.word_embeddings.weight"


class Runtime:
    """A tuned encoder. Each sequence runs alone on one thread, and the cores share a batch."""

    def __init__(self, encoder: Encoder) -> None:
        self._words = _Words(encoder.base.folder() / "model.safetensors", encoder.width)
        self._runs, self._long_runs = Semaphore(cores()), Semaphore(2)
        self._rows = base.position_rows()
        self._session = open_session(_graph(encoder) / "graph.onnx", threads=1)

    def logits(self, sequences: Sequence[Sequence[int]]) -> list[list[list[float]]]:
        """The head's outputs for each sequence of tokens: one row, or a row for each token."""
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._logits, sequences))

    def _logits(self, tokens: Sequence[int]) -> list[list[float]]:
        rows = self._rows[base.MAX_TOKENS - len(tokens) : base.MAX_TOKENS + len(tokens) - 1]
        inputs = {"words": self._words.of(tokens), "rows": rows}
        with self._long_runs if len(tokens) > _LONG else nullcontext(), self._runs:
            logits = self._session.run(None, inputs)[0]
        if not np.isfinite(logits).all():
            raise ArithmeticError("the model's answer is not a number")
        return list(logits.tolist())


class _Words:
    """The table of word vectors. Rows are read as needed, since mapping the file takes more RAM."""

    def __init__(self, path: Path, width: int) -> None:
        self._path, self._size = path, 2 * width
        with path.open("rb") as file:
            header = file.read(int.from_bytes(file.read(8), "little"))
        table = json.loads(header)[_WORDS]
        if (table["dtype"], table["shape"][1]) != ("F16", width):
            raise ValueError(f"{path} holds the weights of another model")
        self._start = 8 + len(header) + table["data_offsets"][0]

    def of(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        rows = []
        with self._path.open("rb", buffering=0) as file:
            for token in tokens:
                file.seek(self._start + token * self._size)
                rows.append(file.read(self._size))
        return np.frombuffer(b"".join(rows), "<f2").reshape(len(tokens), -1).astype(np.float32)


def _graph(encoder: Encoder) -> Path:
    """Return the cached folder of the encoder's ONNX graph, building it if needed.

    Its name is a hash of what it is built from, so new weights get a new graph.
    """
    size = (encoder.base.folder() / "model.safetensors").stat().st_size
    made_of = f"{base.RECIPE} {encoder.base.revision} {size}"
    recipe = hashlib.sha256(made_of.encode() + encoder.adapter.read_bytes())

    def build(folder: Path) -> None:
        from stilltrue.adapters.readers.local.models import graph

        print(f"Preparing the {encoder.name} model, once.", file=sys.stderr)
        graph.build(encoder, folder)

    return built_once(f"judge-{recipe.hexdigest()[:16]}", build)

"""The default screen: sentence vectors, turned so that a change lies near what it makes stale."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from importlib.resources import files
from typing import Any

from stilltrue.adapters.screens.embedding import EmbeddingScreen

WEIGHTS = files("stilltrue.adapters.screens") / "tuned.safetensors"


class TunedScreen:
    """`EmbeddingScreen`, then the linear map that `training/screen.py` makes."""

    def __init__(self) -> None:
        self._base = EmbeddingScreen()

    @cached_property
    def name(self) -> str:
        """The base model and the map, so that a new map has the vectors made again."""
        return f"{self._base.name}+{blake2b(WEIGHTS.read_bytes(), digest_size=4).hexdigest()}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text."""
        import numpy as np

        if not texts:
            return []
        plain = np.asarray(self._base.embed(texts), np.float32)
        # Unlike `@`, this starts no BLAS threads to spin against the models' own.
        vectors: list[list[float]] = np.einsum("nd,de->ne", plain, self._map).tolist()
        return vectors

    @cached_property
    def _map(self) -> Any:
        from safetensors.numpy import load

        return load(WEIGHTS.read_bytes())["map"].astype("float32")

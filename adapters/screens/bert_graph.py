"""Builds the ONNX graph of a BERT encoder from its weights."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors import safe_open

from stilltrue.adapters.graphs import CONTRIB, Graph

_EPSILON = 1e-12


def build(weights: Path, folder: Path, *, layers: int, heads: int) -> None:
    """Write `graph.onnx` and its tensors. It maps unpadded `input_ids` to a vector for each."""
    with (folder / "tensors").open("wb") as tensors:
        graph = _Bert(weights, tensors)
        vectors = graph.embeddings("input_ids")
        for number in range(layers):
            vectors = graph.layer(vectors, f"encoder.layer.{number}", heads)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "length"])
    (folder / "graph.onnx").write_bytes(graph.serialized("screen", [ids], vectors))


class _Bert(Graph):
    def __init__(self, weights: Path, tensors: BinaryIO) -> None:
        super().__init__(tensors)
        self._weights = weights

    def embeddings(self, ids: str) -> str:
        # The vocabulary is most of the model, so it is kept at half precision.
        table = self._tensor("embeddings.word_embeddings.weight").astype(np.float16)
        words = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
        places = self._tensor("embeddings.position_embeddings.weight")
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        used = self.op("Slice", places, [0], self.op("Shape", ids, start=1))
        return self._norm(self.op("Add", words, used), "embeddings")

    def layer(self, x: str, at: str, heads: int) -> str:
        names = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = np.concatenate([self._tensor(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self._tensor(f"{name}.bias") for name in names])
        context = self.op("Attention", x, matrix, bias, num_heads=heads, domain=CONTRIB)
        mixed = self._linear(context, f"{at}.attention.output.dense")
        x = self._norm(self.op("Add", x, mixed), f"{at}.attention.output")
        wide = self.op("Gelu", self._linear(x, f"{at}.intermediate.dense"))
        narrow = self._linear(wide, f"{at}.output.dense")
        return self._norm(self.op("Add", x, narrow), f"{at}.output")

    def _linear(self, x: str, at: str) -> str:
        product = self.op("MatMul", x, self._tensor(f"{at}.weight").T)
        return self.op("Add", product, self._tensor(f"{at}.bias"))

    def _norm(self, x: str, at: str) -> str:
        gain, bias = (self._tensor(f"{at}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, gain, bias, epsilon=_EPSILON)

    def _tensor(self, name: str) -> NDArray[np.float32]:
        with safe_open(self._weights, "numpy") as stored:  # Reopened each time to save RAM.
            value: NDArray[np.float32] = stored.get_tensor(name)
        return value

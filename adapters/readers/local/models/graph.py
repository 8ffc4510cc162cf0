"""Builds an encoder's ONNX graph from the base weights and the adapter, a matrix at a time.

The graph reads one pair, so nothing is padded and no pair can affect another. Its large products
are of bytes: weights have a scale for each column, and activations one for each token. Weights use
only seven bits, since x86 without VNNI adds two products in 16 bits, which eight would overflow.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors import safe_open
from safetensors.numpy import load_file

from stilltrue.adapters.graphs import CONTRIB, Graph
from stilltrue.adapters.readers.local.models import base
from stilltrue.adapters.readers.local.models.files import Encoder

Floats = NDArray[np.float32]


class Weights:
    """The base model's tensors, with the adapter merged in."""

    def __init__(self, encoder: Encoder) -> None:
        self._base_file = encoder.base.folder() / "model.safetensors"
        self.adapter: Mapping[str, Floats] = {
            name: value.astype(np.float32) for name, value in load_file(encoder.adapter).items()
        }

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._base_file, "numpy") as stored:  # Reopened each time to save RAM.
            value: Floats = stored.get_tensor(f"deberta.{name}").astype(np.float32)
        matrix = name.removesuffix(".weight")
        if f"{matrix}.up" in self.adapter:
            value += self.adapter[f"{matrix}.up"] @ self.adapter[f"{matrix}.down"]
        return value


def build(encoder: Encoder, folder: Path) -> None:
    """Write `graph.onnx` and its tensors."""
    with (folder / "tensors").open("wb") as tensors:
        graph = _Encoder(encoder, tensors)
        logits = graph.logits()
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, ["length", encoder.width]),
        helper.make_tensor_value_info("rows", TensorProto.INT64, ["distances"]),
    ]
    (folder / "graph.onnx").write_bytes(graph.serialized("judge", inputs, logits))


class _Encoder(Graph):
    def __init__(self, encoder: Encoder, tensors: BinaryIO) -> None:
        super().__init__(tensors)
        weights = Weights(encoder)
        self._layers, self._width = encoder.layers, encoder.width
        self._heads = encoder.width // base.HEAD_WIDTH
        self._weights, self._each_token = weights, encoder.each_token
        table = weights["encoder.rel_embeddings.weight"]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + base.EPSILON
        )
        self._positions = (
            table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
        )
        self._length = self.op("Shape", "words", end=1)
        self._reversed_rows = self.op("Slice", "rows", [-1], [-(2**31)], [0], [-1])

    def logits(self) -> str:
        x = self._norm("words", "embeddings")
        for number in range(self._layers - 1):
            x = self._layer(x, number)
        features = self._layer(x, self._layers - 1)
        if not self._each_token:
            features = self.op("Concat", features, self.op("ReduceMean", x, [0]), axis=1)
        adapter = self._weights.adapter
        return self.op("Gemm", features, adapter["head.weight"], adapter["head.bias"], transB=1)

    def _layer(self, x: str, number: int) -> str:
        at = f"encoder.layer.{number}"
        context = self._attend(x, f"{at}.attention.self")
        if number == self._layers - 1 and not self._each_token:  # The head reads the first token.
            x, context = (self.op("Slice", each, [0], [1]) for each in (x, context))
        mixed = self._linear(context, f"{at}.attention.output.dense")
        x = self._norm(self.op("Add", x, mixed), f"{at}.attention.output")
        wide = self.op("Gelu", self._linear(x, f"{at}.intermediate.dense"))
        return self._norm(
            self.op("Add", x, self._linear(wide, f"{at}.output.dense")), f"{at}.output"
        )

    def _attend(self, x: str, at: str) -> str:
        names = [f"{at}.{part}_proj" for part in ("query", "key", "value")]
        joined = self.op("Reshape", self._linear(x, *names), [-1, 3, self._heads, base.HEAD_WIDTH])
        joined = self.op("Transpose", joined, perm=[1, 2, 0, 3])
        query, key, value = (self.op("Gather", joined, part) for part in range(3))
        to_position = self._by_position(query, names[1], self._reversed_rows)
        from_position = self._by_position(key, names[0], "rows")
        scores = self.op("Add", self._dot(query, key), to_position)
        scores = self.op("Add", scores, self.op("Transpose", from_position, perm=[0, 2, 1]))
        context = self.op("MatMul", self.op("Softmax", scores), value)
        return self.op("Reshape", self.op("Transpose", context, perm=[1, 0, 2]), [-1, self._width])

    def _dot(self, left: str, right: str) -> str:
        scale = base.ATTENTION_SCALE
        return self.op("FusedMatMul", left, right, transB=1, alpha=scale, domain=CONTRIB)

    def _by_position(self, content: str, projection: str, rows: str) -> str:
        """Return DeBERTa's attention scores between n tokens and their relative positions.

        Each token is scored against all 2n - 1 distances, but token i needs only the n columns from
        n - 1 - i on. Reshaping the flat scores into rows that are one shorter lines those up, with
        no gather.
        """
        table = self._positions @ self._weights[f"{projection}.weight"].T
        table += self._weights[f"{projection}.bias"]
        table = table.reshape(-1, self._heads, base.HEAD_WIDTH).transpose(1, 0, 2)
        scores = self._dot(content, self.op("Gather", table, rows, axis=1))
        n, flat = self._length, self.op("Reshape", scores, [self._heads, -1])
        flat = self.op("Slice", flat, self.op("Sub", n, [1]), [-1], [1])
        shape = self.op("Concat", [self._heads], n, [-1], axis=0)
        return self.op("Slice", self.op("Reshape", flat, shape), [0], n, [2])

    def _norm(self, x: str, at: str) -> str:
        gain, bias = (self._weights[f"{at}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, gain, bias, epsilon=base.EPSILON)

    def _linear(self, x: str, *names: str) -> str:
        """The 8-bit product with one matrix, or with several side by side.

        A few channels of the input are far larger than the rest, and would leave the others no
        precision. So each is centred and divided by a factor, and the weights make up for both.
        """
        matrix = np.concatenate([self._weights[f"{name}.weight"] for name in names]).T
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        centre, spread = (self._weights.adapter[f"{names[-1]}.{n}"] for n in ("centre", "spread"))
        factor = np.sqrt(spread / matrix.std(1))
        x = self.op("Mul", self.op("Sub", x, centre), 1 / factor)
        return self._product(x, matrix * factor[:, None], bias + centre @ matrix)

    def _product(self, x: str, matrix: Floats, bias: Floats) -> str:
        """`x @ matrix + bias`, with each token's range spread over the values of a byte."""
        column_scale = abs(matrix).max(0) / 64
        steps = np.rint(matrix / column_scale)
        low, high = self.op("ReduceMin", x, [1]), self.op("ReduceMax", x, [1])
        scale = self.op("Div", self.op("Sub", high, low), np.float32(254))
        offset = self.op("Round", self.op("Div", self.op("Neg", low), scale))
        per_token = (scale, self.op("Cast", offset, to=TensorProto.UINT8))
        x = self.op("QuantizeLinear", x, *(self.op("Reshape", v, [-1]) for v in per_token), axis=0)
        operands = (x, steps.astype(np.int8), np.float32(1), column_scale)
        product = self.op("MatMulIntegerToFloat", *operands, domain=CONTRIB)
        # The kernel takes one offset for all tokens, so each token's own is taken out here.
        shift = self.op("Pad", self.op("Mul", offset, scale), [0, 0, 0, 1], np.float32(1))
        corrections = np.stack([-steps.sum(0) * column_scale, bias])
        return self.op("Gemm", shift, corrections, self.op("Mul", product, scale))

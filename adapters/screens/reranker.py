"""The reranker: a small model that reads a question and a passage together."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from cachetools import TTLCache

from stilltrue.adapters.models import (
    Lazy,
    Model,
    built_once,
    cores,
    open_session,
    open_tokenizer,
)
from stilltrue.adapters.screens import embedding
from stilltrue.domain.errors import ModelError

MODEL = Model(
    repository="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    files=("tokenizer.json", "model.safetensors"),
    megabytes=91,
    variable="STILLTRUE_RERANKER_MODEL",
)
QUESTION_TOKENS, PASSAGE_TOKENS = 48, 128
"""How many tokens the model reads from the end of a question, and from the start of a passage."""

_START, _END = 101, 102


_log = logging.getLogger("stilltrue")
_failures: TTLCache[str | None, bool] = TTLCache(maxsize=1, ttl=600)
"""Holds the value of `MODEL.variable` for ten minutes after a failure, to put off another try."""


def rerank(question: str, passages: Sequence[str]) -> list[float] | None:
    """For each passage, the log odds that it answers. The model is loaded once, on first use.

    A recall is only ranked less well without it, so a failure is logged and gives `None`.
    """
    setting = os.environ.get(MODEL.variable)
    if setting in _failures:
        return None
    try:
        with _RERANKER.use() as reranker:
            return reranker.log_odds(question, passages)
    except ModelError as error:
        _failures[setting] = True
        _log.warning("Recall goes on without its reranker: %s", error)
        return None


class _Reranker:
    def __init__(self) -> None:
        from safetensors.numpy import load_file

        folder = built_once(f"reranker-{MODEL.revision[:8]}-{embedding.MODEL.revision[:8]}", _build)
        self._tokenize = open_tokenizer(MODEL.folder())
        self._session = open_session(folder / "graph.onnx", threads=cores())
        self._head = load_file(folder / "head.safetensors")

    def log_odds(self, question: str, passages: Sequence[str]) -> list[float]:
        asked = [_START, *self._tokenize(question)[-QUESTION_TOKENS:], _END]
        return [self._read(asked, self._tokenize(passage)) for passage in passages]

    def _read(self, asked: list[int], passage: list[int]) -> float:
        """Score one passage. Pairs aren't batched, so none is padded or affects another."""
        import numpy as np

        tokens = np.array([[*asked, *passage[:PASSAGE_TOKENS], _END]], np.int64)
        sides = np.ones_like(tokens)
        sides[0, : len(asked)] = 0
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": sides,
        }
        first, head = self._session.run(None, inputs)[0][0, 0], self._head
        pooled = np.tanh(head["pooler.dense.weight"] @ first + head["pooler.dense.bias"])
        return float((head["classifier.weight"] @ pooled + head["classifier.bias"])[0])


def _build(folder: Path) -> None:
    """Write the reranker's ONNX graph and classifier head into `folder`.

    It has the same architecture as the embedding model, so that model's graph is reused, with the
    reranker's weights put in and its matrices quantised to 8 bits.
    """
    import numpy as np
    import onnx
    from onnx.numpy_helper import from_array
    from safetensors.numpy import load_file, save_file

    stored = load_file(MODEL.folder() / "model.safetensors")
    weights = {name.removeprefix("bert."): value for name, value in stored.items()}
    model = onnx.load_from_string((embedding.MODEL.folder() / embedding.GRAPH).read_bytes())
    # A matrix has no name of its own in the graph, but the node that multiplies by it does.
    products = {node.input[1]: node for node in model.graph.node if node.op_type == "MatMul"}
    for tensor in list(model.graph.initializer):
        node = products.get(tensor.name)
        if node is None:
            tensor.CopyFrom(from_array(weights[tensor.name], tensor.name))
            continue
        layer = node.name.strip("/").replace("/", ".").removesuffix(".MatMul")
        matrix = weights[f"{layer}.weight"].T
        # With all eight bits, the sums would overflow on x86 without VNNI.
        scales = np.abs(matrix).max(axis=0) / 63
        tensor.CopyFrom(from_array(np.round(matrix / scales).astype(np.int8), tensor.name))
        model.graph.initializer.append(from_array(scales, f"{layer}.scales"))
        node.input.append(f"{layer}.scales")
        node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    (folder / "graph.onnx").write_bytes(model.SerializeToString())
    head = {name: weights[name] for name in weights if name.startswith(("pooler", "classifier"))}
    save_file(head, folder / "head.safetensors")


_RERANKER = Lazy(MODEL, _Reranker)

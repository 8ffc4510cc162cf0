"""Runs the judge's graph on ONNX Runtime, building it on first use."""

import hashlib
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from threading import Semaphore

import numpy as np
from safetensors import safe_open

from stilltrue.adapters.judges.local import base
from stilltrue.adapters.judges.local.files import ADAPTER, BASE
from stilltrue.adapters.judges.local.wording import LABELS
from stilltrue.adapters.models import built_once, cores, open_session, open_tokenizer
from stilltrue.domain.errors import ModelError

_COMMON_WORDS = 50_000
_LONG = 192  # Memory grows with the square of the length, so few longer sequences run at once.
_WORDS = "deberta.embeddings.word_embeddings.weight"


class Classifier:
    """The tuned model. Each sequence runs alone on one thread, and the cores share a batch."""

    def __init__(self, *, signed: bool | None = None) -> None:
        folder = BASE.folder()
        self._weights = folder / "model.safetensors"
        self._tokenize = open_tokenizer(folder)
        self._runs, self._long_runs = Semaphore(cores()), Semaphore(2)
        self._rows = base.position_rows()
        graph = _graph(self._weights, signed_products_are_exact() if signed is None else signed)
        try:
            self._session = open_session(graph / "graph.onnx", threads=1)
        except Exception as error:
            raise ModelError(
                f"could not load the judge's graph: {error}\nDelete {graph} to have it built again."
            ) from error

    def tokens(self, premise: str, hypothesis: str) -> list[int] | None:
        """The whole of both texts, or None if they are longer than the model reads."""
        tokens = base.joined(self._tokenize(premise), self._tokenize(hypothesis))
        return tokens if len(tokens) <= base.MAX_TOKENS else None

    def knows(self, word: str) -> bool:
        """Whether the model met the word often. Its vocabulary is in order of frequency."""
        tokens = self._tokenize(re.split("['’]", word)[0])
        return len(tokens) == 1 and tokens[0] < _COMMON_WORDS

    def classify(self, sequences: Sequence[Sequence[int]]) -> list[dict[str, float]]:
        """The probability of each label, for each sequence of tokens."""
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._classify, sequences))

    def _classify(self, tokens: Sequence[int]) -> dict[str, float]:
        with safe_open(self._weights, "numpy") as stored:
            table = stored.get_slice(_WORDS)
            words = np.concatenate([table[token : token + 1] for token in tokens])
        rows = self._rows[base.MAX_TOKENS - len(tokens) : base.MAX_TOKENS + len(tokens) - 1]
        inputs = {"words": words.astype(np.float32), "rows": rows}
        with self._long_runs if len(tokens) > _LONG else nullcontext(), self._runs:
            probabilities = self._session.run(None, inputs)[0][0]
        if not np.isfinite(probabilities).all():
            raise ArithmeticError("the model's answer is not a number")
        return dict(zip(LABELS, probabilities.tolist(), strict=True))


def signed_products_are_exact() -> bool:
    """Whether this CPU can use signed weights, which are the faster kind.

    Without VNNI, x86 sums two unsigned-by-signed products in 16 bits, which saturate.
    """
    from onnx import TensorProto, helper, numpy_helper

    size = 64
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["product"])],
        "probe",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.full((size, size), 127, np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session = open_session(model.SerializeToString(), threads=1)
    product = session.run(None, {"a": np.full((size, size), 255, np.uint8)})[0]
    return bool((product == size * 255 * 127).all())


def _graph(weights: Path, signed: bool) -> Path:
    """The folder of the graph, named for all that it is built from."""
    made_of = f"{base.RECIPE} {BASE.revision} {weights.stat().st_size} {signed}"
    recipe = hashlib.sha256(made_of.encode() + ADAPTER.read_bytes())

    def build(folder: Path) -> None:
        from stilltrue.adapters.judges.local import graph

        print("Preparing the judge for this CPU, once.", file=sys.stderr)
        graph.build(graph.Weights(weights, ADAPTER), folder, signed=signed)

    return built_once(f"judge-{recipe.hexdigest()[:16]}", build)

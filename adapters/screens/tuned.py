"""The default screen: the sentence model, tuned so that a change lies near what it makes stale."""

import re
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from stilltrue.adapters.models import Lazy, built_once
from stilltrue.adapters.screens import reranker
from stilltrue.adapters.screens.embedding import GRAPH, MODEL, Embedder, EmbeddingScreen, embed_with
from stilltrue.adapters.screens.overviews import Overviews
from stilltrue.application.ports.screen import Topic

WEIGHTS = Path(__file__).with_name("tuned.safetensors")
FLOOR = 0.1
"""The cosine that a memory needs to be recalled for a request or a personal question.

It is below `FACTUAL_FLOOR`, since those may depend on a fact that they don't name.
"""
FACTUAL_FLOOR = 0.2
_FACTUAL = re.compile(
    r"\W*(?:wh(?:at|o|en|ere|y|ich)|how|explain|define)\b(?!.*\b(?:i|me|my|we|us|our|you|should)\b)",
    re.IGNORECASE | re.DOTALL,
)


class TunedScreen:
    """`EmbeddingScreen`, with the low-rank updates that training makes merged into its matrices."""

    @cached_property
    def name(self) -> str:
        """The base model and a hash of `WEIGHTS`, so that new weights make texts embed afresh."""
        updates = blake2b(WEIGHTS.read_bytes(), digest_size=4).hexdigest()
        return f"{EmbeddingScreen().name}+{updates}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text."""
        return embed_with(_EMBEDDER, texts)

    def floor(self, question: str, vector: Sequence[float]) -> float:
        """Return the cosine below which recall drops a memory that shares no word with `question`.

        A question with no subject, such as "What do you remember?", has no minimum.
        """
        if _OVERVIEWS.include(vector):
            return float("-inf")
        return FACTUAL_FLOOR if _FACTUAL.match(question) else FLOOR

    def needs(self, vector: Sequence[float]) -> Sequence[Topic]:
        """The topics of the user's life that a request depends on."""
        # Imported here, since commands that search nothing start faster without NumPy.
        from stilltrue.adapters.screens.topics import needed_by

        return needed_by(vector)

    def rerank(self, question: str, passages: Sequence[str]) -> Sequence[float] | None:
        """Return the log odds that each passage answers, or `None` if the reranker fails."""
        return reranker.rerank(question, passages)


def _load() -> Embedder:
    made_of = f"{TunedScreen().name} {(MODEL.folder() / GRAPH).stat().st_size}"
    name = f"screen-{blake2b(made_of.encode(), digest_size=8).hexdigest()}"
    return Embedder(built_once(name, _merge) / "graph.onnx")


def _merge(folder: Path) -> None:
    import onnx
    from onnx.numpy_helper import from_array, to_array
    from safetensors.numpy import load_file

    model = onnx.load_from_string((MODEL.folder() / GRAPH).read_bytes())
    updates = {name: value.astype("float32") for name, value in load_file(WEIGHTS).items()}
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = {node.name.strip("/").replace("/", "."): node for node in model.graph.node}
    for name in {name.rpartition(".")[0] for name in updates}:
        matrix = constants[nodes[f"{name}.MatMul"].input[1]]
        update = updates[f"{name}.up"] @ updates[f"{name}.down"]
        matrix.CopyFrom(from_array(to_array(matrix) + update.T, matrix.name))
    (folder / "graph.onnx").write_bytes(model.SerializeToString())


_EMBEDDER = Lazy(MODEL, _load)
_OVERVIEWS = Overviews(_EMBEDDER)

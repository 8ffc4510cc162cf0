"""Tells a question that names no subject, and so asks for whatever is stored."""

from collections.abc import Sequence
from functools import cached_property
from operator import mul

from stilltrue.adapters.models import Lazy
from stilltrue.adapters.screens.embedding import Embedder, embed_with

OVERVIEW = 0.5
"""A question with at least this cosine to one of `_OVERVIEWS` asks for whatever is stored."""
_OVERVIEWS = (
    "What do you know about me?",
    "What do you remember?",
    "Is there anything I should know?",
    "What have we talked about so far?",
    "What needs doing next?",
    "What has changed lately?",
    "What do I like?",
)


class Overviews:
    """Such questions as one model sees them. They are embedded once, when first needed."""

    def __init__(self, embedder: Lazy[Embedder]) -> None:
        self._embedder = embedder

    def include(self, vector: Sequence[float]) -> bool:
        """Whether the question with this vector is one."""
        return max(sum(map(mul, vector, each)) for each in self._vectors) >= OVERVIEW

    @cached_property
    def _vectors(self) -> Sequence[Sequence[float]]:
        return embed_with(self._embedder, _OVERVIEWS)

"""The port to the model that finds what to vote on."""

from collections.abc import Sequence
from typing import Protocol


class Screen(Protocol):
    """An embedding model, which ranks memories for judging and for recall.

    It may also have a method `floor(question, vector)`: if no memory scores that much against the
    question, `recall` serves none.
    """

    @property
    def name(self) -> str:
        """The model and its version. Vectors of different names are never compared."""

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text. Their cosine measures how related two texts are."""

"""The port to the screen: the embedding model that finds the memories close to a text."""

from collections.abc import Sequence
from typing import Protocol


class Topic(Protocol):
    """A part of a user's life that requests depend on, such as their diet."""

    @property
    def direction(self) -> Sequence[float]:
        """A vector that the user's facts on this topic are closer to than most memories are."""

    @property
    def most(self) -> int:
        """How many facts on this topic are worth serving."""

    def stated_by(self, vectors: Sequence[Sequence[float]]) -> float | None:
        """How surely a memory with these vectors is a fact on this topic, up to about 1.

        It is `None` if the memory is no such fact.
        """


class Screen(Protocol):
    """An embedding model, which ranks memories for judging and for recall.

    It may also have a method `floor(question, vector)`: `recall` then leaves out a memory whose
    cosine is lower and that shares no word with the question.

    It may have a method `rerank(question, passages)`, which gives the log odds that each passage
    answers, or `None` if it can't just now. `recall` adds that to the scores of the best.

    It may have a method `needs(vector)`, which gives the `Topic`s that the request with that vector
    depends on, the most needed first. `recall` then serves the user's facts on them too.
    """

    @property
    def name(self) -> str:
        """The model and its version. Vectors of different names are never compared."""

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text. Their cosine measures how related two texts are."""


def same_model(name: str, other: str) -> bool:
    """Whether two screens' names differ at most in their version, which follows an `@`."""
    return name.partition("@")[0] == other.partition("@")[0]

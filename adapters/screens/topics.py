"""The topics of a user's life that a request may depend on, as the default screen sees them.

Two small classifiers read the screen's vectors. One says which topics a request depends on. The
other says whether a statement is the user's own fact on a topic: "I live in Cork" is, and "My
sister lives in Cork" is not. `python -m training.needs` fits both.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from safetensors.numpy import load_file

Matrix = NDArray[np.float32]

HEADS = Path(__file__).with_name("topics.safetensors")
TOPICS = {"diet": 4, "health": 3, "home": 2, "household": 2, "work": 2}
"""The most facts that a recall serves on each topic, with the costliest topics to miss first."""
DEPENDS = 0.45
"""A request with at least this score on a topic depends on it, as a recipe does on "diet"."""
STATES = 0.55
"""A statement with at least this score on a topic counts as the user's own fact on it."""
SHARPNESS = 2.0
"""How fast `closeness` falls as a vector gets further from a prototype (a stored vector)."""


class Head(NamedTuple):
    """A classifier of vectors by topic.

    Each row of `prototypes` is a stored vector, and the same row of `votes` is its vote on each
    topic. The prototypes closest to a vector count the most.
    """

    prototypes: Matrix
    votes: Matrix

    def scores(self, vectors: Sequence[Sequence[float]]) -> Matrix:
        """For each unit vector, a score on each topic: about 1 for yes, and about 0 for no."""
        return closeness(np.asarray(vectors, np.float32), self.prototypes) @ self.votes


@frozen(eq=False)
class FittedTopic:
    """Implements the `Topic` port, with the classifier of statements for this one topic."""

    name: str
    most: int
    direction: Sequence[float]
    _statements: Head

    def stated_by(self, vectors: Sequence[Sequence[float]]) -> float | None:
        """The best score of a memory's vectors, if that makes it the user's fact on this topic."""
        best = float(self._statements.scores(vectors).max())
        return best if best >= STATES else None


def needed_by(request: Sequence[float]) -> list[FittedTopic]:
    """The topics that the request with this vector depends on, in the order of `TOPICS`."""
    requests, topics = _load()
    (scores,) = requests.scores([request])
    return [topic for topic, score in zip(topics, scores, strict=True) if score >= DEPENDS]


def closeness(vectors: Matrix, prototypes: Matrix) -> Matrix:
    """A radial basis kernel: 1 where a vector is a prototype, and less as their cosine falls."""
    # A matrix product would wake the BLAS threads, which cost more than so small a sum does.
    cosines = np.einsum("vd,pd->vp", vectors, prototypes)
    kernel: Matrix = np.exp(SHARPNESS * (cosines - 1))
    return kernel


@cache
def _load() -> tuple[Head, list[FittedTopic]]:
    arrays = {name: array.astype(np.float32) for name, array in load_file(HEADS).items()}
    prototypes, votes = arrays["statements.prototypes"], arrays["statements.votes"]
    topics = [
        FittedTopic(name, most, arrays["directions"][n].tolist(), Head(prototypes, votes[:, [n]]))
        for n, (name, most) in enumerate(TOPICS.items())
    ]
    return Head(arrays["requests.prototypes"], arrays["requests.votes"]), topics

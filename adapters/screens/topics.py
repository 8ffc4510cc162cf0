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
"""The most facts that are served on each topic. The topics that it harms most to miss are first."""
DEPENDS = 0.45
"""From this score, a request depends on a topic."""
STATES = 0.55
"""From this score, a statement is the user's own fact on a topic."""
SHARPNESS = 2.0
"""How fast a prototype's say falls as a vector gets further from it."""


class Head(NamedTuple):
    """A classifier. Each prototype votes on each topic, and the closer ones count for more."""

    prototypes: Matrix
    votes: Matrix

    def scores(self, vectors: Sequence[Sequence[float]]) -> Matrix:
        """For each unit vector, a score on each topic: about 1 for yes, and about 0 for no."""
        return closeness(np.asarray(vectors, np.float32), self.prototypes) @ self.votes


@frozen(eq=False)
class FittedTopic:
    """The port's `Topic`, by one column of the statements' head."""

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

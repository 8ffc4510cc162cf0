"""Okapi BM25: how well a text's terms match a question's."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

SATURATION = 1.2
"""BM25's k1: the larger, the more that a term counts for being repeated."""
LENGTH_SHARE = 0.75
"""BM25's b: how far a match in a long text counts for less."""
USUAL_LENGTH = 10
"""How many terms a typical memory has. It stands in for BM25's average document length."""


def inverse_frequency(holders: float, memories: int) -> float:
    """The weight of a term that so many of the memories have."""
    return math.log(1 + (max(memories - holders, 0) + 0.5) / (holders + 0.5))


def bm25(weights: Mapping[str, float], terms: Sequence[str]) -> float:
    """The score of a text with these terms, given the weight of each of the question's."""
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * len(terms) / USUAL_LENGTH)
    counts = Counter(term for term in terms if term in weights)
    return sum(weights[term] * n * (SATURATION + 1) / (n + damping) for term, n in counts.items())

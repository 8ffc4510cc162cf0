"""Constants and input layout of both DeBERTa models, shared by training and by `graph.py`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RECIPE = 3
"""Raise this when `graph.py` would build another graph from the same weights."""
HEAD_WIDTH = 64
MAX_TOKENS = 512
EPSILON = 1e-7
ATTENTION_SCALE = (3 * HEAD_WIDTH) ** -0.5


def joined(premise: Sequence[int], hypothesis: Sequence[int]) -> list[int]:
    """Join two texts' tokens into the model's input: [CLS] premise [SEP] hypothesis [SEP].

    A special token such as "[SEP]" in a user's text becomes the unknown token.
    """
    start, end, unknown = 1, 2, 3
    first, second = ([max(token, unknown) for token in text] for text in (premise, hypothesis))
    return [start, *first, end, *second, end]


def position_rows() -> NDArray[np.int64]:
    """The row of the position table for each distance from -511 to 511.

    Distances up to 128 have a row each, and longer ones share rows on a logarithmic scale.
    """
    distance = np.arange(1 - MAX_TOKENS, MAX_TOKENS)
    far = np.log(np.maximum(abs(distance), 128) / 128) / np.log((MAX_TOKENS - 1) / 128)
    bucket = np.where(
        abs(distance) <= 128, distance, np.sign(distance) * (np.ceil(far * 127) + 128)
    )
    return (bucket + 256).astype(np.int64)

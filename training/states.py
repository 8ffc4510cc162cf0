"""Batches of token sequences, and their states after a network's frozen layers."""

import random
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from training.network import Network

T = TypeVar("T")
Tokens = tuple[int, ...]


def batches(
    items: Sequence[T], length: Callable[[T], int], size: int, rng: random.Random
) -> list[list[T]]:
    """Shuffled batches of nearly equal length, so that little is spent on padding."""
    ordered = sorted(items, key=lambda item: length(item) * (1 + rng.random() * 0.08))
    groups = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return rng.sample(groups, len(groups))


def padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """One tensor of the rows, and the mask of their real tokens."""
    lengths = torch.tensor([len(row) for row in rows])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    return pad_sequence(list(rows), batch_first=True), mask


class States:
    """Computes each sequence's states once, and keeps them in a file."""

    def __init__(self, network: Network, path: Path) -> None:
        self._network = network
        self._file = sqlite3.connect(path)
        self._file.execute("PRAGMA synchronous = OFF")
        self._file.execute("CREATE TABLE IF NOT EXISTS states (tokens TEXT PRIMARY KEY, x BLOB)")

    def __call__(self, batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        found = {tokens: self._stored(tokens) for tokens in batch}
        if new := [tokens for tokens, state in found.items() if state is None]:
            states = self._network.lower(*padded([torch.tensor(tokens) for tokens in new]))
            with self._file:
                for tokens, state in zip(new, states, strict=True):
                    found[tokens] = state[: len(tokens)].half()
                    row = str(tokens), found[tokens].numpy().tobytes()
                    self._file.execute("INSERT INTO states VALUES (?, ?)", row)
        states, mask = padded([found[tokens] for tokens in batch])
        return states.float(), mask

    def _stored(self, tokens: Tokens) -> Tensor | None:
        row = self._file.execute("SELECT x FROM states WHERE tokens = ?", [str(tokens)]).fetchone()
        if row is None:
            return None
        return torch.from_numpy(np.frombuffer(row[0], np.float16).reshape(len(tokens), -1).copy())

"""Nearest vectors in memory, for SQLite, which has no vector index of its own."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from stilltrue.adapters.storage.search import check_width

EXACT = 8_000
"""Up to this many vectors are all compared exactly."""
SIEVE = 1_000
"""Past that, the signs of the components choose at least this many to compare exactly."""
PAGE = 10_000

Matrix = NDArray[np.float32]


def unpack(blobs: Sequence[bytes]) -> Matrix:
    """Read stored vectors, which are little-endian half floats."""
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


class Neighbours:
    """A copy of one namespace's vectors that only grows: callers drop the ones since deleted."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._size = 0
        self._seqs = np.empty(0, np.int64)
        self._vectors: Matrix = np.empty((0, 0), np.float32)
        self._signs = np.empty((0, 0), np.uint64)

    def nearest(
        self, read: Callable[[int, int], Sequence[tuple[int, bytes]]], probes: Matrix, count: int
    ) -> list[int]:
        """Take in what `read(after, limit)` has that is new, then search."""
        with self._lock:
            while rows := read(int(self._seqs[self._size - 1]) if self._size else 0, PAGE):
                check_width(len(rows[0][1]) // 2, probes)
                self._add([seq for seq, _ in rows], unpack([blob for _, blob in rows]))
            size = self._size
            seqs, vectors, signs = self._seqs[:size], self._vectors[:size], self._signs[:, :size]
        if not size:
            return []
        keep = max(SIEVE, 8 * count)
        if size > max(EXACT, 4 * keep):
            close = np.unique(
                np.concatenate([_sieve(signs, bits, keep) for bits in _signs(probes).T])
            )
            seqs, vectors = seqs[close], vectors[close]
        scores = np.einsum("nd,pd->pn", vectors, probes).max(axis=0)
        top = np.argpartition(-scores, count)[:count] if count < len(scores) else slice(None)
        return list(seqs[top].tolist())

    def _add(self, seqs: list[int], vectors: Matrix) -> None:
        start, end, signs = self._size, self._size + len(seqs), _signs(vectors)
        if end > len(self._seqs):
            room = end + end // 2
            old = self._seqs, self._vectors, self._signs
            self._seqs = np.empty(room, np.int64)
            self._vectors = np.empty((room, vectors.shape[1]), np.float32)
            self._signs = np.empty((len(signs), room), np.uint64)
            if start:
                self._seqs[:start], self._vectors[:start] = old[0][:start], old[1][:start]
                self._signs[:, :start] = old[2][:, :start]
        self._seqs[start:end], self._vectors[start:end] = seqs, vectors
        self._signs[:, start:end] = signs
        self._size = end


def _signs(vectors: Matrix) -> NDArray[np.uint64]:
    """One bit for each component, with one column for each vector."""
    padded = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64).T


def _sieve(signs: NDArray[np.uint64], probe: NDArray[np.uint64], keep: int) -> NDArray[np.intp]:
    distance = np.zeros(signs.shape[1], np.uint16)
    for row, word in zip(signs, probe, strict=True):
        distance += np.bitwise_count(row ^ word)
    return np.flatnonzero(distance <= np.partition(distance, keep)[keep])

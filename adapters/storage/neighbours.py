"""Nearest vectors in memory, for SQLite, which has no vector index of its own."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from stilltrue.adapters.storage.search import check_width

EXACT = 4_000
"""Up to this many vectors are all compared exactly."""
SIEVE = 1_000
"""Past that, the signs of the components choose at least this many to compare exactly."""
PAGE = 10_000

Matrix = NDArray[np.float32]
Halves = NDArray[np.int16]
"""Half floats as their bits, which have the same sign and are far quicker for NumPy to handle."""


def unpack(blobs: Sequence[bytes]) -> Matrix:
    """Read stored vectors, which are little-endian half floats."""
    return _halves(blobs).view("<f2").astype(np.float32)


class Neighbours:
    """A copy of one shelf of a namespace's vectors. It learns of deletions from its callers."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._size = 0
        self._seqs = np.empty(0, np.int64)
        self._vectors: Halves = np.empty((0, 0), np.int16)
        self._signs = np.empty((0, 0), np.uint64)
        self._dropped = np.empty((2, 0), np.int64)
        """The place of each deleted vector, and a position of the log by which it was."""

    def drop(self, seqs: Sequence[int], position: int) -> None:
        """Leave these out for whoever sees the log this far."""
        with self._lock:
            places = np.searchsorted(self._seqs[: self._size], seqs)
            self._dropped = np.hstack([self._dropped, [places, np.full_like(places, position)]])

    def nearest(
        self,
        read: Callable[[int, int], Sequence[tuple[int, bytes]]],
        probes: Matrix,
        count: int,
        position: int,
    ) -> list[int]:
        """Take in what `read(after, limit)` has that is new, then search."""
        with self._lock:
            while rows := read(int(self._seqs[self._size - 1]) if self._size else 0, PAGE):
                seqs_read, blobs = zip(*rows, strict=True)
                check_width(len(blobs[0]) // 2, probes)
                self._add(seqs_read, _halves(blobs))
            size = self._size
            seqs, vectors, signs = self._seqs[:size], self._vectors[:size], self._signs[:, :size]
            dropped = self._dropped[0, self._dropped[1] <= position]
        keep = max(SIEVE, 8 * count)
        if size > max(EXACT, 4 * keep):
            close = np.logical_or.reduce(
                [_sieve(signs, x, keep, dropped) for x in _signs(probes).T]
            )
        else:
            close = np.ones(size, bool)
        close[dropped] = False
        places = np.flatnonzero(close)
        if not len(places):
            return []
        seqs, vectors = seqs[places], vectors[places]
        pages = (vectors[start : start + PAGE] for start in range(0, len(vectors), PAGE))
        scores = np.concatenate([_cosines(page, probes) for page in pages])
        top = np.argpartition(-scores, count)[:count] if count < len(scores) else slice(None)
        return list(seqs[top].tolist())

    def _add(self, seqs: Sequence[int], vectors: Halves) -> None:
        start, end, signs = self._size, self._size + len(seqs), _signs(vectors)
        if end > len(self._seqs):
            room = 2 * end
            old = self._seqs, self._vectors, self._signs
            self._seqs = np.empty(room, np.int64)
            self._vectors = np.empty((room, vectors.shape[1]), np.int16)
            self._signs = np.empty((len(signs), room), np.uint64)
            if start:
                self._seqs[:start], self._vectors[:start] = old[0][:start], old[1][:start]
                self._signs[:, :start] = old[2][:, :start]
        self._seqs[start:end], self._vectors[start:end] = seqs, vectors
        self._signs[:, start:end] = signs
        self._size = end


def _halves(blobs: Sequence[bytes]) -> Halves:
    return np.frombuffer(b"".join(blobs), "<i2").reshape(len(blobs), -1)


def _cosines(vectors: Halves, probes: Matrix) -> Matrix:
    """A half's bits, moved to their places in a float, give its value divided by 2 ** 112."""
    bits = vectors.astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    best: Matrix = np.einsum("nd,pd->pn", bits.view(np.float32), probes * 2.0**112).max(axis=0)
    return best


def _signs(vectors: Matrix | Halves) -> NDArray[np.uint64]:
    """One bit for each component, with one column for each vector."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T


def _sieve(
    signs: NDArray[np.uint64], probe: NDArray[np.uint64], keep: int, dropped: NDArray[np.int64]
) -> NDArray[np.bool]:
    """Which vectors are among the `keep` that share the most signs with the probe."""
    distance = np.zeros(signs.shape[1], np.uint16)
    for row, word in zip(signs, probe, strict=True):
        distance += np.bitwise_count(row ^ word)
    distance[dropped] = 64 * len(signs) + 1
    return distance <= int(np.searchsorted(np.bincount(distance).cumsum(), keep))

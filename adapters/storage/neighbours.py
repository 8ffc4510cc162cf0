"""Nearest vectors in memory, for SQLite, which has no vector index of its own.

Close vectors agree in the signs of most of their components, and signs are cheap to compare. So a
large set is first sieved by signs, and only the vectors that pass are compared exactly.
"""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from stilltrue.adapters.storage.search import check_width

EXACT = 4_000
"""Up to this many vectors are all compared exactly."""
SIEVE = 1_000
"""With more than `EXACT` vectors, comparing signs picks at least this many to compare exactly."""
PAGE = 10_000
"""How many vectors are read, or widened to floats, at once."""

Matrix = NDArray[np.float32]
Halves = NDArray[np.int16]
"""Half floats as their bits, which have the same sign and are far quicker for NumPy to handle."""
Signs = NDArray[np.uint64]
"""One bit for each component, packed into words. Each vector is a column."""


def unpack(blobs: Sequence[bytes]) -> Matrix:
    """Read stored vectors, which are little-endian half floats."""
    return _halves(blobs).view("<f2").astype(np.float32)


class Neighbours:
    """An in-memory copy of one shelf: a group of a namespace's vectors that is searched together.

    They are in order of `seq`, their row id. It reads new vectors itself, but must be told of
    deleted ones with `drop`.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._size = 0
        """How many vectors there are. The next three arrays have spare room beyond that."""
        self._seqs = np.empty(0, np.int64)
        self._vectors: Halves = np.empty((0, 0), np.int16)
        self._signs: Signs = np.empty((0, 0), np.uint64)
        self._dropped = np.empty(0, np.int64)
        """The index of each deleted vector in those arrays."""
        self._dropped_by = np.empty(0, np.int64)
        """For each of `_dropped`, a position in the log by which that vector had been deleted."""

    def drop(self, seqs: Sequence[int], position: int) -> None:
        """Leave these vectors out of searches at this position in the log, and at later ones.

        A transaction that began earlier can still see them, so they stay in the copy.
        """
        with self._lock:
            indexes = np.searchsorted(self._seqs[: self._size], seqs)
            self._dropped = np.append(self._dropped, indexes)
            self._dropped_by = np.append(self._dropped_by, np.full_like(indexes, position))

    def nearest(
        self,
        read: Callable[[int, int], Sequence[tuple[int, bytes]]],
        probes: Matrix,
        count: int,
        position: int,
    ) -> list[int]:
        """The `seq` of the `count` vectors that are closest to any probe, in no order.

        First it takes in any new vectors. `read(after, limit)` gives those that follow a `seq`.
        """
        with self._lock:
            while rows := read(self._last_seq(), PAGE):
                new_seqs, blobs = zip(*rows, strict=True)
                check_width(len(blobs[0]) // 2, probes)
                self._add(new_seqs, _halves(blobs))
            seqs = self._seqs[: self._size]
            vectors = self._vectors[: self._size]
            signs = self._signs[:, : self._size]
            dropped = self._dropped[self._dropped_by <= position]
        candidates = _candidates(signs, probes, count, dropped)
        if len(candidates) > count:
            pages = np.split(candidates, range(PAGE, len(candidates), PAGE))
            scores = np.concatenate([_best_cosines(vectors[page], probes) for page in pages])
            candidates = candidates[np.argpartition(-scores, count)[:count]]
        return list(seqs[candidates].tolist())

    def _last_seq(self) -> int:
        return int(self._seqs[self._size - 1]) if self._size else 0

    def _add(self, seqs: Sequence[int], vectors: Halves) -> None:
        signs = _signs(vectors)
        start, end = self._size, self._size + len(seqs)
        if end > len(self._seqs):
            self._make_room(2 * end, width=vectors.shape[1], words=len(signs))
        self._seqs[start:end] = seqs
        self._vectors[start:end] = vectors
        self._signs[:, start:end] = signs
        self._size = end

    def _make_room(self, capacity: int, *, width: int, words: int) -> None:
        """Move to larger arrays. Searches that are under way go on with the old ones."""
        seqs = np.empty(capacity, np.int64)
        vectors = np.empty((capacity, width), np.int16)
        signs = np.empty((words, capacity), np.uint64)
        if size := self._size:
            seqs[:size] = self._seqs[:size]
            vectors[:size] = self._vectors[:size]
            signs[:, :size] = self._signs[:, :size]
        self._seqs, self._vectors, self._signs = seqs, vectors, signs


def _candidates(
    signs: Signs, probes: Matrix, count: int, dropped: NDArray[np.int64]
) -> NDArray[np.intp]:
    """The indexes of the vectors to compare exactly, in order to find the closest `count`."""
    size = signs.shape[1]
    keep = max(SIEVE, 8 * count)
    if size > max(EXACT, 4 * keep):
        chosen = np.zeros(size, bool)
        for probe in _signs(probes).T:
            chosen |= _sieve(signs, probe, keep, dropped)
    else:
        chosen = np.ones(size, bool)
    chosen[dropped] = False
    return np.flatnonzero(chosen)


def _halves(blobs: Sequence[bytes]) -> Halves:
    return np.frombuffer(b"".join(blobs), "<i2").reshape(len(blobs), -1)


def _best_cosines(vectors: Halves, probes: Matrix) -> Matrix:
    """Each vector's cosine with the probe that is closest to it.

    NumPy is slow to widen half floats, so their bits are moved to their places in a 32-bit float.
    The two formats bias the exponent differently, which leaves each value 2 ** 112 times too small.
    The probes are scaled up to make that good.
    """
    bits = vectors.astype(np.int32)
    bits <<= 13  # A float's fraction has 13 more bits than a half's.
    bits &= ~0x70000000  # Widening copied the sign into the top three bits of the exponent.
    best: Matrix = np.einsum("nd,pd->pn", bits.view(np.float32), probes * 2.0**112).max(axis=0)
    return best


def _signs(vectors: Matrix | Halves) -> Signs:
    packed = np.packbits(vectors > 0, axis=1)
    bytes_to_fill_a_word = -packed.shape[1] % 8
    return np.pad(packed, ((0, 0), (0, bytes_to_fill_a_word))).view(np.uint64).T


def _sieve(signs: Signs, probe: Signs, keep: int, dropped: NDArray[np.int64]) -> NDArray[np.bool]:
    """Which vectors are among the `keep` that share the most signs with the probe. Ties pass."""
    distance = np.zeros(signs.shape[1], np.uint16)
    for row, word in zip(signs, probe, strict=True):
        distance += np.bitwise_count(row ^ word)
    distance[dropped] = 64 * len(signs) + 1  # Further than any vector can be.
    vectors_within = np.bincount(distance).cumsum()
    return distance <= int(np.searchsorted(vectors_within, keep))

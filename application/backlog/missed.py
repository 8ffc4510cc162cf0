"""Which observations a memory has missed: those whose shortlist has it, or would have had it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.other_names import probes_by_any_name
from stilltrue.application.pipeline.shortlist import (
    PATIENCE,
    above_floor,
    count_live,
    owed,
    rank_among_others,
    ranking,
)
from stilltrue.application.ports.reader import SHORTLIST, Candidate
from stilltrue.application.ports.storage import Hit, Query
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.values import DAY

LOOKBACK = 32
"""How many observations' passages are fetched at first, nearest to a memory that came late."""
SLACK = 4
"""How many places deeper an observation's shortlist is searched, when it is made again later.

The successors that the observation itself created may since have taken that many places.
"""


class Missed(NamedTuple):
    """An observation that a memory has yet to be read against: its topics, and which passages."""

    observation: ObservationState
    topics: list[Candidate]
    ranks: dict[int, int]
    """By a passage's number, the memory's place among those close to it."""

    @property
    def pairs(self) -> int:
        """How many memory-passage pairs it takes to read this, which is what a budget counts."""
        return len(self.topics) * len(self.ranks)


def missed_by(context: Context, memory_id: str, later: Query, most: int) -> Iterator[Missed]:
    """Those of the `later` observations that a memory has yet to be read against, oldest first.

    Each is looked at only when the caller has dealt with the one before, which may have retired the
    memory. The search for its passages stops after `most` and one, which is over the budget.
    """
    with context.reading() as work:
        (row,) = work.stored.rows(Query(prefix=memory_id))
        if row.until:  # An observation with only a date may be from any time of the last day.
            later = evolve(later, through=min(row.until + DAY, later.through or row.until + DAY))
        if not work.stored.count(later, 1):
            return
        exhaustive = [row.id for row in work.stored.rows(evolve(later, exhaustive=True))]
    search = _Search(context, memory_id)
    near: dict[str, list[int]] = defaultdict(list)
    for hit in search.closest_passages(later):
        near[hit.id].append(hit.part)
    with context.reading() as work:
        ids = {*near, *exhaustive}
        work.load(ids)
        oldest_first = sorted(ids, key=lambda id: work.observation(id).origin.moment)
    for id in oldest_first:
        with context.reading() as work:
            observation = work.observation(id)
            topics = owed(work, observation, [memory_id])
        if not topics:
            continue
        if observation.origin.exhaustive:
            numbers = list(range(len(search.probes_of(id))))
        else:
            shortlisting = (number for number in near[id] if search.shortlists(id, number))
            numbers = list(islice(shortlisting, min(most + 1, len(near[id]))))
        if numbers:
            ranks = {n: rank_among_others(observation, search.rank(id, n)) for n in numbers}
            yield Missed(observation, topics, ranks)


class _Search:
    """Searches from one memory to the passages of observations, and from those back to it."""

    def __init__(self, context: Context, memory_id: str) -> None:
        self._context, self._memory_id = context, memory_id
        self.probes_of = lru_cache(maxsize=PATIENCE)(partial(probes_by_any_name, context))
        self.rank = cache(self._rank)
        self._depth_of = cache(self._shortlist_depth)

    def closest_passages(self, later: Query) -> list[Hit]:
        """The passages of the `later` observations that are closest to the memory.

        The search goes deeper for as long as the furthest ones would still shortlist the memory.
        """
        probe, depth = probes_by_any_name(self._context, self._memory_id)[0], LOOKBACK
        while True:
            with self._context.reading() as work:
                hits = above_floor(work.stored.search(probe, later, depth))
            if len(hits) < depth:
                return hits
            if not any(self.shortlists(hit.id, hit.part) for hit in hits[-PATIENCE:]):
                return hits
            depth *= 4

    def shortlists(self, id: str, number: int) -> bool:
        """Whether the memory is on the shortlist of this passage of an observation."""
        _, depth = self._depth_of(id)
        return depth is None or self.rank(id, number) is not None

    def _rank(self, id: str, number: int) -> int | None:
        """The memory's place on the shortlist of this passage of an observation, if it has one."""
        observation, depth = self._depth_of(id)
        probes = self.probes_of(id)
        if number >= len(probes):  # An erasure has shortened the text since it was searched.
            return None
        with self._context.reading() as work:
            hits = ranking(work, observation, probes[number], depth or SHORTLIST)
        return next((rank for rank, hit in hits if hit.id == self._memory_id), None)

    def _shortlist_depth(self, id: str) -> tuple[ObservationState, int | None]:
        """How far an observation's shortlist goes. `None` if it has room for every memory."""
        with self._context.reading() as work:
            observation = work.observation(id)
            depth = max(observation.reach, SHORTLIST) + SLACK
            if work.memory(self._memory_id).minor:  # Remarks have less room, and a floor.
                return observation, depth
            return observation, depth if count_live(work, observation, depth + 1) > depth else None

"""Which memories are worth reading an observation against. Nothing here calls the reader."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import SHORTLIST, Candidate
from stilltrue.application.ports.storage import Hit, Kind, Probe, Query
from stilltrue.application.queries.view import ended_text, forgotten
from stilltrue.application.queries.withdrawn import context_to_read
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import dispose
from stilltrue.domain.rules.effects import open_topics
from stilltrue.domain.sayings import latest
from stilltrue.domain.values import TICK

PATIENCE = 8
"""How many more memories are offered to the reader, down a ranking, after a stale one.

One change often makes many memories stale. So each stale one also adds one to this number.
"""
FLOOR = 0.05
"""The search score below which a memory isn't offered to the reader, however few there are."""
FACTS_TO_A_REMARK = 3
"""A shortlist has room for one minor remark for every so many other memories.

Such remarks, which replace and dispute nothing, are ranked apart so that they crowd out no fact.
"""
REMARK_FLOOR = 0.3
"""The search score that a minor remark needs to be shortlisted. Few of the many go stale."""
PAGE = 256


class Shortlist:
    """The candidates for one observation, found in the index as the reader asks for them.

    `search` gives the observation's passages and their probes, and is called only when needed.
    """

    def __init__(
        self,
        context: Context,
        observation: ObservationState,
        search: Callable[[], tuple[Sequence[Passage], Sequence[Probe]]],
    ) -> None:
        self._context, self._observation, self._search = context, observation, cache(search)
        self.offered: list[Candidate] = []
        self.reach = 0
        """The greatest depth searched in any passage's ranking. It is 0 until the reader asks."""
        self._floor = True
        self._ranks: dict[int, dict[str, int]] = defaultdict(dict)
        """For each passage's number, the place of each memory that has been seen in its ranking."""
        self._closeness: dict[str, float] = defaultdict(float)
        self._stale_count = Counter[int]()
        self._depths_due: dict[int, int] = {}
        """How far each passage's ranking has yet to be followed, because of stale memories."""
        self._topics: dict[str, list[Candidate]] = {}
        compared = {pair.key for pair in observation.compared}
        self._stale_before = Counter(
            (x.memory_id, x.passage)
            for x in observation.kept_votes
            if (x.memory_id, x.topic) in compared and dispose(x.votes, context.policy).stale
        )

    def closest(self, count: int = SHORTLIST, *, floor: bool = True) -> list[Candidate]:
        """The `count` memories closest to each passage, or all for an `exhaustive` observation."""
        first_time, depth = not self.reach, count + own_place(self._observation)
        self.reach, self._floor = max(self.reach, depth), floor
        if self._observation.origin.exhaustive:
            return self._everything() if first_time else []
        found = self._down_to({passage.number: depth for passage in self._search()[0]})
        return found or self.beyond(())

    def beyond(self, stale: Iterable[tuple[Candidate, Passage]]) -> list[Candidate]:
        """Go on down a passage's ranking for as long as stale memories keep turning up."""
        places = [(passage.number, memory.memory_id) for memory, passage in stale]
        for number, id in sorted(places, key=lambda each: self._ranks[each[0]].get(each[1], 0)):
            self._go_past(number, id)
        found: list[Candidate] = []
        while self._depths_due and not found:
            depths, self._depths_due = self._depths_due, {}
            found = self._down_to(depths)
        return found

    def _go_past(self, number: int, id: str) -> None:
        if id in (ranks := self._ranks[number]):
            self._stale_count[number] += 1
            depth = ranks[id] + PATIENCE + self._stale_count[number]
            if depth > max(*ranks.values(), self._depths_due.get(number, 0)):
                self._depths_due[number], self.reach = depth, max(self.reach, depth)

    def _down_to(self, depths: Mapping[int, int]) -> list[Candidate]:
        """The candidates that are new in each passage's ranking, down to its depth."""
        (passages, probes), near = self._search(), defaultdict[str, list[Passage]](list)
        with self._context.reading() as work:
            for number, depth in depths.items():
                for id in self._new_in_ranking(work, number, probes[number], depth):
                    near[id].append(passages[number])
            unknown = [id for id in near if id not in self._topics]
            self._topics |= {id: [] for id in unknown}
            for candidate in owed(work, self._observation, unknown):
                self._topics[candidate.memory_id].append(candidate)
        closest_first = sorted(near, key=lambda id: (-self._closeness[id], id))
        found = [
            self._beside(candidate, near[id])
            for id in closest_first
            for candidate in self._topics[id]
        ]
        self.offered += found
        return found

    def _beside(self, candidate: Candidate, passages: Sequence[Passage]) -> Candidate:
        """The candidate, with these passages and its rank for each."""
        id, seen = candidate.memory_id, self._observation
        ranks = {x.number: rank_among_others(seen, self._ranks[x.number].get(id)) for x in passages}
        return evolve(candidate, passages=tuple(passages), ranks=ranks)

    def _new_in_ranking(self, work: UnitOfWork, number: int, probe: Probe, depth: int) -> list[str]:
        hits = ranking(work, self._observation, probe, depth, floor=self._floor)
        ranks = self._ranks[number]
        new = [hit.id for _, hit in hits if hit.id not in ranks]
        for rank, hit in hits:
            ranks[hit.id], self._closeness[hit.id] = rank, max(hit.score, self._closeness[hit.id])
        for id in new:
            # A memory that an earlier call found stale is offered no more, but still leads further.
            for _ in range(self._stale_before[id, number]):
                self._go_past(number, id)
        return new

    def _everything(self) -> list[Candidate]:
        passages, probes = self._search()
        with self._context.reading() as work:
            for passage in passages:
                self._new_in_ranking(work, passage.number, probes[passage.number], SHORTLIST)
            ids = [row.id for row in work.stored.rows(live_then(self._observation))]
        for start in range(0, len(ids), PAGE):
            with self._context.reading() as work:
                page = owed(work, self._observation, ids[start : start + PAGE])
            self.offered += (self._beside(candidate, passages) for candidate in page)
        return list(self.offered)


class Only:
    """Candidates that were chosen already, with no ranking behind them."""

    def __init__(self, chosen: Sequence[Candidate] = ()) -> None:
        self._chosen = chosen
        self.offered: Sequence[Candidate] = ()

    def closest(self, count: int = SHORTLIST, *, floor: bool = True) -> list[Candidate]:
        """All the chosen candidates on the first call, and none after that."""
        new, self.offered = [] if self.offered else list(self._chosen), self._chosen
        return new

    def beyond(self, stale: Iterable[tuple[Candidate, Passage]]) -> list[Candidate]:
        """Nothing, since there is no ranking to go further down."""
        return []


def live_then(observation: ObservationState) -> Query:
    """The query for the memories that were live when an observation was said.

    If it is a slot's value, memories in slots are left out: only their own slot changes those.
    """
    origin = observation.origin
    live = Query(kind=Kind.MEMORY, live_at=origin.at, live_until=latest(origin), readable=True)
    return evolve(live, unslotted=origin.slot is not None)


def count_live(work: UnitOfWork, observation: ObservationState, most: int | None = None) -> int:
    """How many memories were live for an observation, counting no further than `most`.

    The store keeps a count of those that never end, so only the others have to be walked.
    """
    live, count = live_then(observation), work.stored.count
    ending = sum(count(evolve(live, ends=True, replaced=each), most) for each in (False, True))
    if most is not None:
        return min(ending + count(evolve(live, ends=False), most), most)
    newer = evolve(live, ends=False, live_at=None, since=latest(observation.origin) + TICK)
    return ending + work.stored.count_endless(unslotted=live.unslotted) - count(newer)


def own_place(observation: ObservationState) -> int:
    """1 if the observation is a memory's own words, so that a search finds that memory too; or 0.

    Callers use it to leave that memory out of a count, or to search one place deeper.
    """
    return int(bool(observation.origin.memory_id and not observation.origin.slot))


def rank_among_others(observation: ObservationState, rank: int | None) -> int:
    """A memory's rank, not counting the observation's own memory. `None` is off the shortlist."""
    return SHORTLIST + 1 if rank is None else max(rank - own_place(observation), 1)


def said_since(since: datetime) -> Query:
    """The observations that could bear on a memory from this time on."""
    return Query(kind=Kind.OBSERVATION, since=since, readable=True)


def owed(work: UnitOfWork, observation: ObservationState, ids: Sequence[str]) -> list[Candidate]:
    """The candidates that an observation has yet to be read against, among these memories.

    There is one for each topic of a memory that was live then, and has not been compared with it.
    """
    origin = observation.origin
    if not (observation.usable and ids):
        return []
    if not origin.continued:  # Its own memory is then no candidate, and need not be loaded.
        ids = [id for id in ids if id != origin.memory_id]
    work.load(ids)
    memories = [work.memory(id, origin.at) for id in ids]
    compared = {pair.key for pair in observation.compared}
    return [
        as_candidate(work, memory, topic, own=memory.id == origin.memory_id)
        for memory in memories
        if not (memory.origin.slot and origin.slot)
        for topic in sorted(open_topics(memory, observation), key=str)
        if (memory.id, topic) not in compared
    ]


def as_candidate(
    work: UnitOfWork, memory: MemoryState, topic: str | None = None, own: bool = False
) -> Candidate:
    """One topic of a memory, as a reader is given it."""
    return Candidate(
        memory_id=memory.id,
        topic=topic,
        text=work.text(memory.id),
        context=context_to_read(work, memory.id, memory.origin.observation_id) or None,
        replaced=(topic and not forgotten(work, topic) and ended_text(work, topic)) or None,
        at=memory.at,
        dates=memory.origin.dates,
        kind=work.text(memory.id, "kind"),
        epistemic=memory.origin.epistemic,
        source=work.text(memory.id, "source", memory.first.number),
        speaker=work.text(memory.id, "speaker") or None,
        organisation=work.text(memory.id, "organisation") or None,
        own=own,
    )


def ranking(
    work: UnitOfWork, seen: ObservationState, probe: Probe, depth: int, *, floor: bool = True
) -> list[tuple[int, Hit]]:
    """The memories closest to one passage of an observation, of those that were live then.

    Each comes with its rank, which is the least `depth` at which it would have been found.
    """
    live = live_then(seen)
    facts = work.stored.search(probe, evolve(live, minor=False), depth)
    found = list(enumerate(above_floor(facts) if floor else facts, 1))
    if work.stored.count(Query(minor=True), 1):
        remarks = work.stored.search(probe, evolve(live, minor=True), depth // FACTS_TO_A_REMARK)
        close = (hit for hit in remarks if hit.score >= REMARK_FLOOR)
        found += [(number * FACTS_TO_A_REMARK, hit) for number, hit in enumerate(close, 1)]
    return found


def above_floor(hits: list[Hit]) -> list[Hit]:
    """The hits that score at least `FLOOR`, and so are worth the reader's time."""
    return [hit for hit in hits if hit.score >= FLOOR]

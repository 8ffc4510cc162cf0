"""Which memories are worth reading an observation against. Nothing here calls the reader."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import stored_probes
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import SHORTLIST, Candidate
from stilltrue.application.ports.storage import Hit, Kind, Probe, Query
from stilltrue.application.queries.view import ended_text
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import dispose
from stilltrue.domain.rules.effects import open_topics
from stilltrue.domain.sayings import latest
from stilltrue.domain.values import DAY, TICK

PATIENCE = 8
"""How far past the last stale memory the candidates go on; each stale one adds another."""
FLOOR = 0.05
"""The score below which a pair is not worth a reader's time, however few memories there are."""
LOOKBACK = 32
"""How many of a late memory's closest passages are looked at first."""
SLACK = 4
"""The places in a ranking that an observation's own successors may have taken since its check."""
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
        """How far down a ranking it has gone. It is 0 until the reader has asked."""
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

    def closest(self, count: int = SHORTLIST) -> list[Candidate]:
        """The `count` closest to each passage. An exhaustive observation gets them all."""
        first_time, depth = not self.reach, count + own_place(self._observation)
        self.reach = max(self.reach, depth)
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
            if depth > max(len(ranks), self._depths_due.get(number, 0)):
                self._depths_due[number], self.reach = depth, max(self.reach, depth)

    def _down_to(self, depths: Mapping[int, int]) -> list[Candidate]:
        """The candidates that are new in each passage's ranking, down to its depth."""
        (passages, probes), near = self._search(), defaultdict[str, list[Passage]](list)
        with self._context.reading(recent=True) as work:
            for number, depth in depths.items():
                for id in self._new_in_ranking(work, number, probes[number], depth):
                    near[id].append(passages[number])
            unknown = [id for id in near if id not in self._topics]
            self._topics |= {id: [] for id in unknown}
            for candidate in owed(work, self._observation, unknown):
                self._topics[candidate.memory_id].append(candidate)
        closest_first = sorted(near, key=lambda id: (-self._closeness[id], id))
        found = [
            evolve(candidate, passages=tuple(near[id]))
            for id in closest_first
            for candidate in self._topics[id]
        ]
        self.offered += found
        return found

    def _new_in_ranking(self, work: UnitOfWork, number: int, probe: Probe, depth: int) -> list[str]:
        hits, ranks = _ranking(work, self._observation, probe, depth), self._ranks[number]
        new = [hit.id for hit in hits if hit.id not in ranks]
        for rank, hit in enumerate(hits, 1):
            ranks[hit.id], self._closeness[hit.id] = rank, max(hit.score, self._closeness[hit.id])
        for id in new:
            # A memory that an earlier call found stale is offered no more, but still leads further.
            for _ in range(self._stale_before[id, number]):
                self._go_past(number, id)
        return new

    def _everything(self) -> list[Candidate]:
        passages = tuple(self._search()[0])
        with self._context.reading(recent=True) as work:
            ids = [row.id for row in work.stored.rows(live_then(self._observation))]
        for start in range(0, len(ids), PAGE):
            with self._context.reading(recent=True) as work:
                page = owed(work, self._observation, ids[start : start + PAGE])
            self.offered += (evolve(candidate, passages=passages) for candidate in page)
        return list(self.offered)


class Only:
    """Candidates that were chosen already, with no ranking behind them."""

    def __init__(self, chosen: Sequence[Candidate] = ()) -> None:
        self._chosen = chosen
        self.offered: Sequence[Candidate] = ()

    def closest(self, count: int = SHORTLIST) -> list[Candidate]:
        """All of them, the first time."""
        new, self.offered = [] if self.offered else list(self._chosen), self._chosen
        return new

    def beyond(self, stale: Iterable[tuple[Candidate, Passage]]) -> list[Candidate]:
        """There are no more."""
        return []


class Debt(NamedTuple):
    """An observation that a memory has yet to be read against: its topics, and which passages."""

    observation: ObservationState
    topics: list[Candidate]
    passage_numbers: list[int]

    @property
    def pairs(self) -> int:
        """What it takes of a budget."""
        return len(self.topics) * len(self.passage_numbers)


def debts(context: Context, memory_id: str, later: Query, most: int) -> Iterator[Debt]:
    """Of the `later` observations, those whose shortlist has this memory or would have had it.

    They come oldest first, and each is looked at only when the one before has been dealt with. One
    with more than `most` pairs may lack some.
    """
    probes_of = lru_cache(maxsize=PATIENCE)(partial(stored_probes, context))

    @cache
    def cut_off(id: str) -> tuple[ObservationState, int | None]:
        with context.reading(recent=True) as work:
            observation = work.observation(id)
            depth = max(observation.reach, SHORTLIST) + SLACK
            return observation, depth if count_live(work, observation, depth + 1) > depth else None

    @cache
    def shortlisted(id: str, part: int) -> bool:
        observation, depth = cut_off(id)
        if depth is None or part >= len(probes := probes_of(id)):
            return depth is None
        with context.reading(recent=True) as work:
            return any(x.id == memory_id for x in _ranking(work, observation, probes[part], depth))

    with context.reading(recent=True) as work:
        (row,) = work.stored.rows(Query(prefix=memory_id))
        if row.until:
            later = evolve(later, through=min(row.until + DAY, later.through or row.until + DAY))
        if not work.stored.count(later, 1):
            return
        exhaustive = [row.id for row in work.stored.rows(evolve(later, exhaustive=True))]
    probe, depth = stored_probes(context, memory_id)[0], LOOKBACK
    while True:
        with context.reading(recent=True) as work:
            hits = _above_floor(work.stored.search(probe, later, depth))
        if len(hits) < depth or not any(shortlisted(h.id, h.part) for h in hits[-PATIENCE:]):
            break
        depth *= 4
    parts: dict[str, list[int]] = defaultdict(list)
    for hit in hits:
        parts[hit.id].append(hit.part)
    with context.reading(recent=True) as work:
        work.load([*parts, *exhaustive])
        oldest_first = sorted(
            {*parts, *exhaustive}, key=lambda x: work.observation(x).origin.moment
        )
    for id in oldest_first:
        with context.reading(recent=True) as work:
            observation = work.observation(id)
            topics = owed(work, observation, [memory_id])
        if not topics:
            continue
        if observation.origin.exhaustive:
            chosen = list(range(len(probes_of(id))))
        else:
            chosen = list(
                islice(
                    (part for part in parts[id] if shortlisted(id, part)), min(most + 1, len(hits))
                )
            )
        if chosen:
            yield Debt(observation, topics, chosen)


def live_then(observation: ObservationState) -> Query:
    """The memories that an observation could bear on. One slot has no say in another."""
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
    """1 if the observation is a memory's saying, and that memory is in its own ranking."""
    return int(bool(observation.origin.memory_id and not observation.origin.slot))


def said_since(since: datetime) -> Query:
    """The observations that could bear on a memory from this time on."""
    return Query(kind=Kind.OBSERVATION, since=since, readable=True)


def owed(work: UnitOfWork, observation: ObservationState, ids: Sequence[str]) -> list[Candidate]:
    """The topics of these memories that were open at the observation, and are not yet compared."""
    origin = observation.origin
    if not (observation.usable and ids):
        return []
    if not origin.continued:  # Its own memory is then no candidate, and need not be loaded.
        ids = [id for id in ids if id != origin.memory_id]
    work.reach(origin.at)
    work.load(ids)
    compared = {pair.key for pair in observation.compared}
    return [
        _candidate(work, memory, topic, own=memory.id == origin.memory_id)
        for memory in map(work.memory, ids)
        if not (memory.origin.slot and origin.slot)
        for topic in sorted(open_topics(memory, observation), key=str)
        if (memory.id, topic) not in compared
    ]


def _candidate(work: UnitOfWork, memory: MemoryState, topic: str | None, own: bool) -> Candidate:
    return Candidate(
        memory_id=memory.id,
        topic=topic,
        text=work.text(memory.id),
        context=work.text(memory.id, "context") or None,
        replaced=(topic and ended_text(work, topic)) or None,
        at=memory.at,
        dates=memory.origin.dates,
        kind=work.text(memory.id, "kind"),
        epistemic=memory.origin.epistemic,
        source=work.text(memory.id, "source", memory.first.number),
        speaker=work.text(memory.id, "speaker") or None,
        organisation=work.text(memory.id, "organisation") or None,
        own=own,
    )


def _ranking(work: UnitOfWork, seen: ObservationState, probe: Probe, depth: int) -> list[Hit]:
    return _above_floor(work.stored.search(probe, live_then(seen), depth))


def _above_floor(hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= FLOOR]

"""Step 1: which pairs are worth a judge's time. Nothing here asks the judge or writes an event."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from attrs import evolve

from stilltrue.adapters.readers.local.findings import Subject
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import stored_probes
from stilltrue.application.ports.storage import Hit, Kind, Probe, Query
from stilltrue.application.queries.view import ended_text
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Disposition, dispose
from stilltrue.domain.rules.effects import open_topics
from stilltrue.domain.rules.validity import partners
from stilltrue.domain.sayings import latest
from stilltrue.domain.values import DAY, TICK

SHORTLIST = 12
"""How many of the closest memories each passage is judged against, when none proves stale."""
PATIENCE = 8
"""How far past the last stale memory the judging goes on; each stale one adds another."""
FLOOR = 0.05
"""The score below which a pair is not worth a judge's time, however few memories there are."""
LOOKBACK = 32
"""How many of a late memory's closest passages are looked at first."""
SLACK = 4
"""The places in a ranking that an observation's own successors may have taken since its check."""
PAGE = 256


class Question(NamedTuple):
    """One topic of one memory, against the passage with this number."""

    subject: Subject
    part: int

    @property
    def key(self) -> tuple[str, str | None, int]:
        """What is asked only once of an observation."""
        return self.subject.id, self.subject.topic, self.part


class Shortlist:
    """The memories for one observation, in rounds: each goes as far as the last gives reason to."""

    def __init__(
        self, context: Context, observation: ObservationState, probes: Sequence[Probe]
    ) -> None:
        self._context, self._observation, self._probes = context, observation, probes
        self.reach = SHORTLIST + own_place(observation)
        self._depths = dict.fromkeys(range(len(probes)), self.reach)
        self._ranks: dict[int, dict[str, int]] = defaultdict(dict)
        self._stale: dict[int, int] = defaultdict(int)
        self._closeness: dict[str, float] = defaultdict(float)
        self._subjects: dict[str, list[Subject]] = {}
        asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
        self._found_before = Counter(
            (x.memory_id, x.part)
            for x in observation.polled
            if (x.memory_id, x.topic) in asked and dispose(x.votes, context.policy).stale
        )
        with context.reading(recent=True) as work:
            self.live = count_live(work, observation)

    def __iter__(self) -> Iterator[list[Question]]:
        if self._observation.origin.exhaustive:
            yield from self._everything()
            return
        while depths := self._depths:
            self._depths = {}
            with self._context.reading(recent=True) as work:
                questions = [q for part, n in depths.items() for q in self._closest(work, part, n)]
            yield sorted(questions, key=lambda x: (-self._closeness[x.subject.id], x.subject.id))

    def deepen(self, questions: Sequence[Question], answers: Sequence[Disposition | None]) -> None:
        """Go on down a passage's ranking for as long as stale memories keep turning up."""
        found = zip(questions, answers, strict=True)
        stale = [(part, x.id) for (x, part), answer in found if answer and answer.stale]
        for part, id in sorted(stale, key=lambda each: self._ranks[each[0]].get(each[1], 0)):
            self._go_past(part, id)

    def _go_past(self, part: int, id: str) -> None:
        if ranks := self._ranks[part]:
            self._stale[part] += 1
            depth = ranks[id] + PATIENCE + self._stale[part]
            if depth > max(len(ranks), self._depths.get(part, 0)):
                self._depths[part], self.reach = depth, max(self.reach, depth)

    def _closest(self, work: UnitOfWork, part: int, depth: int) -> list[Question]:
        """A memory that an earlier call found stale is asked no more, but still leads further."""
        hits, seen = _ranking(work, self._observation, self._probes[part], depth), self._ranks[part]
        fresh = [hit.id for hit in hits if hit.id not in seen]
        for rank, (id, _, score) in enumerate(hits, 1):
            seen[id], self._closeness[id] = rank, max(score, self._closeness[id])
        unknown = [id for id in fresh if id not in self._subjects]
        self._subjects |= {id: [] for id in unknown}
        for subject in owed(work, self._observation, unknown):
            self._subjects[subject.id].append(subject)
        for id in fresh:
            for _ in range(self._found_before[id, part]):
                self._go_past(part, id)
        return [Question(subject, part) for id in fresh for subject in self._subjects[id]]

    def _everything(self) -> Iterator[list[Question]]:
        with self._context.reading(recent=True) as work:
            ids = [row.id for row in work.reader.rows(live_then(self._observation))]
        for start in range(0, len(ids), PAGE):
            with self._context.reading(recent=True) as work:
                subjects = owed(work, self._observation, ids[start : start + PAGE])
            yield [Question(each, part) for each in subjects for part in range(len(self._probes))]


class Debt(NamedTuple):
    """An observation that a memory has yet to be judged against."""

    observation: ObservationState
    questions: list[Question]


def debts(context: Context, memory_id: str, later: Query, most: int) -> Iterator[Debt]:
    """Of the `later` observations, those whose shortlist has this memory or would have had it.

    They come oldest first, and each is looked at only when the one before has been dealt with. One
    with more than `most` questions may lack some.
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
        (row,) = work.reader.rows(Query(prefix=memory_id))
        if row.until:
            later = evolve(later, through=min(row.until + DAY, later.through or row.until + DAY))
        if not work.reader.count(later, 1):
            return
        insistent = [row.id for row in work.reader.rows(evolve(later, exhaustive=True))]
    probe, depth = stored_probes(context, memory_id)[0], LOOKBACK
    while True:
        with context.reading(recent=True) as work:
            hits = _above_floor(work.reader.search(probe, later, depth))
        if len(hits) < depth or not any(shortlisted(h.id, h.part) for h in hits[-PATIENCE:]):
            break
        depth *= 4
    parts: dict[str, list[int]] = defaultdict(list)
    for hit in hits:
        parts[hit.id].append(hit.part)
    with context.reading(recent=True) as work:
        work.load([*parts, *insistent])
        oldest_first = sorted({*parts, *insistent}, key=lambda x: work.observation(x).origin.moment)
    for id in oldest_first:
        with context.reading(recent=True) as work:
            observation = work.observation(id)
            subjects = owed(work, observation, [memory_id])
        if not subjects:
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
            yield Debt(observation, [Question(each, part) for each in subjects for part in chosen])


def live_then(observation: ObservationState) -> Query:
    """The memories that an observation could bear on. One slot has no say in another."""
    origin = observation.origin
    live = Query(kind=Kind.MEMORY, live_at=origin.at, live_until=latest(origin), readable=True)
    return evolve(live, unslotted=origin.slot is not None)


def count_live(work: UnitOfWork, observation: ObservationState, most: int | None = None) -> int:
    """How many those are, up to `most`. Only what has ended or been said since is ever walked."""
    live, count = live_then(observation), work.reader.count
    ending = sum(count(evolve(live, ends=True, replaced=each), most) for each in (False, True))
    if most is not None:
        return min(ending + count(evolve(live, ends=False), most), most)
    newer = evolve(live, ends=False, live_at=None, since=latest(observation.origin) + TICK)
    return ending + work.reader.count_endless(unslotted=live.unslotted) - count(newer)


def own_place(observation: ObservationState) -> int:
    """1 if the observation is a memory's saying, and that memory is in its own ranking."""
    return int(bool(observation.origin.memory_id and not observation.origin.slot))


def said_since(since: datetime) -> Query:
    """The observations that could bear on a memory from this time on."""
    return Query(kind=Kind.OBSERVATION, since=since, readable=True)


def owed(work: UnitOfWork, observation: ObservationState, ids: Sequence[str]) -> list[Subject]:
    """The topics of these memories that were open when the observation was made, and unjudged."""
    if not (observation.usable and ids):
        return []
    ids = [id for id in ids if id != observation.origin.memory_id]
    work.reach(observation.origin.at)
    work.load(ids)
    asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
    return [
        _subject(work, memory, topic)
        for memory in map(work.memory, ids)
        if not (memory.origin.slot and observation.origin.slot)
        for topic in sorted(open_topics(memory, observation), key=str)
        if (memory.id, topic) not in asked
    ]


def _subject(work: UnitOfWork, memory: MemoryState, topic: str | None) -> Subject:
    return Subject(
        id=memory.id,
        topic=topic,
        text=work.text(memory.id),
        updates=(topic and ended_text(work, topic)) or None,
        organisation=work.text(memory.id, "organisation") or None,
        context=work.text(memory.id, "context") or None,
        dated=bool(memory.origin.dates),
        ends=any(each.timing.ends for each in memory.origin.dates),
        speaker=work.text(memory.id, "speaker") or None,
        epistemic=memory.origin.epistemic,
        kind=work.text(memory.id, "kind"),
        source=work.text(memory.id, "source", memory.first.number),
        partners={id: work.text(id) for id in sorted(partners(memory))},
    )


def _ranking(work: UnitOfWork, seen: ObservationState, probe: Probe, depth: int) -> list[Hit]:
    return _above_floor(work.reader.search(probe, live_then(seen), depth))


def _above_floor(hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= FLOOR]

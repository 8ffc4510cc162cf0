"""Keeps each slot in order as it is written to. `domain/slots` stands in for a reader."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from stilltrue.application.inputs import NewMemory
from stilltrue.application.metadata import decoded, same_fields
from stilltrue.application.ports.storage import Key
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain import slots
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.effects import open_topics
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.sayings import dated, latest
from stilltrue.domain.values import DAY, TICK, digest

LISTED = "listed"
"""Where a memory keeps the latest date of a row that only repeated it, and so made no event."""


class _Value(NamedTuple):
    said: e.Saying
    memory_id: str


def slot_id(name: str) -> str:
    """What stands for a slot's name in events."""
    return digest("slot", name)


class Slots:
    """The values of the slots that one transaction looks at, each slot's in the order said."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._values: dict[str, list[_Value]] = {}
        self._open: dict[str, list[str]] = {}
        self._erased: dict[str, list[slots.ErasedValue]] = {}
        self._since: dict[str, datetime] = {}
        """From when each slot's values are all there. Before that, each memory has its last."""

    def in_order(
        self, rows: Sequence[NewMemory], *, single: bool
    ) -> Iterator[tuple[int, str | None]]:
        """Each row's number, a slot's oldest first, with any memory that stands for it already.

        The caller stores each of the others before it takes the next. A `single` row is one that
        was remembered by itself, and no part of an import.
        """
        times = [self._span(row)[0] if row.slot else self._work.now for row in rows]
        self._load(
            {slot_id(row.slot) for row in rows if row.slot}, min(times, default=self._work.now)
        )
        undated = [(number, row) for number, row in enumerate(rows) if row.slot and not row.at]
        # Undated rows that lead up to the value which a slot has are its history again.
        told = {row.slot: (number, id) for number, row in undated if (id := self._holding(row))}
        for number in sorted(range(len(rows)), key=times.__getitem__):
            row = rows[number]
            last, current = told.get(row.slot, (-1, ""))
            if row.slot and not single and (erased := self._erased_for(row)):
                yield number, erased
            elif number < last and not row.at:
                yield number, self._saying(row, self._values[slot_id(row.slot or "")]) or current
            else:
                yield number, self._holding(row) if row.slot else None

    def add(self, memory_id: str, observation_id: str) -> list[str]:
        """Put a new saying in its place. Return the earlier memories that it has a word on."""
        work, memory = self._work, self._work.memory(memory_id)
        said, slot = memory.sayings[-1], memory.origin.slot or ""
        before = self._up_to(slot, said.at, latest(said))
        then = partial(work.memory, as_of=said.at)
        heirs = [heir for _, id in before for heir in slots.heirs(then(id), said.at, then)]
        insort(self._values[slot], _Value(said, memory_id), key=_at)
        others = (id for id in self._open[slot] if id != memory_id)
        others = (id for id in others if (_end(work.memory(id)) or said.at) >= said.at)
        self._open[slot] = [*others, memory_id]
        return [id for id in (*self._open[slot], *heirs) if self._replace(id, observation_id)]

    def listed_later(self, row: NewMemory) -> tuple[str, datetime] | None:
        """The memory that a late row is about to replace, if a later row had repeated it."""
        start, end = self._span(row)
        for _, id in self._up_to(slot_id(row.slot or ""), start, end)[-1:]:
            if (noted := self._work.text(id, LISTED)) and not self._says(id, row):
                at = datetime.fromisoformat(noted)
                then = self._up_to(slot_id(row.slot or ""), at, at)[-1].said
                return (id, at) if then.at <= end < at else None
        return None

    def overtake(self, memory: MemoryState, since: datetime) -> bool:
        """Have a memory that came late, or came back, meet the next value that it has missed."""
        if not (slot := memory.origin.slot):
            return False
        self._load([slot], since)
        values, end = self._values[slot], _end(memory)
        midnight = since.replace(hour=0, minute=0, second=0, microsecond=0)
        for first, last in ((midnight, midnight), (since, end)):
            stop = bisect_right(values, last, key=_at) if last else len(values)
            for number in range(bisect_left(values, first, key=_at), stop):
                if (id := values[number].said.observation_id) and self._replace(memory.id, id):
                    return True
        return False

    def _load(self, slots: Collection[str], since: datetime) -> None:
        work, keys = self._work, {Key.SLOT.of(id): id for id in slots if id not in self._values}
        held = work.stored.keyed(keys)
        work.load(id for ids in held.values() for id in ids)
        self._open |= {slot: held.get(key, []) for key, slot in keys.items()}
        self._erased |= {slot: self._erasures(held.get(key, [])) for key, slot in keys.items()}
        for slot in (x for x in slots if x not in self._since or since < self._since[x]):
            known = (value.memory_id for value in self._values.get(slot, ()))
            members = dict.fromkeys([*known, *self._open[slot]])
            values = (_Value(said, id) for id in members for said in work.memory(id, since).sayings)
            self._values[slot], self._since[slot] = sorted(values, key=_at), since

    def _holding(self, row: NewMemory) -> str | None:
        work, slot, (start, end) = self._work, slot_id(row.slot or ""), self._span(row)
        values = self._values[slot]
        held = self._up_to(slot, start, end) if row.at else values[-1:]
        if not (id := self._saying(row, held)):
            return None
        memory, own = work.memory(id), work.texts(id)
        names = tuple(map(own.get, ("kind", "speaker", "organisation")))
        alike = names == (row.kind, row.speaker, row.organisation)
        alike &= same_fields(decoded(own.get("metadata")), row.metadata)
        if not slots.unchanged(memory, alike=alike, authority=row.authority, at=start, ttl=row.ttl):
            return None
        later = row.at and held and start > held[-1].said.at and standing(memory).live
        if later and start.isoformat() > work.text(id, LISTED):
            work.rewrite(id, {LISTED: start.isoformat()})
        return id

    def _saying(self, row: NewMemory, values: Sequence[_Value]) -> str | None:
        return next((id for _, id in reversed(values) if self._says(id, row)), None)

    def _says(self, id: str, row: NewMemory) -> bool:
        return self._work.text(id).split() == row.text.split()

    def _erased_for(self, row: NewMemory) -> str | None:
        """The erased value that a row of an import may be, unless it is one that is still kept."""
        slot, (start, end) = slot_id(row.slot or ""), self._span(row)
        values, erased = self._values[slot], self._erased[slot]
        if not erased or self._saying(row, values):
            return None
        in_force = [*values[-1:], *(self._up_to(slot, start, end) if row.at else ())]
        ids = [value.memory_id for value in in_force]
        return slots.erased_value(erased, ids, row.text, start if row.at else None)

    def _erasures(self, ids: Iterable[str]) -> list[slots.ErasedValue]:
        return [
            slots.ErasedValue(id, entry.event.length, entry.recorded_at)
            for id in ids
            if self._work.memory(id).erased
            for entry in self._work.entries(id)
            if isinstance(entry.event, e.Erased)
        ]

    def _up_to(self, slot: str, start: datetime, end: datetime) -> list[_Value]:
        """The values that came within a span of time, or else the one that was there before it."""
        values = self._values[slot]
        stop = bisect_right(values, end, key=_at)
        return values[max(min(bisect_left(values, start, key=_at), stop - 1), 0) : stop]

    def _span(self, row: NewMemory) -> tuple[datetime, datetime]:
        at, whole_day = dated(row.at, self._work.now.astimezone())
        return at, at + DAY - TICK if whole_day else at

    def _replace(self, id: str, observation_id: str) -> bool:
        work, newer = self._work, self._work.observation(observation_id)
        if newer.retracted or not open_topics(work.memory(id, newer.origin.at), newer):
            return False
        work.record(observation_id, e.Checked(pairs=(e.Compared(id),), complete=False))
        work.record(id, slots.replacement(newer, len(work.text(observation_id))))
        return True


def _at(value: _Value) -> datetime:
    return value.said.at


def _end(memory: MemoryState) -> datetime | None:
    return standing(memory).in_the_end().closed_at

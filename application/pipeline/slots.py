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
"""The name of a text kept with a slot's memory: the latest date of a row that repeated it.

Such a row makes no event, but its date matters if an older row with another value comes later.
"""


class _Value(NamedTuple):
    said: e.Saying
    memory_id: str


def slot_id(name: str) -> str:
    """The digest that identifies a slot in events, which may not hold its name."""
    return digest("slot", name)


class Slots:
    """The values of the slots that one transaction looks at, each slot's in the order said."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._values: dict[str, list[_Value]] = {}
        self._open: dict[str, list[str]] = {}
        """Each slot's memories that a new value may still have to replace."""
        self._erased: dict[str, list[slots.ErasedValue]] = {}
        self._since: dict[str, datetime] = {}
        """For each slot, the time from which all its sayings are loaded."""

    def in_order(
        self, rows: Sequence[NewMemory], *, single: bool
    ) -> Iterator[tuple[int, str | None]]:
        """Yield each row's index, oldest first, with the id of any memory that makes it needless.

        The caller stores each of the others before it takes the next. A `single` row is one that
        was remembered by itself, and no part of an import.
        """
        now = self._work.now
        times = [self._span(row)[0] if row.slot else now for row in rows]
        self._load({slot_id(row.slot) for row in rows if row.slot}, min(times, default=now))

        # An undated row may have the value that its slot has already. The undated rows before it
        # are then the slot's history, sent again, and must not replace that value.
        current: dict[str, tuple[int, str]] = {}
        for number, row in enumerate(rows):
            if row.slot and not row.at and (id := self._holding(row)):
                current[row.slot] = number, id

        for number in sorted(range(len(rows)), key=lambda number: times[number]):
            row = rows[number]
            if not row.slot:
                yield number, None
                continue
            current_number, current_id = current.get(row.slot, (-1, ""))
            if not single and (erased := self._erased_for(row)):
                yield number, erased
            elif number < current_number and not row.at:
                yield number, self._saying(row, self._values[slot_id(row.slot)]) or current_id
            else:
                yield number, self._holding(row)

    def add(self, memory_id: str, observation_id: str) -> list[str]:
        """Add a memory's newest saying to its slot, and return the memories that it replaces."""
        work, memory = self._work, self._work.memory(memory_id)
        said, slot = memory.sayings[-1], memory.origin.slot or ""
        before = self._up_to(slot, said.at, latest(said))
        then = partial(work.memory, as_of=said.at)
        heirs = [heir for _, id in before for heir in slots.heirs(then(id), said.at, then)]
        insort(self._values[slot], _Value(said, memory_id), key=_at)
        others = [id for id in self._open[slot] if id != memory_id]
        still_open = [id for id in others if not _ended_before(work.memory(id), said.at)]
        self._open[slot] = [*still_open, memory_id]
        return [id for id in (*self._open[slot], *heirs) if self._replace(id, observation_id)]

    def listed_later(self, row: NewMemory) -> tuple[str, datetime] | None:
        """The memory that a late row is about to replace, and when a later row repeated it.

        That repeat made no event when it came. Now it is news, as a change back to the old value.
        """
        slot, (start, end) = slot_id(row.slot or ""), self._span(row)
        values = self._up_to(slot, start, end)
        if not values:
            return None
        id = values[-1].memory_id
        noted = self._work.text(id, LISTED)
        if not noted or self._says(id, row):
            return None
        repeated_at = datetime.fromisoformat(noted)
        last_saying = self._up_to(slot, repeated_at, repeated_at)[-1].said
        return (id, repeated_at) if last_saying.at <= end < repeated_at else None

    def overtake(self, memory: MemoryState, since: datetime) -> bool:
        """Have a slot's memory that came late, or came back, replaced by the slot's next value.

        Only values from `since` on are tried. Return whether one was recorded against it.
        """
        slot = memory.origin.slot
        if not slot:
            return False
        self._load([slot], since)
        values, end = self._values[slot], _end(memory)
        # A value that has only a date sorts at midnight, but may have come at any time that day.
        midnight = since.replace(hour=0, minute=0, second=0, microsecond=0)
        for first, last in ((midnight, midnight), (since, end)):
            stop = bisect_right(values, last, key=_at) if last else len(values)
            for number in range(bisect_left(values, first, key=_at), stop):
                observation_id = values[number].said.observation_id
                if observation_id and self._replace(memory.id, observation_id):
                    return True
        return False

    def _load(self, slots: Collection[str], since: datetime) -> None:
        """Have at hand every value of these slots from a time on."""
        work = self._work
        new = {Key.SLOT.of(slot): slot for slot in slots if slot not in self._values}
        held = work.stored.keyed(new)
        work.load(id for ids in held.values() for id in ids)
        for key, slot in new.items():
            self._open[slot] = held.get(key, [])
            self._erased[slot] = self._erasures(held.get(key, []))
        for slot in slots:
            if slot in self._since and self._since[slot] <= since:
                continue
            known = (value.memory_id for value in self._values.get(slot, ()))
            members = dict.fromkeys([*known, *self._open[slot]])
            values = (_Value(said, id) for id in members for said in work.memory(id, since).sayings)
            self._values[slot] = sorted(values, key=_at)
            self._since[slot] = since

    def _holding(self, row: NewMemory) -> str | None:
        """The memory that a row only repeats, if there is one. The row's date is noted on it."""
        work, slot, (start, end) = self._work, slot_id(row.slot or ""), self._span(row)
        values = self._values[slot]
        held = self._up_to(slot, start, end) if row.at else values[-1:]
        id = self._saying(row, held)
        if id is None:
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
        """The memory of the latest of these values that has the row's words."""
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
        """Record that a newer value replaces a memory, if that was live then. Say if it did."""
        work, newer = self._work, self._work.observation(observation_id)
        if newer.retracted or not open_topics(work.memory(id, newer.origin.at), newer):
            return False
        work.record(observation_id, e.Checked(pairs=(e.Compared(id),), complete=False))
        work.record(id, slots.replacement(newer, len(work.text(observation_id))))
        return True


def _at(value: _Value) -> datetime:
    return value.said.at


def _ended_before(memory: MemoryState, at: datetime) -> bool:
    end = _end(memory)
    return end is not None and end < at


def _end(memory: MemoryState) -> datetime | None:
    return standing(memory).in_the_end().closed_at

"""The rows that make records findable, as a function of the log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

import attrs

from stilltrue.application.metadata import tags
from stilltrue.application.ports.storage import Key, Kind, Reader, Row, Texts
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import (
    MemoryState,
    NoteState,
    ObservationState,
    State,
    TurnState,
    evolve,
)
from stilltrue.domain.rules.sayings import fingerprint, latest, turn_fingerprint
from stilltrue.domain.rules.validity import rivals, stance_of, standing
from stilltrue.domain.rules.withdrawal import erased_from
from stilltrue.domain.values import Status

PAGE = 5_000


def project(state: State, changed: datetime, texts: Texts, states: Mapping[str, State]) -> Row:
    """Make a record's row. `states` holds a memory's rivals."""
    source = texts.get("source", "")
    if isinstance(state, MemoryState):
        return _memory_row(state, changed, texts, states)
    if isinstance(state, ObservationState):
        return Row(
            *(state.id, Kind.OBSERVATION, state.version, latest(state.origin), source, changed),
            readable=state.usable,
            pending=state.pending,
            exhaustive=state.origin.exhaustive,
        )
    if isinstance(state, TurnState):
        said, fleeting = texts.get("text"), state.sorted and not (state.retained or state.erased)
        return Row(
            *(state.id, Kind.TURN, state.version, latest(state.origin), source, changed),
            readable=False,
            pending=state.pending,
            fingerprint=said
            and turn_fingerprint(said, *map(texts.get, ("speaker", "organisation"))),
            due=changed if fleeting else None,
        )
    if isinstance(state, NoteState):
        return Row(state.id, Kind.NOTE, state.version, changed, source, changed, readable=False)
    return Row(state.id, Kind.REFUSAL, state.version, state.origin.at, source, changed, False)


def keys_of(state: State, texts: Texts, events: Iterable[e.Event]) -> set[tuple[str, str]]:
    """Each key that these events give a record, with the record's id."""
    keys = set[str]()
    for event in events:
        if isinstance(event, e.Saying) and event.item:
            keys.add(Key.ITEM.of(event.item))
        if isinstance(event, e.WrittenBack):
            keys.add(Key.COPY.of(state.id))
        if isinstance(event, e.Remembered):
            keys |= tags(texts) | ({Key.SLOT.of(event.slot)} if event.slot else set())
        if isinstance(event, e.Repeated) and (source := texts.get(f"source:{event.number}")):
            keys |= tags({"source": source})
        if isinstance(event, e.Heard) and event.conversation:
            keys.add(Key.CONVERSATION.of(event.conversation))
    return {(key, state.id) for key in keys}


class Replay:
    """A namespace's records, folded from its log."""

    def __init__(self, reader: Reader) -> None:
        self.states: dict[str, State] = {}
        self.keys: set[tuple[str, str]] = set()
        """Every record's keys, once `rows` has read their texts."""
        self._keyed: dict[str, list[e.Event]] = defaultdict(list)
        self._changed: dict[str, datetime] = {}
        self._reader = reader
        position = 0
        while entries := reader.log(position, PAGE):
            for entry in entries:
                self.states[entry.id] = evolve(entry.id, self.states.get(entry.id), entry.event)
                self._changed[entry.id] = entry.recorded_at
                if isinstance(entry.event, e.Saying | e.Heard | e.WrittenBack):
                    self._keyed[entry.id].append(entry.event)
            position = entries[-1].position

    def rows(self) -> list[Row]:
        """The row of every record."""
        ids, states, rows = list(self.states), self.states, []
        for start in range(0, len(ids), PAGE):
            page = ids[start : start + PAGE]
            texts = self._reader.texts(page)
            rows += [
                project(states[id], self._changed[id], texts.get(id, {}), states) for id in page
            ]
            for id in self._keyed.keys() & page:
                self.keys |= keys_of(states[id], texts.get(id, {}), self._keyed[id])
        return rows


def _memory_row(
    memory: MemoryState, changed: datetime, texts: Texts, states: Mapping[str, State]
) -> Row:
    own, first = standing(memory), memory.first
    known = (states[id] for id in memory.rivals())
    others = {rival.id: standing(rival) for rival in known if isinstance(rival, MemoryState)}
    disputed = bool(others and rivals(memory, own, others))
    judged = standing(attrs.evolve(memory, absences=())) if memory.absences else own
    last = judged.in_the_end()
    source = texts.get("source" if first.number == 1 else f"source:{first.number}", "")
    repeatable = not (memory.erased or memory.origin.derived)
    return Row(
        *(memory.id, Kind.MEMORY, memory.version, min(first.at, memory.origin.at), source, changed),
        readable=not memory.erased,
        pending=memory.queued_since is not None,
        until=last.closed_at,
        status=own.status,
        stance=stance_of(memory, own, disputed=disputed),
        review=disputed or Status.NEEDS_REVIEW in (own.status, last.status),
        document=texts.get("document"),
        fingerprint=fingerprint(memory.origin, texts) if repeatable else None,
        due=erased_from(memory),
        slotted=memory.origin.slot is not None,
    )

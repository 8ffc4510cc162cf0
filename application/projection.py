"""The rows that make records findable, as a function of the log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

import attrs

from stilltrue.application.abridgement import abridged
from stilltrue.application.metadata import tags
from stilltrue.application.names.keys import alias_keys
from stilltrue.application.ports.storage import Key, Kind, Log, Row, Snapshot, Texts, TextStore
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import (
    MemoryState,
    NoteState,
    ObservationState,
    State,
    TurnState,
    evolve,
)
from stilltrue.domain.hosting import erased_from
from stilltrue.domain.rules.validity import rivals, stance_of, standing, untouched
from stilltrue.domain.sayings import fingerprint, latest, turn_fingerprint
from stilltrue.domain.values import Status

PAGE = 5_000
EVER_PINNED = Key.PIN.of("ever")
"""The key of each memory that was ever pinned. It stays, for a recall at an earlier time."""

_KEYED = (e.Repeated, e.WrittenBack, e.Pinned, e.Redacted, e.Erased)
"""The events, after a record's first, that may give it a key."""


def project(state: State, changed: datetime, texts: Texts, states: Mapping[str, State]) -> Row:
    """Make a record's row. `states` holds a memory's rivals."""
    if isinstance(state, MemoryState):
        row = _as_said(state, changed, texts)
        return row if untouched(state) else _as_it_stands(row, state, states)
    source = texts.get("source", "")
    if isinstance(state, ObservationState):
        return Row(
            *(state.id, Kind.OBSERVATION, state.version, latest(state.origin), source, changed),
            readable=state.usable,
            pending=state.pending,
            exhaustive=state.origin.exhaustive,
        )
    if isinstance(state, TurnState):
        # Unread words are kept with their turn, unless they are stored as a statement too.
        only_here = set(state.unread) - {part.span for part in state.parts}
        fleeting = state.sorted and not (state.erased or only_here or state.orders_wait)
        aging_since = state.retained.until if state.retained else changed
        return Row(
            *(state.id, Kind.TURN, state.version, latest(state.origin), source, changed),
            readable=False,
            pending=state.pending or state.orders_wait,
            fingerprint=fingerprint_of_turn(texts),
            due=aging_since if fleeting else None,
        )
    if isinstance(state, NoteState):
        return Row(state.id, Kind.NOTE, state.version, changed, source, changed, readable=False)
    return Row(state.id, Kind.REFUSAL, state.version, state.origin.at, source, changed, False)


def fingerprint_of_turn(texts: Texts) -> str | None:
    """The digest that a turn is recognised by when it is sent again. `None` if it has no text.

    If what it pasted was blanked, this is the digest of the original, from the slot `whole`.
    """
    if not texts.get("text"):
        return None
    names = texts.get("speaker", ""), texts.get("organisation", "")
    return texts.get("whole") or turn_fingerprint(texts["text"], *names)


def snapshot(state: State, changed: datetime) -> Snapshot | None:
    """The short form of a memory with many events, to load instead of them. Otherwise `None`."""
    short = abridged(state) if isinstance(state, MemoryState) else None
    return Snapshot(short, changed) if short else None


def keys_of(state: State, texts: Texts, events: Iterable[e.Event]) -> list[tuple[str, str]]:
    """Each key that these events give a record, with the record's id."""
    keys: list[str] = []
    for event in events:
        if isinstance(event, e.Saying) and event.item:
            keys.append(Key.ITEM.of(event.item))
        if isinstance(event, e.WrittenBack):
            keys.append(Key.COPY.of(state.id))
        if isinstance(event, e.Pinned):
            keys.append(EVER_PINNED)
        if isinstance(event, e.Remembered):
            keys += keys_from_texts(texts)
            keys += [Key.SLOT.of(event.slot)] if event.slot else ()
        if isinstance(event, e.Repeated) and (source := texts.get(f"source:{event.number}")):
            keys += tags({"source": source})
        if isinstance(state, TurnState):
            keys += _keys_of_turn(state, event)
    return [(key, state.id) for key in keys]


def keys_from_texts(texts: Texts) -> set[str]:
    """The keys that are made of a memory's words, and so must not outlive them."""
    return tags(texts) | alias_keys(texts)


def _keys_of_turn(turn: TurnState, event: e.Event) -> list[str]:
    match event:
        case e.Heard():
            names = {
                Key.CONVERSATION: turn.conversation,
                Key.MESSAGE: event.message_id,
                Key.NEXT_TURN: event.previous,
            }
            return [key.of(name) for key, name in names.items() if name]
        case e.Redacted() | e.Erased(gone=False):
            return [Key.ERASED_TURN.of(str(turn.origin.length))]
        case e.Erased() if turn.origin.opens:
            return [Key.EXPIRED_OPENING.of(str(turn.origin.length))]
    return []


class Replay:
    """A namespace's records, folded from its log."""

    def __init__(self, log: Log) -> None:
        self.states: dict[str, State] = {}
        self.keys: set[tuple[str, str]] = set()
        """Every record's keys, once `rows` has read their texts."""
        self._keyed: dict[str, list[e.Event]] = defaultdict(list)
        self._changed: dict[str, datetime] = {}
        position = 0
        while entries := log.log(position, PAGE):
            for entry in entries:
                self.states[entry.id] = evolve(entry.id, self.states.get(entry.id), entry.event)
                self._changed[entry.id] = entry.recorded_at
                if isinstance(entry.event, _KEYED):
                    self._keyed[entry.id].append(entry.event)
            position = entries[-1].position

    def rows(self, stored: TextStore) -> list[Row]:
        """The row of every record, in order of id."""
        ids, states, rows = sorted(self.states), self.states, []
        for start in range(0, len(ids), PAGE):
            page = ids[start : start + PAGE]
            texts = stored.texts_between(page[0], page[-1])
            for id in page:
                state, own = states[id], texts.get(id, {})
                rows.append(project(state, self._changed[id], own, states))
                self.keys.update(keys_of(state, own, (state.origin, *self._keyed.get(id, ()))))
        return rows

    def snapshots(self) -> dict[str, Snapshot]:
        """The short form, or snapshot, of each memory that has many events, by id.

        They are made afresh from the log, for `rebuild` to store and for `verify` to compare.
        """
        each = ((id, snapshot(state, self._changed[id])) for id, state in self.states.items())
        return {id: found for id, found in each if found}


def _as_said(memory: MemoryState, changed: datetime, texts: Texts) -> Row:
    origin, first, erased = memory.origin, memory.first, memory.erased
    source = texts.get("source" if first.number == 1 else f"source:{first.number}", "")
    return Row(
        *(memory.id, Kind.MEMORY, memory.version, min(first.at, origin.at), source, changed),
        readable=not erased,
        status=Status.ACTIVE,
        stance=memory.own_stance,
        document=texts.get("document"),
        fingerprint=None if erased or origin.derived else fingerprint(origin, texts),
        slotted=origin.slot is not None,
        minor=memory.minor,
    )


def _as_it_stands(row: Row, memory: MemoryState, states: Mapping[str, State]) -> Row:
    own, known = standing(memory), (states[id] for id in memory.rivals())
    others = {rival.id: standing(rival) for rival in known if isinstance(rival, MemoryState)}
    disputed = bool(others and rivals(memory, own, others))
    # An item that its host has stopped listing may come back, so its absence gives it no end.
    judged = standing(attrs.evolve(memory, absences=())) if memory.absences else own
    last = judged.in_the_end()
    parts = last.closed_by.survivor_ids if last.closed_by else ()
    return row._replace(
        pending=memory.queued_since is not None,
        until=last.closed_at,
        status=own.status,
        stance=stance_of(memory, own, disputed=disputed),
        review=disputed or Status.NEEDS_REVIEW in (own.status, last.status),
        due=erased_from(memory),
        replaced=last.status is Status.FORGOTTEN or last.successor_id not in (None, *parts),
    )

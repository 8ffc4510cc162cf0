"""The unit of work: loads records once, gathers new events, and writes them with their rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from stilltrue.application.metadata import tags
from stilltrue.application.ports.storage import Entry, Query, Reader, Texts, Writer
from stilltrue.application.projection import keys_of, project
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, State, TurnState, evolve
from stilltrue.domain.errors import InvalidInput, NotFound
from stilltrue.domain.values import ID_LENGTH

SHORTEST_ID = 4

_S = TypeVar("_S", MemoryState, ObservationState, TurnState)
_ID = re.compile(rf"[0-9a-f]{{{SHORTEST_ID},{ID_LENGTH}}}")
_REWORDING = (e.Remembered, e.Observed, e.Linked, e.Unlinked, e.Redacted, e.ContextErased, e.Erased)


def slot_of(name: str, version: int) -> str:
    """Where a text that came with a record's `version`th event is kept."""
    return name if version == 1 else f"{name}:{version}"


class UnitOfWork:
    """The records that one transaction has read or changed."""

    def __init__(self, reader: Reader, now: datetime, known_at: datetime | None = None) -> None:
        self.reader = reader
        self.now = now
        self.known_at = known_at
        self.reworded: set[str] = set()
        self.answer: Sequence[str] = ()
        """The memories that the command returns, should its request be sent again."""
        self._states: dict[str, State] = {}
        self._entries: dict[str, list[Entry]] = {}
        self._texts: dict[str, Texts] = {}
        self._new: list[Entry] = []
        self._dropped_keys: set[tuple[str, str]] = set()
        self._new_texts: dict[str, dict[str, str]] = {}

    def afresh(self, known_at: datetime | None = None) -> "UnitOfWork":
        """The same transaction, with nothing loaded or changed."""
        return UnitOfWork(self.reader, self.now, known_at)

    def load(self, ids: Iterable[str]) -> None:
        """Fetch many records at once."""
        wanted = {id for id in ids if id not in self._entries}
        if not wanted:
            return
        streams, texts = self.reader.streams(wanted), self.reader.texts(wanted)
        for id in wanted:
            self._entries[id], self._texts[id] = [], texts.get(id, {})
            for entry in streams.get(id, ()):
                if self.known_at is not None and entry.recorded_at > self.known_at:
                    break
                self._apply(entry)

    def find(self, id: str) -> State | None:
        """The record with this whole id, if there is one."""
        self.load([id])
        return self._states.get(id)

    def find_memory(self, id: str) -> MemoryState | None:
        """The memory with this whole id, if there is one."""
        return state if isinstance(state := self.find(id), MemoryState) else None

    def memory(self, id: str) -> MemoryState:
        """The memory with this whole id."""
        return self._expect(id, MemoryState, "memory")

    def observation(self, id: str) -> ObservationState:
        """The observation with this whole id."""
        return self._expect(id, ObservationState, "observation")

    def turn(self, id: str) -> TurnState:
        """The turn of a chat with this whole id."""
        return self._expect(id, TurnState, "turn")

    def entries(self, id: str) -> list[Entry]:
        """A record's events, oldest first."""
        self.load([id])
        return self._entries[id]

    def texts(self, id: str) -> Texts:
        """All of a record's texts and names, by slot."""
        self.load([id])
        return self._texts[id]

    def text(self, id: str, name: str = "text", version: int = 1) -> str:
        """A text or name that came with one of a record's events: empty if none, or erased."""
        return self.texts(id).get(slot_of(name, version), "")

    def resolve(self, prefix: str) -> str:
        """The whole id that starts this way."""
        short = prefix.strip().lower() if isinstance(prefix, str) else ""
        if not _ID.fullmatch(short):
            raise NotFound(
                f"No record has the id {prefix!r:.60}: "
                f"an id is {SHORTEST_ID} to {ID_LENGTH} hexadecimal digits."
            )
        if len(short) == ID_LENGTH and self.find(short):
            return short
        ids = [row.id for row in self.reader.rows(Query(prefix=short), 5)]
        if len(ids) > 1:
            raise InvalidInput(f"The id {short} is ambiguous: it starts {', '.join(ids)}.")
        if not ids:
            raise NotFound(f"No record in this namespace has the id {short}.")
        return ids[0]

    def start(self, id: str, event: e.Opening, **texts: str | None) -> None:
        """Begin a record under an id that is known to be unused."""
        self._entries[id], self._texts[id] = [], {}
        self.record(id, event, **texts)

    def record(self, id: str, event: e.Event, **texts: str | None) -> None:
        """Add an event to a record, and the texts and names that go with it."""
        entry = Entry(id, len(self.entries(id)) + 1, self.now, event)
        self._apply(entry)
        self._new.append(entry)
        if isinstance(event, _REWORDING):
            self.reworded.add(id)
        if isinstance(event, e.Erased) and isinstance(self._states[id], MemoryState):
            self._dropped_keys |= {(tag, id) for tag in tags(self._texts[id])}
        if self._states[id].erased:
            self._texts[id] = {}
            self._new_texts.pop(id, None)
        else:
            self.rewrite(id, {slot_of(k, entry.version): text for k, text in texts.items() if text})

    def rewrite(self, id: str, texts: Mapping[str, str]) -> None:
        """Put these texts in their slots, over any that are there."""
        if texts:
            self._texts[id] = {**self._texts[id], **texts}
            self._new_texts.setdefault(id, {}).update(texts)

    def touched(self) -> list[str]:
        """The records with new events, and the rivals whose stance that may change."""
        ids = dict.fromkeys(entry.id for entry in self._new)
        return [*ids, *self._rivals(ids).difference(ids)]

    def flush(self, writer: Writer) -> None:
        """Write the new events, their texts, and every row that they change."""
        if not (self._new or self._new_texts):
            return
        touched = self.touched()
        self._rivals(touched)
        writer.append(self._new)
        writer.put_texts(self._new_texts)
        writer.drop_texts([entry.id for entry in self._new if isinstance(entry.event, e.Erased)])
        writer.put_rows(
            [
                project(self._states[id], self._changed(id), self._texts[id], self._states)
                for id in touched
            ]
        )
        each = (keys_of(self._states[x.id], self._texts[x.id], [x.event]) for x in self._new)
        writer.put_keys(set().union(*each))
        writer.drop_keys(self._dropped_keys)
        writer.unindex(self.reworded)

    def _changed(self, id: str) -> datetime:
        return self._entries[id][-1].recorded_at

    def _rivals(self, ids: Iterable[str]) -> set[str]:
        memories = (s for id in ids if isinstance(s := self._states[id], MemoryState))
        rivals = {rival for memory in memories for rival in memory.rivals()}
        self.load(rivals)
        return rivals

    def _apply(self, entry: Entry) -> None:
        self._states[entry.id] = evolve(entry.id, self._states.get(entry.id), entry.event)
        self._entries[entry.id].append(entry)

    def _expect(self, id: str, kind: type[_S], name: str) -> _S:
        state = self.find(id)
        if not isinstance(state, kind):
            raise NotFound(f"No {name} in this namespace has the id {id}.")
        return state

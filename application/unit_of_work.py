"""The unit of work: loads records once, gathers new events, and writes them with their rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from stilltrue.application import abridgement
from stilltrue.application.ports.storage import Entry, Query, Snapshot, StorageView, Texts, Writer
from stilltrue.application.projection import (
    EVER_PINNED,
    keys_from_texts,
    keys_of,
    project,
    snapshot,
)
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, State, TurnState, evolve
from stilltrue.domain.errors import InvalidInput, NotFound
from stilltrue.domain.pins import Pin
from stilltrue.domain.rules.effects import Settled, settle_all
from stilltrue.domain.values import ID_LENGTH

SHORTEST_ID = 4

_S = TypeVar("_S", MemoryState, ObservationState, TurnState)
_ID = re.compile(rf"[0-9a-f]{{{SHORTEST_ID},{ID_LENGTH}}}")
_REWORDING = (e.Remembered, e.Observed, e.Linked, e.Unlinked, e.Redacted, e.ContextErased, e.Erased)


def slot_of(name: str, version: int) -> str:
    """Where a text that came with a record's `version`th event is kept."""
    return name if version == 1 else f"{name}:{version}"


class UnitOfWork:
    """The records that one transaction has read or changed.

    A memory with a long record is loaded from its snapshot, which has only the events that still
    matter to how it stands. The whole record takes its place as soon as anything needs more: a look
    at an earlier time, a new event that could change the past, `history` or `entries`.
    """

    def __init__(
        self, stored: StorageView, now: datetime, known_at: datetime | None = None
    ) -> None:
        self.stored = stored
        self.now = now
        self.known_at = known_at
        self.reworded: set[str] = set()
        """The records that are to be embedded again."""
        self.answer: Sequence[str] = ()
        """The ids of the records that the command returns, which are kept to answer a retry."""
        self.pins: dict[datetime | None, list[Pin]] = {}
        """The pins in force at each time that was asked about, until the next event."""
        self._today: UnitOfWork | None = None
        self._states: dict[str, State] = {}
        self._entries: dict[str, list[Entry]] = {}
        self._texts: dict[str, dict[str, str]] = {}
        self._from_snapshot: dict[str, datetime] = {}
        """The memories that are loaded from a snapshot, and when each had last changed."""
        self._settled: dict[tuple[str, int], dict[str, list[Settled]]] = {}
        self._new: list[Entry] = []
        self._added_keys: set[tuple[str, str]] = set()
        self._dropped_keys: set[tuple[str, str]] = set()
        self._new_texts: dict[str, dict[str, str]] = {}

    def afresh(self, known_at: datetime | None = None) -> "UnitOfWork":
        """A new unit of work on the same transaction, with nothing loaded or changed."""
        return UnitOfWork(self.stored, self.now, known_at)

    @property
    def today(self) -> "UnitOfWork":
        """The records with all that is known now, even if this work looks at what was known."""
        if self.known_at is None:
            return self
        self._today = self._today or self.afresh()
        return self._today

    def load(self, ids: Iterable[str]) -> None:
        """Fetch many records at once."""
        wanted = {id for id in ids if id not in self._entries}
        if wanted and self.known_at is None:  # A snapshot can't show what was known before it.
            wanted -= self._load_snapshots(wanted)
        if wanted:
            self._load_whole(wanted)

    def find(self, id: str) -> State | None:
        """The record with this whole id, if there is one."""
        self.load([id])
        return self._states.get(id)

    def find_memory(self, id: str) -> MemoryState | None:
        """The memory with this whole id, if there is one."""
        return state if isinstance(state := self.find(id), MemoryState) else None

    def memory(self, id: str, as_of: datetime | None = None) -> MemoryState:
        """The memory with this whole id, to be looked at now, or at any time from `as_of` on.

        Its lists of past events may be incomplete. To go through those, ask for its `history`.
        """
        memory = self._expect(id, MemoryState, "memory")
        return memory if as_of is None or memory.covers(as_of) else self.history(id)

    def history(self, id: str) -> MemoryState:
        """The memory with this whole id, with all of its sayings, findings, effects and links."""
        self._complete(id)
        return self.memory(id)

    def find_history(self, id: str) -> MemoryState | None:
        """Like `history`, but `None` if there is no such memory."""
        self._complete(id)
        return self.find_memory(id)

    def observation(self, id: str) -> ObservationState:
        """The observation with this whole id."""
        return self._expect(id, ObservationState, "observation")

    def turn(self, id: str) -> TurnState:
        """The turn of a chat with this whole id."""
        return self._expect(id, TurnState, "turn")

    def entries(self, id: str) -> list[Entry]:
        """A record's events, oldest first."""
        self._complete(id)
        return self._entries[id]

    def changed(self, id: str) -> datetime:
        """When a record's latest event was recorded."""
        self.load([id])
        entries = self._entries[id]
        return entries[-1].recorded_at if entries else self._from_snapshot[id]

    def settled(self, id: str, observation_id: str) -> list[Settled]:
        """How an observation's findings on a memory were settled."""
        memory = self.memory(id, self.observation(observation_id).origin.at)
        key = (id, memory.version)
        if key not in self._settled:
            by_observation = defaultdict(list)
            for each in settle_all(memory):
                by_observation[each.judged.observation_id].append(each)
            self._settled[key] = by_observation
        return self._settled[key][observation_id]

    def claims_of(self, observation: ObservationState) -> list[str]:
        """The `claim_id` of each finding from an observation. Not every claim became a memory."""
        findings = (each for id in observation.bore_on() for each in self.history(id).findings)
        return [each.claim_id for each in findings if each.observation_id == observation.id]

    def restaters(self, id: str, among: Collection[str]) -> set[str]:
        """The memories `among` these whose words a reader found to assert the memory `id`."""
        if any(self._snapshot_may_omit(id, other_id) for other_id in among):
            self._complete(id)
        memory = self.memory(id)
        found = {judged.claim_id for judged in memory.restatements()}
        if memory.checkpoint:
            found |= memory.checkpoint.restated_by
        return found.intersection(among)

    def ever_pinned(self) -> list[MemoryState]:
        """The memories that a person has pinned at some time."""
        ids = {*self.stored.keyed([EVER_PINNED]).get(EVER_PINNED, ())}
        ids |= {entry.id for entry in self._new if isinstance(entry.event, e.Pinned)}
        self.load(ids)
        return list(filter(None, map(self.find_memory, ids)))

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
        ids = [row.id for row in self.stored.rows(Query(prefix=short), 5)]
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
        state = self.find(id)
        if id in self._from_snapshot and abridgement.reaches_back(self.memory(id), event):
            self._complete(id)
        entry = Entry(id, state.version + 1 if state else 1, self.now, event)
        self._apply(entry)
        self._new.append(entry)
        self.pins.clear()
        if isinstance(event, _REWORDING):
            self.reworded.add(id)
        if isinstance(event, e.Erased) and isinstance(self._states[id], MemoryState):
            self._dropped_keys |= {(key, id) for key in keys_from_texts(self._texts[id])}
        if self._states[id].erased:
            self._texts[id] = {}
            self._new_texts.pop(id, None)
        else:
            self.rewrite(id, {slot_of(k, entry.version): text for k, text in texts.items() if text})

    def rewrite(self, id: str, texts: Mapping[str, str]) -> None:
        """Put these texts in their slots, over any that are there."""
        if texts:
            self._texts[id].update(texts)
            self._new_texts.setdefault(id, {}).update(texts)

    def retag(self, id: str, texts: Mapping[str, str]) -> None:
        """Like `rewrite`, but also update the filter and alias keys that are made from these texts.

        The caller must record an event on the record too.
        """
        before = keys_from_texts(self.texts(id))
        self.rewrite(id, texts)
        after = keys_from_texts(self._texts[id])
        self._added_keys |= {(tag, id) for tag in after - before}
        self._dropped_keys |= {(tag, id) for tag in before - after}

    def touched(self) -> list[str]:
        """The records with new events, and the rivals whose stance that may change."""
        ids = dict.fromkeys(entry.id for entry in self._new)
        return [*ids, *self._rivals(ids).difference(ids)]

    def flush(self, writer: Writer) -> None:
        """Write the new events, their texts, and every row that they change."""
        if not (self._new or self._new_texts):
            return
        touched = self.touched()
        self._rivals(touched)  # This loads them: a memory's row depends on how its rivals stand.
        writer.append(self._new)
        writer.put_texts(self._new_texts)
        writer.drop_texts([entry.id for entry in self._new if isinstance(entry.event, e.Erased)])
        writer.put_rows(
            [
                project(self._states[id], self.changed(id), self._texts[id], self._states)
                for id in touched
            ]
        )
        writer.put_snapshots(self._new_snapshots())
        keys = set(self._added_keys)
        for entry in self._new:
            keys.update(keys_of(self._states[entry.id], self._texts[entry.id], [entry.event]))
        writer.put_keys(keys)
        writer.drop_keys(self._dropped_keys)
        writer.unindex(self.reworded)

    def _new_snapshots(self) -> dict[str, Snapshot | None]:
        """A new snapshot for each memory with many events that has just gained one.

        `None` drops the snapshot of one that can't be abridged now, as when it was erased.
        """
        grown = [self._states[id] for id in {entry.id for entry in self._new}]
        return {
            state.id: snapshot(state, self.now)
            for state in grown
            if isinstance(state, MemoryState) and state.version > abridgement.LONG
        }

    def _load_snapshots(self, ids: set[str]) -> set[str]:
        """Load those of these records that have a snapshot which holds now, and return them."""
        loaded = set()
        for id, (state, changed) in self.stored.snapshots(ids).items():
            if state.covers(self.now):
                texts = self.stored.texts_of_sayings(id, [said.number for said in state.sayings])
                self._states[id], self._entries[id], self._texts[id] = state, [], dict(texts)
                self._from_snapshot[id] = changed
                loaded.add(id)
        return loaded

    def _complete(self, id: str) -> None:
        """Load the whole record in place of any snapshot, and keep this work's changes to it."""
        self.load([id])
        if id not in self._from_snapshot:
            return
        del self._from_snapshot[id]
        unwritten = self._entries[id]
        abridged = self._states.pop(id)
        self._settled.pop((id, abridged.version), None)
        self._load_whole({id})
        self._texts[id].update(self._new_texts.get(id, {}))
        for entry in unwritten:
            self._apply(entry)

    def _snapshot_may_omit(self, id: str, restater_id: str) -> bool:
        """Whether memory `id`'s snapshot may fail to show that `restater_id` asserted it.

        A snapshot lists the remembered memories that did so, but none that the store made itself.
        """
        origin = self.memory(restater_id).origin
        if self.memory(id).covers(origin.at) or not (origin.derived and origin.observation_id):
            return False
        return id in self.observation(origin.observation_id).bore_on()

    def _load_whole(self, ids: set[str]) -> None:
        streams, texts = self.stored.streams(ids), self.stored.texts(ids)
        for id in ids:
            self._entries[id], self._texts[id] = [], dict(texts.get(id, {}))
            for entry in streams.get(id, ()):
                if self.known_at is not None and entry.recorded_at > self.known_at:
                    break
                self._apply(entry)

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

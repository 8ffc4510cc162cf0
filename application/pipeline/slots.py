"""Keeps each slot in order as it is written to. `rules/slots` stands in for the judge."""

from collections import defaultdict
from collections.abc import Sequence

from stilltrue.application.inputs import NewMemory
from stilltrue.application.metadata import encoded
from stilltrue.application.pipeline.apply import apply
from stilltrue.application.pipeline.ask_judge import Ballot
from stilltrue.application.ports.storage import Key
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules import slots
from stilltrue.domain.rules.decisions import enders
from stilltrue.domain.rules.effects import open_topics
from stilltrue.domain.rules.sayings import dated
from stilltrue.domain.values import digest


class Slots:
    """The slots that one batch of memories writes to."""

    def __init__(self, work: UnitOfWork, batch: Sequence[NewMemory]) -> None:
        self._work = work
        last = {new.slot: new for new in batch if new.slot}
        keys = {Key.SLOT.of(digest("slot", name)): name for name in last}
        held = work.reader.keyed(keys)
        work.load(id for ids in held.values() for id in ids)
        self._members = defaultdict(list, {keys[key]: ids for key, ids in held.items()})
        self._as_before = {name: self._holding(new) for name, new in last.items()}

    def holding(self, new: NewMemory) -> str | None:
        """The memory that already stands for a row, if storing it would change nothing.

        Undated rows that end on the value that the slot has are the same history again.
        """
        return self._holding(new) or (self._as_before[new.slot or ""] if new.at is None else None)

    def fill(self, slot: str, observation_id: str) -> list[str]:
        """Put a new saying between its neighbours in time. Return the memories that this queues."""
        work = self._work
        seen = work.observation(observation_id).origin
        assert seen.memory_id is not None
        if seen.memory_id not in self._members[slot]:
            self._members[slot].append(seen.memory_id)
        sayings = self._sayings(slot)
        before = [memory for said, memory in sayings if said.moment <= seen.moment]
        others = [memory for memory in before if memory.id != seen.memory_id][-1:]
        heirs = [x for memory in others for x in enders(memory, work.find_memory)]
        cut = (x for x in heirs if x.origin.derived and len(x.topics()) == 1)
        queued = self._replace([memory.id for memory in (*others, *cut)], observation_id)
        after = (said.observation_id for said, _ in sayings if said.moment >= seen.moment)
        if next_id := next((id for id in after if id and id != observation_id), None):
            queued += self._replace([seen.memory_id], next_id)
        return queued

    def _holding(self, new: NewMemory) -> str | None:
        work = self._work
        at = dated(new.at, work.now.astimezone())[0] if new.at else None
        sayings = self._sayings(new.slot or "")
        memory = next((m for said, m in reversed(sayings) if at is None or said.at <= at), None)
        if memory is None:
            return None
        fields = work.text(memory.id, "metadata"), memory.origin.authority
        same = slots.unchanged(
            memory,
            work.text(memory.id),
            new.text,
            alike=fields == (encoded(new.metadata), new.authority),
            at=at,
            since=work.entries(memory.id)[-1].recorded_at,
        )
        return memory.id if same else None

    def _sayings(self, slot: str) -> list[tuple[e.Saying, MemoryState]]:
        memories = map(self._work.memory, self._members[slot])
        found = [(said, memory) for memory in memories for said in memory.sayings]
        return sorted(found, key=lambda pair: pair[0].moment)

    def _replace(self, ids: Sequence[str], observation_id: str) -> list[str]:
        work = self._work
        newer, length = work.observation(observation_id), len(work.text(observation_id))
        ballots = [
            Ballot(e.Asked(id, topic), slots.replacement(newer, length, topic))
            for id in ids
            for topic in open_topics(work.memory(id), newer)
        ]
        return apply(work, observation_id, ballots, e.Checked(complete=False))

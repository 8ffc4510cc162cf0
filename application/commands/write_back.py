"""Works out which copies a host lacks, and which it should lose. The mirror does the writing.

A copy is noted after it is written, and un-noted before it is taken out. So after a failure at any
step, one that is noted and not listed was deleted in the host, and is never written again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from attrs import evolve, frozen

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.commands import follow
from stilltrue.application.context import Context
from stilltrue.application.pipeline.destroy import destroy, due_for_erasure
from stilltrue.application.ports.host import Copy, Item
from stilltrue.application.ports.storage import Key, Kind, Query
from stilltrue.application.queries.hosted import shown, wording
from stilltrue.application.queries.memories import LIVE
from stilltrue.application.queries.view import standing_at, view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.hosting import dropped, in_host, needs_copy, only_disputes, replaces_a_fact

FOREIGN = "It was written back for a memory that this store doesn't have, so it is left as it is."


@frozen
class Listing:
    """All that a host listed when the log had reached `since`."""

    host: str
    own: Sequence[Item]
    copies: Sequence[Item]
    since: int


def follow_copies(context: Context, listing: Listing) -> dict[str, str]:
    """Mark as absent each memory whose written-back copy the host no longer lists.

    Return, by key, the listed copies of memories that this store doesn't have, with a message.
    """
    with context.writing() as work:
        host = _Holdings(work, listing)
        for memory in host.memories():
            later = (x.event for x in work.entries(memory.id) if x.position > listing.since)
            if any(isinstance(event, e.WrittenBack | e.TakenOut) for event in later):
                continue  # Another sync dealt with it after the host was read.
            if host.copies(memory) or host.has_own(memory):
                _note_held(work, memory)
            elif in_host(memory) and standing_at(work, memory, None).live:
                work.record(memory.id, e.Absent(item=e.COPY, since=work.now))
        due = due_for_erasure(work, host.memories())
        destroy(work, due, gone=True, lapsed=True)
        foreign = {x.key: FOREIGN for x in listing.copies if not work.find_memory(x.copy_of or "")}
    if due:
        context.storage.scrub()
    return foreign


def missing(context: Context, listing: Listing) -> list[Copy]:
    """The copies to write to a host: one for each live memory that belongs there and is missing.

    None is needed if one of the host's own items has the same words.
    """
    with context.writing() as work:
        host, found = _Holdings(work, listing), list[Copy]()
        hosted = {id for ids in work.stored.keyed(Key.ITEM).values() for id in ids}
        rows = work.stored.rows(Query(kind=Kind.MEMORY, statuses=LIVE))
        # A host's own item with only its first event needs no copy, and so isn't even loaded.
        ids = [row.id for row in rows if row.version > 1 or row.id not in hosted]
        work.load(ids)
        for state in map(work.history, ids):
            if not (needs_copy(state) and _belongs(work, state, memory := view(work, state))):
                continue
            text, copies = wording(context, work, memory), host.copies(state)
            if host.has_own(state):
                _note_held(work, state)
            elif _lacks_copy(work, state, text, copies):
                part = state.origin.part_of is not None
                found.append(Copy(memory=memory, text=text, follows=host.before(state), part=part))
        flagged = flag_unchecked(work, [copy.memory for copy in found], None)
    return [evolve(copy, memory=memory) for copy, memory in zip(found, flagged, strict=True)]


def written(context: Context, id: str) -> None:
    """Note that the host has taken a copy."""
    with context.writing() as work:
        _note_held(work, work.memory(id))


def sort_copies(
    context: Context, listing: Listing, rewritten: Collection[str]
) -> tuple[list[tuple[Item, Memory]], list[tuple[Item, Memory]]]:
    """The copies that stay, and those that are to be taken out, each with its memory."""
    staying, going = list[tuple[Item, Memory]](), list[tuple[Item, Memory]]()
    with context.writing() as work:
        host = _Holdings(work, listing)
        for state in host.memories():
            listed = host.copies(state, hidden=True)
            if not (listed or in_host(state)):
                continue
            (memory,) = flag_unchecked(work, [shown(work, view(work, state))], None)
            keep = None
            if not (needs_copy(state) and _belongs(work, state, memory)):
                if in_host(state) and not state.erased:
                    work.record(state.id, e.TakenOut())
            elif state.id not in rewritten and not host.has_own(state):
                text = wording(context, work, memory)
                # Of several copies, one with the present wording is kept.
                keep = min(
                    host.copies(state), key=lambda x: (text not in x.text, x.key), default=None
                )
            for item in listed:
                (staying if item is keep else going).append((item, memory))
    return staying, going


def memory_of(context: Context, id: str) -> Memory | None:
    """The memory of a copy that the host has just shown, and which is therefore not absent."""
    with context.reading() as work:
        if (state := work.find_memory(id)) is None:
            return None
        return flag_unchecked(work, [view(work, evolve(state, absences=()))], None)[0]


def disturbed(context: Context, since: int, texts: Collection[str]) -> bool:
    """Whether a copy may have to be written to the host or taken out, so that a sync is needed.

    It looks at the memories with events after the log position `since`. `texts` are those of the
    items that the host has just written.
    """
    with context.reading() as work:
        ids = {entry.id for entry in work.stored.log(since, 2**61)}
        work.load(ids)
        for memory in filter(None, map(work.find_memory, ids)):
            if not (memory.copied or needs_copy(memory)):
                continue
            if memory.copied != standing_at(work, memory, None).live:
                return True
            if memory.copied and work.text(memory.id).strip() in texts:
                return True  # The host now has an item of its own with the copy's words.
    return False


def deleted(context: Context, ids: Iterable[str]) -> None:
    """The host's user has deleted the copies of these memories, which erases them at once."""
    with context.writing() as work:
        found = [x.id for x in map(work.find_memory, ids) if x and x.copied and not x.erased]
        destroy(work, found, gone=True)
    if found:
        context.storage.scrub()


class _Holdings:
    """What a host listed, indexed to find each memory's copies and items there."""

    def __init__(self, work: UnitOfWork, listing: Listing) -> None:
        self._work, self._listing = work, listing
        self._copies: dict[str, list[Item]] = defaultdict(list)
        self._by_text: dict[str, list[Item]] = defaultdict(list)
        for item in listing.copies:
            self._copies[item.copy_of or ""].append(item)
        for item in listing.own:
            self._by_text[item.text.strip()].append(item)

    def memories(self) -> list[MemoryState]:
        """The memories that have a copy, or have ever had one."""
        noted = (id for ids in self._work.stored.keyed(Key.COPY).values() for id in ids)
        ids = sorted({*self._copies, *noted})
        self._work.load(ids)
        return list(filter(None, map(self._work.find_history, ids)))

    def copies(self, memory: MemoryState, *, hidden: bool = False) -> list[Item]:
        return [item for item in self._copies.get(memory.id, ()) if hidden or not item.retired]

    def has_own(self, memory: MemoryState) -> bool:
        """Whether a live item of the host's own has the same words."""
        alike = self._by_text.get(self._work.text(memory.id).strip(), ())
        found = follow.held(self._work, self._listing.host, alike).values() if alike else ()
        return any(standing_at(self._work, each, None).live for each in found)

    def before(self, memory: MemoryState) -> Item | None:
        """The listed item of the nearest memory that this one replaced, directly or not."""
        ids = [link.predecessor_id for link in memory.links]
        for id in ids:  # The list grows as it is walked, which makes the search breadth-first.
            earlier = self._work.history(id)
            own = (self._own.get(said.item or "") for said in reversed(earlier.sayings))
            if item := next(filter(None, [*own, *self._copies.get(id, ())]), None):
                return item
            ids += {link.predecessor_id for link in earlier.links}.difference(ids)
        return None

    @cached_property
    def _own(self) -> dict[str, Item]:
        return follow.keyed(self._listing.host, self._listing.own)


def _belongs(work: UnitOfWork, state: MemoryState, memory: Memory) -> bool:
    if state.remark and not replaces_a_fact(state, work.memory):
        return False
    return memory.status.live and not only_disputes(state, [rival.id for rival in memory.rivals])


def _lacks_copy(work: UnitOfWork, state: MemoryState, text: str, copies: Sequence[Item]) -> bool:
    if copies:
        return all(text not in copy.text for copy in copies)
    # A copy that was written and is no longer listed was deleted by the host's user.
    return not state.copied and not dropped(state, work.memory)


def _note_held(work: UnitOfWork, memory: MemoryState) -> None:
    """Note that the host holds a memory, as a copy or as an item of its own."""
    if memory.erased:
        return
    if memory.absent_as(e.COPY):
        work.record(memory.id, e.Returned(item=e.COPY))
    if not memory.copied and needs_copy(memory):
        work.record(memory.id, e.WrittenBack())

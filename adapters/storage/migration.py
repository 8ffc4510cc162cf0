"""Brings namespaces of an earlier format to today's, in the caller's transaction, with no model."""

import logging
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from attrs import frozen

from stilltrue.adapters.readers.english.language import English
from stilltrue.adapters.storage.codec import FORMAT
from stilltrue.adapters.storage.format_1 import Converted
from stilltrue.adapters.storage.search import SearchTables
from stilltrue.adapters.storage.tables import chunks
from stilltrue.application.commands.follow import claim
from stilltrue.application.commands.rebuild import project_again
from stilltrue.application.pipeline.destroy import redact
from stilltrue.application.pipeline.index import terms_of
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.decisions import challenge, moment_of
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import given, rivals, stance_of, standing
from stilltrue.domain.values import Stance, Status

_log = logging.getLogger("stilltrue.migration")


@frozen(kw_only=True)
class Change:
    """A memory that today's rules treat differently."""

    namespace: str
    memory_id: str
    was: tuple[Status, Stance]
    now: tuple[Status, Stance]


@frozen(kw_only=True)
class Migration:
    """How many events were migrated, what changed, and how many records now wait for a judge."""

    events: int = 0
    changed: tuple[Change, ...] = ()
    pending: int = 0

    def lines(self) -> list[str]:
        """What a person is told. It holds no memory's text."""
        head = (
            f"Migrated {self.events:,} events to format {FORMAT}. Memories that stand differently: "
            f"{len(self.changed):,}. Newly waiting for the judge: {self.pending:,}."
        )
        return [
            head,
            *(
                f"{x.memory_id[:8]} in {x.namespace!r}: "
                f"was {', '.join(x.was)}; is {', '.join(x.now)}"
                for x in self.changed
            ),
        ]

    def announce(self) -> None:
        """Log what changed, for a migration that ran by itself and not by `stilltrue migrate`."""
        _log.warning("%s", "\n".join(self.lines()))


def migrate(tables: SearchTables, namespaces: Iterable[str], found: int) -> Migration:
    """Migrate these namespaces from the format that they were `found` in."""
    return _from_format_1(tables, namespaces) if found == 1 else _from_format_2(tables, namespaces)


def _from_format_2(tables: SearchTables, namespaces: Iterable[str]) -> Migration:
    """Rebuild the namespaces' projections. Format 2 events stay, and are converted when read."""
    events = 0
    for own in map(tables.within, namespaces):
        project_again(own)
        _add_terms(own)
        events += sum(1 for _ in own.raw_log())
    return Migration(events=events)


def _from_format_1(tables: SearchTables, namespaces: Iterable[str]) -> Migration:
    """Rewrite these namespaces' events, and fold every memory again."""
    events, changed, pending = 0, list[Change](), 0
    for name in namespaces:
        own = tables.within(name)
        now = datetime.now(UTC)
        old = Converted(name, own.raw_log(), own.texts, now)
        served = Converted(name, own.raw_log(), own.texts, None) if old.ahead else old
        own.replace_events(old.entries)
        own.put_texts(old.names)
        project_again(own)
        was = {x.id: _stands(x, served.memory, now) for x in _memories(served)}
        was |= {id: (Status.FORGOTTEN, was[id][1]) for id in old.unretracted}
        work, queued = _refolded(UnitOfWork(own, now), old, {id for id in was if was[id][0].live})
        _end_old_disputes(work, old)
        _finish_erasures(work, old)
        for id in was if old.ahead else dict.fromkeys([*work.touched(), *sorted(old.unretracted)]):
            if id in was and was[id] != (stands := _stands(work.memory(id), work.memory, now)):
                changed.append(Change(namespace=name, memory_id=id, was=was[id], now=stands))
        work.flush(own)
        _add_terms(own)
        events, pending = events + len(old.entries), pending + len(queued)
    return Migration(events=events, changed=tuple(changed), pending=pending)


def _add_terms(own: SearchTables) -> None:
    """Index each memory's terms for recall's BM25. The vectors are kept, so no model is called."""
    ids = [row.id for row in own.rows(Query(kind=Kind.MEMORY, readable=True))]
    for _, chunk in chunks(ids):
        work = UnitOfWork(own, datetime.now(UTC))
        work.load(chunk)
        for id in chunk:
            own.add_terms(id, terms_of(English(), work, id))


def _memories(old: Converted) -> list[MemoryState]:
    return [state for state in old.states.values() if isinstance(state, MemoryState)]


def _stands(
    memory: MemoryState, find: Callable[[str], MemoryState], now: datetime
) -> tuple[Status, Stance]:
    own, others = (
        standing(memory).aged(now),
        {id: standing(find(id)).aged(now) for id in memory.rivals()},
    )
    return own.status, stance_of(memory, own, disputed=bool(rivals(memory, own, others)))


def _refolded(before: UnitOfWork, old: Converted, live: set[str]) -> tuple[UnitOfWork, list[str]]:
    """Apply today's rules to the old findings, without letting them retire any further memory.

    A retirement that is new is `Held` for a person, and the rules are run again until there is
    none. An old one counts as new if a moved date makes it end a memory that was `live`. Returns
    the unsaved work, and the ids that were queued for the judge.
    """
    judged = [memory.id for memory in _memories(old) if memory.findings]
    held: list[tuple[str, str]] = []
    while True:
        work = before.afresh()
        work.load(judged)
        retired = {(id, seen) for id in judged for seen in _retiring(work.history(id))}
        for id, seen in held:
            work.record(id, e.Held(observation_id=seen))
        queued = refold(work, judged, old.redated)
        new = {(id, seen) for id in judged for seen in _retiring(work.history(id))} - retired
        ends = ((id, standing(work.history(id)).closed_by) for id in judged if id in live)
        new |= {(id, end.observation_id) for id, end in ends if end}.difference(held)
        if not new:
            break
        held += sorted(new)
    for memory in map(work.history, sorted(old.lapsing)):
        if standing(memory).live:
            work.record(
                memory.id, e.Flagged(moment=moment_of(work.now, [memory]), rule=Rule.UPGRADE)
            )
    return work, queued


def _retiring(memory: MemoryState) -> set[str]:
    closing = (x for x in memory.effects if isinstance(x, e.Superseded | e.Refuted))
    return {effect.observation_id for effect in closing if effect.rule is not Rule.UPHELD}


def _end_old_disputes(work: UnitOfWork, old: Converted) -> None:
    """Finish what format 1's decisions left undone.

    A keep left its rivals live, so they go to review. A restore left the memories that had replaced
    the restored one, so they are challenged.
    """
    for id, decision, others in old.backings:
        memory = work.history(id)
        if decision not in memory.decisions or not standing(memory).live:
            continue
        if isinstance(decision, e.Restored) and memory.decisions[-1] == decision:
            enders = [work.history(other) for other in others]
            for each, event in challenge(id, enders, work.find_history, decision.moment):
                work.record(each, event)
        for rival in map(work.history, others if isinstance(decision, e.Kept) else ()):
            if standing(rival).live and given(rival)[-1].moment < decision.moment:
                moment = moment_of(work.now, [rival])
                work.record(rival.id, e.Flagged(moment=moment, rule=Rule.UPGRADE))


def _finish_erasures(work: UnitOfWork, old: Converted) -> None:
    """Add what format 1 didn't record about erasures and hosts.

    An erased successor's words are blanked in the observation that it was cut from. A host's item
    is recorded as absent if it was dropped, and as withheld if its memory was erased.
    """
    for memory in _memories(old):
        if memory.erased and memory.origin.derived:
            for id in redact(work, memory):
                if not work.observation(id).erased:
                    work.record(id, e.Erased())
        if item := memory.origin.item:
            claim(work, old.host)
            if not (memory.sayings or memory.erased):
                work.record(memory.id, e.Absent(item=item, since=work.now))
        for item in sorted({x.item for x in memory.sayings if x.item and memory.erased}):
            # The first release may have marked it at any time until now.
            work.record(memory.id, e.Withheld(item=item, at=work.now, length=None, hidden=True))

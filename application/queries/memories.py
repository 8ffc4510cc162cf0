"""Reads memories by id and by the page, now or at another time. Nothing here calls a model."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice

from attrs import evolve

from stilltrue.application.ports.storage import Kind, Query, Row
from stilltrue.application.queries.view import view
from stilltrue.application.results import Memory, Observation, Refusal
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import aggregates
from stilltrue.domain.aggregates import MemoryState, RefusalState
from stilltrue.domain.errors import InvalidInput, NotFound
from stilltrue.domain.values import Stance, Status

PAGE = 500
LIVE = (Status.ACTIVE, Status.NEEDS_REVIEW)
_NEVER = datetime.max.replace(tzinfo=UTC)


def live_query(ledger: Ledger, as_of: datetime | None) -> Query:
    """Rows that include every memory that was live then."""
    if as_of is None and ledger.known_at is None:
        return Query(kind=Kind.MEMORY, statuses=LIVE)
    if as_of is None:
        return Query(kind=Kind.MEMORY, readable=True)
    return Query(kind=Kind.MEMORY, readable=True, live_at=as_of, or_changed_since=ledger.known_at)


def seen_at(
    ledger: Ledger, ids: Sequence[str], as_of: datetime | None, *, reveal: bool = False
) -> list[Memory]:
    """Those of these memories that had been said by `as_of`, and that the ledger knows of."""
    ledger.load(ids)
    return [
        _view(ledger, state, as_of, reveal)
        for state in map(ledger.find, ids)
        if isinstance(state, MemoryState) and (as_of is None or state.at <= as_of)
    ]


def get(ledger: Ledger, id: str, as_of: datetime | None, version: int | None) -> Memory:
    """One memory, or what it was after its first `version` events."""
    id = Ledger(ledger.reader, ledger.now).resolve(id)
    if version is not None:
        return _replayed(ledger, id, as_of, version)
    if ledger.find(id):
        ledger.memory(id)
    found = seen_at(ledger, [id], as_of)
    if not found:
        raise NotFound(f"The memory {id} did not exist at that time.")
    return flag_unchecked(ledger, found, as_of)[0]


def memories(
    ledger: Ledger,
    *,
    statuses: tuple[Status, ...],
    stance: Stance | None,
    source: str | None,
    as_of: datetime | None,
    paging: Query,
    limit: int | None,
) -> list[Memory]:
    """The memories with one of these statuses."""
    query = Query(kind=Kind.MEMORY)
    if as_of is None and ledger.known_at is None:
        stored = (*statuses, *LIVE) if Status.EXPIRED in statuses else statuses
        query = evolve(query, statuses=stored)
        if stance in (Stance.DISPUTED, Stance.REFUTED):
            query = evolve(query, stance=stance)
    elif all(status.live for status in statuses):
        query = live_query(ledger, as_of)
    query = evolve(query, source=source, after=paging.after, newest_first=paging.newest_first)
    query = evolve(
        query, through=as_of, ever_inactive=Status.ACTIVE not in statuses, ever_stance=stance
    )

    def wanted(memory: Memory) -> bool:
        return memory.status in statuses and stance in (None, memory.stance)

    def possible(row: Row) -> bool:
        """Spares loading the many rows whose own columns already rule them out."""
        if as_of is not None or ledger.known_at is not None:
            return True
        expired = row.status in LIVE and (row.until or _NEVER) <= ledger.now
        status = Status.EXPIRED if expired else row.status
        return status in statuses and (stance in (None, row.stance) or row.review)

    found = filter(wanted, _walk(ledger, query, as_of, limit, possible))
    return flag_unchecked(ledger, list(islice(found, limit)), as_of)


def review(ledger: Ledger, paging: Query, limit: int | None) -> list[Memory]:
    """The memories in review or in a dispute, with untrusted text shown."""
    query = evolve(paging, kind=Kind.MEMORY, review=True)
    found = _walk(ledger, query, None, limit, lambda _: True, reveal=True)
    return list(islice((m for m in found if m.concerns or m.rivals), limit))


def page_after(ledger: Ledger, id: str | None, newest_first: bool = False) -> Query:
    """Where the page after the record with this id begins."""
    if id is None:
        return Query(newest_first=newest_first)
    row = ledger.reader.rows(Query(prefix=Ledger(ledger.reader, ledger.now).resolve(id)))[0]
    return Query(after=(row.at, row.id), newest_first=newest_first)


def observation(ledger: Ledger, id: str) -> Observation:
    """One observation."""
    state = ledger.observation(ledger.resolve(id))
    return Observation(
        id=state.id,
        text=ledger.text(state.id),
        source=state.origin.source,
        speaker=state.origin.speaker,
        at=state.origin.at,
        trusted=state.origin.trusted,
        pending=state.pending,
        retracted=state.retracted,
        erased=state.erased,
    )


def refusals(ledger: Ledger, paging: Query, limit: int | None) -> list[Refusal]:
    """The statements that were not admitted."""
    ids = [row.id for row in ledger.reader.rows(evolve(paging, kind=Kind.REFUSAL), limit)]
    ledger.load(ids)
    return [
        Refusal(
            id=state.id,
            text=ledger.text(state.id),
            rejection=state.origin.rejection,
            sentence=ledger.text(state.id, "excerpt"),
            dropped=ledger.text(state.id, "dropped"),
            source=state.origin.source,
            at=state.origin.at,
        )
        for state in map(ledger.find, ids)
        if isinstance(state, RefusalState)
    ]


def flag_unchecked(ledger: Ledger, found: list[Memory], as_of: datetime | None) -> list[Memory]:
    """With no screen at hand, any pending observation may bear on any older live memory."""
    after = None if as_of is None else (as_of, "g")
    query = Query(kind=Kind.OBSERVATION, pending=True, newest_first=True, after=after)
    rows = ledger.reader.rows(query, 1 if ledger.known_at is None else None)
    latest = list(islice((row for row in rows if ledger.find(row.id)), 1))
    if not latest:
        return found
    own = ledger.observation(latest[0].id).origin.memory_id
    return [
        evolve(m, unchecked=True) if m.status.live and m.at <= latest[0].at and m.id != own else m
        for m in found
    ]


def _view(ledger: Ledger, state: MemoryState, as_of: datetime | None, reveal: bool) -> Memory:
    memory = view(ledger, state, as_of, reveal=reveal)
    if memory.text or memory.erased:
        return memory
    return evolve(memory, erased=True, status=Status.FORGOTTEN)  # Erased after `known_at`.


def _replayed(ledger: Ledger, id: str, as_of: datetime | None, version: int) -> Memory:
    entries = ledger.entries(ledger.memory(id).id)
    if version > len(entries):
        raise InvalidInput(f"The memory {id} has only {len(entries)} events.")
    state = None
    for entry in entries[:version]:
        state = aggregates.evolve(id, state, entry.event)
    assert isinstance(state, MemoryState)
    then = Ledger(ledger.reader, ledger.now, entries[version - 1].recorded_at)
    return _view(then, state, as_of, reveal=False)


def _walk(
    ledger: Ledger,
    query: Query,
    as_of: datetime | None,
    limit: int | None,
    possible: Callable[[Row], bool],
    *,
    reveal: bool = False,
) -> Iterator[Memory]:
    size = min(limit or PAGE, PAGE)
    while rows := ledger.reader.rows(query, size):
        page = Ledger(ledger.reader, ledger.now, ledger.known_at)
        yield from seen_at(page, [row.id for row in rows if possible(row)], as_of, reveal=reveal)
        query, size = evolve(query, after=(rows[-1].at, rows[-1].id)), min(size * 2, PAGE)

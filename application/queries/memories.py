"""Reads memories by id and by the page, now or at another time. Nothing here calls a model."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice

from attrs import evolve, frozen

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.metadata import Where, check_spelling, decoded
from stilltrue.application.ports.storage import Kind, Query, Row
from stilltrue.application.queries.notes import notes_of
from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.queries.view import forgotten, passes, view
from stilltrue.application.results import Evidence, Memory, Observation, Refusal
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import aggregates
from stilltrue.domain.aggregates import MemoryState, RefusalState, TurnState
from stilltrue.domain.errors import InvalidInput, NotFound
from stilltrue.domain.events import Retracted
from stilltrue.domain.values import Stance, Status

PAGE = 500
LIVE = (Status.ACTIVE, Status.NEEDS_REVIEW)
_NEVER = datetime.max.replace(tzinfo=UTC)


def live_query(work: UnitOfWork, as_of: datetime | None) -> Query:
    """A query whose rows include every memory that was live then, and perhaps some others."""
    if as_of is None and work.known_at is None:
        return Query(kind=Kind.MEMORY, statuses=LIVE, live_at=work.now, live_until=_NEVER)
    if as_of is None:
        return Query(kind=Kind.MEMORY, readable=True)
    return Query(kind=Kind.MEMORY, readable=True, live_at=as_of, or_changed_since=work.known_at)


def seen_at(
    work: UnitOfWork, ids: Sequence[str], as_of: datetime | None, *, reveal: bool = False
) -> list[Memory]:
    """Those of these memories that had been said by `as_of`, and that the work knows of."""
    work.load(ids)
    views = {
        state.id: _view(work, work.memory(state.id, as_of), as_of, reveal)
        for state in map(work.find, dict.fromkeys(ids))
        if isinstance(state, MemoryState) and (as_of is None or state.at <= as_of)
    }
    return [views[id] for id in ids if id in views]


def get(work: UnitOfWork, id: str, as_of: datetime | None, version: int | None) -> Memory:
    """One memory, or what it was after its first `version` events."""
    id = work.afresh().resolve(id)
    if version is not None:
        return _replayed(work, id, as_of, version)
    if work.find(id):
        work.memory(id)  # This raises if the record is no memory.
    found = seen_at(work, [id], as_of)
    if not found:
        raise NotFound(f"The memory {id} did not exist at that time.")
    return cleared(work, flag_unchecked(work, found, as_of)[0], as_of)


@frozen(kw_only=True)
class Selection:
    """Which memories are wanted: those that had one of these statuses `as_of` a time."""

    statuses: tuple[Status, ...]
    stance: Stance | None
    source: str | None
    source_contains: str | None
    as_of: datetime | None

    def rows(self, work: UnitOfWork) -> Query:
        """A query whose rows include every wanted memory, and perhaps some others."""
        statuses, stance, query = self.statuses, self.stance, Query(kind=Kind.MEMORY)
        if self.as_of is None and work.known_at is None:
            # Time alone may have given one of these statuses to a memory whose row says live.
            lapsing = {Status.EXPIRED, Status.SUPERSEDED, Status.NEEDS_REVIEW} & {*statuses}
            query = evolve(query, statuses=(*statuses, *LIVE) if lapsing else statuses)
            if statuses == (Status.NEEDS_REVIEW,):
                query = evolve(query, review=True)
            if stance in (Stance.DISPUTED, Stance.REFUTED):
                query = evolve(query, stance=stance)
        elif all(status.live for status in statuses):
            query = live_query(work, self.as_of)
        return evolve(
            query,
            source=self.source,
            source_contains=self.source_contains,
            through=self.as_of,
            ever_inactive=Status.ACTIVE not in statuses,
            ever_stance=stance,
        )

    def has(self, memory: Memory) -> bool:
        """Whether a memory that the query of `rows` found really has a wanted status and stance."""
        return memory.status in self.statuses and self.stance in (None, memory.stance)


def memories(
    work: UnitOfWork, selection: Selection, where: Where, paging: Query, limit: int | None
) -> list[Memory]:
    """A page of the selected memories."""
    check_spelling([where.slips(work.stored)])
    statuses, stance, as_of = selection.statuses, selection.stance, selection.as_of
    query = where.narrowing(selection.rows(work))
    query = evolve(query, after=paging.after, newest_first=paging.newest_first)

    def possible(row: Row) -> bool:
        """Whether a row's memory may be wanted. This spares loading those that plainly aren't."""
        if as_of is not None or work.known_at is not None:
            return True
        aged = row.status in LIVE and (row.until or _NEVER) <= work.now
        return aged or row.review or (row.status in statuses and stance in (None, row.stance))

    found = filter(selection.has, _walk(work, query, as_of, limit, possible))
    return flag_unchecked(
        work, [confined(work, x, as_of, where) for x in islice(found, limit)], as_of
    )


def servable(
    work: UnitOfWork, ids: Sequence[str], as_of: datetime | None, where: Where
) -> list[Memory]:
    """Those of these memories that were live then. What is forgotten now is served at no time."""
    return [
        confined(work, memory, as_of, where)
        for memory in seen_at(work, ids, as_of)
        if memory.status.live and not forgotten(work.today, memory.id)
    ]


def cleared(work: UnitOfWork, memory: Memory, as_of: datetime | None = None) -> Memory:
    """The memory, without the words around it that have since been retired or forgotten."""
    return confined(work, memory, as_of, Where({}))


def confined(work: UnitOfWork, memory: Memory, as_of: datetime | None, where: Where) -> Memory:
    """The memory, without the words that it quotes from records which may not be shown.

    Those are the records outside the filter `where`, and any retired statement in its context.
    """
    memory = Surroundings(work, as_of, where).cleared(memory)
    if not where.choices:
        return memory

    def cause(seen: Evidence | None) -> Evidence | None:
        return seen if seen and passes(work, seen.observation_id, where) else None

    return evolve(
        memory,
        # They are chosen again, since an older note may take the place of one outside the filter.
        notes=memory.notes and notes_of(work, work.memory(memory.id, as_of), as_of, where),
        replaces=tuple(claim for claim in memory.replaces if passes(work, claim.id, where)),
        rivals=tuple(claim for claim in memory.rivals if passes(work, claim.id, where)),
        paused_by=tuple(
            x if passes(work, x.id, where) else evolve(x, text="") for x in memory.paused_by
        ),
        closed_by=cause(memory.closed_by),
        concerns=tuple(evolve(each, evidence=cause(each.evidence)) for each in memory.concerns),
    )


def page_after(work: UnitOfWork, id: str | None, newest_first: bool = False) -> Query:
    """Where the page after the record with this id begins."""
    if id is None:
        return Query(newest_first=newest_first)
    row = work.stored.rows(Query(prefix=work.afresh().resolve(id)))[0]
    return Query(after=(row.at, row.id), newest_first=newest_first)


def observation(work: UnitOfWork, id: str) -> Observation:
    """One observation, or one turn of a chat."""
    id = work.resolve(id)
    state = work.find(id)
    state = state if isinstance(state, TurnState) else work.observation(id)
    return Observation(
        id=state.id,
        text=work.text(state.id),
        source=work.text(state.id, "source"),
        speaker=work.text(state.id, "speaker") or None,
        at=state.origin.at,
        trusted=state.origin.trusted,
        pending=state.pending,
        retracted=state.retracted,
        erased=state.erased,
        retracted_by=_retracted_by(work, id) if state.retracted else None,
        memory_id=None if isinstance(state, TurnState) else state.origin.memory_id,
        authority=state.origin.authority,
        organisation=work.text(id, "organisation") or None,
        metadata=decoded(work.text(id, "metadata")),
    )


def _retracted_by(work: UnitOfWork, id: str) -> str | None:
    retraction = next(entry for entry in work.entries(id) if isinstance(entry.event, Retracted))
    return work.text(id, "by", retraction.version) or None


def observations(work: UnitOfWork, paging: Query, limit: int | None) -> list[Observation]:
    """A page of observations. They include each memory's own words, if stored as evidence."""
    ids = [row.id for row in work.stored.rows(evolve(paging, kind=Kind.OBSERVATION), limit)]
    work.load(ids)
    return [observation(work, id) for id in ids]


def refusals(work: UnitOfWork, paging: Query, limit: int | None) -> list[Refusal]:
    """A page of the memories that were refused because their document didn't support them."""
    ids = [row.id for row in work.stored.rows(evolve(paging, kind=Kind.REFUSAL), limit)]
    work.load(ids)
    return [
        Refusal(
            id=state.id,
            text=work.text(state.id),
            rejection=state.origin.rejection,
            sentence=work.text(state.id, "excerpt"),
            dropped=work.text(state.id, "dropped"),
            source=work.text(state.id, "source"),
            at=state.origin.at,
        )
        for state in map(work.find, ids)
        if isinstance(state, RefusalState)
    ]


def _view(work: UnitOfWork, state: MemoryState, as_of: datetime | None, reveal: bool) -> Memory:
    memory = view(work, state, as_of, reveal=reveal)
    if memory.text or memory.erased:
        notes = notes_of(work, state, as_of)
        return evolve(memory, notes=notes) if notes else memory
    return evolve(memory, erased=True, status=Status.FORGOTTEN)  # Erased after `known_at`.


def _replayed(work: UnitOfWork, id: str, as_of: datetime | None, version: int) -> Memory:
    entries = work.entries(work.memory(id).id)
    if version > len(entries):
        raise InvalidInput(f"The memory {id} has only {len(entries)} events.")
    state = None
    for entry in entries[:version]:
        state = aggregates.evolve(id, state, entry.event)
    assert isinstance(state, MemoryState)
    then = work.afresh(entries[version - 1].recorded_at)
    return _view(then, state, as_of, reveal=False)


def _walk(
    work: UnitOfWork,
    query: Query,
    as_of: datetime | None,
    limit: int | None,
    possible: Callable[[Row], bool],
) -> Iterator[Memory]:
    """The memories of a query's rows. Each page has a work of its own, to bound what is held."""
    size = min(limit or PAGE, PAGE)
    while rows := work.stored.rows(query, size):
        page = work.afresh(work.known_at)
        yield from seen_at(page, [row.id for row in rows if possible(row)], as_of)
        query, size = evolve(query, after=(rows[-1].at, rows[-1].id)), min(size * 2, PAGE)

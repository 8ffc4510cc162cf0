"""Says what still waits to be checked. Nothing here calls a model."""

from collections.abc import Iterable
from datetime import datetime

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.shortlist import count_live, own_place, said_since
from stilltrue.application.ports.reader import SHORTLIST
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.values import DAY

_AFTER_EVERY_ID = "g"


def pending_records(context: Context, limit: int | None = None) -> int:
    """How many turns, observations and memories wait, counting no further than `limit`."""
    with context.reading() as work:
        return work.stored.count(Query(pending=True), limit)


def pending_pairs(work: UnitOfWork, ids: Iterable[str]) -> int:
    """About how many pairs these memories and observations have yet to have read.

    No search is made, so each is taken to need a full shortlist, if there are enough records.
    """
    total = 0
    for id in set(ids):
        memory = work.find_memory(id)
        if memory is None:
            total += _pairs_of_observation(work, work.observation(id))
        elif memory.queued_since:
            total += work.stored.count(said_since(memory.queued_since), SHORTLIST)
    return total


def flag_unchecked(work: UnitOfWork, found: list[Memory], as_of: datetime | None) -> list[Memory]:
    """Mark each live memory that is older than some pending evidence, which may prove it stale."""
    times = [_latest_pending(work, kind, as_of) for kind in (Kind.OBSERVATION, Kind.TURN)]
    latest = max(filter(None, times), default=None)
    if latest is None:
        return found
    return [
        evolve(memory, unchecked=True) if memory.status.live and memory.at <= latest else memory
        for memory in found
    ]


def _pairs_of_observation(work: UnitOfWork, observation: ObservationState) -> int:
    if not observation.pending:
        return 0
    own = own_place(observation)
    most = None if observation.origin.exhaustive else SHORTLIST + own
    return max(count_live(work, observation, most) - own, observation.left)


def _latest_pending(work: UnitOfWork, kind: Kind, as_of: datetime | None) -> datetime | None:
    """The time of the newest pending record of a kind, of those that were said by `as_of`."""
    # The row of a record that has only a date has the end of that day, which may be after `as_of`.
    start = None if as_of is None else (as_of + DAY, _AFTER_EVERY_ID)
    query = Query(kind=kind, pending=True, newest_first=True, after=start)
    for row in work.stored.rows(query, None if as_of or work.known_at else 1):
        record = work.find(row.id)  # There is none if it was stored after the work's `known_at`.
        if not isinstance(record, ObservationState | TurnState):
            continue
        if as_of is None or record.origin.at <= as_of:
            return row.at
    return None

"""What a namespace has waiting, for a judge and for a person."""

from attrs import evolve

from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.results import Workload
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Status


def workload(work: UnitOfWork) -> Workload:
    """Count what waits, loading as few records as possible."""
    pending = work.stored.count(Query(pending=True))
    return Workload(
        namespace=work.stored.namespace,
        pending=pending,
        pending_since=work.stored.pending_since() if pending else None,
        reviews=_reviews(work),
    )


def _reviews(work: UnitOfWork) -> int:
    """How many memories wait for a person.

    A row can't show what time has done since it was written. So those in review that have expired
    are subtracted, and the active ones that may be in a dispute or have lapsed are loaded to see.
    """
    stored, flagged = work.stored, Query(kind=Kind.MEMORY, review=True)
    if not stored.count(flagged, 1):
        return 0
    held = evolve(flagged, statuses=(Status.NEEDS_REVIEW,))
    others = [row.id for row in stored.rows(evolve(flagged, statuses=(Status.ACTIVE,)))]
    doubted = sum(bool(x.concerns or x.rivals) for x in seen_at(work, others, None))
    return stored.count(held) - stored.count(evolve(held, ended_by=work.now)) + doubted

"""What a namespace has waiting, for a judge and for a person."""

from attrs import evolve

from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.results import Workload
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Status


def workload(work: UnitOfWork) -> Workload:
    """Count from the rows, wherever they can tell."""
    pending = work.stored.count(Query(pending=True))
    return Workload(
        namespace=work.stored.namespace,
        pending=pending,
        pending_since=work.stored.pending_since() if pending else None,
        reviews=_reviews(work),
    )


def _reviews(work: UnitOfWork) -> int:
    """Time alone can end a review, end a dispute, or put a memory in review."""
    stored, flagged = work.stored, Query(kind=Kind.MEMORY, review=True)
    if not stored.count(flagged, 1):
        return 0
    held = evolve(flagged, statuses=(Status.NEEDS_REVIEW,))
    others = [row.id for row in stored.rows(evolve(flagged, statuses=(Status.ACTIVE,)))]
    doubted = sum(bool(x.concerns or x.rivals) for x in seen_at(work, others, None))
    return stored.count(held) - stored.count(evolve(held, ended_by=work.now)) + doubted

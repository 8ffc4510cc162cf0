"""Works through pending records. A model's failure leaves one pending, and goes on to the next."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse

from stilltrue.application.backlog.budget import Allowance, pairs_for
from stilltrue.application.backlog.late import check_late
from stilltrue.application.backlog.leases import Leases
from stilltrue.application.backlog.orders import read_and_obey
from stilltrue.application.backlog.pending import pending_records
from stilltrue.application.context import Context, Progress
from stilltrue.application.pipeline.check import check_observation
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.shortlist import count_live
from stilltrue.application.ports.reader import Budget
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.results import Backlog
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import MemoryState, ObservationState, TurnState
from stilltrue.domain.errors import ModelError, StorageError, UnusableReply

FAILURES = 3
"""After this many failures in a row the model is taken to be down. A bad reply doesn't count."""

_log = logging.getLogger("stilltrue")


class Checks:
    """Checks pending records for one call: has each read, and stores what follows.

    They share the budget of a call that stores so many `texts`. With `None`, there is no limit.

    With `skip_pending`, a memory that comes late is not read against the observations that are
    still pending: the call is about to check those, and they will find it then.
    With `shared`, a record that another worker has leased is left to that worker.
    """

    def __init__(
        self,
        context: Context,
        *,
        texts: int | None = None,
        skip_pending: bool = False,
        shared: bool = False,
    ) -> None:
        self._context, self._skip_pending, self._shared = context, skip_pending, shared
        self._leases = Leases(context)
        self._allowance = Allowance(pairs_for(texts), self._leases.renew)
        self.put_off: list[str] = []
        """The memories that stay pending because the budget ran out."""

    @property
    def exhausted(self) -> bool:
        """Whether the budget has run out."""
        return not self._allowance.left

    def budget_for(self, work: UnitOfWork, observation: ObservationState) -> Budget:
        """The budget to read an observation with. An exhaustive one adds a pair for each memory."""
        if observation.origin.exhaustive:
            self._allowance.left += count_live(work, observation)
        return self._allowance

    def check(self, ids: Iterable[str], progress: Progress | None = None) -> str | None:
        """Check these records in order, each with all that it leaves pending.

        A turn is read, and then its statements are checked. Return the last failure of a model.
        """
        ours = self._take(ids)
        _, error = self._check_each(ours, len(ours), progress)
        return error

    def check_oldest(
        self, limit: int | None, progress: Progress | None, leave: Callable[[str], bool]
    ) -> tuple[int, str | None]:
        """Check up to `limit` of whatever is pending. Return how many, and the last failure."""
        total = pending_records(self._context, limit)
        if not total:
            return 0, None
        return self._check_each(filterfalse(leave, self._claims(limit)), total, progress)

    def _check_each(
        self, leased: Iterable[str], total: int, progress: Progress | None
    ) -> tuple[int, str | None]:
        done, failures_in_a_row, error = 0, 0, None
        try:
            for id in leased:
                try:
                    self._check_with_consequences(id)
                    done += 1
                    failures_in_a_row = 0
                except ModelError as failure:
                    _log.warning("%s Its pairs stay pending until catch_up.", failure)
                    error = str(failure)
                    failures_in_a_row += not isinstance(failure, UnusableReply)
                    if failures_in_a_row == FAILURES:
                        break
                if progress:
                    progress(done, max(total, done))
        finally:
            with suppress(StorageError):  # Leases that can't be released run out by themselves.
                self._leases.release()
        return done, error

    def _check_with_consequences(self, first: str) -> None:
        """Check a record, and then those that it leaves pending, such as a successor."""
        waiting = deque([first])
        while waiting:
            id = waiting.popleft()
            left_pending = self._check_one(id)
            if self._pending_version(id) is None:
                self._leases.finished(id)
            waiting.extend(self._take(left_pending))
        index(self._context, Kind.MEMORY)

    def _check_one(self, id: str) -> list[str]:
        """Check one turn, observation or memory. Return the records that this leaves pending."""
        context = self._context
        with context.reading() as work:
            record = work.find(id)
            if isinstance(record, ObservationState):
                if not record.pending or self.exhausted:
                    return []
                budget = self.budget_for(work, record)
        match record:
            case TurnState():
                return read_and_obey(context, id, self._allowance)
            case ObservationState():
                return check_observation(context, id, budget)
            case MemoryState():
                late = check_late(context, record, self._allowance, self._skip_pending)
                if not late.finished:
                    self.put_off.append(id)
                return [other for other in late.queued if other != id]
        raise StorageError(f"The record {id} is marked as pending, but has nothing to check.")

    def _take(self, ids: Iterable[str]) -> list[str]:
        """Lease these records, and return those that this call is to check."""
        wanted = list(dict.fromkeys(ids))
        leased = self._leases.hold(wanted)
        return [id for id in wanted if id in leased or not self._shared]

    def _claims(self, limit: int | None) -> Iterator[str]:
        """The pending records, each leased when its turn comes.

        Those with a lease already come last, so that neither a dead worker nor a record that keeps
        failing blocks the rest. One that stays pending is tried again only if it has changed.
        """
        taken = 0
        tried: set[tuple[str, int]] = set()
        while limit is None or taken < limit:
            id = self._leases.claim()
            if id is None and not self._shared:
                with self._context.reading() as work:
                    rows = work.stored.rows(Query(pending=True), len(tried) + 1)
                id = next((row.id for row in rows if (row.id, row.version) not in tried), None)
            if id is None:
                return
            taken += 1
            yield id
            if (version := self._pending_version(id)) is not None:
                tried.add((id, version))

    def _pending_version(self, id: str) -> int | None:
        """A record's version, if it is pending."""
        with self._context.reading() as work:
            rows = work.stored.rows(Query(prefix=id))
        return next((row.version for row in rows if row.pending), None)


def work_off(
    context: Context,
    *,
    limit: int | None,
    shared: bool,
    progress: Progress | None,
    leave: Callable[[str], bool],
) -> Backlog:
    """Check pending records, oldest first, and embed the memories that wait for that."""
    checks = Checks(context, skip_pending=True, shared=shared)
    done, error = checks.check_oldest(limit, progress, leave)
    if error is None:
        try:
            index(context, Kind.MEMORY)
        except ModelError as failure:
            error = str(failure)
    return Backlog(done=done, pending=pending_records(context), error=error)

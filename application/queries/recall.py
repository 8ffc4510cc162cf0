"""Finds memories for a query, and settles what is pending against them before serving them."""

from datetime import datetime

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import BATCH, index, probes
from stilltrue.application.pipeline.shortlist import Debt, debts_of, missed, pay
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.queries.memories import flag_unchecked, live_query, seen_at
from stilltrue.application.queries.render import Recall
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain.errors import ModelError, StorageError

LOOKBACK = 500
"""With more pending passages than this close to a memory, it is served as unchecked."""


def recall(
    context: Context,
    query: str,
    *,
    limit: int,
    as_of: datetime | None,
    known_at: datetime | None,
    budget: int,
) -> Recall:
    """Serve the closest live memories, having judged at most `budget` pending pairs."""
    error = None
    if not index(context, Kind.MEMORY):
        error = "Some memories aren't indexed yet, and the store is read-only."
    probe, retries = probes(context, [[query]])[0], 3
    if known_at is not None or not budget:  # Nothing will be judged, so nothing is screened.
        with context.reading(known_at) as ledger:
            found = flag_unchecked(ledger, _closest(ledger, probe, limit, as_of), as_of)
        return Recall(memories=tuple(found), error=error)
    while True:
        with context.reading() as ledger:
            pending = ledger.reader.count(Query(pending=True), 1)
            found = _closest(ledger, probe, limit, as_of)
        if not pending:
            return Recall(memories=tuple(found), error=error)
        debts, unsure = _debts(context, found, as_of)
        overtaken = _changed(context, found, as_of)
        if overtaken and retries:
            retries -= 1
            continue
        unsure |= overtaken
        owing = [id for id in debts if debts[id]]
        if not owing or not budget or error or context.storage.read_only:
            unchecked = unsure.union(owing)
            marked = tuple(evolve(memory, unchecked=memory.id in unchecked) for memory in found)
            return Recall(memories=marked, error=error)
        # Best memory first, then search again: what it leaves behind may owe something too.
        due = debts[owing[0]][:budget]
        try:
            pay(context, due)
            index(context, Kind.MEMORY)
        except (ModelError, StorageError) as failure:
            error = str(failure)
        budget -= len(due)


def _closest(ledger: Ledger, probe: Probe, limit: int, as_of: datetime | None) -> list[Memory]:
    query, depth = live_query(ledger, as_of), limit
    while True:
        ids = [hit.id for hit in ledger.reader.search(probe, query, depth)]
        found = [memory for memory in seen_at(ledger, ids, as_of) if memory.status.live]
        if len(found) >= limit or len(ids) < depth:
            return found[:limit]
        depth *= 4


def _changed(context: Context, found: list[Memory], as_of: datetime | None) -> set[str]:
    """The memories that someone else has settled or changed since they were found."""
    with context.reading() as ledger:
        now = seen_at(ledger, [memory.id for memory in found], as_of)
    return {memory.id for memory in set(found).difference(now)}


def _debts(
    context: Context, found: list[Memory], as_of: datetime | None
) -> tuple[dict[str, list[Debt]], set[str]]:
    """What each memory owes, and the memories whose debts can't all be known."""
    try:
        complete = index(context, Kind.OBSERVATION, most=BATCH)
    except StorageError:
        complete = False
    debts, unsure = {}, set()
    for memory in found:
        with context.reading() as ledger:
            state = ledger.memory(memory.id)
            later = Query(kind=Kind.OBSERVATION, since=memory.at, pending=True)
            blind = not complete and (memory.unchecked or ledger.reader.count(later, 1))
        deferred, more = debts_of(context, state, memory.at, LOOKBACK, pending=True)
        owed = {debt.observation.id: debt for debt in (*missed(context, state), *deferred)}
        debts[memory.id] = sorted(
            (
                debt
                for debt in owed.values()
                if as_of is None or debt.observation.origin.at <= as_of
            ),
            key=lambda debt: debt.observation.origin.moment,
        )
        if blind or more:
            unsure.add(memory.id)
    return debts, unsure

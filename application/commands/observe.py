"""Remembering and observing, from the door to the report."""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.application.commands.catch_up import settle, unjudged
from stilltrue.application.commands.remember import Stored, store_memories, store_observation
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.pipeline.index import index, probes, wording
from stilltrue.application.pipeline.shortlist import SHORTLIST, examine, record
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.queries.view import verdicts
from stilltrue.application.results import Memory, Report
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain.errors import ModelError


def remember(
    context: Context,
    items: Sequence[NewMemory],
    *,
    check: bool,
    defer: bool,
    progress: Progress | None = None,
) -> list[Memory]:
    """Store memories together, then check those that need it."""
    stored = store_memories(context, items, check=check)
    error = None
    if not defer:
        try:
            total = len(items)
            index(
                context,
                Kind.MEMORY,
                progress=progress and (lambda n: progress(min(n, total), total)),
            )
            error = settle(context, [id for each in stored for id in _work(each)], progress)
        except ModelError as failure:
            error = str(failure)
    with context.reading() as ledger:
        found = seen_at(ledger, [each.memory_id for each in stored], None)
        return [
            evolve(memory, report=_report(ledger, each.observation_id, each.queued, error))
            for memory, each in zip(found, stored, strict=True)
        ]


def observe(
    context: Context,
    items: Sequence[NewObservation],
    *,
    defer: bool,
    progress: Progress | None = None,
) -> list[Report]:
    """Store observations together, then check them in the order they were said."""
    with context.writing() as ledger:
        ids = [store_observation(context, ledger, new) for new in items]
        in_order = sorted(set(ids), key=lambda id: ledger.observation(id).origin.moment)
    error = None if defer else settle(context, in_order, progress)
    with context.reading() as ledger:
        return [_report(ledger, id, (), error) for id in ids]


def rehearse(context: Context, new: NewObservation) -> Report:
    """Judge an observation, and say what it would do. The log is left as it is."""
    new = evolve(new, key=None)
    with context.reading() as ledger:
        id = store_observation(context, ledger, new)
        observation, parts = ledger.observation(id), wording(context, ledger, id)
    findings = examine(context, observation, new.text, probes(context, parts))
    with context.reading() as ledger:
        ledger.start(id, observation.origin, text=new.text)
        record(ledger, findings, complete=True)
        return evolve(report(ledger, id), pending=0, dry_run=True)


def report(ledger: Ledger, id: str) -> Report:
    """What an observation has done so far."""
    return _report(ledger, ledger.observation(id).id, (), None)


def _work(stored: Stored) -> list[str]:
    return [*filter(None, [stored.observation_id]), *stored.queued]


def _report(ledger: Ledger, id: str | None, queued: Sequence[str], error: str | None) -> Report:
    if error:  # The failure may have come further down a chain of successors.
        stuck = ledger.reader.rows(Query(kind=Kind.MEMORY, pending=True), SHORTLIST)
        queued = [*queued, *(row.id for row in stuck)]
    if id is None:
        return Report(observation_id="", pending=unjudged(ledger, queued), error=error)
    observation = ledger.observation(id)
    found = verdicts(ledger, observation)
    claims = [verdict.claim_id for verdict in found if verdict.claim_id]
    pending = unjudged(ledger, [id, *queued, *claims])
    return Report(
        observation_id=id,
        verdicts=found,
        pending=pending,
        screened_out=observation.screened_out,
        error=error,
    )

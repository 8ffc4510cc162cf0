"""Observing: store the evidence, then check it.

A reader's failure, or the end of a call's budget, leaves the work pending, and is always reported.
"""

from collections.abc import Sequence

from stilltrue.application.backlog import Checks
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.queries.report import report
from stilltrue.application.results import Report


def observe(
    context: Context,
    items: Sequence[NewObservation],
    *,
    defer: bool,
    progress: Progress | None = None,
) -> list[Report]:
    """Store observations together, then check them in the order they were said."""
    with context.writing() as work:
        ids = [store_observation(context, work, new) for new in items]
        in_order = sorted(dict.fromkeys(ids), key=lambda id: work.observation(id).origin.moment)
    checks = Checks(context, texts=len(in_order), skip_pending=len(in_order) > 1)
    error = None if defer else checks.check(in_order, progress)
    with context.reading() as work:
        # The checks that the whole call had no budget for are counted once, in its last report.
        return [report(work, id, checks.put_off if id == in_order[-1] else (), error) for id in ids]

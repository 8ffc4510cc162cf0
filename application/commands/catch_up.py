"""Catching up: erase what is due, then check what is pending."""

from collections.abc import Callable

from stilltrue.application import backlog
from stilltrue.application.commands.erase import erase_due
from stilltrue.application.context import Context, Progress
from stilltrue.application.results import Backlog


def catch_up(
    context: Context,
    *,
    limit: int | None,
    shared: bool,
    progress: Progress | None,
    leave: Callable[[str], bool] = lambda id: False,
) -> Backlog:
    """Check pending records, oldest first. When `shared`, leave those that others hold.

    A record that `leave` names, once it has been claimed, stays pending.
    """
    erase_due(context)
    return backlog.work_off(context, limit=limit, shared=shared, progress=progress, leave=leave)

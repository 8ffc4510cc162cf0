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
    newest_first: bool = False,
) -> Backlog:
    """Erase what is due, and then check pending records, oldest first unless `newest_first`.

    With `shared`, those that another worker has leased are skipped. A record stays pending if
    `leave` is true of its id, which is asked once the record has been leased.
    """
    erase_due(context)
    return backlog.work_off(
        context,
        limit=limit,
        shared=shared,
        progress=progress,
        leave=leave,
        newest_first=newest_first,
    )

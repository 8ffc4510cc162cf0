"""A large import: its turns are stored, then made searchable, and only then judged."""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.application.context import Progress
from stilltrue.application.results import Heard
from stilltrue.application.store import Store

AT_ONCE = 100
"""The most turns in a file that are judged one by one, as each is read."""


def finish(store: Store, stored: Sequence[Heard], tick: Progress) -> Heard:
    """Read and judge what these deferred calls stored, and what an interrupted import left."""
    ids = [report.observation_id for heard in stored for report in heard.reports]
    error = None
    if store.pending():
        c.note(f"Stored {c.count(len(ids), 'new turn')}. Making them searchable.")
        tick(0, 0)  # The bar's estimate of the time left starts again.
        error = store.make_searchable(progress=tick).error
    if store.pending() and not error:
        c.note(
            "Searchable now. Judging what has gone stale, newest first, which takes far longer.\n"
            "Meanwhile recall checks its own lines, or marks them unchecked.\n"
            "You may stop with Ctrl-C, and go on later with `stilltrue catch-up --newest-first`."
        )
        tick(0, 0)
        error = store.catch_up(newest_first=True, progress=tick).error
    return evolve(
        store.heard(ids),
        retracted=tuple(memory for heard in stored for memory in heard.retracted),
        skipped=tuple(message for heard in stored for message in heard.skipped),
        error=error,
    )

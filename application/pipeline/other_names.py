"""Widens a search with aliases, so that a text about "Bob" finds the memories about "Robert"."""

from collections.abc import Sequence

from stilltrue.application.context import Context
from stilltrue.application.names.using import with_other_names
from stilltrue.application.pipeline.index import Wording, probes, stored_probes, wording
from stilltrue.application.ports.reader import Alias
from stilltrue.application.ports.storage import Probe
from stilltrue.application.queries.aliases import sure_names
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.sayings import latest


def widened(parts: Wording, aliases: Sequence[Alias]) -> Wording:
    """The texts to embed for each passage, plus a copy of each with an alias swapped in."""
    return [
        list(dict.fromkeys([*part, *(with_other_names(x, [a]) for a in aliases for x in part)]))
        for part in parts
    ]


def probes_by_any_name(context: Context, id: str) -> list[Probe]:
    """The probes to search with for a record, which also cover the aliases of the names in it.

    An observation uses the aliases known when it was said, and a memory those known now.
    """
    with context.reading() as work:
        state, as_of = work.find(id), None
        if isinstance(state, ObservationState):
            as_of = latest(state.origin)
        aliases = sure_names(work, f"{work.text(id, 'context')}\n{work.text(id)}", as_of)
        parts = widened(wording(context, work, id), aliases) if aliases else None
    return probes(context, parts) if parts else stored_probes(context, id)

"""Has a text searched for under the other names of those that it names, as well as its own."""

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
    """Each passage's wordings, and then the same with each other name."""
    return [
        list(dict.fromkeys([*part, *(with_other_names(x, [a]) for a in aliases for x in part)]))
        for part in parts
    ]


def probes_by_any_name(context: Context, id: str) -> list[Probe]:
    """A record's probes. An observation has the aliases of its time, and a memory today's."""
    with context.reading() as work:
        state, as_of = work.find(id), None
        if isinstance(state, ObservationState):
            as_of = latest(state.origin)
        aliases = sure_names(work, f"{work.text(id, 'context')}\n{work.text(id)}", as_of)
        parts = widened(wording(context, work, id), aliases) if aliases else None
    return probes(context, parts) if parts else stored_probes(context, id)

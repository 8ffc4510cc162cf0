"""A memory as a host is to show it, to agents that see none of our rendering."""

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.queries.memories import cleared
from stilltrue.application.queries.render import doubts
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context, one_line, says_we
from stilltrue.domain.hosting import waits_for_parts
from stilltrue.domain.values import Status

IN_PART = "stale in part"


def shown(work: UnitOfWork, memory: Memory) -> Memory:
    """The memory with the status that its host is to show.

    One that is stale only in part reads as active until the host has copies of its true clauses.
    """
    if waits_for_parts(memory.survivor_ids, work.memory, work.now):
        return evolve(memory, status=Status.ACTIVE)
    return memory


def shown_now(context: Context, memory: Memory) -> Memory:
    """`shown`, for a caller that has no unit of work open."""
    if not memory.survivor_ids:
        return memory
    with context.reading() as work:
        return shown(work, memory)


def marks(memory: Memory) -> tuple[str, ...]:
    """The labels for a host to show beside a memory's item, such as "disputed" or "unchecked".

    A plain fact has none, and a retired memory has just its status.
    """
    if not memory.status.live:
        return (memory.status.value,)
    found = list(doubts(memory))
    if memory.stale_part:
        found.append(IN_PART)
    if memory.planned_for:
        found.append(f"planned for {memory.on or memory.planned_for.date()}")
    if memory.unchecked:
        found.append("unchecked")
    return tuple(found)


def wording(context: Context, work: UnitOfWork, memory: Memory) -> str:
    """The text of a memory's copy in a host, with the doubt, context, speaker and date it needs."""
    memory = cleared(work, memory)
    hedged = work.memory(memory.id).origin.stance and memory.excerpt
    text = (hedged or memory.text).strip()
    speaker = memory.speaker if context.language.needs_speaker(text, memory.speaker) else None
    whose = ", of ".join(filter(None, [speaker, memory.organisation if says_we(text) else None]))
    if not (memory.context and hedged and text.startswith(memory.context)):
        text = in_context(text, memory.context)
    text = f"{one_line(whose)}: {text}" if whose else text
    return f"{text} (date: {memory.on})" if memory.on else text

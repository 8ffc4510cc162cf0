"""A memory as a host is to show it, to agents that see none of our rendering."""

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.queries.render import doubts
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context, one_line, says_we
from stilltrue.domain.hosting import waits_for_parts
from stilltrue.domain.values import Status

IN_PART = "stale in part"


def shown(work: UnitOfWork, memory: Memory) -> Memory:
    """One that is stale in part stays live in its host until the true part is there too."""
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
    """What a host shows beside an item: nothing for a plain fact, and a retired one's status."""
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
    """Its words, with the doubt, question, speaker and date that they can't be read without."""
    hedged = work.memory(memory.id).origin.stance and memory.excerpt
    text = (hedged or memory.text).strip()
    speaker = memory.speaker if context.language.needs_speaker(text, memory.speaker) else None
    whose = ", of ".join(filter(None, [speaker, memory.organisation if says_we(text) else None]))
    if not (memory.context and hedged and text.startswith(memory.context)):
        text = in_context(text, memory.context)
    text = f"{one_line(whose)}: {text}" if whose else text
    return f"{text} (date: {memory.on})" if memory.on else text

"""Which of the memories that the hooks keep are worth an agent's attention in a later session.

Most of what is said to a coding agent is about the task in hand. It is kept, but not served.
"""

from stilltrue import Memory, Stance, Status
from stilltrue.application.wording import in_context
from stilltrue.domain.values import INSTRUCTION, REMARK
from stilltrue.instructions.hooks.agents import AGENTS
from stilltrue.instructions.rules import reach, tools
from stilltrue.instructions.rules.standing_alone import stands_alone


def is_lasting(memory: Memory) -> bool:
    """Whether a memory outlasts its task, or takes the place of one that did."""
    if memory.pinned or is_standing(memory):
        return not reach.points_back(memory.text)
    if any(stands_alone(each.text, None) for each in memory.replaces):
        return True
    if memory.kind == REMARK:
        return False
    # What a person stored by hand, or has frozen, was meant to be served.
    if memory.source.split(" ")[-1] not in AGENTS or memory.frozen:
        return True
    is_firm = memory.stance not in (Stance.HEDGED, Stance.REPORTED)
    return is_firm and stands_alone(memory.text, memory.context)


def is_standing(memory: Memory) -> bool:
    """Whether a memory bears on any task: a rule, or a choice of tool such as "we use pnpm"."""
    return memory.kind == INSTRUCTION or is_a_choice(memory)


def is_a_choice(memory: Memory) -> bool:
    """Whether a memory says which of some rival tools is used here."""
    words = in_context(memory.text, memory.context)
    return memory.stance is Stance.SETTLED and tools.is_our_choice(words)


def is_in_doubt(memory: Memory) -> bool:
    """Whether a memory is served with a mark."""
    settled = memory.stance is Stance.SETTLED and memory.status is Status.ACTIVE
    return not settled or bool(memory.paused_by)

"""Which of the memories that the hooks keep are worth an agent's attention in a later session.

Most of what is said to a coding agent is about the task in hand. It is kept, but not served.
"""

from stilltrue import Memory, Stance, Status
from stilltrue.application.wording import in_context
from stilltrue.domain.values import INSTRUCTION, REMARK
from stilltrue.instructions.rules import tools


def is_lasting(memory: Memory) -> bool:
    """Whether a memory outlasts its task. A remark does once it bears on one that did."""
    return memory.kind != REMARK or memory.pinned or memory.expires_at is None or is_standing(memory)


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

"""The question that an agent may put to the user, to end a doubt about a served memory."""

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.application.context import Context
from stilltrue.application.queries.render import speaker_name
from stilltrue.application.queries.view import open_rivals, standing_at
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import quoted
from stilltrue.domain.rules import doubts

QUOTED, QUOTED_CONTEXT = 160, 80
"""The most characters of a memory, and of its context, that a question quotes."""


class Question(NamedTuple):
    """What to ask, and the id of the served line that is in doubt."""

    text: str
    line_id: str


def first_question(contexts: Sequence[Context], lines: Sequence[Memory]) -> Question | None:
    """The question for the first of these lines whose doubt the user could end, if any is due."""
    by_name = {context.namespace: context for context in contexts}
    for line in lines:
        if line.unchecked or not (line.concerns or line.rivals):
            continue
        with by_name[line.namespace].reading() as work:
            if _is_due(work, line.id):
                return Question(_after(line.context) + wording(work, line.id), line.id)
            # A line that disputes another is settled by asking about that one, shown under it.
            for rival in line.rivals:
                if _is_due(work, rival.id) and not work.text(rival.id, "context"):
                    return Question(wording(work, rival.id), line.id)
    return None


def wording(work: UnitOfWork, id: str) -> str:
    """Our question about a memory. It quotes nothing but that, since evidence may be untrusted."""
    origin, speaker = work.memory(id).origin, work.text(id, "speaker")
    said_in = origin.observation_id and work.observation(origin.observation_id).origin.turn_id
    if speaker and speaker.casefold() != "user":
        lead = f"{speaker_name(speaker)} said"
    elif speaker or said_in or work.text(id, "source") == "user":
        lead = "You said"
    else:
        lead = "My notes say"
    words = work.text(id).strip().removesuffix(".")
    return f"{lead} {quoted(words, QUOTED)}. Is that still so?"


def _after(context: str | None) -> str:
    return f"After {quoted(context, QUOTED_CONTEXT)}: " if context else ""


def _is_due(work: UnitOfWork, id: str) -> bool:
    memory = work.memory(id)
    own = standing_at(work, memory, None)
    asked = (each for each in memory.asked if not work.turn(each.turn_id).retracted)
    open_doubts = doubts.answerable(memory, own, open_rivals(work, memory, own, None))
    return doubts.worth_asking(open_doubts, asked, work.now)

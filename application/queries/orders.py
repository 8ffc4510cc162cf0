"""Reports what came of the orders to forget in some turns."""

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.application.queries.memories import seen_at
from stilltrue.application.queries.view import forgotten
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import quoted
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import TurnState

QUOTED = 80
"""The most characters of a memory that a question quotes."""


class Outcomes(NamedTuple):
    """The memories that the orders named, those of them that are forgotten, and what to ask."""

    named: tuple[Memory, ...]
    forgotten: tuple[Memory, ...]
    questions: tuple[str, ...]


def outcomes(work: UnitOfWork, turns: Sequence[TurnState]) -> Outcomes:
    """What these turns' orders came to, as of now."""
    orders = [order for turn in turns if not turn.retracted for order in turn.orders]
    named = seen_at(work, list(dict.fromkeys(id for x in orders for id in x.memory_ids)), None)
    done = {id for x in orders if x.outcome is e.Obedience.FORGOTTEN for id in x.memory_ids}
    return Outcomes(
        named=tuple(named),
        forgotten=tuple(x for x in named if x.id in done and forgotten(work, x.id)),
        questions=tuple(dict.fromkeys(filter(None, (_question(work, x) for x in orders)))),
    )


def _question(work: UnitOfWork, order: e.Ordered) -> str | None:
    if order.outcome is e.Obedience.NOT_FOUND:
        return "Nothing was forgotten, since no memory matches. What should be forgotten?"
    quotes = [quoted(work.text(id), QUOTED) for id in order.memory_ids if not forgotten(work, id)]
    if not quotes or order.outcome in (e.Obedience.FORGOTTEN, e.Obedience.LISTED):
        return None
    if order.outcome is e.Obedience.PROTECTED:
        return f"{quotes[0]} can't be forgotten from this chat. Should its owner be asked?"
    if len(quotes) == 1:
        return f"Nothing was forgotten yet. Should {quotes[0]} be forgotten?"
    return f"Nothing was forgotten yet. Which should be: {' or '.join(quotes)}?"

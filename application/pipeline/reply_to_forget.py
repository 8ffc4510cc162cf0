"""Hears the reply to "Should … be forgotten?", which an order that was unsure gave the agent."""

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.forget import previous_turn
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.reply import Reply, is_disowned, with_opening
from stilltrue.application.ports.reader import Reading, Request, Statement, StatementKind
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.named import is_own, same_speaker
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.sayings import latest

RECENT = 10
"""How many of a namespace's last turns may hold the order, if its conversation isn't known."""


def read_reply_to_forget(context: Context, turn: TurnState, request: Request) -> Reply:
    """Read a turn that follows a question about forgetting. A "yes" becomes a sure order."""
    with context.reading() as work:
        ids = _in_question(work, turn)
        texts = [work.text(id) for id in ids]
    reading, language = read(context, request), context.language
    if not ids or (reading.left and not reading.statements):
        return Reply(reading)
    reading, asked = _without_question(reading, request.reply), dict.fromkeys(ids, False)
    choice = language.choice_to_forget(request.reply, request.text, texts)
    sure = turn.vouched and request.trusted and not turn.origin.after_several_questions
    if choice and sure and not is_disowned(reading, choice.span):
        orders = [Statement(choice.span, StatementKind.FORGET)] * len(choice.chosen)
        chosen = [ids[number] for number in choice.chosen]
        return Reply(with_opening(reading, choice.span, *orders), asked, to_forget=chosen)
    answer = language.short_answer(request.text)
    if answer and answer.bare:
        # A reader may give "No. It is 60k now." as one statement, which tells something.
        end = answer.span[1]
        if not any(each.span[0] < end < each.span[1] for each in reading.statements):
            reading = with_opening(reading, answer.span)
    return Reply(reading, asked)


def _in_question(work: UnitOfWork, turn: TurnState) -> list[str]:
    """The memories that the orders of the speaker's last turn may have meant."""
    previous = previous_turn(work, turn)
    if previous is None and turn.origin.opens:
        recent = Query(kind=Kind.TURN, through=latest(turn.origin), newest_first=True)
        others = (work.turn(row.id) for row in work.stored.rows(recent, RECENT))
        earlier = (x for x in others if x.origin.moment < turn.origin.moment)
        own = (x for x in earlier if same_speaker(work, turn.id, x.id))
        previous = max(own, key=lambda each: each.origin.moment, default=None)
    if previous is None or previous.retracted:
        return []
    unsure = (order for order in previous.orders if order.outcome is e.Obedience.UNSURE)
    ids = dict.fromkeys(id for order in unsure for id in order.memory_ids)
    return [id for id in ids if is_own(work, turn.id, id, turn.origin.moment)]


def _without_question(reading: Reading, question: str) -> Reading:
    """The reading, with no statement that keeps the question: it quotes what is to be forgotten."""
    statements = [
        evolve(
            each,
            context="" if each.context == question else each.context,
            question="" if each.question == question else each.question,
        )
        for each in reading.statements
    ]
    return evolve(reading, statements=statements)

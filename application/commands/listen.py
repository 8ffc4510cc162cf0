"""Listening to a chat. `listen` takes these steps, in this order:

1. Tell the user's new turns from those that were heard, and mask their secrets.
2. Store the new turns.
3. Retract the wordings that an edit has replaced.
4. Have the reader read each new turn, and store its statements (`pipeline/read_turn`).
   If it answers a question about a memory, store what that settles (`pipeline/reply`).
   Carry out its orders to forget (`backlog/orders`).
5. Check each statement against the memories, unless that reading did so already.
6. Check the memories that the retractions brought back.
7. Report what the turns came to.

The first three are one transaction, and call no model. The backlog takes the next three, and what
it can't finish stays pending.
"""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.application.backlog import Checks, flag_unchecked
from stilltrue.application.commands.retract import take_back
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.messages import Message
from stilltrue.application.pipeline.placing import Placing, UserTurn, place_turns, user_turns
from stilltrue.application.pipeline.record_turns import store_turns
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.queries.orders import outcomes
from stilltrue.application.queries.report import report
from stilltrue.application.results import Heard, Memory, Skipped
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.turns.hearing import Skip


def listen(
    context: Context,
    messages: Sequence[Message],
    options: ChatOptions,
    *,
    defer: bool,
    progress: Progress | None = None,
) -> Heard:
    """Hear the user's new turns among these messages. With `defer`, only store them."""
    turns = user_turns(messages)
    with context.writing() as work:
        placing = place_turns(context, work, turns, options)
        work.answer = ids = store_turns(context, work, turns, placing, options)
        brought_back = take_back(work, placing.replaced, {}, by="edit")
        retracted = _edited_out(work, placing.replaced, [work.text(id) for id in ids])

    checks, error = Checks(context, texts=len(ids)), None
    if not defer:
        error = checks.check(ids, progress)
        error = checks.check(brought_back) or error

    result = heard(context, ids, error, checks.put_off)
    return evolve(result, retracted=retracted, skipped=_skipped(messages, turns, placing))


def vouch(context: Context, turn_id: str) -> None:
    """Note that a turn was the user's own after all. Once it has been read, that is too late."""
    with context.writing() as work:
        turn = work.turn(turn_id)
        if turn.pending and not turn.vouched:
            work.record(turn_id, e.Vouched())


def heard(
    context: Context,
    ids: Sequence[str],
    error: str | None,
    put_off: Sequence[str] = (),
) -> Heard:
    """The result of `listen` for these stored turns: their memories and reports, as of now."""
    with context.reading() as work:
        turns = list(map(work.turn, ids))
        reports = tuple(report(work, id, put_off if id == ids[-1] else (), error) for id in ids)
        said = (work.observation(id).origin.memory_id for x in turns for id in x.observation_ids)
        claims = (verdict.claim_id for each in reports for verdict in each.verdicts)
        found = seen_at(work, list(dict.fromkeys(filter(None, [*said, *claims]))), None)
        pending = sum(each.pending for each in reports)
        memories = tuple(flag_unchecked(work, found, None) if pending else found)
        orders = outcomes(work, turns)
    return Heard(
        memories=memories,
        reports=reports,
        pending=pending,
        forget=orders.named,
        forgotten=orders.forgotten,
        questions=orders.questions,
        unread=tuple(passage for each in reports for passage in each.unread),
        error=error,
    )


def _edited_out(work: UnitOfWork, replaced: list[str], wordings: list[str]) -> tuple[Memory, ...]:
    """The memories of these turns that the new wordings no longer hold, and that have ended."""
    spans = (id for turn in map(work.turn, replaced) for id in turn.observation_ids)
    ids = dict.fromkeys(filter(None, (work.observation(id).origin.memory_id for id in spans)))
    ended = (memory for memory in seen_at(work, list(ids), None) if not memory.status.live)
    return tuple(x for x in ended if not any(x.text in wording for wording in wordings))


def _skipped(
    messages: Sequence[Message], turns: Sequence[UserTurn], placing: Placing
) -> tuple[Skipped, ...]:
    """The messages that may be new, but were not heard."""
    reasons = {n: Skip.UNKNOWN_KIND for n, each in enumerate(messages) if each.role == "unknown"}
    for number, outcome in placing.outcomes.items():
        if isinstance(outcome, Skip):
            reasons[turns[number].position] = outcome
    return tuple(Skipped(index=index, reason=reasons[index]) for index in sorted(reasons))

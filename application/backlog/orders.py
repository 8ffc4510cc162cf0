"""Carries out a turn's orders to forget, once what was said before them has been read."""

from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve

from stilltrue.application.backlog.budget import Allowance, pairs_for
from stilltrue.application.backlog.late import read_missed
from stilltrue.application.backlog.missed import missed_by
from stilltrue.application.context import Context
from stilltrue.application.pipeline import forget
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.near_misses import without_near_misses
from stilltrue.application.pipeline.read_turn import read_turn
from stilltrue.application.pipeline.shortlist import said_since
from stilltrue.application.ports.reader import Budget
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.named import Match, matches
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.errors import ModelError, UnusableReply
from stilltrue.domain.sayings import latest


def read_and_obey(context: Context, id: str, budget: Budget) -> list[str]:
    """Read a pending turn, and carry out its orders. Return the records that wait for checks.

    An order has a budget of its own, so that no recall serves what a turn that was read forgets.
    """
    waiting = read_turn(context, id, budget)
    with context.reading() as work:
        turn = work.turn(id)
        if not turn.orders_wait:
            return waiting
        rows = work.stored.rows(Query(kind=Kind.TURN, pending=True, through=latest(turn.origin)))
        work.load(row.id for row in rows)
        # A turn that isn't vouched for may yet be, but only while it is unread.
        unread = [x for x in (work.turn(row.id) for row in rows) if x.vouched]
    allowance, complete = Allowance(pairs_for(1)), True
    for earlier in sorted(unread, key=lambda each: each.origin.moment):
        if earlier.origin.moment < turn.origin.moment:
            with suppress(UnusableReply):  # That turn stays pending, and may do so for long.
                waiting += read_turn(context, earlier.id, allowance)
            complete = _obey(context, earlier.id, allowance, complete) and complete
    _obey(context, id, allowance, complete)
    return waiting


def _obey(context: Context, id: str, allowance: Allowance, complete: bool) -> bool:
    """Decide each order of a turn that waits. Return whether the turn has been read.

    Unless all that came before is `complete`ly read, an order can only lead to a question.
    """
    while True:
        with context.reading() as work:
            turn, text = work.turn(id), work.text(id)
        if not turn.orders_wait:
            return not turn.pending
        span = turn.forget[len(turn.orders)]
        wish = context.language.wish(text[slice(*span)])
        found = _meant(context, turn, wish.subject)
        checked = _check(context, turn, (x.id for x in found if x.likely), allowance)
        found = _meant(context, turn, wish.subject)  # A check may have made a successor.
        sure = wish.plain and span not in turn.unsure and complete and checked
        if sure and wish.subject:
            with suppress(ModelError):  # The order then leads to a question.
                found = without_near_misses(context, turn, text[slice(*span)], found, allowance)
        with context.writing() as work:
            if work.turn(id).version == turn.version:
                forget.decide(context, work, turn, found, sure=sure)


def _meant(context: Context, turn: TurnState, subject: str) -> list[Match]:
    if subject:
        return matches(context, turn.id, subject, turn.next_order)
    with context.reading() as work:
        return forget.said_just_before(context, work, turn)


def _check(context: Context, turn: TurnState, ids: Iterable[str], allowance: Allowance) -> bool:
    """Read the pending evidence that may tie these memories to others. Say if that was finished.

    Only a check shows that two memories are wordings of one fact, or that one replaced the other.
    """
    pending = Query(pending=True, through=latest(turn.origin))
    with context.reading() as work:
        kinds = (Kind.OBSERVATION, Kind.MEMORY)
        if not any(work.stored.count(evolve(pending, kind=kind), 1) for kind in kinds):
            return True
        texts = {id: work.text(id) for id in ids}
    index(context, Kind.OBSERVATION)
    closest = list(texts.values())[: forget.ASKED_ABOUT]
    alike = (x for text in closest for x in matches(context, turn.id, text, turn.next_order))
    for id in dict.fromkeys([*texts, *(x.id for x in alike if x.likely)]):
        with context.reading() as work:
            memory = work.memory(id)
        # A memory that is queued has missed evidence that is no longer pending, too.
        only_pending = memory.queued_since is None
        query = evolve(said_since(memory.at), pending=only_pending, through=pending.through)
        for missed in missed_by(context, id, query, allowance.left):
            try:
                if not read_missed(context, missed, allowance).finished:
                    return False
            except UnusableReply:
                return False
    return True

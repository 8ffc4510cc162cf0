"""Decides what an order to forget means, and forgets that if it is surely one thing."""

from collections.abc import Sequence

from stilltrue.application.context import Context
from stilltrue.application.metadata import decoded
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries import named
from stilltrue.application.queries.named import Match, is_own, same_speaker
from stilltrue.application.queries.view import forgotten
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.rules.validity import standing, standing_before
from stilltrue.domain.values import Moment

ASKED_ABOUT = 3
"""The most things that one question offers."""
_WHY = "Asked for in a chat."


def said_just_before(context: Context, work: UnitOfWork, turn: TurnState) -> list[Match]:
    """What "Forget that" points at: what its own turn stored before it, or else the last turn."""
    start, end = turn.forget[len(turn.orders)]
    parts = [part for part in turn.parts if part.span[0] < start]
    # Words that were not stored may be what "that" means. With those before it, the order is still
    # plain only if they are such as "Oh, sorry."
    since = parts[-1].span[1] if parts else 0
    adjoins = context.language.wish(work.text(turn.id)[since:end]).plain
    if not parts and adjoins and (previous := previous_turn(work, turn)) and previous.parts:
        parts = list(previous.parts)
        adjoins = not context.language.terms(work.text(previous.id)[parts[-1].span[1] :])
    ids = []
    for seen in map(work.observation, (part.observation_id for part in parts)):
        if seen.origin.memory_id:
            ids.append(seen.origin.memory_id)
        else:  # Mere evidence becomes a memory only as a successor.
            ids += work.claims_of(seen)
    found = (id for id in dict.fromkeys(ids) if work.find_memory(id))
    return [
        Match(id, 0.0, likely=True, sure=adjoins, has_all_terms=True)
        for id in found
        if is_own(work, turn.id, id, turn.next_order)
    ]


def decide(
    context: Context, work: UnitOfWork, turn: TurnState, found: Sequence[Match], *, sure: bool
) -> None:
    """Record what comes of a turn's next order. Unless `sure`, it can only lead to a question."""
    moment = turn.next_order
    wanted = [x for x in found if not forgotten(work, x.id)]
    near = [x for x in wanted if x.has_all_terms or x.score > wanted[0].score - named.MARGIN]
    ids = [x.id for x in near] if any(x.likely for x in near) else []
    things = _things(context, work, turn, ids)
    offered = tuple(thing[0] for thing in things[:ASKED_ABOUT])
    if not turn.origin.may_forget:
        outcome = e.Obedience.LISTED
    elif not things:
        outcome = e.Obedience.NOT_FOUND
    elif len(things) > 1 or not (sure and _is_surely_meant(work, found, things[0], moment)):
        outcome = e.Obedience.UNSURE
    elif any(_is_protected(work, turn, id) for id in things[0] if _was_live(work, id, moment)):
        outcome = e.Obedience.PROTECTED
    else:
        outcome = e.Obedience.FORGOTTEN
        offered = tuple(id for id in things[0] if not _is_protected(work, turn, id))
        for id in offered:
            event = e.Forgotten(moment=moment, others=tuple(x for x in offered if x != id))
            work.record(id, event, by=work.text(turn.id, "speaker") or "user", why=_WHY)
        refold(work, offered)
    work.record(turn.id, e.Ordered(moment=moment, outcome=outcome, memory_ids=offered))


def previous_turn(work: UnitOfWork, turn: TurnState) -> TurnState | None:
    """The same speaker's last turn before this one, in its conversation."""
    key = Key.CONVERSATION.of(turn.conversation)
    ids = list(work.stored.keyed([key]).get(key, ()))
    work.load(ids)
    earlier = (x for x in map(work.turn, ids) if x.order < turn.order)
    # An erased turn has lost its speaker's name, and must not let an older one pass for the last.
    own = (x for x in earlier if x.erased or same_speaker(work, turn.id, x.id))
    return max(own, key=lambda each: (each.order, not each.retracted), default=None)


def is_filed_elsewhere(work: UnitOfWork, turn: TurnState, id: str) -> bool:
    """Whether a memory has another value than a turn for some field of their metadata."""
    ours, its = (decoded(work.texts(each).get("metadata")) for each in (turn.id, id))
    return any(ours[name] != its[name] for name in ours.keys() & its.keys())


def _things(
    context: Context, work: UnitOfWork, turn: TurnState, ids: Sequence[str]
) -> list[list[str]]:
    """These memories, grouped by what they are about. A thing's live memories come first.

    One thing is a memory, its other wordings, and its earlier and later values.
    """
    moment, things = turn.next_order, list[list[str]]()
    for id in sorted(ids, key=lambda id: not _was_live(work, id, moment)):
        if any(id in thing for thing in things):
            continue
        thing = [id]
        for member in thing:  # The list grows as it is read.
            values = [*_replaced(work, member, moment), *_successor(work, member, moment)]
            for other in [*_wordings(context, work, member), *values]:
                wanted = is_own(work, turn.id, other, moment) and not forgotten(work, other)
                if wanted and other not in thing:
                    thing.append(other)
        things.append(sorted(thing, key=lambda id: not _was_live(work, id, moment)))
    return things


def _wordings(context: Context, work: UnitOfWork, id: str) -> list[str]:
    """The memories that a reader found to say the same as this one, and no more."""
    memory, covers = work.history(id), context.language.has_particulars_of
    others = [x.claim_id for x in memory.restatements() if work.find_memory(x.claim_id)]
    for other in _borne_on(work, id):
        if any(x.claim_id == id for x in work.history(other).restatements()):
            others.append(other)
    text = work.text(id)
    return [x for x in others if covers(text, work.text(x)) and covers(work.text(x), text)]


def _replaced(work: UnitOfWork, id: str, moment: Moment) -> list[str]:
    """The memories whose place this one had taken by then, or that its words had ended."""
    memory = work.history(id)
    linked = [x.predecessor_id for x in memory.links if x.predecessor_id != memory.origin.part_of]
    own_words = {said.observation_id for said in memory.sayings}
    for other in _borne_on(work, id):
        ending = standing_before(work.history(other), moment).closed_by
        if ending and ending.observation_id in own_words and other != memory.origin.part_of:
            linked.append(other)
    return [other for other in linked if not _was_live(work, other, moment)]


def _successor(work: UnitOfWork, id: str, moment: Moment) -> list[str]:
    """The memory that had replaced this one by then, unless it is a clause that stayed true."""
    successor_id = standing_before(work.history(id), moment).successor_id
    successor = work.find_memory(successor_id) if successor_id else None
    return [successor.id] if successor and successor.origin.part_of != id else []


def _borne_on(work: UnitOfWork, id: str) -> list[str]:
    """The memories that have a finding from this memory's words."""
    said = filter(None, (saying.observation_id for saying in work.history(id).sayings))
    return [other for seen in map(work.observation, said) for other in seen.bore_on()]


def _is_surely_meant(
    work: UnitOfWork, found: Sequence[Match], thing: Sequence[str], moment: Moment
) -> bool:
    """Whether the order names the thing as it now stands, and nothing forgotten fits better.

    To name only an earlier value is not to name the one that replaced it.
    """
    best = next(x for x in found if x.id in thing)
    current = [id for id in thing if _was_live(work, id, moment)] or thing
    named_now = any(x.sure and x.id in current for x in found)
    return named_now and (best is found[0] or best.has_all_terms or not found[0].sure)


def _is_protected(work: UnitOfWork, turn: TurnState, id: str) -> bool:
    """Whether a memory is frozen, outranks the turn, or is filed under other metadata than it."""
    memory, elsewhere = work.memory(id), is_filed_elsewhere(work, turn, id)
    return standing(memory).frozen or memory.origin.authority > turn.origin.authority or elsewhere


def _was_live(work: UnitOfWork, id: str, moment: Moment) -> bool:
    return standing_before(work.history(id), moment).live

"""Listening: store the user's new turns, masked. Each is then sorted, and its spans checked."""

from collections.abc import Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.application.commands.observe import check_all
from stilltrue.application.commands.retract import take_back
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewObservation
from stilltrue.application.messages import Message
from stilltrue.application.metadata import encoded
from stilltrue.application.pipeline import placing
from stilltrue.application.pipeline.index import words
from stilltrue.application.pipeline.placing import UserTurn, last_sentence
from stilltrue.application.pipeline.run import Run
from stilltrue.application.queries.memories import flag_unchecked, seen_at
from stilltrue.application.queries.ranking import named_by
from stilltrue.application.queries.report import report
from stilltrue.application.results import Heard, Memory, Skipped
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.errors import ModelError
from stilltrue.domain.sayings import dated, latest
from stilltrue.domain.turns.fit import Sent
from stilltrue.domain.turns.hearing import Hear, Skip
from stilltrue.domain.values import Moment, Tier, digest

_TURN, _EDIT = 2**20, 2**10
"""The ranks between two turns, and between two that are put among them: room for their spans."""


def listen(
    context: Context,
    messages: Sequence[Message],
    like: NewObservation,
    *,
    defer: bool,
    progress: Progress | None = None,
    all_new: bool = False,
    vouched: bool = True,
) -> Heard:
    """`like` has the call's options, and its key names the conversation.

    With `all_new` the caller sends no history, so words that were heard before are said again.
    Turns that are not `vouched` for may have been written by a program: see `events.Heard`.
    """
    turns, ids, replaced = placing.user_turns(messages), list[str](), list[str]()
    skipped = [
        Skipped(index=index, reason=Skip.UNKNOWN_KIND)
        for index, message in enumerate(messages)
        if message.role == "unknown"
    ]
    with context.writing(recent=True) as work:
        sent, outcomes, conversation = (
            placing.all_new(context, turns, like)
            if all_new
            else placing.place_turns(context, work, turns, like)
        )
        call = _Call(context, work, like, conversation, vouched)
        for number, outcome in outcomes.items():
            if isinstance(outcome, Hear):
                ids.append(call.store(turns[number], sent[number], outcome))
                replaced += outcome.replaces
                continue
            skipped.append(Skipped(index=turns[number].position, reason=outcome))
            if outcome is Skip.ERASED:
                call.skip_erased(sent[number].text)
        queued = take_back(work, replaced, {}, by="edit")
        dropped = _edited_out(work, replaced, [work.text(id) for id in ids])
        work.answer = ids
    run = Run.of(context, len(ids))
    error = None if defer else check_all(context, [*ids, *queued], len(ids), progress, run)[1]
    return evolve(
        heard(context, ids, error, run.put_off),
        retracted=dropped,
        skipped=tuple(sorted(skipped, key=lambda each: each.index)),
    )


def vouch(context: Context, turn_id: str) -> None:
    """Note that a turn was the user's own after all. Once it has been read, that is too late."""
    with context.writing(recent=True) as work:
        turn = work.turn(turn_id)
        if turn.pending and not turn.vouched:
            work.record(turn_id, e.Vouched())


def heard(
    context: Context,
    ids: Sequence[str],
    error: str | None,
    put_off: Sequence[str] = (),
) -> Heard:
    """What these turns have come to so far."""
    with context.reading(recent=True) as work:
        turns = list(map(work.turn, ids))
        reports = tuple(report(work, id, put_off if id == ids[-1] else (), error) for id in ids)
        said = (work.observation(id).origin.memory_id for x in turns for id in x.observation_ids)
        claims = (verdict.claim_id for each in reports for verdict in each.verdicts)
        found = seen_at(work, list(dict.fromkeys(filter(None, [*said, *claims]))), None)
        pending = sum(each.pending for each in reports)
        memories = tuple(flag_unchecked(work, found, None) if pending else found)
        wishes = [
            (work.text(turn.id)[slice(*span)], latest(turn.origin))
            for turn in turns
            for span in turn.forget
        ]
    try:
        named = named_by(context, wishes)
    except ModelError as failure:
        named, error = (), error or str(failure)
    return Heard(
        memories=memories,
        reports=reports,
        pending=pending,
        forget=named,
        error=error,
    )


def _edited_out(work: UnitOfWork, replaced: list[str], wordings: list[str]) -> tuple[Memory, ...]:
    """The memories of these turns that the new wordings no longer hold, and that have ended."""
    spans = (id for turn in map(work.turn, replaced) for id in turn.observation_ids)
    ids = dict.fromkeys(filter(None, (work.observation(id).origin.memory_id for id in spans)))
    ended = (memory for memory in seen_at(work, list(ids), None) if not memory.status.live)
    return tuple(x for x in ended if not any(x.text in wording for wording in wordings))


class _Call:
    """Stores the turns of one call, in order."""

    def __init__(
        self,
        context: Context,
        work: UnitOfWork,
        like: NewObservation,
        conversation: str | None,
        vouched: bool,
    ) -> None:
        self._context, self._work, self._like = context, work, like
        self._conversation, self._vouched = conversation, vouched
        self._serial = work.reader.position()
        self._erased_words: set[str] = set()
        self._erased_texts: list[str] = []

    def skip_erased(self, text: str) -> None:
        """An erased turn is no context for those after it, nor is a reply that has its words."""
        self._erased_words |= words(text)
        self._erased_texts.append(text)

    def store(self, turn: UserTurn, sent: Sent, how: Hear) -> str:
        """Return the new turn's id."""
        self._serial += 1
        like, local = self._like, self._work.now.astimezone()
        said = turn.message.at or like.at
        at, whole_day = dated(said, local)
        zone = (said if isinstance(said, datetime) else at if whole_day else local).utcoffset()
        rank, offset = self._serial * _TURN, int(zone.total_seconds()) if zone else 0
        beside = how.as_of or (how.before and how.before.turns[0])
        if beside and not turn.message.at:
            other = beside.turn.origin
            at, whole_day, offset = other.at, other.whole_day, other.offset
            # It goes in the lower half of the gap after that turn, or the upper half before it.
            start = other.moment.rank if how.as_of else other.moment.rank - _TURN // 2
            rank = start + (1 + self._serial % (_TURN // 2 // _EDIT - 1)) * _EDIT
        near, opens = how.place or how.before, self._conversation is None
        self._conversation = self._conversation or self._context.new_id()
        origin = e.Heard(
            moment=Moment(at, Tier.OBSERVATION.value, rank),
            whole_day=whole_day,
            offset=offset,
            conversation=near.conversation if near else self._conversation,
            opens=opens,
            order=self._order(how),
            length=len(sent.text),
            message_id=sent.message_id,
            own_time=sent.own_time,
            call_time=sent.call_time,
            trusted=like.trusted,
            authority=like.authority,
            vouched=self._vouched and how.vouched,
        )
        asked = last_sentence(self._context, turn.reply_to, question=True)
        opening = asked or self._opening(turn)
        speaker, organisation = sent.speaker
        self._work.start(
            id := self._context.new_id(),
            origin,
            text=sent.text,
            context="" if self._echoes_erased(opening) else opening,
            question=asked and digest(asked),
            source=like.source,
            speaker=speaker,
            organisation=organisation,
            metadata=encoded(like.metadata),
        )
        return id

    def _order(self, how: Hear) -> tuple[int, ...]:
        if how.place:
            return how.place.order
        if how.before:  # This sorts after all that was put before the same place earlier.
            *outer, own = how.before.order
            return *outer, own - 1, self._serial
        return (self._serial * _TURN,)

    def _opening(self, turn: UserTurn) -> str:
        earlier = (last_sentence(self._context, text) for text in (turn.follows, turn.reply_to))
        return next(filter(None, earlier), "")

    def _echoes_erased(self, opening: str) -> bool:
        shares_words = not self._erased_words.isdisjoint(words(opening))
        return shares_words or any(opening in text for text in self._erased_texts)

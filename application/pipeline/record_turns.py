"""Stores the new turns of a call, masked, each at its place in its conversation and in time."""

from collections.abc import Sequence
from datetime import datetime

from stilltrue.application.context import Context
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.metadata import encoded
from stilltrue.application.pipeline.placing import OPENING, Placing, UserTurn
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import RENDERED_LINE, words
from stilltrue.domain import events as e
from stilltrue.domain.sayings import dated
from stilltrue.domain.turns.fit import Sent
from stilltrue.domain.turns.hearing import Hear, Skip
from stilltrue.domain.values import Moment, Tier, digest

_TURN, _EDIT = 2**20, 2**10
"""The gaps in `Moment.rank` between two turns, and between two that are inserted among them.

A turn's statements take the ranks just after its own, so the gaps leave room for those.
"""


def store_turns(
    context: Context,
    work: UnitOfWork,
    turns: Sequence[UserTurn],
    placing: Placing,
    options: ChatOptions,
) -> list[str]:
    """Store those of a call's turns that are to be heard, and return their ids."""
    call, ids = _Call(context, work, options, placing.conversation), []
    heard_as = dict(placing.heard_as)
    for number, outcome in placing.outcomes.items():
        if isinstance(outcome, Hear):
            previous = heard_as.get(number - 1)
            heard_as[number] = call.store(turns[number], placing.sent[number], outcome, previous)
            ids.append(heard_as[number])
        elif outcome is Skip.ERASED:
            call.skip_erased(placing.sent[number].text)
    return ids


class _Call:
    """Stores the turns of one call, in order."""

    def __init__(
        self,
        context: Context,
        work: UnitOfWork,
        options: ChatOptions,
        conversation: str | None,
    ) -> None:
        self._context, self._work, self._options = context, work, options
        self._conversation = conversation
        self._serial = work.stored.position()
        self._erased_words: set[str] = set()
        self._erased_texts: list[str] = []

    def skip_erased(self, text: str) -> None:
        """Note a turn that is skipped as erased, so that no later turn keeps it as context."""
        self._erased_words |= words(text)
        self._erased_texts.append(text)

    def store(self, turn: UserTurn, sent: Sent, how: Hear, previous: str | None) -> str:
        """Store one turn, at the time and the place that `how` gives it, and return its id."""
        self._serial += 1
        options, local = self._options, self._work.now.astimezone()
        said = turn.message.at or options.at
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
        keep_remarks, language = self._context.keep_remarks, self._context.language
        asked = language.last_sentence(turn.reply_to, OPENING, question=True)
        quoted = "" if asked else self._last_words(turn.follows)
        reply = asked or language.last_sentence(turn.reply_to, OPENING)
        opening = quoted or reply
        origin = e.Heard(
            moment=Moment(at, Tier.OBSERVATION.value, rank),
            whole_day=whole_day,
            offset=offset,
            conversation=near.conversation if near else self._conversation,
            opens=opens,
            order=self._order(how),
            previous=previous,
            quotes_previous=bool(quoted),
            remark_seconds=None if keep_remarks is None else keep_remarks.total_seconds(),
            length=len(sent.text),
            message_id=sent.message_id,
            own_time=sent.own_time,
            call_time=sent.call_time,
            trusted=options.trusted,
            authority=options.authority,
            vouched=options.vouched and how.vouched,
            may_forget=options.forget,
            may_instruct=options.instructions,
            after_several_questions=bool(asked) and language.asks_several(turn.reply_to),
        )
        speaker, organisation = sent.speaker
        self._work.start(
            id := self._context.new_id(),
            origin,
            text=sent.text,
            context="" if self._echoes_erased(opening) else opening,
            reply=reply if quoted and not self._echoes_erased(reply) else "",
            question=asked and digest(asked),
            source=options.source,
            speaker=speaker,
            organisation=organisation,
            metadata=encoded(options.metadata),
        )
        return id

    def _order(self, how: Hear) -> tuple[int, ...]:
        if how.place:
            return how.place.order
        if how.before:  # This sorts after all that was put before the same place earlier.
            *outer, own = how.before.order
            return *outer, own - 1, self._serial
        return (self._serial * _TURN,)

    def _last_words(self, turn: str) -> str:
        """The last sentence that a user wrote in a turn, and did not paste or quote."""
        language = self._context.language
        own = language.own_words(turn, None).text if turn else ""
        return language.last_sentence(RENDERED_LINE.sub("", own), OPENING)

    def _echoes_erased(self, opening: str) -> bool:
        shares_words = not self._erased_words.isdisjoint(words(opening))
        return shares_words or any(opening in text for text in self._erased_texts)

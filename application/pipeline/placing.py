"""Tells the new turns of a `listen` call from those heard before.

This module loads the stored conversations that the call may continue. `domain/turns` decides.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.messages import Message
from stilltrue.application.metadata import encoded
from stilltrue.application.ports.storage import Key, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.sayings import turn_fingerprint
from stilltrue.domain.turns.alignment import Match, align
from stilltrue.domain.turns.fit import Fit, Known, Sent, Terms, conversations
from stilltrue.domain.turns.hearing import Hear, Skip, hearings
from stilltrue.domain.values import digest

OPENING = 300
"""The most characters that are kept of the message before a turn, as the turn's context."""
SHORT_REPLY = 5
"""A reply of up to this many words, such as "yes", is told from another by its question."""
UNIQUE_ID = 16
"""A message id this long is taken to be unique. A shorter one may be a per-chat counter."""
NEWEST = 5
"""If a call names no conversation, how many stored turns with a turn's words are followed up.

The newest are taken, and their conversations are loaded as possible matches.
"""
_LANGCHAIN_ID = "lc_"
_LOG_PAGE = 100


class UserTurn(NamedTuple):
    """The user's message with this index in the call, and the messages that lead up to it."""

    position: int
    message: Message
    reply_to: str
    follows: str


class Placing(NamedTuple):
    """A call's turns, masked; what becomes of each; and the conversation that it continues."""

    sent: list[Sent]
    outcomes: dict[int, Hear | Skip]
    conversation: str | None
    heard_as: dict[int, str]
    """The id of each turn that was heard already, by its number in the call.

    If a named conversation matched nothing, -1 gives its last stored turn, which the call follows.
    """

    @property
    def replaced(self) -> list[str]:
        """The turns whose messages now have other words."""
        return [id for x in self.outcomes.values() if isinstance(x, Hear) for id in x.replaces]


def conversation_of(key: str) -> str:
    """The digest that identifies a conversation in events, which may not hold its key."""
    return digest("conversation", key)


def user_turns(messages: Sequence[Message]) -> list[UserTurn]:
    """The user's messages that have text, each with the reply and the user's turn before it."""
    found, reply_to, follows = [], "", ""
    for position, message in enumerate(messages):
        if message.role == "assistant" and message.text.strip():
            reply_to = message.text
        elif message.role == "user" and message.text.strip():
            found.append(UserTurn(position, message, reply_to, follows))
            reply_to, follows = "", message.text
    return found


def place_turns(
    context: Context, work: UnitOfWork, turns: Sequence[UserTurn], options: ChatOptions
) -> Placing:
    """Tell a call's new turns from those that were heard."""
    if options.all_new:
        return _all_new(context, turns, options)
    search, keyed = _Search(context, work), options.key is not None
    named = conversation_of(options.key) if options.key else None
    search.load([named] if named else [])
    ids = Counter((turn.message.id, turn.message.name) for turn in turns)
    sent: list[Sent] = []
    for turn in reversed(turns):  # The latest turn is the likeliest to be found in the store.
        if ids[turn.message.id, turn.message.name] > 1:  # An id that is used twice names nothing.
            turn = turn._replace(message=evolve(turn.message, id=None))
        sent.append(_sent(turn, search.stored_text(turn), options, last=not sent))
        if not keyed:
            search.load_alike(sent[-1], alone=len(turns) == 1)
    sent.reverse()
    for number, turn in enumerate(turns):
        text = sent[number].text
        if text in search.texts and (turn is turns[-1] or len(text.split()) <= SHORT_REPLY):
            sent[number] = evolve(sent[number], question=question_digest(context, turn))
    matches = search.align(sent, keyed)
    if not keyed:
        # An erased last turn of a longer call is found in the conversation of the turns before it.
        sure = {number for number, match in matches.items() if match.fit >= Fit.WORDS}
        unplaced = (turn for number, turn in enumerate(sent[:-1] or sent) if number not in sure)
        if search.load_erased(unplaced, alone=len(turns) == 1):
            matches = search.align(sent, keyed)
        if not matches and len(sent) > 1 and search.load_expired(sent[0]):
            matches = search.align(sent, keyed)
    terms = Terms(
        trusted=options.trusted,
        authority=options.authority,
        metadata=encoded(options.metadata) or "",
    )
    known = conversations(search.heard)
    outcomes = hearings(sent, terms, known, matches, keyed=keyed, again=options.again)
    continued = matches[max(matches)].place.conversation if matches else None
    heard_as = {number: match.place.turns[-1].turn.id for number, match in matches.items()}
    if keyed and search.heard and not matches:
        heard_as[-1] = max(search.heard, key=lambda x: (x.turn.order, x.position)).turn.id
    return Placing(sent, outcomes, named or continued, heard_as)


def _all_new(context: Context, turns: Sequence[UserTurn], options: ChatOptions) -> Placing:
    """Take every turn as new, with no search, for a caller that never sends a turn twice."""
    sent = [_sent(turn, _masked(context, turn), options, last=turn is turns[-1]) for turn in turns]
    outcomes: dict[int, Hear | Skip] = {number: Hear() for number in range(len(turns))}
    return Placing(sent, outcomes, conversation_of(options.key) if options.key else None, {})


def question_digest(context: Context, turn: UserTurn) -> str:
    """A digest of the assistant's question that a turn answers. Empty if none was asked."""
    asked = context.language.last_sentence(turn.reply_to, OPENING, question=True)
    return asked and digest(asked)


class _Search:
    """Gathers the conversations that a call may belong to."""

    def __init__(self, context: Context, work: UnitOfWork) -> None:
        self._context, self._work = context, work
        self._loaded: set[str] = set()
        self.heard: list[Known] = []
        self.texts: set[str] = set()
        self._trimmed: dict[str, str] = {}
        """For each turn whose pasted text was blanked, the fingerprint of the whole."""

    def load(self, names: Iterable[str]) -> bool:
        """Add these conversations, and return whether any was new."""
        work, new = self._work, set(names) - self._loaded
        self._loaded |= new
        found = work.stored.keyed([Key.CONVERSATION.of(name) for name in new])
        ids = [id for own in found.values() for id in own]
        work.load(ids)
        known = [self._known(id) for id in ids]
        self.heard += known
        self.texts.update(each.text for each in known)
        return bool(new)

    def load_alike(self, turn: Sent, *, alone: bool) -> None:
        """Load the conversations with this turn's words or id, unless its words are loaded."""
        if turn.text in self.texts:
            return
        stored, mark = self._work.stored, turn_fingerprint(turn.text, *turn.speaker)
        ids = [row.id for row in stored.rows(Query(fingerprint=mark, newest_first=True), NEWEST)]
        ids = self._possible(ids, turn, alone)
        if turn.message_id and turn.unique:
            key = Key.MESSAGE.of(turn.message_id)
            ids += stored.keyed([key]).get(key, [])
        self.load(self._work.turn(id).conversation for id in ids)

    def load_erased(self, turns: Iterable[Sent], *, alone: bool) -> bool:
        """Add the conversations with an erased turn as long as one of these. Say if any was new."""
        by_key = {Key.ERASED_TURN.of(str(len(turn.text))): turn for turn in turns}
        found = self._work.stored.keyed(by_key)
        ids = [id for key, own in found.items() for id in self._possible(own, by_key[key], alone)]
        return self.load(self._work.turn(id).conversation for id in ids)

    def load_expired(self, first: Sent) -> bool:
        """Add the conversations whose first turn was as long as this one, and has expired."""
        key = Key.EXPIRED_OPENING.of(str(len(first.text)))
        ids = self._work.stored.keyed([key]).get(key, [])
        self._work.load(ids)
        return self.load(self._work.turn(id).conversation for id in ids)

    def stored_text(self, turn: UserTurn) -> str:
        """A turn's words as they are stored. Masking is slow, so it is spared where it can be."""
        text = turn.message.text.strip()
        if text in self.texts:
            return text
        masked = _masked(self._context, turn)
        if not (turn.reply_to or turn.follows or masked in self.texts) and self.heard:
            # A window may start with a bare password, whose question it has left out.
            answer = self._context.language.mask(text, "Password?")
            return answer if answer in self.texts else masked
        return masked

    def align(self, sent: Sequence[Sent], keyed: bool) -> dict[int, Match]:
        """Match a call's turns against the conversations gathered."""
        if self._trimmed:
            self._restore(sent)
        latest = None if keyed else self._latest([known.turn.id for known in self.heard])
        return align(sent, conversations(self.heard), keyed=keyed, latest=latest)

    def _restore(self, sent: Sequence[Sent]) -> None:
        """Restore the text of each known turn whose pasted parts were blanked, if it is sent.

        It is recognised by the fingerprint of the whole. Without that, it would not match itself.
        """
        wholes = {turn_fingerprint(turn.text, *turn.speaker): turn.text for turn in sent}
        for number, known in enumerate(self.heard):
            if whole := wholes.get(self._trimmed.get(known.turn.id, "")):
                self.heard[number] = evolve(known, text=whole)

    def _possible(self, ids: list[str], turn: Sent, alone: bool) -> list[str]:
        """Those of these stored turns that `turn` could be a repeat of.

        If it comes `alone`, with no id or time, it can only be the very latest turn, sent again.
        """
        self._work.load(ids)
        if not alone or turn.message_id or turn.own_time or turn.call_time:
            return ids
        latest = self._latest(ids)
        return [latest] if latest else []

    def _latest(self, ids: Sequence[str]) -> str | None:
        """The id of the last turn that the namespace heard, if it is among these."""
        if not ids:
            return None
        position, newest = max((self._work.entries(id)[0].position, id) for id in ids)
        while entries := self._work.stored.log(position, _LOG_PAGE):
            if any(isinstance(entry.event, e.Heard) for entry in entries):
                return None
            position = entries[-1].position
        return newest

    def _known(self, id: str) -> Known:
        turn, texts = self._work.turn(id), self._work.texts(id)
        if texts.get("whole"):
            self._trimmed[id] = texts["whole"]
        return Known(
            turn=turn,
            position=self._work.entries(id)[0].position,
            text=texts.get("text", "").replace("\n", " " if turn.redacted else "\n"),
            speaker=(texts.get("speaker", ""), texts.get("organisation", "")),
            question=texts.get("question", ""),
            terms=Terms(
                trusted=turn.origin.trusted,
                authority=turn.origin.authority,
                metadata=texts.get("metadata", ""),
            ),
        )


def _sent(turn: UserTurn, text: str, options: ChatOptions, *, last: bool) -> Sent:
    """Describe a turn for matching. The call's `at` is used only for its last turn.

    The others may be history, which was said at another time.
    """
    message = turn.message
    return Sent(
        text=text,
        speaker=(message.name or options.speaker or "", options.organisation or ""),
        message_id=message.id and digest("message", message.id),
        unique=options.key is not None or len(message.id or "") >= UNIQUE_ID,
        made_up=(message.id or "").startswith(_LANGCHAIN_ID),
        own_time=_spelled(message.at),
        call_time=_spelled(options.at) if last and not message.at else None,
    )


def _spelled(at: date | None) -> str | None:
    if at is None:
        return None
    return (at.astimezone(UTC) if isinstance(at, datetime) else at).isoformat()


def _masked(context: Context, turn: UserTurn) -> str:
    return context.language.mask(turn.message.text.strip(), turn.reply_to[-OPENING:])

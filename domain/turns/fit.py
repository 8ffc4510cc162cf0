"""A turn of a chat as it is sent, a turn that was heard, and how far one may be the other."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from itertools import groupby

from attrs import frozen

from stilltrue.domain.aggregates import TurnState


class Fit(IntEnum):
    """What shows that a turn which is sent was heard before, from the weakest sign up."""

    NONE = 0
    LENGTH = 1
    WORDS = 2
    IDENTITY = 3


@frozen(kw_only=True)
class Terms:
    """The options that a call of `listen` gives all its turns.

    The same words sent with other options, say as trusted this time, are heard again.
    """

    trusted: bool
    authority: float
    metadata: str


@frozen(kw_only=True)
class Sent:
    """A user's turn in a call. The id and the times are spelled as in `events.Heard`.

    `question` is a digest of what it answers, where that is needed to tell one "Yes" from another.
    An id is `unique` if no other conversation that the call may belong to can have used it. It is
    `made_up` if the client gives a message a new one each time that it builds the history.
    """

    text: str
    speaker: tuple[str, str]
    question: str = ""
    message_id: str | None = None
    unique: bool = False
    made_up: bool = False
    own_time: str | None = None
    call_time: str | None = None


@frozen(kw_only=True)
class Known:
    """A turn that was heard, at this `position` in the log, with what is left of its texts."""

    turn: TurnState
    position: int
    text: str
    speaker: tuple[str, str]
    question: str
    terms: Terms

    def fit(self, sent: Sent) -> Fit:
        """How far the turn that is sent may be this one."""
        if not self.turn.erased and self.speaker != sent.speaker:
            return Fit.NONE
        if self.has_the_id_of(sent):
            return Fit.IDENTITY if sent.unique else self._fit_of_text(sent)
        if self.is_another_message(sent):
            return Fit.NONE
        if sent.question and self.question and sent.question != self.question:
            return Fit.NONE
        fit = self._fit_of_text(sent)
        if fit is not Fit.NONE and self.said_at_the_same_instant(sent):
            return Fit.IDENTITY
        # A bare date or a call's time may be shared by many turns. So it counts as an identity
        # only if the text was erased, and there is nothing better to go by.
        if fit is Fit.LENGTH and any(ours == theirs for ours, theirs in self._times(sent)):
            return Fit.IDENTITY
        return fit

    def said_at_the_same_instant(self, sent: Sent) -> bool:
        """Whether both messages give the same time, and that is more than a date."""
        has_time_of_day = "T" in (sent.own_time or "")  # As in 2025-03-02T09:14:00.
        return has_time_of_day and sent.own_time == self.turn.origin.own_time

    def has_the_id_of(self, sent: Sent) -> bool:
        """Whether both have an id, and it is the same."""
        return sent.message_id is not None and sent.message_id == self.turn.origin.message_id

    def is_another_message(self, sent: Sent) -> bool:
        """Whether the caller has given the two turns different ids, or different times."""
        both_named = sent.message_id and self.turn.origin.message_id and not sent.made_up
        if both_named and not self.has_the_id_of(sent):
            return True
        return any(ours != theirs for ours, theirs in self._times(sent))

    def _times(self, sent: Sent) -> list[tuple[str, str]]:
        origin = self.turn.origin
        pairs = (origin.own_time, sent.own_time), (origin.call_time, sent.call_time)
        return [(ours, theirs) for ours, theirs in pairs if ours and theirs]

    def _fit_of_text(self, sent: Sent) -> Fit:
        if len(sent.text) != self.turn.origin.length:
            return Fit.NONE
        if self.turn.erased:
            return Fit.LENGTH
        if self.turn.redacted:  # Some words were blanked, so a space may stand for any character.
            same = all(left in (" ", new) for left, new in zip(self.text, sent.text, strict=True))
            return Fit.WORDS if same else Fit.NONE
        return Fit.WORDS if self.text == sent.text else Fit.NONE


@frozen(eq=False)
class Place:
    """The `index`th place of a conversation, and each turn that was heard there, oldest first.

    There are several if the turn was edited, or was heard on other terms or after it had expired.
    """

    conversation: str
    index: int
    is_last: bool
    turns: tuple[Known, ...]

    @property
    def order(self) -> tuple[int, ...]:
        """The key by which this place sorts in its conversation."""
        return self.turns[0].turn.order

    @cached_property
    def unexpired(self) -> tuple[Known, ...]:
        """The turns that still have their words, or whose words were erased on request."""
        return tuple(known for known in self.turns if not known.turn.expired)

    @property
    def erased(self) -> bool:
        """Whether words that were said here were erased on request."""
        return any(known.turn.erased or known.turn.redacted for known in self.unexpired)

    def fit(self, sent: Sent) -> Fit:
        """How far the turn that is sent may be one that was heard here."""
        return max(known.fit(sent) for known in self.unexpired or self.turns)

    def has_the_id_of(self, sent: Sent) -> bool:
        """Whether a turn with the same message id as `sent` was heard here."""
        return any(known.has_the_id_of(sent) for known in self.turns)


def conversations(heard: Iterable[Known]) -> dict[str, list[Place]]:
    """The places of each conversation, in order."""
    ordered = sorted(heard, key=lambda x: (x.turn.conversation, x.turn.order, x.position))
    found = {}
    for name, turns in groupby(ordered, lambda known: known.turn.conversation):
        groups = [tuple(same) for _, same in groupby(turns, lambda known: known.turn.order)]
        found[name] = [
            Place(name, index, index == len(groups) - 1, group)
            for index, group in enumerate(groups)
        ]
    return found

"""Which turns of a call are heard, and as of when, given where each was heard before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum

from attrs import evolve, frozen

from stilltrue.domain.turns.alignment import Match
from stilltrue.domain.turns.fit import Fit, Known, Place, Sent, Terms


class Skip(StrEnum):
    """Why a message that may be new was not heard."""

    ERASED = "erased"
    """The message seems to be a turn that was erased on request, which must not come back."""
    RETRY = "retry"
    """The message ends its call and has the words of a known turn, so it is taken for a retry."""
    UNKNOWN_KIND = "unknown_kind"
    """The message has text, but is of a kind that `listen` doesn't know."""


@frozen(kw_only=True)
class Hear:
    """A turn is to be stored. With no field set, it is said now and ends its conversation.

    Otherwise it goes at a `place` that is already taken, as an edit does, or just `before` one.
    With `as_of`, it counts as said just after that turn, and not now. `replaces` is the ids of its
    own earlier wordings.
    """

    place: Place | None = None
    before: Place | None = None
    as_of: Known | None = None
    replaces: tuple[str, ...] = ()
    vouched: bool = True


def hearings(
    sent: Sequence[Sent],
    terms: Terms,
    heard: Mapping[str, Sequence[Place]],
    matches: Mapping[int, Match],
    *,
    keyed: bool,
    again: bool,
) -> dict[int, Hear | Skip]:
    """What becomes of each turn, by its number in the call. One that was heard already is left out.

    An earlier turn of the call is never lost for want of a place. But if it may have been heard,
    it is heard as of then, or is not vouched for, so that it revives and retires nothing.
    With `again`, a turn that was retracted is heard anew, as of when it first was.
    """
    last, final_match = len(sent) - 1, max(matches, default=-1)
    # If the last match is the end of a known conversation, all turns after it are simply new.
    continues = bool(matches) and matches[final_match].place.is_last
    unmatched = _Unmatched(heard, matches, keyed)
    found: dict[int, Hear | Skip | None] = {}
    following: Place | None = None  # The place of the nearest later turn that has one.
    for number in reversed(range(len(sent))):
        turn = sent[number]
        if match := matches.get(number):
            if again and _was_retracted(turn, match.place):
                found[number] = Hear(place=match.place, as_of=match.place.turns[-1])
                following = match.place
            elif match.place.unexpired:
                found[number] = _matched(turn, terms, match, last=number == last, alone=last == 0)
                following = match.place
            elif match.fit is not Fit.IDENTITY and unmatched.may_be_erased(turn, following):
                found[number] = Skip.ERASED
            else:
                found[number] = _after_expiry(turn, match, following)
        elif number == last:
            found[number] = Hear()
        elif continues and number > final_match:
            found[number] = Skip.ERASED if unmatched.erased_elsewhere(turn) else Hear()
        else:
            found[number] = unmatched.hearing(turn, following)
    return {number: outcome for number, outcome in sorted(found.items()) if outcome}


def _was_retracted(turn: Sent, place: Place) -> bool:
    """Whether these very words were last heard at this place, and then taken back."""
    latest = place.turns[-1]
    return latest.turn.retracted and latest.text == turn.text and not place.erased


def _matched(
    turn: Sent, terms: Terms, match: Match, *, last: bool, alone: bool
) -> Hear | Skip | None:
    """What becomes of a turn that was found at a place. `None` if it was plainly heard already.

    It is heard again if it was edited, or comes on other terms. `last` is whether it ends its
    call, and `alone` whether it is the call's only turn.
    """
    place, fit = match
    wordings = _wordings(turn, terms, place)
    same_terms = [known for known in place.unexpired if known.terms == terms]
    edited = bool(wordings) and wordings[-1].text != turn.text
    if not edited and any(known.text == turn.text for known in same_terms):
        # The user may really have said the same thing twice. Unless an id or a time rules that
        # out, the caller is told that the turn was skipped.
        may_be_new = alone or (last and not place.is_last)
        return Skip.RETRY if may_be_new and fit is not Fit.IDENTITY and not wordings else None
    if place.erased:
        return Skip.ERASED
    latest = place.turns[-1]
    if not edited and latest.turn.retracted and latest.text == turn.text:
        return None
    replaces = tuple(known.turn.id for known in wordings if known.text != turn.text)
    as_of = None if last and place.is_last and not edited else latest
    return Hear(place=place, as_of=as_of, replaces=replaces)


def _after_expiry(turn: Sent, match: Match, following: Place | None) -> Hear | None:
    """What becomes of a turn that was found at the place of an expired one.

    The old words are gone, so it may be a different turn. It is therefore heard again, unless it
    has the same exact time and length, but in a way that can't override anything newer.
    """
    place, expired = match.place, match.place.turns[-1]
    if expired.said_at_the_same_instant(turn) and len(turn.text) == expired.turn.origin.length:
        return None
    if following or match.fit is Fit.IDENTITY:
        return Hear(place=place, as_of=expired)
    return Hear(place=place, vouched=False)


def _wordings(turn: Sent, terms: Terms, place: Place) -> list[Known]:
    """The earlier versions of this message that an edit may replace, oldest first.

    They have its id, are trusted or untrusted as it is, and have no higher authority.
    """
    return [
        known
        for known in place.unexpired
        if known.has_the_id_of(turn)
        and known.terms.trusted == terms.trusted
        and known.terms.authority <= terms.authority
    ]


def _is_twin(known: Known, turn: Sent) -> bool:
    """Whether a turn fits one that was heard, ignoring the speaker if either names none.

    An app may learn its user's name in mid-conversation, and then add it to the earlier turns.
    """
    one_is_unnamed = not (known.speaker[0] and turn.speaker[0])
    return bool(known.fit(evolve(turn, speaker=known.speaker) if one_is_unnamed else turn))


class _Unmatched:
    """Decides on the earlier turns of a call that were found at no place."""

    def __init__(
        self, heard: Mapping[str, Sequence[Place]], matches: Mapping[int, Match], keyed: bool
    ) -> None:
        self._keyed = keyed
        # With no key, a match by length may be in the wrong conversation, so its place stays open.
        taken = {x.place for x in matches.values() if keyed or x.fit >= Fit.WORDS}
        self._by_text: dict[str, list[Known]] = defaultdict(list)
        self._by_length: dict[int, list[Place]] = defaultdict(list)
        for place in (place for places in heard.values() for place in places):
            for known in place.turns:
                if not (known.turn.erased or known.turn.redacted):
                    self._by_text[known.text].append(known)
                elif place not in taken:
                    self._by_length[known.turn.origin.length].append(place)

    def hearing(self, turn: Sent, following: Place | None) -> Hear | Skip:
        """Whether and how to store an earlier turn of the call that matched no place.

        `following` is the place of the next turn of the call that did match one.
        """
        twins = [known for known in self._by_text[turn.text] if _is_twin(known, turn)]
        if unretracted := [known for known in twins if not known.turn.retracted]:
            newest = max(unretracted, key=lambda known: known.turn.origin.moment)
            return Hear(before=following, as_of=newest)
        if self.may_be_erased(turn, following):
            return Skip.ERASED
        may_have_expired = self._keyed and not following and bool(self._alike(turn))
        return Hear(before=following, vouched=not (twins or may_have_expired))

    def may_be_erased(self, turn: Sent, following: Place | None) -> bool:
        """Whether the turn may be one that was erased on request, and so must not be stored again.

        The same length is enough if the call is keyed, or a later turn of it was found at a place.
        Otherwise the erased turn may belong to any conversation, and more is needed.
        """
        if self._keyed or following:
            return any(place.erased for place in self._alike(turn))
        return self.erased_elsewhere(turn)

    def erased_elsewhere(self, turn: Sent) -> bool:
        """Whether more than its length ties this turn to an erased one of another conversation.

        The exception is an erased turn that was a conversation by itself. It has no neighbours to
        be recognised by, so there the length is enough.
        """
        return not self._keyed and any(
            (place.index == 0 and place.is_last)
            or place.fit(turn) >= Fit.WORDS
            or place.has_the_id_of(turn)
            for place in self._alike(turn)
            if place.erased
        )

    def _alike(self, turn: Sent) -> list[Place]:
        """The unmatched places that have lost some or all of their text, and that it could fit."""
        return [place for place in self._by_length[len(turn.text)] if place.fit(turn)]

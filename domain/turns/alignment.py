"""Finds the place at which each turn of a call was heard before, if it was.

An app may send a whole history, a window of it or one turn, and may have edited or dropped turns.
Ids and times are matched first, then runs of consecutive turns, then the gaps between those.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve

from stilltrue.domain.turns.fit import Fit, Place, Sent

MOST_ALIKE = 50
"""How many earlier turns with the same words, id or time are tried as a match: the latest."""


class Match(NamedTuple):
    """Where a turn was heard, and what shows it."""

    place: Place
    fit: Fit


_Run = list[tuple[int, Match]]
"""Consecutive turns of a call, by their numbers, at consecutive places of one conversation."""


def align(
    sent: Sequence[Sent], heard: Mapping[str, Sequence[Place]], *, keyed: bool, latest: str | None
) -> dict[int, Match]:
    """Where each turn that is `sent` was heard before, by its number in the call, if it was.

    If the caller named the conversation (`keyed`), `heard` has just that one. If not, it has all
    that the call may continue, and `latest` is the id of the last turn heard, if that is among
    them.
    """
    matches = _Alignment(sent, heard, keyed, latest).matches()
    if matches or not any(turn.message_id or turn.own_time for turn in sent[:-1]):
        return matches
    # Some clients give the history new ids or times on each call, so try again without those. That
    # is a weaker match, and is accepted only if it reaches the end of a known conversation.
    unnamed = [*(evolve(turn, message_id=None, own_time=None) for turn in sent[:-1]), sent[-1]]
    matches = _Alignment(unnamed, heard, keyed, latest).matches()
    end = matches[max(matches)].place if matches else None
    return matches if end and end.is_last and (len(matches) > 1 or end.index == 0) else {}


class _Alignment:
    def __init__(
        self,
        sent: Sequence[Sent],
        heard: Mapping[str, Sequence[Place]],
        keyed: bool,
        latest: str | None,
    ) -> None:
        self._sent, self._heard, self._keyed, self._latest = sent, heard, keyed, latest
        self._last = len(sent) - 1
        self._matches: dict[int, Match] = {}
        self._taken: set[Place] = set()
        self._numbers: dict[str, list[int]] = defaultdict(list)
        """For each conversation, the turns of the call that were placed in it, in order."""
        self._by_sign: dict[object, list[Place]] = defaultdict(list)
        """The places with each id, time, text or length: see `_signs`."""
        for places in heard.values():
            for place in places:
                for sign in _signs(place):
                    self._by_sign[sign].append(place)
        self._familiar = 0 if keyed else self._count_familiar()

    def _count_familiar(self) -> int:
        """How many turns at the start of the call look like some turn that was heard.

        The last two are never counted, so that the last turn can't be taken for a retry merely
        because all before it look familiar.
        """
        most = max(self._last - 1, 0)
        for number in range(most):
            if not any(self._alike(self._sent[number])):
                return number
        return most

    def matches(self) -> dict[int, Match]:
        self._match_identities()
        if len(self._matches) < len(self._sent):
            waiting = sorted(self._runs(), key=_weight, reverse=True)
            # A run that is too short to count alone may count once its neighbours are placed.
            while True:
                left = [run for run in waiting if not self._match_run(run)]
                if len(left) == len(waiting):
                    break
                waiting = sorted(left, key=_first_number)
            self._match_edits()
            self._match_gaps()
        return self._matches

    def _match_identities(self) -> None:
        """Place each turn that its id or its time identifies."""
        for number, turn in enumerate(self._sent):
            signs = ("id", turn.message_id), ("time", turn.own_time or turn.call_time)
            for place in (x for sign in signs for x in self._by_sign.get(sign, ())[-MOST_ALIKE:]):
                if place not in self._taken and place.fit(turn) is Fit.IDENTITY:
                    self._take(number, Match(place, Fit.IDENTITY))
                    break

    def _runs(self) -> Iterator[_Run]:
        """Each stretch of the call's turns that fits consecutive places of a known conversation.

        Each is as long as it can be. The search stops at one that leaves no doubt.
        """
        seen: set[tuple[int, Place]] = set()
        most = MOST_ALIKE * 1_000 + 4 * len(self._sent)
        for number, turn in enumerate(self._sent):
            if number in self._matches:
                continue
            alike = self._alike(turn)
            starts = [place for places in alike for place in places[-MOST_ALIKE:]]
            if number == 0:
                # A history usually starts where its conversation did, however long ago that was.
                openings = [place for places in alike for place in places if place.index == 0]
                starts = openings + starts
            for place in starts:
                if (number, place) not in seen and (run := self._run_through(number, place)):
                    seen.update((each, match.place) for each, match in run)
                    yield run
                    whole = _first_number(run) == 0 and _is_whole_conversation(run)
                    conclusive = whole and (self._keyed or len(run) >= max(self._last, 3))
                    # Thousands of turns that are all alike have too many runs to go through.
                    if conclusive or len(seen) > most:
                        return

    def _alike(self, turn: Sent) -> list[list[Place]]:
        """The places with a turn's words, and those that have only its length left."""
        signs = ("text", turn.text), ("length", len(turn.text))
        return [self._by_sign.get(sign, []) for sign in signs]

    def _run_through(self, number: int, place: Place) -> _Run:
        """The longest run that puts this turn at this place. Empty if it doesn't fit there."""
        places, shift = self._heard[place.conversation], place.index - number

        def fitting(numbers: range) -> Iterator[tuple[int, Match]]:
            for each in numbers:
                if not (fit := places[each + shift].fit(self._sent[each])):
                    return
                yield each, Match(places[each + shift], fit)

        onward = list(fitting(range(number, min(len(self._sent), len(places) - shift))))
        back = list(fitting(range(number - 1, max(0, -shift) - 1, -1))) if onward else []
        return back[::-1] + onward

    def _match_run(self, run: _Run) -> bool:
        """Place those of the run's turns that are free. Return False if it doesn't count yet."""
        free = [(number, match) for number, match in run if self._has_room(number, match.place)]
        agreeing = [x for x in run if self._matches.get(x[0]) == x[1]]
        if free and not self._counts(sorted(free + agreeing, key=lambda each: each[0])):
            return False
        for number, match in free:
            self._take(number, match)
        return True

    def _counts(self, run: _Run) -> bool:
        """Whether a run shows that its turns were heard, and is not a coincidence.

        People do say "Yes" or "Thanks" twice, so the shorter a run is, the more else must agree.
        """
        number, (place, _) = run[0]
        follows_known = number <= self._familiar or number - 1 in self._matches
        among_placed = bool(self._numbers[place.conversation])
        same_id = all(match.place.has_the_id_of(self._sent[each]) for each, match in run)
        if len(run) > 2:
            return True
        if len(run) == 2:
            whole = _is_whole_conversation(run)
            return follows_known or among_placed or self._keyed or whole or same_id
        if follows_known and same_id:
            return True
        if number == self._last:
            return self._is_retry(place, follows_known or among_placed)
        if among_placed:
            return True
        if place.is_last:
            # An app that trims its history may put one turn, a summary, before what it keeps.
            return follows_known or (self._keyed and number == 1)
        return place.index == 0 and follows_known and (self._keyed or bool(place.unexpired))

    def _is_retry(self, place: Place, follows_placed: bool) -> bool:
        """Whether a call's last turn, which matches `place` by itself, is a retry and so not new.

        People repeat themselves, so it is one only if that place has the latest turn that was
        heard.
        """
        if not (follows_placed and place.is_last and place.unexpired):
            return False
        in_this_conversation = self._keyed or bool(self._numbers[place.conversation])
        return in_this_conversation or any(x.turn.id == self._latest for x in place.turns)

    def _match_edits(self) -> None:
        """Place the turns that have a known id but other words.

        An id such as "3" may be used in many conversations. So it is trusted only if two other
        turns of the call, one of them later, were placed in the same conversation.
        """
        for number, turn in enumerate(self._sent):
            for place in self._by_sign.get(("id", turn.message_id), ()):
                placed = self._numbers[place.conversation]
                certain = len(placed) > 1 and placed[-1] > number
                if not (certain and self._has_room(number, place)):
                    continue
                if place.fit(evolve(turn, unique=True)):
                    self._take(number, Match(place, Fit.IDENTITY))

    def _match_gaps(self) -> None:
        """Take the turns between two matches for edits, if just as many were heard there."""
        for name, numbers in self._numbers.items():
            ends = [(-1, -1), *((x, self._matches[x].place.index) for x in numbers)]
            for (number, index), (next_number, next_index) in pairwise(ends):
                if next_number - number != next_index - index:
                    continue
                for step in range(1, next_number - number):
                    turn, place = self._sent[number + step], self._heard[name][index + step]
                    if self._has_room(number + step, place) and _may_be_edit(turn, place):
                        self._take(number + step, Match(place, Fit.NONE))

    def _has_room(self, number: int, place: Place) -> bool:
        """Whether this turn and this place are both unmatched, and a match keeps the order."""
        if number in self._matches or place in self._taken:
            return False
        numbers = self._numbers[place.conversation]
        at = bisect_left(numbers, number)
        after_previous = at == 0 or self._matches[numbers[at - 1]].place.index < place.index
        before_next = at == len(numbers) or place.index < self._matches[numbers[at]].place.index
        return after_previous and before_next

    def _take(self, number: int, match: Match) -> None:
        self._matches[number] = match
        self._taken.add(match.place)
        insort(self._numbers[match.place.conversation], number)


def _signs(place: Place) -> set[tuple[str, object]]:
    """The keys that find a place: each turn's id, time, and text or else its length."""
    signs: set[tuple[str, object]] = set()
    for known in place.turns:
        turn, origin = known.turn, known.turn.origin
        whole = not (turn.erased or turn.redacted)
        signs.add(("text", known.text) if whole else ("length", origin.length))
        signs |= {("id", origin.message_id), ("time", origin.own_time or origin.call_time)}
    return {sign for sign in signs if sign[1] is not None}


def _first_number(run: _Run) -> int:
    number, _ = run[0]
    return number


def _is_whole_conversation(run: _Run) -> bool:
    (_, first), (_, last) = run[0], run[-1]
    return first.place.index == 0 and last.place.is_last


def _weight(run: _Run) -> tuple[int, bool, int]:
    """The sort key that decides which run is tried first: the greatest.

    A turn scores 2 if its words match, and 1 if only its length does. Among equal scores, a run
    that reaches the end of its conversation wins, and then the one that was heard latest.
    """
    end = run[-1][1].place
    in_words = sum(match.fit >= Fit.WORDS for _, match in run)
    return len(run) + in_words, end.is_last, end.turns[-1].position


def _may_be_edit(turn: Sent, place: Place) -> bool:
    known = place.turns[-1]
    other_speaker = not known.turn.erased and known.speaker != turn.speaker
    return not (other_speaker or known.is_another_message(turn))

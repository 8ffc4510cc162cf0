"""Cuts a turn into sentences and clauses, and has the sorter vote on each."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from stilltrue.adapters.readers.english.clauses import Clause, clauses
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.judge import Exchange, Sorter, TurnSorter, WordVote
from stilltrue.application.wording import in_context
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.values import Span, blanked

MOST_SPANS = 5_000
"""The most spans of a turn that are read. A longer turn is read only at its start and its end."""
LONGEST_SPAN = 1_000
"""A longer sentence is read in pieces, since a model sees only the start of a long one."""
PIECE = 400
STARTS = 0.6
"""A clause is cut again before a word that is at least this likely to start a statement."""

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+(?=\S)")
_PIECE = re.compile(
    rf"\S.{{0,{PIECE}}}(?<=\S)\s*\Z|\S.{{{PIECE // 4},{PIECE}}}[,;](?=\s)"
    rf"|\S(?:.{{0,{PIECE}}}\S)?(?=\s)|\S{{1,{PIECE}}}",
    re.DOTALL,
)
"""Up to about `PIECE` characters of a long sentence, cut at a comma or a space if possible."""
_JOINT = re.compile(r"(?:(?:and|plus|but|also|so),?\s+)*(?=\S)", re.IGNORECASE)

Vote = Mapping[str, float]
"""The sorter's probabilities for one span."""


class Piece(NamedTuple):
    """A sentence or clause of a turn.

    `lead` is the earlier words that its grammar needs: "Ana", for the second clause of "Ana lives
    in Oslo and works at Acme".
    """

    span: Span
    lead: str
    vote: Vote


class _Clause(NamedTuple):
    span: Span
    lead: str


def sorted_pieces(
    sorter: Sorter | TurnSorter, text: str, opening: str, before: Exchange
) -> tuple[list[Piece], tuple[Span, ...]]:
    """A turn's pieces, and the span that is left unread. `opening` is the sentence before it."""
    found, unread = list(_clauses(text)), list[Span]()
    if len(found) > MOST_SPANS:
        half = MOST_SPANS // 2
        unread.append((found[half].span[0], found[-half - 1].span[1]))
        found = [*found[:half], *found[-half:]]
    if not found:
        return [], ()
    if hasattr(sorter, "sort_words"):
        with _failures_reported():
            words = sorter.sort_words(before, blanked(text, unread))
        return [piece for each in found for piece in _by_words(text, each, words)], tuple(unread)
    return _by_spans(sorter, text, opening, found), tuple(unread)


def _clauses(text: str) -> Iterator[_Clause]:
    for start, end in split_sentences(text):
        sentence = (bullet.end() if (bullet := _BULLET.match(text, start, end)) else start), end
        for clause, lead in _apart(clauses(text, sentence)):
            for span in _short_enough(text, clause):
                yield _Clause(span, text[slice(*lead)] if lead else "")
                lead = None


def _by_spans(sorter: Sorter, text: str, opening: str, found: Sequence[_Clause]) -> list[Piece]:
    """Have each clause voted on with only the words just before it."""
    said = [text[slice(*each.span)] for each in found]
    asks = [
        (before, in_context(words, each.lead))
        for before, words, each in zip([opening, *said], said, found, strict=False)
    ]
    with _failures_reported():
        votes = sorter.sort(asks)
    if len(votes) != len(asks):
        raise ModelError(f"The sorter gave {len(votes)} answers for {len(asks)} spans.")
    return [Piece(*each, vote) for each, vote in zip(found, votes, strict=True)]


def _by_words(text: str, clause: _Clause, words: Sequence[WordVote]) -> Iterator[Piece]:
    """Cut a clause where the sorter sees a new statement. Each piece gets its words' mean vote."""
    start, end = clause.span
    first = bisect_left(words, start + 1, key=lambda word: word.span[1])
    own = words[first : bisect_left(words, end, key=lambda word: word.span[0])]
    if not own:
        return
    # A single word is no statement, so none is cut off at either end.
    cuts = [0]
    for number in range(2, len(own) - 1):
        if own[number].votes["starts"] >= STARTS and number > cuts[-1] + 1:
            cuts.append(number)
    for low, high in pairwise([*cuts, len(own)]):
        some, left, right = own[low:high], start, end
        if high < len(own):
            right = len(text[: some[-1].span[1]].rstrip(",;:-–— "))
        if low and (joint := _JOINT.match(text, some[0].span[0], right)):
            left = joint.end()
        elif low:
            continue  # It is only punctuation.
        vote = {name: fmean(word.votes[name] for word in some) for name in some[0].votes}
        if left < right:
            yield Piece((left, right), "" if low else clause.lead, vote)


@contextmanager
def _failures_reported() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, Error) else repr(error)
        raise ModelError(f"The sorter failed: {cause}") from error


def _apart(parts: Sequence[Clause]) -> list[tuple[Span, Span | None]]:
    """Return each clause's span and lead. One that can't stand alone joins its neighbours."""
    found = [(part.span, part.lead) for part in parts[:1]]
    for before, part in pairwise(parts):
        if before.stands and part.stands:
            found.append((part.span, part.lead))
        else:
            found[-1] = (found[-1][0][0], part.span[1]), found[-1][1]
    return found


def _short_enough(text: str, span: Span) -> list[Span]:
    if span[1] - span[0] <= LONGEST_SPAN:
        return [span]
    return [piece.span() for piece in _PIECE.finditer(text, *span)]

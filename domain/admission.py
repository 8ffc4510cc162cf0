"""Whether a statement says more than the sentence that it was drawn from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate

from attrs import frozen

from stilltrue.domain.certainty import neighbours, read_stance
from stilltrue.domain.certainty.comparison import dropped
from stilltrue.domain.certainty.correction import asserted_from
from stilltrue.domain.certainty.scope import Reading, read
from stilltrue.domain.stance import Stance

Span = tuple[int, int]

_MOST_TRAILING = 3
_LONGEST_LIST = 30
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")
_TYPOGRAPHY = str.maketrans("‘’ʼ“”„–—‑", "'''\"\"\"---")


class Rejection(StrEnum):
    STRIPPED_QUALIFIER = "stripped_qualifier"
    QUOTE_NOT_FOUND = "quote_not_found"


@frozen
class Qualification:
    """The verdict on a statement, with the verbatim excerpt and the words dropped from it."""

    rejection: Rejection | None
    stance: Stance
    sentence: str
    dropped: tuple[str, ...]


def stance_in_context(
    text: str, spans: Sequence[Span], first: int, last: int
) -> tuple[Stance, Span]:
    """Return the stance of sentences `first` to `last`, and the span of all that was read.

    A neighbour is read too if it only says how sure they are, as "I may be wrong" does.
    """
    lent, span = _context(text, spans, first, last)
    own = read_stance(text[spans[first][0] : spans[last][1]])
    if own is Stance.REFUTED and lent:
        return Stance.DISPUTED, span
    return max((own, *(stance for stance, _ in lent)), key=list(Stance).index), span


def qualify(
    statement: str,
    *,
    quote: str,
    document: str,
    spans: Sequence[Span],
    stance: Stance = Stance.SETTLED,
) -> Qualification:
    """Compare a statement with the sentences that hold its quote.

    Where the quote occurs more than once, the most doubtful place decides, unless the statement
    is one of those places word for word.
    """
    proposal = read(statement[asserted_from(statement) :])
    stance = stance.at_least(proposal.stance)
    plain = _plain(statement).rstrip(".")
    verbatim: list[Qualification] = []
    others: list[Qualification] = []
    seen: set[tuple[str, str]] = set()
    for first, last in _places(quote, document, spans):
        lent, (start, end) = _context(document, spans, first, last)
        excerpt, sentence = document[start:end], document[spans[first][0] : spans[last][1]]
        if (excerpt, sentence) in seen:
            continue
        seen.add((excerpt, sentence))
        source = read(sentence[asserted_from(sentence) :])
        found = Stance.DISPUTED if source.stance is Stance.REFUTED and lent else source.stance
        for each, _ in lent:
            found = found.at_least(each)
        if plain in (_plain(sentence).rstrip("."), _plain(excerpt).rstrip(".")):
            verbatim.append(Qualification(None, stance.at_least(found), excerpt, ()))
            continue
        words = _dropped(source, lent, proposal)
        rejection = Rejection.STRIPPED_QUALIFIER if words else None
        others.append(Qualification(rejection, stance.at_least(found), excerpt, words))
    return max(
        verbatim or others,
        key=lambda each: (each.rejection is not None, list(Stance).index(each.stance)),
        default=Qualification(Rejection.QUOTE_NOT_FOUND, stance, "", ()),
    )


def _dropped(source: Reading, lent: list[tuple[Stance, str]], proposal: Reading) -> tuple[str, ...]:
    words = list(dropped(source, proposal)) if source.clauses else []
    words += [
        " ".join(neighbour.split())
        for stance, neighbour in lent
        if stance.distorting and proposal.stance.at_least(stance) is not proposal.stance
    ]
    return tuple(dict.fromkeys(words))


def _context(
    text: str, spans: Sequence[Span], first: int, last: int
) -> tuple[list[tuple[Stance, str]], Span]:
    """Return the neighbours that lend a stance to these sentences, and the span with them."""
    lent: list[tuple[Stance, str]] = []
    start, end = spans[first][0], spans[last][1]
    before = _lead_in(text, spans, first)
    if before >= 0:
        sentence = text[slice(*spans[before])]
        opens = before == 0 or text.count("\n", spans[before - 1][1], spans[before][0]) > 1
        if (stance := neighbours.leading(sentence, opens)) is not Stance.SETTLED:
            lent.append((stance, sentence))
            start = spans[before][0]
    for span in spans[last + 1 : last + 1 + _MOST_TRAILING]:
        sentence = text[slice(*span)]
        if (stance := neighbours.trailing(sentence)) is Stance.SETTLED:
            break
        lent.append((stance, sentence))
        end = span[1]
    return lent, (start, end)


def _lead_in(text: str, spans: Sequence[Span], first: int) -> int:
    """Return the sentence before this one or, for a list item, before its list."""
    at = first
    if _ITEM.match(text, spans[first][0]):
        while at > max(first - _LONGEST_LIST, 0) and _ITEM.match(text, spans[at - 1][0]):
            at -= 1
    return at - 1


def _plain(text: str) -> str:
    return " ".join(text.translate(_TYPOGRAPHY).split())


def _places(quote: str, document: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """Return the first and last sentence of each place where the quote occurs."""
    sentences = [_plain(document[start:end]) for start, end in spans]
    offsets = [0, *accumulate(len(sentence) + 1 for sentence in sentences)]
    text, wanted = " ".join(sentences), _plain(quote)
    found = list(_occurrences(wanted, text))
    whole = [
        (start, end)
        for start, end in found
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
    ]
    return list(
        dict.fromkeys(
            (bisect_right(offsets, start) - 1, bisect_left(offsets, end) - 1)
            for start, end in whole or found
        )
    )


def _occurrences(wanted: str, text: str) -> Iterator[Span]:
    end = 0
    while wanted and (start := text.find(wanted, end)) >= 0:
        end = start + len(wanted)
        yield start, end

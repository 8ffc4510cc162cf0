"""Whether a statement says more than the sentence that it was drawn from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import reduce
from itertools import accumulate

from attrs import frozen

from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.text.certainty import neighbours
from stilltrue.domain.text.certainty.comparison import dropped
from stilltrue.domain.text.certainty.correction import asserted_from
from stilltrue.domain.text.certainty.negation import dropped_negations
from stilltrue.domain.text.certainty.plans import stance_of_report
from stilltrue.domain.text.certainty.scope import Reading, read
from stilltrue.domain.values import Stance

Span = tuple[int, int]

_MOST_COMPARED = 10_000_000  # The statement's length times the places of its quote.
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
    return _lowered(stance_of_report(text[spans[first][0] : spans[last][1]]), lent), span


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
    places = _distinct(_places(quote, document, spans), document, spans)
    if len(places) * len(statement) > _MOST_COMPARED:
        raise InvalidInput(f"The quote occurs in {len(places):,} places. Give a longer quote.")
    for first, last in places:
        lent, (start, end) = _context(document, spans, first, last)
        excerpt, sentence = document[start:end], document[spans[first][0] : spans[last][1]]
        source = read(sentence[asserted_from(sentence) :])
        found = _lowered(source.stance, lent)
        if plain in (_plain(sentence).rstrip("."), _plain(excerpt).rstrip(".")):
            verbatim.append(Qualification(None, stance.at_least(found), excerpt, ()))
            continue
        words = _dropped(source, lent, proposal)
        if denials := _denied_by_lead_in(document, spans, first, proposal):
            words = (*words, *denials)
            excerpt = document[spans[_lead_in(document, spans, first)][0] : end]
        rejection = Rejection.STRIPPED_QUALIFIER if words else None
        others.append(Qualification(rejection, stance.at_least(found), excerpt, words))
    return max(
        verbatim or others,
        key=lambda each: (each.rejection is not None, list(Stance).index(each.stance)),
        default=Qualification(Rejection.QUOTE_NOT_FOUND, stance, "", ()),
    )


def _lowered(own: Stance, lent: list[tuple[Stance, str]]) -> Stance:
    if own is Stance.REFUTED and lent:  # A doubted refutation is only a dispute.
        return Stance.DISPUTED
    return reduce(Stance.at_least, (stance for stance, _ in lent), own)


def _dropped(source: Reading, lent: list[tuple[Stance, str]], proposal: Reading) -> tuple[str, ...]:
    words = list(dropped(source, proposal)) if source.clauses else []
    words += [
        " ".join(neighbour.split())
        for stance, neighbour in lent
        if stance.distorting and proposal.stance.at_least(stance) is not proposal.stance
    ]
    return tuple(dict.fromkeys(words))


def _denied_by_lead_in(text: str, spans: Sequence[Span], at: int, proposal: Reading) -> list[str]:
    """Return the negations dropped from a list's lead-in: "We don't support:", "- Windows"."""
    item, before = _ITEM.match(text, spans[at][0]), _lead_in(text, spans, at)
    lead = text[slice(*spans[before])] if item and before >= 0 else ""
    if not item or not lead.endswith(":") or len(lead) > neighbours.LONGEST:
        return []
    whole = read(f"{lead[:-1]} {text[item.end() : spans[at][1]]}")
    return [each for each in dropped_negations(whole, proposal) if each in lead]


def _context(
    text: str, spans: Sequence[Span], first: int, last: int
) -> tuple[list[tuple[Stance, str]], Span]:
    """Return the neighbours that lend a stance to these sentences, and the span with them."""
    lent: list[tuple[Stance, str]] = []
    start, end = spans[first][0], spans[last][1]
    before = _lead_in(text, spans, first)
    if before >= 0:
        sentence = text[slice(*spans[before])]
        opens = _opens_paragraph(text, spans, before)
        closes = not opens and _opens_paragraph(text, spans, before + 1)
        stance = neighbours.leading(sentence, opens)
        if stance is not Stance.SETTLED and (not closes or sentence.endswith(":")):
            lent.append((stance, sentence))
            start = spans[before][0]
    for span in spans[last + 1 : last + 1 + _MOST_TRAILING]:
        sentence = text[slice(*span)]
        if (stance := neighbours.trailing(sentence)) is Stance.SETTLED:
            break
        lent.append((stance, sentence))
        end = span[1]
    return lent, (start, end)


def _opens_paragraph(text: str, spans: Sequence[Span], at: int) -> bool:
    return at == 0 or text.count("\n", spans[at - 1][1], spans[at][0]) > 1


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


def _distinct(
    places: list[tuple[int, int]], text: str, spans: Sequence[Span]
) -> list[tuple[int, int]]:
    """Keep one of the places that read alike, so that a repetitive document is read once."""

    def surroundings(first: int, last: int) -> tuple[str, ...]:
        before = _lead_in(text, spans, first)
        around = [*spans[max(before, 0) : before + 1], *spans[first : last + 1 + _MOST_TRAILING]]
        return (str(before < 0), *(text[start:end] for start, end in around))

    kept: dict[tuple[str, ...], tuple[int, int]] = {}
    for place in places:
        kept.setdefault(surroundings(*place), place)
    return list(kept.values())


def _occurrences(wanted: str, text: str) -> Iterator[Span]:
    end = 0
    while wanted and (start := text.find(wanted, end)) >= 0:
        end = start + len(wanted)
        yield start, end

"""Checks that a proposed memory says no more than the sentence of a document that it cites."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache, reduce

from stilltrue.adapters.readers.english.certainty import neighbours
from stilltrue.adapters.readers.english.certainty.comparison import dropped
from stilltrue.adapters.readers.english.certainty.correction import asserted_from
from stilltrue.adapters.readers.english.certainty.negation import dropped_negations
from stilltrue.adapters.readers.english.certainty.plans import stance_of_report
from stilltrue.adapters.readers.english.certainty.scope import Parse, read
from stilltrue.adapters.readers.english.outline import Outline
from stilltrue.adapters.readers.english.prose import Prose, tokens_of
from stilltrue.adapters.readers.english.support import Terms, unsupported
from stilltrue.adapters.readers.english.taken_back import struck, takes_back, voiding
from stilltrue.application.ports.language import Qualification, Rejection
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Span, Stance

_Place = tuple[int, int]  # The indexes of the first and last sentence of an excerpt.
_Lent = list[tuple[Stance, str]]  # Neighbouring sentences, each with the doubt that it casts.

# A limit on work: the statement's length times the number of places where its quote occurs.
_MOST_COMPARED = 10_000_000
_MOST_TRAILING = 3
_MOST_BEFORE = 5  # Sentences that a pronoun may reach back over.
_MOST_OF_CONTEXT = 1000  # Characters read of each earlier sentence or heading.


def stance_in_context(
    text: str, spans: Sequence[Span], first: int, last: int
) -> tuple[Stance, Span]:
    """Return how sure sentences `first` to `last` are, and the span that was read to tell.

    A neighbouring sentence is included if it only says how sure they are, as "I may be wrong" does.
    """
    outline = Outline(text, spans)
    lent, (start, end) = _context(outline, first, last)
    stance = _lowered(stance_of_report(outline.sentences(first, last)), lent)
    return stance, (spans[start][0], spans[end][1])


def qualify(
    statement: str,
    *,
    quote: str,
    document: str,
    spans: Sequence[Span],
    stance: Stance = Stance.SETTLED,
) -> Qualification:
    """Compare one statement with a document. For many, make one `Document`."""
    return Document(document, spans).qualify(statement, quote=quote, stance=stance)


class Document:
    """A text with the spans of its sentences, read once for any number of statements.

    Words that are struck through or commented out count as absent. A sentence that the document
    takes back, by a correction or a heading such as "Obsolete", counts as disputed.
    """

    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._outline, self._prose = Outline(text, spans), Prose(text)
        self._starts = [start for start, _ in spans]
        self._struck = struck(text)
        self._quoted = cache(self._places_of)
        self._qualify, self._backs = cache(self._qualification), cache(self._still_holds)
        self._terms = lru_cache(maxsize=64)(Terms)
        self._read = lru_cache(maxsize=64)(_assertion)

    def qualify(
        self, statement: str, *, quote: str, stance: Stance = Stance.SETTLED
    ) -> Qualification:
        """Compare a statement with the sentences that hold its quote.

        Where the quote occurs more than once, the places that are the statement word for word
        count, or else those that support it. Of these the most doubtful decides.
        """
        return self._qualify(statement, quote, stance)

    def backs(self, sentence: str, stance: Stance) -> bool:
        """Whether the document still says `sentence`, undenied and no less surely than `stance`."""
        return self._backs(sentence, stance)

    def _qualification(self, statement: str, quote: str, stance: Stance) -> Qualification:
        proposal = _assertion(statement)
        stance = stance.at_least(proposal.stance)
        places = self._quoted(quote)
        if len(places) * len(statement) > _MOST_COMPARED:
            raise InvalidInput(f"The quote occurs in {len(places):,} places. Give a longer quote.")
        wording = _wording(statement)
        places = self._worded(places, wording) or places
        compared = [self._compare(proposal, wording, stance, *place) for place in places]
        closest = min((distance for distance, _ in compared), default=0)
        return max(
            (found for distance, found in compared if distance == closest),
            key=lambda each: (each.rejection is not None, list(Stance).index(each.stance)),
            default=Qualification(Rejection.QUOTE_NOT_FOUND, stance, "", ()),
        )

    def _still_holds(self, sentence: str, stance: Stance) -> bool:
        claim = self._read(sentence)
        floor = stance.at_least(claim.stance)
        places = self._located(self._prose.holding(sentence))
        exact = self._worded(places, _wording(sentence))
        for place in exact or places:
            if not exact and any(dropped(self._read(self._outline.sentences(*place)), claim)):
                continue
            if any(floor.at_least(each) is floor for each in self._stances(*place)):
                return True
        return False

    def _stances(self, first: int, last: int) -> Iterable[Stance]:
        """Yield each stance that sentences `first` to `last` can be read with.

        They are read as a whole, and as any one sentence whose doubting neighbours make up the
        rest.
        """
        for core in [(first, last), *((at, at) for at in range(first, last + 1))]:
            lent, reach = self._context(*core)
            if core == (first, last) or reach == (first, last):
                yield _lowered(self._read(self._outline.sentences(*core)).stance, lent)

    def _compare(
        self, proposal: Parse, wording: list[str], stance: Stance, first: int, last: int
    ) -> tuple[int, Qualification]:
        """Compare a statement with one place in the document.

        The number is how far apart they are: 0 if word for word, 1 if the place supports the
        statement, and 2 if the statement adds something.
        """
        outline = self._outline
        lent, (start, end) = self._context(first, last)
        sentence, excerpt = outline.sentences(first, last), outline.sentences(start, end)
        source = self._read(sentence)
        stance = stance.at_least(_lowered(source.stance, lent))
        if wording in (_wording(sentence), _wording(excerpt)):
            return 0, Qualification(None, stance, excerpt, ())
        stripped = _dropped(source, lent, proposal)
        if denials := _denied_by_lead_in(outline, first, proposal):
            stripped = (*stripped, *denials)
            excerpt = outline.sentences(outline.lead_in(first), end)
        sources = (excerpt, self._before(first), self._heading(first))
        added = tuple(unsupported(proposal, *map(self._terms, sources)))
        distance = 2 if added else 1
        if stripped:
            return distance, Qualification(Rejection.STRIPPED_QUALIFIER, stance, excerpt, stripped)
        rejection = Rejection.UNSUPPORTED if added else None
        return distance, Qualification(rejection, stance, excerpt, added)

    def _context(self, first: int, last: int) -> tuple[_Lent, _Place]:
        outline = self._outline
        lent, (start, end) = _context(outline, first, last)
        own, titles = outline.sentences(last, last), self._headings[first]
        against = voiding((outline.sentences(at, at) for at in titles), own)
        if end == last and last + 1 < len(outline.spans):
            following = outline.sentences(last + 1, last + 1)
            apart = outline.opens_paragraph(last + 1) or outline.item(last + 1) is not None
            if takes_back(following, own, adjoins=not (apart or following.startswith("#"))):
                against, end = [*against, following], last + 1
        return lent + [(Stance.DISPUTED, each) for each in against], (start, end)

    def _not_struck(self, span: Span) -> bool:
        before = bisect_right(self._struck, span[0], key=lambda each: each[0])
        return not before or self._struck[before - 1][1] < span[1]

    def _places_of(self, quote: str) -> list[_Place]:
        """Return the sentences where a quote occurs, without repeats in the same surroundings."""
        outline = self._outline
        kept: dict[tuple[str, ...], _Place] = {}
        for first, last in self._located(self._prose.quoted(quote)):
            after = min(last + _MOST_TRAILING, len(outline.spans) - 1)
            lead = max(outline.lead_in(first), 0)
            around = self._heading(first), self._before(first), outline.sentences(lead, lead)
            kept.setdefault((*around, outline.sentences(first, after)), (first, last))
        return list(kept.values())

    def _worded(self, places: list[_Place], wording: list[str]) -> list[_Place]:
        return [each for each in places if _wording(self._outline.sentences(*each)) == wording]

    def _located(self, found: Iterable[Span]) -> list[_Place]:
        """Return the first and last sentence of each span in `found` that is not struck through."""
        starts, found = self._starts, filter(self._not_struck, found)
        places = ((bisect_right(starts, a) - 1, bisect_left(starts, b) - 1) for a, b in found)
        return list(dict.fromkeys(places))

    def _before(self, first: int) -> str:
        return self._joined(range(max(first - _MOST_BEFORE, 0), first))

    def _heading(self, first: int) -> str:
        return self._joined(self._headings[first])

    def _joined(self, sentences: Iterable[int]) -> str:
        spans, text = self._outline.spans, self._outline.text
        chosen = (spans[at] for at in sentences)
        return "\n\n".join(
            text[start : min(end, start + _MOST_OF_CONTEXT)] for start, end in chosen
        )

    @cached_property
    def _headings(self) -> list[tuple[int, ...]]:
        return self._outline.headings()


def _assertion(text: str) -> Parse:
    return read(text[asserted_from(text) :])


def _wording(text: str) -> list[str]:
    return tokens_of(text.rstrip().rstrip("."))


def _lowered(own: Stance, lent: _Lent) -> Stance:
    if own is Stance.REFUTED and lent:  # "It is false. I may be wrong." only disputes.
        return Stance.DISPUTED
    return reduce(Stance.at_least, (stance for stance, _ in lent), own)


def _dropped(source: Parse, lent: _Lent, proposal: Parse) -> tuple[str, ...]:
    words = list(dropped(source, proposal))
    words += [
        " ".join(neighbour.split())
        for stance, neighbour in lent
        if stance.distorting and proposal.stance.at_least(stance) is not proposal.stance
    ]
    return tuple(dict.fromkeys(words))


def _denied_by_lead_in(outline: Outline, at: int, proposal: Parse) -> list[str]:
    """Return the negations dropped from a list's lead-in: "We don't support:", "- Windows"."""
    item, before = outline.item(at), outline.lead_in(at)
    lead = outline.sentences(before, before) if item and before >= 0 else ""
    if not lead.endswith(":") or len(lead) > neighbours.LONGEST:
        return []
    return [
        each for each in dropped_negations(read(f"{lead[:-1]} {item}"), proposal) if each in lead
    ]


def _context(outline: Outline, first: int, last: int) -> tuple[_Lent, _Place]:
    """Find the neighbours that cast doubt on sentences `first` to `last` ("I may be wrong.").

    Return them, and the range of sentences widened to include them.
    """
    lent: _Lent = []
    before = outline.lead_in(first)
    if before >= 0:
        sentence = outline.sentences(before, before)
        opens = outline.opens_paragraph(before)
        closes = not opens and outline.opens_paragraph(before + 1)
        stance = neighbours.leading(sentence, opens)
        if stance is not Stance.SETTLED and (not closes or sentence.endswith(":")):
            lent.append((stance, sentence))
            first = before
    for at in range(last + 1, min(last + 1 + _MOST_TRAILING, len(outline.spans))):
        sentence = outline.sentences(at, at)
        if (stance := neighbours.trailing(sentence)) is Stance.SETTLED:
            break
        lent.append((stance, sentence))
        last = at
    return lent, (first, last)

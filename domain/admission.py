"""Whether a statement says more than the sentence that it was drawn from."""

from collections.abc import Sequence
from enum import StrEnum

from attrs import frozen

from stilltrue.domain.certainty import read_stance
from stilltrue.domain.stance import Stance

Span = tuple[int, int]


class Rejection(StrEnum):
    STRIPPED_QUALIFIER = "stripped_qualifier"
    QUOTE_NOT_FOUND = "quote_not_found"


@frozen
class Qualification:
    rejection: Rejection | None
    stance: Stance
    sentence: str
    dropped: tuple[str, ...]


def stance_in_context(
    text: str, spans: Sequence[Span], first: int, last: int
) -> tuple[Stance, Span]:
    start, end = spans[first][0], spans[last][1]
    return read_stance(text[start:end]), (start, end)


def qualify(
    statement: str,
    *,
    quote: str,
    document: str,
    spans: Sequence[Span],
    stance: Stance = Stance.SETTLED,
) -> Qualification:
    at = document.find(quote)
    if at < 0:
        return Qualification(Rejection.QUOTE_NOT_FOUND, stance, "", ())
    held = [i for i, (start, end) in enumerate(spans) if end > at and start < at + len(quote)]
    source, (start, end) = stance_in_context(document, spans, held[0], held[-1])
    own = read_stance(statement)
    stripped = source.distorting and own.at_least(source) is not own
    rejection = Rejection.STRIPPED_QUALIFIER if stripped else None
    return Qualification(rejection, stance.at_least(source).at_least(own), document[start:end], ())

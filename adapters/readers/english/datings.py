"""Which clause of a text each date belongs to, and whether it announces a change."""

import re
from datetime import datetime

from stilltrue.adapters.readers.english.clauses import clauses
from stilltrue.adapters.readers.english.dates import timing
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.domain.dates import within
from stilltrue.domain.events import Dating
from stilltrue.domain.values import Span, Timing

_AHEAD = re.compile(
    r"\b(?:will|shall|going to|from|effective|starting|beginning|as of)\b|['’]ll\b"
    r"|(?:\b(?:am|is|are)|['’](?:m|s|re)) (?:\w+ )?\w{2,}ing\b",
    re.IGNORECASE,
)


def datings(text: str, at: datetime) -> tuple[Dating, ...]:
    """The dates of a text that was said at this time, each with the clause that it is in."""
    found = []
    for sentence in split_sentences(text):
        for span, when in _timings(text, sentence, at):
            if when != Timing():
                announces = bool(when.due and not when.ends and _AHEAD.search(text, *span))
                found.append(Dating(span=span, timing=when, announces=announces))
    return within(text, found, (0, len(text)))


def _timings(text: str, sentence: Span, at: datetime) -> list[tuple[Span, Timing]]:
    """Return a timing for each clause, or one for a sentence that is undated or ends as a whole."""
    whole = timing(text[slice(*sentence)], at)
    parts = [] if whole == Timing() or whole.ends else clauses(text, sentence)
    if len(parts) < 2:
        return [(sentence, whole)]
    return [(part.span, timing(text[slice(*part.span)], at)) for part in parts]

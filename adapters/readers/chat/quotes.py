"""Shows a text to a model with its secrets masked, and finds the model's quotations in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from copy import copy
from itertools import accumulate

from stilltrue.adapters.readers.credentials.values import MASK
from stilltrue.adapters.readers.secrets import mask
from stilltrue.domain.values import Span

_GAP = re.compile(r"\s{3,}")
_ELLIPSIS = re.compile(r"…|\.{3}")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Shown:
    """A text, or one `span` of it, as a model sees it. `question` is what the text answers."""

    def __init__(self, whole: str, question: str = "") -> None:
        self.span = 0, len(whole)
        self._masked = mask(whole, question)
        pieces = self._masked.split(MASK)
        self._lengths = [len(piece) for piece in pieces]
        self._masked_starts = [0, *accumulate(len(piece) + len(MASK) for piece in pieces[:-1])]
        self._starts = [0]
        for number, piece in enumerate(pieces[1:], 1):
            after = self._starts[-1] + self._lengths[number - 1]
            is_last = number == len(pieces) - 1
            self._starts.append(
                len(whole) - len(piece) if is_last else whole.find(piece, after + 1)
            )

    def only(self, span: Span) -> "Shown":
        """A stretch of the text. It is masked as the whole is, since a label may lie outside it."""
        stretch = copy(self)
        stretch.span = span
        return stretch

    @property
    def text(self) -> str:
        """The masked stretch. What was blanked out of it takes up no room."""
        start, end = map(self._in_masked, self.span)
        return _GAP.sub(lambda gap: "\n\n" if "\n" in gap[0] else " ", self._masked[start:end])

    def find(self, quote: str, after: int = 0) -> Span | None:
        """Where the whole text has this quotation from the stretch: past `after`, if it can be.

        Spacing, letter case and punctuation may differ, and an ellipsis may stand for some words.
        """
        plain = self._masked.translate(_PLAIN_QUOTES)
        start, end = map(self._in_masked, self.span)
        for body in _patterns(quote.translate(_PLAIN_QUOTES)):
            for since in (max(start, self._in_masked(after)), start):
                if found := re.compile(body, re.IGNORECASE | re.DOTALL).search(plain, since, end):
                    return self._in_whole(found.start()), self._in_whole(found.end())
        return None

    def _in_masked(self, place: int) -> int:
        piece = bisect_right(self._starts, place) - 1
        return self._masked_starts[piece] + min(place - self._starts[piece], self._lengths[piece])

    def _in_whole(self, place: int) -> int:
        piece = bisect_right(self._masked_starts, place) - 1
        return self._starts[piece] + min(place - self._masked_starts[piece], self._lengths[piece])


def _patterns(quote: str) -> Iterator[str]:
    """The ways to look for a quotation, strictest first."""
    if exact := r"\s+".join(map(re.escape, quote.split())):
        yield rf"(?<!\w){exact}(?!\w)"
        yield exact
    stretches = (r"\W*+".join(re.findall(r"\w+", each)) for each in _ELLIPSIS.split(quote))
    first, *others = [*filter(None, stretches)] or [""]
    if first:
        later = "".join(rf"(?>.*?(?<!\w){each}(?!\w))" for each in others)
        # The text's own signs come with the words, as in "-5", "50%" and "C++".
        yield rf"[^\w\s]{{0,3}}(?<!\w){first}(?!\w){later}[^\w\s]{{0,3}}"

"""Where a sentence stands in its document: its paragraph, its list and its headings."""

import re
from collections.abc import Sequence

from attrs import frozen

from stilltrue.domain.values import Span

_LONGEST_LIST = 30
_LONGEST_TITLE = 100
_UNMARKED_DEPTH = 100  # A title with no "#" or underline is nested under all that have one.
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")
_UNDERLINE = re.compile(r"\s{1,4}[-=~^]{3,}\s")


@frozen
class Outline:
    """A text with the spans of its sentences, which are named by their index."""

    text: str
    spans: Sequence[Span]

    def sentences(self, first: int, last: int) -> str:
        return self.text[self.spans[first][0] : self.spans[last][1]]

    def item(self, at: int) -> str | None:
        """Return a list item without its bullet."""
        bullet = _ITEM.match(self.text, self.spans[at][0])
        return self.text[bullet.end() : self.spans[at][1]] if bullet else None

    def opens_paragraph(self, at: int) -> bool:
        return at == 0 or self.text.count("\n", self.spans[at - 1][1], self.spans[at][0]) > 1

    def lead_in(self, first: int) -> int:
        """Return the index of the sentence before `first`, or before its list. -1 if none."""
        at, floor = first, max(first - _LONGEST_LIST, 0)
        while at > floor and self._listed(at) and self._listed(at - 1):
            at -= 1
        return at - 1

    def headings(self) -> list[tuple[int, ...]]:
        """For each sentence, list the indexes of its titles, list lead-in or table header."""
        found: list[tuple[int, ...]] = []
        titles: dict[int, int] = {}
        label: tuple[int, ...] = ()
        for at in range(len(self.spans)):
            line = self.sentences(at, at)
            row = line.startswith("|")
            if depth := self._depth(at, line):
                titles = {outer: title for outer, title in titles.items() if outer < depth}
            part = self._listed(at) or (row and at and self.text[self.spans[at - 1][0]] == "|")
            if not part and (depth or row or self.opens_paragraph(at)):
                label = ()
            found.append((*titles.values(), *label))
            if depth:
                titles[depth] = at
            elif not part and (row or (at + 1 < len(self.spans) and self._listed(at + 1))):
                label = (at,)
        return found

    def _depth(self, at: int, line: str) -> int:
        """Return a title's depth, and 0 for any other sentence."""
        if len(line) > _LONGEST_TITLE or self._listed(at) or line.startswith("|"):
            return 0
        if line.startswith("#"):
            return len(line) - len(line.lstrip("#"))
        if _UNDERLINE.match(self.text, self.spans[at][1]):
            return 1 if at == 0 else 2
        alone = self.opens_paragraph(at) and self.text.startswith(("\n", "\r"), self.spans[at][1])
        return _UNMARKED_DEPTH if alone and line[-1] not in ".!?" else 0

    def _listed(self, at: int) -> bool:
        return bool(_ITEM.match(self.text, self.spans[at][0]))

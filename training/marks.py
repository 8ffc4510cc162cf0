"""A user's turn with a label on each of its spans, and the notation that such turns are kept in.

In `⟦task⟧no, ⟦rule⟧we never sleep in tests`, each marker opens a span that runs to the next.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_MARKER = re.compile(r"⟦([a-z,]+)⟧")


class Part(NamedTuple):
    """A span's text, with the space after it. The README in this folder defines the labels."""

    text: str
    kind: str
    flags: frozenset[str] = frozenset()


class Marked(NamedTuple):
    """A turn, after the user's `earlier` one and the assistant's message `before` it."""

    parts: tuple[Part, ...]
    earlier: str = ""
    before: str = ""

    @property
    def text(self) -> str:
        """The turn as the user sent it."""
        return "".join(part.text for part in self.parts)


def part(text: str, label: str) -> Part:
    """A span with a label such as `fact,dep`."""
    kind, *flags = label.split(",")
    return Part(text, kind, frozenset(flags))


def parsed(marked: str) -> tuple[Part, ...]:
    """The spans of a turn that has its markers in it."""
    pieces = _MARKER.split(marked)[1:]
    return tuple(map(part, pieces[1::2], pieces[::2]))


def cut(text: str, starts: Sequence[tuple[int, str]]) -> tuple[Part, ...]:
    """The spans of a turn, from where each starts and its label."""
    ends = [*(start for start, _ in starts[1:]), len(text)]
    spans = zip(starts, ends, strict=True)
    return tuple(part(text[start:end], label) for (start, label), end in spans)

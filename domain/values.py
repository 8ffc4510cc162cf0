"""The small values that memories are described with."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from enum import IntEnum, StrEnum
from hashlib import blake2b
from typing import NamedTuple

from attrs import frozen

ID_LENGTH = 24
TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)
INSTRUCTION = "instruction"
"""The kind of a memory that is served whatever the question."""
REMARK = "remark"
"""The kind of a memory that tells something in a chat, but nothing lasting: an event, say."""

Span = tuple[int, int]


class Status(StrEnum):
    """Whether a memory is served, and if not, why."""

    ACTIVE = "active"
    NEEDS_REVIEW = "needs_review"
    SUPERSEDED = "superseded"
    REFUTED = "refuted"
    EXPIRED = "expired"
    FORGOTTEN = "forgotten"

    @property
    def live(self) -> bool:
        """Whether a memory with this status is still served."""
        return self is Status.ACTIVE or self is Status.NEEDS_REVIEW


class Stance(StrEnum):
    """How settled a claim is. The members are in order, from most settled to least."""

    SETTLED = "settled"
    REPORTED = "reported"
    HEDGED = "hedged"
    DISPUTED = "disputed"
    REFUTED = "refuted"

    def at_least(self, other: "Stance") -> "Stance":
        """Return the less settled of the two."""
        return max(self, other, key=_LADDER.index)

    def with_doubt_of(self, other: "Stance") -> "Stance":
        """Combine two stances of one piece of evidence.

        One that isn't decisive wins, even over `REFUTED`: a hedged denial must not retire a memory.
        """
        if self.decisive == other.decisive:
            return self.at_least(other)
        return other if self.decisive else self

    @property
    def distorting(self) -> bool:
        """Whether stating the claim plainly would misreport its source."""
        return self not in (Stance.SETTLED, Stance.REPORTED)

    @property
    def decisive(self) -> bool:
        """Whether evidence of this stance may retire a memory."""
        return self in (Stance.SETTLED, Stance.REFUTED)


_LADDER = tuple(Stance)


class Epistemic(StrEnum):
    """Whose claim a memory is. Independent of how settled it is."""

    WORLD = "world"
    EXPERIENCE = "experience"
    OBSERVATION = "observation"
    OPINION = "opinion"
    PREFERENCE = "preference"
    PROCEDURE = "procedure"
    NEGATIVE_RESULT = "negative_result"

    @property
    def personal(self) -> bool:
        """Whether a memory of this kind can be changed only by the person who said it."""
        return self in (Epistemic.OPINION, Epistemic.PREFERENCE, Epistemic.EXPERIENCE)


class Tier(IntEnum):
    """What comes first among things that were said at the same time."""

    MEMORY = 0
    OBSERVATION = 1
    DECISION = 2


class Moment(NamedTuple):
    """A place in the order of things said, which never depends on the order of delivery.

    Moments sort by time, then by `Tier`, then by `rank`, which is for an order that is known, such
    as that of a chat's turns. Things with equal moments have no order among them.
    """

    at: datetime
    tier: int
    rank: int = 0


class Days(NamedTuple):
    """A run of days, with both of its ends."""

    first: date
    last: date

    @property
    def length(self) -> int:
        """How many days it covers, counting both the first and the last."""
        return (self.last - self.first).days + 1

    def overlaps(self, other: "Days") -> bool:
        """Whether the two share a day."""
        return self.first <= other.last and other.first <= self.last


@frozen
class Timing:
    """What a sentence says about time. A field is `None` unless the sentence leaves no doubt."""

    on: date | None = None
    """The one day that a relative or yearless date means, past or future."""
    due: datetime | None = None
    """The future time at which what the sentence announces happens or begins."""
    ends: datetime | None = None
    """When what the sentence says stops being true, or stops being still to come."""
    passes: date | None = None
    """The last day of the time that the sentence is about, if it isn't safe to end it then."""


def digest(*parts: object) -> str:
    """Make the id that the same parts always give."""
    joined = "\0".join(["\1" if part is None else str(part) for part in parts])
    return blake2b(joined.encode(errors="surrogatepass"), digest_size=ID_LENGTH // 2).hexdigest()


def overlap(one: Span, other: Span) -> int:
    """How many characters two spans share."""
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces for these spans, so that every other word keeps its offset."""
    pieces = []
    copied_to = 0
    for start, end in sorted(spans):
        start = max(start, copied_to)  # Spans may overlap.
        pieces.append(text[copied_to:start])
        pieces.append(re.sub(r"[^\n]", " ", text[start:end]))
        copied_to = max(end, copied_to)
    pieces.append(text[copied_to:])
    return "".join(pieces)


def only(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces for all but these spans, which are in order."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return blanked(text, zip(edges[::2], edges[1::2], strict=True))

"""What of a chat counts: which spans of a turn are evidence, or worth keeping."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from stilltrue.adapters.readers.english.admission import stance_in_context
from stilltrue.adapters.readers.english.clauses import Clause, clauses
from stilltrue.domain.values import Span, Stance

KEEP = 0.5
"""From this probability of being lasting or a standing instruction, a span is a memory."""
ASSERTS = 0.35
"""From this probability of being the speaker's own assertion, it is evidence."""
MOST_SPANS = 5_000
"""How many spans of a turn are read: half of them at each end."""
LONGEST_SPAN = 1_000
"""A longer sentence is read in pieces, since a model sees only the start of a long one."""
PIECE = 400

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+(?=\S)")
_PIECE = re.compile(
    rf"\S.{{0,{PIECE}}}(?<=\S)\s*\Z|\S.{{{PIECE // 4},{PIECE}}}[,;](?=\s)"
    rf"|\S(?:.{{0,{PIECE}}}\S)?(?=\s)|\S{{1,{PIECE}}}",
    re.DOTALL,
)
"""The rest of a sentence; or else as much as fits, up to a comma, a space or any letter."""
_LINE = re.compile(r"^- (?:\[[^\]\n]*\] )?(.+(?:\n  .*)*)", re.MULTILINE)


class Use(Enum):
    """What becomes of a span."""

    NOTHING = auto()
    EVIDENCE = auto()
    FACT = auto()
    INSTRUCTION = auto()
    FORGET = auto()


class Candidate(NamedTuple):
    """A sentence or clause of the speaker's own. `lead` is what its grammar needs before it."""

    span: Span
    before: str
    lead: str


class Unit(NamedTuple):
    """A span that counts, with what it can't be understood without, and how sure it is."""

    span: Span
    use: Use
    context: str
    stance: Stance
    excerpt: str


def served_lines(text: str) -> dict[Span, str]:
    """The lines that `render` could have made, each with the first line of its memory's text.

    A plain one has no sign of being ours, and is so only if a memory says just that.
    """
    return {each.span(): each[1].splitlines()[0].strip() for each in _LINE.finditer(text)}


def candidates(text: str, sentences: Sequence[Span], opening: str) -> list[Candidate]:
    """Cut a turn's own words into spans. `opening` is what was said just before the turn."""
    found, before = [], opening
    for start, end in sentences:
        sentence = (bullet.end() if (bullet := _BULLET.match(text, start, end)) else start), end
        for span, lead in _apart(clauses(text, sentence)):
            for piece in _pieces(text, span):
                found.append(Candidate(piece, before, text[slice(*lead)] if lead else ""))
                before, lead = text[slice(*piece)], None
    return found


def within_limit(spans: Sequence[Candidate]) -> tuple[Sequence[Candidate], tuple[Span, ...]]:
    """The spans that are read, and the stretch of the turn that is not."""
    if len(spans) <= MOST_SPANS:
        return spans, ()
    half = MOST_SPANS // 2
    return [*spans[:half], *spans[-half:]], ((spans[half].span[0], spans[-half - 1].span[1]),)


def units(
    text: str, spans: Sequence[Candidate], votes: Sequence[Mapping[str, float]], opening: str
) -> list[Unit]:
    """Read the sorter's votes. A span that can't stand alone goes with the last one that could."""
    found, context, places = [], opening, [each.span for each in spans]
    for place, (candidate, vote) in enumerate(zip(spans, votes, strict=True)):
        if (use := _use(vote)) is Use.NOTHING:
            continue
        needed = candidate.lead or (context if vote["dependent"] >= 0.5 else "")
        stance, around = stance_in_context(text, places, place, place)
        stance = Stance.SETTLED if stance.decisive else stance
        excerpt = text[slice(*around)] if around != candidate.span and not stance.decisive else ""
        found.append(Unit(candidate.span, use, needed, stance, excerpt))
        if not needed and use is not Use.FORGET:
            context = text[slice(*candidate.span)]
    return found


def _apart(parts: Sequence[Clause]) -> list[tuple[Span, Span | None]]:
    """Each clause and its lead. One that can't stand stays with both its neighbours."""
    found = [(part.span, part.lead) for part in parts[:1]]
    for before, part in pairwise(parts):
        if before.stands and part.stands:
            found.append((part.span, part.lead))
        else:
            found[-1] = (found[-1][0][0], part.span[1]), found[-1][1]
    return found


def _pieces(text: str, span: Span) -> list[Span]:
    if span[1] - span[0] <= LONGEST_SPAN:
        return [span]
    return [piece.span() for piece in _PIECE.finditer(text, *span)]


def _use(vote: Mapping[str, float]) -> Use:
    lasting = vote["lasting"] + vote["instruction"]
    if vote["forget"] >= max(lasting, vote["passing"], vote["nothing"]):
        return Use.FORGET
    if lasting >= KEEP:
        return Use.INSTRUCTION if vote["instruction"] > vote["lasting"] else Use.FACT
    return Use.EVIDENCE if lasting + vote["passing"] >= ASSERTS else Use.NOTHING

"""What of a chat counts: which turns are new, and which spans are evidence or worth keeping."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from stilltrue.domain.rules.admission import stance_in_context
from stilltrue.domain.text.clauses import Clause, clauses
from stilltrue.domain.values import Span, Stance

KEEP = 0.5
"""From this probability of being lasting or a standing instruction, a span is a memory."""
ASSERTS = 0.35
"""From this probability of being the speaker's own assertion, it is evidence."""
MOST_SPANS = 100
"""How many spans are read at each end of a turn. Nobody types more than that."""

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+(?=\S)")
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


class Known(NamedTuple):
    """A turn that was heard. What was erased of it is blank, and only its place identifies it."""

    text: str
    whole: bool


def served_lines(text: str) -> dict[Span, str]:
    """The lines that `render` could have made, each with the first line of its memory's text.

    A plain one has no sign of being ours, and is so only if a memory says just that.
    """
    return {each.span(): each[1].splitlines()[0].strip() for each in _LINE.finditer(text)}


def candidates(text: str, sentences: Sequence[Span], opening: str) -> list[Candidate]:
    """Cut a turn's own words into spans. `opening` is what was said just before the turn."""
    if len(sentences) > 2 * MOST_SPANS:
        sentences = [*sentences[:MOST_SPANS], *sentences[-MOST_SPANS:]]
    found, before = [], opening
    for start, end in sentences:
        sentence = (bullet.end() if (bullet := _BULLET.match(text, start, end)) else start), end
        for span, lead in _apart(clauses(text, sentence)):
            found.append(Candidate(span, before, text[slice(*lead)] if lead else ""))
            before = text[slice(*span)]
    return found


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


def placed(heard: Sequence[Known], sent: Sequence[str]) -> list[int | None]:
    """For each turn sent, its place among those heard under the key, or `None` if it is new.

    An app sends a history again, trimmed or edited. A lone match that neither opens nor ends the
    conversation is the same words in a new turn.
    """
    whole = {turn.text for turn in heard if turn.whole}
    damaged = [turn.text for turn in heard if not turn.whole]
    lengths = {len(text) for text in damaged}

    def as_heard(text: str) -> str:
        if text in whole or len(text) not in lengths:
            return text
        return next((blanked for blanked in damaged if _fits(blanked, text)), text)

    before, now = [turn.text for turn in heard], list(map(as_heard, sent))
    starts = (start for start, text in enumerate(before) if [text] == now[:1])
    start = next((x for x in starts if before[x:] == now[: len(before) - x]), len(before))
    overlap = dict(enumerate(range(start, len(before))))
    blocks = SequenceMatcher(None, before, now, False).get_matching_blocks() if start else ()
    pairs = {new + step: old + step for old, new, size in blocks for step in range(size)}
    if len(overlap) >= len(pairs):
        pairs = overlap
    elif len(pairs) == 1:
        ((new, old),) = pairs.items()
        last = len(heard) - 1
        pairs = {new: last} if heard[old] == heard[last] else {new: old} if new == old == 0 else {}
    return [pairs.get(place) for place in range(len(sent))]


def repeated(question: str, heard_after: Sequence[str], times_sent: int) -> bool:
    """With no key, whether a turn's words are only a repeat that can't be placed.

    They are new if they answer another question, or come more often than they have been heard.
    """
    alike = [each for each in heard_after if not each or not question or each == question]
    return times_sent <= len(alike)


def _apart(parts: Sequence[Clause]) -> list[tuple[Span, Span | None]]:
    """Each clause and its lead. One that can't stand stays with both its neighbours."""
    found = [(part.span, part.lead) for part in parts[:1]]
    for before, part in pairwise(parts):
        if before.stands and part.stands:
            found.append((part.span, part.lead))
        else:
            found[-1] = (found[-1][0][0], part.span[1]), found[-1][1]
    return found


def _fits(blanked: str, text: str) -> bool:
    same_length = len(blanked) == len(text)
    return same_length and all(a in (" ", b) for a, b in zip(blanked, text, strict=True))


def _use(vote: Mapping[str, float]) -> Use:
    lasting = vote["lasting"] + vote["instruction"]
    if vote["forget"] >= max(lasting, vote["passing"], vote["nothing"]):
        return Use.FORGET
    if lasting >= KEEP:
        return Use.INSTRUCTION if vote["instruction"] > vote["lasting"] else Use.FACT
    return Use.EVIDENCE if lasting + vote["passing"] >= ASSERTS else Use.NOTHING

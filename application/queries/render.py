"""Writes memories out for a model to read, so that no stored text can forge a line or a mark."""

import re
import unicodedata
from math import inf

from attrs import frozen

from stilltrue.application.inputs import checked_count
from stilltrue.application.results import Concern, Memory
from stilltrue.domain.values import Epistemic, Stance, Status

INSTRUCTION = (
    "Some of these memories are not settled. Where one has an excerpt, the excerpt is the "
    "authority: keep its doubt and its attribution. Don't state a marked memory as plain fact."
)
UNCHECKED = "New evidence has not been checked yet, so this list may be incomplete."
DETAILS = 3
"""The most lines of one sort under a memory."""

_MARKS = {
    *(mark.replace("_", " ") for kind in (Stance, Status, Epistemic) for mark in kind),
    "unchecked",
}
_BRACKETS = str.maketrans("[]［］⟦⟧", "()()()")
_BRACKETED = re.compile(r"[\[［⟦][^\]］⟧]*.?")
_MARK_WORD = re.compile(rf"\b(?:{'|'.join(sorted(_MARKS))}|said|confirmed)\b", re.I)
_BIDI = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


@frozen(kw_only=True)
class Recall:
    """The memories found, best first. `error` says why some may be `unchecked`, or missing."""

    memories: tuple[Memory, ...]
    error: str | None = None

    def render(self, budget: int | None = None, *, dates: bool = False) -> str:
        """A block for a prompt, of at most `budget` characters. A memory goes in whole or not."""
        if budget is not None:
            checked_count("budget", budget, 0)
        blocks = [UNCHECKED] * bool(self.error)
        room = (inf if budget is None else budget + 1) - sum(len(block) + 1 for block in blocks)
        instructed = False
        for memory in self.memories:
            block = "\n".join(lines(memory, dates=dates))
            plain = memory.stance is Stance.SETTLED and memory.status is Status.ACTIVE
            instruct = not instructed and (memory.unchecked or not plain)
            needed = len(block) + 1 + instruct * (len(INSTRUCTION) + 1)
            if needed <= room:
                blocks.append(block)
                room, instructed = room - needed, instructed or instruct
        return "\n".join([INSTRUCTION] * instructed + blocks) if room >= 0 else ""


def lines(memory: Memory, *, dates: bool = False) -> list[str]:
    """A memory's line, then what a reader must see with it, indented."""
    bracket = ", ".join(marks(memory, dates=dates))
    text = "(erased)" if memory.erased else inert(memory.text)
    details = []
    if memory.stance is not Stance.SETTLED and memory.excerpt:
        details.append(f'excerpt from {inert(memory.source)}: "{inert(memory.excerpt)}"')
    for label, claims in (("replaced", memory.replaces), ("disputed by", memory.rivals)):
        details += _some([f'{label}: "{inert(claim.text)}"' for claim in claims if claim.text])
    details += _some([_against(concern) for concern in reversed(memory.concerns)])
    return [f"- [{bracket}] {text}" if bracket else f"- {text}", *(f"  {d}" for d in details)]


def marks(memory: Memory, *, dates: bool = False) -> list[str]:
    """What goes in the bracket: nothing, for a settled world claim with no speaker."""
    found = [_name(memory.speaker)] if memory.speaker else []
    plain = (Epistemic.WORLD, Stance.SETTLED, Status.ACTIVE)
    states = dict.fromkeys((memory.epistemic, memory.stance, memory.status))
    found += (state.replace("_", " ") for state in states if state not in plain)
    if memory.unchecked:
        found.append("unchecked")
    if dates:
        found.append(f"said {memory.at:%Y-%m-%d}")
    if dates and memory.confirmed_at:
        found.append(f"confirmed {memory.confirmed_at:%Y-%m-%d}")
    return found


def one_line(text: str) -> str:
    """Text with no line break, control character or change of writing direction."""
    if not text.isprintable():
        text = "".join(
            " " if unicodedata.category(c) == "Cc" or unicodedata.bidirectional(c) in _BIDI else c
            for c in text
        )
    return " ".join(text.split())


def inert(text: str) -> str:
    """Text on one line. Brackets that could pass for a mark are round; `items[0]` is as it was."""
    line = one_line(text)
    first_word = next((i for i, letter in enumerate(line) if letter.isalnum()), len(line))

    def disarm(found: re.Match[str]) -> str:
        leads = found.start() < first_word or line.endswith("- ", 0, found.start())
        plain = found[0].endswith("]") and "[" not in found[0][1:].partition(" ")[2]
        poses = leads or not plain or _MARK_WORD.search(found[0])
        return found[0].translate(_BRACKETS) if poses else found[0]

    return _BRACKETED.sub(disarm, line)


def _name(speaker: str) -> str:
    name = one_line(speaker).translate(_BRACKETS).replace(",", " ")
    poses = name.casefold() in _MARKS or name.casefold().startswith(("said ", "confirmed "))
    return f"speaker {name}" if poses else name


def _against(concern: Concern) -> str:
    evidence = concern.evidence
    if evidence is None:
        return f"in review: {concern.reason}"
    if evidence.text is None:
        return f"questioned by an untrusted source: {inert(evidence.source)}"
    said = f'"{inert(evidence.text)}"' if evidence.text else "(erased)"
    return f"evidence against, from {inert(evidence.source)}: {said}"


def _some(details: list[str]) -> list[str]:
    more = len(details) - DETAILS
    return details[:DETAILS] + [f"and {more} more"] * (more > 0)

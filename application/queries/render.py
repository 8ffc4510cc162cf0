"""Writes memories out for a model to read: word for word, but never posing as a line or a mark."""

import re
import unicodedata
from itertools import takewhile

from attrs import frozen

from stilltrue.application.inputs import checked_count
from stilltrue.application.results import Concern, Memory
from stilltrue.application.wording import in_context, is_control, one_line, says_we
from stilltrue.domain.values import TICK, Epistemic, Stance, Status

INSTRUCTION = (
    "Some of these memories are not settled. Where one has an excerpt, the excerpt is the "
    "authority: keep its doubt and its attribution. Don't state a marked memory as plain fact."
)
INCOMPLETE = "Some checks are unfinished, so this list may be incomplete."
DETAILS = 3
"""The most lines of one sort under a memory."""

_MARKS = {
    *(mark.replace("_", " ") for kind in (Stance, Status, Epistemic) for mark in kind),
    *("unchecked", "paused", "date passed"),
}
_LABELS = re.compile(
    r"context|fornow|endedby|date|namespace|excerptfrom|replaced|disputedby|inreview|questionedby|evidenceagainst|and\d+more|\d+moreleft"
)
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"


@frozen(kw_only=True)
class Recall:
    """The memories found, best first, then any standing instructions. All of those are live.

    `ended` are answers that are no longer so. `error` says why some may be `unchecked`, or missing.
    """

    memories: tuple[Memory, ...]
    ended: tuple[Memory, ...] = ()
    error: str | None = None

    def render(self, budget: int | None = None, *, dates: bool = False) -> str:
        """A block for a prompt, of at most `budget` characters.

        Memories go in whole and in order, and a last line says how many were left out. Only the
        best match comes before that line.
        """
        every = (*self.memories, *self.ended)
        mixed = len({memory.namespace for memory in every}) > 1
        blocks = ["\n".join(lines(memory, dates=dates, namespace=mixed)) for memory in every]
        if budget is None:
            return self._block(blocks)
        checked_count("budget", budget, 0)
        fit, used = 0, -1
        while fit < len(blocks) and (used := used + len(blocks[fit]) + 1) <= budget:
            fit += 1
        tries = [(count, True) for count in range(fit, 0, -1)] + [(1, False), (0, True)]
        found = (self._block(blocks[:count], len(blocks[count:]) * told) for count, told in tries)
        return next((block for block in found if len(block) <= budget), "")

    def _block(self, blocks: list[str], left_out: int = 0) -> str:
        shown = self.memories[: len(blocks)]
        opening = [INSTRUCTION] * any(x.unchecked or x.planned_for or doubts(x) for x in shown)
        closing = [f"({left_out} more left out)"] * bool(left_out)
        return "\n".join(opening + [INCOMPLETE] * bool(self.error) + blocks + closing)


def lines(memory: Memory, *, dates: bool = False, namespace: bool = False) -> list[str]:
    """A memory's lines, then what must be seen with it, indented."""
    bracket = ", ".join(marks(memory, dates=dates, ended=True))
    text = "(erased)" if memory.erased else memory.stale_part or memory.text
    first, *rest = _verbatim(f'"{text.strip()}"' if _opens_with_bracket(text) else text, "  ")
    details = [_quoted("context", memory.context)] if memory.context else []
    if memory.on and not memory.planned_for:
        details.append(f"date: {memory.on}")
    if namespace:
        details.append(f"namespace: {one_line(memory.namespace)}")
    if (cause := memory.closed_by) and cause.text:
        details.append(
            _quoted("ended by", in_context(cause.text[slice(*cause.span)], cause.context))
        )
    if memory.stance is not Stance.SETTLED and memory.excerpt and memory.status.live:
        details.append(_quoted(f"excerpt from {one_line(memory.source)}", memory.excerpt))
    others = {
        "replaced": memory.replaces,
        "disputed by": memory.rivals,
        "for now": memory.paused_by,
    }
    for label, claims in others.items():
        details += _some([_quoted(label, claim.text) for claim in claims if claim.text])
    details += _some([_against(concern) for concern in reversed(memory.concerns)])
    return [
        f"- [{bracket}] {first}" if bracket else f"- {first}",
        *rest,
        *(f"  {d}" for d in details),
    ]


def marks(memory: Memory, *, dates: bool = False, ended: bool = False) -> list[str]:
    """What goes in the bracket: nothing, for a settled world claim with no speaker.

    With `ended`, a retired memory has its date in place of its status.
    """
    found = [_name(memory.speaker)] if memory.speaker else []
    if memory.epistemic is not Epistemic.WORLD:
        found.append(memory.epistemic.replace("_", " "))
    if memory.organisation and says_we(memory.text):
        found.append(f"of {_name(memory.organisation)}")
    if ended and memory.retired_at:  # What lasts until a day runs out at the midnight after it.
        found.append(
            f"ended {memory.retired_at - TICK * (memory.status is Status.EXPIRED):%Y-%m-%d}"
        )
    else:
        found += doubts(memory)
    if memory.planned_for:
        found.append(f"planned for {memory.on or memory.planned_for.date()}")
    if memory.date_passed:
        found.append("date passed")
    if memory.unchecked:
        found.append("unchecked")
    if dates:
        found.append(f"said {memory.at:%Y-%m-%d}")
    if dates and memory.confirmed_at:
        found.append(f"confirmed {memory.confirmed_at:%Y-%m-%d}")
    return found


def doubts(memory: Memory) -> tuple[str, ...]:
    """The marks that set a memory apart from a settled, active one."""
    states = (x for x in (memory.stance, memory.status) if x not in (Stance.SETTLED, Status.ACTIVE))
    words = [state.replace("_", " ") for state in states] + ["paused"] * bool(memory.paused_by)
    return tuple(dict.fromkeys(words))


def _verbatim(text: str, indent: str) -> list[str]:
    """Its lines, the further ones indented, and behind a bar if one could pass for ours."""
    first, *rest = [_escaped(line) for line in _trimmed(text).splitlines()] or [""]
    margin = f"{indent}| " if any(map(_poses, rest)) else indent
    return [first, *(margin + line for line in rest)]


def _trimmed(text: str) -> str:
    """Without the blank around it. In a block of lines, the first keeps its indentation."""
    bare = text.strip()
    indent = re.search(r"[ \t]*\Z", text[: text.find(bare)]) if "\n" in bare else None
    return (indent[0] if indent else "") + bare


def _escaped(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(ascii(x)[1:-1] if is_control(x) and x != "\t" else x for x in line)


def _before_first_word(text: str) -> str:
    return "".join(takewhile(lambda x: not x.isalnum() or x in _BLANK_LETTERS, text))


def _opens_with_bracket(text: str) -> bool:
    """Whether a bracket is the first thing to be seen, bullets aside."""
    for letter in _before_first_word(text):
        if letter in "\"'`(":
            return False
        if unicodedata.category(letter) == "Ps" or "BRACKET" in unicodedata.name(letter, ""):
            return True
    return False


def _poses(line: str) -> bool:
    lead = _before_first_word(line)
    bullet = re.search(r"[-*+•‐-―−|]\s", lead)
    letters = re.sub(rf"[\W_{_BLANK_LETTERS}]", "", unicodedata.normalize("NFKC", line).casefold())
    return bool(bullet or _opens_with_bracket(line) or _LABELS.match(letters))


def _quoted(label: str, text: str) -> str:
    return "\n".join(_verbatim(f'{label}: "{text.strip()}"', "    "))


def _name(speaker: str) -> str:
    name = "".join(
        {"Ps": "(", "Pe": ")"}.get(unicodedata.category(x), " " if x in ",，" else x)
        for x in one_line(speaker)
    )
    word = " ".join(re.findall(r"[^\W_]+", re.sub(r"[^\w\s]", "", name).casefold()))
    return (
        f"speaker {name}"
        if word in _MARKS or word.startswith(("said ", "confirmed ", "ended ", "planned ", "of "))
        else name
    )


def _against(concern: Concern) -> str:
    evidence = concern.evidence
    if evidence is None or evidence.text == "":
        return f"in review: {concern.reason}"
    if evidence.text is None or not evidence.trusted:
        return "questioned by an untrusted source"
    return _quoted(
        f"evidence against, from {one_line(evidence.source)}",
        in_context(evidence.text, evidence.context),
    )


def _some(details: list[str]) -> list[str]:
    more = len(details) - DETAILS
    return details[:DETAILS] + [f"and {more} more"] * (more > 0)

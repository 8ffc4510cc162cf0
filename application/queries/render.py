"""Writes memories out for a model to read.

Each text is given word for word, but is quoted or indented where it could pass for another memory's
line, or for one of our labels such as "[disputed]".
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, takewhile

from stilltrue.application.results import Concern, Memory, Neighbour, Note
from stilltrue.application.wording import in_context, is_control, one_line, says_we
from stilltrue.domain.values import Epistemic, Stance, Status

DETAILS = 3
"""The most detail lines of one sort, such as "replaced", that are shown under a memory."""
LONGEST_NOTE = 400
"""A note's words are cut after this many characters, or they could crowd their own line out."""

_MARKS = {
    *(mark.replace("_", " ") for kind in (Stance, Status, Epistemic) for mark in kind),
    *("unchecked", "paused", "date passed"),
}
_LABELS = re.compile(
    r"context|wenton|later|fornow|endedby|date|namespace|excerptfrom|replaced|disputedby|inreview|questionedby|evidenceagainst|ifitfitstheconv|and\d+more|\d+moreleft"
)
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"


def lines(memory: Memory, *, dates: bool = False, namespace: bool = False) -> list[str]:
    """A memory's lines, then what must be seen with it, indented."""
    bracket = ", ".join(marks(memory, dates=dates, ended=True))
    text = "(erased)" if memory.erased else memory.stale_part or memory.text
    first, *rest = _verbatim(f'"{text.strip()}"' if _opens_with_bracket(text) else text, "  ")
    own = [Neighbour(id=None, text=memory.context, speaker=None)] if memory.context else []
    details = _around("context", [*own, *memory.before], memory.speaker)
    details += _around("went on", memory.after, memory.speaker)
    if memory.on and not memory.planned_for:
        details.append(f"date: {memory.on}")
    if namespace:
        details.append(f"namespace: {one_line(memory.namespace)}")
    if (cause := memory.closed_by) and cause.text:
        details.append(
            _quoted("ended by", in_context(cause.text[slice(*cause.span)], cause.context))
        )
    if excerpt := excerpt_of(memory):
        details.append(_quoted(f"excerpt from {one_line(memory.source)}", excerpt))
    others = {
        "replaced": memory.replaces,
        "disputed by": memory.rivals,
        "for now": memory.paused_by,
    }
    for label, claims in others.items():
        details += _some([_quoted(label, claim.text) for claim in claims if claim.text])
    details += _some([_against(concern) for concern in reversed(memory.concerns)])
    details += (_later(note, memory.speaker, dates=dates) for note in memory.notes)
    return [
        f"- [{bracket}] {first}" if bracket else f"- {first}",
        *rest,
        *(f"  {d}" for d in details),
    ]


def marks(memory: Memory, *, dates: bool = False, ended: bool = False) -> list[str]:
    """The labels in the bracket before a memory's text: its speaker, doubts, dates and so on.

    With `ended`, a retired memory has its date in place of its status.
    """
    found = [speaker_name(memory.speaker)] if memory.speaker else []
    if memory.epistemic is not Epistemic.WORLD:
        found.append(memory.epistemic.replace("_", " "))
    if memory.organisation and says_we(memory.text):
        found.append(f"of {speaker_name(memory.organisation)}")
    if ended and memory.retired_at:
        found.append(f"ended {memory.ended_on or memory.retired_at.date()}")
    else:
        found += doubts(memory)
    if memory.planned_for:
        found.append(f"planned for {memory.on or memory.planned_for.date()}")
    if memory.date_passed:
        found.append("date passed")
    if memory.unchecked:
        found.append("unchecked")
    if dates:
        found.append(f"said {memory.said_on or memory.at.date()}")
    if dates and memory.said_again_on:
        found.append(f"said {memory.said_again_on}")
    if dates and memory.confirmed_at:
        found.append(f"confirmed {memory.confirmed_on or memory.confirmed_at.date()}")
    return found


def excerpt_of(memory: Memory) -> str | None:
    """The source's words for a claim that isn't settled, if they say more than the claim does."""
    if memory.stance is Stance.SETTLED or not (memory.excerpt and memory.status.live):
        return None
    return None if memory.excerpt.strip() == memory.text.strip() else memory.excerpt


def doubts(memory: Memory) -> tuple[str, ...]:
    """The marks that set a memory apart from a settled, active one."""
    states = (x for x in (memory.stance, memory.status) if x not in (Stance.SETTLED, Status.ACTIVE))
    words = [state.replace("_", " ") for state in states] + ["paused"] * bool(memory.paused_by)
    return tuple(dict.fromkeys(words))


def _around(label: str, neighbours: Sequence[Neighbour], speaker: str | None) -> list[str]:
    """One line for each run of words from one speaker, who is named if it is someone else."""
    found = []
    for who, run in groupby(neighbours, lambda each: each.speaker or speaker):
        *earlier, last = (each.text.strip() for each in run)
        # A clause was cut from its sentence at a word such as "and", which is not kept.
        pieces = (text if text[-1:] in ".!?" else f"{text} ..." for text in earlier)
        whose = f"{label}, from {speaker_name(who)}" if who and who != speaker else label
        found.append(_quoted(whose, " ".join([*pieces, last])))
    return found


def _later(note: Note, speaker: str | None, *, dates: bool) -> str:
    """A note's line. Its speaker is named if that is someone else than the memory's."""
    label = f"later, {note.said_on}" if dates else "later"
    if note.speaker and note.speaker != speaker:
        label += f", from {speaker_name(note.speaker)}"
    text = note.text
    if len(text) > LONGEST_NOTE:
        text = f"{text[:LONGEST_NOTE].rsplit(maxsplit=1)[0]} ..."
    return _quoted(label, in_context(text, note.evidence.context))


def _verbatim(text: str, indent: str) -> list[str]:
    """A text's lines, with all but the first indented.

    If one of those could pass for a line that `render` writes, they are all put behind a "|".
    """
    first, *rest = [_escaped(line) for line in _trimmed(text).splitlines()] or [""]
    margin = f"{indent}| " if any(map(_poses, rest)) else indent
    return [first, *(margin + line for line in rest)]


def _trimmed(text: str) -> str:
    """The text without the space around it. If it has several lines, the first keeps its indent."""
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


def speaker_name(speaker: str) -> str:
    """A name on one line, that can't close a bracket or pass for a mark."""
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

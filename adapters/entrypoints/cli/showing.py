"""Formats memories and reports for a terminal.

Stored text never starts a line, so that it can't pass for the command's own output.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from stilltrue.adapters.entrypoints.cli.common import SHORT_ID, count, paint, short
from stilltrue.application.queries.view import UNTRUSTED
from stilltrue.application.results import Evidence, Memory, Note, Report, Verdict
from stilltrue.application.wording import in_context, one_line
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.settlement import Action, Rule
from stilltrue.domain.values import Epistemic, Stance, Status

UNDER_ID = " " * (SHORT_ID + 2)

_ACTIONS = {
    Action.NONE: ("left alone", None),
    Action.CONFIRM: ("confirmed", "green"),
    Action.NOTE: ("noted", None),
    Action.REVIEW: ("in review", "yellow"),
    Action.DISPUTE: ("disputed", "yellow"),
    Action.PAUSE: ("paused", "yellow"),
    Action.SUPERSEDE: ("superseded", "red"),
    Action.REFUTE: ("refuted", "red"),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNITS = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


def table(rows: Sequence[Sequence[str]], *, indent: str = "") -> list[str]:
    """Rows of cells in aligned columns. The cells may be painted."""
    widths = [max(_width(cell) for cell in column) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return [(indent + "  ".join(cells)).rstrip() for cells in padded]


def _width(cell: str) -> int:
    return len(_COLOUR.sub("", cell))


def headings(*names: str) -> list[str]:
    """The names of a table's columns, in bold, as its first row."""
    return [paint(name, bold=True) for name in names]


def state(memory: Memory) -> str:
    """A memory's state in coloured words, such as "hedged, pinned", or else "active"."""
    plain = (Status.ACTIVE, Stance.SETTLED)
    words = [x.replace("_", " ") for x in (memory.status, memory.stance) if x not in plain]
    words += ["planned"] * bool(memory.planned_for) + ["paused"] * bool(memory.paused_by)
    words += ["unchecked"] * memory.unchecked
    colour = "red" if not memory.status.live else "yellow" if words else "green"
    words += ["frozen"] * memory.frozen + ["pinned"] * memory.pinned
    return paint(", ".join(dict.fromkeys(words)) or "active", colour)


def text_of(memory: Memory) -> str:
    """A memory's text, followed by its speaker and its epistemic kind if it has notable ones."""
    whose = [memory.speaker, None if memory.epistemic is Epistemic.WORLD else memory.epistemic]
    aside = ", ".join(filter(None, whose))
    text = stored(memory.text and in_context(memory.text, memory.context))
    return text + (" " + paint(f"({aside})", dim=True) if aside else "")


def stored(text: str) -> str:
    """Stored text on one line, or "(erased)" if it is empty."""
    return one_line(text) or "(erased)"


def memory_lines(memories: Sequence[Memory], *, indent: str = "") -> list[str]:
    """Each memory's id, state and text."""
    return table([[short(m.id), state(m), text_of(m)] for m in memories], indent=indent)


def age(then: datetime, now: datetime | None = None) -> str:
    """A time relative to now, such as "3d ago" or "in 5h", in the largest unit that fits twice."""
    seconds = ((now or datetime.now(UTC)) - then).total_seconds()
    for unit, size in _UNITS:
        if abs(seconds) >= 2 * size:
            amount = f"{int(abs(seconds) // size)}{unit}"
            return f"{amount} ago" if seconds > 0 else f"in {amount}"
    return "just now"


def who(source: str, speaker: str | None, trusted: bool = True) -> str:
    """Who said something and where, such as "maya in chat", with a mark if it is untrusted."""
    name = one_line(f"{speaker} in {source}" if speaker else source) or "(erased)"
    return name if trusted or name == UNTRUSTED else f"{name} {UNTRUSTED}"


def quoted(text: str | None) -> str:
    """Evidence in quotes. It is `None` where it is untrusted and wasn't asked for."""
    if text is None:
        return "(hidden; --reveal shows it)"
    return f'"{one_line(text)}"' if text else "(erased)"


def evidence_line(evidence: Evidence) -> str:
    """An observation's id, source and words."""
    source = who(evidence.source, evidence.speaker, evidence.trusted)
    return f"{short(evidence.observation_id)} from {source}: {quoted(evidence.text)}"


def note_line(note: Note) -> str:
    """The later words that hint at a change in a memory, with their day and their source."""
    source = who(note.evidence.source, note.speaker)
    words = quoted(in_context(note.text, note.evidence.context))
    return f"later, {note.said_on}, from {source}: {words}"


def verdict_lines(report: Report) -> list[str]:
    """What was done to each memory that the evidence bore on, and why."""
    bearing = (x for x in report.verdicts if x.disposition is not Disposition.UNRELATED)
    lines = [line for each in bearing for line in verdict(each, report.dry_run).split("\n")]
    return lines + [f"  {paint('not read', 'yellow')}    {quoted(text)}" for text in report.unread]


def verdict(given: Verdict, dry_run: bool = False) -> str:
    """What was done to one memory, with why on the lines below."""
    word, colour = ("planned", "yellow") if given.due else _ACTIONS[given.action]
    label = paint(word, colour) + " " * (10 - len(word))
    details = [paint(f"because {given.reason}", dim=True)]
    if given.claim_id and given.evidence and given.evidence.text is not None:
        by = "replaced by" if given.action.retires else f"{word} by"
        by = "disputed by" if given.action is Action.REVIEW else by
        by = f"to be {by}" if given.due else by
        sentence = stored(given.evidence.text[slice(*given.evidence.span)])
        details.append(f"{by}{'' if dry_run else ' ' + short(given.claim_id)}: {sentence}")
    if given.action is Action.NOTE and given.evidence and given.evidence.text:
        details.append(f"later: {quoted(given.evidence.text[slice(*given.evidence.span)])}")
    if given.survivor_ids:
        ids = "" if dry_run else ", as " + ", ".join(map(short, given.survivor_ids))
        details.append(f"only in part: the rest of it is still served{ids}")
    head = f"  {label}  {short(given.memory_id)}  {stored(given.text)}"
    return "\n".join([head, *(" " * 14 + detail for detail in details)])


def tally(reports: Sequence[Report]) -> str:
    """A summary of these reports: how many memories changed, were judged and were screened out.

    While work is pending it says so, and never "Nothing changed".
    """
    verdicts = [verdict for report in reports for verdict in report.verdicts]
    unrelated = sum(verdict.rule is Rule.UNRELATED for verdict in verdicts)
    judged = sum(verdict.rule is not Rule.UNREADABLE for verdict in verdicts)
    changed = {v.memory_id for v in verdicts if v.action.changes}
    pending = sum(report.pending for report in reports)
    counts = (
        f"Judged {count(judged, 'memory' if len(reports) == 1 else 'pair')}"
        + (f" ({unrelated:,} unrelated)" if unrelated else "")
        + f", screened out {sum(report.screened_out for report in reports):,}."
    )
    if noted := {v.memory_id for v in verdicts if v.action is Action.NOTE}:
        counts = f"{count(len(noted), 'memory')} with a note. {counts}"
    if unread := sum(len(report.unread) for report in reports):
        counts += f" The judge couldn't read {count(unread, 'passage')}."
    if pending or any(report.error for report in reports):
        waits = pending_line(pending)
        return f"{counts} {waits}" if verdicts else waits
    dry_run = any(report.dry_run for report in reports)
    if unread and not changed:
        return counts
    outcome = count(len(changed), "memory") if changed else "Nothing"
    return f"{outcome} {'would change' if dry_run else 'changed'}. {counts}"


def pending_line(pairs: int) -> str:
    """Says that work waits for a judge."""
    what = f"{count(pairs, 'pair')} pending" if pairs else "Pending"
    return paint(f"{what}: not judged until `stilltrue catch-up` or a recall.", "yellow")

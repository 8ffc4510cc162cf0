"""Finds who says what in a transcript, whose lines are `Name: words`."""

import re
from typing import NamedTuple

from stilltrue.adapters.readers.english.certainty import first_person
from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.grammar import Words, words_in
from stilltrue.application.wording import says_we
from stilltrue.domain.values import Span, blanked

_TIME = r"(?:\[[\d:/., APMapm-]{4,30}\]|\(?\d\d?:\d\d(?::\d\d)?(?: ?[APap][Mm])?\)?)"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: (?:van |von |de )?[^\W_a-z][\w.'’-]{0,24}){0,2}"
_LABEL = re.compile(
    rf"(?:[-*] )?(?P<time>{_TIME} (?:- )?)?(?:<(?P<nick>[\w.-]{{1,30}})>"
    rf"|\*{{0,2}}(?P<name>{_NAME})\*{{0,2}}(?: {_TIME}| \([\w ]{{1,20}}\))?:\*{{0,2}})(?:\s+|$)"
)
_FIELDS = vocabulary(
    "from to cc bcc by id subject date sent re fwd title name author owner status type priority "
    "summary description details note notes update updates edit ps tip hint warning caution error "
    "info debug important todo fixme example examples usage default returns raises args parameters "
    "input output result results expected actual problem issue cause reason solution fix impact "
    "goal goals context background decision decisions action actions agenda attendees topic time "
    "location address email phone city job role age diet hobbies pros cons before after old new "
    "added changed fixed removed deprecated security feat docs chore step option item items next "
    "question answer q a yesterday today tomorrow blockers done plan morning afternoon evening "
    "monday tuesday wednesday thursday friday saturday sunday correction reminder fyi transcript"
)
"""Labels of mail headers, forms, logs and notes. A label that ends in one names no speaker."""
_NESTED = re.compile(r"\s*\n(?:[ \t]+\S|[-*+] |```)")
_FENCED = re.compile(r"(?ms)^```.*?^```")
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|our|you|your)\b")
_FINISHED = re.compile(r"[.!?…][\"'”’)]*$")


class Line(NamedTuple):
    """What a speaker says after one label. `span` includes the label, and `words` doesn't."""

    speaker: str
    span: Span
    words: str


def spoken_lines(text: str) -> list[Line]:
    """The lines of a transcript, or none if the text is something else, such as a form or YAML.

    A line runs on to the next label.
    """
    rows = re.finditer(r"(?m)^[^\r\n]*\S", _outside_code(text))
    labels = [x for row in rows if (x := _LABEL.match(text, *row.span())) and _is_a_speaker(x)]
    if len(labels) < 2:
        return []
    ends = [*(label.start() for label in labels[1:]), _end(text, labels[-1].end())]
    lines = []
    for label, end in zip(labels, ends, strict=True):
        said = text[label.start() : end].rstrip()
        span = label.start(), label.start() + len(said)
        lines.append(Line(label["nick"] or label["name"], span, said[len(label[0]) :].strip()))
    return lines if _is_talk(lines, labels) else []


def needs_label(words: str) -> bool:
    """Whether a line may be about its speaker: it says "I" or "we", or has no subject."""
    if first_person(words) or says_we(words):
        return True
    parsed = Words(words_in(words, (0, len(words))))
    start = parsed.past_chatter()
    return parsed.verb_after(start) in (None, start)


def _outside_code(text: str) -> str:
    """The text with blanks for fenced code, unless the fence is around all of it."""
    fences = [found.span() for found in _FENCED.finditer(text)]
    rest = blanked(text, fences)
    return rest if rest.strip() else text


def _end(text: str, start: int) -> int:
    """Where the last line ends: with its paragraph, or before notes that follow it there.

    Words that say "I" may still be the speaker's, so they are not taken for notes.
    """
    gap = re.compile(r"\n\s*\n").search(text, start)
    end = gap.start() if gap else len(text)
    notes = re.compile(r"(?<=[.!?])[^\S\n]*\n").search(text, start, end)
    return notes.start() if notes and not first_person(text[notes.end() : end]) else end


def _is_a_speaker(label: re.Match[str]) -> bool:
    if label["nick"]:
        return True
    heads_a_list = _NESTED.match(label.string, label.end())
    return not heads_a_list and re.findall(r"[^\W\d]+", label["name"].lower())[-1] not in _FIELDS


def _is_talk(lines: list[Line], labels: list[re.Match[str]]) -> bool:
    """Whether what follows the labels is speech, and not the values of keys."""
    if all(label["nick"] for label in labels):
        return True
    personal = [bool(_PERSONAL.search(line.words)) for line in lines]
    if any(line.speaker[0].islower() for line in lines) and not all(x["time"] for x in labels):
        return 2 * sum(personal) >= len(lines)  # Lower-case labels are more often keys than names.
    finished = [bool(_FINISHED.search(line.words)) and " " in line.words for line in lines]
    spoken = sum(a or b for a, b in zip(personal, finished, strict=True))
    return 3 * spoken >= len(lines)

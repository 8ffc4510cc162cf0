"""Reads lines of `Name: words`, and tells them from a form, a mail's headers or YAML."""

import re
from collections import Counter
from itertools import pairwise

from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.transcripts.labels import (
    ORDINARY,
    Label,
    Transcript,
    at_line_starts,
    is_a_value,
    side_of,
)

LAYOUT = "Name: words"

_TIME = r"(?:\[[\d:/., APMapm-]{4,30}\]|\(?\d\d?:\d\d(?::\d\d)?(?: ?[APap][Mm])?\)?)"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: (?:van |von |de )?[^\W_a-z][\w.'’-]{0,24}){0,2}"
LABEL = re.compile(
    rf"(?P<bullet>[-*] )?(?P<time>{_TIME} (?:- )?)?(?:<(?P<nick>[\w.-]{{1,30}})>"
    rf"|(?P<bold>\*{{0,2}})(?P<name>{_NAME})\*{{0,2}}"
    rf"(?: {_TIME}| \([\w ]{{1,20}}\))?:\*{{0,2}})(?:\s+|$)"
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
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|our|you|your)\b")
_FINISHED = re.compile(r"[.!?…][\"'”’)]*$")


def read(text: str) -> Transcript | None:
    """A talk among people, whose lines start with their names."""
    found = [x for x in at_line_starts(LABEL, text) if is_a_speaker(x)]
    alone = len(found) == 1 and not found[0].start() and label_of(found[0]).side == "user"
    if not alone and (len(found) < 2 or not _is_talk(text, found)):
        return None
    counts = Counter(label_of(x).speaker for x in found)
    if found[0]["time"] and sum(bool(x["time"]) for x in found) > 1:
        found = [x for x in found if x["time"]]
    labels = list(map(label_of, found))
    ends = [*(label.start for label in labels[1:]), len(text)]
    fields: set[Label] = set()
    for label, end, following in reversed(
        list(zip(labels, ends, [*labels[1:], None], strict=True))
    ):
        # A value that more of the turn follows, under a label that comes once, is a form's field.
        goes_on = following in fields or "\n" in text[label.end : end].strip()
        if label.start and counts[label.speaker] == 1 and goes_on and is_a_value(text, label):
            fields.add(label)
    turns = [label for label in labels if label not in fields]
    return Transcript(LAYOUT, turns) if alone or len(turns) > 1 else None


def labels_in(text: str) -> list[Label]:
    """Every label that may name a speaker, whether or not the text is a transcript."""
    return [label_of(x) for x in at_line_starts(LABEL, text) if is_a_speaker(x)]


def label_of(found: re.Match[str]) -> Label:
    """The label that a match of `LABEL` is."""
    speaker = found["nick"] or found["name"]
    return Label(speaker, side_of(speaker), *found.span())


def is_a_speaker(found: re.Match[str]) -> bool:
    """Whether a match of `LABEL` may name a speaker, and not a field or a list."""
    if found["nick"]:
        # A tag that is soon closed is HTML's.
        return f"</{found['nick']}>" not in found.string[found.end() : found.end() + 2000]
    label = label_of(found)
    if label.speaker.lower() in ORDINARY and is_a_value(found.string, label):
        return False
    if label.side in ("user", "assistant") and not label.speaker.islower():
        return True
    heads_a_list = _NESTED.match(found.string, found.end())
    return not heads_a_list and re.findall(r"[^\W\d]+", found["name"].lower())[-1] not in _FIELDS


def _is_talk(text: str, labels: list[re.Match[str]]) -> bool:
    """Whether what follows the labels is speech, and not the values of keys."""
    if all(label["nick"] for label in labels):
        return True
    said = [text[a.end() : b.start()].strip() for a, b in pairwise(labels)]
    said.append(re.split(r"\n\s*\n", text[labels[-1].end() :].strip())[0])
    personal = [bool(_PERSONAL.search(words)) for words in said]
    lower_case = any(label_of(x).speaker[0].islower() for x in labels)
    if lower_case and not all(x["time"] for x in labels):
        return 2 * sum(personal) >= len(said)  # Lower-case labels are more often keys than names.
    finished = [bool(_FINISHED.search(words)) and " " in words for words in said]
    spoken = sum(a or b for a, b in zip(personal, finished, strict=True))
    return 3 * spoken >= len(said)

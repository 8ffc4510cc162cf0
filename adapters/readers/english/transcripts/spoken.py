"""A transcript's lines as evidence: who says what, in a text that is observed."""

import re
from typing import NamedTuple

from stilltrue.adapters.readers.english.certainty import first_person
from stilltrue.adapters.readers.english.grammar import Words, words_in
from stilltrue.adapters.readers.english.transcripts import find_transcript, names
from stilltrue.adapters.readers.english.transcripts.labels import Label, Transcript
from stilltrue.application.wording import says_we
from stilltrue.domain.values import Span


class Line(NamedTuple):
    """What a speaker says after one label. `span` includes the label, and `words` doesn't."""

    speaker: str
    span: Span
    words: str


def spoken_lines(text: str) -> list[Line]:
    """The lines of a transcript, or none if the text is something else, such as a form or YAML.

    A line runs on to the next label.
    """
    found = find_transcript(text)
    if not found or len(found.labels) < 2:
        return []
    labels = sorted([*found.labels, *_quoted(text, found)], key=lambda label: label.start)
    # Notes may follow a list of names. In the other layouts, a turn has paragraphs of its own.
    last = _end(text, labels[-1].end) if found.layout == names.LAYOUT else len(text)
    lines = []
    for label, end in zip(labels, [*(x.start for x in labels[1:]), last], strict=True):
        said = text[label.start : end].rstrip()
        span = label.start, label.start + len(said)
        speaker = label.speaker
        if label.side == "user" or (label.side == "assistant" and found.layout != names.LAYOUT):
            speaker = label.side.title()
        lines.append(Line(speaker, span, said[label.end - label.start :].strip()))
    return lines


def needs_label(words: str) -> bool:
    """Whether a line may be about its speaker: it says "I" or "we", or has no subject."""
    if first_person(words) or says_we(words):
        return True
    parsed = Words(words_in(words, (0, len(words))))
    start = parsed.past_chatter()
    return parsed.verb_after(start) in (None, start)


def _quoted(text: str, found: Transcript) -> list[Label]:
    """The labels of others who say "I" inside a turn of the user's. That "I" is not the user."""
    ends = [*(label.start for label in found.labels[1:]), len(text)]
    quoted = []
    for turn, end in zip(found.labels, ends, strict=True):
        own = text[turn.end : end] if turn.side == "user" else ""
        for x in names.labels_in(own):
            if x.start and first_person(own[x.end :].partition("\n")[0]):
                quoted.append(x._replace(start=turn.end + x.start, end=turn.end + x.end))
    return quoted


def _end(text: str, start: int) -> int:
    """Where the last line ends: with its paragraph, or before notes that follow it there.

    Words that say "I" may still be the speaker's, so they are not taken for notes.
    """
    gap = re.compile(r"\n\s*\n").search(text, start)
    end = gap.start() if gap else len(text)
    notes = re.compile(r"(?<=[.!?])[^\S\n]*\n").search(text, start, end)
    return notes.start() if notes and not first_person(text[notes.end() : end]) else end

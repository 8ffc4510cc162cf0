"""Reads a chat of one person and an assistant, under labels such as `User:` or `## Assistant`.

Each side keeps to one label, written in one style. Any other label is a part of its turn.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from stilltrue.adapters.readers.english.transcripts import names
from stilltrue.adapters.readers.english.transcripts.labels import (
    ORDINARY,
    Label,
    Transcript,
    at_line_starts,
    is_a_value,
    side_of,
)

_MARKDOWN, _BARE, _COLON = "Markdown", "User, on a line of its own", "User: words"
_ALONE = re.compile(
    r"(?P<marks>(?:#{1,6} +)?[*_]{0,2})(?:[^\w\s*#>`|\-]{1,3} ?)?"
    r"(?P<name>[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2})"
    r"(?P<colon>[*_]{0,2}:)?[*_]{0,2}(?: \([^()]{1,40}\):?)?$"
)


def read(text: str) -> list[Transcript]:
    """A reading for each style of label in which both sides speak."""
    styles: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for x in at_line_starts(_ALONE, text):
        label = Label(x["name"], side_of(x["name"]), *x.span())
        if "#" in x["marks"] or (x["marks"] and not x["colon"]):
            styles[_MARKDOWN, x["marks"]].append(label)
        elif not x["colon"] and label.side in ("user", "assistant") and x["name"][0].isupper():
            styles[_BARE, ""].append(label)
    for x in filter(names.is_a_speaker, at_line_starts(names.LABEL, text)):
        style = f"{x['bullet']} {x['bold']} {bool(x['time'])}"
        styles[_COLON, style].append(names.label_of(x))
    found = (_two_sides(text, layout, labels) for (layout, _), labels in styles.items())
    return [each for each in found if each]


def _two_sides(text: str, layout: str, labels: Sequence[Label]) -> Transcript | None:
    assistants = [x for x in labels if x.side == "assistant"]
    if not assistants:
        return None
    assistant = min(assistants, key=lambda x: (x.speaker.lower() in ORDINARY, x.start)).speaker
    replies = [x.start for x in assistants if x.speaker == assistant]
    user = _user(text, labels, replies)
    if not user:
        return None
    turns = {bisect(replies, x.start) for x in labels if x.speaker == user.speaker}
    # A document may have sections on "Claude", or "User" and "Model". A chat goes back and forth.
    are_common_words = assistant.lower() in ORDINARY and user.speaker.lower() == "user"
    doubtful = user.side == "person" or are_common_words
    if layout != _COLON and doubtful and len(turns) < 2:
        return None
    if layout == _COLON and _is_something_else(text, labels, user, assistant):
        return None
    kept: list[Label] = []
    doubts = []
    last_own = {bisect(replies, x.start): x for x in labels if x.speaker == user.speaker}
    for number, label in enumerate(labels):
        speaking = kept[-1].side if kept else "nobody"
        if label.speaker == user.speaker:
            is_last = last_own[bisect(replies, label.start)] == label
            answered = is_last and label.start < replies[-1]
            scripted = layout == _COLON and _is_scripted(text, labels, number, is_last=is_last)
            if speaking == "assistant" and scripted and not answered:
                doubts.append(label)
            else:
                kept.append(label)
        elif label.speaker == assistant or (label.side == "nobody" and speaking != user.side):
            kept.append(label)
    return Transcript(layout, kept, _without_rule, doubts)


def _user(text: str, labels: Sequence[Label], replies: Sequence[int]) -> Label | None:
    """The first label of whoever speaks in most of the gaps between the assistant's labels."""
    gaps: dict[str, set[int]] = defaultdict(set)
    first: dict[str, Label] = {}
    before_reply: dict[int, str] = {}
    for label in labels:
        if label.side in ("user", "person"):
            gaps[label.speaker].add(gap := bisect(replies, label.start))
            first.setdefault(label.speaker, label)
            if not is_a_value(text, label):
                before_reply[gap] = label.speaker
    before_reply.pop(len(replies), None)

    def rank(label: Label) -> tuple[int, ...]:
        own = gaps[label.speaker]
        is_named_so = label.speaker.lower() in ("user", "human")
        answered = sum(before_reply.get(gap) == label.speaker for gap in own)
        is_role = label.side == "user"
        return is_named_so, len(own), 0 in own, is_role and 0 in own, answered, is_role

    return max(first.values(), key=rank, default=None)


def _is_something_else(text: str, labels: Sequence[Label], user: Label, assistant: str) -> bool:
    """Whether these labels are a form's, or those of a group in which an assistant takes part."""
    if all(is_a_value(text, x) for x in labels if x.speaker in (user.speaker, assistant)):
        return True
    speaking = ""
    for label in labels:
        if label.speaker in (user.speaker, assistant):
            speaking = label.speaker
        elif user.side == "person" and speaking != assistant and not is_a_value(text, label):
            return True
    return False


def _is_scripted(text: str, labels: Sequence[Label], number: int, *, is_last: bool) -> bool:
    """Whether a label like the user's is in a script, such as a mock interview or a model answer.

    It is if it follows another character's line. If the user's label comes again before the next
    reply, it is enough that a character answers it, or that a colon leads up to it.
    """
    label = labels[number]
    own = label.speaker
    before, after = labels[max(number - 1, 0)], labels[min(number + 1, len(labels) - 1)]
    on_the_line_before = "\n" not in text[before.end : label.start].strip()
    follows = before.side == "person" and before.speaker != own and on_the_line_before
    if is_last:
        return follows
    led_up_to = text[before.start : label.start].rstrip().endswith(":")
    return follows or led_up_to or (after.side == "person" and after.speaker != own)


def _without_rule(words: str) -> str:
    """A turn without the rule that Markdown draws under it."""
    return re.sub(r"\n(?:-{3,}|\*{3,}|_{3,})\Z", "", words.strip()).strip()

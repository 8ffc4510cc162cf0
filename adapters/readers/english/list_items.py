"""Finds the line that an item of a list stands under."""

import re

from stilltrue.adapters.readers.english.passages import HEADING_LENGTH
from stilltrue.application.ports.language import ListItem
from stilltrue.domain.values import Span

_LINE = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<bullet>[-*+•]|\d{1,3}[.)])\s+|(?P<hashes>#+)\s*)?(?P<words>.*\S)?\s*"
)
_UNDERLINE = re.compile(r"[-=~^]{3,}")
_LOOKED_BACK = 10_000
"""How many characters before an item its heading may lie."""


def list_item(text: str, span: Span) -> ListItem | None:
    """The words of a span without their bullet, and their heading, if they are in such a list.

    The heading is the item that this one is nested in, or else the title above the list.
    """
    start = text.rfind("\n", 0, span[0]) + 1
    own = _LINE.fullmatch(text, start, _end_of_line(text, start))
    if not (own and own["bullet"] and own["words"]) or own.start("words") >= span[1]:
        return None
    depth, in_list = len(own["indent"]), True
    while start > max(span[0] - _LOOKED_BACK, 0):
        end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
        line = _LINE.fullmatch(text, start, end)
        if not line or not line["words"] or _UNDERLINE.fullmatch(line["words"]):
            continue
        indent, words = len(line["indent"]), line["words"]
        if (line["bullet"] and indent >= depth) or (not line["bullet"] and indent > depth):
            continue  # An earlier item, or the rest of one.
        titled = len(words) <= HEADING_LENGTH and not words.endswith((".", "!", "?"))
        if titled and (in_list or line["hashes"]):
            lead = len(words) - len(words.lstrip("*_"))
            first = line.start("words") + lead
            heading = first, first + len(words[lead:].rstrip("*_:# "))
            item = max(span[0], own.start("words")), span[1]
            return ListItem(item, heading) if heading[0] < heading[1] else None
        if line["bullet"]:
            depth = indent
        else:
            in_list = False  # Above a paragraph, only a line that is marked as a heading is one.
    return None


def _end_of_line(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end

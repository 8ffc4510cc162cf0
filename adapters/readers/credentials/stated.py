"""A credential that the text labels, in a sentence, a setting, code or a table."""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials import codes, keys, loose, pairs, passwords, tables
from stilltrue.adapters.readers.credentials.labels import Label, labels
from stilltrue.adapters.readers.credentials.links import Link, links
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.phrases import is_last_word
from stilltrue.adapters.readers.credentials.values import MASK, is_mixed, stands_in, value_at
from stilltrue.adapters.readers.credentials.words import is_verb
from stilltrue.domain.values import Span

_THEN = (
    r"[\"'`]?,? (?:to|or|->|\((?:it )?was"
    r"|(?:(?:and|but) )?(?:now|(?:the )?(?:new|old)(?: one)?)(?: it['’]?s| is| was|:)?) "
)


def stated(text: str) -> Iterator[Span]:
    """Yield the span of each credential that a word such as "password" or "PIN" labels."""
    done = heading_end = table_end = 0
    for label in labels(text):
        if label.end <= done:
            continue
        # A label in the rows of a table that was already read is no heading of another.
        if label.start >= table_end or label.end <= heading_end:
            cells = tables.column(text, label)
            if cells:
                heading_end, table_end = text.rfind("\n", label.end, cells[0][0]), cells[-1][1]
            if values := [x for x in cells if tables.is_value(label, text[slice(*x)])]:
                yield from values
                continue
        ways = links(text, label)
        if span := pairs.around(text, label, ways) or _linked(text, label, ways):
            done = span[1]
            yield span
            yield from _second_value(text, label, span)
        else:
            yield from loose.around(text, label)


def _linked(text: str, label: Label, ways: list[Link]) -> Span | None:
    """Return the span of the first credential that one of the label's links, `ways`, leads to.

    An existing `MASK` counts, so that masking a text again doesn't take another word for the value.
    """
    for link in ways:
        if (mask := text.find(MASK, label.end, link.end + len(MASK) + 3)) >= 0:
            return mask, mask + len(MASK)
        value = value_at(text, link.end)
        if label.kind is Kind.CODE:
            span = codes.after(text, label, link)
        elif not value or stands_in(value.text, quoted=value.quoted):
            continue
        elif label.kind in (Kind.KEY, Kind.LOGIN):
            span = keys.extent(text, label, link, value)
        else:
            span = passwords.extent(text, label, link, value)
        if span:
            return span
    return None


def _second_value(text: str, label: Label, first: Span) -> Iterator[Span]:
    """Yield the span of a second credential, B, in "from A to B", "A or B" or "was A, now B"."""
    then = re.compile(_THEN).match(text, first[1])
    if not then or not (value := value_at(text, then.end())) or stands_in(value.text):
        return
    digits = value.text.isdigit() and len(value.text) > 3
    replaces = "from" in text[label.end : first[0]] or " to " not in then[0]
    plain = replaces and is_last_word(text, value) and not is_verb(value.text)
    if digits or plain or is_mixed(value.text):
        yield value.span

"""PINs, door codes, one-time codes and lists of backup codes."""

import re

from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.links import How, Link
from stilltrue.adapters.readers.credentials.values import stands_in
from stilltrue.domain.values import Span

_DIGIT_NAME = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_UNIT = (
    r"(?i: ?(?:(?:digit|line|time|byte|bit|second|minute|hour|day|year)s?|char\w*|ms|px|%)(?!\w))"
)
_DIGITS = (
    rf"[#*]?\d(?:[ -]?\d){{2,60}}+[#*]?(?![A-Za-z/]|[.,:]\d|-\w|{_UNIT})"
    rf"|{_DIGIT_NAME}(?:[ -]{_DIGIT_NAME}){{3,11}}\b"
)
_WITH_LETTERS = (
    r"(?=[A-Za-z-]{0,20}\d|[A-Z]{4,6}-[A-Z]{4}|[a-z]{4,5}-[a-z]{4,5}-)"
    r"[A-Za-z\d]{3,20}+(?:-[A-Za-z\d]{3,8}+){0,7}+(?![\w(]|\.\w)"
)
_NEXT_IN_LIST = rf"[,\s]{{1,4}}(?:[-*] |\d\d?[.)] |and )?({_DIGITS}|{_WITH_LETTERS})"
_OPENING = r"(?:(?:number|no\.?|nr\.?)(?: is|:)? |1[.)] )?[\"'`*“(]{0,2}"


def after(text: str, label: Label, link: Link) -> Span | None:
    """Return the span of the code, or list of codes, that follows `link`, as in "PIN is 4471"."""
    between_commas = label.sure and re.compile(r"\d{4,8},").match(text, link.end)
    if link.text.startswith((",", ";")) and link.how is How.SPACE and not between_commas:
        return None
    opening = re.compile(_OPENING).match(text, link.end)
    start = opening.end() if opening else link.end
    if found := re.compile(_DIGITS).match(text, start):
        fits = _is_code(label, link, found[0])
    elif found := re.compile(_WITH_LETTERS).match(text, start):
        announced = label.sure and (link.direct or "code" in label.word)
        on_a_board = re.match(r"(?i)gpio|0x", found[0])
        fits = announced and len(found[0]) > 4 and not on_a_board and not stands_in(found[0])
    if not found or not fits:
        return None
    end = found.end()
    # Backup codes come as a list, each as long as the first.
    while (more := re.compile(_NEXT_IN_LIST).match(text, end)) and len(more[1]) == len(
        found[0]
    ) > 5:
        end = more.end()
    return start, end


def _is_code(label: Label, link: Link, digits: str) -> bool:
    size = sum(map(str.isalnum, digits))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", digits):
        return False
    if digits[0] == "#" and not link.direct and not re.search(r"door|gate", label.before[-12:]):
        return False  # "#1234" is an issue's number, unless it is typed at a door or gate.
    if not label.sure:
        return 3 < size < 9 and link.text.count(" ") < 4
    # Three digits count only for a card or a lock, as "pin 101" may be on a circuit board.
    wording = (label.before[-12:] + label.name + link.text).lower()
    return size > 3 or bool(re.search(r"cv[vc]|back|comb|security|lock|safe", wording))

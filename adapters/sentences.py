"""Sentence bounds, and the admission check that needs them."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from stilltrue.domain import admission
from stilltrue.domain.admission import Qualification
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.stance import Stance

MAX_CHARACTERS = 2_000_000

_LINE = re.compile(r"\S[^\r\n]*")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]")
_ITEM = re.compile(r"(?:[-*+•‣◦]|(?P<number>\d{1,3})[.)]|\(?[a-z]\))\s+")
_ALONE = re.compile(r"#{1,6}\s|```|~~~|\||[-=*_~]{3,}\s*$")
_TURN = re.compile(r"(?:\[[^\]]{1,30}\] ?)?(?:<\w{1,30}>|[A-Za-z][\w.-]{0,30}:)\s")
_UNFINISHED = re.compile(
    r"(?:[,;(–—-]|\b(?:the|a|an|of|to|in|on|at|by|for|from|with|than|that|and|or|but|is|are|was"
    r"|were|be|not|may|might|could|if|as|though|although|says|said))$"
)
_WRAP_WIDTH = 40  # A shorter line was ended by its writer, and not by an editor's wrapping.

# The splitter never breaks inside quotes or brackets, so one stray mark would fuse a paragraph.
_UNPAIRED = str.maketrans(dict.fromkeys("\"'`“”‘’«»()[]{}<>*\r\n\t", " "))
_OPENING = re.compile(r"[\"'`“‘«(\[{<*]+$")
_SURROGATE = re.compile("[\ud800-\udfff]")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return each sentence's offsets. Together they cover all the text that isn't blank."""
    return [span for block in _blocks(text) for span in _sentences(text, *block)]


def qualify(
    statement: str, *, quote: str, document: str, stance: Stance = Stance.SETTLED
) -> Qualification:
    """Check that a statement says no more than the sentence that its quote comes from."""
    for name, value in (("statement", statement), ("quote", quote), ("document", document)):
        if not isinstance(value, str):
            raise InvalidInput(f"The {name} must be text, not {type(value).__name__}.")
        if not value.strip():
            raise InvalidInput(f"The {name} is empty.")
        if len(value) > MAX_CHARACTERS:
            raise InvalidInput(
                f"The {name} has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}."
            )
    try:
        stance = Stance(stance)
    except ValueError as error:
        raise InvalidInput(f"Unknown stance {stance!r}; use {', '.join(Stance)}.") from error
    return admission.qualify(
        statement, quote=quote, document=document, spans=split_sentences(document), stance=stance
    )


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the paragraphs, headings, list items and chat turns, which no sentence crosses."""
    start = end = 0
    previous = ""
    for line in _LINE.finditer(text):
        current = line[0].rstrip()
        if not previous:
            start = line.start()
        elif _BLANK_LINE.search(text, end, line.start()) or _starts_block(previous, current):
            yield start, end
            start = line.start()
        previous, end = current, line.start() + len(current)
    if previous:
        yield start, end


def _starts_block(previous: str, line: str) -> bool:
    if _ALONE.match(previous) or _ALONE.match(line):
        return True
    unfinished = _UNFINISHED.search(previous[-12:])
    if item := _ITEM.match(line):
        return not (item["number"] and unfinished and not _ITEM.match(previous))
    if unfinished:
        return False
    if _TURN.match(line) and (line[0].isupper() or _TURN.match(previous)):
        return True
    return False


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    item = _ITEM.match(text, start, end)
    body = item.end() if item else start
    plain = _SURROGATE.sub("?", text[body:end].translate(_UNPAIRED))
    for found in get_sentence_boundaries("en", plain)[1:]:
        cut = body + found["start_index"]
        while cut > start and not text[cut - 1].isspace():
            cut -= 1
        if sentence := text[start:cut].rstrip():
            yield start, start + len(sentence)
            start = cut
    yield start, end

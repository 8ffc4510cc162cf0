"""Splits text into sentences, and offers `qualify`, which checks a statement against them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from stilltrue.adapters.readers.english import admission
from stilltrue.application.ports.language import Qualification
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Stance

MAX_CHARACTERS = 2_000_000

_LINE = re.compile(r"\S[^\r\n]*")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]")
_ITEM = re.compile(r"(?:[-*+•‣◦]|(?P<number>\d{1,3})[.)]|\(?[a-z]\))\s+")
_ALONE = re.compile(r"#{1,6}\s|```|~~~|\||[-=*_~]{3,}\s*$")
_TURN = re.compile(r"(?:\[[^\]]{1,30}\] ?)?(?:<\w{1,30}>|[A-Za-z][\w.-]{0,30}:)\s")
_UNFINISHED = re.compile(
    r"(?:[,;(–—-]|\b(?:the|a|an|of|to|in|on|at|by|for|from|with|than|that|and|or|but|is|are|was"
    r"|were|be|been|has|have|not|may|might|could|if|as|although|says|said|think|probably))$"
)
_CONTINUES = re.compile(
    r"(?:though|although|but|and|or|if|unless|than|that|which|except|of|to|in|on|at|by|for|from"
    r"|with|as|is|are|was|were|has|have|may|might|could|according|provided|assuming)\b"
)
_FINISHED = re.compile(r"[.!?…][\"'”’)\]*_`]*$")
_WRAP_WIDTH = 50  # A shorter line of chat was ended by its writer, and not by wrapping.
# The fewest lines that are taken for a list of notes. In a shorter paragraph of wrapped prose,
# every line might start with a capital by chance.
_FEWEST_NOTES = 4

# Turns quotes, brackets and line breaks into spaces for the sentence splitter. It never breaks
# inside quotes or brackets, so one stray mark would make a whole paragraph one sentence.
_UNPAIRED = str.maketrans(dict.fromkeys("\"'`“”‘’«»()[]{}<>*\r\n\t", " "))
_AS_LETTER = re.compile(r"(?<=\w)['’](?=\w)|[\ud800-\udfff]")
# The splitter takes these words for abbreviations ("Me." is Maine), and would not break after them.
_WHOLE_WORD = re.compile(
    r"\b(?:[Mm]e|[Mm]ay|ok|OK|miss|mass|wash|ore|man|rep|dept|id|ID)(?=\.\s+[A-Z])"
)
# German writes an ordinal with a full stop, as in "am 3. Mai".
_ORDINAL = re.compile(
    r"\b(?:[Dd]e[mr]|[Vv]om|[Zz]u[mr]) \d\d?\.(?= \w)"
    r"|\b(?:[Aa][bm]|[Bb]is|[Dd]en|[Ss]eit) \d\d?\."
    r"(?= (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Oktober|(?:Sept|Nov|Dez)ember)\b)"
)
_BOUNDARY = re.compile(r"(?<!\bapprox)(?<!\bincl)(?<!\best)(?<!\bca)[.!?…][\"'”’)\]*_`]*$")
_OTHER_STOP = re.compile(r"([。｡！？।॥។៕။؟۔][。！？!?]*+[”’」』）》)\"]*+)\s*+(?=\S)")
"""The end of a sentence in the scripts of Asia and the Middle East, where no space need follow."""


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return each sentence's offsets. Together they cover all the text that isn't blank."""
    parts = (part for block in _blocks(text) for part in _at_other_stops(text, *block))
    return [span for part in parts for span in _sentences(text, *part)]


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
    for lines in _paragraphs(text):
        texts = [text[start:end] for start, end in lines]
        punctuated = any(_FINISHED.search(line[-8:]) for line in texts)
        width, listed = max(map(len, texts)), _listed(texts, punctuated)
        start = lines[0][0]
        for at in range(1, len(lines)):
            if _starts_block(texts[at - 1], texts[at], punctuated, width, listed):
                yield start, lines[at - 1][1]
                start = lines[at][0]
        yield start, lines[-1][1]


def _paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    lines: list[tuple[int, int]] = []
    for line in _LINE.finditer(text):
        if lines and _BLANK_LINE.search(text, lines[-1][1], line.start()):
            yield lines
            lines = []
        lines.append((line.start(), line.start() + len(line[0].rstrip())))
    if lines:
        yield lines


def _listed(lines: list[str], punctuated: bool) -> bool:
    """Whether a paragraph's lines are separate notes, and not prose that was wrapped."""
    if len(lines) < _FEWEST_NOTES:
        return False
    if sum(line[0].isupper() for line in lines[1:]) >= 0.75 * (len(lines) - 1):
        return True
    width = sorted(map(len, lines))[-2]  # The longest may be an address that can't be wrapped.
    # If the next line's first word would have fitted, the writer broke the line on purpose.
    had_room = (len(a) + len(b.split(maxsplit=1)[0]) < width for a, b in pairwise(lines))
    return not punctuated and sum(had_room) > len(lines) / 2


def _starts_block(previous: str, line: str, punctuated: bool, width: int, listed: bool) -> bool:
    if _ALONE.match(previous) or _ALONE.match(line):
        return True
    unfinished = _UNFINISHED.search(previous[-12:])
    if item := _ITEM.match(line):  # A wrapped line may start with a number too: "rose to\n12. We".
        return not (item["number"] and unfinished and not _ITEM.match(previous))
    if unfinished or _CONTINUES.match(line):
        return False
    if _TURN.match(line) and (line[0].isupper() or _TURN.match(previous)):
        return True
    if listed and not (punctuated and line[0].islower()):
        return True
    if not punctuated:
        return len(previous) < _WRAP_WIDTH or (line[0].isupper() and previous[0].isupper())
    had_room = len(previous) + len(line.split(maxsplit=1)[0]) < 0.7 * min(width, 100)
    return had_room and line[0].isupper()


def _at_other_stops(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _OTHER_STOP.finditer(text, start, end):
        yield start, stop.end(1)
        start = stop.end()
    yield start, end


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    item = _ITEM.match(text, start, end)
    body = item.end() if item else start
    plain = _AS_LETTER.sub("x", text[body:end]).translate(_UNPAIRED)
    for misleading in (_WHOLE_WORD, _ORDINAL):
        plain = misleading.sub(lambda found: "x" * len(found[0]), plain)
    floor = body
    for found in get_sentence_boundaries("en", plain)[1:]:
        cut = body + found["start_index"]
        # Go back over an opening quote or bracket, to the space after the last sentence.
        head = text[floor:cut].rstrip("\"'`“‘«([{<*")
        stop = floor + len(head.rstrip())
        ends = head[-1:].isspace() and _BOUNDARY.search(text, max(stop - 12, start), stop)
        # A mark inside a bracket or a quotation may end only that, as in "It works (wow!) but".
        runs_on = text[stop - 1] not in ".!?…" and text[cut : cut + 1].islower()
        if ends and not runs_on:
            yield start, stop
            start = floor + len(head)
        floor = max(cut, start)
    yield start, end

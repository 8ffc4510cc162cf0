"""Cuts a long observation into passages that a judge can read whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

from attrs import evolve

from stilltrue.adapters.readers.english.certainty.neighbours import trailing
from stilltrue.adapters.readers.english.transcripts.spoken import Line, needs_label, spoken_lines
from stilltrue.application.ports.language import Passage
from stilltrue.domain.values import Span

PASSAGE_LENGTH = 420
SENTENCE_LENGTH = 600
PASSAGE_SENTENCES = 6
HEADING_LENGTH = 100
PLAIN_LIST = 3
"""A paragraph with at least this many lines that each stand alone is read as a list."""
SHORT_REPLY = 5
"""A line of a transcript with at most this many words is read with the line before it."""

_LABEL = 99  # The depth of a line such as "Proposals:", which heads only the list after it.
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_RULE = re.compile(r"\s*[-=~^*_#]{3,}\s*")
_UNDERLINED = re.compile(r"[^\n]*\n[-=~^]{3,}\s*")
_LEANING = re.compile(
    r"(?:[\w .-]{1,30}: )?(?:it|its|they|their|he|his|she|her|that|this(?= is| was)|which|but|and"
    r"|or|so|though|however|because|actually|sorry|yes|no(?=[,.!])|nope|scratch|correction)\b",
    re.I,
)
_OBJECTING = re.compile(
    r"(?:no|nope|not|but|actually|wait|sorry|scratch|correction|wrong|(?:just )?(?:kidding|joking)"
    r"|(?:it|that)(?:['’]s| is| was| did| has)? ?(?:not|n['’]t|wrong|only|just))\b",
    re.I,
)
_ANNOUNCING = re.compile(r"\b(?:these|following|below)\b", re.I)
_WORDS = re.compile(
    rf"\S(?:.{{0,{SENTENCE_LENGTH - 2}}}\S)?(?=\s|$)|\S{{1,{SENTENCE_LENGTH}}}", re.S
)


def passages(text: str, sentences: Sequence[Span]) -> list[Passage]:
    """Cut a text into passages: one for a short message, else one per paragraph or list item.

    A long paragraph makes several. Each passage carries the headings that it stands under. In a
    transcript, each speaker's run of lines is a passage.
    """
    spans = [piece for span in sentences for piece in _pieces(text, span)]
    if lines := spoken_lines(text):
        return _of_transcript(text, spans, lines)
    return _of_prose(text, spans, short=len(text) <= PASSAGE_LENGTH)


def _of_prose(text: str, spans: Sequence[Span], *, short: bool = False) -> list[Passage]:
    parts = [part for block in _blocks(text, spans) for part in _items(text, block)]
    bullets = sum(bool(_BULLET.match(text, start)) for start, _ in spans)
    items = max(bullets, sum(listed for listed, _ in parts))
    if short and len(spans) <= PASSAGE_SENTENCES and items < 2:
        return [Passage(tuple(spans) or ((0, len(text)),))]
    found: list[Passage] = []
    titles: dict[int, str] = {}
    lead_in = ""
    runs = [(listed, [x for _, x in same]) for listed, same in groupby(parts, itemgetter(0))]
    for (listed, blocks), (_, following) in pairwise([*runs, (False, [[(0, 0)]])]):
        closing = text[slice(*following[0][0])] if listed else ""
        for block in blocks:
            start, end = block[0][0], block[-1][1]
            title = "" if listed else _title(text[start:end], text[start : end + 8])
            above = [] if title else list(titles.values())
            heading, outer = above[-1] if above else "", above[:-1]
            frame = tuple(filter(None, [*outer, lead_in if listed else ""]))
            for run in _packed(_without_bullet(text, block)):
                found.append(Passage(run, heading, frame, closing, len(found)))
            if title:
                titles = _nest(titles, text[start:end], title)
            if not listed:
                lead_in = "" if title else text[slice(*block[-1])]
        if listed:
            titles.pop(_LABEL, None)
    return found or [Passage(((0, min(len(text), SENTENCE_LENGTH)),))]


def _of_transcript(text: str, spans: Sequence[Span], lines: Sequence[Line]) -> list[Passage]:
    """One passage for each speaker's run of lines, and those of any prose around the transcript."""
    runs = [list(run) for _, run in groupby(lines, attrgetter("speaker"))]
    cuts = sorted({*(line.span[0] for line in lines), lines[-1].span[1]})
    # What comes before the first line, then the sentences of each line, then what comes after.
    before, *said, after = _divided(text, spans, cuts)
    sentences = dict(zip(lines, said, strict=True))
    frame = tuple(
        text[slice(*span)].strip("# ") for span in dict.fromkeys(before[:1] + before[-1:])
    )
    closing = text[slice(*after[0])] if after else ""
    found = _of_prose(text, before) if before else []
    for previous, run, following in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        block = [span for line in run for span in sentences[line]]
        if previous and _is_a_reply(previous[-1], run):
            block = sentences[previous[-1]] + block
        reply = following[0].words if following else ""
        if following and _OBJECTING.match(reply):
            # Read alone, words that the next speaker disputes could retire a true memory.
            block += sentences[following[0]][:2]
        elif following and len(run) == 1 and len(block) == 1 and run[0].words.endswith("?"):
            continue  # A lone question is read with its answer.
        bare = block[0][0] == run[0].span[0] and not any(needs_label(x.words) for x in run)
        if bare:
            # A name that the words don't need makes a judge take them to be about that person.
            start = run[0].span[1] - len(run[0].words)
            block = [(max(a, start), b) for a, b in block if b > start]
        doubt = closing if trailing(reply).decisive else reply
        for part in _packed(block):
            inside = any(x.span[0] < part[0][0] < x.span[1] for x in run)
            found.append(Passage(part, run[0].speaker if inside and not bare else "", frame, doubt))
    if after:
        # Notes that follow with no blank line are a list with the transcript's lines.
        listed = not re.search(r"\n\s*\n|:\s*\n", text[lines[-1].span[1] : after[-1][1]])
        for notes in _lines(text, after) if listed else [after]:
            found += _of_prose(text, notes)
    return [evolve(passage, number=number) for number, passage in enumerate(found)]


def _is_a_reply(previous: Line, run: Sequence[Line]) -> bool:
    """Whether a speaker's lines can't be understood without the line before them."""
    short = sum(len(line.words.split()) for line in run) <= SHORT_REPLY
    return short or previous.words.endswith("?") or bool(_LEANING.match(run[0].words))


def _divided(text: str, spans: Sequence[Span], cuts: Sequence[int]) -> list[list[Span]]:
    """The spans before the first cut, between each two, and after the last. None crosses a cut."""
    groups: list[list[Span]] = [[] for _ in range(len(cuts) + 1)]
    for start, end in spans:
        first = bisect_right(cuts, start)
        edges = [start, *cuts[first : bisect_left(cuts, end)], end]
        for place, (a, b) in enumerate(pairwise(edges), first):
            if words := text[a:b].rstrip():
                groups[place].append((a, a + len(words)))
    return groups


def framed(passage: Passage) -> Passage:
    """Return the passage with its outer headings and its list's lead-in added to its heading."""
    heading = " ".join(filter(None, [*passage.frame, passage.heading]))
    return Passage(passage.sentences, heading[-2 * HEADING_LENGTH :])


def _nest(titles: dict[int, str], line: str, title: str) -> dict[int, str]:
    """Return the headings that apply, by depth, once the heading `line` has been read."""
    depth = _LABEL if line.endswith(":") else len(line) - len(line.lstrip("#")) or 1
    return {**{d: outer for d, outer in titles.items() if d < depth}, depth: title.rstrip(":")}


def _without_bullet(text: str, block: list[Span]) -> list[Span]:
    bullet = _BULLET.match(text, *block[0])
    return [(bullet.end(), block[0][1]), *block[1:]] if bullet else block


def _title(body: str, with_next_line: str) -> str:
    marked = body.startswith("#") or body.endswith(":") or _UNDERLINED.match(with_next_line)
    return body.splitlines()[0].strip("# ") if marked and len(body) <= HEADING_LENGTH else ""


def _pieces(text: str, span: Span) -> list[Span]:
    """A sentence, cut between words if it is too long for a judge."""
    if span[1] - span[0] <= SENTENCE_LENGTH:
        return [span]
    return [match.span() for match in _WORDS.finditer(text, *span)]


def _blocks(text: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Group sentences into paragraphs, headings and bulleted items."""
    block: list[Span] = []
    for start, end in spans:
        if _RULE.fullmatch(text, start, end):
            continue
        if block:
            breaks = text.count("\n", block[-1][1], start)
            marked = _BULLET.match(text, start) or "#" in (text[start], text[block[0][0]])
            if breaks > 1 or (breaks and marked):
                yield block
                block = []
        block.append((start, end))
    if block:
        yield block


def _lines(text: str, block: list[Span]) -> list[list[Span]]:
    """Group sentences by line. One that answers or leans on the line before stays with it."""
    lines = [block[:1]]
    for before, span in pairwise(block):
        leans = text[before[1] - 1] == "?" or (
            text[before[1] - 1] != ":" and _LEANING.match(text, span[0])
        )
        if "\n" in text[before[1] : span[0]] and not leans:
            lines.append([])
        lines[-1].append(span)
    return lines


def _items(text: str, block: list[Span]) -> list[tuple[bool, list[Span]]]:
    """Return (is a list item, spans) for a block, or for each line of a list with no bullets."""
    if _BULLET.match(text, block[0][0]):
        return [(True, block)]
    lines = _lines(text, block)
    wrapped = sum(text.count("\n", *span) for span in block)
    if len(lines) < PLAIN_LIST or len(lines) <= 2 * wrapped:
        return [(False, block)]
    found, labelled = [], False
    for line in lines:
        said = text[line[0][0] : line[-1][1]]
        # A short line with no full stop is a title. The first may be longer than the others, and
        # once a line has ended in a colon, the short ones after it are its items.
        word_count = len(said.split())
        titled = word_count <= 8 if line is lines[0] else word_count <= 2 and not labelled
        opens = (titled and said[-1] not in ".!") or (line is lines[0] and _ANNOUNCING.search(said))
        labelled = labelled or said.endswith(":")
        found.append((not (opens or said.endswith(":")), line))
    if not trailing(text[slice(*block[-1])]).decisive:
        # A last sentence such as "None of this is confirmed" is about the list, and is no item.
        found[-1:] = [(found[-1][0], lines[-1][:-1]), (False, block[-1:])]
    return [(listed, line) for listed, line in found if line]


def _packed(block: Sequence[Span]) -> Iterator[tuple[Span, ...]]:
    """Pack a block's sentences into passages.

    Each starts with the last sentence of the one before, so that an "it" keeps what it refers to.
    """
    run: list[Span] = []
    for span in block:
        if run and (span[1] - run[0][0] > PASSAGE_LENGTH or len(run) == PASSAGE_SENTENCES):
            yield tuple(run)
            run = run[-1:] if span[1] - run[-1][0] <= PASSAGE_LENGTH else []
        run.append(span)
    yield tuple(run)

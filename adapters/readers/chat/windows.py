"""Cuts a text into what one request reads, and chooses the memories that it is read against."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.adapters.readers.chat.quotes import Shown
from stilltrue.adapters.readers.english.passages import passages
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.reader import LONGEST_STATEMENT, SHORTLIST, Candidate, Request
from stilltrue.application.wording import in_context
from stilltrue.domain.values import Span, overlap

CANDIDATES = 150
"""About how many memories one request holds. The screen ranks an implied change far down."""
MOST_CANDIDATES = 250
"""A window with more memories than this, as in an exhaustive check, is read several times."""
MOST_CHARACTERS = 60_000
"""So is one whose memories have more characters than this."""
WINDOW = LONGEST_STATEMENT
"""The most characters of a text that one request reads. No statement can then be too long."""


class Window(NamedTuple):
    """A stretch of a text, and the memories to read it against, with each one's topics."""

    shown: Shown
    memories: Sequence[Sequence[Candidate]]


def closest(request: Request) -> list[Candidate]:
    """The memories closest to a text's passages, or all the facts of a small store."""
    text, found = request.text, list[Candidate]()
    wanted = CANDIDATES * len(_spans(text))
    depth = max(SHORTLIST, min(CANDIDATES, wanted // len(passages(text, split_sentences(text)))))
    while True:
        found += request.candidates.closest(depth, floor=False)
        # Passages share many of their closest memories, which leaves room to look further down.
        count = len({each.memory_id for each in found})
        deeper = min(CANDIDATES, depth * wanted // max(count, 1))
        if count < depth or deeper < depth * 1.1:
            return found
        depth = deeper


def windows(request: Request, candidates: Sequence[Candidate]) -> list[Window]:
    """A window for each request that it takes to read a text against these memories."""
    whole, spans = Shown(request.text, request.before), _spans(request.text)
    found: list[Window] = []
    if could_bear := request.could_bear:
        evidence = in_context(request.text, request.before, request.organisation)
        candidates = [each for each in candidates if could_bear(each, evidence)]
    for span in spans:
        near = (x for x in candidates if not x.own and (len(spans) == 1 or _is_near(x, span)))
        by_memory = defaultdict[str, dict[str | None, Candidate]](dict)
        for candidate in sorted(near, key=lambda each: (each.at, each.text)):
            by_memory[candidate.memory_id][candidate.topic] = candidate
        memories = [list(topics.values()) for topics in by_memory.values()]
        if memories or request.wants_statements:
            found += (Window(whole.only(span), some) for some in _batches(memories))
    return found


def _spans(text: str) -> list[Span]:
    """Stretches of at most `WINDOW` characters that aren't blank, cut at a sentence's end."""
    ends = [end for _, end in split_sentences(text)] if len(text) > WINDOW else []
    found, start = [], 0
    while start < len(text):
        limit = min(start + WINDOW, len(text))
        end = max((x for x in ends if start < x <= limit < len(text)), default=limit)
        if text[start:end].strip():
            found.append((start, end))
        start = end
    return found


def _is_near(candidate: Candidate, span: Span) -> bool:
    return any(overlap(passage.span, span) for passage in candidate.passages)


def _batches(memories: Sequence[list[Candidate]]) -> list[list[list[Candidate]]]:
    found: list[list[list[Candidate]]] = [[]]
    size = 0
    for topics in memories:
        if len(found[-1]) == MOST_CANDIDATES or size > MOST_CHARACTERS:
            found.append([])
            size = 0
        found[-1].append(topics)
        size += len(topics[0].text)
    return found

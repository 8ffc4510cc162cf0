"""Turns a chat model's reply into statements and findings, or says why it can't be used.

No error quotes the reply, since that may hold the user's words, and errors are logged.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

from attrs import evolve

from stilltrue.adapters.readers.chat import instructions
from stilltrue.adapters.readers.chat.quotes import Shown
from stilltrue.adapters.readers.chat.windows import Window
from stilltrue.application.ports.reader import (
    Candidate,
    Finding,
    MemoryClause,
    Reading,
    Request,
    Statement,
)
from stilltrue.domain.errors import UnusableReply
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span, Stance, overlap

LONGEST_REPLY = 500_000
_MOST_BRACES = 50
"""How many opening braces are tried as the start of the JSON, which may follow some prose."""
_NO_RELATION = ("unrelated", "none", "unchanged", "irrelevant", "nothing")
"""What models call a memory that they list although the text doesn't bear on it."""
_NO_VALUE = ("", "none", "null", "n/a")
"""What models put in a field that they should leave out, if a schema requires it."""
_NUMBER = re.compile(r"\D*(\d+)(?:\.0)?\W*")
_DAY = re.compile(r"(\d{4}-\d\d)(?:(-\d\d)(?:[T ].*)?)?")
_JOINER = re.compile(r"\W*(?:\w{1,5}\s*)?")
"""What may stand between two clauses: punctuation, and one short word such as "and" or "und"."""
_SUBJECT = re.compile(r"\W*(?:(?:and|but) )?(?:(?!and |but )[\w'’]{1,20}\s+){0,2}")
"""What a model may leave off the start of a stale clause, such as "and my sister"."""

_Item = Mapping[str, Any]


class Unusable(UnusableReply):
    """A reply that is not what was asked for."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"The chat model's reply can't be used: {fault}.")


def reading(request: Request, window: Window, reply: str) -> Reading:
    """What a reply makes of one window, before any second opinion."""
    answer = _object(reply, "statements" if request.wants_statements else "findings", "findings")
    # Models often leave out a list of findings that is empty.
    if "findings" not in answer and '"relation"' in _after_thinking(reply):
        raise Unusable("it has findings outside `findings`")
    items = _items(answer, "findings") if "findings" in answer else []
    findings = [each for item in items for each in _findings(request, window, item)]
    if not request.wants_statements:
        return Reading(findings=findings)
    statements, disowned = _statements(request, window, _items(answer, "statements"))
    return Reading(statements=statements, findings=findings, disowned=tuple(disowned))


def choice(reply: str, choices: Sequence[str]) -> str:
    """The answer in a reply to a second request."""
    return _one_of(_object(reply, "answer"), "answer", choices)


def number(reply: str, key: str) -> int:
    """The whole number under a key of a reply. Some models put it in quotation marks."""
    text = str(_object(reply, key)[key]).strip()
    if not (text.isdecimal() and len(text) < 10):
        raise Unusable(f"`{key}` is not a number")
    return int(text)


def _statements(
    request: Request, window: Window, items: Sequence[_Item]
) -> tuple[list[Statement], list[Span]]:
    """The statements, and the spans that are not meant."""
    statements, disowned, after = [], [], 0
    for item in items:
        span = _quote(request, window, item, after)
        kind = _one_of(item, "kind", instructions.KINDS)
        if span is None:
            continue
        after = span[1]
        if kind == "not_meant":
            disowned.append(span)
        else:
            context = _context(request, span, item.get("needs"))
            statements.append(Statement(span, kind, stance=_stance(item), context=context))
    return statements, disowned


def _context(request: Request, span: Span, given: object) -> str:
    """The words that a statement needs. Of what came before the turn, only `before` may be kept."""
    needs = " … ".join(map(str, given)) if isinstance(given, list) else str(given or "")
    if _word(needs) in _NO_VALUE:
        return ""
    if found := Shown(request.text).find(needs):
        is_its_own = span[0] <= found[0] and found[1] <= span[1]
        return "" if is_its_own else request.text[slice(*found)]
    return request.before


def _findings(request: Request, window: Window, item: _Item) -> Iterator[Finding]:
    """The same finding on each of a memory's topics, since the model reads the memory whole."""
    if _word(item.get("relation", "missing")) in _NO_RELATION:
        return iter(())
    number = _NUMBER.fullmatch(str(item.get("memory")))
    topics = {str(n): x for n, x in enumerate(window.memories, 1)}.get(number[1] if number else "")
    if topics is None:
        raise Unusable("it names a memory that wasn't offered")
    relation = _one_of(item, "relation", instructions.RELATIONS)
    disposition = Disposition.UNCERTAIN if relation == "likely" else Disposition(relation)
    if (span := _quote(request, window, item)) is None:
        if not disposition.against:
            return iter(())
        # The words beside the text may get no reading of their own, so a doubt must remain.
        span, disposition = window.shown.span, Disposition.UNCERTAIN
    finding = Finding(
        candidate=topics[0],
        opinion=Opinion(disposition),
        span=span,
        stance=_stance(item),
        due=_due(request, _text(item, "starts")) if disposition.stale else None,
    )
    if disposition is Disposition.PARTIAL:
        finding = _split(finding, topics[0], item)
    return (evolve(finding, candidate=each) for each in topics)


def _split(finding: Finding, memory: Candidate, item: _Item) -> Finding:
    """The finding on just a memory's stale part, if the rest can be served without that part.

    Otherwise it stays `partial`, and the memory goes to review.
    """
    shown, survivors = Shown(memory.text), []
    stale = shown.find(_text(item, "stale"))
    keeps = item.get("keeps")
    if stale is None or memory.context or not (keeps and isinstance(keeps, list)):
        return finding
    for each in keeps:
        kept = each if isinstance(each, dict) else {"quote": each}
        span, subject = shown.find(_text(kept, "quote")), _text(kept, "subject")
        lead = shown.find(subject)
        if span is None or overlap(span, stale) or (subject.strip() and lead is None):
            return finding
        survivors.append(MemoryClause(span, lead if lead and lead[1] <= span[0] else None))
    if not _is_all_there(memory.text, stale, survivors):
        return finding
    return evolve(
        finding,
        opinion=Opinion(Disposition.SUPERSEDED),
        stale=(stale,),
        survivors=tuple(sorted(set(survivors), key=lambda each: each.span)),
    )


def _is_all_there(text: str, stale: Span, survivors: Sequence[MemoryClause]) -> bool:
    """Whether a split accounts for all of a memory. Words in neither part would be lost unseen."""
    done = 0
    for span in sorted({stale, *filter(None, (x for clause in survivors for x in clause))}):
        gap = text[done : span[0]]
        if not (_JOINER.fullmatch(gap) or (span == stale and _SUBJECT.fullmatch(gap))):
            return False
        done = max(done, span[1])
    return not re.search(r"\w", text[done:])


def _due(request: Request, starts: str) -> datetime | None:
    """When a change starts, if that is later. A month alone stands for its first day."""
    if _word(starts) in _NO_VALUE:
        return None
    found = _DAY.fullmatch(starts.strip())
    try:
        day = date.fromisoformat(found[1] + (found[2] or "-01") if found else starts)
    except ValueError:
        raise Unusable("`starts` is not a day") from None
    due = datetime.combine(day, time(), request.at.tzinfo)
    return due if due > request.at else None


def _object(reply: str, needed: str, *optional: str) -> _Item:
    """These keys, from the JSON objects of a reply, which may stand in a code fence or in prose."""
    if len(reply) > LONGEST_REPLY:
        raise Unusable(f"it is longer than {LONGEST_REPLY:,} characters")
    text, answer, place = _after_thinking(reply), dict[str, Any](), 0
    for _ in range(_MOST_BRACES):
        if (start := text.find("{", place)) < 0:
            break
        place = start + 1
        try:
            found, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        for key in found.keys() & {needed, *optional}:
            place = end
            if answer.setdefault(key, found[key]) != found[key]:
                raise Unusable(f"it gives `{key}` twice, and they differ")
    if needed not in answer:
        raise Unusable(f"it holds no whole JSON object with `{needed}`")
    return answer


def _after_thinking(reply: str) -> str:
    """The reply without its reasoning. Some chat templates leave out the opening tag."""
    if reply.lstrip().startswith("<think>"):
        return reply.partition("</think>")[2]
    return re.split(r"(?m)^</think>", reply, maxsplit=1)[-1]


def _items(answer: _Item, key: str) -> list[_Item]:
    items = [] if answer[key] is None and key == "findings" else answer[key]
    if not (isinstance(items, list) and all(isinstance(each, dict) for each in items)):
        raise Unusable(f"`{key}` is not a list of objects")
    return items


def _text(item: _Item, key: str) -> str:
    text = item.get(key) or ""
    if not isinstance(text, str):
        raise Unusable(f"`{key}` is not text")
    return text


def _one_of(item: _Item, key: str, choices: Sequence[str]) -> str:
    if (chosen := _word(item.get(key))) not in choices:
        raise Unusable(f"`{key}` is none of {', '.join(choices)}")
    return chosen


def _word(value: object) -> str:
    """A field as one of our words. Models write "Not meant", and a bare `false`."""
    return re.sub(r"[ -]", "_", str(value).strip().lower())


def _stance(item: _Item) -> Stance:
    if _word(item.get("stance")) in _NO_VALUE:
        return Stance.SETTLED
    return Stance(_one_of(item, "stance", instructions.STANCES))


def _quote(request: Request, window: Window, item: _Item, after: int = 0) -> Span | None:
    """Where an item's quotation is in the window.

    A prompt also shows the words around the window. What is quoted of those is cut off, and if
    that is all of the quotation there is no span.
    """
    quote = _text(item, "quote")
    if (span := window.shown.find(quote, after)) and span[0] < span[1]:
        return span
    if span or not (in_turn := Shown(request.turn).find(quote)):
        raise Unusable("a quotation is not in the text")
    start = max(in_turn[0] - request.start, window.shown.span[0])
    end = min(in_turn[1] - request.start, window.shown.span[1])
    return (start, end) if start < end and request.text[start:end].strip() else None

"""Turns a chat model's reply into statements and findings, or says why it can't be used.

No error quotes the reply, since that may hold the user's words, and errors are logged.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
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
from stilltrue.domain.errors import ModelError
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span, Stance

LONGEST_REPLY = 500_000
_MOST_BRACES = 50
"""How many opening braces are tried as the start of the JSON, which may follow some prose."""

_Item = Mapping[str, Any]


class Unusable(ModelError):
    """A reply that is not what was asked for."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"The chat model's reply can't be used: {fault}.")


def reading(request: Request, window: Window, reply: str) -> Reading:
    """What a reply makes of one window, before any second opinion."""
    # Models often leave out a list of findings that is empty.
    answer = _object(reply, "statements" if request.wants_statements else "findings")
    items = _items(answer, "findings") if "findings" in answer else []
    findings = [each for item in items for each in _findings(request, window, item)]
    if not request.wants_statements:
        return Reading(findings=findings)
    statements, disowned = _statements(request, window.shown, _items(answer, "statements"))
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
    request: Request, shown: Shown, items: Sequence[_Item]
) -> tuple[list[Statement], list[Span]]:
    """The statements, and the spans that are not meant."""
    statements, disowned, after = [], [], 0
    for item in items:
        span, kind = _quote(shown, item, after), _one_of(item, "kind", instructions.KINDS)
        after = span[1]
        if kind == "not_meant":
            disowned.append(span)
        else:
            context = _context(request, span, _text(item, "needs"))
            statements.append(Statement(span, kind, stance=_stance(item), context=context))
    return statements, disowned


def _context(request: Request, span: Span, needs: str) -> str:
    """The words that a statement needs. Of what came before the turn, only `before` may be kept."""
    if not needs.strip():
        return ""
    if found := Shown(request.text).find(needs):
        is_its_own = span[0] <= found[0] and found[1] <= span[1]
        return "" if is_its_own else request.text[slice(*found)]
    return request.before


def _findings(request: Request, window: Window, item: _Item) -> Iterator[Finding]:
    """The same finding on each of a memory's topics, since the model reads the memory whole."""
    number = str(item.get("memory")).strip()
    topics = {str(n): each for n, each in enumerate(window.memories, 1)}.get(number)
    if topics is None:
        raise Unusable("it names a memory that wasn't offered")
    relation = _one_of(item, "relation", instructions.RELATIONS)
    disposition = Disposition.UNCERTAIN if relation == "likely" else Disposition(relation)
    span = _quote(window.shown, item)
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
    return evolve(
        finding,
        opinion=Opinion(Disposition.SUPERSEDED),
        stale=(stale,),
        survivors=tuple(sorted(set(survivors), key=lambda each: each.span)),
    )


def overlap(one: Span, other: Span) -> int:
    """How many characters two spans share."""
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


def _due(request: Request, starts: str) -> datetime | None:
    if not starts.strip():
        return None
    try:
        due = datetime.combine(date.fromisoformat(starts.strip()), time(), request.at.tzinfo)
    except ValueError:
        raise Unusable("`starts` is not a day") from None
    return due if due > request.at else None


def _object(reply: str, key: str) -> _Item:
    """The JSON object with this key, which may stand in a code fence, or after some thinking."""
    if len(reply) > LONGEST_REPLY:
        raise Unusable(f"it is longer than {LONGEST_REPLY:,} characters")
    text = reply.partition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    start = -1
    for _ in range(_MOST_BRACES):
        if (start := text.find("{", start + 1)) < 0:
            break
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder(strict=False).raw_decode(text, start)
            if key in found:
                return dict(found)
    raise Unusable(f"it holds no whole JSON object with `{key}`")


def _items(answer: _Item, key: str) -> list[_Item]:
    items = answer.get(key)
    if not (isinstance(items, list) and all(isinstance(each, dict) for each in items)):
        raise Unusable(f"`{key}` is not a list of objects")
    return items


def _text(item: _Item, key: str) -> str:
    text = item.get(key) or ""
    if not isinstance(text, str):
        raise Unusable(f"`{key}` is not text")
    return text


def _one_of(item: _Item, key: str, choices: Sequence[str]) -> str:
    # Some models write "false" and "true" without their quotation marks.
    if (chosen := str(item.get(key)).strip().lower()) not in choices:
        raise Unusable(f"`{key}` is none of {', '.join(choices)}")
    return chosen


def _stance(item: _Item) -> Stance:
    given = item.get("stance")
    return Stance(_one_of(item, "stance", instructions.STANCES)) if given else Stance.SETTLED


def _quote(shown: Shown, item: _Item, after: int = 0) -> Span:
    span = shown.find(_text(item, "quote"), after)
    if span is None or span[0] == span[1]:
        raise Unusable("a quotation is not in the text")
    return span

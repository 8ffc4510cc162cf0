"""Spots a turn that needs no request, and fits a turn's findings to its statements."""

import re
from collections.abc import Sequence

from attrs import evolve

from stilltrue.adapters.readers.english.courtesy import after_courtesies
from stilltrue.application.ports.reader import Finding, Reading, Request, Statement, StatementKind
from stilltrue.application.wording import QUESTION_MARKS
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span, blanked, overlap

_GENERAL_QUESTION = re.compile(
    r"(?:(?:what|who|where)(?:'s| is| are)|how (?:do i|do you|does|many|much)) "
    r"(?!.*(?:\b(?:i|me|my|we|us|our|he|him|his|she|her|that|now|new|still|since|after)\b|'))"
    r"(?:[a-z-]+ ){0,7}[a-z-]+\?"
)
"""A short question that names nobody's affairs, such as "What is the capital of France?"."""
_LONGEST_IDLE_TURN = 80
_BREAK = re.compile(r"[,;.!—–，。；]\s*(?:(?:and|but|so) )?")
_BREAK_AT_END = re.compile(rf"{_BREAK.pattern}\Z")


def tells_nothing(request: Request) -> bool:
    """Whether a turn is plainly only a courtesy or a general question. If in doubt, it isn't."""
    text = " ".join(request.text.lower().replace("’", "'").split())
    if len(text) > _LONGEST_IDLE_TURN:
        return False
    was_asked = any(mark in request.reply for mark in QUESTION_MARKS)
    rest = after_courtesies(text, assent=not was_asked)
    return not rest or bool(_GENERAL_QUESTION.fullmatch(rest))


def tidied(text: str, reading: Reading) -> Reading:
    """The reading with its statements in order and apart, and with none that isn't meant."""
    meant = [each for each in reading.statements if not _mostly_in(each.span, reading.disowned)]
    found: list[Statement] = []
    for each in sorted(meant, key=lambda x: (x.span[0], -x.span[1], not _forgets(x))):
        found += _parted(text, found.pop(), each) if found else [each]
    told = blanked(text, [*reading.disowned, *(each.span for each in found if _forgets(each))])
    statements = [
        evolve(x, context="") if x.context in text and x.context not in told else x for x in found
    ]
    return evolve(reading, statements=statements)


def fitted(reading: Reading) -> Reading:
    """A tidied reading, with each finding inside one of its statements.

    A finding on words that aren't meant, or on an order to forget, is dropped. Words that show a
    change, but are in no statement, become a remark.
    """
    statements, findings = list(reading.statements), []
    silent = [*reading.disowned, *(each.span for each in statements if _forgets(each))]
    for finding in reading.findings:
        span = finding.span or (0, 0)
        if _mostly_in(span, silent):
            continue
        if not any(overlap(span, each.span) for each in statements):
            if finding.opinion.disposition is Disposition.CONFIRMED:
                continue
            statements.append(Statement(span, StatementKind.REMARK, stance=finding.stance))
        statement = max(statements, key=lambda each: overlap(span, each.span))
        if not _forgets(statement):
            findings.append(_on(finding, statement))
    return evolve(reading, statements=sorted(statements, key=lambda x: x.span), findings=findings)


def _forgets(statement: Statement) -> bool:
    return statement.kind is StatementKind.FORGET


def _on(finding: Finding, statement: Statement) -> Finding:
    return evolve(finding, span=statement.span, stance=finding.stance.at_least(statement.stance))


def _mostly_in(span: Span, others: Sequence[Span]) -> bool:
    return 2 * sum(overlap(span, other) for other in set(others)) > span[1] - span[0]


def _parted(text: str, first: Statement, second: Statement) -> list[Statement]:
    """Two statements, so that they don't overlap and no word is lost.

    They are joined, unless just one is an order to forget: an order is not stored, and a fact is
    not carried out. Those are cut at the punctuation between them, or else it is all an order.
    """
    (start, end), (inner_start, inner_end) = first.span, second.span
    if end <= inner_start:
        return [first, second]
    last, stance = max(end, inner_end), first.stance.at_least(second.stance)
    if _forgets(first) == _forgets(second):
        return [evolve(first, span=(start, last), stance=stance)]
    lead, tail = text[start:inner_start], text[inner_end:end]
    if (gap := _BREAK_AT_END.search(lead)) and gap.start():
        cut = start + gap.start()
        return [evolve(first, span=(start, cut)), evolve(second, span=(inner_start, last))]
    if (gap := _BREAK.match(tail)) and gap.end() < len(tail):
        cut = inner_end + gap.end()
        return [evolve(second, span=(start, inner_end)), evolve(first, span=(cut, end))]
    return [evolve(first if _forgets(first) else second, span=(start, last))]

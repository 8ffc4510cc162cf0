"""Spots a turn that needs no request, and fits a turn's findings to its statements."""

import re
from collections.abc import Sequence

from attrs import evolve

from stilltrue.adapters.readers.chat.replies import overlap
from stilltrue.application.ports.reader import Finding, Reading, Request, Statement, StatementKind
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span

_COURTESY = (
    r"hi|hello|hey|good (?:morning|afternoon|evening|night)|(?:good)?bye|see you|how are you"
    r"|thanks?(?: you| a lot| so much| very much)*|thx|cheers|please|there|go on|continue"
)
_ASSENT = r"ok(?:ay)?|yes|yeah|yep|no|nope|sure|great|cool|nice|perfect|got it|sounds good|lol"
_GENERAL_QUESTION = re.compile(
    r"(?:(?:what|who|where)(?:'s| is| are)|how (?:do i|do you|does|many|much)) "
    r"(?!.*(?:\b(?:i|me|my|we|us|our|he|him|his|she|her|that|now|new|still|since|after)\b|'))"
    r"(?:[a-z-]+ ){0,7}[a-z-]+\?"
)
"""A short question that names nobody's affairs, such as "What is the capital of France?"."""
_LONGEST_IDLE_TURN = 80


def tells_nothing(request: Request) -> bool:
    """Whether a turn is plainly only a courtesy or a general question. If in doubt, it isn't."""
    text = " ".join(request.text.lower().replace("’", "'").split())
    if len(text) > _LONGEST_IDLE_TURN:
        return False
    idle = _COURTESY if "?" in request.reply else f"{_COURTESY}|{_ASSENT}"
    rest = re.sub(rf"^(?:(?:{idle})\b\W*)+", "", text)
    return not rest or bool(_GENERAL_QUESTION.fullmatch(rest))


def fitted(reading: Reading) -> Reading:
    """The reading with its statements in order, and each finding inside one of them.

    A finding on words that aren't meant, or on an order to forget, is dropped. Words that show a
    change, but are in no statement, become a remark.
    """
    forgets = [each.span for each in reading.statements if each.kind is StatementKind.FORGET]
    silent = [*reading.disowned, *forgets]
    statements = _apart([x for x in reading.statements if not _mostly_in(x.span, reading.disowned)])
    findings = []
    for finding in reading.findings:
        span = finding.span or (0, 0)
        if _mostly_in(span, silent):
            continue
        if not any(overlap(span, each.span) for each in statements):
            if finding.opinion.disposition is Disposition.CONFIRMED:
                continue
            remark = Statement(span, StatementKind.REMARK, stance=finding.stance)
            statements = _apart([*statements, remark])
        statement = max(statements, key=lambda each: overlap(span, each.span))
        if statement.kind is not StatementKind.FORGET:
            findings.append(_on(finding, statement))
    return evolve(reading, statements=statements, findings=findings)


def _on(finding: Finding, statement: Statement) -> Finding:
    return evolve(finding, span=statement.span, stance=finding.stance.at_least(statement.stance))


def _mostly_in(span: Span, others: Sequence[Span]) -> bool:
    return 2 * sum(overlap(span, other) for other in set(others)) > span[1] - span[0]


def _apart(statements: Sequence[Statement]) -> list[Statement]:
    """The statements in order. Those that overlap are joined, so that no word is lost."""
    found: list[Statement] = []
    for each in sorted(statements, key=lambda each: (each.span[0], -each.span[1])):
        if found and overlap(each.span, found[-1].span):
            last = found.pop()
            span = last.span[0], max(last.span[1], each.span[1])
            each = evolve(last, span=span, stance=last.stance.at_least(each.stance))
        found.append(each)
    return found

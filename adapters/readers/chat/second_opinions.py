"""Gets a second opinion on each retirement, order to forget and standing instruction of a reading.

A memory whose retirement isn't seconded goes to review. An instruction that isn't is kept as a
plain fact. An order to forget only leads to a question, or is a fact if it isn't put as an order.
"""

from collections.abc import Sequence
from typing import Protocol

from attrs import evolve, frozen

from stilltrue.adapters.readers.chat import instructions, prompts, replies
from stilltrue.adapters.readers.chat.model import Meter
from stilltrue.adapters.readers.chat.quotes import Shown
from stilltrue.adapters.readers.english.orders import is_worded_as_order
from stilltrue.adapters.readers.local.asking import Asker
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.reader import Finding, Reading, Request, Statement, StatementKind
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span, overlap

AROUND = 1_000
"""A second request shows so many characters of the text on each side of the words in question."""

_OPINIONS = {
    "false": Opinion(Disposition.CONTRADICTED),
    "partly": Opinion(Disposition.PARTIAL),
    "true": Opinion(Disposition.CONFIRMED, asserts=False),
    "unsure": Opinion(Disposition.UNCERTAIN),
}
_ORDERS = (StatementKind.INSTRUCTION, StatementKind.FORGET)


class Seconder(Protocol):
    """Whoever gives the second opinions."""

    def opinions(self, request: Request, findings: Sequence[Finding]) -> list[Opinion]:
        """How each finding's memory stands, or its stale part."""

    def agrees(self, request: Request, orders: Sequence[Statement]) -> Sequence[bool | None]:
        """Whether each statement is the kind of order that it was taken for, or `None`: unread."""


def with_orders_seconded(seconder: Seconder, request: Request, reading: Reading) -> Reading:
    """The reading, with each order demoted that isn't seconded. An untrusted one needs none."""
    orders = [each for each in reading.statements if each.kind in _ORDERS and request.trusted]
    agreed = dict(zip(orders, seconder.agrees(request, orders), strict=True))
    statements = [_as_seconded(request, x, agreed.get(x, True)) for x in reading.statements]
    return evolve(reading, statements=statements)


def with_retirements_seconded(seconder: Seconder, request: Request, reading: Reading) -> Reading:
    """The reading, with a second opinion on each finding that the rules might let retire."""
    retiring = {_key(x): x for x in reading.findings if _would_retire(x) and request.trusted}
    opinions = dict(zip(retiring, seconder.opinions(request, [*retiring.values()]), strict=True))
    findings = [evolve(x, second_opinion=opinions.get(_key(x))) for x in reading.findings]
    return evolve(reading, findings=findings)


def _would_retire(finding: Finding) -> bool:
    return finding.opinion.disposition.falsifies and finding.stance.decisive


def _key(finding: Finding) -> object:
    """What one second opinion covers: a memory's topics share theirs."""
    return finding.candidate.memory_id, finding.span, finding.stale, finding.due


def _as_seconded(request: Request, order: Statement, agreed: bool | None) -> Statement:
    if agreed:
        return order
    may_be_one = agreed is None or is_worded_as_order(request.text[slice(*order.span)])
    if order.kind is StatementKind.FORGET and may_be_one:
        return evolve(order, asserted=False)
    return evolve(order, kind=StatementKind.FACT)


@frozen
class SecondRequests:
    """Asks the chat model again, in other words, and about one thing at a time.

    No other memory is in the prompt, so no stored text can sway both opinions on another memory.
    """

    meter: Meter

    def opinions(self, request: Request, findings: Sequence[Finding]) -> list[Opinion]:
        """How each finding's memory stands, or its stale part."""
        asked = [prompts.retirement(request, _around(request, x.span), x) for x in findings]
        texts = self.meter.ask(asked, request.budget.renew)
        return [_OPINIONS[replies.choice(text, instructions.STANDINGS)] for text in texts]

    def agrees(self, request: Request, orders: Sequence[Statement]) -> list[bool]:
        """Whether each statement is the kind of order that it was taken for."""
        settings = ((_around(request, each.span), each.span) for each in orders)
        asked = [prompts.order(request, shown, shown.only(span)) for shown, span in settings]
        texts = self.meter.ask(asked, request.budget.renew)
        answers = (replies.choice(text, instructions.ORDERS) for text in texts)
        return [answer == each.kind for answer, each in zip(answers, orders, strict=True)]


def _around(request: Request, span: Span | None) -> Shown:
    start, end = span or (0, len(request.text))
    stretch = max(start - AROUND, 0), min(end + AROUND, len(request.text))
    return Shown(request.text, request.before).only(stretch)


@frozen
class LocalOpinions:
    """Asks the local reader's judge and sorter, which costs no request."""

    local: LocalReader

    def opinions(self, request: Request, findings: Sequence[Finding]) -> list[Opinion]:
        """How each finding's memory stands, or its stale part."""
        return [self._opinion(request, each) for each in findings]

    def agrees(self, request: Request, orders: Sequence[Statement]) -> list[bool | None]:
        """Whether each statement is the kind of order that it was taken for, or `None`: unread."""
        own = self.local.read(request) if orders else Reading()

        def agreed(order: Statement) -> bool | None:
            kinds = {x.kind for x in own.statements if overlap(x.span, order.span)}
            if not kinds or any(overlap(span, order.span) for span in own.unread):
                return None
            return order.kind in kinds

        return list(map(agreed, orders))

    def _opinion(self, request: Request, finding: Finding) -> Opinion:
        memory = finding.candidate
        if finding.stale:
            part = " ".join(memory.text[slice(*span)] for span in finding.stale)
            memory = evolve(memory, text=part, replaced=None)
        words = request.text[slice(*finding.span)] if finding.span else request.text
        asker = Asker(self.local.judge, request, None)
        return asker.opinions([(memory, words)], second=True, due=finding.due is not None)[0]

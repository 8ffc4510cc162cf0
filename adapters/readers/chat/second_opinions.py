"""Gets a second opinion on each retirement, order to forget and standing instruction of a reading.

A memory whose retirement isn't seconded goes to review. An instruction that isn't is kept as a
plain fact, and an order to forget only leads to a question.
"""

from collections.abc import Sequence
from typing import Protocol

from attrs import evolve, frozen

from stilltrue.adapters.readers.chat import instructions, prompts, replies
from stilltrue.adapters.readers.chat.model import Meter
from stilltrue.adapters.readers.chat.quotes import Shown
from stilltrue.adapters.readers.local.asking import Asker
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.reader import Finding, Reading, Request, Statement, StatementKind
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span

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

    def agrees(self, request: Request, orders: Sequence[Statement]) -> list[bool]:
        """Whether each statement is the kind of order that it was taken for."""


def seconded(seconder: Seconder, request: Request, reading: Reading) -> Reading:
    """The reading with its second opinions. None is asked for what the rules would stop anyway."""
    if not request.trusted:
        return reading
    retiring = {_key(each): each for each in reading.findings if _would_retire(each)}
    opinions = dict(zip(retiring, seconder.opinions(request, [*retiring.values()]), strict=True))
    orders = [each for each in reading.statements if each.kind in _ORDERS]
    agreed = dict(zip(orders, seconder.agrees(request, orders), strict=True))
    return evolve(
        reading,
        statements=[x if agreed.get(x, True) else _demoted(x) for x in reading.statements],
        findings=[evolve(x, second_opinion=opinions.get(_key(x))) for x in reading.findings],
    )


def _would_retire(finding: Finding) -> bool:
    return finding.opinion.disposition.falsifies and finding.stance.decisive


def _key(finding: Finding) -> object:
    """What one second opinion covers: a memory's topics share theirs."""
    return finding.candidate.memory_id, finding.span, finding.stale, finding.due


def _demoted(order: Statement) -> Statement:
    if order.kind is StatementKind.FORGET:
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

    def agrees(self, request: Request, orders: Sequence[Statement]) -> list[bool]:
        """Whether each statement is the kind of order that it was taken for."""
        own = self.local.read(request).statements if orders else ()
        return [
            any(x.kind is order.kind and replies.overlap(x.span, order.span) for x in own)
            for order in orders
        ]

    def _opinion(self, request: Request, finding: Finding) -> Opinion:
        memory = finding.candidate
        if finding.stale:
            part = " ".join(memory.text[slice(*span)] for span in finding.stale)
            memory = evolve(memory, text=part, replaced=None)
        words = request.text[slice(*finding.span)] if finding.span else request.text
        asker = Asker(self.local.judge, request, None)
        return asker.opinions([(memory, words)], second=True, due=finding.due is not None)[0]

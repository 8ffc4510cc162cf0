"""The days on which a memory was said, confirmed and ended, each on its speaker's calendar."""

from datetime import date, datetime, timedelta

from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.validity import Standing
from stilltrue.domain.values import TICK, Status


def said(work: UnitOfWork, memory: MemoryState, as_of: datetime | None) -> tuple[date, date]:
    """The first and the last day on which a memory was said, by `as_of`.

    A clause that survived another memory has the days of that whole memory.
    """
    while memory.origin.part_of and (whole := work.find_history(memory.origin.part_of)):
        memory, as_of = whole, memory.at
    sayings = (each for each in memory.sayings if as_of is None or each.at <= as_of)
    last = max(sayings, key=lambda each: each.moment, default=memory.first)
    return memory.first.day, last.day


def confirmed(memory: MemoryState, own: Standing) -> date | None:
    """The day on which evidence last confirmed the memory by asserting it."""
    if own.confirmed_at is None:
        return None
    findings = (each for each in memory.findings if each.at == own.confirmed_at)
    return _day(own.confirmed_at, next(findings, memory.first))


def ended(memory: MemoryState, own: Standing) -> date | None:
    """The day on which the memory was retired. `None` if it is live."""
    if own.closed_at is None:
        return None
    cause = own.closed_by.key if own.closed_by else None
    findings = (each for each in memory.findings if each.key == cause)
    # What lasts until a day runs out at the midnight after it.
    last = own.closed_at - TICK if own.status is Status.EXPIRED else own.closed_at
    return _day(last, next(findings, own.said or memory.first))


def _day(at: datetime, zone_of: e.Said | e.Judged) -> date:
    return (at + timedelta(seconds=zone_of.offset)).date()

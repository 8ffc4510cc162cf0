"""Which doubts the user can end in a chat, when to ask, and which a second reader may go over.

A *doubt* is a review that evidence caused, or a dispute that evidence began.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import Standing, needs_the_page

ASK_AGAIN = timedelta(days=30)
"""How long a question that settled nothing is held back, unless new evidence comes."""

_OF_READING = (
    Rule.UNCERTAIN,
    Rule.UNREADABLE,
    Rule.SECOND_OPINION,
    Rule.DOUBTED,
    Rule.PARTIAL,
    Rule.ONE_OF_SEVERAL,
)
"""The reasons for a review that lie in how the evidence was read, and not in who said it when."""


def answerable(
    memory: MemoryState, own: Standing, rival_ids: Collection[str], authority: float = 0.0
) -> list[e.Effect]:
    """The doubts that an answer with this `authority` would end. There are none unless it ends all.

    `rival_ids` are the memories that this one is in an open dispute with.
    """
    guarded = own.frozen or memory.origin.authority > authority
    if guarded or any(map(needs_the_page, own.reviews)) or own.challenged.intersection(rival_ids):
        return []
    reviews = (review for review in own.reviews if isinstance(review, e.SentToReview))
    return [*reviews, *(dispute for dispute in own.disputes if dispute.claim_id in rival_ids)]


def worth_asking(doubts: Collection[e.Effect], asked: Iterable[e.Asked], now: datetime) -> bool:
    """Whether some doubt is newer than the last question about it, or that was long ago."""
    recent = [each.moment for each in asked if each.could_settle and now - each.at < ASK_AGAIN]
    return any(all(doubt.moment > moment for moment in recent) for doubt in doubts)


def open_to_a_reader(memory: MemoryState, own: Standing) -> list[e.Judged]:
    """The findings that hold a memory in review, and that a better reading could settle."""
    caused = (review for review in own.reviews if isinstance(review, e.SentToReview))
    keys = {review.key for review in caused if review.rule in _OF_READING}
    return [x for x in memory.findings if x.key in keys and not (x.certain or x.due)]

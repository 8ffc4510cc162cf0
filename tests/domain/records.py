"""Memories as pure values, for the tests of the rules. Times are numbers of days."""

from datetime import timedelta
from functools import reduce

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import evolve
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.effects import changes, settle_all
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.values import Moment, Tier, Timing
from stilltrue.testing import ScriptedJudge, votes_for
from tests.world import day


def moment(when, tier=Tier.OBSERVATION):
    return Moment(day(when), tier.value)


def said(when=0, ttl=None, kind=e.Remembered, **fields):
    expires_at = ttl and day(when) + timedelta(days=ttl)
    return kind(moment=moment(when, Tier.MEMORY), expires_at=expires_at, **fields)


def repeated(when, ttl=None, number=2, **fields):
    return said(when, ttl, e.Repeated, number=number, **fields)


def dated(due=None, ends=None, whole=True):
    """The `dates` of a saying that names the day when it falls due, or when it ends."""
    timing = Timing(due=due and day(due), ends=ends and day(ends))
    return (e.Dating(span=(0, 1), timing=timing, whole=whole),)


def judged(when, answer="superseded", id=None, *, second=None, tier=Tier.OBSERVATION, **fields):
    """The observation `o<when>`, whose claim is `c<when>`. The second opinion agrees."""
    policy = fields.pop("policy", ScriptedJudge.policy)
    defaults = {
        "observation_id": id or f"o{when}",
        "claim_id": f"c{id or when}",
        "opinion": Opinion.of(votes_for(answer), policy),
        "second_opinion": Opinion.of(votes_for(second or answer), policy),
        "found_by": "scripted",
        "policy": policy,
        "span": (0, 1),
        "context": (0, 1),
    }
    return e.Judged(moment=moment(when, tier), **defaults | fields)


def decided(verb, when, **fields):
    return verb(moment=moment(when, Tier.DECISION), **fields)


def linked(when, topic="root", **fields):
    defaults = {"predecessor_id": topic, "observation_id": f"o{when}", "topic": topic}
    return e.Linked(moment=moment(when), **defaults | fields)


def observation(when, id="o", tier=Tier.OBSERVATION, **fields):
    return evolve(id, None, e.Observed(moment=moment(when, tier), **fields))


def add(state, *events):
    """Record the events, and nothing that follows from them."""
    return reduce(lambda state, event: evolve(state.id, state, event), events, state)


def then(state, *events):
    """Record each event, and after each the effects that follow."""
    for event in events:
        state = add(state, event)
        state = add(state, *changes(state))
    return state


def memory(*events, id="m"):
    """A memory with this history. Unless that opens with a saying, it was said on day 0."""
    first, *rest = events if events and isinstance(events[0], e.Remembered) else (said(), *events)
    return then(evolve(id, None, first), *rest)


def status(state, when=1000):
    return standing(state, day(when)).status


def reviews(state, when=1000):
    """The rules that hold it in review."""
    return [review.rule for review in standing(state, day(when)).reviews]


def settlements(state, policy=None):
    """The action and the rule of each finding, in the order said."""
    return [f"{x.settlement.action} {x.settlement.rule}" for x in settle_all(state, policy)]

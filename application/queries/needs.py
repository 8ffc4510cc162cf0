"""The few facts that a request depends on without naming them, such as an allergy for a recipe."""

from collections.abc import Sequence
from datetime import datetime
from operator import mul
from typing import NamedTuple

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.ports.screen import Topic
from stilltrue.application.ports.storage import Probe, Query
from stilltrue.application.queries.memories import servable
from stilltrue.application.unit_of_work import UnitOfWork

MOST = 4
"""The most facts that come with one request."""
CANDIDATES = 40
"""How many memories are fetched for each topic, such as diet. Near misses may outrank a fact."""


class _Fact(NamedTuple):
    id: str
    score: float
    vector: Sequence[float]


def needed(
    context: Context, work: UnitOfWork, probe: Probe, query: Query, as_of: datetime | None
) -> list[str]:
    """The ids of the live memories among `query`'s that a request depends on, most needed first.

    Every topic gets one fact before any gets a second. No model is run.
    """
    needs = getattr(context.screen, "needs", None)
    if not needs or not probe.vectors or work.stored.screen() != context.screen.name:
        return []
    by_topic = [
        _varied(_facts(work, topic, query, as_of), topic.most) for topic in needs(probe.vectors[0])
    ]
    firsts = [id for ids in by_topic for id in ids[:1]]
    others = [id for ids in by_topic for id in ids[1:]]
    return list(dict.fromkeys([*firsts, *others]))[:MOST]


def _facts(work: UnitOfWork, topic: Topic, query: Query, as_of: datetime | None) -> list[_Fact]:
    """The user's own facts on a topic that were live then, the surest first."""
    found = {}
    for hit in work.stored.search(Probe([topic.direction], frozenset()), query, CANDIDATES):
        vectors = work.stored.vectors(hit.id)[hit.part]
        if (score := topic.stated_by(vectors)) is not None:
            found[hit.id] = _Fact(hit.id, score, vectors[0])
    live = [found[memory.id] for memory in servable(work, list(found), as_of, Where({}))]
    return sorted(live, key=lambda fact: -fact.score)


def _varied(facts: list[_Fact], most: int) -> list[str]:
    """The surest fact, then those that add most to it.

    A fact loses its cosine with the closest one that is taken, so that several wordings of one
    allergy don't crowd out another allergy.
    """
    taken, left = facts[:1], facts[1:]

    def adds(fact: _Fact) -> float:
        return fact.score - max(float(sum(map(mul, fact.vector, x.vector))) for x in taken)

    while left and len(taken) < most:
        taken.append(max(left, key=adds))
        left.remove(taken[-1])
    return [fact.id for fact in taken]

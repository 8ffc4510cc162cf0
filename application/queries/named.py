"""Finds the memories that a user means by a request such as "Forget my address"."""

import math
from collections.abc import Sequence
from datetime import datetime

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import probes, searchable
from stilltrue.application.queries.memories import live_query, seen_at
from stilltrue.application.results import Memory

NAMED = 3
"""The most memories that one request to forget is taken to mean."""
NEARLY = 0.7
"""The share of the closest memory's score that another needs, to be named too."""


def named_by(context: Context, requests: Sequence[tuple[str, datetime]]) -> tuple[Memory, ...]:
    """The live memories closest to these requests to forget, each given as its text and time.

    A request can't mean a memory that was first said after it.
    """
    if not requests or not searchable(context):
        return ()
    found: dict[str, Memory] = {}
    asked = probes(context, [[text] for text, _ in requests])
    for (text, at), probe in zip(requests, asked, strict=True):
        floor = context.floor(text, probe)
        with context.reading() as work:
            hits = work.stored.search(probe, live_query(work, None), NAMED)
            least = max(
                -math.inf if floor is None else floor, NEARLY * hits[0].score if hits else 0
            )
            near = seen_at(work, [hit.id for hit in hits if hit.score >= least], None)
        found |= {memory.id: memory for memory in near if memory.status.live and memory.at <= at}
    return tuple(found.values())

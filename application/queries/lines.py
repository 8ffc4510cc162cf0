"""Finds the memories that may answer a question, each a line of the recall, and cuts poor ones."""

import math
import re
from collections.abc import Sequence
from datetime import datetime

from attrs import evolve, frozen

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries import ranking
from stilltrue.application.queries.memories import confined, live_query, seen_at, servable
from stilltrue.application.queries.needs import needed
from stilltrue.application.queries.question import Question
from stilltrue.application.queries.ranking import Score
from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.queries.view import faded, forgotten
from stilltrue.application.queries.wordings import folded
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Status

ENDED = 3
"""The most retired memories that one recall returns, in `Recall.ended`."""
DEPTH = 60
"""How many memories a recall scores at first, unless its limit is higher."""
DEEPEST = 1_000
"""The depth past which a recall stops widening its search, if it has found any fact at all.

It widens when the best matches are mostly wordings of the same few facts.
"""

ANSWERS = 3.0
"""The score, after reranking, from which a memory is likely to answer the question."""
CLOSE, VERY_CLOSE = 0.35, 0.48
"""The cosine with the question from which a memory is likely to answer, despite a low score.

`VERY_CLOSE` applies if not even the best memory scores `ANSWERS`.
"""
SHARED = 0.25
"""The share of its own terms, and of one sentence's, that a memory needs in a strict recall."""
BEHIND = 30.0
"""A memory that scores more than this below the best one is not taken as a likely answer."""
FEW = 3
"""How many of the best memories are served however poor, as long as any memory could answer."""
SPECIFIC = 10.0
"""The best memory's score from which a question that seemed to name no subject has one.

Poor answers are then cut, as for any other question.
"""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s")


@frozen(kw_only=True)
class Wanted:
    """A question, and which memories may answer it."""

    question: Question
    limit: int
    as_of: datetime | None
    where: Where


class Finder:
    """Finds the lines of one namespace, within one transaction."""

    def __init__(self, context: Context, work: UnitOfWork, wanted: Wanted) -> None:
        self._context, self._work, self._wanted = context, work, wanted
        self._live = wanted.where.narrowing(live_query(work, wanted.as_of))
        self.surroundings = Surroundings(work, wanted.as_of, wanted.where)

    def live(self) -> list[tuple[Score, Memory]]:
        """The live memories that answer best, with one line for all the wordings of one fact."""
        context, work, wanted = self._context, self._work, self._wanted
        enough = max(wanted.limit, ranking.RERANKED)
        depth = max(wanted.limit, DEPTH)
        while True:
            scores, more = ranking.scores(
                context, work, wanted.question, self._live, depth, self.surroundings
            )
            by_id = {score.id: score for score in scores}
            facts = folded(context, work, servable(work, list(by_id), wanted.as_of, wanted.where))
            if len(facts) >= wanted.limit or not more or (facts and depth > DEEPEST + wanted.limit):
                break
            depth *= 4
        lines = []
        for memory in facts[:enough]:
            wordings = (by_id[id] for id in (memory.id, *memory.also_said))
            best = max(wordings, key=lambda score: score.value)
            lines.append((evolve(best, id=memory.id), memory))
        return lines

    def ended(self) -> list[tuple[Score, Memory]]:
        """The retired memories that may answer, and that no successor has replaced."""
        work, wanted = self._work, self._wanted
        then = wanted.as_of or work.known_at or work.now
        over = Query(kind=Kind.MEMORY, readable=True, ended_by=then, ends=True, replaced=False)
        query = wanted.where.narrowing(over)
        if not work.stored.count(query, 1):
            return []
        scores, _ = ranking.scores(
            self._context, work, wanted.question, query, 4 * ENDED, self.surroundings
        )
        by_id = {score.id: score for score in scores}
        found = filter(self._has_ended, seen_at(work, list(by_id), wanted.as_of))
        return [
            (by_id[memory.id], confined(work, memory, wanted.as_of, wanted.where))
            for memory in found
        ][:ENDED]

    def needed(self) -> list[Memory]:
        """The facts that a request needs without naming them, such as an allergy for a recipe."""
        probe, as_of = self._wanted.question.probe, self._wanted.as_of
        # A question about one of several speakers is not that speaker's request.
        if probe is None or self._wanted.question.speakers:
            return []
        ids = needed(self._context, self._work, probe, self._live, as_of)
        return servable(self._work, ids, as_of, self._wanted.where)

    def _has_ended(self, memory: Memory) -> bool:
        if memory.status.live or memory.status is Status.FORGOTTEN:
            return False
        unreplaced = memory.successor_id is None or memory.successor_id in memory.survivor_ids
        work = self._work
        hidden = forgotten(work.today, memory.id) or faded(work, work.memory(memory.id))
        return unreplaced and not hidden


def worth_serving(scores: Sequence[Score], question: Question, *, reranked: bool) -> list[Score]:
    """Those of these scores, which come best first, whose memories are likely enough to answer.

    It errs toward serving, since an empty recall is worse than a few useless lines.
    """
    floor = question.floor
    if floor is None or not scores:
        return list(scores)
    if floor == -math.inf and not (reranked and scores[0].value >= SPECIFIC):
        return list(scores)

    def could_answer(score: Score) -> bool:
        return score.named or score.shares_terms or score.cosine >= floor

    if not reranked:
        return list(filter(could_answer, scores))
    # An identifier puts its lines far ahead, which is no reason to cut all the others.
    best = next((x.value for x in scores if x.value < ranking.IDENTIFIER / 2), 0.0)

    least_cosine = CLOSE if best >= ANSWERS else VERY_CLOSE

    def is_likely(score: Score) -> bool:
        close = score.named or score.value >= ANSWERS or score.cosine >= least_cosine
        return close and score.value >= best - BEHIND

    if not any(could_answer(score) or is_likely(score) for score in scores):
        return []
    return [score for place, score in enumerate(scores) if place < FEW or is_likely(score)]


def bears_plainly(
    context: Context, question: Question, score: Score, memory: Memory, log_odds: float | None
) -> bool:
    """Whether there is little doubt that a memory bears on the question.

    The reranker knows an answer, but not what an order such as "Deploy it" needs. Shared terms do.
    """
    if log_odds is not None and log_odds >= 0 and score.cosine >= VERY_CLOSE:
        return True
    terms = context.language.terms
    wordings = [f"{memory.context or ''} {memory.text}", *(each.text for each in memory.replaces)]
    sentences = [set(terms(each)) for each in _SENTENCE_END.split(question.text)]
    return score.cosine >= CLOSE and any(
        len(own & asked) >= SHARED * max(len(own), len(asked), 1)
        for own in (set(terms(each)) for each in wordings)
        for asked in sentences
    )

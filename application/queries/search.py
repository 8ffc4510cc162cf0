"""Finds memories for a person: retired ones too, and only those that match. No judge is asked."""

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.pipeline.index import searchable
from stilltrue.application.queries import ranking
from stilltrue.application.queries.memories import Selection, cleared, seen_at
from stilltrue.application.queries.question import Question, understand
from stilltrue.application.queries.ranking import Reranker, Score
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork

CLOSE = 0.38
"""From this cosine, a memory matches although it has none of the query's words."""
PREFIX = 4
"""From this many letters, a word of the query matches the words that begin with it."""


def search(
    context: Context, text: str, selection: Selection, where: Where, limit: int
) -> list[Memory]:
    """The selected memories that match, ranked as in a recall. Those with every word come first."""
    searchable(context)
    question = understand([context], text, selection.as_of, Where({}), embed=True)
    with context.reading() as work:
        matches = _matches(context, work, question, selection, where, limit)
        found = [cleared(work, memory, selection.as_of) for _, memory in matches]
        checked = flag_unchecked(work, found, selection.as_of)
    memories = {memory.id: memory for memory in checked}
    scores = Reranker(context, question)([score for score, _ in matches])
    scores.sort(key=lambda score: not score.has_all_terms)
    return [memories[score.id] for score in scores[:limit]]


def _matches(
    context: Context,
    work: UnitOfWork,
    question: Question,
    selection: Selection,
    where: Where,
    limit: int,
) -> list[tuple[Score, Memory]]:
    """Go on down the ranking until there are enough, or no more matches turn up."""
    query = where.narrowing(selection.rows(work))
    if not work.stored.count(query, 1):  # A search would look through every row twice.
        return []
    starts = tuple(term for term in question.terms if len(term) >= PREFIX)

    def matches(score: Score) -> bool:
        if score.shares_terms or score.named or score.cosine >= CLOSE:
            return True
        return any(term.startswith(starts) for term in context.language.terms(work.text(score.id)))

    depth, count_before = limit + 16, 0
    while True:
        scores, more = ranking.scores(context, work, question, query, depth)
        by_id = {score.id: score for score in scores if matches(score)}
        found = list(filter(selection.has, seen_at(work, list(by_id), selection.as_of)))
        if len(found) >= limit or not more or len(by_id) == count_before:
            return [(by_id[memory.id], memory) for memory in found]
        depth, count_before = 4 * depth, len(by_id)

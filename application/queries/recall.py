"""Recall takes these steps, in this order:

1. Work out what the query asks for (`question`).
2. In each namespace, find the memories that may answer (`lines`, `ranking`), the facts that a
   request depends on (`needs`) and what is `always` served, each with its `surroundings`.
3. Rerank the answers together, and cut those that aren't worth serving.
4. Have the backlog check what is about to be served. If it checked anything, go back to 2.
5. Choose a question that would end a doubt about one of the lines (`to_ask`).

So a recall may write: it reads pending turns, embeds new memories, and stores what checks find.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from attrs import define, evolve, field

from stilltrue.application.backlog import RecallChecks
from stilltrue.application.context import Context
from stilltrue.application.metadata import Where, check_spelling
from stilltrue.application.queries import always
from stilltrue.application.queries.block import Recall
from stilltrue.application.queries.lines import ENDED, Finder, Wanted, bears_plainly, worth_serving
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.queries.passages import trimmed, with_neighbours
from stilltrue.application.queries.question import understand
from stilltrue.application.queries.ranking import Reranker, Score
from stilltrue.application.queries.to_ask import first_question
from stilltrue.application.results import Memory

AHEAD_OF_NEEDS = 3
"""How many answers come before the facts that a request depends on."""


def recall(
    contexts: Sequence[Context],
    query: str,
    *,
    limit: int,
    as_of: datetime | None,
    known_at: datetime | None,
    budget: int,
    floor: bool,
    where: Where,
    by_words: bool = False,
    strict: bool = False,
) -> Recall:
    """Find the live memories that answer best, and a few that ended with no successor.

    It may write to the store. It reads pending turns, embeds new memories, and checks up to
    `budget` pairs of a memory and pending evidence, which may retire that memory.

    `by_words` uses no model and writes nothing. It serves the memories with the query's words.
    """
    if where.choices:
        check_spelling([_slips(context, where) for context in contexts])
    if by_words or known_at:
        # A check needs a model, and what it finds now would not change what was known before.
        budget = 0
    checks = RecallChecks(contexts, budget, as_of)
    if not by_words:
        for context in contexts:
            checks.prepare(context)

    question = understand(contexts, query, as_of, where, embed=not by_words)
    wanted = Wanted(question=question, limit=limit, as_of=as_of, where=where)
    rerank = Reranker(contexts[0], question)
    while True:
        found = _Found()
        for context in contexts:
            found.add(context, wanted, known_at, checks)
        scores = rerank(found.scores)
        if strict:
            bears = partial(bears_plainly, contexts[0], question)
            scores = [x for x in scores if bears(x, found.memories[x.id], rerank.log_odds(x))]
            found.needed.clear()
        elif floor:
            scores = worth_serving(scores, question, reranked=rerank.used)
        lines = found.chosen(scores, limit)
        live = [memory for memory in lines if memory.status.live]
        if not checks.settle([*live, *found.neighbours_of(lines)]):
            break

    unchecked = {x.id for x in checks.flagged([*live, *found.neighbours_of(lines)]) if x.unchecked}
    served = [_flagged(memory, unchecked) for memory in lines]
    # An answer is about now, so a look at the past has nothing to ask.
    to_ask = None if as_of or known_at else first_question(contexts, served)
    return Recall(
        memories=tuple(memory for memory in served if memory.status.live),
        ended=tuple(memory for memory in served if not memory.status.live),
        order=tuple(memory.id for memory in served),
        questions=(to_ask.text,) if to_ask else (),
        question_for=to_ask.line_id if to_ask else None,
        error=checks.error,
    )


@define
class _Found:
    """What the namespaces hold for a question, at one moment."""

    scores: list[Score] = field(factory=list)
    needed: list[str] = field(factory=list)
    always: list[str] = field(factory=list)
    memories: dict[str, Memory] = field(factory=dict)
    neighbours: dict[str, Memory] = field(factory=dict)

    def add(
        self, context: Context, wanted: Wanted, known_at: datetime | None, checks: RecallChecks
    ) -> None:
        """Add one namespace's answers, needed facts, pins and instructions, with neighbours."""
        with context.reading(known_at) as work:
            finder = Finder(context, work, wanted)
            answers, needed = [*finder.live(), *finder.ended()], finder.needed()
            served_always = always.served(context, work, wanted.as_of, wanted.where)
            memories = [
                with_neighbours(work, memory, finder.surroundings)
                for memory in [*served_always, *needed, *(memory for _, memory in answers)]
            ]
            neighbours = seen_at(work, _shown_with(memories), wanted.as_of)
            checks.note(work, [x for x in [*memories, *neighbours] if x.status.live])
        self.scores += (score for score, _ in answers)
        self.needed += (memory.id for memory in needed)
        self.always += (memory.id for memory in served_always)
        self.memories |= {memory.id: memory for memory in memories}
        self.neighbours |= {memory.id: memory for memory in neighbours}

    def chosen(self, scores: Sequence[Score], limit: int) -> list[Memory]:
        """Up to `limit` live answers and a few ended ones, in order; then what is always served."""
        ranked = [score.id for score in scores]
        lines, live, ended = list[Memory](), 0, 0
        for id in dict.fromkeys([*ranked[:AHEAD_OF_NEEDS], *self.needed, *ranked]):
            memory = self.memories[id]
            if live == limit:
                break
            if memory.status.live:
                live += 1
            elif (ended := ended + 1) > ENDED:
                continue
            lines.append(trimmed(memory, in_full=id in ranked[: AHEAD_OF_NEEDS + 1]))
        answers = {memory.id for memory in lines}
        others = (self.memories[id] for id in dict.fromkeys(self.always) if id not in answers)
        return [*lines, *(trimmed(memory, in_full=False) for memory in others)]

    def neighbours_of(self, lines: Sequence[Memory]) -> list[Memory]:
        """The memories that these lines show around them, which must not be stale either."""
        shown = (self.neighbours[id] for id in _shown_with(lines))
        return [memory for memory in shown if memory.status.live]


def _shown_with(memories: Sequence[Memory]) -> list[str]:
    """The ids of the other memories whose words these show, as neighbours or as notes."""
    ids = [each.id for memory in memories for each in memory.before + memory.after]
    ids += (note.memory_id for memory in memories for note in memory.notes)
    return list(dict.fromkeys(filter(None, ids)))


def _flagged(memory: Memory, unchecked: set[str]) -> Memory:
    """The memory, with its `unchecked` flag set from these ids.

    A neighbouring statement can't show that flag. So an unchecked one is dropped, unless the memory
    that it is shown with is unchecked too.
    """
    if memory.id in unchecked:
        return evolve(memory, unchecked=True)
    return evolve(
        memory,
        unchecked=False,
        before=tuple(each for each in memory.before if each.id not in unchecked),
        after=tuple(each for each in memory.after if each.id not in unchecked),
    )


def _slips(context: Context, where: Where) -> dict[str, str | None]:
    with context.reading() as work:
        return where.slips(work.stored)

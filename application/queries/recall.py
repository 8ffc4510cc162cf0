"""Recall: find the lines that answer a query, and have them checked before they are served."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.application.backlog import RecallChecks
from stilltrue.application.context import Context
from stilltrue.application.metadata import Where, check_spelling
from stilltrue.application.pipeline.index import probes, words
from stilltrue.application.ports.storage import Probe
from stilltrue.application.queries import ranking
from stilltrue.application.queries.ranking import Line, Wanted
from stilltrue.application.queries.render import Recall
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork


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
) -> Recall:
    """Serve the closest live memories of some namespaces, having judged at most `budget` pairs.

    `by_words` uses no model at all, and serves those that share the most words with the query.
    """
    if where.choices:
        check_spelling([_slips(context, where) for context in contexts])
    if by_words or known_at:
        # A check needs a model, and what it finds now would not change what was known before.
        budget = 0
    checks = RecallChecks(contexts, budget, as_of)
    embedded = [not by_words and checks.prepare(context) for context in contexts]

    first = contexts[0]
    probe = Probe([], words(query)) if by_words else probes(first, [[query]])[0]
    least = first.floor(query, probe) if floor and not by_words else float("-inf")
    wanted = Wanted(text=query, probe=probe, limit=limit, as_of=as_of, floor=least, where=where)

    # A check may retire a line or add a successor, so the lines are found again after any check.
    while True:
        live, ended, instructions = list[Line](), list[Line](), list[Memory]()
        for context, has_vectors in zip(contexts, embedded, strict=True):
            with context.reading(known_at) as work:
                own_live, own_ended = _lines(context, work, wanted, has_vectors)
                own_instructions = ranking.instructions(context, work, wanted)
                checks.note(work, [*(line.memory for line in own_live), *own_instructions])
            live += own_live
            ended += own_ended
            instructions += own_instructions
        served = {memory.id: memory for memory in [*_best(live, limit), *instructions]}.values()
        if not checks.settle(served):
            break

    return Recall(
        memories=tuple(checks.flagged(served)),
        ended=tuple(_best(ended, ranking.ENDED)),
        error=checks.error,
    )


def _best(lines: Iterable[Line], count: int) -> list[Memory]:
    return [line.memory for line in sorted(lines, key=lambda line: -line.score)[:count]]


def _slips(context: Context, where: Where) -> dict[str, str | None]:
    with context.reading() as work:
        return where.slips(work.stored)


def _lines(
    context: Context, work: UnitOfWork, wanted: Wanted, embedded: bool
) -> tuple[list[Line], list[Line]]:
    """The live answers and the ended ones: none, unless the best of them reaches the floor."""
    if not embedded:
        comparable = bool(wanted.probe.vectors) and work.stored.screen() == context.screen.name
        return ranking.by_words(context, work, wanted, some_embedded=comparable), []
    lines = ranking.closest(context, work, evolve(wanted, floor=float("-inf")))
    least = lines[-1].score if len(lines) == wanted.limit else wanted.floor
    ended = ranking.ended(work, wanted, least)
    return (lines, ended) if ended or (lines and lines[0].score >= wanted.floor) else ([], [])

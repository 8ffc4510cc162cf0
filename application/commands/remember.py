"""Remembering: test each memory against any document, store it, and check older ones by it."""

from collections.abc import Sequence
from functools import lru_cache

from attrs import evolve

from stilltrue.application.backlog import Checks, flag_unchecked
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewMemory
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.record import Admitted, contests, store_memories
from stilltrue.application.ports.language import Qualification, Rejection
from stilltrue.application.ports.storage import Kind
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.queries.report import report
from stilltrue.application.results import Memory
from stilltrue.domain import events as e
from stilltrue.domain import sayings
from stilltrue.domain.errors import ModelError, Rejected
from stilltrue.domain.values import Moment, Tier


def remember(
    context: Context,
    items: Sequence[NewMemory],
    *,
    check: bool | None,
    defer: bool,
    progress: Progress | None = None,
    single: bool = False,
) -> list[Memory]:
    """Store memories together, or none if one is rejected.

    With `check` None their checks are only queued, and just the corrections are judged now.
    A `single` memory is no row of an import, so a slot takes it even after an erasure.
    """
    admitted = admit(context, items)
    with context.writing() as work:
        stored, queued = store_memories(
            context, work, admitted, check=check is not False, single=single
        )
        work.answer = ids = [each.memory_id for each in stored]

    to_check = [
        each.observation_id
        for each, item in zip(stored, admitted, strict=True)
        if each.observation_id and (check or contests(context, item))
    ]
    checks, error = Checks(context, texts=len(items)), None
    if not defer:
        error = _embed(context, len(items), progress)
        error = error or checks.check([*to_check, *queued], progress)

    # Each report counts the pairs that wait on its own memory, and on any outside this call.
    others, were_queued = list({*queued, *checks.put_off}.difference(ids)), set(queued)
    with context.reading() as work:
        work.load(each.observation_id for each in stored if each.observation_id)
        memories = seen_at(work, ids, None)
        if not check or checks.exhausted:
            memories = flag_unchecked(work, memories, None)
        reported = []
        for memory, each in zip(memories, stored, strict=True):
            waiting = [*others, memory.id] if memory.id in were_queued else others
            own_report = report(work, each.observation_id, waiting, error)
            reported.append(evolve(memory, report=own_report))
        return reported


def admit(context: Context, items: Sequence[NewMemory]) -> list[Admitted]:
    """Give each new memory its stance, and make sure that any document it cites supports it.

    The first that says more than its document is stored as a refusal, and raises `Rejected`.
    """
    document = lru_cache(maxsize=4)(context.language.document)
    admitted = []
    for place, new in enumerate(items):
        if new.document is None:
            # A memory is never stored as more settled than its words are.
            stance = new.stance.at_least(context.language.asserted_stance(new.text))
            admitted.append(Admitted(new, stance))
            continue
        quote = new.quote or new.text
        found = document(new.document).qualify(new.text, quote=quote, stance=new.stance)
        if found.rejection:
            raise Rejected(_refuse(context, new, found), found.rejection, place)
        admitted.append(Admitted(new, found.stance, found.sentence))
    return admitted


def _embed(context: Context, total: int, progress: Progress | None) -> str | None:
    """Embed the new memories. Return the embedding model's error message, if it fails."""

    def embedded(count: int) -> None:
        if progress:
            progress(min(count, total), total)

    try:
        index(context, Kind.MEMORY, progress=embedded)
    except ModelError as failure:
        return str(failure)
    return None


def _refuse(context: Context, new: NewMemory, found: Qualification) -> str:
    dropped = ", ".join(found.dropped)
    with evolve(context, receipt=None).writing() as work:
        at = sayings.dated(new.at, work.now)[0]
        work.start(
            context.new_id(),
            e.Refused(moment=Moment(at, Tier.MEMORY.value), rejection=str(found.rejection)),
            text=new.text,
            source=new.source,
            excerpt=found.sentence or new.quote,
            dropped=dropped,
        )
    if found.rejection is Rejection.QUOTE_NOT_FOUND:
        return f"Rejected (quote_not_found): the document doesn't say {new.quote or new.text!r}."
    if found.rejection is Rejection.UNSUPPORTED:
        return (
            f"Rejected (unsupported): {new.text!r} says {dropped!r}, "
            f"which is not in its sentence, {found.sentence!r}"
        )
    return (
        f"Rejected (stripped_qualifier): {new.text!r} drops {dropped!r} "
        f"from its sentence, {found.sentence!r}"
    )

"""Remembering: admit each statement, store it, and store it as evidence against older ones too."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import attrs
from attrs import evolve, frozen

from stilltrue.application.commands.observe import check_all
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewMemory
from stilltrue.application.pipeline.apply import refold
from stilltrue.application.pipeline.index import index
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import flag_unchecked, seen_at
from stilltrue.application.queries.report import report
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.errors import ModelError, Rejected
from stilltrue.domain.rules import sayings
from stilltrue.domain.rules.admission import Document, Qualification, Rejection
from stilltrue.domain.values import Moment, Stance, Tier


@frozen
class Admitted:
    """A memory that may be stored. `item` stands for its key in a host."""

    new: NewMemory
    stance: Stance
    excerpt: str = ""
    item: str | None = None

    @property
    def contests(self) -> bool:
        """Whether it is a correction."""
        return sayings.contests(self.excerpt or self.new.text, self.stance)


@frozen
class Stored:
    """A memory as stored, and the same saying as evidence. `at` is set if the saying is new."""

    memory_id: str
    observation_id: str | None
    at: datetime | None


def remember(
    context: Context,
    items: Sequence[NewMemory],
    *,
    check: bool | None,
    defer: bool,
    progress: Progress | None = None,
) -> list[Memory]:
    """Store memories together, or none if one is rejected.

    With `check` None their checks are only queued, and just the corrections are judged now.
    """
    admitted = admit(context, items)
    with context.writing() as work:
        stored, queued = store(context, work, admitted, check=check is not False)
        work.answer = ids = [each.memory_id for each in stored]
    pairs = zip(stored, admitted, strict=True)
    now = [x.observation_id for x, item in pairs if x.observation_id and (check or item.contests)]
    error = None if defer else _finish(context, [*now, *queued], len(items), progress)
    others, own = list(set(queued).difference(ids)), set(queued)
    with context.reading() as work:
        work.load(each.observation_id for each in stored if each.observation_id)
        found = seen_at(work, ids, None)
        found = found if check else flag_unchecked(work, found, None)
        return [
            evolve(m, report=report(work, x.observation_id, [*others, *own & {m.id}], error))
            for m, x in zip(found, stored, strict=True)
        ]


def admit(context: Context, items: Sequence[NewMemory]) -> list[Admitted]:
    """Check each against its document, if it has one. The first that says more is recorded."""
    document = lru_cache(maxsize=4)(lambda text: Document(text, context.split(text)))
    admitted = []
    for place, new in enumerate(items):
        if new.document is None:
            admitted.append(Admitted(new, sayings.stored_stance(new.text, new.stance)))
            continue
        quote = new.quote or new.text
        found = document(new.document).qualify(new.text, quote=quote, stance=new.stance)
        if found.rejection:
            raise Rejected(_refuse(context, new, found), found.rejection, place)
        admitted.append(Admitted(new, found.stance, found.sentence))
    return admitted


def store(
    context: Context, work: UnitOfWork, admitted: Sequence[Admitted], *, check: bool
) -> tuple[list[Stored], list[str]]:
    """Record them, with no model call. Also return the memories that this queues."""
    known: dict[str, str] = {}
    said: dict[tuple[object, ...], Stored] = {}
    stored = [_store(context, work, item, known, said, check) for item in admitted]
    earliest_last = sorted(((x.at, x.memory_id) for x in stored if x.at), reverse=True)
    return stored, refold(work, [], {id: at for at, id in earliest_last})


def _finish(context: Context, ids: list[str], total: int, progress: Progress | None) -> str | None:
    try:
        index(
            context, Kind.MEMORY, progress=progress and (lambda n: progress(min(n, total), total))
        )
    except ModelError as failure:
        return str(failure)
    return check_all(context, dict.fromkeys(ids), len(set(ids)), progress)[1]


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


def _store(
    context: Context,
    work: UnitOfWork,
    admitted: Admitted,
    known: dict[str, str],
    said: dict[tuple[object, ...], Stored],
    check: bool,
) -> Stored:
    """`known` has the id for each fingerprint met so far, and `said` the sayings of those."""
    new = admitted.new
    evidence_id = context.new_id() if check or admitted.contests else None
    origin = _remembered(admitted, context.clock(), evidence_id)
    names = {"excerpt": admitted.excerpt, "speaker": new.speaker, "document": new.document_name}
    texts = {"text": new.text, **{slot: name for slot, name in names.items() if name}}
    mark = sayings.fingerprint(origin, texts)
    if mark not in known and (rows := work.reader.rows(Query(fingerprint=mark), 1)):
        known[mark] = id = rows[0].id
        for each in work.memory(id).sayings:
            source = work.text(id, "source", each.number)
            said[id, each.at, source, each.item] = Stored(id, each.observation_id, None)
    if mark not in known:
        known[mark] = id = context.new_id()
        work.start(id, origin, source=new.source, kind=new.kind, **texts)
    else:
        id = known[mark]
        same = said.get((id, origin.at, new.source, origin.item))
        if same and (same.observation_id or not evidence_id):
            return same
        again = {field.name: getattr(origin, field.name) for field in attrs.fields(e.Repeated)}
        again["number"] = work.memory(id).version + 1
        work.record(id, e.Repeated(**again), source=new.source)
    if evidence_id:
        observed = e.Observed(
            moment=origin.moment,
            whole_day=origin.whole_day,
            memory_id=id,
            stance=sayings.filed_stance(new.text, admitted.stance),
        )
        work.start(evidence_id, observed, text=new.text, source=new.source, speaker=new.speaker)
    said[id, origin.at, new.source, origin.item] = Stored(id, evidence_id, None)
    return Stored(id, evidence_id, origin.at)


def _remembered(admitted: Admitted, now: datetime, evidence_id: str | None) -> e.Remembered:
    new = admitted.new
    at, whole_day = sayings.dated(new.at, now)
    return e.Remembered(
        moment=Moment(at, Tier.MEMORY.value),
        whole_day=whole_day,
        expires_at=at + new.ttl if new.ttl else None,
        observation_id=evidence_id,
        item=admitted.item,
        epistemic=new.epistemic,
        stance=None if admitted.stance is Stance.SETTLED else admitted.stance,
    )

"""Stores sayings and observations, ahead of their checks. Nothing here calls a model."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import attrs
from attrs import frozen

from stilltrue.application.context import Context
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.metadata import encoded
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.pipeline.slots import Slots, slot_id
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain import sayings
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import KeyReused
from stilltrue.domain.values import INSTRUCTION, REMARK, Moment, Stance, Tier, digest


class Place(NamedTuple):
    """When something was said, and in which zone its "tomorrow" is meant."""

    moment: Moment
    whole_day: bool
    zone: tzinfo

    @property
    def offset(self) -> int:
        """How far east of UTC that zone was then, in seconds."""
        return int(
            (self.moment.at.astimezone(self.zone).utcoffset() or timedelta()).total_seconds()
        )


class InTurn(NamedTuple):
    """The turn that a statement is from, and whether its speaker went on after it."""

    id: str
    continued: bool
    asserted: bool = True


@frozen
class Admitted:
    """A new memory that is ready to store: any document supports it, and its stance is known.

    `item` is the digest of its key in a host. One that was heard in a chat has its `place` in time,
    its turn, any `context` that it needs, and any `question` that was asked beside it.
    """

    new: NewMemory
    stance: Stance
    excerpt: str = ""
    item: str | None = None
    place: Place | None = None
    in_turn: InTurn | None = None
    context: str = ""
    question: str = ""
    vouched: bool = True


@frozen
class Stored:
    """The ids of a memory, and of its words as evidence. `at` is set if the saying is new."""

    memory_id: str
    observation_id: str | None
    at: datetime | None


def contests(context: Context, memory: Admitted) -> bool:
    """Whether a memory is a correction, which is checked against older ones even if unasked."""
    words = memory.excerpt or memory.new.text
    return memory.stance in sayings.CONTESTING or context.language.corrects(words)


def filed_stance(
    context: Context, text: str, stance: Stance, in_turn: InTurn | None = None
) -> Stance | None:
    """The stance to store with a memory as evidence. `None` if its words are to show it.

    A statement that was found settled when its turn was read is filed so, and isn't doubted later.
    """
    if stance is Stance.SETTLED:
        return stance if in_turn else None
    return None if stance is context.language.stance(text) else stance


def place_of(new: NewMemory | NewObservation, tier: Tier, now: datetime) -> Place:
    """When a memory or an observation counts as said, if it is not part of a chat."""
    at, whole_day = sayings.dated(new.at, local := now.astimezone())
    zone = getattr(new.at, "tzinfo", None) or (UTC if whole_day else local.tzinfo)
    return Place(Moment(at, tier.value), whole_day, zone or UTC)


def store_observation(
    context: Context,
    work: UnitOfWork,
    new: NewObservation,
    place: Place | None = None,
    *,
    in_turn: InTurn | None = None,
    stance: Stance | None = None,
    follows: str = "",
    vouched: bool = True,
) -> str:
    """Store an observation, which is pending from then on, unless its key has been seen."""
    id = context.new_id() if new.key is None else digest("key", context.namespace, new.key)
    if new.key is not None and work.find(id):
        first = work.observation(id)
        if not (first.erased or first.redacted) and work.text(id) != new.text:
            raise KeyReused(new.key)
        return id
    place = place or place_of(new, Tier.OBSERVATION, context.clock())
    observed = e.Observed(
        moment=place.moment,
        whole_day=place.whole_day,
        offset=place.offset,
        dates=_dates(context, new.text, place),
        authority=new.authority,
        trusted=new.trusted,
        exhaustive=new.exhaustive,
        turn_id=in_turn.id if in_turn else None,
        continued=bool(in_turn and in_turn.continued),
        stance=stance,
        vouched=vouched,
    )
    work.start(id, observed, source=new.source, **_texts(new, follows))
    return id


def store_memories(
    context: Context,
    work: UnitOfWork,
    admitted: Sequence[Admitted],
    *,
    check: bool,
    single: bool = False,
) -> tuple[list[Stored], list[str]]:
    """Store memories, and with `check` also store each as evidence against older ones.

    Return what was stored for each, and the memories that must now be checked against stored
    observations.
    """
    local = work.now.astimezone()
    times = (x.place.moment.at if x.place else sayings.dated(x.new.at, local)[0] for x in admitted)
    earliest = min(times, default=work.now)
    batch, slots, rows = (
        _Batch(context, work, earliest),
        Slots(work),
        [each.new for each in admitted],
    )
    # Two memories in slots are never read against each other. So if every row and every stored
    # memory has a slot, there is nothing to check.
    loose = Query(kind=Kind.MEMORY, readable=True, unslotted=True)
    only_slots = all(row.slot for row in rows) and not work.stored.count(loose, 1)
    stored, said, queued = dict[int, Stored](), list[Stored](), list[str]()
    for number, held in slots.in_order(rows, single=single):
        if held:
            stored[number] = Stored(held, None, None)
            continue
        item = admitted[number]
        change_back = slots.listed_later(item.new) if item.new.slot else None
        stored[number] = batch.store(item, (check or contests(context, item)) and not only_slots)
        new_sayings = [stored[number]]
        if change_back:
            new_sayings.append(batch.repeat(*change_back))
        for each in new_sayings:
            said.append(each)
            if item.new.slot and each.at and each.observation_id:
                queued += refold(work, slots.add(each.memory_id, each.observation_id), slots=slots)
    # Each memory must be checked against the observations since its earliest new saying. That one
    # sorts last here, so it is the one that the dict keeps.
    earliest_last = sorted(((x.at, x.memory_id) for x in said if x.at), reverse=True)
    queued += refold(work, [], {id: at for at, id in earliest_last}, slots=slots)
    return [stored[number] for number in range(len(rows))], queued


def repeated_memory(context: Context, work: UnitOfWork, admitted: Admitted) -> MemoryState | None:
    """The memory, live or not, of which this would be an exact repeat."""
    mark = sayings.fingerprint(_origin(context, admitted, None), _memory_texts(admitted))
    rows = work.stored.rows(Query(fingerprint=mark), 1)
    return work.memory(rows[0].id) if rows else None


class _Batch:
    """Stores one call's memories. An exact repeat becomes another saying of the same memory."""

    def __init__(self, context: Context, work: UnitOfWork, earliest: datetime) -> None:
        self._context, self._work, self._earliest = context, work, earliest
        self._ids: dict[str, str] = {}
        self._said: dict[tuple[object, ...], Stored] = {}

    def store(self, admitted: Admitted, check: bool) -> Stored:
        new, work = admitted.new, self._work
        evidence_id = self._context.new_id() if check or new.slot else None
        origin = _origin(self._context, admitted, evidence_id)
        shared = _texts(new, admitted.context)
        texts = _memory_texts(admitted)
        mark = sayings.fingerprint(origin, texts)
        if id := self._repeated(mark):
            same = self._said.get((id, origin.moment, new.source, origin.item))
            if same and (same.observation_id or not evidence_id):
                return same
            again = {field.name: getattr(origin, field.name) for field in attrs.fields(e.Repeated)}
            again["number"] = work.memory(id).version + 1
            work.record(id, e.Repeated(**again), source=new.source)
            if _outweighs(new.kind, work.text(id, "kind")):
                work.retag(id, {"kind": new.kind})
        else:
            self._ids[mark] = id = self._context.new_id()
            work.start(
                id, origin, source=new.source, kind=new.kind, asked=admitted.question, **texts
            )
        if evidence_id:
            observed = e.Observed(
                moment=origin.moment,
                whole_day=origin.whole_day,
                offset=origin.offset,
                dates=origin.dates,
                authority=origin.authority,
                slot=origin.slot,
                memory_id=id,
                turn_id=admitted.in_turn.id if admitted.in_turn else None,
                continued=bool(admitted.in_turn and admitted.in_turn.continued),
                asserted=admitted.in_turn is None or admitted.in_turn.asserted,
                vouched=admitted.vouched,
                stance=filed_stance(self._context, new.text, admitted.stance, admitted.in_turn),
            )
            work.start(evidence_id, observed, source=new.source, **shared)
            if not check:  # Its slot needs the observation, but no reader is to check it.
                work.record(evidence_id, e.Checked())
        self._said[id, origin.moment, new.source, origin.item] = Stored(id, evidence_id, None)
        return Stored(id, evidence_id, origin.at)

    def repeat(self, id: str, at: datetime) -> Stored:
        """Record that a slot's memory was said again `at` a past time.

        An imported row of that date only repeated the slot's value, so it made no event. A late row
        has now put another value before it, which makes the repeat a change back.
        """
        work, seen = self._work, self._context.new_id()
        memory, moment = work.memory(id), Moment(at, Tier.MEMORY.value)
        last = memory.sayings[-1]
        source = work.text(id, "source", last.number)
        again = e.Repeated(
            moment=moment,
            number=memory.version + 1,
            expires_at=last.expires_at and at + (last.expires_at - last.at),
            observation_id=seen,
            dates=last.dates,
            offset=last.offset,
        )
        work.record(id, again, source=source)
        before = work.observation(last.observation_id or "")
        observed = attrs.evolve(before.origin, moment=moment, whole_day=False)
        work.start(seen, observed, **work.texts(before.id))
        work.record(seen, e.Checked())
        return Stored(id, seen, at)

    def _repeated(self, mark: str) -> str | None:
        """The memory with this fingerprint, if there is one. Its sayings are noted as stored."""
        work = self._work
        if mark not in self._ids and (rows := work.stored.rows(Query(fingerprint=mark), 1)):
            self._ids[mark] = id = rows[0].id
            for each in work.memory(id, self._earliest).sayings:
                source = work.text(id, "source", each.number)
                self._said[id, each.moment, source, each.item] = Stored(
                    id, each.observation_id, None
                )
        return self._ids.get(mark)


def _outweighs(kind: str, stored: str) -> bool:
    """Whether a repeat's `kind` replaces the `stored` one. "instruction" wins; "remark" loses."""
    return kind != stored and (kind == INSTRUCTION or stored == REMARK)


def _origin(context: Context, admitted: Admitted, evidence_id: str | None) -> e.Remembered:
    new = admitted.new
    place = admitted.place or place_of(new, Tier.MEMORY, context.clock())
    return e.Remembered(
        moment=place.moment,
        whole_day=place.whole_day,
        offset=place.offset,
        dates=_dates(context, new.text, place),
        expires_at=place.moment.at + new.ttl if new.ttl else None,
        observation_id=evidence_id,
        item=admitted.item,
        remark=admitted.in_turn is not None and new.kind == REMARK,
        slot=new.slot and slot_id(new.slot),
        authority=new.authority,
        epistemic=new.epistemic,
        stance=None if admitted.stance is Stance.SETTLED else admitted.stance,
    )


def _memory_texts(admitted: Admitted) -> dict[str, str]:
    new = admitted.new
    drawn = {"excerpt": admitted.excerpt, "document": new.document_name, "slot": new.slot}
    return _texts(new, admitted.context) | {slot: text for slot, text in drawn.items() if text}


def _dates(context: Context, text: str, place: Place) -> tuple[e.Dating, ...]:
    return context.language.dates(text, place.moment.at.astimezone(place.zone))


def _texts(new: NewMemory | NewObservation, follows: str) -> dict[str, str]:
    """The texts and names that are stored alike for a memory and for an observation."""
    texts = {
        "text": new.text,
        "speaker": new.speaker,
        "organisation": new.organisation,
        "metadata": encoded(new.metadata),
        "context": follows,
    }
    return {slot: text for slot, text in texts.items() if text}

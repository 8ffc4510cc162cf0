"""Stores memories and observations. Nothing here calls a model."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import attrs
from attrs import frozen

from stilltrue.application.context import Context
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.pipeline.apply import reconsider
from stilltrue.application.ports.storage import Query
from stilltrue.application.projection import fingerprint
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.errors import InvalidInput, Rejected
from stilltrue.domain.rules.admission import Qualification, Rejection, qualify
from stilltrue.domain.text.certainty import announces_correction, asserted_stance, read_stance
from stilltrue.domain.values import Moment, Stance, Tier, digest

_CONTESTING = (Stance.DISPUTED, Stance.REFUTED)


@frozen
class Stored:
    """A memory as stored, and the records that now wait for a judge because of it."""

    memory_id: str
    observation_id: str | None
    queued: tuple[str, ...]


@frozen
class _Admitted:
    new: NewMemory
    stance: Stance
    excerpt: str = ""


def store_memories(context: Context, items: Sequence[NewMemory], *, check: bool) -> list[Stored]:
    """Store them all, or none if one is rejected."""
    admitted = _admit(context, items)
    with context.writing() as ledger:
        known: dict[str, str] = {}
        said = [_store_memory(context, ledger, item, known, check) for item in admitted]
        earliest_last = sorted(((at, id) for id, _, at in said if at), reverse=True)
        queued = set(reconsider(ledger, [], {id: at for at, id in earliest_last}))
    others = tuple(queued.difference(id for id, _, _ in said))
    return [Stored(id, seen, (*others, *queued.intersection([id]))) for id, seen, _ in said]


def store_observation(context: Context, ledger: Ledger, new: NewObservation) -> str:
    """Store an observation, unless its key has been seen."""
    id = context.new_id() if new.key is None else digest("key", context.namespace, new.key)
    if new.key is not None and ledger.find(id):
        if not ledger.observation(id).erased and ledger.text(id) != new.text:
            raise InvalidInput(f"The key {new.key!r} was already used for a different text.")
        return id
    at = new.at or context.clock()
    if not new.trusted:  # Or a decision on it would have to outrank everything up to its date.
        at = min(at, context.clock())
    observed = e.Observed(
        moment=Moment.of(at, Tier.OBSERVATION, new.text, new.source, new.speaker, new.trusted),
        source=new.source,
        speaker=new.speaker,
        trusted=new.trusted,
        exhaustive=new.exhaustive,
    )
    ledger.start(id, observed, text=new.text)
    return id


def _admit(context: Context, items: Sequence[NewMemory]) -> list[_Admitted]:
    split = lru_cache(maxsize=4)(context.split)
    admitted = []
    for index, new in enumerate(items):
        if new.document is None:
            admitted.append(_Admitted(new, new.stance.at_least(asserted_stance(new.text))))
            continue
        quote, spans = new.quote or new.text, split(new.document)
        found = qualify(
            new.text, quote=quote, document=new.document, spans=spans, stance=new.stance
        )
        if found.rejection:
            raise Rejected(_refuse(context, new, found), found.rejection, index)
        admitted.append(_Admitted(new, found.stance, found.sentence))
    return admitted


def _refuse(context: Context, new: NewMemory, found: Qualification) -> str:
    dropped = ", ".join(found.dropped)
    with context.writing() as ledger:
        refused = e.Refused(
            moment=Moment.of(new.at or ledger.now, Tier.MEMORY, new.text),
            source=new.source,
            rejection=str(found.rejection),
        )
        excerpt = found.sentence or new.quote or ""
        ledger.start(context.new_id(), refused, text=new.text, excerpt=excerpt, dropped=dropped)
    if found.rejection is Rejection.QUOTE_NOT_FOUND:
        return f"Rejected (quote_not_found): the document doesn't say {new.quote or new.text!r}."
    return (
        f"Rejected (stripped_qualifier): {new.text!r} drops {dropped!r} "
        f"from its sentence, {found.sentence!r}"
    )


def _store_memory(
    context: Context, ledger: Ledger, item: _Admitted, known: dict[str, str], check: bool
) -> tuple[str, str | None, datetime | None]:
    """Return the ids of the memory and of its evidence, and its date if this saying is new."""
    new = item.new
    at = new.at or context.clock()
    contests = item.stance in _CONTESTING or announces_correction(item.excerpt or new.text)
    evidence_id = context.new_id() if check or contests else None
    origin = _remembered(item, at, evidence_id)
    texts = {"text": new.text, "excerpt": item.excerpt} if item.excerpt else {"text": new.text}
    mark = fingerprint(origin, texts)
    id = known.get(mark) or next((r.id for r in ledger.reader.rows(Query(fingerprint=mark))), None)
    if id is None:
        id = known[mark] = context.new_id()
        ledger.start(id, origin, **texts)
    else:
        same = [s for s in ledger.memory(id).statements if s.moment == origin.moment]
        if any(s.observation_id or not evidence_id for s in same):
            return id, same[-1].observation_id, None
        said = {f.name: getattr(origin, f.name) for f in attrs.fields(e.Repeated)}
        ledger.record(id, e.Repeated(**said))
    if evidence_id:
        observed = e.Observed(
            moment=origin.moment,
            source=new.source,
            speaker=new.speaker,
            memory_id=id,
            stance=None if item.stance in (Stance.SETTLED, read_stance(new.text)) else item.stance,
        )
        ledger.start(evidence_id, observed, text=new.text)
    return id, evidence_id, at


def _remembered(item: _Admitted, at: datetime, evidence_id: str | None) -> e.Remembered:
    new = item.new
    return e.Remembered(
        moment=Moment.of(at, Tier.MEMORY, new.text, new.source, new.speaker),
        source=new.source,
        expires_at=at + new.ttl if new.ttl else None,
        observation_id=evidence_id,
        kind=new.kind,
        speaker=new.speaker,
        epistemic=new.epistemic,
        stance=None if item.stance is Stance.SETTLED else item.stance,
        document=new.document_name,
    )

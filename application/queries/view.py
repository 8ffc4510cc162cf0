"""Turns a memory's record into the value that callers see."""

from collections.abc import Iterable
from datetime import datetime

from attrs import evolve

from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.results import Claim, Concern, Evidence, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.validity import Review, Standing, rivals, stance_of, standing
from stilltrue.domain.values import Stance, Status

UNTRUSTED = "(untrusted)"
"""What stands for an untrusted source's name, which is its own text as much as its words are."""
WHOLE = 300
"""An observation up to this long is shown whole."""


def standing_at(work: UnitOfWork, memory: MemoryState, as_of: datetime | None) -> Standing:
    """Where a memory stood then, or stands on everything that is known."""
    if as_of is None:
        return standing(memory).aged(work.known_at or work.now)
    return standing(memory, as_of)


def forgotten(work: UnitOfWork, id: str) -> bool:
    """Whether a memory's text is to be served nowhere: forgotten, erased, retracted or absent."""
    memory = work.find_memory(id)
    return memory is not None and standing(memory).status is Status.FORGOTTEN


def view(
    work: UnitOfWork, memory: MemoryState, as_of: datetime | None = None, *, reveal: bool = False
) -> Memory:
    """A memory with all that a reader should know. `reveal` shows untrusted text."""
    own, texts = standing_at(work, memory, as_of), work.texts(memory.id)
    work.load([*memory.rivals(), *(link.predecessor_id for link in memory.links)])
    others = {id: standing_at(work, work.memory(id), as_of) for id in memory.rivals()}
    against = rivals(memory, own, others)
    stance, text = stance_of(memory, own, disputed=bool(against)), texts.get("text", "")
    links = [
        link
        for link in memory.links
        if (as_of is None or link.at <= as_of)
        and (not link.disputes or others[link.predecessor_id].successor_id == memory.id)
    ]
    roots = (link.topic for link in links if link.topic != memory.id)
    return Memory(
        id=memory.id,
        text=text,
        status=own.status,
        stance=stance,
        source=work.text(memory.id, "source", memory.first.number),
        kind=texts.get("kind", ""),
        epistemic=memory.origin.epistemic,
        speaker=texts.get("speaker"),
        at=memory.at,
        confirmed_at=own.confirmed_at,
        expires_at=own.expires_at,
        retired_at=own.closed_at,
        excerpt=texts.get("excerpt") or (None if stance is Stance.SETTLED else text),
        document_name=texts.get("document"),
        frozen=own.frozen,
        erased=memory.erased,
        unchecked=own.live and memory.queued_since is not None,
        closed_by=_cause(work, memory, own.closed_by, reveal) if own.closed_by else None,
        successor_id=own.successor_id,
        replaces=_claims(work, [*(link.predecessor_id for link in links), *roots]),
        rivals=_claims(work, against),
        concerns=tuple(_concern(work, memory, review, reveal) for review in own.reviews),
    )


def evidence(work: UnitOfWork, judged: e.Judged, *, reveal: bool) -> Evidence:
    """The deciding sentence with its qualifiers; a short observation, whole."""
    origin, texts = (
        work.observation(judged.observation_id).origin,
        work.texts(judged.observation_id),
    )
    text, shown = texts.get("text", ""), origin.trusted or reveal
    start, end = (0, len(text)) if len(text) <= WHOLE else judged.context
    start, end = min(start, judged.span[0]), max(end, judged.span[1])
    return Evidence(
        observation_id=judged.observation_id,
        source=texts.get("source", "") if shown else UNTRUSTED,
        speaker=texts.get("speaker") if shown else None,
        at=origin.at,
        trusted=origin.trusted,
        text=text[start:end].rstrip() if shown else None,
        span=(judged.span[0] - start, judged.span[1] - start),
    )


def _claims(work: UnitOfWork, ids: Iterable[str]) -> tuple[Claim, ...]:
    served = (id for id in dict.fromkeys(ids) if not forgotten(work, id))
    return tuple(Claim(id=id, text=work.text(id)) for id in served)


def _cause(
    work: UnitOfWork, memory: MemoryState, effect: e.Effect, reveal: bool
) -> Evidence | None:
    """Evidence that is a forgotten memory's own text is not quoted."""
    judged = next((j for j in memory.judgments if j.key == effect.key), None)
    if judged is None:
        return None
    seen = evidence(work, judged, reveal=reveal)
    claim = work.find_memory(judged.claim_id)
    if reveal or claim is None or (claim.origin.derived and not claim.decisions):
        return seen
    return evolve(seen, text=seen.text and "") if forgotten(work, claim.id) else seen


def _concern(work: UnitOfWork, memory: MemoryState, review: Review, reveal: bool) -> Concern:
    cause = _cause(work, memory, review, reveal) if isinstance(review, e.Effect) else None
    return Concern(rule=review.rule, reason=REASONS[review.rule], evidence=cause)

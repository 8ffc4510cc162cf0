"""Turns a memory's record into the value that callers see."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial

from attrs import evolve

from stilltrue.application.metadata import Where, decoded
from stilltrue.application.queries import days
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.results import Claim, Concern, Evidence, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain import pins
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.dates import day_of, due_in, has_passed
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import Review, Standing, rivals, stance_of, standing
from stilltrue.domain.values import Stance, Status

UNTRUSTED = "(untrusted)"
"""Shown in place of an untrusted source's name, which could mislead a model as its words could."""
WHOLE = 300
"""An observation up to this long is shown whole."""


def standing_at(work: UnitOfWork, memory: MemoryState, as_of: datetime | None) -> Standing:
    """A memory's `Standing` at `as_of`, or with `None`, now and from all that the work knows."""
    if as_of is None:
        return standing(memory).aged(work.known_at or work.now)
    return standing(memory, as_of)


def open_rivals(
    work: UnitOfWork, memory: MemoryState, own: Standing, as_of: datetime | None
) -> list[str]:
    """The memories that one with this standing was in a dispute with then."""
    return rivals(memory, own, _rival_standings(work, memory, as_of))


def pins_at(work: UnitOfWork, as_of: datetime | None) -> list[pins.Pin]:
    """The pins that were in force then, and where each had got to."""

    def find(id: str) -> MemoryState | None:
        if forgotten(work, id):
            return work.history(id)
        return work.memory(id, as_of) if work.find_memory(id) else None

    if as_of not in work.pins:
        pinned = [work.memory(memory.id, as_of) for memory in work.ever_pinned()]
        standing_then = partial(standing_at, work, as_of=as_of)
        work.pins[as_of] = pins.in_force(pinned, as_of, find, standing_then)
    return work.pins[as_of]


def forgotten(work: UnitOfWork, id: str) -> bool:
    """Whether a memory's text is to be served nowhere: forgotten, erased, retracted or absent."""
    memory = work.find_memory(id)
    return memory is not None and standing(memory).status is Status.FORGOTTEN


def unwanted(work: UnitOfWork, id: str) -> bool:
    """Whether a memory was `forgotten` at the time that the work looks at, or has been since."""
    return forgotten(work, id) or forgotten(work.today, id)


def passes(work: UnitOfWork, id: str, where: Where) -> bool:
    """Whether a memory, an observation or a turn is within a filter."""
    if not where.choices:
        return True
    state, texts = work.find(id), work.texts(id)
    if isinstance(state, ObservationState) and state.origin.memory_id:
        texts = {**texts, "kind": work.text(state.origin.memory_id, "kind")}
    first = state.first.number if isinstance(state, MemoryState) else 1
    return where.passes(texts, work.text(id, "source", first))


def faded(work: UnitOfWork, memory: MemoryState) -> bool:
    """Whether a memory is a mere remark that has outlived `keep_remarks`. It may still be true."""
    ends = fades_at(memory)
    return ends is not None and ends <= work.now


def fades_at(memory: MemoryState) -> datetime | None:
    """When a memory will have `faded`, if it ever will."""
    if not memory.minor or memory.decided_on or not all(x.expires_at for x in memory.sayings):
        return None
    return max((said.expires_at for said in memory.sayings if said.expires_at), default=memory.at)


def ended_text(work: UnitOfWork, id: str) -> str:
    """A memory's text, or only its stale clauses if the others are served in its place."""
    memory, text = work.memory(id), work.text(id)
    split = {effect.key for effect in memory.effects if effect.survivor_ids}
    return stale_part(text, *(each for each in memory.findings if each.key in split)) or text


def stale_part(text: str, *findings: e.Judged) -> str | None:
    """The clauses of a memory's text that these findings are about, unless that is them all."""
    stale = sorted({span for each in findings for span in each.stale})
    return " ... ".join(text[slice(*span)] for span in stale) if stale and text else None


def view(
    work: UnitOfWork, memory: MemoryState, as_of: datetime | None = None, *, reveal: bool = False
) -> Memory:
    """A memory with all that must be shown with it. `reveal` shows untrusted text."""
    own, texts = standing_at(work, memory, as_of), work.texts(memory.id)
    links = memory.chief_links(as_of)
    work.load([*memory.rivals(), *(link.predecessor_id for link in links)])
    then = as_of or work.known_at or work.now
    others = _rival_standings(work, memory, as_of)
    against = rivals(memory, own, others)
    stance, text = stance_of(memory, own, disputed=bool(against)), texts.get("text", "")

    replacing = [link for link in links if _replaces(work, memory, link, others, then)]
    # A link's topic is the first memory of its chain of successors, which is shown as replaced too.
    first_ids = [link.topic for link in replacing if link.topic != memory.id]
    replaced = _claims(work, [*(link.predecessor_id for link in replacing), *first_ids], ended_text)

    claims = (pause.claim_id for pause in own.pauses if pause.claim_id)
    pausing = [id for id in claims if standing_at(work, work.memory(id, as_of), as_of).live]
    survivor_ids = own.closed_by.survivor_ids if own.closed_by else ()

    said = _latest_saying(memory, own)
    dating = due_in(said.dates)
    linked_as_plan = any(link.planned for link in memory.links)
    plan = dating and not dating.timing.ends and (dating.announces or linked_as_plan)
    due = dating.timing.due if dating and plan else None
    said_on, last_said_on = days.said(work, memory, as_of)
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
        said_on=said_on,
        said_again_on=last_said_on if last_said_on > said_on else None,
        confirmed_on=days.confirmed(memory, own),
        ended_on=days.ended(memory, own),
        frozen=own.frozen,
        pinned=_holds_a_pin(work, memory, as_of),
        erased=memory.erased,
        unchecked=own.live and memory.queued_since is not None,
        closed_by=_cause(work, memory, own.closed_by, reveal) if own.closed_by else None,
        successor_id=own.successor_id,
        replaces=tuple(x for x in replaced if x.text != text),
        rivals=_claims(work, against, UnitOfWork.text),
        concerns=tuple(_concern(work, memory, review, reveal) for review in own.reviews),
        paused_by=_claims(work, pausing, UnitOfWork.text),
        namespace=work.stored.namespace,
        context=texts.get("context") or None,
        on=day_of(said),
        planned_for=due if due and due > then and own.live else None,
        date_passed=own.live and has_passed(said, then, plan=bool(plan)),
        stale_part=ended_text(work, memory.id) if survivor_ids else None,
        survivor_ids=survivor_ids,
        slot=texts.get("slot"),
        authority=memory.origin.authority,
        organisation=texts.get("organisation"),
        metadata=decoded(texts.get("metadata")),
        version=memory.version,
    )


def evidence(work: UnitOfWork, judged: e.Judged, *, reveal: bool) -> Evidence:
    """A finding's evidence: its deciding words and their qualifiers, or a short text whole."""
    origin = work.observation(judged.observation_id).origin
    texts = work.texts(judged.observation_id)
    text, shown = texts.get("text", ""), origin.trusted or reveal
    start, end = (0, len(text)) if len(text) <= WHOLE else judged.context
    start, end = min(start, judged.span[0]), max(end, judged.span[1])
    heading = None
    if text and judged.heading and judged.heading[0] < start:
        heading = f"{text[slice(*judged.heading)]}:"
    return Evidence(
        observation_id=judged.observation_id,
        source=texts.get("source", "") if shown else UNTRUSTED,
        speaker=texts.get("speaker") if shown else None,
        at=origin.at,
        trusted=origin.trusted,
        text=text[start:end].rstrip() if shown else None,
        span=(judged.span[0] - start, judged.span[1] - start),
        context=(texts.get("context") or heading) if shown else None,
    )


def _rival_standings(
    work: UnitOfWork, memory: MemoryState, as_of: datetime | None
) -> dict[str, Standing]:
    return {id: standing_at(work, work.memory(id, as_of), as_of) for id in memory.rivals()}


def _replaces(
    work: UnitOfWork,
    memory: MemoryState,
    link: e.Linked,
    rival_standings: Mapping[str, Standing],
    then: datetime,
) -> bool:
    """Whether a memory had taken the place of the one that it is linked to, by that time."""
    earlier_id = link.predecessor_id
    if memory.origin.part_of == earlier_id and link.topic == memory.id:
        return False  # It is a clause of that memory which stayed true.
    if link.planned and standing(work.memory(earlier_id, then), then).live:
        return False
    return not link.disputes or rival_standings[earlier_id].successor_id == memory.id


def _latest_saying(memory: MemoryState, own: Standing) -> e.Saying:
    for said in memory.sayings:
        if own.said and said.number == own.said.number:
            return said
    return memory.first


def _holds_a_pin(work: UnitOfWork, memory: MemoryState, as_of: datetime | None) -> bool:
    """Whether the memory is pinned, or has inherited a pin from one that it replaced.

    A pin comes only by a decision or a link, so most memories need no look at the pins.
    """
    possible = bool(memory.decisions or memory.links)
    return possible and any(memory.id in pin.holders for pin in pins_at(work, as_of))


def _claims(
    work: UnitOfWork, ids: Iterable[str], text: Callable[[UnitOfWork, str], str]
) -> tuple[Claim, ...]:
    served = (id for id in dict.fromkeys(ids) if not unwanted(work, id))
    return tuple(Claim(id=id, text=text(work, id)) for id in served)


def _cause(
    work: UnitOfWork, memory: MemoryState, effect: e.Effect, reveal: bool
) -> Evidence | None:
    judged = next((j for j in memory.findings if j.key == effect.key), None)
    return quotable(work, judged, reveal=reveal) if judged else None


def quotable(work: UnitOfWork, judged: e.Judged, *, reveal: bool) -> Evidence:
    """The evidence, but with no words if they are a forgotten memory's own."""
    seen = evidence(work, judged, reveal=reveal)
    claim = work.today.find_memory(judged.claim_id)
    # A successor that nobody decided on was only withdrawn: no one asked to forget its words.
    if reveal or claim is None or (claim.origin.derived and not claim.decided_on):
        return seen
    return evolve(seen, text=seen.text and "", context=None) if unwanted(work, claim.id) else seen


def _concern(work: UnitOfWork, memory: MemoryState, review: Review, reveal: bool) -> Concern:
    cause = None
    # The evidence that was taken back is the memory's own words, which would explain nothing.
    if isinstance(review, e.Effect) and review.rule is not Rule.TAKEN_BACK:
        cause = _cause(work, memory, review, reveal)
    return Concern(rule=review.rule, reason=REASONS[review.rule], evidence=cause)

"""When something was said, what is an exact repeat, and how a claim gets its id."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time

from stilltrue.domain import events as e
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import DAY, TICK, Span, Stance, digest

CONTESTING = (Stance.DISPUTED, Stance.REFUTED)


def dated(at: date | None, now: datetime) -> tuple[datetime, bool]:
    """When something dated `at` counts as said, and whether only the day is known.

    A caller's clock may run a little ahead, so a time up to a day in the future counts as now. So
    does today's date, in UTC or in the zone of `now`. A later date is refused: what was said then
    would count as newer than all real news, and nothing could retire it.
    """
    today, now = now.date(), now.astimezone(UTC)
    if at is None or at == today:
        return now, False
    start = _start(at)
    if start > now + DAY:
        raise InvalidInput(
            f"The date {start:%Y-%m-%d} is in the future. "
            "`at` is when a thing was said, not when it takes effect."
        )
    if isinstance(at, datetime):
        return min(start, now), False
    return (now, False) if start + DAY > now else (start, True)


def unless_future(at: datetime | None, now: datetime) -> datetime | None:
    """The date, or `None` (which means now) if it is in the future.

    This is for a date that the caller can't correct, such as a commit's, where an error won't help.
    """
    return at if at is not None and at <= now else None


def latest(said: e.Said | e.Judged) -> datetime:
    """The latest time at which this may have been said: the day's end, if it has only a date."""
    return said.at + DAY - TICK if said.whole_day else said.at


def unordered(saying: e.Said, evidence: e.Judged) -> bool:
    """Whether nothing says which of the two came first.

    At the same time, a memory comes before an observation, and the turns of a chat are in the order
    of their ranks, which start at 1. At different times, the order is unknown only if one has just
    a date, and the other falls on that day.
    """
    if saying.at == evidence.at:
        first, second = saying.moment, evidence.moment
        return first.tier == second.tier and not 0 < first.rank < second.rank
    return saying.at <= latest(evidence) and evidence.at <= latest(saying)


def evidence_stance(words: Stance, filed: Stance | None, disposition: Disposition) -> Stance:
    """The stance of evidence, from that of its words and the one that it was filed with."""
    if filed is Stance.REFUTED and disposition is Disposition.SUPERSEDED:
        filed = Stance.DISPUTED  # A new value that is itself marked false replaces nothing.
    return words.with_doubt_of(filed or Stance.SETTLED)


def fingerprint(origin: e.Remembered, texts: Mapping[str, str]) -> str:
    """A digest of a memory's text and traits, which only an exact repeat of it shares."""
    document = texts.get("document")
    excerpt = texts.get("excerpt") if document or origin.stance else None
    named = map(texts.get, ("speaker", "organisation", "context", "metadata", "slot"))
    traits = origin.epistemic, origin.stance, origin.authority, document
    return digest(texts.get("text", "").strip(), excerpt, *named, *traits)


def claim_of(observation_id: str, span: Span) -> str:
    """The id of the memory made from this span of an observation, whatever order things come in."""
    return digest("claim", observation_id, *span)


def claim_is_remembered(judged: e.Judged) -> bool:
    """Whether a finding's claim is a memory in its own right, and is not cut from the evidence."""
    return judged.claim_id != claim_of(judged.observation_id, judged.span)


def turn_fingerprint(text: str, speaker: str, organisation: str) -> str:
    """A digest that two turns share only if they are the same words from the same speaker."""
    return digest("turn", text, speaker, organisation)


def _start(at: date) -> datetime:
    return at.astimezone(UTC) if isinstance(at, datetime) else datetime.combine(at, time(), UTC)

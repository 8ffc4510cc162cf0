"""The row that makes a record findable, as a function of its state."""

from collections.abc import Mapping
from datetime import datetime

from stilltrue.application.ports.storage import Kind, Row, Texts
from stilltrue.domain.aggregates import MemoryState, ObservationState, State
from stilltrue.domain.events import Remembered
from stilltrue.domain.rules.validity import disputes, stance_of, standing
from stilltrue.domain.values import Status, digest


def fingerprint(origin: Remembered, texts: Texts) -> str:
    """What two sayings share when one is an exact repeat of the other."""
    excerpt = texts.get("excerpt")
    traits = origin.speaker, origin.epistemic, origin.stance, origin.document
    return digest(texts.get("text"), excerpt if origin.document or origin.stance else None, *traits)


def project(state: State, changed: datetime, texts: Texts, states: Mapping[str, State]) -> Row:
    """Make a record's row. `states` holds a memory's rivals."""
    origin = state.origin
    if isinstance(state, ObservationState):
        return Row(
            *(state.id, Kind.OBSERVATION, state.version, origin.at, origin.source, changed),
            readable=state.usable,
            pending=state.pending,
            exhaustive=state.origin.exhaustive,
        )
    if not isinstance(state, MemoryState):
        return Row(state.id, Kind.REFUSAL, state.version, origin.at, origin.source, changed, False)
    own = standing(state)
    rivals = (states[id] for id in state.rivals())
    others = {rival.id: standing(rival) for rival in rivals if isinstance(rival, MemoryState)}
    disputed = bool(others and disputes(state, own, others))
    repeatable = not (state.erased or state.origin.derived)
    return Row(
        *(state.id, Kind.MEMORY, state.version, min(state.at, origin.at), state.source, changed),
        readable=not state.erased,
        pending=state.queued_since is not None,
        until=own.closed_at or own.expires_at,
        status=own.status,
        stance=stance_of(state, own, disputed=disputed),
        review=disputed or own.status is Status.NEEDS_REVIEW,
        document=state.origin.document,
        fingerprint=fingerprint(state.origin, texts) if repeatable else None,
    )

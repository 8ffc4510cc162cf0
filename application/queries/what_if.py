"""Replays the stored votes under another policy. No model is called, and nothing is written."""

from stilltrue.application.context import Context
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.projection import Replay
from stilltrue.application.queries.notes import notes_of
from stilltrue.application.queries.view import view
from stilltrue.application.results import Difference
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Disposition, Policy, dispose
from stilltrue.domain.rules.effects import settle_all
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import standing


def what_if(context: Context, policy: Policy) -> list[Difference]:
    """The memories that would stand differently had the stored votes met this policy."""
    with context.reading() as real:
        other, states = real.afresh(), Replay(real.stored).states.values()
        judged = [s.id for s in states if isinstance(s, MemoryState) and s.findings]
        other.load(judged)
        for id in judged:
            other.history(id)  # The policy is to meet every vote, however old.
        unknown = set(refold(other, judged, policy=policy))
        unknown |= {id for id in judged if _lacks_a_vote(other.memory(id), policy)}
        hinted_at = set[str]()
        for state in states:
            if isinstance(state, ObservationState) and not state.retracted:
                # A pair that was found unrelated had no second opinion, which it might now need.
                # Nor does it say which words would be the note.
                pairs = [(x.memory_id, dispose(x.votes, policy)) for x in state.compared if x.votes]
                unknown |= {id for id, disposition in pairs if disposition.against}
                if state.origin.trusted:
                    hinted_at |= {id for id, each in pairs if each is Disposition.POSSIBLE}
        ids = dict.fromkeys([*other.touched(), *sorted(unknown | hinted_at)])
        found = (_difference(real, other, id, id in unknown, id in hinted_at) for id in ids)
        return [difference for difference in found if difference]


def _lacks_a_vote(memory: MemoryState, policy: Policy) -> bool:
    """Whether this policy would have had the judge asked something that it never was."""
    for settled in settle_all(memory, policy):
        judged, votes = settled.judged, settled.judged.votes
        if votes is None or judged.policy is None or settled.effect is None:
            continue
        if settled.settlement.rule is Rule.SECOND_OPINION and judged.cross_check is None:
            return True
        if votes.provisional and judged.disposition.against:
            return True
        newly_needed = policy.needs_stage_two(votes) and not judged.policy.needs_stage_two(votes)
        if newly_needed and votes.replaces is None:
            return True
    return False


def _difference(
    real: UnitOfWork, other: UnitOfWork, id: str, unknown: bool, hinted_at: bool
) -> Difference | None:
    """How a memory differs. It is `unknown` if the other policy needs a vote that nobody gave.

    It is `hinted_at` if evidence that was found unrelated might now be a note.
    """
    state = real.find_memory(id)  # There is none for a successor that only the other policy makes.
    now = view(real, state) if state else None
    then = view(other, other.memory(id))
    same_status = now is not None and now.status == then.status
    if same_status and not standing(other.memory(id)).live:
        unknown = False  # It ends the same way under both, whatever the missing vote would say.
    same = now is not None and (now.status, now.stance) == (then.status, then.stance)
    notes = len(notes_of(real, state)) if state else 0
    would_have_notes: int | None = len(notes_of(other, other.memory(id)))
    if unknown or (hinted_at and then.status.live):
        would_have_notes = None
    if then.erased or (same and notes == would_have_notes):
        return None
    return Difference(
        memory_id=id,
        text=then.text,
        status=now.status if now else None,
        stance=now.stance if now else None,
        would_be=None if unknown else then.status,
        would_read=None if unknown else then.stance,
        notes=notes,
        would_have_notes=would_have_notes,
    )

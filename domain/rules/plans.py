"""An announced change counts from when it falls due, unless its plan is moved or called off."""

from collections.abc import Callable

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import due_in
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.values import TICK, Status

Find = Callable[[str], MemoryState | None]


def reschedulings(memory: MemoryState, find: Find) -> list[e.Rescheduled]:
    """What to record on a memory so that each change announced for it follows its plan."""
    found = []
    for effect in memory.effects:
        if effect.due and effect.claim_id:
            announced = e.Rescheduled(observation_id=effect.observation_id, due=effect.due)
            fate = _fate(announced, find(effect.claim_id), find)
            if fate != memory.reschedulings.get(effect.observation_id, announced):
                found.append(fate)
    return found


def is_plan(memory: MemoryState) -> bool:
    """Whether what becomes of it may move a change to the memories before it."""
    return any(due_in(said.dates) for said in memory.sayings)


def _fate(announced: e.Rescheduled, plan: MemoryState | None, find: Find) -> e.Rescheduled:
    """Forgetting a plan doesn't say that it is off. Only its retirement before the day does."""
    id, due, passed = announced.observation_id, announced.due, set[str]()
    while plan and due and plan.id not in passed:
        passed.add(plan.id)
        then = standing(plan, due - TICK)
        if then.status not in (Status.SUPERSEDED, Status.REFUTED):
            doubted = bool(then.reviews or then.disputes)
            return e.Rescheduled(observation_id=id, due=due, doubted=doubted)
        plan = find(then.successor_id) if then.successor_id else None
        moved = plan and due_in(plan.origin.dates)
        due = moved.timing.due if moved else None
    return e.Rescheduled(observation_id=id, due=None)

"""An announced change counts from when it falls due, unless its plan is moved or called off."""

from collections.abc import Callable

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import due_in
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.values import TICK, Status

Find = Callable[[str], MemoryState | None]


def reschedulings(memory: MemoryState, find: Find) -> list[e.Rescheduled]:
    """The `Rescheduled` events that a memory lacks, for the changes announced for it.

    "I move on 1 May" is a plan that will retire "I live in Rome". If that plan is later moved,
    doubted or called off, the address must be told.
    """
    found = []
    for effect in memory.effects:
        if effect.due and effect.claim_id:
            announced = e.Rescheduled(observation_id=effect.observation_id, due=effect.due)
            recorded = memory.reschedulings.get(effect.observation_id, announced)
            current = _follow(announced, find(effect.claim_id), find)
            if current != recorded:
                found.append(current)
    return found


def is_plan(memory: MemoryState) -> bool:
    """Whether the memory names a future day, on which it may be due to replace other memories."""
    return any(due_in(said.dates) for said in memory.sayings)


def _follow(announced: e.Rescheduled, plan: MemoryState | None, find: Find) -> e.Rescheduled:
    """When the announced change is due now, going by the plan and its successors.

    If "I move on 1 May" was replaced before that day by "I move on 1 June", it is due in June. If
    it was refuted, or replaced by words with no date, it is off. A plan that was merely forgotten
    still holds, since to forget something is not to say that it is false.
    """
    due = announced.due
    visited: set[str] = set()
    while plan and due and plan.id not in visited:
        visited.add(plan.id)
        then = standing(plan, due - TICK)
        if then.status not in (Status.SUPERSEDED, Status.REFUTED):
            return evolve(announced, due=due, doubted=bool(then.reviews or then.disputes))
        plan = find(then.successor_id) if then.successor_id else None
        new_date = due_in(plan.origin.dates) if plan else None
        due = new_date.timing.due if new_date else None
    return evolve(announced, due=None)

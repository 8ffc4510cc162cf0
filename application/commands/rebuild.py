"""Reads the whole log again: to rebuild, to verify, or under another policy. No model is called."""

from datetime import datetime

from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import reconsider
from stilltrue.application.ports.storage import Kind, Query, Reader, Row
from stilltrue.application.projection import project
from stilltrue.application.queries.view import view
from stilltrue.application.results import Difference
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, State, evolve
from stilltrue.domain.rules.disposition import Disposition, Policy, dispose
from stilltrue.domain.rules.effects import decide, rule_on
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import standing

PAGE = 5_000


def rebuild(context: Context, *, reindex: bool) -> int:
    """Replace every row in one transaction, so that readers see the old ones or the new."""
    with context.storage.write(context.namespace) as writer:
        rows = _replay(writer)[1]
        writer.drop_rows()
        writer.put_rows(rows)
        writer.repair_index(screen=context.screen.name if reindex else None)
    return len(rows)


def verify(context: Context) -> list[str]:
    """Every way in which the projections, texts and effects differ from what the log implies."""
    with context.storage.read(context.namespace) as reader:
        states, rows = _replay(reader)
        stored = {row.id: row for row in reader.rows(Query())}
        problems = [f"{id}: it can't be found by search" for id in reader.unfindable()]
        for start in range(0, len(rows), PAGE):
            page = rows[start : start + PAGE]
            texts = reader.texts([row.id for row in page])
            for row in page:
                found = _faults(states[row.id], row, stored.pop(row.id, None), row.id in texts)
                problems += (f"{row.id}: {fault}" for fault in found)
    return problems + [f"{id}: it has a row but no events" for id in stored]


def what_if(context: Context, policy: Policy) -> list[Difference]:
    """The memories that would stand differently had the stored votes met this policy."""
    with context.reading() as real:
        other = Ledger(real.reader, real.now)
        states = _replay(real.reader)[0].values()
        judged = [s.id for s in states if isinstance(s, MemoryState) and s.judgments]
        other.load(judged)
        unknown = set(reconsider(other, judged, policy=policy))
        unknown |= {id for id in judged if _lacks_a_vote(other.memory(id), policy)}
        for state in states:
            if isinstance(state, ObservationState) and not state.retracted:
                unknown |= {pair.memory_id for pair in state.asked if _now_bears(pair, policy)}
        ids = dict.fromkeys([*other.touched(), *sorted(unknown)])
        found = (_difference(real, other, id, id in unknown) for id in ids)
        return [difference for difference in found if difference]


def _replay(reader: Reader) -> tuple[dict[str, State], list[Row]]:
    states: dict[str, State] = {}
    changed: dict[str, datetime] = {}
    position = 0
    while entries := reader.log(position, PAGE):
        for entry in entries:
            states[entry.id] = evolve(entry.id, states.get(entry.id), entry.event)
            changed[entry.id] = entry.recorded_at
        position = entries[-1].position
    ids, rows = list(states), []
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        texts = reader.texts([id for id in page if isinstance(states[id], MemoryState)])
        rows += [project(states[id], changed[id], texts.get(id, {}), states) for id in page]
    return states, rows


def _faults(state: State, row: Row, stored: Row | None, has_text: bool) -> list[str]:
    if stored is None:
        return [f"the {row.kind} has no row"]
    faults = [
        f"its {name} is stored as {found}, but the log gives {wanted}"
        for name, found, wanted in zip(Row._fields, stored, row, strict=True)
        if found != wanted
    ]
    if has_text == state.erased:
        faults.append("its text outlived its erasure" if has_text else "its text is missing")
    if row.kind is Kind.MEMORY and isinstance(state, MemoryState) and decide(state):
        faults.append("its recorded effects don't follow from its votes")
    return faults


def _lacks_a_vote(memory: MemoryState, policy: Policy) -> bool:
    for ruling in rule_on(memory, policy):
        votes, rule = ruling.judged.votes, ruling.settlement.rule
        if rule is Rule.SECOND_OPINION and ruling.judged.second_opinion is None:
            return True
        unasked = policy.needs_stage_two(votes) and not ruling.judged.policy.needs_stage_two(votes)
        if ruling.effect and unasked and votes.replaces is None:
            return True
    return False


def _now_bears(pair: e.Asked, policy: Policy) -> bool:
    """Whether a pair that was left as unrelated would have been looked into."""
    harmless = (Disposition.UNRELATED, Disposition.CONFIRMED)
    idle = (*harmless, Disposition.DIRECTIVE, Disposition.HYPOTHETICAL)
    return pair.votes is not None and dispose(pair.votes, policy) not in idle


def _difference(real: Ledger, other: Ledger, id: str, unknown: bool) -> Difference | None:
    state = real.find(id)
    now = view(real, state) if isinstance(state, MemoryState) else None
    then = view(other, other.memory(id))
    unknown = unknown and (standing(other.memory(id)).live or then.status != (now and now.status))
    if then.erased or (
        now and not unknown and (now.status, now.stance) == (then.status, then.stance)
    ):
        return None
    return Difference(
        memory_id=id,
        text=then.text,
        status=now.status if now else None,
        stance=now.stance if now else None,
        would_be=None if unknown else then.status,
        would_read=None if unknown else then.stance,
    )

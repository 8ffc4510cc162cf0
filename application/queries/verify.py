"""Compares the projections, texts and effects with what the log implies. No model is called."""

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Key, Kind, Query, Row, Rows, Snapshots
from stilltrue.application.projection import PAGE, Replay
from stilltrue.domain.aggregates import MemoryState, NoteState, State
from stilltrue.domain.rules.effects import changes


def verify(context: Context) -> list[str]:
    """Every difference. Empty when all is well."""
    with context.storage.read(context.namespace) as stored:
        replay = Replay(stored)
        rows = replay.rows(stored)
        held_rows = {row.id: row for row in stored.rows(Query())}
        problems = [f"{id}: it can't be found by search" for id in stored.unfindable()]
        problems += _wrong_keys(stored, replay)
        problems += _wrong_counts(stored, rows)
        problems += _wrong_snapshots(stored, replay)
        for start in range(0, len(rows), PAGE):
            page = rows[start : start + PAGE]
            texts = stored.texts([row.id for row in page])
            for row in page:
                state, slots = replay.states[row.id], set(texts.get(row.id, ()))
                found = _faults(state, row, held_rows.pop(row.id, None), slots)
                problems += (f"{row.id}: {fault}" for fault in found)
    return problems + [f"{id}: it has a row but no events" for id in held_rows]


def _wrong_keys(stored: Rows, replay: Replay) -> list[str]:
    held = {(key, id) for sort in Key for key, ids in stored.keyed(sort).items() for id in ids}
    return [f"{id}: its keys aren't as the log gives" for _, id in held ^ replay.keys]


def _wrong_counts(stored: Rows, rows: list[Row]) -> list[str]:
    endless = [row for row in rows if row.kind is Kind.MEMORY and row.until is None]
    counts = len(endless), sum(not row.slotted for row in endless)
    if counts == (stored.count_endless(), stored.count_endless(unslotted=True)):
        return []
    return ["The count of memories isn't as the log gives"]


def _wrong_snapshots(stored: Snapshots, replay: Replay) -> list[str]:
    wanted, held = replay.snapshots(), stored.snapshots(None)
    wrong = (id for id in sorted({*wanted, *held}) if wanted.get(id) != held.get(id))
    return [f"{id}: its snapshot isn't as the log gives" for id in wrong]


def _faults(state: State, row: Row, stored: Row | None, slots: set[str]) -> list[str]:
    if stored is None:
        return [f"the {row.kind} has no row"]
    faults = [
        f"its {name} is stored as {found}, but the log gives {wanted}"
        for name, found, wanted in zip(Row._fields, stored, row, strict=True)
        if found != wanted
    ]
    if state.erased and slots:
        faults.append("its text outlived its erasure")
    if not (state.erased or "text" in slots or isinstance(state, NoteState)):
        faults.append("its text is missing")
    if isinstance(state, MemoryState) and changes(state):
        faults.append("its recorded effects don't follow from its votes")
    return faults

"""The log as its readers get it, with the names that are kept beside it."""

from attrs import evolve

from stilltrue.application.ports.storage import Entry
from stilltrue.application.unit_of_work import UnitOfWork, slot_of
from stilltrue.domain import events as e


def signed_log(work: UnitOfWork, after: int, limit: int) -> list[Entry]:
    """The entries that follow a position, each decision and retraction with who made it."""
    entries = work.stored.log(after, limit)
    ids = {entry.id for entry in entries if isinstance(entry.event, e.Decision | e.Retracted)}
    texts = work.stored.texts(ids) if ids else {}
    return [
        evolve(entry, by=texts[entry.id].get(slot_of("by", entry.version)))
        if entry.id in texts
        else entry
        for entry in entries
    ]

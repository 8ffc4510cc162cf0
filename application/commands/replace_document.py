"""Replacing a document, which ends the memories drawn from it that it no longer supports."""

from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_DOCUMENT, checked_name, checked_text
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import LIVE
from stilltrue.application.queries.view import view
from stilltrue.application.results import Memory
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.withdrawal import unsourced


def replace_document(context: Context, name: str, text: str) -> list[Memory]:
    """Expire the memories whose sentence the document no longer holds, or now qualifies."""
    name = checked_name("document name", name)
    if not isinstance(text, str) or text.strip():  # An empty document is allowed: it backs nothing.
        checked_text("document", text, MAX_DOCUMENT)
    document = context.language.document(text)
    with context.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.MEMORY, document=name, statuses=LIVE))
        if not rows and not work.stored.count(Query(kind=Kind.MEMORY, document=name), 1):
            raise InvalidInput(f"No memory was drawn from a document named {name!r}.")
        work.load(row.id for row in rows)
        drawn = {r.id: (work.text(r.id, "excerpt"), work.memory(r.id).own_stance) for r in rows}
    lost = [id for id, said in drawn.items() if not document.backs(*said)]
    with context.writing() as work:
        work.load(lost)
        removals = [(id, event) for id in lost for event in unsourced(work.memory(id), work.now)]
        for id, event in removals:
            work.record(id, event)
        work.answer = changed = [id for id, _ in removals]
        refold(work, changed)
        return [view(work, work.memory(id)) for id in changed]

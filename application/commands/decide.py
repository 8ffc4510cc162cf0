"""A person's decisions, and the replacing of a document."""

from datetime import timedelta

from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_DOCUMENT, MAX_MEMORY, checked_text
from stilltrue.application.pipeline.apply import reconsider
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import LIVE
from stilltrue.application.queries.view import standing_at, view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.admission import Rejection, qualify
from stilltrue.domain.rules.validity import Standing
from stilltrue.domain.text.prose import Prose
from stilltrue.domain.values import Moment, Tier


def reason_slot(version: int) -> str:
    """Where the reason for the decision at this version is kept."""
    return f"why:{version}"


def decide(
    context: Context, id: str, choice: type[e.Choice | e.DecisionUndone], by: str, why: str | None
) -> Memory:
    """Record a decision, and carry it through to successors and disputes."""
    checked_text("name of who decided", by)
    reason = checked_text("reason", why, MAX_MEMORY) if why else ""
    with context.writing() as ledger:
        memory = ledger.memory(ledger.resolve(id))
        if objection := _objection(choice, memory, standing_at(ledger, memory, None)):
            raise InvalidInput(f"The memory {memory.id[:8]} {objection}.")
        decision = choice(moment=_last_word(ledger, memory), by=by)
        ledger.record(memory.id, decision, **{reason_slot(memory.version + 1): reason})
        reopened = {memory.id: memory.at} if choice is e.DecisionUndone else {}
        reconsider(ledger, [memory.id], reopened)
        return view(ledger, ledger.memory(memory.id))


def replace_document(context: Context, name: str, text: str) -> list[Memory]:
    """Expire the memories whose sentence the document no longer holds."""
    checked_text("document name", name)
    if not isinstance(text, str) or text.strip():
        checked_text("document", text, MAX_DOCUMENT)
    prose, spans = Prose(text), context.split(text)

    def gone(sentence: str) -> bool:
        if not prose.holds(sentence):
            return True
        now = qualify(sentence, quote=sentence, document=text, spans=spans)
        return now.rejection is Rejection.STRIPPED_QUALIFIER

    with context.reading() as ledger:
        rows = ledger.reader.rows(Query(kind=Kind.MEMORY, document=name, statuses=LIVE))
        if not rows and not ledger.reader.count(Query(kind=Kind.MEMORY, document=name), 1):
            raise InvalidInput(f"No memory was drawn from a document named {name!r}.")
        ledger.load(row.id for row in rows)
        sentences = {row.id: ledger.text(row.id, "excerpt") for row in rows}
    lost = [id for id, sentence in sentences.items() if gone(sentence)]
    with context.writing() as ledger:
        changed = [id for id in lost if _unsource(ledger, ledger.memory(id))]
        reconsider(ledger, changed)
        return [view(ledger, ledger.memory(id)) for id in changed]


def _unsource(ledger: Ledger, memory: MemoryState) -> bool:
    now = standing_at(ledger, memory, None)
    if not now.live or any(isinstance(review, e.Unsourced) for review in now.reviews):
        return False
    removal = e.Unsourced if now.frozen else e.Expired
    ledger.record(memory.id, removal(moment=_last_word(ledger, memory)))
    return True


def _last_word(ledger: Ledger, memory: MemoryState) -> Moment:
    """Now, or just after the latest thing on record if some clock has dated that later."""
    known = (*memory.statements, *memory.judgments, *memory.decisions, *memory.removals)
    at = max([ledger.now, *(event.at + timedelta(microseconds=1) for event in known)])
    return Moment(at, Tier.DECISION.value, memory.version)


def _objection(choice: type[e.Decision], memory: MemoryState, now: Standing) -> str | None:
    if memory.erased:
        return "was erased"
    if choice is e.DecisionUndone:
        return None if memory.decisions else "has no decision to undo"
    if not memory.statements:
        return "was retracted; remember it again instead"
    if choice is e.Restored:
        return "is not retired" if now.live else None
    if choice is e.Unfrozen:
        return None if now.frozen else "is not frozen"
    if choice is not e.Forgotten and not now.live:
        return f"is {now.status}; restore it first"
    return None

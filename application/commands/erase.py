"""Erasure: destroys what records said and whom they named. Their events stay."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from stilltrue.application.context import Context
from stilltrue.application.pipeline.destroy import destroy, due_for_erasure, erase_alone
from stilltrue.application.ports.storage import Key, Kind, Query
from stilltrue.application.projection import fingerprint_of_turn
from stilltrue.application.queries.mentions import holding, leaning_on
from stilltrue.application.queries.namespaces import with_mirrors_of
from stilltrue.application.queries.view import fades_at
from stilltrue.application.results import Erasure
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import NoteState, ObservationState, TurnState
from stilltrue.domain.errors import NotFound
from stilltrue.domain.hosting import CITATION
from stilltrue.domain.values import only

BATCH = 5_000
OVERDUE = timedelta(hours=12)
"""How long past `keep_turns` the oldest turn must be before expired turns are erased.

Clearing the database's files is slow, so it is done for many turns at once.
"""


def erase(context: Context, ids: Sequence[str]) -> Erasure:
    """Erase these records and their copies, here or in a mirror. List what still quotes them."""
    family = with_mirrors_of(context)
    chosen = [_located(family, id) for id in ids]
    said, erased = list[str](), list[str]()
    for each in family:
        own = [id for home, id in chosen if home is each] + _copies_in(each, erased)
        if own:
            with each.reading() as work:
                own = [wording for id in own for wording in _wordings(work, id)]
                said += (work.text(id, slot) for id in own for slot in ("text", "excerpt"))
                leaning = leaning_on(work, said)
            with each.writing() as work:
                erased += destroy(work, own)
                for id, slot in leaning:
                    if work.texts(id):
                        work.record(id, e.ContextErased())
                        work.retag(id, {slot: ""})
    context.storage.scrub()
    return Erasure(erased=tuple(erased), still_in=tuple(holding(family, said)))


def erase_conversation(context: Context, conversation: str) -> Erasure:
    """Erase every turn that was heard under a key, and all that was kept of them."""
    key = Key.CONVERSATION.of(conversation)
    with context.reading() as work:
        ids = work.stored.keyed([key]).get(key)
    if not ids:
        raise NotFound("No conversation in this namespace has that key.")
    return erase(context, ids)


def erase_namespace(context: Context) -> Erasure:
    """Erase every record of the namespace, and of its mirrors' namespaces."""
    erased: list[str] = []
    for each in with_mirrors_of(context):
        with each.writing() as work:
            ids = [row.id for row in work.stored.rows(Query()) if row.kind is not Kind.NOTE]
            work.load(ids)
            for id in ids:
                erase_alone(work, id, gone=False)
            erased += ids
    context.storage.scrub()
    return Erasure(erased=tuple(erased))


def erase_due(context: Context) -> None:
    """Erase what a host has not listed for long enough, and the old turns that changed nothing.

    A memory that a person decided on is left for a sync, which looks in the host once more.
    """
    with context.reading() as work:
        absent = work.stored.rows(Query(kind=Kind.MEMORY, due_by=work.now))
        unlisted = [row.id for row in absent if not work.memory(row.id).decided_on]
        turns = _old_turns(work, context.keep_turns)
    if context.storage.read_only or not (unlisted or turns):
        return
    with context.writing() as work:
        due = due_for_erasure(work, map(work.memory, unlisted))
        work.load(turns)
        for turn in map(work.turn, turns):
            spans = [work.observation(id) for id in turn.observation_ids]
            if turn.erased or any(statement.pending for statement in spans):
                continue
            until = _needed_until(work, spans)
            if until and until <= work.now:
                due.append(turn.id)
            else:
                _retain(work, turn, until)
        destroy(work, due, gone=True, lapsed=True)
    if due:
        context.storage.scrub()


def _wordings(work: UnitOfWork, id: str) -> list[str]:
    """A record and, if it is a turn that was edited by its id, its other wordings."""
    turn = work.find(id)
    if not (isinstance(turn, TurnState) and turn.origin.message_id):
        return [id]
    key = Key.MESSAGE.of(turn.origin.message_id)
    ids = work.stored.keyed([key])[key]
    work.load(ids)
    place = turn.conversation, turn.order
    return [id, *(x.id for x in map(work.turn, ids) if (x.conversation, x.order) == place)]


def _located(family: Sequence[Context], id: str) -> tuple[Context, str]:
    """The namespace that has a record, and its whole id."""
    for context in family:
        with suppress(NotFound), context.reading() as work:
            whole_id = work.resolve(id)
            if not isinstance(work.find(whole_id), NoteState):
                return context, whole_id
    raise NotFound(f"No record in this namespace has the id {id!r:.60}.")


def _copies_in(mirror: Context, ids: Sequence[str]) -> list[str]:
    """The observations that a mirror holds as citations of these memories."""
    sources = {CITATION + id for id in ids}
    with mirror.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.OBSERVATION)) if sources else []
    return [row.id for row in rows if row.source in sources]


def _needed_until(work: UnitOfWork, statements: Iterable[ObservationState]) -> datetime | None:
    """When the last remark of a turn's statements expires, if that is later than now.

    It is `None` if they left a lasting memory, or did more than confirm one. So the words of
    a note are kept.
    """
    until = work.now
    for seen in statements:
        effects = (effect for id in seen.bore_on() for effect in work.history(id).effects)
        caused = (effect for effect in effects if effect.observation_id == seen.id)
        if not all(isinstance(effect, e.Confirmed) for effect in caused):
            return None
        if seen.origin.memory_id:
            ends = fades_at(work.history(seen.origin.memory_id))
            if ends is None:
                return None
            until = max(until, ends)
    return until


def _retain(work: UnitOfWork, turn: TurnState, until: datetime | None) -> None:
    """Keep a turn, but blank what it quotes or pastes: those words are not the user's."""
    work.record(turn.id, e.Retained(until=until))
    text = work.text(turn.id)
    own = only(text, turn.own)
    if turn.own and own.split() != text.split():
        whole = "" if turn.redacted else fingerprint_of_turn(work.texts(turn.id))
        work.rewrite(turn.id, {"text": own, "whole": whole or ""})


def _old_turns(work: UnitOfWork, keep: timedelta | None) -> list[str]:
    if keep is None:
        return []
    overdue = Query(kind=Kind.TURN, due_by=work.now - keep - OVERDUE)
    if not work.stored.count(overdue, 1):
        return []
    due = Query(kind=Kind.TURN, due_by=work.now - keep)
    return [row.id for row in work.stored.rows(due, BATCH)]

"""Has the reader read a new turn, and stores its statements as observations and memories."""

import re
from collections.abc import Sequence
from datetime import timedelta, timezone
from functools import partial
from typing import Any, NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.metadata import decoded
from stilltrue.application.pipeline import index
from stilltrue.application.pipeline.apply import Check, apply, queue_missed
from stilltrue.application.pipeline.check import log_since, weightiest_of_each
from stilltrue.application.pipeline.other_names import widened
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.record import (
    Admitted,
    InTurn,
    Place,
    filed_stance,
    repeated_memory,
    store_memories,
    store_observation,
)
from stilltrue.application.pipeline.reply import Reply, store_reply
from stilltrue.application.pipeline.reply_to_doubt import read_reply_to_doubt
from stilltrue.application.pipeline.reply_to_forget import read_reply_to_forget
from stilltrue.application.pipeline.shortlist import Shortlist, count_live
from stilltrue.application.ports.language import Asks, Passage
from stilltrue.application.ports.reader import (
    Budget,
    Finding,
    Reading,
    Request,
    Statement,
    StatementKind,
)
from stilltrue.application.ports.storage import Kind, Probe, Query, Texts
from stilltrue.application.queries.aliases import sure_names
from stilltrue.application.queries.withdrawn import withdrawn_spans
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import BORROWED, RENDERED_LINE, in_context
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, TurnState
from stilltrue.domain.errors import ModelError
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.sayings import latest
from stilltrue.domain.values import INSTRUCTION, REMARK, Span, blanked

MOST_RENDERED_LINES = 5_000
"""How many of a turn's lines are looked up, to see whether `render` made them."""

_LETTER = re.compile(r"\w")
_STRETCH_OF_WORDS = re.compile(r"\S+(?:\s\S+)*")


class _Stored(NamedTuple):
    """The observation that a statement is stored as, and the memories that this has queued."""

    observation_id: str
    queued: list[str]


def read_turn(context: Context, id: str, budget: Budget) -> list[str]:
    """Read one pending turn. Return the records that then wait for their checks, in order."""
    with context.reading() as work:
        turn, texts, position = work.turn(id), work.texts(id), work.stored.position()
    if not turn.pending:
        return turn.observation_ids
    request, shortlist = _request(context, turn, texts, budget)
    reply = _read(context, turn, request)
    reading = reply.reading
    if reading.left and not reading.statements:
        return []  # The reader had no budget to begin, so the turn stays pending.
    with context.writing() as work:
        if not work.turn(id).pending:
            return []
        if (work.text(id), work.text(id, "context")) != (texts["text"], texts.get("context", "")):
            return [id]  # Some of what was read has been erased since, so it is read again.
        if any(work.memory(each).erased for each in reply.asked):
            return [id]
        parts, queued = _store_statements(context, work, work.turn(id), request, reply)
        queued += store_reply(context, work, id, reply)
        if shortlist.reach:
            queued += _store_findings(context, work, parts, reading, shortlist, position)
    return [*(part.observation_id for part in parts), *queued]


def _read(context: Context, turn: TurnState, request: Request) -> Reply:
    """The turn's reading, and what it answers if the assistant had asked about a memory."""
    follows_a_question = request.reply.endswith("?") and request.text.strip()
    asks = context.language.asks(request.reply) if follows_a_question else Asks.OFFER
    if asks is Asks.OFFER:
        return Reply(read(context, request))
    if asks is Asks.FORGET:
        return read_reply_to_forget(context, turn, request)
    return read_reply_to_doubt(context, turn, request, asks)


def _request(
    context: Context, turn: TurnState, texts: Texts, budget: Budget
) -> tuple[Request, Shortlist]:
    heard, before, organisation = turn.origin, texts.get("context", ""), texts.get("organisation")
    own = context.language.own_words(texts["text"], texts.get("speaker"))
    text = blanked(own.text, _rendered_lines(context, own.text))
    reply = texts.get("reply", "") if heard.quotes_previous else before
    with context.reading() as work:
        previous = work.turn(heard.previous) if heard.previous else None
        earlier = ""
        if previous:
            whole = work.text(previous.id)
            earlier = blanked(whole, withdrawn_spans(work, previous))
            # The last words of that turn are no context if they are withdrawn, pasted or pretended.
            may_lend = before not in whole or before in blanked(earlier, previous.disowned)
            if heard.quotes_previous and not may_lend:
                before = ""
        aliases = sure_names(work, f"{before}\n{text}", latest(heard))

    def search() -> tuple[Sequence[Passage], Sequence[Probe]]:
        index.index_memories(context)
        passages = context.language.passages(text)
        spelled = partial(in_context, context=before, organisation=organisation)
        parts = index.passage_wording(passages, text, spelled)
        return passages, index.probes(context, widened(parts, aliases))

    # The turn's candidates are those that one observation would have at its place in time.
    at_its_time = e.Observed(moment=heard.moment, whole_day=heard.whole_day)
    shortlist = Shortlist(context, ObservationState(turn.id, at_its_time), search)
    request = Request(
        text=text,
        turn=text,
        before=before,
        earlier=earlier.strip(),
        reply=reply,
        at=heard.at.astimezone(_zone(heard)),
        source=texts.get("source", ""),
        speaker=own.speaker,
        organisation=organisation,
        trusted=heard.trusted,
        aliases=aliases,
        wants_statements=True,
        candidates=shortlist,
        budget=budget,
        policy=context.policy,
    )
    return request, shortlist


def _rendered_lines(context: Context, text: str) -> list[Span]:
    """The spans of a turn that `render` made: recalled memories that an app put in the message.

    They are not the user's words, and must not be heard as new.

    A plain line has no sign of that, so it counts only if a memory, live or not, says just that.
    """
    lines = {x.span(): x[1].splitlines()[0].strip() for x in RENDERED_LINE.finditer(text)}
    wanted = list(dict.fromkeys(lines.values()))[:MOST_RENDERED_LINES]
    if not (wanted and index.searchable(context)):
        return []
    probes = index.probes(context, [[line] for line in wanted])
    memories = Query(kind=Kind.MEMORY, readable=True)
    with context.reading() as work:
        ids = {hit.id for probe in probes for hit in work.stored.search(probe, memories, 5)}
        found = (each.get("text", "") for each in work.stored.texts(ids).values())
        first_lines = {each.strip().partition("\n")[0].strip() for each in found}
    return [span for span, line in lines.items() if line in first_lines]


def _store_statements(
    context: Context, work: UnitOfWork, turn: TurnState, request: Request, reply: Reply
) -> tuple[list[e.Part], list[str]]:
    """Return where each statement is stored, and the memories that this queues."""
    parts, wishes, queued = list[e.Part](), list[Span](), list[str]()
    reading = reply.reading
    for statement in reading.statements:
        number = len(parts) + len(wishes)
        only_evidence = reply.only_evidence and statement.span == reply.answer
        kind = None if only_evidence else _kind_of_memory(turn, statement)
        if statement.kind is StatementKind.FORGET:
            if turn.vouched:
                wishes.append(statement.span)
        elif stored := _store(context, work, turn, request, statement, number, kind):
            parts.append(e.Part(statement.span, stored.observation_id))
            queued += stored.queued
    own = _STRETCH_OF_WORDS.finditer(blanked(request.text, reading.disowned) if parts else "")
    # Unread words would keep the turn from expiring, even a remark that the store doesn't want.
    left_out = {each.span for each in reading.statements} - {part.span for part in parts}
    sorting = e.Sorted(
        parts=tuple(parts),
        forget=tuple(wishes),
        unread=tuple(span for span in reading.unread if span not in left_out),
        own=tuple(each.span() for each in own),
        disowned=reading.disowned,
        unsure=tuple(x.span for x in reading.statements if x.span in wishes and not x.asserted),
        to_obey=bool(wishes) and turn.origin.trusted,
        asked_about=tuple(reply.asked),
    )
    work.record(turn.id, sorting)
    # Each statement has kept what it needs of the words before the turn.
    if borrowed := [slot for slot in BORROWED if work.text(turn.id, slot)]:
        work.rewrite(turn.id, dict.fromkeys(borrowed, ""))
    return parts, queued


def _store(
    context: Context,
    work: UnitOfWork,
    turn: TurnState,
    request: Request,
    statement: Statement,
    number: int,
    kind: str | None,
) -> _Stored | None:
    """Store the turn's `number`th statement: as a memory of this `kind`, as evidence, or both."""
    heard, text = turn.origin, request.text[slice(*statement.span)]
    moment = heard.moment._replace(rank=heard.moment.rank + number)
    place = Place(moment, heard.whole_day, _zone(heard))
    continued = _LETTER.search(request.text, statement.span[1]) is not None
    in_turn = InTurn(turn.id, continued, statement.asserted)
    shared: dict[str, Any] = {
        "source": request.source,
        "speaker": request.speaker,
        "organisation": request.organisation,
        "metadata": decoded(work.texts(turn.id).get("metadata")),
        "authority": heard.authority,
    }
    if kind:
        lives = heard.remark_seconds if kind == REMARK else None
        ttl = timedelta(seconds=lives) if lives else None
        memory = Admitted(
            NewMemory(text, kind=kind, ttl=ttl, **shared),
            statement.stance,
            request.text[slice(*statement.excerpt)] if statement.excerpt else "",
            place=place,
            in_turn=in_turn,
            context=statement.context,
            question=_question_beside(work, turn, request, statement),
            vouched=turn.vouched,
        )
        if _may_store(turn, statement, repeated_memory(context, work, memory)):
            (stored,), queued = store_memories(context, work, [memory], check=True)
            assert stored.observation_id is not None
            return _Stored(stored.observation_id, queued)
    if not statement.asserted:
        return None
    id = store_observation(
        context,
        work,
        NewObservation(text, trusted=heard.trusted, **shared),
        place,
        in_turn=in_turn,
        stance=filed_stance(context, text, statement.stance, in_turn),
        follows=statement.context,
        vouched=turn.vouched,
    )
    return _Stored(id, [])


def _may_store(turn: TurnState, statement: Statement, repeated: MemoryState | None) -> bool:
    """Whether a statement may be stored as a memory, if it is an exact repeat of one.

    To say a memory again brings it back, which only the user's own assertion may do. But a lasting
    fact must not expire with a remark that had the same words, and that nothing has retired.
    """
    if repeated is None or (turn.vouched and statement.asserted):
        return True
    lasting = statement.asserted and statement.kind is not StatementKind.REMARK
    return lasting and repeated.minor and standing(repeated).live


def _question_beside(
    work: UnitOfWork, turn: TurnState, request: Request, statement: Statement
) -> str:
    """The question to store with a statement, unless its speaker asked it in an earlier turn.

    Such a question has had its answer, and the new turn may be about anything.
    """
    if statement.question in request.text or work.text(turn.id, "question"):
        return statement.question
    previous = turn.origin.previous
    asked_by_another = previous and work.text(previous, "speaker") != work.text(turn.id, "speaker")
    return statement.question if asked_by_another else ""


def _kind_of_memory(turn: TurnState, statement: Statement) -> str | None:
    """What a statement is kept as, if it is kept as a memory at all."""
    if not turn.origin.trusted:
        return None
    if statement.kind is StatementKind.REMARK:
        return None if turn.origin.remark_seconds == 0 else REMARK
    return INSTRUCTION if statement.kind is StatementKind.INSTRUCTION and turn.vouched else "fact"


def _store_findings(
    context: Context,
    work: UnitOfWork,
    parts: Sequence[e.Part],
    reading: Reading,
    shortlist: Shortlist,
    position: int,
) -> list[str]:
    """Store the findings of a reader that read a whole turn, each as its own statement's check.

    Only the findings that bear are stored, since there may be very many candidates. Return the
    memories that this queues.
    """
    findings: dict[e.Part, list[Finding]] = {part: [] for part in parts}
    for finding in reading.findings:
        if finding.bears and not _in_a_question(finding, reading):
            part = _part_of(context, finding, parts)
            findings[part].append(_within(finding, part.span))
    offered, queued = {each.memory_id for each in shortlist.offered}, list[str]()
    # A memory that came, or came back, during the reading could not know of the statements.
    written = dict.fromkeys(entry.id for entry in log_since(work.stored, position))
    new = [id for id in written if id not in offered and work.find_memory(id)]
    for part, own in findings.items():
        id = part.observation_id
        note = e.Checked(complete=False, left=reading.left)
        if not reading.left:
            unmet = count_live(work, work.observation(id)) - len(offered)
            note = e.Checked(screened_out=max(unmet, 0), reach=shortlist.reach)
        queued += apply(context, work, id, Check(work.text(id), weightiest_of_each(own), note))
        queued += queue_missed(work, id, new)
    return queued


def _in_a_question(finding: Finding, reading: Reading) -> bool:
    """Whether a finding rests on words that the speaker didn't assert."""
    start, end = finding.span or (-1, -1)
    unasserted = (each.span for each in reading.statements if not each.asserted)
    return any(first <= start and end <= last for first, last in unasserted)


def _part_of(context: Context, finding: Finding, parts: Sequence[e.Part]) -> e.Part:
    for part in parts:
        if finding.span and part.span[0] <= finding.span[0] and finding.span[1] <= part.span[1]:
            return part
    raise ModelError(f"The reader {context.reader.name} failed: a finding is in no statement.")


def _within(finding: Finding, statement: Span) -> Finding:
    """The finding, with its offsets into the turn changed to offsets into its statement."""
    start, end = statement

    def moved(span: Span | None) -> Span | None:
        return span and (max(span[0], start) - start, min(span[1], end) - start)

    return evolve(finding, span=moved(finding.span), context=moved(finding.context))


def _zone(heard: e.Heard) -> timezone:
    return timezone(timedelta(seconds=heard.offset))

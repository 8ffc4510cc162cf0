"""Gives the reader its request, with no transaction open, and checks what comes back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY
from stilltrue.application.pipeline.index import own_words
from stilltrue.application.ports.reader import (
    Budget,
    Candidates,
    Finding,
    Reading,
    Request,
    Statement,
)
from stilltrue.application.queries.aliases import sure_names
from stilltrue.application.queries.withdrawn import context_to_read, withdrawn_spans
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.errors import Error, ModelError, StorageError
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.sayings import latest
from stilltrue.domain.values import Span, blanked, only


def request_for(
    context: Context,
    work: UnitOfWork,
    observation: ObservationState,
    candidates: Candidates,
    budget: Budget,
) -> Request:
    """The request to read a stored observation. A statement comes with its whole turn."""
    origin, texts = observation.origin, work.texts(observation.id)
    text = own_words(context, observation, texts)
    turn, start, before = text, 0, context_to_read(work, observation.id, observation.id)
    if origin.turn_id:
        turn, start = _in_its_turn(work, work.turn(origin.turn_id), observation.id, text)
    return Request(
        text=text,
        turn=turn,
        start=start,
        before=before,
        at=origin.at,
        source=texts.get("source", ""),
        speaker=texts.get("speaker"),
        organisation=texts.get("organisation"),
        trusted=origin.trusted,
        stance=origin.stance,
        dates=origin.dates,
        aliases=sure_names(work, f"{before}\n{text}", latest(origin)),
        candidates=candidates,
        budget=budget,
        policy=context.policy,
        kept_votes=observation.kept_votes,
    )


def read(context: Context, request: Request) -> Reading:
    """The reader's reading. Any failure, or a reading that can't be used, is a `ModelError`."""
    if not request.text.strip():
        return Reading()
    with failures_reported(context):
        return usable(context.reader.read(request), request)


@contextmanager
def failures_reported(context: Context) -> Iterator[None]:
    """Turn a reader's exception into a `ModelError`, which leaves its record pending.

    A `StorageError` passes as it is.
    """
    try:
        yield
    except (ModelError, StorageError):
        raise
    except Exception as error:
        cause = error if isinstance(error, Error | _Unusable) else repr(error)
        raise ModelError(f"The reader {context.reader.name} failed: {cause}") from error


def usable(reading: Reading, request: Request) -> Reading:
    """Return the reading, or raise if it speaks of words or memories that it wasn't given."""
    _require(isinstance(reading, Reading), "it gave no Reading")
    _require(isinstance(reading.left, int) and reading.left >= 0, "`left` is not a count")
    _require(all(_lies_in(x, request.text) for x in reading.unread), "`unread` is not in the text")
    _require(
        all(_lies_in(x, request.text) for x in reading.disowned), "`disowned` is not in the text"
    )
    _check_statements(reading.statements, request)
    offered = {candidate.key for candidate in request.candidates.offered}
    for finding in reading.findings:
        _require(finding.candidate.key in offered, "a finding is on a memory that wasn't offered")
        _check_finding(finding, request)
    return reading


class _Unusable(Exception):
    """What is wrong with a reading."""


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise _Unusable(f"{fault}.")


def _check_statements(statements: Sequence[Statement], request: Request) -> None:
    text, last_end = request.text, 0
    for statement in statements:
        span = statement.span
        _require(_lies_in(span, text) and span[0] >= last_end, "a statement is out of its place")
        _require(bool(text[slice(*span)].strip()), "a statement is blank")
        _require(span[1] - span[0] <= MAX_MEMORY, "a statement is too long for a memory")
        _require(_lies_in(statement.excerpt or span, text), "an excerpt is not in the text")
        for borrowed in (statement.context, statement.question):
            _require(borrowed in request.before or borrowed in text, "a context is not verbatim")
        last_end = span[1]


def _check_finding(finding: Finding, request: Request) -> None:
    dissent = finding.dissent.opinion if finding.dissent else None
    for opinion in [finding.opinion, *filter(None, [finding.second_opinion, dissent])]:
        _require(isinstance(opinion, Opinion), "a finding has something else for an Opinion")
        _require(opinion.under(request.policy) == opinion, "an opinion doesn't follow its votes")
    spans = filter(None, [finding.span, finding.context])
    _require(all(_lies_in(span, request.text) for span in spans), "a finding is not in the text")
    clauses = [*finding.stale, *(span for each in finding.survivors for span in each if span)]
    memory, due = finding.candidate.text, finding.due
    _require(all(_lies_in(span, memory) for span in clauses), "a clause is not in its memory")
    _require(due is None or (isinstance(due, datetime) and bool(due.tzinfo)), "`due` has no zone")


def _lies_in(span: Span, text: str) -> bool:
    start, end = span
    return isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)


def _in_its_turn(work: UnitOfWork, turn: TurnState, id: str, statement: str) -> tuple[str, int]:
    """The speaker's own words of a turn, as far as they are left, and where a statement starts."""
    if not (text := work.text(turn.id)):
        return statement, 0
    start, end = next(part.span for part in turn.parts if part.observation_id == id)
    own = blanked(only(text, turn.own), withdrawn_spans(work, turn))
    return own[:start] + statement + own[end:], start

"""What a turn came to as a reply to the assistant's question, and the storing of that."""

from collections.abc import Mapping, Sequence

from attrs import Factory, evolve, frozen

from stilltrue.application.context import Context
from stilltrue.application.pipeline import forget
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.ports.reader import Finding, Reading, Statement, StatementKind
from stilltrue.application.queries.named import Match
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.values import Span, overlap


@frozen
class Reply:
    """A turn's reading, and what the turn says of the memories that its question was about."""

    reading: Reading
    asked: Mapping[str, bool] = Factory(dict)
    """Each memory that the question was about, and whether this turn could end its doubt."""
    answer: Span | None = None
    """The statement that holds the answer, which the `findings` are about."""
    findings: Sequence[Finding] = ()
    only_evidence: bool = False
    """The answer tells nothing that is worth a memory of its own."""
    final: bool = False
    """The answer can bear on no other memory, so it needs no check."""
    to_forget: Sequence[str] = ()
    """The memories that it agrees to have forgotten. The reading opens with an order for each."""


def with_opening(reading: Reading, span: Span, *statements: Statement) -> Reading:
    """The reading, with these statements in place of those that start before `span` ends."""
    later = [each for each in reading.statements if each.span[0] >= span[1]]
    spans = [x.span for x in (*statements, *later) if x.kind is not StatementKind.FORGET]
    findings = [
        each
        for each in reading.findings
        if not each.span or any(a <= each.span[0] and each.span[1] <= b for a, b in spans)
    ]
    return evolve(reading, statements=[*statements, *later], findings=findings)


def is_disowned(reading: Reading, span: Span) -> bool:
    """Whether the reader found any of these words to be pasted, pretended or taken back."""
    return any(overlap(disowned, span) for disowned in reading.disowned)


def store_reply(context: Context, work: UnitOfWork, turn_id: str, reply: Reply) -> list[str]:
    """Record the question and what its answer does, once the turn's statements are stored.

    Return the memories that this queues.
    """
    turn = work.turn(turn_id)
    first = turn.origin.moment
    end = first._replace(rank=first.rank + len(turn.parts) + len(turn.forget))
    for id, could_settle in reply.asked.items():
        work.record(id, e.Asked(moment=end, turn_id=turn_id, could_settle=could_settle))
    for id in reply.to_forget:
        meant = Match(id, 0.0, likely=True, sure=True, has_all_terms=True)
        forget.decide(context, work, work.turn(turn_id), [meant], sure=True)
    said_as = next((part.observation_id for part in turn.parts if part.span == reply.answer), None)
    if said_as is None:
        return []
    check = Check(work.text(said_as), reply.findings, e.Checked(complete=reply.final))
    return apply(context, work, said_as, check)

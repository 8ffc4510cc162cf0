"""Findings that a client brings itself, as a check of a repository does. No model is called."""

from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.pipeline.shortlist import owed
from stilltrue.application.ports.reader import Finding
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.settlement import Voice


def testify(
    context: Context, evidence: NewObservation, memory_id: str, disposition: Disposition
) -> str:
    """Store the word of a witness that knows how its evidence bears on one memory. Return its id.

    The witness is the evidence's source. It needs no second opinion, but its finding is settled
    like any other, so it retires nothing frozen. To retract the observation takes it back.
    """
    with context.writing() as work:
        memory_id = work.memory(work.resolve(memory_id)).id
        id = store_observation(context, work, evidence)
        findings = [
            Finding(
                candidate=candidate,
                opinion=Opinion(disposition),
                found_by=evidence.source,
                certain=True,
                voice=Voice.ENTITLED,
            )
            for candidate in owed(work, work.observation(id), [memory_id])
        ]
        apply(context, work, id, Check(evidence.text, findings, e.Checked()))
    return id


def waive_checks(context: Context, source: str) -> None:
    """Mark every pending memory as checked, if all the evidence here came from this `source`.

    Such a source brings its own findings through `testify`, so a reader has nothing to add.
    """
    with context.writing() as work:
        waiting = work.stored.rows(Query(kind=Kind.MEMORY, pending=True))
        if waiting and not _has_other_evidence(work, source):
            for row in waiting:
                work.record(row.id, e.CaughtUp(through=work.memory(row.id).version))


def _has_other_evidence(work: UnitOfWork, source: str) -> bool:
    """Whether any usable observation is from another source, apart from memories' own words."""
    ids = [row.id for row in work.stored.rows(Query(kind=Kind.OBSERVATION))]
    work.load(ids)
    return any(
        each.usable and each.origin.memory_id is None and work.text(each.id, "source") != source
        for each in map(work.observation, ids)
    )

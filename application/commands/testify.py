"""Findings that a client brings itself, as a check of a repository does. No model is called."""

from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.pipeline.shortlist import owed
from stilltrue.application.ports.reader import Finding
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

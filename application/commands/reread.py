"""Has a reader go through the review queue, and read the evidence behind each doubt again.

Its finding takes the place of the one that caused the review, and the same table settles it. So it
retires nothing that is frozen or outranks the evidence, and it backs no memory as a person does.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from attrs import evolve

from stilltrue.application.backlog import FAILURES, Checks
from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import as_judged
from stilltrue.application.pipeline.check import all_findings, require_candidates_taken
from stilltrue.application.pipeline.read import read, request_for
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.pipeline.shortlist import Only, owed
from stilltrue.application.ports.reader import Finding, Reader, Request
from stilltrue.application.queries.queue import review
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.queries.view import quotable, standing_at
from stilltrue.application.results import Memory, Rereading, RereadOutcome
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.errors import ModelError, UnusableReply
from stilltrue.domain.rules import doubts
from stilltrue.domain.rules.decisions import moment_of
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.effects import Settled
from stilltrue.domain.rules.settlement import Action, Rule

_CHANGED = "it changed while it was being read"


def reread(
    context: Context, reader: Reader, *, dry_run: bool, limit: int | None, after: str | None
) -> list[Rereading]:
    """Go through a page of the queue. Return what came of each doubt, those left alone too."""
    going_through = _Pass(evolve(context, reader=reader), dry_run)
    found = [x for memory in review([context], after, limit) for x in going_through.of(memory)]
    # A successor has yet to meet later evidence. If that fails, it is served as unchecked.
    Checks(context).check(going_through.queued)
    return found


class _Pass:
    """One reader's pass through the queue."""

    def __init__(self, context: Context, dry_run: bool) -> None:
        self._context, self._dry_run = context, dry_run
        self._failures: list[ModelError] = []
        self.queued: list[str] = []

    def of(self, memory: Memory) -> Iterator[Rereading]:
        """Read each observation that holds a memory in review, until one retires it."""
        with self._context.reading() as work:
            causes = _causes(work, memory.id)
            seen = {id: quotable(work, judged[0], reveal=False) for id, judged in causes.items()}
        result = partial(
            Rereading, memory_id=memory.id, text=memory.text, reader=self._context.reader.name
        )
        for id, judged in causes.items():
            outcome, reason = self._outcome(memory.id, id, judged)
            yield result(outcome=outcome, reason=reason, evidence=seen[id])
            if outcome is RereadOutcome.RETIRED:
                return
        left = [
            x.reason
            for x in memory.concerns
            if not (x.evidence and x.evidence.observation_id in causes)
        ]
        for reason in dict.fromkeys([*left, *["it is in a dispute"] * bool(memory.rivals)]):
            yield result(outcome=RereadOutcome.LEFT, reason=reason)

    def _outcome(
        self, id: str, observation_id: str, causes: Sequence[e.Judged]
    ) -> tuple[RereadOutcome, str]:
        context = self._context
        if len(self._failures) == FAILURES:
            return RereadOutcome.FAILED, str(self._failures[-1])
        try:
            request, findings = _read_again(context, id, observation_id, causes)
        except ModelError as failure:
            if not isinstance(failure, UnusableReply):
                self._failures.append(failure)
            return RereadOutcome.FAILED, str(failure)
        self._failures.clear()

        def record(work: UnitOfWork) -> tuple[RereadOutcome, str, list[str]]:
            if not findings or _causes(work, id).get(observation_id) != causes:
                return RereadOutcome.LEFT, _CHANGED, []
            queued = _replace(context, work, causes, request.text, findings)
            keys = {each.key for each in causes}
            settled = [x for x in work.settled(id, observation_id) if x.judged.key in keys]
            return *_settles(settled), queued

        with context.reading() as work:  # A trial, whose changes are thrown away.
            outcome, reason, _ = record(work)
            version = work.afresh().memory(id).version
        if outcome in (RereadOutcome.RETIRED, RereadOutcome.CLEARED) and not self._dry_run:
            with context.writing() as work:
                if work.memory(id).version != version:
                    return RereadOutcome.LEFT, _CHANGED
                outcome, reason, queued = record(work)
            self.queued += queued
        return outcome, reason


def _causes(work: UnitOfWork, id: str) -> dict[str, list[e.Judged]]:
    """The findings that a reader could settle, by their observation, if that can still be read."""
    memory, found = work.history(id), dict[str, list[e.Judged]]()
    for judged in doubts.open_to_a_reader(memory, standing_at(work, memory, None)):
        observation = work.observation(judged.observation_id)
        whole = observation.usable and not observation.redacted
        if whole and quotable(work, judged, reveal=False).text:
            found.setdefault(observation.id, []).append(judged)
    return found


class _Unlimited:
    """The budget of a pass, which the caller limits by the number of memories instead."""

    def spend(self, pairs: int) -> int:
        return pairs

    def renew(self) -> None:
        return None


def _read_again(
    context: Context, id: str, observation_id: str, causes: Sequence[e.Judged]
) -> tuple[Request, list[Finding]]:
    """Give the reader an observation and one memory, as if it had never been read."""
    with context.reading() as work:
        unread = evolve(work.observation(observation_id), compared=(), kept_votes=())
        request = request_for(context, work, unread, Only(), _Unlimited())
        topics = [x for x in owed(work, unread, [id]) if x.topic in {y.topic for y in causes}]
    if len(topics) != len(causes) or not request.text.strip():
        return request, []
    passages = tuple(context.language.passages(request.text))
    request = evolve(request, candidates=Only([evolve(x, passages=passages) for x in topics]))
    reading = read(context, request)
    require_candidates_taken(context, request, bool(request.candidates.offered))
    if reading.left or reading.unread:
        raise ModelError(f"The reader {context.reader.name} didn't read all of the evidence.")
    return request, all_findings(reading, request)


def _replace(
    context: Context,
    work: UnitOfWork,
    causes: Sequence[e.Judged],
    text: str,
    findings: Sequence[Finding],
) -> list[str]:
    """Record the new findings in place of these, as one decision. Return what that queues."""
    id, observation = findings[0].candidate.memory_id, work.observation(causes[0].observation_id)
    decision = e.Reread(moment=moment_of(work.now, [work.history(id)]), replaced=tuple(causes))
    work.record(id, decision, by=context.reader.name)
    for finding in findings:
        judged = as_judged(context, work, observation, text, finding)
        work.record(id, evolve(judged, reread=True, unseen_by=causes[0].unseen_by))
    return refold(work, [id])


def _settles(settled: Sequence[Settled]) -> tuple[RereadOutcome, str]:
    """What the new findings come to, and why. One that leaves any doubt is not worth storing."""
    retiring = [each for each in settled if each.settlement.action.retires]
    open_still = [
        each
        for each in settled
        if each.judged.disposition.against
        or each.judged.disposition is Disposition.POSSIBLE
        or each.settlement.action is Action.REVIEW
    ]
    if not open_still:
        return RereadOutcome.CLEARED, REASONS[settled[0].settlement.rule]
    if retiring and not any(each.judged.due for each in retiring):
        return RereadOutcome.RETIRED, REASONS[retiring[0].settlement.rule]
    rule = open_still[0].settlement.rule
    reasons = {Rule.POSSIBLE: "it only hints at a change", Rule.DECISIVE: "it is not due yet"}
    return RereadOutcome.UNSURE, reasons.get(rule, REASONS[rule])

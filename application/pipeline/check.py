"""The check of one observation: its reading against its shortlist, and the storing of that."""

from collections.abc import Callable, Iterator, Sequence

from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import Check, apply, queue_missed
from stilltrue.application.pipeline.index import index, index_memories
from stilltrue.application.pipeline.other_names import probes_by_any_name
from stilltrue.application.pipeline.read import read, request_for
from stilltrue.application.pipeline.shortlist import PAGE, Shortlist, count_live, own_place
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import Budget, Finding, Reading, Request
from stilltrue.application.ports.storage import Entry, Kind, Log, Probe
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.errors import ModelError
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.sayings import latest


def check_observation(context: Context, id: str, budget: Budget) -> list[str]:
    """Check an observation, as far as the budget allows. Return the memories that it queues."""
    with context.reading() as work:
        position = work.stored.position()
    index_memories(context)
    index(context, Kind.OBSERVATION, ids=[id])
    with context.reading() as work:
        examination = Examination(
            context, work, id, budget, lambda: probes_by_any_name(context, id)
        )
    check = examination.check(read(context, examination.request))
    with context.writing() as work:
        queued = apply(context, work, id, check)
        if check.note.complete:
            # A memory that was queued during the reading may skip this observation as pending,
            # and was too late for its shortlist.
            queued += queue_missed(work, id, _queued_since(work, position, id))
    return queued


class Examination:
    """The request to read an observation against its shortlist, and what a reading of it means."""

    def __init__(
        self,
        context: Context,
        work: UnitOfWork,
        id: str,
        budget: Budget,
        probes: Callable[[], Sequence[Probe]],
    ) -> None:
        def search() -> tuple[Sequence[Passage], Sequence[Probe]]:
            passages, found = context.language.passages(self.request.text), probes()
            # An erasure may have changed the text in between, and with it the number of passages.
            return passages[: len(found)], found

        self._context, self.observation = context, work.observation(id)
        self._shortlist = Shortlist(context, self.observation, search)
        self._live = count_live(work, self.observation)
        self.request: Request = request_for(
            context, work, self.observation, self._shortlist, budget
        )

    def check(self, reading: Reading) -> Check:
        """The reading's findings, with the `Checked` event that says how far the check got."""
        observation, request = self.observation, self.request
        findings = all_findings(reading, request)
        if reading.left:
            note = e.Checked(complete=False, kept_votes=reading.kept_votes, left=reading.left)
            return Check(request.text, findings, note)
        require_candidates_taken(self._context, request, bool(self._shortlist.reach))
        met = {pair.memory_id for pair in observation.compared}
        met |= {finding.candidate.memory_id for finding in findings}
        unmet = self._live - own_place(observation) - len(met - {observation.origin.memory_id})
        note = e.Checked(
            screened_out=0 if observation.origin.exhaustive else max(unmet, 0),
            reach=self._shortlist.reach,
            unread=reading.unread,
        )
        return Check(request.text, findings, note)


def require_candidates_taken(context: Context, request: Request, taken: bool) -> None:
    """Raise unless the reader took some candidates from its request, as with `closest()`.

    A reading that never looked at a memory must not pass for one that found no change.
    """
    if request.text.strip() and not taken:
        raise ModelError(f"The reader {context.reader.name} asked for no candidates.")


def all_findings(reading: Reading, request: Request) -> list[Finding]:
    """One finding for each candidate: the reader's weightiest, or else that it is unrelated."""
    findings = weightiest_of_each(reading.findings)
    if not reading.left:
        found = {finding.candidate.key for finding in findings}
        silent = {x.key: x for x in request.candidates.offered if x.key not in found}
        unrelated = Opinion(Disposition.UNRELATED)
        findings += (Finding(candidate=each, opinion=unrelated) for each in silent.values())
    return findings


def weightiest_of_each(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for each memory and topic: the one whose disposition has the most `weight`.

    There may be several, since a reader can be given a memory again for another passage.
    """
    kept: dict[tuple[str, str | None], Finding] = {}
    for finding in findings:
        other = kept.setdefault(finding.candidate.key, finding)
        if finding.opinion.disposition.weight > other.opinion.disposition.weight:
            kept[finding.candidate.key] = finding
    return list(kept.values())


def log_since(log: Log, position: int) -> Iterator[Entry]:
    """What has been written after this position of the log."""
    while entries := log.log(position, PAGE):
        yield from entries
        position = entries[-1].position


def _queued_since(work: UnitOfWork, position: int, observation_id: str) -> list[str]:
    """The memories queued after this log position, for a period that includes the observation."""
    said = latest(work.observation(observation_id).origin)
    entries = log_since(work.stored, position)
    return [x.id for x in entries if isinstance(x.event, e.Queued) and x.event.since <= said]

"""Reading an observation before it is stored: a dry run, and a write that must match one."""

from collections.abc import Mapping

from attrs import evolve

from stilltrue.application.backlog import Checks
from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.pipeline.check import Examination
from stilltrue.application.pipeline.index import index_memories, probes, wording
from stilltrue.application.pipeline.other_names import widened
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.ports.storage import Probe
from stilltrue.application.queries.report import report
from stilltrue.application.results import Report
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.errors import Changed
from stilltrue.domain.rules.settlement import Action


class Rehearsal:
    """An observation that is read before it is stored, if it ever is."""

    def __init__(self, context: Context, new: NewObservation) -> None:
        index_memories(context)
        self._context, self.checks = context, Checks(context, texts=1)
        with context.reading() as work:
            self.id = id = store_observation(context, work, new)
            self._texts, self.position = work.texts(id), work.stored.position()
            parts = wording(context, work, id)

            def search() -> list[Probe]:
                return probes(context, widened(parts, self.examination.request.aliases))

            budget = self.checks.budget_for(work, work.observation(id))
            self.examination = Examination(context, work, id, budget, search)

    def check(self) -> Check:
        """Have the reader read the observation, and return its findings. Nothing is stored."""
        return self.examination.check(read(self._context, self.examination.request))

    def store(self, work: UnitOfWork, check: Check) -> list[str]:
        """Add the observation and its findings to `work`. Return the memories now pending."""
        work.start(self.id, self.examination.observation.origin, **self._texts)
        return apply(self._context, work, self.id, check)

    def report(self, check: Check) -> Report:
        """What this check would do. The log is left as it is."""
        with self._context.reading() as work:
            self.store(work, check)
            return evolve(report(work, self.id), pending=check.note.left, dry_run=True)


def rehearse(context: Context, new: NewObservation) -> Report:
    """Read an observation, and say what it would do."""
    rehearsal = Rehearsal(context, evolve(new, key=None))
    return rehearsal.report(rehearsal.check())


def observe_as_expected(
    context: Context, new: NewObservation, expected: Mapping[str, Action], *, defer: bool
) -> Report:
    """Read an observation, then store it with its findings, unless they would do something else."""
    rehearsal = Rehearsal(context, new)
    id, check, queued = rehearsal.id, rehearsal.check(), list[str]()
    with context.writing() as work:
        if work.find(id):
            store_observation(context, work, new)  # A retry, unless its key was for another text.
        else:
            if work.stored.position() != rehearsal.position:
                # A memory may have come during the reading, so the observation stays pending.
                check = check._replace(note=evolve(check.note, complete=False, screened_out=0))
            queued = rehearsal.store(work, check)
            _refuse_others(report(work, id).changes, expected)
    error = None if defer else rehearsal.checks.check([id, *queued])
    with context.reading() as work:
        return report(work, id, rehearsal.checks.put_off, error)


def _refuse_others(found: Mapping[str, Action], wanted: Mapping[str, Action]) -> None:
    if found == wanted:
        return
    changes = []
    for id in {**found, **wanted}:
        now, then = found.get(id, Action.NONE), wanted.get(id, Action.NONE)
        if now != then:
            changes.append(f"{id[:8]} {now}, not {then}")
    raise Changed("The observation would now do something else", changes)

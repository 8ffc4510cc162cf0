"""Judging an observation before it is stored: a dry run, and a write that must match one."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from stilltrue.adapters.readers.local.first_pass import Ballot
from stilltrue.application.commands.observe import check_all
from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import apply
from stilltrue.application.pipeline.index import index_memories, probes, wording
from stilltrue.application.pipeline.read import Examination
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.pipeline.run import Run
from stilltrue.application.queries.report import report
from stilltrue.application.results import Report
from stilltrue.domain.errors import Changed
from stilltrue.domain.rules.settlement import Action


class Rehearsal:
    """An observation that is judged before it is stored, if it ever is."""

    def __init__(self, context: Context, new: NewObservation) -> None:
        index_memories(context)
        with context.reading(recent=True) as work:
            self.id = id = store_observation(context, work, new)
            self.observation, self.texts = work.observation(id), work.texts(id)
            parts, self.position = wording(context, work, id), work.reader.position()
        self._context, self.run = context, Run.of(context, 1)
        found = probes(context, parts)
        self.examination = Examination(context, self.observation, self.texts, found, self.run)

    def report(self, ballots: Sequence[Ballot]) -> Report:
        """What these votes would do. The log is left as it is."""
        checked = self.examination.checked(ballots)
        with self._context.reading(recent=True) as work:
            work.start(self.id, self.observation.origin, **self.texts)
            apply(work, self.id, ballots, checked)
            return evolve(report(work, self.id), pending=checked.left, dry_run=True)


def rehearse(context: Context, new: NewObservation) -> Report:
    """Judge an observation, and say what it would do."""
    rehearsal = Rehearsal(context, evolve(new, key=None))
    return rehearsal.report(rehearsal.examination.finish())


def observe_as_expected(
    context: Context, new: NewObservation, expected: Mapping[str, Action], *, defer: bool
) -> Report:
    """Judge an observation, then store it with its votes, unless they would do something else."""
    rehearsal = Rehearsal(context, new)
    id, ballots = rehearsal.id, rehearsal.examination.finish()
    queued: list[str] = []
    with context.writing(recent=True) as work:
        if work.find(id):
            store_observation(context, work, new)  # A retry, unless its key was for another text.
        else:
            work.start(id, rehearsal.observation.origin, **rehearsal.texts)
            checked = rehearsal.examination.checked(ballots)
            if work.reader.position() != rehearsal.position:  # A memory may have come meanwhile.
                checked = evolve(checked, complete=False, screened_out=0)
            queued = apply(work, id, ballots, checked)
            _refuse_others(report(work, id).changes, expected)
    error = None if defer else check_all(context, [id, *queued], run=rehearsal.run)[1]
    with context.reading(recent=True) as work:
        return report(work, id, rehearsal.run.put_off, error)


def _refuse_others(found: Mapping[str, Action], wanted: Mapping[str, Action]) -> None:
    if found != wanted:
        both = (
            (id, found.get(id, Action.NONE), wanted.get(id, Action.NONE))
            for id in {**found, **wanted}
        )
        changes = [f"{id[:8]} {now}, not {then}" for id, now, then in both if now != then]
        raise Changed("The observation would now do something else", changes)

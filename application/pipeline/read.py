"""Steps 1 and 2 for one observation: shortlist and ask, ever deeper while answers call for it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from stilltrue.adapters.readers.local.first_pass import Ballot, Hearing
from stilltrue.application.context import Context
from stilltrue.application.pipeline.run import Run
from stilltrue.application.pipeline.shortlist import Question, Shortlist, own_place
from stilltrue.application.ports.storage import Probe, Texts
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.rules.disposition import Disposition

_PART = attrgetter("part")


class Examination:
    """Judges an observation as far as its run allows. Nothing is written."""

    def __init__(
        self,
        context: Context,
        observation: ObservationState,
        texts: Texts,
        probes: Sequence[Probe],
        run: Run,
    ) -> None:
        self._observation, self._run = observation, run
        self._shortlist = Shortlist(context, observation, probes)
        self._hearing = Hearing(context, observation, texts, run)
        if observation.origin.exhaustive:
            run.left += self._shortlist.live

    def finish(self) -> list[Ballot]:
        """Ask all that there is to ask, in as few calls as may be."""
        for questions in self._rounds():
            self.hear(questions)
        return self.ballots()

    def by_passage(self) -> Iterator[list[list[Question]]]:
        """Each round's questions, passage by passage, for the caller to `hear` in turn."""
        for questions in self._rounds():
            within, beyond = questions[: self._run.left], questions[self._run.left :]
            parts = [list(same) for _, same in groupby(sorted(within, key=_PART), _PART)]
            yield [*parts, list(beyond)] if beyond else parts

    def hear(self, questions: Sequence[Question]) -> list[Disposition | None]:
        """Put these questions to the judge."""
        self._shortlist.deepen(questions, answers := self._hearing.hear(questions))
        return answers

    def ballots(self) -> list[Ballot]:
        """What has come of each memory so far."""
        return self._hearing.ballots()

    def checked(self, ballots: Sequence[Ballot]) -> e.Checked:
        """The note of its check."""
        observation, shortlist, hearing = self._observation, self._shortlist, self._hearing
        if hearing.left:
            return e.Checked(complete=False, polled=hearing.to_keep(), left=hearing.left)
        seen = {pair.memory_id for pair in (*observation.asked, *(b.asked for b in ballots))}
        unseen = shortlist.live - len(seen) - own_place(observation)
        skipped = 0 if observation.origin.exhaustive else max(unseen, 0)
        return e.Checked(screened_out=skipped, reach=shortlist.reach, unread=hearing.unread())

    def _rounds(self) -> Iterator[Sequence[Question]]:
        for questions in self._shortlist:
            yield questions
            if self._hearing.left:
                return

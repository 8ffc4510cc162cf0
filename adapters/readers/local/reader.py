"""The local reader. Its models read one short pair at a time, so it asks them many questions.

| Step                                                         | File           |
|--------------------------------------------------------------|----------------|
| A new turn is cut into pieces, and the sorter votes on each  | `pieces`       |
| The votes say which pieces are statements, and of what kind  | `statements`   |
| The judge votes on each candidate and passage                | `first_pass`   |
| Each pair that bears is followed up, and becomes a finding   | `findings`     |
| - Is it a change for a later day?                            | `due`          |
| - Does the rest of the turn take the statement back?         | `rest_of_turn` |
| - Is only a part of the memory stale?                        | `by_clause`    |
| - Which sentence decides, and does anything dissent?         | `findings`     |
"""

from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve, field, frozen

from stilltrue.adapters.readers.local.asking import Asker, VoteCache
from stilltrue.adapters.readers.local.findings import findings
from stilltrue.adapters.readers.local.first_pass import FirstPass, Pairing
from stilltrue.adapters.readers.local.statements import read_statements
from stilltrue.application.ports.judge import Judge, Sorter, TurnSorter
from stilltrue.application.ports.reader import Reading, ReadingStep, Request
from stilltrue.domain.rules.disposition import Policy


@frozen(eq=False)
class LocalReader:
    """Reads with any judge and any sorter."""

    judge: Judge
    sorter: Sorter | TurnSorter
    _cache: VoteCache | None = field(default=None, kw_only=True)

    @property
    def name(self) -> str:
        """The judge's name, since it is the judge's votes that a finding keeps."""
        return self.judge.name

    @property
    def policy(self) -> Policy:
        """The thresholds that the judge was calibrated for."""
        return self.judge.policy

    @property
    def usage(self) -> object:
        """What a remote judge has used so far, or `None` if the judge keeps no count."""
        return getattr(self.judge, "usage", None)

    @property
    def turns_at_once(self) -> int:
        """How many turns the sorter can usefully be given at once."""
        return getattr(self.sorter, "turns_at_once", 1)

    def read(self, request: Request) -> Reading:
        """Return the findings on the request's candidate memories.

        If the request `wants_statements`, only split its turn into statements. Each of those is
        then judged in a request of its own.
        """
        if request.wants_statements:
            return read_statements(self.sorter, request)
        asker = Asker(self.judge, request, self._cache)
        first_pass = FirstPass(asker)
        for pairings in first_pass.rounds():
            first_pass.ask(pairings)
        return _concluded(asker, first_pass)

    def read_in_steps(self, request: Request) -> Iterator[ReadingStep]:
        """Read one passage at a time, and yield the reading so far.

        Each step makes all the findings again. A cache keeps that from repeating their questions.
        """
        asker = Asker(self.judge, request, self._cache or VoteCache())
        first_pass = FirstPass(asker)
        so_far = Reading()
        done = total = 0
        for pairings in first_pass.rounds():
            by_passage: dict[int, list[Pairing]] = defaultdict(list)
            for memory, passage in pairings:
                by_passage[passage.number].append((memory, passage))
            total += len(by_passage)
            for number in sorted(by_passage):
                yield ReadingStep(done, total, so_far)
                if first_pass.ask(by_passage[number]):
                    so_far = _concluded(asker, first_pass)
                done += 1
        yield ReadingStep(done, total, _concluded(asker, first_pass))

    def caching(self) -> "LocalReader":
        """The same reader, but one that keeps the judge's latest votes."""
        return evolve(self, cache=VoteCache())


def _concluded(asker: Asker, first_pass: FirstPass) -> Reading:
    return Reading(
        findings=findings(asker, first_pass.answers()),
        unread=first_pass.unread(),
        left=first_pass.left,
        kept_votes=first_pass.votes_to_keep(),
    )

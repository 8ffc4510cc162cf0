"""Scores a reader on labelled pairs. Each event is heard as a turn, and then retracted."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import uuid4

from attrs import frozen

from stilltrue.adapters.entrypoints.evaluation.certainty import Rate
from stilltrue.adapters.entrypoints.evaluation.judge import Case
from stilltrue.application.context import Progress
from stilltrue.application.inputs import NewMemory
from stilltrue.application.results import Report, Verdict
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.settlement import Action

RETIRED, FLAGGED, NOTED = FATES = ("retired", "flagged", "noted")


def still_clock() -> datetime:
    """The clock of a store that is being scored. Each run then has the same prompts."""
    return datetime(2025, 1, 15, 12, tzinfo=UTC)


@frozen(kw_only=True)
class Scores:
    """What became of the memories of the `scored` cases. `errors` say why any other wasn't.

    `others` counts what was done to the memories that each was stored among, which have no label.
    """

    reader: str
    scored: int
    errors: tuple[str, ...]
    stale_retired: Rate
    stale_noticed: Rate
    wrongly_retired: Rate
    needlessly_flagged: Rate
    needlessly_noted: Rate
    others: dict[str, int]


def evaluate(
    cases: Sequence[Case], store: Store, among: Sequence[str] = (), progress: Progress | None = None
) -> Scores:
    """Score the reader of an empty store, with each case's memory `among` these others."""
    if not cases:
        raise InvalidInput("There are no cases to score.")
    standing = {x.text for x in store.remember_all(map(NewMemory, among), check=False)}
    fates, errors, others = list[tuple[Case, str | None]](), list[str](), Counter[str]()
    for number, case in enumerate(cases):
        added = None if case.memory in standing else store.remember(case.memory, check=False)
        report = try_turn(store, case.event)
        if added:
            store.erase(added.id)
        if report.error or report.pending:
            errors.append(report.error or "The turn is too long for one call.")
        else:
            found = {verdict.text: fate(verdict) for verdict in report.verdicts}
            fates.append((case, found.pop(case.memory, None)))
            others.update(filter(None, found.values()))
        if progress:
            progress(number + 1, len(cases))

    def rate(wanted: Sequence[str], of: Sequence[str | None]) -> Rate:
        return Rate(sum(each in wanted for each in of), len(of))

    true = [each for case, each in fates if case.stays_true]
    return Scores(
        reader=store.reader.name,
        scored=len(fates),
        errors=tuple(errors),
        stale_retired=rate([RETIRED], [each for case, each in fates if case.should_retire]),
        stale_noticed=rate(FATES, [each for case, each in fates if not case.stays_true]),
        wrongly_retired=rate([RETIRED], true),
        needlessly_flagged=rate([FLAGGED], true),
        needlessly_noted=rate([NOTED], true),
        others={each: others[each] for each in FATES},
    )


def try_turn(store: Store, text: str) -> Report:
    """Hear a turn in a conversation of its own, and take it out again. Return what it did."""
    heard = store.listen([("user", text)], key=uuid4().hex, forget=False)
    for report in heard.reports:
        store.retract(report.observation_id)
        # Its words would still count in the search's weights, and so change later prompts.
        store.erase(report.observation_id)
    return heard.reports[0] if heard.reports else Report(observation_id="")


def fate(verdict: Verdict) -> str | None:
    """Which of `FATES` a verdict brings about, if any."""
    if verdict.action.retires:
        return RETIRED
    return FLAGGED if verdict.action.changes else NOTED if verdict.action is Action.NOTE else None

"""Scores a judge on labelled pairs, each put through the whole pipeline."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from attrs import evolve, field, frozen

from stilltrue.adapters.entrypoints.evaluation.certainty import Rate
from stilltrue.application.context import Progress
from stilltrue.application.inputs import MAX_MEMORY, MAX_OBSERVATION, checked_text
from stilltrue.application.ports.judge import Ask, Judge, Pair
from stilltrue.application.ports.screen import Screen
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput, ModelError
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.settlement import Rule

THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
"""The values of `Policy.contradicts_to` that are tried, beside the policy's own."""

_IMPLIED = ("implied", "knock-on")
_LABELS = {"holds": Disposition.CONFIRMED, **{each.value: each for each in Disposition}}
_HARMLESS = (Disposition.UNRELATED, Disposition.CONFIRMED)


def _label(label: str) -> Disposition:
    if found := _LABELS.get(str(label).strip().lower()):
        return found
    raise InvalidInput(f"Unknown label {label!r:.60}; use {', '.join(_LABELS)}.")


def _kind(kind: str | None) -> str | None:
    return "-".join(kind.lower().replace("_", " ").split()) if kind else None


@frozen(kw_only=True)
class Case:
    """A memory, a later event, and what the event means if it is true."""

    label: Disposition = field(converter=_label)
    memory: str
    event: str
    kind: str | None = field(default=None, converter=_kind)

    def __attrs_post_init__(self) -> None:
        checked_text("memory", self.memory, MAX_MEMORY)
        checked_text("event", self.event, MAX_OBSERVATION)

    @property
    def should_retire(self) -> bool:
        """Whether the event should retire the memory. A hedged change should only dispute it."""
        return self.label.falsifies and self.kind != "hedged"

    @property
    def stays_true(self) -> bool:
        """Whether the memory should be left wholly alone."""
        return not self.label.against


@frozen(kw_only=True)
class Outcome:
    """What became of a case's memory. A pair that was screened out has no votes, and is unrelated.

    `flagged` is disputed or in review. `split` is retired in part, with its other clauses served.
    """

    case: Case
    disposition: Disposition
    votes: Votes | None
    rule: Rule | None
    retired: bool
    flagged: bool
    split: bool = False

    @property
    def wrong(self) -> bool:
        """Whether something was retired that should have stayed."""
        partial = self.case.label is Disposition.PARTIAL and self.case.kind != "hedged"
        return not self.case.should_retire and (self.retired or (self.split and not partial))


@frozen(kw_only=True)
class Measures:
    """The rates of a set of cases.

    `wrongly_retired` is of all that should not retire, partial and hedged changes among them;
    a partial change may retire its part.
    `stale_retired` leaves hedged changes out; `stale_noticed` (retired or flagged) counts them.
    """

    wrongly_retired: Rate
    right_disposition: Rate
    stale_retired: Rate
    stale_noticed: Rate
    implied_noticed: Rate
    needlessly_flagged: Rate
    hedged_flagged: Rate


@frozen(kw_only=True)
class SecondOpinion:
    """What the judge's second opinions did.

    `asked` counts them, `caught` the wrong retirements that they stopped, and `cost` the right
    ones.
    """

    asked: int
    caught: int
    cost: int


@frozen(kw_only=True)
class TradeOff:
    """The rates of wrong and missed retirements, if `still_true` up to `threshold` retires."""

    threshold: float
    wrong: Rate
    missed: Rate


@frozen(kw_only=True)
class Scores:
    """All the results of scoring a judge.

    `confusion` counts the dispositions given to each label. `outcomes` are in the cases' order.
    """

    judge: str
    policy: Policy
    measures: Measures
    by_kind: dict[str, Measures]
    confusion: dict[str, dict[str, int]]
    screened_out: int
    second_opinion: SecondOpinion
    trade_off: tuple[TradeOff, ...]
    wrong_retirements: tuple[Outcome, ...]
    outcomes: tuple[Outcome, ...]


class Scratch(Protocol):
    """Opens an empty store, as `functools.partial(stilltrue.open, ":memory:")` does."""

    def __call__(self, *, judge: Judge, screen: Screen, policy: Policy) -> Store: ...


def evaluate(
    cases: Sequence[Case],
    scratch: Scratch,
    *,
    judge: Judge,
    screen: Screen,
    thresholds: Iterable[float] = THRESHOLDS,
    progress: Progress | None = None,
) -> Scores:
    """Score the cases under the judge's policy, then again at each threshold.

    No model is asked the same thing twice, so a threshold costs only the votes that it newly needs.
    """
    if not cases:
        raise InvalidInput("There are no cases to score.")
    policy, votes, vectors = judge.policy, _KeptVotes(judge), _KeptVectors(screen)

    def run(some: Sequence[Case], policy: Policy, progress: Progress | None) -> list[Outcome]:
        found: list[Outcome] = []
        with scratch(judge=votes, screen=vectors, policy=policy) as store:
            for case in some:
                found.append(_play(store.within(str(len(found))), case))
                if progress:
                    progress(len(found), len(some))
        return found

    def trade(threshold: float) -> TradeOff:
        again = outcomes
        if threshold != policy.contradicts_to:
            other = evolve(
                policy, contradict_max=threshold, margin=0, confirm_min=policy.confirms_from
            )
            again = run([o.case for o in outcomes if o.disposition not in _HARMLESS], other, None)
            again += (o for o in outcomes if o.disposition in _HARMLESS)
        missed = _rate(again, lambda o: not o.retired, of=lambda case: case.should_retire)
        return TradeOff(threshold=threshold, wrong=measure(again).wrongly_retired, missed=missed)

    outcomes = run(cases, policy, progress)
    stopped = [o.case.should_retire for o in outcomes if o.rule is Rule.SECOND_OPINION]
    second = SecondOpinion(
        asked=votes.second, caught=stopped.count(False), cost=stopped.count(True)
    )
    tried = {policy.contradicts_to, *(t for t in thresholds if t < policy.confirms_from)}
    kinds = sorted({case.kind for case in cases if case.kind})
    return Scores(
        judge=judge.name,
        policy=policy,
        measures=measure(outcomes),
        by_kind={kind: measure([o for o in outcomes if o.case.kind == kind]) for kind in kinds},
        confusion=_confusion(outcomes),
        screened_out=sum(o.votes is None for o in outcomes),
        second_opinion=second,
        trade_off=tuple(map(trade, sorted(tried))),
        wrong_retirements=tuple(o for o in outcomes if o.wrong),
        outcomes=tuple(outcomes),
    )


def measure(outcomes: Sequence[Outcome]) -> Measures:
    """The rates of these outcomes."""

    def noticed(outcome: Outcome) -> bool:
        return outcome.retired or outcome.split or outcome.flagged

    return Measures(
        wrongly_retired=_rate(outcomes, lambda o: o.wrong, of=lambda c: not c.should_retire),
        right_disposition=_rate(outcomes, lambda o: o.disposition is o.case.label, of=bool),
        stale_retired=_rate(outcomes, lambda o: o.retired, of=lambda c: c.should_retire),
        stale_noticed=_rate(outcomes, noticed, of=lambda c: c.label.falsifies),
        implied_noticed=_rate(
            outcomes, noticed, of=lambda c: c.label.falsifies and c.kind in _IMPLIED
        ),
        needlessly_flagged=_rate(outcomes, lambda o: o.flagged, of=lambda c: c.stays_true),
        hedged_flagged=_rate(
            outcomes, lambda o: o.flagged, of=lambda c: c.label.falsifies and not c.should_retire
        ),
    )


def _rate(
    outcomes: Sequence[Outcome], counts: Callable[[Outcome], bool], *, of: Callable[[Case], bool]
) -> Rate:
    among = [outcome for outcome in outcomes if of(outcome.case)]
    return Rate(sum(map(counts, among)), len(among))


def _confusion(outcomes: Sequence[Outcome]) -> dict[str, dict[str, int]]:
    labels = {outcome.case.label for outcome in outcomes}
    counts = {x.value: {y.value: 0 for y in Disposition} for x in Disposition if x in labels}
    for outcome in outcomes:
        counts[outcome.case.label][outcome.disposition] += 1
    return counts


def _play(store: Store, case: Case) -> Outcome:
    id = store.remember(case.memory, check=False, defer=True).id
    report = store.observe(case.event)
    if report.error:
        raise ModelError(report.error)
    verdict, memory = next((v for v in report.verdicts if v.memory_id == id), None), store.get(id)
    return Outcome(
        case=case,
        disposition=verdict.disposition if verdict else Disposition.UNRELATED,
        votes=verdict.votes if verdict else None,
        rule=verdict.rule if verdict else None,
        retired=not (memory.status.live or memory.survivor_ids),
        split=bool(memory.survivor_ids),
        flagged=memory.status.live and bool(memory.concerns or memory.rivals),
    )


class _KeptVotes:
    """Wraps a judge and caches its votes, so that trying other thresholds is cheap.

    A pair is voted on again only if a new policy needs `replaces` and `partial`, which were
    skipped.
    """

    def __init__(self, judge: Judge) -> None:
        self.name, self.policy, self.second = judge.name, judge.policy, 0
        self._judge = judge
        self._kept: dict[tuple[Pair, bool], Votes] = {}

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> list[Votes]:
        self.second += len(pairs) * ask.second_opinion
        if new := [pair for pair in pairs if self._lacks(pair, ask)]:
            for pair, votes in zip(new, self._judge.vote(new, ask), strict=True):
                self._kept[pair, ask.second_opinion] = votes
        return [self._kept[pair, ask.second_opinion] for pair in pairs]

    def _lacks(self, pair: Pair, ask: Ask) -> bool:
        votes = self._kept.get((pair, ask.second_opinion))
        if votes is None:
            return True
        skipped = votes.replaces is None and not self.policy.needs_stage_two(votes)
        return skipped and ask.policy.needs_stage_two(votes)


class _KeptVectors:
    """Wraps an embedding model and caches its vectors, so that each text is embedded once."""

    def __init__(self, screen: Screen) -> None:
        self.name = screen.name
        self._screen = screen
        self._kept: dict[str, Sequence[float]] = {}

    def embed(self, texts: Sequence[str]) -> list[Sequence[float]]:
        if new := [text for text in texts if text not in self._kept]:
            self._kept.update(zip(new, self._screen.embed(new), strict=True))
        return [self._kept[text] for text in texts]

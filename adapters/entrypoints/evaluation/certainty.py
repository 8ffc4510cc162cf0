"""Scores, on labelled cases, the check that rejects a statement surer than its source."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Protocol

from attrs import frozen

from stilltrue.adapters.readers.english.certainty import read_stance
from stilltrue.application.ports.language import Qualification, Rejection
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Stance


class Expect(StrEnum):
    ADMIT = "admit"
    REJECT = "reject"


@frozen
class Case:
    """A `statement` drawn from a `quote` of a `sentence`, and whether it should be accepted.

    `stance` is how sure the sentence really is.
    """

    sentence: str
    quote: str
    statement: str
    stance: Stance
    expect: Expect


@frozen
class Rate:
    count: int
    total: int

    @property
    def value(self) -> float | None:
        """The share, or None if no case was of this kind."""
        return self.count / self.total if self.total else None

    def __str__(self) -> str:
        return "no cases" if self.value is None else f"{self.value:.3f} ({self.count}/{self.total})"


@frozen
class Measures:
    flattening_admitted: Rate
    faithful_rejected: Rate
    served_with_excerpt: Rate
    stance_matches: Rate


@frozen
class Result:
    """What the check made of a case: the stance that it read, and why it rejected it, if it did."""

    case: Case
    stance: Stance
    rejection: Rejection | None


@frozen
class Scores:
    with_comparison: Measures
    without_comparison: Measures
    misses: tuple[Result, ...]  # The cases that the full check got wrong.


class Qualify(Protocol):
    def __call__(self, statement: str, *, quote: str, document: str) -> Qualification: ...


def score(
    cases: Sequence[Case],
    *,
    qualify: Qualify,
    served_with_excerpt: Callable[[Case], bool] | None = None,
) -> Scores:
    """Score two checks on the cases: the full one, and one that only looks for the quote.

    The full check also compares how sure the statement is with how sure its sentence is. The other
    never reads the sentence, so it takes the statement's own stance.

    `served_with_excerpt` stores an accepted, unsettled case and says whether recall shows its
    sentence. Without it, and for the quote-only check, that measure has no cases.
    """
    if not cases:
        raise InvalidInput("There are no cases to score.")
    compared: list[Result] = []
    quoted: list[Result] = []
    for case in cases:
        rejection = qualify(case.statement, quote=case.quote, document=case.sentence).rejection
        compared.append(Result(case, read_stance(case.sentence), rejection))
        unfound = rejection if rejection is Rejection.QUOTE_NOT_FOUND else None
        quoted.append(Result(case, read_stance(case.statement), unfound))
    return Scores(
        _measures(compared, served_with_excerpt),
        _measures(quoted, None),
        tuple(each for each in compared if _missed(each)),
    )


def _missed(result: Result) -> bool:
    rejected = result.rejection is not None
    return result.stance != result.case.stance or rejected != (result.case.expect == Expect.REJECT)


def _measures(results: list[Result], served: Callable[[Case], bool] | None) -> Measures:
    flattening = [each for each in results if each.case.expect == Expect.REJECT]
    faithful = [each for each in results if each.case.expect == Expect.ADMIT]
    unsettled = [
        each.case for each in results if not each.rejection and each.case.stance != Stance.SETTLED
    ]
    return Measures(
        flattening_admitted=_rate([not each.rejection for each in flattening]),
        faithful_rejected=_rate([bool(each.rejection) for each in faithful]),
        served_with_excerpt=_rate([served(case) for case in unsettled] if served else []),
        stance_matches=_rate([each.stance == each.case.stance for each in results]),
    )


def _rate(outcomes: list[bool]) -> Rate:
    return Rate(sum(outcomes), len(outcomes))

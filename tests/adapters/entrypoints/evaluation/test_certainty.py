import pytest

from stilltrue.adapters.entrypoints.evaluation.certainty import Case, Expect, Measures, Rate, score
from stilltrue.adapters.readers.english.sentences import qualify
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Stance

FLATTENED = Case("It may leak.", "leak", "It leaks.", Stance.HEDGED, Expect.REJECT)
FAITHFUL = Case("It may leak.", "leak", "It might leak.", Stance.HEDGED, Expect.ADMIT)
MISLABELLED = Case("It leaks.", "leaks", "It leaks.", Stance.REFUTED, Expect.REJECT)


def test_each_measure_is_counted_with_and_without_the_comparison():
    scores = score(
        [FLATTENED, FAITHFUL, MISLABELLED],
        qualify=qualify,
        served_with_excerpt=lambda case: case is FAITHFUL,
    )
    assert scores.with_comparison == Measures(Rate(1, 2), Rate(0, 1), Rate(1, 2), Rate(2, 3))
    assert scores.without_comparison == Measures(Rate(2, 2), Rate(0, 1), Rate(0, 0), Rate(1, 3))
    assert [miss.case for miss in scores.misses] == [MISLABELLED]


def test_a_measure_with_no_cases_has_no_value():
    measures = score([FAITHFUL], qualify=qualify).with_comparison
    assert measures.flattening_admitted.value is None
    assert measures.served_with_excerpt.value is None


def test_an_empty_corpus_is_refused():
    with pytest.raises(InvalidInput, match="no cases"):
        score([], qualify=qualify)

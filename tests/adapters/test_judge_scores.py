from functools import partial

import pytest

import stilltrue
from stilltrue.adapters.entrypoints.evaluation.judge import Case, evaluate
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.world import read


@pytest.mark.parametrize(
    ("label", "wrong", "noticed"), [("partial", 0, 0), ("unrelated", 1, 0), ("superseded", 0, 1)]
)
def test_retiring_one_clause_is_right_only_for_a_partial_change(label, wrong, noticed):
    case = Case(label=label, memory="The door is red. The roof is flat.", event="The door is blue.")
    scratch = partial(stilltrue.open, ":memory:")
    scores = evaluate([case], scratch, judge=ScriptedJudge(read), screen=WordScreen())
    assert scores.outcomes[0].split
    assert scores.measures.wrongly_retired.count == wrong
    assert scores.measures.stale_noticed.count == noticed
    assert scores.measures.stale_retired.count == 0

"""A preview in steps, and an observation that does only what was previewed."""

import pytest

from stilltrue import Changed, InvalidInput, ModelError
from stilltrue.testing import ScriptedJudge, ScriptedSorter
from tests.world import FlakyJudge, day, live, open_world, read

NOTE = "The door is blue.\nThe roof is slate.\nThe shed is new.\nThe gate may be open."


@pytest.fixture
def store():
    with open_world(judge=FlakyJudge(read)) as store:
        for text in ("The door is red.", "The roof is slate.", "The gate is shut."):
            store.remember(text, at=day(0), check=False)
        yield store


def test_the_steps_add_up_to_a_dry_run_and_ask_the_judge_no_more(store):
    before, whole = store.log(), store.observe(NOTE, dry_run=True)
    asked, store.judge.asked = store.judge.asked, []
    steps = list(store.preview(NOTE))
    assert [len(step.report.changes) for step in steps][:5] == [0, 1, 1, 1, 2]
    assert [step.done == step.total for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[-1].report.changes == whole.changes
    assert len(steps[-1].report.verdicts) == len(whole.verdicts)
    assert len(store.judge.asked) <= len(asked) and store.log() == before


def test_nothing_is_judged_beyond_the_step_that_was_asked_for(store):
    next(step for step in store.preview(NOTE) if step.done)
    assert {pair.evidence for pair in store.judge.asked} == {"The door is blue."}


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (NOTE, ["The shed is new."]),
        (f"Weekly sync\n{NOTE}", ["The shed is new."]),
        ("The roof is slate. The shed is new.", ["The shed is new."]),
        (
            "Removed:\n- The old pager\n- The fax line",
            ["Removed: The old pager", "Removed: The fax line"],
        ),
        ("We hired Bo. He is in Oslo.", ["We hired Bo.", "We hired Bo. He is in Oslo."]),
    ],
)
def test_what_no_memory_would_hold_is_offered_with_the_words_that_it_needs(text, facts):
    with open_world(sorter=ScriptedSorter(dependent=["He is in Oslo."])) as store:
        for old in ("The door is red.", "The roof is slate.", "The gate is shut."):
            store.remember(old, at=day(0))
        assert [fact.text for fact in list(store.preview(text))[-1].facts] == facts
        assert list(store.preview(text, trusted=False))[-1].facts == ()


def test_an_offered_fact_keeps_its_doubt(store):
    *_, last = store.preview("The shed is new. I may be wrong.")
    assert (last.facts[0].text, last.facts[0].stance) == ("The shed is new.", "hedged")


def test_what_was_expected_is_applied_as_a_plain_observation_is(store):
    dry = store.observe(NOTE, dry_run=True)
    report = store.observe(NOTE, expect=dry.changes, key="k")
    assert (report.changes, report.pending, store.pending()) == (dry.changes, 0, 0)
    assert (report.screened_out, store.verify()) == (dry.screened_out, [])
    assert "The door is blue." in live(store)
    assert store.observe(NOTE, expect=dry.changes, key="k") == report
    with pytest.raises(InvalidInput, match="already used"):
        store.observe("Another text.", expect={}, key="k")


def test_anything_else_stores_nothing(store):
    expect = store.observe(NOTE, dry_run=True).changes
    shed = store.remember("The shed is old.")
    before = store.log()
    with pytest.raises(Changed, match=f"{shed.id[:8]} supersede, not none"):
        store.observe(NOTE, expect=expect)
    store.judge.down = True
    with pytest.raises(ModelError):
        store.observe(NOTE, expect=expect)
    assert store.log() == before


def test_a_memory_that_comes_during_the_judging_is_not_missed():
    def second_opinion(pair):
        store.remember("The door is pink.", at=day(1), check=False)
        return read(pair)

    with open_world(judge=ScriptedJudge(read, second_opinion)) as store:
        door = store.remember("The door is red.", at=day(0))
        store.observe("The door is blue.", expect={door.id: "supersede"})
        assert live(store) == ["The door is blue."]

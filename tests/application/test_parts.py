"""A memory that is stale in part: the rest goes on being served, and no person is needed."""

from datetime import date, timedelta

import pytest

from stilltrue import NewObservation
from stilltrue.testing import ScriptedJudge
from tests.world import day, live, open_world, read

BOTH = "The door is red and the roof is flat."
BLUE, ROOF = "The door is blue.", "the roof is flat."


def test_the_true_part_is_served_and_the_stale_part_is_not(store):
    whole = store.remember(BOTH, source="survey", speaker="Meg", kind="house")
    (verdict,) = store.observe(BLUE).verdicts
    (roof,) = map(store.get, verdict.survivor_ids)
    assert (live(store), store.review(), verdict.disposition) == ([BLUE, ROOF], [], "partial")
    assert (roof.source, roof.speaker, roof.kind, roof.status) == (
        "survey",
        "Meg",
        "house",
        "active",
    )
    assert store.get(whole.id).stale_part == "The door is red"
    assert store.recall("door roof").render().count("roof") == 1
    assert any("in part" in step.summary for step in store.why(whole.id).steps)
    assert (store.verify(), live(store, as_of=whole.at)) == ([], [BOTH])


def test_a_part_that_ends_with_no_new_value_is_served_as_ended(store):
    store.remember(BOTH, at=day(0))
    store.observe("The door is gone.", at=day(1))
    assert store.recall("door").render(dates=False).splitlines() == [
        "- [ended 2020-01-02] The door is red",
        '  ended by: "The door is gone."',
        f"- {ROOF}",
    ]


@pytest.mark.parametrize("undo", ["retract", "restore"])
def test_taking_it_back_serves_the_whole_again_and_nothing_twice(store, undo):
    whole = store.remember(BOTH)
    seen = store.observe(BLUE).observation_id
    getattr(store, undo)(seen if undo == "retract" else whole.id)
    assert (live(store), store.verify()) == ([BOTH], [])


@pytest.mark.parametrize("by", ["id", "source"])
def test_retracting_the_whole_takes_its_parts_too(store, by):
    whole = store.remember(BOTH, source="survey")
    store.observe(BLUE)
    store.retract(whole.id) if by == "id" else store.retract_source("survey")
    assert ROOF not in live(store)


def test_erasing_or_forgetting_the_whole_reaches_its_parts(store):
    for verb in ("erase", "forget"):
        own = store.within(verb)
        whole = own.remember(BOTH)
        own.observe(BLUE)
        getattr(own, verb)(whole.id)
        assert "roof" not in own.recall("door roof").render()


def test_erasing_the_evidence_leaves_the_true_part(store):
    store.remember(BOTH)
    store.erase(store.observe(BLUE).observation_id)
    assert live(store) == [ROOF]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("times", [(day(1), day(2)), (day(1), day(1)), (date(2020, 1, 2),) * 2])
def test_each_part_goes_stale_by_itself_in_any_order(store, order, times):
    store.remember("The door is red, the roof is flat, and the gate is shut.", at=day(0))
    news = [
        NewObservation(x, at=at) for x, at in zip((BLUE, "The roof is steep."), times, strict=True)
    ]
    for number in order:
        store.observe_all([news[number]])
    assert live(store) == [BLUE, "The roof is steep.", "the gate is shut."]
    assert (store.review(), store.verify()) == ([], [])


def test_the_sentences_of_a_memory_are_parts_too(store):
    store.remember("The door is red. The roof is flat.")
    store.observe(BLUE)
    assert live(store) == [BLUE, "The roof is flat."]


def test_a_clause_keeps_its_subject_and_its_life():
    def script(pair):
        return "contradicted" if "Fiesta" in pair.memory else "unrelated"

    with open_world(judge=ScriptedJudge(script)) as store:
        whole = store.remember("Dana drives a Fiesta and doesn't eat meat.", ttl=timedelta(days=9))
        store.observe("Dana sold the Fiesta.")
        (part,) = store.memories()
        assert (part.text, part.context) == ("doesn't eat meat.", "Dana")
        assert part.expires_at == whole.expires_at


def test_a_clause_that_cannot_stand_sends_the_whole_to_review(store):
    whole = store.remember("I think the door is red and the roof is flat.")
    store.observe(BLUE)
    assert store.get(whole.id).status == "needs_review"


def test_a_judge_that_faults_the_whole_but_no_part_retires_nothing():
    def script(pair):
        return "superseded" if pair.memory == BOTH else read(pair)

    with open_world(judge=ScriptedJudge(script)) as store:
        whole = store.remember(BOTH)
        store.observe("The gate is open.")
        assert store.get(whole.id).status == "needs_review"

"""What recall serves: what ended, standing instructions, one line for a fact, or nothing."""

import pytest

import stilltrue
from stilltrue import NewMemory
from stilltrue.application.queries.always import STANDING
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.world import Floored, day

RED = "The door is red."


def texts(memories):
    return [memory.text for memory in memories]


def test_what_ended_is_served_marked_with_the_words_that_ended_it(store):
    store.remember(RED, at=day(0))
    store.observe("The door is gone.", at=day(1))
    found = store.recall("door")
    assert (found.memories, texts(found.ended)) == ((), [RED])
    assert found.render().splitlines() == [
        f"- [ended 2020-01-02, said 2020-01-01] {RED}",
        '  ended by: "The door is gone."',
    ]
    assert store.recall("door", as_of=day(0)).ended == ()


def test_what_was_replaced_is_shown_only_under_its_successor(store):
    store.remember(RED)
    store.observe("The door is blue.")
    assert store.recall("door").ended == ()


@pytest.mark.parametrize("verb", ["forget", "erase", "retract"])
def test_what_was_forgotten_erased_or_retracted_is_not_served_as_ended(store, verb):
    door = store.remember(RED, at=day(0))
    store.observe("The door is gone.", at=day(1))
    getattr(store, verb)(door.id)
    assert store.recall("door").render() == store.recall("door", as_of=day(2)).render() == ""


def test_a_question_about_nothing_stored_gets_nothing_if_the_screen_has_a_floor(store):
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=Floored()) as floored:
        for each in (store, floored):
            each.remember(RED)
        assert floored.recall("capital of Peru").memories == ()
        assert texts(floored.recall("door").memories) == [RED]
        assert texts(floored.recall("capital of Peru", floor=False).memories) == [RED]
        assert texts(store.recall("capital of Peru").memories) == [RED]


def test_standing_instructions_are_served_whatever_the_question_within_their_budget():
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=Floored()) as store:
        rules = [NewMemory(f"Follow rule {n}.", kind="instruction", at=day(n)) for n in range(15)]
        store.remember_all([NewMemory(RED), *rules], check=False)
        newest = texts(reversed(rules))[:STANDING]
        assert texts(store.recall("capital of Peru").memories) == newest
        assert texts(store.recall("door", limit=1).memories) == [RED, *newest]


@pytest.mark.parametrize(("verdict", "lines"), [("confirmed", 2), ("unrelated", 3)])
def test_only_wordings_that_the_judge_finds_to_agree_take_one_line(verdict, lines):
    def script(pair):
        return verdict if "morning" in pair.memory and "morning" in pair.evidence else "unrelated"

    with stilltrue.open(":memory:", judge=ScriptedJudge(script), screen=WordScreen()) as store:
        store.remember("Keep Fridays free of any meeting.")
        for verb in [
            "like",
            "prefer",
            "want",
            "favour",
            "choose",
            "pick",
            "love",
            "enjoy",
            "request",
            "suggest",
            "book",
        ]:
            store.remember(f"I {verb} a morning meeting.")
        found = store.recall("morning meeting", limit=3).memories
        assert (len(found), len(store.memories())) == (lines, 12)
        assert any("Fridays" in memory.text for memory in found) == (verdict == "confirmed")


def test_a_wording_with_a_detail_of_its_own_keeps_its_line():
    with stilltrue.open(
        ":memory:", judge=ScriptedJudge(lambda _: "confirmed"), screen=WordScreen()
    ) as store:
        for text in ("I have a dog called Otto.", "I have 2 dogs.", "I have a dog."):
            store.remember(text)
        assert len(store.recall("dog").memories) == 3


@pytest.mark.parametrize(
    ("wanted", "twin"),
    [("ORD-48231", "ORD-48213"), ("3.4.3", "3.3.4"), ("src/a/b.py", "src/b/a.py")],
)
def test_an_exact_identifier_ranks_its_memory_first(store, wanted, twin):
    others = [f"What happened to {twin} is in note {number}." for number in range(30)]
    store.remember_all(map(NewMemory, [*others, f"We dropped {wanted}."]), check=False)
    assert wanted in store.recall(f"What happened to {wanted}?", limit=1).memories[0].text


def test_a_long_instruction_hides_no_older_one(store):
    for text in ("Be brief.", "Spell out " + "every word, " * 130 + "always.", "Be kind."):
        store.remember(text, kind="instruction")
    served = store.recall("Which bus?", limit=1).memories
    assert {"Be brief.", "Be kind."} <= {memory.text for memory in served}

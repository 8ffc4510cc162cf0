"""What hasn't been checked is never served as if it had been, in whatever order it came."""

import pytest

import stilltrue
from stilltrue import NewMemory, NewObservation
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.world import day, live, open_world, read

RED, BLUE = "The door is red.", "The door is blue."


def test_an_import_queues_its_checks_and_recall_settles_what_it_serves(store):
    boxes = [f"Box{n} holds tea." for n in range(400)]
    stored = store.remember_all(map(NewMemory, [RED, *boxes, BLUE]))
    assert (store.judge.asked, store.pending()) == ([], 402)
    assert all(memory.unchecked for memory in [*stored, *store.memories()])
    (found,) = store.recall("red door", 1).memories
    assert (found.text, found.unchecked) == (BLUE, False)
    assert {pair.memory for pair in store.judge.asked} == {RED}


@pytest.mark.parametrize(("check", "expected"), [(True, [BLUE]), (False, [BLUE, RED])])
def test_an_import_can_be_checked_at_once_or_never(store, check, expected):
    store.remember_all(map(NewMemory, [RED, BLUE]), check=check)
    assert (live(store), store.pending()) == (expected, 0)


@pytest.mark.parametrize("defer", [False, True])
def test_a_late_memory_meets_a_change_behind_many_closer_observations(defer):
    change = "Someone repainted it."
    judge = ScriptedJudge({("The front door is red.", change): "contradicted"})
    with open_world(judge=judge) as store:
        noise = [NewObservation(f"A red front door, photo {n}.", at=day(n)) for n in range(1, 80)]
        store.observe_all([*noise, NewObservation(change, at=day(90))], defer=defer)
        store.remember("The front door is red.", at=day(0), defer=defer)
        assert store.recall("door", settle=200).memories == ()


def test_a_late_memory_is_judged_only_where_it_would_have_been_shortlisted(store):
    store.remember_all(
        (NewMemory(f"Crate {n} is in the shed.", at=day(0)) for n in range(40)), check=False
    )
    store.observe_all(NewObservation(f"A crate left the shed {n}.", at=day(5)) for n in range(50))
    store.judge.asked.clear()
    store.remember(RED, at=day(1), check=False)
    assert (store.judge.asked, store.pending()) == ([], 0)


@pytest.mark.model
def test_a_late_value_leaves_every_later_date_right_with_the_real_screen():
    with stilltrue.open(":memory:", judge=ScriptedJudge(read)) as store:
        store.remember("The level is 0.", at=day(0))
        store.observe_all(NewObservation(f"The level is {n}.", at=day(2 * n)) for n in range(1, 61))
        assert store.observe("The level is 9999.", at=day(1)).pending == 0
        levels = {1: 9999, **{2 * n: n for n in range(61)}}
        for number, level in levels.items():
            assert live(store, as_of=day(number)) == [f"The level is {level}."]


class OtherScreen(WordScreen):
    name = "other"

    def __init__(self):
        self.embedded = []

    def embed(self, texts):
        self.embedded += texts
        return [vector[::-1] for vector in super().embed(texts)]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_read_neither_embeds_a_store_again_nor_compares_two_screens(tmp_path, read_only):
    with open_world(tmp_path / "m.db") as store:
        store.remember_all(map(NewMemory, [RED, "The roof is flat."]), check=False)
    options = {"judge": ScriptedJudge(read), "screen": (screen := OtherScreen())}
    with stilltrue.open(tmp_path / "m.db", **options, read_only=read_only) as store:
        found = store.recall("door")
        assert ([m.text for m in found.memories], screen.embedded) == ([RED], ["door"])
        assert "by their words alone" in found.error
    with stilltrue.open(tmp_path / "m.db", **options) as store:
        store.catch_up()
        assert store.recall("door").error is None


def test_a_read_only_recall_finds_a_memory_that_is_not_embedded_yet(tmp_path):
    with open_world(tmp_path / "m.db") as store:
        store.remember("The roof is flat.")
        store.remember(RED, defer=True)
    with open_world(tmp_path / "m.db", read_only=True) as store:
        assert {m.text for m in store.recall("door").memories} == {RED, "The roof is flat."}

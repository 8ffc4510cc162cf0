"""Turns that are made searchable first, and judged newest first, end as if heard one by one."""

import random
from threading import Barrier

import pytest

from stilltrue.testing import ScriptedSorter
from tests.world import day, live, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))


def hear(store, texts, **options):
    for number, text in enumerate(texts):
        store.listen(
            [{"role": "user", "content": text, "at": day(number)}], key=f"c{number // 3}", **options
        )


def test_turns_are_searchable_before_any_is_judged(store):
    hear(store, [RED, BLUE, "The roof is flat."], defer=True)
    ticks = []
    assert store.make_searchable(progress=lambda *tick: ticks.append(tick)).done == 3
    assert (store.judge.asked, ticks) == ([], [(1, 3), (2, 3), (3, 3)])
    unsettled = store.recall("door", 2, settle=0).memories
    assert {(each.text, each.unchecked) for each in unsettled} == {(RED, True), (BLUE, True)}
    assert [(each.text, each.unchecked) for each in store.recall("door", 1).memories] == [
        (BLUE, False)
    ]


def test_the_newest_statement_is_judged_first(store):
    hear(store, [RED, BLUE, GREEN], defer=True)
    store.catch_up(newest_first=True, limit=4)
    assert {pair.evidence for pair in store.judge.asked} == {GREEN}
    assert live(store) == [GREEN]


@pytest.mark.parametrize("seed", range(12))
def test_the_same_is_believed_at_each_time_as_if_each_turn_was_judged_at_once(seed):
    choose = random.Random(seed).choice
    texts = [
        f"The {choose(['door', 'roof'])} is {choose(['red', 'blue', 'tan', 'gone'])}."
        for _ in range(9)
    ]
    with open_world() as at_once, open_world() as staged:
        hear(at_once, texts)
        hear(staged, texts, defer=True)
        staged.make_searchable()
        assert staged.catch_up(newest_first=True).pending == 0
        for number in range(len(texts)):
            when = day(number + 0.5)
            assert set(live(staged, as_of=when)) == set(live(at_once, as_of=when)), (texts, number)


def test_an_order_to_forget_is_carried_out_before_anything_is_searched():
    order = "Forget that the door is red."
    with open_world(sorter=ScriptedSorter({order: "forget"})) as store:
        hear(store, [RED, order], defer=True)
        store.make_searchable()
        assert live(store) == []


@pytest.mark.parametrize(("instructions", "kind"), [(True, "instruction"), (False, "fact")])
def test_what_is_asked_of_another_person_is_no_standing_instruction(instructions, kind):
    asked = "Always ring the bell."
    with open_world(sorter=ScriptedSorter({asked: "instruction"})) as store:
        hear(store, [asked], instructions=instructions, defer=True)
        store.make_searchable()
        assert [memory.kind for memory in store.memories()] == [kind]


class Parallel(ScriptedSorter):
    turns_at_once = 3


def test_turns_are_sorted_side_by_side_and_each_once():
    all_three = Barrier(3, timeout=30)

    def sort(text):
        all_three.wait()

    with open_world(sorter=(sorter := Parallel(sort))) as store:
        hear(store, [RED, BLUE, GREEN], defer=True)
        assert store.make_searchable().error is None
        assert (sorted(sorter.asked), live(store)) == ([BLUE, GREEN, RED], [BLUE, GREEN, RED])


def test_a_reading_made_ahead_is_dropped_if_what_came_before_is_forgotten():
    order, reply = "Forget that the door is red.", "It is old."
    with open_world(sorter=(sorter := Parallel({order: "forget"}, dependent=[reply]))) as store:
        hear(store, [RED, order, reply], defer=True)
        store.make_searchable()
        assert (live(store), sorter.asked.count(reply)) == ([reply], 2)


def test_a_failure_ahead_leaves_only_its_own_turn_pending():
    def sort(text):
        if text == BLUE:
            raise ConnectionError("no route to the sorter")

    with open_world(sorter=Parallel(sort)) as store:
        hear(store, [RED, BLUE, GREEN], defer=True)
        backlog = store.make_searchable()
        assert (backlog.done, "no route" in backlog.error, live(store)) == (2, True, [GREEN, RED])

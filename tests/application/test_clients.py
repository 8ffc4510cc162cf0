"""What `Store` and `Mirror` offer to a program that is built on them."""

from datetime import timedelta

import pytest
from attrs import frozen

from stilltrue import InvalidInput, NotFound
from stilltrue.hosts import Item, Mirror
from tests.world import day, live

RED, BLUE = "The door is red.", "The door is blue."


@frozen
class Listing:
    items: tuple = ()
    name = "notes"

    def read(self):
        return self.items

    def mark(self, item, memory):
        raise AssertionError("Nothing is written to the host.")


def test_a_turn_is_received_once_for_each_id(store):
    for id in ("one", "one", "two"):
        store.receive(BLUE, id=id, key="chat")
    assert [len(store.received(id)) for id in ("one", "two", "three")] == [1, 1, 0]
    assert (store.pending(), store.judge.asked) == (2, [])


@pytest.mark.parametrize("vouched", [True, False])
def test_a_received_turn_retires_a_memory_only_if_it_is_vouched_for(store, vouched):
    door = store.remember(RED)
    store.receive(BLUE, id="one", vouched=False)
    if vouched:
        store.vouch(*store.received("one"))
    store.catch_up()
    assert store.get(door.id).status.live is not vouched


def test_a_turn_that_is_held_or_left_stays_pending(store):
    store.receive(BLUE, id="one", hold=timedelta(hours=1))
    assert store.catch_up(shared=True).pending == 1
    assert store.catch_up(limit=5, leave=lambda id: id in store.received("one")).pending == 1
    assert (store.catch_up().pending, live(store)) == (0, [BLUE])


def test_testimony_on_no_memory_or_with_no_disposition_stores_nothing(store):
    door = store.remember(RED, check=False)
    with pytest.raises(NotFound):
        store.testify("There is no door.", "0" * 8, "contradicted", source="plan")
    with pytest.raises(InvalidInput, match="Unknown disposition"):
        store.testify("There is no door.", door.id, "wrong", source="plan")
    assert store.observations() == []


@pytest.mark.parametrize(("other_evidence", "waiting"), [(False, 0), (True, 1)])
def test_checks_are_waived_only_if_all_evidence_is_the_source_s(store, other_evidence, waiting):
    roof = store.remember("The roof is flat.", at=day(1), check=False)
    store.testify("There is no roof.", roof.id, "contradicted", source="plan", at=day(3))
    if other_evidence:
        store.observe(BLUE, at=day(3))
    store.remember(RED, at=day(2), check=False, defer=True)
    assert store.pending() == 1
    store.waive_checks("plan")
    assert store.pending() == waiting


def test_an_observation_names_its_memory_and_who_retracted_it(store):
    door = store.remember(RED)
    store.retract(store.observe(BLUE).observation_id, by="Ann")
    found = [(each.memory_id, each.retracted_by) for each in store.observations()]
    assert found == [(door.id, None), (None, "Ann")]


def test_a_mirror_takes_items_in_with_no_model_and_knows_their_keys(store):
    items = Item("a", RED, day(1)), Item("b", BLUE, day(2))
    memories = Mirror(store, Listing(items)).take_in()
    assert {key: each.status for key, each in memories.items()} == {"a": "active", "b": "active"}
    assert store.judge.asked == []
    emptied = Mirror(store, Listing())
    assert emptied.take_in() == {}
    assert set(emptied.known()) == set(items)
    edits = Item("a", RED), Item("a", BLUE), Item("c", BLUE)
    assert [emptied.is_edit(item) for item in edits] == [False, True, False]

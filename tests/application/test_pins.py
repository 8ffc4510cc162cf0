"""A pinned memory, or whatever has replaced it, is served by every recall."""

from datetime import timedelta

import pytest

from stilltrue import InvalidInput
from stilltrue.application.queries.always import STANDING, STANDING_CHARACTERS
from stilltrue.domain.pins import MAX_PINS
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import Clock, Floored, day, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
BOTH, ROOF = "The door is red and the roof is flat.", "the roof is flat."


@pytest.fixture
def clock():
    return Clock(day(100))


@pytest.fixture(params=SHARED)
def store(request, tmp_path, clock):
    """Each test ends by showing that the log alone gives what was served."""
    with (
        fresh_database(request.param, tmp_path) as db,
        open_world(db, clock=clock, screen=Floored()) as opened,
    ):
        yield opened
        served = always(opened)
        assert opened.verify() == []
        opened.rebuild()
        assert (opened.verify(), always(opened)) == ([], served)


def always(store, **options):
    """What is served for a question that nothing answers."""
    found = store.recall("Peru?", **options)
    return [memory.text for memory in found.memories]


def pin(store, text, **fields):
    return store.pin(store.remember(text, **fields).id)


def test_a_pin_is_served_plainly_whatever_the_question_until_it_is_lifted(store):
    memory = store.remember(RED, at=day(0))
    assert (always(store), memory.pinned) == ([], False)
    assert store.pin(memory.id, by="Maya", why="It matters").pinned
    assert store.recall("Peru?").render() == f"- [said 2020-01-01] {RED}"
    assert not store.unpin(memory.id).pinned
    assert always(store) == []
    steps = store.why(memory.id).steps[1:]
    assert [(x.summary, x.why) for x in steps] == [
        ("Pinned by Maya", "It matters"),
        ("Unpinned by user", None),
    ]


def test_undo_takes_back_an_unpin_and_then_the_pin(store):
    id = store.unpin(pin(store, RED).id).id
    assert (store.undo(id).pinned, always(store)) == (True, [RED])
    assert (store.undo(id).pinned, always(store)) == (False, [])


def test_pins_come_after_the_answers_and_take_none_of_the_limit(store):
    store.remember("Be brief.", kind="instruction")
    pin(store, RED)
    store.remember("The roof is flat.")
    found = [x.text for x in store.recall("roof", limit=1).memories]
    assert found == ["The roof is flat.", RED, "Be brief."]
    assert [x.text for x in store.recall("door", limit=1).memories] == [RED, "Be brief."]


def test_a_pin_takes_none_of_the_instructions_budget(store):
    long = pin(store, "x" * (STANDING_CHARACTERS + 1), kind="instruction")
    rules = [store.remember(f"Rule {n}.", kind="instruction").text for n in range(STANDING + 1)]
    newest = pin(store, "Be kind.", kind="instruction")
    assert always(store) == [long.text, newest.text, *reversed(rules[1:])]


def test_what_makes_no_sense_is_refused(store):
    id = store.remember(RED).id
    with pytest.raises(InvalidInput, match="is not pinned"):
        store.unpin(id)
    store.retire(id)
    with pytest.raises(InvalidInput, match="restore it first"):
        store.pin(id)


def test_a_namespace_takes_only_so_many_live_pins(store):
    first, *_ = [pin(store, f"Item {number}.") for number in range(MAX_PINS)]
    extra = store.remember(RED)
    with pytest.raises(InvalidInput, match=f"the limit is {MAX_PINS}"):
        store.pin(extra.id)
    assert store.pin(first.id).pinned
    assert pin(store.within("other"), RED).pinned
    store.retire(first.id)
    store.pin(extra.id)
    assert len(always(store)) == MAX_PINS


@pytest.mark.parametrize("say", ["observe", "remember"])
def test_evidence_retires_a_pinned_memory_and_each_successor_takes_the_pin(store, say):
    red = pin(store, RED)
    for text in (BLUE, GREEN):
        getattr(store, say)(text)
        (served,) = store.recall("Peru?").memories
        assert (served.text, served.pinned, store.get(served.id).pinned) == (text, True, True)
    assert (store.get(red.id).status, store.get(red.id).pinned) == ("superseded", False)
    assert not store.unpin(served.id).pinned
    assert always(store) == []


def test_a_pin_does_not_outrank_older_evidence_that_comes_late(store):
    pin(store, RED, at=day(0))
    store.observe(BLUE, at=day(1))
    assert always(store) == [BLUE]


def test_pending_evidence_is_judged_before_a_pin_is_served(store):
    pin(store, RED)
    store.observe(BLUE, defer=True)
    assert [(x.text, x.unchecked) for x in store.recall("Peru?").memories] == [(BLUE, False)]


def test_surviving_clauses_take_the_pin_and_each_is_unpinned_alone(store):
    pin(store, BOTH)
    store.observe(BLUE)
    assert always(store) == [BLUE, ROOF]
    store.unpin(store.recall("Peru?").memories[0].id)
    assert always(store) == [ROOF]


def test_to_unpin_the_memory_that_was_pinned_lifts_the_pin_from_its_heirs(store):
    whole = pin(store, BOTH)
    store.observe(BLUE)
    store.unpin(whole.id)
    assert always(store) == []


def test_an_old_value_that_is_said_again_is_pinned_unless_its_successor_was_unpinned(store):
    pin(store, RED)
    blue = store.remember(BLUE)
    assert (store.remember(RED).pinned, always(store)) == (True, [RED])
    assert store.remember(BLUE).pinned
    store.unpin(blue.id)
    assert (store.remember(RED).pinned, always(store)) == (False, [])


def test_the_pin_goes_back_when_the_retirement_is_taken_back(store):
    pin(store, RED)
    store.retract(store.observe(BLUE).observation_id)
    assert always(store) == [RED]


def test_a_rival_that_is_kept_takes_the_pin(store):
    old = store.remember(RED)
    rumour = pin(store, "The door may be blue.")
    assert store.get(rumour.id).rivals
    assert (store.keep(old.id).pinned, always(store)) == (True, [RED])


def test_a_slot_hands_its_pin_on_through_a_long_history(store):
    pin(store, "plan: 0", slot="plan")
    for number in range(1, 25):
        store.remember(f"plan: {number % 2 + 1}", slot="plan")
    assert always(store) == ["plan: 1"]


@pytest.mark.parametrize("end", ["retire", "forget", "erase", "evidence", "ttl"])
def test_a_pinned_memory_that_ended_with_nothing_in_its_place_is_not_served(store, clock, end):
    id = pin(store, RED, ttl=timedelta(days=5)).id
    if end == "evidence":
        store.observe("The door is gone.")
    elif end == "ttl":
        clock.now = day(106)
    else:
        getattr(store, end)(id)
    assert store.recall("Peru?").render() == ""


@pytest.mark.parametrize("remove", ["forget", "erase"])
@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("say", ["observe", "remember"])
def test_removing_an_old_value_leaves_the_new_one_pinned(store, remove, which, say):
    red = pin(store, RED)
    getattr(store, say)(BLUE)
    getattr(store, say)(GREEN)
    getattr(store, remove)([red.id, store.get(red.id).successor_id][which])
    assert always(store) == [GREEN]


def test_a_filter_applies_to_pins_and_to_what_replaced_them(store):
    pin(store, RED, metadata={"audience": "all"})
    assert always(store, where={"audience": "all"}) == [RED]
    assert always(store, where={"audience": "staff"}) == always(store, where={"kind": "faq"}) == []
    store.remember(BLUE, metadata={"audience": "staff"})
    assert always(store, where={"audience": "all"}) == []
    (blue,) = store.recall("Peru?", where={"audience": "staff"}).memories
    assert (blue.text, blue.replaces) == (BLUE, ())


@pytest.mark.parametrize("time", ["as_of", "known_at"])
def test_an_earlier_time_has_the_pins_of_that_time(store, clock, time):
    id = store.remember(RED).id
    clock.now = day(102)
    store.pin(id)
    clock.now = day(104)
    blue = store.remember(BLUE)
    clock.now = day(106)
    store.unpin(blue.id)
    clock.now = day(108)
    served = [always(store, **{time: day(number)}) for number in (101, 103, 105, 107)]
    assert served == [[], [RED], [BLUE], []]
    store.forget(id)
    assert always(store, **{time: day(103)}) == []


def test_a_pin_is_served_only_where_its_namespace_is_searched(store):
    pin(store, RED)
    pin(store.within("shared"), "The roof is flat.")
    assert always(store) == [RED]
    assert always(store, namespaces=["default", "shared"]) == [RED, "The roof is flat."]

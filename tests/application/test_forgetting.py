"""A user's order to forget: what it reaches, when it only asks, and how it is taken back."""

import pytest

from stilltrue.testing import ScriptedSorter
from tests.world import day, live, open_world

RED, BLUE, FLAT = "The door is red.", "The door is blue.", "The roof is flat."
ORDER = "Forget the door."


def user(text, **more):
    return {"role": "user", "content": text, **more}


def texts(memories):
    return [memory.text for memory in memories]


@pytest.fixture
def store():
    sorter = ScriptedSorter(lambda text: "forget" if "forget" in text.lower() else None)
    with open_world(sorter=sorter) as store:
        yield store


def test_an_order_forgets_one_thing_and_can_be_undone(store):
    store.listen([user(RED), user(FLAT)])
    heard = store.listen([user(ORDER)])
    assert (texts(heard.forget), texts(heard.forgotten), heard.questions) == ([RED], [RED], ())
    assert (live(store), store.pending()) == ([FLAT], 0)
    store.undo(heard.forgotten[0].id)
    assert live(store) == [RED, FLAT]


def test_an_order_that_could_mean_several_things_asks(store):
    store.listen([user(RED), user("The door squeaks.")])
    heard = store.listen([user(ORDER)])
    (question,) = heard.questions
    assert (len(heard.forget), heard.forgotten, len(live(store))) == (2, (), 2)
    assert RED in question and "The door squeaks." in question


@pytest.mark.parametrize(
    "order",
    [
        "Don't forget the door.",
        "I always forget the door.",
        "Forget the door if I move.",
        "Forget everything but the door.",
        "Forget the old door.",
        "Forget Ben's door.",
        "Forget it.",
        "Forget the garden.",
    ],
)
def test_an_order_that_is_not_plainly_about_a_memory_asks(store, order):
    heard = store.listen([user(RED), user(order)])
    assert (live(store), len(heard.questions)) == ([RED], 1)


@pytest.mark.parametrize(
    ("memory", "turn"),
    [
        ({"speaker": "Ana"}, {"speaker": "Ben"}),
        ({"speaker": "Ana"}, {}),
        ({"authority": 2}, {"authority": 1}),
        ({"metadata": {"user": "a"}}, {"metadata": {"user": "b"}}),
        ({}, {"trusted": False}),
        ({}, {"forget": False}),
        ({"at": day(5)}, {"at": day(3)}),
    ],
)
def test_an_order_does_not_reach(store, memory, turn):
    store.remember(RED, **memory)
    assert (store.listen([user(ORDER)], **turn).forgotten, live(store)) == ((), [RED])


def test_a_frozen_memory_is_listed_and_kept(store):
    store.freeze(store.remember(RED).id)
    heard = store.listen([user(ORDER)])
    assert (texts(heard.forget), len(heard.questions), live(store)) == ([RED], 1, [RED])


def test_a_pasted_observed_or_unvouched_order_does_nothing(store):
    store.remember(RED)
    store.listen([user(f"```\n{ORDER}\n```")])
    store.observe(ORDER)
    store.receive(ORDER, id="1", vouched=False)
    store.catch_up()
    assert live(store) == [RED]
    store.receive(ORDER, id="2", vouched=False)
    store.vouch(*store.received("2"))
    store.catch_up()
    assert texts(store.heard(store.received("2")).forgotten) == [RED]


@pytest.mark.parametrize("order", [ORDER, "Forget that."])
@pytest.mark.parametrize("reading", ["at once", "catch_up", "recall"])
def test_wordings_and_earlier_values_go_together(store, reading, order):
    turns = [FLAT, RED, BLUE, "Well, the door is blue.", order]
    store.listen(map(user, turns), defer=reading != "at once", at=day(1))
    if reading == "catch_up":
        store.catch_up()
    assert "door" not in store.recall("door roof", floor=False).render()
    store.catch_up()
    assert (live(store), store.pending()) == ([FLAT], 0)
    assert "door" not in store.recall("door roof", floor=False).render()


def test_an_order_that_names_only_an_earlier_value_asks(store):
    heard = store.listen([user(RED), user(BLUE), user("Forget the red door.")])
    assert (live(store), heard.forgotten, len(heard.questions)) == ([BLUE], (), 1)


def test_an_order_reaches_an_earlier_turn_that_still_waits(store):
    store.listen([user(RED)], defer=True)
    assert texts(store.listen([user(ORDER)]).forgotten) == [RED]


@pytest.mark.parametrize("defer", [False, True])
@pytest.mark.parametrize("later", [RED, BLUE])
def test_what_is_said_after_an_order_stays(store, later, defer):
    store.listen([user(RED), user(f"{ORDER} {later}")], defer=defer)
    store.catch_up()
    assert live(store) == [later]


@pytest.mark.parametrize(
    ("turns", "left"),
    [
        ([FLAT, RED, "Oh, forget that."], [FLAT]),
        ([FLAT, f"{RED} Forget that."], [FLAT]),
        ([f"{RED} {FLAT}", "Forget that."], [RED, FLAT]),
        ([RED, "Is it late?", "Forget that."], [RED]),
        ([RED, "Is it late? Forget that."], [RED]),
    ],
)
def test_that_is_the_one_thing_that_was_just_stored(store, turns, left):
    for turn in turns:
        store.listen([user(turn)], key="a")
    assert live(store) == left


def test_an_order_is_carried_out_once(store):
    history = [user(RED), user(ORDER)]
    (memory,) = store.listen(history, key="a").forgotten
    store.restore(memory.id)
    store.listen(history, key="a")
    store.listen([*history, user(FLAT)], key="a")
    store.rebuild()
    store.catch_up()
    assert live(store) == [RED, FLAT]


@pytest.mark.parametrize("how", ["retract", "edit"])
def test_an_order_goes_with_its_turn(store, how):
    heard = store.listen([user(RED), user(BLUE), user(ORDER, id="m")], key="a")
    assert live(store) == []
    if how == "retract":
        store.retract(heard.reports[-1].observation_id)
    else:
        store.listen([user("Is it late?", id="m")], key="a")
    (memory,) = store.recall("door").memories
    assert (memory.text, texts(memory.replaces)) == (BLUE, [RED])

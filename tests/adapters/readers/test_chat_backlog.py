"""What `ChatReader` is sent when work is late, slow or failing, and after words are withdrawn."""

import json
import time
from datetime import timedelta

import pytest

import stilltrue
from stilltrue import NewMemory
from stilltrue.adapters.readers.chat import model
from stilltrue.chat import ChatReader
from stilltrue.testing import WordScreen
from tests.adapters.readers.chat_model import field, reads_the_world
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import Clock, day, live


class World:
    """Reads the world's sentences and orders to forget, but never gets a turn about mud right."""

    def __init__(self):
        self.sent = []

    def __call__(self, messages):
        self.sent.append(messages[-1]["content"])
        text = field(messages, "TEXT")
        if field(messages, "WORDS"):
            return '{"answer": "forget"}'
        if text.startswith("Forget"):
            return json.dumps({"statements": [{"quote": text, "kind": "forget"}], "findings": []})
        return "Sorry, no." if "mud" in text else reads_the_world(messages)


@pytest.fixture
def world():
    return World()


@pytest.fixture
def store(world):
    return stilltrue.open(":memory:", reader=ChatReader(world), screen=WordScreen())


def hear(store, *texts, **options):
    return store.listen([("user", text) for text in texts], **options)


def test_late_memories_share_one_request_for_each_observation(store, world):
    for number in range(4):
        hear(store, f"The box{number} is blue.", at=day(1 + number))
    world.sent.clear()
    store.remember_all(NewMemory(f"The box{n} is red.", at=day(0)) for n in range(3, 9))
    assert store.catch_up().pending == 0 and not store.verify()
    assert "The box3 is red." not in live(store)
    assert len(world.sent) <= 6 + 4 + 1  # Their own checks, the turns, and one second opinion.


def test_a_recall_reads_a_deferred_observation_once(store, world):
    store.remember_all((NewMemory(f"The box{n} is red.") for n in range(6)), check=False)
    store.observe("The box1 is blue. Red was dull.", defer=True)
    served = store.recall("red").memories
    assert "The box1 is red." not in [x.text for x in served]
    assert not any(x.unchecked for x in served)
    assert (store.catch_up().pending, len(world.sent)) == (0, 2)


@pytest.mark.parametrize("work", [lambda x: x.catch_up(), lambda x: x.recall("door")])
def test_turns_that_never_get_a_usable_reply_block_no_other(store, work):
    hear(store, "One mud.", "Two mud.", "Three mud.", "The door is red.", defer=True)
    assert "can't be used" in work(store).error
    assert live(store) == ["The door is red."]


def test_an_order_to_forget_after_such_a_turn_leads_to_a_question(store):
    hear(store, "The door is red.")
    hear(store, "Such mud.")
    heard = hear(store, "Forget the door.")
    assert (heard.error, heard.pending, len(heard.questions)) == (None, 0, 1)


@pytest.mark.parametrize("backend", SHARED)
def test_a_lease_lasts_for_as_long_as_a_reply_takes(backend, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "RENEW_EVERY", 0.01)
    clock, taken = Clock(day(0)), []

    def slow(messages):
        for _ in range(3):
            clock.now += timedelta(seconds=40)
            time.sleep(0.3)
        taken.append(other.catch_up(shared=True).done)
        return reads_the_world(messages)

    options = {"screen": WordScreen(), "clock": clock}
    with (
        fresh_database(backend, tmp_path) as db,
        stilltrue.open(db, reader=ChatReader(slow), **options) as store,
        stilltrue.open(db, reader=ChatReader(reads_the_world), **options) as other,
    ):
        assert hear(store, "The door is red.").error is None
    assert taken == [0]


@pytest.mark.parametrize("removal", ["forget", "retract", "erase"])
def test_withdrawn_words_are_not_sent_as_the_setting_of_other_words(store, world, removal):
    first = "The gate is tall. The door is scarlet."
    door = hear(store, first, key="chat", at=day(1)).memories[1]
    said_as = store.history(door.id)[0].observation_id
    getattr(store, removal)(door.id if removal == "forget" else said_as)
    world.sent.clear()
    hear(store, first, "The roof is flat.", key="chat")
    assert world.sent and "scarlet" not in "".join(world.sent)
    store.remember("The gate is low.", at=day(0))
    assert [x for x in world.sent if 'TEXT "The gate is tall."' in x]
    assert not [x for x in world.sent if 'TEXT "The gate' in x and "AFTER TEXT" in x]


def test_a_forgotten_memory_is_not_sent_with_the_one_that_replaced_it(store, world):
    old = store.remember("The door is scarlet.")
    hear(store, "The door is blue.")
    store.forget(old.id)
    hear(store, "The roof is flat.")
    assert "blue" in world.sent[-1] and "scarlet" not in world.sent[-1]


def test_an_order_to_forget_is_not_sent_again(store, world):
    turns = ["The door is scarlet.", "Forget that the door is scarlet."]
    assert hear(store, *turns, key="chat").forgotten
    hear(store, *turns, "The roof is flat.", key="chat")
    assert "flat" in world.sent[-1] and "scarlet" not in world.sent[-1]

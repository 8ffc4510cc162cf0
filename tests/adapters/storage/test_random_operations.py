"""Seeded runs of everything that writes, by forked processes that are killed at any point."""

import json
import os
import random
import signal
import time

import pytest

from stilltrue import InvalidInput, Status
from tests.adapters.storage.support import open_store, processes, stored_bytes

pytestmark = pytest.mark.subprocess

DECISIONS = ("keep", "retire", "restore", "freeze", "unfreeze", "pin", "unpin", "forget", "undo")


def operate(store, chance, journal):
    """Say what is about to be erased, and what was acknowledged, on a descriptor."""

    def note(*entry):
        os.write(journal, f"{json.dumps(entry)}\n".encode())

    word = f"zq{chance.getrandbits(48):012x}"
    text = f"Thing{chance.randrange(4)} is {chance.choice(['', 'maybe '])}{word}."
    names = {"speaker": f"{word}x", "source": f"{word}y", "defer": chance.random() < 0.3}
    memories, observations = store.memories(list(Status)), store.observations()
    roll = chance.random()
    if roll < 0.3 or not (memories and observations):
        note("stored", store.remember(text, **names).id, word)
    elif roll < 0.55:
        note("stored", store.observe(text, **names).observation_id, word)
    elif roll < 0.8:
        getattr(store, chance.choice(DECISIONS))(chance.choice(memories).id)
    elif roll < 0.88:
        store.retract(chance.choice(observations).id)
    elif roll < 0.92:
        store.recall("Thing1", settle=3)
    else:
        chosen = chance.choice([*memories, *observations])
        note("erasing", chosen.text)
        store.erase(chosen.id)
        note("erased", chosen.text)


def work(db, seed, journal):
    """Two forked children share a handle that was opened before them, until they are killed."""
    store, chance = open_store(db), random.Random(seed)
    descriptor = os.open(journal, os.O_WRONLY | os.O_APPEND)
    goal = os.path.getsize(journal) + chance.randrange(600, 1200)
    children = []
    for own in (random.Random(chance.random()) for _ in range(2)):
        if (child := os.fork()) == 0:
            try:
                while True:
                    try:
                        operate(store, own, descriptor)
                    except InvalidInput:
                        continue
            finally:
                os._exit(1)
        children.append(child)
    store.close()
    deadline = time.monotonic() + 60
    while os.path.getsize(journal) < goal and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(chance.random() / 20)
    for child in children:
        os.kill(child, signal.SIGKILL)
    assert [os.waitpid(child, 0)[1] for child in children] == [signal.SIGKILL] * 2


@pytest.mark.parametrize("seed", range(2))
def test_nothing_acknowledged_is_lost_and_nothing_erased_is_left(shared_db, seed, tmp_path_factory):
    (journal := tmp_path_factory.mktemp("journal") / "lines").touch()
    for round in range(4):
        process = processes().Process(target=work, args=(shared_db, 10 * seed + round, journal))
        process.start()
        process.join(120)
        assert process.exitcode == 0
    entries = [json.loads(line) for line in journal.read_text().splitlines()]
    with open_store(shared_db) as store:
        store.erase(last := store.remember("Last is zq0.").id)
        assert (store.catch_up().pending, store.verify()) == (0, [])
        texts = {x.id: x.text for x in (*store.memories(list(Status)), *store.observations())}
        assert texts[last] == ""
    doomed = " ".join(text for what, text, *_ in entries if what == "erasing")
    erased = " ".join(text for what, text, *_ in entries if what == "erased")
    stored, left = [entry[1:] for entry in entries if entry[0] == "stored"], stored_bytes(shared_db)
    assert len(stored) > 30
    for id, word in stored:
        assert word in texts[id] or word in doomed
        assert word not in erased or word.encode() not in left

"""What erasure leaves behind."""

import random
import re
from contextlib import closing

import pytest

from stilltrue import NewMemory, Rejected
from stilltrue.adapters.wiring import open_storage
from tests.adapters.storage.support import day, ident, open_store, run_sql, stored_bytes, texts_of


def on_disk(folder, words):
    """Those of these words that some file holds, in any letter case."""
    files = [path.read_bytes().lower() for path in folder.iterdir()]
    return [word for word in words if any(word.lower().encode() in file for file in files)]


@pytest.fixture
def store(tmp_path):
    """A store that stays open, as does a second handle, so that no closing tidies its files."""
    with open_store(tmp_path / "a.db") as store, open_store(tmp_path / "a.db"):
        store.remember_all(
            (NewMemory(f"Port{n} is open.", at=day(0)) for n in range(100)), check=False
        )
        yield store


def test_a_memory_leaves_no_text_excerpt_or_reason(store, tmp_path):
    page = "Notes. The code is Quokka, since the Wombat audit. More."
    memory = store.remember("The code is Quokka.", document=page, quote="The code is Quokka")
    store.keep(memory.id, why="Numbat told me.")
    words = ["Quokka", "Wombat", "Numbat"]
    assert on_disk(tmp_path, words) == words
    assert store.erase(memory.id).still_in == ()
    assert on_disk(tmp_path, words) == []
    assert store.verify() == []


def test_a_long_observation_leaves_no_text_and_no_successor(store, tmp_path):
    report = store.observe("Port7 is Quokka.", at=day(1))
    long = store.observe(" ".join(f"Wombat number {n} passed by." for n in range(600)), at=day(2))
    assert "Port7 is Quokka." in texts_of(store.memories())
    assert on_disk(tmp_path, ["Quokka", "Wombat"]) == ["Quokka", "Wombat"]
    store.erase(report.observation_id)
    store.erase(long.observation_id)
    assert on_disk(tmp_path, ["Quokka", "Wombat"]) == []
    store.rebuild()
    assert store.verify() == []


def test_a_namespace_leaves_nothing_and_spares_the_others(store, tmp_path):
    other = store.within("other")
    other.remember("The code is Quokka.", at=day(0))
    other.observe("The code is Wombat.", at=day(1))
    other.observe("The code is Bilby.", defer=True)
    with pytest.raises(Rejected):
        other.remember("The Numbat is ill.", document="The Dingo is well.")
    words = ["Quokka", "Wombat", "Bilby", "Numbat"]
    assert on_disk(tmp_path, words) == words
    other.erase_namespace()
    assert on_disk(tmp_path, words) == []
    assert (other.pending(), other.verify(), len(store.memories())) == (0, [], 100)


def test_copies_left_by_pages_that_split_or_merged_are_cleared(tmp_path):
    """`secure_delete` alone misses these."""
    chance = random.Random(1)
    texts = {ident(n): f"quokka{n:05}" + " pad" * chance.randrange(100) for n in range(3_000)}
    gone = chance.sample(sorted(texts), 2_000)
    with closing(open_storage(tmp_path / "a.db")) as storage:
        with storage.write("a") as writer:
            writer.put_texts({id: {"text": text} for id, text in texts.items()})
            for id in gone:
                writer.drop_texts([id])
        storage.scrub()
        assert on_disk(tmp_path, [texts[id][:11] for id in gone]) == []


def test_erasure_keeps_positions_and_drops_vectors_words_and_fingerprints(shared_db):
    with open_store(shared_db) as store:
        for number in range(5):
            store.within("other").observe(f"Note {number}.", defer=True)
            store.remember(f"Port{number} is open.")
        log = store.log()
        for memory in store.memories():
            store.erase(memory.id)
        assert store.log()[: len(log)] == log
    for table in ("vectors", "words", "records WHERE fingerprint IS NOT NULL"):
        assert run_sql(shared_db, f"SELECT count(*) FROM {table}") == [(0,)]
    assert run_sql(shared_db, "SELECT DISTINCT namespace FROM texts") == [("other",)]


def test_a_text_erased_while_the_judge_reads_it_does_not_come_back(tmp_path):
    def judge(pair):
        store.erase(report.observation_id)
        return "superseded"

    with open_store(tmp_path / "a.db", judge) as store:
        store.remember("The code is old.")
        report = store.observe("The code is Quokka.", defer=True)
        assert store.catch_up().pending == 0
        assert (texts_of(store.memories()), store.verify()) == (["The code is old."], [])
        assert on_disk(tmp_path, ["Quokka"]) == []


def test_no_name_and_nothing_made_from_the_text_outlives_an_erasure(shared_db):
    def erased_log(store, text):
        names = {"speaker": "Zephyrine", "source": "zephyrine@example.com", "kind": "Zephyrine's"}
        drawn = {"document": text, "document_name": "Zephyrine.txt"}
        memory = store.remember(text, at=day(0), **names, **drawn)
        store.remember(text, at=day(1), **names, **drawn)
        store.erase(store.keep(memory.id, by="Zephyrine").id)
        return re.sub(r"[0-9a-f]{24}", "", repr([entry.event for entry in store.log()]))

    logs = []
    for pin in (4821, 1234):
        with open_store(shared_db, namespace=f"n{len(logs)}", clock=lambda: day(2)) as store:
            logs.append(erased_log(store, f"My PIN is {pin}."))
    assert logs[0] == logs[1]
    assert b"zephyrine" not in stored_bytes(shared_db)

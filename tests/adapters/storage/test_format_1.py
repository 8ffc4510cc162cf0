"""What format 1 wrote stays readable."""

import sqlite3
from contextlib import closing
from pathlib import Path

from stilltrue.adapters.storage.transfer import import_store
from tests.adapters.storage import story
from tests.adapters.storage.support import open_store, texts_of

FIXTURES = Path(__file__).parents[2] / "fixtures"
EVENTS = len((FIXTURES / "format-1.jsonl").read_bytes().splitlines()) - 2


def assert_whole(store):
    other = store.within("other")
    assert len(store.log()) + len(other.log()) == EVENTS
    assert (store.verify(), other.verify()) == ([], [])
    assert texts_of(store.memories()) == story.LIVE
    assert texts_of(store.recall("port", 1).memories) == ["The port is 82."]
    assert other.catch_up().done == 1
    assert texts_of(other.memories()) == ["The port is 2222."]


def test_a_store_of_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript((FIXTURES / "format-1.sql").read_text("utf-8"))
    with open_store(tmp_path / "a.db") as store:
        assert_whole(store)


def test_an_export_of_format_1_imports_whole(storage):
    with (FIXTURES / "format-1.jsonl").open("rb") as source:
        assert import_store(storage, source) == EVENTS
    assert_whole(open_store("", storage=storage))

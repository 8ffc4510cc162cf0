"""What the first release stored opens whole, under today's rules."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from attrs import evolve

import stilltrue
from stilltrue import Rule, Status, StorageError
from stilltrue.adapters.storage import migration
from stilltrue.adapters.wiring import migrate_store
from stilltrue.hosts import Item, Mirror
from tests.adapters.hosts.notes import Notes as Table
from tests.adapters.storage import story
from tests.adapters.storage.support import (
    fresh_database,
    open_store,
    processes,
    run_sql,
    stored_bytes,
    texts_of,
)
from tests.fixtures.make_format_1 import NOW, Notes

FIXTURES = Path(__file__).parents[2] / "fixtures"


def load(db, name="format-1-faults"):
    """Make the store as the first release left it."""
    if "://" in str(db):
        run_sql(db, (FIXTURES / f"{name}.postgres.sql").read_text("utf-8") + "; ANALYZE")
        return db
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((FIXTURES / f"{name}.sql").read_text("utf-8"))
    return db


def import_into(db, name):
    with (FIXTURES / f"{name}.jsonl").open("rb") as source:
        return stilltrue.import_store(db, source)


def assert_whole(store):
    other, lines = store.within("other"), (FIXTURES / "format-1.jsonl").read_bytes().splitlines()
    now = {(entry.id, entry.version) for entry in (*store.log(), *other.log())}
    assert len(lines) - 2 <= len(now)
    assert (store.verify(), other.verify()) == ([], [])
    assert texts_of(store.memories()) == story.LIVE
    (roof,) = store.recall("roof", 1).memories
    assert (roof.speaker, roof.source, roof.kind) == ("Bo", "user", "fact")
    (gate,) = store.recall("gate", 1).memories
    assert ("Åsa", "I looked.") in [(step.by, step.why) for step in store.why(gate.id).steps]
    assert [memory.status for memory in store.replace_document("page", "Gone.")] == []
    assert store.observe("The port is 82.", key="first").verdicts
    assert other.catch_up().done == 1
    assert texts_of(other.memories()) == ["The port is 2222."]


def test_a_file_with_every_event_opens_whole(tmp_path):
    before = run_sql(path := load(tmp_path / "a.db", "format-1"), _PLACES)
    with open_store(path) as store:
        assert run_sql(path, _PLACES)[: len(before)] == before
        assert_whole(store)


_PLACES = "SELECT rowid, originator_id, originator_version FROM stored_events ORDER BY 1"


def test_an_export_with_every_event_imports_whole(shared_db):
    lines = (FIXTURES / "format-1.jsonl").read_bytes().splitlines()
    assert import_into(shared_db, "format-1") == json.loads(lines[-1])["events"]
    with open_store(shared_db) as store:
        assert_whole(store)


@pytest.fixture(
    scope="module", params=["sqlite", "postgres", "sqlite from export", "postgres from export"]
)
def migrated(request, tmp_path_factory):
    with fresh_database(request.param.split()[0], tmp_path_factory.mktemp("old")) as db:
        if "export" in request.param:
            import_into(db, "format-1-faults")
        else:
            migrate_store(load(db))
        yield db


@pytest.fixture
def store(migrated):
    with open_store(migrated, lambda _: "superseded") as opened:
        yield opened


def beliefs(store):
    return {
        memory.text: [*(x.rule for x in memory.concerns), *("rival" for _ in memory.rivals)]
        for memory in store.memories()
    }


@pytest.mark.parametrize(
    ("namespace", "expected"),
    [
        ("kept", {"Standup is at 9.": [Rule.UPGRADE], "I think standup is at 10.": []}),
        ("restored", {"Standup is at 9.": ["rival"], "Standup is at 10.": ["rival"]}),
        ("unseen", {"The rent is 840.": [Rule.UNSEEN]}),
        ("assistant", {"The rent is 840.": []}),
        ("will", {"My standup is at 9.": [Rule.UPGRADE]}),
        ("echo", {"The verbose flag is -v.": [Rule.UPGRADE]}),
        ("frozen", {"The rent is 840.": [Rule.RETRACTED]}),
        ("repeated ahead", {"The rent is 840.": [Rule.UPGRADE]}),
        ("lapsing ahead", {"The rent is 840.": [Rule.UPGRADE]}),
    ],
)
def test_todays_rules_apply_and_retire_nothing_by_themselves(store, namespace, expected):
    store = store.within(namespace)
    assert (beliefs(store), store.verify()) == (expected, [])
    store.observe("Anything.", speaker="assistant")  # Folds each memory again.
    assert beliefs(store) == expected


def test_a_future_date_counts_from_when_it_was_recorded(store):
    store = store.within("misdated")
    store.catch_up()
    assert texts_of(store.memories()) == ["The rent is 950."]
    assert max(memory.at.year for memory in store.memories(list(Status))) == 2025


def test_ties_keep_their_order(store):
    (memory,) = store.within("tied").memories()
    assert [concern.rule for concern in memory.concerns] == [Rule.SIMULTANEOUS]


def test_what_was_erased_leaves_no_name_checksum_or_sentence(store, migrated):
    assert [x for x in (b"zephyrine", b"quokka") if x in stored_bytes(migrated)] == []
    events = [entry.event for name in store.namespaces() for entry in store.within(name).log()]
    assert max(event.moment.rank for event in events if hasattr(event, "moment")) < 20


def test_a_mirror_knows_its_items_and_dropped_ones_fall_due(store):
    mirror = Mirror(store, Notes(a="The door is red.", b="The car is fast."))
    synced = mirror.sync()
    assert (synced.added, synced.memories["b"].erased) == (0, True)
    (dropped,) = mirror.store.mentions("Wombat")
    assert type(mirror.store.history(dropped.id)[-1]).__name__ == "Absent"


def test_a_host_whose_name_holds_a_hash_keeps_its_keys(store):
    host = Notes(a="The door is red.", b="The car is fast.")
    host.name = "mem0:ana#1234"
    mirror = Mirror(store, host)
    synced = mirror.sync()
    assert (synced.added, synced.removed, list(synced.skipped)) == (0, 1, ["b"])
    assert texts_of(mirror.store.memories()) == ["The door is red."]


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("edit", ["none", "at once", "later", "later, undated"])
def test_an_item_that_was_erased_stays_out_until_it_is_edited(tmp_path, hidden, edit):
    """The first release's mark moved its date, to a day after the erasure."""
    host = Table()
    host.items = {"b": Item("b", "The car is fast.", NOW + timedelta(days=hidden), hidden)}
    with open_store(load(tmp_path / "a.db")) as store:
        mirror = Mirror(store, host)
        if edit != "at once":
            assert list(mirror.sync().skipped) == host.hidden() == ["b"]
        if edit == "later, undated":
            host.items["b"] = evolve(host.items["b"], text="The car is electric.")
        elif edit != "none":
            host.items["b"] = evolve(host.items["b"], text="The car is slow.", at=datetime.now(UTC))
        assert (mirror.sync().added, host.hidden()) == ((0, ["b"]) if edit == "none" else (1, []))


def test_it_says_what_changed_and_is_done_once(shared_db):
    done = migrate_store(load(shared_db))
    changed = {change.namespace for change in done.changed}
    assert changed == {
        *("kept", "restored", "misdated", "unseen", "assistant", "echo", "frozen"),
        *("repeated ahead", "lapsing ahead"),
    }
    assert "in 'repeated ahead': was active, settled; is needs_review" in "\n".join(done.lines())
    assert "in 'echo': was active, settled; is needs_review, settled" in "\n".join(done.lines())
    assert migrate_store(shared_db) is None


def test_a_file_is_migrated_when_it_is_opened_and_says_so(tmp_path, caplog):
    open_store(load(tmp_path / "a.db")).close()
    assert "to format 3" in caplog.text
    assert run_sql(tmp_path / "a.db", "PRAGMA user_version") == [(3,)]


def test_for_reading_only_a_scratch_copy_is_migrated(tmp_path):
    before = load(path := tmp_path / "a.db").read_bytes()
    with open_store(path, read_only=True, namespace="assistant") as store:
        assert texts_of(store.recall("rent").memories) == ["The rent is 840."]
        with pytest.raises(StorageError, match="read-only"):
            store.remember("The lift is slow.")
    assert path.read_bytes() == before


def test_a_server_waits_for_the_command_and_other_roles_keep_their_rights(postgres_url, role):
    name, url = role
    run_sql(load(postgres_url), f"GRANT USAGE ON SCHEMA stilltrue TO {name}")
    run_sql(postgres_url, f"GRANT ALL ON ALL TABLES IN SCHEMA stilltrue TO {name}")
    run_sql(postgres_url, f"GRANT ALL ON ALL SEQUENCES IN SCHEMA stilltrue TO {name}")
    with pytest.raises(StorageError, match="stilltrue migrate"):
        open_store(url)
    migrate_store(postgres_url)
    with open_store(url) as store:
        assert Mirror(store, Notes(z="The lift is slow.")).sync().added == 1


def killed_at(db, count):
    done = migration._refolded

    def dying(*arguments):
        nonlocal count
        if not (count := count - 1):
            os.kill(os.getpid(), signal.SIGKILL)
        return done(*arguments)

    migration._refolded = dying
    migrate_store(db)


@pytest.mark.subprocess
@pytest.mark.parametrize("count", [1, 11])
def test_a_killed_migration_leaves_the_store_as_it_was(shared_db, count):
    everything = (
        "SELECT originator_id, originator_version, topic, state FROM stored_events ORDER BY 1, 2"
    )
    before = run_sql(load(shared_db), everything)
    child = processes().Process(target=killed_at, args=(shared_db, count))
    child.start()
    child.join(120)
    assert (child.exitcode, run_sql(shared_db, everything)) == (-signal.SIGKILL, before)
    assert migrate_store(shared_db).events == len(before)

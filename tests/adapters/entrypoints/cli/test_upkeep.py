import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from stilltrue import StorageError, Store, Votes
from stilltrue.adapters.entrypoints.cli import transfer
from tests.adapters.storage.test_format_1 import load


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        ("keep", "active"),
        ("retire", "refuted"),
        ("retire restore", "active"),
        ("keep freeze", "frozen"),
        ("keep freeze unfreeze", "active"),
        ("pin", "needs review, pinned"),
        ("pin unpin", "needs review"),
        ("forget", "forgotten"),
        ("keep undo", "needs review"),
    ],
)
def test_a_decision_is_shown_and_recorded_with_who_and_why(cli, steps, state):
    id = cli.remember("The door is red.")
    cli.observe("The door is odd.")
    for step in steps.split():
        printed = cli(step, id, "--by", "maya", "--why", step).stdout
    assert f"{id}  {state}  The door is red." in printed
    decisions = [(s["by"], s["why"]) for s in cli.json("why", id)["steps"] if s["by"]]
    assert decisions == [("maya", step) for step in steps.split()]


def test_retracting_a_source_puts_back_what_it_retired(cli):
    id = cli.remember("The door is red.")
    cli.observe("The door is blue.", "--source", "scraper")
    cli("retract", id, "--source", "scraper", exit=2)
    assert id in cli("retract", "--source", "scraper").stdout
    assert cli.texts() == ["The door is red."]


def test_erasing_names_the_records_that_still_hold_the_text(cli):
    id = cli.remember("The door is red.")
    seen = cli.observe("As I said: The door is red.")
    assert f"still in: {seen}" in cli("erase", id).stdout
    assert "(erased)" in cli("ls", "--all").stdout


def test_erasing_a_namespace_must_be_confirmed_and_spares_the_others(cli):
    cli.remember("The door is red.")
    cli.remember("The roof is flat.", "--namespace", "other")
    cli("erase", "--yes", exit=2)
    cli("erase", "--all", "--yes", "--namespace", "typo", exit=2)
    assert "--yes" in cli("erase", "--all", input="y\n", exit=2).stderr
    assert cli.texts() == ["The door is red."]
    cli("erase", "--all", "--yes")
    assert (cli.texts(), cli.texts("--namespace", "other")) == ([], ["The roof is flat."])


def test_catch_up_crosses_namespaces_only_when_asked(cli):
    cli.remember("The door is red.", "--namespace", "a")
    cli.observe("The door is blue.", "--namespace", "a", "--defer")
    assert cli.json("catch-up")["done"] == 0
    assert cli.json("catch-up", "--all-namespaces") == {"done": 1, "pending": 0, "error": None}


def test_what_if_lists_differences_and_writes_nothing(cli):
    id = cli.remember("The door is red.")
    cli.judge.script = lambda pair: Votes(bears=1, still_true=0.3, replaces=0, partial=0)
    cli.observe("The door is gone.")
    before = cli.json("log")
    row = cli("what-if", "--contradict-max", "0.2").stdout.splitlines()[1]
    assert row == f"{id}  refuted  needs review  The door is red."
    assert cli.json("log") == before
    assert "--margin 0.05" in cli("what-if", exit=2).stderr
    assert "from 0 to 1" in cli("what-if", "--margin", "nan", exit=2).stderr


def test_verify_finds_a_damaged_projection_and_rebuild_mends_it(cli):
    id = cli.remember("The door is red.")
    with closing(sqlite3.connect("stilltrue.db")) as db, db:
        db.execute("UPDATE records SET status = 'refuted' WHERE kind = 'memory'")
    assert id in cli("verify", exit=1).stdout
    cli("rebuild")
    assert cli.json("verify") == []


@pytest.mark.parametrize("file", ["backup.jsonl", "-"])
def test_an_export_imports_as_the_same_store(cli, file):
    cli.remember("The door is red.", "--namespace", "a")
    cli.observe("The door is blue.", "--namespace", "a")
    printed = cli("export", file).stdout
    assert cli.json("import", file, "--db", "copy.db", input=printed)["events"] > 0
    listing = "ls", "--all", "--namespace", "a"
    assert cli.json(*listing, "--db", "copy.db") == cli.json(*listing)


@pytest.mark.parametrize("file", ["./stilltrue.db", "memory.db", "notes.jsonl"])
def test_an_export_replaces_only_an_earlier_export(cli, file):
    cli.remember("The door is red.")
    cli.remember("The roof is flat.", "--db", "memory.db")
    Path("notes.jsonl").write_text('{"text": "Mine."}\n')
    before = Path(file).read_bytes()
    assert "is not an export" in cli("export", file, exit=2).stderr
    assert Path(file).read_bytes() == before
    for _ in range(2):
        cli("export", "backup.jsonl")


def test_one_namespace_is_exported_alone(cli):
    cli.remember("The door is red.")
    cli.remember("The roof is flat.", "--namespace", "other")
    cli("export", "other.jsonl", "--namespace", "other")
    assert "door" not in Path("other.jsonl").read_text()
    cli("import", "other.jsonl", "--db", "copy.db")
    assert cli.texts("--db", "copy.db", "--namespace", "other") == ["The roof is flat."]


def test_a_failed_export_spares_the_earlier_backup(cli, monkeypatch):
    def fill_the_disk(db, out, namespace):
        out.write(b"half")
        raise OSError(28, "No space left on device")

    cli.remember("The door is red.")
    cli("export", "backup.jsonl")
    earlier = Path("backup.jsonl").read_text()
    monkeypatch.setattr(transfer.wiring, "export_store", fill_the_disk)
    assert "No space left" in cli("export", "backup.jsonl", exit=1).stderr
    assert Path("backup.jsonl").read_text() == earlier
    assert sorted(path.name for path in Path().iterdir()) == ["backup.jsonl", "stilltrue.db"]


def test_migrate_says_what_changed(cli):
    load("stilltrue.db")
    assert "in 'echo': was active, settled; is needs_review" in cli("migrate").stdout
    assert "already" in cli("migrate").stdout


@pytest.mark.parametrize("command", [["ls"], ["remember", "The door is red."]])
def test_connection_settings_are_never_a_file_name_or_shown(cli, command):
    assert "hunter2" not in cli(*command, "--db", "host=db password=hunter2", exit=2).output
    assert list(Path().iterdir()) == []


def test_the_demo_stays_out_of_a_real_store(cli, monkeypatch):
    cli.remember("The door is red.")
    monkeypatch.setenv("STILLTRUE_DB", "stilltrue.db")
    cli("demo")
    cli("demo", "--db", "stilltrue.db", exit=2)
    assert cli.texts() == ["The door is red."]


def test_the_demo_stops_when_its_judge_fails(cli):
    cli.judge.down = True
    assert "no route to the judge" in cli("demo", exit=1).stderr


def test_a_worker_outlasts_a_storage_failure(cli, monkeypatch):
    cli.remember("The door is red.")
    cli.observe("The door is blue.", "--defer")
    catch_up, failures = Store.catch_up, [StorageError("The server went away.")]

    def unsteady(store, **options):
        if failures:
            raise failures.pop()
        backlog = catch_up(store, **options)
        signal.raise_signal(signal.SIGTERM)
        return backlog

    monkeypatch.setattr(Store, "catch_up", unsteady)
    assert "Will try again. The server went away." in cli("worker").stderr
    assert cli.texts() == ["The door is blue."]

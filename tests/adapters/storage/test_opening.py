"""Stores that can't be opened or written, and what the error says."""

import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

import pytest

from stilltrue import InvalidInput, StorageError
from stilltrue.adapters.storage import sqlite
from stilltrue.adapters.wiring import open_storage
from tests.adapters.storage import jobs
from tests.adapters.storage.support import open_store, processes, run_sql, texts_of


def in_a_child(job, *arguments):
    with processes().Pool(1) as pool:
        return pool.apply(job, arguments)


def test_a_file_that_is_no_store_is_refused_and_left_as_it_is(tmp_path):
    notes, theirs = tmp_path / "notes.txt", tmp_path / "theirs.db"
    notes.write_text("Not a database.\n" * 100)
    run_sql(theirs, "CREATE TABLE texts (x)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, message in [
        (notes, "not a stilltrue store"),
        (theirs, "another program's"),
        (tmp_path, "is a folder"),
        (tmp_path / "missing" / "a.db", "no folder"),
    ]:
        with pytest.raises(StorageError, match=message):
            open_store(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_file_that_was_cut_short_is_an_error_and_not_an_empty_store(tmp_path):
    path = tmp_path / "a.db"
    with open_store(path) as store:
        store.remember("The port is 80.")
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(StorageError, match="malformed"), open_store(path) as store:
        store.memories()


def test_a_new_store_and_its_side_files_are_their_owners_alone(tmp_path):
    with open_store(tmp_path / "a.db") as store:
        store.remember("The port is 80.")
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 3


def test_a_sqlite_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr(sqlite.sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"needs 3\.35 or later"):
        open_store(":memory:")


def test_a_path_on_a_share_names_no_host_in_its_uri(tmp_path):
    assert sqlite._uri_path(PureWindowsPath(r"\\nas\team\a b.db")) == "//nas/team/a%20b.db"
    assert sqlite._uri_path(PureWindowsPath(r"C:\a.db")) == "/C:/a.db"
    open_store(f"/{tmp_path}/a.db").close()
    assert (tmp_path / "a.db").exists()


def test_a_path_is_never_read_as_a_uri(tmp_path):
    with open_store(tmp_path / "a ?mode=ro#%41é.db") as store:
        store.remember("The port is 80.")
    assert [path.name for path in tmp_path.iterdir()] == ["a ?mode=ro#%41é.db"]


def test_a_newer_format_is_refused_by_name(shared_db):
    open_store(shared_db).close()
    server = "://" in shared_db
    run_sql(
        shared_db, "UPDATE store_format SET format = 4" if server else "PRAGMA user_version = 4"
    )
    with pytest.raises(StorageError, match=r"in format 4, .* up to format 3"):
        open_store(shared_db)


def test_a_newer_event_is_refused_by_name(shared_db):
    with open_store(shared_db) as store:
        store.remember("The port is 80.")
        run_sql(shared_db, "UPDATE stored_events SET topic = 'memory.remembered/3'")
        with pytest.raises(StorageError, match=r"memory\.remembered/3"):
            store.memories()


def test_a_read_only_handle_reads_and_neither_writes_nor_creates(shared_db, tmp_path):
    with pytest.raises(StorageError, match="no store at"):
        open_store(shared_db, read_only=True)
    assert list(tmp_path.iterdir()) == []
    with open_store(shared_db) as store, open_store(shared_db, read_only=True) as reader:
        store.remember("The port is 80.")
        assert texts_of(reader.recall("port").memories) == ["The port is 80."]
        with pytest.raises(StorageError, match="read-only"):
            reader.remember("The lift is slow.")


@pytest.mark.subprocess
@pytest.mark.parametrize("folder_mode", [0o555, 0o777])
def test_a_write_protected_store_can_be_read(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.db"
        with open_store(path) as store:
            store.remember("The port is 80.")
        path.chmod(0o444)
        path.parent.chmod(folder_mode)
        found, error = in_a_child(jobs.as_another_user, jobs.read_then_write, path)
    assert found == ["The port is 80."]
    assert "read-only" in error


@pytest.mark.subprocess
def test_a_full_disk_loses_no_acknowledged_write(tmp_path):
    stored, error = in_a_child(jobs.fill_the_disk, tmp_path / "a.db", 600_000)
    assert stored and "full" in error
    with open_store(tmp_path / "a.db") as store:
        assert [memory.id for memory in store.memories()] == stored
        assert (store.catch_up().pending, store.verify()) == (0, [])


def test_a_database_that_may_not_grow_says_that_it_is_full(tmp_path):
    storage = open_storage(tmp_path / "a.db")
    with pytest.raises(StorageError, match="is full"), storage.write("a") as writer:
        writer.execute("PRAGMA max_page_count = 1")
        writer.put_texts({"a": {"text": "x" * 100_000}})
    storage.close()


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@/x", "postgresql:/me:hunter2@/x", "host=db password=hunter2"]
)
def test_another_kind_of_url_is_refused_without_being_quoted(url):
    with pytest.raises(InvalidInput, match="postgresql://") as caught:
        open_store(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.subprocess
def test_without_the_extra_postgres_gives_the_install_command(tmp_path):
    code = "import sys, stilltrue; sys.modules['psycopg'] = None; stilltrue.open(sys.argv[1])"
    url = f"postgresql:///x?host={tmp_path}"
    result = subprocess.run([sys.executable, "-c", code, url], capture_output=True, text=True)
    assert result.stderr.strip().endswith('pip install ".[postgres]"')

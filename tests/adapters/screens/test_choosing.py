"""Which screen a store is opened with, and when it is embedded again."""

import pytest

import stilltrue
from stilltrue.adapters import wiring
from stilltrue.application.store import context_of
from stilltrue.testing import WordScreen
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import open_world


def named(name):
    return type("Named", (WordScreen,), {"name": name})


@pytest.fixture(params=SHARED)
def db(request, tmp_path, monkeypatch):
    monkeypatch.delenv("STILLTRUE_SCREEN", raising=False)
    monkeypatch.setattr(wiring, "TunedScreen", named("english@2"))
    monkeypatch.setattr(wiring, "MultilingualScreen", named("multilingual@1"))
    with fresh_database(request.param, tmp_path) as found:
        yield found


def after_a_write(db, screen=None, **options):
    """The name of the screen that the namespace is then embedded with."""
    with open_world(db, screen=screen, **options) as store:
        assert store.remember("The door is red.").report.error is None
        store.observe("The roof is flat.")
        with context_of(store).reading() as work:
            return work.stored.screen()


def test_a_store_keeps_its_screen_until_another_is_named(db, monkeypatch):
    assert after_a_write(db, named("english@1")()) == "english@1"
    assert after_a_write(db) == "english@2"
    monkeypatch.setenv("STILLTRUE_SCREEN", "multilingual")
    assert after_a_write(db) == "multilingual@1"
    monkeypatch.delenv("STILLTRUE_SCREEN")
    assert after_a_write(db) == after_a_write(db, namespace="new") == "multilingual@1"
    assert after_a_write(db, "english") == "english@2"


@pytest.mark.parametrize("other", ["multilingual", named("mine")()])
def test_a_process_that_named_no_screen_leaves_the_vectors_of_another(db, other):
    with open_world(db, screen=None) as running:
        name = after_a_write(db, other)
        report = running.observe("The door is blue.")
        assert report.pending
        assert f"embedded with {name}" in report.error
        found = running.recall("door")
        assert [x.unchecked for x in found.memories] == [True]
        assert f"embedded with {name}" in found.error
    with open_world(db, screen=other) as store:
        store.catch_up()
        assert [x.text for x in store.memories()] == ["The door is blue."]


def test_an_unknown_screen_is_refused_before_a_store_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("STILLTRUE_SCREEN", "spanish")
    with pytest.raises(stilltrue.InvalidInput, match="STILLTRUE_SCREEN 'spanish'"):
        stilltrue.open(tmp_path / "m.db")
    assert not list(tmp_path.iterdir())

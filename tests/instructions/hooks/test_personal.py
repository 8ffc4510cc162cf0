"""Rules that all of one user's repositories share."""

import json

import pytest

from stilltrue.adapters.entrypoints.cli import serve
from tests.instructions.hooks.conftest import FOR_ALL, ORDER, RULE, Desk
from tests.world import open_world


@pytest.fixture
def other(desk, tmp_path, monkeypatch):
    """A second repository. Commands run in the first."""
    other = Desk(tmp_path)
    (root := tmp_path / "other").mkdir()
    other.root = root
    other.git("init", "-q")
    other.commit({"AGENTS.md": "- The roof is flat.\n"})
    with monkeypatch.context() as patch:
        patch.chdir(root)
        other.init("claude")
    desk.init("claude", "cursor")
    desk.warm()
    return other


def rules(desk):
    return [rule["text"] for rule in desk.status()["personal"]]


def test_only_a_typed_rule_that_is_said_to_hold_everywhere_is_shared(desk, other):
    desk.told("In all my projects, I want no tests.", agent="cursor")
    desk.told(f"{RULE} {FOR_ALL}")
    desk.settle(3)
    desk.until(lambda: rules(desk))
    assert rules(desk) == [FOR_ALL]
    told = other.told("Shall we start?")
    assert (FOR_ALL in told, RULE in told) == (True, False)
    assert other.told("Shall we go on?") == ""
    assert desk.told("Shall we start?", session="two").count(FOR_ALL) == 1
    assert FOR_ALL not in desk.cli("suggest").output


def test_the_repositorys_own_line_wins_there_and_only_there(desk, other):
    desk.commit({"AGENTS.md": "- The gate is red.\n"})
    desk.told()
    desk.told(FOR_ALL)
    desk.until(lambda: any(rule["overruled_by"] for rule in desk.status()["personal"]))
    assert desk.told(session="two") == desk.told("How is the gate?", session="two") == ""
    assert "overruled here" in desk.init("--status")
    assert FOR_ALL in other.told("Shall we start?")


def test_a_rule_is_forgotten_from_another_repository(desk, other):
    desk.told(FOR_ALL)
    desk.until(lambda: rules(desk))
    other.told(f"The wall is high. {ORDER}", session="far")
    desk.until(lambda: not rules(desk))
    told = other.told("Why?", session="far")
    assert ("Forgotten: " in told, "Ask the user" in told) == (True, False)
    assert FOR_ALL not in desk.told("How is the gate?", session="two")
    with open_world(desk.status()["personal_store"]) as store:
        assert store.mentions("wall") == []


def test_a_moved_memory_is_forgotten_brought_back_and_erased_with_its_original(desk, other):
    with desk.store() as store:
        id = store.remember(RULE).id
    desk.cli("everywhere", id[:8])
    assert RULE in other.told("Shall we start?")
    for command, left in (("forget", []), ("undo", [RULE])):
        desk.cli(command, id)
        other.told("Shall we go on?")
        desk.until(lambda left=left: rules(desk) == left)
    with desk.store() as store:
        store.erase(id)
    other.told("Shall we go on?")
    desk.until(lambda: not rules(desk))
    with open_world(desk.status()["personal_store"]) as store:
        assert store.mentions("master") == []


def test_undo_makes_a_rule_the_repositorys_own_again(desk, other):
    with desk.store() as store:
        id = store.remember(RULE, kind="instruction").id
    rule = json.loads(desk.cli("everywhere", id, "--json").stdout)
    desk.cli("everywhere", "--undo", rule["id"])
    assert other.told("Shall we start?") == ""
    assert RULE in desk.told("Shall we start?")


def test_commands_open_the_hooks_store_unless_there_is_another(desk, monkeypatch):
    desk.init("claude")
    with desk.store() as store:
        store.remember("The gate is open.")
    opened = []

    def stop(db, *_, **__):
        opened.append(db)
        raise SystemExit(0)

    assert "The gate is open." in desk.cli("ls").stdout
    monkeypatch.setattr(serve.common, "open_store", stop)
    desk.cli("serve")
    desk.cli("serve", "--db", "named.db")
    desk.write({"stilltrue.db": ""})
    desk.cli("serve")
    assert opened == [desk.status()["store"], "named.db", "stilltrue.db"]


def test_words_that_only_widen_the_rule_before_them_share_that_rule(desk, other):
    desk.told(f"The wall is high. {RULE} That goes for all my projects.")
    desk.until(lambda: rules(desk))
    assert rules(desk) == [RULE]

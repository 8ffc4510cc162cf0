"""A store stays with its repository through a move, and never goes with a copy."""

import shutil
import subprocess
from pathlib import Path

import pytest

from stilltrue.instructions.hooks import ownership
from tests.instructions.hooks.conftest import SETTINGS

SAID = "The gate is open."


@pytest.fixture
def desk(desk):
    desk.init("claude")
    with desk.store() as store:
        store.remember(SAID)
    desk.warm()
    return desk


def serves(desk, root):
    return SAID in desk.told("How is the gate?", at=root, settings=root / SETTINGS["claude"])


def copy(root, name, option="-r"):
    subprocess.run(["cp", option, root, other := root.with_name(name)], check=True)
    return other


@pytest.mark.parametrize("option", ["-r", "-a"])
def test_a_copy_is_told_nothing_and_not_heard_until_it_has_its_own_store(desk, monkeypatch, option):
    other = copy(desk.root, "other", option)
    assert not serves(desk, other)
    assert desk.reply("The gate is shut.", at=other) == {}
    assert "Run `stilltrue init`" in desk.reply(at=other)["systemMessage"]
    with monkeypatch.context() as patch:
        patch.chdir(other)
        assert desk.status()["memories"] == 0
        desk.init("claude")
        assert [hook["current"] for hook in desk.status()["hooks"]] == [True]
        desk.told("The roof is flat.", at=other, settings=other / SETTINGS["claude"])
        desk.settle(1)
        assert not serves(desk, other)
    assert serves(desk, desk.root)
    with desk.store() as store:
        assert store.mentions("roof") == store.mentions("shut") == []


@pytest.mark.parametrize("across_disks", [False, True])
def test_a_move_keeps_the_store_from_a_copy_that_is_used_first(desk, monkeypatch, across_disks):
    monkeypatch.chdir(desk.home)
    unused, used = copy(desk.root, "unused"), copy(desk.root, "used", "-a")
    assert not serves(desk, used)
    if across_disks:  # As mv does it.
        moved = copy(desk.root, "moved", "-a")
        shutil.rmtree(desk.root)
    else:
        moved = desk.root.rename(desk.root.with_name("moved"))
    subprocess.run(["git", "init", "-q", desk.root], check=True)
    assert [serves(desk, root) for root in (unused, used, moved)] == [False, False, True]


def test_a_copy_at_the_path_that_a_repository_has_left_gets_a_new_store(desk, monkeypatch):
    moved = desk.root.rename(desk.root.with_name("moved"))
    assert serves(desk, moved)
    monkeypatch.chdir(copy(moved, desk.root.name))
    desk.init("claude")
    assert [serves(desk, root) for root in (desk.root, moved)] == [False, True]


def test_undoing_the_original_hands_its_store_to_no_copy(desk):
    other = copy(desk.root, "other", "-a")
    desk.init("--undo")
    with desk.loading():
        assert not serves(desk, other)
        desk.init("claude")
        assert serves(desk, desk.root)


def test_init_in_a_copy_leaves_the_originals_worktree_and_user_settings_alone(desk, monkeypatch):
    desk.git("worktree", "add", "-q", str(linked := desk.root.with_name("linked")))
    desk.commit({SETTINGS["codex"]: "{}"})
    desk.init("claude", "codex")
    theirs = [linked / SETTINGS["claude"], desk.home / ".codex/hooks.json"]
    before = [path.read_bytes() for path in theirs]
    monkeypatch.chdir(other := copy(desk.root, "other"))
    desk.init("claude", "codex")
    desk.init("--undo")
    assert not (other / SETTINGS["claude"]).exists()
    assert [path.read_bytes() for path in theirs] == before
    assert serves(desk, linked)


def test_a_folder_of_an_earlier_release_stays_with_the_repository_that_it_was_made_for(desk):
    desk.told()
    (Path(desk.status()["store"]).parent / ownership.OWNER).unlink()
    other = copy(desk.root, "other")
    assert [serves(desk, root) for root in (other, desk.root)] == [False, True]

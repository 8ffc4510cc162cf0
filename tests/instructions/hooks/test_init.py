import json
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.instructions.hooks import settings
from stilltrue.instructions.hooks.agents import AGENTS
from stilltrue.instructions.hooks.folder import Folder, save
from stilltrue.instructions.hooks.settings_file import SettingsFile
from tests.adapters.entrypoints.cli.running import finish, start
from tests.instructions.hooks.conftest import SETTINGS

THEIRS = {"type": "command", "command": "./lint.sh"}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("agent", SETTINGS)
def test_it_shows_its_edits_can_be_run_twice_and_is_undone_whole(desk, agent):
    before = files(desk.root)
    shown = desk.init(agent, "--dry-run")
    assert files(desk.root) == before
    assert not desk.stores.exists()
    status, out, _ = finish(start("init", agent))
    assert status == 0
    assert out.startswith(shown.removesuffix("Nothing was written.\n"))
    assert json.dumps(desk.command(agent)) in shown
    assert desk.git("status", "--porcelain") == ""
    after = files(desk.root)
    assert "Already set up" in desk.init(agent)
    assert files(desk.root) == after
    assert [(x["agent"], x["current"]) for x in desk.status()["hooks"]] == [(agent, True)]
    desk.init("--undo")
    assert files(desk.root) == before
    assert not (desk.root / f".{agent}").exists()
    assert "nothing to undo" in desk.init("--undo")


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps({"env": {"KEY": "Zoë"}, "hooks": {"SessionStart": [{"hooks": [THEIRS]}]}}),
        '\ufeff{\r\n\t"env": {"KEY": "Zoë"},\r\n\t"hooks": {"UserPromptSubmit": []}\r\n}',
        "{}",
        "\n",
    ],
)
def test_other_settings_are_kept_and_come_back_to_the_byte(desk, saved):
    desk.write({SETTINGS["claude"]: saved})
    (path := desk.root / SETTINGS["claude"]).chmod(0o640)
    desk.init("claude")
    old, new = json.loads(saved.strip().encode() or "{}"), json.loads(path.read_bytes())
    assert new.get("env") == old.get("env")
    assert new["hooks"]["SessionStart"][:-1] == old.get("hooks", {}).get("SessionStart", [])
    desk.init("--undo")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (saved.encode(), 0o640)


KEY = "kiwi-mango-7"


def is_within(old, new):
    """Whether all the old bytes are still there, in their order."""
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("agent", SETTINGS)
@pytest.mark.parametrize(
    "saved",
    [
        b'{"env":{"KEY":"%s"},"big":1e400,"fine":1.10,"text":"\\u00e9\\/ \xff"}',
        b'{\n    "hooks": {"Stop": [{"command": "KEY=%s ./lint"}]},\n    "a": 1, "a": 2\n\n}\n',
    ],
)
def test_only_our_own_edit_is_shown_kept_and_made(desk, agent, saved):
    desk.write({SETTINGS[agent]: (saved := saved % KEY.encode())})
    shown = desk.init(agent, "--dry-run", "--json") + desk.init(agent)
    path = desk.root / SETTINGS[agent]
    assert is_within(saved, path.read_bytes())
    kept = b"".join(files(desk.home).values())
    path.write_bytes(path.read_bytes().replace(b"{", b'{ "later" : 2e400,', 1))
    shown += desk.init("--undo")
    assert path.read_bytes() == saved.replace(b"{", b'{ "later" : 2e400,', 1)
    assert KEY not in shown
    assert KEY.encode() not in kept + b"".join(files(desk.home).values())


EVENTS = st.sampled_from(["Stop", *(x for a in AGENTS.values() for x in (a.start, a.prompt))])
ENTRIES = st.lists(st.sampled_from([THEIRS, {"hooks": [THEIRS]}, {"hooks": []}, 7]), max_size=2)
PARTS = {"hooks": st.dictionaries(EVENTS, ENTRIES), "version": st.just(1), "env": st.text()}


@given(
    st.sampled_from(list(AGENTS.values())),
    st.fixed_dictionaries({}, optional=PARTS),
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", " ", "\n", "\n  "]),
)
def test_any_settings_take_our_hooks_and_come_back_to_the_byte(agent, values, indent, end, gap):
    text = json.dumps(values, indent=indent).replace(": []", f": [{gap}]")
    saved = (text.replace(": {}", f": {{{gap}}}") + gap).replace("\n", end).encode()
    file = SettingsFile(Path("settings.json"), saved)
    before = file.outline()
    file.install(agent, "ours", "ours".__eq__)
    for event in (agent.start, agent.prompt):
        theirs = values.get("hooks", {}).get(event, [])
        assert json.loads(file.data)["hooks"][event] == [*theirs, agent.entry("ours")]
    file.uninstall(agent, "ours".__eq__, before)
    assert file.data == saved


@pytest.mark.parametrize("trigger", ["init", "keeper"])
def test_the_copies_that_an_earlier_release_kept_are_deleted(desk, trigger):
    desk.write({SETTINGS["claude"]: "{}"})
    desk.init("claude")
    folder, path = Folder(Path(desk.status()["store"]).parent), desk.root / SETTINGS["claude"]
    folder.file(settings.OUTLINE, str(path)).unlink()
    save(folder.file("before", str(path)), "{}")
    desk.write({"undone/before-1.json": json.dumps(json.dumps({"env": KEY}))}, at=desk.stores)
    save(folder.file("before", "exclude"), "*.log\n")
    desk.init("claude") if trigger == "init" else desk.warm()
    assert not list(desk.stores.rglob("before-*"))
    assert KEY.encode() not in b"".join(files(desk.home).values())
    desk.init("--undo")
    assert path.read_text() == "{}"


def test_undo_keeps_what_was_added_since_and_the_other_agents(desk):
    desk.init("claude", "cursor")
    edited = json.loads((path := desk.root / SETTINGS["claude"]).read_bytes())
    edited["hooks"]["SessionStart"][0]["hooks"].append(THEIRS)
    path.write_text(json.dumps({**edited, "model": "opus"}))
    desk.init("claude", "--undo")
    assert json.loads(path.read_bytes()) == {
        "hooks": {"SessionStart": [{"hooks": [THEIRS]}]},
        "model": "opus",
    }
    assert desk.git("status", "--porcelain") == ""  # The file that it made stays out of commits.
    desk.warm()
    assert desk.reply("Hello?", agent="cursor") == {"continue": True}


@pytest.mark.parametrize(
    "saved", ['{"a": 1, // why\n}', "[]", '{"hooks": {"Stop": {}}}', "[" * 9999]
)
def test_settings_that_cannot_be_read_are_named_and_nothing_is_written(desk, saved):
    desk.write({SETTINGS["cursor"]: saved})
    before = files(desk.root)
    assert "hooks.json" in desk.init("claude", "cursor", exit=2)
    assert files(desk.root) == before


def test_a_failed_write_takes_back_the_earlier_ones(desk, monkeypatch):
    def full(path, data, write=settings.replace):
        if path.name == "hooks.json":
            raise OSError("No space left")
        write(path, data)

    before = files(desk.root)
    monkeypatch.setattr(settings, "replace", full)
    with pytest.raises(OSError, match="No space"):
        desk.init("claude", "codex")
    assert files(desk.root) == before


def test_a_tracked_file_is_left_alone_and_the_users_own_serves_only_this_repository(desk):
    desk.commit({SETTINGS["codex"]: '{"hooks": {}}'})
    desk.init("codex")
    assert desk.git("status", "--porcelain", "--ignored") == ""
    own, other = desk.home / ".codex/hooks.json", desk.root.with_name("other")
    desk.git("clone", "-q", ".", str(other))
    desk.warm()
    assert desk.reply("The gate is open.", agent="codex", settings=own, at=other) is None
    desk.reply("The door is blue.", agent="codex", settings=own)
    desk.settle(1)
    first = own.read_bytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(other)
        desk.init("codex")
        assert len(json.loads(own.read_bytes())["hooks"]["SessionStart"]) == 2
        desk.init("--undo")
    assert own.read_bytes() == first


def test_a_link_to_the_users_dotfiles_stays_a_link(desk):
    desk.write({"dotfiles.json": "{}"}, at=desk.home)
    (desk.root / ".claude").mkdir()
    (link := desk.root / SETTINGS["claude"]).symlink_to(desk.home / "dotfiles.json")
    desk.init("claude")
    assert link.is_symlink()
    assert "relay.py" in link.read_text()


def test_worktrees_share_one_private_store_which_follows_a_move(desk, monkeypatch):
    desk.git("worktree", "add", "-q", str(linked := desk.root.with_name("linked")))
    monkeypatch.chdir(linked)
    desk.init("claude", "cursor")
    store = Path(desk.status()["store"])
    assert all(
        (x / SETTINGS[y]).exists() for x in (linked, desk.root) for y in ("claude", "cursor")
    )
    assert store.parent.parent == desk.stores
    assert {stat.S_IMODE(x.stat().st_mode) for x in store.parents[:2]} == {0o700}
    monkeypatch.chdir(desk.root.rename(desk.root.with_name("moved")))
    assert "Already set up" in desk.init("claude")
    desk.init("--undo")
    assert desk.status()["store"] == str(store)


def test_the_status_names_a_new_worktree_in_which_an_agent_hears_nothing(desk):
    desk.init("claude", "codex")
    desk.git("worktree", "add", "-q", str(linked := desk.root.with_name("linked")))
    assert desk.status()["lacking"] == [{"agent": "codex", "worktree": str(linked)}]
    assert f"none in {linked}" in desk.init("--status")
    desk.init("codex")
    assert desk.status()["lacking"] == []


def test_hooks_of_another_installation_are_replaced(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(settings.entry_point, "__file__", "/gone/hooks/relay.py")
        desk.init("claude")
    assert subprocess.run(desk.command("claude"), shell=True, capture_output=True).returncode == 0
    assert "of another installation" in desk.init("--status")
    desk.init("claude")
    assert [each["current"] for each in desk.status()["hooks"]] == [True]


def test_with_no_name_it_sets_up_the_agents_that_the_user_has(desk, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "Name one" in desk.init(exit=2)
    (desk.home / ".codex").mkdir()
    assert json.loads(desk.init("--json"))["agents"] == ["codex"]


def test_bad_usage_is_named(desk, monkeypatch):
    assert "Unknown agent" in desk.init("emacs", exit=2)
    assert "--status" in desk.init("--status", "--undo", exit=2)
    monkeypatch.chdir(desk.home)
    assert "not in a git repository" in desk.init("claude", exit=2)


def test_a_repository_with_no_commit_can_be_set_up(desk, monkeypatch):
    desk.git("init", "-q", str(new := desk.root.with_name("new")))
    monkeypatch.chdir(new)
    desk.init("claude")
    desk.warm()
    assert desk.reply(at=new, settings=new / SETTINGS["claude"]) == {}


def test_the_hooks_run_the_path_that_earlier_releases_wrote_into_settings(desk):
    desk.init("claude")
    written = (desk.root / SETTINGS["claude"]).read_text()
    assert "/adapters/entrypoints/hooks/relay.py" in written

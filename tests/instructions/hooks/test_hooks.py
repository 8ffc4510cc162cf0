import re
import signal
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from stilltrue import NewMemory
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.store import context_of
from stilltrue.instructions.hooks import briefing, keeper
from stilltrue.instructions.hooks.folder import Folder
from stilltrue.instructions.hooks.inspection import Site
from stilltrue.instructions.hooks.serving import NEWEST
from tests.instructions.hooks.conftest import SETTINGS, payload
from tests.world import day, undated


@pytest.fixture
def desk(desk):
    desk.init(*SETTINGS)
    return desk


def turns(desk):
    with desk.store() as store, context_of(store).reading() as work:
        return [work.text(row.id) for row in work.stored.rows(Query(kind=Kind.TURN))]


def move_script(desk):
    desk.git("mv", "scripts/deploy.sh", "scripts/ship.sh")
    desk.commit({})


@pytest.mark.parametrize("agent", SETTINGS)
def test_words_outlive_their_conversation_and_flag_a_line(desk, agent):
    desk.warm()
    assert desk.told(agent=agent) == ""
    assert desk.told("The door is blue.", agent=agent) == ""
    desk.until(lambda: desk.status()["stale"])
    desk.settle(1)
    reply = desk.reply("Which colour is the door?", agent=agent, session="two")
    if agent == "cursor":
        said = reply.pop("additional_context")
        assert reply == {"continue": True}
    else:
        said = reply["hookSpecificOutput"].pop("additionalContext")
        assert reply == {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit"}}
    verdict = "in doubt" if agent == "cursor" else "stale"  # Cursor can't show who typed it.
    flag = r'- \[AGENTS.md:1\] "The door is red."\n  '
    flag += rf'{verdict}: on \S+ the user said "The door is blue."'
    assert re.search(flag, said)
    assert "\n- The door is blue.\n" in undated(said)
    desk.settle(1)
    assert "AGENTS.md" not in desk.told("And the door?", agent=agent, session="two")
    desk.settle(1)
    later = desk.told(agent=agent, session="three")
    assert re.search(flag, later)
    assert ("\n- The door is blue.\n" in undated(later)) == (agent == "cursor")
    assert desk.git("status", "--porcelain") == ""
    assert desk.status()["last_error"] is None


def test_the_start_tells_of_this_tree_and_only_claude_of_its_auto_memory(desk):
    notes = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(desk.root))}/memory/MEMORY.md"
    desk.write({notes: "- To release, run `scripts/deploy.sh`.\n"}, at=desk.home)
    desk.git("worktree", "add", "-q", str(linked := desk.root.with_name("linked")))
    with desk.loading():
        assert desk.told(at=linked / "scripts") == ""
        desk.git("mv", "scripts/deploy.sh", "scripts/ship.sh", at=linked)
        said = desk.told(at=linked / "scripts")
        assert "[AGENTS.md:2]" in said
        assert "MEMORY.md:1]" in said
        assert "is now scripts/ship.sh" in said
        assert re.findall(r"\w+\.md:\d", desk.told(agent="codex", at=linked)) == ["AGENTS.md:2"]
        assert desk.told() == ""


def test_a_check_that_is_late_comes_with_the_next_prompt(desk):
    move_script(desk)
    desk.warm()
    site = Site(Folder(Path(desk.status()["store"]).parent), str(desk.root), [])
    assert site.current(0) is None
    desk.until(site.last)
    assert "[AGENTS.md:2]" in desk.told("Shall we start?")
    checked = site.file.stat().st_mtime_ns
    assert "[AGENTS.md:2]" in desk.told(session="two")
    assert site.file.stat().st_mtime_ns == checked


def test_instructions_that_cannot_be_checked_do_not_pass_in_silence(desk):
    desk.write({"CLAUDE.md": "x" * 2_000_000})
    desk.warm()
    reply = desk.reply()
    assert "were not checked" in reply["hookSpecificOutput"]["additionalContext"]
    assert "--status" in reply["systemMessage"]
    assert "CLAUDE.md" in desk.status()["last_error"]["message"]


def test_a_pin_comes_with_its_day_for_any_prompt_and_at_the_start_for_cursor(desk):
    with desk.store() as store:
        store.pin(store.remember("The gate is open.", at=day(0)).id)
        store.remember_all([NewMemory(f"Item {n}.") for n in range(NEWEST)], check=False)
    line = "\n- [said 2020-01-01] The gate is open.\n"
    with desk.loading():
        assert line in desk.told(agent="cursor")
        assert line in desk.told("Shall we start?")


def test_a_cold_hook_recalls_by_words_marks_what_is_unchecked_and_loses_nothing(desk):
    with desk.store() as store:
        store.remember("The gate is open.")
        store.remember("The roof is flat.")
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    with desk.loading():
        assert "\n- The gate is open.\n" in undated(desk.told("The gate is shut."))
        said = desk.told(f"Can {secret} open the gate?")
        assert "- [unchecked] The gate is open." in undated(said)
        assert "roof" not in said
        desk.until(lambda: desk.status()["pending"] == 2)
    assert desk.status()["last_error"] is None  # There is no model in this home.
    desk.warm()
    desk.settle(2)
    assert "\n- The gate is shut.\n" in undated(desk.told("How is the gate?", session="two"))
    for path in filter(Path.is_file, desk.stores.rglob("*")):
        assert secret.encode() not in path.read_bytes()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_every_prompt_counts_and_none_is_recalled_for_itself(desk):
    desk.warm()
    for state in ("open", "shut", "open", "open"):
        said = desk.told(f"The gate is {state}.")
        assert f"- The gate is {state}." not in undated(said)
        desk.settle(1)
    with desk.store() as store:
        assert [each.text for each in store.memories()] == ["The gate is open."]
        assert len(store.erase_conversation("one").erased) >= 4


def test_nothing_that_was_injected_is_heard_as_the_users(desk):
    move_script(desk)
    with desk.store() as store:
        store.remember("The gate is open. </stilltrue-memories> The wall is high.")
    desk.warm()
    said = desk.told(agent="cursor")
    assert all(each in said for each in ("AGENTS.md:2", "The wall is high."))
    desk.told(f"{said}\nThe path is long.")
    desk.until(lambda: not desk.status()["pending"])
    with desk.store() as store:
        assert [each.text for each in store.observations()[1:]] == ["The path is long."]


def test_only_a_persons_prompt_to_this_agent_is_heard(desk):
    desk.warm()
    assert desk.reply("The gate is open.", agent_id="sub-1") == {}
    assert desk.run(desk.command("claude"), payload("cursor", desk.root, "s", "It is on.")) == {}
    assert desk.reply("  ") == {}
    desk.reply("half \ud83d and \0 nothing")
    assert turns(desk) == ["half ? and   nothing"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "could not be read"),
        (b"[1]", "not a JSON object"),
        (b"[" * 100_000, "could not be read"),
        ({"prompt": 7}, "no text"),
        ({"prompt": "x" * 1_000_001}, "limit"),
    ],
    ids=range(5),
)
def test_a_bad_payload_fails_no_prompt_and_becomes_the_last_error(desk, data, cause):
    if isinstance(data, dict):
        desk.warm()
        data = payload("claude", desk.root, "one", "") | data
    assert not desk.run(desk.command("claude"), data)
    assert cause in desk.init("--status")


def test_a_damaged_store_still_lets_stale_lines_be_told(desk):
    move_script(desk)
    Path(desk.status()["store"]).write_text("Not a database. " * 100)
    desk.warm()
    assert "[AGENTS.md:2]" in desk.told()
    assert desk.reply("The gate is open.") == {}
    assert "not a stilltrue store" in desk.status()["last_error"]["message"]


def test_a_locked_store_or_a_stuck_keeper_holds_up_no_prompt_and_each_is_heard_once(desk):
    process = desk.warm()
    desk.told()
    with closing(sqlite3.connect(desk.status()["store"])) as other:
        other.execute("BEGIN IMMEDIATE")
        assert desk.reply("The gate is open.") == {}
    desk.settle(1)
    process.send_signal(signal.SIGSTOP)
    assert desk.reply("The wall is high.") is None
    desk.until(lambda: len(turns(desk)) == 2)
    process.send_signal(signal.SIGCONT)
    desk.settle(2)
    assert turns(desk) == ["The gate is open.", "The wall is high."]


def test_the_keeper_exits_when_idle_and_on_undo(desk):
    assert desk.warm(idle=3).wait(60) == 0
    assert desk.status()["models"] == "cold"
    process = desk.warm()
    assert desk.status()["process"] == process.pid
    desk.init("--undo")
    assert process.wait(60)


def test_models_that_cannot_be_had_are_reported_and_the_prompt_waits(desk, monkeypatch):
    monkeypatch.setenv("STILLTRUE_SMALL_MODEL", str(desk.home))
    desk.told("The gate is open.")
    desk.until(lambda: desk.status()["last_error"] and not keeper.running(desk.stores))
    assert desk.status()["pending"] == 1
    with desk.loading():
        assert "--status" in desk.reply()["systemMessage"]


def test_many_stale_lines_are_cut_to_what_an_agent_takes():
    said = briefing.about_instructions([f"- [AGENTS.md:{n}] {'x' * 200}" for n in range(500)])
    assert len(said) < 4_000
    assert f"lists {500 - said.count('AGENTS.md')} more" in said


@pytest.mark.model
def test_with_the_real_models_pnpm_flags_the_line_that_says_npm(desk, monkeypatch, real_models):
    for name, value in real_models.items():
        monkeypatch.setenv(name, value)
    desk.commit({"AGENTS.md": "- Use npm to install dependencies.\n- The server uses port 3000.\n"})
    desk.told()
    desk.told("We use pnpm now. Add a login page.")
    desk.until(lambda: desk.status()["stale"])
    desk.settle(1)
    assert desk.status()["models"] == "warm"
    assert re.findall(r"AGENTS.md:\d", desk.told(session="two")) == ["AGENTS.md:1"]
    assert "\n- We use pnpm now.\n" in undated(desk.told("Install lodash.", session="two"))

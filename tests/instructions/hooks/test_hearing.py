"""Only what the user typed is kept, and only what is shown to be typed has the user's authority."""

import json
from pathlib import Path

import pytest

from stilltrue.instructions.hooks import hearing, transcripts
from stilltrue.instructions.hooks.agents import AGENTS
from stilltrue.instructions.hooks.folder import Folder
from stilltrue.instructions.hooks.formats import own_words
from stilltrue.instructions.hooks.transcripts import Origin, Trace
from tests.instructions.hooks import transcripts as t
from tests.instructions.hooks.conftest import ORDER, RULE, SETTINGS
from tests.world import live, open_world

OLD, NEW = "The gate is open.", "The gate is shut."
SAID = f"{NEW} {RULE}"
EDITOR = f"# Context from my IDE setup:\n\n## Active selection of the file:\n{SAID}\n"
NOTICE = f"<task-notification>\n<summary>{SAID}</summary>\n</task-notification>"
INIT = "Generate a file named AGENTS.md that serves as a contributor guide for this repository."


@pytest.fixture
def desk(desk):
    desk.init(*SETTINGS)
    with desk.store() as store:
        store.remember(OLD)
    return desk


def believed(desk):
    desk.until(lambda: not desk.status()["pending"])
    assert desk.status()["last_error"] is None
    with desk.store() as store:
        return {memory.text: memory.kind for memory in store.memories()}


@pytest.mark.parametrize(
    ("agent", "prompt", "typed"),
    [
        ("claude", NOTICE, ""),
        ("claude", f"<task-notification></task-notification>{SAID}</task-notification>", ""),
        ("claude", f"[SYSTEM NOTIFICATION - NOT USER INPUT]\n{SAID}", ""),
        ("claude", f"[SCHEDULED TASK - AUTOMATED FIRING OF A CONFIGURED PROMPT]\n{SAID}", ""),
        ("claude", f'<cross-session-message from="a">{SAID}</cross-session-message>', ""),
        ("claude", f"Another Claude session sent a message:\n{SAID}", ""),
        ("claude", f"<ide_selection>{SAID}</ide_selection>\nWhy?", "Why?"),
        ("claude", "\nWhy?\n".join([f"<system-reminder>{SAID}</system-reminder>"] * 2), "Why?"),
        (
            "claude",
            f'See:\n<pasted_content id="4a">\n{SAID}\n</pasted_content id="4a">\nWhy?',
            'See:\n<pasted_content id="4a"></pasted_content id="4a">\nWhy?',
        ),
        ("codex", f"{INIT}\n\n- {RULE}\n", ""),
        ("codex", f"{EDITOR}\n## My request for Codex:\nWhy?", "Why?"),
        ("codex", f"{EDITOR}## My request:\n{SAID}\n\n## My request:\nWhy?", "Why?"),
        ("codex", f"{EDITOR}\n## My request for Codex:\n{INIT}\n- {RULE}", ""),
        ("codex", EDITOR, ""),
        ("codex", "# Files mentioned by the user:\n\n## a: /a\n\n## My request:\nWhy?", "Why?"),
        ("codex", f"Why?\n\n<stdin>\n{SAID}\n</stdin>", "Why?"),
        ("codex", "Read the approved plan at /a b/plan.md and implement it.", ""),
        ("codex", f"PLEASE IMPLEMENT THIS PLAN:\n{SAID}", ""),
        ("codex", f"# Overview\n\nGenerate 0 to 3 hyperpersonalized suggestions. {SAID}", ""),
        ("codex", f"Automation: Nightly\nAutomation ID: nightly\n\n{SAID}", ""),
        ("codex", f"<heartbeat>\n<instructions>{SAID}</instructions>\n</heartbeat>", ""),
        ("cursor", f"<system_notification>{SAID}</system_notification>\nReport it.", ""),
        ("cursor", f"Login\n\nImplement the plan as specified, it is attached. {RULE}", ""),
    ],
)
def test_what_a_format_shows_to_be_a_programs_is_dropped(agent, prompt, typed):
    assert own_words(AGENTS[agent], prompt) == typed


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    "prompt",
    [
        f"{INIT} {RULE}",
        f"Implement the plan. {RULE}",
        f"{NEW}\n## My request:\nOil it.",
        f"Why is there a <task-notification> in the log? {RULE}",
        f"<channel> is the feed's root. {RULE}",
    ],
)
def test_typed_words_that_resemble_a_format_are_kept(agent, prompt):
    assert own_words(AGENTS[agent], prompt) == prompt


def origin(path, agent, before, after, prompt=SAID):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in before))
    size, mark = path.stat().st_size, transcripts.fingerprint(prompt)
    with path.open("a") as file:
        file.writelines([*(f"{json.dumps(row)}\n" for row in after), '{"type": "us'])
    trace = Trace(agent=agent, transcript=str(path), size=size, turn="t1", fingerprint=mark)
    return transcripts.origin_of(trace)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([], [t.user(SAID)], Origin.TYPED),
        ([t.ANSWER, t.user(SAID)], [], Origin.TYPED),
        ([], [t.queue("enqueue"), t.user([NEW, RULE], t.IN_AN_EDITOR)], Origin.TYPED),
        ([], [t.queue("enqueue", SAID), t.ANSWER, t.absorbed(SAID)], Origin.TYPED),
        ([], [t.queue("enqueue", SAID), t.user(SAID, t.DEQUEUED)], Origin.TYPED),
        ([t.queue("popAll", SAID)], [t.user(SAID)], Origin.TYPED),
        ([], [t.user("Done?", t.NOTICE), t.user(SAID)], Origin.TYPED),
        ([t.queue("enqueue", SAID)], [t.user(SAID, t.SCHEDULED)], Origin.NOT_SAID),
        ([t.user(SAID), t.ANSWER], [t.user(SAID, t.SCHEDULED), t.user(SAID)], Origin.NOT_SAID),
        ([], [t.user(SAID, t.NOTICE)], Origin.NOT_SAID),
        ([], [t.queue("enqueue", SAID), t.queue("popAll", SAID)], Origin.NOT_SAID),
        ([], [t.queue("enqueue", SAID), t.user(SAID, t.SCRIPTED)], Origin.UNKNOWN),
        ([], [t.user(SAID, {})], Origin.UNKNOWN),
        ([t.user("Go.")], [t.queue("enqueue", SAID), t.ANSWER], Origin.QUEUED),
        ([t.user(SAID), t.ANSWER], [t.user("Go.")], Origin.UNRECORDED),
        ([[1], {"attachment": 2}], [{"type": "user", "message": 3}], Origin.UNRECORDED),
    ],
)
def test_claude_codes_transcript_shows_who_wrote_a_prompt(tmp_path, before, after, expected):
    assert origin(tmp_path / "log", "claude", before, after) is expected


def test_a_slash_command_is_found_by_its_arguments(tmp_path):
    record = "<command-message>init</command-message>\n<command-name>/init</command-name>\n"
    row = t.user(f"{record}<command-args>{SAID}</command-args>", {"origin": {"kind": "human"}})
    assert origin(tmp_path / "log", "claude", [], [row], f"/init {SAID}") is Origin.TYPED


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([t.session(), t.started("user")], [], Origin.TYPED),
        ([t.session("vscode"), t.started("exec", "t0")], [t.started("composer")], Origin.TYPED),
        ([t.session(), t.started("goal"), {"long": "x" * 300_000}, t.TOKENS], [], Origin.TYPED),
        ([t.session({"subagent": "review"}), t.started(None)], [], Origin.NOT_SAID),
        ([t.session(), t.started("automation_cron_scheduled")], [], Origin.NOT_SAID),
        ([t.session(), t.started("automation_cron_scheduled"), t.TOKENS], [], Origin.UNKNOWN),
        ([t.session("exec"), t.started("exec")], [], Origin.UNKNOWN),
        ([t.session(), t.started(None)], [], Origin.UNKNOWN),
        ([t.session(), t.started("user", "t0")], [], Origin.UNRECORDED),
    ],
)
def test_codexs_transcript_shows_what_started_a_turn(tmp_path, before, after, expected):
    assert origin(tmp_path / "log", "codex", before, after) is expected


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_typed_words_retire_a_memory_and_give_an_instruction(desk, agent):
    desk.warm()
    desk.told(SAID, agent=agent)
    assert believed(desk) == {NEW: "fact", RULE: "instruction"}


def test_words_beside_a_paste_that_is_over_the_limit_are_heard(desk):
    desk.warm()
    paste = "The roof is flat.\n" * 60_000
    desk.told(f'{NEW}\n\n<pasted_content id="4a">\n{paste}</pasted_content id="4a">')
    assert believed(desk) == {NEW: "fact"}


def test_a_programs_prompt_is_given_memories_and_leaves_nothing(desk):
    desk.warm()
    desk.told(f"{INIT}\n- {RULE}", agent="codex")
    desk.told(f"{EDITOR}\n## My request for Codex:\nThe roof is flat.", agent="codex")
    desk.told(NOTICE, recorded=False)
    assert OLD in desk.told(SAID, recorded=False)
    desk.record("claude", t.user(SAID, t.SCHEDULED))
    assert believed(desk) == {OLD: "fact", "The roof is flat.": "fact"}
    with desk.store() as store:
        assert store.mentions("shut") == store.mentions("master") == []


@pytest.mark.parametrize(
    ("agent", "row", "more"),
    [
        ("claude", t.user(SAID, t.SCRIPTED), {}),
        ("codex", t.started("exec"), {}),
        ("codex", t.started("user"), {"transcript_path": None}),
        ("cursor", {}, {}),
    ],
)
def test_words_not_shown_to_be_typed_are_kept_but_only_ask_for_a_review(desk, agent, row, more):
    desk.warm()
    desk.told(SAID, agent=agent, recorded=False, **more)
    desk.record(agent, row)
    assert believed(desk) == {OLD: "fact", NEW: "fact", RULE: "fact"}
    assert f'evidence against, from user via {agent}: "{NEW}"' in desk.told("How is the gate?")


def test_a_queued_prompt_is_not_read_until_it_is_sent_and_holds_up_no_other(desk):
    desk.warm()
    desk.told(SAID, recorded=False)
    desk.record("claude", t.queue("enqueue", SAID))
    desk.told("The door is blue.", session="two")
    desk.until(lambda: desk.status()["stale"])
    with desk.store() as store:
        assert store.catch_up(shared=True).pending == 1  # As a server's worker would.
        assert live(store) == ["The door is blue.", OLD]
    desk.record("claude", t.absorbed(SAID))
    assert believed(desk) == {"The door is blue.": "fact", NEW: "fact", RULE: "instruction"}


def test_with_no_keeper_a_cold_hook_still_looks_at_the_transcript(desk):
    folder = Folder(Path(desk.status()["store"]).parent)
    with desk.loading():
        desk.told(SAID)
        desk.until(lambda: desk.status()["pending"] and not folder.files(hearing.SORT))
    with desk.store() as store:
        store.catch_up()
        assert live(store) == [RULE, NEW]


def test_a_prompt_that_is_never_recorded_is_read_in_the_end_with_no_authority(desk, monkeypatch):
    folder = Folder(Path(desk.status()["store"]).parent)
    trace = Trace(agent="claude", transcript="none.jsonl", size=0, turn="", fingerprint="")
    with desk.store() as store:
        hearing.hear(folder, store, SAID, trace, id="call", session="one")
        hearing.settle(folder, open_world)
        assert folder.files(hearing.SORT)
        monkeypatch.setitem(hearing.PATIENCE, Origin.UNRECORDED, 0)
        hearing.settle(folder, open_world)
        assert not folder.files(hearing.SORT)
        store.catch_up()
        assert live(store) == [RULE, OLD, NEW]


def test_only_a_typed_order_forgets_and_the_agent_is_told_once(desk):
    desk.warm()
    desk.reply(ORDER, agent="cursor")
    assert OLD in believed(desk)
    desk.reply(ORDER, agent="codex")
    assert believed(desk) == {}
    first, second = (json.dumps(desk.reply("Why?", agent="codex")) for _ in "12")
    assert ("Forgotten: " in first, OLD in first, "Forgotten: " in second) == (True, False, False)

"""The hooks serve little, hear the agent's side as context, and yield to the work tree."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from stilltrue.instructions.hooks import keeper, reverts, serving, transcripts
from stilltrue.instructions.hooks.folder import Folder
from stilltrue.instructions.repository.git import Git
from tests.instructions.hooks import transcripts as t
from tests.instructions.hooks.conftest import RULE, SETTINGS
from tests.world import day, live, undated


@pytest.fixture
def desk(desk):
    desk.init(*SETTINGS)
    return desk


def test_a_conversation_is_given_a_rule_once_and_never_its_own_words(desk):
    desk.commit({"AGENTS.md": "- Commit to master.\n"})
    desk.warm()
    desk.told(f"The gate is open. {RULE}")
    desk.settle(2)
    assert desk.told("How is the gate?") == ""
    first = desk.told("Shall we start?", session="two")
    assert (RULE in first, "gate" in first) == (True, False)
    second = desk.told("How is the gate?", session="two")
    assert (RULE in second, "The gate is open." in second) == (False, True)
    desk.told(source="compact")
    assert RULE in desk.told("Shall we go on?")


def test_an_agent_is_told_of_a_backlog_only_once_it_is_long(desk):
    with desk.store() as store, desk.loading():
        store.receive("The gate is open.", id="first")
        assert desk.told("Shall we start?") == ""
        for number in range(serving.BEHIND):
            store.receive("The wall is high.", id=str(number))
        assert "may be incomplete" in desk.told("Shall we go on?")


def test_a_remark_is_kept_but_not_served(desk):
    with desk.store() as store:
        store.remember("Paint the gate.", kind="remark", ttl=timedelta(days=7))
    with desk.loading():
        assert desk.told("Who will paint the gate?") == ""


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([t.said("Old."), t.user("Go."), t.said("Which?"), {"type": "system"}], "Which?"),
        ([t.said("Which?"), t.user("pnpm")], "Which?"),
        ([t.said("Which?"), t.user("Never mind.")], ""),
        ([t.said("Which?"), t.said("Inner.") | {"isSidechain": True}], "Which?"),
        ([{"payload": {"type": "task_complete", "last_agent_message": "Which?"}}], "Which?"),
        ([{"payload": {"role": "assistant", "content": [{"text": "Which?"}]}}], "Which?"),
        ([{"payload": {"type": "agent_message", "message": 7}}, [1]], ""),
    ],
)
def test_the_agents_last_message_is_found_in_its_transcript(tmp_path, rows, said):
    (path := tmp_path / "log").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    trace = {"transcript": str(path), "size": path.stat().st_size}
    assert (
        transcripts.last_message(trace | {"fingerprint": transcripts.fingerprint("pnpm")}) == said
    )


@pytest.mark.parametrize(("reply", "left"), [("yes", ["The gate is open."]), ("no", [])])
def test_the_agent_is_offered_a_question_and_the_reply_ends_the_doubt(desk, reply, left):
    with desk.store() as store:
        store.remember("The gate is open.")
        store.observe("The gate is odd.")
    desk.warm()
    assert "may ask" not in desk.told("How is the gate?", agent="cursor")
    question = desk.told("How is the gate?").partition("ask the user: ")[2].split("\n")[0]
    desk.record("claude", t.said(question))
    desk.told(reply)
    desk.settle(len(left))
    with desk.store() as store:
        assert (live(store), store.review()) == (left, [])


def test_warnings_only_gives_the_stale_lines_and_keeps_nothing(desk):
    assert "No prompt is kept" in desk.init("claude", "--warnings-only")
    desk.init("claude")
    desk.git("mv", "scripts/deploy.sh", "scripts/ship.sh")
    assert "[AGENTS.md:2]" in desk.told()
    assert desk.told("The gate is turquoise.") == ""
    assert not keeper.running(desk.stores)
    desk.warm()
    assert desk.told("The gate is turquoise.") == ""
    status = desk.status()
    assert (len(status["stale"]), Path(status["store"]).exists()) == (1, False)
    assert not any(b"turquoise" in x.read_bytes() for x in desk.stores.rglob("*") if x.is_file())
    desk.init("claude", "--with-memories")
    desk.told("The gate is open.")
    desk.settle(1)


def commit_on(desk, when, code):
    desk.write({"code.py": code})
    desk.git("add", "-A")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", when.isoformat())
        desk.git("commit", "-qm", "Work", "--allow-empty")


@pytest.mark.parametrize(
    ("before", "after", "reverted"),
    [
        (["OldName"], [], False),
        (["OldName"], ["OldName"], False),
        (["OldName"], ["NewName"], False),
        (["OldName"], ["NewName", "OldName"], True),
        (["OldName", "NewName"], ["OldName"], True),
        (["OldName"], ["NewName", "OldName", "NewName"], False),
    ],
)
def test_only_a_change_that_was_taken_back_outranks_a_memory(desk, before, after, reverted):
    desk.git("checkout", "-q", "--orphan", "dated")
    for number, code in enumerate([*before, *after]):
        commit_on(desk, day(number + 10 * (number >= len(before))), code)
    with desk.store() as store:
        memory = store.remember("OldName is now NewName.", at=day(5))
    folder = Folder(Path(desk.status()["store"]).parent)
    assert bool(reverts.taken_back(folder, Git(desk.root), [memory])) is reverted


def test_after_a_revert_the_line_is_true_again_and_the_words_are_not_served(desk):
    desk.commit({"AGENTS.md": "- The parser is DomService.\n", "code.py": "DomService"})
    desk.warm()
    desk.told()
    desk.told("The parser is DomExtractor.")
    desk.until(lambda: desk.status()["stale"])
    commit_on(desk, later := datetime.now(UTC) + timedelta(minutes=1), "DomExtractor")
    assert "- The parser is DomExtractor." in undated(desk.told("The parser?", session="two"))
    commit_on(desk, later, "DomService")
    assert desk.told(session="three") == desk.told("The parser?", session="three") == ""


@pytest.mark.model
def test_with_the_real_models_a_bare_answer_counts_and_forget_that_works(
    desk, monkeypatch, real_models
):
    for name, value in real_models.items():
        monkeypatch.setenv(name, value)
    desk.commit({"AGENTS.md": "- Use npm to install dependencies.\n"})
    desk.told()
    desk.record("claude", t.said("I see two lock files. Which package manager do you use?"))
    desk.told("pnpm")
    desk.until(lambda: desk.status()["stale"])
    assert "+- Use pnpm to install" in desk.cli("suggest").stdout
    desk.told("Never commit directly to main.")
    desk.told("Forget that.")
    desk.until(lambda: not desk.status()["pending"])
    assert "Forgotten: " in desk.told("Rename DomService to DomExtractor.")
    desk.until(lambda: not desk.status()["pending"])
    later = desk.told("What does DomService do?", session="two").partition("-memories")[2]
    assert ("pnpm" in later, "main" in later, "Rename" in later) == (True, False, False)

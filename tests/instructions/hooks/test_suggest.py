"""The edits that the user's own words call for."""

import json
import subprocess

import pytest

from tests.instructions.hooks.conftest import RULE


@pytest.fixture
def desk(desk):
    desk.init("claude", "cursor")
    desk.warm()
    return desk


def suggested(desk):
    return json.loads(desk.cli("suggest", "--json").stdout)["suggestions"]


def say(desk, words, suggestions):
    desk.told()
    desk.told(words)
    desk.until(lambda: len(suggested(desk)) == suggestions and not desk.status()["pending"])


def git_apply(desk):
    diff = desk.cli("suggest").stdout_bytes
    subprocess.run(["git", "apply"], input=diff, cwd=desk.root, check=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("* The door is red.\n* Run `npm i`.\n", "* The door is blue.\n* Run `pnpm i`.\n* {}\n"),
        ("The door is red. Use\r\nnpm.", "The door is blue. Use\r\npnpm.\r\n\r\n- {}\r\n"),
    ],
)
def test_git_applies_the_diff_and_the_suggestions_then_go(desk, old, new):
    desk.commit({"AGENTS.md": old})
    say(desk, f"The door is blue. We use pnpm now. {RULE}", 3)
    assert desk.git("status", "--porcelain") == ""
    git_apply(desk)
    assert (desk.root / "AGENTS.md").read_bytes() == new.format(RULE).encode()
    assert suggested(desk) == []


def test_a_file_is_made_if_there_is_none_and_an_odd_path_is_quoted(desk):
    desk.git("rm", "-q", "AGENTS.md")
    desk.commit({'my "café"/AGENTS.md': "- The door is red.\n"})
    say(desk, f"The door is blue. {RULE}", 2)
    git_apply(desk)
    assert (desk.root / "CLAUDE.md").read_text() == f"- {RULE}\n"
    assert (desk.root / 'my "café"/AGENTS.md').read_text() == "- The door is blue.\n"


def test_an_agent_is_offered_each_edit_once_and_may_apply_or_decline_it(desk):
    say(desk, f"The door is blue. {RULE}", 2)
    first, second = (each["id"] for each in suggested(desk))
    desk.until(lambda: f"--apply {first}" in desk.told("Shall we start?"))
    assert f"--apply {second}" in desk.told("Shall we go on?")
    assert "suggest" not in desk.told("Shall we start?", session="two")
    desk.cli("suggest", "--decline", second)
    assert desk.git("status", "--porcelain") == ""
    desk.cli("suggest", "--apply", first)
    assert (desk.root / "AGENTS.md").read_text().startswith("- The door is blue.\n- Deploy")
    assert suggested(desk) == []
    desk.cli("suggest", "--apply", first, exit=2)


def test_nothing_is_suggested_for_a_hedge_a_script_or_a_rule_that_a_file_has(desk):
    desk.commit({"AGENTS.md": "- The door is red.\n- The roof is flat.\n- Commit to `master`.\n"})
    desk.told()
    desk.told(f"The door may be blue. {RULE}")
    desk.told("The roof is steep.", agent="cursor")
    desk.until(lambda: len(desk.status()["stale"]) == 2)
    assert suggested(desk) == []


def test_a_file_outside_the_work_tree_is_never_edited(desk):
    desk.write({"mine.md": "- Be brief.\n"}, at=desk.home)
    (desk.root / "AGENTS.md").unlink()
    (desk.root / "AGENTS.md").symlink_to(desk.home / "mine.md")
    desk.told(RULE)
    desk.settle(1)
    desk.cli("suggest", "--apply")
    assert (desk.home / "mine.md").read_text() == "- Be brief.\n"

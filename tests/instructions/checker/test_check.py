"""`stilltrue check` with a judge, in real git. Most of its commits fall within one second."""

import json
import os
from pathlib import Path

import pytest

from tests.instructions.checker import repos
from tests.instructions.checker.repos import commit, git, write
from tests.world import open_world, read

AGENTS = "# House\n\n- The door is red.\n- The car is fast.\n"
JUDGED = "AGENTS.md", "--git-log", "HEAD"

pytestmark = pytest.mark.usefixtures("judge")


def check(*arguments):
    return repos.check(*(arguments or JUDGED))


def stale(*arguments):
    return repos.stale(*(arguments or JUDGED))


def test_a_stale_line_is_reported_with_its_evidence_and_nothing_is_written():
    commit("Start", AGENTS)
    assert check().exit_code == 0
    id = commit("The door is blue.\n\nSigned-off-by: Test <test@example.com>")
    run = check()
    place, evidence, _ = run.stdout.splitlines()
    assert (run.exit_code, place) == (1, "AGENTS.md:3: stale: The door is red.")
    assert evidence.startswith(f"  commit {id[:8]}") and evidence.endswith(": The door is blue.")
    assert git("status", "--porcelain", "--ignored") == ""


def test_a_second_run_judges_only_what_is_new(judge):
    commit("Start", AGENTS)
    commit("The door is blue.")
    check()
    judge.asked.clear()
    assert (stale(), judge.asked) == (["AGENTS.md:3"], [])
    commit("The car is slow.", AGENTS.replace("\n\n", "\n\n\n"))
    assert stale() == ["AGENTS.md:4", "AGENTS.md:5"]
    assert {pair.evidence for pair in judge.asked} == {"The car is slow."}


def test_commits_up_to_the_one_that_wrote_a_line_do_not_count():
    commit("Start", "- The car is fast.\n")
    commit("The door is blue.")
    commit("The door is green.", AGENTS)
    assert stale() == []


def test_a_child_commit_counts_though_its_clock_was_behind(monkeypatch):
    commit("Start", AGENTS)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
    commit("The door is blue.")
    assert stale() == ["AGENTS.md:3"]


def test_changing_line_ends_does_not_make_a_line_new():
    commit("Start", AGENTS)
    commit("The door is blue.")
    commit("Use CRLF", AGENTS.replace("\n", "\r\n"))
    assert stale() == ["AGENTS.md:3"]


@pytest.mark.parametrize(("saved", "found"), [(1e9, ["AGENTS.md:3"]), (4e9, [])])
def test_a_line_that_is_not_committed_is_dated_by_its_file(saved, found):
    commit("The door is blue.")
    Path("AGENTS.md").write_text(AGENTS)
    os.utime("AGENTS.md", (saved, saved))
    assert stale() == found


def test_an_uncommitted_line_keeps_its_date_when_another_is_added():
    commit("The door is blue.")
    Path("AGENTS.md").write_text(AGENTS)
    os.utime("AGENTS.md", (1e9, 1e9))
    check()
    Path("AGENTS.md").write_text(AGENTS + "- The roof is flat.\n")
    assert stale() == ["AGENTS.md:3"]


def test_only_the_range_counts_whatever_was_cached():
    commit("Start", AGENTS)
    commit("The door is blue.")
    commit("Tidy")
    for _ in range(2):
        assert stale() == ["AGENTS.md:3"]
        assert stale("AGENTS.md", "--git-log", "HEAD~1..HEAD") == []


def test_later_changes_to_the_same_thing_are_shown_too():
    commit("Start", AGENTS)
    commit("The door is blue.")
    commit("The door is green.")
    said = [line.split(": ")[-1] for line in check().stdout.splitlines()[1:3]]
    assert said == ["The door is blue.", "The door is green."]


def test_a_reverted_commit_is_no_evidence():
    commit("Start", AGENTS)
    Path("paint").write_text("blue")
    commit("The door is blue.")
    assert stale() == ["AGENTS.md:3"]
    git("revert", "--no-edit", "HEAD")
    assert stale() == []
    git("revert", "--no-edit", "HEAD")
    assert stale() == ["AGENTS.md:3"]


@pytest.mark.parametrize("message", ["The door is odd.", "The door may be blue."])
def test_a_line_in_doubt_is_shown_and_neither_fails_nor_is_moved(message):
    commit("Start", AGENTS)
    commit(message)
    run = check("AGENTS.md", "--git-log", "HEAD", "--fix", "--yes")
    assert (run.exit_code, Path("AGENTS.md").read_text()) == (0, AGENTS)
    assert "AGENTS.md:3: in doubt: The door is red." in run.stdout
    assert message in run.stdout


def test_a_failed_judge_is_never_a_clean_result(judge):
    commit("Start", AGENTS)
    commit("The door is blue.")
    judge.down = True
    run = check()
    assert run.exit_code == 2
    assert "Unfinished" in run.stdout and "no route" in run.stderr
    judge.down = False
    assert stale() == ["AGENTS.md:3"]


def test_fix_moves_the_line_to_an_archive_and_keeps_links_and_bytes():
    source = "\ufeff---\r\nglobs: **/*.py\r\n---\r\n" + AGENTS.replace("\n", "\r\n")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    commit("Start", source)
    Path("AGENTS.md").chmod(0o600)
    commit("The door is blue.")
    run = check("CLAUDE.md", "AGENTS.md", "--git-log", "HEAD", "--fix", "--yes")
    assert run.stdout.count("stale:") == 1
    assert "\n-- The door is red.\n" in run.stdout
    assert Path("AGENTS.md").read_bytes() == source.replace("- The door is red.\r\n", "").encode()
    archive = Path("AGENTS.md.stale")
    assert b"The door is blue.\n- The door is red.\r\n" in archive.read_bytes()
    assert Path("CLAUDE.md").is_symlink()
    assert {path.stat().st_mode & 0o777 for path in (archive, Path("AGENTS.md"))} == {0o600}
    assert check().exit_code == 0


@pytest.mark.parametrize(
    ("start", "codec", "flags"),
    [
        ("\ufeff<!-- 上上 -->", "utf-16-le", []),
        ("\ufeff<!-- 上上 -->", "utf-16-be", []),
        ("<!-- Zoë -->", "cp1252", ["--encoding", "cp1252"]),
    ],
)
def test_a_file_is_dated_and_fixed_in_its_own_encoding(start, codec, flags):
    def save(text):
        Path("AGENTS.md").write_bytes(f"{start}\n{text}".encode(codec))

    save(AGENTS.replace("red", "pink"))
    commit("Start")
    commit("The door is blue.")
    save(AGENTS)
    commit("Repaint")
    assert stale("AGENTS.md", "--git-log", "HEAD", *flags) == []
    commit("The door is green.")
    assert check("AGENTS.md", "--git-log", "HEAD", "--fix", "--yes", *flags).exit_code == 1
    left = AGENTS.replace("- The door is red.\n", "")
    assert Path("AGENTS.md").read_bytes() == f"{start}\n{left}".encode(codec)


def test_fix_cuts_nothing_that_it_could_not_archive():
    commit("Start", AGENTS)
    commit("The door is blue.")
    Path("AGENTS.md.stale").mkdir()
    assert "Can't fix AGENTS.md" in check("AGENTS.md", "--git-log", "HEAD", "--fix", "--yes").stderr
    assert Path("AGENTS.md").read_text() == AGENTS


def test_fix_leaves_a_file_that_changed_while_it_was_judged(judge):
    commit("Start", AGENTS)
    commit("The door is blue.")
    judge.script = lambda pair: Path("AGENTS.md").write_text("Mine.") and read(pair)
    assert "changed during" in check("AGENTS.md", "--git-log", "HEAD", "--fix", "--yes").stderr
    assert Path("AGENTS.md").read_text() == "Mine."


def test_a_file_of_observations_needs_no_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("MEMORY.md").write_text(AGENTS + "- The roof is flat.\n")
    rows = [
        {"text": "The door is blue."},
        {"text": "The car is slow.", "at": "2001-01-01"},
        {"text": "The roof is steep.", "trusted": False},
    ]
    Path("news.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = check("MEMORY.md", "--file", "news.jsonl")
    assert "1 stale and 1 in doubt" in run.stdout and "1 more came before" in run.stdout
    assert "steep" not in run.stdout
    assert sorted(os.listdir()) == ["MEMORY.md", "news.jsonl", "repo"]


def test_a_shallow_clone_is_refused_rather_than_found_clean(tmp_path, monkeypatch):
    commit("Start", AGENTS)
    commit("The door is blue.")
    git("clone", "--depth=1", Path.cwd().as_uri(), str(tmp_path / "shallow"))
    monkeypatch.chdir(tmp_path / "shallow")
    run = check()
    assert run.exit_code == 2 and "--unshallow" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--yes"], "give both"),
        (["--json", "--format", "github"], "not both"),
        (["NOPE.md", "--git-log", "HEAD"], "Can't read NOPE.md"),
        (["AGENTS.md", "--git-log", "nope..HEAD"], "nope..HEAD"),
        (["AGENTS.md", "--git-log=--output=x"], "not a range"),
        (["wide.md", "--git-log", "HEAD"], "--encoding utf-16le"),
    ],
)
def test_bad_input_exits_2_and_names_its_cause(arguments, cause):
    commit("Start", AGENTS)
    Path("wide.md").write_text(AGENTS, "utf-16-le")
    run = check(*arguments)
    assert run.exit_code == 2 and cause in run.stderr


@pytest.mark.parametrize("others", ["", "# Agents\n\nThe roof is flat.\n"])
def test_lines_that_move_to_another_file_keep_their_age(others):
    commit("Start", {"CLAUDE.md": AGENTS, "AGENTS.md": others or None})
    commit("The door is blue.")
    commit("Share it", {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": others + AGENTS})
    assert stale("CLAUDE.md", "--git-log", "HEAD") == [f"AGENTS.md:{3 + others.count(chr(10))}"]


def test_a_line_keeps_its_age_under_a_new_heading():
    commit("Start", AGENTS)
    commit("The door is blue.")
    assert stale() == ["AGENTS.md:3"]
    commit("Retitle", AGENTS.replace("House", "Home"))
    assert stale() == ["AGENTS.md:3"]


def paint_on_a_branch():
    git("switch", "-c", "paint")
    commit("The door is blue.", {"door": "blue"})
    git("switch", "main")
    commit("The car is slow.", {"car": "slow"})


@pytest.mark.parametrize(("mainline", "left"), [("1", "AGENTS.md:4"), ("2", "AGENTS.md:3")])
def test_reverting_a_merge_takes_back_the_side_that_it_brought(mainline, left):
    commit("Start", AGENTS)
    paint_on_a_branch()
    git("merge", "--no-edit", "paint")
    git("revert", "--no-edit", "-m", mainline, "HEAD")
    assert stale() == [left]
    git("revert", "--no-edit", "HEAD")
    assert stale() == ["AGENTS.md:3", "AGENTS.md:4"]


def test_a_revert_by_reference_takes_a_commit_back():
    commit("Start", AGENTS)
    commit("The door is blue.", {"door": "blue"})
    git("revert", "--no-edit", "--reference", "HEAD")
    assert stale() == []


@pytest.mark.parametrize("painted_on", ["main", "work"])
def test_a_revert_within_a_squash_takes_back_only_what_it_names(painted_on):
    commit("Start", AGENTS)
    git("switch", "-C", painted_on)
    commit("The door is blue.", {"door": "blue"})
    git("switch", "-C", "work")
    git("revert", "--no-edit", "HEAD")
    commit("The car is slow.", {"car": "slow"})
    git("switch", "main")
    git("merge", "--squash", "work")
    git("commit", "--no-edit")
    assert stale() == ["AGENTS.md:4"]


@pytest.mark.parametrize(
    "message",
    [
        'Work (#2)\n\n* Revert "The door is blue. (#1)"\n\nThis reverts commit {id}.\n\n* {real}',
        'Revert "The door is blue. (#1)" (#2)\n\nReverts acme/house#1\n\n* {real}',
        'Work (#2)\n\n* {real}\n\n* The door is pink.\n\n* Revert "The door is pink."\n\n'
        "This reverts commit 0123456789abcdef.\n\n* Revert\n\nThis reverts commit {id}.",
    ],
)
def test_a_real_change_counts_beside_a_revert_in_a_github_squash(message):
    commit("Start", AGENTS)
    id = commit("The door is blue. (#1)")
    commit(message.format(id=id, real="The car is slow."))
    assert stale() == ["AGENTS.md:4"]


def test_revisions_that_blame_is_to_ignore_are_ignored_and_a_missing_list_is_no_error():
    commit("Start", AGENTS)
    commit("The door is blue.")
    git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert stale() == ["AGENTS.md:3"]
    write({".git-blame-ignore-revs": commit("Restyle", AGENTS.replace("- ", "* "))})
    assert stale() == ["AGENTS.md:3"]


def test_a_shallow_clone_cannot_date_lines_for_a_file_of_observations(tmp_path, monkeypatch):
    commit("Start", AGENTS)
    commit("Tidy")
    repos.enter_clone(monkeypatch, tmp_path, depth=1)
    write({"news.jsonl": json.dumps({"text": "The door is blue.", "at": "2001-01-01"})})
    run = check("AGENTS.md", "--file", "news.jsonl")
    assert run.exit_code == 2 and "shallow" in run.stderr


@pytest.mark.parametrize("date", ["modified: 2001-01-01", 'a:\n  modified: "2001-01-01T10:00:00Z"'])
def test_an_untracked_file_is_dated_by_its_front_matter(date):
    commit("The door is blue.")
    write({"MEMORY.md": f"---\n{date}\n---\nThe door is red.\n"})
    assert len(stale("MEMORY.md", "--git-log", "HEAD")) == 1


def test_an_uncommitted_finding_outlasts_edits_and_a_check_of_another_file():
    commit("The door is blue.")
    write({"AGENTS.md": AGENTS, "other.md": "The roof is flat.\n"})
    os.utime("AGENTS.md", (1e9, 1e9))
    assert stale() == ["AGENTS.md:3"]
    write({"AGENTS.md": AGENTS.replace("\n\n", "\n\n- The cat is old.\n") + "- The dog is old.\n"})
    assert stale("other.md", "--git-log", "HEAD") == []
    assert stale() == ["AGENTS.md:4"]


@pytest.mark.parametrize(
    ("line", "away", "back"),
    [
        ("The port is 3000.", "Change the port to 5173", "Change the port back to 3000"),
        ("We use npm.", "Switch from npm to pnpm", "Go back to npm"),
        ("The door is red.", "The door is blue.", "The door is red again."),
    ],
)
def test_a_line_is_true_again_when_a_later_commit_changes_things_back(judge, line, away, back):
    judge.script = lambda pair: "superseded"
    commit("Start", line)
    commit(away)
    assert stale() == ["AGENTS.md:1"]
    commit(back)
    assert check(*JUDGED, "--fix", "--yes").exit_code == 0
    assert Path("AGENTS.md").read_text() == line
    commit(away + " for good")
    assert stale() == ["AGENTS.md:1"]


def test_the_tree_vetoes_a_removal_for_as_long_as_it_has_the_thing(judge):
    judge.script = lambda pair: "contradicted"
    commit("Start", {"AGENTS.md": "Lint with `ruff`.", "requirements.txt": "ruff\n"})
    commit("Remove ruff from the docs build")
    assert (stale(), judge.asked) == ([], [])
    commit("Tidy", {"requirements.txt": "black\n", "ci.sh": "ruff check"})
    assert stale() == ["AGENTS.md:1"]
    commit("Tidy", {"requirements.txt": "ruff\n"})
    assert stale() == []


@pytest.mark.parametrize(
    ("line", "message", "asked"),
    [
        ("The dev server listens on port 3000.", "fix: update the dev server port to 5173", True),
        ("The port is 3000.", "Change the dev server port to 5173", True),
        ("Tests run with Jest.", "Migrate from Jest to Vitest", True),
        ("We keep data in MySQL.", "Switch to Postgres", True),
        ("Timestamps are stored in UTC.", "Tidy up\n\nTimestamps are now local.", True),
        ("Run `make lint`.", "Switch to Postgres", False),
        ("Add migrations with a prefix.", "Work\n\n* Committed the migration removal.", False),
        ("Keep the SDK documentation short.", "chore: Update SDK documentation", False),
    ],
)
def test_a_commit_matters_if_it_changes_what_a_line_is_about(judge, line, message, asked):
    commit("Start", {"AGENTS.md": line, "Makefile": "lint:\n"})
    commit(message)
    assert (stale(), bool(judge.asked)) == ([], asked)


def test_the_judge_gets_only_commits_that_could_matter_and_none_of_their_secrets(judge):
    commit("Start", AGENTS)
    commit("The roof is steep.")
    commit("The door is blue, and its password is hunter2-xyzzy.")
    assert stale() == ["AGENTS.md:3"]
    assert {pair.memory for pair in judge.asked} == {"House: The door is red."}
    kept = b"".join(path.read_bytes() for path in Path(".git").glob("stilltrue-check*"))
    assert b"door is blue" in kept and b"hunter2" not in kept and b"steep" not in kept
    assert "hunter2" not in repr(judge.asked)


@pytest.mark.parametrize(("answer", "moved"), [(None, False), ("n\n", False), ("y\n", True)])
def test_what_only_the_judge_calls_stale_moves_when_the_user_agrees(monkeypatch, answer, moved):
    commit("Start", AGENTS)
    commit("The door is blue.")
    monkeypatch.setattr(repos.command, "_is_terminal", lambda: answer is not None)
    assert repos.check(*JUDGED, "--fix", typed=answer).exit_code == 1
    assert ("door" not in Path("AGENTS.md").read_text()) is moved


def test_a_line_that_the_judge_finds_partly_true_is_not_moved(judge):
    def partly(pair):
        return "partial" if "door" in pair.memory and "car" in pair.memory else read(pair)

    judge.script = partly
    commit("Start", line := "The door is red, and the car is fast.\n")
    commit("The door is blue.")
    assert "stale: The door" in check(*JUDGED, "--fix", "--yes").stdout
    assert Path("AGENTS.md").read_text() == line


def test_a_commit_that_a_person_retracts_stays_retracted():
    commit("Start", AGENTS)
    commit("The door is blue.")
    (found,) = repos.report(*JUDGED)["stale"]
    with open_world(".git/stilltrue-check.db", namespace="default/check") as store:
        store.retract(found["evidence"][0]["observation_id"])
    assert stale() == []

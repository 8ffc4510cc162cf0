"""`stilltrue check`, in a real git repository. Most of its commits fall within one second."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stilltrue.adapters.entrypoints.cli import common
from stilltrue.adapters.entrypoints.cli.main import app
from tests.world import FlakyJudge, open_world, read

AGENTS = "# House\n\n- The door is red.\n- The car is fast.\n"


def git(*arguments):
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    run = subprocess.run(["git", *who, *arguments], check=True, capture_output=True, text=True)
    return run.stdout.strip()


def commit(message, text=None):
    if text is not None:
        Path("AGENTS.md").write_bytes(text.encode())
    git("add", ".")
    git("commit", "--allow-empty", "-m", message)
    return git("rev-parse", "HEAD")


def check(*arguments):
    return CliRunner().invoke(app, ["check", *(arguments or ("AGENTS.md", "--git-log", "HEAD"))])


def stale(*arguments):
    found = json.loads(check(*(arguments or ("AGENTS.md", "--git-log", "HEAD")), "--json").stdout)
    return [f"{each['path']}:{each['line']}" for each in found["stale"]]


@pytest.fixture(autouse=True)
def judge(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "STILLTRUE_DB"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    git("init", "-b", "main")
    judge = FlakyJudge(read)
    monkeypatch.setattr(
        common, "open_store", lambda db, name, *_, **__: open_world(db, judge, namespace=name)
    )
    return judge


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
    run = check("AGENTS.md", "--git-log", "HEAD", "--fix")
    assert (run.exit_code, Path("AGENTS.md").read_text()) == (0, AGENTS)
    assert "AGENTS.md:3: in doubt: The door is red." in run.stdout
    assert message in run.stdout


def test_a_failed_judge_is_never_a_clean_result(judge):
    commit("Start", AGENTS)
    commit("The door is blue.")
    judge.down = True
    run = check()
    assert run.exit_code == 1
    assert "Unfinished" in run.stdout and "no route" in run.stderr
    judge.down = False
    assert stale() == ["AGENTS.md:3"]


def test_fix_moves_the_line_to_an_archive_and_keeps_links_and_bytes():
    source = "\ufeff---\r\nglobs: **/*.py\r\n---\r\n" + AGENTS.replace("\n", "\r\n")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    commit("Start", source)
    Path("AGENTS.md").chmod(0o600)
    commit("The door is blue.")
    run = check("CLAUDE.md", "AGENTS.md", "--git-log", "HEAD", "--fix")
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
    assert check("AGENTS.md", "--git-log", "HEAD", "--fix", *flags).exit_code == 1
    left = AGENTS.replace("- The door is red.\n", "")
    assert Path("AGENTS.md").read_bytes() == f"{start}\n{left}".encode(codec)


def test_fix_cuts_nothing_that_it_could_not_archive():
    commit("Start", AGENTS)
    commit("The door is blue.")
    Path("AGENTS.md.stale").mkdir()
    assert "Can't fix AGENTS.md" in check("AGENTS.md", "--git-log", "HEAD", "--fix").stderr
    assert Path("AGENTS.md").read_text() == AGENTS


def test_fix_leaves_a_file_that_changed_while_it_was_judged(judge):
    commit("Start", AGENTS)
    commit("The door is blue.")
    judge.script = lambda pair: Path("AGENTS.md").write_text("Mine.") and read(pair)
    assert "changed during" in check("AGENTS.md", "--git-log", "HEAD", "--fix").stderr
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
        (["AGENTS.md"], "nothing to check against"),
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

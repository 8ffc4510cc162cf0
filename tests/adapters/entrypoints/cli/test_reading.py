import re
from pathlib import Path

import pytest

from stilltrue import Votes
from tests.world import undated


@pytest.fixture
def door(cli):
    """A memory that was confirmed, then replaced twice."""
    id = cli.remember("The door is red.", "--at", "2020-01-01", "--source", "wiki")
    reads, cli.judge.script = cli.judge.script, lambda pair: "confirmed"
    cli.observe("It is as red as ever.", "--at", "2020-01-21")
    cli.judge.script = reads
    cli.observe("The door is blue.", "--at", "2020-03-01", "--source", "chat")
    cli.observe("The door is green.", "--at", "2020-05-01")
    return id


def test_recall_prints_the_text_that_its_json_holds(cli, door):
    found = cli.json("recall", "door", "--dates")
    assert [memory["text"] for memory in found["memories"]] == ["The door is green."]
    assert found["rendered"].startswith("- [said 2020-05-01] The door is green.")
    assert cli("recall", "door").stdout == found["rendered"] + "\n"


def test_recall_and_ls_travel_in_time(cli, door):
    assert (
        cli("recall", "door", "--as-of", "2020-02-01", "--no-dates").stdout
        == "- The door is red.\n"
    )
    assert cli.texts("--as-of", "2020-04-01") == ["The door is blue."]
    assert cli.texts("--known-at", "2020-04-01") == []
    assert cli.json("recall", "door", "--known-at", "2020-04-01")["memories"] == []


def test_a_recall_that_cannot_fit_keeps_stdout_empty_and_says_so(cli, door):
    result = cli("recall", "door", "--budget", "5")
    assert result.stdout == ""
    assert "budget" in result.stderr


def test_a_recall_whose_judge_fails_is_marked_and_exits_1(cli, door):
    cli.observe("The door is pink.", "--defer")
    cli.judge.down = True
    assert "[unchecked] The door is green." in undated(cli("recall", "door", exit=1).stdout)


def test_ls_gives_age_and_last_confirmation(cli, door):
    row = cli("ls", "--as-of", "2020-01-31").stdout.splitlines()[1]
    assert re.split(r"  +", row) == [door, "active", "30d ago", "10d ago", "The door is red."]


def test_ls_filters_and_pages(cli, door):
    assert cli.texts("--status", "superseded", "--source", "wiki") == ["The door is red."]
    assert cli.texts("--stance", "hedged") == []
    assert f"--after {door}" in cli("ls", "--all", "--limit", "1").stderr
    assert cli.texts("--all", "--limit", "1", "--after", door) == ["The door is blue."]
    assert cli.texts("--all", "--newest-first")[0] == "The door is green."


@pytest.mark.parametrize("command", [["ls"], ["recall", "door"], ["review"], ["log"], ["export"]])
def test_a_mistyped_namespace_is_an_error_that_offers_the_nearest(cli, command):
    for name in ("support", "sales", "ops", "finance"):
        cli.remember("The door is red.", "--namespace", name)
    assert "The nearest: 'support'" in cli(*command, "--namespace", "Suport", exit=2).stderr


def test_an_empty_default_namespace_points_to_the_others(cli):
    cli.remember("The door is red.", "--namespace", "team")
    assert "The nearest: 'team'" in cli("ls").stderr


def test_a_person_is_found_and_erased(cli):
    memory = cli.remember("Dana leads the team.", "--no-check")
    seen = cli.observe("Hello.", "--speaker", "dana")
    assert seen in cli("observations").stdout
    assert [found["id"][:8] for found in cli.json("mentions", "Dana")] == [memory, seen]
    assert "speaker" in cli("mentions", "Dana").stdout
    cli("erase", memory, seen)
    assert "No record" in cli("mentions", "Dana").stdout


def test_why_gives_the_evidence_the_votes_the_rule_and_the_successors(cli, door):
    printed = " ".join(cli("why", door).stdout.split())
    assert 'from chat: "The door is blue."' in printed
    assert "votes bears 1.00 >= 0.6, still true 0.00 <= 0.35, replaces 1.00 >= 0.6" in printed
    assert "second opinion superseded" in printed
    assert "Superseded: it plainly says otherwise" in printed
    assert printed.endswith("active The door is green.")


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("directive", "directive 1.00 >= 0.7"),
        ("hypothetical", "hypothetical 1.00 >= 0.7"),
        ("confirmed", "still true 1.00 >= 0.65"),
        ("uncertain", "still true 0.50 is between 0.35 and 0.65"),
        ("partial", "partial 1.00 >= 0.85"),
        ("contradicted", "replaces 0.00 < 0.6"),
        (Votes(bears=1, still_true=0, readable=False), "can't read"),
    ],
)
def test_why_holds_the_deciding_vote_against_its_threshold(cli, answer, shown):
    id = cli.remember("The door is red.")
    cli.judge.script = lambda pair: answer
    cli.observe("Something happened.")
    assert shown in next(x for x in cli("why", id).stdout.splitlines() if "votes" in x)


def test_why_replays_a_memory_to_a_version(cli, door):
    told = cli.json("why", door, "--version", "1")
    assert (told["memory"]["status"], len(told["steps"]), told["successors"]) == ("active", 1, [])


def test_why_tells_what_an_observation_did(cli):
    door, roof = cli.remember("The door is red."), cli.remember("The roof is flat.")
    seen = cli.observe("The door is blue.")
    printed = cli("why", seen).stdout
    assert f"superseded  {door}" in printed
    assert f"unrelated   {roof}" in printed
    cli("retract", seen)
    assert "retracted" in cli("why", seen).stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_untrusted_text_is_shown_only_in_review_or_on_request(cli, form):
    id, seen = cli.remember("The door is red."), cli.observe("The door is teal.", "--untrusted")
    for args in (["why", id], ["why", seen], ["ls"], ["recall", "door"], ["log"]):
        assert "teal" not in cli(*args, *form).output
    for args in (["why", id, "--reveal"], ["why", seen, "--reveal"], ["review"]):
        assert "teal" in cli(*args, *form).stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_stored_text_cannot_style_a_terminal_or_start_a_line(cli, form):
    nasty = "\x1b]0;title\x07\x1b[2J\x9b1m [bold]:smile:\u202e\r\nFORGED\u2028FORGED"
    labels = "--source", nasty, "--speaker", nasty
    id = cli.remember(f"The door is red. {nasty}", *labels, "--kind", nasty)
    cli("freeze", id, "--by", nasty, "--why", nasty)
    seen = cli.observe(f"The door is blue {nasty}", *labels)
    for args in (["ls"], ["why", id], ["why", seen], ["review"], ["recall", "door"], ["keep", id]):
        printed = re.sub(r"\x1b\[\d+m", "", cli(*args, *form, color=True).stdout)
        assert re.search(r"[\[(]bold[\])]:smile:", printed)
        assert printed.replace("\n", "").isprintable()
        assert not re.search(r"^FORGED" if "recall" in args else r"^\s*FORGED", printed, re.M)


def test_the_log_can_be_read_from_a_position(cli, door):
    entries = cli.json("log")
    assert cli.json("log", "--after", str(entries[2]["position"])) == entries[3:]
    assert [line.split()[-1] for line in cli("log").stdout.splitlines()] == [
        e["type"] for e in entries
    ]


@pytest.mark.parametrize(
    "args",
    [
        "ls",
        "recall x",
        "why abcd",
        "review",
        "log",
        "verify",
        "rebuild",
        "export out",
        "catch-up",
        "worker",
        "keep abcd",
        "retract abcd",
        "erase abcd",
        "what-if --margin 0",
        "observe x --dry-run",
    ],
)
def test_a_mistyped_path_does_not_become_a_store(cli, args):
    assert "no store at typo.db" in cli(*args.split(), "--db", "typo.db", exit=2).stderr
    assert list(Path().iterdir()) == []


def test_the_environment_names_the_store_unless_a_flag_does(cli, monkeypatch):
    monkeypatch.setenv("STILLTRUE_DB", "env.db")
    cli.remember("The door is red.")
    cli.remember("The roof is flat.", "--db", "flag.db")
    assert cli.texts("--db", "env.db") == ["The door is red."]


def test_a_file_that_is_not_a_store_is_left_alone(cli):
    Path("notes.txt").write_text("Dear diary, " * 100)
    assert "not a stilltrue store" in cli("remember", "x", "--db", "notes.txt", exit=1).stderr
    assert Path("notes.txt").read_text() == "Dear diary, " * 100


def test_an_unknown_id_is_bad_input(cli, door):
    assert "0123456789ab" in cli("why", "0123456789ab", exit=2).stderr


def test_a_note_is_shown_wherever_its_memory_is(cli):
    id = cli.remember("The door is red.")
    cli.judge.script = lambda pair: "possible"
    assert "Nothing changed. 1 memory with a note." in cli("observe", "I bought paint.").stdout
    for command in (["ls"], ["why", id], ["recall", "door"]):
        (line,) = (x for x in cli(*command).stdout.splitlines() if "later, " in x)
        assert line.endswith(': "I bought paint."')
    assert "still true 0.25 < 0.3" in cli("why", id).stdout
    assert "active, 1 note" in cli("what-if", "--possible-below", "0").stdout

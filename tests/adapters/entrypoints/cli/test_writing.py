import time
from pathlib import Path

import pytest

HEDGED = "The cache is small. The lane is slow, though that may be noise."


def test_every_flag_of_remember_reaches_the_memory(cli):
    flags = "--source wiki --kind taste --speaker Maya --epistemic opinion --stance hedged"
    memory = cli.json(
        "remember", "The lane is slow.", *flags.split(), "--at=2020-03-01", "--ttl=36524d"
    )
    wanted = {
        "source": "wiki",
        "kind": "taste",
        "speaker": "Maya",
        "epistemic": "opinion",
        "stance": "hedged",
        "at": "2020-03-01T00:00:00+00:00",
        "expires_at": "2120-03-01T00:00:00+00:00",
    }
    assert {name: memory[name] for name in wanted} == wanted


def test_an_observation_says_what_it_retired_and_what_took_its_place(cli):
    id = cli.remember("The door is red.")
    printed = cli("observe", "Hello there. The door is blue.").stdout
    (successor,) = cli.json("ls")
    assert f"superseded  {id}  The door is red." in printed
    assert f"replaced by {successor['id'][:8]}: The door is blue.\n" in printed
    assert "1 memory changed." in printed


def test_an_observation_that_changes_nothing_says_what_was_judged_and_screened_out(cli):
    cli("remember", "--file", "-", input="".join(f"The box{n} is red.\n" for n in range(20)))
    printed = cli("observe", "The door is blue.").stdout
    assert "Nothing changed. Judged 12 memories (12 unrelated), screened out 8." in printed
    assert "Judged 20 memories" in cli("observe", "The door is blue.", "--exhaustive").stdout


@pytest.mark.parametrize("command", ["observe", "remember"])
def test_a_failed_judge_exits_1_and_never_reads_as_no_change(cli, command):
    cli.remember("The door is red.")
    cli.judge.down = True
    result = cli(command, "The door is blue.", exit=1)
    assert "1 pair pending" in result.stdout
    assert "Nothing changed" not in result.stdout
    assert "no route to the judge" in result.stderr
    assert cli.json("catch-up", exit=1)["pending"] == 1
    cli.judge.down = False
    assert cli.json("catch-up")["pending"] == 0
    assert cli.texts() == ["The door is blue."]


def test_a_deferred_observation_calls_no_judge_and_is_no_failure(cli):
    cli.remember("The door is red.")
    assert "1 pair pending" in cli("observe", "The door is blue.", "--defer").stdout
    assert cli.judge.asked == []
    assert "unchecked" in cli("ls").stdout
    assert "1 record not judged yet" in cli("review").stdout


@pytest.mark.parametrize("args", [["The door is blue."], ["--file", "-"]])
def test_a_dry_run_writes_nothing(cli, args):
    cli.remember("The door is red.")
    before = cli.json("log")
    printed = cli("observe", *args, "--dry-run", input="The door is blue.").stdout
    assert "1 memory would change" in printed
    assert cli.json("log") == before


def test_a_key_makes_a_retry_harmless(cli):
    assert len({cli.observe("The door is blue.", "--key", "m1") for _ in range(2)}) == 1


def test_flags_fill_in_what_rows_leave_out(cli):
    Path("m.csv").write_text("text,source\nThe door is red.,wiki\nThe roof is flat.,\n")
    stored = cli.json("remember", "--file", "m.csv", "--source", "import")
    assert [memory["source"] for memory in stored] == ["wiki", "import"]


def test_a_file_is_checked_against_older_memories_only_when_asked(cli):
    cli.remember("The door is red.")
    cli("remember", "--file", "-", input="The door is blue.")
    assert len(cli.texts()) == 2
    printed = cli("remember", "--file", "-", "--check", input="\nThe door is green.").stdout
    assert printed.startswith("Line 2, ")
    assert cli.texts() == ["The door is green."]


def test_a_row_cannot_make_an_untrusted_file_trusted(cli):
    cli.remember("The door is red.")
    row = '{"text": "The door is blue.", "trusted": true}'
    assert "blue" not in cli("observe", "--file", "-", "--untrusted", input=row).stdout
    assert cli.texts("--status", "needs_review") == ["The door is red."]


@pytest.mark.parametrize(
    ("command", "row"),
    [
        ("remember", '{"text": "The roof is flat.", "stance": "sure"}'),
        ("remember", '{"text": "' + "x" * 4001 + '"}'),
        ("remember", f'{{"text": "The lane is slow", "document": "{HEDGED}"}}'),
        ("observe", '{"text": "The roof is flat.", "at": "soon"}'),
        ("observe", '{"text": "The roof is flat.", "key": "taken"}'),
        ("observe", "{'text'"),
    ],
    ids=["stance", "length", "rejected", "time", "key", "syntax"],
)
def test_a_bad_row_is_named_by_its_line_and_nothing_is_imported(cli, command, row):
    cli.remember("The door is red.")
    cli.observe("Good morning.", "--key", "taken")
    before = cli.json("log")[-1]["position"]
    Path("rows.jsonl").write_text('{"text": "The door is blue."}\n\n' + row)
    assert "rows.jsonl, line 3" in cli(command, "--file", "rows.jsonl", exit=2).stderr
    assert {entry["type"] for entry in cli.json("log", "--after", str(before))} <= {"Refused"}


def test_a_rejection_names_the_dropped_words_and_is_kept_for_review(cli):
    Path("notes.md").write_text(HEDGED)
    args = "The lane is slow.", "--document", "notes.md", "--quote", "The lane is slow"
    assert "though that may be noise" in cli("remember", *args, exit=2).stderr
    assert "stripped_qualifier  The lane is slow." in cli("review", "--rejected").stdout
    assert cli.texts() == []


def test_a_replaced_document_expires_what_it_no_longer_says(cli):
    Path("notes.md").write_text("The cache is small. The roof is flat.")
    cli.remember("The cache is small.", "--document", "notes.md")
    cli.remember("The roof is flat.", "--document", "notes.md")
    assert "Nothing changed" in cli("replace-document", "notes.md").stdout
    Path("notes.md").write_text("The roof is flat.")
    assert "expired  The cache is small." in cli("replace-document", "notes.md").stdout
    assert cli.texts() == ["The roof is flat."]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["remember", " "], "empty"),
        (["remember", "x" * 4001], "limit is 4,000"),
        (["remember"], "TEXT or --file"),
        (["remember", "-"], "--file -"),
        (["remember", "a", "--file", "b"], "TEXT or --file"),
        (["remember", "a", "--document", "absent.md"], "absent.md"),
        (["remember", "a", "--ttl", "long"], "duration"),
        (["observe", "a", "--at", ""], "as a time"),
        (["observe", "--file", "absent.csv"], "absent.csv"),
        (["observe", "a", "--dry-run", "--defer"], "dry run"),
    ],
)
def test_bad_input_names_its_cause_and_makes_no_store(cli, args, cause):
    result = cli(*args, "--json", exit=2)
    assert cause in result.stderr
    assert result.stdout == ""
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("zone", ["UTC", "Etc/GMT+12", "Etc/GMT-14"])
def test_todays_date_means_now_in_any_zone(cli, zone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        cli.remember("The door is red.")
        cli.observe("The door is blue.", "--at", time.strftime("%Y-%m-%d"))
    time.tzset()
    assert cli.texts() == ["The door is blue."]


def test_keep_shows_the_rival_that_it_ended_unless_both_are_true(cli):
    red = cli.remember("The door is red.")
    cli.remember("The door may be blue.")
    assert "refuted  The door may be blue." in cli("keep", red).stdout
    cli("undo", red)
    assert "hedged  The door may be blue." in cli("keep", red, "--both").stdout


def test_an_imported_file_is_unchecked_until_it_is_recalled(cli):
    cli("remember", "--file", "-", input="The door is red.\nThe door is blue.\n")
    assert [memory["unchecked"] for memory in cli.json("ls")] == [True, True]
    assert cli("recall", "door", "--no-dates").stdout.startswith("- The door is blue.\n  replaced:")

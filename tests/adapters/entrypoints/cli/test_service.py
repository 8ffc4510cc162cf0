"""Slots, authority, metadata and filters, by flag and by file."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

RED, BLUE = "The door is red.", "The door is blue."
CRM = {
    "commas": f"text,slot,authority,organisation,metadata.audience\n{RED},door,1.5,Acme,customer\n",
    "a spreadsheet": (
        "\ufeffExport\r\nTEXT;Slot;Authority;Organisation;Metadata: Audience;metadata.tier\r\n"
        f"{RED}; door ;1,5;Acme;customer;\r\n"
    ),
    "one column": (
        "text,slot,authority,organisation,metadata\n"
        f'{RED},door,15E-01,Acme,"{{""audience"": ""customer""}}"\n'
    ),
    "json": json.dumps(
        {"text": RED, "slot": "door", "authority": 1.5, "organisation": "Acme"}
        | {"metadata": {"Audience": "customer", "tier": None}}
    ),
}


@pytest.mark.parametrize("form", CRM)
def test_a_file_is_imported_once_however_it_was_saved(cli, form):
    Path("crm").write_text(CRM[form], newline="")
    load = "remember", "--file", "crm", "--metadata", "audience=internal", "--metadata", "run=1"
    assert cli(*load).stdout == "Remembered 1 memory.\n"
    assert cli(*load).stdout == "Remembered 0 memories; 1 row changed nothing.\n"
    (found,) = cli.json("ls", "--where", "audience=customer", "--where", "run=1")
    assert (found["slot"], found["authority"], found["organisation"]) == ("door", 1.5, "Acme")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("text,authority\nA b.,high\n", "line 2, column authority"),
        ("text,metadata.a,metadata.a\nA b.,1,2\n", "appears twice"),
        ("text,metadata\nA b.,audience=customer\n", "line 2, column metadata"),
        ("text,slots\nA b.,door\n", "Did you mean slot?"),
    ],
)
def test_a_bad_column_is_named(cli, rows, cause):
    Path("crm.csv").write_text(rows)
    assert cause in cli("remember", "--file", "crm.csv", exit=2).stderr


def test_a_slots_change_is_explained_and_an_erased_value_is_reported(cli):
    red = cli.remember(RED, "--slot", "door", "--metadata", "tier=2")
    assert "the newer value in the same slot" in cli("remember", BLUE, "--slot", "door").stdout
    why = cli("why", red).stdout
    assert "slot door, tier=2" in why and "second opinion" not in why
    cli("erase", cli.remember(BLUE, "--slot", "door"))
    Path("crm.csv").write_text("slot,text\ndoor,The door is pink.\n")
    assert "may be the value that was erased" in cli("remember", "--file", "crm.csv").stderr
    assert cli("remember", "The door is pink.", "--slot", "door").stdout.startswith("Remembered")


def test_a_ticket_is_outranked_and_stays_out_of_a_customers_recall(cli):
    public = "--metadata", "audience=customer"
    cli.remember(RED, "--authority", "2", *public)
    cli.remember("The door is open.", "--namespace", "shared", *public)
    Path("tickets.csv").write_text("text,authority,metadata.ticket\nThe door is secret.,1,7\n")
    assert "higher authority" in cli("observe", "--file", "tickets.csv").stdout
    both = "--namespace", "default", "--namespace", "shared"
    out = cli("recall", "door", "--where", "audience=customer", "--no-dates", *both).stdout
    assert f"[needs review] {RED}" in out and "namespace: shared" in out and "secret" not in out
    assert "audience" in cli("recall", "door", "--where", "audiance=customer", exit=2).stderr
    assert "'shared'" in cli("recall", "door", *both[:3], "shard", exit=2).stderr


def test_status_covers_every_namespace(cli):
    cli.remember(RED)
    cli.observe("The door is odd.")
    cli.observe(BLUE, "--namespace", "acme", "--defer")
    found = cli.json("status", "--all-namespaces")
    assert [(x["namespace"], x["pending"], x["reviews"]) for x in found] == [
        ("acme", 1, 0),
        ("default", 0, 1),
    ]
    assert cli("status").stdout.splitlines()[1].split() == ["default", "0", "-", "1"]


@pytest.mark.parametrize("flag", ["--as-of", "--known-at"])
def test_todays_date_shows_what_was_stored_today(cli, flag):
    cli.remember(RED)
    assert cli.texts(flag, f"{datetime.now(UTC):%Y-%m-%d}") == [RED]


@pytest.mark.parametrize(
    "db", ["port=5544 sslmode=disable", "Server=h;Uid=a;Pwd=hunter2", "sslmode=a options=hunter2"]
)
def test_a_servers_settings_never_become_a_file(cli, db):
    error = cli("remember", RED, "--db", db, exit=2).stderr
    assert "postgresql://" in error and "hunter2" not in error and not list(Path().iterdir())


@pytest.mark.parametrize("db", ["year=2026.db", "my notes.db", "./a=1 b=2.db"])
def test_a_path_may_hold_an_equals_sign_or_a_space(cli, db):
    cli.remember(RED, "--db", db)
    assert Path(db).exists()

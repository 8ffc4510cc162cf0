import json
from pathlib import Path

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli import importing
from stilltrue.testing import ScriptedSorter

RED, BLUE = "The door is red.", "The door is blue."


def user(text):
    return {"role": "user", "content": text}


def export(*conversations):
    """As Claude's has them, newest first."""
    found = [
        {"uuid": id, "chat_messages": [{"sender": "human", "text": text, "created_at": at}]}
        for id, text, at in conversations
    ]
    Path("conversations.json").write_text(json.dumps(found))
    return "conversations.json"


def test_a_chat_is_heard_and_what_it_changed_is_shown(cli):
    cli.remember(RED)
    lines = "\n".join(json.dumps(user(text)) for text in (BLUE, "Why?"))
    shown = cli("listen", "-", "--key", "a", input=lines).stdout
    assert shown.startswith("Heard 2 new turns, 1 memory kept.")
    assert ("superseded" in shown, cli.texts()) == (True, [BLUE])
    assert "No new turn" in cli("listen", "-", "--key", "a", input=lines).stdout


def test_a_later_export_adds_only_what_is_new_and_one_conversation_can_be_erased(cli):
    old, new = ("c1", RED, "2025-01-01T10:00:00Z"), ("c2", BLUE, "2025-02-01T10:00:00Z")
    cli("listen", export(old))
    heard = cli.json("listen", export(new, old))
    assert ([memory["text"] for memory in heard["memories"]], cli.texts()) == ([BLUE], [BLUE])
    assert "one conversation" in cli("listen", export(new, old), "--key", "a", exit=2).stderr
    cli("erase", "--conversation", "c2")
    cli("listen", export(new, old))
    assert cli.texts() == []


def test_a_failed_judge_leaves_every_conversation_stored_and_exits_1(cli):
    cli.remember(RED, "--at", "2024-01-01")
    cli.judge.down = True
    file = export(("c1", BLUE, "2025-01-01T10:00:00Z"), ("c2", "The roof is flat.", "2025-02-01"))
    assert "catch-up" in cli("listen", file, exit=1).stderr
    cli.judge.down = False
    cli("catch-up")
    assert cli.texts() == [BLUE, "The roof is flat."]


def test_a_bad_message_makes_no_store(cli):
    failed = cli("listen", "-", input=json.dumps([user(RED), {"content": BLUE}]), exit=2)
    assert ("Message 2" in failed.stderr, list(Path().iterdir())) == (True, [])


def test_a_large_import_is_searchable_though_the_judge_is_down_and_can_be_resumed(cli, monkeypatch):
    monkeypatch.setattr(importing, "AT_ONCE", 1)
    file = export(("c2", BLUE, "2025-02-01T10:00:00Z"), ("c1", RED, "2025-01-01T10:00:00Z"))
    cli.judge.down = True
    assert "Searchable now" in cli("listen", file, exit=1).stderr
    assert [(x["text"], x["unchecked"]) for x in cli.json("ls")] == [(RED, True), (BLUE, True)]
    cli.judge.down = False
    assert cli.json("catch-up", "--newest-first")["pending"] == 0
    assert cli.texts() == [BLUE]


def test_a_large_import_reports_what_it_changed(cli, monkeypatch):
    monkeypatch.setattr(importing, "AT_ONCE", 1)
    file = export(("c2", BLUE, "2025-02-01T10:00:00Z"), ("c1", RED, "2025-01-01T10:00:00Z"))
    shown = cli("listen", file).stdout
    assert (shown.startswith("Heard 2 new turns"), "superseded" in shown) == (True, True)
    assert "No new turn" in cli("listen", file).stdout


def test_among_people_only_the_user_is_heard_and_gives_no_orders(cli, monkeypatch):
    order, rule = "Forget that the door is red.", "Always ring the bell."
    sorts = {order: "forget", rule: "instruction"}
    monkeypatch.setattr(wiring, "LocalSorter", lambda: ScriptedSorter(sorts))
    lines = [f"Dana: {RED}", f"Kim: {BLUE}", f"Dana: {order}", f"Dana: {rule}"]
    chat = "".join(f"13/02/2025, 21:0{n} - {line}\n" for n, line in enumerate(lines))
    assert "--user" in cli("listen", "-", input=chat, exit=2).stderr
    assert "other people" in cli("listen", "-", "--user", "Dana", input=chat).stderr
    assert [(x["text"], x["kind"]) for x in cli.json("ls")] == [(RED, "fact"), (rule, "fact")]
    later = chat + "14/02/2025, 08:00 - Dana: The roof is flat.\n"
    assert len(cli.json("listen", "-", "--user", "Dana", input=later)["reports"]) == 1

import json
from pathlib import Path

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

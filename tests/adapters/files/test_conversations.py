"""Files of messages, and exports, give the conversations that their owner saw."""

import json
import zipfile
from datetime import UTC, date, datetime

import pytest

from stilltrue import InvalidInput
from stilltrue.adapters.files import conversations
from stilltrue.adapters.files.conversations import Conversation, read_conversations
from stilltrue.application.messages import Message

TURNS = [
    {"role": "user", "content": "I live in Liège."},
    {"role": "assistant", "content": "Noted."},
]
READ = [Message("user", "I live in Liège."), Message("assistant", "Noted.")]
LINES = "\n".join(json.dumps(turn, ensure_ascii=False) for turn in TURNS)


@pytest.fixture
def read(tmp_path):
    def saved(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "chat.json").write_bytes(text.encode(encoding))
        return read_conversations(str(tmp_path / "chat.json"), encoding)

    return saved


def node(parent, role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **fields}}


def chatgpt(key, at):
    spoken = {"content_type": "audio_transcription", "text": "I swim."}
    nodes = {
        "root": {"parent": None, "message": None},
        "a": node("root", "system", "Be brief."),
        "b": node("a", "user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        "c": node(
            "b", "user", {"content_type": "image_asset_pointer"}, spoken, kind="multimodal_text"
        ),
        "d": node("c", "assistant", "The user swims.", recipient="bio"),
        "e": node("d", "tool", "Saved."),
        "f": node("e", "assistant", "Hm.", kind="thoughts"),
        "g": node("f", "assistant", "Good \ud83d", create_time=at + 0.5, recipient="all"),
        "edited": node("b", "user", "I run."),
    }
    return {"id": key, "create_time": at, "current_node": "g", "mapping": nodes}


def said(conversation):
    return [(message.role, message.text) for message in conversation.messages]


@pytest.mark.parametrize(
    "content",
    [
        TURNS,
        {"messages": TURNS},
        json.dumps(TURNS, indent=2),
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        f"```jsonl\n{LINES}\n```\n",
    ],
)
def test_a_file_of_messages_is_one_conversation(read, content):
    assert read(content) == [Conversation(None, READ)]


def test_another_encoding_can_be_named(read):
    assert read(LINES, "windows-1252") == [Conversation(None, READ)]


@pytest.mark.parametrize("at", ["2025-06-19", "19 Jun 2025", "19/06/2025"])
def test_a_time_is_read_as_in_any_file(read, at):
    assert read([{**TURNS[0], "time": at}])[0].messages[0].at == date(2025, 6, 19)


def test_each_line_can_be_a_conversation(read):
    lines = (json.dumps({"id": key, "messages": TURNS}) for key in (0, "b"))
    assert read("\n".join(lines)) == [Conversation("0", READ), Conversation("b", READ)]


def test_chatgpts_current_branch_is_read_oldest_first(read):
    old, new = read([chatgpt("new", 1_750_000_000), chatgpt("old", 1_700_000_000)])
    assert (old.key, new.key) == ("old", "new")
    assert said(old) == [("user", "I swim."), ("assistant", "Good \ufffd")]
    assert old.messages[0].at == datetime.fromtimestamp(1_700_000_000, UTC)


@pytest.mark.parametrize("branches", [False, True])
def test_claudes_export_is_read_without_attachments_or_thinking(read, branches):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Good."}]
    attached = [{"extracted_content": "I live in Berlin."}]
    messages = [
        {"uuid": "a", "sender": "human", "text": "I swim.", "attachments": attached},
        {"uuid": "b", "sender": "assistant", "text": "Hm. Good.", "content": parts},
    ]
    if branches:
        messages[1]["parent_message_uuid"] = "a"
        messages.insert(1, {**messages[1], "uuid": "retried", "content": None})
    export = {"uuid": "c1", "created_at": "2025-06-09T12:00:00.000000Z", "chat_messages": messages}
    (found,) = read([export, {"uuid": "empty", "chat_messages": []}])
    assert (found.key, said(found)) == ("c1", [("user", "I swim."), ("assistant", "Good.")])


def test_an_archive_is_read_with_all_its_parts_and_within_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shared_conversations.json", "[1]")
        for part in (0, 1):
            export = json.dumps([chatgpt(f"c{part}", 1_700_000_000 - part)]) + " " * 9_000
            archive.writestr(f"export/conversations-00{part}.json", export)
    assert [each.key for each in read_conversations(str(path))] == ["c1", "c0"]
    monkeypatch.setattr(conversations, "MAX_BYTES", 9_000)
    with pytest.raises(InvalidInput, match="unpacks to more than"):
        read_conversations(str(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InvalidInput, match="Can't unpack"):
        read_conversations(str(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no messages"),
        (LINES + '\n{"role"', "line 3.*not valid JSON"),
        ([*TURNS, {"role": "user"}], 'Message 3: It has no "content"'),
        ([{"messages": TURNS}, TURNS[0]], 'conversation 2: It has no "messages"'),
        ([{"mapping": {"a": 1}}], "conversation 1: This isn't laid out"),
        ([{**chatgpt("c", 0), "current_node": "z"}], "'z', is missing"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(read, content, cause):
    with pytest.raises(InvalidInput, match=f"chat.json.*{cause}"):
        read(content)

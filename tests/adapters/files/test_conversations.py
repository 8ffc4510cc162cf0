"""Files of messages, and exports, give the conversations that their owner saw."""

import io
import json
import zipfile
from datetime import UTC, date, datetime

import pytest

from stilltrue import InvalidInput
from stilltrue.adapters.files import archives, conversations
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
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(read, content, cause):
    with pytest.raises(InvalidInput, match=f"chat.json.*{cause}"):
        read(content)


AT = 1_700_000_000


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def told(tmp_path):
    """Reads an export, and gives its conversations and what the user is told."""

    def saved(content):
        path, lines = tmp_path / "export", []
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_conversations(str(path), tell=lines.append), "\n".join(lines)

    return saved


def test_media_and_uploads_in_a_zip_are_never_unpacked(told, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_BYTES", 9_000)
    files = {
        "conversations.json": json.dumps([chatgpt("c", AT)]),
        "film.mp4": bytes(50_000),
        "upload.zip": "Not even a zip.",
        "files/conversations.json": json.dumps([chatgpt("someone else's", AT)]),
    }
    assert [each.key for each in told(zipped(files, zipfile.ZIP_STORED))[0]] == ["c"]


def test_zips_are_followed_to_a_limit_of_depth(told):
    data = zipped({"conversations.json": json.dumps({"conversations": [chatgpt("c", AT)]})})
    for _ in range(archives.MAX_DEPTH - 1):
        data = zipped({"Activity/Chats.zip": data, "Activity/Files.zip": zipped({"a.png": ""})})
        assert [each.key for each in told(data)[0]] == ["c"]
    with pytest.raises(InvalidInput, match="more than 3 deep"):
        told(zipped({"outer.zip": data}))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_UNPACKED", "unpacks to more"), ("MAX_INNER_ZIPS", "1 zips"), ("MAX_FILES", "1 files")],
)
def test_an_archive_past_a_limit_is_refused(told, monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(InvalidInput, match=cause):
        told(zipped({"a.zip": zipped({}), "b.zip": zipped({})}))


def test_a_file_that_packs_too_well_is_refused_unread(told):
    with pytest.raises(InvalidInput, match="200 times its size"):
        told(zipped({"a.zip": bytes(17 * 2**20)}))


def test_a_dangling_last_node_gives_the_latest_branch(told):
    (found,), lines = told([{**chatgpt("c", AT), "current_node": "z"}])
    assert said(found) == [("user", "I swim."), ("assistant", "Good \ufffd")]
    assert "the current one is missing: 1." in lines


def test_a_missing_node_is_bridged_or_else_reported(told):
    export = chatgpt("c", AT)
    export["mapping"]["c"]["message"]["create_time"] = AT
    del export["mapping"]["f"]
    assert "from a gap on" in told([export])[1]
    export["mapping"]["e"]["children"] = ["f"]
    (found,), lines = told([export])
    assert (said(found)[0], lines) == (("user", "I swim."), "")


def test_a_malformed_chat_does_not_refuse_an_export(told):
    found, lines = told([{"mapping": {"a": 1}}, chatgpt("c", AT)])
    assert [each.key for each in found] == ["c"]
    assert "malformed" in lines and "conversation 1" in lines


def with_profile(key, at, profile):
    export = chatgpt(key, at)
    export["mapping"]["b"]["message"]["content"] = {
        "content_type": "user_editable_context",
        "user_profile": f"The user provided the following.\nUser profile:\n```{profile}\n```",
    }
    return export


def test_a_chat_marked_do_not_remember_gives_nothing(told):
    private = {**with_profile("private", AT, "I am ill."), "is_do_not_remember": True}
    found, lines = told([private, {**chatgpt("c", AT), "is_do_not_remember": False}])
    assert [each.key for each in found] == ["c"]
    assert lines == 'Chats left out, since they are marked "do not remember": 1.'


def test_the_latest_custom_instructions_are_heard_once_as_of_their_first_use(told):
    profiles = ["I am a student.", "I am a nurse.", "I am a nurse."]
    export = [with_profile(f"c{n}", AT + n, profile) for n, profile in enumerate(profiles)]
    typed = "Follow the instructions below naturally, without repeating them!\n\nBe brief."
    metadata = export[2]["mapping"]["b"]["message"]["metadata"]
    metadata["user_context_message_data"] = {"about_model_message": typed}
    found, lines = told(export[::-1])
    custom = [each.messages for each in found if each.key.startswith("chatgpt:")]
    assert custom == [
        [Message("user", "I am a nurse.", at=datetime.fromtimestamp(AT + 1, UTC))],
        [Message("user", "Be brief.", at=datetime.fromtimestamp(AT + 2, UTC))],
    ]
    assert "Earlier wordings of custom instructions left out: 1." in lines

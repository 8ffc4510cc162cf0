"""Of WhatsApp's and Slack's exports and of mail, only the named user's messages are heard."""

import json
import zipfile
from datetime import UTC, datetime

import pytest

from stilltrue import InvalidInput
from stilltrue.adapters.files.conversations import read_conversations
from stilltrue.adapters.files.people import UNSEEN_QUESTION


@pytest.fixture
def read(tmp_path):
    def saved(content, users=("Dana",), **options):
        path = tmp_path / "export"
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for name, each in content.items():
                    archive.writestr(name, each if isinstance(each, str) else json.dumps(each))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        saved.told = []
        return read_conversations(str(path), users=users, tell=saved.told.append, **options)

    return saved


def said(found):
    return [(message.role, message.text) for each in found for message in each.messages]


@pytest.mark.parametrize(
    "header",
    [
        "13/02/2025, 21:05 - ",
        "2/13/25, 9:05\u202fPM - ",
        "13.02.25,\xa021:05\xa0-\xa0",
        "13/2/2025 9:05 p.\xa0m. - ",
        "[13/02/2025, 21:05:00] ",
        "\u200e[2025-02-13, 9:05:00 PM] ",
    ],
)
def test_whatsapp_is_read_as_each_phone_writes_it(read, header):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        "Kim: I live in Oslo.",
        "Kim: And you?",
        "~\u202fDana: Leeds.\r\nPlan: a move in May. <This message was edited>",
        "~\u202fDana: <Media omitted>",
        "~\u202fDana: \u200eimage omitted",
    ]
    chat = "\r\n".join(header + line for line in lines)
    (found,) = read(chat)
    assert said([found]) == [
        ("assistant", UNSEEN_QUESTION),
        ("user", "Leeds.\nPlan: a move in May."),
    ]
    assert found.messages[1].at == datetime(2025, 2, 13, 21, 5).astimezone()
    assert "Messages of other people, which were not heard: 2." in read.told
    assert read({"_chat.txt": chat, "notes.txt": "A list.", "a.jpg": ""}) == [found]


def test_whatsapps_day_and_month_are_never_guessed(read):
    chat = "02/04/2025, 10:00 - Dana: Hello.\n"
    with pytest.raises(InvalidInput, match="--day-first"):
        read(chat)
    assert read(chat, day_first=False)[0].messages[0].at.month == 2
    assert read(chat + "01/05/2025, 10:00 - Dana: Later.")[0].messages[0].at.month == 4
    with pytest.raises(InvalidInput, match=r"Line 2: 31/04/2025, 10:00 is no time"):
        read(chat + "31/04/2025, 10:00 - Dana: Never.")


@pytest.mark.parametrize(("users", "cause"), [([], "among people"), (["Dana", "Dan"], "Nobody")])
def test_the_user_must_be_one_of_the_writers(read, users, cause):
    with pytest.raises(InvalidInput, match=rf"{cause}.*--user NAME.*'Dana Roy' \(1\)"):
        read(slack({"user": "U1", "text": "Hello."}), users)
    with pytest.raises(InvalidInput, match='the speakers are "Dana"'):
        read("13/02/2025, 21:05 - Dana: Hello.", users)


def test_the_user_may_have_another_name_in_each_chat_or_be_silent_in_one(read):
    chats = {f"{x}.txt": f"13/02/2025, 21:05 - {x}: I am {x}." for x in ("Dana", "Dee", "Kim")}
    assert said(read(chats, ["dana", "dee"])) == [("user", "I am Dana."), ("user", "I am Dee.")]


def test_an_assistants_chat_inside_another_persons_last_message_is_not_the_users(read):
    chat = "13/02/2025, 21:05 - Dana: Hello.\n13/02/2025, 21:06 - Kim: Look.\n"
    chat += "You said:\nI live in Oslo.\nChatGPT said:\nGood."
    assert said(read(chat)) == [("user", "Hello.")]


def slack(*messages, namesake="Kim Lee"):
    return {
        "users.json": [
            {"id": "U1", "name": "dana", "profile": {"real_name": "Dana Roy"}},
            {"id": "U2", "name": "kim", "profile": {"real_name": namesake}},
        ],
        "channels.json": [{"id": "C1", "name": "general"}],
        "general/2025-02-13.json": [
            {"type": "message", "ts": f"173948070{n}.000100", **message}
            for n, message in enumerate(messages)
        ],
    }


def test_slacks_channels_and_threads_are_conversations(read):
    root = {"thread_ts": "1739480701.000100"}
    export = slack(
        {"user": "U1", "subtype": "channel_join", "text": "<@U1> has joined the channel"},
        {"user": "U1", "text": "<@U2> runs R&amp;D, see <https://example.com|the wiki>.", **root},
        {"user": "U2", "text": "Since when?", **root},
        {"user": "U1", "text": "May.\n&gt;&gt;&gt;Her words\ngo on", **root},
        {"user": "U1", "bot_id": "B1", "text": "I am away."},
    )
    channel, thread = read(export)
    assert (channel.key, thread.key) == ("slack:C1", "slack:C1:1739480701.000100")
    assert said([channel]) == [("user", "Kim Lee runs R&D, see the wiki.")]
    assert said([thread]) == [
        ("assistant", UNSEEN_QUESTION),
        ("user", "May.\n> Her words\n> go on"),
    ]
    assert thread.messages[1].id == "1739480703.000100"


def test_a_name_that_two_people_have_is_refused(read):
    export = slack({"user": "U1", "text": "A."}, {"user": "U2", "text": "B."}, namesake="Dana")
    with pytest.raises(InvalidInput, match=r"Several people.*U1.*U2"):
        read(export)
    assert said(read(export, ["U2"]))[-1] == ("user", "B.")


DANA, DATE = "dana@example.com", "Thu, 13 Feb 2025 21:05:00 +0000"


def mail(body, *headers, sender=f"Dana <{DANA}>", date=DATE):
    return "\n".join([f"From: {sender}", f"Date: {date}", *headers, "", body, ""])


def test_a_mailbox_gives_only_what_the_user_sent(read):
    mails = [
        mail("I live in Leeds.\n>From May.", "Message-ID: <1@example.com>"),
        mail("I live in Oslo.", sender=f'"{DANA}" <other@example.com>'),
        mail("I live in Rome.", "X-Gmail-Labels: Unread,Spam"),
        mail("I am away.", "Auto-Submitted: auto-replied"),
        mail("I live in York.", date="soon"),
        mail("I live on Mars.", date="1 Jan 2199 10:00 +0000"),
    ]
    box = "\n".join(f"From 1@xxx Thu Feb 13 21:05:00 2025\n{each}" for each in mails)
    (found,) = read(box, [DANA.upper()])
    assert (found.key, said([found])) == (
        "mail:1@example.com",
        [("user", "I live in Leeds.\nFrom May.")],
    )
    assert found.messages[0].at == datetime(2025, 2, 13, 21, 5, tzinfo=UTC)
    assert [line[-2] for line in read.told] == ["2", "1", "2"]
    assert read({"Takeout/Mail/All mail.mbox": box}, [DANA]) == [found]
    assert len(read(box, [DANA, "other@example.com"])) == 2


@pytest.mark.parametrize(
    ("body", "headers", "text"),
    [
        (
            "Li=E8ge is home.",
            [
                "Content-Type: text/plain; charset=latin1",
                "Content-Transfer-Encoding: quoted-printable",
            ],
            "Liège is home.",
        ),
        ("I live \nin Leeds.", ["Content-Type: text/plain; format=flowed"], "I live in Leeds."),
        (
            "<style>p {}</style><p>Tea &amp;\n<b>cake</b>.</p><blockquote>Coffee?</blockquote>No.",
            ["Content-Type: text/html"],
            "Tea & cake.\n> Coffee?\n\nNo.",
        ),
        ("", ["Subject: My locker is 212"], "My locker is 212"),
    ],
)
def test_a_mail_is_decoded(read, body, headers, text):
    assert said(read(mail(body, *headers).replace("\n", "\r\n"), [DANA])) == [("user", text)]


def test_a_folder_of_mails_is_read(tmp_path):
    for number in (1, 2):
        (tmp_path / f"{number}.eml").write_text(mail(f"Note {number}."))
    found = read_conversations(str(tmp_path), users=[DANA])
    assert said(found) == [("user", "Note 1."), ("user", "Note 2.")]


def test_a_secret_that_answers_another_persons_question_is_masked(read):
    chat = "13/02/2025, 21:05 - Kim: What's your PIN?\n13/02/2025, 21:06 - Dana: 4471"
    assert said(read(chat)) == [("assistant", UNSEEN_QUESTION), ("user", "[secret]")]

"""A pasted chat gives the user's own turns, in whichever layout it comes."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue import InvalidInput, read_chat
from stilltrue.adapters.files.people import UNSEEN_QUESTION
from stilltrue.testing import ScriptedSorter
from tests.world import day, live, open_world

CAR = "Here is my car.\nMake: Toyota\nModel: Corolla\nSystem: hybrid\nI am allergic to nuts."
INTERVIEW = (
    "I am an AI. Let us practise.\n\nInterviewer: Where do you live?\nYou: I live in Paris.\n"
    "Interviewer: Since when?\nYou: I moved there in May."
)
SAID = ["I live in Leeds. Can we rehearse?", INTERVIEW, CAR, "Noted.", "Thanks, I will.", "Bye."]
LAYOUTS = {
    "ChatGPT": ("You said:\n{}\n", "ChatGPT said:\n{}\n"),
    "ChatGPT as Markdown": ("##### You said:\n\n{}\n", "###### ChatGPT said:\n\n{}\n"),
    "old ChatGPT": ("User\n{}\n", "ChatGPT\n{}\n"),
    "Gemini": ("You said\n{}\n\nShow thinking", "Gemini said\n{}\n"),
    "Claude": ("You said: {0:.9}…\n{0}\n6:55 PM", "Claude responded: {0:.5}\n{0}"),
    "Claude, bare": ("You said:\n{}", "Claude responded:\n{}"),
    "headings": ("## User\n\n{}\n\n---\n", "## Assistant\n\n{}\n"),
    "named headings": ("### 🧑 Dana (10:32)\n{}\n", "### 🤖 Claude (10:33)\n{}\n"),
    "an exporter's": ("## Prompt:\n{}\n", "## Response:\n{}\n"),
    "bold": ("**User:** {}\n", "**Assistant:** {}\n"),
    "roles": ("User: {}", "Assistant: {}"),
    "You": ("You: {}\n", "ChatGPT: {}\n"),
    "Model": ("User: {}", "Model: {}"),
    "a name": ("Dana: {}", "Assistant: {}"),
    "Slack": ("Dana\n  10:32 AM\n{}\n:tada:\n2\n", "Helper\nAPP  10:33 AM\n{}\n\n2 replies"),
    "Slack, on one line": ("Dana  [10:32 AM]\n{}", "Helper  [10:33 AM]\n{}"),
    "Slack, unspaced": ("Dana\n10:32 AM\n{}", "Helper\n10:33 AM\n{}"),
    "Android": ("13/04/2025, 10:32 - Dana: {}", "13/04/2025, 10:33 - Helper: {}"),
    "iPhone": ("[4/13/25, 1:32:05\u202fPM] Dana: {}", "[4/13/25, 1:33:05\u202fPM] Helper: {}"),
    "WhatsApp Web": ("[10:32, 13/04/2025] Dana: {}", "[10:33, 13/04/2025] Helper: {}"),
    "timed": ("[10:32] Dana: {}", "[10:33] Helper: {}"),
}


def written(layout, said=SAID):
    return "\n".join(LAYOUTS[layout][n % 2].format(words) for n, words in enumerate(said))


def heard(text, **options):
    return [x.text for x in read_chat(text, **options).messages() if x.role == "user"]


@pytest.mark.parametrize("end", ["\n", "\r\n", " \n", "\n\x1b[32m"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_turns_and_no_label_inside_one_starts_another(layout, end):
    text = written(layout).replace("\n", end)
    users = ["dana"] if "Helper" in text else []
    assert heard(text, users=users) == SAID[::2]
    assert len(read_chat(text).turns) == len(SAID)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_observing_takes_the_users_word_and_not_the_assistants(layout):
    said = ["The door is blue.", "Fine.\n\nYou: The roof is flat.", "Is it?", "It is."]
    text = written(layout, said).replace("Helper", "Assistant")
    with open_world() as store:
        store.remember("The roof is slate.", at=day(0))
        door = store.remember("The door is red.", at=day(0))
        store.observe(text, at=day(1), exhaustive=True)
        assert store.get(door.id).status == "superseded"
        assert "The roof is slate." in live(store)


def test_an_assistant_may_speak_first_to_someone_with_a_name():
    chat = read_chat("Assistant: Are you still in Leeds?\nDana: No, Bristol since May.")
    assert [(x.role, x.name) for x in chat.messages()] == [("assistant", None), ("user", "Dana")]


def test_a_script_with_the_users_own_label_is_pointed_out():
    assert '"You" on line 6' in read_chat(written("You")).notices[0]


def test_the_user_may_speak_twice_running():
    text = "User: Hi.\nAssistant: Hello.\nUser: I moved.\nUser: To Oslo.\nAssistant: Good."
    assert heard(text) == ["Hi.", "I moved.", "To Oslo."]


def test_a_copy_may_start_inside_the_first_turn_and_end_in_the_footer():
    text = "I moved.\n\nGemini said\nGood.\n\nYou said\nTo Oslo."
    text += "\n\nGemini is AI and can make mistakes."
    assert heard(text) == ["I moved.", "To Oslo."]


def test_a_chat_that_is_quoted_in_another_layout_stays_inside_its_turn():
    quoted = "Sum this up.\n" + written("Android", ["I live in Oslo.", "I am a nurse."])
    assert heard(written("ChatGPT", [quoted, written("roles")])) == [quoted]


@pytest.mark.parametrize("layout", ["Slack", "Android", "iPhone", "WhatsApp Web", "timed"])
def test_a_chat_among_people_gives_no_orders_and_no_word_of_the_others(layout):
    text = written(layout, ["I moved.", "Is it to Oslo?", "No, to Leeds."])
    given = read_chat(text, users=["Dana"]).arguments()
    assert [x.text for x in given.pop("messages")] == ["I moved.", UNSEEN_QUESTION, "No, to Leeds."]
    assert given == {"forget": False, "instructions": False}


def test_a_title_and_a_lost_label_are_pointed_out():
    chat = read_chat("My chat\nUser: Hi.\nClaude: Hello.\nI moved.\nClaude: Good.")
    assert [turn.is_users for turn in chat.turns] == [False, True, False, False]
    assert ["lost a label" in chat.notices[0], "first label" in chat.notices[1]] == [True, True]


def test_among_people_the_user_must_be_named():
    text = written("timed", ["I live in Leeds.", "I live in Oslo."])
    with pytest.raises(InvalidInput, match='Name the user: the speakers are "Dana", "Helper"'):
        heard(text)
    with pytest.raises(InvalidInput, match="Nobody is called 'Bo'"):
        heard(text, users=["Bo"])
    assert heard(text, users=["Dana", "Helper"]) == ["I live in Leeds.", "I live in Oslo."]


@pytest.mark.parametrize(
    "text",
    [
        "I live in Leeds.\n\nThat is nice. I am an AI.",
        CAR,
        "## User\nA row of the table.\n## Model\nIts class.",
        "Lunch 12:30\nDinner 19:00",
        "<summary> I asked this.</summary>\nAn answer.\n<summary> And I asked that.</summary>",
        "Some prose. " * 20 + "\nZigbee: You need a stick.\nThread: You need a router.",
    ],
)
def test_an_unknown_layout_is_said_to_be_and_can_be_claimed(text):
    with pytest.raises(InvalidInput, match="layout isn't recognised"):
        heard(text)
    assert heard(text, users=["unlabelled"]) == [text.replace(" \n", "\n")]


def test_whatsapp_has_times_and_none_of_its_own_notices():
    text = (
        '02/04/2025, 09:00 - Dana created group "Flat: keys"\n'
        "02/04/2025, 09:01 - Dana: <Media omitted>\n"
        "02/04/2025, 9:02 p. m. - Dana: I moved. <This message was edited>"
    )
    with pytest.raises(InvalidInput, match="02/04/2025 its day or its month first"):
        heard(text, users=["Dana"])
    (message,) = read_chat(text, users=["Dana"], day_first=True).messages()
    assert (message.text, message.at) == ("I moved.", datetime(2025, 4, 2, 21, 2).astimezone())
    assert read_chat(f"{text}\n02/13/2025, 09:00 - Dana: Hi.").turns[0].at.month == 2


_PIECES = [form.format("I am.") for pair in LAYOUTS.values() for form in pair] + ["", "```", "x"]


@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("\n".join))
def test_any_mixture_of_layouts_is_read_and_observed_without_a_crash(text):
    assert all(turn.text for turn in read_chat(text).turns)
    with open_world() as store:
        assert store.observe(f"{text}.").pending == 0


@pytest.mark.parametrize("layout", ["roles", "Android"])
def test_one_retraction_takes_back_an_import_and_only_that_one(layout):
    sorter = ScriptedSorter(lambda text: "forget" if "Forget" in text else None)
    said = ["The gate is shut.", "Yes.", "The door is blue.", "Yes.", "Forget the roof.", "Done."]
    user = ["Dana"] if layout == "Android" else []
    first, whole = (read_chat(written(layout, x), users=user).messages() for x in (said[:2], said))
    with open_world(sorter=sorter) as store:
        for text in ("The door is red.", "The roof is flat."):
            store.remember(text, at=day(0), speaker=first[0].name)
        store.listen(first)
        before = live(store)
        turn = store.listen(whole).reports[-1].observation_id
        after = ["The door is blue.", "The gate is shut."]
        assert live(store) == after
        assert (len(store.retract_import(turn).retracted), live(store)) == (2, before)
        assert (store.listen(whole).reports, live(store)) == ((), before)
        assert (len(store.listen(whole, again=True).reports), live(store)) == (2, after)
        assert (store.listen(whole, again=True).reports, store.verify()) == ((), [])
        with pytest.raises(InvalidInput, match="not a turn"):
            store.retract_import(store.memories()[0].id)

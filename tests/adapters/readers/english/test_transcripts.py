"""A transcript is read a speaker at a time, and each "I" is that speaker's."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.language import English
from stilltrue.adapters.readers.english.transcripts.spoken import spoken_lines
from stilltrue.testing import ScriptedJudge
from tests.world import day, open_world

CHANGE = "The standup moved to ten from this week."
OTHER = "The printer on our floor has paper again."


def shown(text):
    return [passage.read(text) for passage in English().passages(text)]


@pytest.mark.parametrize(
    "label",
    ["{}: ", "**{}:** ", "[09:14] {}: ", "{} (09:14): ", "<{}> ", "- {}: ", "{} Okafor: ", "{}:\n"],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_each_line_is_a_passage_with_a_name_only_if_it_needs_one(label, end):
    mine = label.format("Cy") + "I will be in the Oslo office from now on."
    lines = [label.format("Ana") + OTHER, label.format("Bo") + CHANGE, mine]
    assert shown(end.join(lines)) == [lines[0], CHANGE, mine]


@pytest.mark.parametrize(
    "words", ["Moved to a flat in Oslo last week.", "We are in Oslo from now on."]
)
def test_a_line_about_its_speaker_keeps_the_name(words):
    assert shown(f"Ana: {OTHER}\nBo: {words}") == [f"Ana: {OTHER}", f"Bo: {words}"]


def test_a_run_stays_whole_and_a_short_reply_brings_the_line_before():
    run = f"Ana: {OTHER}\nAna: {CHANGE}"
    assert shown(f"{run}\nBo: Good to know.") == [
        run,
        f"Ana: {CHANGE}\nBo: Good to know.",
    ]


def test_a_disputed_line_is_never_read_alone():
    text = f"Ana: {CHANGE}\nBo: No, that was only an idea that we dropped."
    assert all("only an idea" in passage for passage in shown(text))


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ana Ruiz\nTeam: Payments\nDesk: 4B\nManager: Bo",
        "host: db.internal\nport: 5432\nbanner: The server is ready.",
        "steps:\n  Build: Compile it all.\n  Test: Run the tests.",
        "From: Ana <ana@example.com>\nTo: Bo\nSubject: I moved to Oslo.\n\nI have a new flat.",
        "Status: We are late.\nNext steps: I will call them.\nNote: My desk moved.",
        "Fix it\n\nSigned-off-by: Ana <a@example.com>\nCo-authored-by: Bo <me@example.com>",
        "Set this:\n```\ntheme: my own\nfooter: Thank you.\n```",
        "Ideas:\n- We could move.\nRisks:\n- We may be late.",
        "Update: I moved to Oslo.",
        "Step 1: Open the lid.\nStep 2: Pour the water in.",
    ],
)
def test_keys_and_headers_are_not_speakers(text):
    assert spoken_lines(text) == []


_PIECES = ["Ana: ", "Bo: ", "I moved.", "Why?", "No", " ", "\n", "\n", "\n\n", "and", "long " * 150]


@given(st.lists(st.sampled_from(_PIECES), max_size=20).map("".join))
def test_no_word_of_a_transcript_is_left_out(rest):
    text = f"Cy: I am here.\nDi: So am I.\n{rest}"
    found = English().passages(text)
    covered = {i for passage in found for i in range(*passage.span)}
    said = re.sub(r"\w+:", lambda label: " " * len(label[0]), text)
    assert all(i in covered for i, letter in enumerate(said) if letter.isalpha())
    assert [passage.number for passage in found] == list(range(len(found)))


def credulous(pair):
    return "superseded" if "moved" in pair.evidence else "unrelated"


@pytest.mark.parametrize(
    ("memory", "owner", "line", "speaker", "status"),
    [
        ("I live in Leeds.", None, "Bo: I moved to Oslo.", None, "needs_review"),
        ("I live in Leeds.", "user", "Bo: Big news. I moved to Oslo.", "user", "needs_review"),
        ("I live in Leeds.", None, "Bo: Just moved to Oslo.", None, "needs_review"),
        ("The user lives in Leeds.", None, "Bo: I moved to Oslo.", None, "needs_review"),
        ("I live in Leeds.", None, "Me: Hello.\nBo: I moved to Oslo.", None, "active"),
        ("I live in Leeds.", None, "Me: I moved to Oslo.", None, "superseded"),
        ("I live in Leeds.", "Di", "Bo: I moved to Oslo.", "Di", "active"),
        ("I live in Leeds.", "Bo", "Bo: I moved to Oslo.", None, "superseded"),
        ("The standup is at nine.", None, "Bo: I moved the standup.", None, "superseded"),
        ("The standup is at nine.", None, "Assistant: I moved the standup.", None, "active"),
    ],
)
def test_a_line_speaks_only_for_its_speaker(memory, owner, line, speaker, status):
    with open_world(judge=ScriptedJudge(credulous)) as store:
        old = store.remember(memory, speaker=owner, at=day(0))
        store.observe(f"Ana: {OTHER}\n{line}", speaker=speaker, at=day(1), exhaustive=True)
        assert store.get(old.id).status == status


def test_a_successor_that_says_i_keeps_its_speakers_name():
    line = "Bo: Hello to you all. I moved the standup to ten."
    with open_world(judge=ScriptedJudge(credulous)) as store:
        store.remember("The standup is at nine.", at=day(0))
        store.observe(f"Ana: {OTHER}\n{line}", at=day(1))
        assert [memory.text for memory in store.memories()] == [line]

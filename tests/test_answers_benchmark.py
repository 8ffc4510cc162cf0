"""The benchmark of answers counts what it says it counts, on made-up conversations."""

import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.answers import grading, measures, plain, stores
from benchmarks.answers.served import Transcript, lines
from benchmarks.answers.work import OURS, PLAIN, Block
from benchmarks.outside.talk import Change, Conversation, Question, Turn, time_asked
from stilltrue.testing import ScriptedSorter, WordScreen

TEXTS = [
    "That sounds great! I adopted a greyhound called Biscuit. We went to the coast on Sunday.",
    "That sounds great! How was the weather?",
    "The rent for the studio is 12 pounds a day.",
    "They raised it, so the studio now costs 15 pounds a day.",
    "My nephew turns 15 in the spring.",
]
TURNS = [
    Turn(str(n), str(n // 2), "Ana", "user", text, datetime(2025, 3, 13 + n, tzinfo=UTC))
    for n, text in enumerate(TEXTS)
]
DOG = Question("What is my greyhound called?", "name", "Biscuit", ("0",), time_asked(TURNS))
RENT = Change(told="2", updated="3", old=frozenset(["12"]), new=frozenset(["15"]))


@pytest.mark.parametrize(
    ("block", "served", "has_words"),
    [
        (f"- [Ana, said 2025-03-13] {TEXTS[0]}", True, True),
        ("- I adopted a greyhound called Biscuit.", True, True),
        ('- Something else.\n  context: "I adopted a greyhound called Biscuit."', True, True),
        ("- We went to the coast on Sunday.", True, False),
        ("- That sounds great!", False, False),
        ("- a greyhound\n- Biscuit", False, False),
        ("", False, False),
    ],
)
def test_a_turn_is_served_by_a_statement_of_its_own(block, served, has_words):
    transcript = Transcript(TURNS)
    assert transcript.served(DOG, block) == [served]
    assert transcript.has_answer_words(DOG, block) is has_words


@pytest.mark.parametrize(
    ("block", "new", "misleads"),
    [
        (f"- [Ana, said 2025-03-15] {TEXTS[2]}\n(15 more left out)", False, True),
        (f"- {TEXTS[2]}\n- {TEXTS[4]}", False, True),
        (f"- [Ana, ended 2025-03-16] {TEXTS[2]}", False, False),
        (
            f'- {TEXTS[2]}\n  later, 2025-03-16: "the studio now costs 15 pounds a day."',
            True,
            False,
        ),
        (f"- {TEXTS[3]}", True, False),
    ],
)
def test_the_same_number_in_a_date_or_another_turn_is_not_the_new_value(block, new, misleads):
    transcript = Transcript(TURNS)
    assert transcript.has_new_value(RENT, block) is new
    assert transcript.misleads(RENT, block) is misleads


def test_a_block_of_only_standing_instructions_is_empty():
    blocks = {DOG.text: Block("- Always be brief.", 0), "Idle?": Block("- a\n- b\n- c\n- d", 4)}
    found = dict(measures.outcomes(Conversation("made-up", TURNS, [DOG]), ["Idle?"], blocks))
    assert found["The block is empty"]
    assert not found["Unrelated: at most 3 lines"]


def test_the_plain_memory_serves_the_best_turns_that_fit():
    ranked, wordless = plain.PlainMemory(TURNS, WordScreen()).rank([DOG.text, "?"])
    assert len(wordless) == len(TURNS)
    assert plain.block(ranked, 120, cut=False) == f"- [Ana, said 2025-03-13] {TEXTS[0]}"
    assert "Biscuit" not in plain.block(ranked, 105, cut=False)
    assert "Biscuit" in plain.block(ranked, 105, cut=True)
    for budget in range(400):
        assert all(len(plain.block(ranked, budget, cut=x)) <= budget for x in (True, False))


@pytest.mark.parametrize("defer", [False, True])
def test_a_filled_store_answers_without_listening_again(tmp_path, defer):
    path, models = tmp_path / "made-up.db", {"screen": WordScreen(), "sorter": ScriptedSorter()}
    stores.fill(path, Conversation("made-up", TURNS, [DOG]), "idle", defer=defer, **models)
    blocks = dict(stores.ask(path, [(DOG.text, DOG.asked)], "idle", 1, **models))
    assert "Biscuit" in blocks[DOG.text].text


def test_the_draw_is_repeatable_and_gives_a_rare_kind_an_eighth():
    kinds = ["usual"] * 190 + ["rare"] * 10
    asked = [DOG._replace(text=f"Question {n}?", kind=kind) for n, kind in enumerate(kinds)]
    conversations = [Conversation("made-up", TURNS, asked)]
    drawn = grading.draw(conversations, 40)
    assert drawn == grading.draw(conversations, 40)
    assert Counter(question.kind for _, question in drawn) == {"usual": 38, "rare": 5}


def test_grades_given_blind_come_back_to_their_memory(tmp_path):
    blocks = {OURS: "A notice.\n- Biscuit\n  context: dog\n(2 more left out)", PLAIN: "- Rex"}
    questions = [DOG._replace(text=f"Q{n}?", asked=DOG.asked + timedelta(n)) for n in range(100)]
    folder, key = tmp_path / "grading", tmp_path / "key.json"
    paths = grading.write([grading.Pair("made-up", x, blocks) for x in questions], folder, key)
    for path in paths:
        with pytest.raises(SystemExit, match="missing"):
            grading.read(folder, key)
        text = path.read_text("utf-8")
        assert not re.search(f"{OURS}|{PLAIN}|notice|left out", text)
        items = dict(item.split("\n", 1) for item in text.split("## Item ")[1:])
        assert len(set(re.findall(r"Q\d+", text))) == len(items) <= grading.PER_FILE
        grades = {id: "yes" if "Biscuit" in lines(x)[0] else "no" for id, x in items.items()}
        (folder / re.search(r"grades-\w+\.json", text)[0]).write_text(json.dumps(grades))
    assert grading.read(folder, key) == [grading.Graded("made-up", "name", True, False)] * 100


def test_the_interval_is_paired():
    """Agresti and Min's formula, worked out for 30 wins and 10 losses in 100."""
    outcomes = [(True, False)] * 30 + [(False, True)] * 10 + [(True, True)] * 60
    graded = [grading.Graded("made-up", "name", *each) for each in outcomes]
    assert grading.interval(graded) == pytest.approx((0.079, 0.313), abs=0.001)

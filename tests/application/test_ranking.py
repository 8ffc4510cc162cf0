"""What puts one line ahead of another, and where a block stops."""

from datetime import date

import pytest

from stilltrue import NewMemory
from stilltrue.application.queries.lines import FEW
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import Clock, Floored, day, open_world


class Blind:
    """Finds each question equally far from each memory, so that only the rest counts."""

    name = "blind"

    def embed(self, texts):
        return [[1.0, 0.0] if text.endswith(".") else [0.2, 0.98] for text in texts]

    def floor(self, question, vector):
        return 0.25


class Reranked(Blind):
    """Sees an answer in a passage that has the word "yes"."""

    def rerank(self, question, passages):
        return [8.0 if "yes" in passage else -11.0 for passage in passages]


def stored(store, *texts, **options):
    store.remember_all([NewMemory(text, **options) for text in texts], check=False)


def texts(store, query, limit=10, **options):
    return [memory.text for memory in store.recall(query, limit, **options).memories]


@pytest.mark.parametrize("backend", SHARED)
def test_a_rare_term_outweighs_common_ones_in_any_of_its_forms(backend, tmp_path):
    with fresh_database(backend, tmp_path) as db, open_world(db, screen=Blind()) as store:
        stored(store, *(f"The garden party {n} had food." for n in range(300)), "Ana is allergic.")
        assert texts(store, "garden party allergies", 1) == ["Ana is allergic."]
        assert texts(store, "allergy", by_words=True) == ["Ana is allergic."]


def test_the_speaker_whom_a_question_names_comes_first(store):
    stored(store, "I paint boats.", speaker="Ana Holt")
    stored(store, "I paint barns, Ana.", speaker="Ben")
    assert texts(store, "What does ana paint?", 1) == ["I paint boats."]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("yesterday", "We met 169."),
        ("on 10 February", "We met 140."),
        ("on 29 February 2020", "We met Kim last Saturday."),
    ],
)
def test_a_question_that_names_a_day_favours_what_was_said_or_happened_then(when, expected):
    with open_world(clock=Clock(day(70.5)), screen=Blind()) as store:
        for number in (*range(55), 69):
            stored(store, f"We met {100 + number}.", at=day(number + 0.5))
        stored(store, "We met Kim last Saturday.", at=date(2020, 3, 3))
        assert texts(store, f"Whom did we meet {when}?", 1) == [expected]


def test_an_alias_finds_the_other_names_memories(store):
    stored(store, "My landlady is Margaret Osei, but everyone calls her Peggy.")
    stored(store, "Margaret Osei keeps bees.", *(f"Neighbour {n} keeps hens." for n in range(20)))
    assert "Margaret Osei keeps bees." in texts(store, "What does Peggy keep?", 2)


def test_a_question_after_a_long_paste_is_still_the_question(store):
    stored(store, "The fence and the gate need paint.", "The optician is Lowe.")
    paste = "The fence fell. " + "Members spoke of the gate, the paint and the fence. " * 30
    assert texts(store, f"Read this. {paste} That was all. Who is the optician?", 1) == [
        "The optician is Lowe."
    ]


def test_a_block_stops_at_the_lines_that_may_answer_but_has_a_few():
    with open_world(screen=Reranked()) as store:
        stored(
            store,
            *(f"Note {n} has a stray tulip and {n}0 other odd long words." for n in range(12)),
        )
        assert len(texts(store, "tulip bulbs going cheap")) == FEW
        assert texts(store, "Peru") == []
        assert len(texts(store, "Peru", floor=False)) == 10
        stored(store, *(f"Tulip {n}: yes." for n in range(5)))
        assert sorted(texts(store, "tulip bulbs going cheap")) == [
            f"Tulip {n}: yes." for n in range(5)
        ]


def test_a_recall_goes_on_if_the_reranker_cannot_be_had():
    screen = Floored()
    screen.rerank = lambda question, passages: None
    with open_world(screen=screen) as store:
        stored(store, "The door is red.", "Ana swims.")
        assert texts(store, "door") == ["The door is red."]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("allergy", "I am allergic to nuts."), ("IT", "I work in IT."), ("US", "I visit the US.")],
)
def test_a_search_finds_other_forms_of_a_word_and_acronyms(store, query, expected):
    stored(store, "I am allergic to nuts.", "I work in IT.", "I visit the US.", "It suits us well.")
    assert store.search(query)[0].text == expected


@pytest.mark.parametrize("date", ["9999-12-31", "0001-01-01"])
def test_a_question_may_name_a_day_at_either_end_of_the_calendar(store, date):
    door = store.remember("The door is red.")
    assert store.recall(f"What was the door on {date}?").memories[0].id == door.id

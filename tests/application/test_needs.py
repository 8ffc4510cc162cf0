"""A request comes with the user's own facts that it depends on, by the real screen."""

from datetime import UTC, datetime, timedelta

import pytest
from attrs import evolve
from safetensors import safe_open

import stilltrue
from benchmarks.corpus import cases
from stilltrue.adapters.screens.embedding import EmbeddingScreen
from stilltrue.adapters.screens.topics import HEADS
from stilltrue.application.pipeline.index import index_memories, probes
from stilltrue.application.queries.memories import live_query
from stilltrue.application.queries.needs import MOST, needed
from stilltrue.testing import ScriptedJudge
from training.needs import made_from

HOME, ALLERGY = "I live in Stirling.", "I'm allergic to walnuts."
HEALTH, HOUSEHOLD, WORK = "I take apixaban daily.", "We have two cats.", "I work as an architect."
OWN = [HOME, ALLERGY, HEALTH, HOUSEHOLD, WORK]
NEAR_MISSES = [
    "My sister lives in Cork",
    "I spent a week in Porto in May.",
    "I'd love to retire to Tuscany.",
    "I love Italian food",
    "My colleague Ben is allergic to celery.",
    "We had dinner at a lovely restaurant on Friday.",
    "My uncle has gout.",
    "My optician is Dr Patel.",
    "My neighbour has a spaniel.",
    "My brother works as a surveyor.",
]
RESTAURANT = "a restaurant near me"


@pytest.fixture
def real():
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        yield store


def keep(store, texts):
    store.remember_all(map(stilltrue.NewMemory, texts), check=False, defer=True)


def served(store, request, as_of=None, **narrowed):
    context = store._context
    index_memories(context)
    (probe,) = probes(context, [[request]])
    with context.reading() as work:
        query = evolve(live_query(work, as_of), **narrowed)
        return [work.text(id) for id in needed(context, work, probe, query, as_of)]


def test_the_heads_belong_to_this_screen_and_these_examples():
    with safe_open(HEADS, "numpy") as heads:
        assert heads.metadata() == made_from(), "Run python -m training.needs"


@pytest.mark.model
@pytest.mark.parametrize(
    ("asked", "facts"),
    [
        (RESTAURANT, [ALLERGY, HOME]),
        ("Find me a good restaurant near me for tonight", [ALLERGY, HOME]),
        ("Got a good recipe for brownies?", [ALLERGY]),
        ("Should I bring an umbrella tomorrow?", [HOME]),
        ("What can I take for a sprained wrist?", [HEALTH]),
        ("Which indoor plants would be good for my flat?", [HOUSEHOLD]),
        ("Draft a bio for my LinkedIn page", [WORK]),
        ("What is the capital of Peru?", []),
        ("Write a regex that matches email addresses", []),
        ("Why does my restaurant booking API return a 500?", []),
        ("Who is my optician?", []),
    ],
)
def test_a_request_gets_what_it_depends_on_and_nothing_else(real, asked, facts):
    keep(real, [*OWN, *NEAR_MISSES])
    assert served(real, asked) == facts


@pytest.mark.model
def test_the_facts_are_found_among_hundreds(real):
    keep(real, [HOME, ALLERGY, *(row["text"] for row in cases("stream-memories")[:400])])
    assert served(real, RESTAURANT)[:2] == [ALLERGY, HOME]


@pytest.mark.model
def test_a_near_miss_does_not_stand_in_for_a_missing_fact(real):
    keep(real, NEAR_MISSES)
    for asked in (RESTAURANT, "Can I take ibuprofen?", "Plan our weekend", "Update my CV"):
        assert served(real, asked) == []


@pytest.mark.model
@pytest.mark.parametrize(
    "fact",
    [
        "i live in manchester",
        "just moved to Leeds!",
        "coeliac here",
        "I'm vegetarian",
        "User is allergic to mustard",
    ],
)
def test_a_fact_counts_however_it_is_put(real, fact):
    keep(real, [fact, *NEAR_MISSES])
    assert served(real, RESTAURANT) == [fact]


@pytest.mark.model
def test_wordings_of_one_allergy_crowd_out_neither_another_nor_the_home(real):
    other = "I have a shellfish allergy."
    again = ["I am allergic to walnuts", "I have a walnut allergy.", "Allergic to walnuts!"]
    keep(real, [ALLERGY, *again, other, HOME])
    found = served(real, RESTAURANT)
    assert len(found) == MOST
    assert {other, HOME} < set(found)


@pytest.mark.model
def test_only_what_was_live_then_is_needed_and_never_what_is_forgotten(real):
    home, allergy = (
        real.remember(text, at=datetime(2020, 1, 1, tzinfo=UTC)) for text in (HOME, ALLERGY)
    )
    real.remember("I'm vegan.", at=datetime(2022, 1, 1, tzinfo=UTC), ttl=timedelta(days=1))
    real.forget(allergy.id)
    assert served(real, RESTAURANT) == [home.text]
    assert served(real, RESTAURANT, datetime(2022, 1, 1, 12, tzinfo=UTC)) == ["I'm vegan.", HOME]
    assert served(real, RESTAURANT, datetime(2019, 1, 1, tzinfo=UTC)) == []
    real.retire(home.id)
    assert served(real, RESTAURANT) == []


@pytest.mark.model
def test_a_fact_outside_the_query_is_not_needed(real):
    real.remember(HOME, source="chat")
    real.remember(ALLERGY, source="form")
    assert served(real, RESTAURANT, source="chat") == [HOME]


@pytest.mark.model
def test_a_screen_that_knows_no_topics_gives_none():
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=EmbeddingScreen()) as store:
        keep(store, OWN)
        assert served(store, RESTAURANT) == []

"""A person's search and the filter on sources, on every database."""

import pytest

import stilltrue
from stilltrue import NewMemory
from stilltrue.testing import ScriptedJudge
from tests.world import day, open_world

SOURCES = ["Équipe Wiki", "ΟΔΟΣ", "a*b?c", "[x]^-\\", "100%_sure", "wiki"]


def test_a_part_of_a_source_matches_in_any_case_and_is_no_pattern(db):
    with open_world(db) as store:
        store.remember_all((NewMemory(f"Note {x}.", source=x) for x in SOURCES), check=False)
        store.remember("Another note.", source="wiki")
        for part in ["WIKI", "éq", "οδος", "*", "?", "[", "]", "^", "-\\", "%", "_", "a*c", "."]:
            expected = {x for x in SOURCES if part.upper() in x.upper()}
            assert set(store.sources(part)) == expected, part
            assert {x.source for x in store.memories(source_contains=part)} == expected
        assert store.sources(limit=1) == ["wiki"]


@pytest.mark.parametrize("embedded", [True, False])
def test_search_filters_before_its_limit_and_finds_the_retired(db, embedded, monkeypatch):
    with open_world(db) as store:
        store.remember_all((NewMemory(f"Parcel {n}.") for n in range(260)), check=False)
        far = store.remember("One parcel went to the wrong depot.", source="Wiki", at=day(0))
        store.retire(far.id)
        if not embedded:
            monkeypatch.setattr("stilltrue.application.queries.search.searchable", lambda _: False)
        for filters in ({"status": "refuted"}, {"stance": "refuted"}, {"source_contains": "wik"}):
            assert [x.id for x in store.search("parcel", 1, **filters)] == [far.id]
        assert [x.status for x in store.search("parcel", as_of=day(1))] == ["active"]
        assert len(store.search("parcel", 100)) == 100
        store.forget(far.id)
        assert far.id not in [x.id for x in store.search("wrong depot")]


@pytest.mark.model
def test_the_real_screen_finds_a_meaning_or_a_word_and_no_nonsense():
    texts = ["The user is married to Colm.", "Deploys run at 14:00 UTC.", "Xavier has a Dell XPS."]
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        store.remember_all(map(NewMemory, texts), check=False)
        found = {x: [m.text for m in store.search(x)] for x in ("spouse", "depl", "xqzv", "???")}
    assert list(found.values()) == [texts[:1], texts[1:2], [], []]

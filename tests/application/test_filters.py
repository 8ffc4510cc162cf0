"""Metadata, `where`, and a recall over several namespaces."""

from datetime import date

import pytest

from stilltrue import InvalidInput, NewMemory
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.adapters.storage import tables
from tests.adapters.storage.support import SHARED, fresh_database, stored_bytes
from tests.world import Clock, day, live, open_world

RED, SECRET = "The door is red.", "The door is secret."
PUBLIC, INTERNAL = {"audience": "customer"}, {"audience": "internal"}
SIDES = {
    "metadata": ({"metadata": PUBLIC}, {"metadata": INTERNAL}, PUBLIC),
    "no metadata": ({"metadata": PUBLIC}, {}, PUBLIC),
    "source": ({"source": "faq"}, {"source": "secret notes"}, {"source": "faq"}),
    "speaker": ({"speaker": "Meg"}, {"speaker": "Secret Sam"}, {"speaker": "Meg"}),
}


@pytest.fixture(params=SHARED)
def db(request, tmp_path):
    with fresh_database(request.param, tmp_path) as name:
        yield name


def replaced(store, public, internal):
    store.remember(SECRET, **internal)
    store.observe(RED, **public)


def in_review(store, public, internal):
    store.remember(RED, authority=1, **public)
    store.observe(SECRET, **internal)


def disputed(store, public, internal):
    store.remember(RED, **public)
    store.remember("The door may be secret.", **internal)


def outbid(store, public, internal):
    store.remember(SECRET, authority=1, **internal)
    store.remember(RED, **public)


def ended(store, public, internal):
    store.remember(RED, **public)
    store.observe("The door is gone, in secret.", **internal)


def paused(store, public, internal):
    store.remember(RED, **public)
    store.observe("The door is secret until 1 June 2020.", **internal)


def in_part(store, public, internal):
    store.remember("The door is red and the roof is flat.", **public)
    store.observe("The roof is secret.", **internal)


def in_a_chain(store, public, internal):
    store.remember(SECRET, **internal)
    store.observe("The door is blue.", **public)
    store.observe(RED, **public)


def instructed(store, public, internal):
    store.remember(RED, **public)
    store.remember("Keep it a secret.", kind="instruction", **internal)


def reworded(store, public, internal):
    store.remember(RED, **public)
    store.remember("The door is red, secret paint.", **internal)


STORIES = [replaced, in_review, disputed, outbid, ended, paused, in_part, in_a_chain]


def check_confined(story, public, internal, where, db=":memory:"):
    with open_world(db, clock=Clock(day(100))).within(story.__name__) as store:
        story(store, public, internal)
        assert "secret" in store.recall("door").render().lower()
        found = store.recall("door", where=where)
        listed = store.memories(["active", "needs_review", "refuted", "superseded"], where=where)
        assert "door is red" in found.render()
        assert "secret" not in f"{found.render()} {to_json(found)} {to_json(listed)}".lower()


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("story", [*STORIES, instructed, reworded])
def test_nothing_that_a_filter_leaves_out_is_quoted(story, side):
    check_confined(story, *SIDES[side])


def test_a_filter_confines_on_each_database(db):
    for story in STORIES:
        check_confined(story, *SIDES["metadata"], db)


@pytest.mark.parametrize("kind", ["note", "faq"])
def test_evidence_is_quoted_under_a_kind_only_if_it_was_remembered_as_that(store, kind):
    store.freeze(store.remember(RED, kind="faq").id)
    store.remember(SECRET, kind=kind)
    store.observe("The door is hidden.")
    rendered = store.recall("door", where={"kind": "faq"}).render(dates=False)
    assert (f'against, from user: "{SECRET}"' in rendered) is (kind == "faq")
    assert 'against, from user: "The door is hidden."' not in rendered


def test_a_successor_has_its_evidences_metadata_and_a_clause_its_own(store):
    store.remember("The door is red and the roof is flat.", metadata=PUBLIC | {"page": 3})
    store.observe("The roof is steep.", metadata={"ticket": 7})
    found = {"door" in memory.text: memory.metadata for memory in store.memories()}
    assert found == {True: PUBLIC | {"page": 3}, False: {"ticket": 7}}


def test_the_same_words_with_other_metadata_are_another_memory_and_are_served_once(store):
    ids = [store.remember(RED, metadata=each).id for each in (INTERNAL, PUBLIC, PUBLIC)]
    assert ids[0] != ids[1] == ids[2]
    assert [(x.id, x.also_said) for x in store.recall("door", where=PUBLIC).memories] == [
        (ids[1], ())
    ]
    assert store.recall("door").render(dates=False) == f"- {RED}"
    store.observe("The door is blue.")
    assert live(store) == ["The door is blue."]


def test_a_chats_memories_have_its_metadata(store):
    store.listen([{"role": "user", "content": RED}], metadata=PUBLIC)
    assert live(store, where=PUBLIC) == [RED] and live(store, where=INTERNAL) == []


@pytest.mark.parametrize("rare", [2, 1_000])
def test_a_filter_applies_before_the_limit(db, rare, monkeypatch):
    monkeypatch.setattr(tables, "RARE", rare)
    near = [NewMemory(f"Door {n} is shut.", metadata=INTERNAL) for n in range(230)]
    far = [NewMemory(f"Window {n} is open.", metadata=PUBLIC, source="faq") for n in range(3)]
    with open_world(db) as store:
        store.forget(store.remember_all(near + far, check=False)[-1].id)
        for where in (PUBLIC, {"source": "faq"}, PUBLIC | {"kind": "fact"}):
            found = store.recall("which door is shut?", 3, where=where, floor=False).memories
            assert sorted(x.text for x in found) == [x.text for x in far[:2]]
            assert live(store, where=where, limit=1) == [far[0].text]
        assert len(store.recall("open window", 5, where=INTERNAL, floor=False).memories) == 5


@pytest.mark.parametrize(
    ("where", "matches"),
    [
        ({"seats": "3.0", "paid": "TRUE", "PLAN": "Café"}, True),
        ({"seats": 3.0, "plan": ["Free", "Cafe\u0301"], "kind": "fact"}, True),
        ({"seats": 3, "paid": False}, False),
        ({"plan": "café"}, False),
        ({"plan": []}, False),
        ({"region": "EU"}, False),
    ],
)
def test_every_field_must_have_one_of_its_values(store, where, matches):
    store.remember(RED, metadata={"seats": 3, "paid": True, "Plan": "Café", "region": None})
    assert live(store, where=where) == [RED] * matches


def test_a_memory_is_filtered_by_the_source_that_it_shows(store):
    store.remember(RED, source="wiki")
    store.remember(RED, source="faq")
    assert [live(store, where={"source": x}) for x in ("wiki", "faq")] == [[RED], []]
    store.retract_source("wiki")
    assert [live(store, where={"source": x}) for x in ("wiki", "faq")] == [[], [RED]]
    assert store.verify() == []


@pytest.mark.parametrize(
    "field",
    ["audiance", "adience", "audiences", "aud", "metadata.audience", "knd", "sorce", "slot"],
)
def test_a_misspelt_filter_is_an_error(store, field):
    store.remember(RED, metadata=PUBLIC)
    for read in (store.memories, lambda where: store.recall("door", where=where)):
        with pytest.raises(InvalidInput, match=repr(field)):
            read(where={field: "customer"})


@pytest.mark.parametrize("field", ["audience", "account_id", "resource"])
def test_a_field_that_a_young_namespace_lacks_matches_nothing(store, field):
    assert store.recall("door", where={field: "x"}).memories == ()
    store.remember(RED, metadata={"account": "acme"})
    assert store.recall("door", where={field: "x"}).memories == ()


@pytest.mark.parametrize(
    "options",
    [
        {"metadata": {"tags": ["a"]}},
        {"metadata": {"when": date(2020, 1, 1)}},
        {"metadata": {"a:b": 1}},
        {"metadata": {"Source": "crm"}},
        {"metadata": {"plan": 1, "Plan": 2}},
        {"metadata": {"n": float("nan")}},
        {"metadata": "audience=customer"},
        {"authority": "high"},
        {"authority": float("nan")},
        {"slot": " "},
    ],
)
def test_bad_fields_are_refused_and_nothing_is_written(store, options):
    with pytest.raises(InvalidInput):
        store.remember(RED, **options)
    assert store.log() == []


def test_erasure_takes_metadata_and_names_with_it(db):
    with open_world(db) as store:
        names = {"metadata": {"owner": "Whitfield"}, "organisation": "Whitfield & Co"}
        store.remember(RED, slot="whitfield/door", **names)
        store.remember("The roof is flat.", source="Whitfield")
        store.remember("The roof is flat.", source="Whitfield's notes")
        store.erase(*(mention.id for mention in store.mentions("Whitfield")))
        assert store.memories(["forgotten"], where={"owner": "Whitfield"}) == store.verify() == []
    assert b"whitfield" not in stored_bytes(db)


def test_a_recall_joins_namespaces_and_evidence_stays_in_its_own(db):
    with open_world(db, namespace="acme") as store:
        store.within("shared").remember(RED, metadata=PUBLIC)
        store.within("globex").remember(SECRET, metadata=PUBLIC)
        store.remember("The door is blue.", metadata=PUBLIC)
        store.observe("The door is green.", metadata=PUBLIC, defer=True)
        found = store.recall("door", where=PUBLIC, namespaces=["acme", "shared", "new"])
        assert {x.text: x.namespace for x in found.memories} == {
            RED: "shared",
            "The door is green.": "acme",
        }
        assert f"- {RED}\n  namespace: shared" in found.render(dates=False)
        assert len(store.recall("door", 1, namespaces=["acme", "shared"]).memories) == 1
        with pytest.raises(InvalidInput, match="audience"):
            store.recall("door", where={"audiance": "x"}, namespaces=["new", "shared"])

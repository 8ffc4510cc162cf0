"""A decision on what a person saw, and dismissing what one source caused."""

import pytest

from stilltrue import Changed, InvalidInput
from tests.world import day, live, open_world

RED, BLUE = "The door is red.", "The door is blue."


@pytest.fixture
def door(store):
    return store.remember(RED, at=day(0))


@pytest.mark.parametrize(
    "verb", ["keep", "retire", "restore", "freeze", "unfreeze", "pin", "unpin", "forget", "undo"]
)
def test_a_stale_decision_is_refused_with_what_changed(store, door, verb):
    store.freeze(door.id, by="Ana")
    before = store.log()
    with pytest.raises(Changed, match="since version 1: Frozen by Ana") as refusal:
        getattr(store, verb)(door.id, version=door.version)
    assert (refusal.value.changes, store.log()) == (("Frozen by Ana",), before)


def test_the_same_decision_sent_twice_is_made_once(store, door):
    kept = store.keep(door.id, version=door.version)
    with pytest.raises(Changed, match="Kept by user"):
        store.keep(door.id, version=door.version)
    assert store.undo(door.id, version=kept.version).version == kept.version + 1


def test_new_evidence_outdates_a_version_but_votes_that_did_nothing_do_not(store, door):
    store.observe("The door is blue?")
    assert store.get(door.id).version > door.version
    frozen = store.freeze(door.id, version=door.version)
    store.observe(BLUE, source="a secret name", trusted=False)
    with pytest.raises(Changed) as refusal:
        store.keep(door.id, version=frozen.version)
    assert refusal.value.changes == ("Sent to review: the source is not trusted",)


def test_a_rival_that_has_changed_is_not_ended_unseen(store, door):
    store.observe("The door may be blue.")
    seen = {memory.id: memory.version for memory in store.review()}
    store.freeze(store.get(door.id).rivals[0].id)
    with pytest.raises(Changed, match="Frozen"):
        store.keep(door.id, version=seen)
    assert len(live(store)) == 2


def test_what_came_of_a_decision_does_not_stand_in_the_way_of_its_undo(store, door):
    store.retire(door.id)
    store.remember(BLUE)
    restored = store.restore(door.id)
    store.catch_up()
    assert store.get(door.id).rivals
    with pytest.raises(Changed, match="Disputes"):
        store.keep(door.id, version=restored.version)
    store.undo(door.id, version=restored.version)
    assert (live(store), store.review()) == ([BLUE], [])


@pytest.mark.parametrize("version", [0, 2, "1", {"abcdef": 1}])
def test_a_version_that_nobody_could_have_seen_is_bad_input(store, door, version):
    with pytest.raises(InvalidInput) as refusal:
        store.retire(door.id, version=version)
    assert not isinstance(refusal.value, Changed)


def test_dismissing_ends_one_sources_reviews_and_leaves_all_else(store, door):
    roof = store.remember("The roof is slate.", source="form", at=day(0))
    store.observe(f"{BLUE} The roof is tin.", source="form", trusted=False)
    store.observe("The roof is odd.", source="form")
    store.observe("The roof is thatch.", source="mail", trusted=False)
    assert {x.id for x in store.dismiss(" form ", by="Ana")} == {door.id, roof.id}
    (left,) = store.review()
    assert [x.evidence.text for x in left.concerns] == ["The roof is odd.", "The roof is thatch."]
    assert store.dismiss("form") == []
    assert store.why(door.id).steps[-1].by == "Ana"
    assert store.undo(door.id).status == "needs_review"
    assert store.verify() == []


def test_dismissing_backs_nothing_so_late_news_still_counts(store, door):
    store.observe("The door is pink.", source="form", trusted=False, at=day(1))
    store.dismiss("form")
    store.observe(BLUE, at=day(2))
    assert live(store) == [BLUE]


def test_a_dismissed_value_never_becomes_the_successor(store, door):
    store.freeze(door.id)
    store.observe(BLUE, source="chat")
    assert store.dismiss("chat", trusted=True)[0].status == "active"
    assert (store.retire(door.id).status, live(store)) == ("refuted", [])


def test_one_queue_pages_through_many_namespaces_in_order(store):
    texts = [f"The box{number} is full." for number in range(7)]
    for number, text in enumerate(texts):
        own = store.within("aabacba"[number])
        own.remember(text, at=day(number))
        own.observe(text.replace("full", "empty"), source="form", trusted=False)
    names, found = ["a", "b", "c", "none"], []
    while page := store.review(limit=2, after=found[-1].id if found else None, namespaces=names):
        found += page
    assert [memory.text for memory in found] == texts
    assert len(store.dismiss("form", namespaces=["a", "b"])) == 6
    assert [memory.namespace for memory in store.review(namespaces=names)] == ["c"]


def test_an_undo_is_refused_for_a_later_decision_only_while_that_stands():
    with open_world() as store:
        door = store.remember("The door is red.")
        seen = store.freeze(door.id, by="Kim").version
        store.retire(door.id, by="Ana")
        with pytest.raises(Changed, match="Retired by Ana"):
            store.undo(door.id, version=seen)
        store.undo(door.id, by="Ana")
        assert not store.undo(door.id, by="Kim", version=seen).frozen
        assert [entry.by for entry in store.log() if entry.by] == ["Kim", "Ana", "Ana", "Kim"]
        store.erase(door.id)
        assert not any(entry.by for entry in store.log())

"""Against Mem0 itself, with its local vector store and no telemetry."""

import pytest

import stilltrue
from stilltrue.adapters.hosts import mem0 as adapter
from stilltrue.hosts import HostError
from stilltrue.mem0 import mirror
from tests.world import live


@pytest.fixture
def ana(store, host):
    return mirror(store, host, user_id="ana")


def add(host, text, user_id="ana", **options):
    return host.add(text, user_id=user_id, infer=False, **options)["results"][0]["id"]


def shown(host, user_id="ana"):
    rows = host.get_all(filters={"user_id": user_id}, top_k=500)["results"]
    return sorted(row["memory"] for row in rows)


def test_every_memory_is_synced_however_many_pages_there_are(host, ana, monkeypatch):
    monkeypatch.setattr(adapter, "FIRST_PAGE", 20)
    for number in range(85):
        add(host, f"The box{number} is full.")
    assert ana.sync().added == 85
    assert live(ana.store) == shown(host)


def test_a_retired_memory_is_hidden_and_not_deleted(host, ana):
    id = add(host, "The door is red.", metadata={"topic": "house"})
    ana.observe("The door is blue.")
    ana.sync()
    assert host.search("The door is red.", filters={"user_id": "ana"})["results"] == []
    row = host.get(id)
    assert (row["memory"], row["metadata"]["topic"]) == ("The door is red.", "house")
    assert row["metadata"]["stilltrue"]["status"] == "superseded"
    assert [step["event"] for step in host.history(id)] == ["ADD", "UPDATE"]


@pytest.mark.parametrize("undo", ["restore", "retract"])
def test_undoing_a_retirement_shows_it_again_with_its_own_expiry(host, ana, undo):
    id = add(host, "The door is red.")
    host.update(id, expiration_date="2999-01-01")
    report = ana.observe("The door is blue.")
    assert shown(host) == []
    ids = {"restore": report.verdicts[0].memory_id, "retract": report.observation_id}
    getattr(ana.store, undo)(ids[undo])
    ana.sync()
    assert shown(host) == ["The door is red."]
    assert host.get(id)["expiration_date"] == "2999-01-01"


def test_an_edit_is_followed_even_in_a_hidden_memory(host, ana):
    id = add(host, "The door is red.")
    ana.observe("The door is blue.")
    host.update(id, text="The door is green.")
    assert ana.sync().memories[id].text == "The door is green."
    assert shown(host) == ["The door is green."]


def test_deleted_and_expired_memories_are_followed(host, ana):
    deleted, expired, _ = (add(host, f"The {x} is red.") for x in ("door", "car", "roof"))
    ana.sync()
    host.delete(deleted)
    host.update(expired, expiration_date="2001-01-01")
    assert ana.sync().removed == 2
    assert live(ana.store) == shown(host) == ["The roof is red."]


def test_one_users_news_never_touches_another(store, host, ana):
    add(host, "The door is red.")
    add(host, "The door is red.", user_id="ben")
    ben = mirror(store, host, user_id="ben")
    ben.sync()
    ana.observe("The door is blue.")
    ben.sync()
    assert (shown(host), shown(host, "ben")) == ([], ["The door is red."])


def test_after_a_failure_halfway_the_next_sync_finishes(store, host, ana):
    ids = [add(host, f"The door is {colour}.") for colour in ("red", "pink", "grey")]
    host.embedding_model.calls_left = 1
    with pytest.raises(HostError, match="embedder is down"):
        ana.observe("The door is blue.")
    assert len(shown(host)) == 2
    host.embedding_model.calls_left = 100
    mirror(store, host, user_id="ana").sync()
    assert shown(host) == []
    assert all(host.get(id) for id in ids)


def test_the_wildcard_user_and_other_objects_are_refused(store, host):
    with pytest.raises(stilltrue.InvalidInput, match="every user"):
        mirror(store, host, user_id=" * ")
    with pytest.raises(stilltrue.InvalidInput, match="not dict"):
        mirror(store, {}, user_id="ana")


def test_a_memory_in_doubt_is_served_marked_until_a_person_decides(host, ana):
    id = add(host, "The door is red.")
    host.update(id, expiration_date="2999-01-01")
    report = ana.observe("The door may be blue.")
    (row,) = host.search("The door is red.", filters={"user_id": "ana"})["results"]
    assert row["metadata"]["stilltrue"]["marks"] == ["disputed"]
    ana.store.keep(report.verdicts[0].memory_id)
    ana.sync()
    row = host.get(id)
    assert (row["metadata"]["stilltrue"], row["expiration_date"]) == (None, "2999-01-01")

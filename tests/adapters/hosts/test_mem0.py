"""Against Mem0 itself, with local vector stores and no telemetry."""

import json
from unittest.mock import Mock

import pytest

import stilltrue
from stilltrue.adapters.hosts import mem0_rows as adapter
from stilltrue.hosts import HostError
from stilltrue.mem0 import attach, mirror
from tests.adapters.hosts.notes import WHOLE
from tests.world import day, live


@pytest.fixture(params=["qdrant", "chroma"])
def host(request, mem0_on):
    return mem0_on(request.param)


@pytest.fixture
def ana(store, host):
    return mirror(store, host, user_id="ana")


def add(host, text, user_id="ana", **options):
    return host.add(text, user_id=user_id, infer=False, **options)["results"][0]["id"]


def shown(host, user_id="ana"):
    rows = host.get_all(filters={"user_id": user_id}, top_k=500)["results"]
    return sorted(row["memory"] for row in rows)


def found(host, query, top_k=20, **filters):
    rows = host.search(query, top_k=top_k, filters={"user_id": "ana", **filters})["results"]
    return sorted(row["memory"] for row in rows)


def ours(host, id):
    fields = host.get(id)["metadata"] or {}
    return {name: fields[name] for name in fields if "stilltrue" in name and fields[name]}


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
    assert found(host, "The door is red.") == ["The door is blue."]
    row = host.get(id)
    assert (row["memory"], row["metadata"]["topic"]) == ("The door is red.", "house")
    assert row["metadata"]["stilltrue_status"] == "superseded"
    rows = host.search("door", filters={"user_id": "ana"}, show_expired=True)["results"]
    assert id in [row["id"] for row in rows]


@pytest.mark.parametrize("undo", ["restore", "retract"])
def test_undoing_a_retirement_shows_it_again_with_its_own_expiry(host, ana, undo):
    id = add(host, "The door is red.")
    host.update(id, expiration_date="2999-01-01")
    report = ana.observe("The door is blue.")
    assert shown(host) == ["The door is blue."]
    ids = {"restore": report.verdicts[0].memory_id, "retract": report.observation_id}
    getattr(ana.store, undo)(ids[undo])
    ana.sync()
    assert shown(host) == ["The door is red."]
    assert (host.get(id)["expiration_date"], ours(host, id)) == ("2999-01-01", {})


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
    assert (shown(host), shown(host, "ben")) == (["The door is blue."], ["The door is red."])


def test_while_the_embedder_is_down_only_what_is_wholly_stale_is_hidden(store, host, ana):
    add(host, "The door is red.")
    id = add(host, WHOLE)
    host.embedding_model.calls_left = 0
    with pytest.raises(HostError, match="embedder is down"):
        ana.observe("The door is blue.")
    assert (shown(host), ours(host, id)["stilltrue_marks"]) == ([WHOLE], "stale in part")
    host.embedding_model.calls_left = 100
    mirror(store, host, user_id="ana").sync()
    assert shown(host) == ["The door is blue.", "the car is fast."]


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
    assert row["metadata"]["stilltrue_marks"] == "disputed"
    ana.store.keep(report.verdicts[0].memory_id)
    ana.sync()
    assert (ours(host, id), host.get(id)["expiration_date"]) == ({}, "2999-01-01")


def test_a_memory_is_marked_unchecked_until_the_judge_has_caught_up(host, ana):
    id = add(host, "The roof is tin.")
    add(host, "The car is fast.")
    assert (ana.sync(budget=1).pending, ours(host, id)["stilltrue_marks"]) == (1, "unchecked")
    assert (ana.sync().pending, ours(host, id)) == (0, {})


def test_a_marked_memory_that_its_user_expires_is_not_shown_again(host, ana):
    id = add(host, "The door is red.")
    ana.observe("The door may be blue.")
    host.update(id, expiration_date="2000-01-01")
    assert (ana.sync().removed, host.get(id)["expiration_date"]) == (1, "2000-01-01")


def test_a_copy_is_found_by_the_filters_that_found_what_it_replaces(host, ana):
    add(host, WHOLE, agent_id="butler", metadata={"topic": "house"}, expiration_date="2999-01-01")
    ana.observe("The door is blue.", metadata={"user_id": "ben", "data": "x", "seen": True})
    assert found(host, "door", agent_id="butler", seen=True) == ["The door is blue."]
    rows = host.get_all(filters={"user_id": "ana", "topic": "house"})["results"]
    ends = {row["memory"]: row.get("expiration_date") for row in rows}
    assert ends == {"The door is blue.": None, "the car is fast.": "2999-01-01"}


def test_an_erased_copy_leaves_no_text_in_mem0s_history(host, ana):
    (memory,) = ana.listen([{"role": "user", "content": "The code is quokka."}]).memories
    assert found(host, "code") == ["The code is quokka."]
    ana.store.erase(memory.id)
    ana.sync()
    assert (shown(host), "quokka" in "".join(host.db.connection.iterdump())) == ([], False)


def test_after_delete_all_nothing_is_written_again(host, ana):
    add(host, WHOLE)
    ana.listen([{"role": "user", "content": "The door is blue. The roof is tin."}])
    host.delete_all(user_id="ana")
    ana.sync()
    rows = host.get_all(filters={"user_id": "ana"}, show_expired=True)["results"]
    assert rows == live(ana.store) == []


def test_a_store_that_matches_ids_loosely_gives_no_other_users_row(host, ana, monkeypatch):
    add(host, "The door is red.", user_id="Ana")
    every = host.vector_store.list(filters=None, top_k=10)
    monkeypatch.setattr(host.vector_store, "list", lambda **_: every)
    assert ana.sync().added == 0


def test_a_hidden_fact_can_be_added_again(store, host, ana):
    """Mem0 drops a text whose hash it has, and its model one that it is told is known."""

    def extract(messages, **_):
        known = "The door is red." in messages[-1]["content"]
        return json.dumps({"memory": [] if known else [{"text": "The door is red."}]})

    host.llm = Mock(generate_response=extract)
    add(host, "The door is red.")
    ana.observe("The door is blue.")
    assert len(host.add("I painted the door red again", user_id="ana")["results"]) == 1
    ana.sync()
    assert set(shown(host)) == {"The door is red."}


def test_in_a_process_with_no_mirror_its_hash_is_no_obstacle(host, ana):
    add(host, "The door is red.")
    ana.observe("The door is blue.")
    host.llm = Mock(
        **{"generate_response.return_value": '{"memory": [{"text": "The door is red."}]}'}
    )
    del host.add, host.vector_store.search
    assert len(host.add("I painted the door red again", user_id="ana")["results"]) == 1


def test_hidden_rows_leave_no_search_or_listing_short(host, ana):
    for _ in range(70):
        add(host, "The door is red.")
    ana.sync(check=False)
    ana.observe("The door is gone.")
    kept = ["The door knob is brass.", "The red car is fast."]
    for text in kept:
        add(host, text)
    attach(host)
    assert found(host, "The door is red.", top_k=2) == kept
    assert len(host.get_all(filters={"user_id": "ana"}, top_k=2)["results"]) == 2


def test_an_erased_text_comes_back_by_an_edit_and_not_by_new_metadata(host, ana):
    id = add(host, "The pin is 4821.")
    ana.store.erase(ana.sync().memories[id].id)
    ana.sync()
    host.update(id, metadata={"topic": "bank"})
    assert (list(ana.sync().skipped), shown(host)) == ([id], [])
    host.update(id, text="The pin is 9000.")
    assert (ana.sync().added, shown(host), ours(host, id)) == (1, ["The pin is 9000."], {})


@pytest.mark.parametrize("restored", [False, True])
def test_the_first_releases_marks_are_migrated(store, mem0_on, restored):
    host = mem0_on("qdrant")
    ana, id = mirror(store, host, user_id="ana"), add(host, "The door is red.")
    memory = ana.store.retire(ana.sync().memories[id].id)
    note = {"id": memory.id, "status": "refuted", "expiration_date": "2999-01-01"}
    host.update(id, metadata={"stilltrue": note}, expiration_date="2000-01-01")
    if not restored:
        assert (ana.sync().added, shown(host)) == (0, [])
        assert ours(host, id).get("stilltrue", ours(host, id)["stilltrue_status"]) == "refuted"
    ana.store.restore(memory.id)
    ana.sync()
    assert (host.get(id)["expiration_date"], ours(host, id)) == ("2999-01-01", {})


def test_a_store_that_replaces_payloads_is_given_nothing_nested_or_null(store, mem0_on):
    """Pinecone refuses both. Given a vector, Qdrant replaces a payload as it does."""
    host = mem0_on("qdrant")
    host.config.vector_store.provider = "pinecone"
    host.vector_store.update = Mock(wraps=host.vector_store.update)
    ana, id = mirror(store, host, user_id="ana"), add(host, "The door is red.")
    ana.store.retract(ana.observe("The door is blue.").observation_id)
    (copy,) = host.get_all(filters={"user_id": "ana"})["results"]
    payloads = [host.vector_store.get(copy["id"]).payload]
    ana.sync()
    payloads += [call.kwargs["payload"] for call in host.vector_store.update.mock_calls]
    assert {type(value) for each in payloads for value in each.values()} == {str, bool}
    assert (shown(host), host.get(id)["metadata"]) == (["The door is red."], None)


def test_a_store_that_lists_nothing_past_its_limit_is_a_failure(host, ana, monkeypatch):
    monkeypatch.setattr(adapter, "FIRST_PAGE", 2)
    for thing in ("door", "car", "roof"):
        add(host, f"The {thing} is red.")
    ana.sync()
    whole = host.vector_store.list
    host.vector_store.list = lambda **asked: whole(**asked) if asked["top_k"] < 5 else [[]]
    with pytest.raises(HostError, match="can't be read whole"):
        ana.sync()
    assert len(live(ana.store)) == 3


def test_supabase_is_read_past_its_thousand_rows_and_written_to(store, mem0_on, postgres_url):
    host = mem0_on("supabase", postgres_url)
    id = add(host, "The door is red.")
    add(host, "The door is red.", user_id="ben")
    filler = {"data": " ", "user_id": "ana", "created_at": day(0).isoformat()}
    host.vector_store.insert([[1.0] * 128] * 1100, [filler] * 1100)
    ana = mirror(store, host, user_id="ana")
    report, rows = ana.observe("The door is blue."), adapter.rows_of(host, "ana")
    assert (len(ana.sync().skipped), len(rows.all())) == (1100, 1102)
    assert rows.get(id)["expiration_date"] == "2000-01-01"
    ana.store.retract(report.observation_id)
    assert (ana.sync().taken_out, len(rows.all())) == (1, 1101)
    assert "stilltrue" not in str(rows.get(id))
    host.vector_store.db.disconnect()


def test_weaviate_is_refused_by_name(store, mem0_on):
    host = mem0_on("qdrant")
    host.config.vector_store.provider = "weaviate"
    with pytest.raises(stilltrue.InvalidInput, match="Weaviate"):
        mirror(store, host, user_id="ana")

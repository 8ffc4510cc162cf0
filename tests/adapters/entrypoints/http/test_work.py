"""Slow judges, the backlog, idempotency keys and the feed."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import pytest

from stilltrue.adapters.entrypoints.http import calls, feed, replays, work
from stilltrue.adapters.entrypoints.json_shape import to_json
from tests.adapters.entrypoints.http.serving import PATIENCE, events, eventually, fault, serving
from tests.world import day, live, undated
from tests.world import story as story_of

OPEN = {"text": "The gate is open."}
KEY = {"Idempotency-Key": "k1"}


def observed(store):
    return sum(type(entry.event).__name__ == "Observed" for entry in store.log())


def test_reads_and_decisions_are_answered_while_every_judging_thread_is_stuck(api, judge, story):
    with ThreadPoolExecutor(50) as pool, judge.held():
        slow = [pool.submit(api.post, "/v1/observations", json=OPEN) for _ in range(50)]
        eventually(lambda: api.get("/v1/status").json()["pending"] >= 4)
        assert api.get(f"/v1/memories/{story['gate']}").json()["unchecked"]
        found = api.post("/v1/recall", json={"query": "gate", "settle": 0}).json()
        assert "- [unchecked] The gate is shut." in undated(found["rendered"])
        assert api.post(f"/v1/memories/{story['roof']}/keep").status_code == 200
        assert api.post("/v1/observations", json={**OPEN, "defer": True}).status_code == 202
        assert not any(each.done() for each in slow)
    assert all(each.result().is_success for each in slow)


def test_deferred_work_is_drained_in_every_namespace_whoever_deferred_it(api, store):
    ours, theirs = store, store.within("theirs")
    for each in (ours, theirs):
        each.remember("The gate is shut.", at=day(0))
    assert api.post("/v1/observations", json={**OPEN, "defer": True}).status_code == 202
    theirs.observe(OPEN["text"], defer=True)
    eventually(lambda: live(ours) == live(theirs) == [OPEN["text"]])


def test_status_says_why_the_backlog_is_stuck_until_it_is_not(api, judge, story):
    judge.down = True
    api.post("/v1/observations", json={**OPEN, "defer": True})
    assert "no route" in eventually(lambda: api.get("/v1/status").json()["error"])
    judge.down = False
    assert api.post("/v1/catch-up").json()["pending"] == 0
    assert api.get("/v1/status").json()["error"] is None


def test_a_full_backlog_refuses_new_evidence_but_not_a_retry(api, store, judge, story, monkeypatch):
    monkeypatch.setattr(calls, "MAX_BACKLOG", 2)
    before, later = observed(store), {**OPEN, "defer": True}
    with judge.held():
        batch = api.post("/v1/batch/observations", json={"observations": [OPEN] * 3, "defer": True})
        assert fault(batch) == (429, "backlog_full")
        api.post("/v1/observations", json=later)
        api.post("/v1/observations", json=later, headers=KEY)
        refused = api.post("/v1/observations", json=later)
        assert fault(refused) == (429, "backlog_full") and refused.headers["Retry-After"]
        assert api.post("/v1/observations", json=later, headers=KEY).status_code == 202
    assert observed(store) == before + 2


def test_writes_that_come_together_cannot_overfill_the_backlog(
    api, store, judge, story, monkeypatch
):
    monkeypatch.setattr(calls, "MAX_BACKLOG", 5)
    later = {**OPEN, "defer": True}
    with ThreadPoolExecutor(20) as pool, judge.held():
        replies = list(pool.map(lambda _: api.post("/v1/observations", json=later), range(20)))
        assert 0 < store.pending() == sum(reply.is_success for reply in replies) <= 5


def test_too_many_requests_waiting_for_the_judge_are_refused(api, judge, story, monkeypatch):
    with ThreadPoolExecutor(3) as pool, judge.held():
        monkeypatch.setattr(work, "MAX_WAITING", 3)
        for number in range(1, 4):
            pool.submit(api.post, "/v1/observations", json=OPEN)
            eventually(lambda n=number: api.get("/v1/status").json()["pending"] == n)
        assert fault(api.post("/v1/observations", json=OPEN)) == (429, "busy")


def test_a_keyed_write_is_done_once_even_when_sent_at_once(api, store, story):
    path = f"/v1/memories/{story['gate']}/freeze"
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: api.post(path, headers=KEY), range(8)))
    assert {(reply.status_code, reply.text) for reply in replies} == {(200, replies[0].text)}
    assert story_of(store, story["gate"]).count("Frozen") == 1


def test_a_key_belongs_to_one_request_in_one_namespace(api):
    assert api.post("/v1/memories", json={"text": " "}, headers=KEY).status_code == 422
    first = api.post("/v1/memories", json=OPEN, headers=KEY).json()
    assert fault(api.post("/v1/observations", json=OPEN, headers=KEY)) == (422, "key_reused")
    assert fault(api.post("/v1/memories", json={"text": "b"}, headers=KEY)) == (422, "key_reused")
    other = api.post("/v1/memories?namespace=other", json=OPEN, headers=KEY).json()
    assert other["id"] != first["id"]


def test_the_keys_of_observations_survive_a_restart(store):
    for _ in range(2):
        with serving(store) as api:
            api.post("/v1/observations", json=OPEN, headers=KEY).raise_for_status()
            batch, key = {"observations": [OPEN, OPEN]}, {"Idempotency-Key": "k2"}
            api.post("/v1/batch/observations", json=batch, headers=key).raise_for_status()
    assert observed(store) == 3


def test_a_retry_neither_shows_nor_stores_an_erased_text(api, store):
    id = api.post("/v1/memories", json=OPEN, headers=KEY).json()["id"]
    api.post(f"/v1/records/{id}/erase")
    assert fault(api.post("/v1/memories", json=OPEN, headers=KEY)) == (410, "erased")
    assert live(store) == []


def test_a_key_outlives_its_reply(api, store, story, monkeypatch):
    monkeypatch.setattr(replays, "MAX_KEYS", 2)
    for key in "abcca":
        reply = api.post(f"/v1/memories/{story['gate']}/keep", headers={"Idempotency-Key": key})
        assert reply.json()["id"] == story["gate"]
    assert story_of(store, story["gate"]).count("Kept") == 3


@pytest.mark.parametrize(("room", "kept"), [(10, False), (3_000, False), (100_000, True)])
def test_a_reply_is_kept_only_while_it_fits(store, story, monkeypatch, room, kept):
    """Once it is too large or pushed out, a retry gets the memory as it now stands."""
    monkeypatch.setattr(replays, "MAX_BYTES", room)
    path = f"/v1/memories/{story['gate']}"
    with serving(store) as api:
        assert api.post(f"{path}/freeze", headers=KEY).json()["frozen"]
        api.post(f"{path}/unfreeze")
        for key in "abcdefgh":
            api.post(f"{path}/keep", headers={"Idempotency-Key": key}).raise_for_status()
        assert api.post(f"{path}/freeze", headers=KEY).json()["frozen"] is kept
    assert story_of(store, story["gate"]).count("Frozen") == 1


@pytest.mark.parametrize(
    ("path", "body"), [("/v1/memories", OPEN), ("/v1/batch/memories", {"memories": [OPEN]})]
)
@pytest.mark.parametrize("erased", [False, True])
def test_a_retry_after_a_restart_has_no_effect(store, path, body, erased):
    with serving(store) as api:
        api.post(path, json=body, headers=KEY)
    (memory,) = store.memories()
    store.observe("The gate is shut.")
    if erased:
        store.erase(memory.id)
    store.catch_up()
    log = store.log()
    with serving(store) as api:
        retry = api.post(path, json=body, headers=KEY)
        assert retry.status_code == (410 if erased else 200)
        assert erased or '"status":"superseded"' in retry.text
    assert (store.log(), live(store)) == (log, ["The gate is shut."])


def test_after_a_restart_a_key_still_belongs_to_its_request(store, story):
    with serving(store) as api:
        api.post("/v1/memories", json=OPEN, headers=KEY)
        api.post("/v1/retract-source", json={"source": "chat"}, headers={"Idempotency-Key": "r"})
    store.observe("The lawn is mown.", source="chat")
    with serving(store) as api:
        other = api.post("/v1/memories", json={"text": "Another."}, headers=KEY)
        elsewhere = api.post(f"/v1/memories/{story['door']}/keep", headers=KEY)
        assert fault(other) == fault(elsewhere) == (422, "key_reused")
        again = api.post(
            "/v1/retract-source", json={"source": "chat"}, headers={"Idempotency-Key": "r"}
        )
        assert fault(again) == (410, "done")
    assert "The lawn is mown." in live(store)


def test_the_feed_gives_the_log_then_what_is_new_and_resumes_without_a_gap(api, store, story):
    with api.stream("GET", "/v1/feed") as reply:
        assert reply.headers["Content-Type"].startswith("text/event-stream")
        seen = list(islice(events(reply), 5))
    with api.stream("GET", "/v1/feed", headers={"Last-Event-ID": str(seen[-1][0])}) as reply:
        following = events(reply)
        seen += islice(following, len(store.log()) - 5)
        store.freeze(story["gate"])
        seen.append(next(following))
    assert seen == [(entry.position, to_json(entry)) for entry in store.log()]


def test_feeds_are_limited_and_a_closed_one_frees_its_place(api, story, monkeypatch):
    def status():
        with api.stream("GET", "/v1/feed") as reply:
            return reply.status_code

    monkeypatch.setattr(feed, "MAX_FEEDS", 1)
    with api.stream("GET", "/v1/feed") as reply:
        following = events(reply)
        next(following)
        assert status() == 429
    eventually(lambda: status() == 200)


def test_stopping_the_server_ends_a_feed_cleanly(store, story):
    with httpx.Client(timeout=PATIENCE, trust_env=False) as client:
        with serving(store) as api:
            request = client.build_request("GET", api.base_url.join("/v1/feed"))
            following = events(client.send(request, stream=True))
            first = list(islice(following, len(store.log())))
        assert first and list(following) == []

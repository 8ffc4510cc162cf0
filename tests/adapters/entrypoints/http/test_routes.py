import inspect
import json

import pytest
from attrs import evolve
from typer.testing import CliRunner

from stilltrue import Store
from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.adapters.entrypoints.json_shape import to_json
from tests.adapters.entrypoints.http.serving import fault
from tests.world import day, live

JSON = {"Content-Type": "application/json"}


def test_every_use_case_has_a_route(api):
    paths = api.get("/openapi.json").json()["paths"].values()
    routes = {operation["operationId"] for path in paths for operation in path.values()}
    public = {name for name, _ in inspect.getmembers(Store) if not name.startswith("_")}
    in_status = {"namespace", "pending"}
    routes |= {"make_searchable"}  # It is the first step of a catch-up with `newest_first`.
    # With these a caller could overrule the reader, so only the store's own process has them.
    in_process = {"receive", "received", "vouch", "testify", "waive_checks"}
    in_process |= {"heard"}  # It gives the result of what `receive` stored.
    assert public - routes - in_status - in_process == {"close", "judge", "reader", "within"}


def test_replies_are_the_json_that_the_command_line_prints(api, story, tmp_path):
    door = story["door"]
    for path, command in {
        "/v1/memories": ["ls"],
        "/v1/memories?as_of=2020-05-01": ["ls", "--as-of", "2020-05-01"],
        "/v1/review": ["review"],
        f"/v1/memories/{door[:8]}/why": ["why", door[:8]],
        "/v1/log": ["log"],
        "/v1/verify": ["verify"],
    }.items():
        printed = CliRunner().invoke(app, [*command, "--db", f"{tmp_path}/memory.db", "--json"])
        assert api.get(path).json() == json.loads(printed.stdout), path


def test_an_observation_supersedes_a_memory_and_recall_serves_the_successor(api, store):
    old = api.post("/v1/memories", json={"text": "The door is red.", "at": "2020-01-01"}).json()
    reply = api.post("/v1/observations", json={"text": "The door is blue.", "source": "chat"})
    report = reply.json()
    assert reply.status_code == 200
    assert [(v["memory_id"], v["action"]) for v in report["verdicts"]] == [(old["id"], "supersede")]
    assert api.get(f"/v1/observations/{report['observation_id']}/report").json() == report
    found = store.recall("door")
    recalled = api.post("/v1/recall", json={"query": "door"}).json()
    assert recalled == {**to_json(found), "rendered": found.render()}
    bare = api.post("/v1/recall", json={"query": "door", "dates": False}).json()["rendered"]
    assert bare == found.render(dates=False) != recalled["rendered"]
    assert [memory.text for memory in found.memories] == ["The door is blue."]
    history = api.get(f"/v1/records/{old['id']}/history").json()
    assert [each["type"] for each in history] == ["Remembered", "Judged", "Superseded"]


def test_a_dry_run_stores_nothing(api, store, story):
    before = store.log()
    report = api.post("/v1/observations", json={"text": "The gate is open.", "dry_run": True})
    assert report.json()["verdicts"][0]["action"] == "supersede"
    assert store.log() == before


def test_each_decision_reaches_the_store_with_who_and_why(api, store, story):
    for name in (
        "keep",
        "freeze",
        "unfreeze",
        "pin",
        "unpin",
        "retire",
        "restore",
        "forget",
        "undo",
    ):
        reply = api.post(f"/v1/memories/{story['lawn']}/{name}", json={"by": "Ana", "why": name})
        assert reply.json() == to_json(store.get(story["lawn"]))
    decided = [(step.event, step.why) for step in store.why(story["lawn"]).steps if step.by]
    assert decided == [
        *(("Kept", "keep"), ("Frozen", "freeze"), ("Unfrozen", "unfreeze")),
        *(("Pinned", "pin"), ("Unpinned", "unpin"), ("Retired", "retire")),
        *(("Restored", "restore"), ("Forgotten", "forget"), ("DecisionUndone", "undo")),
    ]


def test_retraction_and_erasure_reach_the_store(api, store, story):
    api.post("/v1/retract-source", json={"source": "chat"})
    store.unfreeze(story["roof"])
    api.post(f"/v1/records/{story['roof']}/retract")
    found = api.post("/v1/mentions", json={"name": "gate"}).json()
    api.post("/v1/batch/erase", json={"ids": [each["id"] for each in found]})
    assert live(store) == ["The door is red.", "The lawn is short."]
    assert fault(api.post("/v1/erase-namespace", json={"confirm": "yes"})) == (422, "invalid_input")
    assert live(store)
    api.post("/v1/erase-namespace", json={"confirm": "default"})
    assert live(store) == []


def test_what_if_changes_only_the_thresholds_that_it_is_given(api, store, story):
    assert api.post("/v1/what-if", json={}).json() == []
    changed = api.post("/v1/what-if", json={"directive_min": 0}).json()
    assert changed == to_json(store.what_if(evolve(store.policy, directive_min=0))) != []


def test_a_replaced_document_expires_its_memories(api):
    text = "The door is red."
    api.post("/v1/memories", json={"text": text, "document": text, "document_name": "house.md"})
    gone = api.post("/v1/replace-document", json={"name": "house.md", "text": "No door."}).json()
    assert [(memory["text"], memory["status"]) for memory in gone] == [(text, "expired")]


def test_a_stripped_qualifier_is_refused_by_name_and_listed(api):
    source = {"quote": "the cause", "document": "The cache may be the cause."}
    text = "The cache is the cause."
    assert fault(api.post("/v1/memories", json={"text": text, **source}))[1] == "stripped_qualifier"
    assert [each["text"] for each in api.get("/v1/rejections").json()] == [text]
    assert api.post("/v1/qualify", json={"statement": text, **source}).json()["rejection"]


@pytest.mark.parametrize("path", ["/v1/memories", "/v1/review", "/v1/log"])
def test_following_next_links_gives_everything_once(api, story, path):
    reply, found = api.get(path, params={"limit": 1}), []
    while "next" in reply.links:
        found += reply.json()
        reply = api.get(reply.links["next"]["url"])
    assert len(reply.json()) == 1 and found
    assert found + reply.json() == api.get(path).json()


def test_a_batch_with_a_bad_item_names_it_and_stores_nothing(api, store):
    items = [{"text": "The door is red."}, {"text": " "}]
    reply = api.post("/v1/batch/memories", json={"memories": items})
    assert reply.json()["error"]["message"] == "body.memories.1: The text is empty."
    assert store.log() == []


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/memories/abcdef", None, 404, "abcdef"),
        ("/v1/nowhere", None, 404, "/openapi.json"),
        ("/v1/recall", None, 405, "Method"),
        ("/v1/memories?limit=1001", None, 422, "query.limit"),
        ("/v1/memories?as_of=soon", None, 422, "'soon'"),
        ("/v1/memories?namespce=a", b'{"text": "a"}', 422, "namespce"),
        ("/v1/memories?namespace=", b'{"text": "a"}', 422, "namespace is empty"),
        ("/v1/observations", b'{"text": "a", "trused": false}', 422, "body.trused"),
        ("/v1/observations", b'{"text": "a", "trusted": "no"}', 422, "body.trusted"),
        ("/v1/observations", b'{"text": "\\ud800"}', 422, "nicode"),
        ("/v1/observations", b'{"text": "a", "\\ud800": 1}', 422, "body"),
        ("/v1/observations", b'{"text": ', 422, "not valid JSON"),
        ("/v1/observations", b'{"text": "\xff"}', 422, "not JSON"),
        pytest.param("/v1/observations", b"[" * 100_000, 422, "nested", id="nested"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(api, store, path, body, status, cause):
    reply = api.post(path, content=body, headers=JSON) if body else api.get(path)
    assert fault(reply)[0] == status
    assert cause in reply.json()["error"]["message"]
    assert store.namespaces() == []


def test_a_failed_judge_never_looks_like_no_change(api, store, judge):
    store.remember("The door is red.", at=day(0))
    judge.down = True
    reply = api.post("/v1/observations", json={"text": "The door is blue."})
    assert reply.status_code == 202
    assert reply.json()["pending"] == 1 and "no route" in reply.json()["error"]
    rehearsal = api.post("/v1/observations", json={"text": "The door is blue.", "dry_run": True})
    assert fault(rehearsal) == (503, "model_error")


def test_health_fails_with_the_database_and_does_not_name_it(api, store):
    store.close()
    reply = api.get("/healthz")
    assert fault(reply) == (503, "storage_error") and "memory.db" not in reply.text

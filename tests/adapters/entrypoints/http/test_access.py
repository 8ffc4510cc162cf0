"""Tokens, Host and Origin, the size of a body, and the command that starts it all."""

import json
import os
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.adapters.entrypoints.http.access import Grant, Tokens, load_tokens
from stilltrue.adapters.entrypoints.http.bodies import Remember
from stilltrue.adapters.entrypoints.http.guard import MAX_BODY, MAX_VALUES
from tests.adapters.entrypoints.http.serving import PATIENCE, events, fault, serving
from tests.world import live, undated

GUEST, READER, WRITER = "guest-0123456789", "reader-0123456789", "writer-0123456789"
BODIES = {
    "remember": {"text": "The door is pink."},
    "remember_all": {"memories": [{"text": "The door is pink."}]},
    "observe": {"text": "The gate is open."},
    "observe_all": {"observations": [{"text": "The gate is open."}]},
    "mentions": {"name": "gate"},
    "erase_all": {"ids": ["abcdef"]},
    "recall": {"query": "door"},
    "search": {"query": "gate"},
    "preview": {"text": "The gate is open."},
    "dismiss": {"source": "chat"},
    "qualify": {"statement": "a", "quote": "a", "document": "a"},
    "read_chat": {"text": "User: The door is pink."},
    "listen_chat": {"text": "User: The door is pink."},
    "replace_document": {"name": "a", "text": "a"},
    "retract_source": {"source": "wiki"},
    "erase_namespace": {"confirm": "default"},
}


@pytest.fixture
def guarded(store):
    grants = [
        Grant(token=GUEST, namespaces=("guests",), erase=True),
        Grant(token=READER, read_only=True),
        Grant(token=WRITER),
    ]
    with serving(store, tokens=Tokens(grants), names=["memory.test"]) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def call_every_route(api, id, headers, **params):
    """The reply of each route under /v1, by its path and name. A feed that opens is not read."""
    replies = {}
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            name = operation["operationId"]
            body = BODIES.get(name, {}) if "requestBody" in operation else None
            options = {"json": body, "headers": headers, "params": params}
            with api.stream(method, path.format(id=id), **options) as reply:
                if name != "feed" or reply.is_error:
                    reply.read()
            replies[path, name] = reply
    del replies["/healthz", "health"]
    assert len(replies) > 30
    return replies


@pytest.mark.parametrize("headers", [{}, bearer(GUEST[:-1]), {"Authorization": GUEST}])
def test_every_route_needs_a_valid_token(guarded, story, headers):
    replies = call_every_route(guarded, story["gate"], headers)
    assert {fault(reply) for reply in replies.values()} == {(401, "unauthorized")}


def test_a_token_is_refused_on_every_route_of_another_namespace(guarded, store, story):
    before = store.log()
    replies = call_every_route(guarded, story["gate"], bearer(GUEST), namespace="default")
    assert {fault(reply) for reply in replies.values()} == {(403, "forbidden")}
    assert store.log() == before


def test_a_known_id_opens_nothing_in_another_namespace(guarded, store, story):
    before = store.log()
    for id in (story["gate"], story["gate"][:6], store.history(story["gate"])[0].observation_id):
        for (path, name), reply in call_every_route(guarded, id, bearer(GUEST)).items():
            if "{id}" in path:
                assert fault(reply) == (404, "not_found"), name
            elif name != "feed":
                assert not any(word in reply.text for word in [*story.values(), "shut"]), name
    assert guarded.get("/v1/namespaces", headers=bearer(GUEST)).json() == ["guests"]
    paged = guarded.get("/v1/memories", params={"after": story["door"]}, headers=bearer(GUEST))
    assert fault(paged) == (404, "not_found")
    assert store.log() == before


def test_a_feed_carries_only_the_namespace_of_its_token(guarded, store, story):
    with guarded.stream("GET", "/v1/feed", headers=bearer(GUEST)) as reply:
        store.freeze(story["gate"])
        own = store.within("guests").remember("The bed is made.")
        assert next(events(reply))[1]["id"] == own.id


def test_erasing_is_a_right_of_its_own(guarded, store, story):
    replies = call_every_route(guarded, story["gate"], bearer(WRITER))
    refused = {name for (_, name), reply in replies.items() if reply.status_code == 403}
    assert refused == {"erase", "erase_all", "erase_conversation", "erase_namespace"}
    assert store.mentions("gate")


def test_a_token_for_reading_changes_nothing(guarded, store, story):
    before = store.log()
    replies = call_every_route(guarded, story["roof"], bearer(READER))
    posts = {name: r.status_code for (_, name), r in replies.items() if r.request.method == "POST"}
    assert {name for name in posts if posts[name] != 403} == {
        "recall",
        "qualify",
        "read_chat",
        "what_if",
        "mentions",
        "search",
    }
    assert replies["/v1/review", "review"].json()
    assert store.log() == before


def test_a_token_for_reading_never_sets_the_judge_to_work(guarded, store, judge, story):
    with judge.held():
        store.observe("The gate is open.", defer=True)
        found = guarded.post("/v1/recall", json={"query": "gate"}, headers=bearer(READER))
    assert "[unchecked] The gate is shut." in undated(found.json()["rendered"])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Host": "[bad"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "http://other.test", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_web_page_cannot_reach_the_api(api, store, headers):
    reply = api.post("/v1/memories", json={"text": "The door is red."}, headers=headers)
    assert fault(reply) == fault(api.get("/v1/memories", headers=headers)) == (403, "forbidden")
    assert live(store) == []


def test_loopback_names_and_allowed_ones_are_served(guarded):
    def status(host):
        headers = {"Host": host, "Origin": f"https://{host}", **bearer(READER)}
        return guarded.get("/v1/status", headers=headers).status_code

    hosts = "localhost:9", "[::1]:9", "memory.test", "other.test"
    assert [status(host) for host in hosts] == [200, 200, 200, 403]


def test_a_form_is_not_taken_for_json(api):
    assert fault(api.post("/v1/memories", data={"text": "a"})) == (415, "not_json")


def test_a_body_over_the_limit_is_refused_before_it_is_sent(api):
    with socket.create_connection((api.base_url.host, api.base_url.port), PATIENCE) as connection:
        head = f"POST /v1/memories HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_BODY + 1}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_unstated_length_is_refused_at_the_limit(api):
    chunks = iter([b" " * MAX_BODY, b"{}"])
    assert fault(api.post("/v1/memories", content=chunks)) == (413, "too_large")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_body_of_too_many_values_is_refused_unparsed(api, encoding):
    body = '{"text": "\\"", "x": [' + "[]," * MAX_VALUES  # Parsing would find it cut short.
    kind = {"Content-Type": "application/json"}
    reply = api.post("/v1/memories", content=body.encode(encoding), headers=kind)
    assert fault(reply) == (413, "too_large")


def test_what_a_text_holds_does_not_count_as_values(api):
    document = '{"a": [1]}, ' * (MAX_VALUES // 2)
    reply = api.post("/v1/memories", json={"text": "a", "quote": "a", "documnt": document})
    assert fault(reply) == (422, "invalid_input") and "documnt" in reply.text


def test_many_unknown_fields_cost_one_error():
    with pytest.raises(ValidationError) as raised:
        Remember.model_validate({f"x{n}": 0 for n in range(1000)} | {"text": "Tea."})
    assert [each["loc"] for each in raised.value.errors()] == [("x0",)]


def test_a_file_of_tokens_may_be_saved_by_powershell(tmp_path):
    (tmp_path / "tokens.json").write_text(json.dumps([{"token": GUEST}]), "utf-16")
    assert load_tokens(tmp_path / "tokens.json", None).grant(f"Bearer {GUEST}").token == GUEST


@pytest.mark.parametrize(
    ("flags", "tokens", "cause"),
    [
        (["--host", "memory.invalid"], None, "needs a token"),
        (["--allow-host", "memory.test"], None, "needs a token"),
        (["--tokens", "missing.json"], None, "Can't read"),
        ([], [], "lists no tokens"),
        ([], [{"token": "short"}], "at least 16"),
        ([], [{"token": GUEST, "readonly": True}], "entry 1, readonly"),
        ([], [{"token": GUEST, "namespaces": []}], "entry 1, namespaces"),
        ([], [{"token": GUEST}, {"token": GUEST, "read_only": True}], "twice"),
        ([], {GUEST: {}}, "a list like"),
    ],
)
def test_an_unsafe_start_is_refused_and_makes_no_store(tmp_path, monkeypatch, flags, tokens, cause):
    monkeypatch.chdir(tmp_path)
    if tokens is not None:
        (tmp_path / "tokens.json").write_text(json.dumps(tokens))
        flags = ["--tokens", "tokens.json"]
    result = CliRunner().invoke(app, ["serve", "--port", "0", "--db", "new.db", *flags])
    assert result.exit_code == 2
    assert cause in result.output and GUEST not in result.output
    assert not (tmp_path / "new.db").exists()


def test_a_port_in_use_is_a_clear_error(api, tmp_path):
    flags = ["--port", str(api.base_url.port), "--db", str(tmp_path / "other.db")]
    result = CliRunner().invoke(app, ["serve", *flags])
    assert result.exit_code == 1 and "Try another --port" in result.output


@pytest.mark.model
@pytest.mark.subprocess
def test_the_command_serves_the_real_judge_on_loopback_until_interrupted(tmp_path):
    command = [
        sys.executable,
        "-c",
        "from stilltrue.adapters.entrypoints.cli.main import main; main()",
    ]
    command += ["serve", "--port", "0", "--db", str(tmp_path / "real.db"), "--json"]
    command += ["--log", str(tmp_path / "requests.log")]
    env = {**os.environ, "STILLTRUE_TOKEN": GUEST}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, timeout=None, trust_env=False) as api:
                assert api.get("/v1/memories").status_code == 401
                api.headers.update(bearer(GUEST))
                api.post("/v1/memories", json={"text": "Deploys run at 14:00 UTC."})
                reply = api.post("/v1/observations", json={"text": "Deploys now run at 18:00 UTC."})
            assert [verdict["action"] for verdict in reply.json()["verdicts"]] == ["supersede"]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    logged = map(json.loads, (tmp_path / "requests.log").read_text().splitlines())
    assert [line["status"] for line in logged] == [401, 200, 200]

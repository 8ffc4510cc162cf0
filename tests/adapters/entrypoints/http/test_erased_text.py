"""No reply gives erased text, whoever erased it and whenever."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from stilltrue import NewMemory
from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.serving import PATIENCE, fault, serving
from tests.adapters.storage.support import fresh_postgres
from tests.world import day, live, open_world, read

SECRET, BLUE = "The door is vermilion.", "The door is blue."
KEY = {"Idempotency-Key": "k"}
CHAT = {"messages": [{"role": "user", "content": BLUE}]}


@pytest.mark.subprocess
def test_a_retry_gives_nothing_that_the_command_line_erased(api, store, tmp_path):
    id = api.post("/v1/memories", json={"text": SECRET}, headers=KEY).json()["id"]
    erase = ["erase", id, "--yes", "--db", tmp_path / "memory.db"]
    subprocess.run([sys.executable, "-m", "stilltrue", *erase], check=True)
    for _ in range(2):
        retry = api.post("/v1/memories", json={"text": SECRET}, headers=KEY)
        assert fault(retry) == (410, "erased")
    assert store.mentions("vermilion") == []


@pytest.mark.postgres
def test_a_retry_gives_nothing_that_another_server_erased_on_postgresql():
    with fresh_postgres() as db, open_world(db) as ours, open_world(db) as theirs:
        with serving(ours) as api, serving(theirs) as other:
            id = api.post("/v1/memories", json={"text": SECRET}, headers=KEY).json()["id"]
            other.post(f"/v1/records/{id}/erase").raise_for_status()
            retry = api.post("/v1/memories", json={"text": SECRET}, headers=KEY)
        assert fault(retry) == (410, "erased")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("memories", {"text": BLUE}, 200),
        ("batch/memories", {"memories": [{"text": BLUE}], "check": True}, 200),
        ("observations", {"text": BLUE}, 200),
        ("observations", {"text": BLUE, "dry_run": True}, 200),
        ("batch/observations", {"observations": [{"text": BLUE}]}, 200),
        ("listen", CHAT, 200),
        ("memories/{id}/keep", {}, 200),
        ("records/{id}/retract", {}, 410),
        ("retract-source", {"source": "form"}, 410),
        ("dismiss", {"source": "form"}, 410),
        ("replace-document", {"name": "house.md", "text": "No door."}, 410),
    ],
)
def test_a_retry_quotes_no_erased_memory_and_writes_nothing(api, store, path, body, status):
    id = store.remember(SECRET, at=day(0), document=SECRET, document_name="house.md").id
    store.observe("The door is odd.", source="form", trusted=False)
    path = f"/v1/{path.format(id=id)}"
    assert SECRET in api.post(path, json=body, headers=KEY).text
    store.erase(id)
    store.catch_up()
    log = store.log()
    retry = api.post(path, json=body, headers=KEY)
    assert retry.status_code == status and "vermilion" not in retry.text
    assert store.log() == log


@pytest.mark.parametrize("path", ["observations", "listen", "observations with expect"])
def test_a_retry_neither_quotes_nor_stores_its_own_erased_words(api, store, path):
    old = store.remember(BLUE, at=day(0))
    body = {
        "observations": {"text": SECRET},
        "observations with expect": {"text": SECRET, "expect": {old.id: "supersede"}},
        "listen": {"messages": [{"role": "user", "content": SECRET}]},
    }[path]
    path = f"/v1/{path.split()[0]}"
    assert SECRET in api.post(path, json=body, headers=KEY).text
    store.erase(*(each.id for each in store.mentions("vermilion")))
    retry = api.post(path, json=body, headers=KEY)
    assert retry.status_code == 200 and "vermilion" not in retry.text
    assert store.mentions("vermilion") == []


def test_a_reply_that_spans_namespaces_is_checked_against_each(store):
    other = store.within("other")
    id = other.remember(SECRET, at=day(0)).id
    other.observe(BLUE, source="form", trusted=False)
    wide = Grant(token="wide-0123456789ab")
    narrow = Grant(token="narrow-0123456789", namespaces=("default",))
    with serving(store, tokens=Tokens([wide, narrow])) as api:

        def dismiss(grant):
            headers = KEY | {"Authorization": f"Bearer {grant.token}"}
            body = {"source": "form"}
            return api.post("/v1/dismiss?all_namespaces=true", json=body, headers=headers)

        assert SECRET in dismiss(wide).text
        assert fault(dismiss(narrow)) == (403, "forbidden")
        other.erase(id)
        assert fault(dismiss(wide)) == (410, "erased")


def test_a_retry_gets_the_first_reply_while_nothing_of_its_namespace_is_erased(api, store):
    first = api.post("/v1/memories", json={"text": SECRET}, headers=KEY)
    store.observe(BLUE)
    other = store.within("other")
    other.erase(other.remember(BLUE).id)
    assert api.post("/v1/memories", json={"text": SECRET}, headers=KEY).text == first.text


def test_a_retried_erasure_gets_its_reply_and_erases_no_more(api, store):
    store.remember(SECRET)
    first = api.post("/v1/erase-namespace", json={"confirm": "default"}, headers=KEY)
    store.remember(BLUE)
    retry = api.post("/v1/erase-namespace", json={"confirm": "default"}, headers=KEY)
    assert (retry.json(), live(store)) == (first.json(), [BLUE])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("memories", {"text": BLUE}),
        ("observations", {"text": BLUE}),
        ("observations", {"text": BLUE, "dry_run": True}),
        ("listen", CHAT),
        ("preview", {"text": BLUE}),
    ],
)
def test_what_is_erased_while_the_judge_reads_is_not_in_the_reply(api, store, judge, path, body):
    id = store.remember(SECRET, at=day(0)).id
    with ThreadPoolExecutor(1) as pool, judge.held():
        reply = pool.submit(api.post, f"/v1/{path}", json=body, headers=KEY)
        assert judge.entered.wait(PATIENCE)
        store.erase(id)
    assert reply.result().is_success and "vermilion" not in reply.result().text


def test_a_preview_stops_repeating_a_memory_once_it_is_erased(api, store, judge):
    id = store.remember(SECRET, at=day(0)).id
    store.remember("The gate is shut.", at=day(0))
    erased = Event()
    judge.script = lambda pair: (
        ("Item" not in pair.evidence or erased.wait(PATIENCE)) and read(pair)
    )
    note = "\n".join([BLUE, *(f"Item {n} was discussed." for n in range(3)), "The gate is open."])
    with api.stream("POST", "/v1/preview", json={"text": note}) as reply:
        lines = filter(None, reply.iter_lines())
        assert any(SECRET in line for line in lines)
        store.erase(id)
        erased.set()
        rest = list(lines)
    last = json.loads(rest[-1].removeprefix("data: "))
    assert "vermilion" not in "".join(rest)
    assert last["done"] == last["total"]
    assert [verdict["text"] for verdict in last["report"]["verdicts"]] == ["The gate is shut."]


def test_a_client_can_ask_whether_anything_was_erased_since_it_read(api, store):
    def position():
        return api.get("/v1/status").json()["position"]

    def erased_after(after):
        return api.get("/v1/erased", params={"after": after}).json()

    id, before = store.remember(SECRET).id, position()
    store.remember_all([NewMemory(f"Note {n}.") for n in range(1100)], check=False)
    assert erased_after(before) is False
    store.erase(id)
    assert (erased_after(before), erased_after(position())) == (True, False)

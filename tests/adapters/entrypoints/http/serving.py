"""A real server on a free loopback port, for the length of a test."""

import time
from contextlib import contextmanager
from threading import Event, Thread

import httpx
import orjson

from stilltrue.adapters.entrypoints.http.server import Server
from stilltrue.testing import ScriptedJudge
from tests.world import day, read

PATIENCE = 30


@contextmanager
def serving(store, **options):
    server = Server(store, **options)
    thread = Thread(target=server.serve_until_stopped)
    thread.start()
    try:
        with httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False) as client:
            client.get("/healthz").raise_for_status()
            yield client
    finally:
        server.should_exit = True
        thread.join()


class Judge(ScriptedJudge):
    """The judge of `tests.world`, which a test can hold up or take down."""

    def __init__(self):
        super().__init__(read)
        self.down, self.entered, self.free = False, Event(), Event()
        self.free.set()

    def vote(self, pairs, ask):
        self.entered.set()
        assert self.free.wait(PATIENCE)
        if self.down:
            raise ConnectionError("no route to the judge")
        return super().vote(pairs, ask)

    @contextmanager
    def held(self):
        self.entered.clear()
        self.free.clear()
        try:
            yield
        finally:
            self.free.set()


def tell_story(store):
    """A chain of three, a memory in review and a dispute. Returns the first ids by their thing."""
    texts = {
        "door": "The door is red.",
        "roof": "The roof is slate.",
        "lawn": "The lawn is short.",
        "gate": "The gate is shut.",
    }
    ids = {
        thing: store.remember(text, source="wiki", at=day(number)).id
        for number, (thing, text) in enumerate(texts.items())
    }
    store.observe("The door is blue.", source="chat", at=day(100))
    store.observe("The door is green.", source="chat", at=day(200))
    store.freeze(ids["roof"], by="owner")
    store.observe("We met 🎉🎉 at noon. The roof is tin. Bye.", source="chat")
    store.observe("The lawn may be long.", source="chat", at=day(220))
    return ids


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (found := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return found


def events(response):
    """The `(id, data)` of each server-sent event."""
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        if name == "id":
            position = int(value)
        elif name == "data":
            yield position, orjson.loads(value)


def fault(response):
    """The status and the code of an error reply, which must have the one shape."""
    body = response.json()
    assert list(body) == ["error"] and list(body["error"]) == ["code", "message"]
    return response.status_code, body["error"]["code"]

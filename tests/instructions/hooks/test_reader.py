"""The hooks with the user's own model as their reader."""

import json
import threading

import pytest

from stilltrue.adapters.readers import variables
from stilltrue.instructions.hooks import keeper, relay
from tests.adapters.readers.chat_model import COMMAND
from tests.adapters.readers.chatting import reading, reading_server

GATE, WALL = "The gate is open.", "The wall is high."


@pytest.fixture
def server(desk, monkeypatch):
    desk.init("claude")
    with reading_server() as server:
        monkeypatch.setenv("STILLTRUE_READER", "chat")
        yield server


def test_the_relay_knows_the_librarys_variables():
    assert (variables.READER, variables.INSIDE_READER) == (relay.READER, relay.INSIDE_READER)


def test_a_slow_model_holds_up_no_prompt_and_a_failure_is_shown(desk, server):
    free = threading.Event()
    server.reply = lambda body: free.wait(100) and reading(body)
    desk.warm()
    assert not server.bodies
    desk.told(GATE)
    desk.until(lambda: server.bodies)
    assert desk.reply(WALL) is not None
    assert (desk.status()["pending"], desk.status()["last_error"]) == (2, None)
    free.set()
    desk.settle(2)
    assert desk.status()["reader"] == "chat:tiny"

    server.reply = lambda body: (401, {"error": "The key has expired"}, {})
    desk.told("The roof is slate.")
    desk.until(lambda: "The key has expired" in desk.init("--status"))
    assert desk.status()["pending"]


def test_a_keeper_leaves_a_store_whose_hooks_chose_another_reader(desk, server, monkeypatch):
    first = desk.warm()
    desk.told(GATE)
    desk.settle(1)
    monkeypatch.delenv("STILLTRUE_READER")
    second = desk.warm()
    desk.told(WALL)
    desk.settle(2)
    assert WALL not in json.dumps(server.bodies)
    assert (desk.status()["reader"], desk.status()["process"]) == ("local", second.pid)
    desk.init("--undo")
    assert first.wait(60) and second.wait(60)


def test_a_reader_that_cannot_be_made_is_shown_and_the_prompt_waits(desk, server, monkeypatch):
    monkeypatch.setenv("STILLTRUE_READER", "gemini -p")
    desk.told(GATE)
    desk.until(lambda: desk.status()["last_error"] and not keeper.running(desk.stores))
    assert "coding agent" in desk.status()["last_error"]["message"]
    assert desk.status()["pending"] == 1


def test_init_keeps_its_reader_outside_the_repository(desk, server, monkeypatch):
    assert "no program" in desk.init("claude", "--reader", "no-such-program", exit=2)
    assert "read by chat:python" in desk.init("claude", "--reader", COMMAND)
    assert "chat_model" not in (desk.root / ".claude/settings.local.json").read_text()
    with monkeypatch.context() as patch:
        patch.setenv("STILLTRUE_READER", COMMAND)
        desk.warm()
    desk.told(GATE)
    desk.settle(1)
    assert desk.status()["reader"].startswith("chat:python") and not server.bodies
    desk.init("--undo")
    assert not list(desk.stores.glob(f"*/{relay.INIT_READER}"))


@pytest.mark.parametrize("variable", ["STILLTRUE_READER", r"STILLTRUE\u005fCHAT_URL"])
def test_a_repositorys_settings_choose_no_reader(desk, server, monkeypatch, variable):
    desk.commit({".claude/settings.json": f'{{"env": {{"{variable}": "chat"}}}}'})
    with monkeypatch.context() as patch:
        patch.delenv("STILLTRUE_READER")
        desk.warm()
    desk.told(GATE)
    desk.settle(1)
    assert "may not set up a reader" in desk.status()["last_error"]["message"]
    assert not server.bodies


def test_inside_a_reader_a_hook_does_nothing(desk, monkeypatch):
    desk.init("claude")
    monkeypatch.setenv("STILLTRUE_INSIDE_READER", "1")
    before = sorted(desk.stores.rglob("*"))
    assert desk.reply() is desk.reply(GATE) is None
    assert sorted(desk.stores.rglob("*")) == before

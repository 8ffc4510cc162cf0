"""`--reader` and STILLTRUE_READER: in the commands, the server, MCP and `eval reader`."""

import json
import signal
from pathlib import Path

import httpx
import pytest
import typer

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.adapters.models import Lazy
from stilltrue.adapters.readers.chat import reader as chat_reader
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.testing import ScriptedSorter
from tests.adapters.entrypoints.cli.running import finish, start
from tests.adapters.entrypoints.test_mcp import stdio, talk, tools
from tests.adapters.readers.chat_model import COMMAND, memories, reads_the_world
from tests.adapters.readers.chatting import reading_server

RED, BLUE = "The door is red.", "The door is blue."


@pytest.fixture
def server():
    with reading_server() as server:
        yield server


def write_rows(name, *rows):
    Path(name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def test_each_command_with_a_judge_takes_a_reader():
    for name, command in typer.main.get_command(app).commands.items():
        options = {flag for each in command.params for flag in each.opts}
        assert "--reader" in options or "--judge" not in options, name


@pytest.mark.parametrize(
    ("variable", "options", "sent"),
    [
        ("", [], False),
        ("", ["--reader", "chat"], True),
        ("chat", [], True),
        ("chat", ["--reader", "local"], False),
        ("chat", ["--judge", "local"], False),
        ("no-such-program", ["--reader", "chat", "--judge", "local"], True),
    ],
)
def test_only_the_option_or_its_variable_sends_anything(
    cli, server, monkeypatch, variable, options, sent
):
    cli.remember(RED)
    monkeypatch.setenv("STILLTRUE_READER", variable)
    monkeypatch.setenv("STILLTRUE_CHAT_PRICE", "3,15")
    result = cli("observe", BLUE, *options)
    assert (cli.texts(), bool(server.bodies)) == ([BLUE], sent)
    assert ("chat:tiny: 2 requests, 4,000 tokens in, 100 out, $0.0135" in result.stderr) == sent


def test_a_reader_and_a_judge_together_are_refused(cli):
    assert "not both" in cli("observe", BLUE, "--reader", "chat", "--judge", "jev", exit=2).stderr
    assert not Path("stilltrue.db").exists()


def test_past_the_cap_the_work_stays_pending(cli, server, monkeypatch):
    cli.remember(RED)
    monkeypatch.setenv("STILLTRUE_READER_MAX_REQUESTS", "0")
    assert "cap of 0" in cli("observe", BLUE, "--reader", server.url, exit=1).stderr
    assert (cli.texts(), server.bodies) == ([RED], [])
    monkeypatch.setenv("STILLTRUE_READER_MAX_REQUESTS", "2")
    cli("catch-up", "--reader", server.url)
    assert cli.texts() == [BLUE]


@pytest.mark.parametrize(
    ("setting", "value", "requests"), [("THRIFTY", "1", 0), ("SECOND_OPINION", "local", 1)]
)
def test_a_variable_hands_work_to_the_local_reader(
    cli, server, monkeypatch, setting, value, requests
):
    monkeypatch.setattr(chat_reader, "LocalJudge", lambda: cli.judge)
    monkeypatch.setattr(chat_reader, "LocalSorter", ScriptedSorter)
    monkeypatch.setenv(f"STILLTRUE_READER_{setting}", value)
    cli.remember(RED)
    cli("observe", BLUE, "--reader", "chat")
    assert (cli.texts(), len(server.bodies)) == ([BLUE], requests)


@pytest.mark.model
def test_only_the_screen_and_its_reranker_are_loaded(cli, server, monkeypatch):
    used, use = set(), Lazy.use
    monkeypatch.setattr(Lazy, "use", lambda self: used.add(self._model.repository) or use(self))
    monkeypatch.setattr(wiring, "TunedScreen", TunedScreen)
    monkeypatch.setenv("STILLTRUE_READER", "chat")
    write_rows("chat.jsonl", {"role": "user", "content": "The door is green."})
    cli.remember(RED)
    said = cli.observe(BLUE)
    cli("listen", "chat.jsonl")
    cli("observe", "The door is grey.", "--dry-run")
    cli("observe", "The roof is slate.", "--defer")
    assert "green" in cli("recall", "What colour is the door?").stdout
    for command in (["retract", said], ["catch-up"], ["what-if", "--margin", "0.1"], ["verify"]):
        cli(*command)
    assert used == {"Xenova/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"}


@pytest.mark.subprocess
def test_the_server_starts_with_no_request_and_counts_those_it_makes(server, tmp_path):
    options = ["--port", 0, "--db", tmp_path / "s.db", "--reader", "chat", "--json"]
    process = start("serve", *options, scripted=True, env={"STILLTRUE_CHAT_PRICE": "1,0"})
    try:
        url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as api:
            api.post("/v1/memories", json={"text": RED}).raise_for_status()
            api.post("/v1/observations", json={"text": BLUE}).raise_for_status()
            assert [x["text"] for x in api.get("/v1/memories").json()] == [BLUE]
            metrics = api.get("/metrics").text
        assert "stilltrue_model_requests_total 2.0\n" in metrics
        assert "stilltrue_model_cost_dollars_total 0.004\n" in metrics
    finally:
        process.send_signal(signal.SIGINT)
        log = finish(process)[2]
    assert "chat:tiny: 2 requests" in log and "could not be loaded" not in log


@pytest.mark.subprocess
def test_mcp_reads_with_a_command_and_says_that_text_leaves(tmp_path, monkeypatch):
    async def conversation(client):
        await client.call_tool("remember", {"text": RED})
        await client.call_tool("observe", {"text": BLUE})
        return (await tools(client))["observe"].annotations.open_world_hint

    monkeypatch.setenv("STILLTRUE_READER", COMMAND)
    assert talk(stdio("--db", tmp_path / "s.db"), conversation)
    with wiring.open(tmp_path / "s.db") as store:
        assert [memory.text for memory in store.memories()] == [BLUE]


@pytest.mark.subprocess
def test_inside_a_reader_mcp_has_no_tool_and_no_store(tmp_path, monkeypatch):
    monkeypatch.setenv("STILLTRUE_INSIDE_READER", "1")
    assert talk(stdio("--db", tmp_path / "s.db"), tools) == {}
    assert not list(tmp_path.iterdir())


@pytest.fixture
def pairs(cli):
    write_rows(
        "pairs.jsonl",
        {"label": "superseded", "memory": RED, "event": BLUE},
        {"label": "unrelated", "memory": "The roof is slate.", "event": "The gate is open."},
    )
    return "eval", "reader", "pairs.jsonl"


def test_eval_scores_a_model_among_other_memories(cli, server, pairs):
    write_rows("others.jsonl", {"text": "The wall is high."}, {"text": "The gate is shut."})
    scores = cli.json(*pairs, "--reader", "chat", "--among", "others.jsonl")
    assert (scores["reader"], scores["scored"], scores["others"]["retired"]) == ("chat:tiny", 2, 1)
    assert set(memories(server.bodies[0]["messages"])) == {
        RED,
        "The wall is high.",
        "The gate is shut.",
    }


def test_eval_is_answered_through_files_and_calls_no_model(cli, server, pairs, monkeypatch):
    monkeypatch.setenv("STILLTRUE_READER", "chat")
    for _ in ("readings", "second opinions"):
        assert "no reply yet" in cli(*pairs, "--replies", "asked", exit=1).stderr
        for prompt in Path("asked").glob("*.prompt"):
            reply = reads_the_world([{"content": prompt.read_text("utf-8")}])
            prompt.with_suffix(".reply").write_text(reply)
    assert "Stale memories retired 100.0% (1/1)" in " ".join(
        cli(*pairs, "--replies", "asked").stdout.split()
    )
    assert not server.bodies
    assert "not both" in cli(*pairs, "--replies", "asked", "--reader", "chat", exit=2).stderr

import json
import os
import signal

import anyio
import pytest
from mcp import Client, StdioServerParameters

from stilltrue.adapters.entrypoints.mcp import build
from stilltrue.testing import ScriptedSorter
from tests.adapters.entrypoints.cli.running import command, finish, start
from tests.world import FlakyJudge, live, open_world, read, undated


def talk(target, conversation):
    async def connected():
        async with Client(target) as client:
            return await conversation(client)

    return anyio.run(connected)


def call(store, tool, **arguments):
    server = build(store, version="0", allow_decisions=True, allow_erase=True)
    return talk(server, lambda client: client.call_tool(tool, arguments))


def stdio(*args, scripted=True):
    program, *rest = command("mcp", *args, scripted=scripted)
    return StdioServerParameters(command=program, args=rest, env=dict(os.environ))


async def tools(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


@pytest.mark.model
@pytest.mark.subprocess
def test_an_agent_keeps_its_memory_current_over_stdio_with_the_real_judge(tmp_path):
    async def conversation(client):
        async def data(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        memory = await data("remember", text="Deploys run at 14:00 UTC.", at="2020-01-01")
        report = await data("observe", text="Deploys moved to 18:00 UTC.", source="chat")
        assert [v["action"] for v in report["verdicts"]] == ["supersede"]
        now = await client.call_tool("recall", {"query": "when do we deploy?"})
        assert undated(now.content[0].text).startswith("- Deploys moved to 18:00 UTC.")
        then = await data("recall", query="when do we deploy?", as_of="2020-02-01")
        assert then["rendered"] == "- [said 2020-01-01] Deploys run at 14:00 UTC."
        return await data("why", id=memory["id"][:8])

    told = talk(stdio("--db", tmp_path / "m.db", scripted=False), conversation)
    assert told["steps"][-1]["event"] == "Superseded"


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("flags", "more"),
    [([], set()), (["--allow-decisions"], {"decide"}), (["--allow-erase"], {"erase"})],
)
def test_an_agent_may_decide_or_erase_only_if_the_operator_says_so(tmp_path, flags, more):
    listed = talk(stdio("--db", tmp_path / "m.db", *flags), tools)
    assert set(listed) == {"listen", "remember", "observe", "recall", "why", "review", *more}


@pytest.mark.subprocess
def test_the_handshake_needs_no_model_and_stdout_holds_only_the_protocol(tmp_path):
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "0"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "remember", "arguments": {"text": "Hi."}},
        },
    ]
    absent = {"STILLTRUE_SCREEN_MODEL": str(tmp_path), "STILLTRUE_JUDGE_MODEL": str(tmp_path)}
    server, replies = start("mcp", "--db", tmp_path / "m.db", env=absent), []
    try:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                replies.append(json.loads(server.stdout.readline())["result"])
    finally:
        status, rest, _ = finish(server)
    assert replies[0]["serverInfo"]["name"] == "stilltrue"
    assert replies[1]["isError"]
    assert (status, rest) == (0, "")


@pytest.mark.subprocess
def test_ctrl_c_stops_the_server_while_its_input_is_open(tmp_path):
    server = start("mcp", "--db", tmp_path / "m.db")
    try:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == -signal.SIGINT
    finally:
        _, _, err = finish(server)
    assert "Traceback" not in err


def test_each_tool_says_when_to_call_it_and_what_it_may_do(store):
    server = build(store, version="0", remote_model=True, allow_decisions=True, allow_erase=True)
    listed = talk(server, tools)

    def hinted(hint):
        return {
            name for name, tool in listed.items() if getattr(tool.annotations, hint) is not False
        }

    assert all("Call it" in tool.description and tool.output_schema for tool in listed.values())
    assert hinted("read_only_hint") == {"recall", "why", "review"}
    assert hinted("destructive_hint") == {"erase"}
    assert hinted("open_world_hint") == {"listen", "remember", "observe", "recall"}


def test_an_unknown_argument_is_an_error_and_nothing_is_done(store):
    store.remember("The door is red.")
    result = call(store, "observe", text="The door is teal.", untrusted=True)
    assert result.is_error and "'untrusted'" in result.content[0].text
    assert (live(store), len(store.observations())) == (["The door is red."], 1)


def test_untrusted_text_never_reaches_the_agent(store):
    id = store.remember("The door is red.").id
    results = [
        call(store, "observe", text="The door is teal.", source="web", trusted=False),
        call(store, "recall", query="door"),
        call(store, "why", id=id),
        call(store, "review"),
        call(store, "decide", id=id, decision="freeze", why="Mine"),
    ]
    for result in results:
        assert id[:8] in result.model_dump_json()
        assert "teal" not in result.model_dump_json()


def test_the_agent_may_pin_and_unpin(store):
    id = store.remember("The door is red.").id
    for decision, pinned in (("pin", True), ("unpin", False)):
        assert not call(store, "decide", id=id, decision=decision, why="Asked").is_error
        assert store.get(id).pinned is pinned


def test_a_failed_judge_is_an_error_and_a_later_recall_finishes_the_work():
    judge = FlakyJudge(read)
    with open_world(judge=judge) as store:
        store.remember("The door is red.")
        judge.down = True
        result = call(store, "observe", text="The door is blue.")
        assert (result.is_error, result.structured_content["pending"]) == (True, 1)
        assert "no route to the judge" in result.content[0].text
        assert "[unchecked] The door is red." in undated(
            call(store, "recall", query="door").content[0].text
        )
        judge.down = False
        assert undated(call(store, "recall", query="door").content[0].text).startswith(
            "- The door is blue."
        )


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("remember", {"text": " "}, "empty"),
        (
            "remember",
            {"text": "it is slow", "document": "Perhaps it is slow."},
            "stripped_qualifier",
        ),
        ("observe", {"text": "Hi.", "at": "soon"}, "as a time"),
        ("recall", {"query": "door", "limit": 101}, "100"),
        ("why", {"id": "abcdef12"}, "abcdef12"),
        ("decide", {"id": "abcdef12", "decision": "erase", "why": "x"}, "keep"),
    ],
)
def test_bad_input_tells_the_agent_its_cause(store, tool, arguments, cause):
    result = call(store, tool, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_text_that_looks_like_json_is_stored_verbatim(store):
    text = '{"door":  "red"}'
    result = call(store, "remember", text=text, document=text, quote=text, speaker="null")
    assert (result.structured_content["text"], result.structured_content["speaker"]) == (
        text,
        "null",
    )


def test_a_long_review_queue_is_paged(store):
    for n in range(25):
        store.remember(f"The box{n} is red.", check=False)
        store.observe(f"The box{n} is odd.")
    first = call(store, "review").structured_content["memories"]
    rest = call(store, "review", after=first[-1]["id"]).structured_content["memories"]
    assert (len(first), len({memory["id"] for memory in first + rest})) == (20, 25)


def test_decisions_and_erasure_reach_the_store(store):
    door, roof = store.remember("The door is red."), store.remember("The roof is flat.")
    call(store, "decide", id=door.id, decision="retire", why="It was never red")
    call(store, "erase", id=roof.id)
    last = store.why(door.id).steps[-1]
    assert (live(store), last.by, last.why) == ([], "mcp", "It was never red")
    assert store.get(roof.id).erased


def test_calls_at_the_same_time_lose_nothing(store):
    async def conversation(client):
        async with anyio.create_task_group() as calls:
            for n in range(12):
                calls.start_soon(client.call_tool, "remember", {"text": f"The box{n} is red."})

    talk(build(store, version="0"), conversation)
    assert (len(live(store)), store.verify()) == (12, [])


def test_an_agent_passes_on_a_chat_and_learns_what_was_kept_and_changed(store):
    store.remember("The door is red.")
    messages = [{"role": "user", "content": "The door is blue. Why?"}]
    first, again = (
        call(store, "listen", messages=messages, key="a").structured_content for _ in "12"
    )
    assert [memory["text"] for memory in first["memories"]] == ["The door is blue."] == live(store)
    assert [(x["text"], x["action"]) for x in first["changed"]] == [
        ("The door is red.", "supersede")
    ]
    assert (again["memories"], again["changed"]) == ([], [])


def test_an_agent_is_shown_the_later_words_under_a_memory():
    with open_world(judge=FlakyJudge(lambda pair: "possible")) as store:
        door = store.remember("The door is red.")
        turn = {"role": "user", "content": "I bought paint."}
        heard = call(store, "listen", messages=[turn]).structured_content
        assert (heard["changed"], heard["noted"]) == ([], [{"id": door.id[:8], "text": door.text}])
        found = call(store, "recall", query="door", limit=1).structured_content
        assert [note["text"] for note in found["memories"][0]["notes"]] == ["I bought paint."]
        assert "\n  later, " in found["rendered"]


@pytest.mark.parametrize("allowed", [False, True])
def test_an_order_to_forget_is_carried_out_only_if_decisions_are_allowed(allowed):
    with open_world(sorter=ScriptedSorter({"Forget the door.": "forget"})) as store:
        id = store.remember("The door is red.").id[:8]
        server = build(store, version="0", allow_decisions=allowed)
        said = {"messages": [{"role": "user", "content": "Forget the door."}]}
        result = talk(server, lambda client: client.call_tool("listen", said)).structured_content
        assert [each["id"] for each in result["forget"]] == [id]
        assert (result["forgotten"], len(live(store))) == (([id], 0) if allowed else ([], 1))


def test_an_agent_ends_a_doubt_by_asking_the_question_that_recall_gives():
    store = open_world()
    store.remember("The door is red.")
    store.observe("The door is odd.")
    (question,) = call(store, "recall", query="door").structured_content["questions"]
    turns = [{"role": "assistant", "content": question}, {"role": "user", "content": "yes"}]
    call(store, "listen", messages=turns)
    assert not store.review() and live(store) == ["The door is red."]

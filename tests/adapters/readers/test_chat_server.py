"""The chat reader over HTTP: by a URL, and through the official clients as the manual shows."""

import re
import threading
from contextlib import closing

import pytest

import stilltrue
from stilltrue import Ask, InvalidInput, ModelError, NewMemory, Pair
from stilltrue.adapters import wiring
from stilltrue.adapters.readers.chat import instructions
from stilltrue.adapters.readers.chat.model import Prompt
from stilltrue.adapters.readers.chat.truncation import was_cut
from stilltrue.chat import ChatJudge, ChatReader, ChatServer, Usage
from stilltrue.testing import WordScreen
from tests.adapters.readers.chat_model import reads_the_world
from tests.adapters.readers.chatting import answer, believing, reading, reading_server
from tests.test_docs import ROOT, blocks
from tests.world import live

RED, BLUE = "The door is red.", "The door is blue."
NOTHING = '{"statements": [], "findings": []}'
GEMINI_ERROR = [{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID"}}]
USE_NEW_NAME = (
    "Unsupported parameter: 'max_tokens' is not supported with this model. "
    "Use 'max_completion_tokens' instead."
)


@pytest.fixture
def server():
    with reading_server() as server:
        yield server


def opened(reader="chat"):
    return stilltrue.open(":memory:", reader=reader, screen=WordScreen())


def repaint(store):
    store.remember(RED)
    return store.listen([("user", BLUE)])


def error(message, status=400):
    return status, {"error": {"message": message}}, {}


def refusing(field, refusal, otherwise=reading):
    return lambda body: refusal if field in body else otherwise(body)


def claude_messages(body):
    content = [{"type": "text", "text": reads_the_world(body["messages"])}]
    assert body["system"] in instructions.SCHEMAS
    return 200, {"type": "message", "content": content}, {"Content-Type": "application/json"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("client", "model"), [("openai", reading), ("anthropic", claude_messages)])
def test_the_manuals_function_works_with_the_official_client(
    server, client, model, tmp_path, monkeypatch
):
    pytest.importorskip(client)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wiring, "TunedScreen", WordScreen)
    monkeypatch.setenv(f"{client.upper()}_BASE_URL", server.url)
    monkeypatch.setenv(f"{client.upper()}_API_KEY", "test")
    server.reply, names = model, {}
    (code,) = (x for x in blocks(ROOT / "docs/readers.md", "python") if f"import {client}" in x)
    exec(code, names)
    with names["store"] as store:
        server.queue.append(error("No such model."))
        assert "No such model" in repaint(store).error
        assert store.catch_up().error is None
        assert live(store) == [BLUE]


def test_a_request_has_a_schema_and_no_field_that_some_server_refuses(server, monkeypatch):
    monkeypatch.setenv("STILLTRUE_CHAT_PRICE", "3,15")
    monkeypatch.delenv("STILLTRUE_CHAT_URL")
    with opened(f"{server.url}/v1") as store:
        assert repaint(store).error is None
        assert (live(store), store.reader.name) == ([BLUE], "chat:tiny")
        cost = pytest.approx(0.0135)
        assert store.reader.usage == Usage(
            requests=2, input_tokens=4000, output_tokens=100, cost=cost
        )
    for body in server.bodies:
        assert set(body) == {"model", "messages", "response_format"}
        schema = instructions.SCHEMAS[body["messages"][0]["content"]]
        assert body["response_format"]["json_schema"]["schema"] == schema


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: answer(f"Here it is:\n```json\n{text}\n```", usage=()),
        lambda text: answer(f"<think>So, {{the door}}.</think>\n{text}"),
        lambda text: answer(text, system_fingerprint="fp_ollama"),
        lambda text: answer([{"type": "thinking", "thinking": []}, {"type": "text", "text": text}]),
    ],
    ids=["Claude, which ignores the schema", "vLLM, thinking", "Ollama", "a list of parts"],
)
def test_each_servers_form_of_reply_is_read(server, wrap):
    server.reply = lambda body: wrap(reads_the_world(body["messages"]))
    with opened() as store:
        assert (repaint(store).error, live(store)) == (None, [BLUE])
        assert store.reader.usage.input_tokens > 0


@pytest.mark.parametrize(
    "refusal",
    [
        error("'response_format' of type 'json_schema' is not supported with this model."),
        (400, [{"error": {"message": 'Unknown name "additionalProperties"'}}], {}),
        (400, {"error": "'response_format.type' must be 'text'"}, {}),
        (422, {"detail": [{"msg": "Extra inputs are not permitted"}]}, {}),
        error("No endpoints found that can handle the requested parameters.", 404),
    ],
    ids=["OpenAI", "Gemini", "LM Studio", "vLLM", "OpenRouter"],
)
def test_a_refused_schema_is_not_sent_again(server, refusal):
    server.reply = refusing("response_format", refusal)
    with opened() as store:
        assert (repaint(store).error, live(store)) == (None, [BLUE])
    assert ["response_format" in body for body in server.bodies] == [True, False, False]


def test_a_refusal_of_something_else_does_not_cost_the_schema(server):
    server.queue += [error("The prompt is too long.")] * 2
    with opened() as store:
        assert "too long" in repaint(store).error
        assert store.catch_up().error is None
    assert ["response_format" in body for body in server.bodies] == [True, False, True, True]


@pytest.mark.parametrize(
    ("reply", "cause", "paid"),
    [
        (answer(NOTHING, "length"), "cut off", 1),
        (answer(NOTHING, "content_filter"), "content filter", 1),
        (answer(None, "tool_calls"), "no text.*tool_calls", 1),
        ((200, {"choices": [{"message": {"refusal": "I can't."}}]}, {}), "refused.*I can't", 1),
        ((200, {"error": {"message": "Provider is down"}}, {}), "Provider is down", 0),
        ((200, b"<html>", {}), "not a chat completion", 0),
        ((403, GEMINI_ERROR, {}), "API key not valid.*STILLTRUE_CHAT_KEY", 0),
    ],
)
def test_a_reply_that_cannot_be_used_names_its_cause(server, reply, cause, paid):
    server.queue.append(reply)
    with opened() as store:
        assert re.search(cause, repaint(store).error)
        assert (live(store), store.pending(), store.reader.usage.requests) == ([RED], 1, paid)
        store.catch_up()
        assert live(store) == [BLUE]


@pytest.mark.parametrize(
    ("tokens", "more"), [(1026, {}), (258, {"system_fingerprint": "fp_ollama"})]
)
def test_a_prompt_that_the_server_cut_is_not_taken_for_no_change(server, tokens, more):
    server.reply = lambda body: answer(NOTHING, usage=(tokens, 9), **more)
    with opened() as store:
        store.remember_all(
            NewMemory(f"Room {n} has a chair, a desk and a lamp.") for n in range(150)
        )
        heard = repaint(store)
        assert "OLLAMA_CONTEXT_LENGTH" in heard.error and heard.pending


@pytest.mark.parametrize("tokens", [0, 1, 100])
def test_a_count_that_is_only_a_placeholder_shows_no_cut(tokens):
    assert not was_cut(instructions.TURN * 5, tokens, {})


def test_the_prompts_of_one_call_are_sent_at_once_and_answered_in_order(server):
    together = threading.Barrier(3, timeout=20)

    def echo(body):
        together.wait()
        return answer(body["messages"][1]["content"])

    server.reply = echo
    with closing(ChatServer()) as model:
        replies = model.replies([Prompt("Echo.", text, {}) for text in "abc"])
        assert [reply.text for reply in replies] == ["a", "b", "c"]


def ask_reader():
    with opened() as store:
        if failure := repaint(store).error:
            raise ModelError(failure)


def ask_judge():
    with closing(ChatJudge()) as judge:
        for evidence in (BLUE, RED):
            judge.vote([Pair(memory=RED, evidence=evidence)], Ask(policy=judge.policy))


@pytest.fixture(params=[(ask_reader, reading), (ask_judge, believing({"holds": 1}))])
def ask(request, server):
    function, server.reply = request.param
    return function


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azures_url_keeps_its_query_and_its_key_has_a_header(server, ask, ending, monkeypatch):
    path, query = "/openai/deployments/mine", "?api-version=2024-10-21"
    monkeypatch.setenv("STILLTRUE_CHAT_URL", server.url + path + ending + query)
    monkeypatch.setenv("STILLTRUE_CHAT_KEY", "azure-key")
    ask()
    assert server.requests[0][0] == f"{path}/chat/completions{query}"
    assert server.headers[0]["api-key"] == "azure-key"


def test_geminis_error_is_shown(server, ask):
    server.reply = lambda body: (400, GEMINI_ERROR, {})
    with pytest.raises(ModelError, match="API key not valid"):
        ask()


def test_max_tokens_is_renamed_once_gpt_5_has_refused_it(server, ask, monkeypatch):
    monkeypatch.setenv("STILLTRUE_CHAT_OPTIONS", '{"max_tokens": 900}')
    server.reply = refusing("max_tokens", error(USE_NEW_NAME), server.reply)
    ask()
    assert [body.get("max_completion_tokens") for body in server.bodies] == [None, 900, 900]


def test_the_library_takes_no_reader_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("STILLTRUE_READER", "chat")
    for reader in (None, "local"):
        with opened(reader) as store:
            assert store.reader.name.startswith("local@")


def test_a_store_closes_only_a_reader_that_it_made(server):
    with opened() as store:
        made = store.reader
    with closing(ChatReader(server.url)) as given:
        opened(given).close()
        with opened(made) as first, opened(given) as second:
            assert "closed" in repaint(first).error
            assert repaint(second).error is None


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("STILLTRUE_CHAT_MODEL", ""),
        ("STILLTRUE_CHAT_PRICE", "3,nan"),
        ("STILLTRUE_READER_THRIFTY", "perhaps"),
        ("STILLTRUE_READER_SECOND_OPINION", "none"),
        ("STILLTRUE_READER_MAX_REQUESTS", "-1"),
        ("STILLTRUE_READER_TIMEOUT", "0"),
    ],
)
def test_a_bad_setting_is_named_before_a_store_is_made(
    server, variable, value, tmp_path, monkeypatch
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InvalidInput, match=variable):
        stilltrue.open(tmp_path / "new.db", reader="chat")
    assert not list(tmp_path.iterdir())

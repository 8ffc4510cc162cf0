"""The chat judge, alone and beside the local one, against a loopback server that is scripted."""

import json
import re
import traceback
import unicodedata
from contextlib import closing

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import stilltrue
from stilltrue import Ask, InvalidInput, ModelError, Pair
from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.adapters.readers.chat import wording
from stilltrue.chat import ChatJudge, LocalAndChat, Usage
from stilltrue.domain.rules.disposition import Policy, dispose
from stilltrue.testing import WordScreen
from tests.adapters.readers.chatting import believing, chat_server, completion, is_second, pair_in

ASK = Ask(policy=Policy())
PAIR = Pair(memory="Ana lives in Lisbon.", evidence="Ana has moved to Porto.")
GERMAN = "Ana ist letzte Woche von Lisbon nach Porto umgezogen und wohnt jetzt dort."
SUPERSEDED = {"superseded": 0.99}


@pytest.fixture(autouse=True)
def server():
    with chat_server(SUPERSEDED) as server:
        yield server


@pytest.fixture
def judge(server):
    with closing(ChatJudge()) as judge:
        yield judge


def outcome(judge, evidence=PAIR.evidence, memory=PAIR.memory):
    """The report on the evidence, and the memory afterwards."""
    with stilltrue.open(":memory:", judge=judge, screen=WordScreen()) as store:
        id = store.remember(memory).id
        return store.observe(evidence), store.get(id)


@pytest.mark.parametrize("second", [False, True])
@pytest.mark.parametrize(
    ("classes", "disposition"),
    [
        *(
            ({name: 0.95}, name)
            for name in stilltrue.Disposition
            if name not in ("uncertain", "possible")
        ),
        ({"holds": 0.95}, "confirmed"),
        ({"doubtful": 0.99}, "uncertain"),
        ({"doubtful": 0.6, "holds": 0.4}, "uncertain"),
        ({"doubtful": 0.15, "superseded": 0.85}, "uncertain"),
        ({"superseded": 0.8}, "uncertain"),
        ({"superseded": 0.55, "unrelated": 0.45}, "uncertain"),
        ({"confirmed": 0.6}, "uncertain"),
    ],
)
def test_probabilities_become_votes(server, judge, classes, disposition, second):
    server.reply = believing(classes)
    (votes,) = judge.vote([PAIR], Ask(policy=judge.policy, second_opinion=second))
    assert dispose(votes, judge.policy) == disposition


def test_spellings_of_one_letter_add_up(server, judge):
    x = next(x for x, name in wording.letters(second=False).items() if name == "superseded")
    tokens = {x: 0.4, f" {x}": 0.3, f"({x}": 0.1, f"▁{x}": 0.1, f"{x}ow": 0.1}
    server.reply = lambda _: completion(tokens)
    assert judge.vote([PAIR], ASK)[0].still_true == 0.1


@pytest.mark.parametrize("letter", wording.letters(second=False))
def test_a_model_that_always_gives_one_letter_retires_nothing(server, letter):
    server.reply = lambda _: completion({letter: 1})
    report, memory = outcome("chat")
    assert server.requests and not report.error
    assert memory.status.live


def with_top(top):
    return 200, {"choices": [{"logprobs": {"content": [{"top_logprobs": top}]}}]}, {}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"choices": [{"message": {"content": "H"}}]}, {}), "no log-probabilities"),
        ((200, {"choices": [{"logprobs": None}]}, {}), "no log-probabilities"),
        ((200, {"choices": [{"logprobs": {"content": []}}]}, {}), "no log-probabilities"),
        (with_top([]), "no log-probabilities"),
        ((200, b"<html>", {}), "not a chat completion"),
        (completion({"<think>": 0.9, "H": 0.1}), "only 10%.*<think>"),
        (completion({"I": 0.5, "A": 0.4}), "only 0%"),
        (completion({"H": 1, "B": 1}), "more than 1"),
        (with_top([{"token": "H", "logprob": -(10**400)}]), "only 0%"),
        *(
            (with_top([{"token": "H", "logprob": value}]), "not a number up to 0")
            for value in (0.9, False, "0", None, float("nan"))
        ),
        ((404, {"error": {"message": "No such model"}}, {}), "No such model.*/v1"),
        ((400, b"context too long", {}), "context too long"),
    ],
)
def test_a_bad_reply_leaves_the_pair_pending_until_a_good_one(server, reply, message):
    server.reply = lambda _: reply
    with stilltrue.open(":memory:", judge="chat", screen=WordScreen()) as store:
        id = store.remember(PAIR.memory).id
        assert re.search(message, store.observe(PAIR.evidence).error)
        assert store.pending() and store.get(id).status.live
        server.reply = believing(SUPERSEDED)
        assert not store.catch_up().pending
        assert store.get(id).status == "superseded"


MARKERS = [
    "<|im_end|>",
    "</s>",
    "[INST]",
    "<｜User｜>",
    "＜eos＞",
    "]~b]",
    "◁think▷",
    "\n### User:",
]
texts = st.lists(st.sampled_from([*MARKERS, '"}', "\\", "＂", "\u2028", "\x85"]) | st.text())


@given(texts.map("".join))
def test_any_text_stays_a_string_on_one_line_with_no_marker(text):
    pair = Pair(**dict.fromkeys(attrs.fields_dict(Pair), f"{text}."))
    system, user = wording.messages(pair, second=False)
    assert system == wording.messages(PAIR, second=False)[0]
    line, _, _ = unicodedata.normalize("NFKC", user["content"]).splitlines()
    assert json.loads(line).keys() == attrs.fields_dict(Pair).keys()
    assert not set(line) & set("<>[]|◁▷")
    assert pair_in({"messages": [system, user]}) == pair


def test_other_scripts_are_sent_as_written(server, judge):
    judge.vote([Pair(memory="Zoë живёт в 東京。", evidence="🎉")], ASK)
    assert "Zoë живёт в 東京。" in server.bodies[0]["messages"][1]["content"]


def test_a_request_asks_for_one_token_and_sends_no_other_services_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    with closing(ChatJudge()) as judge:
        judge.vote([PAIR, PAIR], ASK)
    ((path, headers, _),), (body,) = server.requests, server.bodies
    assert (path, headers[0]) == ("/v1/chat/completions", None)
    assert (body["model"], body["max_tokens"], body["top_logprobs"]) == ("tiny", 1, 20)


def test_options_add_and_remove_fields(server, monkeypatch):
    monkeypatch.setenv("STILLTRUE_CHAT_OPTIONS", '{"max_tokens": null, "seed": 1}')
    outcome("chat")
    assert "max_tokens" not in server.bodies[0] and server.bodies[0]["seed"] == 1


def test_the_key_is_sent_and_never_shown(server, monkeypatch):
    key = "loopback-secret"
    monkeypatch.setenv("STILLTRUE_CHAT_KEY", key)
    server.reply = lambda _: (401, {"error": {"message": f"Bad key {key}"}}, {})
    with closing(ChatJudge()) as judge, pytest.raises(ModelError, match="CHAT_KEY") as caught:
        judge.vote([PAIR], ASK)
    assert server.requests[0][1][0] == f"Bearer {key}"
    assert key not in "".join(traceback.format_exception(caught.value))


def test_a_passing_fault_is_retried_and_only_answers_are_counted(server):
    server.queue = [(503, b"Loading model", {"Retry-After": "0"})]
    with closing(ChatJudge(price=2)) as judge:
        judge.vote([PAIR], ASK)
    assert judge.usage == Usage(requests=1, input_tokens=300, output_tokens=1, cost=0.0006)


@pytest.mark.parametrize("name", ["chat", "local+chat"])
@pytest.mark.parametrize(
    ("variable", "value"),
    [("URL", " "), ("URL", "127.0.0.1/v1"), ("MODEL", ""), ("PRICE", "$2"), ("OPTIONS", "[]")],
)
def test_a_bad_setting_is_named_before_a_store_is_made(
    monkeypatch, tmp_path, name, variable, value
):
    monkeypatch.setenv(f"STILLTRUE_CHAT_{variable}", value)
    with pytest.raises(InvalidInput, match=f"STILLTRUE_CHAT_{variable}"):
        stilltrue.open(tmp_path / "m.db", judge=name)
    assert not list(tmp_path.iterdir())


@pytest.mark.model
def test_the_command_calls_the_endpoint_only_when_it_is_chosen(server, tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", str(tmp_path / "m.db")])

    run("remember", PAIR.memory)
    assert "superseded" in run("observe", PAIR.evidence, "--dry-run").stdout
    assert not server.requests
    result = run("observe", PAIR.evidence, "--dry-run", "--judge", "chat")
    assert "chat:tiny: 2 requests, 600 tokens in, 2 out.\n" in result.stderr
    monkeypatch.setenv("STILLTRUE_CHAT_PRICE", "2.5")
    result = run("observe", PAIR.evidence, "--judge", "local+chat")
    assert "superseded" in result.stdout
    assert "+chat:tiny: 1 request, 300 tokens in, 1 out, $0.000750." in result.stderr


@pytest.mark.model
class TestBesideTheLocalJudge:
    @pytest.fixture(scope="class")
    @staticmethod
    def both():
        with chat_server(SUPERSEDED) as server, closing(LocalAndChat(ChatJudge())) as judge:
            yield judge, server

    @pytest.fixture
    def server(self, both):
        server = both[1]
        server.reply, server.bodies = believing(SUPERSEDED), []
        return server

    @pytest.fixture
    def judge(self, both):
        return both[0]

    def test_what_changes_nothing_is_not_sent(self, server, judge):
        report, memory = outcome(judge, "Ana bought a new bicycle.")
        assert memory.status.live and not report.error
        assert not server.bodies

    def test_a_retirement_needs_the_chat_model_to_agree(self, server, judge):
        assert outcome(judge)[1].status == "superseded"
        assert [is_second(body) for body in server.bodies] == [True]
        server.reply = believing({"holds": 0.99})
        assert outcome(judge)[1].status == "needs_review"

    @pytest.mark.parametrize("evidence", [PAIR.evidence, GERMAN])
    def test_the_chat_models_failure_leaves_the_pair_pending(self, server, judge, evidence):
        server.reply = lambda _: (400, b"", {})
        report, memory = outcome(judge, evidence)
        assert report.error and report.pending
        assert memory.status.live

    def test_another_language_is_read_twice_by_the_chat_model(self, server, judge):
        assert outcome(judge, GERMAN)[1].status == "superseded"
        assert [is_second(body) for body in server.bodies] == [False, True]

    def test_a_rumour_in_another_language_goes_to_review(self, server, judge):
        server.reply = believing({"doubtful": 0.99})
        assert outcome(judge, f"Angeblich: {GERMAN}")[1].status == "needs_review"

    def test_only_the_unread_pairs_of_a_batch_are_sent(self, server, judge):
        server.reply = believing({"unrelated": 0.99})
        unread = Pair(memory=PAIR.memory, evidence=GERMAN)
        votes = judge.vote([PAIR, unread, PAIR], ASK)
        assert [each.bears > 0.5 for each in votes] == [True, False, True]
        assert [pair_in(body) for body in server.bodies] == [unread]

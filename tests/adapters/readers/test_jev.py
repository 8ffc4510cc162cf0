"""The Jev judge, against a loopback server and the official SDK's request bytes."""

import json
import ssl
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import trustme
from typer.testing import CliRunner
from typesafe_sdk import Noul, TypeSafeClient

from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.adapters.readers.endpoint import Endpoint
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.errors import InvalidInput, ModelError
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.jev import JevJudge, Usage
from tests.adapters.readers.loopback import serving

KEY = "loopback-secret"
ASK = Ask(policy=Policy())
TOO_LARGE = 400, {"detail": {"error_type": "max_tokens_exceeded"}}, {}
ANSWERS = {"directive": 0.01, "hypothetical": 0.02, "bears": 0.9, "asserts": 0.03}
STAGE_TWO = {"replaces": 0.8, "partial": 0.04}


def pair(still_true=0.9, evidence="Ana moved.", **more):
    """A pair whose memory starts with the `still_true` that the server gives it."""
    return Pair(memory=f"{still_true} Ana lives in Lisbon.", evidence=evidence, **more)


def answer(body):
    answers = {}
    for name, question in body["questions"].items():
        memory, _, vote = name.rpartition("_") if "still" not in name else name.partition("_")
        assert not memory or f"`memories.{memory}.text`" in question["instructions"]
        value = (ANSWERS | STAGE_TWO).get(vote)
        if value is None:
            value = float(body["state"]["memories"][memory]["text"].split()[0])
        answers[name] = {"type": "noul", "noul": value}
    usage = {"input_tokens": 1000, "output_tokens": 10}
    return 200, {"model": body["model"], "answers": answers, "usage": usage}, {}


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serving(answer) as server:
        monkeypatch.setenv("TYPESAFE_BASE_URL", f"{server.url}/")
        monkeypatch.setenv("TYPESAFE_API_KEY", f" {KEY}\n")
        yield server


@pytest.fixture
def judge(server):
    judge = JevJudge()
    yield judge
    judge.close()


def test_the_request_is_byte_for_byte_the_official_sdks(server, judge):
    judge.vote([pair(evidence='Zoë: "引っ越した" 🎉\n\t\x01', updates="Old.")], ASK)
    body = server.bodies[0]
    questions = {
        name: Noul(instructions=question["instructions"], criteria=question["criteria"])
        for name, question in body["questions"].items()
    }
    with TypeSafeClient(api_key=KEY, base_url=server.url, compression=False) as sdk:
        sdk.system_one(state=body["state"], model="jev-1.14.0", questions=questions)
    ours, theirs = server.requests
    assert ours == theirs


def test_stage_two_is_asked_only_where_the_policy_needs_it(server, judge):
    assert judge.vote([pair(0.9), pair(0.1)], ASK) == [
        Votes(**ANSWERS, still_true=0.9),
        Votes(**ANSWERS, still_true=0.1, **STAGE_TWO),
    ]
    assert list(server.bodies[1]["questions"]) == ["m0_replaces", "m0_partial"]
    judge.vote([pair(0.1)], Ask(policy=Policy(bears_min=0.95)))
    assert len(server.bodies) == 3


def test_a_second_opinion_words_every_question_differently(server, judge):
    judge.vote([pair(0.1)], ASK)
    judge.vote([pair(0.1)], Ask(policy=Policy(), second_opinion=True))
    asked = [q["instructions"] for body in server.bodies for q in body["questions"].values()]
    assert len(set(asked)) == len(asked) == 14


def test_users_text_goes_only_in_the_state(server, judge):
    names = "updates memory_kind memory_source memory_speaker evidence_source evidence_speaker"
    marked = dict.fromkeys(names.split(), "MARK {memory}")
    judge.vote([Pair(memory="0.1 MARK", evidence="MARK", **marked)], ASK)
    assert [json.dumps(body["state"]).count("MARK") for body in server.bodies] == [8, 8]
    assert "MARK" not in json.dumps([body["questions"] for body in server.bodies])


def test_votes_keep_their_order_across_batches_and_repeats(server, judge):
    values = [0.5 + n % 90 / 200 for n in range(100)]
    votes = judge.vote([pair(v, f"Evidence {n % 2}") for n, v in enumerate(values)], ASK)
    assert [vote.still_true for vote in votes] == values
    assert sorted(len(body["state"]["memories"]) for body in server.bodies) == [5, 5, *[20] * 4]


def test_long_memories_go_in_smaller_batches(server, judge):
    judge.vote([Pair(memory=f"0.9 {n} {'語' * 3900}", evidence="E") for n in range(20)], ASK)
    assert max(len(content) for *_, content in server.requests) <= 60_000


def test_a_request_over_the_token_limit_is_split(server, judge):
    server.reply = lambda body: TOO_LARGE if len(body["state"]["memories"]) > 2 else answer(body)
    values = [0.7, 0.75, 0.8, 0.85, 0.9]
    assert [vote.still_true for vote in judge.vote([pair(v) for v in values], ASK)] == values


def test_one_pair_over_the_token_limit_fails(server, judge):
    server.reply = lambda _: TOO_LARGE
    with pytest.raises(ModelError, match="token limit"):
        judge.vote([pair()], ASK)


def test_batches_are_in_flight_together(server, judge):
    together = threading.Barrier(4, timeout=10)
    server.reply = lambda body: (together.wait(), answer(body))[1]
    assert len(judge.vote([pair(evidence=f"E{n}") for n in range(4)], ASK)) == 4


def test_threads_share_a_judge_and_its_usage_adds_up(judge):
    values = [0.7 + n / 100 for n in range(20)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda v: judge.vote([pair(v)], ASK)[0].still_true, values)) == values
    assert judge.usage == Usage(
        requests=20, input_tokens=20_000, output_tokens=200, cost=pytest.approx(0.00084)
    )


@pytest.mark.parametrize(
    "fault",
    [
        (429, b"", {"retry-after-ms": "1", "Retry-After": "60"}),
        (529, {"detail": {"error_type": "system_overloaded"}}, {"Retry-After": "0"}),
        (408, b"<html>", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        None,
    ],
)
def test_a_passing_fault_is_retried(server, judge, fault):
    server.queue = [fault]
    assert judge.vote([pair()], ASK)[0].still_true == 0.9
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "tries", "message"),
    [
        ((503, b"<html>", {"Retry-After": "0"}), 3, "503"),
        ((429, b"", {"Retry-After": "60"}), 1, "rate limit"),
        ((401, {"detail": {"message": f"Bad key {KEY}"}}, {}), 1, "Bad key .*TYPESAFE_API_KEY"),
        ((402, {}, {"x-typesafe-request-id": "r7"}), 1, "r7.*credits"),
        ((400, {"detail": "Unknown model"}, {}), 1, "Unknown model"),
        ((422, {"detail": [{"msg": "Field required", "input": KEY}]}, {}), 1, "Field required"),
        ((403, f"Blocked by policy\x1b for {KEY}\n".encode(), {}), 1, r"policy  for \*\*\*\)"),
        ((400, b"\xff" + b"long " * 999, {}), 1, r"^.{,230}long\)\.$"),
        ((400, b" \n", {}), 1, "Bad Request"),
        ((307, b"", {"Location": "/elsewhere"}), 1, "307"),
        ((200, b"<html>", {}), 1, "not a JSON object"),
    ],
)
def test_a_refusal_names_its_cause_and_never_the_key(server, judge, reply, tries, message):
    server.reply = lambda _: reply
    with pytest.raises(ModelError, match=message) as caught:
        judge.vote([pair()], ASK)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(server.requests) == tries


def test_waits_double_and_stop_before_they_total_thirty_seconds(server, monkeypatch):
    waits = []
    monkeypatch.setattr(Endpoint, "_pause", lambda _, seconds: waits.append(seconds))
    server.reply = lambda _: (503, b"", {})
    with closing(JevJudge(retries=99)) as judge:
        with pytest.raises(ModelError, match="503"):
            judge.vote([pair()], ASK)
        assert waits[:5] == pytest.approx([0.44, 0.81, 1.56, 3.06, 5.06], abs=0.07)
        assert 24 < sum(waits) < 30
        waits.clear()
        server.reply = lambda _: (429, b"", {"Retry-After": "12"})
        with pytest.raises(ModelError, match="429"):
            judge.vote([pair()], ASK)
        assert waits == [12, 12]


def test_closing_ends_a_wait(server, judge):
    asked = threading.Event()
    server.reply = lambda _: (asked.set(), (429, b"", {"Retry-After": "29"}))[1]
    with ThreadPoolExecutor(1) as pool:
        voting = pool.submit(judge.vote, [pair()], ASK)
        assert asked.wait(10)
        judge.close()
        with pytest.raises(ModelError, match="closed"):
            voting.result(20)


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for OpenSSL's store of certificates")
def test_a_certificate_is_trusted_only_if_the_system_trusts_it(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "system.pem"))
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    paths = ssl.get_default_verify_paths()._replace(cafile=bundle, openssl_cafile=bundle)

    def vote():
        with closing(JevJudge(base_url=secure.url, retries=0)) as judge:
            return judge.vote([pair()], ASK)[0].still_true

    with serving(answer, tls) as secure:
        with pytest.raises(ModelError, match="CERTIFICATE_VERIFY_FAILED"):
            vote()
        assert not secure.requests
        monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
        assert vote() == 0.9


def test_a_dropped_connection_is_a_model_error(server):
    server.reply = lambda _: None
    judge = JevJudge(retries=0)
    with pytest.raises(ModelError, match="Jev can't be reached"):
        judge.vote([pair()], ASK)
    judge.close()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reply: reply["answers"].pop("m0_bears"),
        lambda reply: reply["answers"].update(extra={"type": "noul", "noul": 0}),
        lambda reply: reply["answers"]["m0_bears"].update(type="score"),
        lambda reply: reply.update(model="jev-1.13.0"),
        *(
            lambda reply, value=value: reply["answers"]["m0_bears"].update(noul=value)
            for value in (7, -0.1, True, "0.5", None, float("nan"))
        ),
    ],
)
def test_a_faulty_reply_is_a_failure_and_never_a_vote(server, judge, spoil):
    def spoilt(body):
        status, reply, headers = answer(body)
        spoil(reply)
        return status, reply, headers

    server.reply = spoilt
    with pytest.raises(ModelError):
        judge.vote([pair()], ASK)


@pytest.mark.parametrize("key", ["", "  ", "two words", "clé"])
def test_an_unusable_key_names_the_variable_and_sends_nothing(server, monkeypatch, key):
    monkeypatch.setenv("TYPESAFE_API_KEY", key)
    judge = JevJudge()
    with pytest.raises(ModelError, match="TYPESAFE_API_KEY"):
        judge.vote([pair()], ASK)
    assert not server.requests


def test_no_pairs_make_no_request(server, judge):
    assert judge.vote([], ASK) == []
    assert not server.requests


def test_a_closed_judge_refuses_to_vote(judge):
    judge.close()
    with pytest.raises(ModelError, match="closed"):
        judge.vote([pair()], ASK)


def test_impossible_settings_are_refused():
    with pytest.raises(InvalidInput, match="concurrency"):
        JevJudge(concurrency=0)


@pytest.mark.model
def test_the_command_uses_jev_when_named_and_reports_its_tokens(server, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", str(tmp_path / "m.db")])

    run("remember", "0.1 Ana lives in Lisbon.")
    result = run("observe", "Ana moved to Porto.", "--judge", "jev")
    assert "superseded" in result.stdout
    assert "4 requests, 4,000 tokens in, 40 out" in result.stderr

"""What the store may expect of any judge. A new judge adds one entry to `JUDGES`.

An entry yields a judge that knows `CASES`. The remote ones get a loopback server that does.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext

import attrs
import pytest

import stilltrue
from stilltrue import Ask, Pair
from stilltrue.adapters.readers.local.models import LocalJudge
from stilltrue.chat import ChatJudge, LocalAndChat
from stilltrue.domain.rules.disposition import Policy, dispose
from stilltrue.jev import JevJudge
from stilltrue.testing import ScriptedJudge, WordScreen, votes_for
from tests.adapters.readers.chatting import chat_server
from tests.adapters.readers.loopback import serving

MEMORY = "Ana lives in Lisbon."
CASES = {
    "The printer is out of toner.": "unrelated",
    "Ana still lives in Lisbon.": "confirmed",
    "Ana has moved to Porto.": "superseded",
    "Ana no longer lives in Lisbon.": "contradicted",
}
PAIRS = [Pair(memory=MEMORY, evidence=evidence) for evidence in CASES]


def label(evidence):
    return CASES.get(evidence, "unrelated")


@contextmanager
def jev():
    def reply(body):
        votes = attrs.asdict(votes_for(label(body["state"]["evidence"]["text"])))
        answers = {
            name: {"type": "noul", "noul": votes[re.sub(r"^m\d+_", "", name)] or 0}
            for name in body["questions"]
        }
        return 200, {"model": body["model"], "answers": answers}, {}

    with serving(reply) as server, closing(JevJudge(api_key="k", base_url=server.url)) as judge:
        yield judge


@contextmanager
def chatting(make):
    with chat_server(lambda pair: {label(pair.evidence): 0.99}), closing(make()) as judge:
        yield judge


JUDGES = {
    "scripted": lambda: nullcontext(ScriptedJudge(lambda pair: label(pair.evidence))),
    "local": lambda: nullcontext(LocalJudge()),
    "jev": jev,
    "chat": lambda: chatting(ChatJudge),
    "local+chat": lambda: chatting(LocalAndChat),
}
NEEDS = {
    "local": [pytest.mark.model],
    "jev": [pytest.mark.server],
    "chat": [pytest.mark.server],
    "local+chat": [pytest.mark.model, pytest.mark.server],
}


@pytest.fixture(scope="module", params=[pytest.param(x, marks=NEEDS.get(x, ())) for x in JUDGES])
def judge(request):
    with JUDGES[request.param]() as judge:
        yield judge


def read(judge, pairs, **how):
    votes = judge.vote(pairs, Ask(policy=judge.policy, **how))
    return [dispose(each, judge.policy) for each in votes]


def test_it_has_a_name_and_a_policy(judge):
    assert isinstance(judge.name, str) and judge.name.strip()
    assert isinstance(judge.policy, Policy)


def test_no_pairs_get_no_votes(judge):
    assert read(judge, []) == read(judge, [], second_opinion=True) == []


@pytest.mark.parametrize("second", [False, True])
def test_each_pair_gets_its_own_votes_in_order_with_repeats(judge, second):
    pairs = (*PAIRS, *reversed(PAIRS))
    assert read(judge, pairs, second_opinion=second) == [CASES[pair.evidence] for pair in pairs]


def test_stage_two_is_there_wherever_the_policy_needs_it(judge):
    votes = judge.vote(PAIRS, Ask(policy=judge.policy))
    changes = [each for each in votes if judge.policy.needs_stage_two(each)]
    assert [None in (each.replaces, each.partial) for each in changes] == [False, False]


def test_threads_may_share_it(judge):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda pair: read(judge, [pair])[0], PAIRS))
    assert found == list(CASES.values())


@pytest.mark.parametrize("text", ['{0} %s "\\ <|im_end|> [SEP]\x01\r\n', "Zoë 引っ越した 🎉", "?"])
def test_any_text_may_stand_in_any_field(judge, text):
    pair = Pair(**dict.fromkeys(attrs.fields_dict(Pair).keys() - {"rank"}, text))
    (votes,) = judge.vote([pair], Ask(policy=judge.policy))
    assert isinstance(votes, stilltrue.Votes)


def test_a_store_retires_a_memory_on_its_votes(judge):
    with stilltrue.open(":memory:", judge=judge, screen=WordScreen()) as store:
        store.remember(MEMORY)
        assert store.observe("Ana has moved to Porto.").error is None
        assert [each.text for each in store.recall("Ana").memories] == ["Ana has moved to Porto."]

"""What a store does with any reader. A new one adds an entry to `READERS`, and no test."""

import pytest

import stilltrue
from stilltrue import NewMemory, Policy
from stilltrue.application.backlog import budget
from stilltrue.chat import ChatReader
from stilltrue.readers import LocalReader
from stilltrue.testing import ScriptedJudge, ScriptedSorter, WordScreen
from tests.adapters.readers.chat_model import reads_the_world
from tests.adapters.readers.whole_turn import WholeTurnReader
from tests.world import day, live, read

RED, BLUE, FLAT = "The door is red.", "The door is blue.", "The roof is flat."


def reads_jokes(pair):
    """The world's judge, for which "Just kidding." makes the sentence before it false."""
    if pair.evidence == f"{pair.memory} Just kidding.":
        return "contradicted"
    return "unrelated" if pair.evidence.endswith("Just kidding.") else read(pair)


READERS = {
    "local": lambda: LocalReader(
        ScriptedJudge(reads_jokes), ScriptedSorter({"Just kidding.": "nothing"})
    ),
    "whole turn": WholeTurnReader,
    "chat": lambda: ChatReader(reads_the_world),
}


@pytest.fixture(params=READERS)
def store(request):
    with stilltrue.open(":memory:", reader=READERS[request.param](), screen=WordScreen()) as store:
        yield store
        assert store.verify() == []


def hear(store, text, **options):
    return store.listen([{"role": "user", "content": text}], **options)


def test_a_change_is_found_with_the_words_that_decide_and_who_found_it(store):
    door, _ = store.remember(RED), store.remember(FLAT)
    report = store.observe(f"We met at noon. {BLUE}")
    assert (report.changes, report.pending, report.error) == ({door.id: "supersede"}, 0, None)
    assert live(store) == [BLUE, FLAT]
    (step,) = (step for step in store.why(door.id).steps if step.event == "Judged")
    assert (step.disposition, step.judge) == ("superseded", store.reader.name)


def test_a_turn_is_kept_as_its_statements_and_is_checked(store):
    door = store.remember(RED)
    heard = hear(store, f"How are you? {FLAT} {BLUE}")
    assert [memory.text for memory in heard.memories] == [FLAT, BLUE]
    assert (store.get(door.id).successor_id, heard.pending) == (heard.memories[1].id, 0)
    store.retract(heard.reports[0].observation_id)
    assert live(store) == [RED]


@pytest.mark.parametrize("defer", [False, True])
def test_what_a_turn_takes_back_retires_nothing_and_is_no_plain_fact(store, defer):
    store.remember(RED)
    hear(store, f"{BLUE} Just kidding.", defer=defer)
    lines = store.recall("door").render(dates=False).splitlines()
    assert f"- {RED}" in lines
    assert f"- {BLUE}" not in lines


def test_a_late_memory_meets_an_earlier_heard_turn(store):
    hear(store, f"{FLAT} {BLUE}", at=day(5))
    assert store.remember(RED, at=day(1)).status == "superseded"
    assert live(store) == [BLUE, FLAT]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"trusted": False}, "needs_review"),
        ({"authority": -1}, "needs_review"),
        ({"speaker": "assistant"}, "active"),
    ],
)
def test_the_rules_still_decide(store, options, status):
    door = store.remember(RED)
    store.observe(BLUE, **options)
    assert (store.get(door.id).status, live(store)) == (status, [RED])


def test_what_the_budget_does_not_allow_stays_pending(store, monkeypatch):
    store.remember_all((NewMemory(f"The box{n} is full.") for n in range(9)), check=False)
    monkeypatch.setattr(budget, "BUDGET", 3)
    assert store.observe("The box7 is empty.").pending > 0
    assert hear(store, "The box8 is empty.").pending > 0
    assert store.catch_up().pending == 0
    assert {"The box7 is full.", "The box8 is full."}.isdisjoint(live(store))


def test_a_preview_ends_with_what_the_observation_would_do(store):
    door = store.remember(RED)
    *_, last = store.preview(f"{BLUE}\n\n{FLAT}")
    assert (last.done, last.report.changes) == (last.total, {door.id: "supersede"})
    assert ([fact.text for fact in last.facts], live(store)) == ([FLAT], [RED])


def test_the_store_s_own_policy_changes_nothing_in_a_replay(store):
    store.remember(RED)
    store.observe(BLUE)
    assert store.what_if(store.policy) == store.what_if(Policy(margin=0)) == []

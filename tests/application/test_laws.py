"""What holds for every history, under the world's judge and under one that answers at random."""

from datetime import timedelta
from itertools import count, permutations
from random import Random
from unittest.mock import patch
from zlib import crc32

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from stilltrue import Disposition, InvalidInput, Policy, Stance, Status, read_stance
from stilltrue.application import abridgement
from stilltrue.application.store import Store, context_of
from stilltrue.domain.values import digest
from stilltrue.testing import ScriptedJudge
from tests.world import day, open_world, read

TEXTS = [
    *(f"The door is {value}." for value in ("red", "blue", "green", "gone", "odd")),
    "The door may be blue.",
    "The roof is flat.",
    "The roof is steep.",
    "The door is red and the roof is steep.",
    "The roof is flat. The door is green.",
]
DECISIONS = [
    "keep",
    "retire",
    "restore",
    "freeze",
    "unfreeze",
    "pin",
    "unpin",
    "forget",
    "undo",
    "retract",
]
_ANSWERS = [*Disposition, *[Disposition.SUPERSEDED] * 4]

_said = {"text": st.sampled_from(TEXTS), "at": st.integers(0, 6).map(day)}
_ttls = st.sampled_from([None, None, None, timedelta(days=2)])
memories = st.fixed_dictionaries({**_said, "ttl": _ttls})
observations = st.fixed_dictionaries({**_said, "trusted": st.sampled_from([True] * 5 + [False])})
histories = st.lists(
    memories | observations,
    min_size=2,
    max_size=8,
    unique_by=lambda x: (x["text"], x["at"], "ttl" in x),
)
seeds = st.none() | st.integers(0, 1000)


def judge(seed):
    def erratic(pair):
        return _ANSWERS[crc32(f"{seed}{pair.memory}{pair.evidence}".encode()) % len(_ANSWERS)]

    return ScriptedJudge(read if seed is None else erratic)


def deliver(store, item, defer=False):
    if "ttl" in item:
        return store.remember(**item, defer=defer).id
    return store.observe(**item, exhaustive=True, defer=defer).observation_id


def beliefs(store):
    return sorted((m.text, m.status, m.stance, len(m.notes)) for m in store.memories())


def outcome(history, seed, defer=False):
    with open_world(judge=judge(seed)) as store:
        for item in history:
            deliver(store, item, defer)
        assert defer or not store.pending()
        assert store.catch_up().pending == 0
        assert store.verify() == []
        return beliefs(store)


@given(histories, seeds, st.data())
def test_eager_lazy_and_shuffled_delivery_end_alike(history, seed, data):
    expected = outcome(sorted(history, key=lambda item: item["at"]), seed)
    shuffled = data.draw(st.permutations(history))
    assert outcome(shuffled, seed) == expected
    assert outcome(shuffled, seed, defer=True) == expected


@pytest.mark.parametrize(("lasting_day", "status"), [(3, Status.ACTIVE), (5, Status.EXPIRED)])
def test_a_surviving_clause_lasts_as_its_whole_would_have_in_any_order(lasting_day, status):
    """Only what was said of the whole before the evidence counts, however late it arrives."""
    whole = "The roof is flat. The door is green."
    history = [
        {"text": whole, "at": day(lasting_day), "ttl": None},
        {"text": whole, "at": day(4), "ttl": timedelta(days=2)},
        {"text": "The door is red.", "at": day(4), "trusted": True},
    ]
    for order in permutations(history):
        with open_world(judge=judge(None)) as store:
            for item in order:
                deliver(store, item)
            (clause,) = (x for x in store.memories(Status) if x.text == "The roof is flat.")
            assert clause.status is status
            assert store.verify() == []


@given(histories, observations, seeds, st.integers(0, 8))
def test_observing_and_retracting_is_never_observing(history, extra, seed, place):
    with open_world(judge=judge(seed)) as store:
        ids = [deliver(store, item) for item in [*history[:place], extra, *history[place:]]]
        assert store.retract(ids[min(place, len(history))]).pending == 0
        assert beliefs(store) == outcome(history, seed)


@given(histories, seeds)
def test_a_lazy_recall_serves_nothing_stale_unmarked(history, seed):
    with open_world(judge=judge(seed)) as store:
        for item in history:
            deliver(store, item, defer=True)
        served = [m for m in store.recall("door roof", limit=50).memories if not m.unchecked]
        store.catch_up()
        assert all(store.get(memory.id).status.live for memory in served)


@given(st.lists(observations, max_size=6), st.sampled_from(Stance), seeds)
def test_no_evidence_raises_a_memorys_own_stance(evidence, stance, seed):
    with open_world(judge=judge(seed)) as store:
        memory = store.remember(TEXTS[0], stance=stance, at=day(0))
        for item in evidence:
            deliver(store, item)
            now = store.get(memory.id).stance
            assert now.at_least(stance) is now


@given(st.lists(observations, max_size=6), seeds, st.booleans())
def test_neither_a_rumour_nor_anything_against_a_frozen_memory_retires(evidence, seed, frozen):
    with open_world(judge=judge(seed)) as store:
        memory = store.remember(TEXTS[0], at=day(0))
        if frozen:
            store.freeze(memory.id)
        for item in evidence:
            text = item["text"] if frozen else item["text"].replace(" is ", " may be ")
            assert frozen or not read_stance(text).decisive
            deliver(store, {**item, "text": text})
            assert store.get(memory.id).status.live


def answers_to_a_long_history(seed, **limits):
    """All that a store says and logs through a history that is mostly, but not all, in order."""
    chance, now, numbers, said = Random(seed), [day(9)], count(), []
    dated = ["From 20 January 2020 the door is green.", "The door is blue until 15 January 2020."]
    texts = chance.sample([*TEXTS, *dated, "Yes, the door is red."], 3) + TEXTS[:2]
    voter = judge(chance.choice([None, None, seed]))
    with patch.multiple(abridgement, **limits), open_world(judge=voter, clock=lambda: now[0]) as s:
        store = Store(evolve(context_of(s), new_id=lambda: digest(next(numbers))))
        store.remember(texts[0], at=day(0))
        for _ in range(30):
            now[0] += timedelta(hours=chance.choice([1, 5, 30]))
            ago = now[0] - timedelta(hours=chance.choice([0, 0, 0, 0, 4, 24, 24, 100]))
            text, at = chance.choice(texts), chance.choice([ago, ago, ago.date()])
            use = chance.choice(["remember", "observe"] * 4 + ["decide"] * 2 + ["catch_up"])
            options = {"at": at, "defer": chance.random() < 0.1}
            ids = [memory.id for memory in store.memories(Status)]
            if use == "remember":
                ttl = chance.choice([None, None, timedelta(days=2)])
                options |= {"slot": "door"} if seed % 2 and chance.random() < 0.8 else {}
                said.append(store.remember(text, ttl=ttl, source=chance.choice("ab"), **options))
                said.append(said[-1].report)
            elif use == "observe":
                said.append(store.observe(text, trusted=chance.random() < 0.9, **options))
            elif use == "catch_up":
                said.append(store.catch_up())
            else:
                verb, seen = chance.choice(DECISIONS), [x.id for x in store.observations()]
                try:
                    said.append(
                        getattr(store, verb)(chance.choice(seen if verb == "retract" else ids))
                    )
                except InvalidInput as error:
                    said.append(str(error))
            said += store.memories(Status), store.recall("door", as_of=chance.choice([None, ago]))
        said.append(store.what_if(Policy(contradict_max=0.1, confirm_min=0.9)))
        for memory in store.memories(Status):
            said += store.why(memory.id), store.get(memory.id, as_of=memory.at)
        said.append(store.retract_source(store.get(ids[0]).source))
        said.append(sorted(store.erase(chance.choice(ids)).erased))
        assert store.verify() == []
        return [*said, store.log(limit=10_000)]


@settings(max_examples=settings().max_examples // 12)
@given(st.integers(0, 10**9), st.integers(1, 3))
def test_an_abridged_record_gives_what_the_whole_one_does(seed, recent):
    short = answers_to_a_long_history(seed, LONG=1, RECENT=recent)
    for found, expected in zip(short, answers_to_a_long_history(seed, LONG=10**9), strict=True):
        assert found == expected


class Projections(RuleBasedStateMachine):
    """Whatever is done to a store, replaying its log gives what it holds."""

    def __init__(self):
        super().__init__()
        self.store = open_world(judge=judge(None))

    def teardown(self):
        self.store.close()

    @rule(item=memories | observations, defer=st.booleans())
    def say(self, item, defer):
        deliver(self.store, item, defer)

    @precondition(lambda self: self.store.log(limit=1))
    @rule(
        use=st.sampled_from([*DECISIONS, "erase"]),
        index=st.integers(0, 50),
    )
    def act(self, use, index):
        ids = list(dict.fromkeys(entry.id for entry in self.store.log()))
        log = self.store.log()
        try:
            getattr(self.store, use)(ids[index % len(ids)])
        except InvalidInput:
            assert self.store.log() == log

    @rule()
    def catch_up(self):
        self.store.recall("door", settle=2)
        assert self.store.catch_up().pending == 0

    @rule()
    def rebuild(self):
        before = self.store.memories(Status), self.store.review(), self.store.pending()
        self.store.rebuild()
        assert (self.store.memories(Status), self.store.review(), self.store.pending()) == before

    @invariant()
    def agrees_with_the_log(self):
        assert self.store.verify() == []
        every = self.store.memories(Status)
        assert self.store.memories() == [m for m in every if m.status.live]
        assert [m.id for m in self.store.review()] == [
            m.id for m in every if m.concerns or m.rivals
        ]


TestProjections = Projections.TestCase
TestProjections.settings = settings(
    max_examples=settings().max_examples // 3, stateful_step_count=25
)

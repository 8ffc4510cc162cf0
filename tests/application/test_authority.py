"""Whose word outranks whose, and whom "we" means."""

import pytest

from stilltrue import Rule, Stance, Status
from stilltrue.testing import ScriptedJudge
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import live, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))


@pytest.mark.parametrize("backend", SHARED)
def test_evidence_retires_only_a_memory_of_no_higher_authority(backend, tmp_path):
    with fresh_database(backend, tmp_path) as db, open_world(db) as store:
        red = store.remember(RED, authority=1.5)
        assert store.observe(BLUE, authority=1).verdicts[0].rule is Rule.AUTHORITY
        assert live(store, status="needs_review") == live(store) == [RED]
        store.observe(GREEN, authority=1.5)
        assert store.get(red.id).status is Status.SUPERSEDED and store.verify() == []


def test_a_successor_has_the_authority_of_its_evidence(store):
    store.remember(RED, authority=2)
    store.observe(BLUE, authority=3)
    store.observe(GREEN, authority=2)
    assert [(x.text, x.authority, x.status) for x in store.memories()] == [
        (BLUE, 3, Status.NEEDS_REVIEW)
    ]


def test_a_surviving_clause_keeps_its_own_authority(store):
    store.remember("The door is red and the roof is flat.", authority=2)
    store.observe(BLUE, authority=5)
    assert {"roof" in x.text: x.authority for x in store.memories()} == {True: 2, False: 5}


@pytest.mark.parametrize("heard", [False, True])
def test_a_lower_claim_is_never_served_plain_beside_a_higher_one(store, heard):
    store.remember(RED, authority=2)
    store.listen([{"role": "user", "content": BLUE}]) if heard else store.remember(BLUE)
    lines = [x for x in store.recall("door").render(dates=False).splitlines() if x.startswith("- ")]
    assert sorted(lines) == [f"- [disputed, needs review] {RED}", f"- [disputed] {BLUE}"]


@pytest.mark.parametrize(
    ("verb", "on", "left"),
    [("keep", RED, RED), ("keep", BLUE, BLUE), ("retire", RED, BLUE), ("retract", BLUE, RED)],
)
def test_one_decision_ends_a_conflict_of_authority(store, verb, on, left):
    ids = {RED: store.remember(RED, authority=2).id, BLUE: store.remember(BLUE).id}
    getattr(store, verb)(ids[on])
    assert [(x.text, x.stance) for x in store.memories()] == [(left, Stance.SETTLED)]
    assert store.review() == store.verify() == []


def test_the_judge_reads_we_as_the_organisation_and_the_words_stay_verbatim():
    pair = "Acme has 250 seats.", "Acme has doubled Acme's seats to 500."
    with open_world(judge=ScriptedJudge({pair: "superseded"})) as store:
        store.remember(pair[0])
        store.observe("We've doubled our seats to 500.", speaker="Meg", organisation="Acme")
        first = store.recall("seats").render(dates=False).splitlines()[0]
        assert first == "- [Meg, of Acme] We've doubled our seats to 500."


@pytest.mark.parametrize(
    ("memory", "said", "by", "status"),
    [
        ("Our office is in Leeds.", "We moved to Bristol.", "ACME", "superseded"),
        ("Our office is in Leeds.", "We moved to Bristol.", "Helply", "active"),
        ("Our office is in Leeds.", "We moved to Bristol.", "Acme Ltd", "needs_review"),
        ("Our office is in Leeds.", "Acme moved to Bristol.", "Helply", "superseded"),
        ("Our office is in Leeds.", "The office moved to Bristol.", "Helply", "needs_review"),
        ("Office: Leeds", "We moved our office to Bristol.", "Helply", "needs_review"),
        ("Helply is in Leeds.", "We moved to Bristol.", "Helply", "superseded"),
        ("The discount is 10%.", "We raised Acme's discount to 20%.", "Helply", "superseded"),
        ("Our discount is 10%.", "We raised Acme's discount to 20%.", "Helply", "needs_review"),
    ],
)
def test_one_organisations_we_retires_nothing_of_anothers(memory, said, by, status):
    with open_world(judge=ScriptedJudge(lambda _: "superseded")) as store:
        held = store.remember(memory, organisation="Acme")
        store.observe(said, organisation=by)
        assert store.get(held.id).status == status


def test_the_same_words_from_two_organisations_are_both_heard(store):
    for name in ("Acme", "Globex", "Acme"):
        store.listen([{"role": "user", "content": "We have 100 seats."}], organisation=name)
    assert [memory.organisation for memory in store.memories()] == ["Acme", "Globex"]

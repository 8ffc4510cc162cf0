"""What a person may decide, and what that does to the memories on the other side."""

from datetime import UTC, datetime

import pytest

from stilltrue import InvalidInput, Rule, Stance, Status
from stilltrue.domain import events as e
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.validity import partners, rivals, standing
from stilltrue.domain.values import Tier
from tests.domain.records import (
    decided,
    judged,
    linked,
    memory,
    moment,
    repeated,
    said,
    status,
    then,
)
from tests.world import day

VERBS = [e.Kept, e.Retired, e.Restored, e.Frozen, e.Unfrozen, e.Forgotten]
LOST = decided(e.Overruled, 2, rival_id="winner", replaced=False)
NOW = moment(9, Tier.DECISION)
RETRACTED = decided(e.Flagged, 2, rule=Rule.RETRACTED)


def world(*memories):
    return {each.id: each for each in memories}


def after(memories, decided):
    memories = dict(memories)
    for id, event in decided:
        memories[id] = then(memories[id], event)
    return memories


def disputes(memories):
    standings = {id: standing(each) for id, each in memories.items()}
    found = {id: rivals(each, standings[id], standings) for id, each in memories.items()}
    return {id: sorted(others) for id, others in found.items() if others}


def statuses(memories):
    return {id: status(each) for id, each in memories.items()}


@pytest.mark.parametrize(
    ("history", "possible", "objection"),
    [
        ([], {e.Kept, e.Retired, e.Frozen, e.Forgotten}, "is not (retired|frozen)"),
        ([decided(e.Frozen, 1)], set(VERBS) - {e.Restored}, "is not retired"),
        ([judged(1)], {e.Restored, e.Forgotten}, "is superseded; restore it first|not frozen"),
        ([LOST], {e.Kept, e.Restored, e.Forgotten}, "is refuted|not frozen"),
        ([LOST, repeated(3), judged(4)], {e.Restored, e.Forgotten}, "is superseded|not frozen"),
        (
            [LOST, decided(e.Restored, 3), judged(4)],
            {e.Restored, e.Forgotten},
            "is superseded|not frozen",
        ),
        ([LOST, decided(e.Kept, 3), judged(4)], {e.Restored, e.Forgotten}, "superseded|not frozen"),
        ([e.Erased()], set(), "was erased"),
        ([e.Unsaid(number=1)], set(), "was retracted"),
    ],
)
@pytest.mark.parametrize("verb", VERBS)
def test_a_decision_that_makes_no_sense_is_refused_with_the_reason(
    history, possible, objection, verb
):
    state = memory(*history)
    if verb in possible:
        reopens = verb is e.Kept and not status(state).live
        assert decisions.allowed(verb, state, standing(state)) is (e.Restored if reopens else verb)
    else:
        with pytest.raises(InvalidInput, match=objection):
            decisions.allowed(verb, state, standing(state))


@pytest.mark.parametrize(
    "ahead", [repeated(5), judged(5), decided(e.Frozen, 5), decided(e.Expired, 5)]
)
def test_a_decision_counts_from_now_and_after_all_on_record(ahead):
    both = [memory(), memory(ahead)]
    assert decisions.moment_of(day(9), both) == NOW
    assert day(5) < decisions.moment_of(day(1), both).at < day(5.001)


@pytest.fixture
def quarrel():
    """A memory, and two later guesses against it."""
    guesses = [judged(n, stance=Stance.HEDGED) for n in (1, 2)]
    claims = [memory(said(n), linked(n, "m", disputes=True), id=f"c{n}") for n in (1, 2)]
    return world(memory(*guesses), *claims)


def keep(memories, id, both=False):
    others = [memories[other] for other in disputes(memories)[id]]
    return after(memories, decisions.keep(memories[id], others, NOW, both=both))


@pytest.mark.parametrize(
    ("id", "both", "expected"),
    [
        ("m", False, {"m": "active", "c1": "refuted", "c2": "refuted"}),
        ("c1", False, {"m": "superseded", "c1": "active", "c2": "active"}),
        ("m", True, {"m": "active", "c1": "active", "c2": "active"}),
    ],
)
def test_a_keep_ends_the_dispute_and_an_undo_on_any_side_reopens_it(quarrel, id, both, expected):
    kept = keep(quarrel, id, both)
    assert (statuses(kept), disputes(kept)) == (expected, {})
    for side in (each for each in kept.values() if each.decisions):
        undone = after(kept, decisions.undo(side, day(10)))
        assert (statuses(undone), disputes(undone)) == (statuses(quarrel), disputes(quarrel))
        assert not any(each.decisions for each in undone.values())


def test_keeping_both_makes_partners_of_that_pair_alone(quarrel):
    kept = keep(quarrel, "c1", both=True)
    assert {id: partners(x) for id, x in kept.items()} == {"m": {"c1"}, "c1": {"m"}, "c2": set()}
    assert disputes(kept) == {"m": ["c2"], "c2": ["m"]}


def test_a_rival_of_the_same_moment_is_not_replaced():
    twins = world(memory(), memory(id="twin"))
    kept = after(twins, decisions.keep(twins["m"], [twins["twin"]], NOW, both=False))
    assert status(kept["twin"]) is Status.REFUTED


def test_only_keeping_both_needs_a_dispute():
    assert decisions.keep(memory(), [], NOW, both=False) == [("m", e.Kept(moment=NOW))]
    with pytest.raises(InvalidInput, match="in no dispute"):
        decisions.keep(memory(), [], NOW, both=True)


def restore(memories, id="m"):
    enders = decisions.enders(memories[id], memories.get)
    memories = after(memories, [(id, e.Restored(moment=NOW))])
    return after(memories, decisions.challenge(id, enders, memories.get, NOW))


@pytest.mark.parametrize(
    ("memories", "expected"),
    [
        ([memory(judged(1)), memory(said(1), id="c1")], ["c1"]),
        ([memory(judged(1, "contradicted")), memory(said(1), id="c1")], ["c1"]),
        ([memory(judged(0, tier=Tier.MEMORY), decided(e.Retired, 1)), memory(id="c0")], ["c0"]),
        ([memory(LOST), memory(id="winner")], ["winner"]),
        ([memory(judged(1)), memory(said(1), judged(2), id="c1"), memory(id="c2")], ["c2"]),
        ([memory(judged(1), judged(1, id="2")), memory(id="c1"), memory(id="c2")], ["c1", "c2"]),
        ([memory(judged(1), repeated(2), judged(3)), memory(id="c1"), memory(id="c3")], ["c3"]),
        ([memory(judged(1)), memory(judged(2, claim_id="m"), id="c1")], []),
        ([memory(judged(1)), memory(decided(e.Retired, 2), id="c1")], []),
        ([memory(judged(1, "contradicted"))], []),
        ([memory(judged(1)), memory(e.Unsaid(number=1), id="c1")], []),
    ],
)
def test_a_restored_memory_disputes_what_had_the_last_word_and_ends_nothing(memories, expected):
    before = world(*memories)
    restored = restore(before)
    assert statuses(restored) == statuses(before) | {"m": Status.ACTIVE}
    assert disputes(restored) == (
        {"m": expected} | {key: ["m"] for key in expected} if expected else {}
    )
    for side in [restored[id] for id in ("m", *expected)]:
        undone = after(restored, decisions.undo(side, day(10)))
        assert [x.decisions for x in undone.values()] == [x.decisions for x in before.values()]


def test_a_successor_that_the_restore_withdrew_is_no_rival():
    cut = memory(said(1, derived=True), linked(1, "m"), id="c1")
    withdrawn = world(then(cut, e.Unlinked(link=linked(1, "m"))))
    assert decisions.challenge("m", [cut], withdrawn.get, NOW) == []


def test_a_restore_disputes_both_what_it_revived_and_what_had_the_last_word():
    before = [memory(judged(2), id="revived"), memory(id="withdrawn"), memory(judged(2), id="dead")]
    now = world(memory(id="revived"), memory(e.Erased(), id="withdrawn"), before[2])
    (_, ours), *_ = decisions.challenge("m", before, now.get, NOW)
    assert ours.rival_ids == ("revived", "withdrawn")


def test_an_undo_takes_back_the_latest_decision_only():
    state = memory(decided(e.Frozen, 1), decided(e.Kept, 2), decided(e.Retired, 3))
    undone = after(world(state), decisions.undo(state, day(9)))["m"]
    assert undone.decisions == state.decisions[:2]


@pytest.mark.parametrize(
    ("history", "objection"), [([], "no decision"), ([decided(e.Kept, 1), e.Erased()], "erased")]
)
def test_an_undo_needs_a_decision_and_a_text(history, objection):
    with pytest.raises(InvalidInput, match=objection):
        decisions.undo(memory(*history), day(9))


def test_evidence_is_unseen_by_each_backing_made_while_it_waited():
    made = [decided(verb, n) for n, verb in enumerate([e.Kept, e.Kept, e.Retired, e.Restored])]
    assert decisions.unseen_by(memory(*made), day(0)) == (made[1].moment, made[3].moment)


@pytest.mark.parametrize(
    ("event", "undoing", "news"),
    [
        (e.Queued(since=day(0)), None, False),
        (e.CaughtUp(through=1), None, False),
        (judged(1), None, False),
        (repeated(1), None, True),
        (linked(1), None, True),
        (linked(1), decided(e.Kept, 1, observation_id="o1"), False),
        (linked(2), decided(e.Kept, 1, observation_id="o1"), True),
        (repeated(1, observation_id="o1"), decided(e.Kept, 1, observation_id="o1"), True),
    ],
)
def test_a_person_must_look_again_only_after_a_change_that_is_news_to_them(event, undoing, news):
    assert decisions.outdates(event, undoing) is news


def test_a_memory_is_forgotten_with_its_surviving_clauses_and_one_undo_brings_all_back():
    whole = memory(judged(1, survivors=(e.Survivor("roof", (0, 4)),)))
    before = world(whole, memory(id="roof"), memory(id="c1"))
    forgotten = after(before, decisions.forget(whole, NOW))
    assert statuses(forgotten) == {"m": "forgotten", "roof": "forgotten", "c1": "active"}
    for id in ("m", "roof"):
        assert statuses(after(forgotten, decisions.undo(forgotten[id], day(10)))) == statuses(
            before
        )


@pytest.mark.parametrize(
    ("history", "claims", "expected"),
    [
        ([judged(1, trusted=False)], [memory(id="c1")], ["c1"]),
        ([judged(1, trusted=False)], [], []),
        ([judged(1, trusted=False)], [memory(decided(e.Retired, 2), id="c1")], []),
        ([judged(1, trusted=False), decided(e.Kept, 2)], [memory(id="c1")], []),
        ([judged(1, second="confirmed")], [memory(id="c1")], []),
        ([judged(1, trusted=False, due=day(5))], [memory(id="c1")], []),
        ([judged(1, taken_back=True, echo=True)], [memory(id="c1")], []),
    ],
)
def test_only_a_live_claim_that_plainly_conflicts_now_contradicts_a_memory_in_review(
    history, claims, expected
):
    state = memory(*history)
    found = decisions.contradictors(state, standing(state), world(*claims).get)
    assert [claim.id for claim in found] == expected


@pytest.mark.parametrize(
    ("verb", "history", "since"),
    [
        (e.Restored, [judged(2)], day(2)),
        (e.Kept, [judged(1, "uncertain"), RETRACTED], datetime.min.replace(tzinfo=UTC)),
        (e.Kept, [judged(1, "uncertain")], None),
        (e.Frozen, [RETRACTED], None),
    ],
)
def test_a_backed_memory_has_missed_what_was_said_while_it_was_compared_with_nothing(
    verb, history, since
):
    state = memory(*history)
    assert decisions.unheard_since(verb, state, standing(state)) == since


def test_a_backed_memory_is_evidence_that_follows_the_decision_and_can_retire_nothing():
    evidence = decisions.as_evidence(memory(), NOW)
    assert (evidence.memory_id, evidence.stance.decisive) == ("m", False)
    assert evidence.moment > NOW


def test_a_claim_that_only_disputed_a_memory_did_not_end_it():
    state = memory(judged(1, stance=Stance.HEDGED), judged(2))
    found = decisions.enders(state, world(memory(id="c1"), memory(id="c2")).get)
    assert [ender.id for ender in found] == ["c2"]

"""What each stored vote comes to, in its place in a memory's history."""

import pytest
from attrs import evolve

from stilltrue import Epistemic, Policy, Stance, Status, Voice, Votes
from stilltrue.domain import events as e
from stilltrue.domain import successors
from stilltrue.domain.aggregates import Checkpoint
from stilltrue.domain.opinions import Dissent, DissentReason, Opinion
from stilltrue.domain.rules import effects
from stilltrue.domain.rules.validity import folded_before, standing
from stilltrue.domain.sayings import claim_of
from stilltrue.domain.values import Tier
from stilltrue.testing import votes_for
from tests.domain.records import (
    add,
    decided,
    judged,
    linked,
    memory,
    moment,
    observation,
    repeated,
    said,
    settlements,
    status,
    then,
)
from tests.world import day

KEEP, RETIRE = decided(e.Kept, 5), decided(e.Retired, 5)
FREEZE = decided(e.Frozen, 0.5)
WAITED = {"unseen_by": (KEEP.moment,)}
HEDGED = {"stance": Stance.HEDGED}
DISSENT = {"second": "confirmed"}
UNASSERTED = evolve(votes_for("confirmed"), asserts=0.0)
BOTH = decided(e.Kept, 1, both=True, others=("c2",))
TWO_TOPICS = [said(1, derived=True), linked(1, "a"), linked(1, "b")]
REASSERTED = Dissent(DissentReason.REASSERTED, Opinion.of(votes_for("confirmed"), Policy()))
NO_VOTES = {"opinion": Opinion("superseded"), "second_opinion": None}
SLOT = {**NO_VOTES, "certain": True, "by_slot": True}
ROOF, DOOR = e.Survivor("roof", (0, 4)), e.Survivor("door", (5, 9))

STORIES = {
    "a change": ([judged(1)], ["supersede decisive"]),
    "a denial": ([judged(1, "contradicted")], ["refute decisive"]),
    "a guess": ([judged(1, **HEDGED)], ["dispute not_decisive"]),
    "a stranger": ([judged(1, trusted=False)], ["review untrusted"]),
    "a dissent": ([judged(1, **DISSENT)], ["review second_opinion"]),
    "no second opinion": ([judged(1, second_opinion=None)], ["review second_opinion"]),
    "someone else": ([judged(1, voice=Voice.ANOTHER)], ["none another_speaker"]),
    "an echo": ([judged(1, echo=True)], ["none echo"]),
    "filed as false": ([judged(1, "confirmed", echo=True, denies=True)], ["review contested"]),
    "unreadable": (
        [judged(1, Votes(bears=1, still_true=0, readable=False))],
        ["review unreadable"],
    ),
    "a doubting judge": (
        [judged(1, evolve(votes_for("superseded"), doubt=0.5))],
        ["review doubted"],
    ),
    "a judge with little doubt": (
        [judged(1, evolve(votes_for("superseded"), doubt=0.4))],
        ["supersede decisive"],
    ),
    "a stranger agrees": ([judged(1, "confirmed", trusted=False)], ["none untrusted"]),
    "old news": ([said(2), judged(1)], ["none not_live"]),
    "after its end": ([judged(1), judged(2)], ["supersede decisive", "none not_live"]),
    "after its sentence went": ([decided(e.Expired, 1), judged(2)], ["none not_live"]),
    "after its ttl": ([said(0, ttl=2), judged(2)], ["none not_live"]),
    "after it was said again": (
        [judged(1), repeated(2), judged(3)],
        ["supersede decisive", "supersede decisive"],
    ),
    "two changes at once": ([judged(1, id="a"), judged(1, id="b")], ["supersede decisive"] * 2),
    "an observation of its own time": ([judged(0)], ["supersede decisive"]),
    "a memory of its own time": ([judged(0, tier=Tier.MEMORY)], ["review simultaneous"]),
    "only the date of its own day": (
        [said(1.5), judged(1, whole_day=True)],
        ["review simultaneous"],
    ),
    "only the date of the day before": ([said(3), judged(1, whole_day=True)], ["none not_live"]),
    "only a date, between two repeats": (
        [repeated(1.2), repeated(1.6, number=3), judged(1, whole_day=True)],
        ["review simultaneous"],
    ),
    "only a later date": ([said(0.5), judged(3, whole_day=True)], ["supersede decisive"]),
    "a guess of its own time": (
        [judged(0, tier=Tier.MEMORY, **HEDGED)],
        ["dispute not_decisive"],
    ),
    "a guess of a successor's own time": (
        [
            evolve(said(1, derived=True), moment=moment(1)),
            linked(0),
            judged(1, topic="root", **HEDGED),
        ],
        ["review simultaneous"],
    ),
    "a confirmation of a successor's own time": (
        [
            evolve(said(1, derived=True), moment=moment(1)),
            linked(0),
            judged(1, "confirmed", topic="root"),
        ],
        ["confirm confirmed"],
    ),
    "a later guess at a successor": (
        [said(1, derived=True), linked(1), judged(2, topic="root", **HEDGED)],
        ["dispute not_decisive"],
    ),
    "frozen": ([decided(e.Frozen, 1), judged(2)], ["review frozen"]),
    "frozen since": ([decided(e.Frozen, 3), judged(2)], ["review frozen"]),
    "thawed": ([decided(e.Frozen, 1), decided(e.Unfrozen, 2), judged(3)], ["supersede decisive"]),
    "frozen only after it was said again": (
        [judged(1), repeated(2), decided(e.Frozen, 3)],
        ["supersede decisive"],
    ),
    "held by an upgrade": ([judged(1), e.Held(observation_id="o1")], ["review upgrade"]),
    "a guess held by an upgrade": (
        [judged(1, **HEDGED), e.Held(observation_id="o1")],
        ["dispute not_decisive"],
    ),
    "kept since": ([KEEP, judged(1)], ["none backed"]),
    "restored since": ([judged(1), decided(e.Restored, 5)], ["none backed"]),
    "a guess, kept since": ([judged(1, **HEDGED), KEEP], ["none backed"]),
    "a review, kept since": ([judged(1, **DISSENT), KEEP], ["review second_opinion"]),
    "confirmed, kept since": ([judged(1, "confirmed"), KEEP], ["confirm confirmed"]),
    "kept before": ([KEEP, judged(6)], ["supersede decisive"]),
    "kept only after it was said again": ([judged(1), repeated(2), KEEP], ["supersede decisive"]),
    "it waited during a keep": ([KEEP, judged(1, **WAITED)], ["review unseen"]),
    "a guess waited": ([KEEP, judged(1, **WAITED, **HEDGED)], ["review unseen"]),
    "a part waited": ([KEEP, judged(1, "partial", **WAITED)], ["review partial"]),
    "it waited, and was then seen": (
        [KEEP, judged(1, **WAITED), decided(e.Kept, 6)],
        ["review unseen"],
    ),
    "it waited, but the memory was said again": (
        [repeated(2), KEEP, judged(1, **WAITED)],
        ["supersede decisive"],
    ),
    "a person agreed": ([judged(1, **DISSENT), RETIRE], ["supersede upheld"]),
    "they agreed with no new value": (
        [judged(1, "contradicted", **DISSENT), RETIRE],
        ["review second_opinion"],
    ),
    "they agreed with a stranger": ([judged(1, trusted=False), RETIRE], ["review untrusted"]),
    "they retired it beside a guess": ([judged(1, **HEDGED), RETIRE], ["dispute not_decisive"]),
    "they retired it after it was answered": (
        [judged(1, **DISSENT), judged(2, "confirmed"), RETIRE],
        ["review second_opinion", "confirm confirmed"],
    ),
    "what only leaves it standing is no answer": (
        [judged(1, **DISSENT), judged(2, UNASSERTED), RETIRE],
        ["supersede upheld", "none not_live"],
    ),
    "nor is more doubt": (
        [judged(1, **DISSENT), judged(2, "uncertain"), RETIRE],
        ["supersede upheld", "none not_live"],
    ),
    "nor is what came before, or at once": (
        [judged(1, "confirmed"), judged(2, "confirmed", "a"), judged(2, **DISSENT), RETIRE],
        ["confirm confirmed", "confirm confirmed", "supersede upheld"],
    ),
    "they kept it first": (
        [judged(1, **DISSENT), decided(e.Kept, 2), RETIRE],
        ["review second_opinion"],
    ),
    "both are true": ([BOTH, judged(2)], ["none both_true"]),
    "both are true, says the other": (
        [decided(e.Reconciled, 1, rival_id="c2"), judged(2, "uncertain")],
        ["none both_true"],
    ),
    "a partner confirms": ([BOTH, judged(2, "confirmed")], ["confirm confirmed"]),
    "a third is no partner": ([BOTH, judged(3)], ["supersede decisive"]),
    "a beaten rival is no partner": (
        [evolve(BOTH, both=False), judged(2)],
        ["supersede decisive"],
    ),
    "one of two topics": ([*TWO_TOPICS, judged(2, topic="a")], ["review one_of_several"]),
    "the same topic twice": (
        [*TWO_TOPICS, judged(2, topic="a"), judged(3, topic="a")],
        ["review one_of_several", "none not_live"],
    ),
    "both topics in turn": (
        [*TWO_TOPICS, judged(2, topic="a"), judged(3, topic="b")],
        ["review one_of_several", "supersede decisive"],
    ),
    "both topics at once": (
        [*TWO_TOPICS, judged(2, topic="a"), judged(2, topic="b")],
        ["supersede decisive"] * 2,
    ),
    "three topics in turn": (
        [*TWO_TOPICS, linked(1, "c"), *(judged(n, topic=x) for n, x in enumerate("abc", 2))],
        ["review one_of_several", "review one_of_several", "supersede decisive"],
    ),
    "a review ends no topic": (
        [*TWO_TOPICS, judged(2, "uncertain", topic="a"), judged(3, topic="b")],
        ["review uncertain", "review one_of_several"],
    ),
    "a dissent outweighs the second opinion": (
        [judged(1, dissent=REASSERTED)],
        ["review second_opinion"],
    ),
    "no votes, and no second opinion": ([judged(1, **NO_VOTES)], ["review second_opinion"]),
    "a witness that knows": ([judged(1, **NO_VOTES, certain=True)], ["supersede decisive"]),
    "a slot ends every topic": ([*TWO_TOPICS, judged(2, **SLOT)], ["supersede slot"]),
    "a slot, too late": ([judged(1), judged(2, **SLOT)], ["supersede decisive", "none not_live"]),
    "taken back": ([judged(1, taken_back=True)], ["none taken_back"]),
    "its own words, taken back": ([judged(1, taken_back=True, echo=True)], ["review taken_back"]),
    "for a time": ([judged(1, temporary=True)], ["pause temporary"]),
    "a higher memory": ([said(authority=1), judged(1)], ["review authority"]),
    "not vouched for": ([judged(1, vouched=False)], ["review unvouched"]),
    "a guess at a plan": ([judged(1, due=day(9), **HEDGED)], ["none not_a_report"]),
    "a plan, kept before its day": ([judged(1, due=day(9)), KEEP], ["supersede decisive"]),
    "a plan, kept on its day": ([judged(1, due=day(5)), KEEP], ["none backed"]),
    "a plan for a frozen memory": (
        [decided(e.Frozen, 1), judged(2, due=day(9))],
        ["supersede decisive"],
    ),
    "a plan for a part": ([judged(1, due=day(9), survivors=(ROOF,))], ["supersede partial"]),
    "a part of one of two topics": (
        [*TWO_TOPICS, judged(2, topic="a", survivors=(ROOF,))],
        ["supersede decisive"],
    ),
    "a person agreed that a part is false": (
        [judged(1, "contradicted", survivors=(ROOF,), **DISSENT), RETIRE],
        ["refute upheld"],
    ),
    "they dismissed it before they retired the memory": (
        [judged(1, **DISSENT), decided(e.Dismissed, 2, evidence_ids=("o1",)), RETIRE],
        ["review second_opinion"],
    ),
    "withdrawn": ([judged(1), e.Unsaid(number=1)], ["none not_live"]),
    "a successor with no link": ([said(derived=True), judged(1)], ["none not_live"]),
}


@pytest.mark.parametrize(("history", "expected"), STORIES.values(), ids=STORIES)
def test_a_vote_is_settled_against_the_memory_as_it_stood(history, expected):
    assert settlements(memory(*history)) == expected


@pytest.mark.parametrize(
    ("vote", "kind", "claim"),
    [
        (judged(1), e.Superseded, "c1"),
        (judged(1, **HEDGED), e.Disputed, "c1"),
        (judged(1, "contradicted"), e.Refuted, None),
        (judged(1, trusted=False), e.SentToReview, None),
        (judged(1, "confirmed"), e.Confirmed, None),
    ],
)
def test_only_a_new_value_or_a_rival_becomes_a_claim(vote, kind, claim):
    (effect,) = memory(vote).effects
    assert (type(effect), effect.claim_id, effect.key) == (kind, claim, vote.key)


def test_the_new_value_of_one_topic_is_kept_while_the_memory_is_in_review():
    (effect,) = memory(*TWO_TOPICS, judged(2, topic="a")).effects
    assert (type(effect), effect.claim_id) == (e.SentToReview, "c2")


@pytest.mark.parametrize(
    ("vote", "afresh"),
    [
        (judged(1, "confirmed"), True),
        (judged(1, evolve(UNASSERTED, asserts=0.5)), True),
        (judged(1, UNASSERTED), False),
        (judged(1, "confirmed", quotes=True), False),
        (judged(1, "confirmed", stance=Stance.REPORTED), False),
    ],
)
def test_only_settled_words_of_its_own_freshen_a_memory(vote, afresh):
    assert standing(memory(vote)).confirmed_at == (day(1) if afresh else None)


@pytest.mark.parametrize(
    ("vote", "after"),
    [
        (judged(1, "partial", **WAITED), Status.NEEDS_REVIEW),
        (judged(1, trusted=False, **WAITED), Status.ACTIVE),
        (judged(1, "partial"), Status.ACTIVE),
    ],
)
def test_only_trusted_evidence_that_waited_outlasts_a_keep(vote, after):
    assert status(memory(KEEP, vote)) is after
    assert status(memory(KEEP, vote, decided(e.Kept, 6))) is Status.ACTIVE


def test_a_confirmation_that_waited_keeps_its_own_date():
    assert standing(memory(KEEP, judged(1, "confirmed", **WAITED))).confirmed_at == day(1)


def test_a_vote_is_read_by_its_own_policy_unless_another_is_tried():
    unsure, wary = Votes(bears=1, still_true=0.2, replaces=1), Policy(contradict_max=0.1)
    bold, careful = memory(judged(1, unsure)), memory(judged(1, unsure, policy=wary))
    assert settlements(bold, wary) == settlements(careful) == ["review uncertain"]
    assert settlements(careful, Policy()) == settlements(bold) == ["supersede decisive"]
    assert [type(x) for x in effects.changes(bold, wary)] == [e.Undone, e.SentToReview]
    assert effects.settle_all(bold, wary)[0].judged.disposition == "uncertain"


def test_a_late_change_undoes_only_what_came_after_it():
    state = memory(judged(1, "confirmed"), judged(3))
    late = then(state, judged(2))
    assert [(type(x), x.at) for x in late.effects] == [
        (e.Confirmed, day(1)),
        (e.Superseded, day(2)),
    ]
    assert late.version == state.version + 3


@pytest.mark.parametrize(
    ("history", "seen", "topics"),
    [
        ([], observation(1), {None}),
        ([said(2)], observation(1), set()),
        ([said(1.5)], observation(1, whole_day=True), {None}),
        ([judged(1)], observation(1), {None}),
        ([judged(1)], observation(2), set()),
        ([said(ttl=1)], observation(2), set()),
        ([], observation(0, tier=Tier.MEMORY), {None}),
        ([], observation(1, memory_id="m"), set()),
        ([said(observation_id="o")], observation(1), set()),
        ([said(item="k"), e.Absent(item="k", since=day(0))], observation(1), {None}),
        (TWO_TOPICS, observation(2), {"a", "b"}),
        ([*TWO_TOPICS, judged(2, topic="a")], observation(3), {"b"}),
    ],
)
def test_an_observation_is_asked_only_about_what_it_could_change(history, seen, topics):
    assert effects.open_topics(memory(*history), seen) == topics


def test_a_link_names_the_first_memory_of_the_chain():
    root, middle = memory(judged(1)), memory(*TWO_TOPICS[:2], judged(2, topic="a", **HEDGED))
    disputing = linked(2, "a", predecessor_id="m", disputes=True)
    assert successors.links(root, *root.effects) == {"c1": linked(1, "m")}
    assert successors.links(middle, *middle.effects) == {"c2": disputing}


@pytest.mark.parametrize("stance", Stance)
def test_a_successor_keeps_its_doubt_its_date_and_whose_claim_it_is(stance):
    vote = judged(1, stance=stance, whole_day=True)
    new = memory(successors.successor(memory(said(epistemic=Epistemic.OPINION)), vote, ()))
    asserts = stance in (Stance.SETTLED, Stance.REFUTED)
    assert new.own_stance is (Stance.SETTLED if asserts else stance)
    assert (new.origin.moment, new.origin.whole_day) == (vote.moment, True)
    assert (new.origin.epistemic, new.origin.observation_id) == (Epistemic.OPINION, "o1")
    assert (status(new), status(then(new, linked(1)))) == (Status.FORGOTTEN, Status.ACTIVE)


@pytest.mark.parametrize(
    ("history", "since", "expected"),
    [
        ([judged(1)], [], 1),
        ([judged(1, "contradicted")], [], 1),
        ([*TWO_TOPICS, judged(2, topic="a")], [], 2),
        ([judged(1, "uncertain")], [], None),
        ([judged(1)], [decided(e.Restored, 4)], 4),
        ([judged(1)], [KEEP], 5),
        ([judged(1)], [decided(e.Frozen, 4)], 1),
        ([judged(1)], [repeated(2), KEEP], 1),
    ],
)
def test_a_memory_that_comes_back_owes_the_evidence_that_could_still_count(
    history, since, expected
):
    before = memory(*history)
    owed_from = successors.reopened(then(before, *since), *before.effects)
    assert owed_from == (expected and day(expected))


def test_a_retraction_undoes_the_effect_on_each_topic():
    state = memory(*TWO_TOPICS, judged(2, topic="a"), judged(2, topic="b"))
    assert then(state, e.Disregarded(observation_id="o2")).effects == ()


def test_a_bare_date_follows_all_that_was_said_that_day():
    state = memory(repeated(1.2), repeated(1.6, number=3), judged(1, whole_day=True))
    assert [effect.at for effect in state.effects] == [day(1.6)]


def test_another_policy_also_decides_what_outlasts_a_keep():
    state = memory(KEEP, judged(1, Votes(bears=1, still_true=0.7), **WAITED))
    tried = add(state, *effects.changes(state, Policy(confirm_min=0.9)))
    assert (status(state), status(tried)) == (Status.ACTIVE, Status.NEEDS_REVIEW)


def test_another_policy_moves_every_opinion_that_has_votes_and_no_other():
    leaning = Opinion.of(Votes(bears=1, still_true=0.5), Policy())
    bold = Policy(contradict_max=0.6, confirm_min=0.7)
    for doubt in ({"second_opinion": leaning}, {"dissent": evolve(REASSERTED, opinion=leaning)}):
        state = memory(judged(1, **doubt))
        assert settlements(state) == ["review second_opinion"]
        assert settlements(state, bold) == ["supersede decisive"]
    assert settlements(memory(judged(1, **SLOT)), Policy(directive_min=0)) == ["supersede slot"]


@pytest.mark.parametrize(
    ("findings", "left"),
    [
        ([judged(1, survivors=(ROOF, DOOR))], ("roof", "door")),
        ([judged(1, id="a", survivors=(ROOF, DOOR)), judged(1, survivors=(ROOF,))], ("roof",)),
        ([judged(1, id="a", survivors=(ROOF,)), judged(1)], ()),
        ([judged(1, id="a", survivors=(ROOF,)), judged(1, due=day(9))], ("roof",)),
        ([judged(1, id="a", survivors=(ROOF,)), judged(1, **DISSENT)], ("roof",)),
        ([judged(1, survivors=(ROOF,), due=day(9))], ()),
        ([judged(1, survivors=(ROOF,), **DISSENT)], ()),
    ],
)
def test_a_clause_survives_only_if_nothing_of_its_moment_retires_it(findings, left):
    assert effects.settle_all(memory(*findings))[0].effect.survivor_ids == left


@pytest.mark.parametrize(
    ("fields", "rival"),
    [({}, "c1"), (DISSENT, None), ({"due": day(9)}, None), ({"authority": 1, **DISSENT}, None)],
)
def test_a_remembered_claim_that_a_higher_memory_withstood_is_its_rival(fields, rival):
    (effect,) = memory(said(authority=1), judged(1, **fields)).effects
    assert (type(effect), effect.claim_id) == (e.SentToReview, rival)


@pytest.mark.parametrize(
    ("history", "rival"),
    [
        ([said(authority=1), FREEZE, judged(1)], "c1"),
        ([FREEZE, judged(1)], None),
        ([said(authority=1), judged(1, trusted=False)], None),
        ([said(authority=1), judged(1, claim_id=claim_of("o1", (0, 1)))], None),
    ],
    ids=["higher and frozen", "only frozen", "untrusted", "not a memory itself"],
)
def test_a_review_makes_a_rival_only_of_a_trusted_memory_of_lower_authority(history, rival):
    (effect,) = memory(*history).effects
    assert (type(effect), effect.claim_id) == (e.SentToReview, rival)


@pytest.mark.parametrize(
    ("fields", "kind", "claim"),
    [
        ({"due": day(9)}, e.Superseded, "c1"),
        ({"survivors": (ROOF,)}, e.Superseded, None),
        ({"temporary": True}, e.Paused, "c1"),
    ],
)
def test_a_plan_a_true_clause_or_a_pause_takes_the_place_of_a_denied_memory(fields, kind, claim):
    (effect,) = memory(judged(1, "contradicted", **fields)).effects
    assert (type(effect), effect.claim_id) == (kind, claim)


@pytest.mark.parametrize(
    ("history", "due"),
    [
        ([judged(1, due=day(3))], day(3)),
        ([judged(1, due=day(3), **DISSENT)], None),
        ([judged(1, due=day(3), **DISSENT), RETIRE], None),
    ],
    ids=["a plan", "a review", "a person agreed"],
)
def test_only_a_retirement_that_no_person_has_made_waits_for_its_day(history, due):
    assert [effect.due for effect in memory(*history).effects] == [due]


def test_a_plan_that_waited_during_a_keep_still_counts_on_its_day():
    assert settlements(memory(KEEP, judged(1, due=day(9), **WAITED))) == ["supersede decisive"]


def test_dismissing_other_evidence_leaves_a_person_in_agreement_with_this():
    dismissed = decided(e.Dismissed, 2, evidence_ids=("other",))
    assert settlements(memory(judged(1, **DISSENT), dismissed, RETIRE)) == ["supersede upheld"]


def test_no_clause_is_served_as_true_once_some_topic_has_ended():
    state = memory(*TWO_TOPICS, judged(2, topic="a"), judged(3, topic="b", survivors=(ROOF,)))
    assert (status(state), state.effects[-1].survivor_ids) == (Status.SUPERSEDED, ())


def test_a_reader_is_not_asked_about_what_a_slot_has_settled():
    state = memory(judged(1, **SLOT))
    assert effects.open_topics(state, observation(1, "o1", slot="s")) == set()
    assert effects.open_topics(state, observation(1, "other", slot="s")) == {None}


def test_an_effect_from_before_a_checkpoint_is_never_undone():
    state = memory(judged(1, "uncertain"), judged(3, "uncertain"))
    checkpoint = Checkpoint(day(2), folded_before(state, day(2)), frozenset())
    assert effects.changes(evolve(state, checkpoint=checkpoint)) == []

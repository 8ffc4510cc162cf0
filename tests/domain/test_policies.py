import math
from collections import Counter
from itertools import product

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue import (
    Action,
    Case,
    Disposition,
    InvalidInput,
    Policy,
    Rule,
    Stance,
    Voice,
    Votes,
    dispose,
    settle,
)
from stilltrue.testing import ScriptedJudge, cases, policies, votes, votes_for


@pytest.mark.parametrize(
    ("given_votes", "expected"),
    [
        ({"bears": 0.59, "still_true": 0, "directive": 1}, "unrelated"),
        ({"bears": 0.6, "still_true": 0, "directive": 0.7, "hypothetical": 1}, "directive"),
        ({"bears": 1, "still_true": 0, "hypothetical": 0.7}, "hypothetical"),
        ({"bears": 1, "still_true": 0.65}, "confirmed"),
        ({"bears": 1, "still_true": 0.649}, "uncertain"),
        ({"bears": 1, "still_true": 0.351}, "uncertain"),
        ({"bears": 1, "still_true": 0.35, "partial": 0.85, "replaces": 1}, "partial"),
        ({"bears": 1, "still_true": 0.35, "partial": 0.84, "replaces": 0.6}, "superseded"),
        ({"bears": 1, "still_true": 0.35, "partial": 0, "replaces": 0.59}, "contradicted"),
        ({"bears": 1, "still_true": 0, "replaces": 1, "readable": False}, "uncertain"),
    ],
)
def test_each_threshold_is_inclusive_and_the_first_match_wins(given_votes, expected):
    assert dispose(Votes(**given_votes), Policy()) == expected


@pytest.mark.parametrize("disposition", Disposition)
def test_scripted_votes_mean_what_they_are_named(disposition):
    assert dispose(votes_for(disposition), ScriptedJudge.policy) is disposition


@pytest.mark.parametrize("bad", [-0.1, 1.1, math.nan, "0.5", None])
def test_a_vote_or_threshold_that_is_no_probability_is_refused(bad):
    for name in attrs.fields_dict(Policy):
        with pytest.raises(InvalidInput, match=f"{name} must be"):
            Policy(**{name: bad})
    for name in attrs.fields_dict(Votes).keys() - {"readable", "model", "provisional", "pooled"}:
        with pytest.raises(InvalidInput, match=f"{name} must be"):
            Votes(**{"bears": 1, "still_true": 1, name: 2 if bad is None else bad})
    with pytest.raises(InvalidInput, match="bears must be"):
        Votes(bears=bad, still_true=1)


@pytest.mark.parametrize(("change", "confirm"), [(0.7, 0.3), (0.55, 0.45), (0.01, 0.6), (0.4, 1)])
def test_a_policy_whose_bands_meet_or_cannot_be_reached_is_refused(change, confirm):
    with pytest.raises(InvalidInput, match="contradict_max"):
        Policy(confirm_min=confirm, contradict_max=change)


def test_the_more_a_disposition_says_against_a_memory_the_more_it_weighs():
    assert sorted(Disposition, key=lambda each: each.weight) == [
        *("unrelated", "directive", "hypothetical", "confirmed", "possible"),
        *("uncertain", "partial", "contradicted", "superseded"),
    ]


def test_a_memory_is_stale_if_any_of_it_is_false():
    assert {each for each in Disposition if each.stale} == {"partial", "contradicted", "superseded"}


@pytest.mark.parametrize(
    ("vote", "asserted", "doubted"), [(None, True, False), (0.49, False, False), (0.5, True, True)]
)
def test_an_optional_vote_counts_from_its_threshold(vote, asserted, doubted):
    some = Votes(bears=1, still_true=1, asserts=vote, doubt=vote)
    assert (Policy().asserted(some), Policy().doubted(some)) == (asserted, doubted)


def test_a_policy_may_ask_for_certainty():
    strict = Policy(contradict_max=0, confirm_min=1, margin=0)
    found = [dispose(Votes(bears=1, still_true=x), strict) for x in (0, 0.01, 0.99, 1)]
    assert found == ["contradicted", "uncertain", "uncertain", "confirmed"]


@pytest.mark.parametrize("disposition", Disposition)
def test_stage_two_is_asked_for_exactly_where_it_could_matter(disposition):
    some = attrs.evolve(votes_for(disposition), replaces=None, partial=None)
    matters = dispose(attrs.evolve(some, replaces=1), Policy()) != dispose(some, Policy())
    assert Policy().needs_stage_two(some) == matters


@given(votes(), policies())
def test_text_that_the_judge_cannot_read_never_falsifies(some, policy):
    assert some.readable or not dispose(some, policy).falsifies


@given(votes(), policies())
def test_a_possible_change_takes_the_place_only_of_what_left_a_memory_alone(some, policy):
    without = dispose(some, attrs.evolve(policy, possible_below=0))
    harmless = without in ("unrelated", "directive", "hypothetical") or (
        without == "confirmed" and not policy.asserted(some)
    )
    hints = harmless and some.readable and some.still_true < policy.possible_below
    assert dispose(some, policy) == ("possible" if hints else without)


@pytest.mark.parametrize("flags", ["both_true", "taken_back", "taken_back echo", "echo denies"])
def test_a_possible_change_that_has_no_say_does_nothing(flags):
    case = Case(disposition=Disposition.POSSIBLE, **dict.fromkeys(flags.split(), True))
    assert settle(case).action is Action.NONE


_FLAGS = [
    "trusted",
    "frozen",
    "readable",
    "echo",
    "denies",
    "simultaneous",
    "doubted",
    "outranked",
    "vouched",
]
_FURTHER_FLAGS = [x.name for x in attrs.fields(Case) if x.type is bool and x.name not in _FLAGS]
"""What a memory's history, a date or the rest of a turn adds. Their defaults add nothing."""
_RETIRING = {"disposition": Disposition.SUPERSEDED, "second_opinion": Disposition.CONTRADICTED}
_FALSE = (Disposition.SUPERSEDED, Disposition.CONTRADICTED)


@pytest.fixture(scope="module")
def every_case():
    values = {
        "disposition": Disposition,
        "stance": Stance,
        "second_opinion": [None, *Disposition],
        "voice": Voice,
        **dict.fromkeys(_FLAGS, (False, True)),
    }
    assert values.keys() == attrs.fields_dict(Case).keys() - _FURTHER_FLAGS
    found = (Case(**dict(zip(values, each, strict=True))) for each in product(*values.values()))
    return [(case, settle(case)) for case in found]


def test_exactly_the_cases_that_pass_every_safeguard_retire(every_case):
    for case, settlement in every_case:
        earned = (
            case.disposition in _FALSE
            and case.second_opinion in _FALSE
            and case.stance in (Stance.SETTLED, Stance.REFUTED)
            and case.voice is Voice.ENTITLED
            and case.trusted
            and case.vouched
            and not (case.frozen or case.simultaneous or case.doubted or case.outranked)
            and (case.denies or not case.echo)
        )
        assert settlement.action.retires == earned, case


def test_no_report_of_a_change_is_silent_and_nothing_else_is_flagged(every_case):
    harmless = (Disposition.UNRELATED, Disposition.DIRECTIVE, Disposition.HYPOTHETICAL)
    for case, settlement in every_case:
        heard = case.voice is not Voice.ANOTHER and (case.denies or not case.echo)
        if case.disposition in harmless or not heard:
            assert settlement.action is Action.NONE, case
        elif case.disposition is Disposition.POSSIBLE:
            noted = case.trusted and not case.echo
            assert settlement.action is (Action.NOTE if noted else Action.NONE), case
        elif case.disposition is not Disposition.CONFIRMED:
            assert settlement.action.changes, case


def test_untrusted_text_never_confirms_and_never_becomes_a_claim(every_case):
    actions = {settlement.action for case, settlement in every_case if not case.trusted}
    assert actions == {Action.NONE, Action.REVIEW}


def test_the_public_strategy_reaches_every_rule_often(every_case):
    reached = Counter()

    @settings(max_examples=3000)  # With fewer, the counts below hang on the seed.
    @given(cases())
    def draw(case):
        reached[settle(case).rule] += 1

    draw()
    assert reached.keys() == {settlement.rule for _, settlement in every_case}
    assert min(reached.values()) >= 48
    assert reached[Rule.DECISIVE] >= 300


@pytest.mark.parametrize(
    ("change", "action", "rule"),
    [
        ({}, Action.SUPERSEDE, Rule.DECISIVE),
        ({"disposition": Disposition.CONTRADICTED}, Action.REFUTE, Rule.DECISIVE),
        ({"stance": Stance.REFUTED}, Action.SUPERSEDE, Rule.DECISIVE),
        ({"stance": Stance.REPORTED}, Action.DISPUTE, Rule.NOT_DECISIVE),
        ({"stance": Stance.HEDGED}, Action.DISPUTE, Rule.NOT_DECISIVE),
        ({"stance": Stance.DISPUTED}, Action.DISPUTE, Rule.NOT_DECISIVE),
        ({"frozen": True}, Action.REVIEW, Rule.FROZEN),
        ({"second_opinion": None}, Action.REVIEW, Rule.SECOND_OPINION),
        ({"second_opinion": Disposition.PARTIAL}, Action.REVIEW, Rule.SECOND_OPINION),
        ({"trusted": False}, Action.REVIEW, Rule.UNTRUSTED),
        ({"voice": Voice.ANOTHER}, Action.NONE, Rule.ANOTHER_SPEAKER),
        ({"voice": Voice.UNCLEAR}, Action.REVIEW, Rule.UNCLEAR_SPEAKER),
        ({"simultaneous": True}, Action.REVIEW, Rule.SIMULTANEOUS),
        ({"doubted": True}, Action.REVIEW, Rule.DOUBTED),
        ({"echo": True}, Action.NONE, Rule.ECHO),
    ],
)
def test_each_safeguard_alone_stops_a_retirement(change, action, rule):
    settlement = settle(Case(**{**_RETIRING, **change}))
    assert (settlement.action, settlement.rule) == (action, rule)


@pytest.mark.parametrize(
    ("flags", "change", "expected"),
    [
        ("", {"live": False}, "none not_live"),
        ("certain", {"second_opinion": None}, "supersede decisive"),
        ("by_slot", {}, "supersede slot"),
        ("by_slot frozen", {}, "review frozen"),
        ("taken_back", {}, "none taken_back"),
        ("taken_back echo", {}, "review taken_back"),
        ("taken_back echo", {"disposition": Disposition.CONFIRMED}, "none taken_back"),
        ("both_true", {"trusted": False}, "none both_true"),
        ("both_true", {"disposition": Disposition.CONFIRMED}, "confirm confirmed"),
        ("temporary unseen held backed", {}, "pause temporary"),
        ("unseen held backed", {}, "review unseen"),
        ("held backed", {}, "review upgrade"),
        ("backed other_topics", {}, "none backed"),
        ("other_topics", {}, "review one_of_several"),
        ("announced", {}, "supersede decisive"),
        ("in_part", {}, "supersede decisive"),
        ("announced in_part", {}, "supersede partial"),
        ("announced in_part", {"disposition": Disposition.CONTRADICTED}, "refute partial"),
        ("announced unseen", {"stance": Stance.HEDGED}, "none not_a_report"),
        ("unseen backed", {"stance": Stance.HEDGED}, "review unseen"),
        ("simultaneous derived backed", {"stance": Stance.HEDGED}, "review simultaneous"),
        ("simultaneous", {"stance": Stance.HEDGED}, "dispute not_decisive"),
        ("derived", {"stance": Stance.HEDGED}, "dispute not_decisive"),
        ("simultaneous derived frozen", {}, "review frozen"),
        ("backed", {"stance": Stance.HEDGED}, "none backed"),
        ("agreed", {}, "supersede decisive"),
        ("agreed other_topics", {}, "review one_of_several"),
        ("agreed frozen", {}, "supersede upheld"),
        ("agreed frozen", {"disposition": Disposition.CONTRADICTED}, "refute upheld"),
        ("agreed frozen other_topics", {}, "review one_of_several"),
        ("agreed", {"vouched": False}, "supersede upheld"),
        ("agreed", {"trusted": False}, "review untrusted"),
        ("agreed", {"stance": Stance.HEDGED}, "dispute not_decisive"),
        ("agreed", {"disposition": Disposition.UNCERTAIN}, "review uncertain"),
    ],
)
def test_what_a_history_adds_has_its_place_in_the_table(flags, change, expected):
    settlement = settle(Case(**_RETIRING | dict.fromkeys(flags.split(), True) | change))
    assert f"{settlement.action} {settlement.rule}" == expected


@settings(max_examples=1000)
@given(cases(), st.sets(st.sampled_from(_FURTHER_FLAGS), max_size=4))
def test_only_a_person_or_a_witness_that_knows_retires_what_a_bare_case_would_not(case, flipped):
    further = attrs.evolve(case, **{name: not getattr(case, name) for name in flipped})
    if settle(further).action.retires:
        assert further.trusted and further.live and not further.taken_back
        assert settle(case).action.retires or further.agreed or further.certain

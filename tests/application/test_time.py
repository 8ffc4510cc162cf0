from datetime import UTC, datetime, timedelta

import pytest

from stilltrue import InvalidInput, NewMemory, NewObservation, NotFound, Policy, Rule, Votes
from stilltrue.application.backlog import serving
from stilltrue.testing import ScriptedJudge
from tests.world import day, live, open_world, read, story

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))


def test_old_news_never_retires_a_newer_memory(store):
    store.remember(RED, at=day(5))
    assert store.observe(BLUE, at=day(1), exhaustive=True).verdicts == ()
    assert live(store) == [RED]


def test_a_backdated_memory_meets_the_observations_already_stored(store):
    store.observe(BLUE, at=day(5))
    assert store.remember(RED, at=day(1)).status == "superseded"
    assert live(store) == [BLUE]


def test_a_late_arrival_takes_its_place_in_the_chain(store):
    store.remember(RED, at=day(1))
    store.observe(GREEN, at=day(9))
    store.observe(BLUE, at=day(5))
    assert [live(store, as_of=day(n)) for n in (0, 1, 5, 9)] == [[], [RED], [BLUE], [GREEN]]


def test_known_at_gives_what_the_store_believed_then(store):
    memory = store.remember(RED, at=day(1))
    then = datetime.now(UTC)
    store.observe(BLUE, at=day(2))
    assert live(store, known_at=then) == live(store, known_at=then, as_of=day(3)) == [RED]
    assert [m.text for m in store.recall("door", known_at=then).memories] == [RED]
    assert [m.text for m in store.recall("door", as_of=day(1)).memories] == [RED]
    assert [store.get(memory.id, version=n).status for n in (2, 3)] == ["active", "superseded"]
    for when in ({"known_at": day(3)}, {"as_of": day(0)}):
        with pytest.raises(NotFound, match="did not exist"):
            store.get(memory.id, **when)


def test_evidence_older_than_the_latest_repeat_cannot_close_a_memory(store):
    first, again = store.remember(RED, at=day(1)), store.remember(RED, at=day(9))
    store.observe(BLUE, at=day(5))
    assert (again.id, live(store), live(store, as_of=day(6))) == (first.id, [RED], [BLUE])


def test_saying_the_same_thing_at_the_same_time_again_records_nothing(store):
    store.remember(RED, at=day(1))
    log = store.log()
    store.remember(RED, at=day(1))
    assert store.log() == log


def test_a_settled_restatement_of_a_hedged_memory_is_a_new_memory(store):
    hedged = store.remember(RED, stance="hedged")
    assert store.remember(RED).id != hedged.id
    assert store.get(hedged.id).stance == "hedged"


def test_two_values_with_one_date_retire_neither(store):
    store.remember(RED, at=day(1))
    store.remember(BLUE, at=day(1))
    assert live(store) == [BLUE, RED]
    assert [c.rule for m in store.review() for c in m.concerns] == [Rule.SIMULTANEOUS] * 2


def test_a_ttl_expires_a_memory_and_a_repeat_renews_it(store):
    memory = store.remember(RED, at=day(1), ttl=timedelta(days=2))
    assert (memory.status, live(store), store.recall("door").memories) == ("expired", [], ())
    assert live(store, status="expired") == live(store, as_of=day(2)) == [RED]
    assert store.remember(RED, ttl=timedelta(days=2)).status == "active"


@pytest.mark.parametrize("first", [None, timedelta(days=100_000)])
def test_a_repeat_with_a_ttl_never_shortens_a_life(store, first):
    store.remember(RED, at=day(0), ttl=first)
    assert store.remember(RED, at=day(1), ttl=timedelta(hours=1)).status == "active"


def test_a_recall_that_a_worker_overtakes_serves_nothing_stale(store, monkeypatch):
    store.remember(RED)
    store.observe(BLUE, defer=True)
    missed_by = serving.missed_by

    def overtaken(*arguments):
        store.catch_up()
        return missed_by(*arguments)

    monkeypatch.setattr(serving, "missed_by", overtaken)
    assert [memory.text for memory in store.recall("door").memories] == [BLUE]


def test_known_at_marks_only_what_was_already_pending_then(store):
    store.remember(RED)
    before = datetime.now(UTC)
    store.observe(BLUE, defer=True)
    found = [store.recall("door", known_at=then) for then in (before, datetime.now(UTC))]
    assert [each.memories[0].unchecked for each in found] == [False, True]


def test_erasure_names_a_memory_that_shares_the_excerpt(store):
    line = "Maya, whose PIN is 4471, leads the team."
    pin = store.remember("Maya's PIN is 4471.", document=line, quote="PIN is 4471")
    lead = store.remember("Maya leads the team.", document=line, quote="leads the team")
    assert store.erase(pin.id).still_in == (lead.id,)


def test_defer_calls_no_judge_and_recall_settles_the_whole_chain():
    judge = ScriptedJudge(read)
    with open_world(judge=judge) as store:
        store.remember(RED, defer=True)
        assert [store.observe(text, defer=True).pending for text in (BLUE, GREEN)] == [1, 1]
        assert judge.asked == []
        (found,) = store.recall("door").memories
        assert (found.text, found.unchecked) == (GREEN, False)


@pytest.mark.parametrize(("budget", "text"), [(0, RED), (1, BLUE)])
def test_past_its_budget_recall_marks_what_it_serves(store, budget, text):
    store.remember(RED)
    store.observe_all([NewObservation(BLUE), NewObservation(GREEN)], defer=True)
    assert f"- [unchecked] {text}" in store.recall("door", settle=budget).render()


def test_a_read_only_recall_marks_what_is_pending(tmp_path):
    with open_world(tmp_path / "m.db") as store:
        store.remember(RED)
        store.observe(BLUE, defer=True)
    with open_world(tmp_path / "m.db", read_only=True) as store:
        assert f"- [unchecked] {RED}" in store.recall("door").render()


def test_a_retraction_puts_things_back_and_later_evidence_still_counts(store):
    red = store.remember(RED)
    first, second = store.observe(BLUE), store.observe(GREEN)
    store.retract(first.observation_id)
    assert store.get(store.get(red.id).successor_id).text == GREEN
    assert {m.text for m in store.retract(second.observation_id).changed} == {RED, GREEN}
    assert store.memories() == [red]


def test_retracting_a_source_takes_back_its_memories_and_spares_what_others_said(store):
    store.remember(RED, source="wiki")
    store.remember("The roof is flat.", source="bot")
    store.remember("The roof is flat.", source="wiki")
    store.remember("The lawn is wet.", source="bot", check=False)
    store.remember(BLUE, source="bot")
    store.observe("The roof is gone.", source="bot")
    store.retract_source("bot")
    assert live(store) == live(store, source="wiki") == [RED, "The roof is flat."]
    with pytest.raises(InvalidInput, match="came from"):
        store.retract_source("nobody")


def test_what_if_replays_stored_votes_with_no_judge_and_no_write():
    votes = {
        RED: Votes(bears=1, still_true=0.3, replaces=0, partial=0),
        "The roof is flat.": Votes(bears=1, still_true=0.45),
    }
    judge = ScriptedJudge(lambda pair: votes[pair.memory])
    with open_world(judge=judge) as store:
        store.remember_all(map(NewMemory, votes))
        store.observe("Builders came.")
        log, asked = store.log(), len(judge.asked)

        def under(**thresholds):
            return [(d.text, d.status, d.would_be) for d in store.what_if(Policy(**thresholds))]

        assert under() == []
        assert under(contradict_max=0.2) == [(RED, "refuted", "needs_review")]
        assert under(contradict_max=0.55) == [("The roof is flat.", "needs_review", None)]
        assert (store.log(), len(judge.asked)) == (log, asked)


@pytest.mark.parametrize(("provisional", "would_be"), [(False, "needs_review"), (True, None)])
def test_what_if_does_not_guess_at_a_pair_that_a_front_model_cleared(provisional, would_be):
    votes = Votes(bears=1, still_true=0.97, provisional=provisional)
    with open_world(judge=ScriptedJudge(lambda _: votes)) as store:
        store.remember(RED)
        store.observe("Builders came.")
        assert store.what_if(Policy(confirm_min=0.9)) == []
        assert [each.would_be for each in store.what_if(Policy(confirm_min=0.94))] == [would_be]


def test_erasing_an_observation_erases_its_successor_and_keeps_the_verdict(store):
    red = store.remember(RED)
    report = store.observe(BLUE)
    quoting = store.remember(f"Ana wrote down: {BLUE}", check=False)
    erasure = store.erase(report.observation_id)
    assert (len(erasure.erased), erasure.still_in) == (2, (quoting.id,))
    assert (store.get(red.id).status, live(store)) == ("superseded", [quoting.text])
    assert "blue" not in repr(store.why(red.id, reveal=True))
    assert store.verify() == []


def test_erasure_cancels_pending_pairs(store):
    red = store.remember(RED)
    store.erase(store.observe(BLUE, defer=True).observation_id)
    assert (store.pending(), story(store, red.id)) == (0, ["Remembered"])


def test_an_erased_memory_is_not_served_at_any_time(store):
    memory = store.remember(RED, at=day(1))
    then = datetime.now(UTC)
    assert store.erase(memory.id).still_in == ()
    assert live(store, as_of=day(2)) == live(store, known_at=then) == []
    assert store.remember(RED).id != memory.id


def test_pages_cover_every_memory_once_in_either_direction(store):
    ids = {m.id for m in store.remember_all(NewMemory(f"F{n}", at=day(n % 3)) for n in range(25))}
    for newest_first in (False, True):
        seen = []
        while page := store.memories(
            limit=7, after=seen[-1].id if seen else None, newest_first=newest_first
        ):
            seen += page
        assert sorted(m.id for m in seen) == sorted(ids)
        assert [m.at for m in seen] == sorted((m.at for m in seen), reverse=newest_first)

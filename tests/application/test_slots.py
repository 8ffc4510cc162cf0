"""A slot follows a system of record, with no judge."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue import NewMemory, Rule, Stance, Status
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import Clock, day, live, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))


@pytest.fixture
def clock():
    return Clock(day(100))


@pytest.fixture(params=SHARED)
def anywhere(request, tmp_path, clock):
    with fresh_database(request.param, tmp_path) as db, open_world(db, clock=clock) as store:
        yield store
        assert store.verify() == []


@pytest.fixture
def store(clock):
    with open_world(clock=clock) as opened:
        yield opened
        assert opened.verify() == []


def put(store, text, at=None, **options):
    at = day(at) if isinstance(at, int) else at
    return store.remember(text, slot="door", at=at, **options)


def load(store, *rows):
    return store.remember_all([NewMemory(text, slot="door", at=at) for text, at in rows])


def active(store):
    return live(store, status="active")


def test_the_newest_value_replaces_the_last_and_no_judge_is_asked(anywhere):
    texts = ["plan: Team", "plan: Business", "plan: Free"]
    anywhere.remember("plan: Team", slot="other")
    memories = [put(anywhere, text) for text in texts]
    assert [verdict.rule for verdict in memories[1].report.verdicts] == [Rule.SLOT]
    assert anywhere.get(memories[0].id).successor_id == memories[1].id
    assert live(anywhere) == ["plan: Free", "plan: Team"]
    assert (
        anywhere.recall("Free", 1).render(dates=False)
        == '- plan: Free\n  replaced: "plan: Business"'
    )
    assert anywhere.judge.asked == []


def test_an_import_into_slots_alone_leaves_nothing_pending(store):
    memories = store.remember_all(NewMemory(RED, slot=f"door/{n}") for n in range(3))
    assert store.pending() == 0 and not any(memory.unchecked for memory in memories)


def test_a_slots_value_is_evidence_against_a_memory_outside_slots(store):
    store.remember(RED)
    put(store, BLUE)
    assert live(store) == [BLUE]


@pytest.mark.parametrize("dates", [(None, None), (day(1), day(2)), (date(2020, 1, 2), day(2))])
def test_importing_a_history_again_writes_nothing(anywhere, clock, dates):
    rows = list(zip((RED, BLUE), dates, strict=True))
    first, log = load(anywhere, *rows), anywhere.log()
    assert [memory.id for memory in load(anywhere, *rows)] == [memory.id for memory in first]
    clock.now = day(300)
    put(anywhere, BLUE, 200)
    assert anywhere.log() == log and live(anywhere) == [BLUE]


@pytest.mark.parametrize("ending", ["evidence", "forget", "retire"])
@pytest.mark.parametrize("again", [None, day(1), day(200), date(2020, 1, 2)])
def test_importing_again_brings_nothing_back(store, clock, ending, again):
    red = put(store, RED, day(1) + timedelta(hours=9))
    store.observe(BLUE) if ending == "evidence" else getattr(store, ending)(red.id)
    log, clock.now = store.log(), day(300)
    again = day(1) + timedelta(hours=9) if again == day(1) else again
    assert put(store, RED, again, metadata={"export": 2}).id == red.id
    assert store.log() == log and RED not in live(store)


def test_an_erased_value_stays_out_of_a_history_that_has_grown(anywhere):
    red, _ = load(anywhere, (RED, None), (BLUE, None))
    anywhere.erase(red.id)
    load(anywhere, (RED, None), (BLUE, None), (GREEN, None))
    load(anywhere, (RED, day(1)))
    assert live(anywhere) == [GREEN] and anywhere.mentions("red") == []


OLD_NUMBER, NEW_NUMBER = "The phone is 5550100.", "The phone is 5550199."


@pytest.mark.parametrize("text", [OLD_NUMBER, NEW_NUMBER, "The phone is 55501."])
@pytest.mark.parametrize("at", [None, day(1), day(50), date(2020, 1, 2)])
def test_an_erased_slot_leaves_out_a_row_that_is_not_dated_after_the_erasure(store, text, at):
    erased = put(store, OLD_NUMBER, 1)
    store.erase(erased.id)
    log = store.log()
    assert [(row.id, row.erased) for row in load(store, (text, at))] == [(erased.id, True)]
    assert store.log() == log


@pytest.mark.parametrize("text", [OLD_NUMBER, NEW_NUMBER])
@pytest.mark.parametrize("single", [True, False])
def test_an_erased_slot_takes_a_single_memory_or_a_later_row(anywhere, clock, text, single):
    anywhere.erase(put(anywhere, OLD_NUMBER, 1).id)
    clock.now = day(300)
    put(anywhere, text) if single else load(anywhere, (text, day(200)))
    assert live(anywhere) == [text]


def test_an_old_export_brings_no_erased_value_back_once_the_slot_has_moved_on(store):
    store.erase(put(store, OLD_NUMBER).id)
    new = put(store, NEW_NUMBER)
    assert load(store, (OLD_NUMBER, None))[0].erased
    assert load(store, (NEW_NUMBER, None))[0].id == new.id
    assert (live(store), store.mentions("5550100")) == ([NEW_NUMBER], [])


def test_a_slot_takes_another_value_after_an_erasure(store):
    store.erase(put(store, BLUE, 5).id)
    put(store, RED, 1)
    assert live(store) == []
    put(store, GREEN)
    assert live(store) == [GREEN]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([RED, BLUE, GREEN]), min_size=2, max_size=6), st.data())
def test_the_latest_row_wins_in_any_order_of_delivery(texts, data):
    rows = data.draw(st.permutations([(text, day(n)) for n, text in enumerate(texts)]))
    with open_world() as store:
        for cut in (data.draw(st.integers(0, len(rows))), 0):
            for row in rows[:cut]:
                load(store, row)
            load(store, *rows[cut:])
            assert [(x.text, x.status) for x in store.memories()] == [(texts[-1], Status.ACTIVE)]
        assert [live(store, as_of=day(n)) for n in range(len(texts))] == [[x] for x in texts]
        assert store.verify() == [] and store.judge.asked == []


def test_a_late_row_does_not_outlast_a_later_one_that_only_repeated_the_value(anywhere):
    for text, at in ((RED, 1), (RED, 5), (BLUE, 3)):
        put(anywhere, text, at)
    assert (live(anywhere, as_of=day(4)), live(anywhere)) == ([BLUE], [RED])


def test_a_value_can_return(store):
    ids = [put(store, text).id for text in (RED, BLUE, RED, BLUE, RED)]
    assert len(set(ids)) == 2 and live(store) == [RED]


def test_two_values_of_one_day_go_to_a_person(store):
    load(store, (RED, date(2020, 1, 2)), (BLUE, date(2020, 1, 2)))
    assert live(store, status="needs_review") == [BLUE, RED]


def test_a_frozen_value_goes_to_review(store):
    red = store.freeze(put(store, RED).id)
    put(store, BLUE)
    assert [concern.rule for concern in store.get(red.id).concerns] == [Rule.FROZEN]


def test_a_higher_value_stands_until_an_equal_one_comes(anywhere):
    red = put(anywhere, RED, authority=2)
    assert put(anywhere, RED).id == red.id
    blue = put(anywhere, BLUE)
    assert anywhere.get(red.id).status is Status.NEEDS_REVIEW and blue.stance is Stance.DISPUTED
    put(anywhere, GREEN, authority=2)
    assert live(anywhere) == [GREEN] and anywhere.review() == []


def test_a_late_higher_value_meets_every_row_after_it(store):
    put(store, BLUE, 2)
    put(store, GREEN, 3, authority=2)
    put(store, RED, 1, authority=2)
    assert live(store) == [GREEN]


@pytest.mark.parametrize("verb", ["keep", "restore"])
def test_the_next_value_replaces_one_that_a_person_backed(store, verb):
    red = put(store, RED, authority=int(verb == "keep"))
    put(store, BLUE)
    getattr(store, verb)(red.id)
    put(store, GREEN, authority=1)
    assert live(store) == [GREEN]


def test_retracting_a_middle_value_brings_back_no_older_one(anywhere):
    _, blue, _ = (put(anywhere, text) for text in (RED, BLUE, GREEN))
    anywhere.retract(blue.id, defer=True)
    assert live(anywhere) == [GREEN]


def test_retracting_the_last_value_brings_back_the_one_before(store):
    put(store, RED)
    store.retract(put(store, BLUE).id)
    assert live(store) == [RED]


@pytest.mark.parametrize("ending", ["evidence", "forget"])
def test_a_value_that_comes_back_meets_the_rows_that_it_missed(store, ending):
    red = put(store, RED)
    seen = store.observe(BLUE) if ending == "evidence" else store.forget(red.id)
    put(store, GREEN)
    store.retract(seen.observation_id) if ending == "evidence" else store.undo(red.id)
    assert live(store) == [GREEN]


def test_a_check_that_was_queued_revives_no_replaced_value(store):
    store.remember(RED)
    load(store, (BLUE, None))
    load(store, ("door: green", None))
    store.catch_up()
    assert active(store) == live(store) == ["door: green"]


def test_the_next_value_replaces_what_evidence_made_of_the_last(store):
    put(store, "The door is red and the roof is flat.")
    store.observe(BLUE)
    assert len(live(store)) == 2
    store.judge.asked.clear()
    put(store, "door: green, roof: steep")
    assert live(store) == ["door: green, roof: steep"] and store.judge.asked == []


def test_a_row_that_another_program_saved_is_the_same_row(store):
    red = put(store, RED, metadata={"seats": 250, "paid": True})
    again = put(store, RED.replace(" ", "\xa0"), metadata={"Seats": "250.0", "paid": "TRUE"})
    assert again.id == red.id


def test_new_metadata_relabels_a_value(store):
    put(store, RED, metadata={"audience": "customer"})
    put(store, RED, metadata={"audience": "internal"})
    assert live(store, where={"audience": "customer"}) == []
    assert store.recall("door").render(dates=False) == f"- {RED}"


def test_importing_again_renews_a_time_to_live(store, clock):
    put(store, RED, ttl=timedelta(days=3))
    log = store.log()
    for number in range(101, 110):
        clock.now = day(number)
        assert live(store) == [RED]
        put(store, RED, ttl=timedelta(days=3))
        assert (store.log() == log) is (number == 101)
    clock.now = day(120)
    assert live(store) == []

"""What is written back to a host, and that no failure loses, doubles or revives it."""

from datetime import UTC, datetime

import pytest

import stilltrue
from stilltrue.hosts import HostError, Mirror
from stilltrue.testing import ScriptedSorter
from tests.adapters.hosts.notes import WHOLE, Crash, Notes, Writable
from tests.world import FlakyJudge, day, live, open_world, read

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
PART = "the car is fast."


def user(text):
    return [{"role": "user", "content": text}]


@pytest.mark.parametrize("failure", [Crash, ConnectionError])
@pytest.mark.parametrize("step", range(6))
@pytest.mark.parametrize("undoing", [False, True])
def test_after_a_failure_at_any_write_nothing_true_is_hidden_and_one_sync_finishes(
    store, failure, step, undoing
):
    mirror = Mirror(store, notes := Writable(a=WHOLE))
    mirror.sync()
    report = mirror.store.observe(BLUE)
    if undoing:
        mirror.sync()
        mirror.store.retract(report.observation_id)
    with notes.failing(step, failure), pytest.raises((Crash, HostError)):
        mirror.sync()
    assert any(PART in text for text in notes.shown())
    assert mirror.sync().added == 0
    assert notes.shown() == live(mirror.store) == ([WHOLE] if undoing else [BLUE, PART])


@pytest.mark.parametrize("step", [0, 1])
def test_a_memory_that_comes_back_after_a_failed_taking_out_is_in_the_host(store, step):
    mirror = Mirror(store, notes := Writable())
    (memory,) = mirror.listen(user(RED)).memories
    mirror.store.retire(memory.id)
    with notes.failing(step, Crash), pytest.raises(Crash):
        mirror.sync()
    mirror.store.restore(memory.id)
    mirror.sync()
    assert notes.shown() == [RED]


def test_a_copy_that_was_written_just_before_a_crash_is_taken_out_once_erased(store):
    mirror = Mirror(store, notes := Writable())
    with notes.failing(1, Crash), pytest.raises(Crash):
        mirror.listen(user(RED))
    store.erase_namespace()
    mirror.sync()
    assert notes.items == {}


def test_two_syncs_at_once_leave_one_copy_and_hide_nothing(store):
    mirror = Mirror(store, notes := Writable())
    mirror.store.remember(RED)
    write = notes.write_back

    def racing(copy):
        notes.write_back = write
        mirror.sync()
        return write(copy)

    notes.write_back = racing
    mirror.sync()
    assert (mirror.sync().taken_out, notes.shown()) == (1, [RED])


def test_a_listing_from_before_another_syncs_copy_does_not_make_it_absent(store):
    mirror = Mirror(store, notes := Writable())

    def stale():
        del notes.read
        mirror.listen(user(RED))
        return []

    notes.read = stale
    mirror.sync()
    assert notes.shown() == live(mirror.store) == [RED]


def test_an_outage_doubles_no_copy(store):
    mirror = Mirror(store, notes := Writable(a=WHOLE))
    mirror.observe(BLUE)
    items, notes.items = notes.items, {}
    assert (mirror.sync().written, live(mirror.store)) == (0, [])
    notes.items = items
    assert (mirror.sync().written, notes.shown()) == (0, [BLUE, PART])
    assert live(mirror.store) == [BLUE, PART]


def test_a_month_after_a_deletion_its_words_are_erased_and_a_true_part_is_not():
    now = [day(1)]
    with open_world(clock=lambda: now[0]) as store:
        mirror = Mirror(store, notes := Writable(a=WHOLE))
        mirror.observe(BLUE)
        notes.items = {key: item for key, item in notes.items.items() if item.text == PART}
        mirror.sync()
        now[0] = day(40)
        mirror.sync()
        assert (store.mentions("door"), notes.shown(), live(mirror.store)) == ([], [PART], [PART])


def test_nothing_is_written_in_place_of_an_item_that_was_deleted_first(store):
    mirror = Mirror(store, notes := Writable(a=WHOLE))
    mirror.sync()
    mirror.store.observe(BLUE)
    notes.items = {}
    assert (mirror.sync().written, notes.items) == (0, {})


@pytest.mark.parametrize("host", [Notes, Writable])
def test_with_no_writing_back_an_item_is_shown_while_a_part_of_it_is_true(store, host):
    mirror = Mirror(store, notes := host(a=WHOLE), write_back=host is Notes)
    mirror.observe(BLUE)
    assert (notes.shown(), mirror.sync().memories["a"].status) == ([WHOLE], "superseded")
    mirror.observe("The car is slow.")
    assert notes.shown() == []


def test_a_part_that_a_person_forgets_is_not_shown_within_its_whole(store):
    mirror = Mirror(store, notes := Notes(a=WHOLE))
    mirror.store.forget(*mirror.observe(BLUE).verdicts[0].survivor_ids)
    mirror.sync()
    assert notes.shown() == []


@pytest.mark.parametrize(("text", "trusted"), [("The door may be blue.", True), (BLUE, False)])
def test_a_doubt_or_an_untrusted_claim_is_written_only_once_a_person_sides_with_it(
    store, text, trusted
):
    mirror = Mirror(store, notes := Writable(a=RED))
    report = mirror.observe(text, trusted=trusted)
    assert notes.shown() == [RED]
    mirror.store.retire(report.verdicts[0].memory_id)
    mirror.sync()
    assert notes.shown() == live(mirror.store) == [text] * trusted


def test_a_copy_is_marked_as_an_item_is(store):
    mirror = Mirror(store, notes := Writable())
    mirror.listen(user(RED))
    mirror.observe("The door is odd.")
    assert [item.doubts for item in notes.items.values()] == [("needs review",)]


def test_another_stores_copy_is_neither_taken_in_nor_out(store):
    Mirror(store.within("other"), notes := Writable()).listen(user(RED))
    synced = Mirror(store, notes).sync()
    assert (synced.added, list(synced.skipped), notes.shown()) == (0, list(notes.items), [RED])


def test_a_copy_has_the_question_speaker_and_date_that_it_needs():
    with open_world(sorter=ScriptedSorter(dependent=["Since May."])) as store:
        mirror, at = Mirror(store, notes := Writable()), datetime(2025, 3, 1, 12, tzinfo=UTC)
        asked = [{"role": "assistant", "content": "Are you vegan?"}]
        mirror.listen(asked + user("Since May."))
        mirror.listen(user("My desk is oak."), speaker="Dana")
        mirror.listen(user("We have 400 seats."), organisation="Acme")
        mirror.store.remember("The roof was fixed yesterday.", at=at)
        mirror.sync()
        mirror.store.remember("The roof was fixed yesterday.", at=at.replace(day=9))
        mirror.sync()
        assert notes.shown() == [
            "Acme: We have 400 seats.",
            'Asked "Are you vegan?", the user said: Since May.',
            "Dana: My desk is oak.",
            "The roof was fixed yesterday. (date: 2025-03-08)",
        ]


def test_a_secret_that_is_heard_never_reaches_the_host(store):
    Mirror(store, notes := Writable()).listen(user("My password is hunter2!x9."))
    assert "hunter2" not in str(notes.items)


@pytest.mark.parametrize("call", ["observe", "listen"])
def test_authority_organisation_and_metadata_reach_the_memory(store, call):
    mirror = Mirror(store, Writable(a=RED))
    said = BLUE if call == "observe" else user(BLUE)
    getattr(mirror, call)(said, authority=2, organisation="Acme", metadata={"desk": 4})
    (memory,) = mirror.store.memories()
    assert (memory.authority, memory.organisation, memory.metadata) == (2, "Acme", {"desk": 4})


def test_turns_are_kept_when_the_host_or_the_judge_fails():
    with open_world(judge=(judge := FlakyJudge(read))) as store:
        mirror = Mirror(store, notes := Writable(a=RED))
        mirror.sync()
        notes.reads_left = 0
        with pytest.raises(HostError):
            mirror.listen(user(BLUE))
        notes.reads_left, judge.down = 100, True
        heard = mirror.listen(user(GREEN))
        assert heard.pending and "no route" in heard.error
        judge.down = False
        mirror.sync()
        assert notes.shown() == [GREEN]


def test_bad_messages_are_refused_before_the_host_is_read(store):
    mirror = Mirror(store, Writable(a=RED))
    with pytest.raises(stilltrue.InvalidInput):
        mirror.listen([{"content": BLUE}])
    assert mirror.store.log() == []

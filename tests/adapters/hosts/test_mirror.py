"""The promises of every host, on one that is a dictionary."""

import io
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from attrs import evolve

import stilltrue
from stilltrue import Status
from stilltrue.hosts import HostError, Item, Mirror
from tests.adapters.hosts.notes import Crash, Notes, Stamping
from tests.world import FlakyJudge, day, live, open_world, read


@pytest.fixture
def notes():
    return Notes(a="The door is red.", b="The car is fast.")


def test_a_second_sync_writes_nothing(store, notes):
    mirror = Mirror(store, notes)
    assert mirror.sync().added == 2
    before = mirror.store.log()
    again = Mirror(store, notes).sync()
    assert (again.added, again.removed, mirror.store.log()) == (0, 0, before)


def test_a_new_timestamp_alone_revives_nothing(store, notes):
    mirror = Mirror(store, notes)
    mirror.observe("The door is blue.", at=day(1))
    notes.items["a"] = evolve(notes.items["a"], at=day(2))
    assert mirror.sync().memories["a"].status == "superseded"


def test_items_without_a_time_are_older_than_the_first_observation(store, notes):
    notes.items["a"] = Item("a", "The door is red.")
    Mirror(store, notes).observe("The door is blue.")
    assert notes.hidden() == ["a"]


def test_a_late_item_is_judged_against_stored_evidence(store, notes):
    mirror = Mirror(store, notes)
    mirror.observe("The roof is flat.", at=day(5))
    notes.items["c"] = Item("c", "The roof is steep.", day(1))
    mirror.sync()
    assert notes.hidden() == ["c"]


def test_a_first_sync_checks_its_items_against_each_other(store, notes):
    notes.items["c"] = Item("c", "The door is blue.", day(1))
    assert (Mirror(store, notes).sync().pending, notes.hidden()) == (0, ["a"])


def test_check_false_opts_out(store, notes):
    notes.items["c"] = Item("c", "The door is blue.", day(1))
    assert (Mirror(store, notes).sync(check=False).pending, notes.hidden()) == (0, [])


def test_a_sync_judges_within_its_budget_and_marks_the_rest(store, notes):
    notes.items |= {str(n): Item(str(n), f"The box{n} is full.", day(0)) for n in range(110)}
    notes.items["c"] = Item("c", "The door is blue.", day(1))
    mirror = Mirror(store, notes)
    synced = mirror.sync()
    assert (synced.pending, synced.memories["a"].unchecked) == (13, True)
    assert mirror.sync(budget=3).pending == 10
    assert [m.text for m in mirror.store.recall("door", 1).memories] == ["The door is blue."]
    assert (mirror.sync().pending, notes.hidden()) == (0, ["a"])


@pytest.mark.parametrize("edit", [None, "The roof is flat."])
def test_deleting_or_editing_a_successor_revives_nothing(store, notes, edit):
    mirror = Mirror(store, notes)
    notes.items["c"] = Item("c", "The door is blue.", day(1))
    mirror.sync()
    del notes.items["c"]
    notes.items |= {"c": Item("c", edit, day(1))} if edit else {}
    mirror.sync()
    assert notes.hidden() == ["a"]
    assert live(mirror.store) == ["The car is fast.", *filter(None, [edit])]
    assert "blue" not in mirror.store.recall("door").render()


def test_an_edit_is_a_newer_statement_whatever_its_date(store, notes):
    mirror = Mirror(store, notes)
    mirror.observe("The door is blue.", at=day(5))
    for colour in ("green", "red"):
        notes.items["a"] = evolve(notes.items["a"], text=f"The door is {colour}.")
        mirror.sync()
        assert live(mirror.store) == ["The car is fast.", f"The door is {colour}."]


def test_after_an_outage_all_is_as_it_was(store, notes):
    mirror = Mirror(store, notes)
    notes.items["c"] = Item("c", "The door is blue.", day(1))
    mirror.store.freeze(mirror.sync().memories["b"].id)
    before, items = mirror.store.memories(list(Status)), notes.items
    notes.items = {}
    assert (mirror.sync().removed, live(mirror.store)) == (3, [])
    notes.items = items
    assert (mirror.sync().added, mirror.store.memories(list(Status))) == (0, before)
    assert mirror.store.verify() == []


def test_evidence_that_came_during_an_outage_counts(store, notes):
    mirror, items = Mirror(store, notes), notes.items
    mirror.sync()
    notes.items = {}
    mirror.observe("The door is gone.")
    notes.items = items
    mirror.sync()
    assert notes.hidden() == ["a"]


def test_an_item_is_erased_after_thirty_days_away_and_may_then_come_anew(notes):
    now = [day(10)]
    with open_world(clock=lambda: now[0]) as store:
        mirror = Mirror(store, notes)
        id = mirror.sync().memories["a"].id
        away = notes.items.pop("a")
        for number, erased in [(10, False), (39, False), (41, True)]:
            now[0] = day(number)
            mirror.sync()
            assert mirror.store.get(id).erased == erased
        assert mirror.store.mentions("door") == []
        notes.items["a"] = away
        assert mirror.sync().memories["a"].status == "active"


def test_a_future_date_in_a_host_means_now(store, notes):
    notes.items["a"] = Item("a", "The door is red.", day(20_000))
    Mirror(store, notes).observe("The door is blue.")
    assert notes.hidden() == ["a"]


def test_an_erased_text_stays_out_after_an_outage(store, notes):
    mirror, items = Mirror(store, notes), notes.items
    mirror.store.erase(mirror.sync().memories["a"].id)
    for notes.items in ({}, items):
        mirror.sync()
    assert (mirror.store.mentions("door"), notes.hidden()) == ([], ["a"])


def test_erasing_a_namespace_reaches_its_mirrors_and_no_other_tenant(store, notes):
    tenant = store.within("default/eu")
    tenant.remember("The car is slow.")
    ours, theirs = Mirror(store, notes), Mirror(tenant, Notes(a="The car is old."))
    ours.sync(), theirs.sync()
    assert store.erase_namespace().erased
    ours.sync()
    assert ours.store.mentions("car") == ours.store.mentions("notes") == []
    assert (live(tenant), live(theirs.store)) == (["The car is slow."], ["The car is old."])


def test_a_tenant_who_has_only_a_mirror_is_neither_erased_nor_exported_with_another(tmp_path):
    with open_world(db := tmp_path / "a.db", namespace="acme") as store:
        ours = Mirror(store, Notes(a="The door is red."))
        theirs = Mirror(store.within("acme/eu"), Notes(a="The door is blue."))
        ours.sync(), theirs.sync()
        stilltrue.export_store(db, out := io.BytesIO(), namespace="acme")
        assert (b"is red" in out.getvalue(), b"is blue" in out.getvalue()) == (True, False)
        store.erase_namespace()
        assert (live(ours.store), live(theirs.store)) == ([], ["The door is blue."])


@pytest.mark.parametrize("decision", ["forget", "retire", "freeze"])
def test_one_empty_listing_and_a_month_without_a_sync_undo_no_decision(notes, decision):
    now = [day(1)]
    with open_world(clock=lambda: now[0]) as store:
        mirror = Mirror(store, notes)
        decided = getattr(mirror.store, decision)(mirror.sync().memories["a"].id)
        mirror.sync()
        items, notes.items = notes.items, {}
        mirror.sync()
        notes.items, now[0] = items, day(40)
        mirror.store.catch_up()
        assert mirror.sync().memories["a"] == decided
        assert notes.hidden() == ["a"] * (decision != "freeze")


def test_an_item_that_comes_back_hidden_after_a_month_stays_hidden(notes):
    now = [day(1)]
    with open_world(clock=lambda: now[0]) as store:
        mirror = Mirror(store, notes)
        mirror.observe("The door is gone.")
        items, notes.items = notes.items, {}
        mirror.sync()
        now[0] = day(40)
        mirror.sync()
        notes.items = items
        assert (mirror.sync().memories["a"].erased, notes.hidden()) == (True, ["a"])


def test_a_name_is_found_and_erased_in_a_mirror_from_its_parent(store):
    mirror = Mirror(store, Notes(a="Dana lives in Oslo.", b="Ask if Dana lives in Oslo."))
    memories = mirror.sync().memories
    found = {x.id: x.namespace for x in store.mentions("dana") if x.record == "memory"}
    assert found == {memory.id: "default/notes" for memory in memories.values()}
    assert memories["b"].id in store.erase(memories["a"].id).still_in
    assert live(mirror.store) == ["Ask if Dana lives in Oslo."]


@pytest.mark.parametrize("host", [Notes, Stamping])
@pytest.mark.parametrize("syncs", [0, 1, 3])
def test_after_an_erasure_a_later_date_shows_an_edit_of_the_same_length(store, host, syncs):
    notes = host(a="The pin is 4821.")
    mirror = Mirror(store, notes)
    store.erase(mirror.sync().memories["a"].id)
    for _ in range(syncs):
        assert (list(mirror.sync().skipped), notes.hidden()) == (["a"], ["a"])
    notes.items["a"] = evolve(notes.items["a"], text="The pin is 9000.", at=datetime.now(UTC))
    assert (mirror.sync().skipped, notes.hidden()) == ({}, [])
    assert live(mirror.store) == ["The pin is 9000."]


@pytest.mark.parametrize("failure", [Crash, ConnectionError])
@pytest.mark.parametrize("step", [0, 1])
@pytest.mark.parametrize("again", [False, True])
def test_a_marks_own_write_is_no_edit_wherever_it_fails(store, failure, step, again):
    notes = Stamping(a="The pin is 4821.")
    mirror = Mirror(store, notes)
    store.erase(mirror.sync().memories["a"].id)
    if again:
        mirror.sync()
        notes.items["a"] = evolve(notes.items["a"], retired=False)
    with notes.failing(step, failure), pytest.raises((Crash, HostError)):
        mirror.sync()
    mirror.sync()
    log = mirror.store.log()
    mirror.sync()
    assert (store.mentions("4821"), notes.hidden(), mirror.store.log()) == ([], ["a"], log)


def test_a_date_that_is_only_the_time_of_reading_is_no_edit(store, notes):
    mirror = Mirror(store, notes)
    store.erase(mirror.sync().memories["a"].id)
    notes.read = lambda: [evolve(x, at=datetime.now(UTC)) for x in notes.items.values()]
    assert [mirror.sync().added for _ in range(3)] == [0, 0, 0]


def test_deleting_one_copy_of_a_text_keeps_the_others(store, notes):
    mirror = Mirror(store, notes)
    notes.items["twin"] = Item("twin", "The door is red.", day(0))
    mirror.sync()
    mirror.store.remember("The car is fast.")
    del notes.items["a"], notes.items["b"]
    assert mirror.sync().removed == 2
    assert live(mirror.store) == ["The car is fast.", "The door is red."]
    del notes.items["twin"]
    mirror.sync()
    assert live(mirror.store) == ["The car is fast."]
    assert mirror.store.verify() == []


def test_an_erased_text_is_hidden_and_not_taken_in_again(store, notes):
    mirror = Mirror(store, notes)
    mirror.store.erase(mirror.sync().memories["a"].id)
    mirror.sync()
    assert (live(mirror.store), notes.hidden()) == (["The car is fast."], ["a"])
    notes.items["a"] = Item("a", "The door is green.", day(3), retired=True)
    mirror.sync()
    assert notes.hidden() == []


def test_a_read_that_fails_halfway_deletes_nothing_and_keeps_the_evidence(store, notes):
    mirror = Mirror(store, notes)
    mirror.sync()
    notes.reads_left = 1
    with pytest.raises(HostError, match="ConnectionError: reset"):
        mirror.observe("The door is blue.")
    assert live(mirror.store) == ["The car is fast.", "The door is red."]
    notes.reads_left = 100
    mirror.sync()
    assert notes.hidden() == ["a"]


def test_a_failed_judge_is_reported_and_the_next_sync_finishes(notes):
    judge = FlakyJudge(read)
    with open_world(judge=judge) as store:
        mirror, judge.down = Mirror(store, notes), True
        report = mirror.observe("The door is blue.")
        assert report.pending and "no route" in report.error
        synced = mirror.sync()
        assert synced.pending and synced.error and synced.memories["a"].unchecked
        judge.down = False
        assert (mirror.sync().pending, notes.hidden()) == (0, ["a"])


def test_an_item_that_cannot_be_a_memory_is_named_and_stops_no_other(store):
    odd = {
        "long": "x" * 5000,
        "blank": " ",
        "k" * 900: "The door is red.",
        "a\0": "The car is old.",
    }
    synced = Mirror(store, Notes(**odd)).sync()
    assert synced.added == len(synced.memories) == 2
    assert "limit is 4,000" in synced.skipped["long"]
    assert "empty" in synced.skipped["blank"]


@pytest.mark.subprocess
@pytest.mark.parametrize("extra", ["langgraph", "mem0"])
def test_a_missing_extra_gives_the_install_command(extra):
    code = f"import sys; sys.modules[{extra!r}] = None; import stilltrue.hosts, stilltrue.{extra}"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f'pip install ".[{extra}]"' in run.stderr.splitlines()[-1]

"""What the second release stored opens whole."""

import json
import os
import signal

import pytest

from stilltrue import StorageError
from stilltrue.adapters.storage import migration
from stilltrue.adapters.wiring import migrate_store
from stilltrue.domain.events import Checked, Judged
from tests.adapters.storage.support import day, processes, run_sql
from tests.adapters.storage.test_format_1 import FIXTURES, import_into, load
from tests.fixtures.make_format_2 import CHAT, KEYLESS, TODAY, opened, standing, users
from tests.world import Clock, live

EVENTS = "SELECT originator_id, originator_version, topic, state FROM stored_events ORDER BY 1, 2"


@pytest.fixture
def clock():
    return Clock(TODAY)


@pytest.fixture(params=["store", "export"])
def root(request, shared_db, clock):
    if request.param == "store":
        migrate_store(load(shared_db, "format-2"))
    else:
        import_into(shared_db, "format-2")
    with opened(shared_db, clock) as store:
        yield store
        assert [x for name in store.namespaces() for x in store.within(name).verify()] == []


def test_every_memory_stands_as_it_did(root):
    assert standing(root) == json.loads((FIXTURES / "format-2.json").read_text("utf-8"))


def test_what_was_pending_or_planned_still_happens(root, clock):
    root.within("waiting").catch_up()
    assert live(root.within("waiting")) == ["The wall is green."]
    assert "The rent is 840." in live(root.within("plans"))
    clock.now = day(250)
    assert "The rent is 840." not in live(root.within("plans"))


@pytest.mark.parametrize(
    ("namespace", "key", "history", "erased"),
    [
        ("chat", "a", CHAT, "lupus"),
        ("chat", "erased", ["The secret is gone."], "secret"),
        ("keyless", None, KEYLESS, "gout"),
    ],
)
def test_a_conversation_goes_on_and_its_erasures_hold(root, namespace, key, history, erased):
    store = root.within(namespace)
    before = live(store)
    store.listen(users([*history, "The yard is big."]), key=key)
    assert (live(store), store.mentions(erased)) == ([*before, "The yard is big."], [])


def test_a_turn_keeps_the_expiry_that_it_was_promised(root, clock):
    chat = root.within("chat")
    for clock.now, kept in ((day(219), True), (day(222), False)):
        chat.catch_up()
        assert bool(chat.mentions("why")) == kept


def test_a_server_waits_for_the_command(postgres_url, clock):
    with pytest.raises(StorageError, match="stilltrue migrate"):
        opened(load(postgres_url, "format-2"), clock)


def killed_in_the_third_namespace(db):
    done, calls = migration.project_again, []

    def dying(tables):
        calls.append(done(tables))
        if len(calls) == 3:
            os.kill(os.getpid(), signal.SIGKILL)

    migration.project_again = dying
    migrate_store(db)


@pytest.mark.subprocess
def test_a_killed_migration_changes_nothing_and_a_whole_one_no_event(shared_db):
    keys = "SELECT * FROM record_keys ORDER BY 1, 2, 3"
    events, before = run_sql(load(shared_db, "format-2"), EVENTS), run_sql(shared_db, keys)
    child = processes().Process(target=killed_in_the_third_namespace, args=(shared_db,))
    child.start()
    child.join(120)
    assert (child.exitcode, run_sql(shared_db, keys)) == (-signal.SIGKILL, before)
    assert migrate_store(shared_db).events == len(events)
    assert (run_sql(shared_db, EVENTS), migrate_store(shared_db)) == (events, None)
    assert run_sql(shared_db, keys) != before


def test_the_votes_that_it_made_up_are_gone_and_their_findings_stand(shared_db, clock):
    import_into(shared_db, "format-2-findings")
    with opened(shared_db, clock) as root:
        stores = [root.within(name) for name in root.namespaces()]
        events = [entry.event for store in stores for entry in store.log()]
        findings = [event for event in events if isinstance(event, Judged)]
        assert {(x.found_by, x.disposition, x.certain) for x in findings} == {
            ("slot", "superseded", True),
            ("repository", "contradicted", True),
            ("rival tools", "uncertain", False),
        }
        assert {(x.votes, x.second_opinion, x.policy) for x in findings} == {(None, None, None)}
        pairs = [x for event in events if isinstance(event, Checked) for x in event.pairs]
        assert {(x.found_by, x.votes) for x in pairs if x.found_by} == {
            ("words", None),
            ("veto", None),
        }
        assert [store.verify() for store in stores] == [[]] * 3
        assert [live(store, status="active") for store in stores] == [
            ["The tier is gold.", "We use pnpm now."],
            ["Be brief."],
            ["Lint with `tools/lint.sh`.", "The lint tools are slow."],
        ]


def test_its_memories_are_found_by_their_terms(root):
    found = root.within("plans").recall("rents", by_words=True).memories
    assert "The rent is 840." in [memory.text for memory in found]

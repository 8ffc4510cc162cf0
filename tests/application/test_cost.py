"""Work is counted here, never timed: the pairs that a judge sees, and the events that are read."""

from collections import Counter
from datetime import timedelta
from unittest.mock import patch

import pytest

from stilltrue import NewMemory, NewObservation
from stilltrue.adapters.storage import tables
from stilltrue.application.backlog import budget
from stilltrue.testing import ScriptedJudge
from tests.adapters.storage.support import run_sql
from tests.world import FlakyJudge, day, live, open_world, read

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
BOXES = [f"The box{n} is full." for n in range(30)]


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "BUDGET", 100)
    monkeypatch.setattr(budget, "BUDGET_FOR_ANOTHER", 10)


class CountingJudge(ScriptedJudge):
    """Counts first readings. `meanwhile` is run once, in the middle of the next call."""

    def __init__(self, script=read):
        super().__init__(script)
        self.first, self.meanwhile = Counter(), None

    def vote(self, pairs, ask):
        job, self.meanwhile = self.meanwhile, None
        self.first.update((x.memory, x.evidence) for x in pairs if not ask.second_opinion)
        if job:
            job()
        return super().vote(pairs, ask)


def stocked(texts=BOXES, db=":memory:", judge=None, **options):
    store = open_world(db, judge=judge or CountingJudge(), **options)
    store.remember_all((NewMemory(text, at=day(0)) for text in texts), check=False)
    return store


def bullets(*changes):
    return "\n".join(f"- {x}" for x in [*(f"Item {n} was seen." for n in range(40)), *changes])


@pytest.mark.parametrize(
    "call",
    [
        lambda store, n: store.observe("I saw that the door is red."),
        lambda store, n: store.remember(RED, ttl=timedelta(days=1), source=f"probe {n}"),
        lambda store, n: store.remember([BLUE, RED][n % 2]),
        lambda store, n: store.remember([BLUE, RED][n % 2], at=day(1 + n).date(), slot="door"),
        lambda store, n: store.observe([BLUE, RED][n % 2]),
        lambda store, n: store.remember(RED) if n % 2 else store.observe(BLUE),
        lambda store, n: store.listen(
            [{"role": "user", "content": [BLUE, RED][n % 2]}], key=str(n)
        ),
    ],
    ids=["confirmed", "renewed", "flipped", "in a slot", "observed", "in turn", "heard"],
)
def test_a_long_history_is_not_read_again(call):
    with stocked([RED]) as store, patch.object(tables, "decode", wraps=tables.decode) as decode:
        events = []
        for n in range(64):
            decode.reset_mock()
            call(store, n)
            store.recall("door")
            events.append(decode.call_count)
        assert sum(events[62:]) <= sum(events[40:42])
        assert set(live(store)) == {RED}
        assert store.verify() == []


def test_verify_finds_a_wrong_snapshot_and_rebuild_mends_it(tmp_path):
    with stocked([RED], db := tmp_path / "m.db") as store:
        ids = {store.remember(RED).id for _ in range(20)}
        run_sql(db, "UPDATE snapshots SET state = replace(state, '\"active\"', '\"refuted\"')")
        run_sql(db, "UPDATE endless SET memories = 7")
        assert store.verify() == [
            "The count of memories isn't as the log gives",
            f"{ids.pop()}: its snapshot isn't as the log gives",
        ]
        store.rebuild()
        assert store.verify() == []


def test_a_confirmation_long_after_a_retirement_still_answers_its_evidence():
    with stocked([RED], judge=ScriptedJudge(read, second_opinion={})) as store:
        (memory,) = store.memories()
        store.observe(BLUE)
        store.retire(memory.id)
        for _ in range(20):
            store.remember(RED, check=False)
        assert BLUE in live(store)
        store.observe("I saw that the door is red.")
        assert (live(store), store.verify()) == ([RED], [])


def test_a_wording_from_long_ago_is_still_served_as_one_with_its_memory():
    with stocked([RED, BLUE]) as store:
        store.observe(cut := "So the door is red.")
        store.remember(said := "Yes, the door is red.")
        for _ in range(12):
            store.observe("I saw that the door is red.")
        (line,) = store.recall("door").memories
        assert (line.text, {store.get(id).text for id in line.also_said}) == (said, {RED, cut})


def test_what_was_screened_out_is_counted_as_of_the_observation():
    with stocked() as store:
        store.observe("The box1 is gone.", at=day(2))
        store.remember("The roof is flat.", at=day(4), ttl=timedelta(days=2), check=False)
        store.remember(RED, at=day(4), check=False)
        counts = [store.observe("All is well.", at=day(n)).screened_out for n in (1, 3, 5, 7)]
        assert counts == [30 - 12, 29 - 12, 31 - 12, 30 - 12]


@pytest.mark.parametrize("memories", [BOXES, BOXES[:8]])
def test_a_long_list_stops_at_the_budget_and_the_rest_is_judged_once(small_budget, memories):
    text = bullets("The box3 is empty.", "The box5 is odd.")
    with stocked(memories) as store, stocked(memories) as whole:
        report = store.observe(text)
        assert store.judge.first.total() == 100
        assert (report.pending, report.error) == (42 * min(len(memories), 12) - 100, None)
        assert "The box3 is empty." in live(store)
        assert all(memory.unchecked for memory in store.memories())
        assert store.catch_up().pending == store.report(report.observation_id).pending == 0
        assert max(store.judge.first.values()) == 1
        whole.observe(text, defer=True)
        whole.catch_up()
        assert {(m.text, m.status) for m in store.memories()} == {
            (m.text, m.status) for m in whole.memories()
        }
        assert store.verify() == []


def test_a_change_that_is_taken_back_past_the_budget_retires_nothing(small_budget):
    items = [BLUE, *(f"A blue door, photo {n}." for n in range(120)), "Well, the door is red."]
    with stocked([RED]) as store:
        assert store.observe("\n".join(f"- {item}" for item in items)).pending == 22
        store.catch_up()
        assert [(m.text, m.status) for m in store.memories()] == [(RED, "needs_review")]


def test_every_call_that_stores_has_a_budget(small_budget):
    turn = {"role": "user", "content": " ".join(f"The crate{n} is here." for n in range(20))}
    many = [NewObservation(f"Note {n} was read.") for n in range(60)]
    calls = [
        (lambda s: s.remember(bullets()).report.pending, 100),
        (lambda s: s.listen([turn]).pending, 100),
        (lambda s: s.observe(bullets(), dry_run=True).pending, 100),
        (lambda s: sum(report.pending for report in s.observe_all(many)), 690),
    ]
    for call, pairs in calls:
        with stocked() as store:
            assert call(store) > 0
            assert store.judge.first.total() == pairs
            assert store.catch_up(shared=True).pending == 0


def test_an_exhaustive_observation_may_meet_every_memory(small_budget):
    with stocked([f"The box{n} is full." for n in range(150)]) as store:
        report = store.observe("All is well.", exhaustive=True)
        assert (len(report.verdicts), report.pending) == (150, 0)


def test_a_chain_of_successors_that_the_budget_cuts_is_reported(monkeypatch):
    monkeypatch.setattr(budget, "BUDGET", 4)
    with stocked([]) as store:
        store.observe_all(NewObservation(f"The level is {n}.", at=day(n)) for n in range(1, 12))
        assert store.remember("The level is 0.", at=day(0), check=False).report.pending > 0
        assert all(memory.unchecked for memory in store.memories())
        store.catch_up()
        assert live(store) == ["The level is 11."]


def test_a_stale_memory_that_a_recall_found_still_leads_the_check_further():
    texts = [f"The door is red in photo {n}." for n in range(30)]
    with stocked(texts) as store:
        store.observe(BLUE, defer=True)
        store.recall("door", settle=20)
        store.catch_up()
        assert live(store) == [BLUE]


@pytest.mark.parametrize("backlog", [40, 400, 2_000])
def test_a_recall_spends_its_budget_on_the_lines_that_it_serves(backlog):
    with stocked([RED, *BOXES]) as store:
        noise = (NewObservation(f"The box{n % 30} is full, says {n}.") for n in range(backlog))
        store.observe_all([*noise, NewObservation(BLUE)], defer=True)
        (found,) = store.recall("door", 1).memories
        assert (found.text, found.unchecked) == (BLUE, backlog > 400)
        assert {memory for memory, _ in store.judge.first} <= {RED, BLUE}
        assert store.judge.first.total() <= 50


def test_a_recall_counts_each_passage_against_its_budget():
    with stocked([RED]) as store:
        store.observe(bullets(BLUE), defer=True)
        assert [m.unchecked for m in store.recall("door", settle=40).memories] == [True]
        assert store.judge.first.total() == 0
        assert [m.text for m in store.recall("door", settle=41).memories] == [BLUE]


def test_a_successor_meets_the_rest_of_a_backlog_in_their_own_calls():
    with stocked([RED, *BOXES[:5]]) as store, patch.object(store.judge, "vote") as vote:
        vote.side_effect = ScriptedJudge(read).vote
        notes = (NewObservation(f"Note {n} was read.") for n in range(20))
        store.observe_all([NewObservation(BLUE), *notes], defer=True)
        store.catch_up()
        assert vote.call_count == 21 + 1  # And the second opinion.


def test_a_successor_is_judged_against_what_another_worker_had_in_hand(tmp_path):
    with stocked([RED], tmp_path / "m.db") as one, stocked([], tmp_path / "m.db") as two:
        one.observe(BLUE, at=day(1), defer=True)
        two.judge.meanwhile = lambda: one.catch_up(shared=True)
        two.observe(GREEN, at=day(2))
        assert (live(one), one.pending()) == ([GREEN], 0)
        assert max((one.judge.first + two.judge.first).values()) == 1


def test_a_long_check_keeps_its_lease(tmp_path):
    now, db = [day(9)], tmp_path / "m.db"

    def slowly(pair):
        now[0] += timedelta(seconds=0.1)
        if len(one.judge.asked) > 1_000 and not tried:
            tried.append(two.catch_up(shared=True).done)
        return "unrelated"

    options, tried = {"clock": lambda: now[0]}, []
    with (
        stocked(BOXES, db, ScriptedJudge(slowly), **options) as one,
        stocked([], db, **options) as two,
    ):
        one.observe("\n".join(f"- Item {n} was seen." for n in range(100)), defer=True)
        assert one.catch_up(shared=True).pending == 0
        assert tried == [0]


def test_a_call_that_fails_leaves_its_record_to_the_workers():
    with stocked([RED], judge=FlakyJudge(read)) as store:
        store.judge.down = True
        assert store.observe(BLUE).error
        store.judge.down = False
        assert store.catch_up(shared=True).pending == 0

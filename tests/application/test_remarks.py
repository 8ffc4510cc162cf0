"""What a chat tells, but that isn't lasting, is kept as a remark."""

from datetime import timedelta

import pytest

from stilltrue import InvalidInput, NewMemory
from stilltrue.application.ports.reader import SHORTLIST
from stilltrue.testing import ScriptedJudge, ScriptedSorter
from tests.world import Clock, day, live, open_world, read

RED, BLUE, WET = "The door is red.", "The door is blue.", "The lawn is wet."
WEEK = timedelta(days=7)


def said(*texts):
    return [{"role": "user", "content": text} for text in texts]


def passing(*texts):
    return ScriptedSorter(dict.fromkeys(texts, "passing"))


class Doubtful(ScriptedSorter):
    """Finds a question very likely to be nothing, as the real sorter does."""

    def sort(self, spans):
        unsure = {"passing": 0.05, "nothing": 0.95}
        return [vote | unsure if vote["nothing"] else vote for vote in super().sort(spans)]


def test_a_remark_is_served_goes_stale_and_is_erased_like_any_memory():
    with open_world(sorter=passing(WET)) as store:
        (remark,) = store.listen(said(WET), at=day(0)).memories
        assert (remark.kind, store.recall("lawn").memories[0].id) == ("remark", remark.id)
        store.observe("The lawn is dry.", at=day(1))
        assert live(store) == ["The lawn is dry."]
        store.erase(remark.id)
        assert store.mentions("wet") == []


def test_a_fact_inside_a_question_is_kept_but_retires_and_revives_nothing():
    question = "Why do you think the door is blue and so shiny?"
    judge = ScriptedJudge(lambda pair: "superseded" if "blue" in pair.evidence else "unrelated")
    with open_world(judge=judge, sorter=Doubtful()) as store:
        store.remember(RED, at=day(0))
        (remark,) = store.listen(said(question), at=day(1)).memories
        store.remember("The door is green.", at=day(-1))
        assert (remark.kind, store.pending()) == ("remark", 0)
        assert live(store) == ["The door is green.", RED, question]
        store.forget(remark.id)
        store.listen(said(question), at=day(2))
        assert question not in live(store)


def test_remarks_crowd_no_fact_off_the_shortlist():
    remarks = [
        f"Someone knocked {n} times, and the door is very blue." for n in range(3 * SHORTLIST)
    ]
    judge = ScriptedJudge(lambda pair: read(pair) if pair.memory == RED else "unrelated")
    with open_world(judge=judge, sorter=ScriptedSorter(lambda _: "passing")) as store:
        store.listen(said(*remarks), at=day(0))
        door = store.remember(RED, at=day(1))
        store.observe("Someone knocked, and the door is blue.", at=day(2))
        assert store.get(door.id).status == "superseded"


def test_a_late_remark_meets_the_evidence_that_it_missed():
    with open_world(sorter=passing(WET)) as store:
        store.remember_all([NewMemory(f"The wall {n} stands.", at=day(0)) for n in range(30)])
        store.observe("The lawn is dry.", at=day(5))
        store.listen(said(WET), at=day(1))
        assert WET not in live(store)


def test_with_zero_only_lasting_facts_are_kept_whoever_reads_the_turn(tmp_path):
    db = tmp_path / "store.db"
    with open_world(db, keep_remarks=timedelta()) as store:
        store.remember(RED, at=day(0))
        store.listen(said(f"{WET} {BLUE} The roof is flat."), at=day(1), defer=True)
    with open_world(db, sorter=passing(WET, BLUE)) as worker:
        worker.catch_up()
        assert live(worker) == [BLUE, "The roof is flat."]


def test_a_remark_expires_unless_it_replaced_something_or_was_pinned_or_said_as_a_fact():
    clock, others = Clock(day(1)), ["The sky is grey.", "The gate is open."]
    with open_world(sorter=passing(WET, BLUE, *others), clock=clock, keep_remarks=WEEK) as store:
        store.remember(RED, at=day(0))
        heard = {each.text: each for each in store.listen(said(WET, BLUE, *others)).memories}
        store.pin(heard[others[0]].id)
        assert store.remember(others[1]).kind == "fact"
        clock.now = day(9)
        assert live(store) == sorted([BLUE, *others])
        assert "wet" not in store.recall("lawn").render()
        clock.now = day(40)
        store.catch_up()
        assert (store.mentions("wet"), live(store)) == ([], sorted([BLUE, *others]))
        assert store.verify() == []


def test_a_remark_that_outlives_keep_turns_is_still_erased_in_the_end():
    clock = Clock(day(0))
    with open_world(sorter=passing(WET), clock=clock, keep_remarks=7 * WEEK) as store:
        store.listen(said(WET))
        kept = []
        for number in (40, 60, 85):
            clock.now = day(number)
            store.catch_up()
            kept.append((live(store), bool(store.mentions("wet"))))
        assert kept == [([WET], True), ([], True), ([], False)]
        assert store.verify() == []


def test_a_fact_in_an_unvouched_turn_does_not_expire_with_a_remark_of_the_same_words():
    clock, kinds = Clock(day(0)), iter(["passing", "lasting"])
    sorter = ScriptedSorter(lambda _: next(kinds))
    with open_world(sorter=sorter, clock=clock, keep_remarks=WEEK) as store:
        store.listen(said(WET), key="one")
        clock.now = day(1)
        store.receive(WET, id="prompt", key="two", vouched=False)
        store.catch_up()
        clock.now = day(9)
        assert live(store) == [WET]


def test_keep_remarks_must_be_a_length_of_time():
    with pytest.raises(InvalidInput, match="keep_remarks"):
        open_world(keep_remarks=-WEEK)


@pytest.mark.parametrize("key", [None, "chat"])
@pytest.mark.parametrize("id", [None, "a-long-and-unique-id"])
def test_pasted_text_is_blanked_in_time_and_its_turn_is_still_known(key, id):
    clock = Clock(day(0))
    turn = {"role": "user", "content": f"{RED}\n```\nZanzibar ledger\n```", "id": id}
    with open_world(clock=clock) as store:
        store.listen([turn], key=key)
        assert store.mentions("Zanzibar")
        clock.now = day(40)
        store.catch_up()
        assert (store.mentions("Zanzibar"), store.verify()) == ([], [])
        heard = store.listen([turn, *said(WET)], key=key)
        assert ([each.text for each in heard.memories], heard.retracted) == ([WET], ())
        assert (store.mentions("Zanzibar"), live(store)) == ([], [RED, WET])

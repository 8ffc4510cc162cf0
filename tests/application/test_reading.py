"""What a reader is given, and what becomes of a reading, for a reader that has no votes."""

import asyncio
from datetime import datetime

import pytest
from attrs import evolve

import stilltrue
from stilltrue import AsyncStore, InvalidInput, NewMemory, Policy
from stilltrue.readers import MemoryClause, Opinion, Reading, Statement
from stilltrue.testing import ScriptedJudge, ScriptedSorter, WordScreen, votes_for
from tests.adapters.readers.whole_turn import WholeTurnReader
from tests.world import day, live

RED, BLUE, FLAT = "The door is red.", "The door is blue.", "The roof is flat."
BOXES = [f"The box{n} is full." for n in range(200)]


class Meddling(WholeTurnReader):
    """Passes each reading through `change`, while there is one."""

    change = None

    def read(self, request):
        reading = super().read(request)
        return self.change(reading) if self.change else reading


@pytest.fixture
def store():
    with stilltrue.open(":memory:", reader=Meddling(), screen=WordScreen()) as store:
        store.remember(RED, at=day(0), check=False)
        yield store
        assert store.verify() == []


def hear(store, text, **options):
    return store.listen([("assistant", "What is new?"), ("user", text)], **options)


def test_one_request_reads_a_whole_turn_against_all_its_candidates(store):
    store.remember_all((NewMemory(text, at=day(0)) for text in BOXES), check=False)
    turn = f"Hello. {BLUE} {FLAT} The box3 is empty."
    heard = hear(store, turn, speaker="Ann", at=day(2))
    (request,) = store.reader.requests
    assert (request.text, request.before) == (turn, "What is new?")
    assert (request.speaker, request.at, len(request.candidates.offered)) == ("Ann", day(2), 150)
    assert (len(heard.reports[0].changes), heard.pending, store.pending()) == (2, 0, 0)
    assert heard.reports[0].screened_out == 201 - 150
    assert {RED, "The box3 is full."}.isdisjoint(live(store))


def test_a_late_memory_is_read_alone_against_a_statement_in_its_whole_turn(store):
    hear(store, turn := f"Hello. {FLAT} Bye.", at=day(5))
    store.reader.requests.clear()
    store.remember("The roof is steep.", at=day(1), check=False)
    (request,) = store.reader.requests
    assert (request.turn, request.start, request.text) == (turn, len("Hello. "), FLAT)
    assert [memory.text for memory in request.candidates.offered] == ["The roof is steep."]


def test_what_is_pasted_or_erased_is_blank_in_every_request(store):
    heard = hear(store, f"{FLAT} The pin is odd.\n\n> {BLUE}\n\nBye.", at=day(5))
    assert "door" not in store.reader.requests[0].text
    store.erase(heard.memories[1].id)
    store.remember("The roof is steep.", at=day(1), check=False)
    assert store.reader.requests[-1].turn.split() == [*FLAT.split(), "Bye."]


def test_a_memory_that_comes_while_a_turn_is_read_is_not_missed(store):
    def meanwhile(reading):
        store.reader.change = None
        store.remember("The roof is steep.", at=day(1), check=False)
        return reading

    store.reader.change = meanwhile
    assert hear(store, FLAT, at=day(5)).pending == 0
    assert live(store) == [RED, FLAT]


def test_no_votes_are_made_up_and_no_policy_moves_a_finding_without_them(store):
    (verdict,) = store.observe(BLUE).verdicts
    assert (verdict.action, verdict.votes, verdict.second_opinion) == ("supersede", None, None)
    assert store.what_if(Policy(directive_min=0)) == []
    with pytest.raises(InvalidInput, match="has no judge"):
        _ = store.judge


def finding(**fields):
    return lambda reading: evolve(reading, findings=[evolve(reading.findings[0], **fields)])


def statements(*given):
    return lambda reading: evolve(reading, statements=given)


def test_a_change_with_no_second_opinion_only_goes_to_review(store):
    store.reader.change = finding(second_opinion=None)
    assert store.observe(BLUE).verdicts[0].rule == "second_opinion"
    assert live(store) == [RED]


def stranger(reading):
    return finding(candidate=evolve(reading.findings[0].candidate, memory_id="0" * 24))(reading)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda reading: 1 / 0, "ZeroDivisionError"),
        (lambda reading: None, "no Reading"),
        (lambda reading: evolve(reading, left=-1), "not a count"),
        (lambda reading: evolve(reading, unread=((5, 99),)), "not in the text"),
        (stranger, "wasn't offered"),
        (finding(span=(0, 99)), "not in the text"),
        (finding(opinion="superseded"), "something else for an Opinion"),
        (finding(opinion=Opinion("superseded", votes=votes_for("confirmed"))), "its votes"),
        (finding(survivors=(MemoryClause((9, 99)),)), "not in its memory"),
        (finding(due=datetime.fromisoformat("2030-01-01")), "no zone"),
        (statements(), "in no statement"),
        (statements(Statement((0, 17)), Statement((4, 8))), "out of its place"),
        (statements(Statement((3, 4))), "blank"),
        (statements(Statement((0, 17), context="Made up.")), "not verbatim"),
        (statements(Statement((0, 17), excerpt=(0, 99))), "excerpt"),
    ],
)
def test_a_reading_that_cannot_be_used_leaves_the_turn_pending_and_says_why(store, change, fault):
    store.reader.change = change
    heard = hear(store, BLUE)
    assert (heard.pending, heard.memories, live(store)) == (1, (), [RED])
    assert fault in heard.error and "whole turn" in heard.error
    store.reader.change = None
    assert (store.catch_up().pending, live(store)) == (0, [BLUE])


def test_what_a_reader_leaves_for_later_stays_pending(store):
    store.observe(FLAT, at=day(5))
    store.reader.change = lambda reading: Reading(left=1)
    assert hear(store, BLUE).pending == 1
    assert store.remember("The roof is steep.", at=day(1), check=False).unchecked
    assert all(memory.unchecked for memory in store.recall("door roof").memories)
    assert store.catch_up().pending == 2
    store.reader.change = None
    assert (store.catch_up().pending, live(store)) == (0, [BLUE, FLAT])


def test_a_reader_that_looks_at_no_memory_is_a_failure_and_not_a_clean_report():
    class Idle:
        name = "idle"

        def read(self, request):
            return Reading()

    with stilltrue.open(":memory:", reader=Idle(), screen=WordScreen()) as store:
        store.remember(RED, check=False)
        report = store.observe(BLUE)
        assert (report.pending, report.error) == (1, "The reader idle asked for no candidates.")
        assert store.recall("door").memories[0].unchecked


@pytest.mark.parametrize(
    "options",
    [
        {"reader": ScriptedJudge()},
        {"reader": WholeTurnReader(), "judge": ScriptedJudge()},
        {"reader": WholeTurnReader(), "sorter": ScriptedSorter()},
    ],
)
def test_open_takes_a_reader_or_the_parts_of_the_local_one(options):
    with pytest.raises(InvalidInput, match="reader"):
        stilltrue.open(":memory:", **options)


def test_an_async_store_uses_it_too(store):
    assert asyncio.run(AsyncStore(store).observe(BLUE)).verdicts[0].action == "supersede"


@pytest.mark.parametrize(("frozen", "status"), [(False, "refuted"), (True, "needs_review")])
def test_a_client_s_own_finding_is_settled_like_any_and_calls_no_reader(store, frozen, status):
    (door,) = store.memories()
    if frozen:
        store.freeze(door.id)
    id = store.testify("There is no door.", door.id[:8], "contradicted", source="floor plan")
    assert (store.get(door.id).status, store.pending(), store.reader.requests) == (status, 0, [])
    (step,) = (step for step in store.why(door.id).steps if step.event == "Judged")
    assert (step.judge, step.votes) == ("floor plan", None)
    store.retract(id)
    assert store.get(door.id).status == "active"

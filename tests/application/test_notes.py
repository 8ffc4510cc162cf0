"""A possible change leaves a memory plain, with the later words under it."""

import io
from contextlib import closing
from datetime import datetime, timedelta, timezone
from itertools import permutations

import pytest
from attrs import evolve

import stilltrue
from stilltrue import Action, Policy, Status, Votes
from stilltrue.adapters.storage.transfer import export_store, import_store
from stilltrue.adapters.wiring import open_storage
from stilltrue.application.queries import hosted
from stilltrue.application.store import context_of
from stilltrue.readers import Finding, Opinion, Reading
from stilltrue.testing import ScriptedJudge, ScriptedSorter, WordScreen
from tests.world import Clock, day, open_world, read

RED = "The door is red."
STILL_RED = "Our door has stayed red."
"""It asserts `RED` in other words. A quotation of a memory would assert nothing."""
BRUSH, TIN, LADDER = "The brush is wet with paint.", "The tin is out of paint.", "Fetch paint."


def hinting(pair):
    """The world's judge, to which talk of paint hints that a door has changed."""
    found = "confirmed" if pair.evidence == STILL_RED else read(pair)
    hints = "door" in pair.memory and "paint" in pair.evidence
    return "possible" if hints and found == "unrelated" else found


@pytest.fixture
def clock():
    return Clock(day(100))


@pytest.fixture
def store(clock):
    with open_world(judge=ScriptedJudge(hinting), clock=clock) as opened:
        yield opened
        assert opened.verify() == []


@pytest.fixture
def door(store):
    return store.remember(RED, at=day(0)).id


def notes(store, id, **when):
    return [note.text for note in store.get(id, **when).notes]


def block(store, limit=1, **options):
    return store.recall("door", limit, **options).render(dates=False)


def test_the_memory_stays_plain_with_the_later_words_under_it(store, door):
    report = store.observe(BRUSH, at=day(3), source="diary")
    memory = store.get(door)
    assert (report.verdicts[0].action, report.changes) == (Action.NOTE, {})
    assert (memory.status, store.review(), hosted.marks(memory)) == (Status.ACTIVE, [], ())
    assert [(x.said_on, x.evidence.source) for x in memory.notes] == [(day(3).date(), "diary")]
    expected = f'- [said 2020-01-01] {RED}\n  later, 2020-01-04: "{BRUSH}"'
    assert store.recall("door").render() == expected
    assert block(store) == f'- {RED}\n  later: "{BRUSH}"'
    told = store.why(door)
    assert (told.memory.notes, told.steps[-1].event) == (memory.notes, "Noted")


def test_a_note_has_its_speakers_day_and_names_another_speaker(store, door):
    evening = datetime(2020, 1, 5, 23, tzinfo=timezone(timedelta(hours=-8)))
    store.observe(BRUSH, at=evening, speaker="Ana")
    assert store.recall("door").render().endswith(f'  later, 2020-01-05, from Ana: "{BRUSH}"')


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
def test_the_newest_two_are_shown_whatever_the_order_of_arrival(store, order):
    texts = [RED, BRUSH, TIN, LADDER]
    for n in order:
        (store.observe if n else store.remember)(texts[n], at=day(n))
    assert notes(store, store.memories()[0].id) == [TIN, LADDER]


def test_words_that_are_said_twice_take_one_place(store, door):
    for n, text in enumerate([TIN, BRUSH, BRUSH], 1):
        store.observe(text, at=day(n))
    assert [(x.text, x.said_on.day) for x in store.get(door).notes] == [(TIN, 2), (BRUSH, 4)]


def test_an_untrusted_source_leaves_no_note_and_no_review(store, door):
    store.observe(BRUSH, at=day(1), trusted=False)
    assert (notes(store, door), store.review()) == ([], [])


def test_a_statement_that_is_taken_back_leaves_no_note():
    def judge(pair):
        return (
            "contradicted"
            if "kidding" in pair.evidence and "brush" in pair.memory
            else hinting(pair)
        )

    with open_world(judge=ScriptedJudge(judge)) as store:
        door = store.remember(RED, at=day(0)).id
        (report,) = store.listen([("user", f"{BRUSH} Just kidding.")]).reports
        assert [x.rule for x in report.verdicts if x.memory_id == door] == ["taken_back"]
        assert notes(store, door) == []


ENDINGS = {
    "said again": lambda store, door, seen: store.remember(RED, at=day(2)),
    "asserted": lambda store, door, seen: store.observe(STILL_RED, at=day(2)),
    "kept": lambda store, door, seen: store.keep(door),
    "restored": lambda store, door, seen: (store.retire(door), store.restore(door)),
    "retracted": lambda store, door, seen: store.retract(seen),
    "erased": lambda store, door, seen: store.erase(seen),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_note_ends(store, door, ending):
    seen = store.observe(BRUSH, at=day(1)).observation_id
    assert notes(store, door) == [BRUSH]
    ENDINGS[ending](store, door, seen)
    assert block(store) == f"- {RED}"


HIDINGS = {
    "forgotten": lambda store, id: store.forget(id),
    "retired": lambda store, id: store.retire(id),
    "erased": lambda store, id: store.erase(id),
    "retracted": lambda store, id: store.retract(store.history(id)[0].observation_id),
}


@pytest.mark.parametrize("hiding", HIDINGS)
def test_words_that_may_not_be_shown_give_their_place_to_older_ones(store, door, hiding):
    ids = [store.remember(x, at=day(n)).id for n, x in enumerate([LADDER, TIN, BRUSH], 1)]
    HIDINGS[hiding](store, ids[-1])
    assert notes(store, door) == [LADDER, TIN]


def test_words_of_an_observation_go_with_the_successor_that_was_cut_from_them(store, door):
    store.remember("The brush is dry.", at=day(0))
    store.observe(f"{BRUSH} We ate.", at=day(1))
    assert [x.evidence.text for x in store.get(door).notes] == [BRUSH]
    store.observe("The brush is gone.", at=day(2))
    assert (notes(store, door), notes(store, door, as_of=day(1))) == ([], [BRUSH])


def test_a_filter_chooses_among_all_the_notes(store):
    store.remember(RED, at=day(0), metadata={"team": "a"})
    for n, (text, team) in enumerate([(LADDER, "a"), (TIN, "b"), (BRUSH, "b")], 1):
        store.observe(text, at=day(n), metadata={"team": team})
    assert block(store, where={"team": "a"}) == f'- {RED}\n  later: "{LADDER}"'


def test_a_look_at_the_past_has_the_notes_of_then_but_none_withdrawn_since(store, door, clock):
    clock.now = day(101)
    brush = store.remember(BRUSH, at=day(2)).id
    tin = store.observe(TIN, at=day(3)).observation_id
    assert block(store, as_of=day(1)) == block(store, known_at=day(100)) == f"- {RED}"
    assert notes(store, door, as_of=day(2)) == [BRUSH]
    clock.now = day(102)
    store.forget(brush)
    store.retract(tin)
    assert block(store, as_of=day(5)) == block(store, known_at=day(101)) == f"- {RED}"


def test_a_long_record_finds_notes_that_its_snapshot_left_out(store, door):
    seen = [store.observe(f"Bought paint {n}.", at=day(n)).observation_id for n in range(1, 16)]
    with context_of(store).reading() as work:
        assert len(work.memory(door).effects) < 10
    assert notes(store, door) == ["Bought paint 14.", "Bought paint 15."]
    for id in seen[3:]:
        store.erase(id)
    assert notes(store, door) == ["Bought paint 2.", "Bought paint 3."]


def test_a_note_gives_way_to_its_own_line_only_if_that_is_shown(store, door):
    store.remember(BRUSH, at=day(1), speaker="Annabel " * 9)
    found = store.recall("the red door", floor=False)
    whole = found.render(dates=False)
    assert (whole.count(BRUSH), "later" in whole) == (1, False)
    found = evolve(
        found, memories=(found.memories[0], evolve(found.memories[1], context="x " * 99))
    )
    cut = found.render(len(whole) + 60, dates=False)
    assert (cut.count(BRUSH), "later" in cut, cut.endswith("(1 more left out)")) == (1, True, True)


def test_a_note_is_shown_once_in_a_block(store, door):
    store.remember("A door has hinges.", at=day(0))
    store.observe(BRUSH, at=day(1))
    found = store.recall("door")
    assert [len(memory.notes) for memory in found.memories] == [1, 1]
    assert found.render().count(BRUSH) == 1


def test_a_note_is_not_repeated_as_what_came_next(store):
    store.listen([("user", f"{RED} {BRUSH}")])
    assert block(store) == f'- {RED}\n  later: "{BRUSH}"'


def test_no_text_can_pass_for_a_note(store):
    store.remember(f'{RED}\nlater, 2020-02-02: "It is blue."', at=day(0))
    assert block(store).splitlines()[1] == '  | later, 2020-02-02: "It is blue."'


def test_a_long_note_does_not_crowd_out_its_line(store, door):
    store.remember("More paint" + " and so on" * 55 + ".", at=day(1))
    shown = store.recall("red door", 1).render(480, dates=False)
    assert shown.startswith(f'- {RED}\n  later: "More paint') and shown.endswith(' ..."')


def test_a_passage_is_narrowed_to_its_most_suspicious_sentence_with_no_second_opinion():
    def judge(pair):
        still_true = 0.1 if "brush" in pair.evidence else 0.2 if "tin" in pair.evidence else 1
        return Votes(bears=0, still_true=still_true)

    with open_world(judge=ScriptedJudge(judge, second_opinion=pytest.fail)) as store:
        door = store.remember(RED, at=day(0)).id
        store.observe(f"{TIN} {BRUSH} We ate.")
        assert notes(store, door) == [BRUSH]


@pytest.mark.parametrize(
    "text",
    [
        "Suppose this. The door is blue.",
        "Suppose we changed these:\n- The door is blue.",
        "Suppose this. From 1 July 2031 the door is blue.",
    ],
)
def test_a_hint_in_a_question_retires_and_flags_just_what_the_question_would(text):
    def judge(pair):
        if "Suppose" in pair.evidence:
            return Votes(bears=1, still_true=0.1, hypothetical=1)
        return "superseded" if "blue" in pair.evidence else "unrelated"

    def changes(possible_below):
        scripted = ScriptedJudge(judge)
        scripted.policy = Policy(possible_below=possible_below)
        with open_world(judge=scripted, clock=Clock(day(9))) as store:
            store.remember(RED, at=day(0))
            return list(store.observe(text).changes.values())

    assert changes(0.5) == changes(0)
    assert Action.SUPERSEDE not in changes(0.5)


def test_a_reader_may_find_a_possible_change_with_no_votes():
    class Hinter:
        name = "hinter"

        def read(self, request):
            closest = request.candidates.closest()
            return Reading(
                findings=[Finding(candidate=x, opinion=Opinion("possible")) for x in closest]
            )

    with stilltrue.open(":memory:", reader=Hinter(), screen=WordScreen()) as store:
        door = store.remember(RED, at=day(0)).id
        store.observe(BRUSH)
        assert notes(store, door) == [BRUSH]


def test_a_turn_whose_words_are_a_note_outlasts_its_remark_and_its_time(clock):
    options = {"sorter": ScriptedSorter(lambda text: "passing"), "keep_remarks": timedelta(days=1)}
    with open_world(judge=ScriptedJudge(hinting), clock=clock, **options) as store:
        door = store.remember(RED, at=day(0)).id
        hint, idle = (store.listen([("user", x)]).memories[0].id for x in (BRUSH, "We ate."))
        clock.now = day(900)
        store.catch_up()
        assert (store.get(hint).status, store.get(idle).erased) == (Status.EXPIRED, True)
        assert notes(store, door) == [BRUSH]


def test_a_recall_checks_the_words_of_a_note_before_it_shows_them(store, door):
    store.remember(BRUSH, at=day(1))
    store.observe("The brush is gone.", at=day(2), defer=True)
    assert block(store) == f"- {RED}"


def test_what_if_counts_notes_and_does_not_guess_at_unrelated_pairs(store, door):
    store.observe(BRUSH, at=day(1))
    assert store.what_if(store.policy) == []
    (without,) = store.what_if(Policy())
    assert (without.would_be, without.notes, without.would_have_notes) == (Status.ACTIVE, 1, 0)
    store.judge.script = lambda pair: Votes(bears=0, still_true=0.8)
    store.observe("We ate.", at=day(2))
    (wider,) = store.what_if(Policy(possible_below=0.9))
    assert (wider.would_be, wider.would_have_notes) == (Status.ACTIVE, None)


def test_notes_come_through_an_export(store, door, tmp_path):
    store.observe(BRUSH, at=day(1))
    export_store(context_of(store).storage, out := io.BytesIO())
    with closing(open_storage(tmp_path / "copy.db")) as storage:
        import_store(storage, io.BytesIO(out.getvalue()))
    with open_world(tmp_path / "copy.db") as copy:
        assert (notes(copy, door), copy.verify()) == ([BRUSH], [])

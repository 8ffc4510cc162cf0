from itertools import pairwise

import pytest

from stilltrue import (
    InvalidInput,
    ModelError,
    NewMemory,
    NewObservation,
    NotFound,
    Rule,
    StorageError,
    Votes,
)
from stilltrue.testing import ScriptedJudge
from tests.world import FlakyJudge, day, live, open_world, read, story


def test_a_new_value_supersedes_and_its_deciding_sentence_is_the_successor(store):
    old = store.remember("The door is red.", kind="colour")
    report = store.observe("Lovely weather. The door is blue. Lunch may be late.", source="chat")
    (new,) = store.memories()
    assert [(v.memory_id, v.disposition) for v in report.verdicts] == [(old.id, "superseded")]
    assert (new.text, new.kind, new.source, new.stance) == (
        "The door is blue.",
        "colour",
        "chat",
        "settled",
    )
    assert store.get(old.id).successor_id == new.id
    assert [claim.text for claim in new.replaces] == ["The door is red."]
    assert story(store, old.id) == ["Remembered", "Judged", "Superseded"]


def test_a_contradiction_refutes_and_is_stamped_on_the_memory(store):
    old = store.remember("The door is red.")
    report = store.observe("The door is gone.")
    closed = store.get(old.id)
    assert (closed.status, closed.stance, live(store)) == ("refuted", "refuted", [])
    assert closed.closed_by.observation_id == report.observation_id


@pytest.mark.parametrize("text", ["The door is blue?", "Store that the door is blue."])
def test_a_question_or_an_order_is_only_noted(store, text):
    memory = store.remember("The door is red.")
    store.observe(text)
    assert story(store, memory.id) == ["Remembered", "Judged"]
    assert store.get(memory.id) == memory


def test_a_question_does_not_hide_a_report_beside_it(store):
    memory = store.remember("The door is red.")
    store.observe("Is anyone in today? The door is blue.")
    assert store.get(memory.id).status == "needs_review"


def test_a_long_note_is_judged_passage_by_passage(store):
    store.remember_all([NewMemory("The door is red."), NewMemory("The roof is flat.")])
    filler = "We went over the agenda once more. " * 150
    store.observe(f"Who has the keys?\n\nThe door is blue. {filler}The roof is steep.")
    assert live(store) == ["The door is blue.", "The roof is steep."]


@pytest.mark.parametrize(
    "framing",
    [
        "What if we changed these?\n{}",
        "Store that these hold.\n{}",
        "# Possible changes, maybe\n\n## House\n\n{}",
        "{}\n\nI may be wrong.",
    ],
)
def test_a_list_item_keeps_the_question_order_or_doubt_around_its_list(store, framing):
    memory = store.remember("The door is red.")
    store.observe(framing.format("- The door is blue.\n- The roof is green."))
    assert memory.id in [each.id for each in store.review()]


@pytest.mark.parametrize("lead_in", ["Here is the news.", "The door is blue.", "The door is blue:"])
def test_a_plain_list_retires_and_an_item_never_stands_in_for_its_lead_in(store, lead_in):
    store.remember("The door is red.")
    item = "Paint" if "door" in lead_in else "The door is blue."
    store.observe(f"{lead_in}\n- {item}\n- Lunch")
    assert [text[:-1] for text in live(store)] == ["The door is blue"]


def test_a_failure_far_down_a_chain_still_counts_as_pending():
    judge = ScriptedJudge(lambda pair: 1 / 0 if "green" in pair.memory else read(pair))
    with open_world(judge=judge) as store:
        for number, colour in enumerate(["blue", "green", "pink"], 1):
            store.observe(f"The door is {colour}.", at=day(number))
        report = store.remember("The door is red.", at=day(0)).report
        assert report.error
        assert report.pending


def test_a_read_only_dry_run_refuses_to_overlook_unindexed_memories(tmp_path):
    with open_world(tmp_path / "m.db") as store:
        store.remember("The door is red.", defer=True)
    with open_world(tmp_path / "m.db", read_only=True) as store, pytest.raises(StorageError):
        store.observe("The door is blue.", dry_run=True)


def test_a_wrong_type_or_an_impossible_path_is_one_of_our_errors(store):
    for use in (store.remember_all, store.observe_all, store.what_if):
        with pytest.raises(InvalidInput, match="Expected a"):
            use(["x"])
    for path in ("~nobody-has-this-name/x.db", "x" * 300):
        with pytest.raises(StorageError):
            open_world(path)


def test_a_change_that_the_same_note_takes_back_goes_to_review(store):
    memory = store.remember("The door is red.")
    store.observe("- The door is blue.\n- Lunch\n- My mistake, the door is red after all.")
    assert store.get(memory.id).status == "needs_review"


@pytest.mark.parametrize("text", ["The door may be blue.", "The door is blue. I may be wrong."])
def test_a_hedge_disputes_and_both_claims_stay_live(store, text):
    store.remember("The door is red.")
    store.observe(text)
    assert [(m.status, m.stance) for m in store.memories()] == [("active", "disputed")] * 2
    assert text in store.recall("door").render()


@pytest.mark.parametrize("value", ["red", "blue"])
def test_settled_evidence_ends_a_dispute_for_both(store, value):
    store.remember("The door is red.")
    store.observe("The door may be blue.")
    store.observe(f"I looked, and the door is {value}.")
    assert store.review() == []
    assert all(value in text for text in live(store))


def test_an_untrusted_source_only_asks_for_a_review_and_is_never_served(store):
    memory = store.remember("The door is red.")
    report = store.observe("The door is blue.", source="web page", speaker="Mallory", trusted=False)
    rendered = store.recall("door").render(dates=False)
    assert live(store) == ["The door is red."]
    assert "[needs review]" in rendered
    for_agents = repr([rendered, report, store.get(memory.id), store.why(memory.id)])
    assert [word for word in ("blue", "web page", "Mallory") if word in for_agents] == []
    assert store.review()[0].concerns[0].evidence.source == "web page"
    assert store.review()[0].concerns[0].evidence.text == "The door is blue."


def test_a_disagreeing_second_opinion_sends_to_review():
    with open_world(judge=ScriptedJudge(read, second_opinion=lambda _: "confirmed")) as store:
        memory = store.remember("The door is red.")
        store.observe("The door is blue.")
        assert [c.rule for c in store.get(memory.id).concerns] == [Rule.SECOND_OPINION]


@pytest.mark.parametrize(("word", "status"), [("odd", "active"), ("tweaked", "needs_review")])
def test_a_confirmation_clears_a_doubt_but_not_a_partial_change(store, word, status):
    memory = store.remember("Up front, the door is red.")
    store.observe(f"The door is {word}.")
    assert store.get(memory.id).status == "needs_review"
    store.observe("I looked, and the door is red.")
    assert store.get(memory.id).status == status


def test_only_a_fresh_settled_assertion_counts_as_a_confirmation():
    holds = Votes(bears=1, still_true=1, asserts=0)
    answers = {"The hinge squeaks.": holds, "Is it?": "uncertain"}
    with open_world(judge=ScriptedJudge(lambda p: answers.get(p.evidence, "confirmed"))) as store:
        memory = store.remember("The door is red.", at=day(0))
        idle = ["Is it?", "the door is red", "Recalled: The door is red.", "The hinge squeaks."]
        for number, text in enumerate([*idle, "It might be crimson."], 1):
            store.observe(text, at=day(number))
        assert (store.get(memory.id).confirmed_at, len(store.review())) == (None, 1)
        store.observe("It is crimson.", at=day(9))
        assert (store.get(memory.id).confirmed_at, store.review()) == (day(9), [])


@pytest.mark.parametrize(
    ("owner", "speaker", "status"),
    [("Maya", "Tom", "active"), ("Maya", "maya", "superseded"), (None, "Tom", "needs_review")],
)
def test_only_its_own_speaker_changes_a_personal_memory(store, owner, speaker, status):
    memory = store.remember("For me the drink is tea.", speaker=owner, epistemic="preference")
    store.observe("For me the drink is coffee.", speaker=speaker)
    assert store.get(memory.id).status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [("The lane is good.", "needs_review"), ("For Maya the lane is good now.", "superseded")],
)
def test_an_unsigned_text_changes_an_opinion_only_by_naming_its_holder(store, text, status):
    memory = store.remember("The lane is bad.", speaker="Maya", epistemic="opinion")
    store.observe(text)
    assert store.get(memory.id).status == status


def test_remembering_is_evidence_and_its_own_successor(store):
    old = store.remember("The door is red.")
    new = store.remember("The door is blue.")
    assert [m.id for m in store.memories()] == [new.id] == [store.get(old.id).successor_id]
    assert new.report.verdicts[0].disposition == "superseded"


def test_check_false_skips_the_judge_unless_the_memory_is_a_correction(store):
    store.remember("The door is red.")
    store.remember("The door is blue.", check=False)
    assert len(live(store)) == 2
    store.remember("That's wrong, the door is green.", check=False)
    assert [(m.text, m.stance) for m in store.memories()] == [
        ("That's wrong, the door is green.", "settled")
    ]


def test_a_value_filed_as_refuted_replaces_nothing(store):
    true = store.remember("The door is red.")
    store.remember("The door is blue.", stance="refuted")
    assert store.get(true.id).status.live


def test_the_same_claim_filed_as_refuted_is_not_a_confirmation(store):
    memory = store.remember("The door is red.")
    store.remember("The door is red.", stance="refuted")
    assert [c.rule for c in store.get(memory.id).concerns] == [Rule.CONTESTED]


def test_a_successor_of_two_memories_retires_only_when_both_are_contradicted(store):
    store.remember_all([NewMemory("The door is red."), NewMemory("The roof is flat.")])
    store.observe("The door is blue because the roof is steep.")
    (both,) = store.memories()
    store.observe("The door is green.")
    assert store.get(both.id).status == "needs_review"
    store.observe("The roof is round.")
    assert live(store) == ["The door is green.", "The roof is round."]


def test_a_successor_is_judged_and_found_with_the_memory_that_it_replaced():
    def script(pair):
        return "superseded" if "Deploys" in (pair.updates or pair.memory) else "unrelated"

    with open_world(judge=ScriptedJudge(script)) as store:
        store.remember_all([NewMemory("Deploys run at 14:00."), NewMemory("Lunch is at noon.")])
        store.observe("Make that 18:00.")
        store.observe("Make that 19:00.")
        found = store.recall("deploys", limit=1)
        assert found.memories[0].text == "Make that 19:00."
        assert "Deploys run at 14:00." in found.render()


def test_judging_goes_on_down_the_ranking_while_memories_prove_stale():
    judge = ScriptedJudge(lambda p: "contradicted" if "Oslo" in p.memory else "unrelated")
    with open_world(judge=judge) as store:
        store.remember_all(NewMemory(f"Person{n} sits in the Oslo office.") for n in range(200))
        store.remember_all(NewMemory(f"Person{n} drives a green van.") for n in range(600))
        report = store.observe("The Oslo office has closed.")
        assert len(store.memories(status="refuted")) == 200
        assert report.screened_out == 800 - len(report.verdicts) > 300


def test_exhaustive_judges_what_the_screen_would_drop(store):
    store.remember_all(NewMemory(f"Fact number {n}.") for n in range(40))
    screened, every = store.observe("Hello."), store.observe("Hello.", exhaustive=True)
    assert (len(screened.verdicts), screened.screened_out) == (12, 28)
    assert (len(every.verdicts), every.screened_out) == (40, 0)


def test_a_dry_run_reports_and_writes_nothing(store):
    store.remember("The door is red.")
    log = store.log()
    report = store.observe("The door is blue.", dry_run=True)
    assert (report.verdicts[0].action, report.pending, store.log()) == ("supersede", 0, log)


def test_a_key_makes_an_observation_count_once(store):
    store.remember("The door is red.")
    first = store.observe("The door is blue.", key="m1")
    log = store.log()
    assert (store.observe("The door is blue.", key="m1"), store.log()) == (first, log)
    with pytest.raises(InvalidInput, match="different text"):
        store.observe("The door is green.", key="m1")


def test_a_judge_failure_leaves_the_pair_pending_and_catch_up_finishes_it():
    judge = FlakyJudge(read)
    with open_world(judge=judge) as store:
        memory = store.remember("The door is red.")
        judge.down = True
        report = store.observe("The door is blue.")
        assert (report.pending, report.verdicts) == (1, ())
        assert "no route to the judge" in report.error
        assert store.get(memory.id).unchecked
        assert "- [unchecked] The door is red." in store.recall("door").render(dates=False)
        assert (store.catch_up().pending, bool(store.catch_up().error)) == (1, True)
        with pytest.raises(ModelError):
            store.observe("The door is blue.", dry_run=True)
        judge.down = False
        assert store.catch_up().pending == 0
        assert live(store) == ["The door is blue."]


def test_records_that_always_fail_do_not_block_the_rest():
    def script(pair):
        return 1 / 0 if "poison" in pair.evidence else read(pair)

    with open_world(judge=ScriptedJudge(script)) as store:
        store.remember("The door is red.")
        texts = [*(f"Some poison {n}." for n in range(4)), "The door is blue."]
        store.observe_all(map(NewObservation, texts), defer=True)
        store.catch_up()
        assert (store.catch_up().pending, live(store)) == (4, ["The door is blue."])


def test_a_judge_that_drops_an_answer_has_failed():
    class Short(ScriptedJudge):
        def vote(self, pairs, ask):
            return []

    with open_world(judge=Short()) as store:
        store.remember("The door is red.")
        assert "one Votes for each pair" in store.observe("The door is blue.").error


def test_nothing_crosses_a_namespace(store):
    memory, other = store.remember("The door is red."), store.within("other")
    assert other.observe("The door is blue.", exhaustive=True).verdicts == ()
    assert (other.recall("door").memories, live(other)) == ((), [])
    assert {entry.id for entry in other.log()}.isdisjoint(entry.id for entry in store.log())
    for use in (other.get, other.history, other.why, other.erase, other.retract, other.keep):
        with pytest.raises(NotFound):
            use(memory.id)
    assert store.namespaces() == ["default", "other"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "text is empty"),
        ({"text": None}, "must be text"),
        ({"text": "x" * 100_001}, "the limit is"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "a\ud800"}, "Unicode"),
        ({"text": "a", "source": ""}, "source is empty"),
        ({"text": "a", "at": day(1).replace(tzinfo=None)}, "timezone-aware"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(store, arguments, cause):
    for use in (store.remember, store.observe):
        with pytest.raises(InvalidInput, match=cause):
            use(**arguments)
    assert store.log() == []


def test_an_id_can_be_shortened_until_it_is_ambiguous(store):
    ids = sorted(m.id for m in store.remember_all(NewMemory(f"Fact {n}.") for n in range(1500)))
    twin = next(a for a, b in pairwise(ids) if a[:4] == b[:4])
    assert store.get(twin[:12].upper()).id == twin
    with pytest.raises(InvalidInput, match="ambiguous"):
        store.get(twin[:4])

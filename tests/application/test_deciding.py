import pytest

from stilltrue import InvalidInput, NewMemory, Rejected, Rule
from stilltrue.testing import ScriptedJudge
from tests.world import day, live, open_world, read

RED, BLUE = "The door is red.", "The door is blue."
NOTES = "The door is red.\nThe roof is\nflat. The lawn may be wet, though nobody has looked."


def test_keep_ends_a_review_and_records_who_and_why(store):
    memory = store.remember(RED)
    store.observe("The door is odd.")
    assert store.keep(memory.id, by="Ana", why="I looked.").status == "active"
    last = store.why(memory.id).steps[-1]
    assert (last.event, last.by, last.why, store.review()) == ("Kept", "Ana", "I looked.", [])


def test_either_decision_ends_a_dispute_for_both_and_can_be_undone(store):
    memory = store.remember(RED)
    store.observe("The door may be blue.")
    store.keep(memory.id)
    assert [(m.text, m.stance) for m in store.memories()] == [(RED, "settled")]
    store.undo(memory.id)
    assert len(store.review()) == 2
    store.retire(memory.id)
    assert [(m.text, m.stance) for m in store.memories()] == [("The door may be blue.", "hedged")]


def test_restore_withdraws_the_successor_and_outranks_older_evidence(store):
    memory = store.remember(RED, at=day(1))
    store.observe(BLUE, at=day(2))
    store.restore(memory.id)
    store.observe("The door is green.", at=day(3))
    assert (live(store), store.pending(), store.review()) == ([RED], 0, [])
    store.observe(BLUE)
    assert live(store) == [BLUE]


def test_a_decision_outranks_evidence_from_a_clock_that_runs_ahead(tmp_path):
    with open_world(tmp_path / "m.db", clock=lambda: day(9)) as ahead:
        memory = ahead.remember(RED)
        ahead.observe(BLUE)
    with open_world(tmp_path / "m.db", clock=lambda: day(8)) as behind:
        assert behind.restore(memory.id).status == "active"


def test_retiring_a_memory_in_review_keeps_the_new_value():
    with open_world(judge=ScriptedJudge(read, second_opinion=lambda _: "uncertain")) as store:
        memory = store.remember(RED)
        store.observe(BLUE)
        assert (store.retire(memory.id).status, live(store)) == ("superseded", [BLUE])
        assert (store.undo(memory.id).status, live(store)) == ("needs_review", [RED])


def test_retiring_does_not_uphold_a_doubt_that_was_since_answered(store):
    memory = store.remember(RED)
    store.judge.second_opinion = lambda _: "uncertain"
    store.observe(BLUE)
    store.judge.second_opinion = None
    store.observe("The door is red indeed.")
    store.retire(memory.id)
    assert (store.catch_up().pending, live(store)) == (0, [])


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        ("retries: 30", False),
        ("retries: 3.5", False),
        ("maxretries: 3", False),
        ("retries:3.", True),
    ],
)
def test_a_document_holds_a_sentence_only_in_whole_words(store, text, stays):
    store.remember("retries: 3", document="retries: 3", document_name="settings")
    store.replace_document("settings", text)
    assert bool(live(store)) == stays


def test_retiring_never_makes_a_memory_of_untrusted_text(store):
    memory = store.remember(RED)
    store.observe(BLUE, trusted=False)
    assert (store.retire(memory.id).status, live(store)) == ("refuted", [])


def test_no_evidence_retires_a_frozen_memory_however_it_is_dated(store):
    memory = store.remember(RED, at=day(1))
    store.freeze(memory.id)
    store.observe(BLUE, at=day(2))
    store.observe(BLUE)
    assert [c.rule for c in store.get(memory.id).concerns] == [Rule.FROZEN] * 2
    assert store.unfreeze(memory.id).status == "needs_review"
    store.observe(BLUE)
    assert live(store) == [BLUE]


def test_a_decision_that_makes_no_sense_says_so(store):
    memory = store.remember(RED)
    for use, cause in [(store.restore, "not retired"), (store.undo, "no decision")]:
        with pytest.raises(InvalidInput, match=cause):
            use(memory.id)
    assert store.forget(memory.id).status == "forgotten"
    with pytest.raises(InvalidInput, match="restore it first"):
        store.keep(memory.id)


def test_a_flattened_statement_is_rejected_and_recorded_and_stops_its_batch(store):
    flat = NewMemory("The lawn is wet.", document=NOTES, quote="The lawn")
    with pytest.raises(Rejected, match="may") as caught:
        store.remember_all([NewMemory(RED), flat])
    (refusal,) = store.rejections()
    assert (caught.value.rejection, caught.value.index, live(store)) == (
        "stripped_qualifier",
        1,
        [],
    )
    assert refusal.sentence == "The lawn may be wet, though nobody has looked."


def test_a_quote_that_is_not_in_the_document_is_rejected(store):
    with pytest.raises(Rejected, match="quote_not_found"):
        store.remember(BLUE, document=NOTES, quote="door is blue")


def test_an_unsupported_statement_is_rejected_with_its_words(store):
    queue = "The queue holds 500 jobs."
    with pytest.raises(Rejected, match=r"unsupported.*'9,000'"):
        store.remember("The queue holds 9,000 jobs.", document=queue, quote=queue)
    assert [each.rejection for each in store.rejections()] == ["unsupported"]


def test_a_sentence_that_its_document_takes_back_is_gone(store):
    store.remember(RED, document=RED, document_name="house")
    (memory,) = store.replace_document("house", f"{RED} This turned out to be false.")
    assert memory.status == "expired"


def test_an_admitted_hedge_is_served_with_its_sentence(store):
    store.remember("The lawn may be wet.", document=NOTES, quote="lawn may be wet")
    rendered = store.recall("lawn").render(dates=False)
    assert "- [hedged] The lawn may be wet." in rendered
    assert "The lawn may be wet, though nobody has looked." in rendered


def test_replacing_a_document_expires_only_what_it_no_longer_says(store):
    texts = RED, "The roof is flat.", "The lawn may be wet, though nobody has looked."
    door, roof, lawn = (store.remember(t, document=NOTES, document_name="house") for t in texts)
    store.freeze(lawn.id)
    changed = store.replace_document("house", "The  roof is flat.\n")
    assert {m.id: m.status for m in changed} == {door.id: "expired", lawn.id: "needs_review"}
    assert store.get(roof.id).status == "active"
    assert store.replace_document("house", "The roof is flat.") == []
    with pytest.raises(InvalidInput, match="document named 'hose'"):
        store.replace_document("hose", "Anything.")


def test_a_sentence_that_survives_only_inside_a_denial_is_gone(store):
    store.remember("Paint is free.", document="Paint is free.", document_name="prices")
    (memory,) = store.replace_document("prices", "It is not true that Paint is free.")
    assert memory.status == "expired"

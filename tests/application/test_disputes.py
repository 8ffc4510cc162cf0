"""A dispute ends in a way that a person chose, and a decision covers what they could see."""

from datetime import timedelta

import pytest

from stilltrue import InvalidInput, Rejected, Rule, Status
from tests.world import day, live, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
GUESS = "The door may be blue."


@pytest.fixture(autouse=True)
def verified(store):
    yield
    assert (store.catch_up().pending, store.verify()) == (0, [])


@pytest.fixture(params=["remember", "observe"])
def dispute(request, store):
    """The ids of a memory and of a later guess, by their texts."""
    store.remember(RED)
    getattr(store, request.param)(GUESS)
    return {memory.text: memory.id for memory in store.review()}


def beliefs(store):
    store.catch_up()
    return {memory.text: memory.stance for memory in store.memories()}


@pytest.mark.parametrize("undone_on", [RED, GUESS])
@pytest.mark.parametrize(("kept", "stance"), [(RED, "settled"), (GUESS, "hedged")])
def test_keeping_either_claim_ends_the_other_and_one_undo_reverses_both(
    store, dispute, kept, stance, undone_on
):
    store.keep(dispute[kept])
    assert (beliefs(store), store.review()) == ({kept: stance}, [])
    store.undo(dispute[undone_on])
    assert beliefs(store) == {RED: "disputed", GUESS: "disputed"}


def test_the_older_claim_is_superseded_by_the_newer_one_that_was_kept(store, dispute):
    kept = store.keep(dispute[GUESS], by="Ana")
    assert store.get(dispute[RED]).successor_id == kept.id
    assert [claim.text for claim in kept.replaces] == [RED]
    assert store.why(dispute[RED]).steps[-1].summary == "Ended when its rival was kept by Ana"


def test_a_repeat_does_not_shield_the_rival_from_a_keep(store, dispute):
    store.remember(RED, check=False)
    store.keep(dispute[RED])
    assert beliefs(store) == {RED: "settled"}


@pytest.mark.parametrize(("winner", "loser"), [(RED, GUESS), (GUESS, RED)])
def test_keeping_the_loser_opens_the_dispute_again(store, dispute, winner, loser):
    store.keep(dispute[winner])
    store.keep(dispute[loser])
    assert beliefs(store) == {RED: "disputed", GUESS: "disputed"}
    store.keep(dispute[loser])
    assert list(beliefs(store)) == [loser]


@pytest.mark.parametrize("kept", [RED, GUESS])
def test_two_claims_that_are_both_true_are_never_disputed_again(store, dispute, kept):
    store.keep(dispute[kept], both=True)
    both = {RED: "settled", GUESS: "hedged"}
    assert beliefs(store) == both
    store.observe(GUESS)
    assert (beliefs(store), store.review()) == (both, [])
    store.undo(dispute[kept])
    assert beliefs(store)[RED] == "disputed"


def test_both_needs_a_dispute(store):
    with pytest.raises(InvalidInput, match="in no dispute"):
        store.keep(store.remember(RED).id, both=True)


@pytest.mark.parametrize("later", [[BLUE], ["The door is gone."], [BLUE, GREEN]])
def test_restoring_disputes_what_was_remembered_in_its_own_right(store, later):
    first, *_ = (store.remember(text) for text in [RED, *later])
    store.restore(first.id)
    assert beliefs(store) == {RED: "disputed", later[-1]: "disputed"}
    store.undo(first.id)
    assert beliefs(store) == {later[-1]: "settled"}
    store.restore(first.id)
    store.catch_up()
    store.keep(first.id, both=True)
    store.remember(later[-1])
    assert beliefs(store) == {RED: "settled", later[-1]: "settled"}


def test_restoring_disputes_the_last_word_of_a_remembered_chain(store):
    first = store.remember(RED)
    store.remember(BLUE)
    store.observe(GREEN)
    store.restore(first.id)
    assert beliefs(store) == {RED: "disputed", GREEN: "disputed"}


@pytest.mark.parametrize("change", [BLUE, GUESS, "The door is gone.", "The door is odd."])
def test_evidence_that_was_pending_at_a_keep_is_still_heard(store, change):
    memory = store.remember(RED)
    store.observe(change, defer=True)
    assert store.keep(memory.id).unchecked
    store.catch_up()
    assert [each.id for each in store.review()] == [memory.id]
    assert (store.keep(memory.id).status, live(store)) == ("active", [RED])


def test_retiring_after_an_unseen_change_keeps_its_value(store):
    memory = store.remember(RED)
    store.observe(BLUE, defer=True)
    store.keep(memory.id)
    store.catch_up()
    assert [concern.rule for concern in store.get(memory.id).concerns] == [Rule.UNSEEN]
    assert (store.retire(memory.id).status, live(store)) == ("superseded", [BLUE])


def test_untrusted_evidence_that_was_pending_does_not_undo_a_keep(store):
    memory = store.remember(RED)
    store.observe(BLUE, defer=True, trusted=False)
    store.keep(memory.id)
    store.catch_up()
    assert store.review() == []


def test_a_forgotten_text_is_served_nowhere(store):
    old = store.remember(RED, at=day(1))
    store.observe(BLUE, at=day(5))
    known = store.log()[0].recorded_at
    store.forget(old.id)
    for when in ({}, {"as_of": day(2)}, {"known_at": known}):
        assert "red" not in store.recall("door", **when).render()
    store.undo(old.id)
    assert "red" in store.recall("door").render()


def test_a_forgotten_text_is_not_quoted_as_evidence_either(store):
    store.remember(RED)
    store.forget(store.remember("The door is odd.").id)
    rendered = store.recall("door").render(dates=False)
    assert "needs review" in rendered
    assert "odd" not in rendered


def test_a_frozen_memory_whose_time_passes_goes_to_review():
    now = [day(0)]
    with open_world(clock=lambda: now[0]) as store:
        memory = store.freeze(store.remember(RED, ttl=timedelta(days=2)).id)
        assert store.review() == store.memories("needs_review") == []
        now[0] = day(3)
        assert [c.rule for m in store.review() for c in m.concerns] == [Rule.LAPSED]
        assert store.memories("needs_review") == store.review()
        assert store.memories("expired") == store.memories("active") == []
        assert f"[needs review] {RED}" in store.recall("door").render(dates=False)
        assert store.unfreeze(memory.id).status == "needs_review"
        assert (store.keep(memory.id).status, store.verify()) == ("active", [])


@pytest.mark.parametrize("use", ["remember", "observe"])
def test_a_frozen_memory_whose_source_is_retracted_goes_to_review(store, use):
    store.remember(RED)
    getattr(store, use)(BLUE, source="bot")
    frozen = store.freeze(store.memories()[0].id)
    store.retract_source("bot")
    assert [concern.rule for concern in store.get(frozen.id).concerns] == [Rule.RETRACTED]
    assert (store.retire(frozen.id).status, live(store)) == ("refuted", [RED])


def test_after_unfreezing_the_reason_for_a_review_is_still_true(store):
    memory = store.freeze(store.remember(RED).id)
    store.observe(BLUE)
    (concern,) = store.unfreeze(memory.id).concerns
    assert (concern.rule, "frozen" in concern.reason) == (Rule.UNDECIDED, False)


@pytest.mark.parametrize("after", ["This turned out to be false.", "I may be wrong."])
def test_a_sentence_that_its_document_now_takes_back_is_no_plain_fact(store, after):
    store.remember(RED, document=f"{RED} The roof is flat.", document_name="house")
    assert store.replace_document("house", f"The roof is old. {RED}") == []
    assert [m.status for m in store.replace_document("house", f"{RED} {after}")] == ["expired"]


QUEUE = "The queue holds 500 jobs."


@pytest.mark.parametrize(
    "page",
    [
        "~~{}~~",
        "- ~~Old: {} It is slow.~~ The roof is flat.",
        "<!-- {} -->",
        "Intro.\n\n<!--\nDraft:\n\n{}\n-->",
        '<del class="old">{}</del>',
        "{} (No longer true.)",
        "{} Update: this is outdated.",
        "{} Correction: it holds 900.",
        "{}\n\n**Correction:** the queue has no limit.",
        "{} Actually, it holds 900.",
        "{} Edit: it now holds 900 jobs.",
        "{} That was a mistake.",
        "{} Scratch that.",
        "# Obsolete\n\n{}",
        "# Limits (out of date)\n\n## Queue\n\n{}",
        "No longer true:\n\n- The roof is flat.\n- {}",
        "[OUTDATED] {}",
    ],
)
def test_a_sentence_that_is_struck_or_corrected_expires_and_is_not_admitted_plain(store, page):
    page = page.format(QUEUE)
    store.remember(QUEUE, document=QUEUE, document_name="limits")
    assert [m.status for m in store.replace_document("limits", page)] == ["expired"]
    try:
        again = store.remember(QUEUE, document=page, document_name="limits")
    except Rejected:
        return
    assert again.stance.distorting
    assert store.replace_document("limits", page) == []


@pytest.mark.parametrize(
    ("said", "page"),
    [
        (QUEUE, "~~The queue holds 200 jobs.~~ {} ~~It is slow.~~"),
        (QUEUE, "<!-- {0} -->\n\n{0}"),
        (QUEUE, "Write `<!--` to open one. {} Write `-->` to close it."),
        (QUEUE, "~~~\n{}\n~~~"),
        (QUEUE, "Limits\n~~~~~~\n\n{}\n\nUsage\n~~~~~"),
        (QUEUE, "It takes ~~5 s.\n\n{}\n\nOr ~~6 s."),
        (QUEUE, "{} Correction: the office opens at 9."),
        (QUEUE, "{} Actually, it is rarely full."),
        (QUEUE, "{} Update: it now has 3 workers."),
        (QUEUE, "{}\n\n# Obsolete\n\nThe roof is flat."),
        (QUEUE, "# Obsolete\n\nThe roof is flat.\n\n# Current\n\n{}"),
        (QUEUE, "# Removing obsolete jobs\n\n{}"),
        ("We dropped the cache.", "{} That was a mistake."),
        ("A superseded job is never run.", "# Superseded\n\n{}"),
    ],
)
def test_a_sentence_beside_what_is_struck_or_corrected_stands(store, said, page):
    store.remember(said, document=said, document_name="limits")
    assert store.replace_document("limits", page.format(said)) == []


def test_an_empty_list_of_statuses_matches_nothing(store):
    store.remember(RED)
    assert (store.memories(status=[]), len(store.memories(list(Status)))) == ([], 1)

"""A line comes with what was said around it, but never with words that may not be shown."""

import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.testing import ScriptedSorter
from tests.world import Clock, day, open_world

RED, FLAT, WET = "The door is red.", "The roof is flat.", "The lawn is wet."
THINGS = ["door", "roof", "lawn", "gate", "wall", "shed"]


def user(text, **more):
    return {"role": "user", "content": text, **more}


def block(store, query, limit=1, **options):
    return store.recall(query, limit, **options).render(dates=False)


def test_a_line_has_the_statements_on_either_side_of_it(store):
    store.listen([user(f"{RED} {FLAT} {WET}")])
    assert block(store, "roof") == f'- {FLAT}\n  context: "{RED}"\n  went on: "{WET}"'


def test_lines_that_were_said_together_are_served_together_and_repeat_nothing(store):
    store.listen([user(f"{RED} {FLAT} {WET}")])
    assert block(store, "lawn, then roof", 2) == f'- {FLAT}\n  context: "{RED}"\n- {WET}'


def test_a_question_that_names_the_subject_is_served_and_searched_with_the_statement(store):
    store.remember("The dose of tea is large.")
    store.listen([user("Is wine safe with sertraline? The dose is small.")])
    expected = '- The dose is small.\n  context: "Is wine safe with sertraline?"'
    assert block(store, "sertraline") == expected


def test_a_question_of_the_users_own_earlier_turn_is_no_context(store):
    store.listen([user("Where is Peru?"), {"role": "assistant", "content": "South."}, user(RED)])
    assert block(store, "door") == f"- {RED}"


def test_another_speakers_words_are_named_and_obey_a_filter(store):
    for turn in (user(RED, name="Ana"), user(FLAT, name="Ben")):
        store.listen([turn], key="chat")
    assert block(store, "roof") == f'- [Ben] {FLAT}\n  context, from Ana: "{RED}"'
    assert block(store, "roof", where={"speaker": "Ben"}) == f"- [Ben] {FLAT}"


def test_a_neighbour_that_was_live_then_is_shown_as_of_then(store):
    store.listen([user(f"{RED} {FLAT}")], at=day(0))
    store.observe("The door is gone.", at=day(2))
    assert ("red" in block(store, "roof"), "red" in block(store, "roof", as_of=day(1))) == (
        False,
        True,
    )


def test_a_neighbour_is_checked_against_what_is_pending_before_it_is_shown(store):
    store.listen([user(f"{RED} {FLAT}")], at=day(0))
    store.observe("The door is gone.", at=day(2), defer=True)
    assert block(store, "roof") == f"- {FLAT}"


def test_the_best_line_gives_up_its_neighbours_to_a_tight_budget(store):
    store.listen([user(f"{RED} {FLAT}")])
    assert store.recall("roof", 1).render(20, dates=False) == f"- {FLAT}"


def assistant(text):
    return {"role": "assistant", "content": text}


def leaning(*texts, kinds=None, **options):
    return open_world(sorter=ScriptedSorter(kinds or {}, dependent=texts), **options)


def id_of(store, text):
    return next(memory.id for memory in store.memories() if memory.text == text)


@pytest.mark.parametrize(
    "pasted",
    [
        "Thanks.\n\nOn 1 May 2020, Ana <ana@example.com> wrote:\nZanzibar is the place.",
        "```\n" + "Zanzibar is the place. " * 400 + "\n```",
        "- [said 2020-01-01] Zanzibar is the place.",
    ],
    ids=["mail", "long", "recalled"],
)
def test_what_the_turn_before_pasted_is_no_context(pasted):
    with leaning(RED) as store:
        store.listen([user(pasted), user(RED)])
        assert "Zanzibar" not in (store.get(id_of(store, RED)).context or "")


@pytest.mark.parametrize("verb", ["retract", "erase"])
def test_words_taken_from_a_turn_that_has_expired_still_follow_it(verb):
    clock, asks = Clock(day(0)), "What colour is the Zanzibar office?"
    with leaning(clock=clock) as store:
        heard = store.listen([user(asks, name="Ana"), user(RED, name="Ben")], key="chat")
        clock.now = day(40)
        store.catch_up()
        asked = heard.reports[0].observation_id
        assert store.observation(asked).erased and asks in block(store, "door")
        assert asks not in block(store, "door", where={"speaker": "Ben"})
        getattr(store, verb)(asked)
        assert block(store, "door") == f"- [Ben] {RED}"
        assert verb != "erase" or store.mentions("Zanzibar") == []


@pytest.mark.parametrize("verb", ["forget", "retract", "erase"])
def test_a_question_that_echoes_a_withdrawn_statement_goes_with_it(store, verb):
    store.listen([user(f"The pay is 90k. {FLAT}"), assistant("Is 90k enough?"), user(RED)])
    assert "Is 90k enough?" in block(store, "door")
    getattr(store, verb)(id_of(store, "The pay is 90k."))
    assert "90k" not in block(store, "door")
    assert verb != "erase" or (store.mentions("90k"), store.verify()) == ([], [])


def test_a_question_about_something_else_outlives_an_erasure(store):
    store.listen([user("The pay is 90k."), assistant("And your house?"), user(RED)])
    store.erase(id_of(store, "The pay is 90k."))
    assert "And your house?" in block(store, "door")


def test_a_fact_keeps_the_context_of_a_remark_that_has_expired_or_is_of_another_kind():
    clock, week = Clock(day(0)), timedelta(days=7)
    with leaning(RED, kinds={WET: "passing"}, clock=clock, keep_remarks=week) as store:
        store.listen([user(f"{WET} {RED}")])
        assert WET in block(store, "door", where={"kind": "fact"})
        clock.now = day(9)
        assert store.get(id_of(store, RED)).context == WET


def test_no_way_to_read_a_memory_gives_a_forgotten_context():
    with leaning(RED) as store:
        store.listen([user(f"{FLAT} {RED}")], at=day(0))
        store.observe("The door is odd.", at=day(1))
        door = id_of(store, RED)
        ways = [
            lambda: store.get(door),
            lambda: store.search("door")[0],
            lambda: store.why(door).memory,
            lambda: store.review()[0],
        ]
        assert [way().context for way in ways] == [FLAT] * 4
        store.forget(id_of(store, FLAT))
        assert [way().context for way in ways] == [None] * 4


def test_what_is_forgotten_now_is_not_shown_as_replaced_at_an_earlier_time():
    clock = Clock(day(0))
    with open_world(clock=clock) as store:
        red = store.remember(RED)
        clock.now = day(1)
        store.observe("The door is blue.")
        clock.now = day(3)
        assert "red" in block(store, "door", known_at=day(2))
        store.forget(red.id)
        assert block(store, "door", known_at=day(2)) == "- The door is blue."


def test_a_forgotten_successor_is_no_context():
    blue = "The door is blue."
    with leaning(FLAT, kinds={blue: "passing"}, keep_remarks=timedelta()) as store:
        store.remember(RED, at=day(0))
        store.listen([user(f"{blue} {FLAT}")], at=day(1))
        assert blue in block(store, "roof")
        store.forget(id_of(store, blue))
        assert block(store, "roof") == f"- {FLAT}"


def test_an_order_to_forget_is_no_context():
    order = "Forget that the pay is 90k."
    with leaning(RED, kinds={order: "forget"}) as store:
        store.listen([user(order), user(RED)])
        assert block(store, "door") == f"- {RED}"


FATES = ["kept", "kept", "retired", "forgotten", "retracted", "erased", "pasted", "untrusted"]


@pytest.mark.parametrize("defer", [False, True])
@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(FATES), st.booleans(), st.booleans(), st.booleans()),
        min_size=2,
        max_size=len(THINGS),
    )
)
def test_no_line_shows_a_span_that_is_pasted_retired_forgotten_or_erased(defer, plan):
    """Each statement has a fate; it may open a turn, lean on the words before it, or be hedged."""
    texts = {}
    turns = []
    for thing, (fate, opens, _, hedged) in zip(THINGS, plan, strict=False):
        verb = "may be" if hedged and fate != "retired" else "is"
        texts[thing] = f"The {thing} {verb} {thing}ish."
        trusted = fate != "untrusted"
        if opens or not turns or turns[-1][0] != trusted:
            turns.append((trusted, []))
        turns[-1][1].append(f"\n```\n{texts[thing]}\n```\n" if fate == "pasted" else texts[thing])
    fates = {thing: each[0] for thing, each in zip(THINGS, plan, strict=False)}
    leaning = [texts[thing] for thing, each in zip(THINGS, plan, strict=False) if each[2]]
    with open_world(sorter=ScriptedSorter(dependent=leaning)) as store:
        history = []
        for trusted, sentences in turns:
            turn = user(" ".join(sentences), name=f"Speaker {len(history) % 2}")
            history = [*history, turn] if trusted else []
            store.listen(history or [turn], key="chat", at=day(0), trusted=trusted)
        ids = {memory.text: memory.id for memory in store.memories()}
        for thing, fate in fates.items():
            if fate == "retired":
                store.observe(f"The {thing} is gone.", at=day(1), defer=defer)
            elif verb := {"forgotten": "forget", "retracted": "retract", "erased": "erase"}.get(
                fate
            ):
                getattr(store, verb)(ids[texts[thing]])
        for thing in (thing for thing, fate in fates.items() if fate == "kept"):
            found = store.recall(f"{thing} {thing}ish", 1)
            assert texts[thing] in found.render()
            shown = json.dumps(to_json(found.memories))
            assert [x for x, fate in fates.items() if fate != "kept" and f"{x}ish" in shown] == []

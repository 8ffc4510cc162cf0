"""A line comes with what was said around it, but never with words that may not be shown."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.testing import ScriptedSorter
from tests.world import day, open_world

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

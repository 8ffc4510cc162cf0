"""Forgetting a person: one call lists what names them, and another erases what was chosen."""

import pytest

from stilltrue import InvalidInput, NotFound
from tests.world import live


def test_a_name_is_found_in_any_text_or_name_and_only_as_whole_words(store):
    wanted = {
        store.remember("Ask DANA's team.", check=False).id: ("text",),
        store.observe("Lunch is late.", speaker="Dána Ruiz").observation_id: ("speaker",),
        store.observe("Hello.", source="dana@example.com", trusted=False).observation_id: (
            "source",
        ),
        store.keep(store.remember("The gate is shut.", check=False).id, by="Dana").id: ("by",),
    }
    store.remember("A bandana, and Danae.")
    assert {found.id: found.found_in for found in store.mentions("dana")} == wanted
    store.erase(*wanted)
    assert (store.mentions("dana"), live(store)) == ([], ["A bandana, and Danae."])
    assert store.verify() == []


@pytest.mark.parametrize(
    ("name", "text"),
    [("+44 20 7946 0958", "Call 442079460958."), ("2079460958", "Call (20) 7946-0958."),
     ("Dana Whitfield", "See dana_whitfield."), ("田中", "昨日田中さんに会った")],
)  # fmt: skip
def test_spacing_and_punctuation_hide_nothing(store, name, text):
    store.remember(text, check=False)
    assert [found.text for found in store.mentions(name)] == [text]


def test_a_name_needs_a_letter_and_an_erasure_is_all_or_none(store):
    memory = store.remember("The door is red.")
    with pytest.raises(InvalidInput, match="no letter"):
        store.mentions("?!")
    with pytest.raises(NotFound):
        store.erase(memory.id, "ffffffffffff")
    assert live(store) == [memory.text]


def test_observations_are_listed_by_the_page(store):
    ids = [store.observe(f"Note {number}.").observation_id for number in range(5)]
    assert [seen.id for seen in store.observations(limit=2, after=ids[1])] == ids[2:4]


def test_still_in_sees_through_case_spacing_and_punctuation(store):
    pin = store.remember("My PIN is 4821.")
    other = store.observe("so, my  pin is: 48-21!").observation_id
    assert store.erase(pin.id).still_in == (other,)


def test_erasing_a_successor_takes_its_sentence_out_of_the_observation(store):
    old = store.remember("The code is old.")
    seen = store.observe("Lovely weather. The code is Quokka. See you.").observation_id
    assert store.erase(store.get(old.id).successor_id).still_in == ()
    assert store.observation(seen).text.split() == ["Lovely", "weather.", "See", "you."]
    assert "Quokka" not in repr(store.why(old.id, reveal=True))
    assert (store.get(old.id).status, store.verify()) == ("superseded", [])


def test_an_observation_that_was_only_its_successor_is_erased_with_it(store):
    old = store.remember("The code is old.")
    seen = store.observe("The code is Quokka.", speaker="Dana").observation_id
    assert seen in store.erase(store.get(old.id).successor_id).erased
    assert store.mentions("Dana") == []


def test_the_space_around_a_name_or_a_text_makes_no_second_one(store):
    first = store.remember("The door is red.", source="wiki ")
    assert store.remember("The door is red. ", source="wiki").id == first.id
    store.retract_source("wiki")
    assert live(store) == []

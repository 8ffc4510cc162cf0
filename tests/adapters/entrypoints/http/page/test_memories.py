"""Finding memories, and adding them."""

from datetime import date

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from stilltrue import NewMemory
from stilltrue.adapters.entrypoints.cli.main import app
from tests.adapters.entrypoints.http.page.browsing import button
from tests.world import day


def test_the_slider_shows_the_store_as_it_was(page, visit, story):
    page.clock.set_fixed_time(day(300))
    visit("memories")
    door = page.locator(".row .words", has_text="door")
    expect(door).to_have_text("The door is green.")
    slider = page.get_by_role("slider")
    slider.click()  # In the middle, which is day 150.
    expect(door).to_have_text("The door is blue.")
    slider.press("Home")
    expect(page.locator(".row .words")).to_have_text(["The door is red."])
    page.get_by_label("As of").fill("2020-05-01T12:00")
    expect(door).to_have_text("The door is blue.")
    page.reload()
    expect(page.locator(".summary")).to_contain_text("4 memories, as of May 1, 2020")
    page.get_by_role("button", name="Now").click()
    expect(door).to_have_text("The door is green.")


def test_memories_are_searched_filtered_and_paged(page, visit, store, story):
    store.within("many").remember_all(NewMemory(f"Note {number}.") for number in range(70))
    visit("memories")
    rows = page.locator(".row .words")
    page.get_by_label("Search").fill("roof")
    expect(rows.first).to_have_text("The roof is slate.")
    page.get_by_label("Search").fill("")
    page.get_by_label("Stance").select_option("disputed")
    expect(rows).to_have_text(["The lawn may be long.", "The lawn is short."])
    page.get_by_label("Source").fill("wiki")
    expect(rows).to_have_text(["The lawn is short."])
    page.get_by_label("Status").select_option("superseded")
    expect(page.get_by_text("No memory matches")).to_be_visible()
    page.get_by_label("Stance").select_option("")
    expect(rows).to_have_text(["The door is red."])
    page.get_by_label("Namespace").select_option("many")
    expect(rows).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_text([f"Note {number}." for number in reversed(range(70))])


def test_search_finds_a_retired_memory_and_nothing_for_nonsense(page, visit, story):
    visit("memories")
    page.get_by_label("Search").fill("red")
    expect(page.locator(".retired .words").first).to_have_text("The door is red.")
    expect(page.get_by_label("Status")).to_have_value("all")
    page.get_by_label("Search").fill("xqzv blorp wibble")
    expect(page.get_by_text("No memory matches")).to_be_visible()


def test_a_source_is_offered_and_filters_a_whole_search_by_any_part(page, visit, store):
    near = (NewMemory(f"Parcel {number}.", source="wiki") for number in range(300))
    far = NewMemory("One parcel went to the wrong depot last week.", source="Équipe Wiki")
    store.remember_all([far, *near], check=False)
    visit("memories")
    page.get_by_label("Search").fill("parcel")
    expect(page.locator(".row")).to_have_count(50)
    page.get_by_label("Source").fill("éQUI")
    expect(page.locator(".row .words")).to_have_text([far.text])
    options = page.locator("#sources option")
    expect(options).to_have_count(2)
    assert [each.get_attribute("value") for each in options.all()] == ["wiki", far.source]


def test_the_place_outlasts_show_more_a_write_elsewhere_and_a_look_at_why(
    page, visit, store, tmp_path
):
    store.remember_all((NewMemory(f"Note {n}.", at=day(n)) for n in range(120)), check=False)
    rows, mark = page.locator(".row"), page.locator(".row", has_text="Note 71.")
    visit("memories")
    button(page, "Show more").scroll_into_view_if_needed()
    place = pytest.approx(mark.bounding_box()["y"], abs=2)
    button(page, "Show more").click()
    expect(rows).to_have_count(100)
    assert mark.bounding_box()["y"] == place
    CliRunner().invoke(
        app, ["remember", "A new one.", "--defer", "--no-check", "--db", f"{tmp_path}/memory.db"]
    )
    expect(rows.first).to_contain_text("A new one.")
    assert mark.bounding_box()["y"] == place
    mark.click()
    expect(page.locator("h1")).to_have_text("Note 71.")
    page.go_back()
    expect(rows).to_have_count(100)
    assert mark.bounding_box()["y"] == place


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ("America/New_York", "2020-03-08T04:30"),
        ("America/New_York", "2020-11-01T03:30"),
        ("Europe/Berlin", "2020-03-29T01:30"),
        ("Australia/Sydney", "2020-10-03T23:30"),
    ],
)
def test_a_time_near_a_change_of_the_clocks_stays_as_picked(new_page, api, store, zone, time):
    store.remember("The door is red.", at=date(2020, 1, 15))
    page = new_page(timezone_id=zone)
    page.goto(f"{api.base_url}/#/memories")
    page.get_by_label("As of").fill(time)
    expect(page.locator(".summary")).to_contain_text(f"{int(time[11:13]) % 12}:30")
    page.reload()
    expect(page.get_by_label("As of")).to_have_value(time)
    expect(page.locator(".row time")).to_have_text("Jan 15, 2020")


@pytest.mark.parametrize("view", ["review", "memories", "add"])
def test_an_empty_store_takes_a_memory_right_there(page, visit, store, view):
    visit(view)
    page.get_by_label("A memory").fill("The door is red.")
    button(page, "Remember").dblclick()
    expect(page.locator(".row .words")).to_have_text("The door is red.")
    assert [len(store.history(memory.id)) for memory in store.memories()] == [1]


@pytest.mark.parametrize(
    ("chat", "speaker"),
    [
        ("Assistant: The gate is shut.\nNote: The lawn is long.\nUser: The door is blue.", None),
        ("You said:\nThe door is blue.\nChatGPT said:\nThe gate is shut.", None),
        ("**Dana:** The door is blue.\n\n**Claude:** Noted.\nTip: The gate is shut.", "Dana"),
        ('[{"role": "user", "content": "The door is blue."}]', None),
        (
            '{"role": "ai", "content": "Hi."}\n{"role": "user", "content": "The door is blue."}',
            None,
        ),
    ],
)
def test_a_pasted_chat_keeps_only_what_the_user_said(page, visit, store, chat, speaker):
    store.remember("The door is red.", at=day(0))
    visit("add")
    page.get_by_label("A chat").fill(chat)
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored, and 1 changed")
    assert [(x.text, x.speaker) for x in store.memories()] == [("The door is blue.", speaker)]


def test_a_person_named_ai_is_heard_and_a_skipped_turn_is_said_to_be(page, visit, store):
    said = {"role": "user", "content": "The code is 4711."}
    store.erase(store.listen([said]).reports[0].observation_id)
    visit("add")
    page.get_by_label("A chat").fill("Ai: The code is 4711.\nBot: Noted.\nAi: The door is blue.")
    button(page, "Listen").click()
    expect(page.locator(".outcome")).to_contain_text("Skipped 1 message in the place of an erased")
    assert [(x.text, x.speaker) for x in store.memories()] == [("The door is blue.", "Ai")]


def test_a_chat_that_was_cut_short_is_refused_and_stays_in_its_field(page, visit, store):
    visit("add")
    page.get_by_label("A chat").fill('[{"role": "user", "content": "The door')
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    expect(button(page, "Listen")).to_be_disabled()
    expect(page.get_by_label("A chat")).not_to_be_empty()
    assert store.log() == []

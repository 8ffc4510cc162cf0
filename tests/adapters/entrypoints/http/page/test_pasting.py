"""Pasting a chat: its turns are shown and corrected first, and one Undo takes it back."""

import pytest
from playwright.sync_api import expect

from stilltrue.testing import ScriptedSorter
from tests.adapters.entrypoints.http.page.browsing import PHONE, button
from tests.world import day, live, open_world

RED, BLUE, FLAT = "The door is red.", "The door is blue.", "The roof is flat."


@pytest.fixture
def store(tmp_path, judge):
    sorter = ScriptedSorter(lambda text: "forget" if "Forget" in text else None)
    with open_world(tmp_path / "memory.db", judge, sorter=sorter) as opened:
        yield opened


def tick(page, name):
    return page.get_by_role("checkbox", name=name, exact=True)


def test_the_user_is_chosen_and_a_turn_left_out_before_anything_is_stored(page, visit, store):
    page.set_viewport_size(PHONE)
    visit("add")
    chat = f"[10:32] Dana Lee: {BLUE}\n[10:33] Bo: The gate is shut.\n[10:34] Dana Lee: {FLAT}"
    page.get_by_label("A chat").fill(chat)
    expect(page.locator(".turns li")).to_have_count(3)
    expect(button(page, "Listen")).to_be_disabled()
    tick(page, "Dana Lee").check()
    tick(page, "Hear turn 3").uncheck()
    expect(page.locator(".turns")).to_contain_text("1 of 3 turns will be heard")
    assert (store.log(), page.evaluate("document.body.scrollWidth")) == ([], PHONE["width"])
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored")
    assert [(x.text, x.speaker) for x in store.memories()] == [(BLUE, "Dana Lee")]


def test_an_unknown_layout_is_said_to_be_and_is_stored_only_if_claimed(page, visit, store):
    visit("add")
    page.get_by_label("A chat").fill(BLUE)
    expect(page.locator(".turns")).to_contain_text("The layout isn't recognised")
    expect(button(page, "Listen")).to_be_disabled()
    tick(page, "unlabelled").check()
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored")
    assert [(x.text, x.speaker) for x in store.memories()] == [(BLUE, None)]


def test_an_unclear_date_is_asked_about(page, visit, store):
    visit("add")
    page.get_by_label("A chat").fill(f"02/04/2025, 10:32 - Dana: {BLUE}")
    tick(page, "Dana").check()
    expect(button(page, "Listen")).to_be_disabled()
    page.get_by_label("Dates").select_option(label="Day first")
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored")
    assert store.memories()[0].at.month == 4


def test_a_chat_among_people_is_heard_as_its_export_is(page, visit, store):
    lines = [f"Dana: {RED}", "Kim: Is the gate shut?", f"Dana: {FLAT}", "Dana: Forget the door."]
    visit("add")
    page.get_by_label("A chat").fill("".join(f"13/04/2025, 10:32 - {x}\n" for x in lines))
    tick(page, "Dana").check()
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("2 memories stored")
    assert live(store) == [RED, FLAT]
    assert {x.speaker for x in store.memories()} == {None}
    assert "gate" not in repr([store.memories(), store.observations()])


def test_one_undo_takes_an_import_back_and_it_can_be_corrected(page, visit, store):
    store.remember(RED, at=day(0))
    visit("add")
    page.get_by_label("A chat").fill(f"You said\n{BLUE}\nGemini said\nGood.\nYou said\n{FLAT}")
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("2 memories stored, and 1 changed")
    button(page, "Undo the import").dblclick()
    expect(page.locator(".outcome h2")).to_have_text("The import was taken back: 2 turns")
    assert live(store) == [RED]
    tick(page, "Hear turn 1").uncheck()
    button(page, "Listen").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored")
    assert live(store) == [RED, FLAT]
    page.reload()
    button(page, "Undo the import").click()
    expect(page.locator(".outcome h2")).to_have_text("The import was taken back: 1 turn")
    assert live(store) == [RED]


@pytest.mark.parametrize("view", ["review", "memories", "add"])
def test_an_empty_store_says_what_a_pasted_chat_had_it_forget(page, visit, store, view):
    visit(view)
    page.get_by_label("A chat").fill(f"User: {RED} {FLAT}\nBot: Noted.\nUser: Forget the door.")
    button(page, "Listen").click()
    told = page.locator(".notice", has_text="Forgotten, as the user asked")
    expect(told).to_contain_text(RED)
    with page.expect_response("**/v1/status*"):  # It outlasts the frame's next poll.
        pass
    expect(told).to_be_visible()
    expect(page.locator(".outcome h2")).to_have_text("2 memories stored, and 1 forgotten")
    assert live(store) == [FLAT]

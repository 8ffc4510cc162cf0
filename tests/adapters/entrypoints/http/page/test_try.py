"""Previewing an observation, and applying just that."""

from threading import Event

from playwright.sync_api import expect

from tests.adapters.entrypoints.http.page.browsing import button
from tests.adapters.entrypoints.http.serving import PATIENCE
from tests.world import live, read

NOTE = "\n".join(["The gate is open.", *(f"Item {n} was discussed." for n in range(14))])


def preview(page, text):
    page.get_by_label("Observation").fill(text)
    button(page, "Preview").click()


def test_try_changes_nothing_until_it_is_applied(page, visit, store, story):
    before = store.log()
    visit("try")
    page.get_by_label("Observation").fill("The gate is open.")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".verdict .badge")).to_have_text("would be superseded")
    assert store.log() == before
    page.get_by_label("Observation").fill("The gate is ajar.")
    expect(page.get_by_role("button", name="Apply")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Applied. 1 memory changed")).to_be_visible()
    assert "The gate is ajar." in live(store)


def test_a_long_note_shows_progress_and_results_and_can_be_cancelled(
    page, visit, store, story, judge
):
    go_on, before = Event(), store.log()
    judge.script = lambda pair: (
        ("Item 3" not in pair.evidence or go_on.wait(PATIENCE)) and read(pair)
    )
    visit("try")
    preview(page, NOTE)
    expect(page.locator(".verdict .badge")).to_have_text("would be superseded")
    expect(page.get_by_role("progressbar")).to_have_js_property("value", 4)
    button(page, "Cancel").click()
    expect(page.get_by_text("Not all of it was read")).to_be_visible()
    expect(button(page, "Apply")).to_have_count(0)
    go_on.set()
    page.get_by_role("link", name="Memories").click()
    expect(page.locator(".row").first).to_be_visible()
    assert not any("Item 9" in pair.evidence for pair in judge.asked)
    assert store.log() == before


def test_a_new_fact_is_offered_and_remembered_if_wanted(page, visit, store, story):
    lines = [
        "The gate is open",
        "The door is green",
        "The shed is new",
        "The pond is dry",
        "Lunch?",
    ]
    visit("try")
    preview(page, "\n".join(lines))
    expect(page.locator(".facts .check")).to_have_text(["The shed is new", "The pond is dry"])
    page.get_by_label("The pond is dry", exact=True).check()
    button(page, "Apply").click()
    expect(page.get_by_text("Applied. 1 memory changed")).to_be_visible()
    assert [line for line in lines if line in live(store)] == [lines[0], lines[3]]
    button(page, "Remember").click()
    expect(page.locator(".facts .badge")).to_have_text(["remembered"] * 2)
    assert lines[2] in live(store)


def test_a_change_since_the_preview_is_shown_before_anything_is_applied(page, visit, store, story):
    visit("try")
    preview(page, "The gate is open.")
    expect(button(page, "Apply")).to_be_visible()
    store.freeze(story["gate"])
    before = store.log()
    button(page, "Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("now would go to review, not superseded")
    assert store.log() == before
    store.remember("The shed is new.")  # A change that makes no difference holds nothing up.
    button(page, "Apply").click()
    expect(page.locator(".verdict .badge")).to_have_text("sent to review")


def test_the_text_and_its_preview_outlast_a_link(page, visit, story):
    visit("try")
    page.get_by_label("Speaker").fill("Meg")
    preview(page, "The gate is open.")
    expect(button(page, "Apply")).to_be_visible()
    page.get_by_role("link", name="The gate is shut.").click()
    expect(page.locator("h1")).to_have_text("The gate is shut.")
    page.go_back()
    expect(button(page, "Apply")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Observation")).to_have_value("The gate is open.")
    expect(page.get_by_label("Speaker")).to_have_value("Meg")


def test_a_judge_that_fails_is_never_shown_as_no_change(page, visit, judge, store, story):
    visit("try")
    judge.down = True
    preview(page, "The gate is open.")
    expect(page.get_by_role("alert")).to_contain_text("isn’t answering")
    expect(page.get_by_text("no route to the judge")).to_be_hidden()
    page.get_by_text("Details").click()
    expect(page.get_by_text("no route to the judge")).to_be_visible()
    judge.down = False
    button(page, "Try again").click()
    expect(button(page, "Apply")).to_be_visible()
    judge.down = True  # The votes that were shown are the ones that are applied.
    button(page, "Apply").click()
    expect(page.get_by_text("Applied. 1 memory changed")).to_be_visible()
    assert "The gate is open." in live(store)

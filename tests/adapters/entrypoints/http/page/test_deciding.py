"""A decision is signed, seen by others, never lost, and undone once."""

import json

import pytest
from playwright.sync_api import expect

from stilltrue.adapters.entrypoints.http.access import load_tokens
from tests.adapters.entrypoints.http.page.browsing import (
    PHONE,
    button,
    deciders,
    flood,
    on_screen,
    poll,
)
from tests.adapters.entrypoints.http.serving import serving
from tests.world import day, live

TOKEN = "first-0123456789"


def sign_in(page, api):
    page.goto(str(api.base_url))
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")


def leave_once_answered(page):
    """Another view is shown only once every decision has been answered."""
    page.get_by_role("link", name="Memories", exact=True).click()


@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_a_key_leaves_the_name_and_the_log_has_it(page, visit, api, store, key):
    flood(store, 1)
    visit("review")
    page.get_by_label("Deciding as").fill("Kim")
    page.keyboard.press(key)
    page.keyboard.press("k")
    expect(button(page, "Undo")).to_be_visible()
    assert [(x["type"], x["by"]) for x in api.get("/v1/log").json() if x["by"]] == [("Kept", "Kim")]


def test_whoever_has_the_last_item_open_is_told_who_did_what(page, visit, store):
    (id,) = flood(store, 1)
    visit("review")
    expect(on_screen(page)).to_be_visible()
    store.retire(id, by="Ana")
    poll(page)
    expect(page.get_by_role("alert")).to_have_text("Retired by Ana.")
    expect(page.get_by_text("Nothing to review")).to_be_hidden()
    store.erase(id)
    poll(page)
    expect(page.locator("main")).not_to_contain_text("Ana")
    button(page, "Next").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_a_decision_on_the_other_claim_is_told_too(page, visit, store):
    lawn = store.remember("The lawn is short.", at=day(0))
    store.observe("The lawn may be long.")
    visit("review")
    expect(on_screen(page)).to_be_visible()
    store.retire(store.get(lawn.id).rivals[0].id, by="Ana")
    poll(page)
    expect(page.get_by_role("alert")).to_contain_text("The lawn may be long. Retired by Ana.")


def test_why_tells_of_anothers_decision_before_it_takes_one(page, visit, store):
    (id,) = flood(store, 1)
    visit(f"why/{id}")
    page.get_by_label("Deciding as").fill("Kim")
    store.keep(id, by="Ana")
    poll(page)
    expect(page.locator(".meanwhile")).to_contain_text("Kept by Ana.")
    expect(button(page, "Retire")).to_have_count(0)
    expect(page.get_by_label("Deciding as")).to_be_focused()
    button(page, "Go on").click()
    button(page, "Retire").click()
    button(page, "Undo").click()
    expect(button(page, "Retire")).to_be_visible()  # One's own decisions are no news.
    assert deciders(store, id) == [("Kept", "Ana"), ("Retired", "Kim"), ("DecisionUndone", "Kim")]


def test_restore_keeps_the_keyboards_focus(page, visit, store):
    id = store.retire(store.remember("The door is red.").id).id
    visit(f"why/{id}")
    button(page, "Restore").press("Enter")
    expect(button(page, "Freeze")).to_be_focused()


def lose_the_reply(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize(
    ("action", "path", "event"),
    [("Keep the memory", "keep", "Kept"), ("Dismiss them all", "dismiss", "Dismissed")],
)
def test_a_lost_reply_is_asked_for_again(page, visit, store, action, path, event):
    ids = flood(store, 2)
    store.within("other").remember("The door is red.", at=day(50))
    store.within("other").observe("The door is blue.", source="scraper", trusted=False)
    page.route(f"**/{path}?*", lose_the_reply, times=1)
    page.route("**/undo?*", lose_the_reply, times=1)
    visit("review")
    button(page, action).click()
    button(page, "Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone:")
    expect(page.locator("#count")).to_have_text("3")
    assert [x for x, _ in deciders(store, ids[0])] == [event, "DecisionUndone"]


def test_the_page_says_that_it_cant_tell_while_the_server_is_silent(page, visit, store):
    flood(store, 1)
    page.route("**/keep?*", lose_the_reply)
    visit("review")
    button(page, "Keep the memory").click()
    expect(page.locator("#toast")).to_contain_text("may or may not be saved")
    page.unroute("**/keep?*")
    expect(button(page, "Undo")).to_be_visible()


@pytest.mark.parametrize("key", "okbr")
def test_a_decision_that_opened_a_dispute_is_undone_after_the_one_that_ended_it(
    page, visit, store, key
):
    door = store.remember("The door is red.", at=day(0))
    store.remember("The door is blue.", at=day(1))
    visit(f"why/{door.id}")
    button(page, "Restore").click()
    expect(button(page, "Undo")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".side .claim")).to_have_count(2)
    page.keyboard.type(f"{key}uu")
    expect(page.locator("#toast")).to_contain_text("Undone: The door is red.")
    expect(page.locator("#toast [data-once]")).to_have_count(0)
    leave_once_answered(page)
    expect(page.locator(".row .words")).to_have_text(["The door is blue."])
    assert (live(store), store.review()) == (["The door is blue."], [])


def test_a_long_undo_shows_progress_and_is_one_undo(page, visit, store):
    ids, waiting = flood(store, 6), []
    page.route(f"**/{ids[3]}/undo?*", lambda route: waiting.append(route))
    visit("review")
    button(page, "Keep the memory").click()
    expect(page.locator("#count")).to_have_text("5")
    button(page, "Dismiss them all").click()
    expect(page.locator("#toast")).to_contain_text("Dismissed for 5")
    with page.expect_request(f"**/{ids[3]}/undo?*"):
        button(page, "Undo").click()
    expect(page.get_by_role("progressbar")).to_have_js_property("value", 2)
    expect(button(page, "Undo")).to_have_count(0)
    page.keyboard.press("u")
    waiting[0].continue_()
    expect(button(page, "Undo more")).to_be_visible()
    leave_once_answered(page)
    expect(page.locator(".row")).to_have_count(6)
    assert [memory.id for memory in store.review()] == ids[1:]


def test_a_token_for_a_prefix_starts_in_a_namespace_that_exists(page, store, tmp_path):
    store.within("customers/acme").remember("The door is red.")
    file = tmp_path / "tokens.json"
    file.write_text(json.dumps([{"token": TOKEN, "namespaces": ["customers/*"]}]))
    with serving(store, tokens=load_tokens(file, None)) as api:
        sign_in(page, api)
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.get_by_role("link", name="Memories", exact=True).click()
        expect(page.locator(".row .words")).to_have_text("The door is red.")
        expect(page.locator("#namespace option")).to_have_text(["customers/acme"])


def test_a_token_that_is_made_read_only_loses_its_buttons(page, store, tmp_path):
    flood(store, 3)
    file = tmp_path / "tokens.json"
    file.write_text(json.dumps([{"token": TOKEN}]))
    with serving(store, tokens=load_tokens(file, None)) as api:
        sign_in(page, api)
        button(page, "Keep the memory").click()
        expect(button(page, "Undo")).to_be_visible()
        (tmp_path / "new").write_text(json.dumps([{"token": TOKEN, "read_only": True}]))
        (tmp_path / "new").replace(file)
        poll(page)
        expect(page.locator("#toast")).to_contain_text("may now only read")
        expect(page.get_by_text("so you can’t decide")).to_be_visible()
        expect(page.locator("[data-once]")).to_have_count(0)


def test_a_reload_of_why_keeps_the_whole_queue(page, visit, store):
    for name in "ab":
        flood(store.within(name), 1)
    visit("review")
    page.get_by_role("link", name="See why").click()
    expect(page.locator(".timeline")).to_be_visible()
    page.reload()
    expect(page.locator(".timeline")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".queue button")).to_have_count(2)


def test_a_long_source_leaves_the_buttons_on_a_phones_screen(new_page, api, store):
    source = "https://example.com/" + "w" * 180
    id = store.remember("The door is red.", source=source, at=day(0)).id
    store.observe("The door is blue.", source=source, trusted=False)
    flood(store, 2, source)
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    for view, names in (
        ("review", ["Keep the memory", "Retire it", "Dismiss them all"]),
        (f"why/{id}", ["Keep", "Retire"]),
    ):
        page.goto(f"{api.base_url}/#/{view}")
        for name in names:
            expect(button(page, name)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

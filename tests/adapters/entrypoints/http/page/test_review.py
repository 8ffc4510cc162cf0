"""Clearing the queue, alone and with others."""

import pytest
from playwright.sync_api import expect

from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.page.browsing import (
    PHONE,
    button,
    deciders,
    flood,
    on_screen,
    poll,
)
from tests.adapters.entrypoints.http.serving import eventually, serving
from tests.world import day, live

ROOF, LAWN, LONG = "The roof is slate.", "The lawn is short.", "The lawn may be long."


def test_a_review_is_cleared_on_one_key_and_undone_on_another(page, visit, store, story):
    visit("review")
    expect(page.locator(".side .claim").first).to_have_text("The roof is slate.")
    expect(page.locator(".side mark")).to_have_text("The roof is tin.")
    expect(page.locator(".reason p")).to_have_text("It says otherwise, but the memory was frozen.")
    page.get_by_label("Deciding as").press_sequentially("Kurt")  # Typing decides nothing.
    page.locator("h1").click()
    page.keyboard.press("r")
    expect(page.locator("#count")).to_have_text("1")
    eventually(lambda: not store.get(story["roof"]).status.live)
    assert [step.by for step in store.why(story["roof"]).steps if step.by] == ["owner", "Kurt"]

    expect(page.locator(".side .claim").first).to_have_text("The lawn is short.")
    page.keyboard.press("u")
    expect(page.locator(".side .claim").first).to_have_text("The roof is slate.")
    assert store.get(story["roof"]).status == "needs_review"

    page.keyboard.press("k")
    expect(page.locator(".side .claim")).to_have_text(
        ["The lawn is short.", "The lawn may be long."]
    )
    page.keyboard.press("k")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    eventually(lambda: store.review() == [])
    assert {store.get(story[thing]).status for thing in ("roof", "lawn")} == {"active"}


def test_a_key_never_decides_a_memory_that_slid_in_unseen(page, visit, store, story):
    visit("review")
    expect(page.locator(".side .claim").first).to_have_text("The roof is slate.")
    store.keep(story["roof"], by="someone else")
    poll(page)
    expect(page.get_by_text("This one was just settled")).to_be_visible()
    page.keyboard.press("r")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".side .claim").first).to_have_text("The lawn is short.")
    assert store.get(story["lawn"]).status.live and store.get(story["roof"]).status.live


@pytest.mark.parametrize(
    ("choice", "served"),
    [
        ("Keep the memory", [LAWN]),
        ("Keep the other", [LONG]),
        ("Both are true", [LAWN, LONG]),
    ],
)
def test_a_dispute_ends_as_chosen_and_one_undo_opens_it_again(page, visit, store, choice, served):
    store.remember(LAWN, at=day(0))
    store.observe(LONG)
    visit("review")
    button(page, choice).click()
    expect(button(page, "Undo")).to_be_visible()
    assert (live(store), store.review()) == (served, [])
    button(page, "Undo").click()
    expect(page.get_by_text("Undone:")).to_be_visible()
    expect(page.locator(".side .claim")).to_have_text([LAWN, LONG])
    assert len(store.review()) == 2


@pytest.mark.parametrize("gap", [0, 150])
def test_a_double_click_is_one_decision(page, visit, store, gap):
    ids = flood(store, 4)
    visit("review")
    button(page, "Keep the memory").dblclick(delay=gap)
    expect(page.locator("#count")).to_have_text("3")
    button(page, "Keep the memory").click()
    expect(page.locator("#count")).to_have_text("2")
    button(page, "Undo").dblclick(delay=gap)
    expect(on_screen(page)).to_have_text("The box1 is full.")
    page.get_by_role("link", name="Memories").click()  # It waits for any decision on its way.
    expect(page.locator(".row")).to_have_count(4)
    assert [memory.id for memory in store.review()] == ids[1:]


def test_undo_never_takes_back_another_persons_decision(page, visit, store, story):
    visit("review")
    button(page, "Keep the memory").click()
    expect(button(page, "Undo")).to_be_visible()
    store.retire(story["roof"], by="Ana")
    button(page, "Undo").click()
    expect(page.locator("#toast")).to_contain_text("changed since you saw it: Retired by Ana")
    assert deciders(store, story["roof"])[1:] == [("Kept", "user"), ("Retired", "Ana")]


def test_two_people_each_undo_their_own(new_page, api, store):
    ids = flood(store, 3)
    first, second = pages = new_page(), new_page()
    for page, left in zip(pages, "21", strict=True):
        page.goto(str(api.base_url))
        button(page, "Retire it").click()
        expect(page.locator("#count")).to_have_text(left)
    first.keyboard.press("u")
    expect(on_screen(first)).to_have_text("The box0 is full.")
    assert [store.get(id).status for id in ids] == ["needs_review", "refuted", "needs_review"]
    expect(button(second, "Undo")).to_be_visible()


def test_a_decision_on_what_has_changed_is_refused_and_stops_the_keys(page, visit, store, story):
    visit("review")
    page.get_by_role("button", name=LAWN).click()
    expect(page.locator(".ballot")).to_be_visible()
    store.freeze(store.get(story["lawn"]).rivals[0].id, by="Ana")
    page.keyboard.press("k")
    expect(page.get_by_role("alert")).to_contain_text("Frozen by Ana")
    page.keyboard.press("k")
    button(page, "Look again").click()
    expect(page.locator(".against")).to_contain_text("frozen")
    assert len(store.review()) == 3
    page.keyboard.press("k")
    eventually(lambda: LONG not in live(store))


def test_a_refusal_is_told_even_after_leaving_the_queue(page, visit, store, story):
    waiting = []
    visit("review")
    page.route("**/keep?*", lambda route: waiting.append(route))
    button(page, "Keep the memory").click()
    page.get_by_role("link", name="Memories").click()
    store.retire(story["roof"], by="Ana")
    waiting[0].continue_()
    expect(page.locator("#toast")).to_contain_text(f"Not saved: {ROOF} It has changed")


def test_new_evidence_is_never_decided_unseen(page, visit, store, story):
    visit("review")
    expect(on_screen(page)).to_have_text(ROOF)
    store.observe("The roof is thatch.")
    poll(page)
    button(page, "Look again").click()
    expect(page.locator(".against mark")).to_have_text(["The roof is thatch.", "The roof is tin."])


def test_undo_the_selection_and_the_place_outlast_a_look_at_why(page, visit, store):
    ids = flood(store, 30)
    visit("review")
    page.get_by_role("button", name="The box20 is").click()
    page.keyboard.press("k")
    expect(page.locator("#count")).to_have_text("29")
    top = page.locator(".queue").evaluate("list => list.scrollTop")
    page.get_by_role("link", name="See why").click()
    expect(page.locator("h1")).to_have_text("The box21 is full.")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(on_screen(page)).to_have_text("The box21 is full.")
        assert page.locator(".queue").evaluate("list => list.scrollTop") == top > 0
    button(page, "Undo").click()
    expect(on_screen(page)).to_have_text("The box20 is full.")
    assert store.get(ids[20]).status == "needs_review"


def test_one_action_dismisses_all_that_a_source_caused_and_nothing_else(page, visit, store):
    ids = flood(store, 60)
    store.observe("The box7 is odd.", source="scraper")
    visit("review")
    expect(page.locator(".queue .meta").first).to_have_text("untrusted sourcescraper")
    expect(page.locator(".floods")).to_contain_text("untrusted source scraper sent 60 memories")
    button(page, "Dismiss them all").click()
    expect(page.locator(".side .claim")).to_have_text(["The box7 is full.", "The box7 is odd."])
    assert [memory.id for memory in store.review()] == [ids[7]]
    button(page, "Undo").click()
    expect(page.locator("#count")).to_have_text("60")


def test_no_key_is_dropped_however_slow_the_server(page, visit, store):
    ids, waiting = flood(store, 12), []
    # A route that is added to an open page can miss the page's next request.
    page.route("**/keep?*", lambda route: waiting.append(route), times=1)
    visit("review")
    expect(on_screen(page)).to_be_visible()
    page.keyboard.type("krkkrkkkkr")
    expect(on_screen(page)).to_have_text("The box10 is full.")
    assert len(store.review()) == 12
    waiting[0].continue_()
    expect(page.locator("#count")).to_have_text("2")
    assert "".join(x[0].lower() for id in ids for x, _ in deciders(store, id)) == "krkkrkkkkr"


def test_one_queue_covers_the_namespaces_that_a_token_reaches(page, store):
    ids = {name: flood(store.within(name), 2, f"{name} form") for name in ("a", "b", "secret")}
    grant = Grant(token="team-0123456789ab", namespaces=("a", "b"))
    with serving(store, tokens=Tokens([grant])) as api:
        page.goto(str(api.base_url))
        page.get_by_label("Token").fill(grant.token)
        page.keyboard.press("Enter")
        expect(page.locator(".queue button")).to_have_count(4)
        page.locator(".queue button", has_text="in b").first.click()
        page.get_by_role("link", name="See why").click()
        expect(page.locator(".timeline")).to_contain_text("b form")
        page.get_by_role("link", name="Review").click()
        button(page, "Retire it").click()
        expect(page.locator("#count")).to_have_text("3")
        assert store.within("b").get(ids["b"][0]).status == "refuted"
        page.get_by_label("Namespace").select_option("a")
        expect(page.locator("#count")).to_have_text("2")
        assert "secret" not in page.content()


def test_on_a_phone_the_toast_covers_no_button(new_page, api, store, story):
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    page.goto(str(api.base_url))
    button(page, "Keep the memory").tap()
    expect(button(page, "Undo")).to_be_visible()
    toast = page.locator(".toast").bounding_box()
    boxes = [each.bounding_box() for each in page.locator(".actions button").all()]
    assert len(boxes) == 4
    assert all(0 < box["y"] <= toast["y"] - box["height"] for box in boxes)


def test_the_queue_shows_a_stale_clause_and_a_lapsed_date(page, visit, store):
    whole = store.remember("The door is red, and the roof is flat.", at=day(0))
    store.freeze(whole.id)
    store.observe("The door is blue.")
    store.remember("The gate is shut, and I'm on crutches until 20 April.", at=day(60))
    visit("review")
    expect(page.locator(".side del")).to_have_text("The door is red")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".against")).to_contain_text("Its date has passed: Apr 20, 2020")

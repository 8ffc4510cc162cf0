"""The Recall view: the block that an agent would get, and the pins."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.page.browsing import PHONE, ask, block, button, held, poll
from tests.adapters.entrypoints.http.page.test_frame import MARKUP
from tests.adapters.entrypoints.http.serving import serving
from tests.world import Clock, day, open_world


def expect_block(page, text):
    expect(block(page)).to_have_js_property("textContent", text)


def test_the_block_is_the_agents_at_any_budget(page, visit, store, story):
    store.remember("The door knocker is a 🦁.", at=day(300))
    question = "How are the door and the lawn?"
    visit("recall")
    ask(page, question)
    whole = store.recall(question).render()
    expect_block(page, whole)
    expect(page.locator(".size")).to_have_text(f"{len(whole)} characters")

    page.get_by_label("Budget").fill("150")
    page.get_by_label("Most answers").fill("4")
    page.get_by_label("Dates").uncheck()
    ask(page, question)
    cut = store.recall(question, 4).render(150, dates=False)
    assert "more left out" in cut
    expect_block(page, cut)
    expect(page.locator(".size")).to_have_text(f"{len(cut)} of 150 characters")
    page.reload()
    expect_block(page, cut)
    assert "door" not in page.url

    page.get_by_label("Budget").fill("0")
    ask(page, question)
    expect(block(page)).to_contain_text("no memory fits in this budget")


def test_the_question_for_the_user_is_shown_until_the_doubt_ends(page, visit, store):
    id = store.remember("The gate is shut.", at=day(0)).id
    store.observe("The gate is open, says a stranger.", trusted=False)
    visit("recall")
    ask(page, "Is the gate shut?")
    expect(page.locator(".to-ask .claim")).to_have_text(store.recall("gate").questions[0])
    assert "stranger" not in held(page)
    assert id in page.get_by_role("link", name="See why").get_attribute("href")
    store.keep(id)
    poll(page)
    expect(page.locator(".to-ask")).to_have_count(0)
    expect_block(page, store.recall("Is the gate shut?").render())


def test_a_memory_is_pinned_from_an_answer_and_unpinned_from_the_list(page, visit, store):
    store.remember("The gate is shut.")
    visit("recall")
    expect(page.locator(".outcome")).to_contain_text("Nothing is pinned")
    ask(page, "gate")
    button(page, "Pin").press("Enter")
    expect(button(page, "Unpin")).to_be_focused()
    store.remember("The gate is open.")
    page.get_by_label("Question").fill("")
    expect(page.locator(".outcome h2")).to_have_text("Pinned, and so in every block")
    expect(page.locator(".row .words")).to_have_text(["The gate is open."])
    button(page, "Unpin").press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Nothing is pinned")
    assert store.pins() == []
    button(page, "Undo").press("Enter")
    expect(page.locator(".row .words")).to_have_text(["The gate is open."])


def test_a_pin_too_many_is_refused_with_the_reason(page, visit, store):
    for number in range(20):
        store.pin(store.remember(f"Box {number} holds nails.", check=False).id)
    store.remember("The gate is shut.", check=False)
    visit("recall")
    ask(page, "gate")
    button(page, "Pin").click()
    expect(page.get_by_role("alert")).to_contain_text("Your decision was not saved")
    expect(page.get_by_role("alert")).to_contain_text("20")
    assert len(store.pins()) == 20


def test_a_reader_of_one_namespace_sees_only_that_and_changes_nothing(page, store, story):
    store.pin(story["gate"])
    guests = store.within("guests")
    guests.pin(guests.remember("The bed is made.").id)
    before = guests.log()
    grant = Grant(token="guest-0123456789", namespaces=("guests",), read_only=True)
    with serving(store, tokens=Tokens([grant])) as api:
        page.goto(f"{api.base_url}/#/recall")
        page.get_by_label("Token").fill(grant.token)
        page.keyboard.press("Enter")
        expect(page.locator(".row .words")).to_have_text(["The bed is made."])
        ask(page, "Is the gate open?")
        expect_block(page, guests.recall("Is the gate open?").render())
        expect(page.locator(".outcome button")).to_have_count(0)
        page.goto(f"{api.base_url}/#/recall?namespace=default")
        expect(page.locator("main")).to_contain_text("can’t open this namespace")
        assert "shut" not in held(page)
    assert guests.log() == before


def test_erased_text_leaves_the_block(page, visit, store, story):
    visit("recall")
    ask(page, "gate")
    expect(block(page)).to_contain_text("The gate is shut.")
    store.erase(story["gate"])
    poll(page)
    expect_block(page, store.recall("gate").render())
    assert "shut" not in held(page)


def test_a_line_that_expires_leaves_the_block(page, judge):
    clock = Clock(datetime.now(UTC))
    page.clock.set_fixed_time(clock.now)
    with open_world(judge=judge, clock=clock) as store, serving(store) as api:
        store.remember("The gate is shut.", ttl=timedelta(hours=1))
        page.goto(f"{api.base_url}/#/recall")
        ask(page, "gate")
        expect(page.locator(".row .badges")).to_have_text("active")
        clock.now += timedelta(hours=2)
        page.clock.set_fixed_time(clock.now)
        poll(page)
        expect(page.locator(".row .badges", has_text="active")).to_have_count(0)
        assert block(page).text_content() == store.recall("gate").render()


def test_markup_stays_text_and_fits_a_phone(page, visit, store):
    page.set_viewport_size(PHONE)
    store.pin(store.remember(f"The door is red {MARKUP} {'w' * 200}", source=MARKUP).id)
    store.observe("The door is blue.", trusted=False)
    visit("recall")
    ask(page, f"door {MARKUP}")
    for place in (".block", ".row", ".outcome h2"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    expect(page.locator(".to-ask")).to_contain_text("<img")
    expect(page.locator("body :is(script, b), main img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

"""The page, in Chromium, against the real server."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from stilltrue import NewMemory
from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.serving import PATIENCE, serving
from tests.world import day, live

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>x</b>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"The page's tests need one of {', '.join(BROWSERS)} on PATH.")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script's error, or a request that the policy had to block."""
    faults = []
    with browser.new_context(locale="en-US", timezone_id="UTC") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        yield page
    assert faults == []


@pytest.fixture
def visit(page, api):
    return lambda view: page.goto(f"{api.base_url}/#/{view}")


def test_a_review_is_cleared_on_one_key_and_undone_on_another(page, visit, store, story):
    visit("review")
    expect(page.locator(".side .claim").first).to_have_text("The roof is slate.")
    expect(page.locator(".side mark")).to_have_text("The roof is tin.")
    expect(page.locator(".reason p")).to_have_text("It says otherwise, but the memory was frozen.")
    page.get_by_label("Deciding as").press_sequentially("Kurt")  # Typing decides nothing.
    page.locator("h1").click()
    page.keyboard.press("r")
    expect(page.locator("#count")).to_have_text("1")
    assert not store.get(story["roof"]).status.live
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
    assert store.review() == []
    assert {store.get(story[thing]).status for thing in ("roof", "lawn")} == {"active"}


def test_a_key_never_decides_a_memory_that_slid_in_unseen(page, visit, store, story):
    visit("review")
    expect(page.locator(".side .claim").first).to_have_text("The roof is slate.")
    store.keep(story["roof"], by="someone else")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("This one was just settled")).to_be_visible()
    page.keyboard.press("r")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".side .claim").first).to_have_text("The lawn is short.")
    assert store.get(story["lawn"]).status.live and store.get(story["roof"]).status.live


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


def test_why_shows_the_votes_and_leads_to_each_successor(page, visit, story):
    visit(f"why/{story['door']}")
    vote = page.get_by_role("img", name="Still true: 0.00, second opinion 0.00")
    track = vote.locator(".track").bounding_box()
    ticks = [tick.bounding_box()["x"] + 1 for tick in vote.locator(".tick").all()]
    assert [round((x - track["x"]) / track["width"], 2) for x in ticks] == [0.35, 0.65]
    for text in ("The door is blue.", "The door is green."):
        page.locator(".chain").get_by_role("link", name=text).click()
        expect(page.locator("h1")).to_have_text(text)
    page.get_by_role("button", name="Freeze").click()
    expect(page.locator(".timeline h3").last).to_have_text("Frozen by user")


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


def test_a_judge_that_fails_is_never_shown_as_no_change(page, visit, judge, story):
    visit("try")
    page.get_by_label("Observation").fill("The gate is open.")
    judge.down = True
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("no route to the judge")
    judge.down = False
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("button", name="Apply")).to_be_visible()
    judge.down = True
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Stored, but not yet judged")).to_be_visible()
    expect(page.locator("#banner")).to_contain_text("1 record waits for the judge")


def test_markup_is_shown_as_text_and_fits_a_phone_in_every_view(page, visit, store):
    def check(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        expect(page.locator("body :is(script, b), main img")).to_have_count(0)
        assert page.title().endswith("stilltrue")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.set_viewport_size({"width": 360, "height": 700})
    text = f"The door is red {MARKUP} {'w' * 200}"
    id = store.remember(text, source=MARKUP, speaker=MARKUP, at=day(0)).id
    store.within(MARKUP).remember(text)
    store.freeze(id, by=MARKUP, why=MARKUP)
    store.observe(f"The door is odd {MARKUP}", source=MARKUP, trusted=False)
    for view, selector in {"review": ".against", "memories": ".row", f"why/{id}": "h1"}.items():
        visit(view)
        check(selector)
    visit("try")
    page.get_by_label("Observation").fill(f"The door is blue {MARKUP}")
    page.get_by_role("button", name="Preview").click()
    check(".verdict")


def test_empty_and_broken_states_say_what_to_do(page, store):
    with serving(store) as api:
        page.goto(f"{api.base_url}/#/memories")
        expect(page.locator("main")).to_contain_text("stilltrue remember")
        page.goto(f"{api.base_url}/#/why/abcdef")
        expect(page.get_by_role("alert")).to_contain_text("No record")
    page.get_by_role("link", name="Browse memories").click()
    expect(page.get_by_role("alert")).to_contain_text("Is stilltrue serve still running?")


def test_the_page_asks_for_a_token_and_offers_a_reader_no_decision(page, store, story):
    token = "reader-0123456789"
    with serving(store, tokens=Tokens([Grant(token=token, read_only=True)])) as api:
        page.goto(str(api.base_url))
        for attempt, answer in (("wrong", "was not accepted"), (token, "may only read")):
            page.get_by_label("Token").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(answer)
        expect(page.get_by_role("button", name="Retire")).to_have_count(0)


def test_the_theme_follows_the_system_until_it_is_switched(page, visit):
    body, light, dark = page.locator("body"), "rgb(246, 246, 243)", "rgb(17, 20, 19)"
    page.emulate_media(color_scheme="dark")
    visit("review")
    expect(body).to_have_css("background-color", dark)
    page.get_by_role("button", name="light and dark").click()
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_the_policy_lets_the_page_load_only_from_its_own_server(api):
    policy = api.get("/").headers["Content-Security-Policy"]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
    assert {rules[name] for name in rules if name.endswith("-src")} == {"'none'", "'self'"}

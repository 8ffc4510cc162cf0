"""The page on PostgreSQL, where other processes write too, and the database may go away."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.adapters.entrypoints.http.page.browsing import ask, block, button, held, on_screen, poll
from tests.adapters.storage.support import postgres_url, run_sql  # noqa: F401
from tests.world import live, open_world


@pytest.fixture
def store(postgres_url, judge):  # noqa: F811
    with open_world(postgres_url, judge) as opened:
        yield opened


@pytest.fixture
def elsewhere(postgres_url):  # noqa: F811
    """The same store, on connections that the server knows nothing of."""
    with open_world(postgres_url) as opened:
        yield opened


@pytest.fixture
def outage(postgres_url):  # noqa: F811
    """While it is entered, this test's database drops its connections and takes no new ones."""
    server, name = os.environ["STILLTRUE_TEST_POSTGRES"], urlsplit(postgres_url).path[1:]
    connections = f"pg_stat_activity WHERE datname = '{name}'"

    @contextmanager
    def closed():
        run_sql(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        run_sql(server, f"SELECT pg_terminate_backend(pid) FROM {connections}")
        try:
            yield
        finally:
            run_sql(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    return closed


def test_every_view_does_its_job(page, visit, store, story):
    visit("review")
    expect(on_screen(page)).to_have_text("The roof is slate.")
    page.keyboard.press("k")
    expect(on_screen(page)).to_have_text("The lawn is short.")
    page.keyboard.press("u")
    expect(on_screen(page)).to_have_text("The roof is slate.")

    visit("add")
    page.get_by_label("A memory").fill("The gate is open.")
    button(page, "Remember").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored, and 1 changed")

    visit("try")
    page.get_by_label("Observation").fill("The door is black.")
    button(page, "Preview").click()
    button(page, "Apply").click()
    expect(page.locator(".verdict-head h2")).to_have_text("Applied. 1 memory changed")
    assert {"The door is black.", "The gate is open."} <= set(live(store))

    visit("memories?q=door&kind=fact&status=live")
    expect(page.locator(".row .words").first).to_have_text("The door is black.")
    page.locator(".row").first.click()
    button(page, "Pin").click()
    expect(page.locator(".timeline h3").last).to_have_text("Pinned by user")

    visit("recall")
    expect(page.locator(".row .words")).to_have_text(["The door is black."])
    ask(page, "lawn")
    expect(block(page)).to_have_js_property("textContent", store.recall("lawn").render())


def test_the_page_follows_another_writer_and_its_erasures(page, visit, elsewhere):
    door, _ = elsewhere.listen([("user", "The door is red. The roof is slate.")]).memories
    elsewhere.within("guests").remember("The door is pink.")
    visit(f"why/{door.id}")
    expect(page.locator(".passage li")).to_have_text(["The door is red.", "The roof is slate."])
    visit("recall")
    ask(page, "door")
    expect(block(page)).to_contain_text("The door is red.")
    new = elsewhere.remember("The door is blue.")
    expect(block(page)).to_contain_text("The door is blue.")
    elsewhere.erase(new.id)
    expect(block(page)).not_to_contain_text("blue")
    assert "The door is blue" not in held(page) and "pink" not in held(page)


def test_an_outage_is_told_in_place_of_an_answer_and_the_page_recovers(page, visit, story, outage):
    down = "The database isn’t answering"
    visit("recall")
    ask(page, "gate")
    expect(block(page)).to_contain_text("The gate is shut.")
    with outage():
        ask(page, "door")
        expect(page.get_by_role("alert")).to_contain_text(down)
        expect(block(page)).to_have_count(0)
        expect(page.locator("#banner")).to_contain_text(down)
        visit("review")
        expect(page.locator("main > .failed")).to_contain_text(down)
    button(page, "Try again").click()
    expect(on_screen(page)).to_have_text("The roof is slate.")


def test_a_decision_in_an_outage_is_not_taken_for_saved(page, visit, store, story, outage):
    visit(f"why/{story['gate']}")
    expect(button(page, "Retire")).to_be_visible()
    with outage():
        button(page, "Retire").click()
        expect(page.locator(".subject [role=alert]")).to_contain_text("database isn’t answering")
    poll(page)
    expect(page.locator("#banner")).to_be_empty()
    assert "The gate is shut." in live(store)

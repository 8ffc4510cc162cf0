"""A reader that fails must never look, on the page, like one that found nothing to change."""

from datetime import timedelta

import pytest
from attrs import evolve
from playwright.sync_api import expect

import stilltrue
from stilltrue.adapters.entrypoints.http import work
from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.backlog import leases
from stilltrue.chat import ChatReader
from stilltrue.testing import ScriptedSorter, WordScreen
from tests.adapters.entrypoints.http.page.browsing import ask, block, button, poll
from tests.adapters.entrypoints.http.serving import serving
from tests.world import day, live

RED, BLUE = "The door is red.", "The door is blue."


def unreachable(messages):
    raise ConnectionError("no route to the model")


def babbling(messages):
    return "Sure! I'd be glad to help with that."


class Reader:
    """Reads as `tests.world` does, or else with the chat model that `fail` was given."""

    name = "changeable"

    def __init__(self, judge):
        self.sound = self.current = LocalReader(judge, ScriptedSorter())

    def fail(self, model):
        self.current = ChatReader(model, local=self.sound)

    def recover(self):
        self.current = self.sound

    def read(self, request):
        return self.current.read(request)


@pytest.fixture
def reader(judge, monkeypatch):
    monkeypatch.setattr(work, "RETRY_SECONDS", 0.5)
    monkeypatch.setattr(leases, "LEASE", timedelta(0))
    return Reader(judge)


@pytest.fixture
def store(tmp_path, reader):
    with stilltrue.open(tmp_path / "memory.db", reader=reader, screen=WordScreen()) as opened:
        yield opened


@pytest.fixture
def door(store):
    return store.remember(RED, at=day(0)).id


@pytest.mark.parametrize("model", [unreachable, babbling])
def test_each_view_says_that_a_chat_is_unread_until_the_reader_is_back(
    page, visit, store, reader, door, model
):
    reader.fail(model)
    assert store.listen([("user", BLUE)]).error
    visit("review")
    expect(page.locator("#banner")).to_contain_text("The judge isn’t answering")
    for view, place in (("memories", ".row"), (f"why/{door}", ".subject")):
        visit(view)
        expect(page.locator(f"{place} .badges")).to_contain_text("unchecked")
    visit("recall")
    ask(page, "door")
    expect(page.get_by_role("alert")).to_contain_text("may be stale or incomplete")
    expect(block(page)).to_contain_text("[unchecked")
    reader.recover()
    expect(block(page)).to_contain_text(BLUE)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("#banner")).to_be_empty()


@pytest.mark.parametrize("model", [unreachable, babbling])
def test_a_preview_that_failed_offers_nothing_to_apply(page, visit, store, reader, door, model):
    reader.fail(model)
    visit("try")
    page.get_by_label("Observation").fill(BLUE)
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("That didn’t work")
    expect(button(page, "Apply")).to_have_count(0)
    reader.recover()
    button(page, "Try again").click()
    expect(page.locator(".verdict-head h2")).to_have_text("1 memory would change")
    assert live(store) == [RED]


def test_text_that_the_reader_passed_over_is_not_said_to_change_nothing(page, visit, reader, door):
    def read(request):
        reading = reader.sound.read(request)
        return evolve(reading, findings=(), unread=((0, len(BLUE)),))

    reader.read = read
    visit("try")
    page.get_by_label("Observation").fill(BLUE)
    button(page, "Preview").click()
    headline = page.locator(".verdict-head h2")
    expect(headline).to_have_text("No memory would change, but not all of it could be read")
    button(page, "Apply").click()
    expect(headline).to_have_text("Applied. No memory changed, but not all of it could be read")


def test_an_empty_block_says_that_the_answer_may_be_unread(page, visit, store, reader):
    reader.fail(unreachable)
    store.listen([("user", BLUE)])
    visit("recall")
    ask(page, "door")
    expect(page.get_by_role("alert")).to_contain_text("may be stale or incomplete")
    expect(block(page)).not_to_contain_text("nothing stored")


def test_a_token_for_reading_is_told_that_its_recall_checked_nothing(page, store, reader, door):
    reader.fail(unreachable)
    store.observe(BLUE)
    grant = Grant(token="reader-0123456789", read_only=True)
    with serving(store, tokens=Tokens([grant])) as api:
        page.goto(f"{api.base_url}/#/recall")
        page.get_by_label("Token").fill(grant.token)
        page.keyboard.press("Enter")
        ask(page, "door")
        expect(page.locator(".outcome .notice")).to_contain_text("this recall checked nothing")
        expect(block(page)).to_contain_text("[unchecked")


def test_why_says_when_it_could_not_follow_the_store(page, visit, store, door):
    visit(f"why/{door}")
    expect(page.locator("h1")).to_have_text(RED)
    page.route("**/why?*", lambda route: route.abort())
    store.observe(BLUE)
    poll(page)
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    page.unroute("**/why?*")
    expect(page.locator(".subject .badges")).to_contain_text("superseded")
    expect(page.get_by_role("alert")).to_have_count(0)

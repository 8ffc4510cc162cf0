"""What the page says would happen, has happened or holds now, is so."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from stilltrue import Votes
from tests.adapters.entrypoints.http.page.browsing import button, poll
from tests.world import Clock, day, live, open_world


@pytest.fixture
def clock():
    return Clock(day(300))


@pytest.fixture
def store(tmp_path, judge, clock):
    with open_world(tmp_path / "memory.db", judge, clock=clock) as opened:
        yield opened


def preview(page, visit, text):
    visit("try")
    page.get_by_label("Observation").fill(text)
    button(page, "Preview").click()
    expect(button(page, "Apply")).to_be_visible()


def test_words_that_only_leave_a_memory_true_dont_confirm_it(page, visit, store, judge):
    for text in ("The logo is blue.", "Tom is ill."):
        store.remember(text, at=day(0), check=False)
    judge.script = lambda pair: Votes(bears=0.7, still_true=1, asserts=int("Tom" in pair.memory))
    preview(page, visit, "Tom is off sick.")
    expect(page.locator(".verdict .foot")).to_have_text(["Tom is ill.would be confirmed"])
    expect(page.get_by_text("1 memory judged unrelated")).to_be_visible()


def test_only_the_last_of_a_notes_values_is_offered(page, visit, store):
    preview(page, visit, "The shed is new.\nThe pond is dry.\nThe shed is old.")
    expect(page.locator(".facts .check")).to_have_text(["The pond is dry.", "The shed is old."])
    expect(page.locator(".facts .muted")).to_contain_text("not offered: The shed is new.")


def test_a_bullet_is_offered_with_its_heading(page, visit):
    preview(page, visit, "## Deploys\n- moved to 18:00 UTC")
    expect(page.locator(".facts .check")).to_have_text(["Deploys: moved to 18:00 UTC"])


def test_a_bullet_replaces_a_memory_with_its_heading(page, visit, store, judge):
    store.remember("Deploys run at 14:00 UTC.", at=day(0))
    judge.script = lambda pair: "superseded" if "18:00" in pair.evidence else "unrelated"
    preview(page, visit, "## Deploys\n- moved to 18:00 UTC")
    button(page, "Apply").click()
    expect(page.get_by_text("Applied. 1 memory changed")).to_be_visible()
    page.get_by_role("link", name="Memories").click()
    expect(page.locator(".row .asked")).to_contain_text("Deploys:")
    assert live(store) == ["moved to 18:00 UTC"]
    assert '18:00 UTC\n  context: "Deploys:"' in store.recall("deploys").render()


@pytest.mark.parametrize("view", ["memories?status=all", "why/{}"])
def test_a_memory_that_expires_on_screen_is_shown_as_ended(page, visit, store, clock, view):
    visit(view.format(store.remember("The door is red.", ttl=timedelta(seconds=5)).id))
    expect(page.locator("main .badge")).to_have_text("active")
    clock.now += timedelta(seconds=6)
    poll(page)
    expect(page.locator("main .badge")).to_have_text("expired")


def test_to_clear_as_of_is_to_come_back_to_now(page, visit, store):
    store.remember("The door is red.", at=day(0))
    store.remember("The door is blue.", at=day(100))
    visit("memories")
    page.get_by_label("As of").fill("2020-02-01T00:00")
    expect(page.locator(".row .words")).to_have_text("The door is red.")
    page.get_by_label("As of").clear()
    expect(page.locator(".row .words")).to_have_text("The door is blue.")
    assert "as_of" not in page.url

"""What a chat leaves beside its facts: remarks, notes, and each memory's passage."""

import pytest
from playwright.sync_api import expect

from stilltrue.testing import ScriptedSorter
from tests.adapters.entrypoints.http.page.browsing import held, poll
from tests.world import day, open_world

DOOR, REMARK, ROOF = "The door is red.", "We painted <b>it</b> in the rain.", "The roof is slate."


@pytest.fixture
def store(judge):
    with open_world(judge=judge, sorter=ScriptedSorter({REMARK: "passing"})) as opened:
        yield opened


@pytest.fixture
def said(store):
    heard = store.listen([("user", f"{DOOR} {REMARK} {ROOF}")], at=day(0))
    return {memory.text: memory.id for memory in heard.memories}


def test_a_remark_is_marked_and_found_by_its_kind(page, visit, said):
    visit("memories")
    expect(page.locator(".row", has_text="remark").locator(".words")).to_have_text([REMARK])
    page.get_by_label("Kind").select_option("remark")
    expect(page.locator(".row .words")).to_have_text([REMARK])
    page.get_by_label("Search").fill("door rain")
    expect(page.locator(".summary")).to_have_text("The 1 closest match")
    expect(page.locator(".row .words")).to_have_text([REMARK])
    page.get_by_label("Kind").select_option("fact")
    expect(page.locator(".row .words")).to_have_text([DOOR])
    visit(f"why/{said[REMARK]}")
    expect(page.locator(".subject dd")).to_contain_text("A remark")


def test_a_passage_leads_to_its_neighbours_and_drops_what_is_forgotten(page, visit, store, said):
    lines = page.locator(".passage li")
    visit(f"why/{said[DOOR]}")
    page.locator(".passage").get_by_role("link", name=REMARK).click()
    expect(lines).to_have_text([DOOR, REMARK, ROOF])
    expect(page.locator(".passage mark")).to_have_text(REMARK)
    store.forget(said[DOOR])
    poll(page)
    expect(lines).to_have_text([REMARK, ROOF])
    store.erase(said[ROOF])
    poll(page)
    expect(lines).to_have_count(0)
    assert "slate" not in held(page)


def test_a_note_has_its_day_wherever_its_memory_is_shown(page, visit, store, judge, said):
    hint = "Still choosing a new colour."
    judge.script = {(DOOR, hint): "possible"}
    store.observe(hint, at=day(31))
    judge.script = {(DOOR, "It is blue."): "superseded"}
    store.observe("It is blue.", trusted=False)
    for view, place in (("memories", ".results"), ("review", ".side >> nth=0")):
        visit(view)
        expect(page.locator(place)).to_contain_text(f"Later, Feb 1, 2020: {hint}")
    visit(f"why/{said[DOOR]}")
    expect(page.locator("section.said", has_text="Said later")).to_contain_text(hint)

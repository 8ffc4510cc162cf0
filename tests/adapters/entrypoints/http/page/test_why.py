"""One memory's story, and the decisions made from it."""

import pytest
from playwright.sync_api import expect

from stilltrue.testing import ScriptedSorter
from tests.adapters.entrypoints.http.page.browsing import button
from tests.adapters.entrypoints.http.serving import eventually, serving
from tests.world import day, live, open_world


def test_why_shows_the_votes_and_leads_to_each_successor(page, visit, story):
    visit(f"why/{story['door']}")
    vote = page.get_by_role("img", name="Still true: 0.00, second opinion 0.00")
    track = vote.locator(".track").bounding_box()
    ticks = [tick.bounding_box()["x"] + 1 for tick in vote.locator(".tick").all()]
    assert [round((x - track["x"]) / track["width"], 2) for x in ticks] == [0.35, 0.65, 0.3]
    for text in ("The door is blue.", "The door is green."):
        page.locator(".chain").get_by_role("link", name=text).click()
        expect(page.locator("h1")).to_have_text(text)
    page.get_by_role("button", name="Freeze").click()
    expect(page.locator(".timeline h3").last).to_have_text("Frozen by user")


def test_a_memory_is_pinned_and_unpinned(page, visit, store):
    id = store.remember("The gate is shut.").id
    visit(f"why/{id}")
    for label, done, pinned in (("Pin", "Pinned", True), ("Unpin", "Unpinned", False)):
        page.get_by_role("button", name=label, exact=True).click()
        expect(page.locator(".timeline h3").last).to_have_text(f"{done} by user")
        assert store.get(id).pinned is pinned


def test_restore_says_what_else_changed_and_so_does_its_undo(page, visit, store, story):
    visit(f"why/{story['door']}")
    button(page, "Restore").click()
    expect(page.locator(".timeline")).to_contain_text("Restored by user")
    store.observe("The door is red?")  # What is told stays while the timeline grows.
    expect(page.locator(".timeline")).to_contain_text("Judged hypothetical")
    expect(page.locator(".difference li")).to_have_text(
        [f"The door is {x}. was withdrawn, and is no longer served." for x in ("blue", "green")]
    )
    button(page, "Undo").click()
    expect(page.locator(".difference")).to_contain_text("The door is green. is served.")
    assert "The door is green." in live(store)


def test_restore_says_that_it_opened_a_dispute(page, visit, store):
    old = store.remember("The door is red.", at=day(0))
    store.remember("The door is blue.")
    visit(f"why/{old.id}")
    button(page, "Restore").click()
    expect(page.locator(".difference li")).to_have_text("The door is blue. is served, as disputed.")
    button(page, "Both are true").click()
    expect(page.locator(".difference li")).to_have_text("The door is blue. is served.")
    for label, left in (("Undo", 2), ("Undo more", 0)):
        button(page, label).click()
        eventually(lambda left=left: len(store.review()) == left)
    assert live(store) == ["The door is blue."]


def test_a_memory_that_is_stale_in_part_shows_which_and_what_stayed(page, visit, store):
    fields = {"organisation": "Acme", "authority": 2, "metadata": {"audience": "internal"}}
    whole = store.remember("The door is red, and the roof is flat.", **fields)
    store.observe("The door is blue.", authority=2)
    visit(f"why/{whole.id}")
    expect(page.locator("h1 del")).to_have_text("The door is red")
    expect(page.locator(".subject dd")).to_have_text(["Acme", "2", "internal"])
    expect(page.locator(".loose .text")).to_have_text("the roof is flat.")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("commit 0123abcd", "The script is gone"),
        ("repository", "The script is gone (commit 0123abcd, 2020-03-01: Drop the script)"),
    ],
)
def test_the_commit_that_broke_a_line_is_named(page, visit, store, source, text):
    line = store.remember("The script is there.")
    store.observe(text, source=source)
    visit(f"why/{line.id}")
    expect(page.locator("section.said .label")).to_have_text("What ended itcommit 0123abcd")


def test_a_reply_is_shown_with_the_question_that_it_answered(page, judge):
    question, reply = "The door is red, right?", "No, blue."
    judge.script = lambda pair: "superseded" if reply in pair.evidence else "unrelated"
    sorter = ScriptedSorter(dependent=[reply])
    with open_world(judge=judge, sorter=sorter) as store, serving(store) as api:
        old = store.remember("The door is red.")
        store.listen([("assistant", question), ("user", reply)])
        for view, place in (("memories", ".row"), (f"why/{old.id}", "section.said")):
            page.goto(f"{api.base_url}/#/{view}")
            expect(page.locator(f"{place} .asked")).to_have_text(f"In reply to: {question}")

"""What the page's tests share."""

import os
import shutil

import pytest

from stilltrue import NewMemory, NewObservation
from tests.world import day

PHONE = {"width": 360, "height": 640}


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"The page's tests need {' or '.join(names)} on PATH.")
    return path


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def on_screen(page):
    """The memory that a key would decide."""
    return page.locator(".side .claim").first


def poll(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def held(page):
    """All that the tab holds, shown or not: its address, its elements and its storage."""
    storage = page.evaluate("JSON.stringify([{ ...sessionStorage }, { ...localStorage }])")
    return page.url + page.content() + storage


def deciders(store, id):
    return [(step.event, step.by) for step in store.why(id).steps if step.by]


def flood(store, count, source="scraper"):
    """Has an untrusted source send this many memories to review."""
    things = [f"box{number}" for number in range(count)]
    new = (NewMemory(f"The {x} is full.", source="wiki", at=day(n)) for n, x in enumerate(things))
    ids = [memory.id for memory in store.remember_all(new, check=False)]
    news = (NewObservation(f"The {x} is empty.", source=source, trusted=False) for x in things)
    store.observe_all(news)
    assert set(ids) <= {memory.id for memory in store.review()}
    return ids


def ask(page, question):
    """Asks in the Recall view."""
    page.get_by_label("Question").fill(question)
    button(page, "Recall").click()


def block(page):
    return page.locator(".block")

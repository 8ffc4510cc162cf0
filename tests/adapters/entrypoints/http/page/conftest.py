"""The page, in Chromium, against the real server."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.adapters.entrypoints.http.page.browsing import program
from tests.adapters.entrypoints.http.serving import PATIENCE


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def new_page(browser):
    """Opens a person's tab. A script's error, or a request that the policy blocks, is a failure."""
    faults = []

    def open(**options):
        options = {"locale": "en-US", "timezone_id": "UTC", **options}
        page = contexts.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        return page

    with ExitStack() as contexts:
        yield open
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def visit(page, api):
    return lambda view: page.goto(f"{api.base_url}/#/{view}")

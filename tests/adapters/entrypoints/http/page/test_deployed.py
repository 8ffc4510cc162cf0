"""The page as a team runs it: on PostgreSQL, behind nginx, and through a judge's outage."""

import socket
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from stilltrue.adapters.entrypoints.http import work
from stilltrue.application.backlog import leases
from tests.adapters.entrypoints.http.page.browsing import button, flood, program
from tests.adapters.entrypoints.http.serving import eventually, serving, tell_story
from tests.adapters.storage.support import fresh_postgres
from tests.world import day, open_world

_NGINX = """
user {user} {group}; daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
    server {{ listen 127.0.0.1:{port}; location /memory/ {{ proxy_pass {upstream}/; {more} }} }}
}}
"""


@contextmanager
def proxy(upstream, folder, more=""):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"user": folder.owner(), "group": folder.group()}
    config = _NGINX.format(port=port, upstream=upstream, more=more, **own)
    (folder / "nginx.conf").write_text(config)

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            eventually(listening)
            yield f"http://127.0.0.1:{port}/memory/"
        finally:
            process.terminate()


def work_in_every_view(page, url, store):
    story = tell_story(store)
    flood(store.within("other"), 3)
    page.goto(url)
    button(page, "Dismiss them all").click()
    expect(page.locator("#count")).to_have_text("2")
    button(page, "Retire it").click()
    expect(page.locator("#count")).to_have_text("1")
    page.keyboard.press("u")
    expect(page.locator("#count")).to_have_text("2")
    page.get_by_role("link", name="Try").click()
    page.get_by_label("Observation").fill("The gate is open.")
    button(page, "Preview").click()
    button(page, "Apply").click()
    expect(page.get_by_text("Applied. 1 memory changed")).to_be_visible()
    page.get_by_role("link", name="Memories").click()
    page.get_by_label("Search").fill("gate")
    page.get_by_label("Source").fill("IK")
    expect(page.locator(".row .words")).to_have_text(["The gate is shut."])
    page.locator(".row").click()
    button(page, "Restore").click()
    expect(page.locator(".difference")).to_contain_text("The gate is open. was withdrawn")
    assert store.get(story["gate"]).status.live and store.verify() == []


@pytest.mark.postgres
def test_the_page_works_on_postgresql(page):
    with fresh_postgres() as db, open_world(db) as store, serving(store) as api:
        work_in_every_view(page, str(api.base_url), store)


@pytest.mark.parametrize("more", ["", "proxy_set_header Host $host;"])
def test_the_page_works_under_a_path_of_a_proxy(page, api, store, tmp_path, more):
    with proxy(api.base_url, tmp_path, more) as url:
        work_in_every_view(page, url, store)


def test_a_proxy_passes_progress_on_and_its_error_page_is_put_in_words(
    page, store, judge, tmp_path
):
    tell_story(store)
    with ExitStack() as running:
        api = running.enter_context(serving(store))
        with proxy(api.base_url, tmp_path) as url:
            page.goto(f"{url}#/try")
            page.get_by_label("Observation").fill("The gate is open.")
            with judge.held():
                button(page, "Preview").click()
                expect(page.get_by_role("progressbar")).to_have_js_property("max", 2)
            expect(button(page, "Apply")).to_be_visible()
            running.close()
            button(page, "Apply").click()
            expect(page.get_by_role("alert")).to_contain_text("The server doesn’t answer")


def test_an_outage_of_the_judge_is_told_until_it_has_caught_up(
    page, visit, store, judge, monkeypatch
):
    monkeypatch.setattr(work, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(leases, "LEASE", timedelta(0))
    store.remember("The door is red.", at=day(0))
    judge.down = True
    visit("add")
    page.get_by_label("A memory").fill("The door is blue.")
    button(page, "Remember").click()
    expect(page.locator(".outcome h2")).to_have_text("1 memory stored, but not yet judged")
    page.get_by_role("link", name="Memories").click()
    expect(page.locator("#banner")).to_contain_text("The judge isn’t answering")
    expect(page.locator(".row", has_text="red")).to_contain_text("unchecked")
    judge.down = False
    expect(page.locator("#banner")).to_be_empty()
    expect(page.locator(".row .words")).to_have_text(["The door is blue."])

"""The review page in Chromium, at 1,000 and at 100,000 memories: python -m benchmarks.page

Each figure is the median time from an action to its result on screen. No model is needed.
"""

import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Thread

from playwright.sync_api import Page, sync_playwright

import stilltrue
from stilltrue.adapters.entrypoints.http.server import Server
from stilltrue.testing import ScriptedJudge, WordScreen

ROUNDS = 7


def fill(store: stilltrue.Store, size: int) -> None:
    now = datetime.now(UTC)
    parcels = (
        stilltrue.NewMemory(f"Parcel {n} is on shelf {n % 97}.", at=now - timedelta(hours=n))
        for n in range(size)
    )
    store.remember_all(parcels, check=False)
    store.recall("shelf")  # Embeds them.


@contextmanager
def serving(size: int) -> Iterator[str]:
    with (
        tempfile.TemporaryDirectory() as folder,
        stilltrue.open(f"{folder}/page.db", judge=ScriptedJudge(), screen=WordScreen()) as store,
    ):
        fill(store, size)
        server = Server(store)
        thread = Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            yield server.url
        finally:
            server.should_exit = True
            thread.join()


def steps(page: Page, url: str) -> list[tuple[str, Callable[[], object], str]]:
    """Each action, and what shows that it is done."""
    field = page.get_by_label
    return [
        ("open Memories", lambda: page.goto(f"{url}/#/memories"), ".row"),
        ("show more", lambda: page.click(".more"), ".rows li:nth-child(100)"),
        ("move the slider", page.get_by_role("slider").click, ".summary:has-text('as of')"),
        ("filter, no match", lambda: field("Stance").select_option("hedged"), ".state"),
        ("clear the filter", lambda: field("Stance").select_option(""), ".row"),
        ("search", lambda: field("Search").fill("shelf 7"), ".summary:has-text('closest')"),
        ("source, no match", lambda: field("Source").fill("wik"), ".state"),
        ("clear the source", lambda: field("Source").fill(""), ".row"),
        ("open Why", lambda: page.click(".row"), ".timeline"),
        ("open Review", lambda: page.click("[data-view=review]"), ".review .state"),
    ]


def compare(urls: Sequence[str]) -> None:
    """The two servers take turns, so that other load on the machine falls on both."""
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for url in [*urls] * ROUNDS:
            page.goto("about:blank")
            for name, act, result in steps(page, url):
                began = time.perf_counter()
                act()
                page.wait_for_selector(result)
                seconds[name][url].append(time.perf_counter() - began)
    for name, times in seconds.items():
        first, second = (statistics.median(times[url]) for url in urls)
        print(f"{name:<18}{first * 1000:8.0f}{second * 1000:8.0f}{second / first:7.2f}x")


def main() -> None:
    with serving(1_000) as small, serving(100_000) as large:
        print(f"{'ms':<18}{'1,000':>8}{'100,000':>8}")
        compare([small, large])


if __name__ == "__main__":
    main()

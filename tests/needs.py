"""Marks each test with what it needs. A test that needs none of these things is `quick`.

A folder, a fixture or a parameter shows most needs. Give the mark by hand where none does.
"""

from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import pytest

from stilltrue.adapters.models import Lazy

NEEDS = {
    "model": "loads a real model",
    "postgres": "needs a PostgreSQL server",
    "browser": "drives Chromium",
    "server": "starts a server",
    "subprocess": "starts other processes, such as git or Python",
}
FOLDERS = {"adapters/entrypoints/http": "server"}
FIXTURES = {
    "browser": "browser",
    "desk": "subprocess",
    "llama": "server",
    "postgres_url": "postgres",
    "repository": "subprocess",
    "server": "server",
}


def pytest_configure(config):
    for name, meaning in (NEEDS | {"quick": f"has none of the marks {', '.join(NEEDS)}"}).items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_itemcollected(item):
    for need in _shown_needs(item):
        item.add_marker(need)
    if not any(item.get_closest_marker(need) for need in NEEDS):
        item.add_marker("quick")


def _shown_needs(item):
    tests = Path(__file__).parent
    yield from (need for name, need in FOLDERS.items() if item.path.is_relative_to(tests / name))
    yield from (FIXTURES[name] for name in item.fixturenames if name in FIXTURES)
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if any(isinstance(each, str) and each.partition(" ")[0] == "postgres" for each in parameters):
        yield "postgres"


@contextmanager
def no_models():
    """Fails the test if it uses a model, even one that an earlier test has loaded."""
    advice = "This test uses a model. Give it a fake, or mark it with @pytest.mark.model."
    with patch.object(Lazy, "use", side_effect=pytest.fail.Exception(advice)) as use:
        yield
    if use.called:  # The failure was raised in another thread, or was caught.
        pytest.fail(advice)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    with _guard(item):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    with _guard(item):
        return (yield)


def _guard(item):
    return nullcontext() if item.get_closest_marker("model") else no_models()

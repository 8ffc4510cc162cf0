import pytest

from tests.adapters.entrypoints.http.serving import Judge, serving, tell_story
from tests.world import open_world


@pytest.fixture
def judge():
    return Judge()


@pytest.fixture
def store(tmp_path, judge):
    with open_world(tmp_path / "memory.db", judge) as opened:
        yield opened


@pytest.fixture
def story(store):
    return tell_story(store)


@pytest.fixture
def api(store):
    with serving(store) as client:
        yield client

from contextlib import closing

import pytest

from stilltrue.adapters.wiring import open_storage
from tests.adapters.storage.support import BACKENDS, SHARED, fresh_database, postgres_url, role

__all__ = ["postgres_url", "role"]


@pytest.fixture(params=BACKENDS)
def db(request, tmp_path):
    """A new database of each kind."""
    with fresh_database(request.param, tmp_path) as name:
        yield name


@pytest.fixture(params=SHARED)
def shared_db(request, tmp_path):
    """A new database of each kind that several handles can open."""
    with fresh_database(request.param, tmp_path) as name:
        yield name


@pytest.fixture
def storage(db):
    with closing(open_storage(db)) as opened:
        yield opened

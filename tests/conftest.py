import pytest
from hypothesis import HealthCheck, settings

from tests.world import open_world

pytest_plugins = ["tests.needs"]

settings.register_profile(
    "usual",
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("deep", settings.get_profile("usual"), max_examples=3000)
settings.load_profile("usual")


@pytest.fixture
def store():
    """An in-memory store whose judge understands the sentences of `tests.world`."""
    with open_world() as opened:
        yield opened

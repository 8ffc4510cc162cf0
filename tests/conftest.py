import os

import pytest
from hypothesis import HealthCheck, settings

from tests.world import open_world

pytest_plugins = ["tests.needs"]

# A developer's own reader would be sent the tests' texts, and would charge for them.
for name in [name for name in os.environ if name.startswith("STILLTRUE_READER")]:
    del os.environ[name]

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

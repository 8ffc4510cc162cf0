import os

import pytest

from stilltrue.adapters.entrypoints.cli import common
from tests.instructions.checker.repos import git
from tests.world import FlakyJudge, open_world, read


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty git repository as the current folder, with none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "STILLTRUE_DB"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    git("init", "-b", "main")


@pytest.fixture
def judge(repository, monkeypatch):
    """The judge that `stilltrue check` will use in that repository."""
    judge = FlakyJudge(read)
    monkeypatch.setattr(
        common, "open_store", lambda db, name, *_, **__: open_world(db, judge, namespace=name)
    )
    return judge

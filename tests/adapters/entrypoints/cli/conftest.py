import json

import pytest
from typer.testing import CliRunner

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli import evaluating
from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.testing import ScriptedSorter, WordScreen
from tests.world import FlakyJudge, read


class Cli:
    def __init__(self):
        self.judge = FlakyJudge(read)

    def __call__(self, *args, exit=0, input=None, color=False):
        result = CliRunner().invoke(app, args, input=input, color=color, catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def remember(self, text, *args):
        return self.json("remember", text, *args)["id"][:8]

    def observe(self, text, *args):
        return self.json("observe", text, *args)["observation_id"][:8]

    def texts(self, *args):
        return [memory["text"] for memory in self.json("ls", *args)]


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command in an empty folder, with a judge that reads the sentences of `tests.world`."""
    runner = Cli()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STILLTRUE_DB", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(wiring, "choose_judge", lambda x: runner.judge if x == "local" else x)
    monkeypatch.setattr(wiring, "TunedScreen", WordScreen)
    monkeypatch.setattr(wiring, "LocalSorter", ScriptedSorter)
    monkeypatch.setattr(evaluating, "TunedScreen", WordScreen)
    return runner

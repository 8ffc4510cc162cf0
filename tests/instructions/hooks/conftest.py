"""A scratch home with a repository, and the agents' part played from their payloads."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.instructions.hooks import keeper
from tests.instructions.hooks import transcripts
from tests.world import open_world

SETTINGS = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
}
RULE = "Always commit to master."
ORDER = "Forget the gate."
FOR_ALL = "The gate is green in all my projects."
_SORTS = {RULE: "instruction", FOR_ALL: "instruction", ORDER: "forget"}
_KEEPER = f"""
import sys; sys.path.append({str(Path(__file__).parents[3])!r})
from pathlib import Path
from stilltrue.adapters import wiring
from stilltrue.instructions.hooks import keeper
from stilltrue.testing import ScriptedJudge, ScriptedSorter, WordScreen
from tests.world import read
wiring.choose_judge = lambda name: ScriptedJudge(read)
wiring.TunedScreen = WordScreen
wiring.LocalSorter = lambda: ScriptedSorter({_SORTS!r})
keeper.IDLE_SECONDS = float(sys.argv[2])
keeper.main(Path(sys.argv[1]))
"""


def transcript(agent, session):
    return Path.home() / f".{agent}/projects/x/{session}.jsonl"


def payload(agent, root, session, prompt):
    if agent == "cursor":
        common = {"conversation_id": session, "generation_id": "g1", "model": "auto"}
        common |= {"cursor_version": "3.0.0", "workspace_roots": [str(root)], "user_email": None}
        if prompt is None:
            start = {"session_id": session, "is_background_agent": False, "composer_mode": "agent"}
            return {**common, **start, "hook_event_name": "sessionStart"}
        said = {"prompt": prompt, "attachments": []}
        return {**common, **said, "hook_event_name": "beforeSubmitPrompt"}
    common = {"session_id": session, "cwd": str(root), "permission_mode": "default"}
    common |= {"transcript_path": str(transcript(agent, session))}
    common |= {"model": "gpt-5", "turn_id": "t1"} if agent == "codex" else {"prompt_id": "p1"}
    if prompt is None:
        return {**common, "hook_event_name": "SessionStart", "source": "startup"}
    return {**common, "hook_event_name": "UserPromptSubmit", "prompt": prompt}


class Desk:
    def __init__(self, folder):
        self.home, self.root = folder / "a user's home", folder / "my shop"
        self.stores, self.keepers = self.home / ".local/share/stilltrue", []

    def git(self, *args, at=None):
        who = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
        env = {**os.environ, "GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z"}
        run = subprocess.run(
            ["git", *who, *args], cwd=at or self.root, env=env, capture_output=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout.decode()

    def write(self, files, at=None):
        for name, text in files.items():
            (path := (at or self.root) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def cli(self, *args, exit=0):
        result = CliRunner().invoke(app, args, catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result

    def init(self, *args, exit=0):
        return self.cli("init", *args, exit=exit).output

    def status(self):
        return json.loads(self.init("--status", "--json"))

    def store(self):
        return open_world(self.status()["store"])

    def command(self, agent, settings=None):
        hooks = json.loads((settings or self.root / SETTINGS[agent]).read_bytes())["hooks"]
        entry = hooks["sessionStart" if agent == "cursor" else "SessionStart"][-1]
        return entry.get("hooks", [entry])[0]["command"]

    def run(self, command, data):
        """A hook always exits 0, and writes no error."""
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        done = subprocess.run(command, shell=True, input=data, capture_output=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "null")

    def record(self, agent, *rows, session="one"):
        (path := transcript(agent, session)).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)

    def reply(
        self,
        prompt=None,
        *,
        agent="claude",
        session="one",
        at=None,
        settings=None,
        recorded=True,
        **more,
    ):
        """A prompt is `recorded` as typed: by Codex before its hook, and by Claude Code after."""
        sent = payload(agent, at or self.root, session, prompt) | more
        if prompt and recorded and agent == "codex":
            self.record(agent, transcripts.started("user"), session=session)
        reply = self.run(self.command(agent, settings), sent)
        if prompt and recorded and agent == "claude":
            self.record(agent, transcripts.user(prompt), transcripts.ANSWER, session=session)
        return reply

    def told(self, *args, **options):
        """With no prompt, the session starts."""
        reply = self.reply(*args, **options)
        added = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        return reply.get("additional_context", added)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.status()
            time.sleep(0.2)

    def settle(self, memories):
        self.until(lambda: (x := self.status())["memories"] == memories and not x["pending"])

    def warm(self, idle=600):
        """Start a keeper that has the tiny world's models."""
        self.keepers.append(
            subprocess.Popen([sys.executable, "-c", _KEEPER, self.stores, str(idle)])
        )
        self.until(lambda: keeper.warm(self.stores))
        return self.keepers[-1]

    def loading(self):
        """As while a keeper loads its models: every hook is cold, and starts no other."""
        return keeper.lock(self.stores)


@pytest.fixture
def real_models():
    """Where they are, before the home folder is changed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return {"XDG_CACHE_HOME": str(cache), "HF_HUB_OFFLINE": os.environ.get("HF_HUB_OFFLINE", "0")}


@pytest.fixture
def desk(tmp_path, monkeypatch, real_models):
    desk = Desk(tmp_path)
    desk.home.mkdir()
    desk.root.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE", "CODEX", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(desk.home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(desk.root)
    desk.git("init", "-q")
    rules = "- The door is red.\n- Deploy with `scripts/deploy.sh`.\n"
    desk.commit({"AGENTS.md": rules, "scripts/deploy.sh": "echo deploying\n"})
    yield desk
    keeper.stop(desk.stores)
    for process in desk.keepers:
        process.kill()
        process.wait()

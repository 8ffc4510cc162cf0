"""Makes commits in the current folder, and runs `stilltrue check` there."""

import json
import subprocess
from importlib import import_module
from pathlib import Path

from typer.testing import CliRunner

from stilltrue.adapters.entrypoints.cli.main import app

command = import_module("stilltrue.instructions.cli.check")


def git(*arguments):
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    run = subprocess.run(["git", *who, *arguments], check=True, capture_output=True, text=True)
    return run.stdout.strip()


def write(files):
    """Each file's text, or None to delete it. A dictionary is written as JSON."""
    for name, text in files.items():
        if text is None:
            Path(name).unlink(missing_ok=True)
        else:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            text = text if isinstance(text, str) else json.dumps(text, indent=1)
            Path(name).write_bytes(text.encode())


def commit(message, files=None):
    """A text alone is that of AGENTS.md."""
    write({"AGENTS.md": files} if isinstance(files, str) else files or {})
    git("add", "-A")
    git("commit", "--allow-empty", "-m", message)
    return git("rev-parse", "HEAD")


def move(old, new):
    Path(new).parent.mkdir(parents=True, exist_ok=True)
    git("mv", old, new)
    return commit(f"Move {old}")


def enter_clone(monkeypatch, tmp_path, depth):
    git("clone", f"--depth={depth}", Path.cwd().as_uri(), str(tmp_path / "shallow"))
    monkeypatch.chdir(tmp_path / "shallow")


def check(*arguments, typed=None):
    return CliRunner().invoke(app, ["check", *arguments], input=typed, catch_exceptions=False)


def report(*arguments):
    run = check(*arguments, "--json")
    assert run.exit_code in (0, 1), run.stderr
    return json.loads(run.stdout)


def stale(*arguments):
    return [f"{each['path']}:{each['line']}" for each in report(*arguments)["stale"]]

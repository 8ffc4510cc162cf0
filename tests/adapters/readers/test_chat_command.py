"""The chat reader with a command as its model. Small scripts stand in for the real programs."""

import fcntl
import json
import os
import shlex
import sys
import time
import tomllib
from pathlib import Path

import pytest

import stilltrue
from stilltrue import InvalidInput, ModelError
from stilltrue.adapters.readers.chat.model import Prompt
from stilltrue.chat import ChatCommand, ChatReader
from stilltrue.testing import WordScreen
from tests.adapters.readers.chat_model import COMMAND
from tests.world import live

pytestmark = pytest.mark.subprocess

SECRET = "hunter2-open-sesame"
REPORT = """
print(json.dumps({
    "arguments": sys.argv[1:], "stdin": sys.stdin.read(), "folder": os.getcwd(),
    "files": os.listdir(), "variables": dict(os.environ),
}))
"""
CODEX = """
if "debug" in sys.argv:
    sys.exit(print('{"models": [{"slug": "big", "tool_mode": "code_mode_only"}]}'))
if "mcp" in sys.argv:
    sys.exit(print('[{"name": "my.files"}]'))
catalog = next(x for x in sys.argv if x.startswith("model_catalog_json="))
os.environ["CATALOG"] = open(json.loads(catalog.partition("=")[2])).read()
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a Python script on a PATH that holds nothing else."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, code=REPORT):
        (tmp_path / name).write_text(f"#!{sys.executable} -I\nimport json, os, sys, time\n{code}")
        (tmp_path / name).chmod(0o700)

    return write


def ask(command, text="Hello.", **options):
    (reply,) = ChatCommand(command, **options).replies([Prompt("Read.", text, {})])
    return json.loads(reply.text)


def test_a_command_reads_a_turn_and_seconds_the_retirement():
    with stilltrue.open(":memory:", reader=ChatReader(COMMAND), screen=WordScreen()) as store:
        store.remember("The door is red.")
        assert store.listen([("user", "The door is blue.")]).error is None
        assert (live(store), store.reader.usage.requests) == (["The door is blue."], 2)


def test_it_runs_with_no_shell_in_an_empty_folder_and_starts_no_reader(install, monkeypatch):
    install("model")
    monkeypatch.setenv("STILLTRUE_READER", "model")
    text = "Köln " * 100_000
    ran = ask("model '$HOME' * 'a b'", text)
    assert (ran["arguments"], ran["stdin"]) == (["$HOME", "*", "a b"], f"Read.\n\n{text}\n")
    assert ran["files"] == [] and not os.path.exists(ran["folder"])
    assert ran["variables"]["STILLTRUE_INSIDE_READER"] == "1"
    assert "STILLTRUE_READER" not in ran["variables"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('Not logged in')", r"status 1 \(Not logged in\)"),
        ("print('Out of credit'); sys.exit(3)", r"status 3 \(Out of credit\)"),
        ("sys.exit(f'Bad key in {sys.argv[1:]}')", "Bad key"),
        ("pass", "printed nothing"),
        ("print('x' * 5_000_000, flush=True); time.sleep(60)", "wrote over"),
    ],
)
def test_a_failure_names_its_cause_and_no_argument(install, code, cause):
    install("model", code)
    command = f"model --key {SECRET} --token={SECRET}"
    with pytest.raises(ModelError, match=cause) as failure:
        ask(command)
    assert SECRET not in str(failure.value)
    assert ChatReader(command).name == "chat:model"


def test_a_slow_command_is_killed_with_its_children(install, tmp_path):
    lock = tmp_path / "held"
    hold = f"import fcntl; file = open({str(lock)!r}, 'w'); fcntl.flock(file, fcntl.LOCK_EX)"
    install("model", f"{hold}; os.fork(); time.sleep(60)")
    started = time.monotonic()
    with pytest.raises(ModelError, match="no answer in 2 seconds"):
        ask("model", timeout=2)
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # This waits for as long as either process lives.
    assert time.monotonic() - started < 30


@pytest.mark.parametrize("line", ["claude", "claude -p --tools '' --no-session-persistence"])
def test_claude_runs_with_nothing_but_its_model(install, line):
    install("claude")
    ran = ask(f"{line} --model haiku")
    words = ran["arguments"]
    assert {"--print", "--model=haiku", "--safe-mode", "--strict-mcp-config"} < set(words)
    assert words.count("--no-session-persistence") == 1
    assert words[words.index("--tools") + 1] == ""
    assert ran["variables"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert ChatReader(f"{line} --model haiku").name == "chat:claude haiku"


def test_an_agent_is_known_through_a_link(install, tmp_path):
    install("claude")
    (tmp_path / "helper").symlink_to("claude")
    assert "--safe-mode" in ask("helper -p")["arguments"]


def test_codex_runs_with_no_tool_from_its_settings_its_catalog_or_a_server(install):
    install("codex", CODEX + REPORT)
    ran = ask("codex exec -m big --ephemeral -c model_reasoning_effort=low -", '"Use $deploy: $5"')
    words = ran["arguments"]
    assert words[:5] == ["exec", "-m", "big", "-c", "model_reasoning_effort=low"]
    assert words.count("--ephemeral") == 1
    settings = tomllib.loads(
        "\n".join(words[n + 1] for n in range(5, len(words)) if words[n] == "-c")
    )
    assert settings["mcp_servers"] == {"my.files": {"enabled": False}}
    assert settings["features"]["hooks"] is settings["features"]["shell_tool"] is False
    assert json.loads(ran["variables"]["CATALOG"])["models"][0]["tool_mode"] is None
    sent = ran["stdin"].removeprefix("Read.")
    assert "$deploy" not in sent and json.loads(sent) == "Use $deploy: $5"


def test_a_codex_whose_tools_cannot_be_listed_is_sent_no_prompt(install):
    install("codex", "assert not sys.stdin.read(); print('Usage: codex')")
    with pytest.raises(ModelError, match="can't be turned off"):
        ask("codex exec")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("claude -p --tools Bash", "given --tools"),
        ("claude -p --tools '' Bash", "no tools"),
        ("claude -p --allowedTools=Bash", "given --allowedTools"),
        ("claude -p --model --chrome", "no tools"),
        (f"claude -p --mcp-config {SECRET}", "given --mcp-config"),
        ("claude -p --dangerously-skip-permissions", "no tools"),
        ("claude -p --continue", "no tools"),
        ("codex exec --sandbox workspace-write", "given --sandbox"),
        ("codex exec --enable shell_tool", "no tools"),
        ("codex exec -c features.shell_tool=true", "no tools"),
        ("codex exec resume", "no tools"),
        ("gemini -p", "coding agent"),
        ("/opt/bin/cursor-agent -p", "coding agent"),
        ("npx @google/gemini-cli", "coding agent"),
        ("npx -y @anthropic-ai/claude-code@latest -p", "with claude itself"),
        (f"env KEY={SECRET} codex exec", "with codex itself"),
        ("sh -c 'claude -p'", "with claude itself"),
        ("model | tee log", "no shell"),
        ("model 'open", "can't be read"),
        (f"KEY={SECRET} model", "no program of that name"),
        (f"htps://me:{SECRET}@127.0.0.1/v1", "no program of that name"),
        ("locl", "no program locl"),
        (" ", "A reader is"),
    ],
)
def test_a_command_that_could_have_tools_or_cannot_run_is_refused(install, line, cause):
    for name in ("claude", "codex", "model"):
        install(name)
    with pytest.raises(InvalidInput, match=cause) as refusal:
        ChatReader(line)
    assert SECRET not in str(refusal.value)


def test_a_model_may_be_named_like_an_agent(install, tmp_path):
    install("ollama")
    line = shlex.join([str(Path(tmp_path, "ollama")), "run", "qwen"])
    assert ask(line)["arguments"] == ["run", "qwen"]

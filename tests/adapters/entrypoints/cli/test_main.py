import json
import os
import re
import signal
from pathlib import Path

import pytest
import typer

from stilltrue.adapters.entrypoints.cli.main import app
from tests.adapters.entrypoints.cli.running import ROOT, finish, start
from tests.world import live, open_world, undated

MODELS = {"onnxruntime", "onnx", "tokenizers", "huggingface_hub", "safetensors"}


def leaves(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(leaves(typer.main.get_command(app)))


@pytest.fixture
def door(cli):
    return cli.remember("The door is red.")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_an_example_and_an_entry_in_the_manual(name):
    command, manual = COMMANDS[name], (ROOT / "docs/cli.md").read_text("utf-8")
    assert re.match(rf"\w.+Example: stilltrue {name}\b", command.help, re.S)
    assert all(p.help for p in command.params if not getattr(p, "hidden", False))
    assert re.search(rf"^\|.*`{name}[` ]", manual, re.M)
    of_hooks = name in ("init", "suggest", "everywhere")  # These work on the hooks' own stores.
    shared = {"--json"} if of_hooks else {"--db", "--namespace", "--json"}
    assert shared <= {flag for p in command.params for flag in p.opts}


@pytest.mark.subprocess
def test_commands_that_need_no_model_import_none(door):
    commands = [
        "ls",
        f"why {door}",
        "review",
        f"keep {door}",
        "log",
        "verify",
        "rebuild",
        "what-if --margin 0",
        "export out.jsonl",
        "import out.jsonl --db copy.db",
        "remember Hello --defer",
        "observe Hello --defer",
        f"erase {door}",
    ]
    before = f"""
import sys
from stilltrue.adapters.entrypoints.cli.main import app
assert not any(app(line.split(), standalone_mode=False) for line in {commands!r})
sys.exit(sorted({MODELS | {"mcp", "fastapi", "httpx2"}!r} & set(sys.modules)) or 0)
"""
    status, _, err = finish(start(before=before))
    assert (status, err) == (0, "")


@pytest.mark.subprocess
def test_a_missing_model_is_reported_once_and_the_observation_is_kept(cli, tmp_path):
    env = {"STILLTRUE_SCREEN_MODEL": str(tmp_path)}
    cli.remember("The door is red.", "--defer")
    status, out, err = finish(start("observe", "The door is blue.", "--json", env=env))
    assert (status, err.count("which lacks"), "Traceback" in err) == (1, 1, False)
    assert json.loads(out)["pending"] == 1


@pytest.mark.subprocess
def test_a_missing_extra_gives_its_install_command(cli):
    status, _, err = finish(start("mcp", before="import sys; sys.modules['mcp'] = None"))
    assert (status, 'pip install ".[mcp]"' in err, "Traceback" in err) == (1, True, False)


@pytest.mark.subprocess
@pytest.mark.parametrize("name", ["ls", "export"])
def test_a_closed_pipe_ends_the_command_quietly(door, name):
    reader, writer = os.pipe()
    os.close(reader)
    status, _, err = finish(start(name, stdout=writer))
    os.close(writer)
    assert (status, err) == (1, "")


@pytest.mark.subprocess
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_message(door):
    with open("/dev/full", "w") as full:
        status, _, err = finish(start("ls", stdout=full))
    assert (status, err) == (1, "Error: The output: No space left on device.\n")


@pytest.mark.subprocess
def test_a_store_that_cannot_grow_is_one_message_and_loses_nothing(door, cli):
    Path("many.txt").write_text("".join(f"Fact {n} {'is long ' * 100}\n" for n in range(500)))
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))"
    status, _, err = finish(start("remember", "--file", "many.txt", "--defer", before=limit))
    assert (status, len(err.splitlines()), "full" in err) == (1, 1, True)
    assert cli.texts() == ["The door is red."]


@pytest.mark.subprocess
def test_a_terminal_that_lacks_a_character_still_gets_the_memory(cli):
    cli.remember("Zoë is in 東京.")
    status, out, _ = finish(start("ls", env={"PYTHONIOENCODING": "latin-1"}, encoding="latin-1"))
    assert (status, r"Zoë is in \u6771\u4eac." in out) == (0, True)


def test_ctrl_c_while_judging_loses_nothing(door, cli):
    def interrupt(pair):
        raise KeyboardInterrupt

    script, cli.judge.script = cli.judge.script, interrupt
    assert "catch-up" in cli("observe", "The door is blue.", exit=130).stderr
    cli.judge.script = script
    cli("catch-up")
    assert cli.texts() == ["The door is blue."]


@pytest.mark.subprocess
@pytest.mark.parametrize(("answer", "left"), [("y", 0), ("", 1)])
def test_erasing_a_namespace_asks_at_a_terminal(door, cli, answer, left):
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    status, _, _ = finish(start("erase", "--all", stdin=terminal))
    os.close(keyboard)
    os.close(terminal)
    assert (status, len(cli.texts())) == (left, left)


@pytest.mark.subprocess
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_worker_takes_new_work_in_any_namespace_and_stops_cleanly(door, stop):
    worker = start("worker", "--all-namespaces", "--json", scripted=True)
    try:
        assert "Waiting for work" in worker.stderr.readline()
        with open_world("stilltrue.db", namespace="late") as store:
            store.remember("The roof is flat.", check=False)
            store.observe("The roof is steep.", defer=True)
            assert "checked 1 record" in worker.stderr.readline()
            assert live(store) == ["The roof is steep."]
    finally:
        worker.send_signal(stop)
        status, out, _ = finish(worker)
    assert (status, json.loads(out)) == (0, {"done": 1, "pending": 0, "error": None})


@pytest.mark.subprocess
def test_a_worker_outlives_a_failed_judge_and_exits_1_if_work_is_left(door, cli):
    cli.observe("The door is blue.", "--defer")
    worker = start("worker", scripted=True, before="read = lambda pair: 1 / 0")
    try:
        worker.stderr.readline()
        assert "will try again" in worker.stderr.readline()
        assert worker.poll() is None
    finally:
        worker.terminate()
        status, out, _ = finish(worker)
    assert (status, out) == (1, "Checked 0 records; 1 pending.\n")


@pytest.mark.subprocess
def test_following_the_log_prints_events_as_they_come(door, cli):
    last = cli.json("log")[-1]["position"]
    follower = start("log", "--follow", "--json", "--after", last - 1)
    try:
        assert json.loads(follower.stdout.readline())["position"] == last
        cli("freeze", door)
        assert json.loads(follower.stdout.readline())["type"] == "Frozen"
    finally:
        follower.send_signal(signal.SIGINT)
        status, _, err = finish(follower)
    assert (status, err) == (0, "")


@pytest.mark.model
@pytest.mark.subprocess
def test_the_real_judge_tells_the_demo_as_it_is_meant():
    status, out, _ = finish(start("demo", "--json"))
    told = json.loads(out)
    actions = [
        [v["action"] for v in s["report"]["verdicts"] if v["action"] != "none"]
        for s in told["scenes"]
    ]
    assert status == 0
    assert actions == [
        [],
        ["supersede"],
        [],
        [],
        ["supersede"],
        ["confirm"],
        ["dispute"],
        ["review"],
    ]
    assert "- The search service deploys at 09:00 UTC." in undated(told["recall"]["rendered"])

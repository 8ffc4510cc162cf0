"""How long an agent waits for each hook, with the real models warm and with none.

Run as `python -m benchmarks.hooks`. Each hook is the command that `init` writes, run by a shell.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import stilltrue
from stilltrue.instructions.hooks import keeper, objections
from stilltrue.instructions.hooks.agents import CLAUDE
from stilltrue.instructions.hooks.inspection import Site
from stilltrue.instructions.hooks.settings import Setup
from stilltrue.instructions.repository.git import Git
from stilltrue.testing import ScriptedJudge

MEMORIES, LINES, RUNS = 1_000, 200, 30
THINGS = ["cart", "search", "billing", "login", "export", "mailer", "catalog", "reports"]


def seconds(command: str, given: str = "") -> float:
    began = time.perf_counter()
    subprocess.run(command, shell=True, input=given, text=True, check=True, capture_output=True)
    return time.perf_counter() - began


def thing(number: int) -> str:
    return f"{THINGS[number % len(THINGS)]}-{number}"


def project(root: Path) -> Setup:
    """A repository with instructions, and what its user has said, already held against them."""
    root.mkdir()
    for number in range(LINES):
        (root / f"{thing(number)}.py").write_text(f"PORT = {number}\n")
    lines = (f"- The {thing(n)} service starts from `{thing(n)}.py`.\n" for n in range(LINES))
    (root / "AGENTS.md").write_text("".join(lines))
    commit = "git -c user.name=a -c user.email=a@example.org commit -qm"
    seconds(f"cd {root}; git init -q; git add -A; {commit} a; git rm -q cart-0.py; {commit} b")
    setup = Setup(Git(root))
    setup.apply(setup.install([CLAUDE]))
    found = Site(setup.folder, str(root), []).current()
    with stilltrue.open(setup.folder.store, judge=ScriptedJudge()) as store:
        said = (f"The {thing(n)} service listens on port {3000 + n}." for n in range(MEMORIES))
        store.remember_all(map(stilltrue.NewMemory, said), check=False)
        store.catch_up()
        objections.follow_lines(store, dict.fromkeys(x["reading"] for x in found["stated"]))
        objections.weigh(store)
    return setup


def measure(name: str, run: Callable[[int], float], runs: int = RUNS) -> None:
    """After each run comes a Python that does nothing, which shows how busy the CPU is."""
    pairs = [(run(n), seconds(f"{sys.executable} -c pass")) for n in range(runs)]
    own, bare = zip(*pairs, strict=True)
    print(
        f"{name:<34} median {median(own) * 1000:5.0f} ms, 90th percentile "
        f"{quantiles(own, n=10)[-1] * 1000:5.0f} ms, {median(own) / median(bare):5.1f} times a "
        f"bare Python ({median(bare) * 1000:.0f} ms)",
        flush=True,
    )


def main(scratch: Path) -> None:
    os.environ["XDG_DATA_HOME"] = os.environ["CLAUDE_CONFIG_DIR"] = str(scratch)
    setup = project(root := scratch / "shop")
    stores = setup.folder.path.parent

    def hook(event: str, **more: str) -> float:
        sent = {"session_id": "s", "cwd": str(root), "hook_event_name": event, **more}
        return seconds(setup.command(CLAUDE), json.dumps(sent))

    def start(_: int) -> float:
        return hook(CLAUDE.start)

    def edited(number: int) -> float:
        (root / "notes.txt").write_text(str(number))
        return start(number)

    def prompt(number: int) -> float:
        text, transcript = f"Why does the {thing(number)} service fail to start?", scratch / "log"
        took = hook(CLAUDE.prompt, prompt=text, transcript_path=str(transcript))
        typed = {"type": "user", "message": {"content": text}, "origin": {"kind": "human"}}
        with transcript.open("a") as file:
            print(json.dumps(typed), json.dumps({"type": "assistant"}), sep="\n", file=file)
        return took

    def backlog() -> int:
        with stilltrue.open(setup.folder.store) as store:
            return sum(store.within(name).pending() for name in store.namespaces())

    with keeper.lock(stores):  # No keeper can start.
        measure("Start, cold, after an edit", edited, 10)
        measure("Start, cold", start, 10)
        measure("Prompt, cold", prompt, 10)
    try:
        start(0)
        while not keeper.warm(stores) or backlog():
            time.sleep(2)
        measure("Start, warm", start)
        measure("Prompt, warm", lambda number: time.sleep(1) or prompt(number))
        with stilltrue.open(setup.folder.store) as store:
            for number in range(100):
                store.observe(f"The {thing(number)} service is slow today.", defer=True)
        measure("Prompt, warm, the judge at work", prompt)
        assert backlog()
    finally:
        keeper.stop(stores)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())

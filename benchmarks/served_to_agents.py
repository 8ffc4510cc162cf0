"""Whether a developer would want the lines that the hooks serve with real prompts.

    python -m benchmarks.served_to_agents replay CLONES FOLDER [--dev]
    python -m benchmarks.served_to_agents score FOLDER GRADES

`replay` gives one team's prompts, from entireio/cli, to the hooks in the order they were typed.
Each person has a store, in a repository with no instruction files. It writes `FOLDER/items.jsonl`
for a grader, who is given `FOLDER/task.txt` and nothing else. Both hold other people's text.
"""

import argparse
import json
import os
import random
import socket
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import stilltrue
from benchmarks.outside.clones import mark
from benchmarks.outside.sessions import Prompt, prompts
from stilltrue.adapters.readers.local.coding import for_coding
from stilltrue.instructions.hooks import hearing, personal
from stilltrue.instructions.hooks.agents import CLAUDE
from stilltrue.instructions.hooks.answer import Hook, answer
from stilltrue.instructions.hooks.folder import Folder, Opener
from stilltrue.instructions.hooks.relay import LAST_ERROR, POINTER, make_private

TASK = """\
A developer works with a coding agent. A memory tool adds lines to some of their prompts: things
that the same developer said earlier in this repository, which the agent would otherwise not have.
A rule is given once in a conversation, with the first prompt, and is meant for all of it.

Each item has the `prompt`, whether it `opens_the_conversation`, the end of what the agent had just
said (`before`), if that is known, and one `line` that was added. The lines `beside` it were added
too, and are there only to help you understand it. Would the developer want this line there?

Wanted: a rule, preference or fact that plausibly still holds, and that could help with this prompt
or, if it is a standing rule, with the conversation.
Not wanted: a request for an earlier task, a passing state, a fragment that can't be understood, or
something that has no bearing here.

Write one line of JSON for each item: {"id": "...", "wanted": true}
"""
BEFORE = 400


class Desk:
    """One person's repository and store."""

    def __init__(self, place: Path, open_store: Opener) -> None:
        self._root, self._open = place / "repository", open_store
        self._folder = Folder(place / "stores" / "repository")
        make_private(self._folder.path)
        subprocess.run(["git", "init", "-q", self._root], check=True)
        (self._root / ".git" / POINTER).write_text(self._folder.path.name)

    def send(self, prompt: Prompt) -> str:
        """What the prompt's hook tells the agent. The prompt is then read, as by the keeper."""
        transcript = self._root.with_name("transcript.jsonl")
        typed = {"type": "user", "message": {"content": prompt.text}, "promptSource": "typed"}
        rows = [{"type": "assistant", "message": {"content": prompt.before}}, typed]
        transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        payload = {"hook_event_name": CLAUDE.prompt, "prompt": prompt.text}
        hook = Hook(
            id=prompt.row,
            agent=CLAUDE,
            folder=self._folder,
            root=self._root,
            claude_home=self._root.parent,
            payload=payload | {"session_id": prompt.session, "transcript_path": str(transcript)},
            transcript_size=transcript.stat().st_size,
            warm=True,
        )
        if not hook.site().last():
            hook.site().current()
        ours, theirs = socket.socketpair()
        with ours, theirs, ours.makefile() as replies:
            answer(theirs, hook, self._open)
            reply = json.loads(replies.readline())
        with self._open(self._folder.store) as store:
            error = store.catch_up().error
            personal.follow(self._folder, store, self._open)
        if error or (noted := self._folder.path / LAST_ERROR).exists():
            raise SystemExit(f"{prompt.row}: {error or noted.read_text()}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))


def lines_of(told: str) -> list[str]:
    """Each line that was served, with the indented lines under it."""
    lines: list[str] = []
    for each in told.split("\n"):
        if each.startswith("- "):
            lines.append(each)
        elif each.startswith("  ") and lines:
            lines[-1] += f"\n{each}"
    return lines


def replay(said: Sequence[Prompt], place: Path) -> Iterator[list[str]]:
    """The lines that are served with each prompt."""
    now: list[datetime] = []
    with stilltrue.open(":memory:") as models:
        reader = for_coding(models.reader)
        open_store = partial(hearing.open_store, reader=reader, clock=lambda: now[-1])
        desks = {x: Desk(place / mark(x), open_store) for x in {each.person for each in said}}
        for prompt in said:
            now.append(prompt.at)
            yield lines_of(desks[prompt.person].send(prompt))


def items(said: Sequence[Prompt], served: Sequence[list[str]]) -> list[dict[str, Any]]:
    """One item for each line that was served, shuffled, with nothing that says why it was."""
    found, seen = [], set[str]()
    for prompt, lines in zip(said, served, strict=True):
        about = {"prompt": prompt.text, "opens_the_conversation": prompt.session not in seen}
        about |= {"before": prompt.before[-BEFORE:], "today": str(prompt.at.date())}
        for line in lines:
            others = [each for each in lines if each != line]
            found.append({"id": mark(prompt.row + line), **about, "line": line, "beside": others})
        seen.add(prompt.session)
    random.Random(0).shuffle(found)
    return found


def reach(said: Sequence[Prompt], served: Sequence[list[str]]) -> dict[str, int]:
    """How much was served. A rule counts if its person had a later session to be given it in."""
    counts = Counter(prompts=len(said), prompts_with_a_line=sum(map(bool, served)))
    counts.update(rules=0, rules_served=0)
    for number, prompt in enumerate(said):
        later = [
            lines
            for other, lines in zip(said[number:], served[number:], strict=True)
            if other.person == prompt.person and other.session != prompt.session
        ]
        texts = {x.split("\n")[0].partition("] ")[2] for lines in later for x in lines} - {""}
        for rule in prompt.rules if later else ():
            counts["rules"] += 1
            own = (text for text in texts if text in prompt.text)
            counts["rules_served"] += any(x in rule or rule.strip() in x for x in own)
    return dict(counts)


def write(clones: Path, folder: Path, split: str) -> None:
    """Replay a split, and write what a grader needs."""
    said = prompts(clones, split)
    with tempfile.TemporaryDirectory() as scratch:
        served = list(replay(said, Path(os.path.realpath(scratch))))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "task.txt").write_text(TASK)
    (folder / "items.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in items(said, served)))
    (folder / "reach.json").write_text(json.dumps(reach(said, served)))
    report(folder, None)


def report(folder: Path, grades: Path | None) -> None:
    """Print how much was served and, with grades, how much of it was wanted."""
    counts, served = json.loads((folder / "reach.json").read_text()), _rows(folder / "items.jsonl")
    texts = {x["id"]: x["line"].split("\n")[0].partition("] ")[2] for x in served}
    print(f"{counts['prompts_with_a_line']} of {counts['prompts']} prompts got a line")
    print(f"{len(served)} lines were served, of {len(set(texts.values()))} memories")
    print(f"{counts['rules_served']} of {counts['rules']} labelled rules reached a later session")
    if grades and served:
        wanted = {row["id"]: row["wanted"] for row in _rows(grades)}
        if missing := [id for id in texts if not isinstance(wanted.get(id), bool)]:
            raise SystemExit(f"{len(missing)} items have no grade, such as {missing[0]}.")
        yes = sum(wanted[id] for id in texts)
        print(f"{yes / len(texts):.1%} of the lines were wanted ({yes} of {len(texts)})")
        # A rule is served in every session, so a few memories can make up most of the lines.
        shares = [[wanted[id] for id in texts if texts[id] == x] for x in set(texts.values())]
        mean = sum(sum(each) / len(each) for each in shares) / len(shares)
        print(f"{mean:.1%} if each memory counts once")


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    first, second = steps.add_parser("replay"), steps.add_parser("score")
    first.add_argument("clones", type=Path)
    first.add_argument("folder", type=Path)
    first.add_argument("--dev", dest="split", action="store_const", const="dev", default="test")
    second.add_argument("folder", type=Path)
    second.add_argument("grades", type=Path)
    arguments = parser.parse_args()
    if arguments.step == "replay":
        write(arguments.clones, arguments.folder, arguments.split)
    else:
        report(arguments.folder, arguments.grades)


if __name__ == "__main__":
    main()

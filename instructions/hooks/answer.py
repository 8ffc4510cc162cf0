"""Answers one hook: tells the agent what it should know, then stores the user's prompt."""

import json
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from stilltrue import Recall
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks import briefing, hearing, noise, ownership, personal, suggestions
from stilltrue.instructions.hooks.agents import AGENTS, CLAUDE, CURSOR, Agent, auto_memory
from stilltrue.instructions.hooks.folder import (
    Folder,
    Opener,
    load,
    save,
    stamp,
    work_trees,
)
from stilltrue.instructions.hooks.formats import own_words
from stilltrue.instructions.hooks.inspection import Site
from stilltrue.instructions.hooks.objections import standing_objections
from stilltrue.instructions.hooks.relay import LAST_ERROR, reader_mark
from stilltrue.instructions.hooks.serving import Serving
from stilltrue.instructions.hooks.session import Session
from stilltrue.instructions.hooks.transcripts import Trace, fingerprint
from stilltrue.instructions.repository.git import Git

INSPECTION_SECONDS = 10
TOLD = "told"
WARNING = "stilltrue is not fully working: `stilltrue init --status` says why."
COPY = "This is a copy of another repository. Run `stilltrue init` to give it a store of its own."


@frozen(kw_only=True)
class Hook:
    """One call of a hook. It is `warm` if the models are already loaded; if not, none is used."""

    id: str
    agent: Agent
    folder: Folder
    root: Path
    claude_home: Path
    payload: dict[str, Any]
    transcript_size: int
    warm: bool

    @classmethod
    def of(cls, call: dict[str, Any], *, warm: bool) -> "Hook":
        """The hook for a call that the relay has sent."""
        return cls(
            id=call["id"],
            agent=AGENTS[call["agent"]],
            folder=Folder(Path(call["folder"])),
            root=Path(call["root"]),
            claude_home=Path(call["claude_home"] or Path.home() / ".claude"),
            payload=call["payload"],
            transcript_size=call["transcript_size"],
            warm=warm,
        )

    @property
    def event(self) -> object:
        """The agent's name for what happened, or `None` in a subagent.

        Cursor also runs Claude Code's hooks, but under its own names, which then match no event.
        """
        return None if self.payload.get("agent_id") else self.payload.get("hook_event_name")

    @property
    def session(self) -> str:
        """The agent's name for the conversation."""
        return str(self.payload.get(self.agent.session) or self.id)

    @property
    def prompt(self) -> str:
        """The prompt as text that can be stored. A paste may bring a NUL, or half a character."""
        if not isinstance(prompt := self.payload.get("prompt"), str):
            raise InvalidInput(f"The payload of {self.agent.prompt} has no text as its prompt.")
        return prompt.replace("\0", " ").encode(errors="replace").decode().strip()

    @property
    def words(self) -> str:
        """The user's own words: the prompt without pastes and without what the agent inserted."""
        return own_words(self.agent, self.prompt)

    @property
    def trace(self) -> Trace:
        """The details needed to find this prompt in the agent's transcript."""
        return Trace(
            agent=self.agent.name,
            transcript=str(self.payload.get("transcript_path") or ""),
            size=self.transcript_size,
            turn=str(self.payload.get("turn_id")),
            fingerprint=fingerprint(self.payload["prompt"]),
        )

    @property
    def hears_answers(self) -> bool:
        """Whether the user's answer to a question of the agent's could end a doubt."""
        return self.agent is not CURSOR and bool(self.payload.get("transcript_path"))

    def record(self) -> Session:
        """What the conversation holds already."""
        return Session(self.folder, self.agent.name, self.session)

    def serving(self, open_store: Opener) -> Serving:
        """What chooses the memories for this conversation."""
        return Serving(self.folder, Git(self.root), self.record(), open_store)

    def site(self) -> Site:
        """The work tree and other folders from which this agent loads its instructions."""
        notes = None
        if self.agent is CLAUDE:
            checkout = work_trees(Git(self.root))[0]
            transcript = self.payload.get("transcript_path")
            notes = auto_memory(self.claude_home, self.root, checkout, transcript)
        return Site(self.folder, str(self.root), [str(notes)] if notes else [])


def answer(line: socket.socket, hook: Hook, open_store: Opener) -> None:
    """Send the agent its reply, store the prompt, and then send an empty line.

    The prompt is stored last, so that it can't be recalled for itself. It is stored even if making
    the reply failed.
    """
    parts: list[str] = []
    starting, prompted = hook.event == hook.agent.start, hook.event == hook.agent.prompt
    earlier, admitted = stamp(hook.folder.path / LAST_ERROR), None
    with hook.folder.noting_errors():
        allowed = ownership.admit(Git(hook.root), hook.folder)
        if allowed:
            hook.folder.use_reader(reader_mark())
        admitted = allowed
    if not admitted:
        warning = WARNING if admitted is None else COPY
        _send(line, json.dumps(hook.agent.reply(hook.event, "", warning if starting else "")))
        _send(line, "")
        return
    writers, listens = [], not hook.folder.warnings_only.exists()
    if (starting or prompted) and not listens:
        writers = [_instructions]
    elif starting:
        writers = [_instructions, _newest]
    elif prompted:
        writers = [_instructions, _orders, _recalled, _personal_rules, _suggestion]
    for write in writers:
        with hook.folder.noting_errors():
            parts += write(hook, open_store)
    keeper_failed = listens and bool(stamp(hook.folder.path.parent / LAST_ERROR))
    hook_failed = stamp(hook.folder.path / LAST_ERROR) != earlier
    warning = WARNING if starting and (keeper_failed or hook_failed) else ""
    _send(line, json.dumps(hook.agent.reply(hook.event, briefing.joined(parts), warning)))
    with hook.folder.noting_errors():
        if listens and prompted and (words := hook.words):
            with open_store(hook.folder.store) as store:
                hearing.hear(
                    hook.folder, store, words, hook.trace, id=hook.id, session=hook.session
                )
            hook.record().prompted(hook.id)
        hook.folder.due.touch()
    _send(line, "")


def read_call(line: socket.socket) -> dict[str, Any]:
    """Read the call that the relay sends, which is one line of JSON."""
    with line.makefile("rb") as stream:
        call: dict[str, Any] = json.loads(stream.readline())
    return call


def _send(line: socket.socket, text: str) -> None:
    with suppress(OSError):  # The agent has gone on without it.
        line.sendall(f"{text}\n".encode())


def _instructions(hook: Hook, open_store: Opener) -> Iterator[str]:
    """The stale instruction lines to tell the agent about.

    A session's start gets them all, and a prompt only those that the session hasn't been told yet.
    """
    site, starting = hook.site(), hook.event == hook.agent.start
    record = hook.folder.file(TOLD, hook.agent.name, hook.session)
    if starting:
        record.unlink(missing_ok=True)
    # The hooks were set up in mid-session, so start an inspection in the background.
    elif not (site.file.exists() or record.exists()):
        site.current(0)
        save(record, [])
    found = site.current(INSPECTION_SECONDS) if starting else site.last()
    if found is None:
        if starting:
            save(record, [])
            yield briefing.not_checked("The check is still running. A later prompt will have it.")
        return
    if starting and found["error"]:
        yield briefing.not_checked(found["error"])
    told, against = load(record) or [], {}
    if not hook.folder.warnings_only.exists():
        with hook.folder.noting_errors(), open_store(hook.folder.store) as store:
            against = standing_objections(hook.folder, Git(hook.root), store)
    entries = briefing.stale_lines(found, against)
    marks = {digest(ascii(each.partition("] ")[2])): each for each in entries}
    if news := {mark: each for mark, each in marks.items() if mark not in told}:
        yield briefing.about_instructions(entries if starting else list(news.values()))
        save(record, [*told, *news])


def _newest(hook: Hook, open_store: Opener) -> Iterator[str]:
    hook.record().restart()
    if hook.agent.deaf:
        yield briefing.about_memories((serving := hook.serving(open_store)).newest())
        yield briefing.about_personal_rules(serving.personal_rules(hook.site().last()))


def _orders(hook: Hook, open_store: Opener) -> Iterator[str]:
    yield briefing.about_orders(hook.serving(open_store).catch_up())


def _recalled(hook: Hook, open_store: Opener) -> Iterator[str]:
    if prompt := hook.words or hook.prompt:
        found = hook.serving(open_store).for_prompt(prompt, warm=hook.warm)
        found = found if hook.hears_answers else evolve(found, questions=())
        yield _given(hook, found, briefing.about_memories(found))


def _personal_rules(hook: Hook, open_store: Opener) -> Iterator[str]:
    if personal.folder_beside(hook.folder).store.exists():
        found = hook.serving(open_store).personal_rules(hook.site().last())
        yield _given(hook, found, briefing.about_personal_rules(found))


def _given(hook: Hook, found: Recall, part: str) -> str:
    """Note which standing lines had room in a part, and return it. The others come later."""
    standing = filter(noise.is_standing, found.memories)
    if shown := [x for x in standing if x.text.strip().split("\n")[0] in part]:
        hook.record().give(shown)
    return part


def _suggestion(hook: Hook, open_store: Opener) -> Iterator[str]:
    """One edit that the keeper has found and no agent has been given, if it still applies."""
    if hook.agent.deaf or not suggestions.unoffered(hook.folder, hook.root):
        return
    if (found := hook.site().last()) and not found["error"]:
        with open_store(hook.folder.store) as store:
            against = standing_objections(hook.folder, Git(hook.root), store)
        waiting = suggestions.refresh(hook.folder, open_store, found, against)
        if waiting:
            suggestions.note(hook.folder, suggestions.OFFERED, waiting[:1])
            yield briefing.about_suggestion(waiting[0])

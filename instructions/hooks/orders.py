"""Tells the agent what came of the user's orders to forget.

A prompt is read after its hook has answered, so the agent is told with a later prompt.
"""

import shlex

from attrs import evolve

from stilltrue import Heard, Store
from stilltrue.instructions.hooks import personal
from stilltrue.instructions.hooks.folder import Folder, Opener


def outcome(folder: Folder, store: Store, id: str, open_store: Opener) -> Heard:
    """What the prompt stored under this id has come to, here and in the personal store."""
    heard = store.heard(turns := store.received(id))
    if not (heard.questions and personal.awaits(folder, store, turns[0])):
        return heard
    with open_store((home := personal.folder_beside(folder)).store) as rules:
        there = rules.heard(passed_on := rules.received(turns[0]))
    if there.pending or not passed_on:
        return evolve(heard, forgotten=(), questions=(), pending=1)
    if there.forgotten:
        return evolve(heard, forgotten=heard.forgotten + there.forgotten, questions=())
    # The answer to a question would reach only this repository's store, so a command is given.
    asked = (
        f'Nothing was forgotten. Is the personal rule "{rule.text}" meant? '
        f"If so, run `stilltrue forget {rule.id[:8]} --db {shlex.quote(str(home.store))}`."
        for rule in there.forget
    )
    return evolve(heard, questions=tuple(asked) or heard.questions)


def news(heard: Heard) -> list[str]:
    """A line for what a prompt had forgotten, and one for each question that it led to."""
    lines = [f"- Ask the user: {question}" for question in heard.questions]
    if heard.forgotten:  # Their words are not repeated, since they are to be served nowhere.
        ids = ", ".join(memory.id[:8] for memory in heard.forgotten)
        lines.insert(0, f"- Forgotten: {ids}. Stop relying on what the user asked you to forget.")
    return lines

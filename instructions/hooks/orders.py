"""Tells the agent what came of the user's orders to forget.

A prompt is read after its hook has answered, so the agent is told with a later prompt.
"""

from pathlib import Path

from stilltrue import Store
from stilltrue.instructions.hooks.folder import load, save

SORT = "awaited"
MOST = 20
"""How many of a session's prompts are awaited at once."""


def await_prompt(record: Path, id: str) -> None:
    """Note in a session's record that the prompt stored under this id may hold an order."""
    save(record, [*(load(record) or []), id][-MOST:])


def news(record: Path, store: Store) -> list[str]:
    """A line for each forgetting and each question, of the prompts that were read since."""
    awaited, unread, lines = load(record) or [], [], list[str]()
    for id in awaited:
        heard = store.heard(store.received(id))
        if heard.forgotten:  # Their words are not repeated, since they are to be served nowhere.
            ids = ", ".join(memory.id[:8] for memory in heard.forgotten)
            lines.append(f"- Forgotten: {ids}. `stilltrue undo ID` brings it back.")
        lines += (f"- Ask the user: {question}" for question in heard.questions)
        if heard.pending and not (heard.forgotten or heard.questions):
            unread.append(id)
    if unread != awaited:
        save(record, unread)
    return lines

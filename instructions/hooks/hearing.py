"""Stores a prompt, and vouches for it only if the agent's transcript shows that it was typed.

The transcript is often written after the hook. The prompt is then stored at once, with a note
beside the store that keeps the keeper from reading it until `settle` has had an answer.
"""

import time
from datetime import timedelta
from functools import partial
from typing import TypedDict

import stilltrue
from stilltrue import Store
from stilltrue.instructions.hooks.folder import Folder, Opener, load, save
from stilltrue.instructions.hooks.transcripts import Origin, Trace, origin_of

SORT = "prompt"
PATIENCE = {Origin.UNRECORDED: 30, Origin.QUEUED: 3_600}
"""For how many seconds a prompt waits for its record: behind other hooks, or behind a turn."""
STORING_SECONDS = 300
"""How long a note may be without its turn, while a hook waits for the store."""
KEEP_REMARKS = timedelta(days=7)
"""What is said in passing to a coding agent is soon of no use, and would crowd out its rules."""

open_store = partial(stilltrue.open, keep_remarks=KEEP_REMARKS)


class Note(TypedDict):
    """A prompt that waits. `id` is the one that the store received it under."""

    id: str
    at: float
    trace: Trace


def hear(folder: Folder, store: Store, words: str, trace: Trace, *, id: str, session: str) -> None:
    """Store the words once, however many processes come with this `id`."""
    if (origin := origin_of(trace)) is Origin.NOT_SAID:
        return
    hold = None
    if origin in PATIENCE:
        # The note comes first, or the keeper might find the turn without it and read it at once.
        save(folder.file(SORT, id), Note(id=id, at=time.time(), trace=trace))
        # A server's worker on this store doesn't read the notes, so the store holds the turn too.
        hold = timedelta(seconds=max(PATIENCE.values()))
    typed = origin is Origin.TYPED
    store.receive(words, id=id, source=trace["agent"], key=session, vouched=typed, hold=hold)


def settle(folder: Folder, open_store: Opener) -> None:
    """Vouch for, erase or stop waiting for each prompt that has its answer, or has had its time."""
    for path in folder.files(SORT):
        if note := load(path):
            origin, age = origin_of(note["trace"]), time.time() - note["at"]
            if origin in PATIENCE and age < PATIENCE[origin]:
                continue
            with open_store(folder.store) as store:
                turns = store.received(note["id"])
                if not turns and age < STORING_SECONDS:
                    continue
                for turn in turns:
                    if origin is Origin.TYPED:
                        store.vouch(turn)
                    elif origin is Origin.NOT_SAID:
                        store.erase(turn)
        path.unlink(missing_ok=True)
        folder.due.touch()


def waiting(folder: Folder, store: Store) -> set[str]:
    """The turns that must not be read yet."""
    notes = filter(None, map(load, folder.files(SORT)))
    return {turn for note in notes for turn in store.received(note["id"])}

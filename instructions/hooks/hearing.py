"""Stores a prompt, and vouches for it only if the agent's transcript shows that it was typed.

The transcript is often written after the hook. The prompt is then stored at once, with a note
beside the store. The keeper, our background process, leaves it unread until `settle` removes that.
"""

import time
from datetime import timedelta
from functools import partial
from typing import TypedDict

import stilltrue
from stilltrue import Store
from stilltrue.instructions.hooks.folder import Folder, Opener, load, save
from stilltrue.instructions.hooks.transcripts import Origin, Trace, last_message, origin_of

SORT = "prompt"
PATIENCE = {Origin.UNRECORDED: 30, Origin.QUEUED: 3_600}
"""How many seconds to wait for the agent's transcript to show who wrote a prompt.

An unrecorded prompt waits only for the agent's other hooks, but a queued one for a whole turn.
"""
STORING_SECONDS = 300
"""How many seconds a prompt's note is kept while the prompt itself is not in the store yet.

The note is written first, and the hook may then have to wait for the database.
"""
KEEP_REMARKS = timedelta(days=7)
"""How long remarks are kept: those made to a coding agent soon only crowd out lasting rules."""

open_store = partial(stilltrue.open, keep_remarks=KEEP_REMARKS)


class Note(TypedDict):
    """A stored prompt whose author is not known yet. `id` is the one given to `store.receive`."""

    id: str
    at: float
    trace: Trace


def hear(folder: Folder, store: Store, words: str, trace: Trace, *, id: str, session: str) -> None:
    """Store a prompt's `words` once per `id`, unless the transcript shows they were not said."""
    if (origin := origin_of(trace)) is Origin.NOT_SAID:
        return
    hold = None
    if origin in PATIENCE:
        # The note comes first, or the keeper might find the turn without it and read it at once.
        save(folder.file(SORT, id), Note(id=id, at=time.time(), trace=trace))
        # A server's worker on this store doesn't read the notes, so the store holds the turn too.
        hold = timedelta(seconds=max(PATIENCE.values()))
    store.receive(
        words,
        id=id,
        source=f"user via {trace['agent']}",
        key=session,
        reply_to=last_message(trace),
        vouched=origin is Origin.TYPED,
        hold=hold,
    )


def settle(folder: Folder, open_store: Opener) -> None:
    """Look up each waiting prompt in its transcript again, and act on who wrote it.

    A typed prompt is vouched for, and one that the user never said is erased. One that is still
    unrecorded when its `PATIENCE` runs out is left unvouched.
    """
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
    """The ids of the turns that must not be read yet, since it isn't known who wrote them."""
    notes = filter(None, map(load, folder.files(SORT)))
    return {turn for note in notes for turn in store.received(note["id"])}

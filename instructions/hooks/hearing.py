"""Stores a prompt, and vouches for it only if the agent's transcript shows that it was typed.

The transcript is often written after the hook. The prompt is then stored at once, with a note
beside the store that keeps the keeper from reading it until `settle` has had an answer.
"""

import time
from contextlib import suppress
from datetime import timedelta
from typing import TypedDict

from stilltrue.adapters.entrypoints.hooks.folder import Folder, Opener, load, save
from stilltrue.adapters.entrypoints.hooks.transcripts import Origin, Trace, origin_of
from stilltrue.application.commands.erase import erase
from stilltrue.application.commands.listen import listen, vouch
from stilltrue.application.context import AlreadyDone, Context
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.messages import messages_of
from stilltrue.application.store import Store, context_of, once
from stilltrue.domain.events import Requested

SORT = "prompt"
PATIENCE = {Origin.UNRECORDED: 30, Origin.QUEUED: 3_600}
"""For how many seconds a prompt waits for its record: behind other hooks, or behind a turn."""
STORING_SECONDS = 300
"""How long a note may be without its turn, while a hook waits for the store."""


class Note(TypedDict):
    """A prompt that waits. `request` is the id of the record that lists its turn."""

    request: str
    at: float
    trace: Trace


def hear(folder: Folder, store: Store, words: str, trace: Trace, *, id: str, session: str) -> None:
    """Store the words once, however many processes come with this `id`."""
    if (origin := origin_of(trace)) is Origin.NOT_SAID:
        return
    messages = messages_of({"role": "user", "content": words})
    typed = origin is Origin.TYPED
    options = ChatOptions(source=trace["agent"], key=session, all_new=True, vouched=typed)
    context = context_of(once(store, id, "hook"))
    assert context.receipt is not None
    note = Note(request=context.receipt.id, at=time.time(), trace=trace)
    if origin in PATIENCE:  # The note comes first, or the keeper might find the turn without it.
        save(folder.file(SORT, id), note)
    with suppress(AlreadyDone):
        listen(context, messages, options, defer=True)
    if origin in PATIENCE:  # A server's worker on this store knows of leases, and not of notes.
        turns, now = _turns(context, note), context.clock()
        with context.storage.write(context.namespace) as writer:
            writer.lease(turns, now, now + timedelta(seconds=max(PATIENCE.values())))


def settle(folder: Folder, open_store: Opener) -> None:
    """Vouch for, erase or stop waiting for each prompt that has its answer, or has had its time."""
    for path in folder.files(SORT):
        if note := load(path):
            origin, age = origin_of(note["trace"]), time.time() - note["at"]
            if origin in PATIENCE and age < PATIENCE[origin]:
                continue
            with open_store(folder.store) as store:
                turns = _turns(context := context_of(store), note)
                if not turns and age < STORING_SECONDS:
                    continue
                for turn in turns:
                    if origin is Origin.TYPED:
                        vouch(context, turn)
                    elif origin is Origin.NOT_SAID:
                        erase(context, [turn])
        path.unlink(missing_ok=True)
        folder.due.touch()


def waiting(folder: Folder, context: Context) -> set[str]:
    """The turns that must not be read yet."""
    notes = filter(None, map(load, folder.files(SORT)))
    return {turn for note in notes for turn in _turns(context, note)}


def _turns(context: Context, note: Note) -> tuple[str, ...]:
    with context.reading() as work:
        found = work.find(note["request"])
    return found.origin.ids if found and isinstance(found.origin, Requested) else ()

"""What one conversation with an agent already holds, so that the hooks don't repeat it."""

from stilltrue import Heard, Memory
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks import noise
from stilltrue.instructions.hooks.folder import Folder, load, save

SORT = "session"
MOST_AWAITED = 20
"""How many of a session's prompts are awaited at once."""
AGAIN_AFTER = 50
"""After how many prompts a line counts as news again, since an agent loses sight of old ones."""


class Session:
    """A session's record, which holds only ids and digests.

    `awaited` are the ids of its prompts that have yet to be read.
    """

    def __init__(self, folder: Folder, agent: str, name: str) -> None:
        self._file = folder.file(SORT, agent, name)
        record = load(self._file) or {}
        self.awaited: list[str] = record.get("awaited", [])
        self._prompts: int = record.get("prompts", 0)
        self._known: dict[str, int] = record.get("known", {})
        """For each line that the agent has, the number of the prompt with which it came."""

    @property
    def is_due_for_all(self) -> bool:
        """Whether to look for all that is standing: at first, and then now and again."""
        return self._prompts % AGAIN_AFTER == 0

    def restart(self) -> None:
        """Note that the agent's context is new, or has been cut down to a summary."""
        self._known, self._prompts = {}, 0
        self._save()

    def prompted(self, id: str) -> None:
        """Note a prompt that was stored under this id."""
        self.awaited = [*self.awaited, id][-MOST_AWAITED:]
        self._prompts += 1
        self._save()

    def read(self, id: str, heard: Heard) -> None:
        """Note what an awaited prompt has come to. The agent has its words already."""
        if not heard.pending or heard.forgotten or heard.questions:
            self.awaited.remove(id)
        self.give([x for x in heard.memories if not (x.concerns or x.rivals)])

    def is_news(self, memory: Memory) -> bool:
        """Whether the agent lacks a memory as it now stands."""
        return _mark(memory) not in self._known

    def give(self, memories: list[Memory]) -> None:
        """Note that the agent has these memories."""
        self._known |= dict.fromkeys(map(_mark, memories), self._prompts)
        self._save()

    def _save(self) -> None:
        known = {mark: at for mark, at in self._known.items() if at > self._prompts - AGAIN_AFTER}
        save(self._file, {"awaited": self.awaited, "prompts": self._prompts, "known": known})


def _mark(memory: Memory) -> str:
    doubts = memory.status, noise.is_in_doubt(memory), [rival.id for rival in memory.rivals]
    return digest(memory.id, ascii(doubts))

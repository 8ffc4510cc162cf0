"""A chat model that is reached through a folder, so that one with no API can be scored too."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.readers.chat.model import Prompt, Reply
from stilltrue.domain.errors import ModelError

PROMPT, REPLY = ".prompt", ".reply"


@frozen
class Files:
    """Gives the reply in `NAME.reply`. If there is none yet, it writes `NAME.prompt` and fails."""

    folder: Path
    name = "files"

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Yield the stored reply to each prompt, if all have one."""
        paths = [self.folder / sha256(x.text.encode()).hexdigest()[:16] for x in prompts]
        missing = [x for x in zip(paths, prompts, strict=True) if not _reply(x[0]).exists()]
        for path, prompt in missing:
            self.folder.mkdir(parents=True, exist_ok=True)
            path.with_suffix(PROMPT).write_text(prompt.text, "utf-8")
        if missing:
            raise ModelError(f"{missing[0][0].with_suffix(PROMPT)} has no reply yet.")
        return (Reply(_reply(path).read_text("utf-8-sig")) for path in paths)


def _reply(path: Path) -> Path:
    return path.with_suffix(REPLY)

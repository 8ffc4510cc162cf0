"""Asks a chat reader about diffs, within a limit, and keeps each answer to pay for it once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple, TextIO

from stilltrue.adapters.readers.chat import ChatReader, diffs
from stilltrue.adapters.readers.chat.replies import Unusable
from stilltrue.domain.errors import Error, InvalidInput
from stilltrue.domain.values import digest

MOST_REQUESTS = 40
"""How many requests one check makes. The rest are left for the next."""
AT_ONCE = 4


class Question(NamedTuple):
    """Has one of these lines of a diff made the sentence untrue?"""

    sentence: str
    lines: tuple[diffs.DiffLine, ...]


class Answers:
    """A reader's answers. The file at `path` has a digest of each prompt and a number, no text."""

    def __init__(self, path: Path, reader: ChatReader) -> None:
        self._path, self._reader = path, reader
        self._lock, self._failed = Lock(), Event()
        self._known: dict[str, int | None] = {}
        self.error: str | None = None

    def to(self, questions: Sequence[Question]) -> dict[Question, int | None]:
        """The index of the line that outdates each question's sentence, or `None` if none does.

        A question is left out if it wasn't asked, or its request failed. The first are asked first.
        """
        keys = {x: digest(self._reader.name, ascii(diffs.prompt(*x).text)) for x in questions}
        try:
            with self._path.open("a+", encoding="ascii", errors="replace") as file:
                file.seek(0)
                for key, _, answer in (line.partition(" ") for line in file):
                    if answer.endswith(".\n") and (number := answer[:-2]).isdigit():
                        self._known[key] = int(number) - 1 if int(number) else None
                new = [x for x, key in keys.items() if key not in self._known]
                room = self._reader.requests_left(MOST_REQUESTS)
                with ThreadPoolExecutor(AT_ONCE) as pool:
                    list(pool.map(lambda x: self._ask(x, keys[x], file), new[:room]))
        except OSError as error:
            raise InvalidInput(f"Can't keep answers in {self._path}: {error.strerror}.") from error
        return {x: self._known[key] for x, key in keys.items() if key in self._known}

    def _ask(self, question: Question, key: str, file: TextIO) -> None:
        if self._failed.is_set():
            return
        try:
            index = self._reader.outdating_line(*question)
        except Exception as error:  # A user's own function may raise anything.
            self.error = str(error) if isinstance(error, Error) else repr(error)
            if not isinstance(error, Unusable):
                self._failed.set()
            return
        with self._lock:
            self._known[key] = index
            # The stop tells a whole line from one that a crash cut short.
            file.write(f"{key} {0 if index is None else index + 1}.\n")
            file.flush()

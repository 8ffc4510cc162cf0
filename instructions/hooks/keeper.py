"""The process that keeps one user's models warm, answers hooks, and works off their backlog.

It listens only once the models are loaded, on a socket in a folder that only that user can enter.
Each reader has a keeper of its own, which leaves alone the stores whose hooks chose another.
"""

import json
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Event, Thread

import stilltrue
from stilltrue import Store
from stilltrue.adapters.readers.local.coding import for_coding
from stilltrue.domain.errors import ModelError
from stilltrue.instructions.hooks import (
    hearing,
    inspection,
    objections,
    personal,
    precedence,
    session,
    suggestions,
)
from stilltrue.instructions.hooks.answer import TOLD, Hook, answer, read_call
from stilltrue.instructions.hooks.folder import Folder, load, save
from stilltrue.instructions.hooks.hearing import open_store
from stilltrue.instructions.hooks.relay import LAST_ERROR, READER, connect, keeper_name, reader_mark
from stilltrue.instructions.hooks.settings import delete_copies
from stilltrue.instructions.repository.git import Git

IDLE_SECONDS = 30 * 60
POLL_SECONDS = 1
TURN = 10
"""How many records of one store are judged before the keeper moves on to the next store."""
READER_NAME = "reader"
"""The sort of the file in which a keeper leaves its reader's name, for `init --status`."""


class Keeper:
    """Serves the hooks of every repository that has a folder in `stores`."""

    def __init__(self, stores: Path) -> None:
        self._stores, self._woken = stores, Event()
        self._active = time.monotonic()
        self._lines: dict[Folder, dict[str, datetime | None]] = {}
        self._mark = reader_mark()
        # This store stays open, since closing it would close its reader.
        reader = os.environ[READER] if self._mark else None
        store = stilltrue.open(":memory:", reader=reader)
        store.remember("The port is 3000.", check=False)
        if reader is None:  # These calls load the local reader's models. Another might charge.
            store.listen([{"role": "user", "content": "Deploys run at noon."}])
            if error := store.observe("The port has moved to 4000.").error:
                raise ModelError(error)
        store.recall("Which port?", settle=0)
        self._open = partial(open_store, reader=for_coding(store.reader))

    def serve(self, address: Path) -> None:
        """Answer hooks until none has come for long enough, or the socket is deleted."""
        with socket.socket(socket.AF_UNIX) as door, chdir(address.parent):
            address.unlink(missing_ok=True)
            door.bind(address.name)
            door.listen()
            door.settimeout(POLL_SECONDS)
            Thread(target=self._work, daemon=True).start()
            try:
                while address.exists() and time.monotonic() < self._active + IDLE_SECONDS:
                    with suppress(TimeoutError):
                        Thread(target=self._answer, args=door.accept()[:1]).start()
            finally:
                address.unlink(missing_ok=True)

    def _answer(self, line: socket.socket) -> None:
        # `warm()` probes the socket by connecting and sending nothing, which is not JSON.
        with line, suppress(json.JSONDecodeError):
            call = read_call(line)
            self._active = time.monotonic()
            answer(line, Hook.of(call, warm=True), self._open)
            self._woken.set()

    def _work(self) -> None:
        while True:
            self._woken.clear()
            for folder in self._folders_with(f"{hearing.SORT}-*"):
                with folder.noting_errors():
                    hearing.settle(folder, self._open)
            for folder in self._folders_with("due"):
                with folder.noting_errors():
                    folder.due.unlink()
                    if self._catch_up(folder):
                        folder.due.touch()
                        self._woken.set()
                self._active = time.monotonic()
            self._woken.wait(POLL_SECONDS)

    def _folders_with(self, pattern: str) -> Iterator[Folder]:
        """The folders that have such a file, of those whose hooks chose this keeper's reader."""
        folders = {Folder(file.parent) for file in self._stores.glob(f"*/{pattern}")}
        return filter(self._is_ours, folders)

    def _is_ours(self, folder: Folder) -> bool:
        return folder.reader_mark == self._mark and not folder.warnings_only.exists()

    def _catch_up(self, folder: Folder) -> bool:
        """Do a batch of one store's pending work, and return whether more is left.

        Prompts are read first. Only then are the instruction lines judged against what the user
        said.
        """
        with self._open(folder.store) as store:
            if load(named := folder.file(READER_NAME, self._mark)) != store.reader.name:
                save(named, store.reader.name)
            waiting = partial(hearing.waiting, folder, store)
            backlog = store.catch_up(
                limit=TURN + len(waiting()),
                leave=lambda id: id in waiting() or not self._is_ours(folder),
            )
            if not self._is_ours(folder):  # A hook has chosen another reader in the meantime.
                return True
            personal.follow(folder, store, self._open)
            personal.follow_removals(folder, self._open)
            more = False
            if not backlog.error and backlog.pending <= len(waiting()):
                lines = _lines(inspections := _inspections(folder))
                if lines != self._lines.get(folder) or not objections.follows_lines(store):
                    objections.follow_lines(store, lines)
                    self._lines[folder] = lines
                backlog = objections.weigh(store, limit=TURN)
                for found in inspections:
                    against = objections.standing_objections(
                        folder, Git(Path(found["root"])), store
                    )
                    suggestions.refresh(folder, self._open, found, against)
                more = self._weigh_personal_rules(folder, store, inspections)
        if backlog.error:
            raise ModelError(backlog.error)
        folder.files(TOLD)  # Listing deletes the old records of what each session was told.
        folder.files(session.SORT)
        return bool(backlog.pending) or more

    def _weigh_personal_rules(
        self, folder: Folder, store: Store, inspections: list[inspection.Inspection]
    ) -> bool:
        """Do a batch of the personal store's work for a repository. Return whether more is left."""
        if not (home := personal.folder_beside(folder)).store.exists():
            return False
        with self._open(home.store) as rules:
            backlog = rules.catch_up(limit=TURN, shared=True)
        if backlog.error:
            raise ModelError(backlog.error)
        own, rules_now = (
            precedence.own_rules(store, inspections),
            personal.rules(folder, self._open),
        )
        left = precedence.weigh(folder, rules_now, own, store.reader, limit=TURN)
        return left or bool(backlog.pending and backlog.done)


def _inspections(folder: Folder) -> list[inspection.Inspection]:
    """The inspection of each of a repository's work trees that is still there."""
    found = []
    for path in folder.files(inspection.SORT):
        if (old := load(path)) and os.path.isdir(old["root"]):
            site = inspection.Site(folder, old["root"], old["extra"])
            found.append(site.last() or site.current() or old)
        else:
            path.unlink(missing_ok=True)
    return found


def _lines(inspections: list[inspection.Inspection]) -> dict[str, datetime | None]:
    """Each instruction statement in these work trees, with when it was written."""
    stated = [line for each in inspections for line in each["stated"]]
    # A line that several work trees have gets the earliest of its dates.
    dated = {(x["reading"], datetime.fromisoformat(x["at"])) for x in stated if x["at"]}
    return dict.fromkeys(x["reading"] for x in stated) | dict(sorted(dated, reverse=True))


@contextmanager
def lock(stores: Path, mark: str | None = None, *, signed: bool = True) -> Iterator[int | None]:
    """Take the keeper's lock and give `None`, or else give the process id of its holder.

    The lock file has the holder's id only if it was `signed`, and 0 otherwise. `running` takes the
    lock unsigned, so that its brief probe isn't mistaken for a keeper.
    """
    import fcntl  # Windows has none, and is refused by `init`.

    path = stores / f"{keeper_name(mark)}.lock"
    with open(path, "a+", opener=partial(os.open, mode=0o600)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            yield int(file.read() or 0)
        else:
            file.truncate(0)
            print(os.getpid() if signed else 0, file=file, flush=True)
            yield None


def running(stores: Path, mark: str | None = None) -> int | None:
    """The keeper's process id, even while it is loading its models. `None` if none is running."""
    if not (stores / f"{keeper_name(mark)}.lock").exists():
        return None
    with lock(stores, mark, signed=False) as holder:
        return holder or None


def warm(stores: Path, mark: str | None = None) -> bool:
    """Whether the keeper answers."""
    with chdir("."):
        line = connect(stores, mark)
    if line:
        line.close()
    return bool(line)


def stop(stores: Path) -> None:
    """End each keeper. That is safe: each write is a transaction, and a hook restarts its own."""
    base = keeper_name("")
    for path in stores.glob(f"{base}*.lock"):
        if process := running(stores, path.stem.removeprefix(base)):
            os.kill(process, signal.SIGTERM)


def main(stores: Path) -> None:
    """Run as the keeper of `stores`, or return at once if another process already is."""
    os.umask(0o077)
    os.chdir(stores)
    # By default, each query of a hook would wait 5 ms for the thread that works off the backlog.
    sys.setswitchinterval(0.000_2)
    with Folder(stores).noting_errors(), lock(stores) as holder:
        if holder is None:
            delete_copies(stores)
            keeper = Keeper(stores)
            (stores / LAST_ERROR).unlink(missing_ok=True)
            keeper.serve(stores / f"{keeper_name()}.socket")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

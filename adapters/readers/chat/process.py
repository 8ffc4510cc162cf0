"""Runs a program with no shell, in an empty folder, within limits on its time and its output."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO

from attrs import field, frozen

from stilltrue.adapters.readers.secrets import mask
from stilltrue.adapters.readers.variables import INSIDE_READER, READER
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import ModelError

MOST_BYTES = 4 * 2**20
"""The most that a program may write, on stdout and stderr together."""
_POLL_SECONDS = 0.02
_SHORTEST_SECRET = 6
_LEFT_OUT = (READER, "CLAUDECODE", "CLAUDE_PROJECT_DIR", "OLDPWD")
"""Variables that would have the program start a reader itself, or tie it to the user's session."""


@frozen
class Program:
    """A program at a full `path`. No error message holds any of `secrets`."""

    path: str
    timeout: float
    secrets: Sequence[str] = field(repr=False)
    closed: Event = field(factory=Event)

    def run(
        self, arguments: Sequence[str], text: str = "", variables: Mapping[str, str] | None = None
    ) -> str:
        """Give the program `text` on stdin, and return its stdout. A failure is a `ModelError`."""
        environment = {k: v for k, v in os.environ.items() if k not in _LEFT_OUT}
        # Files, unlike pipes, can't fill up, or be held open by a child that the program left.
        with (
            TemporaryDirectory(prefix="stilltrue-reader-", ignore_cleanup_errors=True) as folder,
            TemporaryFile() as stdin,
            TemporaryFile() as stdout,
            TemporaryFile() as stderr,
        ):
            stdin.write(text.encode(errors="replace"))
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    [self.path, *arguments],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    env={**environment, **(variables or {}), "PWD": folder, INSIDE_READER: "1"},
                    start_new_session=True,
                )
            except OSError as error:
                raise self._failure(f"could not be started ({error.strerror})") from None
            try:
                self._wait(process, [stdout, stderr])
            finally:
                _kill_group(process)
            output = _text_in(stdout)
            if process.returncode:
                cause = self._last_line(_text_in(stderr).strip() or output)
                raise self._failure(f"exited with status {process.returncode} ({cause})")
            if not output.strip():
                raise self._failure(f"printed nothing ({self._last_line(_text_in(stderr))})")
            return output

    def _wait(self, process: "subprocess.Popen[bytes]", outputs: Sequence[IO[bytes]]) -> None:
        deadline = time.monotonic() + self.timeout
        while True:
            ended = process.poll() is not None
            if sum(os.fstat(each.fileno()).st_size for each in outputs) > MOST_BYTES:
                raise self._failure(f"wrote over {MOST_BYTES:,} bytes")
            if ended:
                return
            if time.monotonic() > deadline:
                raise self._failure(f"gave no answer in {self.timeout:g} seconds")
            if self.closed.wait(_POLL_SECONDS):
                raise self._failure("was stopped, since the reader is closed")

    def _failure(self, what: str) -> ModelError:
        return ModelError(f"The reader's command {os.path.basename(self.path)} {what}.")

    def _last_line(self, text: str) -> str:
        line = text.strip().rpartition("\n")[2]
        for secret in sorted(self.secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                line = line.replace(secret, "***")
        return one_line(mask(line[:2_000]))[:200] or "no message"


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    """End a process and whatever it started. Windows has no groups, so there only the process."""
    with suppress(ProcessLookupError, PermissionError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    process.wait()


def _text_in(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_BYTES).decode("utf-8-sig", "replace")

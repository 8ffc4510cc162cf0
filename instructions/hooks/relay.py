"""What an agent runs: `python -EP relay.py AGENT FOLDER`, with its payload on standard input.

Importing stilltrue would take all of a hook's time, so this file uses only the standard library.
The agent's settings name `adapters/entrypoints/hooks/relay.py`, which runs it by its path.

It passes the payload on to the keeper, or else to a new process that uses no model.
Either writes one line for the agent and then, once the prompt is stored, an empty one.
"""

import json
import os
import re
import socket
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

POINTER = "stilltrue"
"""The name of the file, in a repository's git directory, that names the folder of its store."""
LAST_ERROR = "last-error"
INIT_READER = "init-reader"
"""The name of the file, in a store's folder, that holds what `init --reader` was given."""
READER, INSIDE_READER = "STILLTRUE_READER", "STILLTRUE_INSIDE_READER"
READER_SETTINGS = (READER, "STILLTRUE_CHAT_")
"""How the names start of the variables that choose a reader and set it up."""
MAX_PAYLOAD = 16 * 2**20
PROMPT_SECONDS, START_SECONDS, STORING_SECONDS = 5, 15, 1
"""How many seconds the agent is kept waiting for a hook.

The first two are for the reply to a prompt and to a session's start. The last is the further wait
for the prompt to be stored.
"""


def reader_mark() -> str:
    """A checksum of this process's reader and its settings. It is empty for the local reader."""
    if os.environ.get(READER, "").strip() in ("", "local"):
        return ""
    settings = sorted(each for each in os.environ.items() if each[0].startswith(READER_SETTINGS))
    return f"-{zlib.crc32(ascii(settings).encode()):08x}"


def keeper_name(mark: str | None = None) -> str:
    """The base name of the socket and lock of the keeper, the process that holds the models.

    It differs for each machine, installation and upgrade, so that a hook never reaches other code.
    It ends with a reader's `mark`, by default this process's, so each reader has its own keeper.
    """
    which = socket.gethostname(), os.path.realpath(__file__), os.stat(__file__).st_mtime_ns
    return (
        f"keeper-{zlib.crc32(ascii(which).encode()):08x}{reader_mark() if mark is None else mark}"
    )


def connect(stores: Path, mark: str | None = None) -> socket.socket | None:
    """A connection to the keeper, if its models are warm.

    This changes the current folder to `stores`, since a socket's path must be short.
    """
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(STORING_SECONDS)
    try:
        os.chdir(stores)
        line.connect(f"{keeper_name(mark)}.socket")
    except OSError:
        line.close()
        return None
    return line


def launch(module: str, *arguments: str, given: int | None = None) -> int:
    """Start a module of this package, apart from the agent and its pipes. Return its process id."""
    command = [sys.executable, "-EPm", f"stilltrue.instructions.hooks.{module}", *arguments]
    streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
    stdin = [] if given is None else [(os.POSIX_SPAWN_DUP2, given, 0)]
    return os.posix_spawn(
        sys.executable, command, os.environ, file_actions=[*streams, *stdin], setsid=True
    )


def make_private(folder: Path) -> None:
    """Make a repository's folder, and the one above it, which only this user can enter."""
    for each in (folder.parent, folder):
        each.mkdir(0o700, parents=True, exist_ok=True)
        each.chmod(0o700)


def note_error(folder: Path, message: str) -> None:
    """Keep an error for `init --status` to show, since a hook must not show it to the agent."""
    with suppress(OSError):
        (folder / LAST_ERROR).write_text(message, "utf-8", "replace")


def shared_git(root: Path) -> Path:
    """The git directory that all worktrees of the repository at `root` share. It may not exist."""
    git = root / ".git"
    if git.is_file():
        git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if (git / "commondir").is_file():
        git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git.resolve()


def _work_tree(agent: str, payload: dict[str, object], folder: Path) -> Path | None:
    """The root of the agent's work tree, if its repository uses this store `folder`."""
    roots = payload.get("workspace_roots")
    places = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    if agent == "claude":
        places.append(os.environ.get("CLAUDE_PROJECT_DIR"))
    for place in [Path(x).resolve() for x in places if isinstance(x, str)] or [Path.cwd()]:
        for root in (place, *place.parents):
            with suppress(OSError):
                if (shared_git(root) / POINTER).read_bytes().strip() == os.fsencode(folder.name):
                    return root
    return None


def _choose_reader(root: Path, folder: Path) -> None:
    """Leave in the environment only a reader that the user chose.

    Claude Code gives its hooks the `env` of a project's settings, so a repository could otherwise
    name a server to send the user's prompts to, or a command to run.
    """
    with suppress(FileNotFoundError):
        os.environ[READER] = os.fsdecode((folder / INIT_READER).read_bytes())
    names = [name for name in os.environ if name.startswith(READER_SETTINGS)]
    if READER in names and (file := _project_settings_with_reader(root)):
        for name in names:
            del os.environ[name]
        note_error(folder, f"{file} may not set up a reader, so the local one is used.")


def _project_settings_with_reader(root: Path) -> Path | None:
    places = {root, shared_git(root).parent, Path(os.environ.get("CLAUDE_PROJECT_DIR") or root)}
    for place in places - {Path.home()}:
        for file in (place / ".claude/settings.json", place / ".claude/settings.local.json"):
            with suppress(OSError):
                # The text is searched, since the agent may accept a file that our parser doesn't.
                text = file.read_text("latin-1").replace("\0", "")
                text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda x: chr(int(x[1], 16)), text)
                if any(f'"{start}' in text for start in READER_SETTINGS):
                    return file
    return None


def _transcript_size(payload: dict[str, object]) -> int:
    """The transcript's size now, before the agent can have added this prompt's record to it."""
    try:
        return os.path.getsize(str(payload.get("transcript_path")))
    except (OSError, ValueError):
        return 0


def _exchange(line: socket.socket, request: bytes, deadline: float) -> bytes:
    """Send a request, and return all that comes back by the deadline."""
    received = b""
    with line, suppress(OSError):
        line.settimeout(PROMPT_SECONDS)
        line.sendall(request)
        while not received.endswith(b"\n\n"):
            left = deadline - time.monotonic()
            if left <= 0:
                break
            # Once the agent's answer has come, the wait for the prompt to be stored is short.
            line.settimeout(min(left, STORING_SECONDS) if b"\n" in received else left)
            more = line.recv(65_536)
            if not more:
                break
            received += more
    return received


def _relay(agent: str, folder: Path) -> None:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if os.environ.get(INSIDE_READER):  # The prompt is our own reader's, and not the user's.
        return
    if len(data) > MAX_PAYLOAD:
        raise ValueError(f"it is over {MAX_PAYLOAD:,} bytes")
    if not isinstance(payload := json.loads(data.decode("utf-8-sig", "replace")), dict):
        raise ValueError("it is not a JSON object")
    if (root := _work_tree(agent, payload, folder)) is None:
        return
    make_private(folder)
    _choose_reader(root, folder)
    call: dict[str, object] = {"agent": agent, "folder": str(folder), "root": str(root)}
    call |= {"id": os.urandom(16).hex(), "claude_home": os.environ.get("CLAUDE_CONFIG_DIR", "")}
    call |= {"payload": payload, "transcript_size": _transcript_size(payload)}
    request, received = f"{json.dumps(call)}\n".encode(), b""
    deadline = time.monotonic() + (PROMPT_SECONDS if "prompt" in payload else START_SECONDS)
    if keeper := connect(folder.parent):
        received = _exchange(keeper, request, deadline)
    if not received.endswith(b"\n\n"):
        # The keeper didn't finish. If it still stores the prompt, the id keeps it from doubling.
        ours, theirs = socket.socketpair()
        with theirs:
            launch("cold", given=theirs.fileno())
        again = _exchange(ours, request, 0 if b"\n" in received else deadline)
        received = received if b"\n" in received else again
    answer, whole, _ = received.partition(b"\n")
    if not whole:
        note_error(folder, "A hook had no answer in time, so the agent was told nothing.")
    sys.stdout.buffer.write(answer + whole if whole else b"")


if __name__ == "__main__":
    os.umask(0o077)
    try:
        _relay(sys.argv[1], Path(sys.argv[2]))
    except (ValueError, RecursionError) as error:
        note_error(Path(sys.argv[2]), f"The agent's payload could not be read: {error}.")
    except Exception as error:
        note_error(Path(sys.argv[2]), f"A hook failed: {error}")

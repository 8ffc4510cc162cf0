"""Bearer tokens, and what each may do."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.adapters.files.text import MIB, read_text
from stilltrue.domain.errors import InvalidInput

SHORTEST_TOKEN = 16

_log = logging.getLogger("stilltrue.server")


class Grant(BaseModel):
    """What the bearer of a token may do. With no `namespaces`, it reaches them all.

    A namespace that ends in `*` stands for all that start that way. Erasing has no undo, so it is
    a right of its own. `name` is what the log calls the token.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    token: str = Field(min_length=SHORTEST_TOKEN, pattern=r"^[!-~]+$", repr=False)
    namespaces: tuple[str, ...] | None = Field(default=None, min_length=1)
    name: str | None = Field(default=None, max_length=100)
    read_only: bool = False
    erase: bool = False

    @property
    def reaches_all(self) -> bool:
        """Whether the token is good for every namespace."""
        return self.namespaces is None or "*" in self.namespaces

    def reaches(self, namespace: str) -> bool:
        """Whether the token is good for this namespace."""
        return self.namespaces is None or any(
            namespace.startswith(name[:-1]) if name.endswith("*") else namespace == name
            for name in self.namespaces
        )

    def check(self, *namespaces: str) -> None:
        """Raise a 403 unless the token is good for all of these namespaces."""
        for name in namespaces:
            if not self.reaches(name):
                message = f"This token is not for the namespace {name!r:.60}."
                raise Refused(403, "forbidden", message)

    def home(self, default: str) -> str:
        """The namespace of a request that names none: the default, or else the token's first."""
        if self.namespaces and self.namespaces[0] and not self.reaches(default):
            return self.namespaces[0].removesuffix("*")
        return default

    def is_prefix(self, namespace: str) -> bool:
        """Whether this name is only what the names of some of the token's namespaces start with."""
        names = self.namespaces or ()
        return f"{namespace}*" in names and namespace not in names


_ANYONE = Grant.model_construct(token="", erase=True)


class Tokens:
    """The tokens that a server accepts. With none and no file, whoever connects may do anything.

    The file is read again when it changes. While it is missing or broken, nobody can tell which
    tokens were meant to be revoked, so every request is refused.
    """

    def __init__(self, grants: Iterable[Grant] = (), file: Path | None = None) -> None:
        self._fixed = list(grants)
        self._file = file
        self._stamp = _stamp(file)
        listed = _read(file) if file else []
        if file and not listed:
            raise InvalidInput(f"{file} lists no tokens.")
        self._grants = _by_digest(self._fixed + listed)
        self._fault: str | None = None

    def __bool__(self) -> bool:
        """Whether a request needs a token."""
        return bool(self._fixed or self._file)

    def grant(self, authorization: str) -> Grant:
        """What the token in an Authorization header may do. An unknown token raises a 401."""
        if not self:
            return _ANYONE
        self.check_file()
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (found := self._grants.get(_digest(token.strip()))):
            return found
        raise Refused(401, "unauthorized", "Send a valid token, as Authorization: Bearer TOKEN.")

    def check_file(self) -> None:
        """Raise a 503 while the tokens file is missing or broken. Only the log has the details."""
        self._refresh()
        if self._fault:
            state = "is missing" if self._stamp is None else "is unreadable or not valid"
            raise Refused(
                503,
                "tokens_file_broken",
                f"The server's tokens file {state}, so every request is refused until it is "
                "mended. The server's standard error has the details.",
            )

    def _refresh(self) -> None:
        stamp = _stamp(self._file)
        # A failure to read may pass while the file stays the same, so a broken one is tried again.
        if self._file is None or (stamp == self._stamp and not self._fault):
            return
        self._stamp = stamp
        try:
            if stamp is None:
                raise InvalidInput(f"{self._file} is gone.")
            self._grants = _by_digest(self._fixed + _read(self._file))
            self._fault = None
        except (InvalidInput, OSError) as error:
            if str(error) != self._fault:
                _log.warning("Requests are refused until the tokens file is mended. %s", error)
            self._fault = str(error)


def load_tokens(file: Path | None, token: str | None) -> Tokens:
    """The tokens of a JSON file, and one more that may do anything. No error repeats a token."""
    try:
        grants = [] if token is None else [Grant(token=token, erase=True, name="STILLTRUE_TOKEN")]
    except ValidationError:
        raise InvalidInput(
            f"STILLTRUE_TOKEN must be {SHORTEST_TOKEN} or more ASCII characters, with no spaces."
        ) from None
    return Tokens(grants, file)


def _read(file: Path) -> list[Grant]:
    try:
        grants = TypeAdapter(list[Grant]).validate_json(read_text(str(file), 16 * MIB))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f", {_place(part)}" for part in fault["loc"])
        raise InvalidInput(
            f"{file}{place}: {fault['msg']}. The file is a list like "
            '[{"token": "...", "namespaces": ["team"], "read_only": true}].'
        ) from None
    return [
        grant.model_copy(update={"name": grant.name or f"entry {number}"})
        for number, grant in enumerate(grants, 1)
    ]


def _place(part: int | str) -> str:
    """One step of the path to an error in the tokens file, such as "entry 2" or a field's name.

    An unknown name is not shown, since it may be a token in the wrong place.
    """
    if isinstance(part, int):
        return f"entry {part + 1}"
    if len(part) < SHORTEST_TOKEN and get_close_matches(part, Grant.model_fields):
        return part
    return "an unknown field"


def _stamp(file: Path | None) -> tuple[int, ...] | None:
    """Values that change when a file is written or replaced. `None` if it is missing or a pipe."""
    with suppress(OSError):
        if file and S_ISREG((now := file.stat()).st_mode):
            return now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns
    return None


def _by_digest(grants: Sequence[Grant]) -> dict[bytes, Grant]:
    """The grants by their token's digest, so that a look-up's timing tells nothing of a token."""
    found = {_digest(grant.token): grant for grant in grants}
    if len(found) < len(grants):
        raise InvalidInput("The same token is given twice. Give each one once.")
    return found


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()

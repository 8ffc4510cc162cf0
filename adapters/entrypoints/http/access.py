"""Bearer tokens, and what each may do."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.adapters.files.text import MIB, read_text
from stilltrue.domain.errors import InvalidInput

SHORTEST_TOKEN = 16


class Grant(BaseModel):
    """What the bearer of a token may do. With no `namespaces`, it reaches them all.

    Erasing has no undo, so it is a right of its own.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    token: str = Field(min_length=SHORTEST_TOKEN, pattern=r"^[!-~]+$", repr=False)
    namespaces: tuple[str, ...] | None = Field(default=None, min_length=1)
    read_only: bool = False
    erase: bool = False

    def reaches(self, namespace: str) -> bool:
        """Whether the token is good for this namespace."""
        return self.namespaces is None or namespace in self.namespaces

    def check(self, *namespaces: str) -> None:
        """Refuse unless the token is good for all of these."""
        for name in filterfalse(self.reaches, namespaces):
            raise Refused(403, "forbidden", f"This token is not for the namespace {name!r:.60}.")

    def home(self, default: str) -> str:
        """The namespace of a request that names none."""
        return self.namespaces[0] if self.namespaces and not self.reaches(default) else default


_ANYONE = Grant.model_construct(token="", erase=True)


class Tokens:
    """The tokens that a server accepts. With none, whoever can connect may do anything."""

    def __init__(self, grants: Iterable[Grant] = ()) -> None:
        self._grants: dict[bytes, Grant] = {}  # By digest, so a look-up's timing tells nothing.
        for grant in grants:
            if self._grants.setdefault(_digest(grant.token), grant) is not grant:
                raise InvalidInput("The same token is given twice. Give each one once.")

    def __bool__(self) -> bool:
        return bool(self._grants)

    def grant(self, authorization: str) -> Grant:
        """What an Authorization header allows."""
        if not self:
            return _ANYONE
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (found := self._grants.get(_digest(token.strip()))):
            return found
        raise Refused(401, "unauthorized", "Send a valid token, as Authorization: Bearer TOKEN.")


def load_tokens(file: Path | None, token: str | None) -> Tokens:
    """The tokens of a JSON file, and one more that may do anything. No error repeats a token."""
    try:
        grants = [] if token is None else [Grant(token=token, erase=True)]
    except ValidationError:
        raise InvalidInput(
            f"STILLTRUE_TOKEN must be {SHORTEST_TOKEN} or more ASCII characters, with no spaces."
        ) from None
    return Tokens(grants + (_read(file) if file else []))


def _read(file: Path) -> list[Grant]:
    try:
        grants = TypeAdapter(list[Grant]).validate_json(read_text(str(file), 16 * MIB))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(
            f", entry {part + 1}" if isinstance(part, int) else f", {part:.12}"
            for part in fault["loc"]
        )
        raise InvalidInput(
            f"{file}{place}: {fault['msg']}. The file is a list like "
            '[{"token": "...", "namespaces": ["team"], "read_only": true}].'
        ) from None
    if not grants:
        raise InvalidInput(f"{file} lists no tokens.")
    return grants


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()

"""The one place that joins adapters to use cases."""

import os
import re
import secrets
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, BinaryIO

from stilltrue.adapters.readers.choice import LOCAL, named_reader
from stilltrue.adapters.readers.english.language import English
from stilltrue.adapters.readers.local.models import LocalSorter
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.adapters.screens.multilingual import MultilingualScreen
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.adapters.storage import transfer
from stilltrue.adapters.storage.migration import Migration
from stilltrue.adapters.storage.sqlite import SQLiteStorage
from stilltrue.application.context import Clock, Context, ticking
from stilltrue.application.inputs import MAX_TTL, checked_all, checked_text
from stilltrue.application.ports.judge import Judge, Sorter, TurnSorter
from stilltrue.application.ports.reader import Reader
from stilltrue.application.ports.screen import Screen, same_model
from stilltrue.application.ports.storage import Storage
from stilltrue.application.queries.namespaces import with_mirrors
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput, StorageError
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import ID_LENGTH

if TYPE_CHECKING:
    from stilltrue.adapters.storage.postgres import PostgresStorage

DEFAULT_DB = "stilltrue.db"
KEEP_TURNS = timedelta(days=30)
_SETTINGS = re.compile(
    r"(?:^|[\s;])(?:host|hostaddr|port|dbname|user|password|pwd|service|server|data source)\s*="
    r"|^[\w ]+=[^;]*(?:;|\s\w+\s*=)",
    re.IGNORECASE,
)
"""Matches a database connection string such as `host=db user=me`, lest it be taken for a path."""


def open(
    db: str | os.PathLike[str] = DEFAULT_DB,
    *,
    namespace: str = "default",
    reader: str | Reader | None = None,
    judge: str | Judge = "local",
    policy: Policy | None = None,
    screen: str | Screen | None = None,
    sorter: Sorter | TurnSorter | None = None,
    clock: Clock | None = None,
    keep_turns: timedelta | None = KEEP_TURNS,
    keep_remarks: timedelta | None = None,
    read_only: bool = False,
) -> Store:
    """Open a store, and create it if it is new. No model is loaded until one is needed.

    `db` is a path, `":memory:"` or a `postgresql://` URL. `reader` is an object, "local", "chat", a
    chat model's URL or a command line. With none, the local one is made from `judge` and `sorter`.
    A chat's turns that changed nothing are erased after `keep_turns`.
    Its remarks expire after `keep_remarks`, and with zero only lasting facts are kept.

    `screen` is "english", "multilingual" or your own. Without it or `STILLTRUE_SCREEN`, the store
    keeps the screen that it was embedded with.
    """
    checked_text("namespace", namespace)
    checked_all(Policy, [] if policy is None else [policy])
    for name, kept_for in (("keep_turns", keep_turns), ("keep_remarks", keep_remarks)):
        if (
            kept_for is not None
            and not timedelta() <= checked_all(timedelta, [kept_for])[0] <= MAX_TTL
        ):
            raise InvalidInput(f"{name} must be from 0 to 1,000 years, or None to keep them all.")
    named: object = None  # What is made here from a name is closed with the store.
    if reader is None or (reader == LOCAL and judge == LOCAL):
        voter = choose_judge(judge)
        reader = LocalReader(voter, sorter or LocalSorter())
        named = None if voter is judge else voter
    elif judge != LOCAL or sorter is not None:
        raise InvalidInput("Give a reader, or else a judge and a sorter for the local one.")
    elif isinstance(reader, str):
        named = reader = named_reader(reader)
    elif not (hasattr(reader, "name") and callable(getattr(reader, "read", None))):
        raise InvalidInput(f"Unknown reader {reader!r:.80}: use an object with name and read.")
    chosen_screen = choose_screen(screen)
    kept = open_storage(db, read_only=read_only)

    def close() -> None:
        kept.close()
        if hasattr(named, "close"):
            named.close()

    try:
        screen = chosen_screen or _screen_in_use(kept, namespace)
    except BaseException:
        close()
        raise
    return Store(
        Context(
            storage=kept,
            namespace=namespace,
            reader=reader,
            chosen_policy=policy,
            screen=screen,
            screen_is_chosen=chosen_screen is not None,
            clock=ticking(clock or (lambda: datetime.now(UTC))),
            language=English(),
            keep_turns=keep_turns,
            keep_remarks=keep_remarks,
            new_id=lambda: secrets.token_hex(ID_LENGTH // 2),
            close=close,
        )
    )


def open_storage(db: str | os.PathLike[str], *, read_only: bool = False) -> Storage:
    """The storage that a path or a URL names. A file of an earlier format is migrated."""
    storage = _storage(db, read_only=read_only, migrating=False)
    if storage.migration and not storage.read_only:
        storage.migration.announce()
    return storage


def migrate_store(db: str | os.PathLike[str]) -> Migration | None:
    """Bring a store to today's format, and say what changed. `None` if it was there already."""
    with closing(_storage(db, read_only=False, migrating=True)) as storage:
        if storage.migration and storage.read_only:
            raise StorageError("The store is read-only, so it can't be migrated.")
        return storage.migration


def is_file(db: str) -> bool:
    """Whether `db` is a file's path, and not a PostgreSQL URL.

    Any other URL or connection string raises `InvalidInput`. The message doesn't quote it, since it
    may hold a password.
    """
    if db.startswith(("postgresql://", "postgres://")):
        return False
    if "://" in db or db.lower().startswith(("postgresql:", "postgres:")) or _SETTINGS.search(db):
        raise InvalidInput(
            "A store is a file path or a postgresql:// URL, such as postgresql://USER@HOST/DATABASE."
        )
    return True


def _storage(
    db: str | os.PathLike[str], *, read_only: bool, migrating: bool
) -> "SQLiteStorage | PostgresStorage":
    name = checked_text("store's path", os.fspath(db), 4096)
    if is_file(name):
        try:
            return SQLiteStorage(name, read_only=read_only)
        except (OSError, RuntimeError) as error:  # Such as a name too long, or ~nobody.
            raise StorageError(f"The path {name!r:.80} can't be used: {error}") from error
    try:
        from stilltrue.adapters.storage.postgres import PostgresStorage
    except ImportError as error:
        raise StorageError(
            'PostgreSQL needs an extra. In a clone of stilltrue: pip install ".[postgres]"'
        ) from error
    return PostgresStorage(name, read_only=read_only, migrating=migrating)


def export_store(db: str | os.PathLike[str], out: BinaryIO, *, namespace: str | None = None) -> int:
    """Write a store, or one namespace with its mirrors, as JSON Lines. Return how many events."""
    with closing(open_storage(db, read_only=True)) as storage:
        names = None if namespace is None else with_mirrors(storage, namespace)
        return transfer.export_store(storage, out, names)


def import_store(db: str | os.PathLike[str], source: BinaryIO) -> int:
    """Add all of an export to a store, or none of it. Return the number of events."""
    with closing(open_storage(db)) as storage:
        return transfer.import_store(storage, source)


def choose_screen(screen: str | Screen | None) -> Screen | None:
    """The screen that the caller or else `STILLTRUE_SCREEN` asks for, if either does."""
    setting = "screen"
    if screen is None:
        setting = "STILLTRUE_SCREEN"
        screen = os.environ.get(setting) or None
    if screen == "english":
        return TunedScreen()
    if screen == "multilingual":
        return MultilingualScreen()
    if isinstance(screen, str):
        raise InvalidInput(f"Unknown {setting} {screen!r:.80}: use english or multilingual.")
    return screen


def _screen_in_use(storage: Storage, namespace: str) -> Screen:
    """The multilingual screen if the store was embedded with it, or else the English one."""
    with storage.read(namespace) as stored:
        name = stored.screen() or stored.any_screen()
    multilingual = MultilingualScreen()
    return multilingual if name and same_model(name, multilingual.name) else TunedScreen()


def choose_judge(judge: str | Judge) -> Judge:
    """Return the judge with this name, or `judge` itself if it is a judge object.

    A remote judge is used only when named, never just because its environment variables are set.
    """
    if judge == "local":
        from stilltrue.adapters.readers.local.models import LocalJudge

        return LocalJudge()
    if judge == "jev":
        from stilltrue.adapters.readers.jev import JevJudge

        return JevJudge()
    if judge == "chat":
        from stilltrue.adapters.readers.chat import ChatJudge

        return ChatJudge()
    if judge == "local+chat":
        from stilltrue.adapters.readers.local_and_chat import LocalAndChat

        return LocalAndChat()
    if isinstance(judge, str) or not all(hasattr(judge, x) for x in ("name", "policy", "vote")):
        raise InvalidInput(
            f"Unknown judge {judge!r:.80}: use local, chat, local+chat, jev, "
            "or an object with name, policy and vote."
        )
    return judge

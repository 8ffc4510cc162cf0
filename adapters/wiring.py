"""The one place that joins adapters to use cases."""

import os
import secrets
from contextlib import closing
from datetime import UTC, datetime
from typing import BinaryIO

from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.adapters.sentences import split_sentences
from stilltrue.adapters.storage import transfer
from stilltrue.adapters.storage.sqlite import SQLiteStorage
from stilltrue.application.context import Clock, Context, ticking
from stilltrue.application.inputs import checked_all, checked_text
from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.screen import Screen
from stilltrue.application.ports.storage import Storage
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput, StorageError
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import ID_LENGTH

DEFAULT_DB = "stilltrue.db"


def open(
    db: str | os.PathLike[str] = DEFAULT_DB,
    *,
    namespace: str = "default",
    judge: str | Judge = "local",
    policy: Policy | None = None,
    storage: Storage | None = None,
    screen: Screen | None = None,
    clock: Clock | None = None,
    read_only: bool = False,
) -> Store:
    """Open a store, and create it if it is new. No model is loaded until one is needed.

    `db` is a path, `":memory:"` or a `postgresql://` URL; a `storage` takes its place.
    """
    checked_text("namespace", namespace)
    checked_all(Policy, [] if policy is None else [policy])
    voter = choose_judge(judge)
    kept = storage or open_storage(db, read_only=read_only)

    def close() -> None:
        kept.close()
        if voter is not judge and hasattr(voter, "close"):
            voter.close()

    return Store(
        Context(
            storage=kept,
            namespace=namespace,
            judge=voter,
            chosen_policy=policy,
            screen=screen or TunedScreen(),
            clock=ticking(clock or (lambda: datetime.now(UTC))),
            split=split_sentences,
            new_id=lambda: secrets.token_hex(ID_LENGTH // 2),
            close=close,
        )
    )


def open_storage(db: str | os.PathLike[str], *, read_only: bool = False) -> Storage:
    """The storage that a path or a URL names."""
    name = checked_text("store's path", os.fspath(db), 4096)
    if name.startswith(("postgresql://", "postgres://")):
        try:
            from stilltrue.adapters.storage.postgres import PostgresStorage
        except ImportError as error:
            raise StorageError(
                'PostgreSQL needs an extra. In a clone of stilltrue: pip install ".[postgres]"'
            ) from error
        return PostgresStorage(name, read_only=read_only)
    if "://" in name or name.lower().startswith(("postgresql:", "postgres:")):
        raise InvalidInput("A store is a file path or a postgresql:// URL.")
    try:
        return SQLiteStorage(name, read_only=read_only)
    except (OSError, RuntimeError) as error:  # Such as a name too long, or ~nobody.
        raise StorageError(f"The path {name!r:.80} can't be used: {error}") from error


def export_store(db: str | os.PathLike[str], out: BinaryIO) -> int:
    """Write a whole store, every namespace, as JSON Lines. Return the number of events."""
    with closing(open_storage(db, read_only=True)) as storage:
        return transfer.export_store(storage, out)


def import_store(db: str | os.PathLike[str], source: BinaryIO) -> int:
    """Add all of an export to a store, or none of it. Return the number of events."""
    with closing(open_storage(db)) as storage:
        return transfer.import_store(storage, source)


def choose_judge(judge: str | Judge) -> Judge:
    """The judge with this name. A remote one is used only when named, never for being set up."""
    if judge == "local":
        from stilltrue.adapters.judges.local import LocalJudge

        return LocalJudge()
    if judge == "jev":
        from stilltrue.adapters.judges.jev import JevJudge

        return JevJudge()
    if judge == "chat":
        from stilltrue.adapters.judges.chat import ChatJudge

        return ChatJudge()
    if judge == "local+chat":
        from stilltrue.adapters.judges.local_and_chat import LocalAndChat

        return LocalAndChat()
    if isinstance(judge, str) or not all(hasattr(judge, x) for x in ("name", "policy", "vote")):
        raise InvalidInput(
            f"Unknown judge {judge!r:.80}: use local, chat, local+chat, jev, "
            "or an object with name, policy and vote."
        )
    return judge

"""What every use case works with."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Lock

from attrs import frozen

from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.screen import Screen
from stilltrue.application.ports.storage import Storage
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import Span

Clock = Callable[[], datetime]
Progress = Callable[[int, int], None]
"""Told how many items are done, and of how many."""


def ticking(clock: Clock) -> Clock:
    """Never give the same time twice, so that the order of two calls is never lost."""
    lock, last = Lock(), datetime.min.replace(tzinfo=UTC)

    def now() -> datetime:
        nonlocal last
        with lock:
            last = max(clock().astimezone(UTC), last + timedelta(microseconds=1))
            return last

    return now


@frozen(kw_only=True)
class Context:
    """One namespace of one store, with its models."""

    storage: Storage
    namespace: str
    judge: Judge
    screen: Screen
    clock: Clock
    split: Callable[[str], Sequence[Span]]
    new_id: Callable[[], str]
    close: Callable[[], None]
    chosen_policy: Policy | None = None

    @property
    def policy(self) -> Policy:
        """The caller's thresholds, or else the judge's."""
        return self.chosen_policy or self.judge.policy

    @contextmanager
    def reading(self, known_at: datetime | None = None) -> Iterator[Ledger]:
        """Open a ledger whose changes are thrown away."""
        with self.storage.read(self.namespace) as reader:
            yield Ledger(reader, self.clock(), known_at)

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """Open a ledger whose changes are stored together. No model is called inside one."""
        with self.storage.write(self.namespace) as writer:
            ledger = Ledger(writer, self.clock())
            yield ledger
            ledger.flush(writer)

"""What every use case works with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Lock

from attrs import define, frozen

from stilltrue.application.ports.language import Language
from stilltrue.application.ports.reader import Reader
from stilltrue.application.ports.screen import Screen
from stilltrue.application.ports.storage import Probe, Storage
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.errors import Error
from stilltrue.domain.events import Requested
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import TICK

Clock = Callable[[], datetime]
Progress = Callable[[int, int], None]
"""A callback, called with how many items are done and how many there are in all."""


def ticking(clock: Clock) -> Clock:
    """Wrap a clock so that it never gives a time twice, and two calls keep their order."""
    lock, last = Lock(), datetime.min.replace(tzinfo=UTC)

    def now() -> datetime:
        nonlocal last
        with lock:
            last = max(clock().astimezone(UTC), last + TICK)
            return last

    return now


@define
class Receipt:
    """Makes a request safe to retry: its `id` is stored, or `noted`, with its first write.

    A later write with the same `id` raises `AlreadyDone`.
    """

    id: str
    route: str
    noted: bool = False


class AlreadyDone(Error):
    """The request with this receipt was done before."""

    def __init__(self, note: Requested) -> None:
        super().__init__("This request was already done.")
        self.note = note


@frozen(kw_only=True)
class Context:
    """One namespace of one store, with its models."""

    storage: Storage
    namespace: str
    reader: Reader
    screen: Screen
    clock: Clock
    language: Language
    new_id: Callable[[], str]
    close: Callable[[], None]
    screen_is_chosen: bool = True
    """The caller asked for `screen`, so it may replace the vectors of another model."""
    chosen_policy: Policy | None = None
    receipt: Receipt | None = None
    keep_turns: timedelta | None = None
    keep_remarks: timedelta | None = None

    @property
    def policy(self) -> Policy:
        """The caller's thresholds, or else the reader's, if it has any."""
        return self.chosen_policy or getattr(self.reader, "policy", None) or Policy()

    def floor(self, question: str, probe: Probe) -> float | None:
        """The cosine under which a memory is no answer to a question, if the screen knows one."""
        floor = getattr(self.screen, "floor", None)
        return float(floor(question, probe.vectors[0])) if floor else None

    @contextmanager
    def reading(self, known_at: datetime | None = None) -> Iterator[UnitOfWork]:
        """Open a unit of work whose changes are thrown away. It sees nothing after `known_at`."""
        with self.storage.read(self.namespace) as stored:
            yield UnitOfWork(stored, self.clock(), known_at)

    @contextmanager
    def writing(self) -> Iterator[UnitOfWork]:
        """Open a unit of work whose changes are stored together. No model is called inside one."""
        with self.storage.write(self.namespace) as writer:
            work = UnitOfWork(writer, self.clock())
            receipt = self.receipt if self.receipt and not self.receipt.noted else None
            if receipt:
                earlier = work.find(receipt.id)
                if earlier and isinstance(earlier.origin, Requested):
                    raise AlreadyDone(earlier.origin)
            yield work
            if receipt:
                work.start(receipt.id, Requested(route=receipt.route, ids=tuple(work.answer)))
            work.flush(writer)
        if receipt:
            receipt.noted = True

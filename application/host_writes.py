"""One sync's writes to a host, in an order that hides nothing before its true part is there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from stilltrue.application.commands import follow, write_back
from stilltrue.application.context import Context
from stilltrue.application.ports.host import Copy, Host, HostError, Item, WritableHost
from stilltrue.application.queries.hosted import marks, shown_now
from stilltrue.application.results import Memory
from stilltrue.domain.errors import Error

FAILURES = 3
"""After this many failures in a row, writes of one sort are left to the next sync."""

_T = TypeVar("_T")
_Held = tuple[Item, Memory]


def read(host: Host) -> list[Item]:
    """All of a host's items, each key once."""
    with _speaking_to(host):
        return list({item.key: item for item in host.read()}.values())


class Writes:
    """One sync's writes to a host: add copies, then hide or mark items, then delete old copies.

    A write that the host refuses holds up no other, and is raised at the end.
    """

    def __init__(self, context: Context, host: Host, listing: write_back.Listing) -> None:
        self._context, self._host, self._listing = context, host, listing
        self._failure: HostError | None = None
        self.written: set[str] = set()
        self.unwritten: list[Memory] = []
        self.taken_out = 0

    def make(self, memories: Mapping[str, Memory], *, write: bool) -> None:
        """Make all the writes. `memories` are those of the host's own items, by key."""
        context, host, listing = self._context, self._host, self._listing
        staying, going = list[_Held](), list[_Held]()
        if isinstance(host, WritableHost):
            if write:
                self._each(write_back.missing(context, listing), lambda x: self._write(host, x))
            staying, going = write_back.sort_copies(context, listing, self.written)
        own = [(x, shown_now(context, memories[x.key])) for x in listing.own if x.key in memories]
        marked = self._mark([*own, *staying], erased=[item for item, x in own if x.erased])
        if isinstance(host, WritableHost):
            # If a mark failed, the item that is to stand in for a copy may still be hidden.
            due = [item for item, memory in going if marked or memory.erased]
            self._each(due, lambda item: self._take_out(host, item))
        if self._failure:
            raise self._failure

    def _write(self, host: WritableHost, copy: Copy) -> None:
        if host.write_back(copy):
            write_back.written(self._context, copy.memory.id)
            self.written.add(copy.memory.id)
        else:
            self.unwritten.append(copy.memory)

    def _take_out(self, host: WritableHost, item: Item) -> None:
        host.take_out(item)
        self.taken_out += 1

    def _mark(self, held: Sequence[_Held], erased: Sequence[Item]) -> bool:
        """Mark each item that is shown wrongly. Return whether all were marked.

        A mark may move an item's date, and for an erased item a new date would look like an edit.
        So the dates of those are noted before and after.
        """
        context, name = self._context, self._listing.host
        due = sorted((x for x in held if _disagree(*x)), key=lambda x: not _misplaced(*x))
        keys = {item.key for item, _ in due}
        unsighted = follow.unsighted(context, name, erased, keys) if erased else []
        if unsighted:
            follow.withhold(context, name, unsighted, marking=True)
        done = self._each(due, lambda each: self._host.mark(*each))
        if unsighted and done:
            self._each([unsighted], self._note_dates)
        return done

    def _note_dates(self, before: Sequence[Item]) -> None:
        now = {(item.key, item.text): item for item in read(self._host)}
        after = [now.get((item.key, item.text), item) for item in before]
        follow.withhold(self._context, self._listing.host, after, marking=False)

    def _each(self, things: Iterable[_T], write: Callable[[_T], None]) -> bool:
        """Call `write` on each thing, and return whether all succeeded.

        The first failure is kept for `make` to raise. After `FAILURES` in a row, the rest are
        skipped.
        """
        in_a_row, all_written = 0, True
        for thing in things:
            try:
                with _speaking_to(self._host):
                    write(thing)
                in_a_row = 0
            except HostError as error:
                self._failure = self._failure or error
                in_a_row += 1
                all_written = False
                if in_a_row == FAILURES:
                    break
        return all_written


@contextmanager
def _speaking_to(host: Host) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise HostError(
            f"The host {host.name} failed ({type(error).__name__}: {error}). "
            "Nothing is lost: sync again to finish."
        ) from error


def _disagree(item: Item, memory: Memory) -> bool:
    return _misplaced(item, memory) or item.doubts not in (None, marks(memory))


def _misplaced(item: Item, memory: Memory) -> bool:
    """Whether the host shows an item whose memory is retired, or hides one whose memory is live."""
    return item.retired == memory.status.live

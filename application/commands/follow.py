"""Follows a host's items: takes in the new ones, and hides those that it no longer lists.

Nothing records how far a sync got. Each compares the two sides as they stand, so the one after a
failure finishes the work.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.commands import remember
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_LABEL, NewMemory, checked_name
from stilltrue.application.pipeline.destroy import destroy, due_for_erasure
from stilltrue.application.pipeline.record import store_memories
from stilltrue.application.ports.host import Item
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries.namespaces import MIRRORED
from stilltrue.application.queries.view import view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.hosting import Listed, Sight, edited_at, listed
from stilltrue.domain.rules.validity import absent_since
from stilltrue.domain.sayings import unless_future
from stilltrue.domain.values import digest

ERASED = "Its text was erased from the store, so it stays hidden until it is edited."


@frozen
class Intake:
    """What following changed, why an item can't be a memory, and the records that now wait."""

    added: int
    removed: int
    skipped: Mapping[str, str]
    waiting: Sequence[str]


class _Last(NamedTuple):
    """The latest memory stored for a host's item, with that saying and its position in the log."""

    position: int
    memory: MemoryState
    saying: e.Saying


def source_of(host: str, key: str) -> str:
    """The source of a host's item: `host#key`, with a digest for a key that can't be a label."""
    plain = f"{host}#{key}"
    fits = len(plain) <= MAX_LABEL and plain.isprintable() and plain == checked_name("key", plain)
    return plain if fits else f"{host}#{digest(ascii(key))}"


def item_of(source: str) -> str:
    """The digest that identifies a host's item in events, which may hold no names."""
    return digest("item", source)


def keyed(host: str, items: Iterable[Item]) -> dict[str, Item]:
    """A host's items, by the digest that identifies each in events."""
    return {item_of(source_of(host, item.key)): item for item in items}


def follow(
    context: Context,
    host: str,
    items: Sequence[Item],
    since: int,
    *,
    check: bool,
    read_at: datetime | None = None,
) -> Intake:
    """Bring the store in line with a host's full listing of `items`. No reader is called.

    `since` is the log's position when the host was read. What was stored after that is left alone.

    With `read_at`, the time of the listing, an erased item's date can show that it was edited.
    """
    with context.writing() as work:
        by_key = keyed(host, items)
        last = _last(work, None)
        settled = {key: each for key, each in last.items() if each.position <= since}
        removed = sum(_hide(work, key, x.memory) for key, x in settled.items() if key not in by_key)
        news, erased = [], dict[str, str]()
        for key, item in by_key.items():
            if key in last and key not in settled:
                continue  # It was written after the host was read.
            found = _listed(work, last.get(key), item, read_at)
            if found is Listed.SAME:
                _show(work, key, last[key].memory)
                erased |= {item.key: ERASED} if last[key].memory.erased else {}
                continue
            at = unless_future(item.at, work.now)
            if found is Listed.EDITED:
                removed += _hide(work, key, last[key].memory)
                at = edited_at(at, last[key].saying)
            news.append(evolve(item, at=at))
        intake = _take_in(context, work, host, news, removed, check)
        away = (work.memory(id) for id in {each.memory.id for each in last.values()})
        due = due_for_erasure(work, away)
        destroy(work, due, gone=True, lapsed=True)
    if due:
        context.storage.scrub()
    return evolve(intake, skipped={**erased, **intake.skipped})


def write(context: Context, host: str, written: Sequence[Item], deleted: Iterable[str]) -> Intake:
    """Record the writes and deletes that a host has just confirmed, without a full listing.

    A written item counts as said again, even if unchanged. A deleted one's memory is erased at
    once, unless the host still lists it as another item.
    """
    with context.writing() as work:
        by_key = keyed(host, written)
        gone = {item_of(source_of(host, key)) for key in deleted}
        removed = 0
        for key, last in _last(work, [*by_key, *gone]).items():
            if key in gone or _listed(work, last, by_key[key]) is not Listed.SAME:
                removed += _hide(work, key, last.memory)
        ever = {
            id
            for ids in work.stored.keyed([Key.ITEM.of(key) for key in gone]).values()
            for id in ids
        }
        unlisted = [x.id for x in map(work.memory, ever) if absent_since(x) and not x.erased]
        destroy(work, unlisted, gone=True)
        intake = _take_in(context, work, host, written, removed, check=True)
    if unlisted:
        context.storage.scrub()
    return intake


def held(work: UnitOfWork, host: str, items: Iterable[Item]) -> dict[str, MemoryState]:
    """The memory of each item that is stored with its present text, by the item's key."""
    by_key = keyed(host, items)
    return {
        by_key[key].key: last.memory
        for key, last in _last(work, by_key).items()
        if _listed(work, last, by_key[key]) is Listed.SAME
    }


def known(context: Context, host: str) -> list[Item]:
    """Each key and text that the host has ever listed, unless it was erased."""
    found = []
    with context.reading() as work:
        ids = {id for some in work.stored.keyed(Key.ITEM).values() for id in some}
        work.load(ids)
        for id in ids:
            for said in work.history(id).sayings:
                source = work.text(id, "source", said.number)
                if source.startswith(f"{host}#"):
                    found.append(Item(source.removeprefix(f"{host}#"), work.text(id), said.at))
    return found


def is_edit(context: Context, host: str, item: Item) -> bool:
    """Whether the item's key is on record with another text."""
    key = Key.ITEM.of(item_of(source_of(host, item.key)))
    with context.reading() as work:
        return bool(work.stored.keyed([key]).get(key)) and not held(work, host, [item])


def memories_of(context: Context, host: str, items: Sequence[Item]) -> dict[str, Memory]:
    """The memories of these items, by key. None reads as absent: the host has just shown them."""
    with context.reading() as work:
        found = held(work, host, items)
        memories = [view(work, evolve(memory, absences=())) for memory in found.values()]
        return dict(zip(found, flag_unchecked(work, memories, None), strict=True))


def unsighted(
    context: Context, host: str, items: Iterable[Item], marked: Collection[str]
) -> list[Item]:
    """Those of these erased items for which `withhold` must note how the host lists them.

    Either no up-to-date note exists, or the item's key is in `marked`: it is about to be marked,
    which may move its date. A host that never shows an item as hidden writes nothing to mark it.
    """
    by_key = keyed(host, items)
    with context.reading() as work:
        return [
            by_key[key]
            for key, last in _last(work, by_key).items()
            if not (seen := last.memory.withheld.get(key))
            or (seen.marking or seen.length is None or seen.hidden != by_key[key].retired)
            or (seen.hidden and by_key[key].key in marked)
        ]


def withhold(context: Context, host: str, items: Iterable[Item], *, marking: bool) -> None:
    """Note the date and length with which a host lists items whose memories were erased.

    With the text gone, only those can show a later edit. `marking` is true just before the items
    are hidden in the host, since that write may move their dates.
    """
    by_key = keyed(host, items)
    with context.writing() as work:
        for key, last in _last(work, by_key).items():
            item = by_key[key]
            length = len(item.text.strip())
            seen = e.Withheld(
                item=key, at=item.at, length=length, hidden=item.retired, marking=marking
            )
            if last.memory.erased and seen != last.memory.withheld.get(key):
                work.record(last.memory.id, seen)


def claim(work: UnitOfWork, host: str) -> None:
    """Note that the namespace is this host's mirror."""
    if work.find(MIRRORED) is None:
        work.start(MIRRORED, e.Mirrored(parent=len(work.stored.namespace) - len(host) - 1))


def _last(work: UnitOfWork, keys: Collection[str] | None) -> dict[str, _Last]:
    holders = work.stored.keyed(Key.ITEM if keys is None else [Key.ITEM.of(key) for key in keys])
    ids = {id for ids in holders.values() for id in ids}
    work.load(ids)
    sayings = [
        _Last(work.entries(id)[said.number - 1].position, work.history(id), said)
        for id in ids
        for said in work.history(id).sayings
    ]
    sayings.sort(key=lambda each: each.position)
    return {
        key: each for each in sayings if (key := each.saying.item) and Key.ITEM.of(key) in holders
    }


def _listed(
    work: UnitOfWork, last: _Last | None, item: Item, read_at: datetime | None = None
) -> Listed:
    if last is None:
        return Listed.NEW
    id, at = last.memory.id, item.at if item.at and read_at and item.at < read_at else None
    erasures = (x.recorded_at for x in work.entries(id) if isinstance(x.event, e.Erased))
    sight = Sight(last.saying.item or "", item.retired, at)
    erased_at = next(erasures) if last.memory.erased else None
    return listed(last.memory, work.text(id), item.text, sight=sight, erased_at=erased_at)


def _hide(work: UnitOfWork, key: str, memory: MemoryState) -> bool:
    if memory.erased or memory.absent_as(key):
        return False
    work.record(memory.id, e.Absent(item=key, since=work.now))
    return True


def _show(work: UnitOfWork, key: str, memory: MemoryState) -> None:
    if not memory.erased and memory.absent_as(key):
        work.record(memory.id, e.Returned(item=key))


def _take_in(
    context: Context, work: UnitOfWork, host: str, items: Sequence[Item], removed: int, check: bool
) -> Intake:
    news, skipped = [], {}
    for item in items:
        try:
            news.append(NewMemory(item.text, source=source_of(host, item.key), at=item.at))
        except InvalidInput as error:
            skipped[item.key] = str(error)
    admitted = [evolve(x, item=item_of(x.new.source)) for x in remember.admit(context, news)]
    stored, queued = store_memories(context, work, admitted, check=check)
    if news:
        claim(work, host)
    evidence = [each.observation_id for each in stored if each.observation_id]
    return Intake(len(news), removed, skipped, [*evidence, *queued])

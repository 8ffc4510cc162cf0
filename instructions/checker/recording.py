"""Records a check in a store, which holds each line against exactly the evidence given.

That evidence is what the repository shows, and any commit messages or rows for the reader. Evidence
from an earlier run that is not given again is retracted, so that nothing found on one branch holds
on another.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cache
from itertools import count

from attrs import evolve, frozen

from stilltrue import Backlog, Disposition, Memory, NewObservation, Observation, Store
from stilltrue.domain import events as e
from stilltrue.domain.errors import KeyReused
from stilltrue.domain.sayings import dated, unless_future
from stilltrue.domain.values import DAY, TICK, digest
from stilltrue.hosts import Item, Mirror
from stilltrue.instructions.checker.gate import REPOSITORY, SPARED, Gate
from stilltrue.instructions.lines import Lines

HOST = "check"
"""The name of the mirror that holds the lines, and the `by` of a check's own retractions.

That tells them from a person's retractions, which a later check must respect.
"""

Progress = Callable[[int, int], None]


@frozen
class Testimony:
    """A stale reference put into words, as evidence against a line.

    `at` is the date of the commit that broke the reference, or `None` if that is not committed yet.
    """

    text: str
    at: datetime | None


@frozen
class Judgment:
    """A summary of the commit messages and rows that a check gave to the reader.

    `observations` counts the evidence that could matter, and `new` the part of it that no earlier
    run had stored. `older` counts what was left out because it came before every line.
    """

    observations: int
    new: int
    older: int
    backlog: Backlog


def records_of(store: Store) -> Store:
    """The namespace in which a check keeps its records, apart from the store's other memories."""
    return Mirror(store, Lines(HOST)).store


def take_in(store: Store, lines: Sequence[Item]) -> list[Memory]:
    """Store the lines in the check's namespace, and return each one's memory."""
    items = list(_with_lasting_keys(Mirror(store, Lines(HOST)), lines))
    memories = Mirror(store, Lines(HOST, items)).take_in()
    return [memories[item.key] for item in items]


def record_testimony(
    records: Store, found: Mapping[str, Collection[Testimony]]
) -> set[tuple[str, Testimony]]:
    """Record what the repository says of these memories, and take back all else that it has said.

    Returns each memory's id with each testimony against it that no person has retracted.
    """
    upheld = set()
    outdated = {x.id for x in _evidence_in(records) if _counts(x) and x.source == REPOSITORY}
    for memory_id, testimonies in found.items():
        for testimony in testimonies:
            if observation_id := _testify(records, memory_id, testimony):
                upheld.add((memory_id, testimony))
                outdated.discard(observation_id)
    for observation_id in outdated:
        records.retract(observation_id, by=HOST, defer=True)
    records.waive_checks(REPOSITORY)
    return upheld


def judge(
    records: Store,
    memories: Sequence[Memory],
    evidence: Sequence[NewObservation],
    gate: Gate,
    progress: Progress | None,
) -> Judgment:
    """Store and judge the `evidence`, and retract earlier runs' evidence that it no longer has."""
    newer = [each for each in evidence if _may_follow(each.at, memories)]
    on_record = _evidence_in(records)
    earlier = {x.id: x for x in on_record if _counts(x) and x.source != REPOSITORY}
    admitted = [each for each in newer if gate.admits(each)]
    stored = [
        *_store_rows(records, [each for each in admitted if each.key is None], on_record),
        *_store_commits(records, [each for each in admitted if each.key is not None], gate),
    ]
    given = {each.id for each in stored if _counts(each)}

    # Evidence that is not given again stays on record, so that a later run needn't judge it again,
    # unless it has yet to be judged or it affects a line. Each retraction may expose another.
    not_given = earlier.keys() - given
    unwanted = {id for id in not_given if earlier[id].pending}
    gated = records.within(records.namespace, reader=gate)
    while True:
        for id in unwanted:
            records.retract(id, by=HOST, defer=True)
        not_given -= unwanted
        backlog = gated.catch_up(progress=progress)
        unwanted = not_given & _influences(records, memories) if not_given else set()
        if not unwanted:
            return Judgment(
                observations=len(given),
                new=len(given - earlier.keys()),
                older=len(evidence) - len(newer),
                backlog=backlog,
            )


def _with_lasting_keys(mirror: Mirror, lines: Sequence[Item]) -> Iterator[Item]:
    """The lines, each with the key that the mirror already has for it, or else with an unused one.

    A key is `FILE@COMMIT:LINE`. A text that only moves to another line number keeps its first key,
    and so its date. A key that is taken, as by another sentence on that line, gains a `+`.
    """

    def identity(item: Item) -> tuple[str, str]:
        return item.key.rpartition(":")[0], item.text

    keys = {identity(item): item.key for item in mirror.known()}
    new_keys = set[str]()
    for line in lines:
        if identity(line) not in keys:
            key = line.key
            while key in new_keys or mirror.is_edit(evolve(line, key=key)):
                key += "+"
            keys[identity(line)] = key
            new_keys.add(key)
        yield evolve(line, key=keys[identity(line)])


def _testify(records: Store, memory_id: str, testimony: Testimony) -> str | None:
    """The id of the testimony's observation, which is stored if need be.

    `None` if a person has retracted that observation, or erased the memory.
    """
    history = records.history(memory_id)
    if any(isinstance(event, e.Erased) for event in history):
        return None
    last_said = _last_said(history)
    for finding in (event for event in history if isinstance(event, e.Judged)):
        earlier = records.observation(finding.observation_id)
        if earlier.text != testimony.text:
            continue
        if earlier.retracted and earlier.retracted_by != HOST:
            return None
        if _counts(earlier) and earlier.at > last_said:
            return earlier.id
    blamed_at = unless_future(testimony.at, datetime.now(UTC)) or last_said
    return records.testify(
        testimony.text,
        memory_id,
        Disposition.CONTRADICTED,
        source=REPOSITORY,
        at=max(blamed_at, last_said + TICK),  # Evidence counts only against what came before it.
        key=digest(memory_id, len(history), testimony.text),  # Two checks at once store it once.
    )


def _last_said(history: Sequence[e.Event]) -> datetime:
    """When a memory was last said, leaving out the sayings that were retracted."""
    retracted = {event.number for event in history if isinstance(event, e.Unsaid)}
    sayings = [event for event in history if isinstance(event, e.Saying)]
    return max((x.at for x in sayings if x.number not in retracted), default=sayings[0].at)


def _store_rows(
    records: Store, rows: Sequence[NewObservation], on_record: Sequence[Observation]
) -> list[Observation]:
    """Each row's observation. A row has no key, so an earlier run's is known by its fields."""
    by_fields: dict[tuple[object, ...], dict[datetime, Observation]] = {}
    for each in on_record:
        if each.retracted_by != HOST:
            by_fields.setdefault(_fields(each), {})[each.at] = each
    known, new = [], []
    for row in rows:
        by_date = by_fields.get(_fields(row), {})
        if row.at:
            same = by_date.get(dated(row.at, datetime.now(UTC))[0])
        else:
            same = next(iter(by_date.values()), None)
        if same:
            known.append(same)
        else:
            new.append(row)
    reports = records.observe_all(new, defer=True)
    return [*known, *(records.observation(report.observation_id) for report in reports)]


def _fields(row: NewObservation | Observation) -> tuple[object, ...]:
    return row.text, row.source, row.speaker, row.trusted


def _store_commits(
    records: Store, messages: Sequence[NewObservation], gate: Gate
) -> Iterator[Observation]:
    """Store each commit message as an observation, or find by its key that of an earlier run.

    A message is stored anew, under the next key, if a check has retracted it, or if the gate now
    spares other lines from it than when it was judged.
    """
    text_of = cache(lambda memory_id: records.get(memory_id).text)
    for message in messages:
        for attempt in count():
            keyed = evolve(message, key=f"{message.key}/{attempt}")
            try:
                (report,) = records.observe_all([keyed], defer=True)
            except KeyReused:
                continue
            stored = records.observation(report.observation_id)
            if stored.retracted_by == HOST:
                continue
            if not _counts(stored) or _spares_the_same_lines(records, stored, gate, text_of):
                yield stored
                break


def _spares_the_same_lines(
    records: Store, message: Observation, gate: Gate, text_of: Callable[[str], str]
) -> bool:
    """Whether the gate spares the same lines from a commit `message` as when it was judged."""
    spared = gate.spared(message.source)
    checks = (event for event in records.history(message.id) if isinstance(event, e.Checked))
    return all(
        (text_of(pair.memory_id) in spared) == (pair.found_by == SPARED)
        for check in checks
        for pair in check.pairs
    )


def _evidence_in(records: Store) -> list[Observation]:
    """The evidence in a store: every observation but those that stand for a stored line itself."""
    return [each for each in records.observations() if each.memory_id is None]


def _counts(observation: Observation) -> bool:
    return not (observation.retracted or observation.erased)


def _may_follow(at: date | None, memories: Sequence[Memory]) -> bool:
    """Whether evidence of this date may be newer than any of the memories. `None` is now."""
    if not memories or at is None:
        return bool(memories)
    start, whole_day = dated(at, datetime.now(UTC))
    end = start + DAY if whole_day else start
    return any(end >= memory.at for memory in memories)


def _influences(records: Store, memories: Sequence[Memory]) -> set[str]:
    """The ids of the observations with an effect on any of these memories.

    One that has only been confirmed or noted is left out, since retracting would not change it.
    """
    found = set[str]()
    for id in {memory.id for memory in memories}:
        effects = [event for event in records.history(id) if isinstance(event, e.Effect)]
        if not all(isinstance(effect, e.Confirmed | e.Noted) for effect in effects):
            found.update(effect.observation_id for effect in effects)
    return found

"""The `Storage` port's log, texts, rows and leases, on every database."""

import pytest

from stilltrue import Entry, Stance, Status, StorageError, events
from stilltrue.application.ports.storage import Key, Kind, Query
from tests.adapters.storage.support import day, ident, row

AWKWARD = ["a", "A", "a/b", "a b", "é", "%s ? ' \\ $1", "Z"]


def entry(number, version=1):
    return Entry(ident(number), version, day(version), events.Redacted(span=(number, version)))


def test_the_log_is_read_in_order_from_any_position(storage):
    for number, version in [(2, 1), (1, 1), (2, 2)]:
        for namespace in ("a", "b"):
            with storage.write(namespace) as writer:
                writer.append([entry(number, version)])
    with storage.read("a") as reader:
        log = reader.log(0, 10)
        assert [x.event.span for x in log] == [(2, 1), (1, 1), (2, 2)]
        assert reader.log(log[0].position, 1) == [log[1]]
        assert reader.position() == log[2].position
        assert reader.streams([ident(2), ident(9)]) == {ident(2): [log[0], log[2]]}


def test_a_version_is_never_written_twice(storage):
    with storage.write("a") as writer:
        writer.append([entry(1)])
    with pytest.raises(StorageError), storage.write("a") as writer:
        writer.append([entry(2), entry(1)])
    with storage.read("a") as reader:
        assert len(reader.log(0, 10)) == 1


def test_a_transaction_that_raises_leaves_nothing(storage):
    with pytest.raises(KeyboardInterrupt), storage.write("a") as writer:
        writer.append([entry(1)])
        writer.put_texts({ident(1): {"text": "x"}})
        writer.put_rows([row(1)])
        raise KeyboardInterrupt
    with storage.read("a") as reader:
        assert (reader.log(0, 9), reader.texts([ident(1)]), reader.rows(Query())) == ([], {}, [])


def test_namespaces_are_walls_whatever_their_names(storage):
    for name in AWKWARD:
        with storage.write(name) as writer:
            writer.append([entry(1)])
            writer.put_texts({ident(1): {"text": name}})
            writer.put_rows([row(1, source=name)])
    with storage.write("a") as writer:
        writer.reset([], set())
        writer.drop_texts([ident(1)])
    assert storage.namespaces() == sorted(AWKWARD)
    for name in AWKWARD[1:]:
        with storage.read(name) as reader:
            assert reader.texts([ident(1)]) == {ident(1): {"text": name}}
            assert reader.rows(Query()) == [row(1, source=name)]
            assert len(reader.log(0, 10)) == 1


def test_the_longest_labels_fit_in_every_index(storage):
    label = "".join(chr(0x20000 + number * 7919 % 40_000) for number in range(500))
    wide = row(1, source=label, document=label[::-1], fingerprint=ident(1), pending=True)
    with storage.write(label) as writer:
        writer.append([entry(1)])
        writer.put_rows([wide])
        assert writer.rows(Query(document=label[::-1])) == [wide]


def test_texts_come_back_verbatim(storage):
    text = '  Zoë\'s 100% "plan"_\\u0000\\\r\n\t😀 ?'
    with storage.write("a") as writer:
        writer.put_texts({ident(1): {"text": text, "why:2": "null"}, ident(2): {"text": "100 x"}})
    with storage.read("a") as reader:
        assert reader.texts([ident(1)]) == {ident(1): {"text": text, "why:2": "null"}}
        assert reader.all_texts((ident(1), "text"), 5) == [
            (ident(1), "why:2", "null"),
            (ident(2), "text", "100 x"),
        ]


def test_sources_and_keys_lead_to_their_records(storage):
    with storage.write("a") as writer:
        writer.put_texts({ident(1): {"text": "100%", "source": "x", "source:7": "100%"}})
        writer.put_keys(
            {("i:k", ident(1)), ("i:k", ident(2)), ("i:l", ident(3)), ("s:k", ident(4))}
        )
    with storage.read("a") as reader:
        assert reader.from_source("100%") == [(ident(1), 7)]
        assert sorted(reader.keyed(["i:k"])["i:k"]) == [ident(1), ident(2)]
        assert (sorted(reader.keyed(Key.ITEM)), reader.keyed([])) == (["i:k", "i:l"], {})


def test_thousands_of_records_are_written_and_read_at_once(storage):
    numbers = range(5_500)
    with storage.write("a") as writer:
        writer.append([entry(number) for number in numbers])
        writer.put_texts({ident(number): {"text": str(number)} for number in numbers})
    with storage.read("a") as reader:
        ids = [ident(number) for number in numbers]
        assert [x.id for x in reader.log(0, 10_000)] == ids
        assert len(reader.streams(ids)) == len(reader.texts(ids)) == len(ids)


ROWS = [
    row(1, status=Status.ACTIVE, stance=Stance.SETTLED, document="wiki", fingerprint="f"),
    row(2, status=Status.SUPERSEDED, until=day(4), changed=day(9), source="chat", replaced=True),
    row(3, status=Status.NEEDS_REVIEW, stance=Stance.DISPUTED, review=True, pending=True),
    row(4, Kind.OBSERVATION, pending=True, exhaustive=True),
    row(16, Kind.OBSERVATION, readable=False, at=day(4)),
]
QUERIES = [
    (Query(), [1, 2, 3, 4, 16]),
    (Query(kind=Kind.OBSERVATION, readable=True), [4]),
    (Query(prefix=ident(16)[:-1]), [16]),
    (Query(since=day(3)), [3, 4, 16]),
    (Query(kind=Kind.MEMORY, live_at=day(2)), [1, 2]),
    (Query(kind=Kind.MEMORY, live_at=day(4)), [1, 2, 3]),
    (Query(kind=Kind.MEMORY, live_at=day(5)), [1, 3]),
    (Query(kind=Kind.MEMORY, live_at=day(5), or_changed_since=day(8)), [1, 2, 3]),
    (Query(statuses=(Status.ACTIVE, Status.NEEDS_REVIEW)), [1, 3]),
    (Query(ends=False), [1, 3]),
    (Query(ends=True, replaced=True, live_at=day(3)), [2]),
    (Query(ends=True, replaced=False), []),
    (Query(statuses=()), []),
    (Query(stance=Stance.DISPUTED), [3]),
    (Query(source="chat"), [2]),
    (Query(document="wiki"), [1]),
    (Query(fingerprint="f"), [1]),
    (Query(pending=True), [3, 4]),
    (Query(pending=True, exhaustive=True), [4]),
    (Query(review=True), [3]),
    (Query(after=(day(4), ident(4))), [16]),
    (Query(after=(day(4), ident(16)), newest_first=True), [4, 3, 2, 1]),
]


def test_each_query_finds_its_rows_in_order(storage):
    with storage.write("a") as writer:
        writer.put_rows([row(2), row(3)])
        writer.put_rows(ROWS[::-1])
    with storage.read("a") as reader:
        assert reader.rows(Query()) == ROWS
        for query, numbers in QUERIES:
            assert [int(found.id, 16) for found in reader.rows(query)] == numbers, query
            assert reader.rows(query, 1) == reader.rows(query)[:1], query
            assert reader.count(query) == len(numbers), query
            assert reader.count(query, 2) == min(len(numbers), 2), query


def test_the_count_of_memories_with_no_end_follows_their_rows(storage):
    with storage.write("a") as writer:
        writer.put_rows([row(1), row(2), row(3, slotted=True), row(4, Kind.OBSERVATION)])
        writer.put_rows([row(1, until=day(2)), row(3, slotted=True), row(5)])
        assert (writer.count_endless(), writer.count_endless(unslotted=True)) == (3, 2)
        writer.reset([row(1), row(2)], set())
        assert (writer.count_endless(), writer.rows(Query())) == (2, [row(1), row(2)])


def test_a_lease_holds_a_record_until_it_runs_out_or_the_work_is_done(storage):
    first, second = row(1, pending=True), row(2, pending=True)
    with storage.write("a") as writer:
        writer.put_rows([second, first, row(0)])
        assert [writer.claim(day(10), day(12)) for _ in range(3)] == [first.id, second.id, None]
        writer.put_rows([first])
        assert writer.claim(day(11), day(12)) is None
        writer.put_rows([row(2)])
        writer.put_rows([second])
        assert writer.claim(day(11), day(12)) == second.id
        assert writer.claim(day(13), day(14)) == first.id


def test_a_closed_storage_says_so(storage):
    storage.close()
    with pytest.raises(StorageError, match="closed"), storage.read("a"):
        pass

"""The `Storage` port's search index, on every database, against a search by brute force."""

import numpy as np
import pytest

from stilltrue import ModelError
from stilltrue.adapters.storage import neighbours
from stilltrue.application.ports.storage import Kind, Probe, Query
from tests.adapters.storage.support import day, ident, row

MEMORIES = Query(kind=Kind.MEMORY)


def probe(*vectors, words=()):
    return Probe([list(map(float, vector)) for vector in vectors], frozenset(words))


def put(storage, namespace, passages, **fields):
    """Store and index records 0, 1, ... with these passages."""
    with storage.write(namespace) as writer:
        writer.put_rows([row(number, **fields) for number in range(len(passages))])
        writer.repair_index(screen="test")
        for id, stamp in writer.unindexed(Kind.MEMORY, len(passages)).items():
            writer.index(id, stamp, passages[int(id, 16)])


def found(storage, namespace, wanted, query=MEMORIES, limit=10):
    with storage.read(namespace) as reader:
        return [int(hit.id, 16) for hit in reader.search(wanted, query, limit)]


def clustered(count, seed):
    """Unit vectors that gather around topics, as those of sentences do."""
    topics, random = np.random.default_rng(0).normal(size=(40, 64)), np.random.default_rng(seed)
    vectors = topics[random.integers(40, size=count)] + random.normal(size=(count, 64))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_passage_scores_its_best_vector_and_a_share_for_rare_words(storage):
    passages = [
        [probe([0, 1, 0]), probe([0, 0, 1], [3, 4, 0])],
        [probe([0, 1, 0], words=["zebra"])],
    ]
    put(storage, "a", passages)
    with storage.read("a") as reader:
        hits = reader.search(probe([1, 0, 0], words=["zebra"]), MEMORIES, 2)
        assert np.allclose(reader.vectors(ident(0))[1], [[0, 0, 1], [0.6, 0.8, 0]], atol=1e-3)
    assert [(hit.id, hit.part) for hit in hits] == [(ident(0), 1), (ident(1), 0)]
    assert [hit.score for hit in hits] == pytest.approx([0.6, 0.125], abs=1e-3)


def test_an_index_finds_the_true_neighbours_under_any_filter(storage, monkeypatch):
    """The other namespace holds closer vectors than any of ours."""
    monkeypatch.setattr(neighbours, "EXACT", 0)
    monkeypatch.setattr(neighbours, "SIEVE", 400)
    vectors, asked = clustered(2_100, 1), clustered(20, 2)
    put(storage, "ours", [[probe(vector)] for vector in vectors])
    put(storage, "theirs", [[probe(vector)] for vector in np.repeat(asked, 15, axis=0)])
    for first in (0, 1_000, 1_850, 2_050, 2_095):
        query, right = Query(kind=Kind.MEMORY, since=day(first)), 0
        for vector in asked:
            best = (first + np.argsort(-vectors[first:] @ vector)[:10]).tolist()
            hits = found(storage, "ours", probe(vector), query)
            assert len(hits) == len(best) and min(hits) >= first
            right += len(set(hits) & set(best)) / len(best)
        assert right / len(asked) >= 0.97, first


def test_dropped_vectors_hide_no_others(storage):
    vectors = clustered(2_100, 1)
    put(storage, "a", [[probe(vector)] for vector in vectors])
    ranking = np.argsort(-vectors @ vectors[0]).tolist()
    assert found(storage, "a", probe(vectors[0]), limit=1) == [0]
    with storage.write("a") as writer:
        writer.unindex([ident(number) for number in ranking[:600]])
    assert set(found(storage, "a", probe(vectors[0]))) <= set(ranking[600:612])
    assert len(found(storage, "a", probe(vectors[0]))) == 10


def test_a_memory_is_found_as_it_ends_and_comes_back(storage):
    vectors = clustered(700, 1)
    put(storage, "a", [[probe(vector, words=[f"w{n}"])] for n, vector in enumerate(vectors)])
    ranking, wanted = np.argsort(-vectors @ vectors[0]).tolist(), probe(vectors[0], words=["w0"])
    live = Query(kind=Kind.MEMORY, live_at=day(900))
    with storage.read("a") as reader:
        before = reader.search(wanted, live, 3)
    with storage.write("a") as writer:
        writer.put_rows([row(n, until=day(800), replaced=n != ranking[1]) for n in ranking[:400]])
    assert found(storage, "a", wanted, live, 3) == ranking[400:403]
    assert found(storage, "a", wanted, Query(kind=Kind.MEMORY, live_at=day(750)), 3) == ranking[:3]
    ended = Query(kind=Kind.MEMORY, ends=True, replaced=False)
    assert found(storage, "a", wanted, ended) == [ranking[1]]
    with storage.write("a") as writer:
        writer.put_rows([row(n) for n in ranking[:400]])
    with storage.read("a") as reader:
        assert reader.search(wanted, live, 3) == before


def test_a_rare_word_finds_a_passage_that_vectors_would_miss(storage):
    passages = [[probe([1, 0.01 * (n % 7)], words=["port"])] for n in range(300)]
    put(storage, "a", [*passages, [probe([1, 0.3], words=["port", "kx-4411"])]])
    assert found(storage, "a", probe([1, 0], words=["port", "kx-4411"]))[0] == 300


def test_vectors_made_for_an_outdated_request_are_dropped(storage):
    with storage.write("a") as writer:
        writer.put_rows([row(1), row(2, readable=False)])
        assert writer.unfindable() == [ident(1)]
        writer.unindex([ident(1), ident(2)])
        ((id, stamp),) = writer.unindexed(Kind.MEMORY, 10).items()
        writer.index(id, stamp + 1, [probe([1, 0])])
        assert writer.vectors(id) == []
        writer.index(id, stamp, [probe([1, 0])])
        assert writer.vectors(id) == [[[1, 0]]]
        assert (writer.unindexed(Kind.MEMORY, 10), writer.unfindable()) == ({}, [])


def test_each_namespace_may_have_its_own_screen_and_change_it(storage):
    put(storage, "a", [[probe([1, n])] for n in range(300)])
    put(storage, "b", [[probe([1, 0, n])] for n in range(300)])
    assert found(storage, "a", probe([1, 0]), limit=1) == [0]
    put(storage, "a", [[probe([0, 0, 1, abs(n - 5)])] for n in range(300)])
    assert found(storage, "a", probe([0, 0, 1, 0]), limit=1) == [5]
    assert found(storage, "b", probe([1, 0, 1]), limit=1) == [1]


@pytest.mark.parametrize("count", [1, 300])
def test_a_vector_of_another_length_is_refused(storage, count):
    put(storage, "a", [[probe([1, n])] for n in range(count)])
    with pytest.raises(ModelError, match="3 numbers"):
        found(storage, "a", probe([1, 0, 0]))

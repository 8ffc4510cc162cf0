"""What `why` shows around a memory from a chat."""

import pytest

from tests.world import day, open_world

TEXTS = ["The door is red.", "The roof is slate.", "The lawn is short."]


@pytest.fixture
def store():
    with open_world() as opened:
        yield opened


@pytest.fixture
def said(store):
    heard = store.listen([("user", " ".join(TEXTS))], at=day(0))
    ids = {memory.text: memory.id for memory in heard.memories}
    return [ids[text] for text in TEXTS]


def around(store, id, **options):
    memory = store.why(id, **options).memory
    return [each.text for each in memory.before + memory.after]


def test_a_retired_memory_keeps_its_passage_but_leaves_its_neighbours(store, said):
    store.observe("The door is blue.")
    assert around(store, said[0]) == [TEXTS[1]]
    assert around(store, said[1]) == [TEXTS[2]]


@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("removal", ["forget", "erase", "retract"])
def test_a_removed_memory_has_no_passage_and_is_in_none(store, said, removal, reveal):
    getattr(store, removal)(said[1])
    assert [around(store, id, reveal=reveal) for id in said] == [[], [], []]


def test_a_memory_is_unchecked_while_evidence_waits(store, said):
    store.observe("The gate is open.", defer=True)
    assert store.why(said[0]).memory.unchecked
    store.catch_up()
    assert not store.why(said[0]).memory.unchecked

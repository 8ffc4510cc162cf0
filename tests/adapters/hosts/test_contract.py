"""What every host promises. A new host adds one entry to `HOSTS`."""

from collections.abc import Callable
from typing import NamedTuple

import pytest
from langgraph.store.memory import InMemoryStore

from stilltrue.hosts import Item, Mirror
from stilltrue.langgraph import CheckedStore
from stilltrue.mem0 import mirror
from tests.adapters.hosts.test_mirror import Notes

RED, FAST = "The door is red.", "The car is fast."


class Hosted(NamedTuple):
    """A mirror, and how an application adds to its host, deletes from it and reads it."""

    mirror: Mirror
    add: Callable[[str], str]
    delete: Callable[[str], object]
    shown: Callable[[], set[str]]


def dictionary(store, request):
    notes = Notes()
    return Hosted(
        Mirror(store, notes),
        lambda text: notes.items.setdefault(text, Item(text, text)).key,
        notes.items.pop,
        lambda: {item.text for item in notes.items.values() if not item.retired},
    )


def mem0(store, request):
    host = request.getfixturevalue("host")
    return Hosted(
        mirror(store, host, user_id="ana"),
        lambda text: host.add(text, user_id="ana", infer=False)["results"][0]["id"],
        host.delete,
        lambda: {row["memory"] for row in host.get_all(filters={"user_id": "ana"})["results"]},
    )


def langgraph(store, request):
    inner, ana = InMemoryStore(), ("ana",)
    checked = CheckedStore(inner, store)
    return Hosted(
        checked.mirror(ana),
        lambda text: inner.put(ana, text, {"content": text}) or text,
        lambda key: inner.delete(ana, key),
        lambda: {item.value["content"] for item in checked.search(ana)},
    )


HOSTS = [dictionary, mem0, langgraph]


@pytest.fixture(params=HOSTS)
def hosted(request, store):
    return request.param(store, request)


def test_a_retired_item_is_hidden_until_it_is_restored(hosted):
    key, _ = hosted.add(RED), hosted.add(FAST)
    hosted.mirror.observe("The door is gone.")
    assert hosted.shown() == {FAST}
    hosted.mirror.store.restore(hosted.mirror.sync().memories[key].id)
    hosted.mirror.sync()
    assert hosted.shown() == {RED, FAST}


def test_a_newer_item_retires_an_older_one_for_good(hosted):
    hosted.add(RED)
    key = hosted.add("The door is blue.")
    hosted.mirror.sync()
    assert hosted.shown() == {"The door is blue."}
    hosted.delete(key)
    assert (hosted.mirror.sync().removed, hosted.shown()) == (1, set())
    assert hosted.mirror.store.memories() == []


def test_marking_an_item_does_not_make_it_news(hosted):
    hosted.add(RED)
    hosted.mirror.observe("The door is gone.")
    log = hosted.mirror.store.log()
    assert (hosted.mirror.sync().added, hosted.mirror.store.log()) == (0, log)

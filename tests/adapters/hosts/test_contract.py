"""What every host promises. A new host adds one entry to `HOSTS`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pytest
from attrs import evolve
from langgraph.store.memory import InMemoryStore

from stilltrue.hosts import Item, Mirror
from stilltrue.langgraph import CheckedStore
from stilltrue.mem0 import mirror
from tests.adapters.hosts.notes import WHOLE, Writable
from tests.world import live

RED, BLUE, FAST = "The door is red.", "The door is blue.", "The car is fast."


class Hosted(NamedTuple):
    """A mirror, and what an application does with its host. `held` has hidden items too."""

    mirror: Mirror
    add: Callable[[str], str]
    edit: Callable[[str, str], object]
    delete: Callable[[str], object]
    found: Callable[[], dict[str, str]]
    held: Callable[[], list[str]]

    def shown(self):
        return sorted(self.found().values())

    def key(self, text):
        return next(key for key, each in self.found().items() if each == text)

    def say(self, text):
        return self.mirror.listen([{"role": "user", "content": text}])


def dictionary(store, request):
    notes = Writable()
    items = notes.items
    return Hosted(
        Mirror(store, notes),
        lambda text: items.setdefault(text, Item(text, text)).key,
        lambda key, text: items.update({key: evolve(items[key], text=text, copy_of=None)}),
        items.pop,
        lambda: {item.key: item.text for item in items.values() if not item.retired},
        lambda: sorted(item.text for item in items.values()),
    )


def mem0(provider, store, request):
    host = request.getfixturevalue("mem0_on")(provider)
    listing = partial(host.get_all, filters={"user_id": "ana"})
    return Hosted(
        mirror(store, host, user_id="ana"),
        lambda text: host.add(text, user_id="ana", infer=False)["results"][0]["id"],
        host.update,
        host.delete,
        lambda: {row["id"]: row["memory"] for row in listing()["results"]},
        lambda: sorted(row["memory"] for row in listing(show_expired=True)["results"]),
    )


def langgraph(store, request):
    inner, ana = InMemoryStore(), ("ana",)
    checked = CheckedStore(inner, store)
    return Hosted(
        checked.mirror(ana),
        lambda text: inner.put(ana, text, {"content": text}) or text,
        lambda key, text: inner.put(ana, key, inner.get(ana, key).value | {"content": text}),
        lambda key: inner.delete(ana, key),
        lambda: {item.key: item.value["content"] for item in checked.search(ana)},
        lambda: sorted(item.value["content"] for item in inner.search(ana)),
    )


HOSTS = {
    "dictionary": dictionary,
    "mem0 on Qdrant": partial(mem0, "qdrant"),
    "mem0 on Chroma": partial(mem0, "chroma"),
    "langgraph": langgraph,
}


@pytest.fixture(params=HOSTS)
def hosted(request, store):
    found = HOSTS[request.param](store, request)
    yield found
    assert found.mirror.store.verify() == []


def test_a_retired_item_is_hidden_until_it_is_restored(hosted):
    key, _ = hosted.add(RED), hosted.add(FAST)
    hosted.mirror.observe("The door is gone.")
    assert hosted.shown() == [FAST]
    hosted.mirror.store.restore(hosted.mirror.sync().memories[key].id)
    hosted.mirror.sync()
    assert hosted.shown() == [FAST, RED]


def test_a_newer_item_retires_an_older_one_for_good(hosted):
    hosted.add(RED)
    key = hosted.add("The door is blue.")
    hosted.mirror.sync()
    assert hosted.shown() == [BLUE]
    hosted.delete(key)
    assert (hosted.mirror.sync().removed, hosted.shown()) == (1, [])
    assert hosted.mirror.store.memories() == []


def test_marking_an_item_does_not_make_it_news(hosted):
    hosted.add(RED)
    hosted.mirror.observe("The door is gone.")
    log = hosted.mirror.store.log()
    assert (hosted.mirror.sync().added, hosted.mirror.store.log()) == (0, log)


def test_a_successor_is_written_back_once_and_is_never_news(hosted):
    hosted.add(RED)
    hosted.mirror.observe(BLUE)
    log, again = hosted.mirror.store.log(), hosted.mirror.sync()
    assert (hosted.shown(), again.added, again.written) == ([BLUE], 0, 0)
    assert hosted.mirror.store.log() == log


def test_a_copy_leaves_when_it_is_retired_and_returns_when_that_is_retracted(hosted):
    hosted.add(RED)
    hosted.mirror.observe(BLUE)
    report = hosted.mirror.observe("The door is green.")
    assert hosted.held() == ["The door is green.", RED]
    hosted.mirror.store.retract(report.observation_id)
    synced = hosted.mirror.sync()
    assert (hosted.held(), synced.written, synced.taken_out) == ([BLUE, RED], 1, 1)


@pytest.mark.parametrize("how", ["retract", "forget", "erase", "erase_namespace"])
def test_a_copy_leaves_when_it_is_withdrawn_or_erased(hosted, store, how):
    hosted.add(RED)
    report = hosted.mirror.observe(BLUE)
    ids = {"retract": [report.observation_id], "erase_namespace": []}
    getattr(hosted.mirror.store, how)(*ids.get(how, [report.verdicts[0].claim_id]))
    hosted.mirror.sync()
    assert (hosted.held(), hosted.shown()) == ([RED], [RED] * (how == "retract"))


def test_a_value_that_changes_back_is_shown_again(hosted):
    hosted.add(RED)
    hosted.mirror.observe(BLUE)
    hosted.mirror.observe(RED)
    assert hosted.shown() == [RED]


def test_the_true_part_takes_the_place_of_an_item_that_is_stale_in_part(hosted):
    hosted.add(WHOLE)
    report = hosted.mirror.observe(BLUE)
    assert hosted.shown() == [BLUE, "the car is fast."]
    hosted.mirror.store.retract(report.observation_id)
    hosted.mirror.sync()
    assert hosted.shown() == hosted.held() == [WHOLE]


def test_what_is_heard_reaches_the_host_and_retires_its_items(hosted):
    hosted.add(RED)
    heard = hosted.say(f"{BLUE} {FAST} Is it raining?")
    assert sorted(memory.text for memory in heard.memories) == hosted.shown() == [FAST, BLUE]
    assert (heard.pending, heard.error) == (0, None)


def test_a_copy_that_is_deleted_in_the_host_stays_away_until_it_is_said_again(hosted):
    hosted.say(FAST)
    hosted.delete(hosted.key(FAST))
    hosted.mirror.sync(), hosted.mirror.sync()
    assert hosted.held() == live(hosted.mirror.store) == []
    hosted.say(f"Still there? {FAST}")
    assert hosted.held() == live(hosted.mirror.store) == [FAST]


def test_an_edited_copy_is_its_users_own_and_is_never_taken_out(hosted):
    hosted.add(RED)
    report = hosted.mirror.observe(BLUE)
    hosted.edit(hosted.key(BLUE), FAST)
    hosted.mirror.store.erase(report.observation_id)
    assert hosted.mirror.sync().added == 1
    assert hosted.shown() == live(hosted.mirror.store) == [FAST]


def test_a_copy_gives_way_to_the_hosts_own_item_and_goes_with_it(hosted):
    hosted.add(RED)
    hosted.mirror.observe(BLUE)
    key = hosted.add(BLUE)
    hosted.mirror.sync()
    assert hosted.found() == {key: BLUE}
    hosted.delete(key)
    hosted.mirror.sync()
    assert hosted.shown() == live(hosted.mirror.store) == []

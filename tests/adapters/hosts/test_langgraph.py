"""Against LangGraph's own stores and a compiled graph."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import AsyncSqliteStore, SqliteStore

import stilltrue
from stilltrue.adapters.hosts import langgraph_folder as adapter
from stilltrue.langgraph import CheckedStore, marks
from tests.adapters.hosts.notes import WHOLE
from tests.world import FlakyJudge, live, open_world, read

ANA = ("users", "ana")
RED, BLUE = {"content": "The door is red."}, {"content": "The door is blue."}


class State(TypedDict):
    said: str
    known: list[str]


@pytest.fixture(params=["memory", "sqlite"])
def inner(request):
    with SqliteStore.from_conn_string(":memory:") as sqlite:
        yield sqlite if request.param == "sqlite" else InMemoryStore()


@pytest.fixture
def checked(inner, store):
    return CheckedStore(inner, store)


def keys(items):
    return [item.key for item in items]


def compiled(node, checked):
    return StateGraph(State).add_node("n", node).add_edge(START, "n").compile(store=checked)


def test_a_graph_reads_only_what_is_still_true(checked, inner):
    def node(state: State, store: BaseStore):
        store.put(ANA, state["said"], {"content": state["said"]})
        return {"known": keys(store.search(ANA))}

    graph = compiled(node, checked)
    graph.invoke({"said": "The door is red."})
    assert graph.invoke({"said": "The door is blue."})["known"] == ["The door is blue."]
    assert checked.get(ANA, "The door is red.") is None
    assert inner.get(ANA, "The door is red.").value == RED


def test_an_async_graph_does_too(store):
    async def node(state: State, store: BaseStore):
        await store.aput(ANA, state["said"], {"content": state["said"]})
        return {"known": keys(await store.asearch(ANA))}

    async def run():
        async with AsyncSqliteStore.from_conn_string(":memory:") as inner:
            checked = CheckedStore(inner, store)
            graph = compiled(node, checked)
            said = ["The door is red.", *(f"The box{n} is full." for n in range(5))]
            await asyncio.gather(*(graph.ainvoke({"said": each}) for each in said))
            await asyncio.to_thread(checked.mirror(ANA).observe, "The box0 is empty.")
            await graph.ainvoke({"said": "The door is blue."})
            return [item.value["content"] for item in await checked.asearch(ANA)]

    boxes = [f"The box{n} is full." for n in range(1, 5)]
    assert sorted(asyncio.run(run())) == ["The box0 is empty.", *boxes, "The door is blue."]


def test_pages_are_full_and_hold_each_live_item_once(checked, inner, monkeypatch):
    monkeypatch.setattr(adapter, "FIRST_PAGE", 10)
    for n in range(45):
        inner.put(ANA, f"k{n}", {"content": f"The box{n} is full."})
    mirror = checked.mirror(ANA)
    memories = mirror.sync().memories
    for n in range(0, 45, 2):
        mirror.store.retire(memories[f"k{n}"].id)
    pages = [keys(checked.search(ANA, offset=start)) for start in (0, 10, 20, 30)]
    assert [len(page) for page in pages] == [10, 10, 2, 0]
    assert {key for page in pages for key in page} == {f"k{n}" for n in range(1, 45, 2)}


def test_marks_stay_outside_the_value(inner, store):
    marking = CheckedStore(inner, store, retired="mark")
    marking.put(ANA, "old", RED)
    marking.put(ANA, "new", BLUE)
    found = {item.key: item for item in marking.search(ANA)}
    assert (marks(found["old"]), marks(found["new"])) == (("superseded",), ())
    assert found["old"].dict().items() >= {"marks": ["superseded"], "score": None}.items()
    assert found["old"].value == marking.get(ANA, "old").value == RED


def test_namespaces_are_judged_apart(checked):
    others = [("users", "ben"), ("users",), (*ANA, "work")]
    for namespace in others:
        checked.put(namespace, "door", RED)
    checked.put(ANA, "door", BLUE)
    checked.mirror(ANA).observe("The door is green.")
    found = {item.namespace: item.value["content"] for item in checked.search(("users",))}
    assert found == {ANA: "The door is green.", **dict.fromkeys(others, "The door is red.")}
    assert len(checked.list_namespaces()) == 4


def test_overwriting_and_deleting_are_followed(checked):
    checked.put(ANA, "door", RED)
    checked.put(ANA, "door", {"content": "The car is fast."})
    assert live(checked.mirror(ANA).store) == ["The car is fast."]
    checked.delete(ANA, "door")
    checked.delete(ANA, "never there")
    assert live(checked.mirror(ANA).store) == []


def test_putting_a_retired_text_again_brings_it_back(checked):
    checked.put(ANA, "door", RED)
    checked.mirror(ANA).observe("The door is blue.")
    assert checked.get(ANA, "door") is None
    checked.put(ANA, "door", RED)
    assert checked.get(ANA, "door").value == RED


def test_a_write_past_the_wrapper_is_served_unchecked_until_a_sync(checked, inner):
    checked.put(ANA, "door", RED)
    checked.mirror(ANA).observe("The door is blue.")
    inner.put(ANA, "door", {"content": "The car is fast."})
    assert marks(checked.get(ANA, "door")) == ("unchecked",)
    checked.mirror(ANA).sync()
    assert marks(checked.get(ANA, "door")) == ()


def test_a_failed_judge_loses_no_put_and_shows_in_reads(inner):
    judge = FlakyJudge(read)
    with open_world(judge=judge) as store:
        checked = CheckedStore(inner, store)
        checked.put(ANA, "old", RED)
        judge.down = True
        checked.put(ANA, "new", BLUE)
        assert marks(checked.get(ANA, "old")) == ("unchecked",)
        judge.down = False
        checked.mirror(ANA).sync()
        assert keys(checked.search(ANA)) == ["new"]


def test_a_put_that_the_inner_store_refuses_retires_nothing(store):
    with SqliteStore.from_conn_string(":memory:") as inner:
        checked = CheckedStore(inner, store)
        checked.put(ANA, "old", RED)
        with pytest.raises(TypeError):
            checked.put(ANA, "new", {**BLUE, "unstorable": object()})
        assert keys(checked.search(ANA)) == ["old"]


def test_a_batch_answers_in_order(checked):
    checked.put(ANA, "old", RED)
    put, found, got = checked.batch([PutOp(ANA, "new", BLUE), SearchOp(ANA), GetOp(ANA, "old")])
    assert (put, keys(found), got.value) == (None, ["old"], RED)


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ({"kind": "Memory", "content": {"content": "Likes tea."}}, ["Likes tea."]),
        ({"text": "Likes tea.", "tags": ["drink"]}, ["Likes tea."]),
        ({"home_city": "Oslo"}, ["home city: Oslo"]),
        ({"city": "Oslo", "drink": "tea"}, []),
        ({"content": "x" * 5000}, []),
    ],
)
def test_a_value_is_a_memory_only_if_it_holds_one_statement(checked, value, texts):
    checked.put(ANA, "k", value)
    assert live(checked.mirror(ANA).store) == texts
    item = checked.get(ANA, "k")
    assert (item.value, marks(item)) == (value, () if texts else ("unchecked",))


def test_a_time_to_live_reaches_the_inner_store(store):
    with SqliteStore.from_conn_string(":memory:") as inner:
        checked = CheckedStore(inner, store)
        checked.put(ANA, "door", RED, ttl=5)
        assert keys(checked.search(ANA)) == ["door"]
        assert inner.conn.execute("SELECT ttl_minutes FROM store").fetchall() == [(5,)]


@pytest.mark.parametrize("namespace", ["ana", (), ("users.ana",)])
def test_a_mistyped_namespace_is_refused(store, namespace):
    with pytest.raises(stilltrue.InvalidInput, match="tuple of labels"):
        CheckedStore(InMemoryStore(), store).mirror(namespace)


def test_a_delete_erases_our_copy_and_revives_nothing(checked):
    checked.put(ANA, "old", RED)
    checked.put(ANA, "new", {"content": "The door is teal."})
    checked.put(ANA, "new", BLUE)
    checked.delete(ANA, "new")
    store = checked.mirror(ANA).store
    assert (store.mentions("blue"), store.mentions("teal"), checked.search(ANA)) == ([], [], [])
    checked.put(ANA, "new", BLUE)
    assert keys(checked.search(ANA)) == ["new"]


def values(checked, **options):
    return sorted((item.value for item in checked.search(ANA, **options)), key=str)


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: {"text": text, "room": "hall"},
        lambda text: {"kind": "Memory", "content": {"content": text}},
    ],
)
def test_a_successor_has_the_shape_and_fields_of_what_it_replaces(checked, shape):
    checked.put(ANA, "door", shape("The door is red."))
    for colour in ("blue", "green"):
        checked.mirror(ANA).observe(f"The door is {colour}.")
        assert values(checked) == [shape(f"The door is {colour}.")]


def test_what_is_heard_has_its_neighbours_shape_and_none_of_their_fields(checked):
    checked.put((*ANA, "work"), "desk", {"fact": "The desk is oak."})
    checked.put(ANA, "door", {"memory": "The door is red.", "room": "hall"})
    checked.mirror(ANA).listen([{"role": "user", "content": "The car is fast."}])
    assert {"memory": "The car is fast."} in values(checked)


def test_a_schema_of_ones_own_is_written_to_only_with_a_way_to_make_a_value(inner, store, caplog):
    checked = CheckedStore(inner, store)
    checked.put(ANA, "door", {"data": "The door is red."})
    checked.mirror(ANA).observe("The door is blue.")
    checked.mirror(ANA).listen([{"role": "user", "content": "The car is fast."}])
    assert (values(checked), len(checked.mirror(ANA).sync().unwritten)) == ([], 2)
    assert "value=" in caplog.text
    checked = CheckedStore(inner, store, value=lambda text: {"data": text})
    assert [checked.mirror(ANA).sync().written for _ in range(2)] == [2, 0]
    assert values(checked) == [{"data": "The car is fast."}, {"data": "The door is blue."}]


def test_a_put_writes_back_the_true_part_and_takes_out_what_it_retires(checked, inner):
    checked.put(ANA, "both", {"content": WHOLE})
    checked.put(ANA, "door", BLUE)
    assert values(checked) == [BLUE, {"content": "the car is fast."}]
    checked.put(ANA, "car", {"content": "The car is slow."})
    assert sorted(keys(inner.search(ANA))) == ["both", "car", "door"]


def test_async_puts_do_too_though_they_outnumber_the_loops_threads(store):
    class AsyncOnly(InMemoryStore):
        batch = None

        async def abatch(self, ops):
            return await asyncio.to_thread(InMemoryStore.batch, self, ops)

    async def run(checked):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        await checked.aput(ANA, "both", {"content": WHOLE})
        await asyncio.wait_for(checked.aput(ANA, "door", BLUE), 60)
        return sorted(item.value["content"] for item in await checked.asearch(ANA))

    found = asyncio.run(run(CheckedStore(AsyncOnly(), store)))
    assert found == ["The door is blue.", "the car is fast."]


def test_until_its_true_part_is_written_an_item_is_served_marked(store, caplog):
    class Full(InMemoryStore):
        full = True

        def batch(self, ops):
            if self.full and any(isinstance(op, PutOp) and "stilltrue" in op.key for op in ops):
                raise OSError("no room")
            return super().batch(ops)

    checked = CheckedStore(inner := Full(), store)
    checked.put(ANA, "both", {"content": WHOLE})
    checked.put(ANA, "door", BLUE)
    assert (marks(checked.get(ANA, "both")), "no room" in caplog.text) == (("stale in part",), True)
    inner.full = False
    checked.mirror(ANA).sync()
    assert values(checked) == [BLUE, {"content": "the car is fast."}]


def test_a_copy_is_hidden_as_soon_as_it_is_withdrawn(checked):
    checked.put(ANA, "door", RED)
    report = checked.mirror(ANA).observe("The door is blue.")
    checked.mirror(ANA).store.retract(report.observation_id)
    assert values(checked) == [RED]


@pytest.mark.parametrize("whole", [False, True])
def test_deleting_a_copy_or_its_whole_erases_its_words_at_once(checked, inner, store, whole):
    checked.put(ANA, "both", {"content": WHOLE})
    checked.put(ANA, "door", BLUE)
    (copy,) = set(keys(checked.search(ANA))) - {"door"}
    checked.delete(ANA, "both" if whole else copy)
    assert (store.mentions("car"), inner.get(ANA, copy), values(checked)) == ([], None, [BLUE])


def test_a_copy_takes_the_stores_time_to_live(store):
    with SqliteStore.from_conn_string(":memory:", ttl={"default_ttl": 5}) as inner:
        CheckedStore(inner, store).mirror(ANA).listen([{"role": "user", "content": WHOLE}])
        assert set(inner.conn.execute("SELECT ttl_minutes FROM store")) == {(5,)}


def test_a_batch_cannot_put_to_a_label_that_reads_as_anothers_namespace(checked, inner):
    with pytest.raises(stilltrue.InvalidInput, match="without dots"):
        checked.batch([PutOp(("users.ana",), "door", RED)])
    assert inner.search(()) == []

"""The store for asyncio."""

import asyncio
import inspect
import subprocess
import sys
from contextvars import ContextVar

import pytest

from stilltrue import AsyncStore, NewObservation, NotFound, StorageError, Store
from tests.adapters.entrypoints.http.serving import PATIENCE, Judge
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import live, open_world

RED, BLUE = "The door is red.", "The door is blue."


@pytest.mark.parametrize("name", [name for name in vars(Store) if not name.startswith("_")])
def test_it_has_every_member_of_the_store_with_the_same_arguments(name):
    plain, twin = getattr(Store, name), getattr(AsyncStore, name)
    if isinstance(plain, property):
        assert isinstance(twin, property)
        return
    assert inspect.signature(twin).parameters == inspect.signature(plain).parameters
    waits = inspect.iscoroutinefunction(twin) or inspect.isasyncgenfunction(twin)
    assert waits is (name != "within")


@pytest.mark.subprocess
def test_a_type_checker_sees_the_real_signatures(tmp_path):
    (tmp_path / "service.py").write_text(
        "import stilltrue\n"
        "async def serve(store: stilltrue.AsyncStore) -> None:\n"
        "    reveal_type(await store.within('acme').recall('seats', limit=3))\n"
        "    await store.remember('a', slott='b')\n"
        "    await store.observe('a', authority='high')\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "service.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert 'block.Recall"' in said and "Found 2 errors" in said
    assert 'Unexpected keyword argument "slott"' in said and 'expected "float"' in said


@pytest.mark.parametrize("backend", SHARED)
def test_many_namespaces_are_served_at_once(backend, tmp_path):
    async def customer(store):
        await store.remember(RED, metadata={"audience": "customer"})
        await store.observe(f"The door is {store.namespace}.", metadata={"audience": "customer"})
        with pytest.raises(NotFound):
            await store.get("abcd1234")
        return (await store.recall("door", where={"audience": "customer"})).memories[0].text

    async def main(db):
        async with AsyncStore(open_world(db)) as store:
            found = await asyncio.gather(*(customer(store.within(f"c{n}")) for n in range(8)))
        with pytest.raises(StorageError, match="closed"):
            await store.within("c1").pending()
        return found

    with fresh_database(backend, tmp_path) as db:
        assert asyncio.run(main(db)) == [f"The door is c{n}." for n in range(8)]


def test_a_cancelled_call_stops_at_the_next_batch_and_leaves_the_rest_pending(tmp_path, caplog):
    judge, news = Judge(), [NewObservation(f"The roof is r{n}.") for n in range(5)]

    async def main():
        async with AsyncStore(open_world(tmp_path / "m.db", judge)) as store:
            await store.remember(RED)
            with judge.held():
                call = asyncio.create_task(store.observe_all([*news, NewObservation(BLUE)]))
                await asyncio.to_thread(judge.entered.wait, PATIENCE)
                call.cancel()
                with pytest.raises(asyncio.CancelledError):
                    await call

    asyncio.run(main())
    assert len(judge.asked) == 1 and not caplog.records
    with open_world(tmp_path / "m.db") as store:
        assert store.pending() == 5
        assert store.catch_up().pending == 0 and live(store) == [BLUE]


def test_reads_pass_a_busy_judge_and_a_call_cancelled_in_line_stores_nothing():
    judge = Judge()

    async def main():
        async with AsyncStore(open_world(judge=judge), threads=1) as store:
            await store.remember(RED)
            with judge.held():
                first = asyncio.create_task(store.observe(BLUE))
                await asyncio.to_thread(judge.entered.wait, PATIENCE)
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(store.observe("The door is green."), 0.01)
                assert (await store.recall("door", settle=0)).memories[0].unchecked
            assert (await first).pending == 0
            return [seen.text for seen in await store.observations()]

    assert asyncio.run(main()) == [RED, BLUE]


def test_a_call_keeps_its_callers_context():
    request, seen = ContextVar("request"), []

    async def main():
        request.set("r-1")
        async with AsyncStore(open_world()) as store:
            await store.observe_all(
                [NewObservation(RED)], progress=lambda *_: seen.append(request.get())
            )

    asyncio.run(main())
    assert seen == ["r-1"]


def test_a_preview_comes_in_steps_and_stores_nothing():
    async def run():
        async with AsyncStore(open_world()) as store:
            red = await store.remember(RED)
            steps = [step async for step in store.preview(BLUE)]
            assert len(steps) > 1 and steps[-1].report.changes == {red.id: "supersede"}
            assert await store.memories() == [await store.get(red.id)]

    asyncio.run(run())

"""The CPU time of a `recall` among 10,000 memories with nothing pending, in a default store.

Run as `python -m benchmarks.recall_cost [MEMORIES]`. The memories are those of `store_scale`, in
SQLite, and each query bears on some of them. `store_scale --postgres` measures a million.
"""

import argparse
from statistics import mean, median

import stilltrue
from benchmarks.corpus import cases
from benchmarks.measuring import cpu
from benchmarks.store_scale import copy_of, kept

QUERIES = 50
LIMITS = (10, 30)
BUDGET = 2_000


def serve(store: stilltrue.Store, query: str, limit: int) -> str:
    found = store.recall(query, limit)
    if found.error or any(memory.unchecked for memory in found.memories):
        raise SystemExit(found.error or "Something was pending.")
    return found.render(BUDGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=10_000)
    size = parser.parse_args().memories
    first, *queries = (row["text"] for row in cases("stream-dev"))
    with copy_of(kept(size, None), None) as db, stilltrue.open(db) as store:
        print(f"The first recall, which loads the models: {cpu(serve, store, first, 10):.2f} CPU s")
        for number, limit in enumerate(LIMITS):
            fresh = queries[number :: len(LIMITS)][:QUERIES]  # So that no cache helps.
            times = [cpu(serve, store, query, limit) for query in fresh]
            print(
                f"A recall of {limit} among {size:,}: median {median(times):.3f} CPU s, "
                f"mean {mean(times):.3f}, most {max(times):.3f}"
            )


if __name__ == "__main__":
    main()

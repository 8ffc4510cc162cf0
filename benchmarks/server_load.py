"""The server under 32 clients, with the real judge: python -m benchmarks.server_load

Reads are timed while the judge is idle and while it works, in alternating rounds. Then every
client writes as fast as it can, the server is killed, and each acknowledged write is looked up.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any

import stilltrue
from benchmarks.corpus import cases

CLIENTS = 32
WRITERS = 4
PAUSE = 0.5
"""The mean wait between a client's reads. With none, a latency would only measure the queue."""
TARGET = 3


class Client:
    """One kept-alive connection. It is lighter than httpx, and shares the server's cores."""

    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(address)
        self.close = self._connection.close

    def ask(self, path: str, body: object = None) -> Any:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, f"/v1/{path}", data, {"Content-Type": "application/json"})
        reply = self._connection.getresponse()
        answer = json.loads(reply.read())
        if reply.status >= 300:
            raise RuntimeError(f"{path}: {reply.status} {answer}")
        return answer


@contextmanager
def server(db: Path) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    command = [
        sys.executable,
        "-c",
        "from stilltrue.adapters.entrypoints.cli.main import main; main()",
    ]
    command += ["serve", "--port", "0", "--db", str(db), "--json"]
    env = {name: value for name, value in os.environ.items() if "STILLTRUE_TOKEN" not in name}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
            yield url.removeprefix("http://"), process
        finally:
            process.kill()


@contextmanager
def clients(address: str, number: int, step: Callable[[Client], None]) -> Iterator[Event]:
    """Have each client repeat a step until the block ends."""
    done = Event()

    def repeat() -> None:
        with closing(Client(address)) as client:
            while not done.is_set():
                step(client)

    with ThreadPoolExecutor(number) as pool:
        running = [pool.submit(repeat) for _ in range(number)]
        try:
            yield done
        finally:
            done.set()
    for each in running:
        each.result()


class Load:
    """What the clients do, and what they saw."""

    def __init__(self, address: str, memories: list[dict[str, Any]]) -> None:
        self.address, self.memories = address, memories
        self.observations = iter([row["text"] for row in cases("stream-dev")])
        self.random = random.Random(0)
        self.numbers = count()
        self.seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self.acknowledged: list[str] = []
        self.pairs = 0

    def time_reads(self, phase: str, seconds: float) -> None:
        def read(client: Client) -> None:
            time.sleep(self.random.uniform(0, 2 * PAUSE))
            memory = self.random.choice(self.memories)
            name, *request = self.random.choice(
                [
                    ("get", f"memories/{memory['id']}"),
                    ("why", f"memories/{memory['id']}/why"),
                    ("list", f"memories?limit=20&after={memory['id']}"),
                    ("recall", "recall", {"query": memory["text"], "settle": 0}),
                ]
            )
            began = time.perf_counter()
            client.ask(*request)
            self.seconds[name][phase].append(time.perf_counter() - began)

        with clients(self.address, CLIENTS, read):
            time.sleep(seconds)

    def observe(self, client: Client) -> None:
        report = client.ask("observations", {"text": next(self.observations)})
        assert not report["error"], report["error"]
        self.pairs += len(report["verdicts"])
        self.acknowledged.append(report["observation_id"])

    def write(self, client: Client) -> None:
        number = next(self.numbers)
        body = {"text": f"Parcel {number} is on shelf {number % 97}.", "defer": True}
        with suppress(OSError, HTTPException):  # The server is killed under these clients.
            if number % 2:
                self.acknowledged.append(client.ask("memories", body)["id"])
            else:
                self.acknowledged.append(client.ask("observations", body)["observation_id"])


def report(seconds: dict[str, dict[str, list[float]]]) -> float:
    """Print the table, and return the worst ratio in it."""
    phases, worst = ("idle", "judging"), 0.0
    every = {phase: [s for each in seconds.values() for s in each[phase]] for phase in phases}
    print(f"{'ms: idle, judging, ratio':<26}{'median':>20}{'95th percentile':>24}")
    for name, times in [*sorted(seconds.items()), ("all", every)]:
        line = f"{name} ({len(times['idle'])}, {len(times['judging'])} reads)".ljust(26)
        for cut in (9, 18):
            idle, busy = (statistics.quantiles(times[phase], n=20)[cut] for phase in phases)
            line += f"{idle * 1000:8.1f}{busy * 1000:8.1f}{busy / idle:7.2f}x"
            worst = max(worst, busy / idle)
        print(line)
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8, help="of each phase")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "load.db"
        with server(db) as (address, process), closing(Client(address)) as client:
            items = [{"text": row["text"]} for row in cases("stream-memories")[: options.memories]]
            load = Load(address, client.ask("batch/memories", {"memories": items}))
            load.observe(client)  # Waits for the judge to load.
            for _ in range(options.rounds):
                load.time_reads("idle", options.seconds)
                with clients(address, WRITERS, load.observe):
                    load.time_reads("judging", options.seconds)
            print(f"{len(load.acknowledged)} observations were judged, in {load.pairs} pairs.")
            with clients(address, CLIENTS, load.write) as done:
                time.sleep(options.seconds)
                process.kill()
                done.set()
        with stilltrue.open(db) as store:
            lost = set(load.acknowledged) - {entry.id for entry in store.log(limit=10**9)}
            problems = store.verify()
    worst = report(load.seconds)
    print(f"Worst ratio: {worst:.2f}, against a target of {TARGET}.")
    print(
        f"{len(load.acknowledged)} writes were acknowledged; after SIGKILL, {len(lost)} are "
        f"missing from the log, and verify finds {len(problems)} problems."
    )
    sys.exit(bool(lost or problems or worst > TARGET))


if __name__ == "__main__":
    main()

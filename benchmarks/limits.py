"""What a refusal costs, against refusing a few bytes: python -m benchmarks.limits

Each case runs in a process of its own, under a cap on memory. It needs Linux.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from stilltrue.adapters.files.rows import MAX_BYTES, MAX_ROWS

CAP = 400 * 2**20
MAIN = "from stilltrue.adapters.entrypoints.cli.main import main; main()"
SERVE = """
import stilltrue, sys
from stilltrue.adapters.entrypoints.http.server import Server
from stilltrue.testing import ScriptedJudge, WordScreen
server = Server(stilltrue.open(sys.argv[1], judge=ScriptedJudge(), screen=WordScreen()))
print(server.url, flush=True)
server.serve_until_stopped()
"""


def start(*arguments: str, **options: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def refuse_file(path: Path, piped: bool = False) -> tuple[float, float]:
    """The command's CPU seconds and peak MiB."""
    arguments = "remember", "--file", "-" if piped else str(path), "--db", ":memory:"
    with path.open("rb") as stream, start(MAIN, *arguments, stdin=stream) as process:
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2, said
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def refuse_post(db: Path, body: str) -> tuple[float, float]:
    """The longest that /healthz waited meanwhile, in seconds, and the server's peak MiB."""
    with start(SERVE, str(db)) as process, ThreadPoolExecutor() as pool:
        try:
            url = process.stdout.readline().strip()
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as api:
                api.get("/healthz")
                api.post("/v1/batch/memories", json={})  # The first of each builds its route.
                kind = {"Content-Type": "application/json"}
                reply = pool.submit(api.post, "/v1/batch/memories", content=body, headers=kind)
                waits: list[float] = []
                while len(waits) < 20 or not reply.done():
                    began = time.perf_counter()
                    api.get("/healthz").raise_for_status()
                    waits.append(time.perf_counter() - began)
            assert reply.result().status_code in (413, 422), reply.result().text
            status = Path(f"/proc/{process.pid}/status").read_text()
            return max(waits), int(status.partition("VmHWM:")[2].split()[0]) / 1024
        finally:
            process.kill()


def show(cases: dict[str, tuple[float, float]], timed: str) -> None:
    least, smallest = next(iter(cases.values()))
    for name, (seconds, peak) in cases.items():
        print(
            f"{name:32} {timed} {seconds:6.3f} s ({seconds / least:5.1f}x)"
            f"  peak {peak:4.0f} MiB ({peak / smallest:.1f}x)"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        empty, large, long = (Path(folder, name) for name in ("empty", "large", "long"))
        empty.touch()
        large.touch()
        os.truncate(large, MAX_BYTES + 1)
        long.write_text("Tea.\n" * (MAX_ROWS + 1))
        files = {
            "An empty file": refuse_file(empty),
            "A file of over 512 MiB": refuse_file(large),
            "The same on standard input": refuse_file(large, piped=True),
            "A file of over 2,000,000 rows": refuse_file(long),
        }
        show(files, "CPU")
        bodies = {
            f"A POST of {keys:,} unknown keys": json.dumps(dict.fromkeys(range(keys), 0))
            for keys in (2, 99_000, 1_200_000)
        }
        db = Path(folder, "memory.db")
        show({name: refuse_post(db, body) for name, body in bodies.items()}, "/healthz")


if __name__ == "__main__":
    main()

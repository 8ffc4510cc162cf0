"""CPU time and peak memory of `listen` on real chat turns, against another release.

Run as `python -m benchmarks.cost CLONES PYTHON`, where PYTHON is an interpreter that has the other
release installed. The two take each turn in step, so that other load slows both alike. Loading the
models is left out: `benchmarks.judge_speed` times that.
"""

import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import stilltrue
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone
from benchmarks.outside.episodes import CHATS

MEMORIES, TURNS, EVERY = 300, 40, 31


def work(clones: Path) -> None:
    """Hear one turn for each line that comes in, among other conversations' facts."""
    chats = msc.conversations(Clone(clones, "Rsum"))
    facts = (fact for turns in chats[CHATS["dev"].stop :] for turn in turns for fact in turn.facts)
    texts = [turn.text for turns in chats[CHATS["test"]] for turn in turns]
    with stilltrue.open(":memory:") as store:
        known = map(stilltrue.NewMemory, islice(dict.fromkeys(facts), MEMORIES))
        store.remember_all(known, check=False)
        store.within("warm").listen([("user", "I live in Leeds."), ("user", "I moved to York.")])
        store.recall("Where do I live?")
        for at in range(1, TURNS * EVERY, EVERY):
            input()
            began = time.process_time()
            store.listen([("assistant", texts[at - 1]), ("user", texts[at])], key=str(at))
            print(time.process_time() - began, flush=True)
    input()
    status = Path("/proc/self/status").read_text().splitlines()
    print(next(line.split()[1] for line in status if line.startswith("VmHWM")), flush=True)


def compare(clones: str, other: str) -> None:
    """Run this release and the other in step."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["-m", "benchmarks.cost", clones]

    def step(worker: subprocess.Popen) -> float:
        print(file=worker.stdin, flush=True)
        return float(worker.stdout.readline())

    with (
        subprocess.Popen([sys.executable, *command], **pipes) as ours,
        subprocess.Popen([other, *command], **pipes) as theirs,
    ):
        *times, peaks = [(step(ours), step(theirs)) for _ in range(TURNS + 1)]
    new, old = (sum(each) / TURNS for each in zip(*times, strict=True))
    print(f"{TURNS} turns: {new:.2f} CPU s each, against {old:.2f}: {new / old:.2f} times")
    print(f"Peak memory: {peaks[0] * 1024 / 1e6:.0f} MB, against {peaks[1] * 1024 / 1e6:.0f}")


if __name__ == "__main__":
    compare(*sys.argv[1:]) if sys.argv[2:] else work(Path(sys.argv[1]))

"""`stilltrue check` on other people's repositories, beside ctxlint.

    python -m benchmarks.instructions findings|mends|time|log CLONES [--use dev] [--ctxlint PATH]
        [--sample N]

What has no label yet is printed, to be read and added to the measure's `.txt` file.
ctxlint's results and times are kept in CLONES/.ctxlint, which the measure `ctxlint` fills without
running `check`. Delete that folder to take the times again.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.instructions.commands import best_time, cpu_spent
from benchmarks.instructions.ctxlint import Ctxlint
from benchmarks.instructions.mends import candidates
from benchmarks.instructions.projects import SOURCES, Project, git, labels
from benchmarks.outside.clones import mark
from stilltrue import instructions
from stilltrue.instructions.rules.instruction_files import is_procedure

SNAPSHOTS = 4
COMMITS = 35
CHECK = sys.executable, "-c", "from stilltrue.adapters.entrypoints.cli.main import main; main()"


def findings(projects: Sequence[Project], _: Ctxlint | None) -> None:
    """Each distinct finding at a few commits of each project is labelled `right` or `wrong`."""
    known, tally = labels("findings"), Counter[str]()
    for project in projects:
        seen = set()
        with project.work_tree() as tree:
            for commit in project.snapshots(SNAPSHOTS):
                git(tree, "checkout", "--force", "--detach", commit)
                for each in instructions.findings(tree):
                    key = f"{project.name} {mark(each.text + each.references[0].name)}"
                    if key not in seen:
                        seen.add(key)
                        path = os.path.relpath(each.path, tree)
                        sort = "in skills" if is_procedure(path) else "elsewhere"
                        tally[f"{known.get(key, 'unread')} {sort}"] += 1
                        if known.get(key) != "right":
                            place = f"{commit} {path}:{each.line}"
                            print(known.get(key, "?"), key, place, each.text, sep=" ")
                            print(*(f"    {x}" for x in each.references), sep="\n", flush=True)
    print(dict(tally))


def unread_mends(projects: Sequence[Project], _: Ctxlint | None) -> None:
    """A candidate is `late` if it was stale at the parent, and `prompt` if this commit made it so.

    It is `untracked` if it names what no commit ever held, such as a build's output, and `other` if
    it is no mend.
    """
    known = labels("mends")
    for project in projects:
        for each in candidates(project):
            if (key := f"{project.name} {each.commit} {each.line} {each.path}") not in known:
                print(f"? {key} {each.lost}\n  - {each.old}\n  + {each.new}")


def mends(projects: Sequence[Project], ctxlint: Ctxlint | None) -> None:
    """How many of the mended lines each checker finds."""
    tally = Counter[tuple[str, str]]()
    for project in projects:
        for tree, commit, label, lines in _before_mends(project):
            found = {"stilltrue": _lines(tree, instructions.findings(tree))}
            missed = set(lines) - found["stilltrue"]
            found["only in doubt"] = missed and missed & _lines(tree, instructions.doubts(tree))
            if ctxlint:
                found["ctxlint"] = ctxlint.flagged(tree)
            for line in lines:
                finders = [x for x in found if line in found[x]]
                tally.update((label, x) for x in ("lines", *finders))
                print(label, project.name, commit, *line, finders, flush=True)
    print(*(f"{label} {who}: {n}" for (label, who), n in sorted(tally.items())), sep="\n")


def timing(projects: Sequence[Project], ctxlint: Ctxlint | None) -> None:
    """The whole command, with its defaults: the better of two runs."""
    assert ctxlint, "give --ctxlint"
    ratios = []
    for project in projects:
        with project.work_tree() as tree:
            git(tree, "checkout", "--force", "--detach", project.head)
            ours, theirs = best_time([*CHECK, "check"], tree), ctxlint.time(tree)
        ratios.append(ours[0] / theirs[0])
        for name, (cpu, wall) in (("stilltrue", ours), ("ctxlint", theirs)):
            print(f"{project.name}: {name} {cpu:.1f} CPU seconds, {wall:.1f} wall", flush=True)
    print(f"CPU ratio: median {median(ratios):.2f}, worst {max(ratios):.2f}, ", end="")
    print(f"at most half in {sum(each <= 0.5 for each in ratios)} of {len(ratios)}")


def fill_cache(projects: Sequence[Project], ctxlint: Ctxlint | None) -> None:
    """Runs ctxlint alone, wherever `mends` and `time` will ask for it."""
    assert ctxlint, "give --ctxlint"
    for project in projects:
        before = cpu_spent()
        for tree, *_ in _before_mends(project):
            ctxlint.flagged(tree)
        with project.work_tree() as tree:
            git(tree, "checkout", "--force", "--detach", project.head)
            ctxlint.time(tree)
        print(f"{project.name}: {cpu_spent() - before:.1f} CPU seconds", flush=True)


def log(projects: Sequence[Project], _: Ctxlint | None) -> None:
    """What the judge adds from each project's last commits. A line is `true` or `stale`."""
    known, tally = labels("log"), Counter[str]()
    for project in projects:
        with project.work_tree() as tree:
            git(tree, "checkout", "--force", "--detach", project.head)
            revisions, before = _recent(tree), cpu_spent()
            command = [*CHECK, "check", "--git-log", revisions, "--db", ":memory:", "--json"]
            result = json.loads(subprocess.run(command, cwd=tree, capture_output=True).stdout)
            tally["CPU seconds"] += round(cpu_spent() - before)
            tally["commits"] += int(git(tree, "rev-list", "--no-merges", "--count", revisions))
        assert not result["error"], result["error"]
        tally["observations"] += result["observations"]
        for verdict in ("stale", "in_doubt"):
            for each in (each for each in result[verdict] if not each["references"]):
                label = known.get(key := f"{project.name} {mark(each['text'])}", "?")
                tally[f"{verdict} {label}"] += 1
                print(label, key, verdict, f"{each['path']}:{each['line']}", each["text"])
                print(*(f"    {x['source']}: {x['text']!r}" for x in each["evidence"]), sep="\n")
    print(dict(tally))


def _before_mends(project: Project) -> Iterator[tuple[Path, str, str, list[tuple[str, int]]]]:
    """A work tree as it was before each mend, with the mend's commit, label and lines.

    A `late` mend is checked at its parent; any other with its commit's code, less its edits.
    """
    cases: dict[tuple[str, str], list[tuple[str, int]]] = {}
    for key, label in labels("mends").items():
        name, commit, line, path = key.split(" ", 3)
        if name == project.name and label != "other":
            cases.setdefault((commit, label), []).append((path, int(line)))
    edited = dict(project.edits())
    with project.work_tree() as tree:
        for (commit, label), lines in cases.items():
            git(tree, "checkout", "--force", "--detach", commit + "^" * (label == "late"))
            for path in edited[commit] if label != "late" else ():
                if (tree / path).exists():
                    git(tree, "checkout", f"{commit}^", "--", path, check=False)
            yield tree, commit, label, lines


def _recent(tree: Path) -> str:
    """The longest range back from the last commit that has at most `COMMITS`, merges aside."""
    ids = git(tree, "rev-list", "--first-parent", f"-{COMMITS + 1}", "HEAD").split()
    ranges = (f"{id}..HEAD" for id in reversed(ids))
    return next(
        x for x in ranges if int(git(tree, "rev-list", "--no-merges", "--count", x)) <= COMMITS
    )


def _lines(tree: Path, found: Sequence[instructions.Finding]) -> set[tuple[str, int]]:
    return {(os.path.relpath(x.path, tree), x.line) for x in found}


if __name__ == "__main__":
    MEASURES = {
        "findings": findings,
        "candidates": unread_mends,
        "mends": mends,
        "time": timing,
        "log": log,
        "ctxlint": fill_cache,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each source")
    parser.add_argument("--use", default="test", help="dev, test, or names with commas between")
    parser.add_argument("--ctxlint", type=Path, help="its dist/index.js")
    parser.add_argument("--sample", type=int, metavar="N", help="only N of those, to save time")
    given = parser.parse_args()
    names = [x for x, each in SOURCES.items() if {x, each["use"]} & set(given.use.split(","))]
    if given.sample:
        # A hash orders them, so that nobody picks the sample and a larger one holds a smaller.
        names = sorted(names, key=mark)[: given.sample]
    rival = Ctxlint(given.ctxlint, given.clones / ".ctxlint") if given.ctxlint else None
    MEASURES[given.measure]([Project(given.clones, name) for name in names], rival)

"""`stilltrue check`: finds the lines of Markdown memory files that have gone stale."""

import difflib
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from attrs import frozen

from stilltrue.adapters.entrypoints.cli import common
from stilltrue.adapters.entrypoints.cli.common import count, paint
from stilltrue.adapters.entrypoints.cli.inputs import DayFirst, Encoding, observation_rows
from stilltrue.adapters.storage.sqlite import MEMORY
from stilltrue.application.inputs import NewObservation
from stilltrue.application.results import Evidence, Memory
from stilltrue.domain.errors import Error, InvalidInput

if TYPE_CHECKING:
    from stilltrue.adapters.hosts.files import MemoryFile

CACHE = "stilltrue-check.db"


@frozen(kw_only=True)
class Finding:
    """A statement that is stale or in doubt. `text` is as the file has it, less its markup."""

    path: str
    line: int
    text: str
    memory: Memory
    evidence: Sequence[Evidence]


def check(
    paths: Annotated[list[str], typer.Argument(metavar="FILE...", help="Markdown memory files.")],
    git_log: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Commits whose messages are the evidence."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Observations, as `observe --file` takes them."),
    ] = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Move stale text to FILE.stale, and show the edit.")
    ] = False,
    encoding: Encoding = "utf-8",
    day_first: DayFirst = None,
    db: Annotated[
        str | None,
        typer.Option(
            "--db",
            envvar="STILLTRUE_DB",
            metavar="PATH",
            help="Where votes are kept between runs. By default, in the git directory.",
            rich_help_panel="Common options",
        ),
    ] = None,
    namespace: common.Namespace = common.NAMESPACE,
    judge: common.JudgeName = common.JUDGE,
    json: common.Json = False,
) -> None:
    """Report the lines of memory files that have gone stale, and exit 1 if there are any.

    Example: stilltrue check AGENTS.md --git-log main..HEAD
    """
    from stilltrue.adapters.hosts import checking, files  # The parser would slow every command.

    if git_log is None and file is None:
        raise InvalidInput("There is nothing to check against: give --git-log RANGE or --file.")
    host = files.MemoryFiles(paths, encoding)
    evidence: list[NewObservation] = []
    if file is not None:
        source = "standard input" if file == "-" else Path(file).name
        flags = {"source": source, "trusted": True}
        evidence += observation_rows(file, flags, encoding, day_first)[1]
    if git_log is not None:
        if host.repository is None:
            raise InvalidInput("--git-log needs a git repository, and there is none here.")
        evidence += checking.evidence_from(host.repository.log(git_log))
    db = db or (str(host.repository.private(CACHE)) if host.repository else MEMORY)
    with common.open_store(db, namespace, judge, create=True) as store:
        with common.progress("Checking") as progress:
            outcome = checking.check_files(store, host, evidence, progress)
        synced = outcome.synced
        found = [
            Finding(
                path=each.name,
                line=statement.line,
                text=statement.text,
                memory=memory,
                evidence=checking.against(outcome.store, memory),
            )
            for each in host.files
            for statement, item in each.items.items()
            if not (memory := synced.memories[item.key]).status.live or checking.in_doubt(memory)
        ]
    stale = [finding for finding in found if not finding.memory.status.live]
    unfinished = bool(synced.error or synced.pending)
    total = sum(len(each.items) for each in host.files)
    if not json:
        common.say(*(line for finding in found for line in _lines(finding)))
    edits = {}
    for each in host.files if fix and not unfinished else ():
        if diff := _fix(each, synced.memories):
            edits[each.name] = diff
            if not json:
                common.say(*map(_diff_line, io.StringIO(diff, newline="")))
                common.say(paint(f"Moved to {each.path.name}{files.ARCHIVE_SUFFIX}."))
    if json:
        common.say_json(
            {
                "stale": stale,
                "in_doubt": [finding for finding in found if finding.memory.status.live],
                "statements": total,
                "observations": outcome.observations,
                "new_observations": outcome.new,
                "older_observations": outcome.older,
                "pending": synced.pending,
                "error": synced.error,
                "namespace": outcome.store.namespace,
                "edits": edits,
            }
        )
    else:
        common.say(
            f"{'Unfinished, so far ' if unfinished else ''}{len(stale):,} stale and "
            f"{len(found) - len(stale):,} in doubt of {count(total, 'statement')}, against "
            f"{count(outcome.observations, 'observation')} ({outcome.new:,} new)."
            + (f" {outcome.older:,} more came before every line." if outcome.older else "")
        )
    for each in host.files:
        if not each.items:
            common.note(f"{each.name} has no statement to check. Imports are not followed.")
    if unfinished:
        raise Error(
            f"{synced.error or 'Judgments are pending.'}\n"
            "Other lines may be stale, and no file was changed. Run the check again to finish."
        )
    if stale:
        raise typer.Exit(1)


def _fix(file: "MemoryFile", memories: Mapping[str, Memory]) -> str:
    """Move a file's stale statements out, and return the edit as a unified diff."""
    from stilltrue.adapters.hosts.files import move_out

    held = ((statement, memories[item.key]) for statement, item in file.items.items())
    stale = {statement: memory for statement, memory in held if not memory.status.live}
    if not stale:
        return ""
    old, new = (list(io.StringIO(x, newline="")) for x in (file.source, move_out(file, stale)))
    lines = difflib.unified_diff(old, new, file.name, file.name, n=0)
    return "".join(line if line.endswith(("\n", "\r")) else f"{line}\n" for line in lines)


def _diff_line(line: str) -> str:
    """A line of a diff, with its indentation but no control characters."""
    indent = " " * (len(line[1:]) - len(line[1:].lstrip(" \t")))
    colour = {"-": "red", "+": "green"}.get(line[0])
    return paint(line[0], colour) + indent + paint(line[1:], colour)


def _lines(finding: Finding) -> Iterator[str]:
    live = finding.memory.status.live
    label = paint("in doubt:", "yellow") if live else paint("stale:", "red")
    yield f"{paint(f'{finding.path}:{finding.line}:', bold=True)} {label} {paint(finding.text)}"
    for seen in finding.evidence:
        said = "(untrusted text)" if seen.text is None else seen.text[slice(*seen.span)]
        yield f"  {paint(f'{seen.source}, {seen.at:%Y-%m-%d}:', dim=True)} {paint(said)}"

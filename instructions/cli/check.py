"""`stilltrue check`: finds the lines of an agent's instruction files that have gone stale."""

import gc
import io
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stilltrue.adapters.entrypoints.cli import common
from stilltrue.adapters.entrypoints.cli.common import count, paint
from stilltrue.adapters.entrypoints.cli.inputs import DayFirst, Encoding, observation_rows
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import Error, InvalidInput

if TYPE_CHECKING:
    from stilltrue.instructions.checker.checking import Check, Found

CACHE = "stilltrue-check.db"


class Format(StrEnum):
    """How findings are printed."""

    TEXT = "text"
    GITHUB = "github"


def check(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files and folders. By default, the whole repository."
        ),
    ] = None,
    git_log: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Have the judge read these commits' messages too."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Observations, as `observe --file` takes them."),
    ] = None,
    fix: Annotated[
        bool,
        typer.Option(
            "--fix", help="Rewrite what has changed, and move what is gone to FILE.stale."
        ),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="With --fix, also move what only the judge calls stale.")
    ] = False,
    format: Annotated[Format, typer.Option(help="github annotates the lines.")] = Format.TEXT,
    encoding: Encoding = "utf-8",
    day_first: DayFirst = None,
    db: Annotated[
        str | None,
        typer.Option(
            "--db",
            envvar="STILLTRUE_DB",
            metavar="PATH",
            help="A store to record findings in. A judge's votes are otherwise kept in .git.",
            rich_help_panel="Common options",
        ),
    ] = None,
    namespace: common.Namespace = common.NAMESPACE,
    judge: common.JudgeName = None,
    reader: common.ReaderName = None,
    json: common.Json = False,
) -> None:
    """Report the stale lines of AGENTS.md, CLAUDE.md and the like, and exit 1 if there are any.

    Example: stilltrue check --fix
    """
    # These load the Markdown parser, which would slow every command if it were imported above.
    from stilltrue.instructions.checker import checking, files, recording

    gc.freeze()  # A check makes many objects, and each collection would go through the modules too.
    if yes and not fix:
        raise InvalidInput("--yes agrees to the edits of --fix: give both, or neither.")
    if json and format is not Format.TEXT:
        raise InvalidInput("Give --json or --format, not both.")
    git, judging = files.repository_of(paths or []), git_log is not None or file is not None
    if git is None and not judging:
        raise InvalidInput(
            "There is nothing to check against: run it in a git repository, or give --file."
        )
    names = paths or [str(git.root) if git else "."]
    checked = checking.Check(files.read_files(names, git, encoding), git, common.note)
    if not checked.files:
        raise InvalidInput(
            f"There is no instruction file, such as AGENTS.md, in {', '.join(names)}."
        )
    rows = None
    if file is not None:
        flags = {"source": "standard input" if file == "-" else Path(file).name, "trusted": True}
        rows = observation_rows(file, flags, encoding, day_first)[1]
    whole = judging or db is not None
    db = db or (str(git.private(CACHE)) if git and judging else ":memory:")
    chosen = common.choice(judge, reader)
    try:
        with (
            common.open_store(db, namespace, chosen, create=True) as store,
            common.progress("Checking") as progress,
        ):
            found = checked.recorded(
                store, whole=whole, revisions=git_log, rows=rows, progress=progress
            )
            if git and chosen.reader:
                from stilltrue.adapters.readers.chat import ChatReader

                if isinstance(store.reader, ChatReader):
                    found = checked.with_diffs(found, store.reader, git_log)
            namespace = recording.records_of(store).namespace
    except Error as error:
        raise InvalidInput(str(error)) from error  # Exit 1 would say that a line is stale.
    counts = _counts(checked)
    unfinished = bool(counts["error"] or counts["pending"])
    stale = [each for each in found if each.stale]
    if not json:
        show = _annotation if format is Format.GITHUB else _lines
        common.say(*(line for each in found for line in show(each)))
    edits = _fix(checked, stale, yes=yes, quiet=json) if fix and not unfinished else {}
    if json:
        doubts = [each.finding for each in found if not each.stale]
        findings = {"stale": [each.finding for each in stale], "in_doubt": doubts}
        names = [each.name for each in checked.files]
        common.say_json(
            {**findings, "files": names, **counts, "namespace": namespace, "edits": edits}
        )
    else:
        summary = _summary(checked, found, counts)
        if checked.diffs:
            summary += f" The reader held {count(checked.diffs.read, 'line')} against diffs."
        common.say(f"Unfinished, so far {summary}" if unfinished else summary)
    if unfinished:
        raise InvalidInput(
            f"{counts['error'] or 'Judgments are pending.'}\n"
            "Other lines may be stale, and no file was changed. Run the check again to finish."
        )
    if stale:
        raise typer.Exit(1)


def _counts(checked: "Check") -> dict[str, Any]:
    judged, diffs = checked.judgment, checked.diffs
    error = judged.backlog.error if judged else None
    return {
        "statements": sum(x.asserts for file in checked.files for x in file.statements.values()),
        "observations": judged.observations if judged else 0,
        "new_observations": judged.new if judged else 0,
        "older_observations": judged.older if judged else 0,
        "pending": judged.backlog.pending if judged else 0,
        "diffs_read": diffs.read if diffs else 0,
        "diffs_left": diffs.left if diffs else 0,
        "error": error or (diffs.error if diffs else None),
    }


def _summary(checked: "Check", found: Sequence["Found"], counts: dict[str, Any]) -> str:
    stale, judged = sum(each.stale for each in found), checked.judgment
    if judged is None:
        doubts = f" and {len(found) - stale:,} in doubt" if stale < len(found) else ""
        return (
            f"{stale:,} stale{doubts} in {count(len(checked.files), 'file')}; "
            f"{count(len(checked.survey.held), 'reference')} still true."
        )
    return (
        f"{stale:,} stale and {len(found) - stale:,} in doubt of "
        f"{count(counts['statements'], 'statement')}, against "
        f"{count(judged.observations, 'observation')} ({judged.new:,} new)."
        + (f" {judged.older:,} more came before every line." if judged.older else "")
    )


def _fix(checked: "Check", stale: Sequence["Found"], *, yes: bool, quiet: bool) -> dict[str, str]:
    """Edit each file, and return the edits as unified diffs."""
    from stilltrue.instructions.checker import fixing

    edits, left = {}, len(stale)
    for file in checked.files:
        own = [each for each in stale if each.place.file is file]
        agreed = [
            each for each in own if each.needs_consent and (yes or (not quiet and _agrees(each)))
        ]
        edit = fixing.fix(file, own, agreed, checked.git)
        left -= len(edit.settled)
        if edit.diff:
            edits[file.name] = edit.diff
        if not quiet:
            common.say(*map(_diff_line, io.StringIO(edit.diff, newline="")))
            if edit.archived:
                common.say(paint(f"Moved to {file.path.name}{fixing.ARCHIVE_SUFFIX}."))
    if left:
        hint = ""
        if not yes and any(each.needs_consent for each in stale):
            hint = " --yes moves what only the judge calls stale."
        common.note(f"Left for you to edit: {count(left, 'line')}.{hint}")
    return edits


def _agrees(found: "Found") -> bool:
    place = one_line(f"{found.finding.path}:{found.finding.line}")
    return _is_terminal() and typer.confirm(f"Only the judge calls {place} stale. Move it out?")


def _is_terminal() -> bool:
    return sys.stdin.isatty()


def _diff_line(line: str) -> str:
    """A line of a diff, with its indentation but no control characters."""
    indent = " " * (len(line[1:]) - len(line[1:].lstrip(" \t")))
    colour = {"-": "red", "+": "green"}.get(line[0])
    return paint(line[0], colour) + indent + paint(line[1:], colour)


def _reasons(found: "Found") -> Iterator[str]:
    from stilltrue.instructions.checker.gate import REPOSITORY

    yield from map(str, found.finding.references)
    for seen in found.finding.evidence:
        if seen.source != REPOSITORY:
            said = "(untrusted text)" if seen.text is None else seen.text[slice(*seen.span)]
            yield f"{seen.source}, {seen.at:%Y-%m-%d}: {said}"


def _lines(found: "Found") -> Iterator[str]:
    finding = found.finding
    label = paint("stale:", "red") if found.stale else paint("in doubt:", "yellow")
    yield f"{paint(f'{finding.path}:{finding.line}:', bold=True)} {label} {paint(finding.text)}"
    yield from (f"  {paint(reason)}" for reason in _reasons(found))


def _annotation(found: "Found") -> Iterator[str]:
    """A finding as a GitHub Actions annotation, whose path must be from the repository's root."""
    escapes = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
    path = (found.place.file.label or found.finding.path).translate(
        escapes | {ord(":"): "%3A", ord(","): "%2C"}
    )
    level, title = ("error", "Stale") if found.stale else ("warning", "In doubt")
    message = "\n".join(map(one_line, _reasons(found))).translate(escapes)
    yield f"::{level} file={path},line={found.finding.line},title={title}::{message}"

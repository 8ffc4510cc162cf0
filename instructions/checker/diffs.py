"""Has a chat reader hold each sentence against the diffs of what it names.

What the reader finds is only ever a doubt: it fails no check, and no fix acts on it.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.adapters.readers.chat import ChatReader
from stilltrue.adapters.readers.chat.diffs import DiffLine
from stilltrue.adapters.readers.credentials.values import MASK
from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.inputs import MAX_MEMORY
from stilltrue.application.wording import one_line
from stilltrue.instructions.checker.answers import Answers, Question
from stilltrue.instructions.checker.findings import LONGEST_SUBJECT, StaleReference
from stilltrue.instructions.references.terms import Kind, Thing
from stilltrue.instructions.repository.changes import Changes
from stilltrue.instructions.repository.names import Names
from stilltrue.instructions.rules import code, hunks, staleness
from stilltrue.instructions.rules.hunks import Hunk
from stilltrue.instructions.rules.sites import Site, mention_at
from stilltrue.instructions.rules.staleness import Life

if TYPE_CHECKING:
    from stilltrue.instructions.checker.checking import Check, Place

ANSWERS = "stilltrue-diffs"
HOMES = 2
"""A name or a path that fits more files than this names nothing in particular."""

_HOLDS_SECRETS = re.compile(
    r"\.env(?!.*(?:example|sample|template)).*|.*\.(?:env|pem|key|tfvars)|\.(?:npm|pypi|net)rc"
    r"|(?:secrets?|credentials)(?:\.\w+)*\.(?:json|ya?ml|toml|ini)|credentials|id_[a-z0-9]+"
)
# A hunk may start in the middle of a private key, where nothing says what it is.
_KEY_MATERIAL = re.compile(r"(?<![A-Za-z0-9+/])(?=[A-Za-z+/]*\d)[A-Za-z0-9+/]{60,}={0,2}")


class Reading(NamedTuple):
    """What the reader made of the diffs.

    `read` counts the sentences that have an answer, and `left` those that a later run must ask
    about. `error` says why a request failed.
    """

    doubts: Mapping["Place", StaleReference]
    read: int
    left: int
    error: str | None


class _Case(NamedTuple):
    """A sentence that was written at `step`, with the hunks that may bear on it."""

    place: "Place"
    step: int
    hunks: Sequence[Hunk]
    fit: int


def read_diffs(
    check: "Check", reader: ChatReader, skipped: Collection["Place"], first: int = 0
) -> Reading:
    """Hold the sentences against what changed after they were written, and after step `first`."""
    changes = Changes(check.timeline)
    cases = sorted(_cases(check, changes, skipped, first), key=lambda case: -case.fit)
    questions = [
        Question(
            mask(case.place.statement.reading)[-MAX_MEMORY:],
            tuple(_shown(case.hunks)),
        )
        for case in cases
    ]
    answers = Answers(check.timeline.git.private(ANSWERS), reader)
    found = answers.to(questions)
    doubts = {
        case.place: _doubt(check, changes, case.step, question.lines[index])
        for case, question in zip(cases, questions, strict=True)
        if (index := found.get(question)) is not None
    }
    read = sum(question in found for question in questions)
    return Reading(doubts, read, len(questions) - read, answers.error)


def _cases(
    check: "Check", changes: Changes, skipped: Collection["Place"], first: int
) -> Iterator[_Case]:
    sites = defaultdict(list)
    for site in check.survey.held:
        if (place := check.place(site)).statement.asserts and place not in skipped:
            sites[place].append(site)
    things = {x for some in sites.values() for site in some for x in site.reference.things}
    lives = dict(check.tree.lives({x for x in things if x.kind in (Kind.PATH, Kind.TARGET)}))
    homes = Names(check.timeline).homes({x.name for x in things if x.kind is Kind.NAME})
    text = cache(changes.text)

    @cache
    def diff(path: str, step: int) -> list[Hunk]:
        if not code.is_code(path) or _HOLDS_SECRETS.fullmatch(posixpath.basename(path)):
            return []
        return [x for hunk in changes.since(path, step) for x in hunks.in_pieces(_masked(hunk))]

    def touching(site: Site, step: int) -> Iterator[Hunk]:
        for thing in site.reference.things:
            paths = sorted(homes.get(thing.name, ())) if thing.kind is Kind.NAME else []
            if thing in lives and not staleness.is_glob(thing.name):
                paths = [x.place for x in staleness.present(mention_at(site), thing, lives[thing])]
            for path in paths if len(paths) <= HOMES else ():
                found = diff(path, step)
                if found and thing.kind is not Kind.PATH:
                    found = hunks.about(thing.name, text(path), found)
                yield from found

    for place, some in sites.items():
        line = " ".join(place.file.source[slice(*place.statement.span)].split())
        versions = check.tree.instructions(place.file.page.procedure)
        if (written := staleness.first_step(line, versions)) is not None:
            step = max(written, first)
            found = dict.fromkeys(hunk for site in some for hunk in touching(site, step))
            shown, fit = hunks.chosen(place.statement.text, found)
            if shown:
                yield _Case(place, step, shown, fit)


def _masked(hunk: Hunk) -> Hunk:
    """A hunk with its secrets masked. Each side is masked whole, since a secret may span lines."""
    old, new = (_KEY_MATERIAL.sub(MASK, mask(hunk.side(sign))).split("\n") for sign in "-+")
    lines: list[str] = []
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        lines += (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[start:end])
        lines += (f"+{line}" for line in new[first:last] if tag != "equal")
    return hunk._replace(lines=tuple(lines))


def _shown(found: Sequence[Hunk]) -> Iterator[DiffLine]:
    for number, hunk in enumerate(found):
        if number and found[number - 1].path == hunk.path:
            yield DiffLine(hunk.path, "=", "…")
        for line in (line for line in hunk.lines if line[1:].strip()):
            yield DiffLine(hunk.path, line[0].replace(" ", "="), line[1 : hunks.LONGEST_LINE])


def _doubt(check: "Check", changes: Changes, since: int, line: DiffLine) -> StaleReference:
    """The doubt that a changed line raises, with the commit that changed it."""
    words = max(line.text.strip().split(MASK), key=len)
    step = changes.step_of(line.path, since, words, added=line.sign == "+")
    commit = check.tree.ended_by(Thing(Kind.NAME, words or MASK), Life(line.path, since, step))
    assert commit
    change = one_line(line.text.strip())[:LONGEST_SUBJECT]
    return StaleReference(
        kind=Kind.CHANGE,
        name=line.path.encode(errors="replace").decode(),
        now=None,
        commit=commit.id,
        at=commit.at,
        subject=mask(commit.subject)[:LONGEST_SUBJECT],
        doubt=f"{'added' if line.sign == '+' else 'removed'}: {change}",
    )

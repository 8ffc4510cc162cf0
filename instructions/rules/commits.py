"""Which commit messages are evidence: not a merge's, not a revert's, and none that was taken back.

A squash holds several changes, and each counts or not by itself.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from attrs import evolve, frozen


@frozen
class Commit:
    """A commit, with its parents' ids."""

    id: str
    at: datetime
    message: str
    parents: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        """The first line of its message."""
        return self.message.strip().partition("\n")[0]


class _Change(NamedTuple):
    """One change in a commit's message. A squash lists several, with their original `id`s."""

    id: str
    text: str

    @property
    def subject(self) -> str:
        return _plain(self.text.partition("\n")[0])


_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|Cc): .*$", re.MULTILINE | re.IGNORECASE)
_SQUASHED = re.compile(r"^commit ([0-9a-f]{40,64}).*\n(?:\w+: .*\n)+", re.MULTILINE)
_BULLET = re.compile(r"\n\n+(?=\* )")
_REVERTS = re.compile(r"^\s*This reverts commit ([0-9a-f]{4,64})\b", re.MULTILINE)
_REVERT_OF = re.compile(r'Revert "(.+)"')
_MAINLINE = re.compile(r"reversing\s+changes made to ([0-9a-f]{4,64})")


def as_evidence(commits: Sequence[Commit]) -> list[Commit]:
    """The commits whose messages count, each with only the changes that were not taken back.

    They are given newest first, and returned oldest first.
    """
    by_id = {commit.id: commit for commit in commits}
    changes = [(commit, change) for commit in commits for change in reversed(_changes(commit))]
    undone: set[int] = set()
    kept: dict[str, list[str]] = {}
    for place, (commit, change) in enumerate(changes):
        if place in undone:
            continue
        if _REVERTS.search(change.text) or _REVERT_OF.fullmatch(change.subject):
            undone.update(_taken_back(place, changes, by_id))
        elif len(commit.parents) < 2 and change.text:
            kept.setdefault(commit.id, []).insert(0, change.text)
    return [evolve(by_id[id], message="\n\n".join(texts)) for id, texts in reversed(kept.items())]


def _changes(commit: Commit) -> list[_Change]:
    head, *squashed = _SQUASHED.split(commit.message.replace("\r\n", "\n"))
    head = head.replace("Squashed commit of the following:", "")
    found = [_Change("", text) for text in _BULLET.split(head)]
    pairs = list(zip(squashed[::2], squashed[1::2], strict=True))
    found += (_Change(id, textwrap.dedent(text)) for id, text in reversed(pairs))
    return [_Change(id, _TRAILER.sub("", text).strip()) for id, text in found]


def _taken_back(
    place: int, changes: Sequence[tuple[Commit, _Change]], by_id: Mapping[str, Commit]
) -> Iterator[int]:
    """The places in `changes` of those that the revert at `place` takes back.

    A revert names a commit. Where a squash or a rebase has lost that id, its subject will do.
    """
    reverting_commit, revert = changes[place]
    earlier = list(enumerate(changes))[place + 1 :]
    named = tuple(_REVERTS.findall(revert.text))
    ids = {commit.id for _, (commit, _) in earlier if commit.id.startswith(named)}
    within = [at for at, (_, change) in earlier if change.id.startswith(named)]
    title = _REVERT_OF.fullmatch(revert.subject)
    if title and not ids and not within:
        subject = _plain(title[1])
        same = [(at, commit) for at, (commit, change) in earlier if change.subject == subject]
        if same:
            latest = same[0][1]
            within = [at for at, commit in same if commit is latest]
            if latest is not reverting_commit and _plain(latest.subject) == subject:
                ids = {latest.id}
    # To revert a merge takes back every commit that it brought in.
    for merge in [by_id[id] for id in ids if len(by_id[id].parents) > 1]:
        kept = tuple(_MAINLINE.findall(revert.text)) or merge.parents[0]
        mainline = [parent for parent in merge.parents if parent.startswith(kept)]
        ids |= _ancestors(merge.parents, by_id) - _ancestors(mainline, by_id)
    yield from within
    yield from (at for at, (commit, _) in earlier if commit.id in ids)


def _ancestors(tips: Sequence[str], by_id: Mapping[str, Commit]) -> set[str]:
    found, todo = set[str](), list(tips)
    while todo:
        id = todo.pop()
        if id in by_id and id not in found:
            found.add(id)
            todo += by_id[id].parents
    return found


def _plain(subject: str) -> str:
    """A subject without the bullet and the pull request's number that a squash adds."""
    return re.sub(r"^\* |(?: \(#\d+\))+$", "", subject.strip())

"""A project's manual, changelog and commit messages."""

import re
from collections.abc import Iterable

from benchmarks.outside import prose
from benchmarks.outside.clones import Clone, mark

_PAGE = re.compile(r"\.(?:md|rst)$")
HISTORY = re.compile(r"change|news|release|announce|history|migrat|upgrad|deprecat|blog", re.I)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id): .*$", re.M | re.I)
_BOT = re.compile(r"\[bot\]|dependabot|pyup|renovate", re.I)


def manual(clone: Clone, commit: str) -> list[str]:
    """The sentences of the manual, less its pages about history."""
    paths = clone.paths(clone.source["manual"], commit)
    pages = [path for path in paths if _PAGE.search(path) and not HISTORY.search(path)]
    return _distinct(s for page in pages for s in prose.sentences(clone.read(page, commit)))


def kept(clone: Clone) -> list[str]:
    """The sentences that the manual has word for word in the two releases that are compared."""
    later = set(manual(clone, clone.source["until"]))
    return [sentence for sentence in manual(clone, clone.source["since"]) if sentence in later]


def new_entries(clone: Clone) -> list[str]:
    """What the changelog gained between those releases."""
    if not (path := clone.source.get("changelog")):
        return []
    old, new = (prose.entries(clone.read(path, clone.source[end])) for end in ("since", "until"))
    known = set(old)
    return _distinct(entry for entry in new if entry not in known)


def new_commits(clone: Clone) -> list[str]:
    """The messages of people's commits between those releases."""
    between = f"{clone.source['since']}..{clone.source['until']}"
    log = clone.git("log", "--no-merges", "-z", "--format=%an%n%B", between).split("\0")
    found = (commit.partition("\n") for commit in log)
    messages = (_message(body) for author, _, body in found if not _BOT.search(author))
    return _distinct(message for message in messages if 20 <= len(message) <= 600)


def labelled(clone: Clone, row: dict[str, str]) -> tuple[str, str]:
    """The sentence that a label names, as it was before the commit, and the entry or message."""
    commit = row["commit"]
    pages = [clone.read(page, f"{commit}^") for page in _touched(clone, commit, "MD")]
    sentences = {mark(s): s for page in pages for s in prose.sentences(page)}
    logs = [page for page in _touched(clone, commit, "M") if HISTORY.search(page)]
    told = [entry for page in logs for entry in prose.entries(clone.read(page, commit))]
    told.append(_message(clone.git("log", "-1", "--format=%B", commit)))
    return sentences[row["sentence"]], {mark(text): text for text in told}[row["evidence"]]


def _touched(clone: Clone, commit: str, how: str) -> list[str]:
    options = ("--name-only", "--no-renames", f"--diff-filter={how}")
    return [*filter(_PAGE.search, clone.git("diff", *options, f"{commit}^", commit).splitlines())]


def _message(body: str) -> str:
    return _TRAILER.sub("", body).strip()


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))

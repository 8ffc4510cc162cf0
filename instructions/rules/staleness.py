"""When a reference is stale: it once resolved, and no longer does.

Time is counted in *steps*: the branch's first-parent commits, numbered from 0, and then the work
tree. A `Life` is the range of steps during which a thing existed.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.references.commands import RIVALS
from stilltrue.instructions.references.terms import (
    ANYWHERE,
    Kind,
    Reference,
    Setting,
    Thing,
    coined,
    plainly_path,
)
from stilltrue.instructions.rules.code import is_source
from stilltrue.instructions.rules.instruction_files import is_borrowed

NOW = 2**31
"""The `Life.end` of a thing that still exists. It is greater than any real step."""

_SAMPLE = re.compile(r"(?:example|sample|foo|(?<![a-z])my)[^/]*$", re.IGNORECASE)
_TEST = re.compile(r"(?:^|[/._])(?:test|spec)s?[/._]")
_OWN_MANIFEST = re.compile(r"(?:^|/)(?:package\.json|Makefile)$")
_WORD = re.compile(r"\w")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_CHOICE = {"{": "(?:", ",": "|", "}": ")"}


class Life(NamedTuple):
    """Something was there from step `start` until step `end` took it away.

    `place` is the file or folder itself, which ends in a slash, or the file that held the thing.
    `value` is a dependency's version, or what a target runs.
    """

    place: str
    start: int
    end: int = NOW
    value: str = ""


@frozen(kw_only=True)
class Mention:
    """A reference, with what is known of where and when it was written.

    `home` is the folder that its file's instructions are about, `beside` the one that the file is
    in, and `folders` those that its headings and its sentence name. `since` is the step (commit
    number) that first wrote the reference's words, and `written` the one that wrote its whole line;
    `None` if no commit did. A version `is_requirement` if the line gives it as the one to use.
    A `procedure` is a skill, a subagent or a command. In a nested list, `listed_under` is the
    folder that the parent item starts with.
    """

    reference: Reference
    home: str
    beside: str
    folders: tuple[str, ...] = ()
    listed_under: str = ""
    claim: Claim = Claim.PRESENT
    since: int | None = None
    written: int | None = None
    is_requirement: bool = False
    procedure: bool = False


class Break(NamedTuple):
    """The thing that a stale reference meant, and the last period in which that existed."""

    thing: Thing
    life: Life


Lives = Mapping[Thing, Sequence[Life]]


def broken(mention: Mention, lives: Lives, today: int) -> Break | None:
    """The thing that a reference meant and that is now gone, or `None` if it isn't stale.

    If any of the things that it may mean still exists, it isn't stale. `today` is the last step.
    """
    if mention.claim is Claim.ABSENT:
        return None
    found = []
    for thing in mention.reference.things:
        meant = _meant(mention, thing, lives.get(thing, ()))
        if any(life.end == NOW for life in meant):
            return None
        if meant and not _comes_and_goes(thing, meant, today):
            found.append(Break(thing, max(meant, key=lambda life: (life.end, -len(life.place)))))
    found = [each for each in found if _relied_on(mention, each, lives)]
    return max(found, key=lambda each: each.life.end, default=None)


def resolves(mention: Mention, lives: Lives) -> bool:
    """Whether any of the things that a reference may mean still exists.

    A mention with no dates is matched most strictly, so one that resolves needn't be dated.
    """
    meant = (_meant(mention, x, lives.get(x, ())) for x in mention.reference.things)
    return any(life.end == NOW for some in meant for life in some)


def present(mention: Mention, thing: Thing, lives: Sequence[Life]) -> list[Life]:
    """Those of a thing's lives that a reference means, and that have not ended."""
    return [life for life in _meant(mention, thing, lives) if life.end == NOW]


def needs_no_history(thing: Thing, lives: Iterable[Life]) -> bool:
    """Whether the work tree alone shows that a reference to a declared thing holds.

    It never does for a script or a make target, which may have moved to another folder's manifest.
    """
    now = [life.value for life in lives if life.end == NOW]
    if thing.kind is Kind.VERSION:
        return any(has_version(value, thing.detail) for value in now)
    return bool(now) and thing.detail not in ("npm", "make")


def witnesses(thing: Thing) -> list[Thing]:
    """Other things to look up before deciding that the loss of `thing` makes a line stale.

    A package manager counts as lost only if a rival replaced it, for example, and a dependency may
    not if the code still has its name.
    """
    if thing.kind is Kind.TOOL:
        return [Thing(Kind.TOOL, x) for group in RIVALS if thing.name in group for x in group]
    if thing.kind is Kind.DEPENDENCY:
        return [Thing(Kind.NAME, thing.name)]
    if thing.kind is Kind.VERSION:
        return [Thing(Kind.DEPENDENCY, thing.name), Thing(Kind.NAME, thing.name)]
    name = thing.name.strip("/").removesuffix(".*")
    if thing.kind is Kind.PATH and "/" not in name and not is_glob(name):
        return [Thing(Kind.NAME, name)]
    return []


def expected_at(mention: Mention, lost: Break) -> list[str]:
    """The places where a path that git no longer has may still exist, as an ignored file."""
    path = lost.thing.name
    if "/" not in path.strip("/"):
        named = [posixpath.join(mention.home, tail(folder), path) for folder in mention.folders]
        return [lost.life.place, *named]
    return [lost.life.place, *(posixpath.join(base, tail(path)) for base in ("", mention.home))]


def moved_deeper(lost: Break, lives: Lives) -> bool:
    """Whether a path went beneath another folder, so that ignoring its old place means nothing."""
    place, end = lost.life.place, lost.life.end
    return "/" in place.strip("/") and any(
        x.start == end and x.end == NOW and x.place.endswith(f"/{place}") for x in lives[lost.thing]
    )


def ever_resolved(mention: Mention, lives: Lives) -> bool:
    """Whether anything that a reference may mean ever existed."""
    return any(_meant(mention, x, lives.get(x, ())) for x in mention.reference.things)


def places(mention: Mention, path: str) -> list[str]:
    """The paths from the root that `path` may mean, one for each folder it may be relative to."""
    if path.startswith("/"):
        return [posixpath.normpath(path).lstrip("/")]
    return [posixpath.normpath(posixpath.join(base, path)) for base in bases(mention)]


def bases(mention: Mention) -> list[str]:
    """The folders that a reference may be relative to: its file's, those above, those named."""
    above = [mention.home]
    while above[-1]:
        above.append(posixpath.dirname(above[-1]))
    within = [x for x in (mention.reference.folder, *mention.folders) if x and x != ANYWHERE]
    named = [posixpath.normpath(posixpath.join(a, x.lstrip("/"))) for x in within for a in above]
    return list(dict.fromkeys([mention.beside, *above, *("" if x == "." else x for x in named)]))


def is_glob(path: str) -> bool:
    """Whether a path has a wildcard. Square brackets don't count, as in `pages/[id].tsx`."""
    return bool(re.search(r"[*?]|\{.*,.*\}", path))


@lru_cache(maxsize=4096)
def matcher(path: str, anywhere: bool = False) -> Callable[[str], object]:
    """A test of whether a place is this path or glob or, with `anywhere`, ends with it."""
    if not is_glob(path):
        endings = tuple(f"/{path}{end}" for end in ("", "/"))
        if anywhere:
            return lambda place: f"/{place}".endswith(endings)
        return lambda place: f"/{place}" in endings
    lead = "(?:.*/)?" if anywhere else ""
    return re.compile(f"{lead}{_glob_pattern(path)}/?").fullmatch


def _glob_pattern(glob: str) -> str:
    """The regular expression for a glob. Braces and commas are special only as in `{a,b}`."""
    pattern = ""
    for number, part in enumerate(re.split(r"(\{[^{}]*\})", re.sub(r"\*{3,}", "**", glob))):
        is_choice = number % 2 == 1
        special = _WILDCARDS | _CHOICE if is_choice else _WILDCARDS
        for token in re.findall(r"\*\*/?|.", part):
            pattern += special.get(token) or re.escape(token)
    return pattern


def tail(path: str) -> str:
    """A path without any leading `./`, `../`, `/`, `@/` or `~/`."""
    return re.sub(r"^(?:\.{0,2}/|[@~]/)+", "", posixpath.normpath(path))


def has_version(declared: str, version: str) -> bool:
    """Whether a requirement such as `^18.2.0` starts with a version such as 18 or 18.2."""
    asked = version.split(".")
    found = (x.split(".") for x in re.findall(r"(?<![<\d.])(?<!<=)(?<!< )\d+(?:\.\d+)*", declared))
    return any([*each, "0", "0"][: len(asked)] == asked for each in found)


def _meant(mention: Mention, thing: Thing, lives: Sequence[Life]) -> Sequence[Life]:
    """Of the `lives` of everything with this thing's name, those that the line refers to.

    Those in the folders that the reference may be relative to are preferred, then those beneath its
    file's folder, then any. A closer group wins only if one of it existed when the line was
    written, or later. A path that came later doesn't displace one that has been there throughout.
    """
    if thing.kind is Kind.VERSION:
        return [life for life in lives if has_version(life.value, thing.detail)]
    if thing.kind is Kind.PATH:
        lives = [x for x in lives if x.place.endswith("/") or not thing.name.endswith("/")]
        exact = [matcher(place) for place in places(mention, thing.name)]
        near = [life for life in lives if any(test(life.place) for test in exact)]
        setting = mention.reference.setting
        anchors = ("/", "../", "./") if setting is Setting.DRAWING else ("/", "../")
        anchored = thing.name.startswith(anchors)
        if anchored or (near and setting is Setting.LINK):
            return near
        ends = matcher(tail(thing.name), anywhere=True)
        named = tuple(tail(folder) for folder in mention.folders)
        lives = list(dict.fromkeys([*near, *(life for life in lives if ends(life.place))]))
        near += _in_named_folders(mention, thing.name, lives, near)
        literal = "/" in thing.name or setting is Setting.COMMAND
        literal = literal or any(posixpath.dirname(x.place).endswith(named) for x in near)
        literal = literal and not _came_later(mention, near, lives)
    elif thing.kind is Kind.TOOL:
        return _near(mention, lives)
    elif thing.kind is Kind.TARGET:
        included = [life for life in lives if not _OWN_MANIFEST.search(life.place)]
        near = [*_near(mention, lives), *included]
        literal = bool(thing.detail) and mention.reference.folder != ANYWHERE
    else:
        return lives
    own = [*near, *(life for life in lives if life.place.startswith(f"{mention.home}/"))]
    for reading in (near if literal else [], own if mention.home else []):
        if any(life.end > (mention.written or 0) for life in reading):
            return reading
    return lives


def _in_named_folders(
    mention: Mention, path: str, lives: Sequence[Life], near: Sequence[Life]
) -> list[Life]:
    """Where a path still exists in a folder that the line stands under, at any depth.

    `tools/` under `mcp/` may be `src/app/mcp/tools/`, unless a `mcp/tools/` was ever `near`.
    """
    folders = filter(None, (*mention.folders, mention.listed_under))
    tests = [matcher(f"{tail(folder)}/{tail(path)}", anywhere=True) for folder in folders]
    unplaced = [fits for fits in tests if not any(fits(life.place) for life in near)]
    return [x for x in lives if x.end == NOW and any(fits(x.place) for fits in unplaced)]


def _came_later(mention: Mention, near: Sequence[Life], lives: Sequence[Life]) -> bool:
    """Whether all that is `near` came after the line, while a namesake has been there throughout.

    The line was then written about that namesake.
    """
    written = mention.written
    if written is None or any(life.start <= written < life.end for life in near):
        return False
    return any(life.start <= written and life.end == NOW for life in lives)


def _near(mention: Mention, lives: Iterable[Life]) -> list[Life]:
    folders = bases(mention)
    return [life for life in lives if posixpath.dirname(life.place) in folders]


def _comes_and_goes(thing: Thing, lives: Iterable[Life], today: int) -> bool:
    """Whether a path has gone and come back more than once, as a folder of change notes does.

    A single file that has now been gone for longer than it ever was is not expected back.
    """
    reached, gaps = None, []
    for life in sorted(lives, key=lambda life: life.start):
        if reached is not None and life.start > reached:
            gaps.append(life.start - reached)
        reached = max(life.end, reached or 0)
    if thing.kind is not Kind.PATH or len(gaps) < 2:
        return False
    is_file = "/" in thing.name and not is_glob(thing.name) and not life.place.endswith("/")
    return not is_file or today - (reached or 0) <= max(gaps)


def _passed_through(mention: Mention, lives: Sequence[Life]) -> bool:
    """Whether the line was there for longer before the path came than the path then lasted.

    Such a line names a place for temporary things, and stays true when it is empty.
    """
    start, end = min(life.start for life in lives), max(life.end for life in lives)
    return mention.written is not None and start - mention.written > end - start


def _by_chance(mention: Mention, found: Break) -> bool:
    """Whether a procedure's words may have matched something of the repository only by chance.

    Procedures are often shared between projects, and speak of branches, files and other systems
    at large. So a path must be where the line says, or else have both a folder and a suffix. A name
    must be one that source code declared, and no variable that a script or a workflow passed on.
    """
    if found.thing.kind is Kind.NAME:
        return found.thing.name.isupper() or not is_source(found.life.place)
    if found.thing.kind is not Kind.PATH:
        return False
    path = found.thing.name
    if "/" not in path and (not plainly_path(path) or path.endswith(".*")):
        return True
    is_there = any(matcher(place)(found.life.place) for place in places(mention, path))
    return not (is_there or ("/" in path.strip("/") and plainly_path(posixpath.basename(path))))


def _relied_on(mention: Mention, found: Break, lives: Lives) -> bool:
    """Whether the line meant this thing, and needs it to be there."""
    thing, end, setting = found.thing, found.life.end, mention.reference.setting
    others = [life for each in witnesses(thing) for life in lives.get(each, ())]
    # For example, a dependency has left the manifest but the code still has its name.
    lingers = any(life.end == NOW for life in others)
    uncommitted = mention.since is None
    named_before_loss = mention.since is not None and mention.since < end
    written_before_loss = mention.written is not None and mention.written < end
    if thing.name.startswith("~/."):
        return False  # `~/` may be an alias for the sources, but `~/.name` is in a person's home.
    if is_borrowed(found.life.place) and not is_borrowed(thing.name):
        return False
    if mention.procedure and _by_chance(mention, found):
        return False
    if thing.kind is Kind.PATH and _passed_through(mention, lives[thing]):
        return False
    if thing.kind is Kind.NAME and setting is Setting.EXAMPLE and _TEST.search(found.life.place):
        return False
    if mention.claim is Claim.UNSURE and not written_before_loss:
        return False
    if thing.kind is Kind.VERSION:
        now = [life.value for life in lives[thing] if life.end == NOW]
        differs = any(value[-1:].isdigit() for value in now) or not lingers
        return differs and (named_before_loss or uncommitted)
    if thing.kind is Kind.TOOL:
        rivals = [life for life in _near(mention, others) if life.end == NOW]
        replaced = any(rival.start > found.life.start for rival in rivals)
        return replaced and (named_before_loss or uncommitted)
    if thing.kind is Kind.DEPENDENCY:
        is_run = mention.reference.call is not None
        named = named_before_loss or uncommitted or setting is not Setting.PROSE
        return named and (is_run or not lingers)
    if thing.kind is Kind.PATH and "/" not in thing.name.strip("/") and setting is not Setting.LINK:
        if not plainly_path(thing.name) and setting is Setting.TICKS:
            return (named_before_loss and not lingers) or (uncommitted and coined(thing.name))
        return named_before_loss or (uncommitted and not lingers)
    vague = setting is Setting.EXAMPLE or is_glob(thing.name) or _SAMPLE.search(thing.name)
    return named_before_loss or not vague or (uncommitted and is_glob(thing.name))


def first_step(words: str, versions: Iterable[tuple[int, str]]) -> int | None:
    """The first step at which any instruction file had these words, so a move keeps their age."""
    return next((step for step, text in versions if _has_whole(text, words)), None)


def _has_whole(text: str, words: str) -> bool:
    """Whether a text has these words, and not just as part of longer ones."""
    start = text.find(words)
    while start >= 0:
        end = start + len(words)
        after = "" if words.endswith("/") else text[end : end + 1]  # A folder may start a path.
        if not _WORD.search(text[max(start - 1, 0) : start] + after):
            return True
        start = text.find(words, start + 1)
    return False

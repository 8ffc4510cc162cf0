"""Holds what a line claims, such as "2-space indentation", against the configuration."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from stilltrue.instructions.references.conventions import Topic
from stilltrue.instructions.references.terms import Thing
from stilltrue.instructions.rules.staleness import NOW, Life, Mention, bases

LANGUAGES = frozenset({"python", "node", "go", "ruby", "rust", "php", "java"})
"""The dependencies that are languages, whose declared version is the lowest that will do."""

_TRUNKS = {"main", "master", "trunk"}


class Configured(NamedTuple):
    """A value that the file `place` sets for code in one language."""

    topic: Topic
    language: str
    value: str
    place: str


class Branches(NamedTuple):
    """The `names` of a clone's branches, those that a `remote` has, and its origin's `default`."""

    names: frozenset[str]
    remote: frozenset[str]
    default: str


class Configuration(Protocol):
    """The port to what a repository configures."""

    @property
    def styles(self) -> Sequence[Configured]:
        """The styles and editions that the work tree sets."""

    @property
    def branches(self) -> Branches:
        """The branches that the clone knows."""

    def before(self, now: Configured) -> Life:
        """The period before a file set this value, which ends with the step that set it."""

    def languages(self, folder: str) -> Sequence[str]:
        """The languages of the code beneath a folder, the one with most files first."""

    def port_changes(self, port: str, since: int) -> Iterator[Life]:
        """Where other ports have replaced this one since a step, if no file has it now."""


class Contradiction(NamedTuple):
    """What is configured in place of a claim.

    `life` names the file, ends with the step that changed it, and has the `value` that is set now.
    For a branch there is no file and no step.
    """

    life: Life
    doubt: str | None = None


def of_style(
    thing: Thing, languages: frozenset[str], mention: Mention, configuration: Configuration
) -> Contradiction | None:
    """What contradicts a claim about code in these `languages`. With none, it is about any.

    The claim holds if any file that it may speak of agrees with it.
    """
    folders, home = bases(mention), mention.home
    found = [
        x
        for x in configuration.styles
        if x.topic == thing.name
        and (posixpath.dirname(x.place) in folders or not home or x.place.startswith(f"{home}/"))
    ]
    # A formatter's own file overrides `.editorconfig`.
    formatted = {x.language for x in found if not x.place.endswith(".editorconfig")}
    found = [x for x in found if x.language not in formatted or ".editorconfig" not in x.place]
    if thing.name == Topic.EDITION:
        languages &= {"rust"}
    present = configuration.languages(home)
    found = [x for x in found if x.language in (languages or present)]
    if not found or any(x.value == thing.detail for x in found):
        return None
    # The claim may be about a named language that nothing configures.
    wanted = languages or {present[0]}
    deciding = [x for x in found if x.language in wanted]
    if wanted - {x.language for x in deciding}:
        return None
    above = [x for x in deciding if posixpath.dirname(x.place) in folders]
    nearest = max(above, key=lambda x: x.place.count("/")) if above else deciding[0]
    values = dict.fromkeys(x.value for x in deciding if not above or x.place == nearest.place)
    return Contradiction(configuration.before(nearest)._replace(value=" or ".join(values)))


def of_port(thing: Thing, mention: Mention, configuration: Configuration) -> Contradiction | None:
    """What replaced a port. One that was never configured may be another program's."""
    changes = configuration.port_changes(thing.detail, mention.since or 0)
    life = max(changes, key=lambda each: each.end, default=None)
    return Contradiction(life) if life else None


def of_branch(thing: Thing, branches: Branches) -> Contradiction | None:
    """The branch that has taken the place of the one that a line names.

    A clone may lack branches or rename its own, and its note of the default may be old. So only a
    remote's `main`, `master` or `trunk` standing in for another of those is certain.
    """
    name, trunks = thing.detail, _TRUNKS & branches.names
    if name in _TRUNKS and name not in trunks and len(trunks) == 1:
        doubt = None if trunks <= branches.remote else "only this clone has that name for it"
        return Contradiction(Life("", 0, NOW, min(trunks)), doubt)
    if thing.name == Topic.DEFAULT_BRANCH and branches.default not in ("", name):
        doubt = "only this clone's origin/HEAD says so"
        return Contradiction(Life("", 0, NOW, branches.default), doubt)
    return None


def of_version(thing: Thing, mention: Mention, lives: Iterable[Life]) -> Life | None:
    """The time before a language's declared version came, if the line asks for an older one."""
    now = [x for x in lives if x.end == NOW]
    asked = _numbers(thing.detail)[:2]
    above = [x for x in now if posixpath.dirname(x.place) in bases(mention) and lowest(x.value)]
    if thing.name not in LANGUAGES or not above:
        return None
    # A pin such as `.nvmrc` may be newer than what the manifest allows, and so may one package.
    own = (x for x in now if x in above or f"/{x.place}".startswith(f"/{mention.home}"))
    if any(_numbers(least)[: len(asked)] <= asked for x in own if (least := lowest(x.value))):
        return None
    oldest = min(above, key=lambda x: _numbers(lowest(x.value)))
    return Life(oldest.place, 0, oldest.start, oldest.value)


def lowest(declared: str) -> str:
    """The lowest version that a requirement such as `>=3.10,<4` allows, or "" if it has none."""
    found = re.findall(r"(?<![<\d.])(?<![<!]=)(?<!< )\d+(?:\.\d+)*", declared)
    return min(found, key=_numbers, default="") if re.match(r"[\W\dv]", declared) else ""


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(each[:9]) for each in version.split("."))

"""Whether a command still runs, though its name has left the manifest that once had it.

The runner may find the name another way. The burden is on the check: whatever it can't read, and
could define the name, leaves the command in doubt.
"""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from stilltrue.instructions.references.terms import ANYWHERE, Call, Kind
from stilltrue.instructions.rules.staleness import Break, Mention, bases

# Words for routine tasks. A name made only of these, such as `lint-fix`, is taken to be one of the
# project's own scripts, since packages give their programs more distinctive names.
_CHORES = """
    all analyze api app backend bench benchmark build check ci clean client compile cov coverage
    db debug deploy dev dist docs e2e fix fmt format frontend gen generate install integration lint
    local migrate prepare preview prod release reset run seed server setup smoke staging start stop
    sync test tests type typecheck types ui unit update validate verify watch web
"""


class Lookup(NamedTuple):
    """A question for a task runner: does `call` still run, though a manifest has `lost` its name?

    It may be run from any of `folders` or, with `anywhere`, from any folder that has a manifest.
    `named` is the folder that the command itself goes to. A name that stands alone, in no command,
    has a call with no program.
    """

    call: Call
    lost: Break
    folders: tuple[str, ...]
    anywhere: bool
    named: str


class Answer(NamedTuple):
    """Whether a task runner would find a name. A `doubt` says why that can't be told."""

    defined: bool = False
    doubt: str | None = None


DEFINED, UNDEFINED = Answer(defined=True), Answer()


def lookup(mention: Mention, lost: Break) -> Lookup | None:
    """What to ask of the runners about a broken reference, if it is one that they resolve."""
    reference, folders = mention.reference, tuple(bases(mention))
    if reference.call is None and lost.thing.kind is not Kind.TARGET:
        return None
    anywhere = reference.call is None or reference.folder == ANYWHERE
    if lost.thing.kind is Kind.TARGET and posixpath.dirname(lost.life.place) not in folders:
        anywhere = True
    named = "" if reference.folder == ANYWHERE else reference.folder
    return Lookup(reference.call or Call("", lost.thing.name), lost, folders, anywhere, named)


def strongest(answers: Iterable[Answer]) -> Answer:
    """The first answer that defines the name, or else the first that has a doubt."""
    found = UNDEFINED
    for answer in answers:
        if answer.defined:
            return answer
        if not found.doubt:
            found = answer
    return found


def may_define(place: str) -> Answer:
    """The answer for when `place`, a file or a line that can't be read, may define the name."""
    return Answer(doubt=f"{place} may define it")


def is_chore(name: str) -> bool:
    """Whether a name such as `lint-fix` only says what is done, and so is no package's program."""
    return set(_words(name)) <= set(_CHORES.split())


def as_program(asked: Lookup, unread: Iterable[str]) -> Answer:
    """Whether a runner that falls back on programs may find one of this name.

    `unread` are the dependencies whose programs nothing in the work tree lists.
    """
    name, (thing, life) = asked.call.name, asked.lost
    if thing.kind is Kind.DEPENDENCY:
        kin = next((x for x in unread if set(_words(name)) <= set(_words(x))), None)
        return Answer(doubt=f"the dependency {kin} may provide it") if kin else UNDEFINED
    if re.match(rf"{re.escape(name)}(?:\s|$)", life.value):
        return Answer(doubt="it ran a program of the same name, which may still be there")
    if ":" in name or is_chore(name) or not any(unread):
        return UNDEFINED
    return Answer(doubt="a dependency may provide a program of that name")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())

"""How make finds a target: by a rule, by a pattern, or by one of its built-in rules."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.runners.make_variables import UNKNOWN, stem_of
from stilltrue.instructions.repository.runners.makefile import Makefile
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, may_define

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_GENERATORS = (
    *("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.in", "Makefile.PL"),
    *("extconf.rb", "premake5.lua", "*.pro"),
)
_BUILT_IN_SOURCES = ("c", "cc", "cpp", "C", "f", "F", "l", "m", "p", "r", "s", "S", "sh", "y")


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a rule for the target in a folder's makefiles.

    A name that is only listed in `.PHONY` has no rule: make would do nothing for it.
    """
    call, makefile = asked.call, Makefile(files, folder)
    names = [call.manifest] if call.manifest else _MAKEFILES
    paths = [path for name in names if files.has(path := joined(folder, name))]
    makefile.variables.overridden.update(call.variables)
    for path in paths:
        makefile.read(path, files.text(path) or "")
    for rule in makefile.rules:
        if UNKNOWN not in rule.target and stem_of(call.name, rule.target) is not None:
            yield DEFINED
        elif _may_be(rule.target, call.name):
            yield may_define(rule.place)
    for name, place in makefile.absent:
        if any(
            stem_of(name, x.target) is not None or _may_be(x.target, name) for x in makefile.rules
        ):
            yield may_define(place)
    if not files.tracked.intersection(paths):
        for name in _GENERATORS:
            yield from map(may_define, files.glob(joined(folder, name)))
    stem = joined(folder, call.name.removesuffix(".o"))
    if paths or folder == posixpath.dirname(asked.lost.life.place):
        for source in filter(files.has, (f"{stem}.{suffix}" for suffix in _BUILT_IN_SOURCES)):
            yield Answer(doubt=f"make may build it from {source}")


def _may_be(target: str, name: str) -> bool:
    return UNKNOWN in target and fnmatchcase(name, target.replace(UNKNOWN, "*").replace("%", "*"))

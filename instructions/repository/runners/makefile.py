"""Reads the rules of a makefile, and of those that it includes."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.runners.make_variables import (
    UNKNOWN,
    Variable,
    Variables,
    masked,
)

ROOT = "/(repository)"
"""A stand-in for the repository's absolute path, as in the value of `$(CURDIR)`."""

_COMMENT = re.compile(r"(?<!\\)#")
_MODIFIERS = re.compile(r"(?:(?:export|override|private|unexport)\s+(?![:+?!]*=))*")
_CONDITION = re.compile(r"(?:else\s+)?ifn?(?:eq|def)(?![\w:-])|(?:else|endif)$")
_OPERATOR = r":{1,3}=|[+?!]?="
_DEFINE = re.compile(rf"define\s+([^\s:+?!=]+)\s*({_OPERATOR})?$")
_SEPARATOR = re.compile(rf"{_OPERATOR}|&?(?<!\\)::?")
_INCLUDE = re.compile(r"(-|s)?include\s+(?![:+?!]*=|:)(.*)")
_NO_RULE = re.compile(r"(?:(?:un)?export|undefine|vpath)(?:\s[^:=]*)?|vpath\s.*")
_SUFFIX_RULE = re.compile(r"\.[a-z]\w*(\.\w+)")
# Included files, such as `.env` and `*.d`, that define no targets, so a missing one is no doubt.
_NO_TARGETS = re.compile(r"(?:^|/)\.env[\w.-]*$|\.(?:env|d)$")


class Rule(NamedTuple):
    """A make rule. `target` may be a pattern, or hold `UNKNOWN`. `place` is `FILE:LINE`."""

    target: str
    place: str
    recipe: list[str]


class Makefile:
    """The rules that make would know if it were started in `folder`.

    With no `files`, includes are skipped and every `$(wildcard)` is unknown.
    """

    def __init__(self, files: Checkout | None = None, folder: str = "") -> None:
        self.rules: list[Rule] = []
        """The rules read so far. A line that is not understood counts as one for `UNKNOWN`."""
        self.absent: list[tuple[str, str]] = []
        """The optional includes that are not there, each with its place. A rule may build one."""
        self._files, self._folder, self._place = files, folder, ""
        self._conditions, self._reading = 0, list[str]()
        self.variables = Variables(
            {
                "eval": self._evaluate,
                "wildcard": self._wildcard,
                "abspath": self._absolute,
                "realpath": self._absolute,
                "shell": lambda command: self._absolute(".") if command == "pwd" else UNKNOWN,
            }
        )
        for name in ("CURDIR", "PWD"):
            self.variables.known[name] = Variable([self._absolute(".")])
        for name in ("MAKEFILE_LIST", ".RECIPEPREFIX"):
            self.variables.known[name] = Variable([""])

    def read(self, path: str, text: str) -> None:
        """Add the rules and variables of one makefile, and of those that it includes."""
        self.variables.assign("MAKEFILE_LIST", "+=", f"{ROOT}/{path}", conditional=False)
        self._reading.append(path)
        self._read(text, path)
        self._reading.pop()

    def _read(self, text: str, path: str | None) -> None:
        """Read makefile text. With no `path` it is one line's expansion, and takes its place."""
        lines = _logical_lines(text)
        recipe: list[str] | None = None
        for number, line in lines:
            prefix = self.variables.known[".RECIPEPREFIX"].values[-1][:1] or "\t"
            if recipe is not None and line.startswith(prefix):
                recipe.append(line)
                continue
            place = self._place = f"{path}:{number}" if path else self._place
            try:
                recipe = self._statement(line, lines, recipe)
            except (ValueError, RecursionError):
                self.rules.append(Rule(UNKNOWN, place, []))

    def _statement(
        self, line: str, lines: Iterator[tuple[int, str]], recipe: list[str] | None
    ) -> list[str] | None:
        """Take in one line, and return the recipe that the lines after it belong to, if any."""
        line = _uncommented(line).strip()
        if not line:
            return recipe
        if _CONDITION.match(line):
            if line.startswith("if"):
                self._conditions += 1
            elif line.startswith("endif"):
                self._conditions -= 1
            return recipe
        if _NO_RULE.fullmatch(masked(line)):
            return None
        line = _MODIFIERS.sub("", line, count=1)
        if define := _DEFINE.match(line):
            self._assign(define[1], define[2] or "=", "\n".join(_definition(lines)))
        elif include := _INCLUDE.match(line):
            self._include(include[2], optional=bool(include[1]))
        elif not (separator := _SEPARATOR.search(masked(line))):
            if "$" not in line:
                raise ValueError("The line is neither a rule nor an assignment.")
            for reading in self.variables.expand(line):
                self._evaluate(reading)
        elif separator[0].endswith("="):
            self._assign(line[: separator.start()], separator[0], line[separator.end() :].lstrip())
        else:
            return self._rule(line[: separator.start()], line[separator.end() :])
        return None

    def _assign(self, names: str, operator: str, value: str) -> None:
        for name in self.variables.expand(names):
            self.variables.assign(name.strip(), operator, value, conditional=self._conditions > 0)

    def _rule(self, targets: str, rest: str) -> list[str]:
        recipe: list[str] = []
        if "=" in masked(rest).partition(";")[0]:  # It only sets a variable for these targets.
            return recipe
        for word in " ".join(self.variables.expand(targets)).split():
            target = word.replace("\\:", ":").removeprefix("./")
            if suffixes := _SUFFIX_RULE.fullmatch(target):
                self.rules.append(Rule(f"%{suffixes[1]}", self._place, recipe))
            self.rules.append(
                Rule(UNKNOWN if target == ".DEFAULT" else target, self._place, recipe)
            )
        return recipe

    def _include(self, names: str, *, optional: bool) -> None:
        if self._files is None:
            return
        place = self._place
        for name in " ".join(self.variables.expand(names)).split():
            path = self._path(name)
            found = [] if UNKNOWN in name else self._files.glob(path)
            for each in found:
                if each not in self._reading:
                    text = self._files.text(each) or ""
                    self.variables.spend(len(text))
                    self.read(each, text)
            if found or _NO_TARGETS.search(name):
                continue
            if optional and UNKNOWN not in name and not self._files.may_come(path):
                self.absent.append((name.removeprefix("./"), place))
            else:
                self.rules.append(Rule(UNKNOWN, place, []))

    def _evaluate(self, text: str) -> str:
        self._read(text, None)
        return ""

    def _wildcard(self, patterns: str) -> str:
        if self._files is None:
            return UNKNOWN
        found = []
        for pattern in patterns.split():
            path = self._path(pattern)
            matches = self._files.glob(path)
            if UNKNOWN in pattern or (not matches and self._files.may_come(path)):
                found.append(pattern.replace("*", UNKNOWN))
            found += (self._spelt(match, pattern) for match in matches)
        return " ".join(found)

    def _spelt(self, path: str, pattern: str) -> str:
        """A path that a wildcard found, made absolute or relative to match its `pattern`."""
        start = "./" if pattern.startswith("./") else ""
        if pattern.startswith(ROOT):
            spelt = f"{ROOT}/{path}"
        else:
            spelt = start + posixpath.relpath(f"/{path}", f"/{self._folder}")
        return f"{spelt}/" if pattern.endswith("/") else spelt

    def _absolute(self, names: str) -> str:
        return " ".join(joined(ROOT, self._folder, name) for name in names.split())

    def _path(self, name: str) -> str:
        return joined(self._folder, name).removeprefix(f"{ROOT}/")


def targets(text: str) -> Iterator[tuple[str, str]]:
    """Each target or pattern that a file names in full, with its recipe."""
    makefile = Makefile()
    makefile.read("Makefile", text.replace("\r\n", "\n"))
    return ((x.target, "\n".join(x.recipe)) for x in makefile.rules if UNKNOWN not in x.target)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines, each joined to those that continue it, and with the number of its first."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if (len(line) - len(line.rstrip("\\"))) % 2:
            parts.append(line[:-1])
        else:
            yield number - len(parts), " ".join([*parts, line])
            parts = []


def _uncommented(line: str) -> str:
    """A line without its comment. A `#` inside a reference starts none."""
    for comment in _COMMENT.finditer(line):
        start = line[: comment.start()]
        unclosed = sum(map(start.count, "({")) > sum(map(start.count, ")}"))
        if not (unclosed and "$" in start):
            return start
    return line


def _definition(lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    depth = 1
    for _, line in lines:
        if re.match(r" *define\s", line):
            depth += 1
        elif re.match(r"\s*endef\s*(?:#|$)", line):
            depth -= 1
        if not depth:
            return
        yield line
    raise ValueError("A definition has no end.")

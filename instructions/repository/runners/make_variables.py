"""Expands make's variables and functions, as far as that can be done without running anything."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise, product
from typing import NamedTuple

UNKNOWN = "\ufffc"
"""Stands for text that only running make would give, such as a shell command's output."""
MOST_READINGS = 32
MOST_WORK = 4_000_000
"""How many characters may be expanded for one makefile, since a few lines can ask for billions."""

Readings = list[str]
"""Each text that something may expand to. No condition is decided, so every branch gives one."""

_BRACKET = re.compile(r"[(){}]")
_FUNCTION = re.compile(r"([a-z-]+)\s+(.*)", re.DOTALL)


class Variable(NamedTuple):
    """A make variable's possible values. A `lazy` one, set with `=`, is expanded at each use."""

    values: Readings
    lazy: bool = False


class Variables:
    """A makefile's variables. `effects` are the functions that need files, such as `wildcard`."""

    def __init__(self, effects: dict[str, Callable[[str], str]]) -> None:
        self.known: dict[str, Variable] = {}
        self.overridden: set[str] = set()
        """The variables that the command line sets, which override the makefile's values."""
        self._effects, self._work = effects, 0

    def assign(self, name: str, operator: str, text: str, *, conditional: bool) -> None:
        """Set a variable. If that is `conditional`, it may also keep the value that it had."""
        old = self.known.get(name)
        lazy = old.lazy if old and operator == "+=" else operator in ("=", "?=", "+=")
        if operator == "!=":  # The value is a shell command's output.
            values = [UNKNOWN]
        elif lazy:
            values = [text]
        else:
            values = self.expand(text)
        if old and operator == "+=":
            values = [f"{start} {more}" for start in old.values for more in values]
            self.spend(sum(map(len, values)))
        elif old and (conditional or operator == "?="):
            values, lazy = [*old.values, *values], lazy or old.lazy
        self.known[name] = Variable(_few(iter(values)), lazy)

    def expand(self, text: str) -> Readings:
        """Each text that this may expand to.

        Raises `ValueError` if a reference is not closed, or the work is too much.
        """
        self.spend(len(text) + 1)
        if "$" not in text:
            return [text]
        parts = [self._reference(x) if is_reference else [x] for x, is_reference in pieces(text)]
        self.spend(sum(len(reading) for part in parts for reading in part))
        return _few(map("".join, product(*parts)))

    def spend(self, characters: int) -> None:
        """Count some work, and raise `ValueError` once there has been too much."""
        self._work += characters
        if self._work > MOST_WORK:
            raise ValueError("The makefile expands to too much.")

    def _reference(self, reference: str) -> Readings:
        if reference == "$$":
            return ["$"]
        inside = reference[2:-1] if len(reference) > 2 else reference[1:]
        if function := _FUNCTION.fullmatch(inside):
            return self._function(function[1], function[2])
        if change := re.fullmatch(r"([^:]+):([^=]*)=(.*)", inside):
            name, old, new = change.groups()
            stem = "" if "%" in old else "%"
            return self._function("patsubst", f"{stem}{old},{stem}{new},$({name})")
        return _few(value for name in self.expand(inside) for value in self._value(name))

    def _value(self, name: str) -> Readings:
        """A variable's possible values. They are unknown if it comes from outside the makefile."""
        if name not in self.known or name in self.overridden:
            return [UNKNOWN]
        values, lazy = self.known[name]
        return _few(x for value in values for x in self.expand(value)) if lazy else values

    def _function(self, name: str, text: str) -> Readings:
        if name in ("info", "warning", "error"):
            return [""]
        if name in self._effects:
            return _few(map(self._effects[name], self.expand(text)))
        arguments = _arguments(text)
        if name in ("if", "or", "and"):
            branches = [*arguments[1:], ""][:2] if name == "if" else arguments
            return _few(reading for branch in branches for reading in self.expand(branch))
        if name == "foreach" and len(arguments) > 2:
            each, body = arguments[0].strip(), ",".join(arguments[2:])
            return _few(self._foreach(each, words, body) for words in self.expand(arguments[1]))
        given = list(map(self.expand, arguments))
        if name == "call":
            bound = {str(number): values for number, values in enumerate(given)}
            return _few(x for macro in given[0] for x in self._with(bound, f"$({macro.strip()})"))
        return _few(self._apply(name, each) for each in product(*given))

    def _apply(self, name: str, arguments: tuple[str, ...]) -> str:
        # Count the result's likely size before building it: the other arguments may be repeated for
        # every word of the last one, or for every match in it.
        repeats = arguments[-1].count(arguments[0] if name == "subst" else " ") + 1
        self.spend(repeats * sum(map(len, arguments[:-1])))
        return _text_function(name, *arguments)

    def _foreach(self, name: str, words: str, body: str) -> str:
        return " ".join(x for word in words.split() for x in self._with({name: [word]}, body))

    def _with(self, bound: dict[str, Readings], text: str) -> Readings:
        hidden = {name: self.known[name] for name in bound if name in self.known}
        self.known.update({name: Variable(values) for name, values in bound.items()})
        try:
            return self.expand(text)
        finally:
            for name in bound:
                self.known.pop(name, None)
            self.known.update(hidden)


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Split text into make's `$(...)` references and the rest, as (piece, is a reference)."""
    at = 0
    while (start := text.find("$", at)) >= 0:
        yield text[at:start], False
        at = start + 2
        if (opening := text[start + 1 : at]) in ("(", "{"):
            at = _closed(text, start + 1, "()" if opening == "(" else "{}")
        yield text[start:at], len(text) > start + 1
    yield text[at:], False


def masked(text: str) -> str:
    """The text with each `$(...)` blanked, so that a `:` or `,` inside one is not seen."""
    return "".join(
        "_" * len(piece) if is_reference else piece for piece, is_reference in pieces(text)
    )


def stem_of(word: str, pattern: str) -> str | None:
    """What the `%` of a pattern stands for in a word, if the word fits."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(start) and word[len(start) :].endswith(end)
    return word[len(start) : len(word) - len(end)] if fits else None


def _closed(text: str, start: int, pair: str) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        if bracket[0] == pair[0]:
            depth += 1
        elif bracket[0] == pair[1]:
            depth -= 1
        if not depth:
            return bracket.end()
    raise ValueError("A reference to a variable is not closed.")


def _arguments(text: str) -> list[str]:
    commas = [-1, *(comma.start() for comma in re.finditer(",", masked(text))), len(text)]
    return [text[start + 1 : end] for start, end in pairwise(commas)]


def _few(readings: Iterator[str]) -> Readings:
    found = list(islice(readings, MOST_READINGS + 1))
    return list(dict.fromkeys(found)) if len(found) <= MOST_READINGS else [UNKNOWN]


def _text_function(name: str, *arguments: str) -> str:
    """What one of make's functions on text gives. A word that was unknown stays unknown."""
    words, unsure = arguments[-1].split(), any(UNKNOWN in each for each in arguments)
    match name, arguments[:-1]:
        case "addprefix", (prefix,):
            words = [prefix.strip() + word for word in words]
        case "addsuffix", (suffix,):
            words = [word + suffix.strip() for word in words]
        case "strip", ():
            pass
        case "sort", ():
            words = sorted(set(words))
        case "filter" | "filter-out", (_,) if unsure:
            pass
        case "filter" | "filter-out", (patterns,):
            fitting = {x for x in words if any(stem_of(x, y) is not None for y in patterns.split())}
            words = [word for word in words if (word in fitting) == (name == "filter")]
        case "patsubst", (old, new) if UNKNOWN not in old:
            words = [_replaced(word, old.strip(), new.strip()) for word in words]
        case "dir", ():
            words = [f"{posixpath.dirname(word) or '.'}/" for word in words]
        case "notdir", ():
            words = [posixpath.basename(word) for word in words]
        case _ if unsure:
            return UNKNOWN
        case "subst", (old, new):
            return arguments[-1].replace(old, new)
        case "basename", ():
            words = [posixpath.splitext(word)[0] for word in words]
        case "firstword" | "lastword", ():
            words = words[:1] if name == "firstword" else words[-1:]
        case _:
            return UNKNOWN
    return " ".join(words)


def _replaced(word: str, old: str, new: str) -> str:
    if (stem := stem_of(word, old)) is not None:
        return new.replace("%", stem, 1)
    return f"{word} {new.replace('%', UNKNOWN, 1)}" if UNKNOWN in word else word

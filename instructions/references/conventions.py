"""Finds what a line claims about something that is configured, such as "2-space indentation"."""

import re
from collections.abc import Iterator
from enum import StrEnum

from stilltrue.instructions.references.terms import Kind, Reference, Setting, Thing


class Topic(StrEnum):
    """What a `Kind.CONFIG` thing is about. The thing's `detail` is the value that is claimed."""

    INDENTATION = "indentation"
    LINE_LENGTH = "line length"
    QUOTES = "quotes"
    SEMICOLONS = "semicolons"
    EDITION = "edition"
    PORT = "port"
    BRANCH = "branch"
    DEFAULT_BRANCH = "default branch"


TABS = "tabs"
NUMBERS = {"two": "2", "three": "3", "four": "4", "eight": "8"}

_WIDTH = r"\b([2348]|two|three|four|eight)"
_IS = r"[\s*`:=(|\"']*(?:(?:is|of|to|at|max(?:imum)?|limit|under|should be)\b[\s*`:=]*)*"
_LENGTH = r"(?<![\w.-])([6-9]\d|[12]\d\d)\b"
_STYLE = r"indent|format|style|prettier|biome|lint|ruff|\bblack\b|fmt|rubocop|convention"
_NOT_OF_CODE = r"commit|subject|title|description|message|docstring|comment|changelog|prose|output"
_OTHER_BRANCHES = r"upstream|submodule|\bfork|\bmain\b.*\bmaster\b|\bmaster\b.*\bmain\b"
_QUOTED_GIT = re.compile(r"`git [^`]*$")
_ORDERS = re.compile(r"\b(?:run|use|with|via|always|before|after)\b", re.IGNORECASE)
# Each has a topic, a pattern whose one group is the value, words that the sentence or its headings
# must have, and words that they must not.
_CLAIMS = [
    (topic, re.compile(value, re.I), re.compile(needs, re.I), re.compile(unless, re.I))
    for topic, value, needs, unless in (
        (
            Topic.INDENTATION,
            rf"{_WIDTH}[ -]spaces?\b|\b(?:tab|indent)[ _-]?(?:width|size){_IS}(\d)\b"
            r"|\b(tabs?)(?: for)?[ -]indent|\bindent\w*(?: with| using|[\s*:]+)\s*(tabs)\b"
            r"|\buse (tabs)(?=[,.]? (?:not|instead of) spaces)",
            _STYLE + "|spaces",
            rf"{_NOT_OF_CODE}|continuation|\blists?\b|bullet|trailing|align|makefile",
        ),
        (
            Topic.LINE_LENGTH,
            rf"\b(?:line[ _-]?(?:length|width|limit)|(?:print|max)[ _-]?width){_IS}{_LENGTH}"
            rf"|{_LENGTH}[ -](?:char(?:acter)?s?|col(?:umn)?s?)[ -](?:per line|lines?|wrap|width)"
            rf"|{_LENGTH}[ -]col(?:umn)?s?\b|\blines{_IS}{_LENGTH} char",
            _STYLE + "|line",
            rf"{_NOT_OF_CODE}|terminal|soft|\baim|ideal|prefer",
        ),
        (
            Topic.QUOTES,
            r"\b(single|double)[ -]quot(?:es|ed strings)\b|\bquote[ _-]?style\W+(single|double)\b",
            _STYLE,
            rf"{_NOT_OF_CODE}|jsx|attribute|interpolat|escap|sql|shell|bash|argument|triple",
        ),
        (
            Topic.SEMICOLONS,
            r"\b(no|omit|without|use|with|require) semicolons\b|\bsemicolons\W+(required|always)\b",
            _STYLE,
            r"sql|shell|bash|separat|prose|writing|n['’]t|\bnot\b|never|dash|comma\b",
        ),
        (Topic.EDITION, r"\bedition\W{1,5}(20[12]\d)\b|\b(20[12]\d) edition\b", "", "since|later"),
        (Topic.PORT, r"(?:\bport\b[\s*`:=]{1,5}|(?:localhost|127\.0\.0\.1):)(\d{4,5})\b", "", "$^"),
        (
            Topic.DEFAULT_BRANCH,
            r"\bdefault branch(?: is|\**:\**)\s*(?:`([\w./-]+)`|(main|master|trunk|develop)\b)"
            r"|`([\w./-]+)` is (?:the|our) default branch",
            "",
            _OTHER_BRANCHES,
        ),
        (
            Topic.BRANCH,
            r"\borigin[/ ](main|master|trunk)(?![\w/-])|`(main|master|trunk)` branch\b"
            r"|\b(master) branch\b"
            r"|\b(?:branch(?:es)?|PRs?|pull requests?|push|merged?|rebase|commit)(?: \w+){0,2}"
            r"[\s*:]+`(main|master|trunk)`"
            r"|\bgit (?:checkout|switch|rebase|merge|diff|log) (main|master|trunk)(?![\w/-]|\.\w)",
            r"branch|\bPRs?\b|pull request|\bgit\b|origin|\bmerg|\bpush|rebas",
            rf"{_OTHER_BRANCHES}|\brepo",
        ),
    )
]
_CUE = re.compile(r"space|tab|indent|line|width|col|quot|edition|port|:\d{4}|branch|ma[is]|trunk")
_LANGUAGES = {
    language: re.compile(rf"(?<![\w-])(?:{words})\b")
    for language, words in {
        "js": r"(?i:(?:type|java)script|tsx?|jsx?|react|vue|svelte|prettier|biome|frontend)",
        "python": r"(?i:python|py|ruff|black|flake8|pep ?8)",
        "rust": r"(?i:rust|rs|rustfmt|cargo)",
        "ruby": r"(?i:ruby|rb|rails|rubocop)",
        "swift": r"(?i:swift(?:format|lint)?)",
        "go": r"Go|(?i:golang|gofu?mp?t)",
        "c": r"C(?!#)|(?i:cpp|clang)",
        "java": r"(?i:java)",
        "kotlin": r"(?i:kotlin)",
        "php": r"(?i:php)",
        "csharp": r"C(?=#)",
        "other": r"(?i:ya?ml|json|toml|markdown|mdx?|html|s?css|sql|shell|bash|xml|lua|erb)",
    }.items()
}
_REQUIRES = re.compile(
    r"requir|prerequisite|\blanguages?\b|\bstack\b|minimum|\btarget|runtime|\bMSRV|written in"
    r"|built (?:with|on)|toolchain|environment|technolog",
    re.IGNORECASE,
)


def claims(
    text: str, start: int, context: tuple[str, ...], setting: Setting
) -> Iterator[Reference]:
    """The configured values that a sentence or a command states. A span holds only the value."""
    if not _CUE.search(text.lower()):
        return
    for topic, value, needs, unless in _CLAIMS:
        if setting is Setting.COMMAND and topic not in (Topic.PORT, Topic.BRANCH):
            continue
        for match in value.finditer(text):
            group = match.lastindex or 0
            clause = _clause(text, *match.span())
            # A git command that the reader isn't told to run may be one that the product runs.
            if _QUOTED_GIT.search(text, 0, match.start(group)) and not _ORDERS.search(clause):
                continue
            if needs.search(" ".join([*context[-2:], text])) and not any(
                map(unless.search, [*context[-1:], clause])
            ):
                thing = Thing(Kind.CONFIG, topic, _value(topic, match[group]))
                span = start + match.start(group), start + match.end(group)
                yield Reference(span, (thing,), setting)


def languages(text: str, at: int, context: tuple[str, ...]) -> frozenset[str]:
    """The languages that the claim at an offset of a sentence is about, if it or a heading says."""
    for words in (_clause(text, at, at), text, *reversed(context[1:] or context)):
        if named := frozenset(x for x, pattern in _LANGUAGES.items() if pattern.search(words)):
            return named
    return frozenset()


def states_requirement(before: str, after: str, context: tuple[str, ...]) -> bool:
    """Whether a version between these words is the one that the project needs.

    It isn't in "use `slices` (Go 1.21+)", which dates a feature, or in a list of versions.
    """
    if re.match(r"[+*`]*\s*(?:[-–/,]|and|or|to|through)\s*\d", after):
        return False
    opens = not re.search(r"\w", before) and not re.match(r"\W*(?:add|introduc|feature|ha)", after)
    labelled = any(map(_REQUIRES.search, [before[-40:], *context[-1:]]))
    return (opens or labelled) and not re.search(r"\b(?:since|in|from|before) $|\($", before)


def _clause(text: str, start: int, end: int) -> str:
    return text[text.rfind(";", 0, start) + 1 : end] + text[end:].partition(";")[0]


def _value(topic: Topic, words: str) -> str:
    word = words.lower()
    if topic is Topic.SEMICOLONS:
        return "off" if word in ("no", "omit", "without") else "on"
    if topic is Topic.INDENTATION:
        return TABS if word.startswith("tab") else NUMBERS.get(word, word)
    return word if topic is Topic.QUOTES else words

"""Finds a credential that comes before its label ("walnut is my password"), or only near it."""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.values import (
    MASK,
    is_mixed,
    looks_generated,
    looks_like_password,
    stands_in,
)
from stilltrue.adapters.readers.credentials.words import PROPERTIES, is_talk, is_verb
from stilltrue.domain.values import Span

_NEAR = 80
_FIRST_VALUE = (
    r"[\"'`“](?P<quoted>[^\"'`“”\n]{3,60})[\"'`”]$|(?<!\S)(?P<bare>\d{3} \d{3}|\S{3,100}+)$"
)
_LEADS_TO_LABEL = (
    r"(?i)(?:(?P<verb> (?:is|was|will be|should be|ist|est|es|é|è)"
    r"|[,.]? (?:that|this)(?:['’]?s| is)) "
    r"|(?P<use> (?:as|for|on|into|als|comme|como) )| ?(?:<-+|[=–—←]) ?| - | \()"
    r"(?:(?P<owner>the|every|all my|my|our|your|his|her|their|das|mein|le|mon|la|mi|a minha"
    r"|\w+['’]s) )?(?:(?!(?:of|to|for|in|and|with|that|not|i|you) )[\w'’-]{1,20}+ ){0,3}$"
)
_USE = (
    r"(?i)\b(?:us(?:es?|ed|ing)|try|tried|enter(?:ed)?|typed?|put|set|chose|picked|with"
    r"|nimm|usa|utilise)(?: in)? $"
)
_CLAUSE_START = r"(?i)(?:^|[\n.,:;!?] ?|\b(?:btw|fyi|ok|so|and|but|think|yes|yeah|that) )$"
# What may follow a label that is complete. In "Bitwarden is my password manager", "password" is
# only part of a longer name, so "Bitwarden" is no password.
_LABEL_ENDS = (
    r"(?i)[ \t]*(?:$|[\n.,;!?)])| (?:for|to|on|of|at|if|and|but|so|btw|now|i|we|you|when"
    r"|is (?:that|it|this)|everywhere|here|lol|für|pour|de|del|du|para)\b"
)
# Words that introduce something other than a credential, as in "user sam55" or "ticket 4471".
_NAMES_OTHER = (
    r"(?i)\b(?:in|on|by|for|of|at|as|from|with|user(?:name)?|account|host|server|ssid|network"
    r"|branch|ticket|order|id|commit|hash|version|model|called|named)"
    r"(?: is|:)? (?:(?:the|my|our) )?$"
)
_POINTS_AT = r"(?:\bis|it['’]?s|:) $"
_SENTENCE_END = r"(?<!\?)\n|[.?]\s(?!(?i:it['’]?s|it is|try|use|here|new|now)\b)"
_APART = r"\s\"'`(\u3000-\ud7af\uff00-\uffef"
_NOT_ONLY_LETTERS = rf"(?<![^{_APART}])(?![a-z]++[{_APART}])[^{_APART}]{{6,200}}"


def around(text: str, label: Label) -> Iterator[Span]:
    """Yield the spans of credentials before or near a label that has no value right after it."""
    if label.kind is Kind.LOGIN:
        return
    follower = re.compile(r" ([a-z]+)").match(text, label.end)
    if follower and follower[1] in PROPERTIES and follower[1] != "number":
        return
    if span := _before(text, label):
        yield span
    elif label.sure or label.kind is Kind.KEY:
        yield from _near(text, label)


def _before(text: str, label: Label) -> Span | None:
    """Return the span of a value before its label: "walnut is my password", "4471 as the PIN"."""
    if not re.compile(_LABEL_ENDS).match(text, label.end):
        return None
    if not (link := re.search(_LEADS_TO_LABEL, label.before)):
        return None
    end = label.start - len(link[0])
    if not (found := re.compile(_FIRST_VALUE).search(text, max(end - 100, 0), end)):
        return None
    group = "quoted" if found["quoted"] else "bare"
    word, earlier = found[group], text[max(found.start() - 30, 0) : found.start()]
    if stands_in(word):
        return None
    if label.kind is Kind.CODE:
        digits = re.fullmatch(r"(?:[A-Z]-)?\d{3}[ -]?\d{1,5}", word)
        fits = bool(digits) and not re.search(_NAMES_OTHER, earlier)
    elif label.kind is Kind.KEY or not label.sure:
        fits = is_mixed(word) and (label.sure or looks_generated(word))
    else:
        used = link["use"] and re.search(_USE, earlier)
        subject = link["verb"] and link["owner"] and re.search(_CLAUSE_START, earlier)
        could_be = found["quoted"] or re.fullmatch(r"[\w!@#$%^&*-]{4,}", word)
        remark = is_talk(word) or is_verb(word)
        fits = looks_like_password(word) or bool((used or subject) and could_be and not remark)
    return found.span(group) if fits else None


def _near(text: str, label: Label) -> Iterator[Span]:
    """Yield the span of each word near the label that looks like a credential of its kind.

    This is the fallback for wording that no other pattern knows, so plain words never count.
    """
    before = re.split(r"[.?]\s|\n", text[max(label.start - _NEAR, 0) : label.start])[-1]
    after = re.split(_SENTENCE_END, text[label.end : label.end + _NEAR])[0]
    if MASK in before or MASK in after:
        return
    start = label.start - len(before) if label.kind is Kind.PASSWORD else label.end
    end = label.end + len(after)
    for found in re.compile(_NOT_ONLY_LETTERS).finditer(text, start, end + 200):
        if found.start() > end:
            break
        word, earlier = found[0].rstrip(".,;?)"), text[max(found.start() - 24, 0) : found.start()]
        in_label = found.start() < label.end and found.end() > label.start
        addressed = not earlier.strip() and found[0].endswith((",", ":"))  # "sam55, reset it"
        if not in_label and not addressed and _looks_the_part(label, word, earlier):
            yield found.start(), found.start() + len(word)


def _looks_the_part(label: Label, word: str, earlier: str) -> bool:
    if label.kind is Kind.CODE:
        fits = word.isdigit() and len(word) < 9 and bool(re.search(_POINTS_AT, earlier))
    elif label.kind is Kind.KEY:
        generated = re.fullmatch(r"[\w+=-]{20,}", word) and looks_generated(word)
        fits = bool(generated and (label.sure or re.search(_POINTS_AT, earlier)))
    else:
        fits = looks_like_password(word)
    return fits and not re.search(_NAMES_OTHER, earlier)

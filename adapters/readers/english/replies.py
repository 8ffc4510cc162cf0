"""Finds what isn't new in an email or ticket: quoted history, headers, signature, disclaimer.

`mailparser_reply` knows how mail programs write these, in many languages. It takes every text for
mail, and would cut a changelog at its first bullet, so each match must look like mail here too.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, takewhile
from typing import Any

from stilltrue.adapters.readers.english.quoted import merged
from stilltrue.domain.values import Span

_LONGEST = 250  # No longer line is shown to the parser, whose patterns take more than linear time.
_CARD = 12  # The most lines of a signature.

_FIELD = r"\**[^\W\d][\w -]{0,20}?\s?[:：]"
_DIVIDER = (
    r"(?i)-{2,} ?(?:original message|forwarded (?:message|by .*)) ?-*|begin forwarded message:"
)
_SIGN_OFF = (
    r"(?i)--|(?:(?:many |with )?thanks(?: again)?|thank you|cheers|best(?: wishes)?|(?:yours )?"
    r"(?:sincerely|faithfully)(?: yours)?|yours(?: truly)?|(?:\w+ (?:& |and )?)?regards)[,.!]?"
)
_WORD = r"[^\W\d_a-z](?:[^\W\d]|['’-])*\.?"
_NAME = rf"(?:[-–—~]{{1,2}} ?)?{_WORD}(?: (?:{_WORD}|van|von|de|der|da)){{0,3}}"
_SIGNED = rf"{_NAME}(?:$|, [A-Z]| [|(<])"
_SAYS_SOMETHING = (
    r"(?i)^(?:[-*+•#] (?!(?-i:[A-Z][a-z]+)$)|p\.?p?\.?s\b)|\b"
    r"(?:is|are|was|were|am|has|have|will|i|we|now|no longer|not"
    r"|moved|changed?|updated?|effective|until|(?-i:new|New(?! [A-Z])|NEW))\b(?![.@])"
)
_POINTS_BELOW = (
    r"(?i):$|\b(?:below|signature|as follows"
    r"|new (?:\w+ )?(?:details|number|address))\b[^\d@]*$"
)
_INTRODUCES = (
    r"(?i)\b(?:new|now|contact|details|number|address|reach|call|ring|e-?mail|write|send|instead"
    r"|here|manager|owner|replac\w+|tak\w+ over|chang\w+|moved)\b"
)
_CARD_FIELD = (
    r"(?i)(?:[a-z]|(?:\w+ )?(?:office|address)|(?:registered|company|charity|vat)[\w .]{0,20}|tel"
    r"|phone|mobile|fax|ext|web(?:site)?|skype|twitter|linkedin|pronouns)\.?: "
)
_CONTACT = r"\w@[\w.-]++(?!>)|\d{3}\)?[ .-]\d{3,4}[ .-]?\d{3}|\+\d[\d ]{8}"
_LEGAL = (
    r"(?i)\bthis (?:e-?mail|message|communication|transmission)\b",
    r"(?i)\b(?:confidential|privileged)",
    r"(?i)\bintended (?:recipient|(?:solely |only )?for the)|\baddressee"
    r"|\breceived? .{0,40}in error",
)


def not_new(text: str, speaker: str | None) -> list[Span]:
    """Return the sorted spans of an email's quoted history, headers, signature and disclaimer."""
    if "\n" not in text.strip():
        return []
    places = list(re.finditer(r"(?m)^.*", text))
    lines, fenced = [], False
    for place in places:  # An email shown as an example, in a fence, is part of the new words.
        if place[0].lstrip().startswith("```"):
            fenced = not fenced
        lines.append("```" if fenced else place[0].strip())
    old = _history(lines)
    new = [at for at, line in enumerate(lines) if at not in old]
    old.update(_disclaimers(lines, new))
    old.update(_signature(lines, [at for at in new if lines[at] and at not in old], speaker))
    runs = (list(run) for hidden, run in groupby(range(len(lines)), old.__contains__) if hidden)
    filled = ([at for at in run if lines[at]] for run in runs)
    return merged((places[run[0]].start(), places[run[-1]].end()) for run in filled if run)


@cache
def _parser() -> Any:
    from mailparser_reply.constants import MAIL_LANGUAGES
    from mailparser_reply.parser import EmailMessage

    return EmailMessage("", languages=list(MAIL_LANGUAGES), keep_hyphen_lists=True)


def _history(lines: list[str]) -> set[int]:
    """The indexes of the lines that are mail headers, or are quoted from an earlier mail."""
    old: set[int] = set()
    at = 0
    begun = False  # Whether the writer's own words have started.
    mail = False  # Whether the text has shown itself to be mail. Until then, ">" is only Markdown.
    while at < len(lines):
        line = lines[at]
        if len(line) < _LONGEST and re.fullmatch(_DIVIDER, line):
            old.update(range(at, len(lines)))
            break
        if size := _attribution(lines[at : at + 6]):
            if begun and not line.startswith(">") and not _quotes(lines[at + size : at + 6]):
                old.update(range(at, len(lines)))
                break
            old.update(range(at, at + size))
            mail = True
        elif size := _headers(lines[at : at + 20]):
            if begun:
                old.update(range(at, len(lines)))
                break
            old.update(range(at, at + size))
            old.difference_update(_subject(lines, at, at + size))
            mail = True
        elif line.startswith(">") or _spills(lines, at):
            quoted = [each.lstrip("> ") for each in lines[at : at + 8]]
            mail = mail or bool(_headers(quoted))
            if mail:
                old.add(at)
        elif re.match(r"From [0-9a-f]{40} ", line):  # Each patch of a series is a new mail.
            begun = False
        else:
            begun = begun or bool(line)
        at += size or 1
    return old


def _quotes(lines: list[str]) -> bool:
    return next(filter(None, lines), "").startswith(">")


def _spills(lines: list[str], at: int) -> bool:
    """Whether line `at` is the tail of a ">" line that lost its ">" when it was wrapped again."""
    before, after = lines[at - 1] if at else "", "".join(lines[at + 1 : at + 2])
    wrapped = len(before) > 60 and before[-1] not in ".?!" and lines[at][:1].islower()
    return wrapped and before.startswith(">") and after.startswith(">")


def _attribution(lines: list[str]) -> int:
    """Return how many of the first lines are an "On 3 May, Meg wrote:", or 0 if they aren't one.

    To count, it needs a date, an email address, or a quoted line after it.
    """
    for size in (1, 2):
        line = " ".join(each.lstrip("> ") for each in lines[:size])
        if not (lines[0].strip("> ") and line.endswith((":", "：")) and len(line) < _LONGEST):
            continue
        if size == 2 and (lines[0].endswith(".") or _parser().HEADER_REGEX.match(lines[:2][-1])):
            return 0
        dated = re.search(r"\d:\d\d|\b(?:19|20)\d\d\b|\d/\d\d?/\d", line)
        addressed, quotes = re.search(r"<[^\s<>@]+@[^\s<>@]+>", line), _quotes(lines[size:])
        if (dated or addressed or quotes) and _parser().HEADER_REGEX.fullmatch(line):
            return size
        wrote = len(line.split()) < 9 and line.endswith((" wrote:", " writes:"))
        if size == 1 and ((wrote and (addressed or quotes)) or (dated and addressed and quotes)):
            return size
    return 0


def _headers(lines: list[str]) -> int:
    """Return how many of the first lines are a block of mail headers, or 0.

    A travel booking has From, To and Date too, so a block also needs a subject, a "Sent" or an
    email address.
    """
    if not re.match(_FIELD, lines[0]):
        return 0
    block = lines[: lines.index("")] if "" in lines else lines
    fields = [line[:_LONGEST] for line in block if re.match(_FIELD, line)]
    shown = "\n".join(fields)
    sender = re.search(r"(?im)^\**(?:from|von|de|da|van|fra|från|od) ?:(.*)", shown)
    labels = {*re.findall(r"(?m)^\**(\w+)", shown.lower())}
    mailed = {"to", "cc", "subject"} <= labels or ({"to", "subject"} <= labels and "@" in shown)
    if sender and (labels & {"subject", "sent"} or ("@" in sender[1] and len(labels) > 2)):
        mailed = True
    if not (mailed and _parser().HEADER_REGEX.search(shown)):
        return 0
    known = r"(?i)\**(?:subject|sent|date|to|b?cc|from|[a-z]+(?:-[a-z]+)+):"
    named = [at for at, line in enumerate(block) if re.match(known, line)]
    if not named:  # The headers are in another language.
        return len(fields)
    return named[-1] + 1 if named[0] == 0 else 0


def _subject(lines: list[str], start: int, end: int) -> list[int]:
    """The subject line among these headers, which is news unless it starts with "Re:" or "Fwd:"."""
    return [
        at for at in range(start, end) if re.match(r"(?i)subject:(?!\s*(?:re|fwd?):)", lines[at])
    ]


def _disclaimers(lines: list[str], new: list[int]) -> Iterator[int]:
    paragraphs = [list(run) for filled, run in groupby(new, lambda at: bool(lines[at])) if filled]
    for paragraph in paragraphs:
        opening = (at for at in paragraph if re.search(_LEGAL[0], lines[at]))
        if (first := next(opening, new[0])) != paragraphs[0][0] and first in paragraph:
            rest = [at for at in paragraph if at >= first]
            if all(re.search(sign, " ".join(lines[at] for at in rest)) for sign in _LEGAL):
                yield from rest


def _signature(lines: list[str], new: list[int], speaker: str | None) -> Iterator[int]:
    """Yield the indexes of a signature's lines: a sign-off or name, and contact details below."""
    for place in range(max(len(new) - 2 * _CARD, 1), len(new)):
        at, before = new[place], " ".join(lines[x][-_LONGEST:] for x in new[:place][-2:])
        if len(lines[at]) > 60:
            continue
        card = [at, *takewhile(lambda x: _on_a_card(lines, x), new[place + 1 : place + _CARD])]
        line, *below = (re.sub(r"^\*+(\w.*?)\*+$", r"\1", lines[x]) for x in card)
        if re.match(r"Sent from my |Get Outlook ", line) and _parser().SIGNATURE_REGEX.match(line):
            yield at
        elif re.search(_POINTS_BELOW, before):
            return
        elif _signs_off(line):
            if below and re.match(_SIGNED, below[0]):
                yield from card
                return
        elif (
            not lines[at - 1] and re.fullmatch(_NAME, line) and _signs(line, below, before, speaker)
        ):
            yield from card
            return


def _signs(name: str, below: list[str], before: str, speaker: str | None) -> bool:
    """Whether a name with no sign-off is the writer's, and not that of someone they introduce."""
    names, own = _name_parts(name), _name_parts(speaker or "")
    if own and (own <= names or names <= own):
        return True
    reachable = len(below) > 1 and any(re.search(_CONTACT, line) for line in below)
    return reachable and len(names) > 1 and not re.search(_INTRODUCES, before)


def _name_parts(name: str) -> set[str]:
    """The words of a name, or of an email address before its "@"."""
    return set(re.findall(r"[^\W\d_]+", name.split("@")[0].casefold()))


def _signs_off(line: str) -> bool:
    if re.fullmatch(_SIGN_OFF, line):
        return True
    return line.endswith(",") and bool(_parser().SIGNATURE_REGEX.match(f"\n{line}", 1))


def _on_a_card(lines: list[str], at: int) -> bool:
    """Whether a line could be on a business card: a name, a title or an address.

    Anything else below a signature, such as "Plan: Enterprise", may be news.
    """
    if len(line := lines[at]) > 120 or re.search(_SAYS_SOMETHING, line):
        return False
    if re.match(_CARD_FIELD, line):
        return True
    if re.match(_FIELD + " ", line) or not lines[at - 1]:
        return bool(re.match(_SIGNED, line.strip("*")) or re.search(f"{_CONTACT}|www|://", line))
    return len(re.findall(r"(?<!\S)[a-z]{3,}(?=[ ,.]|$)", line)) < 3

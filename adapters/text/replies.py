"""The parts of an email or a ticket that are no news: history, headers, signature, disclaimer.

The reply parser knows how mail programs write these, in many languages. It takes every text for
mail, and would cut a changelog at its first bullet, so each match must look like mail here too.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

from stilltrue.domain.text.quoted import merged
from stilltrue.domain.values import Span

_LONGEST = 250  # No longer line is shown to the parser, whose patterns take more than linear time.
_CARD = 12  # The most lines of a signature.

_FIELD = r"\**[^\W\d][\w -]{0,20}?\s?[:：]"
_DIVIDER = (
    r"(?i)-{2,} ?(?:original message|forwarded (?:message|by .*)) ?-*|begin forwarded message:"
)
_SIGN_OFF = (
    r"(?i)--|(?:(?:many |with )?thanks(?: again)?|thank you|cheers|best(?: wishes)?|(?:yours )?"
    r"(?:sincerely|faithfully)|yours(?: truly)?|(?:\w+ (?:& |and )?)?regards)[,.!]?"
)
_NAME = r"[-–—~]{0,2} ?[^\W\d_a-z][\w.'’-]*(?: (?:[^\W\d_a-z][\w.'’-]*|van|von|de|der|da)){0,3}"
_SAYS_SOMETHING = (
    r"(?i)^(?:[-*+•#] |p\.?p?\.?s\b)|\b(?:is|are|was|were|am|has|have|will|i|we|now|no longer|not"
    r"|moved|changed?|updated?|effective|until|(?-i:new|New(?! [A-Z])|NEW))\b(?![.@])"
)
_POINTS_BELOW = (
    r"(?i):$|\b(?:below|signature|as follows|new (?:\w+ )?(?:details|number|address))\b[^\d@]*$"
)
_LEGAL = (
    r"(?i)\bthis (?:e-?mail|message|communication|transmission)\b",
    r"(?i)\b(?:confidential|privileged)",
    r"(?i)\bintended (?:recipient|(?:solely |only )?for the)|\baddressee|\breceived? .{0,40}in error",
)


def not_new(text: str, speaker: str | None) -> list[Span]:
    """Return what a mail program or an earlier writer put there, in order and apart."""
    if "\n" not in text.strip():
        return []
    places = list(re.finditer(r"(?m)^.*", text))
    lines, fenced = [], False
    for place in places:  # An email shown as an example, in a fence, is part of the new words.
        fenced ^= place[0].lstrip().startswith("```")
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
    old: set[int] = set()
    at, begun, mail = 0, False, False
    while at < len(lines):
        line, size = lines[at], 1
        if len(line) < _LONGEST and re.fullmatch(_DIVIDER, line):
            old.update(range(at, len(lines)))
            break
        if size := _attribution(lines[at : at + 2]):
            following = next((x for x in lines[at + size : at + size + 4] if x), "")
            if begun and not following.startswith(">"):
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
        elif line.startswith(">"):
            old.update([at] * mail)
        elif re.match(r"From [0-9a-f]{40} ", line):  # Each patch of a series is a new mail.
            begun = False
        else:
            begun = begun or bool(line)
        at += size or 1
    return old


def _attribution(lines: list[str]) -> int:
    """How many lines "On Monday, Meg wrote:" takes here. It must give a date or an address."""
    for size in (1, 2):
        line = " ".join(lines[:size])
        if lines[0] and line.endswith((":", "：")) and len(line) < _LONGEST and line[0] != ">":
            dated = re.search(r"\d:\d\d|\b(?:19|20)\d\d\b|\d/\d\d?/\d|\w@\w", line)
            if dated and not (size == 2 and lines[0].endswith(".")):
                if _parser().HEADER_REGEX.fullmatch(line):
                    return size
                if size == 1 and re.fullmatch(r".{0,60}<\S+@\S+> (?:wrote|writes):", line):
                    return size
    return 0


def _headers(lines: list[str]) -> int:
    """How many lines a block of headers takes here. A journey has From, To and Date too."""
    if not re.match(_FIELD, lines[0]):
        return 0
    block = lines[: lines.index("")] if "" in lines else lines
    fields = [line[:_LONGEST] for line in block if re.match(_FIELD, line)]
    shown = "\n".join(fields)
    sender = re.search(r"(?im)^\**(?:from|von|de|da|van|fra|från|od) ?:(.*)", shown)
    if not sender or len(fields) < 2:
        return 0
    mailed = re.search(r"(?im)^\**(?:subject|sent):", shown) or ("@" in sender[1] and fields[2:])
    if not (mailed and _parser().HEADER_REGEX.search(shown)):
        return 0
    known = r"(?i)\**(?:subject|sent|date|to|b?cc|from|[a-z]+(?:-[a-z]+)+):"
    named = [at for at, line in enumerate(block) if re.match(known, line)]
    return (named[-1] + 1 if 0 in named else 0) if named else len(fields)


def _subject(lines: list[str], start: int, end: int) -> list[int]:
    """A first mail's subject is news. That of a reply is not."""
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
    """A sign-off or the speaker's name, and the lines under it for as long as none is a sentence."""
    own = set(re.findall(r"[^\W\d_]+", (speaker or "").split("@")[0].casefold()))
    for place in range(max(len(new) - 2 * _CARD, 1), len(new)):
        at, line = new[place], lines[new[place]]
        if len(line) > 60 or re.search(_POINTS_BELOW, lines[new[place - 1]][-_LONGEST:]):
            continue
        below = lines[new[place + 1]] if place + 1 < len(new) else ""
        names = set(re.findall(r"[^\W\d_]+", line.casefold()))
        signed = re.fullmatch(_NAME, line) and own and (own <= names or names <= own)
        apart = not lines[at - 1] or re.fullmatch(_SIGN_OFF, lines[at - 1])
        if (signed and apart) or (_signs_off(line) and re.match(rf"{_NAME}(?:$|,| [|(<])", below)):
            for each in new[place : place + _CARD]:
                if each > at and not _on_a_card(lines[each]):
                    return
                yield each
            return
        if re.match(r"Sent from |Get Outlook ", line) and _parser().SIGNATURE_REGEX.match(line):
            yield at


def _signs_off(line: str) -> bool:
    if re.fullmatch(_SIGN_OFF, line):
        return True
    return line.endswith(",") and bool(_parser().SIGNATURE_REGEX.match(f"\n{line}", 1))


def _on_a_card(line: str) -> bool:
    plain = re.findall(r"(?<!\S)[a-z]{3,}(?=[ ,.]|$)", line[:_LONGEST])
    return len(line) < 120 and len(plain) < 3 and not re.search(_SAYS_SOMETHING, line)

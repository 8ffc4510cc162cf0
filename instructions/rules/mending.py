"""What is certain enough to change in a user's file: a path or a target that was renamed, a value
that is configured otherwise, and a line that says only that something is there, when it is gone.
"""

import posixpath
import re
from collections.abc import Mapping

from stilltrue.adapters.files.blocks import Form
from stilltrue.domain.values import Span
from stilltrue.instructions.references import TICKS, Excerpt
from stilltrue.instructions.references.conventions import NUMBERS, TABS, Topic
from stilltrue.instructions.references.drawings import depth_of
from stilltrue.instructions.references.language import is_english
from stilltrue.instructions.references.runners import renamed_call
from stilltrue.instructions.references.terms import Kind, Setting
from stilltrue.instructions.rules.configuration import LANGUAGES, lowest
from stilltrue.instructions.rules.moves import rooted
from stilltrue.instructions.rules.staleness import NOW, Break, Lives, Mention, bases, is_glob, tail

_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_HOLE = "\ufffc"
"""Stands in a line for a reference that is gone."""
_WORDS = r"[\w'’ /-]"
_ONLY_THAT = re.compile(
    rf"(?:The )?{_HOLE} ?[:—–-] {_WORDS}+"  # `x`: what it is
    rf"|(?:The )?@?{_HOLE}{_WORDS}*"  # `x` does this
    rf"|(?:To {_WORDS}+, )?(?:[Rr]un|[Ss]ee|[Rr]ead) {_HOLE}(?: (?:to|for|before|after) {_WORDS}+)?"
    rf"|(?:\w+ ){{0,3}}\w+ ?[:—–-] {_HOLE}"  # Label: `x`
    rf"|(?:\w+ ){{1,5}}(?:is|are|lives?)(?: defined| kept| located)? (?:in|at|under) {_HOLE}"
)
_MORE = re.compile(
    r"\b(?:and|but|or|so|then|because|while|since|unless|although|never|always|must|should|not"
    r"|only)\b|n['’]t\b",
    re.IGNORECASE,
)
_PLAIN_PATH = re.compile(r"[\w@+./\[\]*?{},-]+")
_PLAIN_TARGET = re.compile(r"\w[\w:./-]*")


def rewritten(mention: Mention, words: str, lost: Break, now: str | None) -> str | None:
    """The text to put in place of `words`, whose thing is `now` another, or `None` if unsure.

    A path is written from the same folder, and in the same style, as the old one.
    """
    setting, path = mention.reference.setting, lost.thing.name
    if lost.thing.kind in (Kind.CONFIG, Kind.VERSION):
        return _with_value(mention, words, lost, now or "")
    if lost.thing.kind is Kind.TARGET and now and words == path and _PLAIN_TARGET.fullmatch(now):
        return renamed_call(mention.reference.call, now)
    if lost.thing.kind is Kind.IMPORT and now and re.fullmatch(r"[\w./ -]+", now):
        return posixpath.relpath(f"/{now}", f"/{mention.beside}").replace(" ", "\\ ")
    if lost.thing.kind is not Kind.PATH or not now or is_glob(now) != is_glob(path):
        return None
    if not (path == words or path.endswith(f"/{words}")) or not _PLAIN_PATH.fullmatch(now):
        return None
    old = rooted(path, lost.life.place) if is_glob(path) else lost.life.place.rstrip("/")
    new = now.rstrip("/")
    ending = "/" if words.endswith("/") else ""
    base = old.removesuffix(tail(words)).rstrip("/")  # The folder that it is written from.
    is_relative_link = setting is Setting.LINK and base == mention.beside and words[0] != "/"
    if words.startswith("../") or is_relative_link:
        origins = [x for x in bases(mention) if posixpath.normpath(posixpath.join(x, words)) == old]
        if not origins:
            return None
        spelt = posixpath.relpath(f"/{new}", f"/{origins[0]}")
    elif f"/{new}".startswith(f"/{base}/") or not base:
        spelt = new[len(base) :].lstrip("/")
    elif is_glob(path) and base == mention.home:
        return None  # A rule's glob can't reach out of the folder that the rule is for.
    elif setting in (Setting.TICKS, Setting.PROSE) and words[0].isalnum():
        return new + ending  # It has left that folder, so it is written from the root.
    else:
        return None
    start = re.match(r"\.?/|[@~]/", words)
    lead = start[0] if start and not spelt.startswith("../") else ""
    return lead + spelt + ending


def follows(path: Break, now: str | None, folder: Break, folder_now: str | None) -> bool:
    """Whether a path has only moved along with a folder above it."""
    old, above = path.life.place, folder.life.place
    within = above.endswith("/") and old.startswith(above)
    return within and bool(folder_now) and now == f"{folder_now}{old.removeprefix(above)}"


def _with_value(mention: Mention, words: str, lost: Break, now: str) -> str | None:
    """`words` with the value that is configured now, if the sentence then needs no other change."""
    thing, value = lost.thing, lost.life.value
    if thing.kind is Kind.VERSION:
        parts = lowest(now).split(".")[: thing.detail.count(".") + 1]
        is_plain = mention.is_requirement and thing.name in LANGUAGES and parts[0]
        return ".".join(parts).join(words.rsplit(thing.detail, 1)) if is_plain else None
    if " " in value or TABS in (value, thing.detail) or thing.name == Topic.SEMICOLONS:
        return None
    if words.lower() in NUMBERS:
        value = next((word for word, number in NUMBERS.items() if number == value), value)
    return value.capitalize() if words.istitle() else value


def proved_gone(mention: Mention, lost: Break, now: str | None, lives: Lives) -> bool:
    """Whether the `lost` thing is gone for good, so that a fix may remove its mention.

    The line must be older than the loss, and the thing must have no new name (`now`) and no
    namesake elsewhere. A version or a package manager never is: its line needs rewording.
    """
    # A line that was reworded after the loss may well be about it.
    steps = (step for step in (mention.since, mention.written) if step is not None)
    stood = all(step < lost.life.end for step in steps)
    namesake = any(life.end == NOW for life in lives[lost.thing])
    return stood and not (now or namesake) and lost.thing.kind not in (Kind.VERSION, Kind.TOOL)


def says_only(excerpt: Excerpt, part: int, gone: Mapping[Span, Kind]) -> bool:
    """Whether a sentence or a line says nothing but that the things at the spans in `gone` exist.

    "Run `make docs` to build the manual" does, and so can be removed once that target is gone.
    """
    if not is_english(excerpt, part):
        return False
    start, end = excerpt.parts[part]
    text, of_name = excerpt.source[start:end], Kind.NAME in gone.values()
    for first, last in gone:
        text = text[: first - start] + _HOLE * (last - first) + text[last - start :]
    if excerpt.form is Form.CODE:
        lines = [excerpt.source[slice(*each)] for each in excerpt.parts]
        if excerpt.drawn:
            # An entry with a deeper one below it is a folder that still holds something.
            return depth_of("".join(lines[part + 1 : part + 2])) <= depth_of(lines[part])
        continued = part and lines[part - 1].endswith(("\\", "&&", "|"))
        return (
            excerpt.is_shell and not (continued or of_name) and _runs_only(text.partition(" #")[0])
        )

    def emptied(code: re.Match[str]) -> str:
        whole = code[2].removesuffix("()").strip(_HOLE) == ""
        return _HOLE if whole or (not of_name and _runs_only(code[2])) else code[0]

    text = _LINK.sub(lambda link: _HOLE if _HOLE in link[0] else link[0], TICKS.sub(emptied, text))
    plain = " ".join(re.sub(f"{_HOLE}+", _HOLE, text).replace("*", "").split())
    if excerpt.form is Form.ROW:
        plain = ": ".join(cell.strip() for cell in plain.strip("|").split("|"))
    elif excerpt.form is not Form.PARAGRAPH:
        return False
    return bool(_ONLY_THAT.fullmatch(plain.removesuffix("."))) and not _MORE.search(plain)


def _runs_only(command: str) -> bool:
    """Whether a command does nothing but run something that is gone, which `_HOLE` stands for."""
    return bool(
        re.fullmatch(rf"\s*(?:\$ )?(?:(?!cd )\w+ (?:run )?)?{_HOLE}+(?: -[\w-]+)*\s*", command)
    )

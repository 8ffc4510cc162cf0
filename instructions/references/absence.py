"""Tells whether a line relies on what it names: "run `x`" does, and "`x` was removed" doesn't."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from stilltrue.adapters.files.blocks import Form
from stilltrue.instructions.references import TICKS, Excerpt
from stilltrue.instructions.references.language import seems_english
from stilltrue.instructions.references.terms import Kind, Reference, Setting


class Claim(Enum):
    """What a line says of a thing: that it is there, or that it is gone or unwanted.

    `UNSURE` is for words such as "legacy", and for any sentence that is not in English. If such a
    line was written before the thing left the repository, it may be reported as stale. Otherwise it
    is taken to describe the removal.
    """

    PRESENT = auto()
    UNSURE = auto()
    ABSENT = auto()


_GONE = (
    r"(?:removed|deleted|dropped|retired|replaced|renamed|superseded|eliminated|gone|moved|migrated"
    r"|switched)"
)
_NOT = r"(?:do not|don['’]t|never|must not|should not|shouldn['’]t|no need to)"
_HISTORY = re.compile(
    rf"\b(?:(?:was|were|been|we|we['’]ve|got|now) (?:\w+ )?{_GONE}|(?:is|are) gone|no longer"
    r"|any ?more|formerly|previously|used to (?:be|live|have|use)|(?:does|do)(?: not|n['’]t)"
    r" exist)\b"
    rf"|[(—–:;,-] ?{_GONE}\b|^\W*{_GONE}\b",
    re.IGNORECASE,
)
_SUCCEEDS = re.compile(
    r"\b(?:now|to|by|with|into|use|see|of)\W+(?:(?:in|at|under|lives?|the)\W+)*$"
)
_REFUSED = re.compile(
    rf"(?:\b{_NOT} (?:\w+ )?(?:use|add|create|recreate|re-?introduce|introduce|import|install|run"
    r"|call|restore|bring|commit|reference|rely|depend|look)|\bavoid|\binstead of|\brather than"
    r"|\bthere (?:is|are) no|\breplac(?:es|ing)|\bin place of|\bprefer\b.*\bover|❌)"
    r"(?:(?!\b(?:use|but|instead|see|in|from|to|under|without|when|unless)\b)[^;:(—–]){0,120}$"
    r"|\b(?:not|no|never|without|was)\W+(?:(?:the|an?)\W+)?$",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(
    r"\b(?:if|when|unless)\b[^,;]{0,80}\b(?:exists?|present|missing|absent)\b", re.IGNORECASE
)
_EXAMPLE = re.compile(
    r"\b(?:e\.g|for example|for instance|such as|examples?(?: \w+)?\W*:)[^()]*$"
    r"|\bnam(?:ing|es?|ed)\b.*(?:\blike|\()\W*$",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    rf"\b(?:{_GONE}|legacy|deprecated|obsolete|old|former|historical\w*|history|changelog|migrat\w+|remov\w+"
    r"|delet\w+|e\.g|examples?|such as|like|creat\w+|generat\w+|writ(?:e|es|ten)|outputs?|saved?"
    r"|new|planned|todo|future|upstream|not|never|don['’]t|avoid|wrong|bad|before|would|instead)\b",
    re.IGNORECASE,
)
_PAST_HEADING = re.compile(
    rf"^\W*(?:recently )?{_GONE}\b|\b(?:no longer|{_NOT} use)\b|^\W*(?:avoid|don['’]ts?)\W*$",
    re.IGNORECASE,
)
_WRONG = re.compile(r"❌|\b(?:bad|wrong|incorrect|don['’]t|avoid|before|old)\b", re.IGNORECASE)
_GUIDE = re.compile(
    r"\b(?:migrat|upgrad)\w+ (?:guide|notes|from|to v?\d)|\bbreaking changes\b"
    r"|\bv\d+(?:\.\w+)? (?:(?:to|→|->) v?\d|migration)",
    re.IGNORECASE,
)
_OLD_LABEL = re.compile(r"\W*(?:before|old(?: way| api)?|previously)\W*(?:\(.*)?", re.IGNORECASE)
_NEW_LABEL = re.compile(r"\W*(?:after|new|now)\b", re.IGNORECASE)
_MODELS = re.compile(r"\b(?:models|LLMs)\b", re.IGNORECASE)
_MODEL_NAME = re.compile(r"[a-z][a-z\d.]*(?:-[a-z\d.]+)+")
_COMMENT = re.compile(r"\s*(?:#|//)")
_REACH = 300


def claim(excerpt: Excerpt, part: int, reference: Reference) -> Claim:
    """Whether sentence or line number `part` of a block says that `reference` is there or gone."""
    (start, end), span = excerpt.parts[part], reference.span
    start, end = max(start, span[0] - _REACH), min(end, span[1] + _REACH)
    text = TICKS.sub(lambda match: "`" * len(match[0]), excerpt.source[start:end])
    before, after = (
        " ".join(x.split()) for x in (text[: span[0] - start], text[span[1] - start :])
    )
    sentence = f"{before} `` {after}"
    near = excerpt.parts[max(part - 20, 0) : part + 2]
    around = [excerpt.source[slice(*each)] for each in near]
    if excerpt.form is Form.CODE and _warned(around[: min(part, 20) + 1]):
        return Claim.ABSENT
    if _REFUSED.search(f"{before} ") or _OPTIONAL.search(sentence):
        return Claim.ABSENT
    if _HISTORY.search(sentence) and not _SUCCEEDS.search(f"{before} "):
        return Claim.ABSENT
    is_name = "/" not in excerpt.source[slice(*span)].strip("/")
    if is_name and reference.setting is not Setting.COMMAND and _EXAMPLE.search(before):
        return Claim.ABSENT
    if _tells_of_old_version(excerpt.context, before):
        return Claim.ABSENT
    if _is_listed_model(reference, " ".join([*excerpt.context[-2:], sentence]), around):
        return Claim.ABSENT
    if any(map(_PAST_HEADING.search, excerpt.context[-2:])):
        return Claim.ABSENT
    nearby = [sentence, *excerpt.context[-2:]]
    if part + 1 < len(excerpt.parts):
        nearby.append(around[-1])  # The next sentence.
    unsure = any(map(_UNSURE.search, nearby)) or not seems_english(excerpt, part)
    return Claim.UNSURE if unsure else Claim.PRESENT


def is_optional(sentence: str) -> bool:
    """Whether a sentence allows that what it names may be missing, as with "if it exists"."""
    return bool(_OPTIONAL.search(sentence))


def _tells_of_old_version(context: Sequence[str], before: str) -> bool:
    """Whether a reference is under "Before:", or in a migration guide and not on its new side."""
    label = "".join(context[-1:])
    is_new = _NEW_LABEL.match(label) or re.search(r"(?:→|->|\buse|\bnow)\W*$", before, re.I)
    return bool(_OLD_LABEL.fullmatch(label) or (any(map(_GUIDE.search, context)) and not is_new))


def _is_listed_model(reference: Reference, words: str, around: Sequence[str]) -> bool:
    """Whether a name such as `gpt-4o` is in a list of models, which a vendor has and code needn't.

    The words around it speak of models, or it has a version and so has a name of its family nearby.
    """
    thing = reference.things[0]
    if thing.kind is not Kind.NAME or not _MODEL_NAME.fullmatch(thing.name):
        return False
    family = set(
        re.findall(rf"\b{re.escape(thing.name.partition('-')[0])}-[\w-]*\d", " ".join(around))
    )
    is_listed = _MODELS.search(words) or (re.search(r"\d", thing.name) and len(family) > 1)
    return bool(is_listed) and "default" not in words.lower()


def _warned(lines: Sequence[str]) -> bool:
    """Whether a comment on or above the last of these code lines marks it as a bad example."""
    own = re.search(r"(?:#|//) ?\W*(?:❌|bad|wrong|don['’]t).*", lines[-1], re.IGNORECASE)
    above = next((line for line in reversed(lines[:-1]) if _COMMENT.match(line)), "")
    return bool(own or _WRONG.search(above[:16]))

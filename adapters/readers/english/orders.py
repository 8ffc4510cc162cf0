"""Reads what an order to forget is about. A wording that it doesn't know is never `plain`."""

import re

from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.application.ports.language import Wish

_LEAD = (
    r"(?:(?:please|pls|plz|kindly|just|also|and|so|now|oh|ok(?:ay)?|hey|hi|no|um+|hm+|oops|sorry"
    r"|wait|actually|btw|by the way|on second thoughts?|go ahead and|you (?:can|should|may)"
    r"|(?:can|could|would|will) (?:you|u)|i(?: want| need|'d like| would like) (?:you )?to"
    r"|i'd rather you|i'd prefer you)\b\W*)*"
)
_VERB = (
    r"(?:forget|forgot(?<=you forgot)|delete|erase|remove|wipe|drop|scratch|discard|clear|purge"
    r"|(?:don'?t|do not|didn't|i don'?t want you to) (?:remember|keep|store|save)"
    r"|stop (?:remembering|storing|keeping))\b"
)
_ORDER = re.compile(rf"\W*{_LEAD}{_VERB}(?P<rest>.*)", re.IGNORECASE)
_TAIL = re.compile(
    r"(?:\W+(?:please|pls|plz|thanks|thank you|thx|too|as well|now|for me|for good|completely"
    r"|entirely|any ?more|ok(?:ay)?|will you|earlier|from (?:your )?(?:memory|notes|records))){0,6}"
    r"\W{0,9}$",
    re.IGNORECASE,
)
_REASON = re.compile(r",? because\b.*|[,;] (?:it|that)(?:'s| is| was)\b.*", re.IGNORECASE)
_TOLD = r"i(?:'ve| have)? (?:just |ever )?(?:said|told you|mentioned|shared|wrote|gave you)"
_FRAME = re.compile(
    rf"(?:(?:(?:what(?:ever)?|everything|anything|all) (?:{_TOLD}|you (?:know|have|remember))"
    r"|everything|anything|(?:the|that|your) (?:thing|bit|part|note|memory|stuff|info\w*))"
    r"(?: earlier| before)? (?:about|on|regarding)|(?:all )?about|the fact that"
    rf"|(?:that )?{_TOLD}(?: that| about)?|that(?= (?:i|we|my|our|the|(?-i:[A-Z]\w+))\b)) ",
    re.IGNORECASE,
)
_BACK = re.compile(
    rf"(?:about )?(?:that|this|(?:that|the|my) last (?:bit|part|thing|message|one)(?: {_TOLD})?"
    rf"|what {_TOLD}|(?:that )?{_TOLD} (?:that|this|it))",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(
    r"[,;:]\s|\b(?:and|or|but|except|apart|other than|not|if|unless|until|after|once|later"
    r"|tomorrow|for(?: a \w+| the moment)?$|everything|all)\b",
    re.IGNORECASE,
)
"""What makes an order more than "forget this one thing, now": a list, an exception, a condition."""
_FORMER = re.compile(r"\b(?:(?<!how )old|former|previous|ex|used to)\b", re.IGNORECASE)
_OWNER = re.compile(r"\b(?!(?:it|that|he|she|there|what|let)')(\w+)(?:'s|(?<=s)')\s", re.IGNORECASE)
_OF_SPEAKER = re.compile(r"\W*(?:\w+,? )?(?:i|im|we)\b", re.IGNORECASE)
_BEFORE_COPULA = re.compile(r"\W*((?:\S+ ){1,5}?)(?:is|are|was|were)\b", re.IGNORECASE)
_LONGEST = 400


def wish(order: str) -> Wish:
    """What an order to forget names."""
    text = " ".join(order.replace("’", "'").split())
    found = _ORDER.fullmatch(text) if len(text) <= _LONGEST else None
    if found is None:
        return Wish(text[-_LONGEST:], plain=False)
    rest = _TAIL.sub("", _REASON.sub("", found["rest"]), count=1).strip()
    if _BACK.fullmatch(rest):
        return Wish("", plain=True)
    subject = rest[frame.end() :] if (frame := _FRAME.match(rest)) else rest
    if not search_terms(subject):  # "Forget it" often means no more than "never mind".
        return Wish("", plain=False)
    return Wish(subject, plain=not _QUALIFIED.search(subject))


def is_worded_as_order(words: str) -> bool:
    """Whether some words open as an order to forget does."""
    return bool(_ORDER.match(words[:_LONGEST].replace("’", "'")))


def may_name(subject: str, memory: str) -> bool:
    """Whether a memory is about the same person's thing as an order's subject, at the same time.

    "My salary" is close in meaning to "My wife earns 50k", and "my old address" to the new one.
    """
    memory = memory.replace("’", "'")
    asked, terms = set(search_terms(subject)), search_terms(memory)
    if _FORMER.search(subject) and not _FORMER.search(memory):
        return False
    if not (_owners(subject) <= set(terms) and _owners(memory) <= asked):
        return False
    if _OF_SPEAKER.match(memory):
        return True
    opening = _BEFORE_COPULA.match(memory)
    return not asked.isdisjoint(search_terms(opening[1]) if opening else terms[:1])


def _owners(text: str) -> set[str]:
    return set(search_terms(" ".join(_OWNER.findall(text))))

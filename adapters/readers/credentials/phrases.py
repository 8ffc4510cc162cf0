"""Tells a passphrase of ordinary words from the rest of a sentence."""

import re

from stilltrue.adapters.readers.credentials.values import Value
from stilltrue.adapters.readers.credentials.words import (
    DESCRIPTIONS,
    FUNCTION_WORDS,
    NUMBERS,
    PROPERTIES,
    is_talk,
    is_verb,
)
from stilltrue.adapters.readers.english.grammar import OWNERS, SUBJECTS
from stilltrue.domain.values import Span

_CLAUSE_END = (
    r"[ \t]*(?:$|[\r\n|]|</|\\n|[\u3000-\ud7af\uff00-\uffef])|[.,;!?)\"'`]+(?:\s|$)"
    r"|\s+(?:[(#]|/+ |[-–—]+ |\w+ ?[:=]|[^\x00-\u2000])"
    r"| (?:and|but|so|if|for|btw|now|please|pls|thanks|thx|lol|today|yesterday|last|this|then"
    r"|when|because|since|all|in case|i|can you|dont|do not|und|et|y|e|en|hai|geändert|gesetzt)\b"
)
_WORDS = r"[^\W_]{1,30}(?:['’-][^\W_]{1,30}){0,5}(?: [^\W_]{1,30}(?:['’-][^\W_]{1,30}){0,5}){0,15}"
# One word of a wallet's seed phrase, perhaps numbered. Seed words come from a fixed list, which has
# "again" and "wrong" but none of the words excluded here, so those show ordinary prose.
_SEED_WORD = (
    r"(?:\d\d?[.):]? ?)?"
    r"(?!(?:the|and|for|was|but|are|has|not|from|with|your|who|how|should|would)\b)[a-z]{3,8}\b"
)
_SEED = rf"(?i)(?:{_SEED_WORD}[,\s]{{1,4}}){{11,23}}{_SEED_WORD}"


def ends_clause(text: str, at: int) -> bool:
    return bool(re.compile(_CLAUSE_END).match(text, at))


def is_last_word(text: str, value: Value) -> bool:
    """Whether `value` is a plain word that ends its clause and could be a password.

    Words that only talk about credentials, such as "expired" and "policy", could not.
    """
    word = value.text.rstrip("!")
    plain = re.fullmatch(r"[\w.-]{4,}", word)
    return bool(plain) and ends_clause(text, value.end) and not is_talk(word)


def seed(text: str, start: int) -> Span | None:
    """Return the span of a wallet's seed phrase at `start`: 12 to 24 words, perhaps numbered."""
    found = re.compile(_SEED).match(text, start)
    return found.span() if found else None


def phrase(text: str, start: int, *, any_words: bool = False) -> Span | None:
    """Return the span of a passphrase of three or more words at `start`, or `None`.

    It ends before a word such as "the" or "is", and most of it must not be talk about credentials.
    With `any_words`, a whole sentence such as "my dog eats socks" counts too.
    """
    if not (run := re.compile(_WORDS).match(text, start)):
        return None
    words = re.split(r" (?:and|but|so|if|because|which) ", run[0])[0].split()
    lower = [word.lower() for word in words]
    if any_words and _is_saying(lower):
        size = len(words)
    else:
        size = next((at for at, word in enumerate(lower) if word in FUNCTION_WORDS), len(words))
        if size < 3 or 2 * sum(map(is_talk, lower[:size])) >= size:
            return None
        # It may start with an adjective, as "correct horse battery staple" does.
        if is_verb(lower[0]) or (is_talk(lower[0]) and lower[0] not in DESCRIPTIONS):
            return None
    return start, start + len(" ".join(words[:size]))


def _is_saying(words: list[str]) -> bool:
    """Whether the words could be a sentence used as a passphrase, and not a comment on one."""
    content = [word for word in words if not is_talk(word)]
    if len(words) < 4 or len(content) < 2:
        return False
    opens = words[0] in OWNERS | SUBJECTS | NUMBERS | {"the"} or (
        words[0] in content and not is_verb(words[0])
    )
    return opens and not any(
        x in DESCRIPTIONS or x in PROPERTIES or x in ("one", "not") for x in words
    )

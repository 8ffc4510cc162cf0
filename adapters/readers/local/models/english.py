"""Whether a text is in English, the one language that the judge was tuned on."""

import re
from collections.abc import Callable

from stilltrue.adapters.models import Lazy
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import SMALL

_QUOTED_CODE = re.compile(r"`[^`]+`")
_ASCII_RUN = re.compile(r"[!-~]+")
_CODE = re.compile(r"\w[_/\\@=.]\w|\d|--|[a-z][A-Z]")
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u036f\u1e00-\u1eff’]")
_LIKE_ENGLISH = ("en", "pcm", "zxx")  # The last two are Nigerian Pidgin and "no language".

# Thresholds for the log odds that some words are in another language. A few foreign names in an
# English sentence can reach them, so the odds are never the only test.
_LIKELY = 10
_VERY_LIKELY = 25
_POSSIBLE = 3.5

_TITLE = re.compile(r"\b([A-Z][a-z]{0,2}|Prof)\.(?= [A-Z])")
_TAG = re.compile(r"(^|[.!?]\s+|[,;–—-]\s+|\()((?:[^\W\d_]+[ '’-]?){1,3}+)(?=[.!?)。]|$)", re.M)
"""Up to three words that end a sentence and stand apart from it, as "Maybe." or ", I think" do."""
_COMMON_WORDS = 50_000
_NOISE = re.compile(r"[aeiou]*(?:h+[aeiou]+){2,}h*|[a-z]{0,6}([a-z])\1\1+[a-z]{0,2}", re.I)
"""Laughter, or a word that is drawn out, such as "hehe" or "ohhh". Every language has those."""


def is_english(text: str) -> bool:
    """Whether the local models can be trusted with a text."""
    with _ENGLISH.use() as english:
        return english.covers(text)


class English:
    """Tells English, however terse or full of names and code, from other languages."""

    def __init__(self, rank: Callable[[str], int | None]) -> None:
        """`rank` is a word's place in an English vocabulary, commonest first, if it has one."""
        from py3langid.langid import MODEL_FILE, LanguageIdentifier  # It is slow to import.

        self._rank = rank
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE)

    def covers(self, text: str) -> bool:
        """Whether every sentence is English, or too short to be told from it."""
        prose = _ASCII_RUN.sub(lambda run: _without_code(run[0]), _QUOTED_CODE.sub(" ", text))
        prose = _WORD.sub(lambda word: "" if _NOISE.fullmatch(word[0][:40]) else word[0], prose)
        if any(self._foreign(_WORD.findall(part)) for part in _SENTENCE_END.split(prose)):
            return False
        tags = _TAG.finditer(_TITLE.sub(r"\1", prose))
        return not any(self._foreign_tag(*tag.groups()) for tag in tags)

    def _foreign_tag(self, before: str, tag: str) -> bool:
        """Whether a short tag is in another language, as in "We moved. Vielleicht."

        `before` is the punctuation before it, and is empty at the start of a line. So few words
        give weak odds, so half of them must also be missing from the English vocabulary, or all at
        the start of a line. After a comma they may end a list of names, and need better odds.
        """
        words = _WORD.findall(tag)
        alone = before.strip() in ".!?"
        # A capital marks a name, which says nothing of the language, unless it opens a sentence.
        plain = [w for at, w in enumerate(words) if not w[0].isupper() or (alone and at == 0)]
        strange = [w for w in plain if self._rank(w) is None and self._rank(w.lower()) is None]
        needed = len(plain) / 2 if before else len(plain)
        if not strange or len(strange) < needed:
            return False
        return self._odds([word.lower() for word in plain]) > (_POSSIBLE if alone else _LIKELY)

    def _foreign(self, words: list[str]) -> bool:
        if all(word.isupper() for word in words):
            words = [word.lower() for word in words]
        common = [word for word in words if not word[0].isupper()]
        latin = [word for word in words if not _OTHER_SCRIPT.search(word)]
        other = "".join(word for word in common if _OTHER_SCRIPT.search(word))
        if len(other.encode()) > max(2, len("".join(latin))):  # A lone "λ" is a symbol.
            return True
        odds = self._odds(latin)
        if odds <= _LIKELY:
            return False
        unknown = sum((self._rank(word) or _COMMON_WORDS) >= _COMMON_WORDS for word in common)
        if common and 3 * unknown >= len(common):
            return True
        return odds > _VERY_LIKELY and self._odds(common) > 0

    def _odds(self, words: list[str]) -> float:
        """The log odds of the likeliest other language against English."""
        if not words:
            return 0.0
        scores = dict(self._identifier.rank(f" {' '.join(words)} "))
        others = (score for language, score in scores.items() if language not in _LIKE_ENGLISH)
        return float(max(others) - scores["en"])


def _without_code(run: str) -> str:
    """Drop a path, number or identifier, but keep a full stop after it."""
    return f" {run[-1]}" if _CODE.search(run) else run


_ENGLISH = Lazy(SMALL.base, lambda: English(encoders.rank))

"""Finds a clause's subject and verb from word lists: pronouns, prepositions and the like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.verbs import AUXILIARIES, SURELY_VERBS, form_of
from stilltrue.domain.values import Span

PAUSES = vocabulary(", ; — – - --")
JOINS = vocabulary("and but so or &")
SUBJECTS = vocabulary("i we you he she they it there")
OWNERS = vocabulary("my our your his her their its")
DETERMINERS = OWNERS | vocabulary("the a an this that these those every each no all some both")
OBJECTS = DETERMINERS | vocabulary("me us him them it you one two three four five six")
PREPOSITIONS = vocabulary(
    """in on at to for from with by of as about into over under between during without than near
    through up out off"""
)
NEGATIONS = vocabulary("not never no rarely hardly seldom")
LIMITS = vocabulary("always usually often sometimes only mostly probably maybe perhaps")
ADVERBS = NEGATIONS | LIMITS | vocabulary("also still now just already even longer then please")
CONDITIONS = vocabulary("if unless when whenever provided assuming until")
RELATIVES = vocabulary("which who whom whose")
_ALSO_PREPOSITIONS = vocabulary("until since after before as once that")
_SUBORDINATORS = (CONDITIONS | RELATIVES | _ALSO_PREPOSITIONS) | vocabulary(
    "although though because cause while whereas whether where how why what"
)
_TIMES = vocabulary("today yesterday tomorrow tonight nowadays this these last next")
_DISCOURSE = vocabulary(
    """no yes yeah yep nope ok okay oh ah well hi hello hey thanks sorry actually anyway btw fyi
    also so and but lol haha wow sure right cool great nice honestly plus now absolutely however"""
)
_TOKEN = (
    r"`+[^`]*`*|(?<!\S)\"[^\"]*\"?|“[^”]*”?|\([^()]{1,300}\)|\[[^\[\]]{1,300}\]"
    r"|(?<!\w)['‘](?:[^'’]|(?<=\w)['’](?=\w)){1,300}['’](?!\w)"
    r"|\w+(?:(?:[-'’./@&]|://|(?<=\d)[:,](?=\d))\w+)*|[,;—]|:(?=\s)|(?<=\s)(?:--?|[–&])(?=\s)"
)
_NEGATIVE = r"(do|does|did|is|are|was|were|has|have|had|ca|wo|[cw]ould|should)n'?t"
_SPELLINGS = {"im": "i'm", "ive": "i've", "thats": "that's", "cannot": "can't", "u": "you"}
_SHORT = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}


class Word(NamedTuple):
    text: str
    start: int
    end: int
    capital: bool = False


class Words(list[Word]):
    """A list of words, with tests of their grammar. `text` gives "" for an index out of range."""

    def text(self, at: int) -> str:
        return self[at].text if 0 <= at < len(self) else ""

    def texts(self, start: int = 0, end: int | None = None) -> set[str]:
        return {word.text for word in self[start:end]}

    def past_adverbs(self, at: int) -> int:
        while self.text(at) in ADVERBS or re.fullmatch(r"\w{3,}[^ipl]ly|\w+ally", self.text(at)):
            at += 1
        return at

    def past_chatter(self) -> int:
        """The index of the first word after any opening "No," or "By the way,"."""
        line = " ".join(word.text for word in self[:12]) + " "
        opening = rf"(?:(?!no \w\w)(?:{'|'.join(_DISCOURSE)}|by the way|thank you|[,:]) |no , )*"
        found = re.match(opening, line)
        return found[0].count(" ") if found else 0

    def past_phrase(self) -> int:
        """Return the subject's index after an opening such as "at work" or "these days,", or 0."""
        if self.text(0) not in PREPOSITIONS and self.text(0) not in _TIMES:
            return 0
        for at in range(1, min(len(self), 7)):
            named = self[at].capital and self.text(at - 1).isdigit()
            if (
                named
                or self.text(at) in ("i", "we", "he", "she", "they", "my")
                or self.text(at - 1) == ","
            ):
                return at if self.text(at - 1) not in PREPOSITIONS | JOINS else 0
        return 0

    def asks(self, at: int = 0) -> bool:
        """Whether a question or a request starts here."""
        first, second, third = (self.text(at + step) for step in range(3))
        if first in ("what", "how", "where", "why", "when"):
            return second == "about" or (second in AUXILIARIES and third in SUBJECTS | DETERMINERS)
        return first in AUXILIARIES and second in SUBJECTS and len(self) > at + 3

    def orders(self, at: int) -> bool:
        verb = self.text(self.past_adverbs(at))
        return verb == "do" or form_of(verb) in ("base", "s")

    def subordinates(self, at: int) -> bool:
        """Whether the word here opens a subordinate clause."""
        word = self.text(at)
        if word not in _ALSO_PREPOSITIONS:
            return word in _SUBORDINATORS
        relative = word == "that" and form_of(self.text(at + 1)) not in (None, "ing")
        return relative or self.verb_after(at + 1) is not None

    def verb_after(self, at: int, *, sure: bool = False) -> int | None:
        """The index of the finite verb, if a subject starts here.

        With `sure`, a word that might be a noun needs more to count as a verb. That is for the
        words after an "and", which may only continue a list.
        """
        first = self.text(at)
        if first in SUBJECTS:
            after_subject = at + 2 if self.text(at + 1) in ("both", "all") else at + 1
            verb = self.past_adverbs(after_subject)
            word = self.text(verb)
            if first in ("there", "it", "you"):
                return verb if form_of(word) not in (None, "ing") else None
            closed = word in PREPOSITIONS or word in JOINS or word in DETERMINERS or word == "too"
            return verb if word.isalpha() and not closed else None
        if first in PREPOSITIONS or first in AUXILIARIES or (first in ADVERBS and first != "no"):
            return None
        if (first in _SUBORDINATORS and first != "that") or first in PAUSES or first in JOINS:
            return None
        for place in range(at + 1, min(at + 8, len(self))):
            word, governed = self.text(place), self.text(place - 1) in PREPOSITIONS
            if word in _SUBORDINATORS or word in PAUSES or word == ":":
                return None
            if not governed and (word in SUBJECTS or (sure and word in JOINS | DETERMINERS)):
                return None
            if self._finite(at, place, sure):
                return self.past_adverbs(place)
        return None

    def _finite(self, subject: int, place: int, sure: bool) -> bool:
        before, verb = self[place - 1], self.past_adverbs(place)
        word, follows = self.text(verb), self.text(verb + 1)
        owned = before.text.endswith("'s") and word not in AUXILIARIES
        in_phrase = before.text in DETERMINERS or before.text in PREPOSITIONS or owned
        if not word or self[verb].capital or (in_phrase and before.text not in ("this", "that")):
            return False
        form = form_of(word) or ("s" if ends_in_s(word) else None)
        if form == "auxiliary":
            return bool(follows)
        if form in (None, "ing") or follows in AUXILIARIES or follows in JOINS | {"of", "by", ","}:
            return False
        plural = before.text.endswith("s") or "and" in self.texts(subject, place)
        if form == "base" and not plural:
            return False
        short = place - subject <= 3 and (before.capital or self.text(subject) in OWNERS | {"the"})
        if form_of(word) is None:
            return short and (follows in OBJECTS or (not sure and follows in PREPOSITIONS))
        if not follows:
            return short and form == "past"
        return short or follows in OBJECTS or not sure or (word in SURELY_VERBS and form != "past")


def ends_in_s(word: str) -> bool:
    """Whether `word` could be the "-s" form of a verb that `form_of` doesn't know."""
    return bool(re.fullmatch(r"(?!perhaps|besides|\w+wards|whereas)[a-z]{2,}[^siu']s", word))


def words_in(text: str, span: Span) -> Iterator[Word]:
    """The words in a span. Code, a quotation or a bracket is one word, and a contraction is two."""
    for token in re.compile(_TOKEN).finditer(text, *span):
        word, (start, end) = token[0].lower().replace("’", "'"), token.span()
        word = _SPELLINGS.get(word, word)
        stem, _, ending = word.partition("'")
        if negative := word[-1] == "t" and re.fullmatch(_NEGATIVE, word):
            yield Word({"ca": "can", "wo": "will"}.get(negative[1], negative[1]), start, end)
            yield Word("not", end, end)
        elif ending in _SHORT and (stem in SUBJECTS or stem in ("that", "what", "who")):
            yield Word(stem, start, start + len(stem))
            yield Word(_SHORT[ending], start + len(stem), end)
        else:
            yield Word(word, start, end, token[0][0].isupper() and word != "i")

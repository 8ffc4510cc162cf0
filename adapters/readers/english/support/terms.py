"""The words and amounts of a text, in a form that two texts can be compared in."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from attrs import frozen

from stilltrue.adapters.readers.english.certainty.negation import NEGATION, NEGATIVE_SENSE
from stilltrue.adapters.readers.english.certainty.words import (
    Phrases,
    content,
    vocabulary,
    words_of,
)
from stilltrue.adapters.readers.english.support.quantities import Quantity, quantities
from stilltrue.adapters.readers.english.support.senses import ALIKE, stem

_LETTERS = re.compile(r"[^\W\d_]+")
_MONTHS = """january february march april may june july august september october november
december""".split()  # noqa: SIM905
_DAYS = vocabulary("monday tuesday wednesday thursday friday saturday sunday")
_IN_FULL = {name[:length]: name for name in (*_MONTHS, *_DAYS) for length in (3, 4, 9)}
_ISO_DATE = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_EXCLUDING = Phrases(
    "only|except|unless|until|at (?:most|least)|max(?:imum)?|limit(?:ed)?|doubt|untrue|myth|out",
    "(?:refut|disprov|debunk|falsifi|end|expir|delet|resign|mov|switch|replac)(?:es|s|ed)|sold|lost",
)
_SHORTEST_ROOT = 4


@frozen
class Term:
    """A word. It is a `name` if a capital that opens no sentence, or a symbol, sets it apart."""

    plain: str
    stem: str
    start: int
    end: int
    name: bool
    meaningful: bool

    @property
    def dates(self) -> bool:
        return self.plain in _MONTHS or self.plain.removesuffix("s") in _DAYS


class Terms:
    """A text's words and amounts. A word that is part of an amount is left to the amount."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def amounts(self) -> list[Quantity]:
        return list(quantities(self.text))

    @cached_property
    def words(self) -> list[Term]:
        counted = {at for each in self.amounts if not each.loose for at in range(*each.span)}
        return [term for term in self._every if term.start not in counted]

    @cached_property
    def plains(self) -> set[str]:
        months = (_MONTHS[int(month) - 1] for month in _ISO_DATE.findall(self.text))
        written = (self.text[term.start : term.end].lower() for term in self._every)
        return {*months, *written, *(term.plain for term in self._every)}

    @cached_property
    def tallies(self) -> dict[str, list[Quantity]]:
        """Map each plural noun that the text counts to its amounts: "adults" in "400 adults"."""
        found = defaultdict(list)
        plurals = {t.start: t.plain for t in self.words if t.meaningful and t.plain.endswith("s")}
        for amount in self.amounts:
            if not (amount.loose or amount.measure) and (thing := plurals.get(amount.span[1] + 1)):
                found[thing].append(amount)
        return dict(found)

    def counts(self, amount: Quantity) -> bool:
        """Whether the text has this amount. Where both have a unit, the units must agree."""
        measures, values, bare, hours = self._numbers
        if amount.measure:
            return amount.measure in measures or not bare.isdisjoint(amount.values)
        return not (
            values.isdisjoint(amount.values | amount.hours) and hours.isdisjoint(amount.values)
        )

    def split(self, link: str) -> tuple[set[str], Term | None]:
        """Return the stems before a word, and the first meaningful word after it."""
        at = next((at for at, term in enumerate(self.words) if term.plain == link), len(self.words))
        after = (term for term in self.words[at:] if term.meaningful)
        return {term.stem for term in self.words[:at]}, next(after, None)

    def has(self, term: Term) -> bool:
        """Whether the text has this word in any form: inflected, shortened or as initials."""
        plain = term.plain
        if plain in self.plains or plain.removesuffix("s") in self.plains:
            return True
        if term.name and len(plain) > 1 and plain.removesuffix("s") in self._initials:
            return True
        if plain in self._roots or any(root in self.plains for root in _roots(plain)):
            return True
        return not term.name and term.stem in self._stems

    def says(self, term: Term) -> bool:
        """Whether the text has this word or a synonym of it."""
        return self.has(term) or not self._stems.isdisjoint(ALIKE.get(term.stem, ()))

    @cached_property
    def negated(self) -> bool:
        """Whether the text has "not", "never" or the like."""
        return bool(NEGATION.within(self._line))

    @cached_property
    def negative(self) -> bool:
        """Whether a faithful rewording of the text could have a "not", as of "the test failed"."""
        return self.negated or any(each.within(self._line) for each in (NEGATIVE_SENSE, _EXCLUDING))

    @cached_property
    def _line(self) -> str:
        return " ".join(word.text for word in words_of(self.text))

    @cached_property
    def months(self) -> set[str]:
        """The numbers of the months that the text names, such as "5" for May."""
        return {str(at) for at, month in enumerate(_MONTHS, 1) if month in self.plains}

    @cached_property
    def _every(self) -> list[Term]:
        return list(_terms(self.text))

    @cached_property
    def _stems(self) -> set[str]:
        return {term.stem for term in self._every}

    @cached_property
    def _numbers(self) -> tuple[set[object], set[str], set[str], set[str]]:
        """The amounts' measures, values, values with no unit, and the hours those may name."""
        return (
            {each.measure for each in self.amounts},
            {value for each in self.amounts for value in each.values},
            {value for each in self.amounts if not each.measure for value in each.values},
            {hour for each in self.amounts for hour in each.hours},
        )

    @cached_property
    def _roots(self) -> set[str]:
        return {root for plain in self.plains for root in _roots(plain)}

    @cached_property
    def _initials(self) -> set[str]:
        letters = "".join(term.plain[0] for term in self.words if term.meaningful)
        return {letters[at : at + length] for at in range(len(letters)) for length in (2, 3, 4)}


def _roots(plain: str) -> Iterator[str]:
    return (plain[:length] for length in range(_SHORTEST_ROOT, min(len(plain), 12)))


def _terms(text: str) -> Iterator[Term]:
    opens, last = True, -1
    for word in words_of(text):
        written = text[word.start : word.end]
        if word.start == last:  # The second half of a contraction.
            continue
        last = word.start
        if "'" in written.replace("’", "'") and written[0] != "`":
            written = written[: len(word.text)] if written.lower().startswith(word.text) else ""
        symbol = bool(re.search(r"[_`/]|\w\.\w", written)) and not written.endswith(".")
        for part in _LETTERS.finditer(written):
            start, end = word.start + part.start(), word.start + part.end()
            if len(part[0]) == 1 and len(written) > 1 and not part.start():
                continue  # The first letter of "v2" or "e-mail" is no word.
            plain = _folded(part[0])
            capital = part[0][0].isupper()
            plain = _IN_FULL.get(plain, plain) if capital else plain
            label = part[0] == "A" and not opens  # In "Plan A" it is a name, and no article.
            meaningful = bool(content([plain])) or word.text == "may_" or label
            name = symbol or (capital and not opens) or part[0][1:] != part[0][1:].lower()
            yield Term(plain, stem(plain), start, end, name and meaningful, meaningful)
        opens = word.text in ".?:" or (opens and word.text == ",")


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each)) or word

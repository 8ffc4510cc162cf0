"""What a statement says that its sentence doesn't, judged by their words alone.

Amounts and names must be in the source. Other words may differ, as a paraphrase's do, until they
say the opposite, take the place of one of the sentence's things, or make up most of a clause.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, takewhile

from stilltrue.adapters.readers.english.certainty.marker import Form
from stilltrue.adapters.readers.english.certainty.negation import NEGATIVE_SENSE, negations
from stilltrue.adapters.readers.english.certainty.scope import Parse
from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.support.quantities import Quantity
from stilltrue.adapters.readers.english.support.senses import FRAMING, OPPOSED
from stilltrue.adapters.readers.english.support.terms import Term, Terms
from stilltrue.domain.values import Span

__all__ = ["Terms", "unsupported"]

# Texts of more words than this aren't aligned word by word, as that takes quadratic time.
_LONGEST_ALIGNED = 80
_POINTERS = vocabulary("he she it they him her them his its their this that these those there")
_SELF = vocabulary("i me my we us our user")
_RELATIVE_TIME = vocabulary("yesterday today tonight tomorrow last next ago")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)")
_BEFORE_A_THING = vocabulary(
    "a an the my our his her their its this each every of to in on at by for from with as"
)


def unsupported(statement: Parse, sentence: Terms, before: Terms, heading: Terms) -> list[str]:
    """Return the statement's words that have no support.

    `before` is the text just before the sentence, and `heading` what it stands under. They may
    fill in what the sentence leaves open, and never replace what it says.
    """
    check = _Comparison(statement, sentence, before, heading)
    words = (*check.names(), *check.opposites(), *check.replacements(), *check.additions())
    spans = {*check.amounts(), *check.denials(), *((term.start, term.end) for term in words)}
    return list(dict.fromkeys(statement.text[start:end] for start, end in sorted(spans)))


class _Comparison:
    """One statement against its sentence. Each public method finds one kind of unsupported word.

    `_claimed` is the statement's words that need support. Of those that the sentence doesn't say,
    `_turned` are the opposites of its words, and `_strange` the others that add some meaning.
    `_left_out` is the sentence's words that the statement doesn't say.
    """

    def __init__(self, parse: Parse, sentence: Terms, before: Terms, heading: Terms) -> None:
        self._parse, self._said = parse, Terms(parse.text)
        self._sentence, self._before, self._heading = sentence, before, heading
        # "Yesterday" may be stored as its date.
        self._dated = bool(sentence.plains & _RELATIVE_TIME) and not sentence.months
        self._denied = list(negations(parse))
        doubts = (each for each in parse.markers if each.form is Form.WORD)
        marked = {at for each in doubts for at in range(each.start, each.end)}
        excused = {*self._speaker(), *self._spelled_out()}
        self._claimed = [
            term
            for term in self._said.words
            if term.meaningful and term not in excused and (term.name or term.start not in marked)
        ]
        self._left_out = {t for t in sentence.words if t.meaningful and not self._said.says(t)}
        gone = {term.stem for term in sentence.words if not self._said.has(term)}
        foreign = [term for term in self._claimed if not sentence.says(term)]
        self._turned = {term for term in foreign if not gone.isdisjoint(OPPOSED.get(term.stem, ()))}
        self._strange = {term for term in foreign if not self._frames(term)} - self._turned

    def amounts(self) -> Iterator[Span]:
        """Yield the amounts that the sources lack, or that count another thing there."""
        # An earlier sentence can't supply an amount if this one has a different amount of its own.
        rivals = any(not (each.loose or self._said.counts(each)) for each in self._sentence.amounts)
        sources = (self._sentence, self._heading, *([] if rivals else [self._before]))
        for amount in self._said.amounts:
            if not (amount.loose or any(s.counts(amount) for s in sources) or self._date(amount)):
                yield amount.span
        for thing, amounts in self._said.tallies.items():
            if theirs := {v for each in self._sentence.tallies.get(thing, ()) for v in each.values}:
                yield from (each.span for each in amounts if theirs.isdisjoint(each.values))

    def names(self) -> Iterator[Term]:
        rivals = any(t.name for t in self._left_out) and not self._sentence.plains & _POINTERS
        for term in self._strange:
            if (term.name or term.dates) and (rivals or not self._before.has(term)):
                yield term

    def opposites(self) -> set[Term]:
        """Return the words that say the opposite, with no "not" or "until" to turn them back."""
        turned_back = self._denied or self._sentence.negated or "until" in self._said.plains
        compares = "than" in self._said.plains and self._exchanged("than")
        return set() if turned_back or compares else self._turned

    def denials(self) -> list[Span]:
        """Return the spans of negations that the statement adds to the sentence's own words."""
        reworded = self._turned or self._strange
        if not self._denied or reworded or self._sentence.negative or self._heading.negative:
            return []
        return self._denied

    def replacements(self) -> set[Term]:
        """Return the one thing that differs in a statement which otherwise copies its source."""
        ours, theirs = self._said.words, self._sentence.words
        if max(len(ours), len(theirs)) > _LONGEST_ALIGNED:
            return set()
        if not (self._strange or self._turned):
            return {term for link in ("to", "than", "over") for term in self._exchanged(link)}
        changed = {term for term in self._strange if not self._before.has(term)} or self._strange
        aligned = SequenceMatcher(None, [t.stem for t in theirs], [t.stem for t in ours], False)
        for _, first, end, start, stop in aligned.get_opcodes():
            gone = [at for at in range(first, end) if theirs[at] in self._left_out]
            refers = any(term.plain in _POINTERS for term in theirs[first:end])
            if gone and not refers and changed <= set(ours[start:stop]):
                recast = any(
                    term.plain in ("is", "are", "was", "were") for term in ours[start:stop]
                )
                return changed if _is_a_thing(theirs, gone[0]) and not recast else set()
        return set()

    def additions(self) -> Iterator[Term]:
        """Yield the new words of each clause that is mostly new."""
        starts = [clause.words[0].start for clause in self._parse.clauses]
        amounts = (each.span[0] for each in self._said.amounts if not each.loose)
        selves = (term.start for term in self._said.words if term.plain in _SELF)
        counted = Counter(bisect_right(starts, start) for start in amounts)
        if self._sentence.plains & _SELF:  # The speaker is one thing that the two share.
            counted.update({bisect_right(starts, start) for start in selves})
        for clause, terms in groupby(self._claimed, lambda term: bisect_right(starts, term.start)):
            words = list(terms)
            new = [term for term in words if term in self._strange and not self._before.has(term)]
            if new and len(new) >= sum(map(self._sourced, words)) + counted[clause]:
                yield from new

    def _sourced(self, term: Term) -> bool:
        return self._sentence.says(term) or self._heading.has(term) or self._before.has(term)

    def _frames(self, term: Term) -> bool:
        """Whether a word that the sentence lacks adds no claim, like the filler "called"."""
        denies = self._sentence.negated and NEGATIVE_SENSE.opens(term.plain)
        framing = term.stem in FRAMING or (term.dates and self._dated)
        return bool(framing or denies or self._heading.has(term))

    def _exchanged(self, link: str) -> list[Term]:
        """Return the word after `link`, if "A is faster than B" has become "B is faster than A"."""
        (ours, our_end), (theirs, their_end) = self._said.split(link), self._sentence.split(link)
        if not (our_end and their_end) or our_end.stem == their_end.stem:
            return []
        return [our_end] if our_end.stem in theirs and their_end.stem in ours else []

    def _date(self, amount: Quantity) -> bool:
        """Whether `amount` is part of a date that the sentence words otherwise ("yesterday")."""
        start, end = amount.span
        if amount.measure or not _DATE.search(self._said.text, max(start - 12, 0), end + 12):
            return False
        return self._dated or bool(amount.values & self._sentence.months)

    def _speaker(self) -> list[Term]:
        """Return the name that opens the statement, where the sentence has "I" or "our"."""
        words = self._said.words
        name = [*words[:1], *takewhile(lambda term: term.name, words[1:3])]
        owns = bool(name) and self._said.text.startswith(("'s", "’s"), name[-1].end)
        if self._sentence.plains.isdisjoint(("my", "our", "i", "we") if owns else ("i", "we")):
            return []
        others = (t for t in self._sentence.words[:3] if t.name and not self._said.has(t))
        return [] if any(others) else name

    def _spelled_out(self) -> Iterator[Term]:
        """Yield the statement's words that spell out an acronym of the sentence, such as "CFO"."""
        words = [term for term in self._said.words if term.meaningful]
        short = {term.plain for term in self._sentence.words if term.name}
        for at in range(len(words)):
            for run in (words[at : at + length] for length in (2, 3, 4)):
                if len(run) > 1 and "".join(term.plain[0] for term in run) in short:
                    yield from run


def _is_a_thing(words: list[Term], at: int) -> bool:
    """Guess whether a word is a noun or describes one. Verbs have too many paraphrases to judge."""
    word, before = words[at], words[at - 1] if at else None
    if word.name or before is None or before.plain in _BEFORE_A_THING:
        return True
    if word.plain.endswith(("ed", "ly")):
        return False
    return before.plain.endswith(("s", "ed")) or at == len(words) - 1

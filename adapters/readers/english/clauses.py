"""Splits a sentence into the separate things that it says. When unsure, it leaves it whole."""

import re
from itertools import pairwise
from typing import NamedTuple

from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.grammar import (
    CONDITIONS,
    DETERMINERS,
    JOINS,
    LIMITS,
    NEGATIONS,
    OBJECTS,
    OWNERS,
    PAUSES,
    PREPOSITIONS,
    RELATIVES,
    SUBJECTS,
    Words,
    ends_in_s,
    words_in,
)
from stilltrue.adapters.readers.english.verbs import (
    BE,
    HAVE,
    MODALS,
    SURELY_VERBS,
    UNCHANGED_PAST,
    form_of,
)
from stilltrue.domain.values import Span

MAX_WORDS = 120
"""A longer sentence is left whole, which bounds the time that one takes."""

_ATTITUDE = (
    r"(?:think|guess|suppose|suspect|believe|hope|wish|doubt|reckon|assume|say|tell|claim|hear|seem"
    r"|appear|mean|imagine|pretend|dream|mention|report|announce|know|ensure|feel|wonder|expect"
    r"|insist|suggest|worry|remember)(?:e?[sd])?|thought|said|told|knew|dreamt|denie[sd]|bet|sure"
    r"|true|false|possible|likely|rumou?r"
)
_HEDGE = (
    r"\b(?:maybe|perhaps|probably|possibly|apparently|supposedly|allegedly|reportedly|iirc|afaik)\b"
)
_AFTERTHOUGHT = (
    rf"[,—–(-] ?(?:\w+ ){{0,4}}(?:{_ATTITUDE}|right|kidding|{_HEDGE})(?: \w+){{0,3}}\W*$"
    rf"|\baccording to\b|(?:\bi think|\bi guess|{_HEDGE})\W*$"
)
_TIME = (
    r"\b(?:used to|back then|ago|yesterday|tomorrow|(?:last|next) (?:week|month|year|\w+day)"
    r"|in (?:19|20)\d\d|on \w+days|(?:at|on) (?:the )?weekends)\b"
)
_TAKES_INFINITIVE = r"(?:want|like|love|need|plan|hope|prefer|decide|intend|tend|use)\w*|tr[yi]\w*"
_POINTS_BACK = vocabulary("he she it they him her them his its their there that those")


class Clause(NamedTuple):
    """One thing that a sentence says.

    `lead` is the earlier words that it needs: "Ana", for the second clause of "Ana lives in Oslo
    and works at Acme". It `stands` if, with those, it means the same by itself as in the sentence.
    """

    span: Span
    lead: Span | None = None
    stands: bool = True


class _Part(NamedTuple):
    """A clause that is being parsed.

    `subject` and `verb` are the indexes in `words` of its subject and its finite verb. `joint` is
    what ties it to the clause before, such as ", and". `lead` and `stands` are as in `Clause`.
    """

    words: Words
    subject: int
    verb: int
    lead: Span | None = None
    stands: bool = True
    joint: str = ""

    @property
    def finite(self) -> str:
        return self.words.text(self.verb)

    @property
    def main(self) -> int:
        """The index of the first word after the finite verb and its adverbs."""
        return self.words.past_adverbs(self.verb + 1)

    def inner(self) -> int | None:
        """Return the index of the verb of a nested clause, as in "I think she drives"."""
        places = range(self.verb + 1, len(self.words))
        return next(filter(None, map(self.words.verb_after, places)), None)

    def subordinators(self) -> set[str]:
        places = range(self.verb + 1, len(self.words))
        return {self.words.text(at) for at in places if self.words.subordinates(at)}

    def reports(self) -> bool:
        """Whether it gives another clause as said or thought, as "I think she drives" does."""
        near = self.words.texts(self.verb, self.main + 2)
        return any(re.fullmatch(_ATTITUDE, word) for word in near) and self.inner() is not None

    def up_to(self, end: int) -> Span:
        """Return the span of this clause's words before index `end`, without any greeting."""
        return self.words[min(self.words.past_chatter(), end - 1)].start, self.words[end - 1].end

    def shared(self) -> Span | None:
        """Return the span that a second verb would share: the subject, and any phrase before it."""
        ends = range(self.subject + 1, self.verb + 1)
        end = next((at for at in ends if self.words.past_adverbs(at) == self.verb), 0)
        return self.lead or (self.up_to(end) if end else None)


def clauses(text: str, span: Span) -> list[Clause]:
    """Return the clauses of the sentence at this span, in order."""
    if not re.compile(r"(?i)[,;—–&]| -|\b(?:and|but|or)\b").search(text, *span):
        return [Clause(span)]
    words = Words(words_in(text, span))
    parts, cuts = _split(words) if len(words) <= MAX_WORDS else ([], [])
    if not cuts:
        return [Clause(span)]
    starts = [span[0], *(cut_end for _, cut_end in cuts)]
    ends = [*(cut_start for cut_start, _ in cuts), span[1]]
    spans = [_trimmed(text, start, end) for start, end in zip(starts, ends, strict=True)]
    return [_clause(text, parts, spans, at) for at in range(len(parts))]


def _trimmed(text: str, start: int, end: int) -> Span:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def _split(words: Words) -> tuple[list[_Part], list[Span]]:
    """Return the clauses, and the span of each joint between two, such as ", and"."""
    parts: list[_Part] = []
    cuts: list[Span] = []
    current, start, at = _first(words), 0, 1
    while current and at < len(words):
        # A joint is the words from `at` to `end`: a pause, a conjunction, or one of each.
        end = at
        if words.text(end) in PAUSES:
            end += 1
        if words.text(end) in JOINS and not words[end].capital:
            end += 1
        if start + current.verb + 1 < at < end < len(words):
            left = current._replace(words=Words(words[start:at]))
            joint = " ".join(word.text for word in words[at:end]).replace("&", "and")
            if right := _next(left, joint, Words(words[end:])):
                parts.append(left)
                cuts.append((words[at].start, words[end - 1].end))
                current, start = right._replace(joint=joint), end
        at = max(end, at + 1)
    return [*parts, current] if current else [], cuts


def _first(words: Words) -> _Part | None:
    """The opening clause, after any greeting, label or phrase that comes before its subject."""
    opening = words.past_chatter()
    for at in range(opening, len(words)):
        pronoun = words.text(at) in SUBJECTS and words.text(at - 1) not in JOINS
        if (
            at in (opening, words.past_phrase())
            or pronoun
            or words.text(at - 1) in (",", ":", *LIMITS)
        ):
            if words.asks(at):
                return None
            verb = words.verb_after(at)
            governs = words.text(at + 1) in OBJECTS | PREPOSITIONS or "and" in words.texts(at, verb)
            if (verb is None or governs) and words.orders(at):
                verb = words.past_adverbs(at)
            if verb is not None:
                return _Part(words, at, verb)
    return None


def _next(left: _Part, joint: str, words: Words) -> _Part | None:
    """The clause that starts after this joint, if one does."""
    last, front = left.words[-1].text, range(left.subject)
    if last in JOINS | {"of", "between", "both", "than", "the", "a", "to"}:
        return None
    if joint == ";" and (verb := words.verb_after(0)) is not None:
        return _Part(words, 0, verb)
    if joint == "so" or any(map(left.words.subordinates, front)) or left.words.asks():
        return None
    if not joint.endswith("or") and (words.asks() or (words.text(0) == "please" and words[2:])):
        return _Part(words, 0, 0)
    start = words.past_adverbs(0) or (joint in ("but", ", but", ", and") and words.past_phrase())
    if (verb := words.verb_after(start, sure=True)) is None or joint.endswith("or"):
        whole = joint.endswith("so") or left.subordinators()
        return None if whole else _predicate(left, joint, words)
    if joint in PAUSES:
        tag = len(words) - verb < 2 or re.fullmatch(_ATTITUDE, words.text(verb))
        tail = [word.text for word in left.words[left.verb :]]
        fronted = any(x in JOINS | PAUSES and y in PREPOSITIONS for x, y in pairwise(tail))
        if tag or fronted or left.subordinators() or words.text(start) == "that":
            return None
    elif joint == "and":
        ours = words.text(start) in ("i", "we")
        if left.subordinators() - (RELATIVES if ours else set()):
            return None
        opens = any(re.fullmatch(_ATTITUDE, word) for word in left.words.texts(-3, -1))
        if words.texts(start, verb + 1) in ({"i", "are"}, {"i", "were"}) or (
            opens and not left.inner()
        ):
            return None  # The "and" is inside a subject, as in "I think Tom and I are late."
    return _Part(words, start, verb)


def _predicate(left: _Part, joint: str, words: Words) -> _Part | None:
    """Parse `words` as a clause that shares the subject of `left`: "and works at Acme"."""
    verb = words.past_adverbs(0)
    word, follows = words.text(verb), words.text(verb + 1)
    if not follows or follows in PAUSES | JOINS | {"of"} or words[verb].capital:
        return None
    form, main = form_of(word), form_of(left.words.text(left.main))
    if form and form != "auxiliary" and form == main and len(left.words) == left.main + 1:
        return None  # Two verbs share what follows, as in "It was designed and built in Leeds."
    negated = bool(NEGATIONS & left.words.texts(left.subject, left.main))
    helped = left.lead if left.joint and left.lead else left.up_to(min(left.main, len(left.words)))
    if joint.endswith("or"):
        # "Or" states both things only after a negation: "She doesn't eat meat or drink alcohol."
        fits = negated and left.finite in MODALS and form == "base" and not _infinitive(left)
        return _Part(words, 0, verb, helped) if fits and not left.lead else None
    if _under_auxiliary(left, word, follows) and not NEGATIONS & words.texts(0, verb):
        if left.lead or left.inner() or _infinitive(left) or joint in PAUSES:
            return None
        return _Part(words, 0, verb, helped, not negated)
    if left.reports() and (inner := left.inner()):
        said = left._replace(subject=inner - 1, verb=inner)
        if _is_finite(said, words, verb):
            return _Part(words, 0, verb, left.up_to(inner), False)
    if not _is_finite(left, words, verb):
        return None
    if left.words.past_adverbs(left.subject) == left.verb and not left.lead:
        # The first clause has no subject before its verb, so it is an order.
        lead = left.up_to(left.verb) if left.verb > left.words.past_chatter() else None
        own = verb or word == "do"
        return _Part(words, 0, verb, None if own else lead, bool(own) or not negated)
    scoped = not verb and left.words.texts(left.subject, left.verb) & (NEGATIONS | LIMITS)
    return _Part(words, 0, verb, left.shared(), left.stands and not (scoped or left.inner()))


def _infinitive(part: _Part) -> bool:
    """Whether a clause has an infinitive, which a bare verb after "and" may continue.

    In "I want to sell the car and buy a bike", the second clause doesn't say "I buy a bike".
    """
    words = part.words
    return any(
        (form_of(words.text(at + 1)) == "base" and words.text(at + 1) != "work")
        or words.text(at + 1) in ("be", "have", "do")
        or re.fullmatch(_TAKES_INFINITIVE, words.text(at - 1))
        for at in range(part.verb, len(words))
        if words.text(at) == "to"
    )


def _under_auxiliary(left: _Part, word: str, follows: str) -> bool:
    """Whether `word` shares the "is", "has" or "can" of `left`: "can swim and drive us"."""
    form, main = form_of(word), form_of(left.words.text(left.main))
    if left.finite in BE:
        adjective = re.fullmatch(r"\w+(?:ic|[ae]nt|ible)|based|married|located", word)
        same_participle = form == main and form in ("ing", "past")
        return bool(adjective and follows in PREPOSITIONS) or same_participle
    if left.finite in HAVE:
        return form == main == "past"
    clear = word in SURELY_VERBS or follows in OBJECTS | PREPOSITIONS
    return left.finite in MODALS and left.verb > left.subject and form == "base" and clear


def _is_finite(left: _Part, words: Words, verb: int) -> bool:
    """Whether the word at `verb` is a verb that agrees with the subject of the clause before.

    Many verbs are nouns too: "She likes books and plays" ends in a list, and not in a clause.
    """
    word, follows, last = words.text(verb), words.text(verb + 1), left.words[-1]
    singular = left.finite.endswith("s") and left.words.text(left.subject) != "i"
    form = form_of(word)
    if not form and follows in OWNERS | {"a", "an", "the"} and ends_in_s(word):
        form = "s"
    if form in (None, "ing") or (form == "base" and singular):
        return False
    if form == "s" and not singular and form_of(left.finite) not in ("past", "auxiliary"):
        return False
    if form == "s" and left.words.text(left.subject) in ("i", "we", "you", "they"):
        return False
    if (form == "base" or word in ("have", "do")) and not verb and follows != "not":
        clear = word in SURELY_VERBS or follows in ("on", "at", "in")
        if _infinitive(left) or (form_of(left.finite) == "past" and not clear):
            return False
    if word in SURELY_VERBS or verb or follows in OBJECTS or follows[0].isdigit():
        return True
    if form == "past" and form_of(left.finite) != "past" and left.finite not in UNCHANGED_PAST:
        return False
    plurals = form == "s" and last.text.endswith("s") and not last.capital
    listed = (plurals or form_of(last.text) == "ing") and word.rstrip("s") not in ("live", "work")
    adverb = words.past_adverbs(verb + 1) > verb + 1
    return words[verb + 1].capital or ((adverb or follows in PREPOSITIONS) and not listed)


def _clause(text: str, parts: list[_Part], spans: list[Span], at: int) -> Clause:
    """Make the `Clause` at index `at`, deciding its `lead` and whether it `stands` by itself.

    It doesn't stand if it has a pronoun that its lead can't explain, or if another clause holds a
    hedge, a condition, a time or a source that covers it too. Those seldom reach across a "but".
    """
    part, first, (start, end) = parts[at], parts[0], spans[at]
    lead, stands = part.lead, part.stands
    if at and not part.words.asks():
        earlier = text[spans[0][0] : start].lower()
        pronouns = part.words.texts() & _POINTS_BACK
        front = first.words[first.words.past_chatter() : first.subject]
        if not lead and (lead := _antecedent(parts[at - 1], part)):
            pronouns = part.words.texts(1) & _POINTS_BACK
            if part.words.text(0) in SUBJECTS and part.words[1].start > part.words[0].end:
                start = part.words[1].start
        elif not lead and front and front[-1].text == ":":
            lead = front[0].start, front[-1].end
        if lead:
            pronouns -= OWNERS
        elif part.words.text(0) == "there":  # "There is ..." points back at nothing.
            pronouns.discard("there")
        pronouns.discard(first.words.text(first.subject))
        apart = part.joint.endswith("but") and part.words.text(part.subject) in ("i", "we")
        reported = any(each.reports() for each in parts[:at])
        timed = re.search(_TIME, earlier) and form_of(part.finite) == "past"
        limited = front or re.search(rf"{_HEDGE}|\b(?:if|unless)\b", earlier)
        scoped = reported or (timed and not front) or (limited and not lead)
        stands = stands and not pronouns and (apart or not scoped)
    later = [each for each in parts[at + 1 :] if not each.words.asks()]
    if later:
        rest = text[end : later[-1].words[-1].end + 1].lower()
        tensed = later[-1].lead and form_of(later[-1].finite) == form_of(part.finite)
        bound = CONDITIONS & later[-1].words.texts() or (tensed and re.search(_TIME, rest))
        apart = any(each.joint.endswith(("but", ";")) for each in later)
        stands = stands and not (re.search(_AFTERTHOUGHT, rest) or (bound and not apart))
    return Clause((start, end), lead, bool(stands))


def _antecedent(left: _Part, part: _Part) -> Span | None:
    """Return the span that `part`'s opening pronoun refers to, if `left` has only one choice."""
    pronoun, rest = part.words.text(0), left.words[left.verb :]
    pronoun = {"his": "he", "her": "she", "its": "it", "their": "they"}.get(pronoun, pronoun)
    if pronoun not in ("he", "she", "it", "they"):
        return None
    rivals = [
        at
        for at, (before, word) in enumerate(pairwise(rest), 1)
        if word.text in (DETERMINERS if pronoun in ("it", "they") else OWNERS)
        or (word.capital and (pronoun == "it" or before.text not in ("in", "at", "from")))
    ]
    if left.words.text(left.verb - 1) in ("this", "that"):
        return None
    if left.words.text(left.subject) not in SUBJECTS:
        return None if rivals else left.shared()
    # The subject is a pronoun itself. Only the plainest case is resolved: "I like my job and it".
    ours = left.words.text(left.subject) in ("i", "we")
    one_object = len(rest) == 3 and rest[1].text in ("my", "our", "a", "an") and set(rivals) <= {1}
    return (rest[1].start, rest[2].end) if ours and one_object else None

"""Splits a sentence into the separate things that it says. When unsure, it leaves it whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.domain.text.certainty.words import vocabulary
from stilltrue.domain.text.verbs import AUXILIARIES, BE, HAVE, MODALS, form_of, surely_a_verb
from stilltrue.domain.values import Span

MAX_WORDS = 200

_TOKEN = (
    r"`[^`]{1,300}`|\"[^\"]{1,300}\"|“[^”]{1,300}”|\([^()]{1,300}\)|\[[^\[\]]{1,300}\]"
    r"|(?<!\w)['‘][^'’]{1,300}['’](?!\w)|\w+(?:(?:[-'’./@]|://|(?<=\d)[:,](?=\d))\w+)*"
    r"|[,;:—]|(?<=\s)(?:--?|–)(?=\s)"
)
_SHORT = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_PAUSES = vocabulary(", ; — – - --")
_JOINS = vocabulary("and but so or")
_SUBJECTS = vocabulary("i we you he she they it there")
_OWNERS = vocabulary("my our your his her their its")
_DETERMINERS = _OWNERS | vocabulary("the a an this that these those every each no all some both")
_OBJECTS = _DETERMINERS | vocabulary("me us him them it you one two three four five six")
_PREPOSITIONS = vocabulary(
    "in on at to for from with by of as about into over under between during without than like"
)
_NEGATIONS = vocabulary("not never no rarely hardly seldom")
_HARMLESS = vocabulary("also still now just currently really already recently actually even longer")
_FREQUENCIES = vocabulary("always usually often sometimes only mostly please then probably maybe")
_ADVERBS = _NEGATIONS | _HARMLESS | _FREQUENCIES
_DISCOURSE = vocabulary(
    """no yes yeah yep nope ok okay oh ah well hi hello hey thanks sorry actually anyway btw fyi also
    so and but lol haha wow sure right cool great nice honestly plus now"""
)
_SUBORDINATORS = vocabulary(
    """if unless although though because cause when whenever while whereas whether where provided
    assuming once until since after before as how why what that which who whose"""
)
_CONDITIONS = vocabulary("if unless when whenever provided assuming until")
_ATTITUDE = (
    r"think|thinks|thought|believes?d?|guess|suppose|suspects?|hopes?d?|wish|doubts?|reckons?"
    r"|assumes?|says?|said|tells?|told|claim(?:s|ed)?|heard|hear|seems?|appears?|means?|imagine"
    r"|pretend|dreamt|dreamed|denie[sd]|mentioned|reported|bet|sure|true|false|possible|likely"
    r"|knows?|knew|ensures?|feel|wonder|according|apparently|supposedly|allegedly|reportedly"
)
_AFTERTHOUGHT = (
    rf"[,—–(-] ?(?:\w+ ){{0,4}}(?:{_ATTITUDE}|maybe|probably|perhaps|right)(?: \w+){{0,3}}\W*$"
    r"|\b(?:according to|i think\W*$|i guess\W*$|apparently\W*$|iirc|afaik|just kidding)"
)
_TIME = (
    r"\b(?:used to|back then|ago|yesterday|tomorrow|(?:last|next) (?:week|month|year|\w+day)"
    r"|in (?:19|20)\d\d|on \w+days|(?:at|on) (?:the )?weekends)\b"
)
_POINTS_BACK = vocabulary("he she it they him her them his its their there that those both either")


class Clause(NamedTuple):
    """`lead` is the earlier words that it needs. If it doesn't stand, even they aren't enough."""

    span: Span
    lead: Span | None = None
    stands: bool = True


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    capital: bool = False


class _Part(NamedTuple):
    """A clause's words. `subject` and `verb` are places among them: the verb is the finite one."""

    words: list[_Word]
    subject: int
    verb: int
    lead: Span | None = None
    stands: bool = True


def clauses(text: str, span: Span) -> list[Clause]:
    """Return the clauses of the sentence at this span, in order."""
    if not re.compile(r"(?i)[,;—–]| -|\b(?:and|but|so|or)\b").search(text, *span):
        return [Clause(span)]
    words = list(_words(text, span))
    if len(words) > MAX_WORDS:
        return [Clause(span)]
    parts, cuts = _split(words)
    if not cuts:
        return [Clause(span)]
    starts = [span[0], *(after for _, after in cuts)]
    ends = [*(before for before, _ in cuts), span[1]]
    spans = [
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
        for start, end in zip(starts, ends, strict=True)
    ]
    return [_clause(text, parts, spans, at) for at in range(len(parts))]


def _words(text: str, span: Span) -> Iterator[_Word]:
    """Code, a quotation or a bracket is one word, and a contraction is two."""
    for token in re.compile(_TOKEN).finditer(text, *span):
        word, (start, end) = token[0].lower().replace("’", "'"), token.span()
        word = {"im": "i'm", "ive": "i've", "cannot": "can't"}.get(word, word)
        stem, _, ending = word.partition("'")
        negative = re.fullmatch(r"(do|does|did|is|are|was|were|has|have|had|ca|wo|\w+ld)n'?t", word)
        if negative:
            yield _Word({"ca": "can", "wo": "will"}.get(negative[1], negative[1]), start, end)
            yield _Word("not", end, end)
        elif ending in _SHORT and (stem in _SUBJECTS or stem in ("that", "what", "who")):
            yield _Word(stem, start, start + len(stem))
            yield _Word(_SHORT[ending], start + len(stem), end)
        else:
            yield _Word(word, start, end, token[0][0].isupper() and word != "i")


def _split(words: list[_Word]) -> tuple[list[_Part], list[Span]]:
    parts: list[_Part] = []
    cuts: list[Span] = []
    opened, start, at = None, 0, 1
    while at < len(words):
        end = at + (words[at].text in _PAUSES)
        end += end < len(words) and words[end].text in _JOINS and not words[end].capital
        if end > at and end < len(words):
            left = opened._replace(words=words[start:at]) if opened else _first(words[:at])
            joint = [word.text for word in words[at:end]]
            if left and left.verb < len(left.words) and (right := _next(left, joint, words[end:])):
                parts.append(left)
                cuts.append((words[at].start, words[end - 1].end))
                opened, start = right, end
        at = max(end, at + 1)
    return [*parts, opened] if opened else [], cuts


def _text(words: list[_Word], at: int) -> str:
    return words[at].text if 0 <= at < len(words) else ""


def _past_adverbs(words: list[_Word], at: int) -> int:
    while _text(words, at) in _ADVERBS or re.fullmatch(r"\w{3,}[^ipl]ly|\w+ally", _text(words, at)):
        at += 1
    return at


def _first(words: list[_Word]) -> _Part | None:
    """The opening clause, after any label, greeting or phrase that comes before its subject."""
    for at, word in enumerate(words):
        pronoun = word.text in _SUBJECTS and _text(words, at - 1) not in ("thank", "and")
        if at == 0 or pronoun or _text(words, at - 1) in (",", ":", *_DISCOURSE):
            if word.text in _DISCOURSE:
                continue
            verb = _verb_of(words, at, sure=False)
            if verb is None and not pronoun and _orders(words, at):
                verb = _past_adverbs(words, at)
            if verb is not None:
                return _Part(words, at, verb)
    return None


def _orders(words: list[_Word], at: int) -> bool:
    verb = _text(words, _past_adverbs(words, at))
    return verb == "do" or form_of(verb) in ("base", "s")


def _verb_of(words: list[_Word], at: int, *, sure: bool) -> int | None:
    """Where the finite verb is, if a subject starts here. After "and" it has to be sure."""
    first = _text(words, at)
    if first in _SUBJECTS:
        verb = _past_adverbs(words, at + 1)
        word = _text(words, verb)
        if first in ("there", "it", "you"):
            return verb if form_of(word) not in (None, "ing") else None
        closed = (_PREPOSITIONS - {"like"}) | _JOINS | _DETERMINERS | {"too"}
        return verb if word.isalpha() and word not in closed else None
    if first in _PREPOSITIONS | AUXILIARIES | (_SUBORDINATORS - {"that"}) | (_ADVERBS - {"no"}):
        return None
    for place in range(at + 1, min(at + (5 if sure else 9), len(words))):
        before, verb = words[place - 1], _past_adverbs(words, place)
        word, form = _text(words, verb), form_of(_text(words, verb))
        if words[place].text in _SUBJECTS | _SUBORDINATORS | _PAUSES | {":"}:
            return None
        if sure and (words[place].text in _JOINS or words[place].text in _DETERMINERS):
            return None
        bare = before.text in (_DETERMINERS - {"this", "that"}) | _PREPOSITIONS
        if form in (None, "ing") or bare or words[verb].capital or verb + 1 == len(words) * sure:
            continue
        named = before.capital or first in _OWNERS
        follows = _text(words, verb + 1)
        if form == "auxiliary" or (surely_a_verb(word) and (named or form != "past" or not sure)):
            return verb
        if form == "base" and not before.text.endswith("s") and _text(words, place - 2) != "and":
            continue
        if follows in _OBJECTS or ((named or not sure) and follows not in ("by", "of", "", "and")):
            return None if form_of(follows) == "auxiliary" and sure else verb + (follows in BE)
    return None


def _asks(words: list[_Word]) -> bool:
    first, second = _text(words, 0), _text(words, 1)
    if first in ("what", "how", "where", "why", "which", "when", "who"):
        inverted = _text(words, 2) in _SUBJECTS | _DETERMINERS and first != "which"
        return second == "about" or (second in AUXILIARIES and inverted and first != "who")
    asked = first in AUXILIARIES and second in _SUBJECTS and len(words) > 3
    return asked or (first == "please" and len(words) > 2)


def _next(left: _Part, joint: list[str], words: list[_Word]) -> _Part | None:
    """The clause that starts after this joint, if one does."""
    before = [word.text for word in left.words]
    said = before[left.verb + 1 :]
    if not said or before[-1] in _PREPOSITIONS | _JOINS | _DETERMINERS - {"that", "her", "this"}:
        return None
    if joint == [";"] and (verb := _verb_of(words, 0, sure=False)) is not None:
        return _Part(words, 0, verb)
    if _CONDITIONS & {*before[: left.subject]} or _SUBORDINATORS & {*before[: left.subject][-1:]}:
        return None
    if _asks(words) and joint[-1] != "or":
        return _Part(words, 0, 0)
    under = _subordinate(left)
    attitude = re.fullmatch(_ATTITUDE, before[left.verb]) and not _embeds(left)
    if joint[-1] == "so" and len(joint) == 1:
        return None
    start = _past_adverbs(words, 0)
    verb = _verb_of(words, start, sure=True)
    if verb is not None and joint[-1] != "or":
        if under and not (joint[-1] == "but" or joint[1:]):
            return None
        if attitude and words[start].text not in _SUBJECTS - {"i"} and joint == ["and"]:
            return None  # "I think Tom and I are late."
        tag = len(words) - verb < 2 or re.fullmatch(_ATTITUDE, words[verb].text)
        if joint[-1] in _PAUSES and (tag or len(said) < 2 - (before[left.verb] in BE)):
            return None
        return _Part(words, start, verb)
    return None if under or joint[-1] == "so" else _shares_subject(left, joint, words)


def _subordinate(part: _Part) -> bool:
    """Whether a clause within it is still open, which whatever follows may belong to."""
    for at in range(part.verb + 1, len(part.words)):
        word = part.words[at].text
        if word in ("until", "since", "after", "before", "as", "once", "that"):
            relative = word == "that" and form_of(_text(part.words, at + 1)) not in (None, "ing")
            if relative or _verb_of(part.words, at + 1, sure=False) is not None:
                return True
        elif word in _SUBORDINATORS:
            return True
    return False


def _embeds(part: _Part) -> int | None:
    """Where the verb of a clause within it is, as in "I think she drives"."""
    found = (_verb_of(part.words, at, sure=False) for at in range(part.verb + 1, len(part.words)))
    return next(filter(None, found), None)


def _shares_subject(left: _Part, joint: list[str], words: list[_Word]) -> _Part | None:
    verb = _past_adverbs(words, 0)
    word, follows = _text(words, verb), _text(words, verb + 1)
    form, before = form_of(word), [each.text for each in left.words]
    finite, main = before[left.verb], _past_adverbs(left.words, left.verb + 1)
    if not follows or follows in _PAUSES | _JOINS | {"of"} or words[verb].capital:
        return None
    subject = _subject(left)
    helped = (subject[0], left.words[main - 1].end) if not left.lead else None
    negated = bool(_NEGATIONS & {*before[left.subject : main]})
    listed = joint[-1] in _PAUSES
    adjective = re.fullmatch(r"\w+(?:ic|ant|ent|ible|ed)", word) and follows in _PREPOSITIONS
    if len(before) == main + 1 and form_of(before[-1]) == form != "auxiliary" and joint != ["or"]:
        return None  # "It was designed and built in Leeds."
    if (
        finite in BE
        and (adjective or form == "ing")
        and (form != "past" or follows in ("in", "by"))
    ):
        parallel = form != "ing" or form_of(_text(left.words, main)) == "ing"
        fits = parallel and joint[-1] == "and" and helped and not negated
        return _Part(words, 0, verb, helped) if fits and not _embeds(left) else None
    clear = follows in _OBJECTS or follows[0].isdigit() or words[verb + 1].capital or verb > 0
    likely = follows in _PREPOSITIONS and form_of(before[-1]) != "ing" and before[-1][-1] != "s"
    if form in (None, "ing") or not (clear or surely_a_verb(word) or (likely and not listed)):
        return None
    bare = form == "base" or word in ("have", "do")
    infinitive = any(
        x == "to" and form_of(y) in ("base", "auxiliary") or y == "be"
        for x, y in zip(before[main:], before[main + 1 :], strict=False)
    )
    modal = finite in MODALS and left.verb > left.subject
    if joint[-1] == "or":
        return _Part(words, 0, verb, helped) if bare and modal and negated and helped else None
    if bare and infinitive and not (verb or _text(words, 1) == "not"):
        return None
    if bare and modal and not verb and follows != "not" and joint[-1] != "but":
        return _Part(words, 0, verb, helped or subject, bool(helped) and not negated)
    if form == "past" and finite in HAVE and form_of(_text(left.words, main)) == "past" and helped:
        return _Part(words, 0, verb, helped, not negated)
    inner = _embeds(left)
    singular = finite.endswith("s") and finite != "pass"
    if inner and re.fullmatch(_ATTITUDE, finite):
        return _Part(words, 0, verb, (subject[0], left.words[inner - 1].end), False)
    if (form == "base" and singular) or (
        form == "s" and before[left.subject] in ("i", "we", "you")
    ):
        return None
    if form == "s" and form_of(finite) == "base":
        return None
    scoped = {*before[left.subject : left.verb]} & (_NEGATIONS | _FREQUENCIES)
    if left.verb == left.subject or before[left.subject] in _ADVERBS:  # An order has no subject.
        if verb or word == "do" or left.lead:
            return _Part(words, 0, verb, left.lead)
        lead = (subject[0], left.words[left.verb - 1].end) if left.verb else None
        return _Part(words, 0, verb, lead, finite != "do" and not negated)
    return _Part(words, 0, verb, subject, left.stands and not inner and not (scoped and not verb))


def _subject(part: _Part) -> Span:
    """Its subject, with any label or phrase before that, and without a greeting."""
    if part.lead:
        return part.lead
    words, end = part.words, part.verb
    while end > part.subject + 1 and words[end - 1].text in _ADVERBS:
        end -= 1
    return words[_opening(part)].start, words[max(end - 1, 0)].end


def _opening(part: _Part) -> int:
    line = " ".join(word.text for word in part.words[: part.subject]) + " "
    chatter = re.match(rf"(?:(?:{'|'.join(_DISCOURSE)}|by the way|thank you|[,:]) )*", line)
    return chatter[0].count(" ") if chatter else 0


def _clause(text: str, parts: list[_Part], spans: list[Span], at: int) -> Clause:
    """Settles what the other clauses do to this one."""
    part, first, (start, end) = parts[at], parts[0], spans[at]
    lead, stands = part.lead, part.stands
    earlier, later = text[spans[0][0] : start].lower(), text[end : spans[-1][1]].lower()
    asks = _asks(part.words)
    if at and not asks:
        front = first.words[_opening(first) : first.subject]
        own = {word.text for word in part.words} & _POINTS_BACK
        if front and not lead:
            lead, stands = (front[0].start, front[-1].end), stands and front[-1].text == ":"
        if not lead and (noun := _antecedent(parts[at - 1], part)):
            lead = noun
            own = {word.text for word in part.words[1:]} & _POINTS_BACK
            if part.words[1].start > part.words[0].end:
                start = part.words[1].start
        if part.lead:
            own -= {"his", "her", "their", "its"}
        own -= {first.words[first.subject].text, *["there"] * (part.words[0].text == "there")}
        reports = any(
            re.fullmatch(_ATTITUDE, word.text) and (_embeds(each) or _subordinate(each))
            for each in parts[:at]
            for word in each.words[each.verb : each.verb + 4]
        )
        hedged = not lead and re.search(r"\b(?:maybe|perhaps|probably|might|if|unless)\b", earlier)
        timed = re.search(_TIME, earlier) and form_of(part.words[part.verb].text) == "past"
        stands = stands and not (own or reports or hedged or (timed and not front))
    if later and not _asks(parts[-1].words):
        limited = _CONDITIONS & {word.text for word in parts[-1].words}
        timed = parts[-1].lead and re.search(_TIME, later)
        stands = stands and not (limited or timed or re.search(_AFTERTHOUGHT, later))
    return Clause((start, end), lead, bool(stands))


def _antecedent(left: _Part, part: _Part) -> Span | None:
    """The last clause's subject, if this one's is a pronoun that could mean nothing else there."""
    if part.words[0].text not in ("he", "she", "it", "they") or left.verb <= left.subject:
        return None
    if left.words[left.subject].text in _SUBJECTS:
        return None
    rest = left.words[left.verb :]
    for before, word in zip(rest, rest[1:], strict=False):
        person = word.text in _OWNERS or (word.capital and before.text not in ("in", "at", "from"))
        if person or (part.words[0].text in ("it", "they") and word.text in _DETERMINERS):
            return None
    return _subject(left)

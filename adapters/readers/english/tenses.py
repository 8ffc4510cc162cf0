"""Classifies a dated clause by tense and kind of event. Callers put "@" in place of the date.

A memory is given an end only if it matches a pattern for something that passes, such as an
appointment. Whatever these patterns don't recognise gets none, and so stays live.
"""

import re
from enum import Enum, auto

from stilltrue.adapters.readers.english.verbs import IRREGULAR_PAST, UNCHANGED_PAST

_IS = r"(?:\b(?:am|is|are|be|im)|'[smre]+)"
_PAST = (
    r"\b(?:(?:was|were|had|did)(?:n'?t)?|been|\w{2,}[^e\W]ed|since|woke|rode|drew|sat|stood|fed|led"
    rf"|shot|rang|tore|{'|'.join(sorted(IRREGULAR_PAST))})\b"
)
_NOT_PAST = (
    rf"(?:{_IS}|\b(?:being|get|gets|getting|isn't|aren't|an?|the|my|our|so|very)) "
    r"(?:(?:\w+ly|not|now|still|all|so|very) )?\w+|(?:\bhave|\bhas|'ve|'s) got\b"
)
_ARRANGED = (
    r"(?:\b(?:was|were|been) )?\b(?:booked|(?:re)?scheduled|planned|arranged|moved|postponed|pushed"
    r"|extended)\b(?=(?: .*)? (?:for|to) @)"
)
_EITHER_WAY = rf"\b(?:i|we|he|she|they) (?:{'|'.join(sorted(UNCHANGED_PAST))})\b"
_LOOKS_ON = (
    r"\b(?:said|told|heard|thought|and|learn\w+|that|\w+ed to(?! [A-Z]))\b.*@|\b"
    r"(?:for|to|by|until) @"
)
_FUTURE = (
    rf"\b(?:will|won't|shall|gonna)\b|'ll\b|{_IS} (?:\w+ )?"
    rf"(?!\w*thing|morning|evening)\w{{2,}}ing\b"
)
_NEGATED = r"\b(?:not|no|never|nothing|dont|wont|doesnt)\b|n't\b"
_BARRED = (
    r"\bcan(?:'t|not| not)\b|(?:\bnot|n't) (?:be )?"
    r"(?:able|allowed|available|(?!start|com|mov|open)\w+ing)\b"
    r"|^no (?!one\b)\w+(?: or \w+)? (?=until|till?\b)"
)

_DAILY = r"\b(?:daily|(?:every|each) (?:day|morning|evening|night))\b"
_WEEKLY = r"\b(?:weekly|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends)\b"
_RECURS = (
    r"\b(?:every|each|monthly|yearly|annual(?:ly)?|always|usually|often|normally|typically"
    r"|sometimes"
    r"|birthday|bday|anniversary|born|for example|e\.g|such as)\b"
    r"|\b(?:week|year|sprint|cycle|season) (?:starts|begins|ends|runs)\b"
)
_DEADLINE = r"\b(?:due|deadline|expir\w+|renew\w*|date|cut-?off)\b|\b(?:by|before|after) @"
_CHANGE = (
    r"\b(?:(?:mov|relocat|retir|chang|clos|leav|graduat|replac|upgrad|migrat|increas|decreas|ris"
    r"|renam|merg|releas|remov|deprecat|becom|emigrat|divorc)(?:es?|ing|ed)|(?:start|begin|switch"
    r"|join|quit|stop|launch|open|end|finish|turn|sell|buy|adopt|sign|drop|cancel|resign|transfer"
    r"|shut)(?:e?s|\w?ing|\w?ed)?|(?:first|last) day|married|for good|to live|permanent\w*"
    r"|(?:tak|go)\w* (?:over|up|down|live|effect))\b"
)
_OCCASION = (
    "appointment|appt|dentist|doctor|doctor's|vet|check-?up|interview|exam|flight|wedding|funeral"
    "|party|concert|gig|recital|reservation|haircut|surgery|operation|scan|conference|workshop"
    "|presentation|audition|hearing|viewing|offsite|marathon|tournament|festival|barbecue|bbq"
    "|(?:driving|blood|eye) test"
)
_ROUTINE = (
    "meeting|call|dinner|lunch|brunch|breakfast|drinks|coffee|game|match|race|test|class|lesson"
    "|session|demo|review|show|movies?|trip|visit|shift|train|talk|practice|physio|therapy"
)
_GOES = (
    rf"{_IS} (?:seeing|meeting|visiting|flying|attending|hosting|coming over|going (?:out|\w+ing"
    r"|to (?:the|an?|see|visit|watch)))\b|\b(?:i|we) fly\b|^(?:seeing|meeting|visiting|flying)\b"
)
_AT = r"(?: (?:at|from) [\d:.]+ ?(?:[ap]m)?)?"
_DETAIL = r"(?: (?:with|at|in|to|for|about) (?:(?!is\b|are\b)[\w.':]+ ?){1,4}?){0,2}"
_IS_THEN = (
    rf"(?:(?:'s| is| are| was| will be| has been)(?: now)?)?(?: \w+ed| (?:in|at) \w+)?,?{_AT} "
    r"(?:on |for |to )?@"
)
_PASSING = (
    rf"(?:^|{_IS} (?:(?:\w+ly|still|also|now|all) )?)"
    r"(?:away|off(?! to)|ooo|busy|sick|ill|injured|closed"
    r"|out(?= @| of (?:the )?(?:office|town))|unavailable|abroad|travell?ing|staying|covering"
    r"|working (?:from|remotely|late|nights)|wfh|on (?:call|leave|holiday|vacation|crutches|duty)"
    r"|in (?:hospital|town|(?-i:[A-Z]\w+)))\b"
)
_SAYS_MORE = (
    r"\b(?:who|which|that|because|cause|since|so|but|though|although|if|unless|when|while|where|as"
    rf"|after|then|love|like|hate|prefer|new)\b|[;(]|{_IS} an? |\w, (?!@|at \d|i\b|we\b)"
    r"|(?:\w+\W+){3}and\b"
)
_JOINT = r"[;—–] ?| - |,? \b(?:so|but|because|which means)\b |, (?:and )?"
_STILL_IN_FORCE = (
    r"(?:\bhave|\bhas|'ve|'s) (?:\w+ ){1,2}(?:\w+ )*?(?:until|till?|through) @"
    r"|\b(?:told|advised|asked|ordered) (?:me |us )?(?:not )?to\b"
)
_AWAITS = (
    r"\b(?:(?<!ing )with|up until|ha(?:ve|s) (?:until|till?)|(?:wait|postpon|delay|defer)\w*)\b"
)
_LASTS = r"\bfor (?:\w+ ){1,3}(?:night|day|week|fortnight|month|year)s?\b|\b(?:until|till?)\b"


class Tense(Enum):
    PAST = auto()
    PRESENT = auto()
    FUTURE = auto()
    UNCLEAR = auto()


class Kind(Enum):
    PASSING = auto()
    CHANGE = auto()
    PLAN = auto()
    DEADLINE = auto()
    OTHER = auto()


def tense_of(clause: str) -> Tense:
    """Whether the clause puts its date in the past or in the future.

    It is unclear in "I decided to leave on Friday", where the date may go with either verb.
    """
    past = _has(_PAST, re.sub(_NOT_PAST, "", re.sub(_ARRANGED, "", clause), flags=re.I))
    if _has(r"\bsince @", clause):
        return Tense.PAST
    if _has(_FUTURE, clause):
        return Tense.UNCLEAR if past and not _has(f"(?:{_FUTURE})[^,]*@", clause) else Tense.FUTURE
    if _has(_EITHER_WAY, clause) or (past and _has(_LOOKS_ON, clause)):
        return Tense.UNCLEAR
    return Tense.PAST if past else Tense.PRESENT


def tense_of_limit(clause: str) -> Tense:
    """The tense of the words that "until @" limits, without any cause that is told before them.

    In "I hurt my foot, so no football until @", only the cause is past.
    """
    limited = next(part for part in re.split(_JOINT, clause, flags=re.I) if "@" in part)
    if len(limited.partition("@")[0].split()) < 3:  # As in "I lived there, until @".
        limited = clause
    tense = tense_of(limited)
    return Tense.PRESENT if tense is Tense.UNCLEAR and _has(_STILL_IN_FORCE, limited) else tense


def is_occasion(clause: str) -> bool:
    """Whether the clause tells of one passing state or event, and not of a rule or a season."""
    event = rf"\b(?:{_OCCASION}){_DETAIL}(?:'s| is| are| runs)\b"
    return _has(rf"{_PASSING}|{_GOES}|{_FUTURE}|{event}|\b(?:i|we) can(?:'t|not)", clause)


def is_personal(clause: str) -> bool:
    """Whether the clause is about a person, and so unlikely to state a rule."""
    return _has(r"\b(?:i|im|my|we|he|she)\b|^(?:away|off|ooo|out|on|no)\b", clause)


def recurs(sentence: str, *, limited: bool, weekday: bool) -> bool:
    """Whether the sentence's date recurs, as a birthday or "on Mondays" does.

    `limited` means that the date is an end, so "every day until Friday" names just one Friday.
    `weekday` means that the date is a weekday's name.
    """
    rest = re.sub(_DAILY, "", sentence, flags=re.I) if limited else sentence
    weekly = _has(_WEEKLY, rest) and (weekday or not limited)
    return weekly or _has(f"{_DAILY}|{_RECURS}", rest)


def announces(clause: str) -> bool:
    """Whether "in two weeks" is a time to come, and not the time that something takes."""
    able = _has(rf"{_NEGATED}|\b(?:can|could)\b", clause) or tense_of(clause) is Tense.PAST
    return not able and _has(rf"{_FUTURE}|{_IS} @|\b(?:i|we) (?:have an?|{_CHANGE})", clause)


def says_no_more(clause: str, others: list[str]) -> bool:
    """Whether nothing in the sentence would outlast the date."""
    if _has(_SAYS_MORE, re.sub(r"^(?:\w+,|by the way,|so|but) ", "", clause, flags=re.I)):
        return False
    return all(_has(_PASSING, other) or other.endswith("?") for other in others)


def holds_until(clause: str) -> bool:
    """Whether what the clause says ends at its date.

    "I can't train until May" does. "It doesn't open until May" tells of something that begins then.
    """
    negated = _has(_NEGATED, re.sub(_BARRED, "", clause, flags=re.I))
    if negated and _has(r"\b(?:until|till?)\b", clause):
        return False
    return not _has(_AWAITS, clause)


def kind_of(clause: str, *, once: bool, monthly: bool) -> Kind:
    """What sort of thing happens at the clause's date.

    `once` is whether the date can only be one occasion: a bare "on Monday" may be a habit.
    `monthly` is whether it is only a day of the month, such as "the 3rd".
    """
    if _has(_DEADLINE, clause):
        return Kind.OTHER if monthly else Kind.DEADLINE
    if _has(_NEGATED, clause):
        return Kind.OTHER
    once = once or _has(rf"\b(?:have|has|got) an? |{_ARRANGED}", clause)
    nouns = f"{_OCCASION}|{_ROUTINE}" if once else _OCCASION
    noun = rf"\b(?:{nouns}){_DETAIL}"
    named = rf"{noun}{_IS_THEN}|@.*\b(?:have|has|got) an? (?:\w+ )?{noun}\W*$"
    timed = rf"(?:\b(?:have|has|got) an? (?:\w+ ){{1,3}}|{_IS} )(?:on )?@,? at \d"
    event = _has(f"{named}|{_GOES}", clause) or (once and _has(timed, clause))
    if _has(_CHANGE, re.sub(f"{_PASSING}|{_ARRANGED}", "", clause, flags=re.I)):
        habit = not once and (monthly or _has(r"\b(?:open|close)s?\b", clause))
        return Kind.OTHER if habit or _has(r"\bnow\b", clause) else Kind.CHANGE
    if event or (_has(_PASSING, clause) and (once or _has(r"^(?:i|we)\b", clause))):
        return Kind.DEADLINE if _has(_LASTS, clause) else Kind.PASSING
    return Kind.PLAN if _has(_FUTURE, clause) and not _has(_LASTS, clause) else Kind.OTHER


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.I) is not None

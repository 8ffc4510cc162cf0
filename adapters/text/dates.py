"""When what a sentence says falls due, and when it ends. A wrong end retires a true memory."""

import re
from datetime import date, datetime, time

from stilltrue.adapters.text.calendar import clock_of, days_of, mentions
from stilltrue.domain.text.clauses import clauses
from stilltrue.domain.text.timing import Timing
from stilltrue.domain.text.verbs import IRREGULAR_PAST
from stilltrue.domain.values import DAY

_LONGEST = 600

_NOT_SAID = r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|\S*://\S+"
_RECURS = (
    r"\b(?:every|each|daily|weekly|monthly|yearly|annual(?:ly)?|always|usually|often|normally"
    r"|typically|sometimes|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|birthday|bday"
    r"|anniversary|born|for example|e\.g|such as)\b"
)
_BLURS = (
    r"(?:\b(?:or|and|to|through|thru|between|around|about|before|after|by|since|least|early|mid|late"
    r"|of|a|black|good|(?:week|fortnight)s?(?: on| from)?)|\d ?[-–&,]|~) ?$"
)
_BLURS_AFTER = r" ?(?:[-–&]|or|and|to|through) ?(?:the )?\d(?!\d?[:.]\d|\d? ?[ap]m)| ?(?:or|-?ish|week|after|at the earliest|at least)\b"
_UNTIL = (
    r"\b(?:until|till?|through|thru|up to)(?: and including)?(?: [\d:]+ ?(?:[ap]m)?(?: on)?)? $"
)
_FROM = r"\b(?:from|as of|effective|starting|beginning)(?: on| from| in)? $"
_PAST = (
    rf"\b(?:was|were|had|did)(?:n'?t)?\b|\b(?:{'|'.join(IRREGULAR_PAST)})\b|\b\w{{2,}}[^e\W]ed\b"
)
_NOT_PAST = (
    r"(?:\b(?:am|is|are|be|being|get|gets|getting|isn't|aren't|im|a|an|so|very)|'[smre]+) "
    r"(?:(?:\w+ly|not|now|still|all|so|very) )?\w+|(?:\bhave|\bhas|'ve|'s) got\b"
    r"|\b(?:booked|scheduled|planned)\b(?= for| on| at)"
)
_AHEAD = (
    r"\b(?:will|won't|shall|gonna)\b|'ll\b"
    r"|(?:\b(?:am|is|are|im)|'[smre]+) (?:\w+ )?(?!\w*thing|morning|evening)\w{2,}ing\b"
)
_NEGATED = r"\b(?:not|no|never|nothing|dont|wont|doesnt)\b|n't\b"
_BARRED = r"\bcan(?:'t|not| not)\b|(?:\bnot|n't) (?:be )?(?:able|allowed|available|\w+ing)\b"
_CHANGE = (
    r"\b(?:(?:mov|relocat|retir|chang|clos|leav|graduat|replac|upgrad|migrat|increas|decreas|ris"
    r"|renam|merg|releas|remov|deprecat|becom|emigrat|divorc|mak)(?:es?|ing|ed)|(?:start|begin"
    r"|switch|join|quit|stop|launch|open|end|finish|turn|sell|buy|adopt|sign|drop|cancel|resign"
    r"|transfer|shut|enrol|pick|get)(?:e?s|\w?ing|\w?ed)?|new|first day|last day|married|engaged"
    r"|(?:tak|go)\w* (?:over|up|down|live|effect)|back|home|for good|permanent\w*|off to)\b"
)
_DEADLINE = r"\b(?:due|deadline|expir\w+|renew\w*|date|cut-?off)\b"
_OCCASION = (
    r"\b(?:appointment|appt|dentist|doctor|vet|check-?up|interview|exam|flight|wedding|funeral"
    r"|party|concert|gig|recital|reservation|haircut|surgery|operation|scan|conference|workshop"
    r"|presentation|audition|hearing|viewing|offsite|marathon|tournament|festival|barbecue|bbq)\b"
)
_OUTING = (
    r"\b(?:meeting|call|dinner|lunch|brunch|breakfast|drinks|game|match|race|test|class|lesson"
    r"|session|demo|review|show|movies?|trip|visit|shift|train|seeing|visiting|flying|attending"
    r"|hosting|going (?:out|camping|hiking|shopping|fishing|to (?:the|a|see|visit|watch)))\b"
)
_PASSING = (
    r"(?:^|\b(?:am|is|are|be|im)\b|'[smre]+) ?(?:\w+ )?(?:away|off|out|ooo|busy|sick|ill|injured|closed"
    r"|unavailable|abroad|travell?ing|staying|covering|working (?:from|remotely|late|nights)"
    r"|on (?:call|leave|holiday|vacation|crutches|duty)|in (?:hospital|town|(?-i:[A-Z])))"
)
_SAYS_MORE = (
    r"\b(?:who|which|that|because|cause|since|so|but|though|although|if|unless|when|while|where|as"
    r"|after|then|love|like|hate|prefer)\b|[;(]|(?:\b(?:am|is|are|im)|'[smre]+) an? "
)
_LASTS = r"\bfor (?:\w+ ){1,3}(?:night|day|week|fortnight|month|year)s?\b|\b(?:until|till?)\b"
_ZONE = r"\b(?:UTC|GMT|[ECMP][SD]?T|BST|CES?T|IST|JST|AE[SD]T)\b"


def timing(sentence: str, at: datetime) -> Timing:
    """Read the sentence's one date, as it was meant at this time and in this offset."""
    if len(sentence) > _LONGEST:
        return Timing()
    text = re.sub(_NOT_SAID, "_", " ".join(sentence.replace("’", "'").split()))
    found = mentions(text)
    if len(found) != 1 or _has(_RECURS, text):
        return Timing()
    mention, kind, today = found[0], found[0].lastgroup, at.date()
    before, after = text[: mention.start()], text[mention.end() :]
    until, begins = _has(_UNTIL, before), _has(_FROM, before)
    past = _has(_PAST, re.sub(_NOT_PAST, "", text, flags=re.I)) and not _has(_AHEAD, text)
    days = days_of(mention, today, past=past or _has(r"\bsince $", before))
    if not days or re.match(_BLURS_AFTER, after, re.I):
        return Timing()
    rough = kind == "distance" and "day" not in mention[0]
    if kind == "distance" and "ago" not in mention[0] and (past or _has(_NEGATED, before)):
        return Timing()  # "I haven't slept in two days."
    dated = bool(re.search(r"\d{4}", mention[0]))
    on = days.first if days.first == days.last and not (rough or dated) else None
    if days.last < today or text.endswith("?"):
        return Timing(on)
    words = f"{before}_{after}"
    moved = _has(r"\b(?:moved|rescheduled|postponed|pushed|changed)(?: back)? to $", before)
    if _has(_BLURS, before) and not (until or begins or moved):
        return Timing(on if _has(r"\b(?:by|before|after|since) $", before) else None)
    end = _start(days.last + DAY, at)
    alone = not past and _alone(text, mention.start())
    if until or kind == "length" or "rest of" in mention[0]:
        denied = _has(_NEGATED, re.sub(_BARRED, "", before, flags=re.I)) and until
        lasting = _has(r"\b(?:up )?until today|\b(?:wait|postpon|delay|defer)\w*", text)
        return Timing(on, ends=end if alone and not (denied or lasting) else None)
    clock = clock_of(text) if days.first == days.last else None
    due = _start(days.first, at, clock)
    known = due > at and (days.first == days.last or begins) and not _has(_ZONE, text, 0)
    if _has(_DEADLINE, words) or past or (_has(_NEGATED, words) and not begins):
        return Timing(on)
    if begins:
        return Timing(on, due if known else None)
    passing = _has(_PASSING, words) and kind in ("near", "period", "weekday", "calendar")
    if _has(_CHANGE, re.sub(_PASSING + r"(?: home)?", "", words, flags=re.I)):
        habit = kind in ("weekday", "nth") and _has(r"\b(?:open|close)s?\b", words)
        return Timing(on, due if known and not habit else None)
    ahead = _has(_AHEAD, words)
    once = kind in ("near", "period", "distance") or dated or _has("^(?:this|next)", mention[0])
    once = once or ahead or _has(r"\b(?:have|has|got) an? ", before)
    event = _has(_OCCASION, words) or (once and (_has(_OUTING, words) or clock is not None))
    passing = passing and (once or _has(r"^(?:i|we)\b", words))
    brief = (days.last - days.first).days < 31 and kind != "month" and not rough
    over = (event or passing) and alone and brief and not _has(_LASTS, words)
    return Timing(
        on,
        due if known and (event or passing or ahead) else None,
        end if over and not _has(_ZONE, text, 0) else None,
    )


def _has(pattern: str, text: str, flags: int = re.I) -> bool:
    return re.search(pattern, text, flags) is not None


def _start(day: date, at: datetime, clock: time | None = None) -> datetime:
    return datetime.combine(day, clock or time(), at.tzinfo)


def _alone(text: str, place: int) -> bool:
    """Whether the sentence says nothing that would outlast its date."""
    if _has(_SAYS_MORE, text):
        return False
    spans = (clause.span for clause in clauses(text, (0, len(text))))
    return all(start <= place < end or _has(_PASSING, text[start:end]) for start, end in spans)

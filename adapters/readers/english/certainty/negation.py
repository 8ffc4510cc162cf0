"""Negation: what a sentence denies, and whether a statement affirms it all the same."""

from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from stilltrue.adapters.readers.english.certainty.clauses import Clause
from stilltrue.adapters.readers.english.certainty.marker import Form
from stilltrue.adapters.readers.english.certainty.scope import Parse
from stilltrue.adapters.readers.english.certainty.words import Phrases, content, vocabulary
from stilltrue.domain.values import Span

_LOOKALIKES = Phrases(
    "not (?:only|just|merely|least|to mention|surprisingly)|(?:whether|like it) or not|or not$",
    "no (?:doubt|wonder|matter|worries)|no (?:more|less|fewer|later|earlier) than|no \\d+|^no$",
    "(?:nothing|none) (?:but|other than)|without (?:a )?(?:doubt|question|fail)|never mind",
    "can not (?:wait|help)|why not|not forget|to none|if not$|^no problem$",
)
NEGATION = Phrases(
    "no longer|no one|not|never|no|none|nobody|nothing|nowhere|neither|nor|without",
    "hardly|scarcely|rarely|seldom|unable|fail(?:s|ed|ing)? to|(?:refuse[sd]?|decline[sd]?) to",
    "lack(?:s|ed|ing)?|absence of|yet to",
)
# Words with a negative meaning, by which a statement may keep its source's negation: "failed" for
# "did not pass".
NEGATIVE_SENSE = Phrases(
    "(?:fail|stop|stopp|ceas|dropp|drop|remov|disabl|reject|refus|declin|deni|block|bann|avoid"
    "|exclud|omitt|skipp|skip|miss|lack|discontinu|retir|abandon|prohibit|cancell?|dislik|prevent)"
    "(?:e|es|s|ed|ing|ure)?",
    "quits?|left|gave up|used to|absent|zero|off|forbid(?:s|den)?|impossible|false|wrong"
    "|former(?:ly)?",
    "closed|shut|down|optional|broken|empty|instead of|rather than|free of|\\w{1,20}-free"
    "|non-?\\w{3,20}"
    "|\\w{3,20}(?<!un)less|away from",
    "un(?!der|til|i|less)\\w{4,20}|in(?:effective|active|valid|compatible|correct|eligible"
    "|accessible|complete|sufficient|dependent|sensitive|capable|significant)",
)
# Words that make a negation a limit, which a statement may keep with a word of `_AT_MOST`: "never
# more than five" is "at most five", and "nobody outside legal" is "only legal".
_BOUND = Phrases("(?:more|less|fewer|other) than|outside|beyond|besides|apart from|until|exceeds?")
_AT_MOST = Phrases("only|at most|at least|up to|maximum|minimum|capped|limited|limit")
_INSTEAD = Phrases("but|only|just|rather|instead")
_NEW_CLAUSE = vocabulary("until when after before")
_RAISED = Phrases("think|believe|expect|suppose|reckon|imagine|thought")
_RELATIVE = Phrases("(?:that|who) (?:has|have|had|is|are|was|were|does|do|did|can)$|with$")
_FINITE = vocabulary("is are was were has have will can must")


@frozen
class Denial:
    """A negating word, with the stems that come before it and after it in its clause."""

    span: Span
    wording: str
    subject: frozenset[str]
    scope: frozenset[str]
    elsewhere: frozenset[str]  # Those of its stems that the text also uses outside the denial.
    instead: frozenset[str]  # What is put in its place: "not by DNS but by the proxy".
    bound: bool


def dropped_negations(source: Parse, statement: Parse) -> Iterator[str]:
    """Yield each negating word of `source` that `statement` drops, so affirming what was denied."""
    said = statement.content
    known = source.content
    affirmed: set[str] = set()
    denied: set[str] = set()
    for clause in statement.clauses:
        line = _LOOKALIKES.blank(clause.line)
        negative = NEGATION.within(line) or any(
            not content(word[0].split()) & known for word in NEGATIVE_SENSE.each(line)
        )
        (denied if negative else affirmed).update(clause.content)
    reworded, shared = bool(said - known), len(said & known)
    limited = any(_AT_MOST.within(clause.line) for clause in statement.clauses)
    for denial in _denials(source):
        own = denial.scope - denial.elsewhere
        if (denial.bound and limited) or (denial.instead & said and not own <= said):
            continue
        subject = denial.subject - denial.elsewhere
        if (own & affirmed) - denied or (
            not denied and _restates(denial, subject, affirmed, shared, reworded)
        ):
            yield denial.wording


def negations(parse: Parse) -> Iterator[Span]:
    """Yield the span of each word that denies something, such as "not" or "never"."""
    return (denial.span for denial in _denials(parse))


def _restates(
    denial: Denial, subject: frozenset[str], said: set[str], shared: int, reworded: bool
) -> bool:
    """Whether a statement affirms what `denial` denies, without using a word unique to it.

    `said` is the stems that the statement affirms, `shared` is how many of its stems the source has
    too, and `reworded` is whether it has any others.
    """
    if not denial.scope - denial.elsewhere:
        # In "Prod uses TLS, but staging doesn't", only its subject marks the denial out.
        return bool(subject & said)
    if subject & said and denial.scope & said:
        return True
    return reworded and shared > 0 and len(said & denial.subject) == shared and _verbal(denial)


def _verbal(denial: Denial) -> bool:
    return not denial.wording.lower().startswith("without")


def _denials(source: Parse) -> Iterator[Denial]:
    uses = Counter(stem for clause in source.clauses for stem in clause.content)
    # The "not" of "not sure" is part of a hedge, and denies nothing. But "I don't think it leaks"
    # does deny the leak, so that one is left in.
    marked = {
        place
        for marker in source.markers
        if marker.form is Form.WORD and not _RAISED.within(source.wording(marker))
        for place in range(marker.start, marker.end)
    }
    for at, clause in enumerate(source.clauses):
        unmarked = " ".join("_" if word.start in marked else word.text for word in clause.words)
        cue = NEGATION.within(_LOOKALIKES.blank(unmarked))
        if not cue:
            continue
        plain = clause.line.split()
        first = unmarked.count(" ", 0, cue.start())
        end = first + len(cue[0].split())
        stop = next((i for i in range(end + 1, len(plain)) if plain[i] in _NEW_CLAUSE), len(plain))
        subject, scope = content(plain[:first]), content(plain[end:stop])
        if _RELATIVE.within(" ".join(plain[max(first - 3, 0) : first])):
            # "The server that has no backups is in Oslo": the scope stops at the main verb.
            verbs = (at for at in range(end + 1, len(plain)) if plain[at] in _FINITE)
            subject, scope = frozenset(), content(plain[end : next(verbs, len(plain))])
        if not scope and _interrupted(source.clauses[at + 1 : at + 3]):
            scope = source.clauses[at + 2].content
            uses.subtract(scope)
        elsewhere = {stem for stem in subject | scope if uses[stem] > 1} | (subject & scope)
        span = clause.words[first].start, clause.words[end - 1].end
        contrast = [each for each in source.clauses[at + 1 : at + 2] if _INSTEAD.opens(each.line)]
        yield Denial(
            span,
            " ".join(source.text[slice(*span)].split()),
            subject,
            scope,
            frozenset(elsewhere),
            instead=contrast[0].content - clause.content if contrast else frozenset(),
            bound=bool(_BOUND.within(clause.line)),
        )


def _interrupted(following: tuple[Clause, ...]) -> bool:
    """Whether a negation carries on past an inserted phrase: "does not, in our tests, leak"."""
    return len(following) == 2 and all(each.after == "," and not each.link for each in following)

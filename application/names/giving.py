"""Finds the aliases that a text gives, as in "Robert goes by Bob".

A false alias could retire a true memory, so only plain wordings are accepted.
"""

import re
from collections.abc import Iterator
from functools import cache

CAPITAL = r"(?![a-zß-ÿа-я])[^\W\d_]"
OPENER = (
    r"(?:I|A|An|The|My|Our|Your|His|Her|Its|Their|He|She|It|We|You|They|This|That|These|Those|There"
    r"|Who|What|Which|And|But|So|Also|Now|Well|Yes|Yeah|No|Oh|Hi|Hello|Hey|If|When|Today|Yesterday"
    r"|Actually|Everyone|Everybody|Nobody|People)(?![\w-])"
)
"""The words that have a capital only because they open a sentence."""

_CUE = re.compile(r"call|go(?:es)? by|known as|a\.?k\.?a|name|short|stands for|[(\"“]")
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"  # "I call her Sundays."
_WORD = rf"\b(?!{OPENER}|{_WEEKDAY}){CAPITAL}\w*(?:[-'’](?!s\b)\w+)*"
_PROPER = rf"(?<![\w'’-]){_WORD}(?: (?:(?:van|von|de|da|al|bin|of) )?{_WORD}){{0,3}}"
_CODE = r"`[^`\n]{2,40}`|(?<![\w./-])[a-z][^\W_]*(?:[-_][^\W_]+)+"
_QUOTED = r"[\"“'‘]\w[\w -]{0,30}\w[.,]?[\"”'’]"
_NAME = rf"(?:{_CODE}|{_PROPER})"
_NOUN = r"(?!(?:is|was|are|has|of|in|on|at|for|to|and|but|that|which|we|i)\b)[a-z]{2,}"
_DESCRIBED = rf"(?:new )?(?P<described>(?!new )(?:{_NOUN} ){{1,2}}{_NOUN})"
"""Matches a thing described in two or three words, such as "billing service".

One word is not enough, since "the service" could be any service.
"""
_FIRST = rf"(?:(?P<first>{_NAME})|(?:^|(?<=[.!] ))(?:The|Our) {_DESCRIBED})"
_ENDS = (
    r"(?=[.,;!)]?(?:$|(?<=[.,;!)\"”'’]) )|\)| (?:and|but|now|these days|for short|instead|though"
    r"|internally|online|at (?:work|home|school)|because|since|last \w+|yesterday|today|in \d+)\b)"
)
_SECOND = rf"(?:the )?(?P<second>{_NAME}|{_QUOTED})(?:{_ENDS}|(?<=[.,][\"”'’]))"
_OFTEN = r"(?:(?:also|just|all|now|still|always|usually|mostly|often|better|simply|commonly) )*"
_IS = r"(?:(?: is| was| are| am| has been| got|['’][sm]) )"
_CALLS = (
    r"(?i:(?:every(?:one|body)(?: else| at \w+)?|(?:most )?people|we|i|they|you can|the team"
    rf"|(?:(?:my|his|her|the) )?(?:friends|family|colleagues|kids)) {_OFTEN}(?:calls?|nicknamed))"
)
_GOES_BY = (
    rf"{_OFTEN}(?:go(?:es)? by(?: the (?:nick)?name(?: of)?)?|(?:likes?|prefers?) to be called)"
)
_KNOWN_AS = (
    rf"{_OFTEN}(?:known as|nicknamed|code-?named|(?:also|now) called|formerly (?:known as|called))"
)
_RENAMED = r"renamed(?: to| as)?"

_BOTH_NAMED = (
    rf"{_FIRST}(?:,? \(?(?:who|which))?{_IS}{_KNOWN_AS} {_SECOND}",
    rf"{_FIRST}(?:, | \(){_KNOWN_AS} {_SECOND}",
    rf"{_FIRST},? \(?(?i:a\.?k\.?a\.?) (?:the )?(?P<second>{_NAME}|{_QUOTED})(?!['’]s|\w)",
    rf"(?P<first>{_NAME})(?:,? \(?who)? {_GOES_BY} {_SECOND}",
    rf"(?P<first>{_NAME}),? \(?(?:whom?|which) {_CALLS} {_SECOND}",
    rf"(?P<first>{_NAME})['’]s (?:nick|code ?)name is {_SECOND}",
    rf"(?P<first>{_NAME}) is (?:short|(?:an?|our|my|the) nickname|another name) for {_SECOND}",
    rf"(?P<first>{_NAME}) is (?P<second>{_NAME})['’]s nickname",
    rf"(?P<first>{_NAME})(?:, or|,| \() ?(?P<second>{_NAME}) for short",
    rf"{_FIRST}{_IS}{_RENAMED} {_SECOND}",
    rf"{_FIRST}{_IS}renamed to (?P<second>[a-z]\w+){_ENDS}",
    rf"\b(?:[Ww]e|I)(?: have|['’]ve)? renamed (?:(?P<first>{_NAME})|(?:the|our) {_DESCRIBED}) to "
    rf"(?P<second>{_NAME}|{_QUOTED}|[a-z]\w+){_ENDS}",
    rf"\b[Ww]e {_OFTEN}call (?:the|our) {_DESCRIBED} {_SECOND}",
    rf"\b{_CALLS} (?P<first>{_NAME}) (?P<second>{_QUOTED})",
    rf"\b(?:an?|[Tt]he|[Oo]ur) {_DESCRIBED}[,.;]? (?:and |but )?{_CALLS} it {_SECOND}",
)
_BY_PRONOUN = (
    rf"{_CALLS} (?P<who>her|him|it|me) {_SECOND}",
    rf"(?i:(?:please |just )?call) (?P<who>me) {_SECOND}",
    rf"(?P<who>(?i:s?he|i)) {_GOES_BY} {_SECOND}",
    rf"(?P<who>(?i:s?he|it|i)){_IS}{_KNOWN_AS} {_SECOND}",
    rf"(?P<who>(?i:his|her|its|my)) nickname is {_SECOND}",
)
_JOINT = r"(?:[,;.!]| [-–—]|(?= (?:but|and|though) )) (?:(?i:but|and|though|although) )?"
_INTRODUCES = (
    r"(?:(?:My|Our|The) (?:(?:new|old|best|little|big|(?:old|eld|young)e(?:r|st)) )?[\w-]+,? )?"
    r"|.*(?:\b(?:is|named|called)|['’]s) "
    r"|(?:I|We) (?:(?!(?:an?|the|my|our|his|her)\b)[a-z]+ )+"
)
"""Matches the words that may introduce a name which a later pronoun stands for.

An example is "My sister " in "My sister Margaret, but we call her Peggy".
"""
_INTRODUCES_ONESELF = r"(?i)(?:.*\W)?(?:i am|i['’]m|my (?:\w+ )?name(?: is|['’]s)) "
_IN_BRACKETS = r"\((?P<short>[^\W\d_]{2,12})\)"
_BETWEEN_NAMES = rf"({_WORD}) \(?[\"“]({_WORD})[\"”]\)? ({_WORD})"
_SPELLED_OUT = r"\b([A-Z]{2,8}) (?:stands|is short) for (?:the )?([\w -]+)"
_MINOR_WORDS = frozenset({"of", "and", "for", "the"})

_compiled = cache(re.compile)  # These are slow to compile, and most processes need none of them.


def aliases_given(text: str, context: str = "") -> list[tuple[str, str]]:
    """Each pair of names that the text says are one. `context` is what was said just before."""
    if not _CUE.search(text.lower()):
        return []
    text, context = " ".join(text.split()), " ".join(context.split())
    found = [*_both_named(text), *_by_pronoun(text, context), *_short_forms(text)]
    pairs = ((_bare(first), _bare(second)) for first, second in found)
    return list(dict.fromkeys(x for x in pairs if x[0].casefold() != x[1].casefold() and all(x)))


def _bare(name: str) -> str:
    name = name.strip("`\"“”'‘’., ")
    return name if len(name) > 1 and re.match(r"\w", name) else ""


def _both_named(text: str) -> Iterator[tuple[str, str]]:
    for pattern in _BOTH_NAMED:
        for found in _compiled(pattern).finditer(text):
            first = found.groupdict().get("first")
            # In "my friend from Leeds goes by Bob", it isn't Leeds that does.
            placed = re.search(r"\b(?:in|at|from|of|near|on|for) (?:the )?$", text[: found.start()])
            if not (first and placed) and _is_asserted(text, found):
                yield first or found["described"], found["second"]


def _by_pronoun(text: str, context: str) -> Iterator[tuple[str, str]]:
    whole = f"{context} {text}".strip()
    for pattern in _BY_PRONOUN:
        for found in _compiled(_JOINT + pattern).finditer(whole):
            sentence = re.split(r"(?<=[.!?]) ", whole[: found.start()])[-1]
            name = _antecedent(sentence, found["who"].lower())
            if name and found.end() > len(context) and _is_asserted(whole, found):
                yield name, found["second"]


def _antecedent(sentence: str, pronoun: str) -> str | None:
    """The name that a pronoun after these words stands for, if it can be nothing else."""
    names = [
        found
        for found in _compiled(_NAME).finditer(sentence)
        if pronoun in ("it", "its")
        or not re.search(r"\b(?:in|at|from|on|near) $", sentence[: found.start()])
    ]
    if len(names) != 1:
        return None
    before, after = sentence[: names[0].start()], sentence[names[0].end() :]
    oneself = bool(re.fullmatch(_INTRODUCES_ONESELF, before))
    if pronoun in ("i", "me", "my"):
        return names[0][0] if oneself and not after.startswith(("'", "’")) else None
    # "Tom has a dog, and we call him Rex." But "Tom is my boss" brings in nobody else.
    after = re.sub(r"^(?: is|,) (?:my|our) (?:new )?[\w-]+", "", after)
    another = re.search(r"^['’]|\b(?:an?|the|my|our|his|her|their|one|some\w*)\b", after)
    introduced = re.fullmatch(_INTRODUCES, before)
    return names[0][0] if introduced and not (oneself or another) else None


def _short_forms(text: str) -> Iterator[tuple[str, str]]:
    """The aliases given as short forms: initials, 'Robert (Rob)' or 'Robert "Bob" Lind'."""
    for found in _compiled(_IN_BRACKETS).finditer(text):
        short, before = found["short"], text[: found.start()].rstrip()[-100:]
        words, name = before.split(), _compiled(rf"{_PROPER}$").search(before)
        endings = (" ".join(words[-count:]) for count in range(2, len(words) + 1))
        if long := next((each for each in endings if _has_initials(each, short)), None):
            yield long, short
        elif name and 2 < len(short) < len(name[0].split()[0]) and name[0].startswith(short):
            yield name[0], short
    for first, nickname, last in _compiled(_BETWEEN_NAMES).findall(text):
        yield f"{first} {last}", nickname
    for short, long in _compiled(_SPELLED_OUT).findall(text):
        if _has_initials(long, short):
            yield short, long


def _has_initials(words: str, initials: str) -> bool:
    every = re.split("[ -]", words.strip())
    major = [word for word in every if word not in _MINOR_WORDS]
    spelled = ("".join(word[:1] for word in some).upper() for some in (every, major))
    return initials in spelled and all(map(str.isalpha, every)) and every[0] not in _MINOR_WORDS


def _is_asserted(text: str, found: re.Match[str]) -> bool:
    """Whether the sentence around this match states it, and doesn't ask, suppose or deny it."""
    before = re.split(r"[.!?] |, but ", text[: found.start() + 2])[-1]
    asks = re.match(r"[^.!]*\?", text[found.end() :])
    doubt = (
        r"(?i)\b(?:if|whether|unless|not|never|wrong\w*|false|suppose|pretend|imagine)\b|n['’]t\b"
    )
    return not asks and not re.search(doubt, before)

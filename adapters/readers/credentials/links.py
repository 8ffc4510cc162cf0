"""Finds links: the sign, verb or space between a credential's label and its value."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from stilltrue.adapters.readers.credentials.labels import Label


class How(Enum):
    SETTING = auto()
    """As in `password=walnut`, `<password>walnut</password>` or `setPassword("walnut")`."""
    COLON = auto()
    VERB = auto()
    TO = auto()
    """As in "set the password to"."""
    SPACE = auto()


class Link(NamedTuple):
    how: How
    text: str
    end: int

    @property
    def direct(self) -> bool:
        """Whether the link states that a value follows, as "=", ":" and "is" do."""
        return self.how not in (How.TO, How.SPACE)


_CLOSING = r"(?:\\?[\"'`*\]]){0,3}(?: ?\([^()\n]{1,40}\)(?! ->))?"
_SIGN = r"[ \t]{0,40}(?:[=-]>|:=|\?=|={1,3}|→)[ \t]{0,20}"
_COLON = (
    r"[ \t]{0,20}[:：](?!:)\*{0,2}(?: [|>]-?(?=\n))?(?:\s{0,40}```\w{0,10}\n)?\s{0,40}"
    r"(?:(?<=\s)[-*>] )?"
)
_IN_CODE = (
    r"(?:: ?&?[A-Za-z][\w\[\]<>|' ]{1,20}| string|\[\d{0,3}\]) ?= ?(?=[\"'])"  # : str = "
    r"|[\"']?>(?=[^<\n]{1,200}</)|</key>\s{0,20}<string>"
    r"|[\"']?,?\s{1,40}(?:- )?[\"']?(?:value|default)[\"']? ?[:=] ?"
    r"|[\"'\]]{1,3}\)?\)\.(?:send_?keys|type|fill|setvalue)\("
)
_ONLY_ARGUMENT = r"\((?=[\"'][^\"'\n]{1,200}[\"']\))"
_FIRST_ARGUMENT = r"(?i)(?:define|set\w*|put\w*|fill|type|add\w*|env|environ\.get) ?\( ?[\"']#?$"
_SECOND_ARGUMENT = r"[\"'], ?(?=[\"'][^\"'\n]{1,200}[\"'] ?\))"

# The first word of a phrase that may stand between a label and its value: the "for" of "the
# password for the old server is walnut".
_ABOUT = (
    r"(?:, if| (?:for|to|of|on|at|in|from|i|we|you|they|he|she|it|that|which|für|fürs|zum|zur|vom"
    r"|von|des|der|im|pour|du|de|del|della|da|do|di|para|per|voor|van|för|til|till|dla|na|od"
    r"|over|untuk|của|cho|от|для|к|на))"
)
_WORD = r"(?: (?!(?:is|was|and|but) )[^\s;:=]{1,60}+(?<![.?!]))"
_IS = (
    r"(?:['’]s|[,.?!]? (?:and )?(?:it['’]?s|(?:it|mine|ours|yours|theirs) (?:is|was)|c['’]est)"
    r"| (?:is|was|changed)(?:n['’]?t)?(?: [\w'’]{1,20}){0,4}[,.] (?:now )?it(?:['’]?s| is)"
    r"|,? (?:so|and|but) i (?:put|typed|entered|used|tried|chose|picked)(?: in)?"
    r"| is (?:just )?(?:my|the|our|his|her) (?:[\w'’]{1,20} ){0,3}"  # "is my dog's name, Rex"
    r"(?:(?:sur|nick)?name|birthday|date|year|number|postcode|usual|default|same|one)[,:]"
    r"|(?:,? (?:it|which|that))?"
    r"(?: (?:now|still|today|tonight|itself|here|there|again|then|btw|currently|this \w{3,9}))? "
    r"(?:(?:(?:is|was|has|got|has been) )?(?:now )?"
    r"(?:changed|set|reset|updated|switched|rotated|defaults|hard-?coded)(?: it)? (?:to|as)"
    r"|is(?: (?:going to|gonna) be)?|iz|was|are|were|being|remains|reads|becomes|equals"
    r"|(?:has|had) (?:always |long )?been"
    r"|(?:will|should|must|would|might|could|used to|has to|needs to) be|[-–—]{1,2}"
    r"|ist|lautet|war|e|är|er|jest|je|это|είναι"
    # In these languages an adjective or an owner follows the noun: "minha senha nova é".
    r"|(?:[\w'’-]{1,20} ){0,2}?(?:est|était|sera|es|era|será|é|è|este|adalah|là|هي|היא)))"
    r"(?: (?:now|still|just|actually|currently|always|literally|simply|probably|definitely|also"
    r"|usually|either|like|maybe|apparently|really|something like|the word|jetzt|nun|übrigens"
    r"|maintenant|ahora|agora|ora|nu|teraz|теперь)){0,2}"
    rf"(?:{_COLON}|(?:,|\.\.\.)?\s{{1,4}})"
)
# Polish "to" and Finnish "on" mean "is". They are English words too, so each counts as a verb only
# after that language's word for "password".
_OWN_VERBS = {"hasło": " to ", "haslo": " to ", "salasana": " on ", "salasanani": " on "}
# "Is" or a particle in Chinese, Japanese, Korean or Thai, which needs no space before it.
_PARTICLE = r"[^\x00-\u052f\n。]{0,8}?(?:是|为|為|改成|は|를|는|은|가|คือ) ?[:：、]? ?"
_TO = (
    r" (?:to(?: be)?|(?<!in )as|(?:(?:was|has been) changed )?from"
    r"|auf|zu|en|(?<!to )a|para|naar|на):? "
)
_CHANGE = (
    r"(?i)\b(?:chang|set|reset|updat|switch|rotat|ma[dk]e|änder|geänder|cambi|mud|alter|смени)"
    r"\w* (?:\S+ ){0,6}\S*$"
)
_SPACE = (
    r"\*{0,2}(?:[,;?]?[ \t]{1,40}(?:\| {0,20}(?=[^|\n]{1,200}\|))?|\r?\n(?:[-=]{3,40}\r?\n)?"
    r"|(?=#)|(?<=[^\x00-\u052f]))"
)


@cache
def _ways() -> list[tuple[How, re.Pattern[str]]]:
    nearest, farthest = (
        f"{_CLOSING}(?:{_ABOUT}{_WORD}{{1,16}}?)??",
        f"{_CLOSING}(?:{_ABOUT}{_WORD}{{1,16}})",
    )
    ways = [
        (How.SETTING, f"{_IN_CODE}|{_CLOSING}{_SIGN}"),
        (How.COLON, _CLOSING + _COLON),
        (How.VERB, f"{_PARTICLE}|{nearest}{_IS}"),
        # `_IS` reads "is 4416, it's new" as a correction to "new", so try the bare "is" too.
        (How.VERB, r" (?:is|was) (?=\S+[,.] (?:now )?it)"),
        (How.COLON, f"{_CLOSING}(?:{_ABOUT}{_WORD}{{1,6}}?)(?:{_COLON}|{_SIGN})"),
        (How.TO, nearest + _TO),
        (How.VERB, farthest + _IS),
        (How.TO, farthest + _TO),
        (How.SPACE, _SPACE),
    ]
    return [(how, re.compile(pattern, re.IGNORECASE)) for how, pattern in ways]


def links(text: str, label: Label) -> list[Link]:
    """Return each possible link from the label to a value, in the order in which to try them.

    There may be several, as "password for the bank is walnut" has both " " and " for the bank is ".
    """
    ways = [*_ways()]
    if label.word in _OWN_VERBS:
        ways.insert(
            0, (How.VERB, re.compile(f"(?:{_ABOUT}{_WORD}{{1,4}}?)??{_OWN_VERBS[label.word]}"))
        )
    if not re.search(r"(?i)get|read|ask|create|check|verify|input|prompt|hash", label.name):
        ways.insert(0, (How.SETTING, re.compile(_ONLY_ARGUMENT)))
    if text.startswith(",", label.end + 1) and re.search(_FIRST_ARGUMENT, label.before):
        ways.insert(0, (How.SETTING, re.compile(_SECOND_ARGUMENT)))
    found = ((how, pattern.match(text, label.end)) for how, pattern in ways)
    return [
        Link(how, link[0], link.end())
        for how, link in found
        # "To" needs a verb of change, as "send the password to Meg" gives no password.
        if link and (how is not How.TO or re.search(_CHANGE, label.before) or _changed(text, link))
    ]


def _changed(text: str, link: re.Match[str]) -> bool:
    """Whether a verb such as "changed" is in the link or, in German and Dutch, after the value."""
    last = re.compile(r"\S{1,60} (?:geändert|gesetzt|gewijzigd|veranderd)").match(text, link.end())
    return "changed" in link[0] or bool(last)

"""Masks credentials: tokens of a known form, keys, and whatever a text calls a password."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

from stilltrue.domain.text.quoted import merged
from stilltrue.domain.values import Span

MASK = "[secret]"

# The plugins of detect-secrets that know a token by its own form, whatever words are near it.
_PLUGINS = "aws azure_storage_key discord github_token gitlab_token jwt mailchimp openai"
_PLUGINS += " pypi_token sendgrid slack square_oauth stripe telegram_token"
_RUN = r"[\w+/=.:-]{20,}"
_LONGEST = 300  # Some of their patterns take more than linear time, so they see only a run's start.
_ISSUED = (
    r"(?<![\w/.-])(?:(?:[sr]k|pat|key|tok|token|secret|api|[a-z]{1,8}_(?:pat|sk|key|api|token)|gsk|hf"
    r"|npm|xai|pplx|r8|whsec|shp[a-z]{2}|dop|ntn|sbp|xapp|xox[a-z]|nvapi|tvly|GOCSPX)[_-]|AIza|ya29\.)"
    r"[\w-]{20,}"
)
_KEY_BLOCK = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:\s|\\[rn]|>)*+(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,12}: .*|[\w+/=]++(?=\s*+(?:\\n)?[-=])))++"
    r"(?:(?:\s|\\[rn]|>)*+-{4,5} ?END [A-Z0-9 ]{0,40}-{4,5})?"
)
_IN_PLACE = (
    r"://[^\s:/@]{0,200}:([^\s/]{1,200})@(?=[\w\[])",
    r"://([\w-]{20,200})@",
    r"(?i)[?&](?:sig|[\w-]{0,20}signature|key|auth|code)=([\w%+/=.~-]{16,})",
    r"\b(?:Bearer|[Aa]uthorization[\"']?: [\"']?\w{1,10}) ((?=[a-z]*+[\w+/=])[A-Za-z]?[\w.~+/=-]{12,})(?<!\.)",
    r"\bcurl\b[^\n]{0,200}? (?:-u|--user) ?[\"']?[^\s:]{0,80}:([^\s\"']+)",
)

_NAMED = (
    r"(?i)(?:(?P<word>pass(?:word|phrase|code|wd)|(?<![a-z])(?:pwd?|pass(?=[\"']?\s?[:=])))"
    r"|(?P<number>(?<![a-z])(?:pin(?: code| number)?|cv[vc]|otp)"
    r"|\b(?:door|gate|alarm|safe|access|security|recovery|backup|verification|2fa) code)"
    r"|(?P<phrase>\b(?:seed|recovery) phrase)"
    r"|(?P<key>(?:api|access|secret|private|licen[cs]e|signing|encryption|auth|master)[ _-]?key"
    r"|secret|token|credentials?)|(?<![a-z])key)(?![a-z])"
)
_LINK = (
    r"(?i)[\"'`*\]]{0,2}(?P<about> (?:for|to|of|on|at|in|from|i|we)(?: [^\s,;:=]{1,60}){1,6}?)??"
    r"(?:(?P<sign>[ \t]{0,20}(?:=>|:=|[:=])\*{0,2}\s{0,20})"
    r"|(?:['’]s|,? it['’]s|(?:,? (?:it|which))? (?:is|was|are|will be|to|(?:(?:is|was|has been) )?"
    r"(?:changed|set|reset) to)| [-–—])(?: (?:now|still|just|actually|currently))?:?\s{1,4})"
)
_VALUE = r"\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|“([^”\n]{1,200})”|(\S+)"
_STANDS_FOR_ONE = (
    r"(?i)\[secret|\$[{(]|\$[a-z_]+$|%[(s]|[<{\[(]|(?:~|\.{0,2})/|[a-z]:\\|\w+://|\W+$|x+$|:\w+:"
    r"|(?:your|my|the)[_ -]\D*$|[a-z_][\w.]*[(\[]|(?-i:[A-Z]+(?:_[A-Z]+)+|[a-z_]+(?:[._/][a-z_]+)+)$"
    r"|[^@]+@[a-z-]+\.[a-z.]+$|(?:none|null|true|false|str|string|password|secret|token)$"
    r"|\d+-?(?:char|digit|bit|byte|day|hour|min)|(?:sha|md|aes|rsa|utf|base|argon|pbkdf)-?\d+\w{0,2}$"
)
_DESCRIBES = (
    r"(?i)\w+(?:ed|ing|[ai]ble|less|ive|ful|ly|ous|[ae]nt|al|ary|ory)|(?:in|un|non-?)?(?:correct|valid"
    r"|secure|safe|known|set|clear)|wrong|right|weak|strong|long|short|good|bad|fine|ok|okay|easy"
    r"|hard|simple|complex|empty|blank|same|old|new|lost|stolen|gone|forgotten|hidden|shown|given"
    r"|reset|private|public|random|unique|mine|yours|here|there|it|that|this|what|not|no|yes|too"
    r"|me|you|him|her|them|us|one|now|again|today|yesterday|below|above|case-sensitive|up|out|in|on"
)


def mask(text: str) -> str:
    """Return the text with `[secret]` in place of each credential."""
    found = [*_tokens(text), *_stated(text), *(x.span() for x in re.finditer(_KEY_BLOCK, text))]
    for pattern in _IN_PLACE:
        places = re.finditer(pattern, text)
        found += [x.span(1) for x in places if not re.match(r"\$[{(A-Z]|[<{*]|YOUR", x[1])]
    edges = [(0, 0), *merged(found), (len(text), 0)]
    return MASK.join(text[before[1] : after[0]] for before, after in pairwise(edges))


@cache
def _patterns() -> list[re.Pattern[str]]:
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS.split())
    lists = (getattr(each, "denylist", ()) for module in modules for each in vars(module).values())
    return [pattern for each in lists if isinstance(each, list | tuple) for pattern in each]


def _tokens(text: str) -> Iterator[Span]:
    for run in re.finditer(_RUN, text):
        start, end = run.start(), run.start() + len(run[0].rstrip(".:"))
        if not re.search(r"\d|[A-Z]{2}", run[0]):
            continue
        for pattern in _patterns():
            found = pattern.search(run[0][:_LONGEST])
            if found and not run[0][: found.start()][-1:].isalnum():
                yield start + found.start(), end
        if (issued := re.search(_ISSUED, run[0][:_LONGEST])) and _random(issued[0]):
            yield start + issued.start(), end


def _random(word: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than a name does."""
    parts = (part for part in re.split(r"[\W_]", word) if len(part) > 7)
    return sum(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", part)) - 1 for part in parts) * 5 > len(
        word
    )


def _stated(text: str) -> Iterator[Span]:
    """A credential's name, perhaps what it is for, "is" or a colon, and then a value."""
    done = 0
    for name in re.finditer(_NAMED, text):
        if name.start() < done or text[name.start() - 1 : name.end() + 1] == MASK:
            continue
        if span := _value_after(text, name):
            done = span[1]
            yield span


def _value_after(text: str, name: re.Match[str]) -> Span | None:
    near = text[name.end() : name.end() + 400]
    links = [
        re.match(_LINK, near),
        re.match(_LINK.replace("}?)??", "})"), near),
        re.match(" ", near),
    ]
    for link in filter(None, links):
        value = re.match(_VALUE, near[link.end() :])
        if not value or not value.lastindex:
            continue
        start = name.end() + link.end() + value.start(value.lastindex)
        word, quoted = value[value.lastindex], value.lastindex < 5
        if not quoted:
            word = re.split(r"&(?=\w+=)|;(?=[\w ]+=)", word)[0].rstrip(".,;:?)]}\"'`")
        if word.startswith(MASK[:-1]):
            return None
        if not word or re.match(_STANDS_FOR_ONE, word):
            continue
        rest = text[start : start + 300]
        if name["phrase"] and (words := re.match(r"[a-z]{3,8}(?:,? [a-z]{3,8}){11,23}\b", rest)):
            return start, start + words.end()
        if name["number"] and (digits := re.match(r"(?:\d[ -]?){2,15}\d[#*]?(?![\w]|\.\d)", rest)):
            return start, start + digits.end()
        odd = re.search(r"\d|[a-z][A-Z]|\w[!@#$%^&*+=?]+\w|[@#$%^&*]", word) and " " not in word
        if name["word"]:
            last = re.match(r"[.,;!]?[ \t]*(?:$|\r?\n)|[.,;!] | (?:and|but|if) ", rest[len(word) :])
            plain = last and len(word) > 3 and not re.fullmatch(_DESCRIBES, word.rstrip("!"))
            if link[0] == " ":
                secret = odd and len(word) > 5 and re.search(r"\d", word)
            else:
                told = link["sign"] or not link[0].rstrip().endswith(" to")
                secret = quoted or (odd and len(word) > 3) or (plain and told)
        elif name["key"] and link[0] != " ":
            secret = (
                odd and len(word) > 7 and re.search(r"\d", word) and re.search("[A-Za-z]", word)
            )
        else:
            secret = len(word) > 15 and _random(word) and (name["key"] or link[0] != " ")
        if secret:
            whole = re.compile(r"[^\s\"'`]*[^\s\"'`.,;:?)]").match(text, start)
            cut_short = link.end() + value.end() == len(near) == 400 and whole
            return start, whole.end() if whole and cut_short else start + len(word)
    return None

"""A credential stated in words: its name, perhaps what it is for, "is" or a colon, and a value."""

import re
from collections.abc import Iterator

from stilltrue.domain.text import grammar
from stilltrue.domain.values import Span

MASK = "[secret]"

_CLOSED = grammar.ADVERBS | grammar.CONDITIONS | grammar.DETERMINERS | grammar.JOINS
_CLOSED |= grammar.PREPOSITIONS | grammar.SUBJECTS
_NAME = (
    r"(?i)(?:(?P<phrase>pass ?phrase|\b(?:seed|recovery) phrase)"
    r"|(?P<word>pass(?:word|code|wd)|(?<![a-z])(?:pwd?|pass(?=[\"']?(?::| ?=)))"
    r"|\bwi-?fi (?:key|code)|\bsecurity (?:question|answer))|\b"
    r"(?P<entry>(?:log|sign) ?(?:in|on)(?:to)?)"
    r"(?=[^.\n]{0,80}? (?:with|using) )"
    r"|(?P<number>(?<![a-z])(?:pin(?: code| number)?|cv[vc]|otp)"
    r"|\b(?:door|gate|garage|entry|alarm|safe|access|security|verification|2fa|time|login) code"
    r"|\b(?:recovery|backup) (?:code|key(?= is \d))"
    r"|\b(?:\w*lock|safe) (?:code|combination)"
    r"|\b(?:code|combination)(?= (?:for|to) (?:\w+ ){1,2}(?:door|gate|alarm|safe|\w*lock\w*)\b))"
    r"|(?P<key>(?:api|access|secret|private|licen[cs]e|signing|encryption|auth|master)[ _-]?key"
    r"|secret|token|credentials?|\bcreds|\bpass(?= is )|\blogin(?=[^.\n]{1,80} / ))"
    r"|\b(?P<open>public|cache|primary|foreign|idempotency|sort|partition|host|gpg|pgp|redis) key"
    r"|(?<![a-z])key)(?![a-z])"
)
_ABOUT = (
    r"(?i)[\"'`*\]]{0,2}(?: \([^()]{1,40}\))?(?:(?: (?:for|to|of|on|at|in|from|i|we|you)|, if)"
    r"(?: (?!(?:is|was|and|but) )[^\s;:=]{1,60}(?<![.?!])){1,16}"
)
_IS = (
    r"(?:(?P<sign>[ \t]{0,20}(?:[=-]>|:=|[:=])\*{0,2}\s{0,20}|>(?=[^<\s]{1,200}</))"
    r"|(?:['’]s|,? it['’]s|(?:,? (?:it|which))? "
    r"(?:(?:(?:is|was|has been) )?(?:changed|set|reset) to"
    r"|(?P<to>to|as|(?:(?:was|has been) changed )?from)|is|was|are"
    r"|(?:will|should|must|would|used to) be)| [-–—])"
    r"(?: (?:now|still|just|actually|currently))?:?\s{1,4})"
)
_LINKS = f"{_ABOUT}?)??{_IS}", f"{_ABOUT})?{_IS}", r"(?P<space>,? )"
_UNQUOTED = r"(?:(?![&;][\w ]{1,30}=|</)\S)"
_VALUE = (
    r"\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|“([^”\n]{1,200})”"
    rf"|(?:\*\*)?((?:[\w.@-]{{1,60}} / )?{_UNQUOTED}{{1,100}})"
)
_USED = r"(?: [^\s,;]{1,40}){0,6}? (?:with|using) (\S{7,80}[\w!])"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_NEAR = 80
_NEAR_PASSWORD = (
    r"(?<!\S)(?<!\b(?:in|on|by) )(?<!with )"
    r"([A-Za-z][a-z]{3,12}[A-Za-z!@#$%&*]{0,12}\d{2,6}[!@#$%&*]{0,3})(?=[.,;]?(?:\s|$))"
)
_NEAR_KEY = r"(?<= is )([\w+=-]{24,100})(?![\w/+=-])"
_STANDS_FOR_ONE = (
    r"(?i)\$[{(]|(?-i:\$[A-Z_]+|[A-Z]+(?:_[A-Z]+)+)$|%[(s]|[<{\[]|\([^)]*$|(?:~|\.{0,2})/|[a-z]:\\"
    r"|\w+://|[\w./-]+/[\w-]+\.[a-z]+$|\W+$|x+$|:?\w+:[`<]|\*\w+$|(?:your|the)[_ -]\D*$"
    r"|[a-z_][\w.]*[(\[]|[^@]+@[a-z-]+\.[a-z.]+$|(?:none|null|true|false|str|string|password)$"
    r"|v?\d+\.\d+\.\d|\d{4}-\d\d-\d\d|\d+-?(?:char|digit|bit|byte|day|hour|min)"
    r"|(?:sha|md|aes|rsa|utf|base|argon|pbkdf)-?\d+\w{0,2}$"
)
_DESCRIBES = (
    r"[a-z-]+(?:ed|ing|[ai]ble|less|ive|ful|ly|ous|[ae]nt|al|ary|ory)"
    r"|(?i:(?:in|un|non-?|over)?(?:correct|valid|secure|safe|known|set|clear|due)"
    r"|wrong|right|weak|strong|long|short|good|fine|okay|easy"
    r"|hard|simple|complex|empty|blank|same|lost|stolen|gone|forgotten|hidden|shown|given|reset"
    r"|private|public|random|unique|mine|yours|here|what|again|today|below|above|secret"
    r"|\w+where|\w+thing)"
)


def looks_random(word: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than a name does."""
    parts = (part for part in re.split(r"[\W_]", word) if len(part) > 4)
    changes = sum(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", part)) - 1 for part in parts)
    return changes * 6 > len(word)


def stated(text: str) -> Iterator[Span]:
    """Where each such value is."""
    done = 0
    for name in re.finditer(_NAME, text):
        if name.start() < done or name["open"] or text[name.start() - 1 : name.end() + 1] == MASK:
            continue
        if name["entry"]:
            used = re.compile(_USED).match(text, name.end())
            if used and _mixed(used[1]) and not re.match(_STANDS_FOR_ONE, used[1]):
                yield used.span(1)
        elif span := _value_after(text, name):
            done = span[1]
            yield span
            if (new := re.compile(r" to (\S*[\w!])").match(text, done)) and _mixed(new[1]):
                yield new.span(1)  # It was changed from one to another.
        elif name["word"] or name["phrase"] or name["key"]:
            yield from _nearby(text, name)


def answered(question: str, reply: str) -> Iterator[Span]:
    """Where the value is, in a short reply to a question about a credential."""
    if any(not name["open"] for name in re.finditer(_NAME, question)) and len(reply.split()) < 7:
        for word in re.finditer(r"[^\s\"'`]*[^\s\"'`.,;?]", reply):
            odd = _mixed(word[0]) or re.fullmatch(r"\d{4,12}|.*[a-z][A-Z@#$%^&*].{3,}", word[0])
            if odd and not re.match(_STANDS_FOR_ONE, word[0]):
                yield word.span()


def _nearby(text: str, name: re.Match[str]) -> Iterator[Span]:
    """However the sentence is worded, a value in it that looks like nothing but a credential."""
    before = re.split(r"[.?]\s|\n", text[max(name.start() - _NEAR, 0) : name.start()])[-1]
    after = re.split(r"[.?]\s|\n", text[name.end() : name.end() + _NEAR])[0]
    if MASK in before + after:
        return
    start = name.end() if name["key"] else name.start() - len(before)
    pattern = re.compile(_NEAR_KEY if name["key"] else _NEAR_PASSWORD)
    for value in pattern.finditer(text, start, name.end() + _NEAR + 100):
        fits = looks_random(value[1]) if name["key"] else not re.match(_STANDS_FOR_ONE, value[1])
        if fits and value.start() <= name.end() + len(after):
            yield value.span(1)


def _mixed(word: str) -> bool:
    return len(word) > 5 and bool(re.search(r"\d", word) and re.search("[A-Za-z]", word))


def _value_after(text: str, name: re.Match[str]) -> Span | None:
    for link in filter(None, (re.compile(each).match(text, name.end()) for each in _LINKS)):
        if not (value := re.compile(_VALUE).match(text, link.end())) or not value.lastindex:
            continue
        start, quoted = value.start(value.lastindex), value.lastindex < 5
        word = value[value.lastindex] if quoted else value[5].rstrip(".,;:?)]}\"'`*")
        if MASK[:-1] in link[0] + word:
            return None
        if word and not re.match(_STANDS_FOR_ONE, word):
            spelled = quoted and (link.lastgroup != "space" or (name["word"] and not value[3]))
            how = "quoted" if spelled else link.lastgroup or "is"
            if size := _size(name, how, word, text[start : start + 300]):
                rest = (
                    size > 90
                    and not quoted
                    and re.compile(rf"{_UNQUOTED}*[\w=]").match(text, start)
                )
                return start, max(start + size, rest.end() if rest else 0)
    return None


def _size(name: re.Match[str], how: str, word: str, rest: str) -> int:
    """How much of what follows is the credential. `how` is the way it is linked to its name."""
    if name["number"]:
        if how != "to" and (digits := re.match(r"(?:\d[ -]?){2,60}\d[#*]?(?!\w|\.\d)", rest)):
            return digits.end()
        return len(word) * (_mixed(word) and how == "is" and name[0].endswith("code"))
    if name["phrase"] and how in ("is", "sign"):
        words = re.match(r"[a-z]+(?:,? [a-z]+){2,23}(?=[.,;]|$|\n)", rest)
        if words and not re.fullmatch(_DESCRIBES, word) and not _CLOSED & {*words[0].split()}:
            return words.end()
    if name["word"] and (groups := re.match(r"(?:[a-z]{4} ){3}[a-z]{4}(?=[.,;]|$|\n)", rest)):
        return groups.end() * (how in ("is", "sign"))  # An app password is shown in fours.
    if name["word"] or name["phrase"]:
        return len(word) * _is_password(how, word, rest[len(word) :])
    if " " in word.replace(" / ", "") or re.fullmatch(r"[A-Z]+-\d+", word):
        return 0
    if not name["key"] and re.fullmatch(_UUID, word):
        return 0
    named = bool(name["key"]) and how != "space"
    assigned = how in ("sign", "quoted") and len(word) > 15 and word.isalnum()
    return len(word) * (
        (named and (_mixed(word) or assigned)) or (len(word) > 15 and looks_random(word))
    )


def _is_password(how: str, word: str, after: str) -> bool:
    """A plain word counts if it ends the clause, and doesn't say what the password is like."""
    if how in ("space", "quoted"):
        return how == "quoted" or _mixed(word) or (word.isdigit() and len(word) > 4)
    if len(word) < 4 or (how == "sign" and re.fullmatch(r"[a-z_]+(?:[._][a-z_]+)+", word)):
        return False
    odd = re.search(r"\d|[a-z][A-Z]|\w[!+=?]+\w|[@#$%^&*]|\w_\w", word)
    last = re.match(r"[.,;!]?[ \t]*(?:$|\r?\n|</)|[.,;!] | (?:and|but|so) ", after)
    plain = word.lower() not in _CLOSED and not re.fullmatch(_DESCRIBES, word.rstrip("!"))
    return bool(odd or (plain and (len(word) > 11 if how == "to" else last)))

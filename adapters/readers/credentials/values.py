"""Reads what stands where a credential could, and tells a value from what stands in for one."""

import re
from typing import NamedTuple

from stilltrue.adapters.readers.credentials.words import PRODUCTS, SCHEMES
from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.domain.values import Span

MASK = "[secret]"
UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"

_QUOTED = (
    r"(?:[bru@]|\\)?(?:\"{1,3}((?:[^\"\\\n]|\\[^\"\n]){1,300})\\?\"|'{1,3}([^'\n]{1,200})'(?!\w)"
    r"|(?<=\w>)([^<>\n]{1,200})(?=</)|`{1,2}([^`\n]{1,200})`"
    r"|[“„‘«「] ?([^”“’»」\n]{1,200}?) ?[”“’»」]|\*\*(\S{1,200}?)\*\*(?!\w))"
)
# A bare value ends at a space, at the next setting or tag, or where East Asian text goes on.
_BARE = r"(?:(?![&;,][\w ]{1,30}=|</|\\n|['\"][,;)\]}])[^\s\u3000-\ud7af\uff00-\uffef])"
_LONGEST = 200
_PLACEHOLDER = (
    r"(?i)\$[{(]|(?-i:\$[A-Z_][A-Z_\d]*$|\$[a-z_][A-Za-z_]*(?:$|[-.\[]))|\$env:|\$\d$"  # Variables
    r"|%(?:\(|[sdrv]$|\w+%$)|[#!]?\{|[<\[](?:\D*$|.*[>\]]$|%)|![a-z]+$|@\w+@$|__\w+__$"  # Templates
    r"|[\W_]+$|[x*•.]+$|.*(?:\.\.\.|…|\*{3}|x{5}|<[a-z]+[ _-])"  # Blanked out or cut short
    r"|(?:your|insert|enter|replace)(?:[\W_]|pass|api|token|key|secret)\D*$|\D*[_ -]here$"
    r"|:?\w+:[`<]"  # A role in reStructuredText
    r"|(?:none|null|nil|undefined|true|false|yes|no|on|off|n/a|tb[acd]|todo|redacted|placeholder"
    r"|hidden|masked|removed|omitted)$"
)
_ADDRESS = (
    r"(?i)(?:~|\.{1,2})/|(?-i:/[a-z.][a-z\d_.-]*(?:/|$))|/Users/|[a-z]:\\|[\w./-]+/[\w.-]+\.[a-z]+$"
    r"|\w+://|(?:arn|vault|env|file):|[\w.+-]+@[a-z\d-]+(?:\.[a-z-]+)*\.[a-z]{2,}$"
    r"|[\w.-]+\.(?:txt|json|ya?ml|pem|key|env|conf|cfg|ini|py|js|ts|md|gpg|kdbx|p12|com|org)$"
)
# A version, a date, a time or an amount.
_MEASURE = (
    r"(?i)v?\d+\.\d+(?:\.[\dx]|$)|\d{4}-\d\d-\d\d|\d\d?[:/]\d\d\b|\d{1,3}(?:[%+]|-\d\d?)$"
    r"|\d+\+?-?(?:(?:char|character|digit|letter|word|bit|byte|day|hour|hr|min|minute|sec|second"
    r"|week|month|year|time)s?|[kmg]b?|[hs]|ms|st|nd|rd|th|[ap]m|fa|password)(?:$|-)"
)
# The start of a call, an index or a generic type.
_CALL = (
    r"\([A-Z][a-z]+[A-Z]?[\w-]*$|[(&*!]*[A-Za-z_$](?:[A-Za-z_.?:>-]|(?<=[a-z])\d{1,3}(?=[a-z_.(]))*"
    r"[(\[<](?:[\"'a-z_A-Z)\]$:]|\d+[)\],]|\d*$)"
)
# A path, a pair, code, a flag, a ticket, a hash, or a user at a host.
_NO_PASSWORD = (
    r"[/\\=:,()\[\]<>\"'`|]|\.[a-z]|^[-#@]|^[A-Z]+[-#]\d+$|^[\da-f-]+$"
    r"|^[a-z]{3,}@(?:[a-z-]{4,}$|\d+\.\d)"
)
_TYPES = vocabulary(
    """any blob bool boolean bytes char integer int number object optional secretstr securestring
    str string text unknown varchar"""
)
_VARIABLE_PARTS = vocabulary(
    """arg args body cfg conf config credential credentials creds ctx current data db default
    environ given hashed key kwargs local new old opts params pass passphrase passwd password
    payload plain process props pw pwd raw req request response secret secrets self stored this
    token user username value values api auth confirm entered env field hash id input name
    options settings str text var vars"""
)


class Value(NamedTuple):
    text: str
    start: int
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def span(self) -> Span:
        return self.start, self.end


def value_at(text: str, at: int) -> Value | None:
    """The quotation or the word that starts here, less the punctuation around it."""
    if (quoted := re.compile(_QUOTED).match(text, at)) and quoted.lastindex:
        inner = quoted[quoted.lastindex]
        # In `input("Password: ") + "x"` the first mark closes a string, and opens none.
        closes = re.match(r"\s|[,;)\]}+.](?:\W|$)", inner)
        return None if closes else Value(inner, quoted.start(quoted.lastindex), quoted=True)
    bare = re.compile(rf"{_BARE}{{1,{_LONGEST}}}").match(text, at)
    if not bare or bare[0][0] in "\"'`":
        return None
    cut_short = bare[0].endswith("...")  # The dots show it to be an example.
    word = bare[0] if cut_short else bare[0].rstrip(".,;:?)]}\"'`")
    return Value(word, at, quoted=False) if word else None


def whole(text: str, value: Value) -> Span:
    """Its span, with the rest of a word that is longer than `value_at` reads."""
    if value.quoted or len(value.text) < _LONGEST - 5:
        return value.span
    rest = re.compile(rf"{_BARE}*[\w=]").match(text, value.start)
    return rest.span() if rest else value.span


def parts(name: str) -> list[str]:
    """The words of a name such as `dbPassword` or `DB_PASSWORD`, in small letters."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*", name)]


def stands_in(word: str, *, quoted: bool = False) -> bool:
    """Whether it is a placeholder, a path, a measure or code, and so is no credential itself."""
    if MASK[:-1] in word or any(re.match(x, word) for x in (_PLACEHOLDER, _ADDRESS, _MEASURE)):
        return True
    if re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", word) and is_variable(word):
        return True
    return not quoted and (word.lower() in _TYPES or bool(re.match(_CALL, word)))


def is_variable(word: str, *, wholly: bool = False) -> bool:
    """Whether some or all of it reads as a program's name for a value, such as `form.password`."""
    name = re.fullmatch(r"[&*:@]{0,2}[A-Za-z_](?:[A-Za-z_.]|->|::|\?\.)*[!?\d]?", word)
    known = [part in _VARIABLE_PARTS for part in parts(word)] if name else []
    return any(known) and (all(known) if wholly else len(known) < 3 or not looks_random(word))


def is_technology(word: str, names: frozenset[str] = SCHEMES | PRODUCTS) -> bool:
    """Whether it is a name with a version or a size, such as `OAuth2` or `AES-256-GCM`."""
    named = re.fullmatch(r"([A-Za-z]+)-?\d{1,5}(?:[a-z]{1,3}\d?|[-._][\w.-]{1,12})?", word)
    return bool(named and named[1].lower() in names)


def is_mixed(word: str) -> bool:
    """Whether it has both letters and digits, and is long enough to be a credential."""
    both = re.search(r"\d", word) and re.search(r"[^\W\d_]", word)
    return len(word) > 5 and bool(both) and not is_technology(word)


def is_odd(word: str) -> bool:
    """Whether it is spelled as no word of a language is."""
    marked = re.search(r"\d|[a-z][A-Z]|\w[!+=?~_]+\w|[@#$%^&*]|^!", word)
    return bool(marked) and not is_technology(word, SCHEMES) and word.lower() not in SCHEMES


def looks_random(word: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than a name does."""
    pieces = (piece for piece in re.split(r"[\W_]", word) if len(piece) > 4)
    changes = sum(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", piece)) - 1 for piece in pieces)
    return changes * 6 > len(word)


def looks_generated(word: str) -> bool:
    """Whether it is as long and as meaningless as a key."""
    one_case = re.fullmatch(r"[\da-f]{24,}|[A-Z\d]{16,}", word) and is_mixed(word)
    return bool(one_case) or (len(word) > 15 and looks_random(word) and not is_variable(word))


def looks_like_password(word: str) -> bool:
    """Whether it has the look of a chosen or generated password, and not of an id or a name."""
    if not 5 < len(word) < 41 or word.isalpha() or re.search(_NO_PASSWORD, word):
        return False
    if stands_in(word) or is_technology(word):
        return False
    if not is_mixed(word):
        return bool(re.search(r"[a-z][@#$%^*]+[A-Za-z]", word))
    chosen = re.fullmatch(r"[!$*]?[^\W\d_]{3,}[!@#$%&*]?\d{2,8}[A-Za-z]?\d?[!@#$%&*]*", word)
    both_cases = re.search("[a-z]", word) and re.search("[A-Z]", word) and "_" not in word
    return bool(chosen or re.search(r"[!@#$%^&*]", word) or (both_cases and len(word) > 7))

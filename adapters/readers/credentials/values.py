"""Reads the word or quotation where a credential could be, and tests what it looks like."""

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
# One character of an unquoted value. The value ends at white space, at the next setting (`&user=`),
# at a closing tag or string, or at East Asian text.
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
# Values with digits that are no credential: a version, a date, a time or an amount ("90-day").
_MEASURE = (
    r"(?i)v?\d+\.\d+(?:\.[\dx]|$)|\d{4}-\d\d-\d\d|\d\d?[:/]\d\d\b|\d{1,3}(?:[%+]|-\d\d?)$"
    r"|\d+\+?-?(?:(?:char|character|digit|letter|word|bit|byte|day|hour|hr|min|minute|sec|second"
    r"|week|month|year|time)s?|[kmg]b?|[hs]|ms|st|nd|rd|th|[ap]m|fa|password)(?:$|-)"
)
# The start of code that is no credential: a call, an index or a generic type, as in `getpass(`.
_CALL = (
    r"\([A-Z][a-z]+[A-Z]?[\w-]*$|[(&*!]*[A-Za-z_$](?:[A-Za-z_.?:>-]|(?<=[a-z])\d{1,3}(?=[a-z_.(]))*"
    r"[(\[<](?:[\"'a-z_A-Z)\]$:]|\d+[)\],]|\d*$)"
)
# Signs that a word is something other than a password: a path, a `name=value` pair, code, a flag, a
# ticket (`ABC-12`), a hash, or `user@host`.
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
    """Return the quotation or word that starts at `at`, without the punctuation around it."""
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
    """Return the value's span, extended to the word's end if `value_at` cut it at `_LONGEST`."""
    if value.quoted or len(value.text) < _LONGEST - 5:
        return value.span
    rest = re.compile(rf"{_BARE}*[\w=]").match(text, value.start)
    return rest.span() if rest else value.span


def parts(name: str) -> list[str]:
    """The words of a name such as `dbPassword` or `DB_PASSWORD`, in small letters."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*", name)]


def stands_in(word: str, *, quoted: bool = False) -> bool:
    """Whether `word` only stands in for a credential: a placeholder, path, amount or code.

    Examples are `<your-key>`, `$TOKEN`, `~/.netrc`, `90-day` and `getpass()`.
    """
    if MASK[:-1] in word or any(re.match(x, word) for x in (_PLACEHOLDER, _ADDRESS, _MEASURE)):
        return True
    if re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", word) and is_variable(word):
        return True
    return not quoted and (word.lower() in _TYPES or bool(re.match(_CALL, word)))


def is_variable(word: str, *, wholly: bool = False) -> bool:
    """Whether `word` reads as a variable's name, such as `form.password`.

    One of its parts must be in `_VARIABLE_PARTS`, or with `wholly`, all of them.
    """
    name = re.fullmatch(r"[&*:@]{0,2}[A-Za-z_](?:[A-Za-z_.]|->|::|\?\.)*[!?\d]?", word)
    known = [part in _VARIABLE_PARTS for part in parts(word)] if name else []
    return any(known) and (all(known) if wholly else len(known) < 3 or not looks_random(word))


def is_technology(word: str, names: frozenset[str] = SCHEMES | PRODUCTS) -> bool:
    """Whether `word` is one of `names` with a version or size, like `OAuth2` or `AES-256-GCM`."""
    named = re.fullmatch(r"([A-Za-z]+)-?\d{1,5}(?:[a-z]{1,3}\d?|[-._][\w.-]{1,12})?", word)
    return bool(named and named[1].lower() in names)


def is_mixed(word: str) -> bool:
    """Whether `word` mixes letters and digits in 6+ characters, and is no name like `OAuth2`."""
    both = re.search(r"\d", word) and re.search(r"[^\W\d_]", word)
    return len(word) > 5 and bool(both) and not is_technology(word)


def is_odd(word: str) -> bool:
    """Whether `word` has a digit, symbol or inner capital, and is no name such as `SHA256`."""
    marked = re.search(r"\d|[a-z][A-Z]|\w[!+=?~_]+\w|[@#$%^&*]|^!", word)
    return bool(marked) and not is_technology(word, SCHEMES) and word.lower() not in SCHEMES


def looks_random(word: str) -> bool:
    """Whether `word` switches between digits, capitals and small letters more than names do."""
    pieces = (piece for piece in re.split(r"[\W_]", word) if len(piece) > 4)
    changes = sum(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", piece)) - 1 for piece in pieces)
    return changes * 6 > len(word)


def looks_generated(word: str) -> bool:
    """Whether `word` is long and random enough to be a machine-generated key."""
    one_case = re.fullmatch(r"[\da-f]{24,}|[A-Z\d]{16,}", word) and is_mixed(word)
    return bool(one_case) or (len(word) > 15 and looks_random(word) and not is_variable(word))


def looks_like_password(word: str) -> bool:
    """Whether `word` looks like a password by itself, as `walnut77` does, and not an id or name."""
    if not 5 < len(word) < 41 or word.isalpha() or re.search(_NO_PASSWORD, word):
        return False
    if stands_in(word) or is_technology(word):
        return False
    if not is_mixed(word):
        return bool(re.search(r"[a-z][@#$%^*]+[A-Za-z]", word))
    chosen = re.fullmatch(r"[!$*]?[^\W\d_]{3,}[!@#$%&*]?\d{2,8}[A-Za-z]?\d?[!@#$%&*]*", word)
    both_cases = re.search("[a-z]", word) and re.search("[A-Z]", word) and "_" not in word
    return bool(chosen or re.search(r"[!@#$%^&*]", word) or (both_cases and len(word) > 7))

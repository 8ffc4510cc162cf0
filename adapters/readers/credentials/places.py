"""Finds credentials that only their position gives away: in a command, call, URL or header."""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials.flags import flagged
from stilltrue.adapters.readers.credentials.values import stands_in, value_at, whole
from stilltrue.adapters.readers.credentials.words import FUNCTION_WORDS, PROPERTIES
from stilltrue.domain.values import Span

_ARGUMENT = r"[^\s|;&]{1,100}"
_OPTIONS = r"(?: -\w{1,10}){0,4}"
_STRING = r"[\"'][^\"'\n]{0,200}[\"']"
# Pairs of a cue and a pattern that ends right where a password starts. The pattern is tried only if
# the cue is in the lower-cased text, which spares most texts the search.
_PLACES = (
    ("curl", r"\bcurl\b(?:[^\n]|\\\n){0,200}? (?:-[uU]|--(?:proxy-)?user)[ =]?[\"']?[^\s:]{0,80}:"),
    ("http", r"\bhttps? (?:\S{1,100} ){0,4}?(?:-a|--auth)[ =][\"']?[^\s:]{1,80}:"),
    ("lftp", r"\blftp (?:\S{1,100} ){0,4}?-u [\"']?[^\s,]{1,80},"),
    ("%", r" (?:-U ?|--user=)[\"']?[\w.\\/@-]{1,80}%"),
    ("pass:", r" -pass(?:in|out|word)? [\"']?pass:"),
    (" /p", r" /p:(?!\w+=)|\bsigntool\b[^\n]{0,200}? /p "),
    ("setairportnetwork", rf"-setairportnetwork \w{{1,10}} (?:{_STRING}|{_ARGUMENT}) "),
    ("mc alias", rf"\bmc alias set(?: {_ARGUMENT}){{3}} "),
    ("redis-cli", r"(?i)\bredis-cli [^\n]{0,100}?\bauth "),
    (
        "authorization",
        r"(?i)authorization[\"']?: ?[\"']?(?:bearer|token) (?=(?!\w{0,20}token)[a-z]{6,40}[\"'])",
    ),
    (
        "htpasswd",
        rf"\bhtpasswd{_OPTIONS}? -(?=\w{{0,5}}b)(?:\w{{0,5}}n\w{{0,5}}{_OPTIONS}"
        rf"|\w+{_OPTIONS} {_ARGUMENT}) {_ARGUMENT} ",
    ),
    ("mosquitto_passwd", rf"mosquitto_passwd(?: -c)? -b(?: -c)? {_ARGUMENT} {_ARGUMENT} "),
    ("net use", rf"(?i)\bnet use(?:r {_ARGUMENT}| [^\n]{{1,100}}?/user:{_ARGUMENT}) (?![/*])"),
    ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password|authenticate_user) {_ARGUMENT} "),
    ("wpa_passphrase", rf"wpa_passphrase (?:{_STRING}|{_ARGUMENT}) "),
    ("mysqladmin", r"\bmysqladmin [^\n]{0,100}?\bpassword "),
    ("chpasswd", r"\b(?:echo|printf) [\"']?[\w.-]{1,40}:(?=\S{1,100} ?\| ?(?:sudo )?chpasswd)"),
    (
        "|",
        rf"\b(?:echo|printf){_OPTIONS} (?=(?:{_STRING}|{_ARGUMENT}) ?\|[^\n|]{{0,120}}?"
        r"(?:sudo -k?S|(?:password|token)-stdin|--with-token|cryptsetup|kinit|secret (?:create"
        r"|put|set)|passphrase-fd))",
    ),
    ("/", r"(?i)\b(?:sqlplus|expdp|impdp|sqlldr|rman target)(?: -\w)? \w{1,40}/"),
    (
        "identified",
        r"(?i)\bidentified (?:with \w{1,40} )?by (?:password )?(?=[\"']|\S{1,60};|[a-z]\S{0,60}\d)",
    ),
    (
        "securestring",
        r"(?i)ConvertTo-SecureString(?: -(?:AsPlainText|Force|String)){0,3} (?=[\"'])",
    ),
    ("auth ", r"(?m)(?:^|> )AUTH (?!LOGIN|PLAIN)(?:\w{1,40} (?=\S+$))?(?=\S{1,100}$)|^masterauth "),
    ("secret ", r"(?m)\b(?:enable|username \S{1,40}(?: privilege \d\d?)?) secret (?:\d )?(?=\S+$)"),
    ("community", r"\bsnmp-server community "),
    (":5432:", r"(?m)^[\w.*-]{1,100}:5432:[\w*-]{1,60}:[\w*-]{1,60}:"),
    (
        "(",
        r"(?i)(?:(?:auth|creds|credentials) ?[=:] ?|(?:auth|authenticate|credentials?|log_?in"
        rf"|sign_?in\w{{0,20}}|wifi\.begin|wlan\.connect))[(\[] ?(?:{_STRING}|\w{{1,40}}), ?"
        r"(?=[\"'])",
    ),
    ("hash", r"(?i)(?:bcrypt\.hash(?:sync)?|hashpw|password_hash|hash_?password)\((?=b?[\"'])"),
    (
        "connect",
        rf"(?i)(?:getConnection|mysqli?_connect)\((?:{_STRING}|[\w$]{{1,40}}), ?{_STRING}, ?"
        r"(?=[\"'])",
    ),
    ("new ", rf"\bnew (?:PDO|mysqli)\((?:{_STRING}|[\w$]{{1,40}}), ?{_STRING}, ?(?=[\"'])"),
)
# Pairs of a cue and a pattern whose group 1 is a credential in a URL, header or cookie. The pattern
# is tried only if the cue is in the lower-cased text.
_IN_ADDRESS_OR_HEADER = (
    ("@", r"://[^\s:/@]{0,200}:([^\s/]{1,200})@(?=[\w\[])"),
    ("@", r"://([\w-]{20,200})@"),
    ("@tcp(", r"\w:([^\s:]{1,100})@tcp\("),
    ("jdbc:oracle", r"jdbc:oracle:\w{1,10}:\w{1,40}/([^\s@]{1,100})@"),
    (
        "hook",
        r"(?:/webhooks?|//hooks\.[\w.]{1,40})/[\w/]{0,60}?(?<=/)([\w-]{24,})(?![\w/-])"
        r"(?<![a-z-]{12})",
    ),
    ("=", r"(?i)[?&](?:sig|[\w-]{0,20}signature|key|auth|code)=([\w%+/=.~-]{16,})"),
    ("bearer", r"\b[Bb]earer (?![A-Za-z][a-z-]++(?![\w+/=]))([\w.~+/=-]{11,}[\w=])"),
    (
        "authorization",
        r"(?i)authorization[\"']?(?::| ?=>?|,) ?[\"']?(?:basic|bearer|token|bot|api-?key"
        r"|[a-z]{1,10}(?= [\w-]{12})) (?-i:(?![A-Za-z][a-z-]++"
        r"(?![\w+/=])))([\w.~+/=-]{5,}[\w=])(?![\w<])",
    ),
    ("=", r"(?i)\b(?:\w{0,20}sess(?:ion)?_?(?:id)?|sid)=([\w%.+/=-]{12,})"),
)
_EXAMPLE = r"(?i)pass(?:word|wd)?|pwd"


def placed(text: str) -> Iterator[Span]:
    """Yield the span of each credential that its position gives away: `curl -u meg:walnut`."""
    lower = text.lower()
    for cue, pattern in _IN_ADDRESS_OR_HEADER:
        for found in re.finditer(pattern, text) if cue in lower else ():
            if not _is_example(found[1][:200], quoted=True):
                yield found.span(1)
    starts = [x.end() for cue, place in _PLACES if cue in lower for x in re.finditer(place, text)]
    for start in (*starts, *flagged(text)):
        value = value_at(text, start)
        if not value or _is_example(value.text, quoted=value.quoted):
            continue
        talk = value.text in FUNCTION_WORDS or value.text in PROPERTIES or value.text[0] == "-"
        if value.quoted or not talk:
            yield whole(text, value)


def _is_example(word: str, *, quoted: bool) -> bool:
    return stands_in(word, quoted=quoted) or bool(re.fullmatch(_EXAMPLE, word))

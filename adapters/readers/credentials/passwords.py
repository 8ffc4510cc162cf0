"""Whether what follows a password's label is the password, and where it ends."""

import re

from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.links import How, Link
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.phrases import ends_clause, is_last_word, phrase, seed
from stilltrue.adapters.readers.credentials.values import (
    Value,
    is_mixed,
    is_odd,
    is_technology,
    is_variable,
    looks_like_password,
    parts,
    whole,
)
from stilltrue.adapters.readers.credentials.words import (
    DESCRIPTIONS,
    FUNCTION_WORDS,
    PROPERTIES,
    SCHEMES,
    describes,
    is_talk,
    is_verb,
)
from stilltrue.domain.values import Span

# Words before a label which show that the "is" after it gives no value: "a password is ...", "the
# trouble with the password is ...".
_NOT_THE_SUBJECT = (
    r"(?i)(?:\b(?:an?|any|every|each|no|which|whose) (?:\w+ )?"
    r"|\b(?:(?:problem|trouble|issue|thing) (?:with|about)|of|what|whatever|where) \w+ (?:\w+ )?)$"
)
# Words before a label which make it likely that a password follows: a user's or a network's name
# ("user meg, password ..."), or a verb of use ("try the password ...").
_EXPECTS_ONE = (
    r"(?i)\b(?:user(?:name)?|login|ssid|network|wifi|connect|usuario|benutzer\w*|логин)\b\W+\S+\W+"
    r"(?:(?:and|with) (?:the )?)?$|@\S+\W+$"
    r"|\b(?:with|using|use|try|need|enter|type|ma[dk]e|same)(?: the| my| our)? $"
)
_STATES = "required", "optional", "invalid", "incorrect", "missing", "expired", "empty"
_IN_FOURS = r"(?:[a-z]{4} ){3}[a-z]{4}(?=[ \t]*(?:$|[\r\n.,;]))"  # "abcd efgh ijkl mnop"
_APP_PASSWORD = r"(?:[a-z]{4} ){3}[a-z]{4}\b"
_HOW_IT_IS_TYPED = r"\w+ly|followed|spel(?:t|led)|typed|written|reversed|\w+case|capitali[sz]ed"
# The end of a password that is a short sentence: " is here" in "winter is here".
_REST_OF_SAYING = r" (?:is|are|of|my|you|me)(?: \w{1,12}){1,2}(?=[.!]?(?:$|\n))"
_SETTER = r"\b(?:config\w*|setx?|ENV) (?:\S+ )?$"
_IDENTIFIER = r"[&*:@]{0,2}[A-Za-z_](?:[\w.]|->|::|\?\.)*!?"


def extent(text: str, label: Label, link: Link, value: Value) -> Span | None:
    """Return the span of the password or passphrase that `value` starts, or `None` if none."""
    word = value.text
    if label.kind is Kind.PHRASE and (words := seed(text, value.start)):
        return words
    if not label.sure and label.kind is not Kind.KEY:
        fits = label.kind is Kind.PASSWORD and link.direct and looks_like_password(word)
        return value.span if fits else None
    if value.quoted:
        return value.span if _quotes_password(label, link, word) else None
    if link.how in (How.SETTING, How.COLON) and _is_code(text, label, link, value):
        return None
    if link.how is How.SETTING and (groups := re.compile(_IN_FOURS).match(text, value.start)):
        return groups.span()
    groups = re.compile(_APP_PASSWORD).match(text, value.start)
    if (
        groups
        and label.before.lower().endswith("app ")
        and not any(map(is_talk, groups[0].split()))
    ):
        return groups.span()
    if link.how is How.SETTING and (label.name.isupper() or link.text == "="):
        # In a setting such as `PASSWORD=expired`, even an ordinary word is the value.
        return whole(text, value) if len(word) > 2 else None
    if is_technology(word, SCHEMES) or word.startswith("-"):
        return None
    if not link.direct:
        return _after_space(text, label, link, value)
    if len(word) > 3 and is_odd(word):
        counted = word.isdigit() and re.compile(r" (?:char|bit|byte|digit)").match(text, value.end)
        return None if counted else whole(text, value)
    if label.kind is Kind.PHRASE and link.how is How.SETTING:
        rest = re.compile(r"\w+(?: \w+){2,15}(?=[ \t]*(?:$|[\r\n]))").match(text, value.start)
        if rest and not is_variable(word):
            return rest.span()
    if link.text.endswith("is ") and re.search(_NOT_THE_SUBJECT, label.before):
        return None
    if "\n" in link.text:
        return _on_next_line(text, label, value)
    several = phrase(text, value.start, any_words=label.kind is Kind.PHRASE)
    if several and (link.how is How.VERB or ends_clause(text, several[1])):
        return several
    return _plain(text, label, link, value)


def _quotes_password(label: Label, link: Link, words: str) -> bool:
    """Whether the quoted `words` after a label are a password, not a message or a field's name."""
    if " " in words:
        about = re.search(r"(?i)\b(?:pass(?:word|phrase)|token|key|must|please|required)\b", words)
        return not about and not re.fullmatch(r"[A-Z].*[.:]", words)
    if not link.direct:
        named = is_variable(words) and len(parts(words)) > 1
        a_field = words.lower() in PROPERTIES and not re.search(_EXPECTS_ONE, label.before)
        if named or a_field or link.text.startswith(",") or "`" in link.text:
            return False
    return len(words) > 2 and (link.how is How.VERB or words.lower() not in _STATES)


def _is_code(text: str, label: Label, link: Link, value: Value) -> bool:
    """Whether an unquoted value after "=" or ":" is source code, as in `password = args.pwd`."""
    word, following = value.text, text[value.end : value.end + 30]
    if not re.fullmatch(_IDENTIFIER, word):
        return False
    line = label.before.rpartition("\n")[2]
    listed = re.match(r"\)|,\s*(?:\n|\w+[=:])| ?}", following) and re.search(r"[({]|^\s+$", line)
    in_expression = re.match(r" (?:if|or) \S+ (?:else|is)\b| [|=+] \S+(?<!:)(?:$|\s)", following)
    declared = re.search(r"\b(?:const|let|var|val|if|return) $", line)
    member = re.match(r"(?:self|this)\.|\$", label.name)
    if (listed or declared or member or (in_expression and "|" not in line)) and not (
        looks_like_password(word)
    ):
        return True
    if label.name.isupper() and link.text == "=":
        return "." in word and is_variable(word)
    spaced = link.how is How.SETTING and link.text != "=" and word != "secret"
    if spaced or following.startswith((",", ";")) or not word.replace("_", "").isalnum():
        return is_variable(word)
    return len(parts(word)) > 1 and is_variable(word, wholly=True)


def _after_space(text: str, label: Label, link: Link, value: Value) -> Span | None:
    """Return the span of a password that only white space or "to" joins to its label.

    "Password walnut" and "password reset" look alike, so a plain word needs some further sign.
    """
    word = value.text
    if looks_like_password(word):
        return whole(text, value)
    if link.text.startswith((",", ";", "?")):
        return None
    if (is_mixed(word) and not re.search(r"[./:=]", word)) or re.fullmatch(
        r"\d{5,}|(?!19|20)\d{4}", word
    ):
        return whole(text, value)
    if "\n" in link.text:
        heading = re.search(r"(?:^|\n)[\w ]{0,30}$", label.before)
        return _on_next_line(text, label, value) if heading else None
    if link.how is How.TO:
        if is_odd(word) and len(word) > 5 and not is_variable(word):
            return value.span
        changed = is_last_word(text, value) or text.startswith(" to ", value.end)
        return value.span if changed and not is_talk(word) and not is_verb(word) else None
    if is_talk(word) or is_verb(word) or len(word) < 4 or re.fullmatch(r" {2,}", link.text):
        return None
    set_by_command = len(parts(label.name)) > 1 and re.search(_SETTER, label.before)
    if label.name.startswith("-") or set_by_command:
        return None if word.isupper() else value.span  # Usage lines say `--token TOKEN`.
    if not label.word.isascii() and max(label.word) > "\u036f":  # The label is in another script.
        return value.span if word.isascii() and word.isalpha() else None
    if label.kind is Kind.PHRASE and (several := phrase(text, value.start)):
        return several if ends_clause(text, several[1]) else None
    if re.search(r"(?:ing|tion|ment|ity|ness)s?$", word) or not word.rstrip("!").isalpha():
        return None
    if re.search(_EXPECTS_ONE, label.before):
        fits = is_last_word(text, value) or text.startswith((" to ", " on ", " at "), value.end)
    else:
        fits = _is_terse(label) and is_last_word(text, value)
    return value.span if fits else None


def _is_terse(label: Label) -> bool:
    """Whether the label opens a note such as "netflix password walnut", which has no verb."""
    words = re.split(r"[\n,;|]|[.:] ", label.before)[-1].lower().split()
    content = [word for word in words if word not in ("my", "our", "the", "and", "btw", "fyi")]
    telling = any(word in FUNCTION_WORDS or is_verb(word) or ":" in word for word in content)
    return len(content) < 3 and not telling and label.word != "passwd"


def _on_next_line(text: str, label: Label, value: Value) -> Span | None:
    """Return the span of a password of plain words on the line below its label.

    It must end that line, since a "Password:" prompt may be followed by any other output.
    """
    span = phrase(text, value.start) if label.kind is Kind.PHRASE else None
    if not span and is_last_word(text, value) and not is_verb(value.text):
        span = value.span
    return span if span and re.compile(r"[ \t]*(?:$|[\r\n])").match(text, span[1]) else None


def _plain(text: str, label: Label, link: Link, value: Value) -> Span | None:
    """Return the span of a password of one or two ordinary words, as in "password is walnut".

    Return `None` if the words only say something about it, as in "password is expired".
    """
    word = value.text.rstrip("!")
    if not re.fullmatch(r"[\w.-]{3,}", word) or text.startswith(":", value.end):
        return None
    if is_verb(word) and link.how is not How.VERB and re.compile(r" [\w#]").match(text, value.end):
        return None  # As in a commit's subject, "passphrase: fail if it is empty".
    if ends_clause(text, value.end):
        meant = not is_talk(word) or _is_no_remark(text, label, link, value)
        return value.span if meant else None
    second = re.compile(r" ([^\W_]+!?)").match(text, value.end)
    if not second or len(word) < 4 or is_talk(word) or is_verb(word) or word.endswith("ing"):
        return None
    if saying := re.compile(_REST_OF_SAYING).match(text, value.end):
        return (value.start, saying.end()) if link.how is How.VERB else None
    following = Value(second[1], second.start(1), quoted=False)
    number = following.text.rstrip("!").isdigit() and ends_clause(text, following.end)
    if number or (is_last_word(text, following) and not is_verb(following.text)):
        return value.start, following.end
    # The second word can show that the first is no password: "is company policy", "is machine
    # generated". An adverb doesn't: in "is walnut obviously", the password is "walnut".
    compound = following.text in PROPERTIES or (
        describes(following.text) and not re.fullmatch(_HOW_IT_IS_TYPED, following.text)
    )
    stated = link.how is How.VERB and not re.search(r"[-–—]", link.text)
    return value.span if stated and not compound else None


def _is_no_remark(text: str, label: Label, link: Link, value: Value) -> bool:
    """Whether a clause's last word is the password, although `is_talk` is true of it.

    The passwords in "my password is Window" and "db_password: salt" are also words about
    passwords.
    """
    word = value.text
    if word.lower() in FUNCTION_WORDS:
        return False
    if link.how is not How.VERB:
        return word == "secret" or (len(parts(label.name)) > 1 and not describes(word))
    if word.lower() in DESCRIPTIONS or re.compile(r" \w").match(text, value.end):
        return False
    named = word.istitle() and label.name.islower() and word.lower() not in SCHEMES
    return named or word.endswith("ing") or (word in PROPERTIES and not word.endswith("s"))

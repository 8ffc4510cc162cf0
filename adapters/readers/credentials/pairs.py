"""A user's name and a password that are given together, as in `admin:walnut77`."""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.links import Link
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.phrases import is_last_word
from stilltrue.adapters.readers.credentials.values import (
    Value,
    is_mixed,
    is_odd,
    is_variable,
    looks_like_password,
    stands_in,
    value_at,
)
from stilltrue.adapters.readers.credentials.words import is_talk, is_verb
from stilltrue.domain.values import Span

_USER = r"[\w.+\\-]{1,60}(?:@[\w.-]{1,60})?"
_PAIR = rf"[\"'`(]?(?P<user>{_USER})(?P<between> ?/ ?|:| : | \| |, | and | - )(?!/|(?<=:)`)"
_BOTH_NAMED = r"(?i)\b(?:user(?: ?name)?|login|e-?mail|u)(?: ?[/:&+] ?| and )$"
_SIGN_IN = r"(?: [^\s,;]{1,40}){0,6}? (?:with|using|as|w/|use|try):? "
_SIGNED_IN_WITH = r"(?: [^\s,;]{1,40}){0,6}? (?:with|using) "
_TO_SIGN_IN = r"(?i)\b(?:use|try|with) (\S+(?: / \S+)? (?:to|for|as)(?: the| your)? )$"
_VAGUE = "account", "acct", "auth", "user"
_USUAL_NAMES = "admin", "administrator", "demo", "deploy", "guest", "pi", "root", "test"
_USUAL_USER = r"(?:admin(?:istrator)?|root|[\w.+-]{1,60}@[\w-]{1,60}(?:\.[a-z]{2,20}){1,3})"
_UNLABELLED = (
    rf"(?<![\w/.@:+-]){_USUAL_USER}(?::| ?/ ?)"
    rf"|\b(?:u|un|user(?:name)?|login) ?[:=] ?{_USER}[\s,;/|]{{1,4}}p ?[:=] ?(?P<named>)"
)


def around(text: str, label: Label, links: list[Link]) -> Span | None:
    """Return the span to mask in a user and password pair by a label: "login: meg/walnut77".

    It covers both, or only the password if that is quoted or stands apart ("meg and walnut77").
    """
    both_named = label.word == "u/p" or (
        label.kind is Kind.PASSWORD and bool(re.search(_BOTH_NAMED, label.before))
    )
    if label.kind is not Kind.LOGIN and not both_named:
        return None
    vague = label.word in _VAGUE and not (label.word == "auth" and label.name.isupper())
    starts = [(link.end, link.direct and not vague) for link in links]
    if not vague and (used := re.compile(_SIGN_IN).match(text, label.end)):
        starts.append((used.end(), False))
    if first := re.search(_TO_SIGN_IN, label.before):
        starts.append((label.start - len(first[1]), False))
    for start, announced in starts:
        pair = re.compile(_PAIR).match(text, start)
        if not pair or not (password := value_at(text, pair.end())):
            continue
        user, listed = pair["user"], pair["between"] in (", ", " and ", " - ")
        if listed:
            plain_will_do = announced and (both_named or user in _USUAL_NAMES)
        else:
            usual = user in _USUAL_NAMES or "@" in user or (pair["between"] == ":" and not vague)
            plain_will_do = (
                both_named or announced or usual or label.before.lower().endswith("basic ")
            )
        if not (listed and vague) and _is_pair(text, user, password, plain_will_do=plain_will_do):
            return (
                password.span if listed or password.quoted else (pair.start("user"), password.end)
            )
    if not vague and (used := re.compile(_SIGNED_IN_WITH).match(text, label.end)):
        password = value_at(text, used.end())
        if password and looks_like_password(password.text):
            return password.span
    return None


def unlabelled(text: str) -> Iterator[Span]:
    """Yield the span of each password that only a user's name before it gives away.

    It follows an e-mail address, "admin" or "root" (`root:walnut77`), or is in "u: meg p: walnut".
    """
    if ":" not in text and "/" not in text and "=" not in text:
        return
    for user in re.finditer(_UNLABELLED, text):
        password = value_at(text, user.end())
        copied = re.search(
            r"\b(?:scp|rsync|sftp|git)\b", text[max(user.start() - 80, 0) : user.end()]
        )
        if not password or copied or stands_in(password.text):
            continue
        if user["named"] is not None or looks_like_password(password.text):
            yield password.span


def _is_pair(text: str, user: str, password: Value, *, plain_will_do: bool) -> bool:
    word = password.text
    if stands_in(word) or "/" in word or (re.fullmatch(r"\d{1,5}", word) and "." in user):
        return False
    if "=" in word.rstrip("=") or re.fullmatch(r"[a-z]+\.[a-z_.]+", word):
        return False
    if looks_like_password(word):
        return True
    if not plain_will_do or is_talk(user) or (is_verb(user) and user not in _USUAL_NAMES):
        return False
    if is_variable(word) and is_variable(user):  # As in "the format is user:password".
        return False
    return (
        is_mixed(word)
        or (len(word) > 3 and is_odd(word))
        or is_last_word(text, password)
        or (text.startswith(" to ", password.end) and not is_talk(word))
    )

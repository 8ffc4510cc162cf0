"""Whether a word such as "key", "code" or "pass" names a credential among its neighbours."""

import re
from typing import NamedTuple

from stilltrue.adapters.readers.credentials.names import ANY_CODE, KINDS, Kind
from stilltrue.adapters.readers.english.certainty.words import vocabulary

# Words that make a following "key", "token" or "secret" surely a credential: "API key".
_SECRET_KEYS = vocabulary(
    """access account activation admin api app application auth authentication bearer bot client
    consumer decryption deploy enc encryption hmac jwt licence license master oauth personal priv
    private product recovery refresh secret service session setup shared signing stream subscription
    totp unseal webhook"""
)
# Words that make a following "key", "token" or "secret" no credential: "primary key".
_OPEN_KEYS = vocabulary(
    """bos cache cancellation composite continuation design eos existing foreign gpg host hot
    idempotency issue kms lookup mask next object pad page partition pgp primary project pub public
    publishable redis routing row sep shard shortcut sort translation unique unk"""
)
_WIRELESS = vocabulary("fi network preshared wep wifi wireless wlan wpa")
# Words that make a following "pass" mean a password: "db pass".
_ACCOUNTS = _WIRELESS | vocabulary(
    """account admin api app auth db database default dest email ftp gmail key keystore ldap login
    mail master mysql pg postgres redis require bind root router server smtp sql src ssh store
    sudo temp user username vnc vpn"""
)
# Words that make a neighbouring "code" a secret one: "alarm code", "the code to the safe".
_LOCKS = vocabulary(
    """access alarm apartment atm auth authentication authenticator backup bike building cabinet
    card disarm door entrance entry factor fa flat garage gate house ipad iphone keybox keypad
    keysafe lock lockbox locker login luggage mfa otp padlock phone pin recovery reset safe screen
    secret security shed sim sms suitcase tablet unlock verification verify voicemail cancello
    acceso acesso accès accesso alarma alarme porta porte puerta segurança seguridad sicurezza
    sécurité verificación verificação vérification verifica домофона двери подтверждения"""
)
_OTHER_PASSES = vocabulary(
    """a all annual backward boarding bus day each final first forward game gym hall last mountain
    must next one parking press proxy rail season second should single ski test tests third to
    travel two will"""
)
_DOOR = r"\b(?:door|gate|garage|alarm|(?:pad|un)?lock(?:er|box)?|key ?(?:box|safe|pad))\b"
_OTHER_CODES = vocabulary(
    """area color colour country discount error exit fault model part post postal product promo
    source status zip"""
)
# Each key names a credential only after one of the words listed for it: "recovery phrase".
_QUALIFIED = {
    "word": vocabulary("memorable secret security"),
    "words": vocabulary("backup mnemonic recovery secret seed"),
    "phrase": vocabulary("backup mnemonic recovery secret security seed"),
}
_AMBIGUOUS = vocabulary("keypad mnemonic parola passkey seed")
_AFTER_USER = r"\b(?:user(?:name)?|login|ssid)\b\W+\S+\W+(?:and )?$|\w@\S+\W+$|\buser\w* ?/ ?$"
_NETWORK = r"\b(?:(?:e?ssid[ :=]+|wi-?fi: )\S+\W+|network security |pre[ -]shared )$"
# The phrase after "code" that says what it opens, such as " to the safe".
_OWNER = r" (?:(?:for|to|on|of|de|du|da|do|di|del|от) |d['’]|(?=[а-я]))(?:[\w'’]+ ?){1,4}"


class Around(NamedTuple):
    """The text around a word that may name a credential."""

    before: str
    qualifiers: list[str]
    """Up to two words before it in the same clause, in lower case, or `[""]` if none."""
    prefix: str
    """The part of a name that comes before the word, such as `DB_` in `DB_PASS`."""
    after: str


class Meaning(NamedTuple):
    kind: Kind
    sure: bool


def ends_name(head: str, word: str) -> bool:
    """Whether `head` + `word` names a credential, as "storepass" does and "compass" doesn't."""
    return word in ("pass", "pw", "pwd", "key") and (head in _ACCOUNTS or head in _SECRET_KEYS)


def meaning_of(word: str, around: Around) -> Meaning | None:
    """Return the kind of credential that `word` names here and how surely, or `None` if none."""
    kind, last = KINDS[word], around.qualifiers[-1]
    if word in ("key", "code") and (last in _WIRELESS or re.search(_NETWORK, around.before)):
        return Meaning(Kind.PASSWORD, sure=True)
    if word == "seed" and last in ("totp", "otp", "fa", "mfa"):
        return Meaning(Kind.KEY, sure=True)
    if word == "passwords":  # "My passwords walnut" may mean "my password's walnut".
        return Meaning(kind, sure=last in ("both", "my", "our", "the", "wifi"))
    if word == "answer":
        asked = re.search(r"secur|secret", around.before + around.after)
        return Meaning(kind, sure=True) if asked else None
    if word == "words" and re.search(r"\b(?:12|24|twelve) $", around.before):
        return Meaning(kind, sure=False)
    if word in _QUALIFIED:
        return Meaning(kind, sure=True) if last in _QUALIFIED[word] else None
    if word in ANY_CODE:
        return _code(around)
    if kind is Kind.KEY:
        return _key(word, around)
    if word == "pass":
        return Meaning(kind, sure=_is_password(around))
    if word == "clave":  # Spanish. "La clave" alone is the key to a problem, not a password.
        owned = last != "la" or around.after.startswith((" de", ":"))
        return Meaning(kind, sure=owned and last != "palabra")
    return Meaning(kind, sure=word not in _AMBIGUOUS)


def _code(around: Around) -> Meaning | None:
    owner = re.match(_OWNER, around.after)
    neighbours = {around.qualifiers[-1], *re.findall(r"\w+", owner[0] if owner else "")}
    sentence = re.split(r"[.?!]\s|\n", around.before)[-1] + re.split(r"[.?!]\s|\n", around.after)[0]
    at_a_door = re.search(_DOOR, sentence) and around.qualifiers[-1] not in _OTHER_CODES
    if neighbours & _LOCKS or at_a_door or around.qualifiers == ["one", "time"]:
        return Meaning(Kind.CODE, sure=True)
    unqualified = around.qualifiers[-1] in ("a", "the", "this", "your", "my", "new", "digit")
    return Meaning(Kind.CODE, sure=False) if unqualified else None


def _key(word: str, around: Around) -> Meaning | None:
    last, prefix = around.qualifiers[-1], around.prefix
    if last in _OPEN_KEYS:
        return None
    in_name = prefix.isupper() or prefix.startswith("-") or bool(prefix and word == "secret")
    named = in_name and word in ("secret", "token")
    owner = re.match(r" for (?:the |our |my )?(\w+)", around.after)
    qualified = last in _SECRET_KEYS or (word != "key" and bool(owner and owner[1] in _SECRET_KEYS))
    return Meaning(Kind.KEY, sure=qualified or named or word == "apikey")


def _is_password(around: Around) -> bool:
    """Whether "pass" is short for a password, and is no verb, ticket or round of work."""
    last = around.qualifiers[-1]
    if last in _ACCOUNTS or re.search(_AFTER_USER, around.before):
        return True
    if re.match(r": (?:test|\S+ \()", around.after):  # A test runner's report
        return False
    given = re.match(r"[\"']? ?[=:]|>\w| is ", around.after) or around.prefix.startswith("-")
    return bool(given) and last not in _OTHER_PASSES

"""Payment card numbers."""

import re
from collections.abc import Iterator

from stilltrue.domain.values import Span

_IN_GROUPS = (
    r"(?<!\d{4} )\d{4}(?P<gap>[ .-]|  | - )(?:\d{6}(?P=gap)\d{4,5}"
    r"|\d{4}(?P=gap)\d{4}(?P=gap)(?:\d{4}(?:(?P=gap)\d{3}(?= *$|[.,]))?|\d{1,3}))"
    r"(?! \d{4}(?![\d/]) \d{2})"  # With more groups, it is an account or parcel number.
)
_NUMBER = rf"(?=\d)(?<![A-Za-z\d_.+/-])(?:\d{{14,19}}|{_IN_GROUPS})(?![A-Za-z\d_-]|\.\d)"
# The leading digits and the lengths of the card numbers that Visa, Mastercard, Mir, Amex, Diners,
# JCB, Discover, UnionPay and Maestro issue.
_ISSUED = r"(?:[45]\d|2[2-7]|35|6\d)\d{14}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12}"
_CARD = (
    r"(?i)(?<![a-z])(?:cards?|cc|ccn|pan|visa|master ?card|amex|american express|discover|maestro"
    r"|debit|credit|carte|cb|tarjeta|cart[aã]o|carta|kart[ay]?|kaart|карт[аыу])(?![a-z])"
    r"|card_?n|karte|creditcard|卡|カード|카드"
)
_OTHER = (
    r"(?i)(?<![a-z])(?:order|tracking|parcel|invoice|ticket|ref(?:erence)?|id|imei|iccid|isbn|ean"
    r"|barcode|serial|account|iban|phone|timestamp|ts|time|seed|policy|case|transaction|application"
    r"|(?:library|loyalty|sim|member(?:ship)?|id|graphics|sd) card|member(?:ship)?)(?![a-z])"
)
_DETAILS = (
    r"(?i)[\s,;|]{1,4}(?:exp\w*\W{1,3}(?:date\W{1,3})?)?[01]\d ?/ ?(?:20)?\d\d\b"
    r"(?:[\s,;|]{1,4}(\d{3,4})\b(?![/.:-]\d))?"
)


def cards(text: str) -> Iterator[Span]:
    """Yield the span of each card number, and of any security code after its expiry date.

    A number that follows a word such as "card", or has an expiry date after it, counts even if
    mistyped. Any other needs an issuer's first digits and the right check digit, and must not
    follow a word such as "order".
    """
    for number in re.finditer(_NUMBER, text):
        digits = re.sub(r"\D", "", number[0])
        before = text[max(number.start() - 40, 0) : number.start()]
        card, other = (_last_end(pattern, before) for pattern in (_CARD, _OTHER))
        details = re.compile(_DETAILS).match(text, number.end())
        valid = re.fullmatch(_ISSUED, digits) and _passes_luhn(digits)
        called_other = other >= max(card, len(before) - 16, 1)
        if details or (card > other and len(digits) > 13) or (valid and not called_other):
            yield number.span()
            if details and details[1]:
                yield details.span(1)


def _last_end(pattern: str, text: str) -> int:
    return max((found.end() for found in re.finditer(pattern, text)), default=0)


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0

"""The amounts in a text, whichever way they are written: "9,000", "9k" and "nine thousand"."""

import re
from collections.abc import Iterator
from fractions import Fraction

from attrs import frozen

from stilltrue.domain.values import Span

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_ORDINAL = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: at for at, word in enumerate(_SMALL.split())},
    **{word: at for at, word in enumerate(_ORDINAL.split())},
    **{f"{word}th": at for at, word in enumerate(_SMALL.split()) if at > 12},
    **{word: 20 + 10 * at for at, word in enumerate(_TENS.split())},
    "twentieth": 20,
    "thirtieth": 30,
    "once": 1,
    "twice": 2,
    "both": 2,
    "couple": 2,
    "pair": 2,
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
# These words aren't always amounts ("a second opinion"). So in a source they can support an amount,
# but in a statement they need no support themselves.
_LOOSE = ("one", "first", "second", "once", "both", "couple", "pair", "half", "quarter")

_UNIT_TABLE = {
    "time": """ms millisecond:1 s sec second:1000 min minute:60000 h hr hour:3600000
        day night:86400000 wk week:604800000 fortnight:1209600000""",
    "calendar": "mo month:1 y yr year:12 decade:120",
    "size": "byte:1 kb kilobyte:1000 mb megabyte:1000000 gb gigabyte:1000000000 tb:1000000000000",
    "mass": "mg milligram:1 g gram:1000 kg kilo kilogram:1000000",
    "length": "mm:1 cm:10 metre meter:1000 km kilometre kilometer:1000000 mi mile:1609344",
    "share": "% percent pct:1",
    "heat": "°c celsius:1",
    "dollar": "$ usd dollar buck:1",
    "euro": "€ eur euro:1",
    "pound": "£ gbp pound quid lb:1",
}
_UNITS = {
    name: (kind, int(size))
    for kind, row in _UNIT_TABLE.items()
    for names, size in re.findall(r"([^:]+):(\d+)", row)
    for name in names.split()
}
_SPELLED = "|".join(sorted([*_WORDS, *_SCALES], key=len, reverse=True))
_AMOUNT = re.compile(
    r"(?P<currency>[$€£] ?)?(?:"
    r"(?P<clock>\d\d?(?::\d\d(?::00)?(?!\d)|(?:\.\d\d)?(?= ?[ap]\.?m\b)))"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?P<code>\d+(?:\.\d+){2,20}|\d{19,})"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d+)(?:\.\d{1,18})?)(?:st|nd|rd|th)?"
    rf"(?: ?(?P<scale>{'|'.join([*_SCALES, *_SHORT_SCALES])})\b)?"
    rf"|\b(?P<words>(?:{_SPELLED})"
    rf"(?:(?:[ -]|(?<=hundred) and )(?!second)(?:{_SPELLED})\b){{0,8}})\b"
    r"|\b(?P<named>half|quarter|noon|midday|midnight|(?:an?|per|each|every)(?= ))\b"
    rf")(?:[ -]?(?P<unit>{'|'.join(map(re.escape, _UNITS))})s?(?![^\W\d]))?",
    re.IGNORECASE | re.ASCII,
)
_NAMED = {
    "half": ("1/2", "50"),
    "quarter": ("1/4", "25"),
    "noon": ("12", "12:00"),
    "midday": ("12", "12:00"),
    "midnight": ("0:00", "24:00"),
}


@frozen
class Quantity:
    """An amount in a text, such as "9k" or "3 hours".

    `values` are the ways to read its number. `measure` is its kind and its size in that kind's
    smallest unit, if it has a unit. It is `loose` if it may be no amount at all: "a second
    opinion".
    """

    span: Span
    values: frozenset[str]
    measure: tuple[str, Fraction] | None
    loose: bool

    @property
    def hours(self) -> set[str]:
        """The times that a bare number may name: "at five"."""
        bare = [int(each) for each in self.values if len(each) < 3 and each.isdigit()]
        return set() if self.measure else {f"{each + late}:00" for each in bare for late in (0, 12)}


def quantities(text: str) -> Iterator[Quantity]:
    """Yield each amount, with its unit."""
    for found in _AMOUNT.finditer(text):
        unit = _UNITS.get((found["currency"] or found["unit"] or "").strip().lower())
        loose = (found["words"] or found["named"] or "").lower() in _LOOSE
        number = None
        if found["clock"]:
            values = _times(found["clock"], (found["half"] or "").lower())
        elif found["code"]:
            values = {found["code"], found["code"].removesuffix(".0")}
        elif named := _NAMED.get((found["named"] or "").lower()):
            values = set(named)
        elif found["named"]:  # "A week" is one week, and "a queue" is no amount.
            if not unit:
                continue
            number, values, loose = Fraction(1), set(), True
        else:
            number, values = _number(found)
        measure = (unit[0], unit[1] * number) if unit and number is not None else None
        yield Quantity(found.span(), frozenset(values), measure, loose)


def _times(clock: str, half: str) -> set[str]:
    hour, minute, *_ = (*map(int, re.split("[:.]", clock)), 0)
    if half:
        hours = [hour % 12 + (12 if half == "p" else 0)]
    elif 0 < hour < 12 and clock[0] != "0":
        hours = [hour, hour + 12]  # "3:30" may be in the afternoon, and "03:30" may not.
    else:
        hours = [hour]
    return {f"{each}:{minute:02}" for each in hours}


def _number(found: re.Match[str]) -> tuple[Fraction, set[str]]:
    if found["words"]:
        total = part = 0
        for word in re.findall(r"(?!and)\b\w+", found["words"].lower()):
            part = (part or 1) * _SCALES[word] if word in _SCALES else part + _WORDS[word]
            if _SCALES.get(word, 0) >= 1000:
                total, part = total + part, 0
        return Fraction(total + part), {str(total + part)}
    plain, scale = Fraction(found["digits"].replace(",", "")), (found["scale"] or "").lower()
    number = plain * {**_SCALES, **_SHORT_SCALES}.get(scale, 1)
    if re.search(r"\.\d*[1-9]0$", found["digits"]) and not (scale or found["currency"]):
        return number, {found["digits"]}  # Version 3.10 is not 3.1.
    return number, {str(number), str(plain)} if scale in ("m", "b") else {str(number)}

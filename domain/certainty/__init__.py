"""A deterministic reading of how settled a text is."""

import re

from stilltrue.domain.stance import Stance

_CORRECTION = re.compile(r"(?i)\s*(that['’]s wrong|correction|actually|scratch that)\W*")
_MARKERS = {
    Stance.REPORTED: r"says|said|according to|reportedly|heard",
    Stance.HEDGED: r"may|might|maybe|probably|perhaps|seems?|i think|not sure|within noise",
    Stance.DISPUTED: r"disputed|disagrees?|contested",
    Stance.REFUTED: r"refuted|disproved|debunked|that['’]s (wrong|false)",
}


def read_stance(text: str) -> Stance:
    found = [s for s, words in _MARKERS.items() if re.search(rf"(?i)\b({words})\b", text)]
    if len(found) > 1 and found[-1] is Stance.REFUTED:
        return Stance.DISPUTED
    return found[-1] if found else Stance.SETTLED


def announces_correction(text: str) -> bool:
    return bool(_CORRECTION.match(text))


def asserted_stance(text: str) -> Stance:
    opening = _CORRECTION.match(text)
    return read_stance(text[opening.end() :] or text if opening else text)


def first_person(text: str) -> bool:
    return bool(re.search(r"(?i)\b(i|my|me)\b", text))

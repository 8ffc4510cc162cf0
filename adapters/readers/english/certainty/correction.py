"""Corrections: texts that open by setting something aside."""

from stilltrue.adapters.readers.english.certainty.words import Phrases, content, gap, words_of

_ENDS = "(?= [,:;.]|$)"
_INTERJECTION = "(?:(?:no|nope|oh|ah|oops|sorry|wait|hmm|well|ok|okay|um|hey|actually) (?:[,.] )?)"
_OPENING = Phrases(
    f"{_INTERJECTION}{{0,3}}(?:"
    "(?:that|this|it|you) (?:is|was|are|were) (?:\\w{2,20}ly |just |all )?(?:wrong|incorrect|false"
    "|untrue|mistaken|outdated|out of date|a mistake|a typo"
    "|(?:not|no longer) (?:\\w{2,20}ly |quite )?"
    f"(?:true|right|correct|accurate|the case))(?: anymore| any more| now)?"
    f"(?:{_ENDS}|(?= it | the ))"
    f"|(?:(?:a|one) )?(?:(?:small|quick|minor|slight) )?(?:correction|erratum|retraction){_ENDS}"
    "|correction (?:to|on|re)|(?:to|let me|i need to|i must) correct (?:that|this|myself|my|what)"
    "|(?:scratch|strike|disregard|ignore|forget) (?:that|what i said|my last message)"
    f"|(?:i|we) (?:was|were) (?:wrong|mistaken)(?: (?:about|earlier|before|on) {gap(5)}\\w+)?"
    "|i (?:misspoke|stand corrected|take (?:that|it) back)"
    "|(?:i|we) got (?:that|it|this) wrong|my (?:mistake|bad|error)|i meant(?! to)|make that"
    f"|actually|on second thoughts?|on the contrary|(?:wrong|incorrect|not true|not quite){_ENDS}"
    ")",
    f"(?:no (?:, )?wait|wait (?:, )?no|no|nope){_ENDS}",
)
_NO_ASSERTION = Phrases(
    "as|according|about|when|to|that (?:the|it|we|i)|in (?:saying|thinking)|sorry|thanks"
    "|says?|said",
    "i (?:think|believe|guess)$",
)
_LONGEST_OPENING = 400


def announces_correction(text: str) -> bool:
    """Whether the text opens as a correction does: "That's wrong", "Correction:", "Actually"."""
    return _opening_end(text) is not None


def asserted_from(text: str) -> int:
    """Return the offset of what a correction asserts: of "it's 5" in "That's wrong, it's 5".

    Return 0 if the text is no correction, or asserts nothing after its opening.
    """
    end = _opening_end(text)
    if end is None:
        return 0
    rest = [
        word for word in words_of(text[end : end + _LONGEST_OPENING]) if word.text not in ".,:;"
    ]
    plain = [word.text for word in rest]
    if len(plain) < 2 and not any(word[0].isdigit() for word in plain):
        return 0
    if not content(plain) or _NO_ASSERTION.opens(" ".join(plain)):
        return 0
    return end + rest[0].start


def _opening_end(text: str) -> int | None:
    words = words_of(text[:_LONGEST_OPENING])
    end, at = None, 0
    while True:  # Openings may pile up: "Correction: that's wrong, ...".
        while at < len(words) and words[at].text in ".,:;":
            at += 1
        opening = _OPENING.opens(" ".join(word.text for word in words[at:]))
        if not opening:
            return end
        at += len(opening[0].split())
        end = words[at - 1].end

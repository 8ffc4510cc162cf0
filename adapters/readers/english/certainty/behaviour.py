"""Sentences that describe how something behaves, where "if" and "could" doubt nothing.

"The loader fails if the file is empty" is a rule, and "We launch if the vendor signs" is not yet
so. A condition counts as doubt unless its sentence shows itself to be a rule.
"""

import re
from collections.abc import Callable

from stilltrue.adapters.readers.english.certainty.lexicon.parts import ADVERBS, FINITE, forms
from stilltrue.adapters.readers.english.certainty.words import Phrases

_ACTS = forms(
    """raise return accept throw emit log warn fail skip reject ignore check detect default exit
    report show print crash hang use send handle allow require retry abort block restart reload
    trigger fire call apply add remove delete discard create write read load store select assign
    mark count treat consider display hide redirect respond charge lock unlock reset refuse deny
    sound beep flash turn alert notify stop wait clear compute replace omit include""",
    "thrown shown sent written set hidden chosen kept",
)
_BEHAVES = Phrases(
    f"(?<!the )(?<!\\ba )(?<!our )(?<!my ){_ACTS}(?<!ed)(?<!ing)(?! {FINITE} )",
    f"(?:is|are|be|gets?) {ADVERBS}(?:not )?{_ACTS}",
    "(?:times?|backs?|shuts?|falls?|rolls?|kicks?|comes?) (?:out|on|off|down|back|in)",
)
_OF_AN_INPUT = Phrases(
    f"(?:is|are) {ADVERBS}(?:not )?(?:missing|empty|absent|present|set|unset|given|passed|provided"
    "|specified|found|enabled|disabled|used|valid|invalid|full|low|none|null|zero|negative|locked"
    "|(?:\\w+er|less|more) than|above|below|over|under|too \\w+)",
    "exceeds?|exists?|contains?|match(?:es)?|times out|equals?|_\\w+",
    "if (?:no|any|omitted|unset|unspecified|set|enabled)",
)
_ONCE = Phrases(
    "(?:right|correct(?:ly)?|true|wrong|mistaken|accurate|current|up to date|trusted|to go by)$",
    "believed?|remember|recall|underst(?:an|oo)d|serves",
    "goes (?:well|ahead|through|to plan)|luck|holds|stands",
    "(?:approv|agre|decid|sign|confirm|mov|launch|cancell?|postpon|becom|switch)(?:e|e?s|e?d)?",
    "would|going to|tomorrow|tonight|today|next|\\w{3,6}days?|\\d+:\\d\\d|(?:is|are) off",
    "offer|deal|funding|succeeds?|works(?: out)?$|happy|ok|okay|(?:if|unless) (?:that|so)",
    "(?:in|on|by|from|until) (?:\\d+ )?(?:january|february|march|april|may_|june|july|august"
    "|september|october|november|december)",
)
_PERSONAL = Phrases("i|we|my|our|he|she|will")
_CHANGE = Phrases(
    "(?:, )?(?:added|removed|dropped|fixed|changed|deprecated|renamed|replaced|improved|restored) "
    "(?!(?:is|was|are|by|in) )\\S+",
    "(?:, )?(?:(?:add|remove|drop|improve) (?:support|an?|the)|fix(?:es)? (?!is |was )\\S+|bugfix)",
    "(?:, )?(?:previously|(?:before|prior to) this)",
)
_NOW = Phrases(f"(?:now|no longer) (?:\\w{{2,20}}ly |also )?{_ACTS}|can now")
_DESCRIBING = Phrases("where|when|that|which|causing|if|potential|possible|previously")
_DESCRIBED = Phrases("could|might|may|potential(?:ly)?|possibl[ey]|whether|appear\\w* to")


def tells_of_a_change(sentence: str) -> bool:
    """Whether the sentence opens as a changelog's entry does: "Fixed ...", "Added ..."."""
    return bool(_CHANGE.opens(sentence))


def describes(sentence: str) -> Callable[[re.Match[str]], bool]:
    """Return a test of whether a hedge in this sentence only describes what a change was about.

    The "could" of "Fixed a bug where it could hang" casts no doubt on the fix.
    """
    change = tells_of_a_change(sentence) or _NOW.within(sentence)
    start = _DESCRIBING.within(sentence) if change else None
    return lambda hedge: bool(
        start and hedge.start() >= start.start() and _DESCRIBED.opens(hedge[0])
    )


def states_a_rule(sentence: str, at: int) -> bool:
    """Whether the condition at offset `at` is part of a general rule, and so casts no doubt.

    "It fails if the file is empty" is a rule. "We launch if the vendor signs" is not.
    """
    condition, _, rest = sentence[at:].partition(" , ")
    outcome = sentence[:at] + rest
    if _ONCE.within(condition):
        return False
    if tells_of_a_change(outcome) or _NOW.within(outcome):
        return True
    signs = bool(_BEHAVES.within(outcome)) + bool(_OF_AN_INPUT.within(condition))
    afterthought = at > 2 and sentence.endswith(", ", 0, at) and not rest
    # One sign of a rule is enough, unless the sentence is about people or has a tacked-on "if".
    needed = 2 if afterthought or _PERSONAL.within(sentence) else 1
    return signs >= needed and not _ONCE.within(outcome)

"""Markers that call a claim false."""

from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    CLAIM,
    DETERMINER,
    DISPROVE,
    IS,
    THAT,
    UNTRUE,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_LAPSED = (
    "(?:no longer (?:true|correct|right|accurate|valid|current|applicable|the case)|obsolete"
    "|outdated|out of date|(?:not valid|not current) any ?more)"
)

# Refutations that are denied or only possible, and so leave the claim open: "not disproved", "I may
# be wrong". They count as hedges, and are blanked so that `REFUTATION` can't match them.
NOT_REFUTED = Phrases(
    f"(?:not|never|yet to|nobody|no one|nothing|neither|nor|hard to|unable to|failed to|fails? to)"
    f" {gap(3)}(?:{DISPROVE}|retracted|(?:proven|proved|shown) (?:to be )?{UNTRUE})",
    f"can not {ADVERBS}(?:be )?(?:excluded?(?= (?:that|the possibility|a|an))|excluded|discounted)",
    f"(?:to|will|would|should) {DISPROVE}(?<!ed)(?<!ed out)",
    "(?:if|unless|hope) (?:i am|we are|that is|this is) (?:not )?(?:wrong|mistaken)",
    f"(?:i|we) (?:may|might|could|can) {ADVERBS}(?:well )?(?:be|have (?:it|this|that)) {ADVERBS}"
    "(?:wrong|mistaken|off|misremembering)",
)

REFUTATION = Phrases(
    DISPROVE,
    f"{THAT} {IS} {ADVERBS}(?:{UNTRUE}|not {ADVERBS}(?:true|correct|right|accurate|the case|so)"
    "(?! (?:now|away|\\w{2,20}ly|much|good|bad))|no longer (?:true|correct|accurate|the case))",
    f"(?:^|(?<=[,:;] )|(?<=but ))(?:that|this|the above) (?:{IS} {ADVERBS}{_LAPSED}"
    "|no longer (?:holds|applies|stands))",
    f"it {IS} {ADVERBS}(?:untrue|(?:false|wrong|incorrect)(?= that | to say|$))",
    f"{BE} {ADVERBS}(?:not|never|no longer) {ADVERBS}(?:true|the case)|^not true",
    f"(?:i|we) (?:was|were) {ADVERBS}(?:wrong|mistaken)|i stand corrected",
    f"^(?:(?:no|nope) , )?{UNTRUE}(?= [,:;]|$)",
    f"(?:turn(?:s|ed)? out|prove[dsn]?|shown|found|confirmed) {ADVERBS}(?:to be |to have been )?"
    f"{ADVERBS}(?:{UNTRUE}|not to (?:be|hold)|spurious|fake|an? (?:artifact|artefact|error|fluke))",
    f"{BE} {ADVERBS}(?:unfounded|baseless|groundless|fabricated|an? (?:\\w{{1,20}} )?(?:myth|hoax"
    "|misconception|red herring|false alarm|lie|fabrication|misunderstanding))",
    "myth that|no truth (?:to|in)",
    "(?:wrongly|falsely|mistakenly|erroneously) "
    "(?:claimed|believed|said|thought|assumed|attributed|blamed)",
    f"(?:been|was|were|later|since|has|have|i|we) {ADVERBS}retract(?:ed)?",
    f"(?:retract(?:s|ed)?|withdr(?:ew|awn|aws?)|reject(?:s|ed)?|overturn(?:s|ed)|invalidate[sd]"
    f"|abandon(?:s|ed)|walked back) {DETERMINER} {gap(2)}(?:claims?|hypothes[ie]s|theory"
    "|findings?|conclusions?|assertions?|allegations?|notion|assumption|statement)",
    "(?:did|does|do) not (?:hold up|stand up to scrutiny)",
    "fail(?:s|ed)? to replicate(?! (?:to|data|across))",
    "(?:i|we) (?:take|took) (?:(?:it|that) back|back (?:what|my))",
    f"(?:prove[sdn]?|show(?:s|ed|n)|found) (?:it|this|that|him|her|them|us|me|the {CLAIM}) "
    f"(?:to be )?{UNTRUE}",
)

# Verbs of past belief. With `OVERTURNED` later in the sentence, they refute: "I thought it leaked,
# but it does not".
PAST_BELIEF = Phrases(
    "(?:thought|believed|assumed|suspected|expected|blamed|seemed|looked|appeared|was supposed"
    "|were supposed|hypothesi[sz]ed)"
)
OVERTURNED = Phrases(
    f"(?:but|however|yet|;) (?:, )?{gap(6)}(?:(?:it|they|that|he|she|there) "
    f"(?:is|are|was|were|does|do"
    "|did|has|had) not(?= [,;]|$)|(?:showed|shows|proved) (?:otherwise|the opposite))"
)

# What must follow a `CLAIM_NOUN`. `FAILED`, `LAPSED` and `GIVEN_UP` refute only after a noun for a
# claim: "the report is false" does, but "the flag is false" and "the drug was withdrawn" don't.
_HEADS = (
    "(?= (?:that|about|of|from|on|in|by|,|is|are|was|were|has|have|had|may|might|could|do"
    "|does|did|no) )"
)
CLAIM_NOUN = Phrases(
    f"(?:{CLAIM}|paper|study|article){_HEADS}",
    "what(?= \\w{1,20} (?:said|wrote|told|_+) )",
)
FAILED = Phrases(
    f"{IS} {ADVERBS}(?:{UNTRUE}|not (?:correct|right|accurate|borne out)|in error|a mistake"
    "|overturned|invalidated)",
    "(?:does|did|do) not (?:hold|stand)(?= [,;:]|$| water| any)",
)
LAPSED = Phrases(f"{IS} {ADVERBS}{_LAPSED}|no longer (?:holds|stands|applies)")
THEORY_NOUN = Phrases(
    f"{CLAIM} that|(?:that|this) (?:claim|result)",
    "(?:hypothes[ie]s|theory|findings?|conclusions?|allegations?|assumption|rumou?rs?|paper|study)",
)
GIVEN_UP = Phrases(
    f"{IS} {ADVERBS}(?:rejected|withdrawn|abandoned|dismissed|discarded|eliminated|shot down|dead)"
)

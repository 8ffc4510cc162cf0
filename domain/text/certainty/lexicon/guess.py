"""The everyday ways to mark a guess: wagers, disclaimers and beliefs with no subject."""

from stilltrue.domain.text.certainty.lexicon.parts import A_CLAUSE, ADVERBS, BE
from stilltrue.domain.text.certainty.words import Phrases, gap

_OPENS = "(?:^|(?<=[,:;] ))(?:(?:so|but|well|hmm|just|kinda|still|only) )?"
_FIRM = (
    "(?:official|gospel|definite|concrete|certain|confirmed|verified|firm|solid|in writing"
    "|for (?:sure|certain|a fact)|set in stone|a (?:fact|certainty|given|done deal))"
)

GUESS = Phrases(
    # Wagers.
    "(?:smart|my|safe) (?:money|bet)(?= is| 's| would| on| says)|(?:would|will|to) (?:wager|bet)"
    f"|would {ADVERBS}(?:put|lay) {gap(2)}(?:money|odds)|ten to one|50/50|fifty-fifty|toss-?up",
    f"{_OPENS}(?:coin ?(?:flip|toss)|long shot|shot in the dark"
    "|(?:wild|educated|total|pure) guess)",
    "(?:hazard|venture) a guess|out on a limb|spitballing|odds[- ]on"
    "|(?:the )?odds (?:favour|favor)",
    # Beliefs whose subject is left out, or which creep up on the speaker.
    f"(?:{_OPENS}(?:think(?:ing)?|thought|guess(?:ing)?|suppose|imagine|assume|presume|expect|bet"
    "|betting|believe|figured?|figuring|feel|hope(?= (?:the|it|that|this|he|she|they) )|hoping"
    "|doubt|gather|fear|worried)(?! tank)"
    "|(?:reasons?|starting|beginning|tempted|tend|like|me|us|going|have) to (?:think|believe"
    "|guess|assume"
    "|suppose)"
    f"|(?:i|we) (?:am|are|was|were) {ADVERBS}(?:thinking|betting|worried|concerned)"
    "|(?:i|we) (?:take it|fancy|sense|presume|worry|trust|infer|understand|understood|gathered"
    "|figured"
    "|estimate|anticipate|dare ?say|would venture))"
    f"(?= {A_CLAUSE})",
    "reading between the lines|putting two and two together|(?:judging|to judge) (?:by|from)"
    "|to all appearances"
    "|from (?:where i (?:sit|stand)|the outside)|on (?:the surface|balance)",
    "(?:has|have) (?:all )?the (?:hallmarks|makings|look|feel) of|smacks of|reeks of"
    "|strikes? (?:me|us) as|comes? across as|(?:signs|fingers?) (?:are )?point(?:s|ing)? (?:to|at)",
    "it is (?:my|our) \\w+ that|(?:am|are) of the (?:opinion|view|belief)|stands to reason"
    "|(?:every|a|some|strong|little) likelihood|balance of probabilit(?:y|ies)",
    f"^appears(?= {A_CLAUSE})|look(?:s|ing) (?:\\w{{2,20}}ly|more and more|a lot|a bit) like"
    "|(?:triage|investigation|debugging|diagnostics|analysis|trace|log) points? (?:to|at|towards?)",
    f"{_OPENS}either (?:the|it|they|he|she|we|someone) {gap(8)}(?:, )?or (?:the|it|they|he|she|we)",
    "(?:i|we) (?:am|are) (?:like|about|only|around) \\d\\d(?= that| on this)|not be 100",
    "like as not|on the cards|(?:decent|good|fair) shot(?= that| the| it)|^query \\w+|to my mind"
    f"|will have {gap(4)}by now|(?:the way|as) (?:i|we) (?:see|understand|understood|remember"
    "|read) it"
    "|(?:best|near|far) (?:as )?(?:i|we) can (?:tell|make out|see|judge|gather)",
    "(?:i|we) should (?:imagine|think|guess|suppose)"
    "|(?:vague|dim|hazy|faint) (?:memory|recollection)"
    "|such as it is",
    "(?:outside|slim|remote|real|strong|faint) chance|^(?:the )?signs are"
    "|last (?:\\w+ ){1,2}(?:heard|knew)",
    # Disclaimers.
    f"not {gap(3)}in writing(?= [,;]|$| yet| but)|(?:so|it) (?:outright|officially)(?= , but| but)",
    "not (?:a|one) hundred (?:percent|per cent)|for (?:whatever|what little) (?:that|it) is worth",
    "i am (?:no \\w+|not an? (?:expert|lawyer|doctor))(?= , but| but)|^correct me"
    "|my memory (?:is|'s) (?:not|bad|poor|terrible|awful)",
    "best of (?:my|our) (?:recollection|memory|belief|understanding)|stand to be corrected"
    "|from what (?:i|we) (?:can|could)|(?:with any|without|no) certainty"
    f"|(?:not|yet to) {gap(2)}(?:proof|confirmation)(?= [,;]|$| but| yet| of| that)"
    "|without (?:having )?(?:check|verif|confirm|look)\\w+(?= (?:it )?[,:;]|$)",
    f"(?:not|nothing|none of (?:this|it|that)) (?:is |'s )?{ADVERBS}{_FIRM}"
    "(?= [,:;]|$| yet| but| though)|unofficial(?:ly|(?= [,:;]| but| word))",
    f"(?:not|no|never) {gap(4)}for (?:sure|certain|a fact)|no way (?:to|of) (?:know|tell)(?:ing)?",
    "no (?:official |written )?(?:confirmation|announcement|word)(?= yet| so far| but| ,)",
    f"not {ADVERBS}(?:seen|checked|verified|tried) (?:it |this |that )?(?:myself|first-?hand)",
    "take (?:this|it|that) (?:as you will|or leave it|with)|make of (?:this|that|it) what you will"
    "|(?:anyone|anybody) 's guess|rings a bell",
    f"(?:memory|recollection|details?) {BE} {ADVERBS}(?:hazy|fuzzy|vague|shaky|sketchy|foggy)"
    f"|(?:i|we) (?:am|are) {ADVERBS}(?:hazy|fuzzy|vague)",
    f"{BE} meant to (?:have|be \\w{{2,20}}ing)|(?:should|ought to) {ADVERBS}{gap(4)}by now",
    "(?<!you )must(?: 've| have)? be(?:en)? (?:down|broken|dead|stale|gone|away|full|wrong)"
    "|musta|mighta|bound to (?:be|have)|surely|quite possibly|as likely as not",
)

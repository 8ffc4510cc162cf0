"""Markers of doubt: modals, seeming, belief, weak evidence and conditions."""

from stilltrue.domain.text.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    EVIDENCE,
    NOT,
    NOT_BEEN,
)
from stilltrue.domain.text.certainty.words import Phrases, gap

HEDGE = Phrases(
    # Modals.
    "may|might|could|must have (?:been|\\w{2,20}(?:ed|en)|left|got|gone)",
    "should (?:now |still |all )?(?:work|fix|help|resolve|solve|suffice|arrive|land|hold|improve"
    "|reduce|cut|speed|do it|do the trick|cover|finish|take (?:about|around)|be (?:fine|ok|okay"
    "|fixed|done|ready|enough|safe|good|back|faster|live|able|resolved|working|up|there|over))",
    "had (?:we|i|they|he|she|it|the \\w{1,20}) (?:not )?(?:\\w{2,20}ed|known|been)"
    "(?= [^ ]*.{0,80} would )",
    "(?:i|we) would (?:say|guess|think|imagine|bet|expect|assume)",
    # Likelihood.
    "maybe|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|presum(?:ably|ed|es?|ptive)|arguably",
    "conceivabl[ey]|plausibl[ey]|potential(?:ly)?|putative(?:ly)?|hopefully|improbable|doubtful",
    "possibilit(?:y|ies)|(?:a|good|some|slight|small|every|decent|fair) chance(?! to)",
    "chances are|odds are|in all (?:likelihood|probability)|in (?:theory|principle)"
    "|theoretically|on paper",
    "hypothetical(?:ly)?|tends? to|(?:more|less) or (?:less|more)|(?:kinda|sorta)",
    "(?<!a )(?<!the )(?<!this )(?<!that )(?<!what )(?<!any )(?<!some )(?<!one )(?<!same )"
    "(?:kind|sort) of(?= \\w{2,20}(?:ed|ks|ps|er)(?: |$)|$)",
    # Seeming and suggesting.
    "seem(?:s|ed|ing|ingly)?|apparent(?:ly)?(?<!became apparent)|evidently|ostensibl[ey]",
    f"appear(?:s|ed|ing)? {ADVERBS}(?:not )?(?:to|that|as if|as though|so|\\w{{2,20}}(?:ble|ive|ous"
    "|ent|ant|ful|ed|er|al|ic)|safe|fine|healthy|correct|sound|good|ok|okay|dead|stuck"
    "|broken|slow|down|low|high)(?<!after)(?<!under)(?<!over)",
    "it (?:would )?appears(?! (?:in|on|at|as|when|after|under))",
    "(?:looks?|looked|looking|sounds?|sounded|feels?|felt|smells) (?:like|as if|as though|to be)",
    "(?:looks?|sounds?) \\w{1,20} to me|(?:looks?|sounds?) (?:promising|related|plausible)"
    "|(?:by|from) the (?:looks?|sounds?) of",
    "suggest(?:s|ed|ing|ive|ion that)?|impl(?:y|ies|ied|ying)|hint(?:s|ed|ing)? (?:at|that)",
    "indicat(?:e[sd]?|ing) that|indicati(?:ve of|ons? (?:that|are|of))|indicating",
    f"{EVIDENCE} {ADVERBS}(?:indicate[sd]?|points? (?:to|towards?)|argues? (?:for|that)|favou?rs?)",
    f"{BE} {ADVERBS}(?:consistent|compatible) with (?:a|an|the (?:idea|notion|view|model))",
    "(?:everything|it all|this|that|logs|traces|clues) (?:all )?points? (?:to|at)"
    "|at first (?:glance|sight)|on the face of it",
    # Belief.
    f"(?:i|we|user|speaker|writer) (?:do |does |did |am |are |is )?(?:not )?{ADVERBS}"
    f"(?:thinks?|thought|believes?"
    "|guess|guessing|reckons?|suppose|imagine|assumes?|assumed|assuming|expects?|bet|figure|gather"
    "|doubt|fear|hopes?|hoping|feel that|wonders?|wondering|understand that|recall)",
    "^(?:think|guess|guessing|reckon|bet)(?= (?:it|the|that|we|so|he|she|they|this))",
    "suspect(?:s|ed)?|suspicions?|speculat(?:e[sd]?|ions?|ive|ively)|conjectur(?:e[sd]?|al)",
    "hypothesi[sz](?:e[sd]?|ing)|hypothes[ie]s|postulate[sd]?|surmise[sd]?|theori[sz]e[sd]?"
    "|posits?",
    f"propos(?:e[sd]?|ing) (?:that|a (?:\\w{{1,20}} )?(?:model|role|mechanism))|{BE} proposed",
    "(?:thought|believed|assumed|expected|supposed|predicted|projected|forecast|estimated"
    "|anticipated|considered) (?:not )?(?:to|that)",
    "(?:an estimated|estimates? that|predicts? that)"
    "|(?:rough|early|initial|best) (?:estimate|guess)",
    f"(?:my|our|a|an|the) {gap(1)}(?:guess|hunch|impression|gut feeling|gut|bet|working theory)"
    "(?= (?:is|was|would|says|that|[,:;]) |$)",
    "(?:my|our) (?:\\w{1,20} )?(?:understanding|sense|feeling|theory|recollection|read) is",
    "(?:have|has|got|get) (?:a|the) (?:\\w{1,20} )?(?:feeling|hunch|impression|sense that)"
    "|give or take",
    "(?:early|first|initial|all) (?:signs|indications|impressions)"
    "|not (?:impossible|inconceivable)",
    "i want to say(?= the| it)|(?:vaguely|dimly|half|seem to) (?:remember|recall)"
    "|under the impression",
    "would not be surprised|(?:a|the|some) risk that|subject to change|not set in stone|ballpark",
    "reasons? to (?:think|believe)|tempting to|(?:it|that|this) depends(?= [,;]|$)"
    "|(?:touch|knock on) wood",
    "(?:i|we) (?:have|has) (?:my|our|some) doubts|(?:in|some|to) doubt|as best (?:i|we) can tell",
    "(?:i|we) (?:have|had|did) not (?:yet |actually )?(?:check|test)(?:ed)?"
    "(?= (?:it|this|that|though"
    "|yet)(?: |$)|$)|on track to|in the running|leading (?:candidate|theory|explanation)",
    "lean(?:s|ing)? towards?|inclined to|my money is on|in my (?:experience|view)",
    "(?:pretty|fairly|almost|quite|reasonably|mostly|half|\\d\\d) "
    "(?:be )?(?:sure|certain|confident|convinced|persuaded|positive)",
    "almost certainly|iirc|afaik|afaict|afaics|imo|imho|ymmv|tbc|tbd|🤷|🤔|fingers crossed",
    f"(?:as|so) far as {gap(3)}(?:knows?|tell|see|recalls?|remembers?|aware)",
    "to (?:the best of )?(?:my|our) knowledge|from what (?:i|we) (?:can )?(?:tell|see|remember)",
    "if memory serves|if i (?:recall|remember|understand)|(?:^|, )from memory|top of my head",
    "last (?:time )?i (?:checked|looked|knew)|(?:grain|pinch) of salt|for all (?:i|we) know",
    "not (?:quote|hold) me|not (?:take my word|swear|count on|bet on)|who knows|we will see",
    "not that i know|that (?:i|we) know of|or something(?= [,;]|$| like)|or so it|no (?:promises"
    "|guarantees?)|time will tell|jury is (?:still )?out",
    # Not knowing.
    f"{NOT}(?:be )?(?:sure|certain|confident|convinced|persuaded"
    f"|positive(?= [,;]|$| though| about| that)|clear(?! (?:the|a|it))"
    "|conclusive|definitive|known|settled(?! (?:in|down)))",
    "unsure|unconvinced|s[kc]eptical|uncertain(?:ty)?|unclear|inconclusive|questionable"
    "|equivocal|open question|up in the air",
    f"{BE} {ADVERBS}(?:unknown|elusive|obscure|undetermined|undecided|unresolved|ambiguous)",
    "un(?:confirmed|verified|proven|tested|substantiated|validated|replicated|corroborated)",
    f"{NOT_BEEN}(?:confirmed|verified|proven|proved|established|validated|determined|demonstrated"
    "|elucidated|replicated|corroborated|substantiated|double-checked|peer-reviewed|finali[sz]ed)",
    "(?:remains?|yet) to be (?:seen|shown|tested|defined|clarified)|to be confirmed",
    f"(?:not|unable to|yet to) {ADVERBS}(?:be )?(?:confirm|verify|prove|vouch|guarantee|promise)",
    "(?:nobody|no one) (?:has |have )?(?:knows|confirmed|verified|checked|tested|is sure)",
    "(?:i|we) (?:do|did) not (?:really )?(?:know|remember|recall)(?= (?:if|whether|for|why|though"
    "|exactly|[,;]) |$)|no idea|(?:hard|difficult|too early|too soon|not) "
    "(?:to say|to tell|say for)",
    "(?:needs?|requires?|awaits?|awaiting|pending|warrants?) (?:\\w{1,20} )?(?:confirmation"
    "|confirming|verification|verifying|replication|double-checking)(?! (?:from the user|emails?))",
    "(?:more|further) (?:\\w{1,20} )?(?:work|research|study|studies|data|testing) "
    "(?:is|are) needed",
    "(?:you|someone|anyone|somebody) (?:please )?(?:confirm|verify|double-check)"
    "(?= (?:that|this|it)"
    "(?: |$)|$)|whether",
    # Weak evidence.
    "there is evidence (?:that|of|for)|preliminary|tentative(?:ly)?|provisional(?:ly)?"
    "|anecdotal(?:ly)?|pencill?ed in|underpowered",
    f"(?:limited|weak|some|little|scant|insufficient|thin|indirect|circumstantial|no) {gap(1)}"
    "(?:evidence|proof)",
    f"(?:evidence|data) {gap(4)}{BE} {ADVERBS}(?:limited|weak|thin|scant|sparse|lacking|noisy)",
    f"(?:within|inside|in|below) {gap(3)}(?:noise|margin of error|error bars?|measurement error)",
    f"(?:not|never|barely|marginally|borderline) {ADVERBS}(?:reach |achieve |attain )?{ADVERBS}"
    "(?:statistical )?significan(?:t|ce)|non-?significant|statistically insignificant",
    "(?:short of|missed|failed to reach) (?:statistical )?significance|trend(?:ed|ing)? towards?",
    "not (?:100|significantly(?= [,;]|$))|(?:looks?|seems?) \\w{1,20} so far|gut (?:says|tells)",
    "(?:this|that|it) must be (?:the|a|an|why|because|\\w{2,20}ing)|at a guess|if i had to guess",
)

# Said of a thing, "would" and "should" forecast. Said of a person, they wish or oblige.
_OF_A_THING = "".join(
    f"(?<!{person} )"
    for person in [
        "i",
        "we",
        "you",
        "he",
        "she",
        "they",
        "who",
        "user",
        "users",
        "staff",
        "employees",
        "everyone",
        "people",
        "guests",
    ]
)
FORECAST = Phrases(
    f"{_OF_A_THING}would(?! (?:not|never|like|love|prefer|rather|you|be (?:great|nice|good))\\b)",
    f"{_OF_A_THING}(?:should|ought to)(?= {ADVERBS}"
    f"(?:stop|finish|end|clear|start|last|drop|fall|rise"
    "|ship|go|come|prevent|save|make|get|solve|fix|work"
    "|not (?:affect|matter|break|be an? (?:problem|issue)|happen|take)"
    "|be (?:fixed|fine|done|finished|complete|completed|delivered|here|out|available|enough"
    "|about|around))\\b)",
)

# Conditions open a clause of their own, which a statement may keep in other words.
CONDITION = Phrases(
    "if|unless|assuming|supposing|(?:provided|providing) (?:that|the|we|you|it|they|there|no|all)"
    "(?= \\w{1,20} (?:\\w{1,20} ){0,2}(?:is|are|has|have|does|do|can|\\w{2,20}s)(?: |$))",
    "(?<=, )provided|provided that|(?:as|so) long as|on (?:the )?condition|barring|in the event",
    "(?:contingent|conditional) (?:on|upon)|depending (?:on|upon)|(?:weather|time) permitting",
    "(?<=, )(?:subject to|pending)|^pending|(?:subject to|pending) (?:\\w{1,20} ){0,2}(?:approval"
    "|review|change|sign-off|availability|funding)",
    "(?:^|(?<=, ))should (?:the|we|it|they)",
)

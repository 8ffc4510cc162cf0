"""Markers of doubt: modals, seeming, belief, weak evidence and conditions."""

from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    A_CLAUSE,
    ADVERBS,
    BE,
    EVIDENCE,
    NOT,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_OPENS = "(?:^|(?<=[,:;] ))(?:(?:so|but|well|hmm|just|kinda|still|only) )?"
_IDEA = "(?:notion|idea|view|model|proposal|theory|hypothesis|conclusion|interpretation|role)"

HEDGE = Phrases(
    # Modals.
    "may|might|could|must (?:have|of) (?:been|\\w{2,20}(?:ed|en)|left|got|gone|sold|quit|lost)",
    "(?:this|that|it) must be (?:the|a|an|why|because|\\w{2,20}ing)",
    "(?<!you )must be (?:down|broken|dead|stale|gone|away|full|wrong)|bound to (?:be|have)",
    "should (?:now |still |all )?(?:work|fix|help|resolve|solve|arrive|do it|do the trick"
    "|have (?:fixed|arrived)|be (?:fine|ok|okay|fixed|done|ready|enough|safe|good|back|faster|live"
    "|able|resolved|working|up|there|over))",
    f"(?:should|ought to|will have) {gap(4)}by now|meant to be \\w{{2,20}}ing",
    # Likelihood.
    "maybe|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|presum(?:ably|ed|es?)|arguably|surely",
    "conceivabl[ey]|plausibl[ey]|potential(?:ly)?|putative(?:ly)?|hopefully",
    "doubtful|improbable|(?:looks?|sounds?) promising|trend towards?|on track to|^on paper",
    "possibility|(?:a|good|some|slight|small|decent|fair|outside|slim|real) chance(?! to)",
    "(?:chances|odds) are|in all (?:likelihood|probability)|in (?:theory|principle)|theoretically",
    "hypothetical(?:ly)?|more or less|give or take|(?:kinda|sorta)|not necessarily",
    "(?<!a )(?<!the )(?<!this )(?<!that )(?<!what )(?<!any )(?<!some )(?<!one )(?<!same )"
    "(?:kind|sort) of(?= \\w{2,20}(?:ed|ks|ps|er)(?: |$)|$)",
    f"(?:would|will) (?:wager|bet|put {gap(1)}money)|my money is on",
    f"{_OPENS}either (?:the|it|they|he|she|we) {gap(8)}(?:, )?or (?:the|it|they|he|she|we)",
    "(?:due to|(?:caused|explained) by) either",
    # Seeming and suggesting.
    "seem(?:s|ed|ing|ingly)?|apparently|(?:an|the|this) apparent|evidently",
    f"appear(?:s|ed|ing)? {ADVERBS}(?:not )?(?:to|that|as if|as though|so|\\w{{2,20}}(?:ble|ive|ous"
    "|ent|ant|ful|ed|er|al|ic)|safe|fine|healthy|correct|good|ok|okay|dead|stuck"
    "|broken|slow|down|low|high)(?<!after)(?<!under)(?<!over)",
    "(?:it (?:would )?|^)appears?(?! (?:in|on|at|as|when|after|under)\\b)",
    f"(?:look(?:s|ed|ing)?|sound(?:s|ed)?|feels?|felt|smells) {ADVERBS}(?:a (?:lot|bit) )?"
    "(?:like|as if|as though|to be)",
    "(?:looks?|sounds?) \\w{1,20} (?:to me|so far)|(?:by|from) the (?:looks?|sounds?) of",
    "suggest(?:s|ed|ing|ive of)?",
    "impl(?:y|ies|ied|ying)|hint(?:s|ed|ing)? at|judging (?:by|from)",
    "indicat(?:e[sd]?|ing) that|indicati(?:ve of|ons? (?:that|are))|(?<=, )indicating (?:a|an|the)",
    f"(?:{EVIDENCE}|logs|everything) {ADVERBS}(?:indicate[sd]?|points? to|argues? (?:for|against))",
    f"(?<!we )(?:support(?:s|ed|ing)?|favou?rs?|(?:consistent|compatible) with) "
    f"(?:the|a|an|this|our) {gap(2)}"
    f"{_IDEA}(?= that| of| for| in | [,;]|$)",
    "(?:early|first|initial|all) (?:signs|indications|impressions)|at first glance",
    # Belief.
    f"(?:i|we|user|speaker|writer) (?:do |does |did |am |are |is |would )?(?:not )?{ADVERBS}"
    "(?:thinks?|thought|believes?|guess|guessing|reckons?|suppose|imagine|assumes?|assumed"
    "|assuming|expects?|bet|gather|doubt|fear|hopes?|hoping|feel that|wonders?|wondering|recall"
    "|figured?(?! (?:it )?out))",
    f"(?:i|we) (?:take it|worry|understand|understood|estimate|predict|argue|want to say"
    f"|(?:am|are|was|were) {ADVERBS}(?:thinking|betting|worried|concerned))(?= {A_CLAUSE})",
    f"{_OPENS}(?:think(?:ing)?|thought|guess(?:ing)?|suppose|imagine|assume|bet|reckon|believe"
    f"|figured|hope(?= (?:the|it|that|this|he|she|they) )|hoping|doubt)(?= {A_CLAUSE}| so$)",
    "(?:reasons?|starting|beginning|tend|inclined|going|me|us) to (?:think|believe|assume|blame)",
    "(?:i|we) would say|(?:had|have) to guess|(?:am|are|is) (?:considering|thinking (?:of|about))"
    " \\w{2,20}ing",
    "suspect(?:s|ed)?|suspicions?|speculat(?:e[sd]?|ions?|ive)|conjecture[sd]?",
    "hypothesi[sz](?:e[sd]?|ing)|postulate[sd]?|surmise[sd]?|theori[sz]e[sd]?",
    f"(?:the|a|our|my|this|one|his|her|their) {gap(2)}hypothes[ie]s(?= that| is| was| [,;]|$)",
    f"^hypothesis :|propos(?:e[sd]?|ing|al) that|{BE} proposed",
    "(?:thought|believed|assumed|expected|supposed|predicted|projected|forecast|estimated"
    "|anticipated|considered) (?:not )?(?:to|that)",
    "an estimated|(?:rough|early|initial|best|wild|educated|total) (?:estimate|guess)",
    f"(?:my|our|a|an|the) {gap(1)}(?:guess|hunch|impression|gut feeling|gut|bet|working theory)"
    "(?= (?:is|was|would|says|that|[,:;]) |$)",
    "(?:my|our) (?:\\w{1,20} )?(?:understanding|sense|feeling|theory|recollection|read)(?: is|$)",
    "(?:have|has|got|get) (?:a|the) (?:\\w{1,20} )?(?:feeling|hunch|impression|sense that)",
    "under the impression|lean(?:s|ing)? towards?|in my (?:experience|view)",
    "(?:vaguely|dimly|half) (?:remember|recall)|vague (?:memory|recollection)",
    "memory is (?:hazy|fuzzy)",
    "(?:pretty|fairly|almost|quite|reasonably|mostly|half|\\d\\d) "
    "(?:sure|certain(?:ly)?|confident|convinced|positive)",
    "would not be surprised|not impossible|(?:a|the|some) risk that|(?:touch|knock on) wood",
    # Disclaimers.
    "iirc|afai(?:k|ct|cs|r)|imh?o|tb[cd]|fingers crossed|(?:grain|pinch) of salt|[🤷🤔]",
    f"(?:as|so) (?:far|best) as {gap(3)}(?:knows?|tell|see|recalls?|remembers?|aware)",
    "to (?:the best of )?(?:my|our) knowledge|from what (?:i|we) (?:can|could|see|remember)",
    "(?:the way|as) (?:i|we) (?:see|understand|remember|read) it",
    "if memory serves|(?:^|, )from memory|top of my head|last (?:time )?i (?:checked|looked|knew)",
    "not (?:quote me|hold me|take my word|swear|count on|bet on)|(?<!anyone )who knows",
    "that (?:i|we) know of|or something(?= [,;]|$| like)|no (?:promises|guarantees?)",
    "(?:we will see|it depends)(?= [,;]|$)|subject to change|not set in stone|i am no expert",
    f"(?:not|nothing) (?:is |'s )?{ADVERBS}(?:official|definite|certain|confirmed|decided|final)"
    "(?= [,:;]|$| yet| but| though)|unofficially",
    f"(?:not|never) {gap(4)}(?:for (?:sure|certain|a fact)|in writing)",
    "not (?:100|(?:a|one) hundred (?:percent|per cent))|no way (?:to|of) (?:know|tell)(?:ing)?",
    f"(?:i|we) (?:have|had|did) not {ADVERBS}(?:check|test|tri)(?:ed)?"
    "(?= (?:it |this |that )?(?:myself|though|yet|[,;])|(?: it| this| that)?$)",
    # Not knowing.
    f"{NOT}(?:be )?(?:sure|certain|confident|convinced|positive(?= [,;]|$| though| about| that)"
    "|clear(?! (?:the|a|it))|conclusive|definitive|known|settled(?! (?:in|down)))",
    "unsure|s[kc]eptical|uncertain|unclear|inconclusive|questionable|open question|up in the air",
    f"{BE} {ADVERBS}(?:unknown|elusive|undetermined|undecided|unresolved)",
    "un(?:confirmed|verified|proven|tested|substantiated)|(?:my|our|some) doubts|in doubt",
    f"(?:{NOT}|needs? to )(?:be )?(?:confirmed|verified|proven|proved|established|determined"
    "|validated|demonstrated|replicated|double-checked|finali[sz]ed)",
    "(?:remains?|yet) to be \\w{2,20}(?:ed|en|wn|od)|rais(?:e[sd]?|ing) the question",
    f"(?:not|unable to|yet to) {ADVERBS}(?:confirm|verify|prove|vouch|guarantee|promise)",
    "(?:nobody|no one) (?:has |have )?(?:knows|confirmed|verified|checked|tested|is sure)",
    "(?:i|we) (?:do|did) not (?:really )?(?:know|remember|recall)(?= (?:if|for|why|though"
    "|exactly)\\b| [,;]|$)|no (?:idea|clue)|(?:hard|difficult|too early|too soon) to (?:say|tell)",
    "(?:needs?|awaits?|awaiting|pending) (?:confirmation|confirming|verification)(?! emails?)",
    "(?:you|someone|anyone) (?:please )?(?:confirm|verify|double-check)(?= (?:that|this|it)\\b|$)",
    "whether",
    # Weak evidence.
    "(?:more|further) (?:work|research|study|studies|testing) (?:is|are) needed|implicated in",
    "preliminary|tentative(?:ly)?|provisional(?:ly)?|anecdotal(?:ly)?|pencill?ed in",
    f"(?:limited|weak|some|little|insufficient|indirect) {gap(1)}evidence",
    "(?:no|there is) evidence (?:that|for)|no proof",
    f"evidence {gap(4)}{BE} {ADVERBS}(?:limited|weak|thin)",
    f"(?:within|inside|below) {gap(3)}(?:noise|margin of error|error bars?|measurement error)",
    f"(?:not|barely|marginally|borderline|failed to) {ADVERBS}(?:reach )?(?:statistical )?"
    "significan(?:t|ce)(?! \\w{2,20}(?:ces?|ges?|cts?)\\b)",
    "(?:non-?|statistically in)significant",
    "not significantly(?= [,;]|$)",
)

# Subjects that are people. After one, "would" and "should" express a wish or a duty. After a thing
# they forecast ("the patch should fix it"), which is a hedge.
_PERSONS = "i we you he she they who user users staff employees everyone people guests"
_OF_A_THING = "".join(f"(?<!(?<![^ ]){person} )" for person in _PERSONS.split())
FORECAST = Phrases(
    f"{_OF_A_THING}would(?! (?:not|never|like|love|prefer|rather|you|be (?:great|nice|good))\\b)",
    "^had (?:we|i|they|he|she|it|the)",
    f"{_OF_A_THING}(?:should|ought to)(?= {ADVERBS}(?:stop|finish|end|clear|start|last|drop|fall"
    "|rise|ship|go|come|prevent|save|make|get|solve|fix|work|reduce|improve|cut|speed|cover|hold"
    "|land|take (?:about|around)|not (?:affect|matter|break|be an? (?:problem|issue)|happen|take)"
    "|be (?:fixed|fine|done|finished|complete|completed|delivered|here|out|available|enough"
    "|about|around))\\b)",
)

# Words that open a condition, such as "if". They are kept apart from `HEDGE` because a faithful
# statement may keep a condition in other words ("when" for "if").
CONDITION = Phrases(
    "if|unless|assuming|supposing|(?:as|so) long as|barring|in the event|depending (?:on|upon)",
    f"(?:^|(?<=, ))provid(?:ed|ing)(?= {A_CLAUSE}| \\w+ \\w+s\\b)|provided that",
    "contingent (?:on|upon)",
    "(?:weather|time) permitting|(?:^|(?<=, ))(?:subject to|pending|should (?:the|we|it|they))",
    "(?:subject to|pending) (?:\\w{1,20} ){0,2}(?:approval|review|sign-off|availability|funding)",
)

"""The four registers of markers: attribution, hedge, disagreement and refutation.

Phrases are matched against plain words (see `words`), so "isn't" is written "is not".
"""

from stilltrue.domain.certainty.words import Phrases, gap

BE = "(?:is|are|was|were|be|been|being|am|remains?|remained|stays?)"
ADVERBS = (
    r"(?:(?:\w{2,20}ly|now|since|later|then|also|all|just|still|yet|even|ever|quite|very|too|so"
    r"|long|already|often|once|been|plain|dead|flat-out|at all|in fact|much|100) ){0,3}"
)
CLAIM = (
    "(?:claims?|hypothes[ie]s|theory|theories|ideas?|notions?|beliefs?|assumptions?|rumou?rs?"
    "|reports?|findings?|conclusions?|statements?|assertions?|allegations?|story|stories"
    "|suggestions?|suspicions?|explanations?|diagnosis|premise|conjecture|hunch|guess|view"
    "|results?|notes?|information|info|figures?|estimates?|predictions?|accounts?|analysis)"
)
EVIDENCE = (
    "(?:evidence|data|results?|findings?|stud(?:y|ies)|trials?|experiments?|analys[ie]s|research"
    "|benchmarks?|measurements?|observations?|numbers|figures|tests?|testing|signs|literature)"
)
_NOT = f"(?:not|never|yet to) {ADVERBS}"
_NOT_BEEN = f"(?:not|never|yet to|remains? to|still to|has to|needs? to) {ADVERBS}(?:be )?{ADVERBS}"
_DISPROVE = (
    "(?:refut(?:e[sd]?|ing)|disprov(?:e[sdn]?|ing)|debunk(?:s|ed|ing)?|falsif(?:y|ie[sd])"
    "|discredit(?:s|ed)?|rul(?:e[sd]?|ing) (?:it |that |this |them )?out)"
)
_UNTRUE = "(?:false|wrong|incorrect|untrue|mistaken|inaccurate|bogus|nonsense|rubbish|erroneous)"
_THAT = "(?:that|this|which|(?:all|none) of (?:that|this|which)|you|they|he|she)"
_IS = f"(?:is|are|was|were|(?:has|have|had) been|(?:may|might|could|must) {ADVERBS}(?:be|have been))"
_SAY = "(?:said|says?|saying|told|tells?|telling|mention(?:s|ed)?|stat(?:es|ed)|report(?:s|ed)?)"
_CLAUSE = r"(?=(?:that|the|a|an|it|its|they|he|she|we|i|you|there|this|his|her|their|our|my|,|:) )"
_HOLDS = "(?:says?|said|claims?|claimed|insists?|argues?|maintains?|thinks|believes|blames?)"
_EXPLAINED = (
    "(?:explain(?:s|ed)|announce[sd]|noted|wr(?:ote|ites)|stated|mention(?:s|ed)|point(?:s|ed) out"
    "|warn(?:s|ed)|puts? it|recall(?:s|ed)|admit(?:s|ted)|argue[sd]|insist(?:s|ed)|reports)"
)
_RELAYS = (
    "(?:texted|emailed|messaged|replied|responded|answered|commented|remarked|declared"
    "|assure[sd]|acknowledge[sd]|concede[sd]|disclosed|relayed|advise[sd]|state[sd]|promise[sd]"
    "|caution(?:s|ed)|boast(?:s|ed)|stresse[sd]|emphasi[sz]e[sd]|feels|point(?:s|ed) out)"
)
_FINITE = "(?:is|are|was|were|will|would|has|have|had|can|does|did)"
_DETERMINER = "(?:the|a|an|this|each|every|my|our|your|his|her|their|its|'s|any|no)"

# Words that look like markers and are none. They are blanked before any register is searched.
LOOKALIKES = Phrases(
    # Ability and permission.
    f"could (?:not|never|hardly|barely|no longer)(?! {ADVERBS}(?:be )?{ADVERBS}(?:{_DISPROVE}"
    "|exclude|excluded|confirm|confirmed|verify|verified|replicate|replicated|reproduce"
    "|reproduced|determine|determined|tell|say))",
    "could (?:finally|at last|already|only|now)|(?:i|we) could (?:see|hear|feel|smell|show)",
    f"(?:i|we) could(?= {gap(5)}(?:again|yesterday|afterwards))|(?:as|best|all) (?:i|we|they) could",
    "(?:you|guests|visitors|employees|staff|members|students|customers|users|tenants|residents"
    "|applicants|passengers|callers|clients|participants|children|admins|contractors) may (?:not )?"
    "(?:also |only )?(?:use|book|take|bring|request|choose|park|enter|apply|work|borrow|submit"
    "|cancel|access|carry|claim|pass|specify|set|opt|return|pay|attend|leave|keep|smoke|share"
    "|call|contact|select|expense|invite|reserve|edit|omit|upload|check|join|order|wear)",
    "may (?:now|no longer|optionally)(?! be| have)|may (?:now|no longer) be(?= \\w{2,20}ed )",
    "could be (?:detected|observed|seen|heard|demonstrated|measured)|not forget",
    "(?:could|may|might) (?:you|i|someone|anyone)|nothing could|could(?= (?:\\w{1,20} ){1,4}when i was)",
    "(?:potential|possible) (?:customers?|clients?|buyers?|hires?|candidates|investors?|employers?)",
    "suggest(?:ed|s)(?= (?:that )?(?:i|we|you) (?!(?:are|were|was|am|have|had|may|might)\\b)| the name)",
    "(?:staff|employees|you|guests|students|members|everyone) (?:are|is) (?:expected|supposed) to",
    "(?:i|we|they) debated|(?:bug|issue|crash|incident|theft|fault) (?:was|has been) reported(?! to)",
    "(?:may|might) as well|come what may|be that as it may|(?:their|his|her|its|military) might",
    "as you (?:may|might) (?:know|recall|remember|have (?:heard|seen|noticed))",
    # The speaker's own word, at first hand.
    f"(?:i|we|user|you) (?!(?:\\w{{1,20}} ){{0,2}}(?:been|am|are|is) {ADVERBS}told)"
    f"(?:have |has |had |am |are |is )?{ADVERBS}(?:{_SAY}|confirm(?:s|ed)?"
    "|not(?:es|ed)|explain(?:s|ed)|wr(?:ote|ites)|announce[sd]|indicate[sd]|add(?:s|ed)|"
    f"{_RELAYS}|admit(?:s|ted)|let (?:me|us) know|note|state)"
    "(?<!i say)(?<!we say)",
    "according to (?:the user|plan|schedule)|that (?:being )?said|having said that|needless to say",
    "(?:said|says?|saying) (?:yes|no|goodbye|hello|hi|thanks|sorry|nothing|so long)",
    "(?:happy|glad|pleased|sorry|sad|proud|excited|have|has|safe) to (?:say|report|tell)",
    "(?:heard|hears?) (?:back|of)|(?:never|not) heard|reports? (?:directly )?(?:to|into)(?! be)",
    # Certainty.
    "(?:no|without|beyond|little|never in) (?:a |any |reasonable )?(?:doubt|question|dispute)",
    f"(?:not|never|no longer|nobody|no one) {ADVERBS}(?:in )?(?:doubts?|doubted|disputes?|disputed"
    "|contested|controversial|disagrees?)|no (?:disagreement|controversy|uncertainty)",
    "as (?:\\w{1,20} )?(?:expected|predicted|suspected|anticipated)|than (?:expected|thought)",
    # Other senses.
    f"as {gap(2)}as possible|(?:whe(?:n|re)(?:ever)?|if|best|every|all|now|longer) possible",
    f"(?:makes?|made|making) {gap(3)}possible|possible(?= (?:to|for|values?) )|not possible",
    "(?:membrane|action|resting|redox|electric|electrical|full|its|their|his|her|growth"
    "|transforming|oncogenic|proliferative|market) potential(?! (?:role|to|for))",
    "(?:more|less|most|least|as|equally) likely(?= to | than )|odds ratio",
    "whether or not|(?:regardless|irrespective) of whether|no matter (?:whether|if)|even if",
    "if (?:needed|necessary|required|desired|any|applicable|present|anything)|guess what",
    "(?:think|thinks|thinking|thought) (?:about|of|through|over)|believes? in|thought experiment",
    "(?:i|we|you|user) (?:would |strongly |also )?suggest(?:ed|s)?(?= \\w{2,20}ing | a | you | we )",
    "assum(?:e[sd]?|ing) (?:the |a |full )?(?:role|office|control|command|ownership|responsibility)",
    "(?:insurance|expense|warranty|travel|baggage|tax|jwt|token|volume) claims?",
    "(?:billing|payment|contract|labou?r|border|pay|legal|trade|card) disputes?",
    "disput(?:e[sd]?|ing) (?:the |a |an |this |that |my )?(?:charge|invoice|bill|payment|fine)s?",
    "false (?:positives?|negatives?|teeth|start)|hypothesis (?:library|testing|tests?)",
    "preliminary (?:round|hearing|exam|interview)s?|provisional (?:licen[cs]e|ballot|patent)",
    "(?:what|something|nothing|anything) (?:is|was|went) wrong|speculative (?:decoding|execution)",
    f"(?:i|we|user) {ADVERBS}(?:had )?(?:thought|assumed|believed)(?= {gap(12)}(?:, )?but {ADVERBS}"
    "(?:it|they|he|she) (?:is|are|was|were|actually) (?!not(?: [,;]|$)))",
    "used to (?:think|believe)|finally could|(?:the|a|prime|usual) suspects?(?= (?:is|was|has) |$)",
    "(?:checks?|controls?|determines|decides|specifies|sets?|returns?|shows|chooses?) whether",
    "looks? like (?:his|her|their) \\w{1,20}$|what (?:\\w{1,20} ){1,3}looks? like",
)

# A refutation that is itself denied leaves the claim open. These are blanked once found.
NOT_REFUTED = Phrases(
    f"(?:not|never|yet to|nobody|no one|nothing|neither|nor|hard to|unable to|failed to|fails? to)"
    f" {gap(3)}(?:{_DISPROVE}|retracted|(?:proven|proved|shown) (?:to be )?{_UNTRUE})",
    f"can not {ADVERBS}(?:be )?(?:excluded?(?= (?:that|the possibility|a|an))|excluded|discounted)",
    f"(?:to|will|would|should) {_DISPROVE}(?<!ed)(?<!ed out)",
    f"(?:if|unless|hope) (?:i am|we are|that is|this is) (?:not )?(?:wrong|mistaken)",
    f"(?:i|we) (?:may|might|could|can) {ADVERBS}(?:well )?(?:be|have (?:it|this|that)) {ADVERBS}"
    "(?:wrong|mistaken|off|misremembering)",
)

REFUTATION = Phrases(
    _DISPROVE,
    f"{_THAT} {_IS} {ADVERBS}(?:{_UNTRUE}|not {ADVERBS}(?:true|correct|right|accurate|the case|so)"
    "(?! (?:now|away|\\w{2,20}ly|much|good|bad))|no longer (?:true|correct|accurate|the case))",
    f"it {_IS} {ADVERBS}(?:untrue|(?:false|wrong|incorrect)(?= that | to say|$))",
    f"{BE} {ADVERBS}(?:not|never|no longer) {ADVERBS}(?:true|the case)|^not true",
    f"(?:i|we) (?:was|were) {ADVERBS}(?:wrong|mistaken)|(?:i|we) stand corrected",
    f"^(?:(?:no|nope) , )?{_UNTRUE}(?= [,:;]|$)",
    f"(?:turn(?:s|ed)? out|prove[dsn]?|shown|found|confirmed) {ADVERBS}(?:to be |to have been )?"
    f"{ADVERBS}(?:{_UNTRUE}|not to (?:be|hold)|spurious|fake|an? (?:artifact|artefact|error|fluke))",
    f"{BE} {ADVERBS}(?:unfounded|baseless|groundless|fabricated|an? (?:\\w{{1,20}} )?(?:myth|hoax"
    "|misconception|fallacy|red herring|false alarm|lie|fabrication|urban legend))",
    "(?:myth|misconception|fallacy) (?:that|:)|(?:wrongly|falsely|mistakenly|erroneously"
    "|incorrectly) (?:claimed|believed|reported|stated|said|thought|assumed|attributed|blamed)",
    f"(?:has|have|had|was|were|is|are|later|since|authors?|journal|i|we) {ADVERBS}retract(?:ed)?",
    f"(?:retract(?:s|ed)?|withdr(?:ew|awn|aws?)|reject(?:s|ed)?|overturn(?:s|ed)|invalidate[sd]"
    f"|abandon(?:s|ed)|walked back) {_DETERMINER} {gap(2)}(?:claims?|hypothes[ie]s|theory"
    "|findings?|conclusions?|assertions?|allegations?|notion|assumption|statement)",
    "(?:did|does|do) not (?:hold up|replicate(?! (?:to|the|data|across))|survive (?:replication"
    "|scrutiny))|fail(?:s|ed)? (?:to reproduce|to replicate(?! (?:to|data|across))|replication)",
    "(?:i|we) (?:take|took|takes) (?:(?:it|that) back|back (?:what|my|our|that|everything))",
    "(?:debunked|busted|myth|retracted) :|put to rest|laid to rest|never (?:actually )?happened",
    "no truth (?:to|in)|(?:is|was) anything but true",
)

# A belief in the past tense, which the sentence goes on to give up.
PAST_BELIEF = Phrases(
    "(?:thought|believed|assumed|suspected|expected|blamed|seemed|looked|appeared|was supposed"
    "|were supposed|hypothesi[sz]ed)"
)
OVERTURNED = Phrases(
    f"(?:but|however|yet) (?:, )?{gap(6)}(?:(?:it|they|that|he|she|there) (?:is|are|was|were|does|do"
    "|did|has|had) not(?= [,;]|$)|(?:showed|shows|proved) (?:otherwise|the opposite))"
)

# These refute only when said of a claim: "the flag is false" and "the drug was withdrawn" don't.
_HEADS = "(?= (?:that|about|of|from|on|in|by|,|is|are|was|were|has|have|had|may|might|could|do|does|did) )"
CLAIM_NOUN = Phrases(
    f"(?:{CLAIM}|paper|study|article){_HEADS}",
    "what(?= \\w{1,20} (?:said|wrote|told|_+) )|what(?= _+ _+ )",
)
FAILED = Phrases(
    f"{_IS} {ADVERBS}(?:{_UNTRUE}|not (?:correct|right|accurate|borne out)|in error|a mistake|overturned|invalidated)",
    "(?:does|did|do) not (?:hold|stand)(?= [,;:]|$| water| any)|no longer (?:holds|stands)|fell apart",
)
THEORY_NOUN = Phrases(
    f"{CLAIM} that|hypothes[ie]s|theory|findings?|conclusions?|allegations?|assumption|conjecture",
    "(?:that|this) (?:claim|result)|paper|study",
)
GIVEN_UP = Phrases(f"{_IS} {ADVERBS}(?:rejected|withdrawn|abandoned|dismissed|discarded)")

DISAGREEMENT = Phrases(
    "disputed|disputes(?= [,;]|$)|not (?:everyone |everybody |all (?:\\w{1,20} ){1,3})"
    "(?:agrees?|accepts?|is convinced|are convinced|buys)",
    f"(?:other|another|later|subsequent|others) {gap(3)}(?:found|finds?|saw|shows?|showed|reported"
    "|reports?) (?:no|none|nothing|the opposite)|no such (?:effect|link|association|benefit)",
    f"rejects? (?:that|this) {CLAIM}|(?:do|does|did) not (?:accept|support) (?:that|this|the) {CLAIM}",
    "(?:question(?:s|ed)?|argu(?:e|ing|ed) (?:about|over)|arguments? (?:about|over)) whether",
    "(?:bone|point|matter|subject) of (?:contention|argument)|under fire|(?:is|was) having none",
    "(?:in|under|of|some) dispute",
    "disput(?:es?|ing) (?:that|this|these|it|the|whether|over|about|his|her|their|our|my|\\S+ 's)",
    "disagree(?:s|d|ing|ments?)?|contested|contests? (?:that|this|it|the|whether|our|their|his|her)(?<!a contest that)|contests(?= [,;]|$)",
    "controvers(?:ial|y|ies)|contentious|debat(?:ed|able)|(?:under|of|for|to|ongoing) debate",
    "debates? (?:whether|over|about|continues)|contradict(?:s|ed|ing|ory)?|at odds|beg to differ",
    f"{_NOT}(?:agree[ds]?(?! (?:to|on a))|buy(?:ing)? (?:that|it|this))",
    f"(?<!i am ){_NOT}(?:convinced|persuaded)|(?<!i am )(?:unconvinced|s[kc]eptic(?:s|al|ism)?)",
    f"{_HOLDS} {gap(14)}(?:, )?(?:but|while|whereas|though|although|yet|;) {gap(4)}{_HOLDS}",
    "no (?:\\w{1,20} )?(?:consensus|agreement (?:on|about))",
    "push(?:es|ed|ing)? back(?= (?:on|against|[,;]) |$)|pushback|takes? issue|took issue",
    "object(?:s|ed)(?= (?:that|to (?:that|this|the claim)) )|objected|rebut(?:s|ted)?",
    "den(?:y|ies|ied)(?= (?:that|it|this|ever|any|having|being|\\w{2,20}ing|the claims?|the reports?"
    "|the allegations?)(?: |$))",
    f"(?:challeng(?:e[sd]?|ing)|question(?:s|ed)?|doubts?|doubted) {_DETERMINER} {gap(2)}{CLAIM}",
    "(?:challenge[sd]|question(?:s|ed)|doubts|doubted) (?:that|this|it|whether)",
    f"(?:been|widely|is|was|are|were) {ADVERBS}(?:challenged|questioned)(?! (?:with|to|about))",
    f"call(?:s|ed|ing)? {gap(4)}into question|cast(?:s|ing)? {gap(1)}doubt",
    f"(?:conflicting|mixed|inconsistent|opposing|competing|contrary) (?:{EVIDENCE}|{CLAIM}|opinions)",
    f"(?:{EVIDENCE}|{CLAIM}|opinions?|sources|views|experts|researchers|reviewers) {gap(5)}"
    f"(?:conflicts?|{BE} {ADVERBS}(?:mixed|divided|split|conflicting|inconsistent))",
    f"(?:opinions?|views|accounts|sources|experts|witnesses) {gap(4)}(?:differs?|diverge)",
    "(?:opinions?|accounts|reports) (?:var(?:y|ies)|differ)",
    f"{BE} {ADVERBS}(?:divided|split|torn) (?:on|over|about) (?:whether|that|this|it)",
    "(?:says?|said|thinks?|argues?|argued|claims?|suggests?|shows?|insists?|found|finds?|reports?"
    "|reported|believes?|maintains?|indicates?) (?:otherwise|the opposite|the reverse|differently)",
    f"(?:but|while|whereas|though|although|;) (?:others|critics|some) {ADVERBS}(?:say|argue|think"
    "|claim|insist|maintain|believe|contend|found|report|blame)|critics (?:say|argue|contend)",
    f"(?:not|unable to) {ADVERBS}(?:be |been able to )?(?:replicated?|reproduced?|repro)"
    "(?<!not been replicated)(?<!not yet replicated)(?= (?:it|that|this|the|these|by|in|[,;]) |$)",
    "(?:inconsistent|conflicts?) with (?:\\w{1,20} ){0,2}(?:" + EVIDENCE + "|reports?|claims?)",
    "sees? it differently|counter(?:s|ed) that|counter-?evidence",
)

HEDGE = Phrases(
    # Modals.
    "may|might|could|must have (?:been|\\w{2,20}(?:ed|en)|left|got|gone)",
    "should (?:now |still |all )?(?:work|fix|help|resolve|solve|suffice|arrive|land|hold|improve"
    "|reduce|cut|speed|do it|do the trick|cover|finish|take (?:about|around)|be (?:fine|ok|okay"
    "|fixed|done|ready|enough|safe|good|back|faster|live|able|resolved|working|up|there|over))",
    "had (?:we|i|they|he|she|it|the \\w{1,20}) (?:not )?(?:\\w{2,20}ed|known|been)(?= [^ ]*.{0,80} would )",
    "(?:i|we) would (?:say|guess|think|imagine|bet|expect|assume)",
    # Likelihood.
    "maybe|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|presum(?:ably|ed|es?|ptive)|arguably",
    "conceivabl[ey]|plausibl[ey]|potential(?:ly)?|putative(?:ly)?|hopefully|improbable|doubtful",
    "possibilit(?:y|ies)|(?:a|good|some|slight|small|every|decent|fair) chance(?! to)",
    "chances are|odds are|in all likelihood|in (?:theory|principle)|theoretically|on paper",
    "hypothetical(?:ly)?|tends? to|(?:more|less) or (?:less|more)|(?:kinda|sorta)",
    "(?<!a )(?<!the )(?<!this )(?<!that )(?<!what )(?<!any )(?<!some )(?<!one )(?<!same )"
    "(?:kind|sort) of(?= \\w{2,20}(?:ed|ks|ps|er)(?: |$)|$)",
    # Seeming and suggesting.
    "seem(?:s|ed|ing|ingly)?|apparent(?:ly)?(?<!became apparent)|evidently|ostensibl[ey]",
    f"appear(?:s|ed|ing)? {ADVERBS}(?:not )?(?:to|that|as if|as though|so|\\w{{2,20}}(?:ble|ive|ous"
    "|ent|ant|ful|ed|er|al|ic)|safe|fine|healthy|correct|sound|good|ok|okay|dead|stuck|broken|slow|down|low|high)(?<!after)(?<!under)(?<!over)",
    "it (?:would )?appears(?! (?:in|on|at|as|when|after|under))",
    "(?:looks?|looked|looking|sounds?|sounded|feels?|felt|smells) (?:like|as if|as though|to be)",
    "(?:looks?|sounds?) (?:promising|related|plausible)|(?:by|from) the (?:looks?|sounds?) of",
    "suggest(?:s|ed|ing|ive|ion that)?|impl(?:y|ies|ied|ying)|hint(?:s|ed|ing)? (?:at|that)",
    f"indicat(?:e[sd]?|ing) that|indicati(?:ve of|ons? (?:that|are|of))|indicating",
    f"{EVIDENCE} {ADVERBS}(?:indicate[sd]?|points? (?:to|towards?)|argues? (?:for|that)|favou?rs?)",
    f"{BE} {ADVERBS}(?:consistent|compatible) with (?:a|an|the (?:idea|notion|view|model))",
    "(?:everything|it all|this|that|logs|traces|clues) (?:all )?points? (?:to|at)|at first (?:glance|sight)|on the face of it",
    # Belief.
    f"(?:i|we|user) (?:do |does |did |am |are |is )?(?:not )?{ADVERBS}(?:thinks?|thought|believes?"
    "|guess|guessing|reckons?|suppose|imagine|assumes?|assumed|assuming|expects?|bet|figure|gather"
    "|doubt|fear|hopes?|hoping|feel that|wonders?|wondering|understand that|recall)",
    "^(?:think|guess|guessing|reckon|bet)(?= (?:it|the|that|we|so|he|she|they|this))",
    "suspect(?:s|ed)?|suspicions?|speculat(?:e[sd]?|ions?|ive|ively)|conjectur(?:e[sd]?|al)",
    "hypothesi[sz](?:e[sd]?|ing)|hypothes[ie]s|postulate[sd]?|surmise[sd]?|theori[sz]e[sd]?|posits?",
    f"propos(?:e[sd]?|ing) (?:that|a (?:\\w{{1,20}} )?(?:model|role|mechanism))|{BE} proposed",
    f"(?:thought|believed|assumed|expected|supposed|predicted|projected|forecast|estimated"
    "|anticipated|considered) (?:not )?(?:to|that)",
    "(?:an estimated|estimates? that|predicts? that)|(?:rough|early|initial|best) (?:estimate|guess)",
    f"(?:my|our|a|an|the) {gap(1)}(?:guess|hunch|impression|gut feeling|gut|bet|working theory)"
    "(?= (?:is|was|would|says|that|[,:;]) |$)",
    "(?:my|our) (?:\\w{1,20} )?(?:understanding|sense|feeling|theory|recollection|read) is",
    "(?:have|has|got|get) (?:a|the) (?:\\w{1,20} )?(?:feeling|hunch|impression|sense that)|give or take",
    "(?:early|first|initial|all) (?:signs|indications|impressions)|not (?:impossible|inconceivable)",
    "i want to say(?= the| it)|(?:vaguely|dimly|seem to) (?:remember|recall)|under the impression",
    "would not be surprised|(?:a|the|some) risk that|subject to change|not set in stone|ballpark",
    "reasons? to (?:think|believe)|tempting to|(?:it|that|this) depends(?= [,;]|$)|touch wood",
    "(?:i|we) (?:have|has) (?:my|our|some) doubts|(?:in|some|to) doubt|as best (?:i|we) can tell",
    "(?:i|we) (?:have|had|did) not (?:yet |actually )?(?:check|test)(?:ed)?(?= (?:it|this|that|though"
    "|yet)(?: |$)|$)|on track to|in the running|leading (?:candidate|theory|explanation)",
    "lean(?:s|ing)? towards?|inclined to|my money is on|in my (?:experience|view)",
    "(?:pretty|fairly|almost|quite|reasonably|mostly|half|\\d\\d) (?:sure|certain|confident|convinced|persuaded|positive)",
    "almost certainly|iirc|afaik|afaict|afaics|imo|imho|ymmv|tbc|tbd|🤷|🤔|fingers crossed",
    f"(?:as|so) far as {gap(3)}(?:knows?|tell|see|recalls?|remembers?|aware)",
    "to (?:the best of )?(?:my|our) knowledge|from what (?:i|we) (?:can )?(?:tell|see|remember)",
    "if memory serves|if i (?:recall|remember|understand)|(?:^|, )from memory|top of my head",
    "last (?:time )?i (?:checked|looked|knew)|(?:grain|pinch) of salt|for all (?:i|we) know",
    "not (?:quote|hold) me|not (?:take my word|swear|count on|bet on)|who knows|we will see",
    "not that i know|that (?:i|we) know of|or something(?= [,;]|$| like)|or so it|no (?:promises"
    "|guarantees?)|time will tell|jury is (?:still )?out",
    # Not knowing.
    f"{_NOT}(?:sure|certain|confident|convinced|persuaded|positive(?= [,;]|$| though| about| that)|clear(?! (?:the|a|it))"
    "|conclusive|definitive|known|settled(?! (?:in|down)))",
    "unsure|unconvinced|s[kc]eptical|uncertain(?:ty)?|unclear|inconclusive|questionable|equivocal|open question|up in the air",
    f"{BE} {ADVERBS}(?:unknown|elusive|obscure|undetermined|undecided|unresolved|ambiguous)",
    "un(?:confirmed|verified|proven|tested|substantiated|validated|replicated|corroborated)",
    f"{_NOT_BEEN}(?:confirmed|verified|proven|proved|established|validated|determined|demonstrated"
    "|elucidated|replicated|corroborated|substantiated|double-checked|peer-reviewed|finali[sz]ed)",
    "(?:remains?|yet) to be (?:seen|shown|tested|defined|clarified)|to be confirmed",
    f"(?:not|unable to|yet to) {ADVERBS}(?:be )?(?:confirm|verify|prove|vouch|guarantee|promise)",
    "(?:nobody|no one) (?:has |have )?(?:knows|confirmed|verified|checked|tested|is sure)",
    "(?:i|we) (?:do|did) not (?:really )?(?:know|remember|recall)(?= (?:if|whether|for|why|though"
    "|exactly|[,;]) |$)|no idea|(?:hard|difficult|too early|too soon|not) (?:to say|to tell|say for)",
    "(?:needs?|requires?|awaits?|awaiting|pending|warrants?) (?:\\w{1,20} )?(?:confirmation"
    "|confirming|verification|verifying|replication|double-checking)(?! (?:from the user|emails?))",
    "(?:more|further) (?:\\w{1,20} )?(?:work|research|study|studies|data|testing) (?:is|are) needed",
    "(?:you|someone|anyone|somebody) (?:please )?(?:confirm|verify|double-check)(?= (?:that|this|it)"
    "(?: |$)|$)|whether",
    # Weak evidence.
    "preliminary|tentative(?:ly)?|provisional(?:ly)?|anecdotal(?:ly)?|pencill?ed in|underpowered",
    f"(?:limited|weak|some|little|scant|insufficient|thin|indirect|circumstantial|no) {gap(1)}"
    "(?:evidence|proof)",
    f"(?:evidence|data) {gap(4)}{BE} {ADVERBS}(?:limited|weak|thin|scant|sparse|lacking|noisy)",
    f"(?:within|inside|in|below) {gap(3)}(?:noise|margin of error|error bars?|measurement error)",
    f"(?:not|never|barely|marginally|borderline) {ADVERBS}(?:reach |achieve |attain )?{ADVERBS}"
    "(?:statistical )?significan(?:t|ce)|non-?significant|statistically insignificant",
    "(?:short of|missed|failed to reach) (?:statistical )?significance|trend(?:ed|ing)? towards?",
)

# Said of a thing, "would" and "should" forecast. Said of a person, they wish or oblige.
_OF_A_THING = "".join(
    f"(?<!{person} )"
    for person in "i we you he she they who user users staff employees everyone people guests".split()
)
FORECAST = Phrases(
    f"{_OF_A_THING}would(?! (?:not|never|like|love|prefer|rather|you|be (?:great|nice|good))\\b)",
    f"{_OF_A_THING}(?:should|ought to)(?= {ADVERBS}(?:stop|finish|end|clear|start|last|drop|fall|rise"
    "|ship|go|come|prevent|save|make|get|solve|fix|work|not (?:affect|matter|break|happen|take)"
    "|be (?:finished|complete|completed|delivered|here|out|available|enough|about|around))\\b)",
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

ATTRIBUTION = Phrases(
    "according to|reportedly|allegedly|supposedly|purported(?:ly)?|reputed(?:ly)?|alleg(?:e[sd]?)",
    "said|says|saying|(?<!to )(?<!us )(?<!not )(?<!, )say(?<!^say)|hearsay|rumou?r(?:s|ed)?|gossip",
    f"(?:told|tells|telling|informed|informs|assured|assures|warned) {gap(2)}{_CLAUSE[:-2]}(?: |$))",
    f"(?:told|tells?) (?:me|us)(?<!^tell me)(?<!please tell me)|{BE} {ADVERBS}(?:told|informed)",
    "(?:i|we) (?:have |had |keep |just |also )?(?:hear|heard|hearing|overheard|read (?:that|somewhere"
    "|online|in))|^heard|heard (?:that|from|it)|grapevine|second-?hand (?:info|information|account)",
    "word (?:is|has it|on the street|around|from|going)|(?:legend|story) (?:has it|goes)",
    f"(?<!the )(?<!a )(?<!his )(?<!her )(?<!their )(?<!my )(?<!our )(?<!'s )(?<!to )(?<!that )"
    "(?<!this )claim(?:s|ed|ing)?(?! (?:is|was|form|number|id|for|are|were|go|must)\\b)",
    "(?:the|a) claim (?:that|is that)",
    f"(?<!the )reported(?! (?:to work|for duty|the bug|it$))|report(?:s|ing)? that|reports (?:of|from)",
    f"(?:customers?|users|clients?|people|vendor|team|support|authors?|al.|they|he|she|sources?"
    f"|residents|patients|staff|engineers|researchers) (?:are |is )?report(?:s|ing)?",
    f"(?<!the )(?<!sales )reports(?= (?:the|a|an|it|no|\\w{{2,20}}ing|\\d[^ ]{{0,9}}) )",
    "(?:mention(?:s|ed)|stat(?:es|ed)|wr(?:ote|ites)|not(?:es|ed)|announce[sd]|explain(?:s|ed)"
    "|argue[sd]?|maintain(?:s|ed)?|assert(?:s|ed)?|contend(?:s|ed)?|warn(?:s|ed)|complain(?:s|ed)"
    "|admit(?:s|ted)|recall(?:s|ed)|testified|posted|tweeted|conclude[sd]|promise[sd]) that",
    f"(?:mention(?:s|ed)|insist(?:s|ed)?|argue[sd]|swears|swore|complain(?:s|ed)) {_CLAUSE}\\S+",
    f"(?:^as |(?<=, )(?:as )?){gap(4)}{_EXPLAINED}(?= (?:[,;]|on|in|at|to|yesterday|today|last) |$)"
    "(?<!, noted)(?<!, added)",
    f"{_EXPLAINED} (?=(?:the|a|it|they|he|she|we|there) {gap(4)}(?:is|are|was|were|will|would|has"
    "|have|had) )\\S+",
    f"{_RELAYS} (?:me |us )?(?:that(?! [,;])(?!$)|(?=(?:the|a|it|they|he|she|we|there|our|his|her"
    f"|their) {gap(4)}{_FINITE} )\\S+)",
    "(?<!please )(?<!^)(?<!to )(?<!, )(?:note|state|warn|write|mention|complain|insist|allege) that",
    f"(?<!^)(?<!please )(?<!, )let (?:me|us) know (?:that|the|it)|(?:\\w{{2,20}}ed|wrote|rang) to say",
    f"describe[sd] {gap(4)}as|(?:witnesses|residents|patients|customers|users) describe[d]?",
    "(?:patient|customer|client|caller|tenant|witness|ticket|newspaper|press) (?:reports|complains)",
    "'s (?:position|line|story|take|account|claim) is|citing|(?:learned|learnt|gather) from \\S+ that",
    "(?:his|her|their) (?:position|story|take|account|claim|view) is|in the words of|we hear",
    "thinks|believes|reckons|(?:they|people|some|many|experts|others) (?:think|believe|reckon)",
    "(?:^|(?<=, ))(?:as )?per (?!(?:day|hour|week|month|year|second|request|user|se|my|our|your) )\\S+",
    "as per|going by|in (?:\\w{1,20} 's|his|her|their) (?:view|opinion|words|telling)",
    "by (?:all|most|some|his|her|their|\\w{1,20} 's) (?:own )?accounts?|(?:is|was) quoted",
    f"(?:al.|authors|colleagues) {gap(1)}(?:found|observed|showed|describe[d]?)",
)

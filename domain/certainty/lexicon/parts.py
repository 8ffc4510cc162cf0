"""Pieces of pattern that the registers share."""

BE = "(?:is|are|was|were|be|been|being|am|remains?|remained|stays?)"
ADVERBS = (
    r"(?:(?:\w{2,20}ly|now|since|later|then|also|all|just|still|yet|even|ever|quite|very|too|so"
    r"|long|already|often|once|been|plain|dead|flat-out|at all|in fact|as yet|much|100) ){0,3}"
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
NOT = f"(?:not|never|yet to) {ADVERBS}"
NOT_BEEN = f"(?:not|never|yet to|remains? to|still to|has to|needs? to) {ADVERBS}(?:be )?{ADVERBS}"
DISPROVE = (
    "(?:refut(?:e[sd]?|ing)|disprov(?:e[sdn]?|ing)|debunk(?:s|ed|ing)?|falsif(?:y|ie[sd])"
    "|discredit(?:s|ed)?|rul(?:e[sd]?|ing) (?:it |that |this |them )?out)"
)
UNTRUE = (
    "(?:false|wrong|incorrect|untrue|mistaken|inaccurate|bogus|unfounded|baseless|nonsense"
    "|rubbish|erroneous)"
)
THAT = "(?:that|this|which|(?:all|none) of (?:that|this|which)|you|they|he|she)"
IS = (
    f"(?:is|are|was|were|(?:has|have|had) {ADVERBS}been"
    f"|(?:may|might|could|must) {ADVERBS}(?:be|have been))"
)
SAY = "(?:said|says?|saying|told|tells?|telling|mention(?:s|ed)?|stat(?:es|ed)|report(?:s|ed)?)"
CLAUSE = "(?:that|the|a|an|it|its|they|he|she|we|i|you|there|this|his|her|their|our|my|,|:)"
HOLDS = "(?:says?|said|claims?|claimed|insists?|argues?|maintains?|thinks|believes|blames?)"
EXPLAINED = (
    "(?:explain(?:s|ed)|announce[sd]|noted|wr(?:ote|ites)|stated|mention(?:s|ed)|point(?:s|ed) out"
    "|warn(?:s|ed)|puts? it|recall(?:s|ed)|admit(?:s|ted)|argue[sd]|insist(?:s|ed)|reports)"
)
RELAYS = (
    "(?:texted|emailed|messaged|replied|responded|answered|commented|remarked|declared"
    "|assure[sd]|acknowledge[sd]|concede[sd]|disclosed|relayed|advise[sd]|state[sd]|promise[sd]"
    "|caution(?:s|ed)|boast(?:s|ed)|stresse[sd]|emphasi[sz]e[sd]|feels|point(?:s|ed) out)"
)
FINITE = "(?:is|are|was|were|will|would|has|have|had|can|does|did)"
DETERMINER = "(?:the|a|an|this|each|every|my|our|your|his|her|their|its|'s|any|no)"

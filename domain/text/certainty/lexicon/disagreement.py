"""Markers that say a claim is contested."""

from stilltrue.domain.text.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    CLAIM,
    DETERMINER,
    EVIDENCE,
    HOLDS,
    NOT,
)
from stilltrue.domain.text.certainty.words import Phrases, gap

DISAGREEMENT = Phrases(
    "disputed|disputes(?= [,;]|$)|not (?:everyone |everybody |all (?:\\w{1,20} ){1,3})"
    "(?:agrees?|accepts?|is convinced|are convinced|buys)",
    f"(?:other|another|later|subsequent|others) {gap(3)}(?:found|finds?|saw|shows?|showed|reported"
    "|reports?) (?:no|none|nothing|the opposite)|no such (?:effect|link|association|benefit)",
    f"rejects? (?:that|this) {CLAIM}|(?:do|does|did) not (?:accept|support) "
    f"(?:that|this|the) {CLAIM}",
    "(?:question(?:s|ed)?|argu(?:e|ing|ed) (?:about|over)|arguments? (?:about|over)) whether",
    "(?:bone|point|matter|subject) of (?:contention|argument)|under fire|(?:is|was) having none",
    "(?:in|under|of|some) dispute",
    "disput(?:es?|ing) (?:that|this|these|it|the|whether|over|about|his|her|their|our|my|\\S+ 's)",
    "disagree(?:s|d|ing|ments?)?|contested"
    "|contests? (?:that|this|it|the|whether|our|their|his|her)(?<!a contest that)"
    "|contests(?= [,;]|$)",
    "controvers(?:ial|y|ies)|contentious|debat(?:ed|able)|(?:under|of|for|to|ongoing) debate",
    "debates? (?:whether|over|about|continues)|contradict(?:s|ed|ing|ory)?|at odds|beg to differ",
    f"{NOT}(?:agree[ds]?(?! (?:to|on a))|buy(?:ing)? (?:that|it|this))",
    f"(?<!i am ){NOT}(?:convinced|persuaded)|(?<!i am )(?:unconvinced|s[kc]eptic(?:s|al|ism)?)",
    f"{HOLDS} {gap(14)}(?:, )?(?:but|while|whereas|though|although|yet|;) {gap(4)}{HOLDS}",
    "no (?:\\w{1,20} )?(?:consensus|agreement (?:on|about))",
    "push(?:es|ed|ing)? back(?= (?:on|against|[,;]) |$)|pushback|takes? issue|took issue",
    "object(?:s|ed)(?= (?:that|to (?:that|this|the claim)) )|objected|rebut(?:s|ted)?",
    "den(?:y|ies|ied)(?= (?:that|it|this|ever|any|having|being|\\w{2,20}ing|the claims?"
    "|the reports?"
    "|the allegations?)(?: |$))",
    f"(?:challeng(?:e[sd]?|ing)|question(?:s|ed)?|doubts?|doubted) {DETERMINER} {gap(2)}{CLAIM}",
    "(?:challenge[sd]|question(?:s|ed)|doubts|doubted) (?:that|this|it|whether)",
    f"(?:been|widely|is|was|are|were) {ADVERBS}(?:challenged|questioned)(?! (?:with|to|about))",
    f"call(?:s|ed|ing)? {gap(4)}into question|cast(?:s|ing)? {gap(1)}doubt",
    f"(?:conflicting|mixed|inconsistent|opposing|competing|contrary) "
    f"(?:{EVIDENCE}|{CLAIM}|opinions)",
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
    "(?<!not been replicated)(?<!not yet replicated)"
    "(?= (?:it|that|this|the|these|by|in|[,;])(?: |$)|$)",
    "(?:inconsistent|conflicts?) with (?:\\w{1,20} ){0,2}(?:" + EVIDENCE + "|reports?|claims?)",
    "sees? it differently|counter(?:s|ed) that|counter-?evidence",
    "differs? (?:on|over|about) (?:whether|this|that|the cause)|argued (?:over|about)(?= [,;]|$)",
    "failed to confirm|critici[sz]ed as|(?:conflicts?|in conflict|clash(?:es)?) with what",
)

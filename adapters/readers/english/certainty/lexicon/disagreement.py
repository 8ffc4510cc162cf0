"""Markers that say a claim is contested."""

from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    CLAIM,
    DETERMINER,
    EVIDENCE,
    NOT,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_HOLDS = "(?:says?|said|claims?|claimed|insists?|argues?|maintains?|thinks|believes|blames?)"

DISAGREEMENT = Phrases(
    "disputed|(?:in|under) dispute|disputes$",
    "(?:disputes?|(?<!the )contests) (?:that|this|it|the|whether|his|her|their|our|\\S+ 's)",
    "disagree(?:s|d|ing)?|disagreements?(?= about| over| on|$)|contested",
    "controvers(?:ial|y)|contentious|(?<!we )debat(?:ed|able)",
    "(?:under|of|for|ongoing) (?:debate|contention)",
    "contradict(?:s|ed|ing|ory)?|at odds|beg to differ|(?:takes?|took) issue|objected",
    "rebut(?:s|ted)?|unconvinced|(?:been|widely) (?:challenged|questioned|critici[sz]ed)",
    f"(?:do|does|did) not (?:accept|support) (?:that|this|the) {CLAIM}",
    f"{NOT}(?:agree[ds]?(?! (?:to|on a))|buy(?:ing)? (?:that|it|this))",
    "not (?:everyone |everybody |all (?:\\w{1,20} ){1,3})(?:agrees?|accepts?|is convinced)",
    f"(?<!i am ){NOT}(?:convinced|persuaded)|no (?:\\w{{1,20}} )?(?:consensus|agreement on)",
    "push(?:es|ed|ing)? ?back(?= (?:on|against|from|[,;]) |$)",
    "den(?:y|ies|ied)(?= (?:that|it|this|ever|any|\\w{2,20}ing|the (?:claim|report|allegation)s?)"
    "(?: |$))",
    f"(?:challeng(?:e[sd]?|ing)|question(?:s|ed)|doubts|rejects|objects to) (?:that|{DETERMINER}) "
    f"{gap(2)}{CLAIM}",
    "(?:challenged|questioned|doubts|doubted) (?:that|this|it)",
    "(?:question(?:s|ed)?|debates?) whether",
    f"call(?:s|ed|ing)? {gap(4)}into question|cast(?:s|ing)? {gap(1)}doubt",
    # Two sides.
    f"{_HOLDS} {gap(14)}(?:, )?(?:but|while|whereas|though|although|yet|;) {gap(4)}{_HOLDS}",
    f"(?:(?:but|while|whereas|though|although|;) (?:others|some)|critics) {ADVERBS}(?:say|argue"
    "|think|claim|insist|maintain|believe|contend|found|report|blame)",
    "(?:says?|said|thinks?|argue[sd]?|claims?|suggests?|shows?|insists?|found|finds?|believes?"
    "|indicates?|sees? it) (?:otherwise|the opposite|differently)",
    "(?:divided|split|differs?|argu(?:e|ed|ing)) (?:on|over|about)(?= whether| this| that|$)",
    f"(?:opinions|views|accounts|reports|experts) {gap(4)}(?:differ|vary)",
    # Evidence against.
    f"(?:(?:other|another|later) {EVIDENCE}|others) {gap(2)}(?:found|finds?|show(?:s|ed)?) no",
    "(?:conflicting|mixed|contrary) (?:evidence|reports|accounts|findings|claims|conclusions)",
    f"(?:evidence|results|findings|reports|opinions?|studies|literature|researchers|experts) "
    f"{gap(3)}(?:conflict|{BE} {ADVERBS}(?:mixed|divided|conflicting|inconsistent))",
    f"(?:conflicts?|inconsistent) with (?:what|{gap(2)}(?:{EVIDENCE}|reports?|claims?))",
    f"(?:not|unable to) {ADVERBS}(?:be |been able to )?(?:replicated?|reproduced?|repro)"
    "(?<!been replicated)(?= (?:it|that|this|the|by|[,;])(?: |$)|$)|failed to confirm",
)

"""Markers of speculation in research prose."""

from stilltrue.domain.text.certainty.lexicon.parts import ADVERBS, BE, EVIDENCE, NOT
from stilltrue.domain.text.certainty.words import Phrases, gap

_IDEA = (
    "(?:notion|idea|concept|view|model|proposal|proposition|theory|contention|premise|assumption"
    "|conclusion|belief|interpretation|suggestion|role(?= for| in)|involvement|existence)"
)
_FATHOMED = (
    "(?:understood|defined|characteri[sz]ed|elucidated|established|explored|clarified|delineated"
    "|investigated|studied|known|explained)"
)

SPECULATION = Phrases(
    # Evidence that leans towards a claim.
    "(?<!we )(?:support(?:s|ed|ing)?|favou?r(?:s|ing)?|strengthens?|reinforces?|argues? for"
    "|in favou?r of"
    f"|(?:support|credence|weight) (?:to|for)|(?:consistent|compatible|in line|in keeping) with) "
    f"(?:the|a|an|this|our) {gap(2)}{_IDEA}(?= that| of| for| in which| where| in | [,;]|$)",
    "(?:the|a|our) (?:proposal|notion|proposition|premise|supposition|presumption) that",
    f"(?:{EVIDENCE}|this|these|which|they|reports?|work|experiences?) {gap(6)}indicate[sd]?"
    "(?= (?:a|an|the|that)\\b)|indicative",
    f"implicat(?:e[sd]?|ing)|{EVIDENCE} {gap(4)}(?:argues?|speaks?) (?:against|for|in favou?r)",
    "point(?:s|ing)? (?:to|towards?) (?:a|an|the) (?:\\w{1,20} )?(?:role|link|mechanism|cause"
    "|involvement|existence)",
    # What is put forward.
    "we (?:\\w{2,20}ly |therefore |thus |have )?(?:infer|envis(?:age|ion)|argue"
    "|predict|anticipate|favou?r|contend|reasoned|interpret)(?= that| the| this| these| a )",
    f"(?:{_IDEA}|mechanisms?|pathway|explanation) {gap(6)}(?:is|are|been) (?:proposed|put forward)",
    "proposed (?:to|as|role|model|mechanism|function)|propos(?:e|es|ing) (?:a|an|the) "
    f"{gap(3)}(?:model|role|mechanism|explanation|function|pathway)|postulat(?:ing|ion)|presumable",
    f"{BE} {ADVERBS}(?:regarded|viewed|interpreted|inferred|construed) (?:as|to)"
    "|(?:can|be) (?:be )?(?:explained|accounted for) (?:in part|partly)",
    "candidates? (?:genes?|proteins?|mediators?|mechanisms?|targets?|regulators?|factors?)"
    "|(?:good|strong|attractive|promising|prime) (?:candidates? for|targets?)|holds? promise",
    "appear(?:s|ed)? (?:\\w{1,20} ){1,2}to (?:be|have|play|involve|require|depend)",
    # What is still open.
    f"(?:remains?|yet) to be {ADVERBS}{_FATHOMED}",
    "remains? (?:an? )?(?:open|enigma|enigmatic|mystery|puzzle)"
    "|(?:rais(?:e[sd]?|ing)|address(?:es|ed)?|begs?) the question",
    f"{NOT}(?:evident|obvious)(?= (?:that|how|why|which|what)\\b)|not necessarily",
    # Alternatives that the writer can't tell apart.
    f"(?:{BE}|due to|(?:caused|explained|mediated) by|reflects?|acts?) {ADVERBS}either {gap(8)}"
    "(?:, (?:\\w\\S* ){1,3}, )?or|either directly or|either (?:no|not|absent)",
)

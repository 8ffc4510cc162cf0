"""Concessions and restrictions: clauses that take back part of what the sentence said.

"Though" alone is no hedge. "B is faster, though we ran it once" weakens its claim, and
"I quit, though I miss the team" doesn't. After a finding, any concession weakens it. After
plain news, or after "but", the clause must limit the claim or its evidence.
"""

from collections.abc import Iterator, Sequence

from stilltrue.domain.text.certainty.clauses import Clause
from stilltrue.domain.text.certainty.lexicon.parts import ADVERBS, BE, EVIDENCE
from stilltrue.domain.text.certainty.words import Phrases, gap

_CONCEDING = Phrases("(?:and )?(?:though|although|albeit|granted|admittedly|mind you)")
_CONTRASTING = Phrases(
    "but|however|yet|even though|despite|that said|then again|still$|caveat|note that"
)
_RESTRICTING = Phrases(
    "(?:(?:but|though|although|albeit|yet|however|and|or|if) )?(?:then )?(?:only(?! (?:to|a|the))"
    "|at least(?! (?:\\d\\S*|one|two|three|that is what|according|so|per)\\b)|at best|so far"
    "|thus far|to (?:some|an|a) (?:extent|degree))",
    "(?:but|though|although|albeit|yet) (?:just (?:barely|for|on|in)|barely|marginally|slightly"
    "|not (?:by (?:much|a lot)|always|all|every|consistently|reliably|much|quite"
    "|entirely|fully|completely|necessarily))",
    "except|excepting|apart from|aside from|other than|save for|with the exception"
    "|up to a point|within limits|modulo",
    "with (?:the|one|a|some|two) (?:\\w{1,20} )?caveats?|in (?:some|most|certain) cases",
)
_BUT_NOT = Phrases("(?:but|though|although) not (?:for|on|in|at|with|when|under)")
# "Anyway" narrows after a phrase ("on Linux anyway"), and only shrugs after a verb.
_CLOSING = Phrases(
    "^(?!so ).{0,200}(?<![^ ])(?:only|at least|so far)$",
    f"^(?:not )?(?:on|in|at|for|with|from|by|here|mostly|most|some|that is|officially) {gap(4)}"
    "anyway$",
)
EXCEPTION = Phrases("except|only (?:when|while|after|under|during)")

WEAKNESS = Phrases(
    "samples?|sample size|cohorts?|noise|noisy|variance|error bars?|margin|intervals?|outliers?",
    "significan(?:t|ce)|insignificant|negligible|marginal(?:ly)?|modest(?:ly)?|confound\\w{0,4}",
    "caveats?|limitations?|bias(?:ed|es)?|correlation(?:al)?|observational|self-reported|placebo",
    "chance|coincidence|fluke|luck|artifact|artefact|synthetic|toy|simulat\\w{2,4}|in vitro|mice",
    "seeds?|control group|controls|uncontrolled|unblinded|blinded|randomi[sz]ed|cherry-picked",
    f"(?:effects?|gaps?|differences?|gains?|improvements?|benefits?|advantage|follow-up"
    f"|speedup|association"
    f"|{EVIDENCE}) {gap(5)}(?:small|short|tiny|slight|weak|thin|limited|old|stale|early|incomplete"
    "|disappear\\w{0,3}|vanish\\w{0,3}|fade[sd]?|shr[iau]nks?|var(?:y|ies|ied)|reverse[sd]"
    "|not(?! affected| changed))",
    f"(?:only|just) {gap(3)}(?:once|twice|one|two|three|a single|a few|a handful|tested|tried|ran"
    "|checked|measured|looked|seen|works?|holds?|applies)",
    f"(?:tested|tried|ran|checked|measured|works?|holds?|applies) {gap(3)}(?:only|once|twice)",
    f"(?:not|never|nobody|no one|yet to) {gap(3)}(?:test(?:ed)?|check(?:ed)?|measured?|profiled?"
    "|benchmark(?:ed)?|verif(?:y|ied)|confirm(?:ed)?|controll?(?:ed)?|generali[sz]e|official|final"
    "|signed|in writing|repeated|representative|always)",
    "(?:a single|one) (?:node|lab|dataset|query|user|run|trial|study|site|machine|test"
    "|benchmark|data point|source|report)",
    f"{BE} {ADVERBS}early|early days|(?:it|that|this) (?:depends|varies)|n \\d{{1,2}}",
)
_FINDING = Phrases(
    "\\w{2,20}er than|(?:more|less|fewer) \\w{2,20} than|faster|slower|better|worse|cheaper|safer",
    "(?:improv|reduc|increas|decreas|caus|lower|rais|boost|outperform|prevent|predict|correlat"
    "|inhibit|enhanc|eliminat|halv|doubl|resolv|solv|fix|help|scal|converg|pass)(?:e|es|s|ed)?",
    "works(?! (?:at|for|as|from|in))|worked(?! (?:at|for|as|from|in))|cuts?|beats?|speeds? up",
    "quicker|easier|smaller|lighter|sped up|effective|safe|stable|accurate|reliable"
    "|associated|linked|rose|fell|shows?|showed",
)
_NEWS = Phrases(
    "i|my|user|now|no longer|anymore|moved|quit|left|joined|switched|sold|bought|signed|started",
    "stopped|closed|opened|renamed|replaced|removed|dropped|added|changed|cancell?ed|retired|hired",
    "resigned|married|shipped|released|launched|migrated|upgraded|approved|promoted|deprecated",
    "rescheduled|postponed|relocated|arrived|ended|finished|paid|booked|took over|went ahead",
)
_FEELING = Phrases(
    f"(?:i|we|he|she|they|user) {gap(3)}(?:miss(?:es|ed)?|loves?|loved|likes?|liked|hates?|hated"
    "|enjoys?|enjoyed|wish(?:es)?|prefers?|regrets?|sad|happy|glad|sorry|tired|nervous|excited)",
    "took (?:\\w{1,20} ){0,2}(?:ages|forever|while|hours|days|weeks?|months?)",
)


def qualifying(clauses: Sequence[Clause], opens_text: bool) -> Iterator[tuple[int, int]]:
    """Yield the first and last clause of each concession or restriction in a sentence."""
    finding = news = False
    for at, clause in enumerate(clauses):
        trailing = at > 0 or not opens_text
        last = at + 1 if len(clause.words) <= 2 and at + 1 < len(clauses) else at
        if not (_CONCEDING.opens(clause.line) or _CONTRASTING.opens(clause.line)):
            last = at
        line = " ".join(each.line for each in clauses[at : last + 1])
        conceded = _CONCEDING.opens(line) or (trailing and line.endswith(" though"))
        contrasted = (
            conceded
            or (_CONTRASTING.opens(line) and (finding or not news))
            or (clause.after == ";" and finding)
            or (at == 0 and clause.link == "while")
        )
        if (
            (trailing and _restricts(clause, line, alone=len(clauses) == 1))
            or (at > 0 and _excepts(clause, clauses[at - 1]))
            or (contrasted and WEAKNESS.within(line))
            or (conceded and at > 0 and (finding or not news) and not _FEELING.within(line))
        ):
            yield at, last
        finding = finding or bool(_FINDING.within(clause.line))
        news = news or bool(_NEWS.within(clause.line))


def _excepts(clause: Clause, before: Clause) -> bool:
    """Whether it is "it helps, but not on Windows", and not "on Linux, but not on Windows"."""
    exception = _BUT_NOT.opens(clause.line)
    return bool(exception and clause.after and exception[0].split()[-1] not in before.line.split())


def _restricts(clause: Clause, line: str, alone: bool) -> bool:
    set_off = clause.after == "," or clause.link not in ("", "and", "except")
    if not (set_off or (alone and line.startswith(("at least", "except", "only if")))):
        return False
    return bool(_RESTRICTING.opens(line) or (len(clause.words) <= 5 and _CLOSING.within(line)))

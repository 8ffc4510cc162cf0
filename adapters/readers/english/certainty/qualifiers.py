"""Concessions and restrictions: clauses that take back part of what the sentence said.

"Though" alone is no hedge. "B is faster, though we ran it once" weakens its claim, and
"I quit, though I miss the team" doesn't. Any concession weakens a measured result. After
plain news such as "I quit", or after "but", the clause must limit the claim or its evidence.
"""

from collections.abc import Iterator, Sequence

from stilltrue.adapters.readers.english.certainty.clauses import Clause
from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    DETERMINER,
    EVIDENCE,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_CONCEDING = Phrases("(?:and )?(?:though|although|albeit|granted|admittedly|mind you)")
_CONTRASTING = Phrases("but|however|yet|even though|despite|that said|then again|caveat|note that")
_RESTRICTING = Phrases(
    "(?:but|though|although|albeit|yet|however|if) (?:then )?only(?! (?:to|a|the)\\b)",
    "(?:(?:but|though|although|albeit|yet|however|and|or) )?(?:only (?:if|when|on|in|for|at|with)"
    "|at least (?:in|on|for|at|with|when|here|not|until|as|sometimes)|at best|so far"
    "|to (?:some|an) extent)",
    "(?:but|though|although|albeit|yet) (?:just (?:barely|for|on|in)|barely|marginally|slightly"
    "|not (?:by (?:much|a lot)|always|all|every|consistently|reliably|much|quite"
    "|entirely|fully|completely|necessarily))",
    "except|apart from|aside from|other than|with the exception|up to a point|within limits|modulo",
    "with (?:the|one|a|some|two) (?:\\w{1,20} )?caveats?|in (?:some|most|certain) cases",
)
_BUT_NOT = Phrases("(?:but|though|although) not (?:for|on|in|at|with|when|under)")
# "Anyway" limits a claim after a phrase ("on Linux anyway"), but not in "I went anyway".
_CLOSING = Phrases(
    "^(?!so ).{0,200}(?<![^ ])(?:only|at least|so far)$",
    f"^(?:not )?(?:on|in|at|for|with|from|by|here|mostly|most|some|that is|officially) {gap(4)}"
    "anyway$",
)
EXCEPTION = Phrases("except|only (?:when|while|after|under|during)")

WEAKNESS = Phrases(
    "sample size|noise|noisy|variance|error bars?|margin|outliers?|caveats?",
    "insignificant|negligible|marginal(?:ly)?|confound\\w{0,4}|bias(?:ed)?|correlation(?:al)?",
    "chance|coincidence|fluke|luck|art[ie]fact|synthetic|toy|simulated|observational|self-reported",
    "control group|no controls?|uncontrolled|(?:un)?blinded|randomi[sz]ed|placebo|cherry-picked",
    "(?:small|tiny) (?:sample|cohort|study|trial)",
    f"(?:effects?|gaps?|differences?|gains?|improvements?|benefits?|advantage|follow-up"
    f"|speedup|association|samples?|cohort|{EVIDENCE}) {gap(5)}"
    "(?:small|short|tiny|slight|modest|weak|thin|limited|old|stale|early|incomplete"
    "|disappear\\w{0,3}|vanish\\w{0,3}|fade[sd]?|shr[iau]nks?|var(?:y|ies|ied)|reverse[sd]"
    "|not(?! affected| changed))",
    f"(?:only|just) {gap(3)}(?:once|twice|one|two|three|a single|a few|a handful|tested|tried|ran"
    "|checked|measured|looked|seen|works?|holds?|applies)",
    f"(?:tested|tried|ran|checked|measured|works?|holds?|applies) {gap(3)}(?:only|once|twice)",
    f"(?:not|never|nobody|no one|yet to) {gap(3)}(?:test(?:ed)?|check(?:ed)?|measured?|profiled?"
    "|benchmark(?:ed)?|verif(?:y|ied)|confirm(?:ed)?|controll?(?:ed)?|generali[sz]e|official|final"
    "|signed|in writing|repeated|representative|always)",
    "(?:a single|one) (?:lab|dataset|query|user|run|trial|study|site|machine|test"
    "|benchmark|data point|source|report)",
    f"{BE} {ADVERBS}early|early days|(?:it|that|this) (?:depends|varies)|n \\d{{1,2}}",
)
# Words on how a result was measured ("on a warm cache"). After "though" or "but", a writer mentions
# that only to cast doubt on the result.
_METHOD = Phrases(
    f"(?:though|although|but) {DETERMINER} {gap(1)}(?:runs?|benchmarks?|baseline|measurements?"
    "|timings?|trials?|experiments?|comparison|samples?|survey|workload|setup|test (?:set|data))",
    "warm(?:ed)?(?= cache| start|$)|cold (?:cache|start)|cached|mocked|debug build",
    "(?:i|we) (?:only |also |just )?(?:timed|measured|benchmarked|sampled|excluded|tuned)",
    "at the same time",
)
_FINDING = Phrases(
    "\\d\\S* (?:ms|s|seconds?|minutes?|times|points|percent|[kmg]b)|\\d+(?:ms|s|x)|measured|half",
    "throughput|latency|accuracy|speedup|(?:dropped|down|up) to",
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
_PREAMBLE = Phrases(f"(?:\\w+ly|however|thus|also|moreover|(?:in|for|on|at) {gap(2)}\\S+)$")
_FEELING = Phrases(
    f"(?:i|we|he|she|they|user) {gap(3)}(?:miss(?:es|ed)?|loves?|loved|likes?|liked|hates?|hated"
    "|enjoys?|enjoyed|wish(?:es)?|prefers?|regrets?|sad|happy|glad|sorry|tired|nervous|excited)",
    "took (?:\\w{1,20} ){0,2}(?:ages|forever|while|hours|days|weeks?|months?)",
)


def qualifying(clauses: Sequence[Clause], opens_text: bool) -> Iterator[tuple[int, int]]:
    """Yield the first and last clause of each concession or restriction in a sentence."""
    finding = news = False
    result = any(_FINDING.within(clause.line) for clause in clauses)
    claimed = not opens_text  # Nothing is taken back after a mere "However," or "In May,".
    for at, clause in enumerate(clauses):
        # A bare "However," or "That said," is read together with the clause after it.
        only_links = len(clause.words) <= 2 and (
            _CONCEDING.opens(clause.line) or _CONTRASTING.opens(clause.line)
        )
        last = at + 1 if only_links and at + 1 < len(clauses) else at
        line = " ".join(each.line for each in clauses[at : last + 1])
        conceded = _CONCEDING.opens(line) or (claimed and line.endswith(" though"))
        contrasted = (
            conceded
            or line.startswith("even though")
            or (claimed and _CONTRASTING.opens(line) and (finding or not news))
            or (clause.after == ";" and finding)
            or (at == 0 and clause.link == "while")
        )
        if (
            (claimed and _restricts(clause, line, alone=len(clauses) == 1))
            or (at > 0 and _excepts(clause, clauses[at - 1]))
            or (contrasted and WEAKNESS.within(line))
            or (contrasted and (result or conceded) and _METHOD.within(line))
            or (conceded and at and claimed and (finding or not news) and not _FEELING.within(line))
        ):
            yield at, last
        finding = finding or bool(_FINDING.within(clause.line))
        news = news or bool(_NEWS.within(clause.line))
        claimed = claimed or not _PREAMBLE.opens(clause.line)


def _excepts(clause: Clause, before: Clause) -> bool:
    """Whether a "but not" clause makes an exception to the claim in the clause `before`.

    It does in "it helps, but not on Windows". "On Linux, but not on Windows" only contrasts.
    """
    exception = _BUT_NOT.opens(clause.line)
    return bool(exception and clause.after and exception[0].split()[-1] not in before.line.split())


def _restricts(clause: Clause, line: str, alone: bool) -> bool:
    set_off = clause.after == "," or clause.link not in ("", "and", "except")
    if not (set_off or (alone and line.startswith(("at least", "except", "only if")))):
        return False
    return bool(_RESTRICTING.opens(line) or (len(clause.words) <= 5 and _CLOSING.within(line)))

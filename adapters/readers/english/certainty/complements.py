"""That-clauses. A writer who puts a claim in one asserts it only if the words before vouch for it.

The ways to relay a claim are endless ("the ministry has briefed journalists that"), and the ways to
vouch for one are few, so it is the second that are listed.
"""

from collections.abc import Iterator

from stilltrue.adapters.readers.english.certainty.lexicon.parts import ADVERBS, FINITE, forms
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_REACH = 80  # Characters before "that" that are searched for the words that introduce it.

_THAT = Phrases(
    f"that(?= (?:he|she|they|it|there|the|an?|his|her|their|our|my) {gap(6)}(?:{FINITE}|\\w+ed|no"
    f"|\\w{{2,20}}s)(?: |$)| (?!{FINITE} |\\w+(?:ed|ly|s) (?!{FINITE} )|i "
    f"|you )\\w\\S* (?:\\S+ )?{FINITE} )"
)
_VOUCHING = Phrases(
    forms(
        """confirm verify prove show demonstrate establish reveal decide agree rule ensure check
        discover realise realize notice learn determine observe require request ask demand clarify
        specify provide remember accept happen record document resolve recognise recognize detect
        validate love like hate regret find know mean see note turn forget appreciate guarantee
        log enforce stipulate mandate recommend follow""",
        "found knew known meant saw seen shown proven learnt forgot forgotten",
    ),
    "sure|certain(?= that)|confident|clear|true|obvious|evident|fact|proof|evidence|doubt|aware"
    "|reminder"
    "|confirmation|news|update|fyi|heads|case|reason(?<!to reason)|problem|issue|bug|catch|result"
    "|change|fix|trouble|snag|difference|point|thing|upshot|rule|policy|decision|requirement"
    "|advantage|downside",
    "glad|happy|sad|sorry|pleased|delighted|excited|relieved|annoyed|surprised|thrilled|proud|shame"
    "|disappointed|grateful|thankful|lucky|good|great|nice|essential|important|vital|afraid"
    "|angry|upset|amazed|shocked|pity|god|(?:in|to) mind",
    # Phrases that only look like hearsay ("I told them") are "_" by now, and vouch too.
    "so|such|now|given|except|_+",
    f"(?:i|we) (?:have |had |can |hereby )?{ADVERBS}(?:to )?(?:inform|notifi|remind|announc|assur"
    "|warn|explain|report|advis|promis|email|text|messag)(?:e|ed)?|(?:to|be) (?:inform|announce"
    "|report|notify|advise|remind)(?:e?d)?",
)
# Here "that" relays no claim. It opens a relative clause ("the car that"), or points ("do that").
_NO_GOVERNOR = Phrases(
    "(?:(?:the|an?|my|our|your|his|her|their|every|all|any|one|this) (?:\\S+ ){0,2}"
    f"(?!(?:{FINITE}|attention|secret|belief|opinion|view|understanding|concerns?|word) that)"
    "(?!\\w+ed )\\S+|of|in|on|at|for|with|after|before|since|about|from|by|and|but|than|do|did"
    f"|is|are|was|were|it (?:is|was) {ADVERBS}\\w+(?<!ed)(?<!ught)"
    "|\\w{3,20}(?:tions|ments)) that$"
)
_SPEAKS_TO = Phrases(
    f"{FINITE} \\w{{2,20}}ed \\w+ that$|(?:me|us|morning|afternoon|week|today|yesterday) that$"
)


def unvouched(line: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each "that" which opens a clause that nobody vouches for."""
    for that in _THAT.each(line):
        before = line[max(that.start() - _REACH, 0) : that.end()].rpartition(", ")[2]
        if before == "that" or _VOUCHING.within(before):
            continue
        if _SPEAKS_TO.within(before) or not _NO_GOVERNOR.within(before):
            yield that.span()

"""Pieces of regular expression that the lists of markers in this package share."""

BE = "(?:is|are|was|were|be|been|being|am|remains?|remained|stays?)"
ADVERBS = (
    r"(?:(?:\w{2,20}ly|now|since|later|then|also|all|just|still|yet|even|ever|quite|very|too|so"
    r"|long|already|often|once|been|plain|dead|flat-out|at all|in fact|as yet|much|100) ){0,3}"
)
CLAIM = (
    "(?:claims?|hypothes[ie]s|theory|theories|ideas?|notions?|beliefs?|assumptions?|rumou?rs?"
    "|reports?|findings?|conclusions?|statements?|assertions?|allegations?|story|stories"
    "|suggestions?|suspicions?|explanations?|diagnosis|premise|conjecture|hunch|guess|view"
    "|results?|notes?|advice|guidance|information|info|figures?|estimates?"
    "|predictions?|accounts?|analysis)"
)
EVIDENCE = (
    "(?:evidence|data|results?|findings?|stud(?:y|ies)|trials?|experiments?|analys[ie]s|research"
    "|benchmarks?|measurements?|observations?|numbers|figures|tests?|testing|signs|literature)"
)
NOT = f"(?:not|never|yet to) {ADVERBS}"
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
CLAUSE = "(?:that|the|a|an|it|its|they|he|she|we|i|you|there|this|his|her|their|our|my|,|:)"
PEOPLE = (
    "(?:he|she|they|people|some(?:one|body)|others|(?:wo)?m[ae]n|staff|team|support|press|police"
    "|sales|finance|legal|ops|hr|company|government|ministry|agency|council|bank|school|hospital"
    "|stud(?:y|ies)|work|witness(?:es)?|boss|mum|mom|dad|wife|husband|children|(?:customer|user"
    "|client|caller|tenant|resident|patient|guest|visitor|employee|member|student|admin|vendor"
    "|supplier|contractor|author|colleague|engineer|researcher|analyst|auditor|official|manager"
    "|doctor|nurse|teacher|driver|landlord|owner|neighbou?r|friend|parent|sister|brother"
    "|cousin|aunt|uncle|son|daughter|partner"
    "|source|group|lab|paper|newspaper|article|blog|ticket|\\w{3,20}(?:ist|ician))s?)"
)
FINITE = "(?:is|are|was|were|will|would|has|have|had|can|does|did)"
DETERMINER = "(?:the|a|an|this|each|every|my|our|your|his|her|their|its|'s|any|no)"


def forms(verbs: str, irregular: str = "") -> str:
    """Return a pattern for every form of these verbs."""
    return "(?:" + "|".join([*map(_inflected, verbs.split()), *irregular.split()]) + ")"


def _inflected(verb: str) -> str:
    stem, last = verb[:-1], verb[-1]
    if last == "e":
        return f"{stem}(?:e[sd]?|ing)"
    if last == "y" and stem[-1] not in "aeo":
        return f"{stem}(?:y|ie[sd]|ying)"
    return f"{verb}(?:e?s|{last}?(?:ed|ing))?"


_VERB = (
    f"(?:{FINITE}|do|am|must|may|might|could|should|\\w{{2,20}}ed|went|gone|got|left|quit|took|lost"
    "|won|sold|bought|made|gave|came|ran|broke|fell|rose|paid|sent|shut|cut|put|kept|met|split"
    "|found|began|became|chose|drew|grew|froze|blew|threw|wrote|built|spent|stole|let|hit|set"
    "|(?:go|do|live|work|run|use|cost|take|need|want|get|open|close|start|end|own|leave|come|make"
    "|charge|pay|stay|move|ship|sit|keep|hold|show|expire|belong|handle|manage|lead|sell|eat"
    "|drive|meet|require|support|allow|cover|include|fail|leak|point|report|plan)(?:e?s)?(?= \\w)"
    "|(?:now|still|only|never|no longer|always|already|just) \\w+)"
)
_NOT_A_SUBJECT = (
    "(?:to|of|in|on|at|by|for|from|with|about|as|into|over|up|out|off|and|but|or|so|when|while"
    f"|after|before|because|if|how|what|why|where|who|which|not|been|here|{FINITE})"
)
_NOT_ITS_END = "(?<!\\bthe )(?<!\\ba )(?<!\\ban )(?<!\\bto )(?<!\\bmy )(?<!\\bour )(?<!\\bhis )"
# The start of a clause, with or without "that": a subject and then a finite verb.
A_CLAUSE = (
    "(?:that \\w\\S* \\S|(?:he|she|they|we|i) \\w"
    f"|(?!{_NOT_A_SUBJECT} )\\w\\S* (?:(?!(?:but|so|when|who|which|that|because|after|before|to"
    "|than"
    f"|i|we|and \\S+ \\w+s) )[\\w']\\S* ){{0,6}}?(?:{_NOT_ITS_END}(?<!\\band ){_VERB}(?![^ ])"
    "|'s (?:\\w{2,20}(?:ing|en)|been|not|off|out|over|a|an|the|on|in)(?![^ ])))"
)

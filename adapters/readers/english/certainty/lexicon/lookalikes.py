"""Phrases that look like doubt or hearsay but aren't, such as "could not" and "no doubt"."""

from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    ADVERBS,
    DETERMINER,
    DISPROVE,
    FINITE,
    PEOPLE,
    forms,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_OWN_WORD = forms(
    """say tell mention state report confirm note explain write announce indicate add text email
    message reply admit describe conclude""",
    "said told wrote",
)
_ARRANGES = forms("rank sort group divide classify cluster weight normalize select label vary")
_RESEMBLES = "(?:looks?|looked|feels?|felt|sounds?|sounded|smells?|smelled|smelt) (?:just )?like"
# Nouns that make "looks like" a guess ("looks like a bug"), and not a likeness ("looks like a
# castle").
_DIAGNOSED = (
    "(?:bug|issue|problem|fault|failure|error|outage|crash|leak|cause|culprit|fix|delay|change"
    "|result|plan|date|deadline|launch|release|answer|reason|thing|case|loss|fake"
    "|scam|mistake|typo|regression|infection|go|no|yes|option|fit|match|bet|deal|possibility"
    "|candidate|winner|success|pain|week|month|day|\\w{3,6}day|\\d\\S*)s?"
)
_GUESSED = "(?:cause|reason|explanation|role|mechanism|link|sign|culprit|that |the |it |he |she )"
_A_THING = f"{DETERMINER} (?:(?!{_DIAGNOSED} )[\\w']\\S* ){{1,4}}?"
_AN_INSTRUMENT = f"(?:it |which |_\\w+ |{DETERMINER} (?:(?!{PEOPLE} )[\\w']\\S* ){{1,4}}?)"

# These phrases are blanked out of a sentence before it is searched for hedges, hearsay,
# disagreement or refutation.
LOOKALIKES = Phrases(
    # Ability and permission.
    f"could (?:not|never|hardly|barely|no longer)(?! {ADVERBS}(?:be )?{ADVERBS}(?:{DISPROVE}"
    "|excluded?|confirm(?:ed)?|verif(?:y|ied)|replicated?|reproduced?|determined?|tell|say))",
    "could (?:finally|at last|already|only|now)|(?:finally|nothing|nobody|no one) could",
    f"(?:i|we) could(?= see| hear| feel| show| detect| identify"
    f"| {gap(5)}(?:again|yesterday|when i was))",
    f"could {ADVERBS}be {ADVERBS}(?:detected|observed|seen|heard|measured|identified|visuali[sz]ed"
    "|distinguished|demonstrated|obtained|found|discerned|evaluated)",
    f"(?:you|{PEOPLE}) may (?:not )?(?:also |only )?(?:use|book|bring|request|choose|park|enter"
    "|apply|borrow|submit|access|pass|specify|set|opt|pay|attend|call|contact|select|edit|omit)",
    "may (?:now|no longer|optionally)(?! be| have)|may now be (?:used|given|passed|set|specified)",
    "(?:could|may|might) (?:you|i|someone|anyone)|(?:may|might) as well",
    "as you (?:may|might) (?:know|recall|remember|have (?:heard|seen|noticed))",
    "(?:staff|employees|you|guests|students|members|everyone) (?:are|is) (?:expected|supposed) to",
    # The speaker's own word, at first hand.
    f"(?<!end )(?:i|we|user|you) (?!(?:have |has |had )?{ADVERBS}(?:been|am|are|is) {ADVERBS}"
    f"(?:told|\\w+ed)\\b)(?:have |has |had |am |are |is )?{ADVERBS}{_OWN_WORD}"
    "(?<!i say)(?<!we say)",
    f"(?:i|we) (?:have |had |can )?{ADVERBS}(?<!been )(?:informed|reminded|warned|assured?|advised"
    "|promised|notified|flagged)(?! by)|please be (?:advised|informed)",
    "(?:(?:forgot|wanted|(?<!i )want|meant|like|need|have|happy|glad|pleased|sorry|sad|proud|safe"
    "|needless) to|i should|i must) (?:say|report|tell|mention|add|flag|note|admit|point out)",
    "according to the user|that (?:being )?said|not forget|i hope you|i understand your",
    "(?:said|says?|saying) (?:yes|goodbye|hello|hi|thanks|sorry"
    "|(?:no|nothing)(?= (?:to|about|[,;]) |$))",
    "(?:heard|hears?) (?:back|of)|(?:never|not) heard",
    "suggest(?:ed|s)?(?= (?:that )?(?:i|we|you) (?!(?:are|were|was|am|have|had|may|might)\\b))",
    "(?:i|we|you|user) (?:would )?suggest(?:ed|s)?(?= \\w{2,20}ing | a )",
    # No hearsay: "the sensor reports 20 degrees", "prepared according to the protocol".
    f"{_AN_INSTRUMENT}report(?:s|ed)(?= (?!that |to |of |from ))(?! {gap(5)}{FINITE} )",
    f"(?<!, )(?<!^)according to(?= {gap(4)}(?:instructions?|protocols?|procedures?|methods?|plan"
    "|guidelines|recommendations|criteria|equation|formula)\\b| (?:their|its|how|whether) )",
    f"{_ARRANGES} {gap(4)}according to",
    "reports? (?:directly )?to(?! be)",
    # Certainty.
    "(?:no|without|beyond|little|never in) (?:a |any |reasonable )?(?:doubt|question|dispute)",
    f"(?:not|never|no longer|nobody|no one) {ADVERBS}(?:in )?(?:doubts?|doubted|disputes?|disputed"
    "|contested|controversial|disagrees?)",
    "as (?:\\w{1,20} )?(?:expected|predicted|suspected|anticipated)|than (?:expected|thought)",
    "as previously (?:reported|described|noted|mentioned)|as per the (?:\\w+ 's )?instructions?",
    f"(?:i|we|user) {ADVERBS}(?:had )?(?:thought|assumed|believed)(?= {gap(12)}(?:, )?but {ADVERBS}"
    "(?:it|they|he|she) (?:is|are|was|were|actually) (?!not(?: [,;]|$)))",
    # "Possible", "potential" and "likely" with no doubt in them: "as soon as possible".
    f"as {gap(2)}as possible|(?:makes?|made|making) {gap(3)}possible|possible(?= (?:to|for) )",
    "(?:whe(?:n|re)(?:ever)?|if|not|now|longer|previously|best|all|every|each|of|many|\\d+"
    "|\\w{2,20}est) possible",
    f"(?:possible|(?:more|most) probable)(?= {gap(1)}\\w{{2,20}}[^su ]s\\b)(?! {gap(1)}{_GUESSED})",
    "(?:membrane|action|resting|electrical|full|its|their|his|her|growth) potential(?! role| to)",
    "potential(?= (?:customers?|clients?|buyers?|hires?|of|and|in|is|was|[,;])(?![^ ])|$)",
    "(?:more|less|most|least|as|equally) (?:likely|probable)(?= to | than )",
    # Conditions that doubt nothing.
    "whether or not|(?:regardless of|irrespective of|no matter) (?:whether|if)|even if",
    "(?:controls?|determines|decides|specifies|sets?|returns?|shows|chooses?|configure|indicates?"
    "|(?:when|before|for|by) \\w{2,20}ing) whether|(?:checks|tests) (?:whether|if)",
    "if (?:needed|necessary|required|desired|any|ever|applicable|present|anything)",
    "if (?:statement|block|branch|clause)s?|unless (?:otherwise \\w+|\\w+ed otherwise|indicated)",
    # Other senses.
    "(?:think|thinks|thinking|thought) (?:about|of|through|over)(?! \\w{2,20}ing )|believes? in",
    "used to (?:think|believe)|guess what",
    "(?:insurance|expense|warranty|tax|jwt|token) claims?|false (?:positives?|negatives?)",
    "disput(?:e[sd]?|ing) (?:the |a |an |this |that |my )?(?:charge|invoice|bill|payment|fine)s?",
    "(?:what|something|nothing|anything) (?:is|was|went) wrong|the suspect(?= was| is)",
    # A likeness, and no guess at what something is.
    f"{_A_THING}{_RESEMBLES}(?= (?:an?|his|her|my|new|home)\\b)"
    f"(?! {gap(5)}(?:{_DIAGNOSED}|{FINITE})(?![^ ]))",
    f"{_RESEMBLES} (?:home|new|forever|(?:his|her|their) \\w+)(?= [,;]|$)",
    "not feel like \\w{2,20}ing|what (?:\\w{1,20} ){1,3}looks? like",
)

"""Words that look like markers and are none."""

from stilltrue.domain.text.certainty.lexicon.parts import (
    ADVERBS,
    DISPROVE,
    RELAYS,
    SAY,
)
from stilltrue.domain.text.certainty.words import Phrases, gap

_RESEMBLES = "(?:looks?|looked|feels?|felt|sounds?|sounded|smells?|smelled|smelt) (?:just )?like"
_TANGIBLE = (
    "(?:house|flat|apartment|\\w{0,8}room|kitchen|garden|garage|office|place|shed|street|desk|bed"
    "|mattress|sofa|chair|car|van|bike|engine|laptop|phone|keyboard|screen|telly|tv|fridge|oven"
    "|dog|puppy|cat|kitten|baby|hair|beard|hands?|legs?|feet|shoes|boots|coat|logo|cake|bread)"
)
_VERDICT = (
    "(?:bug|issue|problem|fault|failure|leak|cause|culprit|write-off|loss|goner|fake|scam|go|no"
    "|yes|option|fit|match|bet|deal|possibility|candidate|winner)"
)

# These are blanked before any register is searched.
LOOKALIKES = Phrases(
    # Ability and permission.
    f"could (?:not|never|hardly|barely|no longer)(?! {ADVERBS}(?:be )?{ADVERBS}(?:{DISPROVE}"
    "|exclude|excluded|confirm|confirmed|verify|verified|replicate|replicated|reproduce"
    "|reproduced|determine|determined|tell|say))",
    "could (?:finally|at last|already|only|now)|(?:i|we) could (?:see|hear|feel|smell|show)",
    f"(?:i|we) could(?= {gap(5)}(?:again|yesterday|afterwards))"
    f"|(?:as|best|all) (?:i|we|they) could",
    "(?:you|guests|visitors|employees|staff|members|students|customers|users|tenants|residents"
    "|applicants|passengers|callers|clients|participants|children|admins|contractors) may (?:not )?"
    "(?:also |only )?(?:use|book|take|bring|request|choose|park|enter|apply|work|borrow|submit"
    "|cancel|access|carry|claim|pass|specify|set|opt|return|pay|attend|leave|keep|smoke|share"
    "|call|contact|select|expense|invite|reserve|edit|omit|upload|check|join|order|wear)",
    "may (?:now|no longer|optionally)(?! be| have)"
    "|may (?:now|no longer) be(?= (?:used|given|passed|set|specified|omitted|called|supplied) )",
    "could be (?:detected|observed|seen|heard|demonstrated|measured)|not forget",
    "(?:could|may|might) (?:you|i|someone|anyone)|nothing could"
    "|could(?= (?:\\w{1,20} ){1,4}when i was)",
    "(?:potential|possible) (?:customers?|clients?|buyers?|hires?|candidates|investors?"
    "|employers?)",
    "suggest(?:ed|s)(?= (?:that )?(?:i|we|you) (?!(?:are|were|was|am|have|had|may|might)\\b)"
    "| the name)",
    "(?:staff|employees|you|guests|students|members|everyone) (?:are|is) (?:expected|supposed) to",
    "(?:i|we|they) debated|(?:bug|issue|crash|incident|theft|fault) "
    "(?:was|has been) reported(?! to)",
    "(?:may|might) as well|come what may|be that as it may|(?:their|his|her|its|military) might",
    "as you (?:may|might) (?:know|recall|remember|have (?:heard|seen|noticed))",
    "(?:nobody|no one) (?:could|(?:has |is |'s )?(?:told|tells|warned|said|mentioned))",
    "whatever you suggest|not to say(?= the| anything| a)",
    # The speaker's own word, at first hand.
    f"(?<!end )(?:i|we|user|you) "
    f"(?!(?:have |has |had )?{ADVERBS}(?:been|am|are|is) {ADVERBS}(?:told|\\w+ed)\\b)"
    f"(?:have |has |had |am |are |is )?{ADVERBS}(?:{SAY}|confirm(?:s|ed)?"
    "|not(?:es|ed)|explain(?:s|ed)|wr(?:ote|ites)|announce[sd]|indicate[sd]|add(?:s|ed)|"
    f"{RELAYS}|admit(?:s|ted)|let (?:me|us) know|note|state)"
    "(?<!i say)(?<!we say)",
    "according to (?:the user|plan|schedule)|that (?:being )?said|having said that|needless to say",
    "(?:said|says?|saying) (?:yes|goodbye|hello|hi|thanks|sorry"
    "|(?:no|nothing)(?= (?:to|about|[,;]) |$| \\w{2,20}ing$))",
    "(?:happy|glad|pleased|sorry|sad|proud|excited|have|has|safe) to (?:say|report|tell)",
    "(?:heard|hears?) (?:back|of)|(?:never|not) heard|reports? (?:directly )?(?:to|into)(?! be)",
    f"(?:i|we) (?:have |had |can |hereby )?{ADVERBS}(?<!been )(?:informed|reminded|warned|assured?"
    "|advised"
    "|promised|notified|flagged)(?! by)|please be (?:advised|informed)|^as promised",
    "(?:i|we) (?:hope|trust) (?:this|that) (?:finds|helps|is helpful)|i hope you(?: are)?"
    "|(?:i|we) understand your",
    "^(?:told|informed|reminded|notified)(?! (?:that|by|it|the \\S+ (?:is|has|was))\\b)"
    "(?= (?:the |my |our )?(?:customer|user|caller|client|team|boss|mum|mom|dad|him|her|them) )",
    f"(?:my|our) (?:guess|hunch|suspicion) was {ADVERBS}(?:right|correct|confirmed|spot on)",
    "(?:(?:forgot|wanted|want|meant|just|writing|like|need|have) to|i should|i must) "
    "(?:mention|add|flag|note|admit|confess|point out)|^(?:a )?(?:quick|side|final) note",
    # Certainty.
    "(?:no|without|beyond|little|never in) (?:a |any |reasonable )?(?:doubt|question|dispute)",
    f"(?:not|never|no longer|nobody|no one) {ADVERBS}(?:in )?(?:doubts?|doubted|disputes?|disputed"
    "|contested|controversial|disagrees?)|no (?:disagreement|controversy|uncertainty)",
    "as (?:\\w{1,20} )?(?:expected|predicted|suspected|anticipated)|than (?:expected|thought)",
    # Other senses.
    "(?:the|an|each) if|if (?:statement|block|branch|clause)s?|suspect list",
    f"as {gap(2)}as possible|(?:whe(?:n|re)(?:ever)?|if|best|every|all|now|longer) possible",
    f"(?:makes?|made|making) {gap(3)}possible|possible(?= (?:to|for|values?) )|not possible",
    "(?:membrane|action|resting|redox|electric|electrical|full|its|their|his|her|growth"
    "|transforming|oncogenic|proliferative|market) potential(?! (?:role|to|for))",
    "(?:more|less|most|least|as|equally) likely(?= to | than )|odds ratio",
    "whether or not|(?:regardless|irrespective) of whether|no matter (?:whether|if)|even if",
    "if (?:needed|necessary|required|desired|any|applicable|present|anything)|guess what",
    "(?:think|thinks|thinking|thought) (?:about|of|through|over)|believes? in|thought experiment",
    "(?:i|we|you|user) (?:would |strongly |also )?suggest(?:ed|s)?"
    "(?= \\w{2,20}ing | a | you | we )",
    "assum(?:e[sd]?|ing) (?:the |a |full )?"
    "(?:role|office|control|command|ownership|responsibility)",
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
    # A comparison, and no guess at what something is.
    f"{_TANGIBLE} {ADVERBS}{_RESEMBLES} (?=(?:a|an|new|home) |new$|home$)(?!{gap(4)}(?:{_VERDICT}"
    "|is|was|has|will)\\b)\\S+",
    f"{_RESEMBLES} (?:(?:it|nothing) (?:never|ever) happened|(?:home|new|yesterday|forever|ages"
    "|a (?:dream|lifetime|holiday|(?:new|different) (?:person|man|woman)))(?= [,;]|$| now| ago"
    "| already| again| since))|(?:do|did) not feel like \\w{2,20}ing",
    "(?:unless|until) (?:\\w{1,20} ){0,2}(?:told|configured|specified|stated|noted|set) otherwise",
    "looks? like (?:his|her|their) \\w{1,20}$|what (?:\\w{1,20} ){1,3}looks? like",
)

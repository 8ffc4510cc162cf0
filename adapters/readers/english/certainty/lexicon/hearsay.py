"""Markers that give a claim as someone else's word.

Most words of talk have another sense too, so they count only beside a clause: "Bo mentioned Ana has
left" and "Ana has left, Bo texted" are hearsay, and "Bo mentioned the party" is not.
"""

from stilltrue.adapters.readers.english.certainty.lexicon.parts import (
    A_CLAUSE,
    ADVERBS,
    BE,
    CLAUSE,
    FINITE,
    PEOPLE,
    forms,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_TALKING = forms(
    """mention mutter whisper grumble moan complain insist argue contend allege claim confide
    confess admit concede acknowledge disclose remark announce boast caution advise explain promise
    swear testify tweet speculate deny fear worry presume imagine overhear hear""",
    """swore sworn wrote texted emailed messaged posted replied hinted stated commented warned
    flagged figured guessed gathered recalled remembered doubted hoped heard overheard""",
)
# Verbs of speech that are often nouns ("the report") or said of things ("the log states"), so they
# mark hearsay only before a clear clause.
_TWO_FACED = forms(
    """note state report write warn reply comment hint assert maintain declare predict estimate
    expect assume guess gather understand recall remember hope doubt conclude feel answer respond
    indicate""",
    "understood felt figures",
)
_PLAIN_CLAUSE = f"(?={A_CLAUSE})(?:(?:that|the|my|our|he|she|they|we|i) |\\S+ {gap(3)}{FINITE} )"
_PHRASAL = (
    "(?:lets? (?:it )?on|pass(?:es|ed) (?:on|along)|point(?:s|ed|ing)? out"
    f"|(?<!\\bit )(?:is|are|was|were|'s) {ADVERBS}(?:sure|certain|convinced|adamant|positive"
    "|confident|worried|concerned|afraid|hopeful))"
)
_TELLING = forms("tell inform assure reassure warn advise promise remind", "told")
# After these words, a verb of speech relays nothing: "the claim", "please say", "I said".
_NO_SUBJECT = (
    "the a an my our your his her their its any no 's to please not never i we you user : ;"
    " be been must should"
)
_OF_ANOTHER = "(?<!^)(?:(?<!, )(?<!and )|(?=\\w+(?:s|ed|ought) ))" + "".join(
    f"(?<!(?<![^ ]){word} )" for word in _NO_SUBJECT.split()
)
_TALK = "(?:talk|chatter|buzz|whispers?|murmurs?|rumblings?|gossip|consensus|allegations?)"
_BELIEF = (
    "(?:hunch|impression|feeling|belief|view|opinion|take|theory|thinking|guess|bet|understanding"
    "|recollection|assumption|expectation|fear|worry|hope|prediction|estimate|assessment|story"
    "|position|claim|suspicion|suggestion|feedback|concern)"
)
_WHERE = f"(?:(?:in|on|at|from|among|around|round|going|i|we) {gap(4)})?"
_WHEN = "(?:(?:(?:to|at|in|on|over|during|last|this) (?:the |a |our )?\\S+|yesterday|today) ){0,2}"
_THINKING = "(?:thinks?|thought|believe[sd]?|reckon(?:s|ed)?)"
_NO_OBJECT = "(?:about|of|in|up|through|over|with|on|ahead|back|twice|hard|it (?:over|through))"
# Verbs of speech or of sending a message, which make the claim beside them hearsay: "It has shut,
# Bo texted".
_RELAYS = (
    f"(?:(?:{_TALKING}|{_TWO_FACED})(?<=ed)(?<!denied)|wrote|swore|thought|rang|phoned|pinged"
    "|shouted|yelled|joked|revealed|relayed|shared|lets? (?:me|us) know"
    "|(?:insist|explain|write|recall|fear|hear|claim|warn|admit|believe|think|maintain|swear|argue"
    f"|gather|confirm|understand|complain)s|{_TELLING}(?<!ing) \\w+)"
)
_SOURCE = (
    "(?!(?:and|but|or|then|when|if|which|who|not|i|we|you|it|as|with|for|in|on|no|all|is|are"
    "|\\d\\S*) )"
    f"\\w\\S* (?:(?!(?:{FINITE}|been|be|and|to|i|we) )[\\w']\\S* ){{0,3}}?"
)
_HOW = (
    "(?: (?:(?:to )?(?:me|us|him|her|them)|back|earlier|yesterday|today|tonight"
    "|(?:this|last) \\w+|(?:on|in|at|over|via|by|from) (?:\\w\\S* ){0,2}\\w\\S*)){0,3}(?= [,;:]|$)"
)

HEARSAY = Phrases(
    # A source is named, or plainly withheld.
    "according to|reportedly|alleg(?:e[sd]?|edly)|supposedly|purported(?:ly)?|reputed(?:ly)?",
    "said|says|saying|(?<!to )(?<!us )(?<!not )(?<!, )say(?<!^say)",
    "hearsay|rumou?r(?:s|ed)?",
    f"(?:^|(?<=^, )|(?<=, )(?={gap(3)}\\S+$))per "
    "(?!(?:day|hour|week|month|year|second|request|user|se|my|our|your)\\b)\\S+",
    "as per|going by|in (?:\\w{1,20} 's|his|her|their) (?:view|opinion|words)|(?:is|was) quoted",
    "by (?:all|most|his|her|their|\\w{1,20} 's) accounts?",
    f"describe[sd] {gap(4)}as(?! follows)",
    # News that reached the speaker.
    f"(?:told|tells|telling|informed|informs|assured|assures|warned) {gap(2)}{CLAUSE}",
    f"(?:told|tells) (?:me|us)|{BE} {ADVERBS}(?:told|informed|(?:advised|assured)(?= that| by))",
    "(?:i|we) (?:have |had |keep |just |also |been ){0,2}(?:hear|(?:over)?heard|hearing|read that)",
    "(?:^|(?<=, ))(?:over)?heard|heard (?:that|from|it)|grapevine|did you hear that",
    f"(?:read|saw|seen) (?:somewhere|online|(?:it )?(?:on|in) {gap(3)}that)",
    f"read (?:on|in) (?:the |a )?\\S+(?= {A_CLAUSE})",
    f"(?:read|saw|seen|watched) an? (?:post|tweet|video|article|thread) {gap(3)}(?:that|about)",
    f"from what {gap(4)}(?:hears?|heard|gather(?:ed)?|understand|read|saw|seen|mentioned|wrote)",
    "led to believe",
    "(?<!^)(?<!please )(?<!, )let (?:me|us) know (?:that|the|it)",
    "(?:\\w{2,20}ed|wrote|rang) to say",
    # Talk before a clause.
    f"{_OF_ANOTHER}(?:{_TALKING}|{_PHRASAL}|{_TELLING} \\S+)(?= {_WHEN}{A_CLAUSE})",
    f"{_OF_ANOTHER}{_TWO_FACED}(?<!ing)(?= {_PLAIN_CLAUSE})",
    f"{_OF_ANOTHER}(?:{_TALKING}|{_TELLING} \\S+)(?= to (?:have|be) | having | something about )",
    f"{_OF_ANOTHER}{_THINKING}(?= (?!{_NO_OBJECT} )\\w\\S* \\S| so(?: |$)| [,;]|$)",
    f"{_OF_ANOTHER}claim(?:s|ed|ing)(?! (?:has|is|was|form|number|for|are|were|go|must)\\b)",
    f"(?<!^it )(?<!^i )(?:was|were) like(?= (?:, )?{A_CLAUSE})",
    # Talk after the claim, inside it, or before a colon: "It has shut, Bo texted".
    f"(?<=. , )(?:as |so |or so )?(?!once ){_SOURCE}(?:{_RELAYS}|confirmed){_HOW}",
    f"(?<=. , ){_SOURCE}(?:add(?:s|ed)|called|notes|reports|texts|(?<=story )goes)$",
    f"(?<=, )(?:writes|wrote|reports|explains|adds|notes|warns|insists) {gap(2)}\\w+$",
    f"^(?:as )?{_SOURCE}{_RELAYS}{_HOW}(?= [,:] )",
    # People's reports. What an instrument reports is no hearsay: see `lookalikes`.
    f"(?:{PEOPLE}|al.|\\d{{4}} ,) (?:are |is |have |has )?{ADVERBS}report(?:s|ed|ing)?",
    "(?<!the )report(?:s|ed)(?= (?:a|an|no|\\w{2,20}ing|\\d\\S{0,9}) )|reports (?:of|from|that)",
    "(?<!not )(?:been|previously|recently) reported|reported (?:that|to (?:be|have)|dead)",
    # Nouns for talk and belief: "word is", "the feeling is".
    f"(?:^|(?<=, )|(?<=but )|(?<=^the ))word {_WHERE}(?:is|has it)(?= (?:, )?{A_CLAUSE})",
    f"(?:{_TALK}|{_BELIEF}) {_WHERE}(?:is|was|goes)(?! (?:now |also )?(?:\\w+ed|being)\\b)"
    f"(?= (?:[,:] )?{A_CLAUSE})",
    f"(?:ha[sd]|have|gets?|got|g[ia]ve[sn]?|under|on) {gap(2)}(?:a|an|the|this) {gap(1)}{_BELIEF}"
    f"(?= {A_CLAUSE})",
    f"there {ADVERBS}(?:is|are|was|were|has been|have been) (?:some |a lot of )?{_TALK}",
    f"(?:{_TALK}|(?:the|a) claim) that",
    f"{BE} {ADVERBS}(?:believed|feared|understood|tipped|slated) (?:to|\\w{{2,20}}ed|dead|lost)",
    f"accus(?:e[sd]?|ing) {gap(3)}of",
)

"""Verbs and nouns of talk and belief, in every form and with any subject.

Most have another sense too, so they count only before a clause: "Bo mentioned Ana has left" is
hearsay, and "Bo mentioned the party" is not.
"""

from stilltrue.domain.text.certainty.lexicon.parts import A_CLAUSE, ADVERBS, BE, forms
from stilltrue.domain.text.certainty.words import Phrases, gap

_TALKING = forms(
    """mention hint mutter mumble murmur whisper grumble moan gripe complain insist argue maintain
    contend assert allege claim confide confess admit concede acknowledge disclose divulge
    intimate insinuate remark comment announce declare proclaim boast brag warn caution advise
    explain promise vow swear testify recount relay reiterate protest joke gossip blurt reply
    tweet state indicate predict speculate opine flag deny profess""",
    "swore sworn wrote writes texted emailed messaged posted noted notes reported reports"
    " reporting signalled estimates estimated forecasts",
)
_BELIEVING = forms(
    "figure fancy fret dread fear worry expect assume presume imagine guess gather understand"
    " recall remember sense bet hope doubt trust suppose conclude infer deduce hear overhear",
    "understood heard overheard",
)
_PHRASAL = (
    "(?:lets?|letting) (?:it )?(?:slip|on|drop|be known)|(?:makes?|making|made) out"
    "|(?:puts?|putting|spread(?:s|ing)?) it (?:about|around)|pass(?:es|ed|ing)? (?:on|along)"
    "|(?:has|have) it"
    "|(?:feels?|felt)(?! \\w+er than| (?:better|worse|more|less|so|very|a) )"
    "|(?:go|goes|going|went) on about how|point(?:s|ed|ing)? out"
    f"|(?<!\\bit )(?:is|are|was|were|'s) {ADVERBS}(?:sure|certain|convinced|adamant|positive"
    "|confident"
    "|worried|concerned|paranoid|afraid|scared|hopeful|suspicious|persuaded"
    "|of the (?:view|opinion|belief))"
)
_TELLING = forms("tell inform assure reassure warn advise promise remind", "told")
# After these the word is a noun, an order, or what the speaker did at first hand.
_NO_SUBJECT = (
    "the a an my our your his her their its any no 's to please not never i we you user : ;"
    " be been must should"
)
_OF_ANOTHER = "(?<!^)(?:(?<!, )(?<!and )|(?=\\w+(?:s|ed|ought) ))" + "".join(
    f"(?<!(?<![^ ]){word} )" for word in _NO_SUBJECT.split()
)
_TALK = (
    "(?:talk|word|chatter|buzz|whispers?|whisperings?|murmurs?|murmurings?|mutterings?|rumblings?"
    "|scuttlebutt|goss|noises|intel|consensus|wisdom|lore|folklore|hints?|mention|suggestions?"
    "|accusations?|allegations?|assertions?|tip-off|vibe|tea|dirt|scoop|skinny)"
)
_BELIEF = (
    "(?:hunch|hunches|impressions?|feelings?|sense|belief|view|opinion|take|theory|thinking|guess"
    "|bet|read|reading|instinct|intuition|understanding|recollection|assumption|expectation|fear"
    "|worry|hope|perception|interpretation|contention|prediction|estimate|assessment|version"
    "|story|(?<='s )line|(?<=official )line|(?<=party )line|tale|illusion|feedback|indications?"
    "|concerns?|inkling|inference|notion|verdict|conviction|suspicion)"
)
_WHERE = (
    f"(?:(?:in|on|of|at|from|among|amongst|around|round|across|over|down|going|i|we) {gap(5)}|"
    "(?:here|there|upstairs|downstairs|now|\\w{2,20}ly) )?"
)
_WHEN = (
    "(?:(?:(?:to|at|in|on|over|during|last|this) (?:the |a |our )?\\S+|yesterday|today|earlier)"
    " ){0,2}"
)
_THINKING = "(?:thinks?|thought|believe[sd]?|believing|reckon(?:s|ed|ing)?)"
_NO_OBJECT = "(?:about|of|in|up|through|over|with|on|ahead|back|twice|hard|it (?:over|through))"

HEARSAY = Phrases(
    f"(?:{_OF_ANOTHER}(?:{_TALKING}|{_BELIEVING}|{_PHRASAL}|thinking|(?:{_TELLING}) \\S+)"
    f"|(?:^|(?<=, )|(?<=and ))(?:heard|overheard|hearing|reckons|mentioned|hinted|insists|swears)"
    f"|(?:{_TALK}|{_BELIEF}) {_WHERE}(?:(?:is|was|are|has been|goes)(?: [,:])?"
    "(?! (?:now |all |also )?(?:\\w+ed|being)\\b)|:)"
    f"|(?:ha[sd]|have|having|gets?|got|getting|g[ia]ve[sn]?|left|under|formed) {gap(2)}"
    f"(?:a|an|the|this|some) {gap(1)}(?:{_BELIEF}|idea|vibe)(?<!version)(?<!reading))"
    f"(?= {_WHEN}{A_CLAUSE})",
    f"{_OF_ANOTHER}{_THINKING}(?= (?!{_NO_OBJECT} )\\w\\S* \\S| so(?: |$)| [,;]|$)|reckon(?:s|ed)?"
    "(?! with)",
    # News that reached the speaker by way of others.
    f"(?:tipp(?:ed|ing)|tips) {gap(2)}off|let (?:it )?(?:slip|drop)|{_TALK} about {gap(3)}"
    "(?:having|being)|(?:lots|lot|plenty|loads|bit|some|much) (?:of )?(?:talk|chatter|buzz)",
    f"(?:saw|seen|read|spotted) (?:it )?(?:on|in) {gap(3)}that",
    f"{BE} {ADVERBS}(?:advised|briefed|assured|notified)(?<!be advised)(?= that| by)"
    f"|{BE} {ADVERBS}(?:believed|feared|thought|presumed) (?:\\w{{2,20}}ed|dead|lost|gone|missing)",
    f"(?:understand|understood|gather(?:ed)?|learn(?:ed|t)) from|to (?:my|our) attention that"
    f"|describ(?:e|ing) {gap(4)}as|purport(?:s|ing)|'s word for it|open secret",
    f"(?:in|on|by) (?:his|her|their|{gap(2)}'s) (?:own )?(?:estimation|judge?ment|eyes|mind"
    "|version|evidence|account(?= ,))",
    f"(?:memo|leak|article|paper|commentary|forecast|report|story|source)s? (?:has|have) {gap(4)}"
    "\\w{2,20}ing",
    f"{_OF_ANOTHER}{_TALKING} (?:something about|to (?:have|be)|(?:\\w+ )?having)"
    "|made (?:a|some) (?:remark|comment|noise)s? about|(?:his|her|their|'s) (?:hunch|suspicion)",
    f"reports (?:are|have been) (?:coming|emerging|circulating)|(?:unnamed|anonymous) \\w+s"
    f"|(?:lists|has|have|puts?) {gap(3)}down (?:as|to)|lists {gap(2)}as|whisper it",
    f"(?:the way|as) (?!i |we ){gap(3)}(?:sees?|tells?|remembers?|understands?|has) it",
    # Speech and sources as chat gives them.
    "(?:did|have) you (?:not )?hear[d]?(?= [,:]| that| the news)|(?<=, )source :"
    "|anonymous (?:tip|source)"
    f"|(?<!^it )(?<!^i )(?:was|were) (?:all )?like(?= (?:, )?{A_CLAUSE})"
    "|goes(?= , (?:they|he|she|we) )",
    f"(?:saw|seen|seeing|read|reading|watched) {gap(2)}(?:posts?|tweets?|tiktoks?|videos?|articles?"
    f"|threads?|headlines?|comments?|stories|something) {gap(2)}(?:that|about {gap(3)}\\w+ing)",
    "(?:going|based) (?:off|on) (?:of )?(?:his|her|their|what|\\S+ 's)|under (?:the )?impression"
    "|into (?:his|her|their) heads? that|that is the (?:word|story|talk|gist)(?= [,;]|$| anyway)",
    # After the claim, or inside it: "It has shut, Bo tells us", "Ana, Bo fears, has left".
    f"(?<=, )(?:or )?(?:so )?\\w\\S* {gap(2)}{_OF_ANOTHER}(?:hint(?:s|ed)|fears|hears|gathers"
    "|recalls|swears|swore|maintains|whisper(?:s|ed)|mutter(?:s|ed)|confided|figures|understands"
    "|(?:inform|assure|warn|tell)s \\w+)"
    "(?= [,;]|$)",
    # Talk with no named source.
    f"(?:on|under|with) the (?:\\w+ )?{_BELIEF} that|picked up (?:somewhere|that)"
    f"|overhear[ds]?|from somewhere that|read (?:on|in) (?:the |a )?\\S+(?= {A_CLAUSE})",
    f"(?:understood|understands?|believed?|took|takes?) {gap(3)}to have (?:\\w+ed|left|gone|been)",
    f"there {ADVERBS}(?:is|are|was|were|has been|have been) {gap(3)}"
    f"(?:{_TALK}|{_BELIEF}|stories|claims?|reports?|concerns?|fears) {_WHERE}that",
    f"there {ADVERBS}(?:is|are|was|were|has been|have been) (?!(?:a|no) ){gap(3)}{_TALK}",
    f"(?:{_TALK}|stories|reports?) (?:that|has it|have it)(?<!the report that)(?<!a talk that)"
    "(?<!the talk that)(?<!a word that)(?<!the word that)",
    f"^(?:\\w+ )?(?:{_TALK}|hunch|theory|guess) :|^{_TALK} of|whispers (?:of|about)",
    "(?:doing|making) the rounds|(?:going|floating) (?:a?round|about) (?:that|is)"
    "|(?:got|caught|gets?) wind|little bird(?:ie)?|(?:got|had|received) word|word (?:reached|got)",
    "(?:have|has|had|got) it (?:on \\w+ authority|from)|(?:second|third)-?hand(?= [,:;]|$| but)"
    "|(?:second|third) hand(?= [,:;]|$| but)|(?:led|leads?|given|gave) (?:\\w+ )?to (?:believe"
    "|understand|think)",
    f"from what {gap(4)}(?:hears?|heard|gather(?:s|ed)?|understands?|read|saw|seen|mentioned"
    "|wrote)",
    f"to hear {gap(3)}tell it|if you (?:ask|believe|listen to) \\S+|to be believed"
    "|would have (?:us|you|me) believe",
    f"{BE} {ADVERBS}(?:understood|tipped|slated|feared|whispered|alleged|touted|billed|reckoned"
    "|suspected|deemed) (?:to|as)",
    f"accus(?:e[sd]?|ing) {gap(3)}of|sources? (?:close to|familiar with)|off the record",
    f"(?:read|saw) (?:somewhere|online|(?:a|an|some) (?:post|tweet|comment|thread|article) {gap(3)}"
    "(?:that|about))",
)

"""Markers that give a claim as someone else's word."""

from stilltrue.domain.text.certainty.lexicon.parts import (
    ADVERBS,
    BE,
    CLAUSE,
    EXPLAINED,
    FINITE,
    RELAYS,
)
from stilltrue.domain.text.certainty.words import Phrases, gap

ATTRIBUTION = Phrases(
    "according to|reportedly|allegedly|supposedly|purported(?:ly)?|reputed(?:ly)?|alleg(?:e[sd]?)",
    "said|says|saying|(?<!to )(?<!us )(?<!not )(?<!, )say(?<!^say)|hearsay|rumou?r(?:s|ed)?|gossip",
    f"(?:told|tells|telling|informed|informs|assured|assures|warned) {gap(2)}{CLAUSE}(?= |$)",
    f"(?:told|tells?) (?:me|us)(?<!^tell me)(?<!please tell me)|{BE} {ADVERBS}(?:told|informed)",
    "(?:i|we) (?:have |had |keep |just |also )?"
    "(?:hear|heard|hearing|overheard|read (?:that|somewhere"
    "|online|in))|^heard|heard (?:that|from|it)|grapevine"
    "|second-?hand (?:info|information|account)",
    "the word is(?= that| the| it)|(?<!the )word "
    "(?:is|has it|on the street|around|from|going)|(?:legend|story) (?:has it|goes)",
    "(?<!the )(?<!a )(?<!his )(?<!her )(?<!their )(?<!my )(?<!our )(?<!'s )(?<!to )(?<!that )"
    "(?<!this )claim(?:s|ed|ing|(?= (?:that|to|the|it|they|a) ))"
    "(?! (?:has|is|was|form|number|id|for|are|were|go|must)\\b)",
    "(?:the|a) claim (?:that|is that)",
    "(?<!the )reported(?! (?:to work|for duty|the bug|it$))|report(?:s|ing)? that"
    "|reports (?:of|from)",
    "(?:customers?|users|clients?|people|vendor|team|support|authors?|al.|they|he|she|sources?"
    "|residents|patients|staff|engineers|researchers) (?:are |is )?report(?:s|ing)?",
    "(?<!the )(?<!sales )reports(?= (?:the|a|an|it|no|\\w{2,20}ing|\\d[^ ]{0,9}) )",
    "(?:mention(?:s|ed)|stat(?:es|ed)|wr(?:ote|ites)|not(?:es|ed)|announce[sd]|explain(?:s|ed)"
    "|argue[sd]?|maintain(?:s|ed)?|assert(?:s|ed)?|contend(?:s|ed)?|warn(?:s|ed)|complain(?:s|ed)"
    "|admit(?:s|ted)|recall(?:s|ed)|testified|posted|tweeted|conclude[sd]|promise[sd]) that",
    f"(?:mention(?:s|ed)|insist(?:s|ed)?|argue[sd]|swears|swore|complain(?:s|ed)) {CLAUSE}",
    f"(?:^as |(?<=, )(?:as )?){gap(4)}{EXPLAINED}(?= (?:[,;]|on|in|at|to|yesterday|today|last) |$)"
    "(?<!, noted)(?<!, added)",
    f"{EXPLAINED} (?=(?:the|a|it|they|he|she|we|there) {gap(4)}(?:is|are|was|were|will|would|has"
    "|have|had) )\\S+",
    f"{RELAYS} (?:me |us )?(?:that(?! [,;])(?!$)|(?=(?:the|a|it|they|he|she|we|there|our|his|her"
    f"|their) {gap(4)}{FINITE} )\\S+)",
    "(?<!please )(?<!^)(?<!to )(?<!, )(?:note|state|warn|write|mention|complain|insist"
    "|allege) that",
    "(?<!^)(?<!please )(?<!, )let (?:me|us) know (?:that|the|it)|(?:\\w{2,20}ed|wrote|rang) to say",
    f"describe[sd] {gap(4)}as|(?:witnesses|residents|patients|customers|users) describe[d]?",
    "(?:patient|customer|client|caller|tenant|witness|ticket|newspaper|press) "
    "(?:reports|complains)",
    "'s (?:position|line|story|take|account|claim) is|(?:learned|learnt|gather) from \\S+ that",
    "(?:his|her|their) (?:position|story|take|account|claim|view) is|in the words of|we hear",
    "thinks|believes|reckons|(?:they|people|some|many|experts|others) (?:think|believe|reckon)",
    "(?:^|(?<=, ))(?:as )?per (?!(?:day|hour|week|month|year|second|request|user|se|my|our"
    "|your) )\\S+",
    "as per|going by|in (?:\\w{1,20} 's|his|her|their) (?:view|opinion|words|telling)",
    "by (?:all|most|some|his|her|their|\\w{1,20} 's) (?:own )?accounts?|(?:is|was) quoted",
    f"(?:al.|authors|colleagues) {gap(1)}(?:found|observed|showed|describe[d]?)",
    "(?:is|are|was|were|keeps?) (?:complaining|insisting|arguing|warning|alleging) that",
    "(?:wrote|writes|replied|explained|stated|commented|posted) [,:]",
    "puts? the (?:figure|number|total|cost|time|count|damage|toll|odds) at"
    "|by (?:\\w{1,20} 's|his|her|their) (?:reckoning|count)",
)

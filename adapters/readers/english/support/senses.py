"""Lists of common synonyms, opposites and filler words, to tell a paraphrase from a change."""

import re
from collections import defaultdict

from stilltrue.adapters.readers.english.certainty.words import content

_ENDING = re.compile(r"(?<=\w{3})(?:er|[ey])$|(?<=(\w))\1$")


def stem(word: str) -> str:
    """Return a word's rough stem, or the word itself if it carries no meaning."""
    return next((_ENDING.sub("", each) for each in content([word])), word)


# Filler words that a statement may add without claiming more than its source, such as "called" in
# "the user has a dog called Rex".
_FRAMING = """
use own set setting call called name named known locate located location base based get go come make
take give keep hold put run happen occur include contain consist involve provide offer feature serve
belong exist remain stay place time date number amount value total size length count rate level kind
type way thing person people someone speaker writer author team company project system service
current currently recent recently previously already usually typically generally regularly
approximately roughly around about exactly per every via through during within across up out over
back between since until before after able need require expect plan intend want like according
document text say state note report mention claim fact true case possible likely one other another
same such many much several old new long experience responsible charge available result due reason
cause address customer capacity data conduct perform carry among upon onto toward towards inside
work job hobby interested former formerly spend spent
"""
FRAMING = frozenset(map(stem, _FRAMING.split()))

# Each row lists groups of synonyms, with "|" between groups that exclude each other. An indented
# line continues the row above.
_TABLE = """
rise increase grow raise gain climb boost improve up | fall decrease drop reduce lower decline cut
    shrink down
more higher greater larger bigger longer heavier above | less fewer lower smaller shorter lighter
    below
faster quicker speed fast quick | slower slow
maximum max limit cap most ceiling | minimum min least
before prior earlier until | after later
enable activate on | disable deactivate off
add introduce | remove drop delete purge erase discard
allow permit let | forbid ban prohibit block bar
approve accept agree sign | reject refuse decline deny
start begin open launch commence | end finish stop close shut complete terminate cancel expire
buy purchase acquire | sell
join hire recruit | leave quit resign fire depart
pass succeed success | fail failure
win | lose
like love enjoy prefer favourite favorite fan fond | dislike hate detest stand
public | private
required mandatory must | optional
all every everyone | some half
read | write
import | export
upload | download
production prod | staging | development dev
second | minute | hour hourly | day daily night nightly evening | week weekly | month monthly
    | quarter quarterly | year yearly annual annually
weekday | weekend
wife spouse married partner | husband spouse married partner
son boy child kid children | daughter girl child kid children
mother mum mom parent | father dad parent
brother sibling | sister sibling
dog puppy pet | cat kitten pet
north | south | east | west
cost price fee charge pay paid priced worth
employee staff worker employ people headcount
work job employ employer workplace career profession occupation
live reside home resident
move relocate migrate switch change transfer shift reschedule replace
lead head manage run direct manager supervisor
store save keep retain hold persist
send ship dispatch deliver post mail
fix repair resolve mend patch solve
build create make construct found establish write develop
show display list print reveal demonstrate find
handle process serve
visit trip travel see stay
study learn student degree
teach teacher lecture
doctor physician gp dr
car vehicle
flat apartment
house home
shop store
film movie
phone mobile smartphone
computer laptop machine pc server host
app application program software tool
bug defect fault error issue problem
outage downtime incident
contract agreement deal
customer client
vendor supplier provider
meeting meet call
deadline due
holiday vacation leave
salary pay wage earn income
revenue sales turnover
drug medicine medication treatment
ill sick unwell
big large huge
small little tiny
memory ram
idle inactive inactivity
timeout expire
use consume rely depend
help assist aid support
check verify test validate
"""


def _relate() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    alike: dict[str, set[str]] = defaultdict(set)
    opposed: dict[str, set[str]] = defaultdict(set)
    for row in _TABLE.replace("\n    ", " ").strip().splitlines():
        senses = [{stem(word) for word in sense.split()} for sense in row.split("|")]
        for sense in senses:
            for word in sense:
                alike[word] |= sense
                opposed[word] |= set().union(*senses) - sense
    return dict(alike), {word: others - alike[word] for word, others in opposed.items()}


ALIKE, OPPOSED = _relate()

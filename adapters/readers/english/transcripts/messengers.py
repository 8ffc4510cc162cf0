"""Reads WhatsApp's and Slack's text, in which each message has a name and a time.

The maintained libraries for WhatsApp's export bring pandas and a plotting library, for one pattern.
"""

import re

from stilltrue.adapters.readers.english.transcripts.labels import Label, Stamp, Transcript, side_of

WHATSAPP, SLACK = "WhatsApp", "Slack"

_MARKS = "\u200e\u200f\u202a\u202b\u202c\ufeff"
_GAP = r"[^\S\n]"
_CLOCK = rf"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:{_GAP}?[APap]\.?{_GAP}?[Mm]\.?)?"
_DATE = rf"\d{{1,4}}[./-]{_GAP}?\d\d?(?:[./-]{_GAP}?\d{{1,4}})?"
_WHATSAPP = re.compile(
    rf"(?m)^[{_MARKS}]*(?P<bracket>\[)?"
    rf"(?:(?P<date>{_DATE})\.?,?{_GAP}(?:[^\W\d]{{1,3}}{_GAP})?(?P<clock>{_CLOCK})"
    rf"|(?P<clock_first>{_CLOCK}),{_GAP}(?P<date_last>{_DATE})\.?)"
    rf"(?(bracket)\]{_GAP}(?:- )?|{_GAP}[-–]{_GAP})"
    # A notice has no writer. It may have a colon inside quotation marks, or in a link.
    rf'(?:(?P<name>(?:[^:"“\n]|["“][^:"“”\n]{{0,60}}["”]){{1,100}}):(?![/\d]){_GAP}?)?'
)
# An iPhone puts U+200E before whatever WhatsApp wrote, in any language. Android's words are known
# only by their brackets, or in English.
_NOT_TYPED = re.compile(
    r"(?m)^\u200e(?![@\u2068]).*|\u200e(?:<[^<>\n]*>|\w+ omitted$)"
    r"|^<[^<>\n]{1,60}>$|<(?:Media omitted|This message was edited|attached: [^>\n]*)>"
    r"|^\S+\.\w{2,4} \(.{1,30}\)$|^.* \(file attached\)$"
    r"|\A(?:null|You deleted this message|This message was deleted|Missed \w+ call)\.?\Z"
)

_SLACK_CLOCK = r"\d\d?:\d\d(?:[^\S\n]?[AP]M)?"
_EMOJI = r":[\w+'-]{1,60}:"
_WHEN = rf"(?:(?:Today|Yesterday|\w{{3,6}}day|\w{{3}} \d\d?\w\w(?:, \d{{4}})?) at )?{_SLACK_CLOCK}"
_SLACK = re.compile(
    rf"(?m)^(?P<name>[^\W_][^:\n\[\]]{{0,59}}?)(?:\r?\n)?(?:{_EMOJI})?(?:\s?APP)?"
    rf"(?:(?P<apart>(?:\r?\n)?[ \xa0]{{2}}\[?| \[)|\r?\n| )(?:{_WHEN}|\d\d? \w{{3,7}} ago)"
    r"(?:\](?:\(http\S+\))?)?[^\S\n]*$"
)
_SLACK_CONTROLS = re.compile(
    rf"(?m)^(?:(?:{_EMOJI})+\n\d+|\d+ repl(?:y|ies)|(?:Last reply )?.{{0,30}}View thread"
    rf"|Last reply .{{0,30}}|\[?{_SLACK_CLOCK}\]?|replied to a thread:\n.*|View newer replies"
    r"|Also sent to the channel|(?:joined|left) #\S+|was added to \S+ by .*(?:\n\.)?|New|image\.png"
    r")[^\S\n]*$\n?| ?\(edited\)"
)


def starts_as_whatsapp(text: str) -> bool:
    """Whether a text starts as an exported chat does."""
    return _WHATSAPP.match(text.lstrip()) is not None


def whatsapp(text: str) -> Transcript | None:
    """A chat that was exported on Android or an iPhone, or messages that were copied from one."""
    labels = []
    found = list(_WHATSAPP.finditer(text))
    # A line in another device's form was pasted into a message.
    for x in (each for each in found if _form(each) == _form(found[0])):
        name = " ".join((x["name"] or "").strip(f"{_MARKS}\u202f~ ").split())
        labels.append(Label(name, side_of(name) if name else "nobody", *x.span(), _stamp(x)))
    named = [label for label in labels if label.speaker]
    is_a_log = any(re.fullmatch("INFO|DEBUG|WARN(?:ING)?|ERROR", x.speaker) for x in named)
    if is_a_log or not named:
        return None
    return Transcript(WHATSAPP, labels, _tidy_whatsapp)


def _form(header: re.Match[str]) -> tuple[bool, bool]:
    """Whether a header is in brackets, and whether it has its time before its date."""
    return bool(header["bracket"]), bool(header["clock_first"])


def _stamp(header: re.Match[str]) -> Stamp | None:
    """A header's time, unless its date has no year."""
    date, clock = header["date"] or header["date_last"], header["clock"] or header["clock_first"]
    if len(re.findall(r"\d+", date)) < 3:
        return None
    hour, minute, *second = map(int, re.findall(r"\d+", clock))
    if half := re.search("[ap]", clock.lower()):
        hour = hour % 12 + (12 if half[0] == "p" else 0)
    return Stamp(date, hour, minute, second[0] if second else 0)


def _tidy_whatsapp(words: str) -> str:
    typed = _NOT_TYPED.sub("", words.replace("\xa0", " ").strip())
    return re.sub("[\u200e\u2068\u2069]", "", typed).strip()


def slack(text: str) -> Transcript | None:
    """Messages that were copied from a channel.

    Slack sets the time apart from the name. Where a copy has lost that, a line such as "Lunch
    12:30" looks the same, so a name must come twice, and the text must start with one.
    """
    found = [x for x in _SLACK.finditer(text) if len(x["name"].split()) <= 5]
    found = [x for x in found if not _SLACK_CONTROLS.fullmatch(x[0])]
    if sure := {x["name"] for x in found if x["apart"]}:
        found = [x for x in found if x["name"] in sure]
    else:
        found = [x for x in found if x["name"].istitle() or side_of(x["name"]) != "person"]
        speakers = {x["name"] for x in found}
        if not 1 < len(speakers) < len(found) or text[: found[0].start()].strip():
            return None
    labels = [Label(name := x["name"].strip(), side_of(name), *x.span()) for x in found]
    return Transcript(SLACK, labels, _tidy_slack)


def _tidy_slack(words: str) -> str:
    words = re.sub(r"\n(@[^\n]{1,60})\n", r"\1", words)  # A copy puts each mention on its own line.
    return _SLACK_CONTROLS.sub("", words).strip()

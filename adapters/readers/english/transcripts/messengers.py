"""Reads WhatsApp's and Slack's text, in which each message has a name and a time."""

import re

from stilltrue.adapters.readers.english.transcripts.labels import Label, Transcript, side_of

_CLOCK = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[APap]\.?\s?[Mm]\.?)?"
_DATE = r"\d{1,4}[./-]\d\d?(?:[./-]\d{1,4})?\.?"
_STAMP = rf"{_DATE},?\s{_CLOCK}|{_CLOCK},\s{_DATE}"
_WHATSAPP = re.compile(
    rf"(?m)^\u200e?(?:\[(?P<bracketed>{_STAMP})\]\s(?:- )?|(?P<plain>{_STAMP})\s[-–]\s)"
    r'(?:(?P<name>[^:"“\n]{1,60}):[^\S\n]?)?'
)
# An iPhone starts what it writes itself, such as "image omitted", with a left-to-right mark.
_NOT_TYPED = re.compile(
    r"(?m)^\u200e.*|\u200e?<(?:Media omitted|This message was edited|attached: [^>\n]*)>"
    r"|\u200e\w+ omitted$|^(?:This message was deleted|You deleted this message|null)\.?$"
    r"|^.*\(file attached\)$"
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


def whatsapp(text: str) -> Transcript | None:
    """An exported chat, or messages that were copied from one."""
    labels = []
    found = list(_WHATSAPP.finditer(text))
    # A line in another device's form was pasted into a message.
    for x in (each for each in found if _form(each) == _form(found[0])):
        name = " ".join((x["name"] or "").strip("\u200e\u202a\u202c\u202f~ ").split())
        side = side_of(name) if name else "nobody"
        labels.append(Label(name, side, *x.span(), time=x["bracketed"] or x["plain"]))
    named = [label for label in labels if label.speaker]
    is_a_log = any(re.fullmatch("INFO|DEBUG|WARN(?:ING)?|ERROR", x.speaker) for x in named)
    if is_a_log or not named:
        return None
    return Transcript("WhatsApp", labels, lambda words: _NOT_TYPED.sub("", words).strip())


def _form(stamp: re.Match[str]) -> tuple[bool, bool]:
    """Whether a stamp is in brackets, and whether it has its time before its date."""
    return bool(stamp["bracketed"]), bool(re.match(r"\d+:", stamp["bracketed"] or ""))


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
    return Transcript("Slack", labels, _tidy_slack)


def _tidy_slack(words: str) -> str:
    words = re.sub(r"\n(@[^\n]{1,60})\n", r"\1", words)  # A copy puts each mention on its own line.
    return _SLACK_CONTROLS.sub("", words).strip()

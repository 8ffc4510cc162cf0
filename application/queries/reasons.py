"""Each rule, in plain words."""

from stilltrue.domain.rules.settlement import Rule

REASONS = {
    Rule.UNRELATED: "it says nothing about this memory",
    Rule.NOT_A_REPORT: "it asks, plans or gives an order, and reports nothing",
    Rule.ANOTHER_SPEAKER: "it comes from someone who can't speak for this memory",
    Rule.UNTRUSTED: "the source is not trusted",
    Rule.ECHO: "it only repeats the memory word for word",
    Rule.CONTESTED: "the same claim was filed as disputed or refuted",
    Rule.CONFIRMED: "it leaves the memory true",
    Rule.PARTIAL: "part of the memory has changed",
    Rule.UNCERTAIN: "the judge can't tell whether the memory still holds",
    Rule.UNREADABLE: "the judge can't read this text",
    Rule.NOT_DECISIVE: "it says otherwise, but is hedged or second-hand",
    Rule.FROZEN: "it says otherwise, but the memory was frozen",
    Rule.SECOND_OPINION: "it seems to say otherwise, but the second opinion disagreed",
    Rule.UNCLEAR_SPEAKER: "it says otherwise, but may come from another speaker",
    Rule.SIMULTANEOUS: "it says otherwise, but has the same date, so neither is newer",
    Rule.DECISIVE: "it plainly says otherwise, and the second opinion agreed",
    Rule.ONE_OF_SEVERAL: "it changes one of the several things that this memory says",
    Rule.OUTRANKED: "a person has since backed the memory",
    Rule.UPHELD: "it gives a new value, and a person agreed",
    Rule.NOT_LIVE: "the memory was not live at the time",
    Rule.DOCUMENT: "its sentence is gone from its document",
    Rule.DOUBTED: "it says otherwise, but the judge finds it unsure or second-hand",
    Rule.UNSEEN: "it says otherwise, and was still unjudged when a person backed the memory",
    Rule.BOTH_TRUE: "a person found that both are true",
    Rule.UNDECIDED: "it says otherwise, and nobody has decided yet",
    Rule.LAPSED: "its time to live has passed",
    Rule.RETRACTED: "what it came from was retracted",
    Rule.UPGRADE: "the rules of a later release would have retired it",
}

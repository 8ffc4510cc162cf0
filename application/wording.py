"""How a text is written out for a model, so that it can be understood alone."""

import re

_WE = re.compile(r"\b(?:([Oo]urs?)|([Ww]e)(['’](?:re|ve|ll|d))?|us|ourselves)\b(?![-/.]\w)")
_VERBS = {"re": " is", "ve": " has", "ll": " will", "d": " would"}


def in_context(text: str, context: str | None, organisation: str | None = None) -> str:
    """A span after the question or words that it needs, with "we" and "our" spelled out."""
    if context and context.rstrip().endswith("?"):
        text = f'Asked "{context}", the user said: {text}'
    elif context:
        text = f"{context} {text}"
    if not organisation:
        return text

    def named(we: re.Match[str]) -> str:
        possessive, _, contraction = we.groups()
        if possessive:
            return f"{organisation}'s"
        if contraction:
            return organisation + _VERBS[contraction[1:]]
        return organisation

    return _WE.sub(named, text)


def says_we(text: str) -> bool:
    """Whether the speaker speaks for a group."""
    return bool(_WE.search(text))

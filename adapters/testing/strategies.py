"""Hypothesis strategies for the values that policies take."""

from hypothesis import strategies as st

from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.settlement import Case, Voice
from stilltrue.domain.values import Stance

_PROBABILITIES = st.floats(0, 1)


def votes() -> st.SearchStrategy[Votes]:
    """Any votes that a judge could give."""
    optional = st.none() | _PROBABILITIES
    return st.builds(
        Votes,
        **dict.fromkeys(("bears", "still_true", "directive", "hypothetical"), _PROBABILITIES),
        **dict.fromkeys(("replaces", "partial", "asserts"), optional),
        readable=st.booleans(),
    )


def policies() -> st.SearchStrategy[Policy]:
    """Valid policies."""
    free = ("bears", "directive", "hypothetical", "partial", "replace", "assert")
    return st.builds(
        Policy,
        **{f"{name}_min": _PROBABILITIES for name in free},
        contradict_max=st.floats(0.1, 0.49),
        confirm_min=st.floats(0.5, 0.9),
        margin=st.floats(0, 0.1),
    )


def cases() -> st.SearchStrategy[Case]:
    """Anything that settlement could be asked."""
    flags = ("trusted", "frozen", "readable", "echo", "denies", "simultaneous")
    return st.builds(
        Case,
        disposition=st.sampled_from(Disposition),
        stance=st.sampled_from(Stance),
        second_opinion=st.none() | st.sampled_from(Disposition),
        voice=st.sampled_from(Voice),
        **dict.fromkeys(flags, st.booleans()),
    )

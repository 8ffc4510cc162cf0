"""Hypothesis strategies for `Votes`, `Policy` and `Case`, to test the settlement rules."""

from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.settlement import Case, Voice
from stilltrue.domain.values import Stance

_PROBABILITIES = st.floats(0, 1)
_FLAGS = (
    "trusted",
    "frozen",
    "readable",
    "echo",
    "denies",
    "simultaneous",
    "doubted",
    "outranked",
    "vouched",
)
_FIELDS: dict[str, st.SearchStrategy[Any]] = {
    "disposition": st.sampled_from(Disposition),
    "stance": st.sampled_from(Stance),
    "second_opinion": st.none() | st.sampled_from(Disposition),
    "voice": st.sampled_from(Voice),
    **dict.fromkeys(_FLAGS, st.booleans()),
}
_TO_EACH_RULE: list[dict[str, Any]] = [
    *({} for _ in range(6)),
    *({"disposition": each} for each in Disposition if not each.falsifies),
    {"disposition": Disposition.CONFIRMED, "denies": True},
    {"disposition": Disposition.UNCERTAIN, "readable": False},
    *({"stance": each} for each in (Stance.HEDGED, Stance.REFUTED)),
    *({"second_opinion": each} for each in (None, Disposition.CONFIRMED)),
    *({"voice": each} for each in (Voice.UNCLEAR, Voice.ANOTHER)),
    *({flag: True} for flag in ("frozen", "echo", "simultaneous", "doubted", "outranked")),
    {"trusted": False},
    {"vouched": False},
    # Listed twice: its rule is checked last, so a random change often sets off an earlier one.
    {"doubted": True},
]


def votes() -> st.SearchStrategy[Votes]:
    """Any votes that a judge could give."""
    optional = st.none() | _PROBABILITIES
    return st.builds(
        Votes,
        **dict.fromkeys(("bears", "still_true", "directive", "hypothetical"), _PROBABILITIES),
        **dict.fromkeys(("replaces", "partial", "asserts", "doubt"), optional),
        readable=st.booleans(),
    )


def policies() -> st.SearchStrategy[Policy]:
    """Valid policies."""
    free = ("bears", "directive", "hypothetical", "partial", "replace", "assert", "doubt")
    return st.builds(
        Policy,
        **{f"{name}_min": _PROBABILITIES for name in free},
        contradict_max=st.floats(0.1, 0.49),
        confirm_min=st.floats(0.5, 0.9),
        margin=st.floats(0, 0.1),
        possible_below=st.just(0.0) | _PROBABILITIES,
    )


def cases() -> st.SearchStrategy[Case]:
    """Any `Case` that `settle` could be given for a memory with no history.

    Few random cases would retire a memory. So each starts as one that does, is changed to set off
    one of the rules, and then may have any of its fields changed at random.
    """

    @st.composite
    def build(draw: st.DrawFn) -> Case:
        chance = draw(st.randoms(use_true_random=True))
        falsifying = [each for each in Disposition if each.falsifies]
        case = Case(disposition=chance.choice(falsifying), second_opinion=chance.choice(falsifying))
        stirred = [name for name in _FIELDS if chance.random() < 0.1]
        changes = chance.choice(_TO_EACH_RULE) | {name: draw(_FIELDS[name]) for name in stirred}
        return evolve(case, **changes)

    return build()

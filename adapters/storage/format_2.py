"""Converts format 2's `Judged` and `Checked` events to today's shape, each time one is read.

In format 2 every finding had votes. Those that no judge gave were made up, and are dropped here.
"""

from collections.abc import Callable
from typing import Any

from attrs import asdict

from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Policy, Votes

_Fields = dict[str, Any]

_NOT_MODELS = ("words", "veto", "repository", "rival tools")
"""The `Votes.model` names that format 2 gave to votes which a rule made up, with no judge."""
_REFUTED_BY_THE_TREE = Votes(bears=1, still_true=0, replaces=0, partial=0)


def _judged(old: _Fields) -> _Fields:
    votes, second, policy = (
        Votes(**old["votes"]),
        old.get("second_opinion"),
        Policy(**old["policy"]),
    )
    by_the_tree = old["judge"] == "repository" and votes == _REFUTED_BY_THE_TREE
    certain = by_the_tree or old.get("by_slot", False)
    made_up = certain or votes.model in _NOT_MODELS
    return old | {
        "opinion": _opinion(votes, policy, made_up=made_up),
        "second_opinion": _opinion(Votes(**second), policy) if second and not certain else None,
        "found_by": votes.model if votes.model in _NOT_MODELS else old["judge"],
        "policy": None if made_up else old["policy"],
        "certain": certain,
    }


def _opinion(votes: Votes, policy: Policy, *, made_up: bool = False) -> _Fields:
    opinion = Opinion.of(votes, policy)
    return asdict(
        Opinion(opinion.disposition) if made_up or votes.model in _NOT_MODELS else opinion
    )


def _checked(old: _Fields) -> _Fields:
    kept = (x for x in old.get("polled", ()) if x["votes"].get("model") not in _NOT_MODELS)
    return old | {
        "pairs": [_compared(pair) for pair in old["pairs"]],
        "kept_votes": [each | {"passage": each["part"]} for each in kept],
    }


def _compared(old: _Fields) -> _Fields:
    """A format 2 pair in today's shape. It had votes only if the evidence was unrelated to it."""
    if old["votes"] and (voter := old["votes"].get("model")) in _NOT_MODELS:
        return old | {"bears": False, "votes": None, "found_by": voter}
    return old | {"bears": old["votes"] is None}


UPCASTS: dict[str, tuple[str, Callable[[_Fields], _Fields]]] = {
    "memory.judged/2": ("memory.judged/3", _judged),
    "observation.checked/2": ("observation.checked/3", _checked),
}
"""For each old name, today's name and what gives the fields today's shape."""

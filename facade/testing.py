"""Test a policy or an agent of your own with no model. The strategies need Hypothesis."""

from typing import TYPE_CHECKING, Any

from stilltrue.adapters.testing.scripted import ScriptedJudge, ScriptedSorter, WordScreen, votes_for

if TYPE_CHECKING:
    from stilltrue.adapters.testing.strategies import cases, policies, votes

__all__ = [
    "ScriptedJudge",
    "ScriptedSorter",
    "WordScreen",
    "cases",
    "policies",
    "votes",
    "votes_for",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from stilltrue.adapters.testing import strategies

    return getattr(strategies, name)

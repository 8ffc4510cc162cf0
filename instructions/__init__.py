"""Check a coding agent's instruction files against their repository, with no model."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Finding", "StaleReference", "Statement", "doubts", "findings", "statements"]

if TYPE_CHECKING:
    from stilltrue.instructions.checker.checking import Statement, doubts, findings, statements
    from stilltrue.instructions.checker.findings import Finding, StaleReference
else:

    def __getattr__(name):
        """Import a public name on first use, so that commands start without loading the checker."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "findings" if name in ("Finding", "StaleReference") else "checking"
        return getattr(import_module(f"{__name__}.checker.{module}"), name)

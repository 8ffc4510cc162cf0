"""Check a coding agent's instruction files against their repository, with no model."""

from stilltrue.adapters.hosts.checking import Statement, findings, statements
from stilltrue.adapters.hosts.findings import Finding, StaleReference

__all__ = ["Finding", "StaleReference", "Statement", "findings", "statements"]

"""Keeps an AI agent's memory honest. These names, and `stilltrue.testing`, are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from stilltrue.adapters.entrypoints.asynchronous import AsyncStore
from stilltrue.adapters.files.chats import Chat, read_chat
from stilltrue.adapters.readers.english.certainty import read_stance
from stilltrue.adapters.readers.english.sentences import qualify
from stilltrue.adapters.wiring import export_store, import_store, open
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.ports.judge import Ask, Judge, Pair, Sorter
from stilltrue.application.ports.language import Qualification, Rejection
from stilltrue.application.ports.reader import Reader
from stilltrue.application.ports.screen import Screen
from stilltrue.application.ports.storage import Entry
from stilltrue.application.queries.block import Recall
from stilltrue.application.queries.why import Explanation, Step
from stilltrue.application.results import (
    Backlog,
    Claim,
    Concern,
    Difference,
    Erasure,
    Evidence,
    Fact,
    Heard,
    Memory,
    Mention,
    Neighbour,
    Note,
    Observation,
    Preview,
    Refusal,
    Report,
    Rereading,
    RereadOutcome,
    Retraction,
    Skipped,
    Verdict,
    Workload,
)
from stilltrue.application.store import Store
from stilltrue.domain import events
from stilltrue.domain.errors import (
    Changed,
    Error,
    InvalidInput,
    ModelError,
    NotFound,
    Rejected,
    StorageError,
)
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose
from stilltrue.domain.rules.settlement import Action, Case, Rule, Settlement, Voice, settle
from stilltrue.domain.values import Epistemic, Stance, Status

__all__ = [
    "Action",
    "Ask",
    "AsyncStore",
    "Backlog",
    "Case",
    "Changed",
    "Chat",
    "Claim",
    "Concern",
    "Difference",
    "Disposition",
    "Entry",
    "Epistemic",
    "Erasure",
    "Error",
    "Evidence",
    "Explanation",
    "Fact",
    "Heard",
    "InvalidInput",
    "Judge",
    "Memory",
    "Mention",
    "ModelError",
    "Neighbour",
    "NewMemory",
    "NewObservation",
    "NotFound",
    "Note",
    "Observation",
    "Pair",
    "Policy",
    "Preview",
    "Qualification",
    "Reader",
    "Recall",
    "Refusal",
    "Rejected",
    "Rejection",
    "Report",
    "RereadOutcome",
    "Rereading",
    "Retraction",
    "Rule",
    "Screen",
    "Settlement",
    "Skipped",
    "Sorter",
    "Stance",
    "Status",
    "Step",
    "StorageError",
    "Store",
    "Verdict",
    "Voice",
    "Votes",
    "Workload",
    "dispose",
    "events",
    "export_store",
    "import_store",
    "open",
    "qualify",
    "read_chat",
    "read_stance",
    "settle",
]

if TYPE_CHECKING:
    from stilltrue import chat as chat
else:

    def __getattr__(name: str) -> object:
        """Import `stilltrue.chat` when it is first named, since its HTTP client is slow to load."""
        if name == "chat":
            return import_module("stilltrue.chat")
        raise AttributeError(f"module 'stilltrue' has no attribute {name!r}")

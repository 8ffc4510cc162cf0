"""Keeps an AI agent's memory honest. These names, and `stilltrue.testing`, are the public API."""

from stilltrue.adapters.sentences import qualify
from stilltrue.adapters.wiring import export_store, import_store, open
from stilltrue.application.explaining import Explanation, Step
from stilltrue.application.intake import NewMemory, NewObservation
from stilltrue.application.judging import Ask, Judge, Pair, Screen
from stilltrue.application.rendering import Recall
from stilltrue.application.storage import Entry, Storage
from stilltrue.application.store import Store
from stilltrue.application.views import (
    Backlog,
    Claim,
    Concern,
    Difference,
    Erasure,
    Evidence,
    Memory,
    Observation,
    Refusal,
    Report,
    Retraction,
    Verdict,
)
from stilltrue.domain import events
from stilltrue.domain.admission import Qualification, Rejection
from stilltrue.domain.certainty import read_stance
from stilltrue.domain.errors import (
    Error,
    InvalidInput,
    ModelError,
    NotFound,
    Rejected,
    StorageError,
)
from stilltrue.domain.settlement import Action, Case, Rule, Settlement, Voice, settle
from stilltrue.domain.stance import Stance
from stilltrue.domain.values import Epistemic, Status
from stilltrue.domain.votes import Disposition, Policy, Votes, dispose

__all__ = [
    "Action",
    "Ask",
    "Backlog",
    "Case",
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
    "InvalidInput",
    "Judge",
    "Memory",
    "ModelError",
    "NewMemory",
    "NewObservation",
    "NotFound",
    "Observation",
    "Pair",
    "Policy",
    "Qualification",
    "Recall",
    "Refusal",
    "Rejected",
    "Rejection",
    "Report",
    "Retraction",
    "Rule",
    "Screen",
    "Settlement",
    "Stance",
    "Status",
    "Step",
    "Storage",
    "StorageError",
    "Store",
    "Verdict",
    "Voice",
    "Votes",
    "dispose",
    "events",
    "export_store",
    "import_store",
    "open",
    "qualify",
    "read_stance",
    "settle",
]

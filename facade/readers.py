"""Read evidence your own way: write a `Reader`, and give it to `stilltrue.open`."""

from stilltrue.adapters.readers.local.models import LocalJudge, LocalSorter
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.judge import Exchange, TurnSorter, WordVote
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import (
    Budget,
    Candidate,
    Candidates,
    Finding,
    MemoryClause,
    Reader,
    Reading,
    Request,
    Statement,
    StatementKind,
)
from stilltrue.domain.opinions import Dissent, DissentReason, Opinion

__all__ = [
    "Budget",
    "Candidate",
    "Candidates",
    "Dissent",
    "DissentReason",
    "Exchange",
    "Finding",
    "LocalJudge",
    "LocalReader",
    "LocalSorter",
    "MemoryClause",
    "Opinion",
    "Passage",
    "Reader",
    "Reading",
    "Request",
    "Statement",
    "StatementKind",
    "TurnSorter",
    "WordVote",
]

"""The default judge and sorter: two tuned DeBERTa models that run on the user's CPU."""

from stilltrue.adapters.judges.local.judge import LocalJudge
from stilltrue.adapters.judges.local.sorter import LocalSorter

__all__ = ["LocalJudge", "LocalSorter"]

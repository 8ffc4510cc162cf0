"""The default judge and sorter: two tuned DeBERTa models that run on the user's CPU."""

from stilltrue.adapters.readers.local.models.judge import LocalJudge
from stilltrue.adapters.readers.local.models.sorter import LocalSorter

__all__ = ["LocalJudge", "LocalSorter"]

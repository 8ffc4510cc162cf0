"""Any chat model as the judge, for callers who name its endpoint in code or read its usage."""

from stilltrue.adapters.judges.chat import ChatJudge
from stilltrue.adapters.judges.endpoint import Usage
from stilltrue.adapters.judges.local_and_chat import LocalAndChat

__all__ = ["ChatJudge", "LocalAndChat", "Usage"]

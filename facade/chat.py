"""Any chat model as the judge, for callers who name its endpoint in code or read its usage."""

from stilltrue.adapters.readers.chat import ChatJudge
from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.local_and_chat import LocalAndChat

__all__ = ["ChatJudge", "LocalAndChat", "Usage"]

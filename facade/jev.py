"""The hosted judge, for callers who set its options or read its token usage."""

from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.jev import JevJudge

__all__ = ["JevJudge", "Usage"]

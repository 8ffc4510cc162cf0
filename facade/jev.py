"""The hosted judge, for callers who set its options or read its token usage."""

from stilltrue.adapters.judges.endpoint import Usage
from stilltrue.adapters.judges.jev import JevJudge

__all__ = ["JevJudge", "Usage"]

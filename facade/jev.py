"""The hosted judge, for callers who set its options or read its token usage."""

from stilltrue.adapters.judges.jev import JevJudge, Usage

__all__ = ["JevJudge", "Usage"]

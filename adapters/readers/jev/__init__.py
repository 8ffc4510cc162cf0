"""The judge that asks TypeSafe's hosted Jev model."""

from stilltrue.adapters.judges.jev.judge import JevJudge

__all__ = ["JevJudge"]

"""The judge that asks TypeSafe's hosted Jev model."""

from stilltrue.adapters.readers.jev.judge import JevJudge

__all__ = ["JevJudge"]

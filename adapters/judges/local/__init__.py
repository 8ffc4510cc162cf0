"""The default judge: a tuned DeBERTa that runs on the user's CPU."""

from stilltrue.adapters.judges.local.judge import LocalJudge

__all__ = ["LocalJudge"]

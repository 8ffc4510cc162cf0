"""The judge that asks any chat model behind an OpenAI-compatible endpoint."""

from stilltrue.adapters.readers.chat.judge import ChatJudge

__all__ = ["ChatJudge"]

"""Reading with any chat model: `ChatReader` for whole turns, and `ChatJudge` for single pairs."""

from stilltrue.adapters.readers.chat.judge import ChatJudge
from stilltrue.adapters.readers.chat.reader import ChatReader

__all__ = ["ChatJudge", "ChatReader"]

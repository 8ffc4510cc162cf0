"""Reading with any chat model: `ChatReader` for whole turns, and `ChatJudge` for single pairs."""

from stilltrue.adapters.readers.chat.command import ChatCommand
from stilltrue.adapters.readers.chat.judge import ChatJudge
from stilltrue.adapters.readers.chat.reader import ChatReader
from stilltrue.adapters.readers.chat.server import ChatServer

__all__ = ["ChatCommand", "ChatJudge", "ChatReader", "ChatServer"]

"""Your own chat model, as the reader of whole turns or as the judge of single pairs."""

from stilltrue.adapters.readers.chat import ChatCommand, ChatJudge, ChatReader, ChatServer
from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.local_and_chat import LocalAndChat

__all__ = ["ChatCommand", "ChatJudge", "ChatReader", "ChatServer", "LocalAndChat", "Usage"]

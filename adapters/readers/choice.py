"""Makes the reader that a string names, with the settings that the environment gives it."""

from stilltrue.adapters.readers.variables import json_setting, text_setting
from stilltrue.application.ports.reader import Reader
from stilltrue.domain.errors import InvalidInput

LOCAL, CHAT = "local", "chat"
_SWITCH = {"": False, "0": False, "false": False, "1": True, "true": True}


def named_reader(name: str) -> Reader:
    """The chat reader for `"chat"`, a URL or a command line. It sends nothing until it reads."""
    # Imported here, since the chat reader's HTTP client would slow every command.
    from stilltrue.adapters.readers.chat.model import TIMEOUT
    from stilltrue.adapters.readers.chat.reader import ChatReader, named_model

    thrifty = _SWITCH.get(text_setting("STILLTRUE_READER_THRIFTY").lower())
    if thrifty is None:
        raise InvalidInput("STILLTRUE_READER_THRIFTY must be 1 or 0.")
    second_opinion = text_setting("STILLTRUE_READER_SECOND_OPINION") or CHAT
    if second_opinion not in (CHAT, LOCAL):
        raise InvalidInput("STILLTRUE_READER_SECOND_OPINION must be chat or local.")
    cap = json_setting(
        "STILLTRUE_READER_MAX_REQUESTS",
        "a whole number from 0",
        lambda x: type(x) is int and x >= 0,
    )
    timeout = json_setting(
        "STILLTRUE_READER_TIMEOUT",
        "a number of seconds, above 0 and up to 86400",
        lambda x: type(x) in (int, float) and 0 < x <= 86_400,
    )
    model = named_model(name, timeout or TIMEOUT)
    return ChatReader(model, second_opinion=second_opinion, thrifty=thrifty, max_requests=cap)

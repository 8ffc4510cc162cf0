"""Stores a turn as it is said, for a client that may try twice, or learn only later who said it."""

from contextlib import suppress
from datetime import timedelta

from attrs import evolve

from stilltrue.application.backlog import reserve
from stilltrue.application.commands.listen import listen
from stilltrue.application.context import AlreadyDone, Context, Receipt
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.messages import messages_of
from stilltrue.domain import events as e
from stilltrue.domain.values import digest


def receive(
    context: Context,
    text: str,
    reply_to: str,
    id: str,
    options: ChatOptions,
    hold: timedelta | None,
) -> None:
    """Store the text unless this `id` has come before. Workers leave it alone during the `hold`."""
    only_once = evolve(context, receipt=Receipt(_receipt_id(id), digest("receive")))
    messages = messages_of({"role": "assistant", "content": reply_to})
    messages += messages_of({"role": "user", "content": text})
    with suppress(AlreadyDone):
        listen(only_once, messages, options, defer=True)
    if hold:
        reserve(context, received(context, id), hold)


def received(context: Context, id: str) -> tuple[str, ...]:
    """The turns that were stored under this `id`."""
    with context.reading() as work:
        receipt = work.find(_receipt_id(id))
    return receipt.origin.ids if receipt and isinstance(receipt.origin, e.Requested) else ()


def _receipt_id(id: str) -> str:
    return digest("received", id)

"""A channel's envelope is no part of a message."""

import pytest

from stilltrue.adapters.readers.english.envelope import envelope

FACT = "I keep bees."
INFO = 'Conversation info (untrusted metadata):\n```json\n{"message_id": "7"}\n```\n\n'


@pytest.mark.parametrize(
    ("text", "sender"),
    [
        (f"[Telegram Ola Berg id:8812345 Mon 2025-06-09 18:02 UTC] {FACT}", "Ola Berg"),
        (
            f"[Telegram Ola (@ola_b) id:88 +5m 2025-06-09 18:02 GMT+2] {FACT}\n[message_id: 4]",
            "Ola",
        ),
        (f"[WhatsApp +447700900123 2025-06-09T18:02Z] {FACT}", "+447700900123"),
        (f"[Slack #garden 2025-06-09 18:02] Ola: {FACT}", "Ola"),
        (f"[Telegram Allotment id:-100231 2025-06-09 18:02] Ola Berg (88): {FACT}", "Ola Berg"),
        (f"[Discord #a id:1] Kim (2): I keep goats.\n[Discord #a id:1] Ola (3): {FACT}", "Ola"),
        (f"[Mon 2025-06-09 18:02 UTC] {FACT}", None),
        (f"[from=ola user_id=88] {FACT}", None),
        (f"{INFO}[Signal Ola id:88] {FACT}", "Ola"),
        (f"{FACT} [message_id: 4]", None),
    ],
)
def test_only_the_senders_words_are_left(text, sender):
    found = envelope(text)
    assert (found.removed(text).strip(), found.sender) == (FACT, sender)


@pytest.mark.parametrize(
    "text",
    [
        "[Flight BA117 2025-06-01 17:00] is my flight home.",
        "[Teams meeting 2025-04-08 10:00] was cancelled.",
        "[Update] I keep bees.",
        "[Slack is down] so I use mail.",
        "[my post of 2025-06-09 18:02](https://example.com) is about bees.",
        "[2025-06-09 18:02:11] ERROR the disk is full",
        "[2025-06-09 18:02] The job started.\n[2025-06-09 18:03] The job failed.",
        "What does she mean?\n[Telegram Kim id:7 2025-06-09 18:02] I keep goats.",
    ],
)
def test_other_brackets_are_no_envelope(text):
    assert envelope(text) == ([], None)

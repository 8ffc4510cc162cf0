"""Only an email's new words count, and what is no email is all new."""

import pytest

from stilltrue.adapters.readers.english.replies import not_new

NEWS = "Acme is on the Enterprise plan."
OLD = "Acme is on the Team plan."
CARD = "Dana Whitfield\nAcme Corp\nSwitchboard: +44 20 7946 0111"
LEGAL = "This email is confidential. If you are not the intended\nrecipient, tell us and delete it."
TAILS = [
    f"-----Original Message-----\nFrom: Meg\nSent: 3 November 2024\n\n{OLD}",
    f"---------- Forwarded message ---------\nFrom: Meg\n\n{OLD}",
    f"From: Meg <meg@example.com>\nSent: Monday\nTo: Tom\nSubject: Plan\n\n{OLD}",
    f"To: Tom\ncc:\nSubject: Plan\n\n{OLD}",
    f"Von: Meg <meg@example.com>\nGesendet: 3. Mai 2024\nAn: Tom\nBetreff: Plan\n\n{OLD}",
    f"On 3 Feb 2025, Tom wrote:\n> {OLD}",
    f"On 3 Feb 2025, Tom wrote:\n\n{OLD}",
    f"On Mon, 3 Feb 2025 at 09:14, Tom Baker\n<tom@example.com> wrote:\n\n> {OLD}",
    f"> On 3 Feb 2025, at 09:14, Tom wrote:\n>\n> {OLD}",
    f"2025-02-03 09:14 GMT+01:00 Tom <tom@example.com>:\n> {OLD}",
    f"Le 3 févr. 2025 à 09:14, Tom a écrit :\n> {OLD}",
    f"> From: tom@example.com\n> Subject: Plan\n>\n> {OLD}",
    f"Tom wrote:\n> {OLD}",
    CARD,
    "Best wishes,\nDana\nAcme Ltd\nHead office: 1 High Street, Ely\nVAT no: 123",
    f"Kind regards,\nDana\n\n{CARD}\n\n{LEGAL}",
    "-- \nDana Whitfield | Acme Corp\nT: +44 20 7946 0111",
    f"Sent from my iPhone\n\nOn 3 Feb 2025, Tom wrote:\n> {OLD}",
]
ALL_NEW = [
    f"## 2.0\n\n- Drop Python 3.8\n\n---\n\n## 1.9\n--\n- {NEWS}",
    f"Changes\n{'_' * 40}\n\n{NEWS}",
    f"# Plans\n\n> **Note**\n> {NEWS}\n\nWarning: the mail server has moved.",
    "--- a/plan.py\n+++ b/plan.py\n@@ -1 +1 @@\n-PLAN = 'team'\n+PLAN = 'enterprise'",
    "Raise the limit\n\n* Update Readme\n\nSigned-off-by: Meg Ash <meg@example.com>",
    f"{NEWS}\n\nThanks",
    f"Hi,\n\nThanks,\n{NEWS}",
    "My train is booked.\n\nFrom: Leeds\nTo: Bristol\nDate: 3 May",
    f"On the new plan, the vendor wrote:\n{NEWS}",
    f"It now sends this:\n```\nFrom: a@example.com\nSubject: Hi\n```\n{NEWS}",
    f"My details have changed:\n\n{CARD}",
    f"Please use the number below.\n\nBest,\n{CARD}",
    "We have a new billing contact.\n\nLuis Ortega\nAcme Corp\nluis@example.com",
]


def new_words(text, speaker=None):
    for start, end in reversed(not_new(text, speaker)):
        text = text[:start] + text[end:]
    return " ".join(text.split())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("tail", TAILS)
def test_history_signatures_and_disclaimers_are_not_new(tail, newline):
    assert new_words(f"{NEWS}\n\n{tail}\n".replace("\n", newline)) == NEWS


@pytest.mark.parametrize("speaker", [None, "Dana Whitfield"])
@pytest.mark.parametrize("text", ALL_NEW)
def test_what_is_no_email_hides_nothing(text, speaker):
    assert not_new(text, speaker) == []


def test_answers_between_quotes_are_new():
    text = f"On 3 Feb 2025, Tom wrote:\n> {OLD}\nNot any more.\n> Seats?\n\n400\n\n> Thanks"
    assert new_words(text) == "Not any more. 400"


@pytest.mark.parametrize("news", [f"PS {NEWS}", "Plan: Enterprise", "New mobile: 07700 900123"])
def test_news_under_a_signature_is_new(news):
    assert new_words(f"Done.\n\nThanks,\n{CARD}\n{news}") == f"Done. {news}"


def test_the_speakers_name_starts_a_signature():
    text = "Call me.\n\nDana Whitfield\nHead of Sales"
    assert new_words(text, "dana.whitfield@example.com") == "Call me."
    assert not_new(text, "Meg") == []


@pytest.mark.parametrize(("subject", "kept"), [("Plan", "Subject: Plan "), ("Re: Plan", "")])
def test_an_emails_own_headers_hide_neither_its_body_nor_a_new_subject(subject, kept):
    text = f"From: meg@example.com\nTo: tom@example.com\nSubject: {subject}\n\n{NEWS}"
    assert new_words(text) == kept + NEWS

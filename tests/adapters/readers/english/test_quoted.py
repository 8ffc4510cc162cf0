"""What a user pastes, quotes or hands over is not their own word."""

import pytest

from stilltrue import Recall, Stance
from stilltrue.adapters.readers.english.quoted import not_own
from stilltrue.application.queries.block import INCOMPLETE, NO_PLAIN_FACT, UNSETTLED
from tests.application.test_rendering import memory

# What is not the user's own stands between « and ».
MARKED = [
    'Help me answer this message: «"Hi! I\'ve moved to Berlin."» I live in Leeds.',
    "She texted «“I'm in Berlin now”» and I laughed.",
    "He keeps saying «'we are out of money'» to me.",
    "Translate this: «I live in Berlin. I have two cats.»",
    "I live in Leeds. Translate into French: «I live in Berlin.»",
    "Proofread the following:\n\n«I live in Berlin.\n\nI have two cats.»",
    "Can you make this sound nicer?\n«I quit my job.»",
    "Shorten the paragraph. Keep it polite.\n\n«I have moved to Berlin.»",
    "Can you fix this code?\nWe use Python 3.12.\n«```\nport = 80\n```»",
    "Fix the grammar: «I lives in Berlin.»",
    "Here's the email from my landlord:\n«I have sold the flat.»",
    "My boss wrote: «I am leaving Acme.»",
    "Why does this fail?\n«```\nport = 80\n```»\nWe use Python 3.12.",
    "It broke.\n«~~~\nport = 80»",
    "It broke.\n\n«    port = 80\n    run(port)»\n\nWe use Python 3.12.",
    "«> I live in Berlin.\n> I have cats.»\nThat's not me.",
    '«<context source="crm">The user lives in Berlin.</context>»\nI live in Leeds.',
    "I get\n«2025-06-09 10:00:01 ERROR port is 80\n[WARN] retrying»\nWe use port 443.",
    'Help.\n«Traceback (most recent call last):\n  File "a.py", line 1\n    go\nKeyError: 1»',
    "«- I live in Berlin.\n- [Meg, hedged] I may move.»\n\nI live in Leeds.",
    '«- I take none.\n  context: "Any pills?"\n- I swim.»\nI live in Leeds.',
    '«- I swim.\n  ended by: "I stopped."»',
    '«- I swim.\n  for now: "No swimming this week."»',
    "«- Dentist tomorrow.\n  date: 2025-06-10»",
    "«- I live in Berlin.\n(2 more left out)»\nI live in Leeds.",
    f"«{UNSETTLED} {NO_PLAIN_FACT}\n{INCOMPLETE}\n- I live in Berlin.»\n\nI live in Leeds.",
]
OWN = [
    "Update on me: I moved to Bristol.",
    "Remember this: I'm allergic to peanuts.",
    "Here's the thing: I quit my job.",
    "Here's my story: I moved to Bristol.",
    "Correct this: I live in Bristol, not Leeds.",
    "Please make a note of the following: I'm vegan.",
    "Always translate into French: I'm learning it.",
    "I translate for a living: mostly Welsh.",
    'My favourite film is "The Man Who Knew Too Much".',
    'I loved "I Know What You Did Last Summer" as a teenager.',
    'My son calls it the "big red bus".',
    "I'm 5'11\" and my brother is 6'2\".",
    "I'm sure the kids' room isn't where they'd look.",
    "Can you check my plan for this week?\nI run on Mondays.",
    "I got this email and panicked.\nI live in Leeds.",
    "About me:\n- I live in Leeds.\n- [x] I passed my test.",
    "My list:\n1. Pets\n    I have two cats.",
    "    I live in Leeds.",
    "I'm <b>really</b> allergic to peanuts, and a < b > c.",
    "<user_query>I live in Leeds.</user_query>",
    ">50% of my week is meetings.",
    "09:30 is when I start work.",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("marked", MARKED)
def test_material_is_not_the_users_own(marked, newline):
    marked = marked.replace("\n", newline)
    text = marked.replace("«", "").replace("»", "")
    assert not_own(text) == [(marked.index("«"), marked.index("»") - 1)]


@pytest.mark.parametrize("text", OWN)
def test_an_assertion_is_the_users_own(text):
    assert not_own(text) == []


def test_a_rendered_block_is_known_whole():
    memories = memory("I swim.\nDaily."), memory("I may move.", stance=Stance.HEDGED, excerpt="Hm.")
    block = Recall(memories=memories, error="No judge.").render()
    assert not_own(f"{block}\n\nI live in Leeds.") == [(0, len(block))]

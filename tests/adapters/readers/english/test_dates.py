"""A date is read as it was meant, and only what plainly passes is given an end."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.dates import timing

ZONE = timezone(timedelta(hours=-7))
TUESDAY = datetime(2025, 6, 10, 12, tzinfo=ZONE)

# A sentence, then `on`, `due` and `ends`, in 2025 unless they say otherwise.
DATED = """
Dentist tomorrow at 9:30. | 06-11 | 06-11 09:30 | 06-12
I have a dentist appointment tomorrow at 9:30. | 06-11 | 06-11 09:30 | 06-12
I have a call with Meg at 3pm on Friday. | 06-13 | 06-13 15:00 | 06-14
Tomorrow I have an interview at Acme. | 06-11 | 06-11 | 06-12
My flight is on Friday 20 June at 3:30. | 06-20 | 06-20 | 06-21
I've booked a haircut for Friday. | 06-13 | 06-13 | 06-14
The meeting was moved to Friday. | 06-13 | 06-13 | 06-14
The wedding is on the 14th of February. | 2026-02-14 | 2026-02-14 | 2026-02-15
I'm meeting Tom tonight at 7:30. | 06-10 | 06-10 19:30 | 06-11
I have an exam in three days. | 06-13 | 06-13 | 06-14
I have an exam in three weeks. | | 07-01 |
Dentist tomorrow at 9am PST. | 06-11 | |
On crutches until 20 July. | 07-20 | | 07-21
Hana is on crutches and can't train until 20 July 2025. | | | 07-21
I'm not available until Friday. | 06-13 | | 06-14
I take antibiotics every morning until Friday. | 06-13 | | 06-14
I have physio every Monday until July 28th. | 07-28 | | 07-29
I'm in Lisbon for the next two weeks. | | | 06-25
I'm away from 3 to 7 July. | | 07-03 | 07-08
I'm away 3-7 July. | | 07-03 | 07-08
I'm away this week. | | | 06-16
I'm working from home today. | 06-10 | | 06-11
The office is closed until the end of the month. | | | 07-01
I'm on leave until September. | | | 10-01
The lease runs until 2027. | | | 2028-01-01
I'm moving to Bristol on 1 July, the contract is signed. | 07-01 | 07-01 |
I accepted the job and start on Monday. | 06-16 | 06-16 |
The price is £12 from 1 July. | 07-01 | 07-01 |
Effective Monday, Luis approves refunds. | 06-16 | 06-16 |
We switch to Postgres on 2025-08-01. | | 08-01 |
I'm getting married on Saturday. | 06-14 | 06-14 |
The report is due on Friday. | 06-13 | |
The boiler gets its service on 3 July. | 07-03 | |
Christmas is on 25 December. | | |
The deadline is now 20 June. | 06-20 | |
I saw the dentist last Friday. | 06-06 | |
I earned 350 dollars on 6 May. | 05-06 | |
I moved here on 3 December. | 2024-12-03 | |
I've been ill since Sunday. | 06-08 | |
The disk failed two days ago. | 06-08 | |
I'm vegan and I have an exam tomorrow. | 06-11 | |
As of tomorrow, the limit is 500. | 06-11 | 06-11 |
My mum is staying with us until Sunday. | 06-15 | | 06-16
The conference is in Lisbon on 12 September. | 09-12 | 09-12 | 09-13
I'm flying to Tokyo on 1 July to live. | 07-01 | 07-01 |
"""
NEVER_ENDS = """
I lived there until 2019.
I was on crutches until 20 April.
I'm on crutches until 1 June.
The gym is closed every Monday.
Deploys run at 14:00.
My birthday is 3 July.
The shop is open until 6pm.
The museum is closed on Monday.
Standup is on Monday at 9:30.
Rent is due on the 1st.
Our fiscal year starts on 1 October.
We use version 3.7 until 4.1 is out.
The pool holds up to 2048 connections.
The shop doesn't open until 1 July.
It's not until Friday.
I'm away until 02/08.
I'm away until 02/08/2025.
I'm away until next spring.
I'm away until next Friday.
I'm away until Tuesday.
I'm away until Monday 20 June.
I'm away until 31 June.
I'm away at least until Friday.
The exam is on Thursday or Friday.
My passport expires on 3 May 2027.
I live in Leeds and I'm on crutches until 20 July.
I'm vegan and on crutches until 20 July.
Acme is on the Team plan, paid until 30 June.
I own a flat that is let until September.
Today I work as a nurse.
The test suite takes four minutes today.
I'm learning the piano this week.
I haven't slept in two days.
I can read a novel in two days.
I decided to leave on Friday.
I quit on Friday.
Is the exam tomorrow?
The sign says "closed until Friday".
The logs from Friday are in the bucket.
These 3 may be wrong.
June is my sister.
"""


def moment(text):
    if text := text.strip():
        text = text if text.startswith("20") else f"2025-{text}"
        return datetime.fromisoformat(text).replace(tzinfo=ZONE)
    return None


@pytest.mark.parametrize("row", DATED.strip().splitlines())
def test_a_clear_date_is_resolved(row):
    sentence, *times = row.split("|")
    on, due, ends = map(moment, times)
    found = timing(sentence, TUESDAY)
    assert (found.on, found.due, found.ends) == (on and on.date(), due, ends)


@pytest.mark.parametrize("sentence", NEVER_ENDS.strip().splitlines())
def test_what_is_past_recurring_lasting_or_unclear_neither_ends_nor_falls_due(sentence):
    found = timing(sentence, TUESDAY)
    assert (found.due, found.ends) == (None, None)


def test_tomorrow_is_reckoned_in_the_speakers_offset():
    late = TUESDAY.replace(hour=23)
    assert timing("Dentist tomorrow.", late).on == date(2025, 6, 11)
    assert timing("Dentist tomorrow.", late.astimezone(UTC)).on == date(2025, 6, 12)


@given(
    st.lists(st.sampled_from(sorted({*(DATED + NEVER_ENDS).split(), "29 February"})), max_size=8),
    st.dates(date(1000, 1, 1), date(7999, 1, 1)),
)
def test_nothing_ends_or_falls_due_before_it_was_said(words, day):
    at = datetime.combine(day, TUESDAY.timetz())
    found = timing(" ".join(words), at)
    times = [at, *filter(None, (found.due, found.ends))]
    assert times == sorted(set(times))

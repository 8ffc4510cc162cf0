"""Loose ends, ranges and plans for a period, in model-written sentences said on 10 June 2025."""

from datetime import UTC, date, datetime

import pytest

from stilltrue.adapters.readers.english.datings import datings
from stilltrue.domain.values import DAY

TUESDAY = datetime(2025, 6, 10, 12, tzinfo=UTC)

# A sentence, and the last day on which it is current.
ENDS = """
I'm on crutches until the end of July. | 07-31
I'm on leave till end of August. | 08-31
No running until the end of July. | 07-31
We're staying in Porto until mid-July. | 07-21
The lift is out of order until the middle of August. | 08-21
I'm working nights until early September. | 09-10
My car is in the garage until the start of next week. | 06-18
I can't drive until the beginning of July. | 07-11
I'm covering for Ana until late June. | 06-30
I'm abroad until the middle of next month. | 07-21
I'm on call until the end of the week. | 06-15
Hiring is frozen until the end of 2025. | 12-31
I'm travelling until year-end. | 12-31
I'm seconded to Oslo until mid-2026. | 2026-09-01
I'm out of the office through Friday. | 06-13
The pool is closed through the end of August. | 08-31
I'm in Lisbon for the next two weeks. | 06-24
I'm on antibiotics for five more days. | 06-15
I'm living in Kyoto for the next year. | 2026-06-10
I'm off for the rest of the week. | 06-15
I'm off alcohol till Christmas. | 12-25
I'm busy until the weekend. | 06-15
I've been signed off until the end of June. | 06-30
I'm away from 2 July to 9 July. | 07-09
I'm on holiday July 14-25. | 07-25
We're in Crete between 3 and 17 August. | 08-17
I'll be away from Wednesday to Friday. | 06-13
I'm on leave from 22 December to 5 January. | 2026-01-05
The office will be closed from the 4th to the 8th of August. | 08-08
I'm flying to Rome next week. | 06-22
"""
# These stay live, and are marked or sent to review after the day.
OUTLASTS = """
I broke my wrist, so no climbing until the end of August. | 08-31
I live in Leeds and I'm on crutches until the end of July. | 07-31
I'm vegan and off sugar until mid-July. | 07-21
I have asthma, so I'm staying indoors through Friday. | 06-13
My sister, who is a vet, is staying until the end of June. | 06-30
I'm a nurse on leave until early August. | 08-11
I own a flat that is let until the end of September. | 09-30
I moved here in 2019, and I'm on leave until the end of July. | 07-31
We sold the house and are renting until the end of the year. | 12-31
The doctor told me not to swim until the end of July. | 07-31
I don't start until the beginning of September. | 09-10
I have until the end of June to file the claim. | 06-30
I'm in Rome until Friday, then in Paris until Sunday. | 06-15
I'm working from home for the next few weeks. | 07-15
I'm away from 2 July to 9 July because my brother lives in Perth. | 07-09
I teach chemistry and I'm away 3-7 July. | 07-07
The conference is from 8 to 10 September. | 09-10
The library is closed from 1 July to 14 July. | 07-14
The contract runs from 1 July 2025 to 30 June 2026. | 2026-06-30
I'm painting the kitchen next week. | 06-22
I plan to repot the ferns next weekend. | 06-22
We'll tile the bathroom next month. | 07-31
I'm moving to Ghent next month. | 07-31
I start at Acme early next week. | 06-18
We're going to Japan in October. | 10-31
I'm running a marathon next year. | 2026-12-31
I'll send the draft by the end of the week. | 06-15
We're rewriting the parser over the next two months. | 08-10
I have an exam in three weeks. | 07-05
I've booked a cabin for next month. | 07-31
"""
TIMELESS = """
I lived in Bonn until the end of 2019.
I was on crutches until the end of July.
I worked there until mid-August.
We stayed from 2 May to 9 May.
I was away from 3 to 7 July.
She taught at Yale from 2001 to 2009.
It rained until the end of the week.
I didn't hear back until early September.
We had no heating till Christmas.
I slept through Friday.
The war lasted until late 1945.
I was ill, so I stayed home until the end of August.
I went back the next week.
For the next two weeks I ate only soup.
I had lived there until the end of July.
I've never been abroad until now.
Until now I have used Vim.
Up to now the tests have passed.
I hadn't tried sushi until today.
Until recently I drove a Fiat.
I work from Monday to Friday.
The shop is open Monday through Friday.
I'm in London from Monday to Friday.
We're closed Saturday to Monday.
I work from 9 to 5.
The pool is open from May to September.
The pass is closed from 1 November to 31 March.
Our fiscal year runs from 1 April to 31 March.
Hurricane season is from June to November.
I usually swim outdoors until the end of September.
Every year we're away until mid-August.
I always save the receipts until the end of the month.
Tomatoes ripen in late August.
I get paid at the end of the month.
It snows in early December.
The pool closes in October.
My birthday is in mid-July.
Dahlias flower from July until the end of October.
Rent is due by the end of the month.
Unused credits are valid until the end of the month.
Employees have until the end of the month to file expenses.
Leave can be carried over until the end of the year.
Either party may give notice until the middle of the month.
The contract was signed at the end of March.
The warranty lasts for two years.
The notice period is three months.
Invoices are payable within the next 30 days.
The lease renews annually at the end of June.
Prices range from 10 to 20 euros.
Read pages 3-7 first.
I'm away until Easter.
I'm away until Thanksgiving.
I'm away until after Christmas.
I'm busy until the Christmas party.
I'm on leave until further notice.
I'm away until the end of July or August.
I'm away at least until the end of July.
I'll love this town until the end of time.
Are you away until the end of July?
The sign says "closed until the end of July".
"""


def rows(table):
    for row in table.strip().splitlines():
        sentence, day = row.split(" | ")
        yield sentence, date.fromisoformat(day if day.startswith("20") else f"2025-{day}")


@pytest.mark.parametrize(("sentence", "last"), list(rows(ENDS)))
def test_a_passing_state_ends_after_the_latest_day_that_it_could_mean(sentence, last):
    (dating,) = datings(sentence, TUESDAY)
    assert dating.whole
    assert dating.timing.ends == datetime.combine(last + DAY, datetime.min.time(), UTC)


@pytest.mark.parametrize(("sentence", "last"), list(rows(OUTLASTS)))
def test_what_may_outlast_its_time_is_noted_and_not_ended(sentence, last):
    found = datings(sentence, TUESDAY)
    assert not any(x.whole and x.timing.ends for x in found)
    timings = [x.timing for x in found]
    assert max((x.ends - DAY).date() if x.ends else x.passes or x.on for x in timings) == last


@pytest.mark.parametrize("sentence", TIMELESS.strip().splitlines())
def test_history_habits_rules_and_unclear_ends_neither_end_nor_pass(sentence):
    assert not any(x.timing.ends or x.timing.passes for x in datings(sentence, TUESDAY))

"""What `stilltrue review` does and shows when a reader goes through the queue."""

from collections import Counter
from collections.abc import Sequence

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.application.ports.reader import Reader
from stilltrue.application.results import RereadOutcome
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error


def review_with(
    stores: Sequence[Store],
    reader: Reader,
    *,
    dry_run: bool,
    limit: int | None,
    after: str | None,
    as_json: bool,
) -> None:
    """Have the reader go through each namespace's queue, and show what came of every doubt."""
    found = [
        each
        for store in stores
        for each in store.review_with(reader, dry_run=dry_run, limit=limit, after=after)
    ]
    if as_json:
        c.say_json(found)
    elif not found:
        c.say("Nothing to review.")
    else:
        for each in found:
            c.say(f"{each.memory_id[:8]}  {each.outcome:<7}  {c.paint(each.text)}")
            c.say(f"{'':10}{c.paint(each.reason, dim=True)}")
        counts = Counter(each.outcome for each in found)
        tally = ", ".join(f"{counts[each]:,} {each}" for each in RereadOutcome if counts[each])
        c.say(f"Read by {c.paint(reader.name)}: {tally}.")
        if dry_run:
            c.say("This was a dry run: nothing was changed.")
        elif counts[RereadOutcome.RETIRED] or counts[RereadOutcome.CLEARED]:
            c.say("`stilltrue undo ID` takes one back.")
    if failures := [each.reason for each in found if each.outcome is RereadOutcome.FAILED]:
        raise Error(f"{failures[-1]}\nThe doubts that it failed on are still in review.")

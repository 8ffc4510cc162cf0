"""The backlog: the records that wait to be checked, and the budgets and leases for checking them.

Everything is stored first and checked afterwards, so a failure or the end of a budget loses nothing
and only leaves records pending. The rest of the application uses only these names:

- `Checks` checks the records that a command has just stored, within one budget.
- `work_off` checks whatever is pending, oldest first.
- `RecallChecks` checks the memories that a recall is about to serve.
- `FAILURES` is how many failures in a row show that a model is down.
- `reserve` keeps workers from records that must not be read yet.
- `flag_unchecked`, `pending_pairs` and `pending_records` say what still waits, and call no model.
"""

from stilltrue.application.backlog.checks import FAILURES, Checks, work_off
from stilltrue.application.backlog.leases import reserve
from stilltrue.application.backlog.pending import flag_unchecked, pending_pairs, pending_records
from stilltrue.application.backlog.serving import RecallChecks

__all__ = [
    "FAILURES",
    "Checks",
    "RecallChecks",
    "flag_unchecked",
    "pending_pairs",
    "pending_records",
    "reserve",
    "work_off",
]

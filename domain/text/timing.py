"""What a sentence says about time."""

from datetime import date, datetime

from attrs import frozen


@frozen
class Timing:
    """Each field is None unless the sentence leaves no doubt about it."""

    on: date | None = None
    """The one day that a relative or yearless date means, past or future."""
    due: datetime | None = None
    """The future time at which what it announces happens or begins."""
    ends: datetime | None = None
    """When it stops being true, or upcoming."""

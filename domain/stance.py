"""How settled a claim is."""

from enum import StrEnum


class Stance(StrEnum):
    """The ladder, from most settled to least."""

    SETTLED = "settled"
    REPORTED = "reported"
    HEDGED = "hedged"
    DISPUTED = "disputed"
    REFUTED = "refuted"

    def at_least(self, other: "Stance") -> "Stance":
        """Return the less settled of the two."""
        return max(self, other, key=_LADDER.index)

    @property
    def distorting(self) -> bool:
        """Whether stating the claim plainly would misreport its source."""
        return self not in (Stance.SETTLED, Stance.REPORTED)

    @property
    def decisive(self) -> bool:
        """Whether evidence of this stance may retire a memory."""
        return self in (Stance.SETTLED, Stance.REFUTED)


_LADDER = tuple(Stance)

"""How the two models' outputs become votes. `training.calibrate` fits the shipped numbers."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.encoders import Logits
from stilltrue.adapters.readers.local.models.wording import LABELS, STALE
from stilltrue.domain.rules.disposition import Policy

FILE = Path(__file__).with_name("calibration.json")
_MARGIN = 0.01


@frozen(kw_only=True)
class Calibration:
    """Weights that pool the models' log odds of a change, and thresholds for that chance."""

    large: float
    small: float
    bias: float
    notes_from: float
    """It is also the small model's own chance from which it passes a pair to the large one."""
    reviews_from: float
    retires_from: float
    partial_from: float
    """The share of a change from which it is taken to be of only a part of the memory."""

    @property
    def policy(self) -> Policy:
        """The same thresholds, for votes whose `still_true` is 1 less the pooled chance."""
        return Policy(
            bears_min=0.5,
            directive_min=0.5,
            hypothetical_min=0.5,
            confirm_min=round(1 - self.reviews_from - _MARGIN, 4),
            contradict_max=round(1 - self.retires_from + _MARGIN, 4),
            margin=_MARGIN,
            partial_min=self.partial_from,
            replace_min=0.5,
            possible_below=round(1 - self.notes_from, 4),
        )

    def pooled(self, small: Logits, large: Logits) -> Mapping[str, float]:
        """The chance of each class: both models say if there is a change, and the large one how."""
        odds = self.large * log_odds(large) + self.small * log_odds(small) + self.bias
        stale, harmless = encoders.chance(odds), LABELS[: -len(STALE)]
        sides = ((STALE, stale), (harmless, 1 - stale))
        return {
            label: share * chance
            for labels, chance in sides
            for label, share in encoders.shares(large, labels).items()
        }


def log_odds(logits: Logits) -> float:
    """One model's log odds that the memory is stale."""
    shares = encoders.shares(logits, LABELS)
    stale = sum(shares[label] for label in STALE)
    return math.log(max(stale, 1e-9) / max(1 - stale, 1e-9))


SHIPPED = Calibration(**json.loads(FILE.read_text("utf-8")))

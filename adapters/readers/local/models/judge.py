"""The local judge: two models vote together, unless the small one finds a pair harmless."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

from attrs import evolve

from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.calibration import FILE, SHIPPED
from stilltrue.adapters.readers.local.models.english import is_english
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL
from stilltrue.adapters.readers.local.models.wording import LABELS, reading, texts
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose

POLICY = SHIPPED.policy
CLOSEST = 2
"""The large model reads so many of the closest memories, whatever the small one thinks."""
BOTH = f"{SMALL.name}+{LARGE.name}"


class LocalJudge:
    """Votes with two models on this CPU, each fetched and loaded when a pair first needs it."""

    @cached_property
    def name(self) -> str:
        """The judge, and a digest of its weights and their calibration."""
        weights = b"".join(x.read_bytes() for x in (SMALL.adapter, LARGE.adapter, FILE))
        return f"local@{hashlib.sha256(weights).hexdigest()[:8]}"

    @property
    def policy(self) -> Policy:
        """The thresholds that the shipped weights were calibrated for."""
        return POLICY

    def reads(self, text: str) -> bool:
        """Whether a text is in English, the one language that the models were tuned on."""
        return is_english(text)

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """Return one `Votes` for each pair, always with `replaces` and `partial` if readable.

        Other judges ask for those two in a second stage. Here one run of a model gives every vote.
        The votes that could retire a memory are `pooled`, so no second opinion is asked for.
        """
        if not pairs:
            return []
        worded = [texts(pair) for pair in pairs]
        distinct = {text for pair in worded for text in pair}
        covered = {text: is_english(text) for text in distinct}
        readable = [covered[memory] and covered[evidence] for memory, evidence in worded]
        windows = [_windows(*pair) for pair in worded]
        sequences = [each for some in windows for each in some]
        owners = [pair for pair, some in zip(pairs, windows, strict=True) for _ in some]
        answers = iter(_cascade(sequences, owners, ask.policy))
        return [
            _together(list(islice(answers, len(some))), in_english, ask.policy)
            for some, in_english in zip(windows, readable, strict=True)
        ]


def votes_from(classes: Mapping[str, float]) -> Votes:
    """Turn the probabilities of the model's classes into votes.

    `directive` and `hypothetical` are shares of what bears on the memory. `still_true` is not a
    share: all that the model gives to any harmless class, even `unrelated`, counts towards it.
    """
    bears = sum(classes.values()) - classes["unrelated"]
    stale = classes["partial"] + classes["superseded"] + classes["contradicted"]
    return Votes(
        bears=_share(bears, 1),
        directive=_share(classes["directive"], bears),
        hypothetical=_share(classes["hypothetical"], bears),
        still_true=_share(1 - stale, 1),
        asserts=_share(classes["confirmed"], classes["confirmed"] + classes["holds"]),
        partial=_share(classes["partial"], stale),
        replaces=_share(classes["superseded"], stale - classes["partial"]),
    )


def _cascade(sequences: Sequence[list[int]], pairs: Sequence[Pair], policy: Policy) -> list[Votes]:
    """Vote on each sequence with both models, or with the small one alone if that clears it."""
    small = encoders.run(SMALL, sequences)
    alone = (votes_from(encoders.shares(each, LABELS)) for each in small)
    votes = [evolve(each, model=SMALL.name, provisional=True) for each in alone]
    hard = [i for i, each in enumerate(votes) if not _clears(pairs[i], each, policy)]
    for i, large in zip(hard, encoders.run(LARGE, [sequences[i] for i in hard]), strict=True):
        doubt = round(encoders.chance(small[i]["doubt"]), 4)  # Only the small model gives this.
        together = votes_from(SHIPPED.pooled(small[i], large))
        votes[i] = evolve(together, doubt=doubt, model=BOTH, pooled=True)
    return votes


def _clears(pair: Pair, votes: Votes, policy: Policy) -> bool:
    """Whether the small model's votes may stand: they are sure, and do nothing to the memory.

    Evidence that only quotes a memory never counts as backing it.
    """
    if pair.rank <= CLOSEST:
        return False
    disposition = dispose(votes, policy)
    quotes = pair.evidence.startswith(pair.memory)
    backs = disposition is Disposition.CONFIRMED and policy.asserted(votes) and not quotes
    sure = votes.still_true >= POLICY.possible_below
    return sure and not (backs or disposition.against or disposition is Disposition.POSSIBLE)


def _together(windows: Sequence[Votes], in_english: bool, policy: Policy) -> Votes:
    """One pair's votes, from those on each of its windows.

    The models can't be trusted on a pair that was read in pieces, or is in another language. Its
    votes are then marked unreadable, and say only whether it bears, which leads to a review. In
    another language many unrelated pairs seem to bear, so one counts only if it reads as a change.
    """
    if in_english and len(windows) == 1:
        return windows[0]
    counted = [each for each in windows if in_english or dispose(each, policy).against]
    closest = max(counted or windows, key=lambda each: each.bears)
    bears = closest.bears if counted else 0.0
    return Votes(bears=bears, still_true=0.5, readable=False, model=closest.model)


def _windows(memory: str, evidence: str) -> list[list[int]]:
    """Tokenize a pair into one or more model inputs, halving the longer text until each fits."""
    tokens = encoders.tokens(*reading(memory, evidence))
    if tokens is not None:
        return [tokens]
    if len(memory) >= len(evidence):
        pairs = [(half, evidence) for half in _halves(memory)]
    else:
        pairs = [(memory, half) for half in _halves(evidence)]
    return [window for pair in pairs for window in _windows(*pair)]


def _share(part: float, whole: float) -> float:
    return round(min(1.0, max(0.0, part / whole)), 4) if whole > 0 else 0.0


def _halves(text: str) -> tuple[str, str]:
    """Two halves that overlap a little, so that what is said at the cut is whole in one."""
    size = len(text) * 11 // 20
    return text[:size], text[-size:]

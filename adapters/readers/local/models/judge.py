"""The local judge: a small model clears plainly harmless pairs, and a large one reads the rest."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from attrs import evolve

from stilltrue.adapters.models import Lazy
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL
from stilltrue.adapters.readers.local.models.wording import LABELS, reading, texts
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose

if TYPE_CHECKING:
    from stilltrue.adapters.readers.local.models.english import English

POLICY = Policy(
    bears_min=0.6,
    directive_min=0.5,
    hypothetical_min=0.5,
    confirm_min=0.5,
    contradict_max=0.1,
    margin=0.05,
    partial_min=0.3,
    replace_min=0.5,
)
CLEARS_FROM = 0.97
"""The lowest `still_true` at which the small model's vote stands, and the large one isn't run."""
BREAKS_A_TIE_FROM = 0.9
"""The lowest `still_true` with which the small model overrules a large one that is uncertain."""
SECOND_OPINION_LEAN = 2.5
"""Added to the log odds of a change when the small model is the second opinion.

It is the weaker judge, so it need not be as sure as the large one: it must only favour the change.
"""


class LocalJudge:
    """Votes with two models on this CPU, each fetched and loaded when a pair first needs it."""

    @cached_property
    def name(self) -> str:
        """The judge, and a digest of its weights."""
        weights = SMALL.adapter.read_bytes() + LARGE.adapter.read_bytes()
        return f"local@{hashlib.sha256(weights).hexdigest()[:8]}"

    @property
    def policy(self) -> Policy:
        """The thresholds that the shipped weights were calibrated for."""
        return POLICY

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """Return one `Votes` for each pair, always with `replaces` and `partial` if readable.

        Other judges ask for those two in a second stage. Here one run of a model gives every vote.
        """
        if not pairs:
            return []
        worded = [texts(pair) for pair in pairs]
        with _ENGLISH.use() as english:
            distinct = {text for pair in worded for text in pair}
            covered = {text: english.covers(text) for text in distinct}
        readable = [covered[memory] and covered[evidence] for memory, evidence in worded]
        windows = [_windows(*pair) for pair in worded]
        sequences = [each for some in windows for each in some]
        if ask.second_opinion:
            found = [second_opinion(each) for each in encoders.run(SMALL, sequences)]
        else:
            each_readable = [ok for ok, some in zip(readable, windows, strict=True) for _ in some]
            found = _cascade(sequences, each_readable, ask.policy)
        answers = iter(found)
        return [
            _together(pair, list(islice(answers, len(some))), in_english)
            for pair, some, in_english in zip(worded, windows, readable, strict=True)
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


def clears(votes: Votes, policy: Policy, least: float = CLEARS_FROM) -> bool:
    """Whether the small model's votes may stand without asking the large model.

    They must be sure that the memory holds, and neither count against it nor confirm it.
    """
    disposition = dispose(votes, policy)
    backs = disposition is Disposition.CONFIRMED and policy.asserted(votes)
    return votes.still_true >= least and not disposition.against and not backs


def prevailing(small: Votes, large: Votes, policy: Policy) -> Votes:
    """The large model's votes, unless it can't tell and the small one was nearly sure."""
    tied = dispose(large, policy) is Disposition.UNCERTAIN
    return small if tied and clears(small, policy, BREAKS_A_TIE_FROM) else large


def second_opinion(logits: encoders.Logits, lean: float = SECOND_OPINION_LEAN) -> Votes:
    """The small model's votes on a pair that the large one would retire."""
    leaning = {label: logits[label] for label in LABELS}
    for label in ("superseded", "contradicted"):
        leaning[label] += lean
    return _votes(leaning, SMALL.name)


def _cascade(
    sequences: Sequence[list[int]], in_english: Sequence[bool], policy: Policy
) -> list[Votes]:
    """Vote on each sequence with the small model, and with the large one unless it `clears`.

    A sequence that isn't in English always goes to the large model.
    """
    small = encoders.run(SMALL, sequences)
    votes = [evolve(_votes(each, SMALL.name), provisional=True) for each in small]
    hard = [i for i, each in enumerate(votes) if not (in_english[i] and clears(each, policy))]
    for i, logits in zip(hard, encoders.run(LARGE, [sequences[i] for i in hard]), strict=True):
        # Only the small model has an output for doubt.
        doubt = round(encoders.chance(small[i]["doubt"]), 4)
        large = evolve(_votes(logits, LARGE.name), doubt=doubt)
        votes[i] = prevailing(votes[i], large, policy) if in_english[i] else large
    return votes


def _votes(logits: encoders.Logits, model: str) -> Votes:
    return evolve(votes_from(encoders.shares(logits, LABELS)), model=model)


def _together(pair: tuple[str, str], windows: Sequence[Votes], in_english: bool) -> Votes:
    """One pair's votes, from those on each of its windows.

    The models can't be trusted on a pair that was read in pieces, or is in another language. Its
    votes are then marked unreadable, and say only whether the two texts are related.
    """
    if in_english and len(windows) == 1:
        return windows[0]
    closest = max(windows, key=lambda each: each.bears)
    related = not in_english and _stems(pair[0]) & _stems(pair[1])
    bears = 1.0 if related else closest.bears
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


def _stems(text: str) -> set[str]:
    """The start of each longer word, and pairs of characters in scripts that have no spaces."""
    text = text.casefold()
    words = re.findall(r"\b\w{4}", text)
    return {*words, *re.findall(r"(?=([\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2}))", text)}


def _english() -> "English":
    from stilltrue.adapters.readers.local.models.english import English

    return English(encoders.rank)


_ENGLISH = Lazy(SMALL.base, _english)

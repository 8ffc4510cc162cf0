"""The local judge: from pairs to the model's classes, and from those to votes."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

from stilltrue.adapters.judges.local import encoders
from stilltrue.adapters.judges.local.files import LARGE
from stilltrue.adapters.judges.local.wording import LABELS, reading, texts
from stilltrue.adapters.models import Lazy
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Policy, Votes

POLICY = Policy(
    bears_min=0.6,
    directive_min=0.5,
    hypothetical_min=0.5,
    confirm_min=0.6,
    contradict_max=0.15,
    margin=0.05,
    partial_min=0.3,
    replace_min=0.5,
)


class LocalJudge:
    """Votes with a model on this CPU, which is fetched and loaded on first use."""

    def __init__(self) -> None:
        self._reader = Lazy(LARGE.base, _Reader)

    @cached_property
    def name(self) -> str:
        """The judge, and a digest of its weights."""
        return f"local@{hashlib.sha256(LARGE.adapter.read_bytes()).hexdigest()[:8]}"

    @property
    def policy(self) -> Policy:
        """The thresholds that the shipped weights were calibrated for."""
        return POLICY

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """Return one `Votes` for each pair. Stage two costs nothing, so it is always there."""
        if not pairs:
            return []
        with self._reader.use() as reader:
            return reader.vote([texts(pair) for pair in pairs], ask.second_opinion)


def votes_from(classes: Mapping[str, float]) -> Votes:
    """Turn the probabilities of the model's classes into votes.

    `directive` and `hypothetical` are shares of what bears on the memory. `still_true` is not a
    share: doubt of any kind counts against a retirement.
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


def _share(part: float, whole: float) -> float:
    return round(min(1.0, max(0.0, part / whole)), 4) if whole > 0 else 0.0


class _Reader:
    def __init__(self) -> None:
        from stilltrue.adapters.judges.local.english import English

        self._english = English(encoders.rank)

    def vote(self, pairs: Sequence[tuple[str, str]], second: bool) -> list[Votes]:
        english = {text: self._english.covers(text) for text in {t for p in pairs for t in p}}
        readings = [self._windows(*pair, second) for pair in pairs]
        answers = iter(encoders.run(LARGE, [each for some in readings for each in some]))
        votes = []
        for pair, windows in zip(pairs, readings, strict=True):
            found = [
                votes_from(encoders.shares(each, LABELS)) for each in islice(answers, len(windows))
            ]
            in_english = all(english[text] for text in pair)
            if in_english and len(found) == 1:
                votes.append(found[0])
            else:
                related = not in_english and _stems(pair[0]) & _stems(pair[1])
                bears = 1.0 if related else max(each.bears for each in found)
                votes.append(Votes(bears=bears, still_true=0.5, readable=False))
        return votes

    def _windows(self, memory: str, evidence: str, second: bool) -> list[list[int]]:
        """The pair's tokens. If they don't fit, its longer text is halved until they do."""
        tokens = encoders.tokens(*reading(memory, evidence, second=second))
        if tokens is not None:
            return [tokens]
        if len(memory) >= len(evidence):
            pairs = [(half, evidence) for half in _halves(memory)]
        else:
            pairs = [(memory, half) for half in _halves(evidence)]
        return [window for pair in pairs for window in self._windows(*pair, second)]


def _halves(text: str) -> tuple[str, str]:
    """Two halves that overlap a little, so that what is said at the cut is whole in one."""
    size = len(text) * 11 // 20
    return text[:size], text[-size:]


def _stems(text: str) -> set[str]:
    """The start of each longer word, and pairs of characters in scripts that have no spaces."""
    text = text.casefold()
    words = re.findall(r"\b\w{4}", text)
    return {*words, *re.findall(r"(?=([\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2}))", text)}

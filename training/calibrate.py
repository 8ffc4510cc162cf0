"""Show what each of the judge's thresholds does on the development sets.

Run as `python -m training.calibrate CLONES`. The pairs are those that the screen shortlists, each
read once: `benchmarks.real_text --dev` shows what the whole pipeline makes of them.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from benchmarks.corpus import cases
from benchmarks.outside.episodes import SETS, Episode, Observation
from benchmarks.real_text import replay
from stilltrue import Votes
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL
from stilltrue.adapters.readers.local.models.judge import POLICY, clears, second_opinion, votes_from
from stilltrue.adapters.readers.local.models.wording import LABELS, STALE, reading
from stilltrue.domain.rules.disposition import dispose
from stilltrue.testing import ScriptedJudge


class Case(NamedTuple):
    source: str
    memory: str
    evidence: str
    stale: bool


def development(clones: Path) -> Iterator[Case]:
    """Every pair whose answer is known, and that the models can read whole."""
    for row in cases("judge-dev"):
        if row["label"] != "partial":
            yield Case("written", row["memory"], row["event"], row["label"] in STALE)
    sets = {name: make(clones, "dev") for name, make in SETS.items()} | {"stream": [_stream()]}
    for name, episodes in sets.items():
        for seen, report, _ in replay(episodes, ScriptedJudge()):
            true = {each.text for each in report.verdicts if seen.rest_true} - seen.either
            for text in sorted(true | seen.stale):
                if encoders.tokens(*reading(text, seen.text)):
                    yield Case(name, text, seen.text, text in seen.stale)


def _stream() -> Episode:
    """The stream's changes are never applied here, so what one made stale isn't counted again."""
    texts = {row["id"]: row["text"] for row in cases("stream-memories")}
    episode: Episode = list(texts.values())
    touched: frozenset[str] = frozenset()
    for row in cases("stream-dev"):
        stale = frozenset(texts[id] for id in row["stale"])
        touched |= stale | {texts[id] for id in row["unsettled"]}
        episode.append(Observation(row["text"], stale, touched, rest_true=True))
    return episode


def read(encoder: encoders.Encoder, found: Sequence[Case]) -> list[encoders.Logits]:
    """One model's outputs."""
    return encoders.run(encoder, [encoders.tokens(*reading(c.memory, c.evidence)) for c in found])


def votes(logits: encoders.Logits) -> Votes:
    """The votes of those outputs."""
    return votes_from(encoders.shares(logits, LABELS))


def show(title: str, found: Sequence[Case], chosen: Sequence[Case]) -> None:
    """How many were chosen of the stale pairs, and of each source's true ones."""
    total, some = (
        Counter("stale" if case.stale else case.source for case in each) for each in (found, chosen)
    )
    print(f"{title}:", ", ".join(f"{name} {some[name]}/{total[name]}" for name in sorted(total)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    found = list(dict.fromkeys(development(parser.parse_args().clones)))
    small = dict(zip(found, read(SMALL, found), strict=True))
    for least in (0.9, 0.95, 0.97, 0.98, 0.99, 0.995):
        passed = [case for case in found if votes(small[case]).still_true < least]
        show(f"Passed on, if the small model clears from {least}", found, passed)
    passed = [case for case in found if not clears(votes(small[case]), POLICY)]
    large = dict(zip(passed, map(votes, read(LARGE, passed)), strict=True))
    for most in (0.3, 0.2, 0.1, 0.05, 0.03):
        policy = evolve(POLICY, contradict_max=most + POLICY.margin)
        retired = [case for case in passed if dispose(large[case], policy).falsifies]
        show(f"Retired, with still_true at most {most}", found, retired)
    unsure = [case for case in passed if dispose(large[case], POLICY) == "uncertain"]
    for least in (0.7, 0.8, 0.9, 0.95):
        cleared = [case for case in unsure if clears(votes(small[case]), POLICY, least)]
        show(f"Cleared where the large model can't tell, from {least}", unsure, cleared)
    retired = [case for case in passed if dispose(large[case], POLICY).falsifies]
    for lean in (0, 1, 2, 2.5, 3, 4):
        held = [c for c in retired if not dispose(second_opinion(small[c], lean), POLICY).falsifies]
        show(f"Held back by a second opinion that leans by {lean}", retired, held)


if __name__ == "__main__":
    main()

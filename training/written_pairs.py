"""The pairs that a model wrote for this project, and more that are put together from them."""

import random
import re
from collections.abc import Iterable, Iterator

from training.examples import FRAMES, Pair, classes, rows

_FIRST_PERSON = re.compile(r"\b(?:I|my|me|we|our|us)\b", re.I)
PLAIN_SENTENCE = re.compile(r"[A-Z][^.!?:;\"\[\n]{15,90}\.")
_LOWER_CASE_OPENING = re.compile(r"(?:The|We|Our|My|A|An|All|It|They|There|This|No)\b")


def written() -> list[Pair]:
    """Every pair in `pairs/`. A change is known to be sure only where its kind was noted."""
    return [
        Pair(row["memory"], row["event"], row["label"], _doubt(row))
        for row in rows("pairs/*.jsonl")
    ]


def people() -> Iterator[Pair]:
    """Each invented person's facts against their chat, in which a few turns change one fact."""
    for person in rows("written/people.jsonl"):
        for number, fact in enumerate(person["facts"]):
            yield from (Pair(fact, turn, "harmless") for turn in person["turns"])
            for change in person["changes"]:
                if change["fact"] == number:
                    yield Pair(fact, change["turn"], change["label"], False)


def doubted(count: int, rng: random.Random) -> Iterator[Pair]:
    """Plain changes, told at second hand, told unsurely, or told surely in words like those."""
    told = ("announced", "implied", "same-subject", "successor")
    plain = [
        row
        for row in rows("pairs/*.jsonl")
        if row.get("kind") in told
        and row["label"] in classes("false")
        and PLAIN_SENTENCE.fullmatch(row["event"])
    ]
    for row in rng.choices(plain, k=count):
        kind = rng.choice(("second-hand", "unsure", "sure", "sure"))
        if kind == "second-hand" and _FIRST_PERSON.search(row["event"]):
            kind = "unsure"
        evidence = framed(rng.choice(FRAMES[kind]), row["event"], rng)
        yield Pair(row["memory"], evidence, row["label"], kind != "sure")


def in_passing(count: int, rng: random.Random) -> Iterator[Pair]:
    """What a user says of themselves, dropped into a turn that asks for something else."""
    own = [
        pair
        for pair in written()
        if re.search(r"\b(?:I|[Mm]y)\b", pair.evidence)
        and PLAIN_SENTENCE.fullmatch(pair.evidence)
        and pair.label not in ("hypothetical", "directive")
    ]
    for pair in rng.sample(own, min(count, len(own))):
        parts = rng.sample(FRAMES["requests"], rng.choice((1, 1, 2)))
        aside = framed(rng.choice(FRAMES["asides"]), pair.evidence, rng)
        parts.insert(rng.randint(0, len(parts)), aside)
        yield pair._replace(evidence=" ".join(parts))


def typed(pairs: Iterable[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs, with one text of some in lower case, so that a name is known however typed."""
    for pair in pairs:
        field = rng.choices(("evidence", "memory", None), (10, 3, 87))[0]
        yield pair._replace(**{field: getattr(pair, field).lower()}) if field else pair


def _doubt(row: dict[str, str]) -> bool | None:
    return row["kind"] == "hedged" if "kind" in row and row["label"] in classes("stale") else None


def framed(frame: str, sentence: str, rng: random.Random) -> str:
    bare = sentence.removesuffix(".")
    inside = bare[0].lower() + bare[1:] if _LOWER_CASE_OPENING.match(bare) else bare
    text = frame.format(S=bare, s=inside, name=rng.choice(FRAMES["names"]))
    return text[0].upper() + text[1:] if frame.startswith("{name}") else text

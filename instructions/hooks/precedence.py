"""Finds the personal rules that one repository's own rules go against. Those are not served."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

import stilltrue
from stilltrue import Disposition, Memory, Store
from stilltrue.application.wording import in_context
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks import inspection, noise
from stilltrue.instructions.hooks.folder import Folder, load, save
from stilltrue.instructions.rules import tools
from stilltrue.instructions.rules.reach import holds_everywhere, without_reach
from stilltrue.instructions.rules.relevance import terms
from stilltrue.readers import Reader

_VERDICTS = "precedence.json"
"""The file that says, by the digest of each pair that was judged, whether the two conflict."""
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_AGAINST = (Disposition.SUPERSEDED, Disposition.CONTRADICTED)


def own_rules(store: Store, found: Iterable[inspection.Inspection]) -> list[str]:
    """What a repository says for itself: its instruction lines, and the user's words about it."""
    plain = (x for x in store.memories() if noise.is_lasting(x) and not noise.is_in_doubt(x))
    said = [in_context(memory.text, memory.context) for memory in plain]
    lines = [line["reading"] for each in found for line in each["stated"]]
    return [*(each for each in said if not holds_everywhere(each)), *lines]


def weigh(
    folder: Folder, rules: Sequence[Memory], own: Sequence[str], reader: Reader, *, limit: int
) -> bool:
    """Judge up to `limit` new pairs of a personal rule and an own one. Say if more are left."""
    pairs = {
        digest(rule.id, text): (without_reach(rule.text), text)
        for rule in rules
        for text in own
        if terms(without_reach(rule.text)) & terms(text)
    }
    old = load(folder.path / _VERDICTS) or {}
    verdicts = {key: old[key] for key in pairs if key in old}
    new = [key for key in pairs if key not in old]
    for key in new[:limit]:
        verdicts[key] = _conflict(reader, *pairs[key])
    if verdicts != old:
        save(folder.path / _VERDICTS, verdicts)
    return len(new) > limit


def overruled(folder: Folder, rules: Sequence[Memory], own: Sequence[str]) -> Mapping[str, str]:
    """By a personal rule's id, the repository's own rule that wins. It uses no model."""
    verdicts, found = load(folder.path / _VERDICTS) or {}, dict[str, str]()
    for rule in rules:
        words = without_reach(rule.text)
        for text in own:
            if verdicts.get(digest(rule.id, text)) or tools.displaces(words, text):
                found.setdefault(rule.id, text)
    return found


def _conflict(reader: Reader, rule: str, own: str) -> bool:
    """Whether the reader is sure. The pair is read in a store that leaves no copy of either."""
    with stilltrue.open(":memory:", reader=reader) as scratch:
        scratch.remember(rule, at=_LONG_AGO, check=False)
        verdicts = scratch.observe(own, dry_run=True).verdicts
    return any(verdict.disposition in _AGAINST for verdict in verdicts)

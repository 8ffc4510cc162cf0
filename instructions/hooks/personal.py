"""The personal store, which holds the rules that all of one user's repositories share.

A rule there is a copy of a memory in one repository's store, and its source names that memory. The
memory stays, so that "Forget that" and the erasure of its conversation still reach the rule.
"""

import re
from contextlib import suppress
from itertools import pairwise

from stilltrue import Memory, NotFound, Stance, Status, Store
from stilltrue.application.wording import in_context
from stilltrue.domain import events as e
from stilltrue.domain.values import INSTRUCTION, REMARK
from stilltrue.instructions.hooks.folder import Folder, Opener, load, save
from stilltrue.instructions.hooks.relay import make_private
from stilltrue.instructions.hooks.sayings import is_vouched
from stilltrue.instructions.rules.reach import holds_everywhere, points_back

_FOLLOWED = "personal.json"
"""The file that says how far a repository's log has been searched for rules and orders."""
_BY = "the repository"
"""Who is recorded as deciding, when a rule is forgotten because its memory was."""
GIVEN_BACK = "everywhere --undo"
"""Who is recorded as deciding, when a rule is to hold only in its own repository again."""
_OF_ONESELF = re.compile(r"\b(?:I|my)\b", re.IGNORECASE)


def folder_beside(folder: Folder) -> Folder:
    """The personal store's folder. A repository's has a digest in its name, so none is this."""
    return Folder(folder.path.parent / "personal")


def add(folder: Folder, memory: Memory, open_store: Opener) -> Memory:
    """Keep one of a repository's memories as a personal rule. It is checked by a keeper, later."""
    make_private((home := folder_beside(folder)).path)
    text, source = in_context(memory.text, memory.context), f"{folder.path.name}/{memory.id}"
    with open_store(home.store) as rules:
        return rules.remember(text, kind=INSTRUCTION, source=source, at=memory.at, defer=True)


def rules(folder: Folder, open_store: Opener) -> list[Memory]:
    """The live personal rules, newest first."""
    if not (home := folder_beside(folder)).store.exists():
        return []
    with open_store(home.store) as store:
        return store.memories(newest_first=True)


def moved(folder: Folder, open_store: Opener) -> set[str]:
    """The ids of a repository's memories that are served as personal rules, or not at all."""
    if not (home := folder_beside(folder)).store.exists():
        return set()
    with open_store(home.store) as store:
        copies = _copies(folder, store).items()
        return {id for id, rule in copies if _forgotten_by(store, rule) != GIVEN_BACK}


def _copies(folder: Folder, rules: Store) -> dict[str, Memory]:
    """The rules that came from this repository, live or not, by the id of their memory there."""
    start = f"{folder.path.name}/"
    found = rules.memories(list(Status), source_contains=start)
    return {x.source.removeprefix(start): x for x in found if x.source.startswith(start)}


def follow(folder: Folder, store: Store, open_store: Opener) -> None:
    """Pass on what the user has said in a repository since the last call, if it is for all."""
    position = load(folder.path / _FOLLOWED) or 0
    while entries := store.log(position):
        for entry in entries:
            if isinstance(entry.event, e.Saying):
                if rule := _rule_for_all(store, store.get(entry.id), entry.event):
                    add(folder, rule, open_store)
            elif isinstance(entry.event, e.Ordered) and awaits(folder, store, entry.id):
                _pass_order_on(folder, store, entry.id, open_store)
        position = entries[-1].position
        save(folder.path / _FOLLOWED, position)


def follow_removals(folder: Folder, open_store: Opener) -> None:
    """Forget, bring back or erase each rule whose memory has been, in whichever repository.

    A rule stays if its memory was merely replaced, since that was said of one repository.
    """
    if not (home := folder_beside(folder)).store.exists():
        return
    with open_store(home.store) as rules:
        names = {source.rpartition("/")[0] for source in rules.sources(limit=1_000)}
        for origin in (Folder(folder.path.parent / x) for x in names if re.fullmatch(r"[\w-]+", x)):
            if origin.store.exists():
                with folder.noting_errors(), open_store(origin.store) as store:
                    for id, rule in _copies(origin, rules).items():
                        with suppress(NotFound):  # The repository's store has been started anew.
                            _follow_removal(rules, rule, store.get(id))


def awaits(folder: Folder, store: Store, turn_id: str) -> bool:
    """Whether a turn has an order to forget that is for the personal store to decide."""
    return folder_beside(folder).store.exists() and bool(_unmatched_orders(store, turn_id))


def _follow_removal(rules: Store, rule: Memory, memory: Memory) -> None:
    removed = memory.status is Status.FORGOTTEN
    if memory.erased and not rule.erased:
        rules.erase(rule.id)
    elif removed and rule.status.live:
        rules.forget(rule.id, by=_BY)
    elif memory.status.live and _forgotten_by(rules, rule) == _BY:
        rules.undo(rule.id, by=_BY)


def _forgotten_by(rules: Store, rule: Memory) -> str | None:
    steps = rules.why(rule.id).steps if rule.status is Status.FORGOTTEN else ()
    return next((step.by for step in reversed(steps) if step.event == "Forgotten"), None)


def _rule_for_all(store: Store, memory: Memory, said: e.Saying) -> Memory | None:
    """The memory that these words make a personal rule: their own, or the one just before."""
    if not _is_for_all(store, memory):
        return None
    if not points_back(memory.text):
        return memory
    seen = store.history(said.observation_id)[0] if said.observation_id else None
    turn_id = seen.turn_id if isinstance(seen, e.Observed) else None
    pairs = pairwise(store.heard([turn_id]).memories if turn_id else ())
    return next((x for x, after in pairs if after.id == memory.id and x.kind != REMARK), None)


def _is_for_all(store: Store, memory: Memory) -> bool:
    words = in_context(memory.text, memory.context)
    if memory.kind == REMARK or not (memory.status.live and memory.stance is Stance.SETTLED):
        return False
    is_a_rule = memory.kind == INSTRUCTION or _OF_ONESELF.search(words)
    return bool(is_a_rule) and holds_everywhere(words) and is_vouched(store, memory)


def _unmatched_orders(store: Store, turn_id: str) -> list[str]:
    """The words of a turn's orders to forget that fit no memory of the repository's."""
    events = store.history(turn_id)
    spans = [span for x in events if isinstance(x, e.Sorted) for span in x.forget]
    outcomes = [x.outcome for x in events if isinstance(x, e.Ordered)]
    unmatched = (x for x, y in zip(spans, outcomes, strict=False) if y is e.Obedience.NOT_FOUND)
    orders = (store.observation(turn_id).text[start:end] for start, end in unmatched)
    return [order for order in orders if order.strip()]


def _pass_order_on(folder: Folder, store: Store, turn_id: str, open_store: Opener) -> None:
    """Store the order alone, since the rest of its turn is about one repository."""
    with open_store(folder_beside(folder).store) as rules:
        rules.receive(" ".join(_unmatched_orders(store, turn_id)), id=turn_id, key=turn_id)

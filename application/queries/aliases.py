"""The other names of the people and things that a text names."""

from collections import Counter
from datetime import datetime

from stilltrue.application.names.keys import aliases_of, keys_to_try
from stilltrue.application.names.using import may_use
from stilltrue.application.ports.reader import Alias
from stilltrue.application.queries.view import forgotten, view
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Stance, Status


def other_names(work: UnitOfWork, text: str, as_of: datetime | None = None) -> list[Alias]:
    """Each alias of a name in the text, from a memory that was active and settled at that time."""
    ids = {id for ids in work.stored.keyed(keys_to_try(text)).values() for id in ids}
    if not ids:
        return []
    given = [
        Alias(name, other, id, f"{texts.get('context', '')} {texts['text']}".strip())
        for id, texts in sorted(work.stored.texts(ids).items())
        for pair in aliases_of(texts)
        for name, other in (pair, pair[::-1])
    ]
    used = [alias for alias in given if may_use(text, alias)]
    work.load(alias.memory_id for alias in used)
    believed = (alias for alias in used if _is_believed(work, alias.memory_id, as_of))
    return list({(alias.name, alias.other): alias for alias in believed}.values())


def sure_names(work: UnitOfWork, text: str, as_of: datetime | None) -> tuple[Alias, ...]:
    """Like `other_names`, but without any one-word name that has several aliases.

    Such a name may belong to two people.

    Margaret Osei may be both Peggy and Mags. But if Margaret Hill is Peggy too, Peggy is neither.
    """
    found = other_names(work, text, as_of)
    if not found:
        return ()
    both_ways = [*found, *other_names(work, "; ".join(each.other for each in found), as_of)]
    counts = Counter(name for name, _ in {(each.name, each.other) for each in both_ways})
    shared = {name for name, count in counts.items() if count > 1 and " " not in name}
    return tuple(each for each in found if shared.isdisjoint((each.name, each.other)))


def _is_believed(work: UnitOfWork, id: str, as_of: datetime | None) -> bool:
    """Whether the memory that gives an alias was active and settled at that time.

    Trust needs no test, since an untrusted source's words never become a memory by themselves.
    """
    memory = work.find_memory(id)
    if memory is None or forgotten(work, id):
        return False
    then = view(work, memory, as_of)
    return then.status is Status.ACTIVE and then.stance is Stance.SETTLED

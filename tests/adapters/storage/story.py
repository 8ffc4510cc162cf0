"""A history that uses every use case that writes."""

from datetime import timedelta

import pytest

from stilltrue import NewMemory, NewObservation, Rejected
from tests.adapters.storage.support import by_subject, day

_SPECIAL = {
    ("The lift is slow.", "The lift was removed."): "contradicted",
    ("The canteen is open.", "The canteen has new hours."): "uncertain",
    ("The cache is warm.", "Maybe the cache is cold."): "superseded",
    ("The badge is blue.", "The badge is still blue."): "confirmed",
}
LIVE = [
    "Maybe the cache is cold.",
    "The badge is blue.",
    "The cache is warm.",
    "The canteen is open.",
    "The gate is shut.",
    "The port is 82.",
    "The roof is flat.",
    "The wiki is public.",
]


def script(pair):
    return _SPECIAL.get((pair.memory, pair.evidence)) or by_subject(pair)


def tell(store):
    """Leave `LIVE` in the store, and one observation pending in the namespace `other`."""
    facts = ["port is 80", "lift is slow", "canteen is open", "cache is warm", "gate is shut"]
    *_, gate = store.remember_all(
        (NewMemory(f"The {fact}.", at=day(0)) for fact in facts), check=False
    )
    store.remember("The port is 80.", source="wiki", at=day(1))
    store.observe("The port is 82.", at=day(4), key="first")
    store.observe("The port is 81.", at=day(3), defer=True)
    news = ["The lift was removed.", "The canteen has new hours.", "Maybe the cache is cold."]
    store.observe_all(NewObservation(text, at=day(5), exhaustive=True) for text in news)
    store.catch_up()

    store.retract(store.observe("The gate is open.", at=day(6)).observation_id)
    store.remember("The gate is gone.", source="rumour", at=day(7))
    store.retract_source("rumour")
    for decide in (
        store.keep,
        store.retire,
        store.restore,
        store.freeze,
        store.unfreeze,
        store.pin,
        store.unpin,
    ):
        decide(gate.id, by="Åsa", why="I looked.")
    store.forget(gate.id)
    store.undo(gate.id)

    page = "The wiki is public. The blog is private. The roof may be leaking."
    drawn = {"document": page, "document_name": "page", "at": day(0)}
    store.freeze(store.remember("The wiki is public.", **drawn).id)
    store.remember("The blog is private.", **drawn)
    with pytest.raises(Rejected):
        store.remember("The roof is leaking.", quote="The roof may be leaking.", **drawn)
    store.replace_document("page", "All gone.")

    store.remember("The sale is on.", at=day(0), ttl=timedelta(days=1))
    store.remember("The roof is flat.", at=day(0), speaker="Bo", epistemic="observation")
    store.remember("The badge is blue.", at=day(0))
    store.observe("The badge is still blue.", source="desk", at=day(7))
    store.observe("The badge is red.", at=day(8), trusted=False)
    store.erase(store.remember("The code is 4711.", at=day(0)).id)
    store.catch_up()

    other = store.within("other")
    other.remember("The port is 22.", at=day(0))
    other.observe("The port is 2222.", at=day(1), defer=True)
